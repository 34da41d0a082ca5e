/* SPDX-License-Identifier: MIT */
/* The symbols that programs and the plugin's constructors refer to. They are weak, so that naming
 * librtblk.a twice in a link is no error. */
#include <link.h>

#include "rt/format/note.h"
#include "rt/include/blkflow.h"
#include "rt/linux/runtime.h"

__attribute__((section(".note.blkflow-runtime"), used, aligned(4))) static const struct {
    ElfW(Nhdr) header;
    char owner[sizeof NOTE_OWNER];
} note = {{sizeof NOTE_OWNER, 0, RUNTIME_NOTE_TYPE}, NOTE_OWNER};

static void announce(void)
{
    (flavour_other() ? flavour_other()->announce : run_announce)();
}

EXPORT __attribute__((weak, alias("announce"))) void blkflow_announce(void);

#ifndef TARGET_IS_MUSL
/* glibc's gives this word in each release. A resolver may call it before anything is relocated. */
EXPORT __attribute__((weak)) const char *beacon(void) __asm__(BEACON_SYMBOL);
const char *beacon(void)
{
    if (run_has_started())
        announce();
    return "stable";
}
#endif

EXPORT __attribute__((weak)) int blkflow_runtime_recording(void)
{
    return flavour_other() ? flavour_other()->is_recorded() : run_is_recorded();
}

static void cross(const char *test, TestVerdict verdict)
{
    (flavour_other() ? flavour_other()->cross : run_cross)(test, verdict);
}

EXPORT __attribute__((weak)) void blkflow_runtime_test_begin(const char *name)
{
    cross(name, VERDICT_NONE);
}

EXPORT __attribute__((weak)) void blkflow_runtime_test_end(int verdict)
{
    cross(NULL, verdict == BLKFLOW_PASSED    ? VERDICT_PASSED
                : verdict == BLKFLOW_SKIPPED ? VERDICT_SKIPPED
                                             : VERDICT_FAILED);
}
