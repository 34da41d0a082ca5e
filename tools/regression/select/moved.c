/* The old checkout is above a recorded directory, and the new one above this directory or the
 * database. Of those pairs, the one is taken under which most recorded files are found again. */
#include "tools/regression/select/moved.h"

#include <string.h>
#include <unistd.h>

#include "plugin/common/globs.h"
#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/base/pool.h"
#include "tools/data/database/relocate.h"
#include "tools/data/database/unit_files.h"
#include "tools/data/files/digest.h"
#include "tools/data/files/variables.h"

enum {
    MOST_COMMANDS = 32, /* that samples are taken from, in each database */
    MOST_SAMPLES = 400
};

typedef struct {
    Pool *pool;
    char *here;
    GHashTable *samples; /* a set of recorded paths */
    GHashTable *olds;    /* a set of directories */
    GPtrArray
        *databases; /* char *: the directories of those that are not where they were recorded */
    bool is_home;   /* each is where it was, and this directory is above or below it */
} Search;

static void add_with_ancestors(Pool *pool, GHashTable *set, const char *path)
{
    for (char *at = pool_text(pool, "%s", path);
         strlen(at) > 1 && *at == '/' && g_hash_table_add(set, at);)
        at = pool_take(pool, g_path_get_dirname(at));
}

static void add_sample(Search *search, const char *path)
{
    if (path && *path == '/' && g_hash_table_size(search->samples) < MOST_SAMPLES)
        g_hash_table_add(search->samples, pool_text(search->pool, "%s", path));
}

/* Gives the path that it was recorded in last, or NULL. */
static const char *study_commands(Search *search, const Database *database)
{
    const char *recorded = NULL;
    guint count = database->commands->len, step = count / MOST_COMMANDS + 1;
    for (guint i = (count - 1) % step; i < count; i += step) {
        const Command *command = database->commands->pdata[i];
        g_autoptr(GArray) facts = facts_of(command);
        add_with_ancestors(search->pool, search->olds, command->directory);
        for (guint j = 0; facts && j < facts->len; j++) {
            const Fact *fact = &g_array_index(facts, Fact, j);
            if (fact->kind == FACT_DATABASE)
                recorded = pool_text(search->pool, "%s", fact->text);
            if (fact->kind == FACT_CONTENT || fact->kind == FACT_PROGRAM)
                add_sample(search, fact->text);
        }
    }
    return recorded;
}

static void study(Search *search, const Database *database)
{
    g_autoptr(GHashTable) cache = unit_files_cache_new();
    EACH (const Module, module, database->modules) {
        if (module->units->len == 0)
            continue;
        add_sample(search, module->path);
        if (g_hash_table_size(search->samples) < MOST_SAMPLES / 2)
            add_sample(search, unit_source(cache, module->units->pdata[0]));
    }
    const char *recorded = study_commands(search, database);
    g_autofree char *path = path_resolve(database->path);
    char *folder = pool_take(search->pool, g_path_get_dirname(path));
    if (g_strcmp0(recorded, path) != 0)
        g_ptr_array_add(search->databases, folder);
    search->is_home = search->is_home && g_strcmp0(recorded, path) == 0 &&
                      (path_below(folder, search->here) || path_below(search->here, folder));
}

static int score(const Search *search, const char *old, const char *new)
{
    int found = 0;
    GHashTableIter samples;
    g_hash_table_iter_init(&samples, search->samples);
    for (void *sample; g_hash_table_iter_next(&samples, &sample, NULL);) {
        const char *rest = path_below(sample, old);
        g_autofree char *path = rest ? g_build_filename(new, rest, NULL) : NULL;
        found += !path ? 0 : access(path, F_OK) == 0 ? 1 : -1;
    }
    return found;
}

/* One who works in the old checkout means that, unless the database has gone to one inside it. */
static bool is_plausible(const Search *search, const char *old, const char *new)
{
    bool has_database = false;
    EACH (const char, folder, search->databases)
        has_database = has_database || path_below(folder, new);
    return !g_str_equal(old, new) &&
           (!path_below(search->here, old) ||
            (path_below(new, old) && path_below(search->here, new) && has_database));
}

static gboolean is_below(void *path, void *unused G_GNUC_UNUSED, void *directory)
{
    return path_below(path, directory) != NULL;
}

/* Of equals, the shortest path is the top of the checkout. */
static bool add_best(Search *search, GHashTable *news, Moves *moves)
{
    Move best = {0};
    int best_score = 0;
    g_autoptr(GList) olds = g_list_sort(g_hash_table_get_keys(search->olds), (GCompareFunc)strcmp);
    g_autoptr(GList) places = g_list_sort(g_hash_table_get_keys(news), (GCompareFunc)strcmp);
    for (const GList *old = olds; old; old = old->next) {
        for (const GList *new = places; new; new = new->next) {
            int found = is_plausible(search, old->data, new->data)
                            ? score(search, old->data, new->data)
                            : 0;
            if (found > best_score) {
                best = (Move){old->data, new->data};
                best_score = found;
            }
        }
    }
    if (!best.from)
        return false;
    complain("the tests were recorded in %s; taking %s for that", best.from, best.to);
    moves_add(moves, best.from, best.to);
    g_hash_table_foreach_remove(search->samples, is_below, best.from);
    return true;
}

