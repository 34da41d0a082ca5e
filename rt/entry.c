/* SPDX-License-Identifier: MIT */
/* The symbols that programs and the plugin's constructors refer to. They are weak, so that naming
 * librtblk.a twice in a link is no error. */
#include "rt/runtime.h"

EXPORT __attribute__((weak)) void blkflow_announce(void)
{
    run_announce();
}

EXPORT __attribute__((weak)) int blkflow_runtime_recording(void)
{
    return run_is_recorded();
}
