/* The solver gets only the cells that simulation has missed. Each run that it finds is a new start
 * for the simulation, which then tends to hit the cells that lie after the same obstacle. */
#include "tools/solver/sieve.h"

#include <string.h>

#include "tools/solver/behind.h"
#include "tools/solver/explore.h"

enum {
    /* The cells of a function that is too hard tend to be so for one reason. After this many, the
     * others get only a look at the code just before them. */
    MOST_FAILURES = 8,
    /* A group is given up when it has had this many more cells without a proof than with one. */
    MOST_IN_VAIN = 4,
    /* So is a function after this many questions in vain, and some more for each of its first
     * proofs. */
    MOST_QUESTIONS = 1000,
    QUESTIONS_PER_PROOF = 20,
    MOST_REWARDED_PROOFS = 100
};

typedef struct {
    guint cell_count;
    Bits *wanted;
} Sieve;

static void drop_hits(G_GNUC_UNUSED const Script *script, const Trace *trace, void *data)
{
    Sieve *sieve = data;
    EACH_ELEMENT (const Hit, hit, trace->hits)
        if (hit->cell < sieve->cell_count && !trace->is_forced)
            bits_remove(sieve->wanted, hit->cell);
}

/* The cells behind an infeasible one have its proof. */
static void share_proof(Subject *subject, Cell cell, guint cell_count, Bits *settled,
                        const Answer **proofs)
{
    g_autofree Bits *behind =
        cells_behind(subject_body(subject), subject_states(subject), cell, cell_count);
    bits_add(settled, cell);
    for (Cell other = 0; other < cell_count; other++)
        if (bits_has(behind, other) && !bits_has(settled, other)) {
            bits_add(settled, other);
            proofs[other] = proofs[cell];
        }
}

void keep_infeasible(Subject *subject, guint cell_count, Effort effort, const guint *groups,
                     Bits *wanted, const Answer **proofs)
{
    guint words = bits_words(cell_count), failures = 0, proved = 0, questions_left = MOST_QUESTIONS;
    const Body *body = subject ? subject_body(subject) : NULL;
    Sieve sieve = {cell_count, wanted};
    g_autofree Bits *settled = bits_new(words);
    g_autofree int *in_vain = ZEROED(int, cell_count + 1);
    if (!body || !body->is_complete)
        memset(wanted, 0, words * sizeof *wanted);
    if (bits_next(wanted, 0, words) != G_MAXUINT)
        explore(body, cell_count, NULL, drop_hits, &sieve);
    for (Cell is_flag = 0; is_flag < 2; is_flag++)
        for (Cell cell = is_flag; cell < cell_count; cell += 2) {
            if (bits_has(settled, cell))
                continue;
            if (questions_left == 0 || (groups[cell] && in_vain[groups[cell]] >= MOST_IN_VAIN))
                bits_remove(wanted, cell);
            if (!bits_has(wanted, cell))
                continue;
            const Answer *answer = proofs[cell] = subject_solve(subject, cell, effort);
            if (answer->kind != ANSWER_INFEASIBLE)
                questions_left--;
            else if (proved++ < MOST_REWARDED_PROOFS)
                questions_left += QUESTIONS_PER_PROOF;
            in_vain[groups[cell]] += answer->kind == ANSWER_INFEASIBLE ? -1 : 1;
            if (answer->kind == ANSWER_INFEASIBLE)
                share_proof(subject, cell, cell_count, settled, proofs);
            else
                bits_remove(wanted, cell);
            if (answer->kind == ANSWER_FEASIBLE)
                explore(body, cell_count, answer->script, drop_hits, &sieve);
            failures += answer->kind == ANSWER_UNKNOWN && answer->steps >= effort.steps / 2;
            effort.aim = failures < MOST_FAILURES ? effort.aim : AIM_NEARBY;
        }
}
