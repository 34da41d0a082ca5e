/* At level=program, what a unit shares with the others beside its functions: the globals that it
 * defines, and the functions whose addresses it takes. Nothing here depends on what GCC drops when
 * it optimizes. */
#ifndef BLKFLOW_SOURCE_SHARED_H
#define BLKFLOW_SOURCE_SHARED_H

#include "plugin/gcc/gcc.h"

/* Whether the definitions and uses of this declaration are followed between functions. */
bool is_followed_global(tree declaration);

/* For a declaration that the parser has finished. */
void note_initial_value(tree declaration);

/* Notes the functions that the code names other than to call them. */
void note_taken_addresses(tree code);

/* Whether that has been noted of this one. */
bool is_address_taken(tree function);

/* Adds the GLOBAL and TAKEN records to the unit. */
void describe_shared();

#endif
