/* The runtime for a Linux target that cannot load the installed one.
 *
 * An installation holds the runtime's source. The user's compiler builds it when it is first
 * needed, so it fits the processor, the ABI and the C library, whenever those were installed.
 */
#ifndef BLKFLOW_TOOLCHAIN_LINUX_RUNTIME_H
#define BLKFLOW_TOOLCHAIN_LINUX_RUNTIME_H

#include "tools/toolchain/compiler.h"

/* The path of a librtblk.a in the user's cache, for the caller to free. `command` is from
 * compiler_for_target, and `target` is that command's. Any number of processes may ask at once. */
char *linux_runtime(char *const *command, const Target *target, GError **error);

/* What a call of the compiler that makes an ordinary program needs beside its `arguments`. Empty if
 * it does not link, or is for a target of another kind; NULL after an error. */
char **linux_runtime_arguments(char *const *command, char *const *arguments, GError **error);

#endif
