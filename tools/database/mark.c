/* A process's counters are pages of the database, so a boundary needs no help from it: this maps
 * them too, and takes the steps of rt/boundary.h.
 *
 * It follows the writers' chains and reads no run, so its cost does not grow with the number of
 * tests. The lock keeps each slot with its run meanwhile, even if the process ends.
 */
#include "tools/database/mark.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "rt/boundary.h"
#include "tools/database/contents.h"
#include "tools/database/spans.h"

typedef struct {
    NoteHeader header;
    Placement place;
} PlacedUnit;

typedef struct {
    uint32_t index;
    uint64_t *words, *known;
    size_t size;
    GArray *units; /* PlacedUnit */
} LivePart;

typedef struct {
    Store store;
    GArray *slots; /* SlotHeader: those that a process holds */
    Span test;
    TestVerdict verdict;
    int64_t time_ns;
    guint processes;
} Marker;

static void find_held_slots(Marker *marker)
{
    const Store *store = &marker->store;
    RecordHeader record;
    SlotHeader slot;
    for (uint64_t offset = store->header.slots; store_read_header(store, offset, &record);
         offset = record.next)
        if (slot_read(store, offset, &record, &slot) && slot.holds != RECORD_NONE &&
            slot_is_held(store->fd, offset))
            g_array_append_val(marker->slots, slot);
}

static bool fits(uint64_t start, uint64_t size, const LivePart *part)
{
    return start <= part->size && size <= part->size - start;
}

static bool add_unit(const Store *store, Span *placements, LivePart *part)
{
    PlacedUnit unit;
    RecordHeader record;
    if (!take_copy(placements, &unit.place, sizeof unit.place))
        return false;
    uint64_t offset = store_find(store, RECORD_UNIT, unit.place.unit, &record);
    if (!offset ||
        sys_read_at(store->fd, &unit.header, sizeof unit.header, offset + sizeof record) != 0 ||
        !same_key(key_of(&unit.header, sizeof unit.header), unit.place.unit))
        return false;
    g_array_append_val(part->units, unit);
    return fits(unit.place.counters, unit.header.counter_count * sizeof(uint64_t), part) &&
           fits(unit.place.flags, unit.header.flag_count, part);
}

static bool add_units(const Store *store, Key module, LivePart *part)
{
    RecordHeader record;
    ModuleHeader header;
    Scratch payload = {0};
    uint64_t offset = store_find(store, RECORD_MODULE, module, &record);
    bool is_whole = offset && store_read_payload(store, offset, &record, &payload);
    Span rest = span_of(&payload);
    is_whole = is_whole && take_header(&rest, &header, sizeof header);
    for (uint32_t i = 0; is_whole && i < header.unit_count; i++)
        is_whole = add_unit(store, &rest, part);
    scratch_free(&payload);
    return is_whole;
}

static void clear_part(gpointer data)
{
    LivePart *part = data;
    sys_unmap(part->words, part->size);
    g_free(part->known);
    g_array_unref(part->units);
}

static Problem add_part(const Store *store, const SlotHeader *slot, GArray *parts)
{
    if (slot->size % sys_page_size() != 0)
        return PROBLEM_DAMAGED;
    uint64_t *words = sys_map(NULL, slot->size, store->fd, slot->pages);
    if (!words)
        return errno;
    LivePart part = {slot->part.index, words, g_malloc0(slot->size), slot->size,
                     g_array_new(FALSE, FALSE, sizeof(PlacedUnit))};
    g_array_append_val(parts, part);
    return add_units(store, slot->part.module, &part) ? 0 : PROBLEM_DAMAGED;
}

static Problem find_parts(const Marker *marker, const Crossing *crossing, GArray *parts)
{
    Problem problem = 0;
    for (guint i = 0; !problem && i < marker->slots->len; i++) {
        const SlotHeader *slot = &g_array_index(marker->slots, SlotHeader, i);
        if (slot->holds == RECORD_PART && same_key(slot->run, crossing->run) &&
            slot->part.kind == PART_COUNTS && slot->part.index < crossing->header->part_count)
            problem = add_part(&marker->store, slot, parts);
    }
    return problem;
}

