/* The kind of system that this build of the plugin compiles for. */
#ifndef BLKFLOW_GCC_TARGET_H
#define BLKFLOW_GCC_TARGET_H

/* Whether that is bare metal (rt/format/bare.h), and not Linux. */
#ifdef BLKFLOW_BARE
constexpr bool is_bare_metal = true;
#else
constexpr bool is_bare_metal = false;
#endif

#endif
