/* What is qualified: the user's compiler, options and way of running. */
#ifndef BLKFLOW_QUALIFY_SETUP_H
#define BLKFLOW_QUALIFY_SETUP_H

#include "tools/toolchain/compiler.h"

typedef struct {
    /* The caller's; all but the folder may be NULL. */
    const char *folder;
    const char *run; /* a shell command; {} stands for the program, which else ends it */
    const char *writer, *prepare; /* functions of the firmware */
    double timeout;

    char **compiler, **flags;
    Target target;
    char *version;    /* the compiler's */
    bool has_counts;  /* and not only whether something ran */
    GPtrArray *needs; /* the names of those that it meets */
} Setup;

/* Fills in the rest from the compiler's `words`. What the flags ask of the plugin is read from
 * them, and never from blkflow's output, so a criterion that goes missing fails its rule. */
bool setup_read(Setup *setup, char *const *words, GError **error);
void setup_clear(Setup *setup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Setup, setup_clear)

/* What a rule with this need lacks, as in "level=paths"; NULL if nothing. */
const char *setup_lacks(const Setup *setup, const char *need);

#endif
