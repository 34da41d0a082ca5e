/* The variables that a unit gets: its counters, its flags and its note (rt/note.h). */
#ifndef BLKFLOW_GCC_NOTE_H
#define BLKFLOW_GCC_NOTE_H

#include "plugin/gcc/gcc.h"

tree counter_array();
tree flag_array();

/* A constant array of the numbers, which fit in 16 bits. */
tree define_lookups(const IntList &numbers);

/* Call when every function has its probes. */
void emit_note();

#endif
