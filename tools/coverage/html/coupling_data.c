/* The ends of couplings in a file's page, each with its other ends; couplings.js says what the data
 * holds. An end in another file is written once, without its own partners. */
#include "tools/coverage/html/arrays.h"
#include "tools/coverage/html/catalog.h"
#include "tools/coverage/reports/couplings.h"

enum {
    /* For one end. A global with 1,000 definitions and 1,000 uses would otherwise take 20 MB. */
    MOST_PARTNERS_LISTED = 200
};

typedef struct {
    const Page *page;
    guint first, count;  /* of the page's own among all ends */
    GPtrArray *foreign;  /* CouplingEnd; their numbers follow those of the page's own */
    GHashTable *numbers; /* of those */
    Catalog texts;
    GString *json, *value;
    GArray *sets; /* TestSet */
} Writer;

static void put_text(Writer *writer, const char *text)
{
    data_text(writer->value, text);
    data_number(writer->json, catalog_take(&writer->texts, writer->value));
}

static void put_tests(const Writer *writer, TestSet tests)
{
    data_number(writer->json, tests);
    if (tests)
        g_array_append_val(writer->sets, tests);
}

static void put_standing(const Writer *writer, Standing standing, const char *infeasible)
{
    data_state(writer->json, standing < STANDING_SPARE,
               standing == STANDING_COVERED || standing == STANDING_SPARE,
               standing == STANDING_INFEASIBLE ? infeasible : NULL);
}

static guint number_of(const Writer *writer, const CouplingEnd *end)
{
    if (end->index - writer->first < writer->count)
        return end->index - writer->first;
    void *number;
    if (!g_hash_table_lookup_extended(writer->numbers, end, NULL, &number)) {
        number = GUINT_TO_POINTER(writer->count + writer->foreign->len);
        g_hash_table_insert(writer->numbers, (void *)end, number);
        g_ptr_array_add(writer->foreign, (void *)end);
    }
    return GPOINTER_TO_UINT(number);
}

/* Of too many, the covered ones and the others each have a claim to half the room. */
static void put_partners(const Writer *writer, const CouplingEnd *end)
{
    guint covered = 0;
    EACH_ELEMENT (const Partner, partner, end->partners)
        covered += partner->site->count > 0;
    const guint half = MOST_PARTNERS_LISTED / 2, others = end->partners->len - covered;
    guint room[2] = {MOST_PARTNERS_LISTED - MIN(covered, half),
                     MOST_PARTNERS_LISTED - MIN(others, half)};
    EACH_ELEMENT (const Partner, partner, end->partners) {
        if (room[partner->site->count > 0] == 0)
            continue;
        room[partner->site->count > 0]--;
        data_number(writer->json, number_of(writer, partner->end));
        put_standing(writer, partner->standing, partner->site->infeasible);
        put_tests(writer, partner->site->tests);
    }
}

static void begin_end(Writer *writer, const CouplingEnd *end)
{
    data_open(writer->json);
    data_place(writer->json, writer->page, &end->site->place, writer->page->file);
    put_text(writer, end->function);
}

static void put_own_end(Writer *writer, const CouplingEnd *end)
{
    g_autofree char *title = coupling_end_title(end);
    g_autofree char *summary = coupling_end_summary(end);
    begin_end(writer, end);
    const char *texts[] = {end->name, title, summary, coupling_criterion(end->kind)->name};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        put_text(writer, texts[i]);
    data_number(writer->json, end->is_source);
    put_standing(writer, end->standing, "");
    put_tests(writer, end->partners->len ? 0 : end->tests);
    data_number(writer->json, end->partners->len);
    put_partners(writer, end);
    data_close(writer->json);
}

void html_coupling_data(const Page *page, GArray *sets)
{
    SourceFile *file = (SourceFile *)page->file;
    guint first = coupling_ends_before(page->ends, &(Place){file, 0, 0});
    guint end = coupling_ends_before(page->ends, &(Place){file, UINT32_MAX, UINT32_MAX});
    if (first == end)
        return;
    g_autoptr(GPtrArray) foreign = g_ptr_array_new();
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) json = g_string_new("[");
    g_autoptr(GString) value = g_string_new(NULL);
    Writer writer = {page, first, end - first, foreign, numbers, catalog_new(), json, value, sets};
    for (guint i = first; i < end; i++)
        put_own_end(&writer, page->ends->pdata[i]);
    EACH (const CouplingEnd, other, foreign) {
        begin_end(&writer, other);
        data_close(json);
    }
    fputs("<script type=\"application/json\" id=\"couplings\">[", page->out);
    data_print(json, ",\n", page->out);
    catalog_print_and_free(&writer.texts, "]</script>\n", page->out);
}
