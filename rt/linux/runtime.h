/* SPDX-License-Identifier: MIT */
/* The events in the life of a process that the runtime acts on, and what differs between the
 * preloaded and the linked runtime. */
#ifndef BLKFLOW_LINUX_RUNTIME_H
#define BLKFLOW_LINUX_RUNTIME_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "rt/common/system.h"
#include "rt/format/format.h"
#include "rt/linux/threads.h"

#define EXPORT __attribute__((visibility("default")))

/* run.c and its kin. None of these changes errno. */

/* Reads the settings, unless that has been done. */
void run_starts(void);
/* Whether it has been. This can be called before the runtime is relocated. */
bool run_has_started(void);
/* Whether this runtime only passes through a program of musl's that has its own. */
bool run_is_left_to_other(void);
/* Starts to record the modules that have been loaded since the last call. */
void run_announce(void);
bool run_is_recorded(void);
/* Ends the inner test, if there is one, and begins the one named, unless that is NULL or empty. */
void run_cross(const char *test, TestVerdict verdict);
/* Claims an area for a thread that is about to start; NULL if it gets none. */
struct Area *run_thread_starts(void);
/* A thread has no area of its own, or is about to start without one. */
void run_thread_shares(void);
/* A module may be about to come that the runtime cannot give to the areas. */
void run_recalls_areas(void);
/* Whether any module with counters for each thread has been loaded. */
bool run_uses_bases(void);
/* Whether the address is in the code of such a module. */
bool run_has_probes_at(uintptr_t address);
/* A child is about to be made with these flags of clone, and without the handlers of a fork. */
void run_clones(long flags);
/* How the process may be about to lose a way to the database. */
typedef enum {
    CONFINE_PATH,    /* another user or root directory */
    CONFINE_NETWORK, /* a network namespace, in which it cannot ask its command */
    CONFINE_CALLS,   /* a seccomp filter, with the same effect */
} Confinement;

/* Keeps access to the database before that happens (access.h). */
void run_confines(Confinement how);
void run_before_fork(void);
void run_after_fork_in_parent(void);
void run_after_fork_in_child(void);
/* `instruction` is 0 if it is not known. */
void run_dies(int signal, uintptr_t instruction);
void run_exits(void);
/* The runtime's own code may be about to go, with the library that it is linked into. */
void run_unloads(void);

/* fault.c */

/* Catches the fault signals that have their default action. */
void faults_arm(void);
void faults_disarm(void);
/* Catches `signal` again if it is a fault signal that has been given back its default action. */
void faults_rearm(int signal);
/* abort has been called from the instruction that holds this address. */
void fault_aborts_at(uintptr_t call);
bool is_fault_handler(void (*handler)(int));

/* watch.c */

typedef long SystemCall(long number, const long arguments[SYS_ARGUMENTS]);

/* Makes a system call of the program's by `call`, and takes note of what it means for the run. */
long watch_call(SystemCall *call, long number, const long arguments[SYS_ARGUMENTS]);

/* The same for unshare and setns, given their flags. */
void watch_namespaces(long flags);

/* close_range by `call`, but for a descriptor that must stay open. */
long watch_close_range(SystemCall *call, unsigned first, unsigned last, long flags);

/* preload.c, or linked.c with linked_glibc.c or linked_musl.c */

/* What the wrappers of these names call. */
SystemCall flavour_syscall, flavour_prctl;
/* libc's sigaction, and no other definition of it. */
int flavour_sigaction(int signal, const struct sigaction *action, struct sigaction *old);
/* False in a program of musl's, which the preloaded runtime only passes through. */
bool flavour_can_record(void);
/* Only one runtime in a process can. */
bool flavour_gives_areas(void);
/* The pthread_create that ours hides. */
ThreadMaker *flavour_thread_maker(void);
/* The same for clone. */
typedef int Cloner(int (*function)(void *), void *stack, int flags, void *argument, ...);
Cloner *flavour_cloner(void);
/* Whether the process may have had a second thread. */
bool flavour_had_threads(void);
/* Whether a thread can start without a call of run_thread_starts or run_thread_shares. */
bool flavour_misses_threads(void);
/* Whether dlopen can load a library without a call of run_announce. */
bool flavour_misses_libraries(void);

/* A program with a linked runtime calls that, which leaves the work to a preloaded one. */
typedef struct {
    bool (*is_recorded)(void);
    void (*cross)(const char *test, TestVerdict verdict);
    void (*announce)(void);
} Runtime;

/* That one, if this is the other; else NULL. */
const Runtime *flavour_other(void);

#endif
