/* SPDX-License-Identifier: MIT */
/* Boundaries between the tests of one process.
 *
 * Counters are never reset, so no increment of another thread is at risk: a boundary only records
 * where they stand, and the reader subtracts. Flags and hits cannot be subtracted, so those that
 * the record has taken are cleared.
 *
 *     append the record ---> clear flags and hits ---> store its offset in the run's header
 *
 * The last step is one instruction. After a kill before it, or if another boundary has come
 * first, the reader finds a record that the
 * header does not lead to, gives its flags and hits back, and so undoes the boundary.
 */
#include "rt/common/boundary.h"

#include <errno.h>
#include <string.h>

enum {
    WORD = sizeof(uint64_t)
};

typedef struct {
    RecordHeader record;
    BoundaryHeader header;
} Head;

static Problem read_head(const Store *store, uint64_t offset, Head *head)
{
    Problem problem = sys_read_at(store->fd, head, sizeof *head, offset);
    bool is_intact = !problem && head->record.check == record_header_check(&head->record, offset) &&
                     head->header.test_size <= LONGEST_INNER_NAME;
    return problem || is_intact ? problem : PROBLEM_DAMAGED;
}

static Problem read_test(const Store *store, uint64_t offset, Scratch *test)
{
    Head head;
    Problem problem = read_head(store, offset, &head);
    if (problem)
        return problem;
    if (!scratch_reserve(test, head.header.test_size))
        return ENOMEM;
    test->size = head.header.test_size;
    return sys_read_at(store->fd, test->bytes, test->size,
                       offset + sizeof head.record + head.header.header_size);
}

Problem boundary_test(const Store *store, const RunHeader *header, uint64_t offset, Scratch *test)
{
    test->size = 0;
    if (offset)
        return read_test(store, offset, test);
    const uint8_t *name = (const uint8_t *)header + header->header_size + header->program_size;
    return scratch_add(test, name, header->marks & MARK_INNER ? header->test_size : 0) ? 0 : ENOMEM;
}

bool boundary_is_marked(const Store *store, uint64_t offset)
{
    Head head;
    return read_head(store, offset, &head) == 0 && head.header.traits & BOUNDARY_MARKED;
}

bool boundary_is_needed(Transition *transition)
{
    transition->previous = LOAD(transition->header->last_boundary);
    transition->part_count = LOAD(transition->header->part_count);
    Scratch open = {0};
    bool is_needed =
        transition->test.size > 0 ||
        boundary_test(transition->store, transition->header, transition->previous, &open) != 0 ||
        open.size > 0;
    scratch_free(&open);
    return is_needed;
}

bool boundary_start(Scratch *record, const Transition *transition, uint32_t traits, int64_t time_ns)
{
    BoundaryHeader header = {.header_size = sizeof header,
                             .test_size = transition->test.size,
                             .verdict = transition->verdict,
                             .traits = traits,
                             .part_count = transition->part_count,
                             .previous = transition->previous,
                             .time_ns = time_ns};
    record->size = 0;
    return scratch_add(record, &(RecordHeader){0}, sizeof(RecordHeader)) &&
           scratch_add(record, &header, sizeof header) &&
           scratch_add(record, transition->test.bytes, transition->test.size);
}

bool boundary_add_sample(Scratch *record, uint32_t part, const uint64_t *words, uint64_t *known,
                         size_t size)
{
    SampleHeader header = {.part = part};
    size_t start = record->size;
    if (!scratch_add(record, &header, sizeof header) ||
        !sparse_encode_changes(record, words, known, size / WORD))
        return false;
    header.size = record->size - start - sizeof header;
    memcpy(record->bytes + start, &header, sizeof header);
    return true;
}

Problem boundary_append(const Transition *transition, Scratch *record, uint64_t *offset)
{
    return store_append_whole(transition->store, RECORD_BOUNDARY, transition->run, record, offset);
}

/* A flag that was set after the sample was taken stays. The rest of a word that the range only
 * reaches into is other flags, or padding. */
static void clear_range(uint64_t *words, uint64_t *known, uint64_t start, uint64_t size)
{
    uint64_t end = size > 0 ? round_up(start + size, WORD) / WORD : 0;
    for (uint64_t i = start / WORD; i < end; i++) {
        if (known[i]) {
            __atomic_fetch_and(&words[i], ~known[i], __ATOMIC_RELAXED);
            known[i] = 0;
        }
    }
}

void boundary_clear(uint64_t *words, uint64_t *known, const NoteHeader *unit,
                    const Placement *place)
{
    clear_range(words, known, place->flags, unit->flag_count);
    if (unit->counter_mode == COUNTERS_HIT)
        clear_range(words, known, place->counters, (uint64_t)unit->counter_count * WORD);
}

/* Another link may have taken a word since. */
void boundary_clear_links(uint64_t *words, uint64_t *known, size_t size)
{
    for (size_t i = 0; i < size / WORD; i++) {
        if (known[i]) {
            swap_if(&words[i], known[i], 0);
            known[i] = 0;
        }
    }
}

/* A page of zeros is not written, since that would cost room in the file. */
void boundary_clear_cache(uint64_t *words, size_t size)
{
    for (size_t i = 0; i < size / WORD; i++)
        if (LOAD(words[i]))
            __atomic_store_n(&words[i], 0, __ATOMIC_RELAXED);
}

bool boundary_commit(const Transition *transition, uint64_t offset)
{
    return swap_if(&transition->header->last_boundary, transition->previous, offset);
}
