#include "tools/firmware/dump.h"

#include <errno.h>
#include <string.h>

#include "tools/base/zeroed.h"

/* Gives the bytes of the cells, with the zeros put back. */
typedef struct {
    Cursor *in;
    unsigned zeros;
    bool has_ended;
} CellReader;

static void dump_free(void *data)
{
    Dump *dump = data;
    g_free(dump->test);
    g_free(dump->next_test);
    g_bytes_unref(dump->cells);
    g_free(dump);
}

GPtrArray *dumps_new(void)
{
    return g_ptr_array_new_with_free_func(dump_free);
}

Dump *dump_refused(DumpState state, const char *problem)
{
    return g_memdup2(&(Dump){.state = state, .problem = problem}, sizeof(Dump));
}

static uint8_t take_byte(Cursor *in)
{
    uint8_t byte = 0;
    cursor_copy(in, &byte, 1);
    return byte;
}

static char *take_name(Cursor *in)
{
    const uint8_t *end = in->left ? memchr(in->next, 0, MIN(in->left, BARE_NAME_SIZE)) : NULL;
    cursor_require(in, end != NULL);
    ByteView name = cursor_take(in, end ? end - in->next + 1 : 0);
    return name.size > 1 ? g_strdup((const char *)name.bytes) : NULL;
}

static uint8_t next_cell_byte(CellReader *reader)
{
    if (reader->has_ended || reader->zeros > 0) {
        reader->zeros -= !reader->has_ended;
        return 0;
    }
    uint8_t byte = take_byte(reader->in);
    reader->zeros = byte ? 0 : take_byte(reader->in);
    reader->has_ended = reader->zeros == DUMP_CELLS_END || reader->in->failed;
    return byte;
}

void cell_set(uint64_t *pages, const CellArray *array, uint64_t index, uint64_t value)
{
    if (array->are_flags)
        ((uint8_t *)pages)[array->offset + index] = (uint8_t)value;
    else
        pages[array->offset / sizeof *pages + index] = value;
}

static void read_array(CellReader *reader, const CellArray *array, uint64_t *pages)
{
    uint8_t bits = 0;
    for (uint64_t i = 0; i < array->count; i++) {
        uint64_t value = 0;
        for (int shift = 0; array->are_counts && shift < 64; shift += 8)
            value |= (uint64_t)next_cell_byte(reader) << shift;
        if (!array->are_counts) {
            bits = i % 8 ? bits >> 1 : next_cell_byte(reader);
            value = bits & 1;
        }
        cell_set(pages, array, i, value);
    }
}

void dump_set_cells(Dump *dump, const Firmware *firmware, const uint64_t *pages)
{
    if (dump->traits & DUMP_UNCLEAN) {
        dump->state = DUMP_DAMAGED;
        dump->problem =
            "holds what no probe writes: the start-up code has not cleared .bss, or the "
            "program has overwritten it";
        return;
    }
    Scratch sparse = {0};
    if (!sparse_encode(&sparse, pages, firmware->size / sizeof *pages))
        g_error("%s", g_strerror(ENOMEM));
    dump->cells = g_bytes_new(sparse.bytes, sparse.size);
    scratch_free(&sparse);
}

Dump *dump_decode(const Firmware *firmware, ByteView record)
{
    Dump *dump = g_new0(Dump, 1);
    Cursor in = cursor_over(record);
    dump->serial = cursor_number(&in);
    dump->interval = cursor_number(&in);
    dump->test = take_name(&in);
    dump->next_test = take_name(&in);
    g_autofree uint64_t *pages = ZEROED(uint64_t, firmware->size / sizeof *pages + 1);
    CellReader reader = {.in = &in};
    EACH_ELEMENT (const CellArray, array, firmware->arrays)
        read_array(&reader, array, pages);
    next_cell_byte(&reader);
    dump->traits = take_byte(&in);
    if (in.failed || in.left > 0 || !reader.has_ended) {
        dump_free(dump);
        return dump_refused(DUMP_DAMAGED, "does not fit the program's counters");
    }
    dump_set_cells(dump, firmware, pages);
    return dump;
}
