/* Usage: fuzz_bodies OBJECT ROUNDS SEED
 *
 * Damages the code or the names of the object's IR in seeded random ways. What is still accepted
 * goes through all that trusts a Body. The sanitizers judge the memory, and each index that comes
 * back must lie within the body, since the callers use it unchecked.
 */
#include <stdio.h>
#include <stdlib.h>

#include "testsuite/tools/damage.h"
#include "testsuite/tools/solver/records.h"
#include "tools/solver/explore.h"
#include "tools/solver/solve.h"

enum {
    CELL_COUNT = 256,
    FEW_STEPS = 20000
};

static guint source_of(const Body *body, guint edge)
{
    g_assert_cmpuint(edge, <, body->edges->len);
    return g_array_index(body->edge_sources, guint, edge);
}

static void check_way(const Body *body, const GArray *edges)
{
    guint block = 0;
    EACH_ELEMENT (const guint, edge, edges) {
        g_assert_cmpuint(source_of(body, *edge), ==, block);
        block = (guint)EDGE(body, *edge)->target;
    }
}

/* A script is all that determines a run, so a new simulator must hit the same cells. */
static void check_run(const Script *script, const Trace *trace, void *body)
{
    check_way(body, trace->edges);
    g_assert_cmpuint(trace->visits->len, ==, trace->edges->len + 1);
    g_autoptr(Simulator) simulator = simulator_new(body);
    const GArray *hits = simulate(simulator, script)->hits;
    g_assert_cmpmem(hits->data, hits->len * sizeof(Hit), trace->hits->data,
                    trace->hits->len * sizeof(Hit));
}

static void check_region(const Body *body, const States *states, Cell cell, guint most_nodes)
{
    g_autoptr(Region) region = region_new(body, states, cell, most_nodes);
    g_autoptr(GArray) order = region_order(region);
    g_assert_cmpuint(order->len, <=, region->nodes->len);
    g_autoptr(GArray) way = region_way(region, G_MAXUINT);
    if (way && region->is_whole)
        check_way(body, way);
}

static void check_answer(const Body *body, const Answer *answer)
{
    EACH_ELEMENT (const Ground, ground, answer->grounds) {
        const GArray *indexed = ground->kind == PREMISE_TEST         ? body->blocks
                                : ground->kind == PREMISE_ASSIGNMENT ? body->instructions
                                                                     : body->variables;
        g_assert_cmpuint(ground->index, <, indexed->len);
        if (ground->edge != G_MAXUINT32)
            g_assert_cmpuint(source_of(body, ground->edge), ==, ground->index);
    }
    check_way(body, answer->script->guide);
    if (answer->kind == ANSWER_FEASIBLE)
        explore(body, CELL_COUNT, answer->script, check_run, (void *)body);
}

static void use_body(const Body *body, GRand *random, guint *answers)
{
    explore(body, CELL_COUNT, NULL, check_run, (void *)body);
    States *states = states_new(body);
    g_autoptr(GArray) probed = g_array_new(false, false, sizeof(Cell));
    for (Cell cell = 0; states && cell < CELL_COUNT; cell++) {
        guint count;
        if (!sites_of(states, cell, &count))
            continue;
        check_region(body, states, cell, cell % 3 ? 1000 : 2);
        g_array_append_val(probed, cell);
    }
    if (probed->len > 0) {
        Cell cell = g_array_index(probed, Cell, below(random, probed->len));
        Answer *answer = solve(body, states, cell, (Effort){FEW_STEPS, below(random, AIM_RUN + 1)});
        check_answer(body, answer);
        answers[answer->kind]++;
        answer_free(answer);
    }
    g_clear_pointer(&states, states_free);
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 4);
    g_assert_true(z3_load(NULL));
    long rounds = strtol(argv[2], NULL, 10), accepted = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(strtoul(argv[3], NULL, 10));
    g_autoptr(GBytes) table = table_in_object(argv[1]);
    g_autoptr(GArray) pieces = pieces_of(table);
    guint answers[ANSWER_KIND_COUNT] = {0};
    for (long round = 0; round < rounds; round++) {
        const Piece *piece = &g_array_index(pieces, Piece, below(random, pieces->len));
        bool in_names = round % 16 == 0;
        g_autoptr(GBytes) bytes = damaged(in_names ? piece->names : piece->code, random);
        g_autoptr(Body) body = body_read(bytes_view(in_names ? piece->code : bytes),
                                         bytes_view(in_names ? bytes : piece->names));
        accepted += body != NULL;
        if (body)
            use_body(body, random, answers);
    }
    printf("bodies: %ld of %ld accepted; %u cells feasible, %u infeasible\n", accepted, rounds,
           answers[ANSWER_FEASIBLE], answers[ANSWER_INFEASIBLE]);
    g_assert_true(accepted < rounds && answers[ANSWER_FEASIBLE] > 0);
    return 0;
}
