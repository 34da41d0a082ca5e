/* Usage: fuzz_tables DATABASE ROUNDS SEED
 *
 * Damages what the solver reads of the table of the database's one unit, in seeded random ways, so
 * that the IR no longer fits its frame or the function's records. The result is proved and advised
 * on. The sanitizers are the judge; the counts at the end show that each verdict was reached.
 */
#include <stdlib.h>

#include "testsuite/tools/damage.h"
#include "testsuite/tools/solver/records.h"
#include "tools/coverage/proofs/prove.h"
#include "tools/coverage/reports/advice.h"
#include "tools/solver/body.h"

#define TIME_LIMIT 0.002

typedef GBytes *Damager(GBytes *table, GRand *random);

static GBytes *with_ir(GBytes *table, ByteView inflated)
{
    g_autoptr(GBytes) fields = ir_fields(inflated, inflated.size);
    return with_fields(table, TAG_IR, 0, fields);
}

static GBytes *joined(const GArray *pieces)
{
    GByteArray *out = g_byte_array_new();
    EACH_ELEMENT (const Piece, piece, pieces)
        append_piece(out, piece);
    return g_byte_array_free_to_bytes(out);
}

static GBytes *with_pieces(GBytes *table, const GArray *pieces)
{
    g_autoptr(GBytes) inflated = joined(pieces);
    return with_ir(table, bytes_view(inflated));
}

static GBytes *damage_record(GBytes *table, guint64 tag, GRand *random)
{
    guint index = below(random, count_records(table, tag));
    g_autoptr(GBytes) intact = fields_of(table, tag, index);
    g_autoptr(GBytes) fields = damaged(intact, random);
    return with_fields(table, tag, index, fields);
}

static GBytes *damage_stream(GBytes *table, GRand *random)
{
    return damage_record(table, TAG_IR, random);
}

static GBytes *damage_expansions(GBytes *table, GRand *random)
{
    return damage_record(table, below(random, 2) ? TAG_EXPANSION : TAG_EXPANSIONS, random);
}

static GBytes *damage_function(GBytes *table, GRand *random)
{
    return damage_record(table, TAG_FUNCTION, random);
}

static GBytes *damage_inflated(GBytes *table, GRand *random)
{
    g_autoptr(GArray) pieces = pieces_of(table);
    g_autoptr(GBytes) intact = joined(pieces);
    g_autoptr(GBytes) inflated = damaged(intact, random);
    return with_ir(table, bytes_view(inflated));
}

/* Each function gets a body that is damaged and still well-formed. */
static GBytes *damage_bodies(GBytes *table, GRand *random)
{
    g_autoptr(GArray) pieces = pieces_of(table);
    EACH_ELEMENT (Piece, piece, pieces)
        for (bool is_done = false; !is_done;) {
            GBytes **part = below(random, 32) ? &piece->code : &piece->names, *intact = *part;
            *part = damaged(intact, random);
            g_autoptr(Body) body = body_read(bytes_view(piece->code), bytes_view(piece->names));
            is_done = body != NULL;
            g_bytes_unref(is_done ? intact : *part);
            *part = is_done ? *part : intact;
        }
    return with_pieces(table, pieces);
}

/* A function gets the bodies of others, or none. */
static GBytes *shuffle_bodies(GBytes *table, GRand *random)
{
    g_autoptr(GArray) pieces = pieces_of(table);
    EACH_ELEMENT (Piece, piece, pieces)
        piece->function = below(random, pieces->len);
    return with_pieces(table, pieces);
}

static guint count_advice(Coverage *coverage)
{
    g_autoptr(AdviceList) list = advise(coverage, (AdviceOptions){NULL, 100, TIME_LIMIT}, NULL);
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    write_advice_text(list, out);
    write_advice_json(list, out);
    fclose(out);
    g_assert_true(g_utf8_validate_len(text, size, NULL));
    return list->entries->len;
}

/* Whether the solver was given the table, and had any advice. */
static bool analyze(const Inputs *inputs, bool proves)
{
    CoverageOptions options = {.wants_tests = true};
    g_autoptr(Coverage) coverage = coverage_new(inputs, &options, NULL);
    g_assert_true(prove(coverage, proves ? PROVE_ALL : PROVE_NOTHING, TIME_LIMIT, NULL));
    return count_advice(coverage) > 0 && coverage->twins->len > 0;
}

int main(int argc, char **argv)
{
    static Damager *const damagers[] = {damage_bodies,   damage_stream,     shuffle_bodies,
                                        damage_inflated, damage_expansions, damage_bodies,
                                        damage_function};
    g_assert_cmpint(argc, ==, 4);
    long rounds = strtol(argv[2], NULL, 10), advised = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(strtoul(argv[3], NULL, 10));
    g_autoptr(Inputs) inputs = inputs_read((char *[]){argv[1], NULL}, NULL, NULL);
    CoverageOptions options = {0};
    g_autoptr(Coverage) coverage = coverage_new(inputs, &options, NULL);
    g_assert_cmpuint(coverage->units->len, ==, 1);
    StoredUnit *unit = coverage->units->pdata[0], intact = *unit;
    g_autoptr(GBytes) intact_table = table_inflate(unit);
    for (long round = 0; round < rounds; round++) {
        g_autoptr(GBytes) table = damagers[round % G_N_ELEMENTS(damagers)](intact_table, random);
        *unit = packed(table, intact.header);
        memcpy(unit->header.id, intact.header.id, sizeof intact.header.id);
        advised += analyze(inputs, round % 2);
        g_bytes_unref(unit->note);
    }
    *unit = intact;
    printf("tables: %ld of %ld advised on\n", advised, rounds);
    g_assert_true(advised > 0 && advised < rounds);
    return 0;
}
