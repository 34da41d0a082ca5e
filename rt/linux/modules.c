/* SPDX-License-Identifier: MIT */
/* Modules, as the loader's program headers and the plugin's notes show them.
 *
 * A library that is closed and opened again often lands at the same address, with fresh pages.
 * To tell it from one that stayed, the runtime sets the first byte of the tail (note.h), which
 * lies outside the mapped pages. The same byte keeps a linked and a preloaded runtime from both
 * taking one module.
 */
#include "rt/linux/modules.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>

#include "rt/common/boundary.h"
#include "rt/linux/paths.h"

enum {
    NOTE_ALIGNMENT = 4,
    LARGEST_PAGE = 1 << 16
};

typedef struct {
    const LoadedModule *module;
    const char *owner;
    uint32_t type;
    size_t segment; /* the next one to look at */
    const uint8_t *next, *end;
    const uint8_t *note; /* the one found last */
    ByteView descriptor;
} NoteCursor;

static NoteCursor units_of(const LoadedModule *module)
{
    return (NoteCursor){.module = module, .owner = NOTE_OWNER, .type = NOTE_TYPE};
}

static bool enter_note_segment(NoteCursor *cursor)
{
    while (cursor->segment < cursor->module->segment_count) {
        const ElfW(Phdr) *segment = &cursor->module->segments[cursor->segment++];
        if (segment->p_type == PT_NOTE) {
            cursor->next = (const uint8_t *)(cursor->module->bias + segment->p_vaddr);
            cursor->end = cursor->next + segment->p_filesz;
            return true;
        }
    }
    return false;
}

/* The segment's alignment is no guide, since mold mixes notes of both kinds in one. Steps of four
 * bytes suit both, if zero words between notes are taken for padding. */
static bool step(NoteCursor *cursor)
{
    const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)cursor->next;
    size_t name_size = round_up(note->n_namesz, NOTE_ALIGNMENT);
    size_t size = sizeof *note + name_size + round_up(note->n_descsz, NOTE_ALIGNMENT);
    if (note->n_namesz == 0 || size > (size_t)(cursor->end - cursor->next)) {
        cursor->next = note->n_namesz == 0 ? cursor->next + NOTE_ALIGNMENT : cursor->end;
        return false;
    }
    cursor->note = cursor->next;
    cursor->descriptor = (ByteView){cursor->next + sizeof *note + name_size, note->n_descsz};
    cursor->next += size;
    return note->n_type == cursor->type && note->n_namesz == strlen(cursor->owner) + 1 &&
           memcmp(note + 1, cursor->owner, note->n_namesz) == 0;
}

static bool next_note(NoteCursor *cursor)
{
    do {
        while ((uintptr_t)cursor->end - (uintptr_t)cursor->next >= sizeof(ElfW(Nhdr)))
            if (step(cursor))
                return true;
    } while (enter_note_segment(cursor));
    return false;
}

static const NoteHeader *unit_at(const NoteCursor *cursor)
{
    return (const NoteHeader *)cursor->descriptor.bytes;
}

static bool is_readable_unit(const NoteCursor *cursor)
{
    return cursor->descriptor.size >= sizeof(NoteHeader) && unit_at(cursor)->version >= 1 &&
           unit_at(cursor)->version <= NOTE_VERSION;
}

/* NULL unless the unit is traced. */
static const NoteTrace *trace_at(const NoteCursor *cursor)
{
    size_t size = sizeof(NoteHeader) + sizeof(NoteTrace);
    bool traced = unit_at(cursor)->header_size >= size && cursor->descriptor.size >= size;
    return traced ? (const NoteTrace *)(unit_at(cursor) + 1) : NULL;
}

static uintptr_t address_of(const NoteCursor *cursor, int64_t distance)
{
    return (uintptr_t)cursor->note + (uintptr_t)distance;
}

static bool is_per_thread(const NoteCursor *unit)
{
    return is_readable_unit(unit) && unit_at(unit)->traits & NOTE_PER_THREAD;
}

static bool has_per_thread_unit(const LoadedModule *module)
{
    for (NoteCursor unit = units_of(module); next_note(&unit);)
        if (is_per_thread(&unit))
            return true;
    return false;
}

static bool is_writable(const LoadedModule *module, uintptr_t start, uintptr_t end)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        uintptr_t first = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W && first <= start &&
            start < end && end <= first + segment->p_memsz)
            return true;
    }
    return false;
}

typedef struct {
    uintptr_t start, end;
} Range;

static void widen(Range *range, uintptr_t start, size_t size)
{
    if (size > 0 && start < range->start)
        range->start = start;
    if (size > 0 && start + size > range->end)
        range->end = start + size;
}

