/* SPDX-License-Identifier: MIT */
/* What will become of the runtime in a program that is about to be started. These allocate nothing
 * and change no static data, so they may be called in a child of vfork. */
#ifndef BLKFLOW_PROGRAM_H
#define BLKFLOW_PROGRAM_H

#include "rt/system.h"

typedef enum {
    PROGRAM_UNKNOWN, /* it cannot be read */
    PROGRAM_LOADS,   /* its loader will preload the runtime */
    PROGRAM_STATIC,
    PROGRAM_SECURE,  /* it gains rights, so its loader ignores LD_PRELOAD */
    PROGRAM_FOREIGN, /* its loader would complain of the runtime, or fail */
} ProgramKind;

typedef struct {
    ProgramKind kind;
    bool has_probes;
    bool has_runtime; /* librtblk.a */
} Program;

/* `directory` and `path` are as execveat takes them. A script stands for its interpreter. */
Program program_at(int directory, const char *path);

/* The same for the file that execvp would find in the directories of `search`, which may be NULL.
 */
Program program_named(const char *name, const char *search);

/* Why its run will be lost even if the runtime is in LD_PRELOAD, or 0. */
Problem program_loss(Program program);

#endif
