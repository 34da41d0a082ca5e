/* SPDX-License-Identifier: MIT */
/* Makes each case of a Unity program a test of blkflow's, named FILE:FUNCTION, or GROUP.NAME under
 * unity_fixture. Give the compiler -include blkflow_unity.h, also for Unity's own sources.
 *
 * Unity's runner, the generated ones and those that projects write all have this shape:
 *
 *     Unity.CurrentTestName = ...; Unity.NumberOfTests++;
 *     if (TEST_PROTECT()) { setUp(); test(); }      the case begins at the first setjmp
 *     if (TEST_PROTECT()) tearDown();               both yield false if it is not selected
 *     UnityConcludeTest();                          it ends
 */
#if !defined BLKFLOW_UNITY_H && !defined __ASSEMBLER__
#define BLKFLOW_UNITY_H

#pragma GCC system_header

#include "blkflow_hooks.h"

/* The macros hand over addresses as numbers, since reading a variable would add def-use pairs to
 * the program's figures. */
typedef __UINTPTR_TYPE__ blkflow_address_;

/* What the global structure `Unity` holds. */
struct blkflow_unity_view_ {
    const char *file, *function;
    unsigned long number; /* of the case */
    int verdict;
};

struct blkflow_unity_case_ {
    const char *runner;   /* the frame in which it began; null once it has ended */
    const char *function; /* from its end on */
    unsigned long number;
    int is_left_out, has_failed_within;
};

BLKFLOW_SHARED_ struct blkflow_unity_case_ blkflow_unity_latest_;

/* Unity's counters are in this order, and of a width that its users choose. */
enum {
    BLKFLOW_UNITY_NUMBER_ = 0,
    BLKFLOW_UNITY_HAS_FAILED_ = 3,
    BLKFLOW_UNITY_IS_IGNORED_ = 4
};

static __inline__ unsigned char *blkflow_unity_byte_(blkflow_address_ counter, unsigned width,
                                                     unsigned significance)
{
    int is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    return (unsigned char *)counter + (is_little_endian ? significance : width - 1 - significance);
}

static __inline__ unsigned long blkflow_unity_read_(blkflow_address_ counters, unsigned width,
                                                    unsigned which)
{
    unsigned long value = 0;
    unsigned i;
    for (i = width; i-- > 0;)
        value = value << 8 | *blkflow_unity_byte_(counters + which * width, width, i);
    return value;
}

static __inline__ void blkflow_unity_decrement_(blkflow_address_ counter, unsigned width)
{
    unsigned i = 0;
    while (i < width && (*blkflow_unity_byte_(counter, width, i))-- == 0)
        i++;
}

static __inline__ void blkflow_unity_look_(struct blkflow_unity_view_ *view, blkflow_address_ file,
                                           blkflow_address_ function, blkflow_address_ counters,
                                           unsigned width)
{
    view->file = *(const char **)file;
    view->function = *(const char **)function;
    view->number = blkflow_unity_read_(counters, width, BLKFLOW_UNITY_NUMBER_);
    view->verdict =
        blkflow_unity_read_(counters, width, BLKFLOW_UNITY_IS_IGNORED_)   ? BLKFLOW_SKIPPED
        : blkflow_unity_read_(counters, width, BLKFLOW_UNITY_HAS_FAILED_) ? BLKFLOW_FAILED
                                                                          : BLKFLOW_PASSED;
}

static __inline__ void blkflow_unity_begin_(const char *name, unsigned long number, void *frame)
{
    struct blkflow_unity_case_ *latest = &blkflow_unity_latest_;
    latest->runner = (const char *)frame;
    latest->number = number;
    latest->has_failed_within = 0;
    latest->is_left_out = !blkflow_test_is_selected(name);
    if (!latest->is_left_out)
        blkflow_test_begin(name);
}

static __inline__ void blkflow_unity_begin_function_(const struct blkflow_unity_view_ *view,
                                                     void *frame)
{
    static struct blkflow_seen_ seen;
    struct blkflow_name_ name;
    const char *file = view->file, *next;
    for (next = file; next && *next; next++)
        if (*next == '/')
            file = next + 1;
    blkflow_name_start_(&name, file);
    blkflow_name_add_(&name, name.size ? ":" : "");
    blkflow_name_add_(&name, view->function);
    blkflow_name_number_(&name, blkflow_count_use_(&seen, name.text));
    blkflow_unity_begin_(name.text, view->number, frame);
}

/* Whether the protected code is to run. Cases, and code after them, may use TEST_PROTECT too. */
static __inline__ int blkflow_unity_protects_(blkflow_address_ file, blkflow_address_ function,
                                              blkflow_address_ counters, unsigned width,
                                              void *frame)
{
    const struct blkflow_unity_case_ *latest = &blkflow_unity_latest_;
    struct blkflow_unity_view_ view;
    blkflow_unity_look_(&view, file, function, counters, width);
    if (blkflow_has_runtime_() && !latest->runner && view.function &&
        (view.function != latest->function || view.number != latest->number))
        blkflow_unity_begin_function_(&view, frame);
    return !latest->is_left_out;
}

/* Whether Unity is to conclude the case. Cases that a case runs itself are parts of it. One that
 * came to no setjmp gets its verdict only. */
