/* SPDX-License-Identifier: MIT */
/* What a program may ask of blkflow's runtime, and tell it. No program has to include this, and one
 * that does needs no link flag: without the runtime, the functions here do nothing. */
#ifndef BLKFLOW_H
#define BLKFLOW_H

/* So that the functions below add nothing to the figures of a program that includes them. */
#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif

/* Not for direct use; null without the runtime. */
#define BLKFLOW_WEAK_ __attribute__((__weak__, __visibility__("default")))
extern int blkflow_runtime_recording(void) BLKFLOW_WEAK_;
extern void blkflow_runtime_test_begin(const char *name) BLKFLOW_WEAK_;
extern void blkflow_runtime_test_end(int verdict) BLKFLOW_WEAK_;
extern int blkflow_runtime_test_is_selected(const char *name) BLKFLOW_WEAK_;
extern void blkflow_runtime_dump(void (*)(const char *, __SIZE_TYPE__)) BLKFLOW_WEAK_;
extern void blkflow_runtime_lend(char *, __SIZE_TYPE__) BLKFLOW_WEAK_;

#ifdef __linux__
#define BLKFLOW_LEND_ROOM_()
#else
/* On bare metal, tests that end before the first blkflow_dump wait for it in so many bytes. Only a
 * program that begins tests has them, after 128 for the name of the open one. */
#ifndef BLKFLOW_BACKLOG
#define BLKFLOW_BACKLOG 2048
#endif
#define BLKFLOW_QUOTE_(text) #text
#define BLKFLOW_ROOM_OF_(size) ".comm blkflow_room_, 128 + " BLKFLOW_QUOTE_(size) ", 1"
extern char blkflow_room_[];
#define BLKFLOW_LEND_ROOM_()                                                                       \
    __asm__(BLKFLOW_ROOM_OF_(BLKFLOW_BACKLOG));                                                    \
    if (blkflow_runtime_lend)                                                                      \
    blkflow_runtime_lend(blkflow_room_, 128 + BLKFLOW_BACKLOG)
#endif

#if defined __x86_64__ && !defined __PIC__
/* Plain C would have the linker settle on null, before a preloaded runtime has its say. */
#define BLKFLOW_FIND_(pointer, symbol)                                                             \
    __asm__(".weak " #symbol "\n\t{movq " #symbol "@GOTPCREL(%%rip), %0"                           \
            "|mov %0, QWORD PTR " #symbol "@GOTPCREL[rip]}"                                        \
            : "=r"(pointer))
#else
#define BLKFLOW_FIND_(pointer, symbol) ((pointer) = (symbol))
#endif

/* 1 if this process is being recorded, else 0. A test harness can use it to allow more time, or to
 * fail early when a coverage job would produce no data. */
static __inline__ int blkflow_recording(void)
{
    int (*function)(void);
    BLKFLOW_FIND_(function, blkflow_runtime_recording);
    return function && function();
}

/* From here on, all threads of the process and the processes that it starts count for this test.
 * Tests do not nest: one that is still open ends, with no verdict. If `name` is NULL or empty, that
 * is all that happens. The first 4,095 bytes of the name are copied, and on bare metal 127. */
static __inline__ void blkflow_test_begin(const char *name)
{
    void (*function)(const char *);
    BLKFLOW_LEND_ROOM_();
    BLKFLOW_FIND_(function, blkflow_runtime_test_begin);
    if (function)
        function(name);
}

/* A verdict is like an exit status: any but 0 and 77 is a failure. */
enum {
    BLKFLOW_PASSED = 0,
    BLKFLOW_FAILED = 1,
    BLKFLOW_SKIPPED = 77
};

/* Ends the open test, if there is one. What runs outside any test counts for all of them. */
static __inline__ void blkflow_test_end(int verdict)
{
    void (*function)(int);
    BLKFLOW_FIND_(function, blkflow_runtime_test_end);
    if (function)
        function(verdict);
}

/* 0 if the harness should leave this test out, and neither begin nor end it; else 1. If the
 * variable BLKFLOW_ONLY names a readable file, only the names in that are selected, and NULL or an
 * empty name never is. A NUL byte ends each name in the file, which is read at the first call. */
static __inline__ int blkflow_test_is_selected(const char *name)
{
    int (*function)(const char *);
    BLKFLOW_FIND_(function, blkflow_runtime_test_is_selected);
    return !function || function(name);
}

/* On bare metal, gives `writer` what has run so far as lines of text, for `blkflow import`. It may
 * be called any number of times, and from a fault handler. From then on, `writer` also gets such
 * lines whenever a test begins or ends. On Linux it does nothing. */
static __inline__ void blkflow_dump(void (*writer)(const char *text, __SIZE_TYPE__ length))
{
    void (*function)(void (*)(const char *, __SIZE_TYPE__));
    BLKFLOW_FIND_(function, blkflow_runtime_dump);
    if (function)
        function(writer);
}

/* Not for direct use. Unlike blkflow_recording, it holds before a harness without probes has begun
 * its first test. */
static __inline__ int blkflow_has_runtime_(void)
{
    void (*function)(const char *);
    BLKFLOW_FIND_(function, blkflow_runtime_test_begin);
    return function != 0;
}

#undef BLKFLOW_WEAK_
#undef BLKFLOW_FIND_
#undef BLKFLOW_LEND_ROOM_
#undef BLKFLOW_ROOM_OF_
#undef BLKFLOW_QUOTE_

#ifdef __cplusplus
}
#endif

#endif
