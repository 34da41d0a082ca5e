/* SPDX-License-Identifier: MIT */
/* What a program may ask of blkflow's runtime. No program has to include this, and one that does
 * needs no link flag: without the runtime, each function here gives its "not recorded" answer. */
#ifndef BLKFLOW_H
#define BLKFLOW_H

/* So that the function below adds nothing to the figures of a program that includes it. */
#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif

/* Not for direct use; null without the runtime. */
extern int blkflow_runtime_recording(void) __attribute__((__weak__, __visibility__("default")));

/* 1 if this process is being recorded, else 0. A test harness can use it to allow more time, or to
 * fail early when a coverage job would produce no data. */
static __inline__ int blkflow_recording(void)
{
    int (*function)(void);
#if defined __x86_64__ && !defined __PIC__
    /* Plain C would have the linker settle on null, before a preloaded runtime has its say. */
    __asm__(".weak blkflow_runtime_recording\n\t"
            "{movq blkflow_runtime_recording@GOTPCREL(%%rip), %0"
            "|mov %0, QWORD PTR blkflow_runtime_recording@GOTPCREL[rip]}"
            : "=r"(function));
#else
    function = blkflow_runtime_recording;
#endif
    return function && function();
}

#ifdef __cplusplus
}
#endif

#endif