static __inline__ int blkflow_unity_concludes_(blkflow_address_ file, blkflow_address_ function,
                                               blkflow_address_ counters, unsigned width,
                                               void *frame)
{
    struct blkflow_unity_case_ *latest = &blkflow_unity_latest_;
    int has_run = !latest->is_left_out;
    struct blkflow_unity_view_ view;
    blkflow_unity_look_(&view, file, function, counters, width);
    if (!blkflow_has_runtime_() || (!latest->runner && !view.function))
        return 1;
    if (!latest->runner) {
        blkflow_unity_begin_function_(&view, frame);
    } else if (view.number != latest->number && (const char *)frame < latest->runner) {
        latest->has_failed_within |= view.verdict == BLKFLOW_FAILED;
        return 1;
    }
    if (!latest->is_left_out)
        blkflow_test_end(latest->has_failed_within ? (int)BLKFLOW_FAILED : view.verdict);
    if (!has_run)
        blkflow_unity_decrement_(counters, width);
    latest->runner = 0;
    latest->function = view.function;
    latest->number = view.number - !has_run;
    latest->is_left_out = 0;
    return has_run;
}

/* Whether a case of unity_fixture's that its filters let through is to run. */
static __inline__ int blkflow_unity_fixture_runs_(blkflow_address_ printable,
                                                  blkflow_address_ group, blkflow_address_ test,
                                                  blkflow_address_ counters, unsigned width,
                                                  void *frame)
{
    unsigned long number = blkflow_unity_read_(counters, width, BLKFLOW_UNITY_NUMBER_) + 1;
    struct blkflow_name_ name;
    if (!blkflow_has_runtime_() || blkflow_unity_latest_.runner)
        return 1;
    blkflow_name_start_(&name, *(const char **)group);
    blkflow_name_add_(&name, ".");
    blkflow_name_add_(&name, *(const char **)test);
    if (!blkflow_test_is_selected(name.text))
        return 0;
    if (**(const char **)printable == 'I') /* IGNORE_TEST( */
        blkflow_give_verdict_(name.text, BLKFLOW_SKIPPED);
    else
        blkflow_unity_begin_(name.text, number, frame);
    return 1;
}

#define BLKFLOW_UNITY_AT_(variable) ((blkflow_address_)(&(variable)))
#define BLKFLOW_UNITY_NAMES_                                                                       \
    BLKFLOW_UNITY_AT_(Unity.TestFile), BLKFLOW_UNITY_AT_(Unity.CurrentTestName)
#define BLKFLOW_UNITY_PROGRESS_                                                                    \
    BLKFLOW_UNITY_AT_(Unity.NumberOfTests), sizeof Unity.NumberOfTests, __builtin_frame_address(0)

/* glibc's setjmp is a macro for this. Unity defines TEST_LINE_NUM after it has included that. */
#ifdef __linux__
#define _setjmp(buffer) BLKFLOW_IF_(TEST_LINE_NUM, BLKFLOW_UNITY_SETJMP_(buffer), _setjmp(buffer))
#define BLKFLOW_UNITY_SETJMP_(buffer) (BLKFLOW_UNITY_PASSES_OVER_(#buffer) | _setjmp(buffer))
#else
/* newlib's and picolibc's is a function. */
#define setjmp(buffer) BLKFLOW_IF_(TEST_LINE_NUM, BLKFLOW_UNITY_SETJMP_(buffer), setjmp(buffer))
#define BLKFLOW_UNITY_SETJMP_(buffer) (BLKFLOW_UNITY_PASSES_OVER_(#buffer) | setjmp(buffer))
#endif
#define BLKFLOW_UNITY_PASSES_OVER_(text)                                                           \
    (__builtin_strcmp(text, "Unity.AbortFrame") == 0 &&                                            \
     !blkflow_unity_protects_(BLKFLOW_UNITY_NAMES_, BLKFLOW_UNITY_PROGRESS_))

/* A declaration has `void` in the parentheses, and a call nothing. */
#define UnityConcludeTest(void_) BLKFLOW_UNITY_CONCLUDE_##void_(UnityConcludeTest)
#define UnityConcludeFixtureTest(void_) BLKFLOW_UNITY_CONCLUDE_##void_(UnityConcludeFixtureTest)
#define BLKFLOW_UNITY_CONCLUDE_void(function) function(void)
#define BLKFLOW_UNITY_CONCLUDE_(function)                                                          \
    BLKFLOW_IF_(TEST_LINE_NUM,                                                                     \
                (blkflow_unity_concludes_(BLKFLOW_UNITY_NAMES_, BLKFLOW_UNITY_PROGRESS_)           \
                     ? function()                                                                  \
                     : (void)0),                                                                   \
                function())

/* unity_fixture.c calls groupSelected(group) as the last of its filters. */
#define groupSelected(...)                                                                         \
    BLKFLOW_IF_(UNITY_FIXTURE_H_(), BLKFLOW_UNITY_FILTER_, BLKFLOW_UNITY_AS_IS_)                   \
    (groupSelected(__VA_ARGS__), __VA_ARGS__)
#define BLKFLOW_UNITY_AS_IS_(call, ...) call
#define BLKFLOW_UNITY_FILTER_(call, ...)                                                           \
    BLKFLOW_IF_(BLKFLOW_UNITY_ARGUMENT_##__VA_ARGS__, (call && BLKFLOW_UNITY_FIXTURE_RUNS_), call)
#define BLKFLOW_UNITY_ARGUMENT_group ()
#define BLKFLOW_UNITY_FIXTURE_RUNS_                                                                \
    blkflow_unity_fixture_runs_(BLKFLOW_UNITY_AT_(printableName), BLKFLOW_UNITY_AT_(group),        \
                                BLKFLOW_UNITY_AT_(name), BLKFLOW_UNITY_PROGRESS_)

#endif
