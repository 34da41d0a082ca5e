/* SPDX-License-Identifier: MIT */
/* What linked.c and the file for each C library have for one another. */
#ifndef BLKFLOW_LINUX_LINKED_H
#define BLKFLOW_LINUX_LINKED_H

#include "rt/linux/runtime.h"

/* Only libc.a has this name, so it is NULL in a program that is not static. */
extern ThreadMaker static_thread_maker __asm__("__pthread_create") __attribute__((weak));

/* linked.c */

/* Whether other modules come to this one's definition. */
bool is_foremost(const char *name);
/* Whether threads start through this runtime, and no other. */
bool is_in_charge(void);
/* Whether one has. */
bool has_made_thread(void);

/* linked_glibc.c or linked_musl.c */

/* Whether each call of pthread_create, and each library with probes, comes to this runtime. */
bool hears_all(void);
/* Marks the run if libc may start threads of which nothing tells. Not for a signal handler. */
void look_for_hidden_threads(void);

#endif
