/* SPDX-License-Identifier: MIT */
/* Timers and message queues whose function libc runs in a thread of its own making.
 *
 * Such a thread may start after its timer is gone, so nothing is kept for a timer. Each distinct
 * function gets a relay instead, and the value reaches it unchanged.
 */
#include <dlfcn.h>
#include <mqueue.h>
#include <time.h>

#include "rt/common/store.h"
#include "rt/linux/preload_lookup.h"
#include "rt/linux/runtime.h"
#include "rt/linux/threads.h"

typedef void Notified(union sigval value);

/* clang-format off */
#define EIGHT(X, high) X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define RELAYS(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03)
/* clang-format on */

static uint64_t targets[32];

#define DEFINE_RELAY(octal)                                                                        \
    static void relay_##octal(union sigval value)                                                  \
    {                                                                                              \
        thread_arrives();                                                                          \
        ((Notified *)LOAD(targets[octal]))(value);                                                 \
    }
RELAYS(DEFINE_RELAY)

static Notified *relay_to(Notified *function)
{
#define NAME_RELAY(octal) relay_##octal,
    static Notified *const relays[] = {RELAYS(NAME_RELAY)};
    for (size_t i = 0; i < sizeof relays / sizeof *relays; i++)
        if (swap_if(&targets[i], 0, (uintptr_t)function) || LOAD(targets[i]) == (uintptr_t)function)
            return relays[i];
    return NULL;
}

/* libc's threads have no area before the relay, and call the allocator, which may have probes. */
static struct sigevent *relayed(const struct sigevent *event, struct sigevent *copy)
{
    if (!event || event->sigev_notify != SIGEV_THREAD || !flavour_gives_areas())
        return (struct sigevent *)event;
    *copy = *event;
    Notified *relay = relay_to(event->sigev_notify_function);
    if (relay)
        copy->sigev_notify_function = relay;
    if (!relay || run_has_probes_at((uintptr_t)dlsym(RTLD_DEFAULT, "malloc")))
        run_thread_shares();
    return copy;
}

EXPORT int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
    static void *cache;
    __typeof__(timer_create) *function = next_function(&cache, "timer_create");
    struct sigevent copy;
    event = relayed(event, &copy);
    bool expected = thread_expects_others(true);
    int result = function(clock, event, timer);
    thread_expects_others(expected);
    return result;
}

EXPORT int mq_notify(mqd_t queue, const struct sigevent *event)
{
    static void *cache;
    __typeof__(mq_notify) *function = next_function(&cache, "mq_notify");
    struct sigevent copy;
    event = relayed(event, &copy);
    bool expected = thread_expects_others(true);
    int result = function(queue, event);
    thread_expects_others(expected);
    return result;
}