/* Mapping over any other data would share it between processes, so the layout is checked. */
static Problem find_pages(LoadedModule *module, uintptr_t head, uintptr_t tail)
{
    Range used = {head, head};
    for (NoteCursor unit = units_of(module); next_note(&unit);) {
        if (!is_readable_unit(&unit))
            return PROBLEM_NOTE_VERSION;
        const NoteHeader *header = unit_at(&unit);
        uintptr_t counters = address_of(&unit, header->counters);
        if (address_of(&unit, header->head) != head || address_of(&unit, header->tail) != tail ||
            (header->counter_count > 0 && counters % sizeof(uint64_t) != 0))
            return PROBLEM_LAYOUT;
        widen(&used, counters, header->counter_count * sizeof(uint64_t));
        widen(&used, address_of(&unit, header->flags), header->flag_count);
    }
    size_t page = sys_page_size();
    uintptr_t start = used.start - used.start % page;
    if (head % page != 0 || tail % page != 0 || used.end > tail || tail - used.end > LARGEST_PAGE ||
        !is_writable(module, start, tail))
        return PROBLEM_LAYOUT;
    module->pages = (uint8_t *)start;
    module->size = tail - start;
    return 0;
}

static Problem find_stops(LoadedModule *module)
{
    for (NoteCursor unit = units_of(module); next_note(&unit);) {
        const NoteTrace *trace = trace_at(&unit);
        if (!trace)
            continue;
        uintptr_t link = address_of(&unit, trace->link), early = address_of(&unit, trace->early);
        if (!is_writable(module, link, link + sizeof(TraceLink)) ||
            !is_writable(module, early, early + sizeof(EarlySteps)))
            return PROBLEM_LAYOUT;
        module->early = (const EarlySteps *)early;
        module->stop_count += trace->stop_count;
    }
    return 0;
}

/* Of those that have any of these PF_ bits. */
static void find_segments(const LoadedModule *module, unsigned flags, uintptr_t *start,
                          uintptr_t *end)
{
    Range range = {UINTPTR_MAX, 0};
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & flags)
            widen(&range, module->bias + segment->p_vaddr, segment->p_memsz);
    }
    *start = range.start;
    *end = range.end;
}

void module_extent(const LoadedModule *module, uintptr_t *start, uintptr_t *end)
{
    find_segments(module, PF_R | PF_W | PF_X, start, end);
}

static NoteCursor couplings_of(const LoadedModule *module)
{
    return (NoteCursor){.module = module, .owner = NOTE_OWNER, .type = COUPLING_NOTE_TYPE};
}

bool module_visit_coupled(const LoadedModule *module,
                          void (*visit)(const CoupledUnit *unit, void *data), void *data)
{
    for (NoteCursor at = couplings_of(module); next_note(&at);) {
        const NoteCoupling *note = (const NoteCoupling *)at.descriptor.bytes;
        if (at.descriptor.size < sizeof *note ||
            (at.descriptor.size - sizeof *note) / sizeof(uint32_t) < note->store_count)
            return false;
        uintptr_t hooks = address_of(&at, note->hooks);
        if (!is_writable(module, hooks, hooks + HOOK_WORDS * sizeof(uintptr_t)))
            return false;
        visit(&(CoupledUnit){(uintptr_t *)hooks,
                             (const KnownGlobal *)address_of(&at, note->globals),
                             (const uint8_t *)(note + 1), note->global_count, note->store_count,
                             note->site_count},
              data);
    }
    return true;
}

typedef struct {
    Scratch *known, *fresh;
    bool has_stranger;
} Scan;

/* Fills in a module from its first note. False if it has been met before. */
static bool meet(LoadedModule *module, const NoteCursor *first, Scan *scan)
{
    if (!is_readable_unit(first)) {
        module->problem = PROBLEM_NOTE_VERSION;
        return true;
    }
    module->first_unit = unit_at(first);
    uintptr_t tail = address_of(first, module->first_unit->tail);
    if (!is_writable(module, tail, tail + 1)) {
        module->problem = PROBLEM_LAYOUT;
        return true;
    }
    if (*(uint8_t *)tail) {
        bool is_known = false;
        FOR_EACH_MODULE (other, *scan->known)
            if (other->first_unit == module->first_unit)
                is_known = other->seen = true;
        scan->has_stranger |= !is_known && has_per_thread_unit(module);
        return false;
    }
    if (!scan->fresh)
        return true;
    *(uint8_t *)tail = 1;
    memcpy(module->first_id, module->first_unit->id, sizeof module->first_id);
    module->loaded_ns = sys_time_ns(CLOCK_REALTIME);
    module->problem = find_pages(module, address_of(first, module->first_unit->head), tail);
    if (!module->problem)
        module->problem = find_stops(module);
    find_segments(module, PF_X, &module->code_start, &module->code_end);
    NoteCursor coupling = couplings_of(module);
    module->is_coupled = next_note(&coupling);
    return true;
}

