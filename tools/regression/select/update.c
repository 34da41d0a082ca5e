/* The tests run first, and the file is rewritten after. Until then it holds their old runs and
 * their new ones, which a later selection can sort out. */
#include "tools/regression/select/update.h"

#include <string.h>
#include <unistd.h>

#include "tools/data/database/revise.h"
#include "tools/recording/inventory.h"
#include "tools/regression/select/cells.h"
#include "tools/regression/select/links.h"

static const Build *build_of(const Carrier *carrier, const Module *module)
{
    return g_hash_table_lookup(carrier->builds->by_module, module);
}

static bool has_changed(const Carrier *carrier, const Run *run)
{
    for (guint i = 0; i < run->modules->len; i++)
        if (build_of(carrier, run->modules->pdata[i])->has_changed)
            return true;
    return false;
}

typedef struct {
    Carrier *carrier;
    const Program *program;
    const Run *run;
    bool is_unfit;
} LinkCheck;

/* Only a program with links needs the tables of its unchanged units. */
static void check_link(uint64_t word, void *data)
{
    LinkCheck *check = data;
    const Carrier *carrier = check->carrier;
    LinkMap *map = g_hash_table_lookup(carrier->link_maps, check->program);
    if (!map)
        g_hash_table_insert(carrier->link_maps, (void *)check->program,
                            map = link_map_new(check->program, carrier->maps));
    g_hash_table_insert(carrier->link_map_of, (void *)check->run, map);
    check->is_unfit |= !link_map_apply(map, &word);
}

static TestSet find_unfit_links(Carrier *carrier, const Program *program)
{
    const History *history = carrier->builds->history;
    TestSet unfit = 0;
    for (Members run = members_of(history, program->runs); members_next(&run);) {
        LinkCheck check = {carrier, program, run_at(history, run.at), false};
        if (has_changed(carrier, check.run))
            run_visit_links(check.run, check_link, &check);
        if (check.is_unfit)
            include(history, &unfit, test_set_between(history->sets, run.at, run.at + 1));
    }
    return unfit;
}

static TestSet find_unfit(Carrier *carrier, const Impact *impact)
{
    const History *history = impact->history;
    TestSet unfit = 0;
    EACH (const Program, program, impact->programs) {
        EACH (UnitPair, pair, program->pairs) {
            if (!pair_differs(pair) || !pair->old->unit || !pair->new->unit)
                continue;
            if (!g_hash_table_contains(carrier->maps, pair))
                g_hash_table_insert(carrier->maps, pair, cell_map_new(pair, impact->runs));
            const CellMap *map = g_hash_table_lookup(carrier->maps, pair);
            include(history, &unfit,
                    test_set_intersection(history->sets, map->unfit, program->runs));
        }
        include(history, &unfit, find_unfit_links(carrier, program));
    }
    /* The address of a fault holds in one build only, and a live run is not yet whole. */
    for (guint i = 0; i < history->coverage->runs->len; i++) {
        const Run *run = run_at(history, i);
        if ((run->fault_module && build_of(carrier, run->fault_module)->has_changed) ||
            (run->state == RUN_LIVE && has_changed(carrier, run)))
            include(history, &unfit, test_set_between(history->sets, i, i + 1));
    }
    return unfit;
}

Carrier *carrier_new(const Builds *builds, const Impact *impact, Selection *selection)
{
    const History *history = impact->history;
    Carrier *carrier = g_new(Carrier, 1);
    *carrier =
        (Carrier){builds, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)cell_map_free),
                  g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)link_map_free),
                  g_hash_table_new(NULL, NULL), impact->runs};
    TestSet unfit = find_unfit(carrier, impact), affected = tests_of_runs(history, impact->runs);
    include(history, &carrier->stuck, unfit);
    for (Members test = members_of(history, tests_of_runs(history, unfit)); members_next(&test);)
        if (!selection->reasons[test.at] && !test_set_has(history->sets, affected, test.at))
            selection->reasons[test.at] = "is not affected, but its record cannot be carried over";
    return carrier;
}

void carrier_free(Carrier *carrier)
{
    g_hash_table_unref(carrier->maps);
    g_hash_table_unref(carrier->link_maps);
    g_hash_table_unref(carrier->link_map_of);
    g_free(carrier);
}

static const Module *successor(const Module *module, void *carrier)
{
    const Build *build = build_of(carrier, module);
    return build->has_changed ? &build->new : NULL;
}

static void convert(const Module *module, const Counts *from, const Counts *to, void *data)
{
    const Carrier *carrier = data;
    const Build *build = build_of(carrier, module);
    for (guint i = 0; i < module->units->len; i++) {
        const UnitPair *pair = build->pairs->pdata[i];
        const NoteHeader *header = &pair->old->unit->header;
        if (build->places[i] == NONE)
            continue;
        Counts target = to[build->places[i]];
        if (pair_differs(pair)) {
            cell_map_apply(g_hash_table_lookup(carrier->maps, pair), from[i], target);
        } else {
            memcpy(target.counters, from[i].counters, header->counter_count * sizeof(uint64_t));
            memcpy(target.flags, from[i].flags, header->flag_count);
        }
    }
}

