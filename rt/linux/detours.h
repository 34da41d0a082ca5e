/* SPDX-License-Identifier: MIT */
/* The way from a fast path to a hook (SHARED_DETOUR). The program has live values in all registers
 * then, and a detour saves only the general ones. So a file whose code it can reach includes this
 * header first, and calls the rest of the runtime only through leave_detour. */
#ifndef BLKFLOW_LINUX_DETOURS_H
#define BLKFLOW_LINUX_DETOURS_H

#if defined __x86_64__ && !defined __clang__
#pragma GCC target("general-regs-only")
#endif

#include <stdbool.h>
#include <stdint.h>

/* 0 on a machine that has no fast paths. */
uintptr_t detour_entry(void);

/* Calls the function, and keeps errno and the other registers. */
void leave_detour(void (*function)(void *), void *argument);

#endif