/* musl gives the executable a name too. */
static LoadedModule module_of(const struct dl_phdr_info *info)
{
    bool is_library = info->dlpi_name && (uintptr_t)info->dlpi_phdr != getauxval(AT_PHDR);
    return (LoadedModule){.name = is_library ? info->dlpi_name : "",
                          .segments = info->dlpi_phdr,
                          .segment_count = info->dlpi_phnum,
                          .bias = info->dlpi_addr};
}

typedef struct {
    uint32_t type;
    int count;
} NoteTally;

static int count_note(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    NoteTally *tally = data;
    LoadedModule module = module_of(info);
    tally->count +=
        next_note(&(NoteCursor){.module = &module, .owner = NOTE_OWNER, .type = tally->type});
    return 0;
}

int modules_with_note(uint32_t type)
{
    NoteTally tally = {type, 0};
    dl_iterate_phdr(count_note, &tally);
    return tally.count;
}

static bool is_unmet(const LoadedModule *module)
{
    NoteCursor unit = units_of(module);
    return next_note(&unit) && is_readable_unit(&unit) &&
           !*(const uint8_t *)address_of(&unit, unit_at(&unit)->tail);
}

#ifdef TARGET_IS_MUSL
static int find_unmet(struct dl_phdr_info *info, size_t size, void *name)
{
    (void)size;
    LoadedModule module = module_of(info);
    *(const char **)name = module.name;
    return is_unmet(&module);
}

const char *module_unannounced(bool in_all)
{
    const char *name;
    return in_all && dl_iterate_phdr(find_unmet, &name) ? name : NULL;
}
#else
/* This goes by the loader's list for debuggers, which from version 2 on leads to those of the other
 * namespaces. */
const char *module_unannounced(bool in_all)
{
    typedef struct Namespace {
        struct r_debug base;
        const struct Namespace *next;
    } Namespace;
    extern const Namespace first __asm__("_r_debug") __attribute__((weak));
    for (const Namespace *space = &first; space;
         space = first.base.r_version >= 2 ? space->next : NULL)
        for (const struct link_map *map = space->base.r_map; map && (in_all || space != &first);
             map = map->l_next) {
            const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)map->l_addr;
            uint32_t magic;
            memcpy(&magic, ELFMAG, sizeof magic);
            if (!sys_word_is(header, magic))
                continue;
            LoadedModule module = {.segments = (const ElfW(Phdr) *)(map->l_addr + header->e_phoff),
                                   .segment_count = header->e_phnum,
                                   .bias = map->l_addr};
            if (is_unmet(&module))
                return map->l_name;
        }
    return NULL;
}
#endif

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    Scan *scan = data;
    LoadedModule module = module_of(info);
    NoteCursor first = units_of(&module);
    if (next_note(&first) && meet(&module, &first, scan) && scan->fresh) {
        module.is_per_thread = has_per_thread_unit(&module);
        scratch_add(scan->fresh, &module, sizeof module);
    }
    return 0;
}

void module_drop(const LoadedModule *module)
{
    if (module->base)
        sys_unmap(module_words(module), module->size);
    if (module->known)
        sys_unmap(module->known, module->size);
}

bool modules_scan(Scratch *known, Scratch *fresh)
{
    FOR_EACH_MODULE (module, *known)
        module->seen = module->holds_links;
    Scan scan = {known, fresh, false};
    dl_iterate_phdr(visit, &scan);

    size_t kept = 0;
    FOR_EACH_MODULE (module, *known)
        if (module->seen)
            ((LoadedModule *)known->bytes)[kept++] = *module;
        else
            module_drop(module);
    known->size = kept * sizeof(LoadedModule);
    return !scan.has_stranger;
}

bool module_is_loaded(const LoadedModule *module)
{
    for (size_t i = 0; !module->holds_links && i < UNIT_ID_SIZE / sizeof(uint32_t); i++)
        if (!sys_word_is(module->first_unit->id + i * sizeof(uint32_t), module->first_id[i]))
            return false;
    return true;
}

void module_clear_hits(const LoadedModule *module)
{
    if (module->holds_links)
        boundary_clear_links(module_words(module), module->known, module->size);
    for (NoteCursor unit = units_of(module); next_note(&unit);) {
        const NoteHeader *header = unit_at(&unit);
        Placement place = {.counters =
                               address_of(&unit, header->counters) - (uintptr_t)module->pages,
                           .flags = address_of(&unit, header->flags) - (uintptr_t)module->pages};
        boundary_clear(module_words(module), module->known, header, &place);
    }
}

void module_link_units(const LoadedModule *module, StepRecorder *record)
{
    uint32_t first_stop = module->first_stop;
    for (NoteCursor unit = units_of(module); next_note(&unit);) {
        const NoteTrace *trace = trace_at(&unit);
        if (!trace)
            continue;
        TraceLink *link = (TraceLink *)address_of(&unit, trace->link);
        link->first_stop = first_stop;
        __atomic_store_n(&link->record, (uintptr_t)record, __ATOMIC_RELEASE);
        first_stop += trace->stop_count;
    }
}