static uint64_t convert_link(const Run *run, uint64_t word, void *carrier)
{
    const LinkMap *map = g_hash_table_lookup(((Carrier *)carrier)->link_map_of, run);
    return link_map_apply(map, &word) ? word : 0;
}

/* What came of a repeated command. If it was asked for only some of its inner tests, their new runs
 * join the old process, whose other runs stay. If it failed, it may not have come to all its tests;
 * those keep their old runs, on the old build, so that the next selection knows them, unless a
 * harness does. */
typedef struct {
    const Repeat *repeat;
    GHashTable *new_tests; /* the names of its new runs */
    GHashTable *processes; /* from the name of each inner test to its old process */
    GHashTable *unreached; /* the old processes with a test that it did not come to */
    bool is_partial;
} Outcome;

typedef struct {
    const Carrier *carrier;
    const History *history;
    Revision revision;
    GHashTable *olds, *news; /* Outcome, by the id of the old and of the new command */
} Updater;

static void free_outcome(void *outcome)
{
    g_hash_table_unref(((Outcome *)outcome)->new_tests);
    g_hash_table_unref(((Outcome *)outcome)->processes);
    g_hash_table_unref(((Outcome *)outcome)->unreached);
    g_free(outcome);
}

static bool ran_again(const Outcome *outcome, const Run *run)
{
    return !run->is_outside &&
           g_hash_table_contains(outcome->new_tests, run->test ? run->test : "");
}

static void find_outcomes(Updater *updater, const GPtrArray *repeats, const Database *after)
{
    EACH (const Repeat, repeat, repeats) {
        if (!repeat->has_run)
            continue;
        Outcome *outcome = g_new(Outcome, 1);
        *outcome = (Outcome){repeat, g_hash_table_new(g_str_hash, g_str_equal),
                             g_hash_table_new(g_str_hash, g_str_equal), key_table_new(NULL), false};
        g_hash_table_insert(updater->olds, (void *)repeat->command->id, outcome);
        if (memcmp(repeat->id, &(Key){{0}}, sizeof repeat->id) != 0)
            g_hash_table_insert(updater->news, (void *)repeat->id, outcome);
        g_hash_table_insert(updater->revision.heirs, (void *)repeat->command->id,
                            (void *)repeat->id);
        g_hash_table_add(updater->revision.dropped, (void *)repeat->command->id);
    }
    EACH (const Run, run, after->runs) {
        Outcome *outcome = g_hash_table_lookup(updater->news, run->command);
        if (outcome && !run->is_outside)
            g_hash_table_add(outcome->new_tests, run->test ? run->test : "");
    }
    for (guint i = updater->history->coverage->runs->len; i-- > 0;) {
        const Run *run = run_at(updater->history, i);
        Outcome *outcome = g_hash_table_lookup(updater->olds, run->command);
        if (outcome && outcome->repeat->has_failed && !outcome->repeat->listing &&
            !run->is_outside && !ran_again(outcome, run))
            g_hash_table_add(outcome->unreached, (void *)run->process);
        if (!outcome || !outcome->repeat->tests || !run->is_inner ||
            !g_hash_table_contains(updater->news, outcome->repeat->id))
            continue;
        g_hash_table_insert(outcome->processes, run->test, (void *)run->process);
        outcome->is_partial |= !ran_again(outcome, run);
        if (outcome->is_partial)
            g_hash_table_insert(updater->revision.donors, (void *)outcome->repeat->id,
                                (void *)outcome->repeat->command);
    }
}

static void adopt_new_runs(Updater *updater, const Database *after)
{
    EACH (const Run, run, after->runs) {
        const Outcome *outcome = g_hash_table_lookup(updater->news, run->command);
        if (!outcome || !outcome->is_partial)
            continue;
        RevisedRun adopted = {
            run, run->is_inner ? g_hash_table_lookup(outcome->processes, run->test) : NULL,
            run->command, false};
        if (adopted.process)
            g_array_append_val(updater->revision.runs, adopted);
        else if (!run->is_inner)
            g_hash_table_add(updater->revision.dropped, (void *)run->id);
    }
}

/* A process of a test can get other input from one that has changed. */
static bool can_move(const Updater *updater, const Selection *selection, TestSet stuck_tests,
                     guint index)
{
    const History *history = updater->history;
    if (run_at(history, index)->is_outside || run_at(history, index)->state == RUN_LIVE)
        return !test_set_has(history->sets, updater->carrier->stuck, index);
    for (Members test = members_of(history, history->tests_of_run[index]); members_next(&test);)
        if (selection->reasons[test.at] || test_set_has(history->sets, stuck_tests, test.at))
            return false;
    return true;
}

