/* Takes a table and its IR apart and puts them together, as plugin/common/table.h and ir.h say. */
#ifndef BLKFLOW_TESTS_RECORDS_H
#define BLKFLOW_TESTS_RECORDS_H

#include <zlib.h>

#include "tools/base/each.h"
#include "tools/data/database/tables.h"
#include "tools/data/units/binary.h"

/* What TAG_IR holds for one function. */
typedef struct {
    guint64 function;
    GBytes *code, *names;
} Piece;

static inline ByteView bytes_view(GBytes *bytes)
{
    return (ByteView){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

static inline void append_number(GByteArray *out, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        g_byte_array_append(out, &(guint8){number | 0x80}, 1);
    g_byte_array_append(out, &(guint8){number}, 1);
}

static inline void append_text(GByteArray *out, ByteView text)
{
    append_number(out, text.size);
    g_byte_array_append(out, text.bytes, text.size);
}

static inline GBytes *take_text(Cursor *in)
{
    Cursor text = cursor_bytes(in);
    return g_bytes_new(text.next, text.left);
}

static inline guint count_records(GBytes *table, guint64 tag)
{
    guint count = 0;
    for (TableWalk walk = table_walk(table); table_next(&walk);)
        count += walk.tag == tag;
    return count;
}

/* The fields of the record that has `index` others of its tag before it. */
static inline GBytes *fields_of(GBytes *table, guint64 tag, guint index)
{
    for (TableWalk walk = table_walk(table); table_next(&walk);)
        if (walk.tag == tag && index-- == 0)
            return g_bytes_new(walk.fields.next, walk.fields.left);
    g_assert_not_reached();
}

/* The table with other fields in that record. */
static inline GBytes *with_fields(GBytes *table, guint64 tag, guint index, GBytes *fields)
{
    GByteArray *out = g_byte_array_new();
    for (TableWalk walk = table_walk(table); table_next(&walk);) {
        append_number(out, walk.tag);
        append_text(out, walk.tag == tag && index-- == 0
                             ? bytes_view(fields)
                             : (ByteView){walk.fields.next, walk.fields.left});
    }
    return g_byte_array_free_to_bytes(out);
}

static inline void clear_piece(void *piece)
{
    g_bytes_unref(((Piece *)piece)->code);
    g_bytes_unref(((Piece *)piece)->names);
}

/* Of an intact table. */
static inline GArray *pieces_of(GBytes *table)
{
    g_autoptr(GBytes) fields = fields_of(table, TAG_IR, 0);
    Cursor in = cursor_over(bytes_view(fields));
    uLongf size = cursor_number(&in);
    g_autoptr(GByteArray) inflated = g_byte_array_sized_new(size);
    int status = uncompress(inflated->data, &size, in.next, in.left);
    g_assert_cmpint(status, ==, Z_OK);
    GArray *pieces = g_array_new(false, false, sizeof(Piece));
    g_array_set_clear_func(pieces, clear_piece);
    for (in = (Cursor){inflated->data, size, false}; in.left > 0;) {
        Piece piece = {.function = cursor_number(&in)};
        piece.code = take_text(&in);
        piece.names = take_text(&in);
        g_array_append_val(pieces, piece);
    }
    return pieces;
}

static inline GBytes *table_in_object(const char *path)
{
    Binary *binary = binary_read(path, NULL);
    g_assert_true(binary && binary->units->len == 1);
    GBytes *table = table_inflate(binary->units->pdata[0]);
    binary_free(binary);
    return table;
}

static inline void append_piece(GByteArray *out, const Piece *piece)
{
    append_number(out, piece->function);
    append_text(out, bytes_view(piece->code));
    append_text(out, bytes_view(piece->names));
}

/* The fields of a TAG_IR that holds these bytes, and claims to hold so many. */
static inline GBytes *ir_fields(ByteView inflated, guint64 claimed)
{
    uLongf size = compressBound(inflated.size);
    g_autoptr(GByteArray) stream = g_byte_array_sized_new(size);
    int status = compress(stream->data, &size, inflated.bytes, inflated.size);
    g_assert_cmpint(status, ==, Z_OK);
    GByteArray *out = g_byte_array_new();
    append_number(out, claimed);
    return g_byte_array_free_to_bytes(g_byte_array_append(out, stream->data, size));
}

#endif
