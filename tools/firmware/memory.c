/* The stamp tells at which address the image starts. A copy of the flash has one too, from which
 * the start-up code copies it, but not the cells at their distance from that. */
#include "tools/firmware/memory.h"

#include <inttypes.h>
#include <string.h>

#include "tools/base/messages.h"
#include "tools/base/zeroed.h"

enum {
    STATE_WORDS = sizeof(BareState) / sizeof(uintptr_t),
    FLAGS_IN_WORD = 32,
    MOST_STAMPS = 16
};

typedef struct {
    const Firmware *firmware;
    ByteView bytes;
    uint64_t start; /* the address of the first */
} Memory;

bool is_memory_image(ByteView bytes)
{
    return memmem(bytes.bytes, bytes.size, BARE_STAMP_MAGIC, strlen(BARE_STAMP_MAGIC));
}

static uint64_t size_of(const CellArray *array)
{
    if (array->are_flags)
        return round_up(array->count, FLAGS_IN_WORD) / 8;
    return array->count * (array->are_counts ? sizeof(uint64_t) : 1);
}

void memory_range(const Firmware *firmware, uint64_t *start, uint64_t *end)
{
    const uint64_t *parts = firmware->parts;
    *start = MIN(parts[BARE_STAMP], parts[BARE_STATE]);
    *end = MAX(parts[BARE_STAMP] + sizeof(BareStamp),
               parts[BARE_STATE] + (uint64_t)STATE_WORDS * firmware->word_size);
    EACH_ELEMENT (const CellArray, array, firmware->arrays) {
        *start = MIN(*start, array->address);
        *end = MAX(*end, array->address + size_of(array));
    }
}

static Cursor cursor_at(const Memory *memory, uint64_t address)
{
    Cursor in = cursor_over(memory->bytes);
    cursor_take(&in, address - memory->start);
    return in;
}

#define STATE(memory, field) state_word(memory, offsetof(BareState, field) / sizeof(uintptr_t))

static uint64_t state_word(const Memory *memory, size_t index)
{
    const Firmware *firmware = memory->firmware;
    Cursor in = cursor_at(memory, firmware->parts[BARE_STATE] + index * firmware->word_size);
    return firmware_number(firmware, &in, firmware->word_size);
}

static void read_cells(const Memory *memory, Dump *dump)
{
    const Firmware *firmware = memory->firmware;
    g_autofree uint64_t *pages = ZEROED(uint64_t, firmware->size / sizeof *pages + 1);
    EACH_ELEMENT (const CellArray, array, firmware->arrays) {
        Cursor in = cursor_at(memory, array->address);
        uint64_t value = 0;
        for (uint64_t i = 0; i < array->count; i++) {
            if (!array->are_flags)
                value = firmware_number(firmware, &in, array->are_counts ? sizeof value : 1);
            else
                value = i % FLAGS_IN_WORD ? value >> 1
                                          : firmware_number(firmware, &in, sizeof(uint32_t));
            if (!array->are_counts && !array->are_flags && value && value % 2 == 0)
                dump->traits |= DUMP_UNCLEAN;
            cell_set(pages, array, i, array->are_counts ? value : value & 1);
        }
    }
    dump_set_cells(dump, firmware, pages);
}

/* The open test's name, and the records that wait. False if the image does not reach there. */
static bool read_room(const Memory *memory, Dump *last, GPtrArray *dumps)
{
    Cursor room = cursor_at(memory, STATE(memory, name));
    ByteView name = cursor_take(&room, BARE_NAME_SIZE);
    Cursor in = cursor_over(cursor_take(&room, STATE(memory, kept)));
    if (room.failed)
        return false;
    last->test = *name.bytes ? g_strndup((const char *)name.bytes, name.size - 1) : NULL;
    while (in.left > 0) {
        uint16_t size = 0;
        cursor_copy(&in, &size, sizeof size);
        g_ptr_array_add(dumps,
                        dump_decode(memory->firmware, cursor_take(&in, GUINT16_FROM_LE(size))));
    }
    return true;
}

static GPtrArray *read_dumps(const Memory *memory)
{
    GPtrArray *dumps = dumps_new();
    Dump *last = g_new(Dump, 1);
    *last = (Dump){.serial = STATE(memory, serial),
                   .interval = STATE(memory, interval),
                   .traits =
                       STATE(memory, traits) & (DUMP_MIXED | DUMP_LINKS_FULL | DUMP_GLOBALS_FULL)};
    if (STATE(memory, guard) || STATE(memory, traits) != last->traits)
        last->traits |= DUMP_UNCLEAN;
    read_cells(memory, last);
    if (last->state == DUMP_INTACT && STATE(memory, name) && !read_room(memory, last, dumps)) {
        last->state = DUMP_DAMAGED;
        last->problem = "lacks the records of the tests; save all of .data and .bss";
    }
    g_ptr_array_add(dumps, last);
    return dumps;
}

GPtrArray *memory_read(const Firmware *firmware, ByteView image, GError **error)
{
    BareStamp stamp = {BARE_STAMP_MAGIC, {0}};
    memcpy(stamp.build, firmware->build, sizeof stamp.build);
    uint64_t start, end;
    memory_range(firmware, &start, &end);
    Memory memory = {firmware, image, 0};
    guint stamps = 0, fitting = 0;
    const uint8_t *limit = image.bytes + image.size;
    for (const uint8_t *at = image.bytes;
         stamps < MOST_STAMPS && (at = memmem(at, limit - at, &stamp, sizeof stamp)); at++) {
        uint64_t before = at - image.bytes, address = firmware->parts[BARE_STAMP];
        stamps++;
        if (before >= address - start && (uint64_t)(limit - at) >= end - address) {
            fitting++;
            memory.start = address - before;
        }
    }
    if (stamps == 0)
        (void)WRONG_CALL(error, "the memory image is from another build");
    else if (fitting != 1)
        (void)WRONG_CALL(error,
                         "the memory image %s; save the RAM from 0x%" PRIx64 " to 0x%" PRIx64,
                         fitting ? "has more than the RAM" : "is cut short", start, end);
    return fitting == 1 ? read_dumps(&memory) : NULL;
}
