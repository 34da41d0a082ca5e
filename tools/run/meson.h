/* Meson tells a wrapper the command of a test, but not its name. */
#ifndef BLKFLOW_RUN_MESON_H
#define BLKFLOW_RUN_MESON_H

#include <glib.h>

/* The name of the test with this command and the present environment, among those of the build
 * in `directory`. The caller frees it. NULL with no error if there is none. */
char *meson_test_name(const char *directory, char *const *command, GError **error);

#endif
