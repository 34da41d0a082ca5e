/* The -fplugin-arg-blkflow-... options. */
#ifndef BLKFLOW_OPTIONS_H
#define BLKFLOW_OPTIONS_H

#include "plugin/gcc/gcc.h"

/* Sets the unit's level, counter mode and the like. False after an error message. */
bool read_options(const plugin_name_args &arguments);

/* Picks the counter mode if no option did. Call it once the command line's macros are defined. */
void choose_counter_mode();

/* Whether `include` and `exclude` let the file that GCC calls `name` have probes. */
bool wants_file(const char *name);

#endif