static Problem append(const Marker *marker, const Crossing *crossing, const GArray *parts,
                      uint64_t *offset)
{
    Scratch record = {0};
    g_autofree char *command = id_to_text((const uint8_t *)&crossing->header->command);
    bool is_foreign = g_strcmp0(command, g_getenv(COMMAND_VARIABLE)) != 0;
    bool has_memory = boundary_start(
        &record, crossing, BOUNDARY_MARKED | (is_foreign ? BOUNDARY_FOREIGN : 0), marker->time_ns);
    for (guint i = 0; has_memory && i < parts->len; i++) {
        const LivePart *part = &g_array_index(parts, LivePart, i);
        has_memory = boundary_add_piece(&record, part->index, part->words, part->known, part->size);
    }
    Problem problem = has_memory ? boundary_append(crossing, &record, offset) : ENOMEM;
    scratch_free(&record);
    return problem;
}

static void clear_hits(const LivePart *part)
{
    for (guint i = 0; i < part->units->len; i++) {
        const PlacedUnit *unit = &g_array_index(part->units, PlacedUnit, i);
        boundary_clear(part->words, part->known, &unit->header, &unit->place);
    }
}

static Problem set_boundary(const Marker *marker, const Crossing *crossing)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(LivePart));
    g_array_set_clear_func(parts, clear_part);
    uint64_t offset = 0;
    Problem problem = find_parts(marker, crossing, parts);
    if (!problem)
        problem = append(marker, crossing, parts, &offset);
    if (problem)
        return problem;
    for (guint i = 0; i < parts->len; i++)
        clear_hits(&g_array_index(parts, LivePart, i));
    boundary_commit(crossing, offset);
    return 0;
}

/* A child whose fork is under way has no pid yet, and is marked like any other. */
static Problem mark_run(Marker *marker, const SlotHeader *slot)
{
    RunHeader *header = sys_map(NULL, slot->size, marker->store.fd, slot->pages);
    if (!header)
        return errno;
    Crossing crossing = {&marker->store, slot->run, header, marker->test, marker->verdict};
    RunPayload payload;
    Problem problem = 0;
    if (!read_run_payload((Span){(const uint8_t *)header, slot->size}, &payload)) {
        problem = PROBLEM_DAMAGED;
    } else if (header->header_size < sizeof *header) {
        problem = PROBLEM_VERSION;
    } else if (!header->signal && !(header->marks & MARK_FINISHED)) {
        marker->processes++;
        problem = boundary_is_needed(&crossing) ? set_boundary(marker, &crossing) : 0;
    }
    sys_unmap(header, slot->size);
    return problem;
}

static Problem mark_all(Marker *marker, int fd)
{
    Problem problem = store_begin(&marker->store, fd, STORE_PATIENCE_NS);
    if (problem)
        return problem;
    marker->time_ns = sys_time_ns(CLOCK_REALTIME);
    find_held_slots(marker);
    for (guint i = 0; !problem && i < marker->slots->len; i++)
        if (g_array_index(marker->slots, SlotHeader, i).holds == RECORD_RUN)
            problem = mark_run(marker, &g_array_index(marker->slots, SlotHeader, i));
    store_end(&marker->store);
    return problem;
}

bool database_mark(const char *path, const char *test, TestVerdict verdict, GError **error)
{
    int fd = sys_open(path, O_RDWR | O_NONBLOCK);
    if (fd < 0)
        return database_fail(error, path, errno);
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(SlotHeader));
    Marker marker = {.slots = slots,
                     .test = {(const uint8_t *)test, test ? strlen(test) : 0},
                     .verdict = verdict};
    Problem problem = mark_all(&marker, fd);
    close(fd);
    if (problem == PROBLEM_VERSION && marker.store.header.version != DATABASE_VERSION)
        return database_refuse_version(error, path, marker.store.header.version);
    if (problem)
        return database_fail(error, path, problem);
    if (marker.processes == 0)
        g_set_error(error, DATABASE_ERROR, ESRCH,
                    "%s: no running process records in it; wait until the program has started",
                    path);
    return marker.processes > 0;
}
