/* SPDX-License-Identifier: MIT */
/* The wrappers of sigaction and signal. The program sees the default action where our handler of
 * faults is. At level=program its own handlers run behind a relay, which it does not see either. */
#include "rt/common/store.h"
#include "rt/linux/coupling.h"
#include "rt/linux/preload_next.h"
#include "rt/linux/runtime.h"

typedef void Handler(int number, siginfo_t *info, void *context);

static sighandler_t handlers[NSIG];

static void relay(int number, siginfo_t *info, void *context)
{
    CallFrame interrupted = coupling_swap_frame((CallFrame){0});
    ((Handler *)(void (*)(void))LOAD(handlers[number]))(number, info, context);
    coupling_swap_frame(interrupted);
}

#define RELAY ((sighandler_t)(void (*)(void))relay)

/* Replaces `*handler` by what to install. Gives the one that the relay has led to so far. */
static sighandler_t before_change(int number, sighandler_t *handler)
{
    if (number <= 0 || number >= NSIG)
        return NULL;
    if (!coupling_is_on() || *handler == SIG_DFL || *handler == SIG_IGN || *handler == SIG_ERR ||
        *handler == RELAY)
        return LOAD(handlers[number]);
    sighandler_t own = *handler;
    *handler = RELAY;
    return __atomic_exchange_n(&handlers[number], own, __ATOMIC_SEQ_CST);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    find_next();
    struct sigaction own = action ? *action : (struct sigaction){.sa_handler = SIG_DFL};
    sighandler_t relayed = before_change(number, &own.sa_handler);
    int result = next.sigaction(number, action ? &own : NULL, old);
    if (result == 0 && old && is_fault_handler(old->sa_handler))
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    if (result == 0 && old && old->sa_handler == RELAY)
        old->sa_handler = relayed;
    if (result == 0 && action)
        faults_rearm(number);
    return result;
}

static sighandler_t set_by(__typeof__(signal) *set, int number, sighandler_t handler)
{
    sighandler_t relayed = before_change(number, &handler), old = set(number, handler);
    if (old != SIG_ERR)
        faults_rearm(number);
    return is_fault_handler(old) ? SIG_DFL : old == RELAY ? relayed : old;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    find_next();
    return set_by(next.signal, number, handler);
}

EXPORT sighandler_t iso_signal(int number, sighandler_t handler)
{
    find_next();
    return set_by(next.iso_signal, number, handler);
}
