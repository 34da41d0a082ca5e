/* Usage: bombs OBJECT
 *
 * Gives the readers IR whose sizes lie, and IR that is small when packed and vast when inflated or
 * run. The caller limits the time and the size of an allocation.
 */
#include <string.h>

#include "testsuite/tools/solver/records.h"
#include "tools/data/units/copies.h"
#include "tools/solver/simulate.h"
#include "tools/solver/states.h"

enum {
    MEBIBYTE = 1 << 20
};

/* Takes the fields. */
static bool is_accepted(GBytes *table, GBytes *fields)
{
    g_autoptr(GBytes) changed = with_fields(table, TAG_IR, 0, fields);
    g_bytes_unref(fields);
    Copies *copies = copies_new();
    bool result = copies_start_unit(copies, changed) && copies_find(copies, 0, (ByteView){0}, 2);
    copies_free(copies);
    return result;
}

static void check_sizes(GBytes *table)
{
    static const guint8 piece[] = {0, 1, IR_RETURN, 0}, cut[] = {0, 9, IR_RETURN, 0};
    const ByteView whole = {piece, sizeof piece};
    g_assert_true(is_accepted(table, ir_fields(whole, whole.size)));
    g_assert_false(is_accepted(table, ir_fields((ByteView){cut, sizeof cut}, sizeof cut)));
    g_assert_false(is_accepted(table, g_bytes_new(NULL, 0)));
    const guint64 lies[] = {0, whole.size - 1, whole.size + 1, MEBIBYTE, G_MAXUINT32, G_MAXUINT64};
    for (size_t i = 0; i < G_N_ELEMENTS(lies); i++)
        g_assert_false(is_accepted(table, ir_fields(whole, lies[i])));
}

/* A true zlib stream of so many mebibytes of zeros: one deflated block, over and over (RFC 1950).
 */
static GBytes *zeros(guint mebibytes, guint64 claimed)
{
    static guint8 plain[MEBIBYTE], block[4096];
    z_stream stream = {plain, sizeof plain, .next_out = block, .avail_out = sizeof block};
    g_assert_true(deflateInit(&stream, Z_BEST_COMPRESSION) == Z_OK &&
                  deflate(&stream, Z_FULL_FLUSH) == Z_OK && stream.avail_out > 0);
    deflateEnd(&stream);
    GByteArray *out = g_byte_array_new();
    append_number(out, claimed);
    g_byte_array_append(out, block, 2);
    for (guint i = 0; i < mebibytes; i++)
        g_byte_array_append(out, block + 2, stream.total_out - 2);
    guint sum = mebibytes * MEBIBYTE % 65521;
    const guint8 end[] = {3, 0, sum >> 8, sum & 0xff, 0, 1};
    return g_byte_array_free_to_bytes(g_byte_array_append(out, end, sizeof end));
}

/* All of one function, and all different. */
static GBytes *many_bodies(guint count)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    for (guint i = 0; i < count; i++) {
        append_number(out, 0);
        append_text(out, (ByteView){(const guint8 *)&i, sizeof i});
        append_number(out, 0);
    }
    return ir_fields((ByteView){out->data, out->len}, out->len);
}

static void check_streams(GBytes *table)
{
    g_assert_false(is_accepted(table, zeros(240, UINT64_C(240) * MEBIBYTE)));
    g_assert_false(is_accepted(table, zeros(240, 3)));
    g_assert_true(is_accepted(table, many_bodies(4)));
    g_assert_false(is_accepted(table, many_bodies(50000)));
}

/* The entry sets a state. A loop without an end then adds to it, and has so many probes that read
 * it. The numbers are folded by zigzag. */
static Body *endless_loop(guint8 folded_step, guint probes)
{
    const guint8 start[] = {0, 1, 0, 0, IR_SET_STATE, 1, 0, IR_GOTO, 1, 0};
    g_autoptr(GByteArray) code = g_byte_array_append(g_byte_array_new(), start, sizeof start);
    g_byte_array_append(code, (const guint8[]){IR_ADD_TO_STATE, 1, folded_step}, 3);
    for (guint i = 0; i < probes; i++)
        g_byte_array_append(code, (const guint8[]){IR_MARK, 1, 0}, 3);
    g_byte_array_append(code, (const guint8[]){IR_GOTO, 1, 1}, 3);
    return body_read((ByteView){code->data, code->len}, (ByteView){0});
}

static void check_loop(guint probes)
{
    g_autoptr(Body) body = endless_loop(2, probes);
    g_assert_null(states_new(body));
    g_autoptr(Simulator) simulator = simulator_new(body);
    g_autoptr(Script) script = script_new(0);
    g_assert_cmpint(simulate(simulator, script)->end, ==, RUN_CUT);
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 2);
    g_autoptr(GBytes) table = table_in_object(argv[1]);
    check_sizes(table);
    check_streams(table);
    g_assert_null(endless_loop(1, 1));
    check_loop(1);
    check_loop(100000);
    return 0;
}
