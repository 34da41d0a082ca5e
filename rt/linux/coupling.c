/* SPDX-License-Identifier: MIT */
/* Also the hooks of calls. A caller leaves word of its call for the next function that its thread
 * enters. If the callee has no probes, that can be another function: for a call through a pointer
 * the address tells, and otherwise the analyzer, which knows who was called. */
#include "rt/linux/coupling.h"

#include "rt/linux/globals.h"
#include "rt/linux/guest.h"
#include "rt/linux/links.h"
#include "rt/linux/shadow.h"

static THREAD_LOCAL CallFrame frame;

static void on_link(uint64_t source, uint64_t sink)
{
    record_link(source, sink);
}

static void on_call(uint64_t call, uint64_t choices)
{
    frame.target = 0;
    frame.choices = choices;
    frame.call = call;
}

static void on_aim(uint64_t target)
{
    frame.target = target;
}

static void on_thunk(uint64_t thunk, uint64_t function)
{
    if (frame.target == thunk)
        frame.target = function;
}

static uint64_t on_enter(uint64_t function, uint64_t id)
{
    uint64_t call = frame.call, target = frame.target;
    frame.call = 0;
    if (!target)
        return call;
    if (target != function || !call)
        return 0;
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
    HOOK(LOAD_BYTES, shadow_load_bytes),
    HOOK(STORE_BYTES, shadow_store_bytes),
    HOOK(FORGET, shadow_forget),
    HOOK(FORGET_BITS, shadow_forget_bits),
    HOOK(FORGET_TEXT, shadow_forget_text),
    HOOK(USE, global_use),
    HOOK(DEFINE, global_define),
};

static void learn_unit(const CoupledUnit *unit, void *data)
{
    Problem *problem = data;
    if (!*problem)
        *problem = shadow_add_stores(unit->stores, unit->store_count);
    for (size_t i = 0; !*problem && i < unit->global_count; i++)
        *problem = globals_keep_value(unit->globals[i]);
}

static void set_hooks(const CoupledUnit *unit, void *is_on)
{
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        STORE(unit->hooks[hook], *(bool *)is_on ? (uintptr_t)hooks[hook] : 0);
    STORE(unit->hooks[SHARED_RECENT], *(bool *)is_on ? (uintptr_t)recent_links : 0);
    STORE(unit->hooks[SHARED_SHADOW], *(bool *)is_on ? (uintptr_t)shadow_chunks() : 0);
    STORE(unit->hooks[SHARED_FRAME],
          *(bool *)is_on ? (uintptr_t)&frame - (uintptr_t)__builtin_thread_pointer() : 0);
}

void coupling_connect(const LoadedModule *module)
{
    uintptr_t start, end;
    module_extent(module, &start, &end);
    globals_forget(start, end);
    Problem problem = links_start();
    if (!module_visit_coupled(module, learn_unit, &problem) || problem) {
        links_give_up(problem ? problem : PROBLEM_LAYOUT);
        return;
    }
    shadow_forget(start, end - start);
    module_visit_coupled(module, set_hooks, &(bool){true});
}

void coupling_end(const Scratch *modules)
{
    FOR_EACH_MODULE (module, *modules)
        if (module->is_coupled && !module->base && module_is_loaded(module))
            module_visit_coupled(module, set_hooks, &(bool){false});
}