static bool add_map(Moves *moves, const char *map, GError **error)
{
    const char *sign = strrchr(map, '=');
    if (!sign || *map != '/')
        return WRONG_CALL(error, "--path-map takes OLD=NEW, where OLD is absolute, not '%s'", map);
    g_autofree char *typed = g_strndup(map, sign - map);
    g_autofree char *old = tidy_path(typed);
    g_autofree char *new = path_resolve(sign[1] ? sign + 1 : ".");
    if (!g_file_test(new, G_FILE_TEST_IS_DIR) || !old[1] || !new[1])
        return WRONG_CALL(error, "--path-map needs two directories below the root, not '%s'", map);
    if (!g_str_equal(old, new))
        moves_add(moves, old, new);
    return true;
}

Moves *find_moves(const Inputs *inputs, char *const *maps, GError **error)
{
    g_autoptr(GArray) moves = moves_new();
    for (char *const *map = maps; map && *map; map++)
        if (!add_map(moves, *map, error))
            return NULL;
    g_autoptr(Pool) pool = pool_new();
    Search search = {pool,
                     pool_take(pool, path_resolve(".")),
                     pool_table(pool, g_str_hash, g_str_equal),
                     pool_table(pool, g_str_hash, g_str_equal),
                     pool_list(pool),
                     true};
    GHashTable *news = pool_table(pool, g_str_hash, g_str_equal);
    if (!maps)
        EACH (const Database, database, inputs->databases)
            study(&search, database);
    add_with_ancestors(pool, news, search.here);
    EACH (const char, folder, search.databases)
        add_with_ancestors(pool, news, folder);
    while (!search.is_home && add_best(&search, news, moves))
        continue;
    return g_steal_pointer(&moves);
}

typedef struct {
    const Moves *moves, *back;
    GHashTable *digests; /* from the kind, digest and path of a fact to its digest here */
} Mover;

static uint64_t moved_digest(const Mover *mover, const Fact *fact)
{
    g_autofree char *key =
        g_strdup_printf("%d %" G_GUINT64_FORMAT "%s", fact->kind, fact->digest, fact->text);
    void *digest;
    if (g_hash_table_lookup_extended(mover->digests, key, NULL, &digest))
        return GPOINTER_TO_SIZE(digest);
    uint64_t here = file_digest(fact->kind, fact->text, NULL);
    if (here != fact->digest && file_digest(fact->kind, fact->text, mover->back) != fact->digest)
        here = fact->digest;
    g_hash_table_insert(mover->digests, g_steal_pointer(&key), GSIZE_TO_POINTER(here));
    return here;
}

/* The directories above the old checkout say nothing of the new one. */
static bool is_above(const Moves *moves, const Fact *fact)
{
    EACH_ELEMENT (const Move, move, moves)
        if (is_of_file(fact) && path_below(move->from, fact->text) &&
            !g_str_equal(move->from, fact->text))
            return true;
    return false;
}

static Facts *move_facts(const Facts *old, void *data)
{
    const Mover *mover = data;
    Facts *facts = facts_new();
    EACH_ELEMENT (const Fact, before, old) {
        if (is_above(mover->moves, before))
            continue;
        Fact moved = *before;
        g_autofree char *text = moved.text = moved_text(mover->moves, before->text);
        g_autofree char *scope = moved_text(mover->moves, before->scope);
        Fact *fact = facts_copy(facts, &moved);
        fact->scope = g_intern_string(scope);
        const char *value = fact->kind == FACT_VARIABLE ? g_getenv(text) : NULL;
        g_autoptr(GArray) ambient = fact->kind == FACT_AMBIENT ? facts_unpack(fact->detail) : NULL;
        g_autoptr(GArray) variables = ambient ? move_facts(ambient, data) : NULL;
        if (variables)
            fact_set_detail(fact, facts_pack(variables));
        else if (value && variable_digest(text, value, mover->back) == fact->digest)
            fact->digest = variable_digest(text, value, NULL);
        else if (fact->kind == FACT_SEARCH || fact->kind == FACT_LINK ||
                 (fact->kind > FACT_PRESENCE && fact->kind < FACT_LINK &&
                  !g_str_equal(text, before->text)))
            fact->digest = moved_digest(mover, fact);
    }
    return facts;
}

bool move_database(const char *input, const char *output, const Moves *moves, GError **error)
{
    g_autoptr(GArray) back = moves_reversed(moves);
    g_autoptr(GHashTable) digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Relocation relocation = {moves, move_facts, &(Mover){moves, back, digests}};
    return database_relocate(input, output, &relocation, error);
}
