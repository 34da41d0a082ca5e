/* SPDX-License-Identifier: MIT */
/* The runtime for a target with no operating system: it turns the units' cells into records
 * (rt/format/bare.h), and those into lines of text. It needs no C library, libgcc, heap or
 * constructor. `blkflow cc` compiles it at each link, for the processor that the link names.
 *
 * A dump changes no cell, so a later one makes up for one that was lost. Only the boundary of a
 * test clears them, each as it goes into the record, so an interrupt's hit is in that one or in the
 * next. Until a dump has given a writer, those records wait in the room that blkflow.h has lent.
 */
#include <stdbool.h>
#include <stddef.h>

#include "rt/bare/atomics.h"
#include "rt/format/bare.h"

#define QUOTE(text) #text
#define TEXT_OF(macro) QUOTE(macro)

_Static_assert(sizeof(void *) >= 4, "blkflow needs addresses of 32 or 64 bits");

typedef void Writer(const char *text, size_t length);

enum {
    LINE_SIZE = 79,
    LONGEST_KEPT = 0xffff,
    LARGEST_STEP = 24, /* what one more count and the record's end can add to it */
    SKIPPED = 77
};

/* A record on its way to a writer or, without one, into the room. */
typedef struct {
    Writer *writer;
    uint8_t *next, *end;
    uint32_t crc;
    uintptr_t zeros; /* cells' bytes that have not been put yet */
    unsigned traits;
    bool is_full;
    unsigned length;
    char line[LINE_SIZE + 1];
} Output;

/* `blkflow cc` fills in these two. */
const volatile BareRoot blkflow_root __attribute__((used, section(BARE_LIST_SECTION))) = {0};
volatile BareStamp blkflow_stamp __attribute__((used, section(".data"))) = {BARE_STAMP_MAGIC, {0}};

volatile BareState blkflow_state __attribute__((used)) CLEARED;
static Writer *latest_writer CLEARED;
static size_t room_size CLEARED;

__asm__(
    ".pushsection " BARE_NOTE_SECTION ",\"\",%note\n"
    ".balign 4\n"
    ".weak blkflow_links\n"
    ".4byte 8, 4 * " TEXT_OF(__SIZEOF_POINTER__) ", " TEXT_OF(
        BARE_RUNTIME_NOTE_TYPE) "\n"
                                ".asciz \"blkflow\"\n"
                                ".dc.a blkflow_root, blkflow_stamp, blkflow_state, blkflow_links\n"
                                ".popsection");

static void end_line(Output *out, const char *next_start)
{
    out->line[out->length++] = '\n';
    out->writer(out->line, out->length);
    for (out->length = 0; *next_start; next_start++)
        out->line[out->length++] = *next_start;
}

static void put_digits(Output *out, uint8_t byte)
{
    out->line[out->length++] = "0123456789abcdef"[byte >> 4];
    out->line[out->length++] = "0123456789abcdef"[byte & 15];
}

static void put(Output *out, uint8_t byte)
{
    if (!out->writer) {
        *out->next++ = byte;
        return;
    }
    if (out->length + 2 > LINE_SIZE)
        end_line(out, DUMP_MORE);
    put_digits(out, byte);
    out->crc ^= byte;
    for (int i = 0; i < 8; i++)
        out->crc = out->crc >> 1 ^ (out->crc & 1 ? 0xedb88320 : 0);
}

/* The program may have left a line open. */
static void begin_dump(Output *out, Writer *writer)
{
    out->writer = writer;
    out->crc = 0xffffffff;
    out->length = 0;
    end_line(out, DUMP_BEGIN);
    for (int i = 0; i < BARE_BUILD_SIZE; i++)
        put(out, blkflow_root.build[i]);
}

static void end_dump(Output *out)
{
    end_line(out, DUMP_END);
    for (int shift = 24; shift >= 0; shift -= 8)
        put_digits(out, (uint8_t)(~out->crc >> shift));
    end_line(out, "");
}

static void put_number(Output *out, uintptr_t number)
{
    for (; number >= 0x80; number >>= 7)
        put(out, (uint8_t)(number | 0x80));
    put(out, (uint8_t)number);
}

static void put_name(Output *out, const char *name)
{
    for (int i = 0; name && name[i] && i < BARE_NAME_SIZE - 1; i++)
        put(out, (uint8_t)name[i]);
    put(out, 0);
}

static void put_cell_byte(Output *out, uint8_t byte)
{
    while (byte && out->zeros > 0) {
        uintptr_t some = out->zeros < DUMP_CELLS_END ? out->zeros : DUMP_CELLS_END;
        put(out, 0);
        put(out, (uint8_t)(some - 1));
        out->zeros -= some;
    }
    if (byte)
        put(out, byte);
    else
        out->zeros++;
}

/* Once the room is full, the other cells stay as they are. */
static bool can_take(Output *out)
{
    out->is_full |=
        !out->writer && (size_t)(out->end - out->next) < LARGEST_STEP + (out->zeros >> 6);
    return !out->is_full;
}

static void put_counts(Output *out, volatile uint64_t *counts, uintptr_t count)
{
    for (; count > 0 && can_take(out); count--, counts++) {
        uint64_t value = out->traits & DUMP_CLOSES ? take_count(counts) : read_count(counts);
        for (int i = 0; i < 8; i++, value >>= 8)
            put_cell_byte(out, (uint8_t)value);
    }
}

