/* SPDX-License-Identifier: MIT */
/* Finding the instrumented modules of this process, and describing them in a database. */
#ifndef BLKFLOW_LINUX_MODULES_H
#define BLKFLOW_LINUX_MODULES_H

#include <link.h>

#include "rt/common/store.h"
#include "rt/format/coupling.h"
#include "rt/format/note.h"

/* The module counts in another process's slot. */
#define NO_PART UINT32_MAX

/* One with counters for each thread has a further such entry for each area (areas.h). */
typedef struct {
    /* The loader's; valid only while the module is loaded. */
    const char *name; /* empty for the executable */
    const ElfW(Phdr) * segments;
    size_t segment_count;

    uintptr_t bias;
    uintptr_t code_start, code_end;
    uint8_t *pages; /* its counters and flags */
    size_t size;
    const struct Area *area; /* NULL for those pages themselves */
    intptr_t base;
    uint64_t rest; /* area_rest at the last boundary */
    bool is_still; /* that was the same at the one before */
    bool is_per_thread;
    bool is_coupled;  /* it has a unit at level=program */
    bool holds_links; /* it is no module, but a table of links.h */
    bool is_cache;    /* or a cache before those */
    const NoteHeader *first_unit;
    uint32_t first_id[UNIT_ID_SIZE / sizeof(uint32_t)];
    Problem problem;     /* why it cannot be recorded */
    uint64_t stop_count; /* of its traced units */
    const EarlySteps *early;
    uint32_t first_stop; /* its number in the run; 0 if no steps are recorded */

    Key key; /* set by module_store */
    int64_t loaded_ns;
    uint32_t part;        /* its index in the run, or NO_PART */
    uint64_t *known;      /* its words as the last boundary left them; NULL before the first */
    bool seen;            /* by the current scan; or if it is fresh, it has been attached */
    uint64_t child_pages; /* during a fork: the child's slot for it, or 0 */
} LoadedModule;

static inline uint64_t *module_words(const LoadedModule *module)
{
    return (uint64_t *)((uintptr_t)module->pages + (uintptr_t)module->base);
}

/* Whether each area has a copy of this entry. */
static inline bool is_first_entry(const LoadedModule *module)
{
    return module->is_per_thread && !module->base;
}

/* How many modules have a note of ours of this type. It makes no system call. */
int modules_with_note(uint32_t type);

/* The name of a library with probes that no runtime has met; NULL if there is none. It looks among
 * those of dlmopen, and with `in_all`, among the others too. */
const char *module_unannounced(bool in_all);

/* Appends to `fresh` the modules that no runtime has met since they were loaded, and takes those
 * that are gone out of `known`. Both hold LoadedModule. If `fresh` is NULL, new modules are left
 * for a later scan. False if one with counters for each thread has been met, but is not known. */
bool modules_scan(Scratch *known, Scratch *fresh);

/* Unmaps what the runtime has added for it. */
void module_drop(const LoadedModule *module);

/* Asks neither the loader, whose lock a fork or a signal may have left taken, nor memory that may
 * be gone. If it is not, errno is as after sys_word_is. */
bool module_is_loaded(const LoadedModule *module);

/* Adds the module and its units to the database unless they are there. */
Problem module_store(LoadedModule *module, Store *store);

/* Calls boundary_clear for each of its units, or boundary_clear_links. */
void module_clear_hits(const LoadedModule *module);

/* Numbers the stops of the traced units from first_stop on, and has them call `record`. */
void module_link_units(const LoadedModule *module, StepRecorder *record);

/* What a NoteCoupling leads to. */
typedef struct {
    uintptr_t *hooks;
    const KnownGlobal *globals;
    const uint8_t *stores;
    size_t global_count, store_count, site_count;
} CoupledUnit;

/* False if one of these notes makes no sense. */
bool module_visit_coupled(const LoadedModule *module,
                          void (*visit)(const CoupledUnit *unit, void *data), void *data);

/* The addresses that its segments take. */
void module_extent(const LoadedModule *module, uintptr_t *start, uintptr_t *end);

/* See NoteThreads. */
void module_set_locator(const LoadedModule *module, intptr_t locator);

/* After module_link_units, the number in the run of the stop in one of its EarlySteps; 0 if it
 * names none. */
uint32_t module_early_stop(const LoadedModule *module, uint64_t step);

#define FOR_EACH_MODULE(module, list)                                                              \
    for (LoadedModule * (module) = (LoadedModule *)(list).bytes;                                   \
         (uint8_t *)(module) != ((list).size ? (list).bytes + (list).size : (list).bytes);         \
         (module)++)

#endif
