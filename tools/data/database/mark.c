/* A process's counters are pages of the database, so a boundary needs no help from it: this maps
 * them too, and takes the steps of rt/common/boundary.h.
 *
 * It follows the writers' chains and reads no run, so its cost does not grow with the number of
 * tests. A seat that has a visitor stays with its run, even if the process ends meanwhile.
 */
#include "tools/data/database/mark.h"

#include <errno.h>
#include <string.h>

#include "rt/common/boundary.h"
#include "rt/common/seats.h"
#include "tools/data/database/contents.h"

typedef struct {
    NoteHeader header;
    Placement place;
} PlacedUnit;

typedef struct {
    uint32_t index;
    uint64_t *words, *known;
    size_t size;
    GArray *units; /* PlacedUnit */
    bool is_cache;
} LivePart;

typedef struct {
    Store store;
    Lifeline observer;
    ByteView test;
    TestVerdict verdict;
    int64_t time_ns;
    guint processes;
} MarkRequest;

static bool fits(uint64_t start, uint64_t size, const LivePart *part)
{
    return start <= part->size && size <= part->size - start;
}

static bool add_unit(const Store *store, Cursor *placements, LivePart *part)
{
    PlacedUnit unit;
    RecordHeader record;
    cursor_copy(placements, &unit.place, sizeof unit.place);
    if (placements->failed)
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
    Cursor in = cursor_over(view_of(&payload));
    cursor_header(&in, &header, sizeof header);
    is_whole = is_whole && !in.failed;
    part->is_cache = is_whole && header.unit_count == 0 && header.build_id_size > 0;
    for (uint32_t i = 0; is_whole && i < header.unit_count; i++)
        is_whole = add_unit(store, &in, part);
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
    LivePart part = {slot->part.index,
                     words,
                     g_malloc0(slot->size),
                     slot->size,
                     g_array_new(FALSE, FALSE, sizeof(PlacedUnit)),
                     false};
    g_array_append_val(parts, part);
    if (sys_lacks_room(words, slot->size))
        return ENOSPC;
    return add_units(store, slot->part.module, &g_array_index(parts, LivePart, parts->len - 1))
               ? 0
               : PROBLEM_DAMAGED;
}

static Problem find_parts(const Seat *seat, const Transition *transition, GArray *parts)
{
    Problem problem = 0;
    SlotHeader slot;
    for (Chain at = chain_from(transition->store, LOAD(seat->slots)); !problem && chain_next(&at);)
        if (slot_read(transition->store, at.offset, &at.record, &slot) &&
            slot.holds == RECORD_PART && same_key(slot.run, transition->run) &&
            slot.part.kind == PART_COUNTS && slot.part.index < transition->part_count)
            problem = add_part(transition->store, &slot, parts);
    return problem;
}

static Problem append(const MarkRequest *request, const Transition *transition, const GArray *parts,
                      uint64_t *offset)
{
    Scratch record = {0};
    g_autofree char *command = id_to_text((const uint8_t *)&transition->header->command);
    bool is_foreign = g_strcmp0(command, g_getenv(COMMAND_VARIABLE)) != 0;
    bool has_memory =
        boundary_start(&record, transition, BOUNDARY_MARKED | (is_foreign ? BOUNDARY_FOREIGN : 0),
                       request->time_ns);
    for (guint i = 0; has_memory && i < parts->len; i++) {
        const LivePart *part = &g_array_index(parts, LivePart, i);
        has_memory = boundary_add_sample(&record, part->index, part->words, part->known,
                                         part->is_cache ? 0 : part->size);
    }
    Problem problem = has_memory ? boundary_append(transition, &record, offset) : ENOMEM;
    scratch_free(&record);
    return problem;
}

static void clear_hits(const LivePart *part)
{
    if (part->units->len == 0 && !part->is_cache)
        boundary_clear_links(part->words, part->known, part->size);
    EACH_ELEMENT (const PlacedUnit, unit, part->units)
        boundary_clear(part->words, part->known, &unit->header, &unit->place);
}

static Problem set_boundary(const MarkRequest *request, const Seat *seat,
                            const Transition *transition)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(LivePart));
    g_array_set_clear_func(parts, clear_part);
    uint64_t offset = 0;
    Problem problem = find_parts(seat, transition, parts);
    if (!problem)
        problem = append(request, transition, parts, &offset);
    if (problem)
        return problem;
    for (guint i = 0; i < parts->len; i++)
        clear_hits(&g_array_index(parts, LivePart, i));
    EACH_ELEMENT (const LivePart, part, parts)
        if (part->is_cache)
            boundary_clear_cache(part->words, part->size);
    return boundary_commit(transition, offset) ? 0 : EAGAIN;
}

static Problem mark_run(MarkRequest *request, Seat *seat)
{
    RunHeader *header = (RunHeader *)(seat + 1);
    RunPayload payload;
    if (!read_run_payload((ByteView){(const uint8_t *)header, seat->size}, &payload))
        return PROBLEM_DAMAGED;
    if (header->signal || header->marks & MARK_FINISHED ||
        !seat_is_live(seat, request->observer, header->start_ns))
        return 0;
    request->processes++;
    Transition transition = {&request->store, seat->run, header, request->test,
                             .verdict = request->verdict};
    Problem problem = EAGAIN;
    while (problem == EAGAIN)
        problem = boundary_is_needed(&transition) ? set_boundary(request, seat, &transition) : 0;
    return problem;
}

/* A new owner that has missed the visitor is not the tenant until it has a run of its own there. */
static Problem visit(MarkRequest *request, const Chain *at)
{
    uint64_t size = seat_size(&at->record);
    Seat *seat = sys_map(NULL, size, request->store.fd, seat_offset(at->offset, &at->record));
    if (!seat)
        return errno;
    __atomic_add_fetch(&seat->visitors, 1, __ATOMIC_SEQ_CST);
    Problem problem = LOAD(seat->owner) == LOAD(seat->tenant) && seat_has_run(seat, size)
                          ? mark_run(request, seat)
                          : 0;
    __atomic_sub_fetch(&seat->visitors, 1, __ATOMIC_SEQ_CST);
    sys_unmap(seat, size);
    return problem;
}

static Problem mark_all(MarkRequest *request, const char *path)
{
    Store *store = &request->store;
    Problem problem = store_open(store, path, 0);
    if (problem)
        return problem;
    request->time_ns = sys_time_ns(CLOCK_REALTIME);
    Seat seat;
    for (Chain at = chain_from(store, LOAD(store->header->seats)); !problem && chain_next(&at);)
        if (seat_read(store, at.offset, &at.record, &seat) && seat.state != SEAT_EMPTY &&
            seat_is_live(&seat, request->observer, 0))
            problem = visit(request, &at);
    store_close(store);
    return problem;
}

bool database_mark(const char *path, const char *test, TestVerdict verdict, GError **error)
{
    MarkRequest request = {.observer = lifeline_observer(),
                           .test = {(const uint8_t *)test, test ? strlen(test) : 0},
                           .verdict = verdict};
    Problem problem = mark_all(&request, path);
    if (problem)
        return database_fail(error, path, problem);
    if (request.processes == 0)
        g_set_error(error, DATABASE_ERROR, ESRCH,
                    "%s: no running process records in it; wait until the program has started",
                    path);
    return request.processes > 0;
}