static bool is_replaced(const Outcome *outcome, const Run *run)
{
    if (outcome->is_partial)
        return run->is_inner && ran_again(outcome, run);
    return ran_again(outcome, run) || !g_hash_table_contains(outcome->unreached, run->process);
}

static guint revise_old_runs(Updater *updater, const Selection *selection)
{
    const History *history = updater->history;
    TestSet stuck_tests = tests_of_runs(history, updater->carrier->stuck);
    guint carried = 0;
    for (guint i = 0; i < history->coverage->runs->len; i++) {
        const Run *run = run_at(history, i);
        const Outcome *outcome = g_hash_table_lookup(updater->olds, run->command);
        bool is_unreached = outcome && !outcome->is_partial;
        if (outcome && is_replaced(outcome, run)) {
            g_hash_table_add(updater->revision.dropped, (void *)run->id);
            continue;
        }
        RevisedRun revised = {run, run->process, outcome ? outcome->repeat->id : run->command,
                              !is_unreached && has_changed(updater->carrier, run) &&
                                  can_move(updater, selection, stuck_tests, i)};
        carried += revised.moves;
        if (revised.moves || outcome)
            g_array_append_val(updater->revision.runs, revised);
    }
    return carried;
}

/* They would count again if the program went back to their build. */
static void drop_superseded(Updater *updater)
{
    const History *history = updater->history;
    g_autoptr(GHashTable) used = key_table_new(NULL);
    g_autoptr(GList) forgotten = g_hash_table_get_keys(history->forgotten);
    for (const GList *id = forgotten; id; id = id->next)
        g_hash_table_add(updater->revision.dropped, id->data);
    EACH (const Recorded, recorded, history->recorded)
        g_hash_table_add(used, (void *)recorded->command->id);
    for (guint i = 0; i < history->coverage->runs->len; i++)
        g_hash_table_add(used, (void *)run_at(history, i)->command);
    EACH (const Run, run, history->superseded) {
        g_hash_table_add(updater->revision.dropped, (void *)run->id);
        if (!g_hash_table_contains(used, run->command))
            g_hash_table_add(updater->revision.dropped, (void *)run->command);
    }
}

/* An object of the old build would count as another configuration, whose code never ran. */
static void renew_compiled(Updater *updater, const Database *after)
{
    Pool *pool = updater->history->pool;
    GHashTable *binaries = pool_table(pool, g_str_hash, g_str_equal);
    GHashTable *renewed = pool_table(pool, g_str_hash, g_str_equal);
    EACH (CompiledFile, old, after->compiled) {
        if (!g_hash_table_contains(binaries, old->path))
            g_hash_table_insert(
                binaries, old->path,
                pool_keep(pool, binary_read(old->path, NULL), (GDestroyNotify)binary_free));
        const Binary *binary = g_hash_table_lookup(binaries, old->path);
        if (binary ? same_units(binary->units, old->units) : access(old->path, F_OK) == 0)
            continue;
        g_hash_table_add(updater->revision.dropped, &old->key);
        if (!binary || binary->units->len == 0 || !g_hash_table_add(renewed, old->path))
            continue;
        CompiledFile *file = pool_keep(pool, compiled_file_new(old->path), compiled_file_free);
        file->key = key_unique();
        file->seen_ns = sys_time_ns(CLOCK_REALTIME);
        file->origin = database_origin(after->path);
        g_ptr_array_extend(file->units, binary->units, NULL, NULL);
        mark_current_units(file);
        g_ptr_array_add(updater->revision.compiled, file);
    }
}

bool update_database(const Carrier *carrier, const Selection *selection, const GPtrArray *repeats,
                     const Database *after, guint *carried, GError **error)
{
    g_autoptr(GHashTable) dropped = key_table_new(NULL);
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(RevisedRun));
    g_autoptr(GHashTable) olds = key_table_new(free_outcome);
    g_autoptr(GHashTable) news = key_table_new(NULL);
    g_autoptr(GHashTable) heirs = key_table_new(NULL);
    g_autoptr(GHashTable) donors = key_table_new(NULL);
    Updater updater = {carrier,
                       carrier->builds->history,
                       {dropped, runs, heirs, donors, pool_list(carrier->builds->history->pool),
                        successor, convert, convert_link, (void *)carrier},
                       olds,
                       news};
    find_outcomes(&updater, repeats, after);
    adopt_new_runs(&updater, after);
    drop_superseded(&updater);
    renew_compiled(&updater, after);
    *carried = revise_old_runs(&updater, selection);
    return (runs->len == 0 && g_hash_table_size(dropped) == 0) ||
           database_revise(after->path, &updater.revision, error);
}