void module_set_locator(const LoadedModule *module, intptr_t locator)
{
    for (NoteCursor unit = units_of(module); next_note(&unit);) {
        size_t size = unit_at(&unit)->header_size;
        if (!is_per_thread(&unit) || size < sizeof(NoteHeader) + sizeof(NoteThreads) ||
            size > unit.descriptor.size)
            continue;
        const NoteThreads *threads = (const NoteThreads *)(unit.descriptor.bytes + size) - 1;
        uintptr_t word = address_of(&unit, threads->locator);
        if (is_writable(module, word, word + sizeof locator))
            __atomic_store_n((intptr_t *)word, locator, __ATOMIC_RELEASE);
    }
}

uint32_t module_early_stop(const LoadedModule *module, uint64_t step)
{
    for (NoteCursor unit = units_of(module); next_note(&unit);) {
        const NoteTrace *trace = trace_at(&unit);
        uintptr_t link = trace ? address_of(&unit, trace->link) : 0;
        if (trace && (uint32_t)link == step >> 32 && (uint32_t)step < trace->stop_count)
            return (uint32_t)(((const TraceLink *)link)->first_stop + step);
    }
    return 0;
}

/* Without its distances a unit is the same in every module that it is linked into. */
static NoteHeader unplaced(const NoteCursor *unit)
{
    NoteHeader header = *unit_at(unit);
    header.counters = header.flags = header.head = header.tail = 0;
    return header;
}

static Placement placement_of(const LoadedModule *module, const NoteCursor *unit)
{
    NoteHeader header = unplaced(unit);
    Placement placement = {.unit = key_of(&header, sizeof header)};
    if (header.counter_count > 0)
        placement.counters = address_of(unit, unit_at(unit)->counters) - (uintptr_t)module->pages;
    if (header.flag_count > 0)
        placement.flags = address_of(unit, unit_at(unit)->flags) - (uintptr_t)module->pages;
    return placement;
}

static bool describe(const LoadedModule *module, Scratch *out)
{
    NoteCursor build = {.module = module, .owner = "GNU", .type = NT_GNU_BUILD_ID};
    ByteView build_id = next_note(&build) ? build.descriptor : (ByteView){0};
    static Path path; /* too large for a small thread's stack */
    module_path(module->name, &path);
    ModuleHeader header = {.header_size = sizeof header,
                           .build_id_size = build_id.size,
                           .path_size = strlen(path.text),
                           .size = module->size};
    if (!scratch_add(out, &header, sizeof header))
        return false;
    for (NoteCursor unit = units_of(module); next_note(&unit);) {
        Placement placement = placement_of(module, &unit);
        if (!scratch_add(out, &placement, sizeof placement))
            return false;
        ((ModuleHeader *)out->bytes)->unit_count++;
    }
    return scratch_add(out, build_id.bytes, build_id.size) &&
           scratch_add(out, path.text, header.path_size);
}

static Problem store_unit(const NoteCursor *unit, Store *store)
{
    struct __attribute__((packed)) {
        NoteHeader header;
        NoteTrace trace;
        NoteThreads threads;
    } head = {.header = unplaced(unit)};
    Key key = key_of(&head.header, sizeof head.header);
    if (store_has(store, RECORD_UNIT, key))
        return 0;
    const NoteTrace *trace = trace_at(unit);
    head.trace.stop_count = trace ? trace->stop_count : 0;
    size_t size = head.header.header_size < sizeof head ? head.header.header_size : sizeof head;
    if (size < sizeof head.header || size > unit->descriptor.size)
        return PROBLEM_LAYOUT;
    return store_append(store, RECORD_UNIT, key, (ByteView){(const uint8_t *)&head, size},
                        (ByteView){unit->descriptor.bytes + size, unit->descriptor.size - size});
}

static Problem store_units(const LoadedModule *module, Store *store)
{
    Problem problem = 0;
    for (NoteCursor unit = units_of(module); !problem && next_note(&unit);)
        problem = store_unit(&unit, store);
    return problem;
}

/* The module's record comes last, so finding it proves that its units are there. */
Problem module_store(LoadedModule *module, Store *store)
{
    Scratch description = {0};
    Problem problem = describe(module, &description) ? 0 : ENOMEM;
    module->key = key_of(description.bytes, description.size);
    if (!problem && !store_has(store, RECORD_MODULE, module->key)) {
        problem = store_units(module, store);
        if (!problem)
            problem = store_append(store, RECORD_MODULE, module->key,
                                   (ByteView){description.bytes, description.size}, (ByteView){0});
    }
    scratch_free(&description);
    return problem;
}
