#include "tools/database/lineage.h"

#include <string.h>

#include "tools/database/spans.h"

static Problem put_descent(Store *store, Descent descent)
{
    Key key = key_of(&descent, sizeof descent);
    if (store_has(store, RECORD_DESCENT, key))
        return 0;
    return store_append(store, RECORD_DESCENT, key,
                        (Span){(const uint8_t *)&descent, sizeof descent}, (Span){0});
}

/* If the newest context is of this origin, its command has done that already. */
Problem store_put_descents(Store *store, Key origin)
{
    Scratch payload = {0};
    Problem problem = 0;
    Key last = {{0}};
    bool is_newest = true;
    for (Chain at = chain_from(store, LOAD(store->header->commands));
         !problem && chain_next(&at);) {
        ContextHeader context;
        if (at.record.kind != RECORD_CONTEXT ||
            !store_read_payload(store, at.offset, &at.record, &payload) ||
            !take_header(&(Span){payload.bytes, payload.size}, &context, sizeof context))
            continue;
        if (is_newest && same_key(context.origin, origin))
            break;
        if (!same_key(context.origin, origin) && !same_key(context.origin, last))
            problem = put_descent(store, (Descent){origin, context.origin});
        last = context.origin;
        is_newest = false;
    }
    scratch_free(&payload);
    return problem;
}

void append_include(GByteArray *payload, IncludeHeader header, const char *path)
{
    header.header_size = sizeof header;
    header.path_size = strlen(path);
    g_byte_array_append(payload, (const guint8 *)&header, sizeof header);
    g_byte_array_append(payload, (const guint8 *)path, header.path_size);
}

bool read_descent(Database *database, Span payload)
{
    Descent descent;
    if (!take_copy(&payload, &descent, sizeof descent))
        return false;
    g_ptr_array_add(database->descents, g_memdup2(&descent, sizeof descent));
    return true;
}

bool read_includes(Database *database, Span payload)
{
    while (payload.size > 0) {
        IncludeHeader header;
        Span path;
        if (!take_header(&payload, &header, sizeof header) ||
            !take(&payload, header.path_size, &path))
            return false;
        Include *include = g_malloc0(sizeof *include + path.size + 1);
        include->header = header;
        memcpy(include->path, path.bytes, path.size);
        g_ptr_array_add(database->includes, include);
    }
    return true;
}

bool lineage_descends(const Lineage *lineage, Key heir, Key ancestor)
{
    if (same_key(heir, ancestor))
        return true;
    g_autoptr(GBytes) descent = g_bytes_new(&(Descent){heir, ancestor}, sizeof(Descent));
    return g_hash_table_contains(lineage->descents, descent);
}

typedef struct {
    Key origin;
    int64_t time_ns;
} Moment;

/* The first one for an origin is `time_ns`. */
static Moment *moment_of(GHashTable *moments, Key origin, int64_t time_ns)
{
    Moment *moment = g_hash_table_lookup(moments, &origin);
    if (!moment) {
        moment = g_memdup2(&(Moment){origin, time_ns}, sizeof *moment);
        g_hash_table_insert(moments, &moment->origin, moment);
    }
    return moment;
}

void lineage_add_edit(Lineage *lineage, Key origin, int64_t time_ns)
{
    Moment *last = moment_of(lineage->edits, origin, time_ns);
    last->time_ns = MAX(last->time_ns, time_ns);
}

bool lineage_edited_since(const Lineage *lineage, Key origin, int64_t time_ns)
{
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, lineage->edits);
    for (void *value; g_hash_table_iter_next(&walk, NULL, &value);) {
        const Moment *edit = value;
        if (edit->time_ns > time_ns && lineage_descends(lineage, edit->origin, origin))
            return true;
    }
    return false;
}

static int compare_includes(gconstpointer a, gconstpointer b)
{
    const Include *left = *(Include *const *)a, *right = *(Include *const *)b;
    int order = strcmp(left->path, right->path);
    if (order == 0)
        order = (left->header.seen_ns > right->header.seen_ns) -
                (left->header.seen_ns < right->header.seen_ns);
    return order ? order : memcmp(&left->header, &right->header, sizeof left->header);
}

/* Takes the version that `include` follows out of those that stand for its path. */
static const Include *take_forerunner(Lineage *lineage, guint first, const Include *include)
{
    for (guint i = lineage->includes->len; i-- > first;) {
        const Include *other = lineage->includes->pdata[i];
        if (lineage_descends(lineage, include->header.origin, other->header.origin))
            return g_ptr_array_remove_index(lineage->includes, i);
    }
    return NULL;
}

/* Only what the first command found has nothing to be compared with. That may have built twice, so
 * there the file's time has to do. */
static void follow_includes(Lineage *lineage, GPtrArray *all)
{
    g_autoptr(GHashTable) starts = key_table_new(g_free);
    for (guint i = 0; i < all->len; i++) {
        const IncludeHeader *header = all->pdata[i];
        Moment *start = moment_of(starts, header->origin, header->seen_ns);
        start->time_ns = MIN(start->time_ns, header->seen_ns);
    }
    g_ptr_array_sort(all, compare_includes);
    for (guint i = 0, first = 0; i < all->len; i++) {
        Include *include = all->pdata[i];
        const IncludeHeader *now = &include->header;
        if (i > 0 && !g_str_equal(include->path, ((Include *)all->pdata[i - 1])->path))
            first = lineage->includes->len;
        const Include *before = take_forerunner(lineage, first, include);
        if (before && before->header.digest != now->digest)
            lineage_add_edit(lineage, now->origin, MAX(now->changed_ns, now->seen_ns));
        else if (!before && now->seen_ns == moment_of(starts, now->origin, 0)->time_ns)
            lineage_add_edit(lineage, now->origin, now->changed_ns);
        g_ptr_array_add(lineage->includes, include);
    }
}

Lineage *lineage_new(const GPtrArray *databases)
{
    Lineage *lineage = g_new(Lineage, 1);
    *lineage = (Lineage){
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        g_ptr_array_new(), key_table_new(g_free)};
    g_autoptr(GPtrArray) includes = g_ptr_array_new();
    for (guint i = 0; i < databases->len; i++) {
        const Database *database = databases->pdata[i];
        g_ptr_array_extend(includes, database->includes, NULL, NULL);
        for (guint j = 0; j < database->descents->len; j++)
            g_hash_table_add(lineage->descents,
                             g_bytes_new(database->descents->pdata[j], sizeof(Descent)));
    }
    follow_includes(lineage, includes);
    return lineage;
}

void lineage_free(Lineage *lineage)
{
    g_hash_table_unref(lineage->descents);
    g_ptr_array_unref(lineage->includes);
    g_hash_table_unref(lineage->edits);
    g_free(lineage);
}
