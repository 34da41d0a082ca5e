/* SPDX-License-Identifier: MIT */
/* Also the hooks of calls. A caller leaves word of its call for the next function that its thread
 * enters. If the callee has no probes, that can be another function: for a call through a pointer
 * the address tells, and otherwise the analyzer, which knows who was called. */
#include "rt/linux/coupling.h"

#include "rt/linux/cells.h"
#include "rt/linux/detours.h"
#include "rt/linux/globals.h"
#include "rt/linux/guest.h"
#include "rt/linux/links.h"
#include "rt/linux/shadow.h"

static THREAD_LOCAL CallFrame frame;
static bool is_on;

bool coupling_is_on(void)
{
    return LOAD(is_on);
}

CallFrame coupling_swap_frame(CallFrame next)
{
    CallFrame old = frame;
    frame = next;
    return old;
}

static void on_link(uint64_t source, uint64_t sink)
{
    record_link(source, sink);
}

static void on_pass(uint64_t call, uint64_t position, uint64_t sink)
{
    record_link(passed_source(call, position), sink);
}

static void on_call(uint64_t call, uint64_t choices)
{
    frame.choices = choices;
    frame.call = call;
}

static void on_aim(uint64_t target)
{
    frame.aimed = frame.call;
    frame.target = target;
    frame.call = AIMED_CALL;
}

static void on_thunk(uint64_t thunk, uint64_t function)
{
    if (frame.target == thunk)
        frame.target = function;
}

static uint64_t on_enter(uint64_t function, uint64_t id)
{
    uint64_t call = frame.call;
    frame.call = 0;
    if (call != AIMED_CALL)
        return call;
    call = frame.target == function ? frame.aimed : 0;
    record_link(id, call);
    return call;
}

static uint64_t on_choices(void)
{
    return frame.choices;
}

static void on_leave(uint64_t call, uint64_t name)
{
    frame.returned = call << 32 | (uint32_t)name;
}

static void on_lent(uint64_t address, uint64_t size, uint64_t callee)
{
    if (callee >> 32 ? callee >> 32 != frame.returned >> 32 : callee != (uint32_t)frame.returned)
        shadow_forget(address, size);
}

/* The runtime calls none of them, and so asks for none to be linked. */
static void on_allocated(uint64_t result, uint64_t callee, uint64_t first, uint64_t last)
{
    extern void allocates(void) __asm__("malloc") __attribute__((weak));
    extern void reallocates(void) __asm__("realloc") __attribute__((weak));
    extern void allocates_zeros(void) __asm__("calloc") __attribute__((weak));
    if (callee == (uintptr_t)allocates || callee == (uintptr_t)reallocates)
        shadow_forget(result, last);
    else if (callee == (uintptr_t)allocates_zeros)
        shadow_forget(result, first * last);
}

#define HOOK(name, function) [HOOK_##name] = (void (*)(void))(function)

static void (*const hooks[HOOK_COUNT])(void) = {
    HOOK(LINK, on_link),
    HOOK(PASS, on_pass),
    HOOK(CALL, on_call),
    HOOK(AIM, on_aim),
    HOOK(THUNK, on_thunk),
    HOOK(ENTER, on_enter),
    HOOK(CHOICES, on_choices),
    HOOK(LEAVE, on_leave),
    HOOK(LENT, on_lent),
    HOOK(ALLOCATED, on_allocated),
    HOOK(LOAD_4, shadow_load_4),
    HOOK(LOAD_8, shadow_load_8),
    HOOK(STORE_4, shadow_store_4),
    HOOK(STORE_8, shadow_store_8),
    HOOK(LOAD_BITS, shadow_load_bits),
    HOOK(LOAD_SMALL, shadow_load_bits),
    HOOK(STORE_BITS, shadow_store_bits),
    HOOK(STORE_LONE, shadow_store_lone),
    HOOK(LOAD_BYTES, shadow_load_bytes),
    HOOK(STORE_BYTES, shadow_store_bytes),
    HOOK(FORGET, shadow_forget),
    HOOK(FORGET_BITS, shadow_forget_bits),
    HOOK(FORGET_TEXT, shadow_forget_text),
    HOOK(USE, global_use),
    HOOK(DEFINE, global_define),
};

static void count_sites(const CoupledUnit *unit, void *count)
{
    *(size_t *)count += unit->site_count;
}

static void learn_unit(const CoupledUnit *unit, void *data)
{
    Problem *problem = data;
    if (!*problem)
        *problem = shadow_add_stores(unit->stores, unit->store_count);
    for (size_t i = 0; !*problem && i < unit->global_count; i++)
        *problem = globals_keep_value(unit->globals[i]);
}

/* Another thread may be in a fast path, so each word comes after those that it leads to. */
static void connect_unit(const CoupledUnit *unit, void *data)
{
    uint64_t **cache = data;
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        STORE(unit->hooks[hook], (uintptr_t)hooks[hook]);
    if (unit->site_count == 0)
        return;
    STORE(unit->hooks[SHARED_CACHE], (uintptr_t)*cache);
    STORE(unit->hooks[SHARED_CACHE_EIGHTH], (uintptr_t)*cache / sizeof **cache);
    STORE(unit->hooks[SHARED_DETOUR], detour_entry());
    STORE(unit->hooks[SHARED_SHADOW], cells_for_fast_paths());
    STORE(unit->hooks[SHARED_MASK], direct_cells ? DIRECT_BYTES - CELL : 0);
    STORE(unit->hooks[SHARED_GROUP_NUMBERS], ((uintptr_t)direct_cells + DIRECT_NUMBERS) / CELL);
    STORE(unit->hooks[SHARED_GROUPS], ((uintptr_t)direct_cells + DIRECT_GROUPS) / CELL);
    STORE(unit->hooks[SHARED_IS_DIRECT], direct_cells != NULL);
    STORE(unit->hooks[SHARED_FRAME], (uintptr_t)&frame - (uintptr_t)__builtin_thread_pointer());
    *cache += unit->site_count;
}

/* What the other words point at stays. */
static void disconnect_unit(const CoupledUnit *unit, __attribute__((unused)) void *data)
{
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        STORE(unit->hooks[hook], 0);
    STORE(unit->hooks[SHARED_DETOUR], 0);
    STORE(unit->hooks[SHARED_FRAME], 0);
}

void coupling_connect(const LoadedModule *module)
{
    uintptr_t start, end;
    module_extent(module, &start, &end);
    globals_forget(start, end);
    size_t sites = 0;
    uint64_t *cache = NULL;
    Problem problem = module_visit_coupled(module, count_sites, &sites) ? 0 : PROBLEM_LAYOUT;
    problem = problem ? problem : links_start();
    problem = problem ? problem : links_make_cache(sites, &cache);
    problem = problem ? problem : cells_start();
    problem = problem || sites == 0 || cells_for_fast_paths() ? problem : ENOMEM;
    module_visit_coupled(module, learn_unit, &problem);
    if (problem) {
        links_give_up(problem);
        return;
    }
    STORE(is_on, true);
    shadow_forget(start, end - start);
    module_visit_coupled(module, connect_unit, &cache);
}

void coupling_end(const Scratch *modules)
{
    FOR_EACH_MODULE (module, *modules)
        if (module->is_coupled && !module->base && module_is_loaded(module))
            module_visit_coupled(module, disconnect_unit, NULL);
}