static void put_hits(Output *out, volatile uint8_t *cells, uintptr_t count)
{
    while (count > 0 && can_take(out)) {
        unsigned bits = 0;
        for (int i = 0; i < 8 && count > 0; i++, count--, cells++) {
            uint8_t cell = *cells;
            if (cell && out->traits & DUMP_CLOSES)
                *cells = 0;
            out->traits |= cell && cell % 2 == 0 ? DUMP_UNCLEAN : 0;
            bits |= (cell & 1U) << i;
        }
        put_cell_byte(out, (uint8_t)bits);
    }
}

static void put_flags(Output *out, Word *flags, uintptr_t count)
{
    for (uintptr_t first = 0; first < count && can_take(out); first += 32, flags++) {
        uint32_t bits = *flags;
        if (bits && out->traits & DUMP_CLOSES)
            add_to_word(flags, -bits);
        for (unsigned shift = 0; shift < 32 && first + shift < count; shift += 8)
            put_cell_byte(out, (uint8_t)(bits >> shift));
    }
}

static void put_record(Output *out, unsigned traits, const char *next_test)
{
    bool is_clean = blkflow_state.guard == 0;
    out->traits = traits | (is_clean ? (unsigned)blkflow_state.traits : DUMP_UNCLEAN);
    out->zeros = 0;
    out->is_full = false;
    put_number(out, blkflow_state.serial++);
    put_number(out, blkflow_state.interval);
    put_name(out, is_clean ? blkflow_state.name : NULL);
    put_name(out, next_test);
    for (const BareUnit *unit = blkflow_root.first; unit; unit = unit->next) {
        put_counts(out, unit->counters, unit->count_count);
        put_hits(out, unit->counters, unit->hit_count);
        put_flags(out, unit->flags, unit->flag_count);
    }
    put(out, 0);
    put(out, DUMP_CELLS_END);
    put(out, (uint8_t)out->traits);
    if (traits & DUMP_CLOSES) {
        blkflow_state.interval++;
        blkflow_state.traits =
            (blkflow_state.traits & ~(uintptr_t)out->traits) | (out->is_full ? DUMP_MIXED : 0);
    }
}

static void dump_record(Writer *writer, unsigned traits, const char *next_test)
{
    Output out;
    begin_dump(&out, writer);
    put_record(&out, traits, next_test);
    end_dump(&out);
}

static size_t size_of_name(const char *name)
{
    size_t size = 1;
    while (name && name[size - 1] && size < BARE_NAME_SIZE)
        size++;
    return size;
}

static void keep_record(unsigned traits, const char *next_test)
{
    uint8_t *start = (uint8_t *)blkflow_state.name + BARE_NAME_SIZE + blkflow_state.kept;
    size_t left = room_size - BARE_NAME_SIZE - blkflow_state.kept;
    if (left <
        size_of_name(blkflow_state.name) + size_of_name(next_test) + (size_t)2 * LARGEST_STEP) {
        blkflow_state.traits |= DUMP_MIXED;
        return;
    }
    Output out;
    out.writer = NULL;
    out.next = start + 2;
    out.end = start + (left < LONGEST_KEPT ? left : LONGEST_KEPT);
    put_record(&out, traits, next_test);
    size_t size = (size_t)(out.next - start) - 2;
    start[0] = (uint8_t)size;
    start[1] = (uint8_t)(size >> 8);
    blkflow_state.kept += size + 2;
}

/* If a fault handler dumps meanwhile, it must not send them again. */
static void dump_kept(Writer *writer)
{
    const uint8_t *next = (const uint8_t *)blkflow_state.name + BARE_NAME_SIZE;
    const uint8_t *end = next + blkflow_state.kept;
    for (blkflow_state.kept = 0; next < end;) {
        Output out;
        size_t size = next[0] | (size_t)next[1] << 8;
        begin_dump(&out, writer);
        for (next += 2; size > 0 && next < end; size--)
            put(&out, *next++);
        end_dump(&out);
    }
}

static void pass_boundary(unsigned verdict, const char *next_test)
{
    char *name = blkflow_state.name;
    size_t size = size_of_name(next_test);
    if (blkflow_state.guard || !name || (!*name && size == 1))
        return;
    if (latest_writer)
        dump_record(latest_writer, DUMP_CLOSES | verdict, next_test);
    else
        keep_record(DUMP_CLOSES | verdict, next_test);
    for (size_t i = 0; next_test && i + 1 < size; i++)
        name[i] = next_test[i];
    name[size - 1] = '\0';
}

void blkflow_runtime_dump(Writer *writer)
{
    if (!writer)
        return;
    latest_writer = writer;
    if (blkflow_state.kept && !blkflow_state.guard)
        dump_kept(writer);
    dump_record(writer, 0, NULL);
}

void blkflow_runtime_lend(char *room, size_t size)
{
    if (blkflow_state.name)
        return;
    *room = '\0';
    room_size = size;
    blkflow_state.name = room;
}

void blkflow_runtime_test_begin(const char *name)
{
    pass_boundary(0, name);
}

void blkflow_runtime_test_end(int verdict)
{
    pass_boundary(verdict == 0         ? DUMP_PASSED
                  : verdict == SKIPPED ? DUMP_SKIPPED
                                       : DUMP_FAILED,
                  NULL);
}

int blkflow_runtime_recording(void)
{
    return blkflow_root.first != NULL;
}

void blkflow_runtime_set(size_t flag, Word *flags)
{
    uint32_t bit = UINT32_C(1) << flag % 32;
    if (!(flags[flag / 32] & bit))
        set_bits(&flags[flag / 32], bit);
}

#ifdef HAS_ATOMIC_WORDS
void blkflow_runtime_increment(volatile uint64_t *count)
{
    increment_count(count);
}
#endif
