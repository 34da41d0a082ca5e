/* The kind of system that this build of the plugin compiles for. */
#ifndef BLKFLOW_CORE_TARGET_H
#define BLKFLOW_CORE_TARGET_H

#include <stdbool.h>

/* Whether that is bare metal (rt/format/bare.h), and not Linux. */
#ifdef BLKFLOW_BARE
static const bool is_bare_metal = true;
#else
static const bool is_bare_metal = false;
#endif

#endif
