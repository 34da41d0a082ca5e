/* What `blkflow cc` does in an installation for bare metal: it compiles the runtime for the
 * processor that a link names, links that too, and chains the units (firmware.h). */
#ifndef BLKFLOW_FIRMWARE_LINKING_H
#define BLKFLOW_FIRMWARE_LINKING_H

#include <glib.h>

/* The command of the cross compiler, for `driver` "gcc" or "g++", which the caller frees. NULL in
 * an installation for Linux. */
char *bare_compiler(const char *driver);

typedef struct BareLink BareLink;

/* NULL unless the command, which starts with the words of `compiler`, links a program. Both must
 * outlive the result. */
BareLink *bare_link_find(char **compiler, char **command);
void bare_link_free(BareLink *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BareLink, bare_link_free)

/* Gives the exit status. */
int bare_link_run(const BareLink *link);

#endif
