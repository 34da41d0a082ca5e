/* The variables that a unit gets: its counters, its flags and its note (rt/note.h). */
#ifndef BLKFLOW_GCC_NOTE_H
#define BLKFLOW_GCC_NOTE_H

#include "plugin/gcc/gcc.h"

tree counter_array();
tree flag_array();

/* Call when every function has its probes. */
void emit_note();

#endif
