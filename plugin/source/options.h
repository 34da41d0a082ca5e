/* The -fplugin-arg-blkflow-... options. */
#ifndef BLKFLOW_SOURCE_OPTIONS_H
#define BLKFLOW_SOURCE_OPTIONS_H

#include "plugin/gcc/gcc.h"

/* Sets the unit's level and the like. False after an error message. */
bool read_options(const plugin_name_args &arguments);

/* Sets the unit's counter mode. Call it once the command line's macros are defined. */
void choose_counter_mode();

/* Whether `include` and `exclude` let the file that GCC calls `name` have probes. */
bool wants_file(const char *name);

/* Whether `include=` was given. */
bool has_includes();

/* Whether `include` asks for this system header. `standard_folder` is the folder of the compiler's
 * own search path that holds it, with a slash at its end, or empty. */
bool names_header(const char *name, const std::string &standard_folder);

#endif
