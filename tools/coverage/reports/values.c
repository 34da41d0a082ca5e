/* Finds the ends at the place that the user means, or says why it has none. */
#include "tools/coverage/reports/values.h"

#include "tools/base/messages.h"
#include "tools/base/text.h"
#include "tools/coverage/listings/listing.h"

static bool read_number(const GMatchInfo *match, int group, uint32_t *number)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    guint64 value = 0;
    bool is_good =
        !digits || !*digits || g_ascii_string_to_unsigned(digits, 10, 1, UINT32_MAX, &value, NULL);
    *number = value;
    return is_good;
}

/* The colon at the end is that of a place which was copied from a message. */
bool parse_place(const char *text, TypedPlace *place, GError **error)
{
    g_autoptr(GRegex) form =
        g_regex_new("^(.+?):(\\d+)(?::(\\d+))?:?$", G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match) || !read_number(match, 2, &place->line) ||
        !read_number(match, 3, &place->column))
        return WRONG_CALL(error, "'%s' is not FILE:LINE or FILE:LINE:COLUMN", text);
    place->path = g_match_info_fetch(match, 1);
    return true;
}

void typed_place_clear(TypedPlace *place)
{
    g_free(place->path);
}

/* A file that only defines globals has ends, and is not among the coverage's. */
static const SourceFile *find_file(const Coverage *coverage, const GPtrArray *ends,
                                   const char *path, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_copy(coverage->files, NULL, NULL);
    EACH (const CouplingEnd, end, ends) {
        SourceFile *file = end->site->place.file;
        if (file->functions->len == 0 && files->pdata[files->len - 1] != file)
            g_ptr_array_add(files, file);
    }
    return find_file_among(files, path, error);
}

static bool spans(const Function *function, const Place *place)
{
    return function->site.place.file == place->file && function->site.place.line <= place->line &&
           place->line <= function->end.line;
}

/* Warns of each criterion that a function around the place lacks. */
static void warn_of_own_function(Coverage *coverage, const Place *place)
{
    EACH (const Function, function, place->file->functions) {
        if (!spans(function, place) || function->traits & FUNCTION_INITIALIZER)
            continue;
        g_autoptr(GString) names = g_string_new(NULL);
        const Criterion *last = NULL;
        for (CouplingKind kind = 0; kind < COUPLING_KIND_COUNT; kind++) {
            if (has_couplings(function, kind) || coupling_criterion(kind) == last)
                continue;
            last = coupling_criterion(kind);
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", last->name);
        }
        if (last)
            coverage_warn(coverage, "'%s' was not measured for %s; %s", function->name, names->str,
                          why_unmeasured(last, function));
    }
}

/* It is the function with the use that knows of a pair. */
static void warn_of_other_functions(Coverage *coverage, const GPtrArray *found)
{
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    EACH (const CouplingEnd, end, found) {
        const Criterion *criterion = coupling_criterion(end->kind);
        if (!end->is_source || !g_hash_table_add(told, (void *)criterion))
            continue;
        guint count = 0;
        EACH (const Function, function, coverage->functions)
            count += !has_couplings(function, end->kind);
        if (count > 0)
            coverage_warn(coverage,
                          "there may be more: %s was not measured in %u function%s; "
                          "'blkflow analyze --missing %s' says why",
                          criterion->name, count, plural(count), criterion->name);
    }
}

static bool any_is_measured(const Coverage *coverage)
{
    EACH (const Function, function, coverage->functions)
        if (function->measures & MEASURE_PROGRAM || function->uncoupled)
            return true;
    return false;
}

GPtrArray *ends_at(Coverage *coverage, const GPtrArray *ends, const TypedPlace *place,
                   GError **error)
{
    if (!any_is_measured(coverage)) {
        (void)WRONG_CALL(error, "values between functions were not measured; compile with "
                                "-fplugin-arg-blkflow-level=program");
        return NULL;
    }
    Place start = {(SourceFile *)find_file(coverage, ends, place->path, error), place->line, 0};
    if (!start.file)
        return NULL;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GString) columns = g_string_new(NULL);
    uint32_t last = UINT32_MAX;
    for (guint i = coupling_ends_before(ends, &start); i < ends->len; i++) {
        const Place *own = &((const CouplingEnd *)ends->pdata[i])->site->place;
        if (own->file != start.file || own->line != start.line)
            break;
        if (!place->column || own->column == place->column)
            g_ptr_array_add(found, ends->pdata[i]);
        if (own->column != last)
            g_string_append_printf(columns, "%s%u", columns->len ? ", " : "", own->column);
        last = own->column;
    }
    warn_of_own_function(coverage, &start);
    warn_of_other_functions(coverage, found);
    if (found->len > 0)
        return g_steal_pointer(&found);
    if (columns->len > 0)
        (void)WRONG_CALL(error, "%s:%u has nothing at column %u; choose from %s", start.file->name,
                         start.line, place->column, columns->str);
    else
        (void)WRONG_CALL(error,
                         "%s:%u has no end of a pair between functions, no indirect call, and no "
                         "load that read a measured store",
                         start.file->name, start.line);
    return NULL;
}
