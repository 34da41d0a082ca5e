/* Usage: fuzz DATABASE PROGRAM ROUNDS
 *
 * Damages the table of the recorded build and of the new one in turn, and takes each through every
 * method of selection and the carrying of counts. The sanitizers are the judge.
 */
#include <stdio.h>
#include <stdlib.h>

#include "testsuite/tools/damage.h"
#include "tools/base/zeroed.h"
#include "tools/data/database/tables.h"
#include "tools/data/units/binary.h"
#include "tools/regression/select/cells.h"
#include "tools/regression/select/update.h"

static void apply(void *pair G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
    const CellMap *map = data;
    const NoteHeader *old = &map->pair->old->unit->header, *new = &map->pair->new->unit->header;
    g_autofree uint64_t *old_counters = ZEROED(uint64_t, old->counter_count);
    g_autofree uint64_t *new_counters = ZEROED(uint64_t, new->counter_count);
    g_autofree uint8_t *old_flags = ZEROED(uint8_t, old->flag_count);
    g_autofree uint8_t *new_flags = ZEROED(uint8_t, new->flag_count);
    cell_map_apply(map, (Counts){old_counters, old_flags}, (Counts){new_counters, new_flags});
}

/* Whether some run is spared. */
static bool select_with_all(const Inputs *inputs)
{
    g_autoptr(GHashTable) forgotten = key_table_new(NULL);
    g_autoptr(History) history = history_new(inputs, forgotten);
    g_autoptr(Builds) builds = builds_new(history, inputs->binaries, NULL, NULL);
    g_autoptr(Impact) impact = impact_new(builds);
    for (int i = 0; i < METHOD_COUNT; i++) {
        Selection selection = select_tests(impact, &methods[i], (CoverOptions){.seconds = 1});
        g_autoptr(Carrier) carrier = i == 0 ? carrier_new(builds, impact, &selection) : NULL;
        if (carrier)
            g_hash_table_foreach(carrier->maps, apply, NULL);
        g_free(selection.reasons);
    }
    return impact->runs != history->all;
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 4);
    g_autoptr(Inputs) inputs = inputs_read((char *[]){argv[1], argv[2], NULL}, NULL, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    StoredUnit *units[] = {((Database *)inputs->databases->pdata[0])->units->pdata[0],
                           ((Binary *)inputs->binaries->pdata[0])->units->pdata[0]};
    long rounds = strtol(argv[3], NULL, 10), compared = 0;
    for (long round = 0; round < rounds; round++) {
        StoredUnit *unit = units[round % 2], intact = *unit;
        g_autoptr(GBytes) table = table_inflate(unit);
        g_autoptr(GBytes) other = damaged(table, random);
        *unit = packed(other, unit->header);
        compared += select_with_all(inputs);
        g_bytes_unref(unit->note);
        *unit = intact;
    }
    printf("%ld of %ld were compared\n", compared, rounds);
    g_assert_true(compared > 0 && compared < rounds);
    return 0;
}
