/* The variables that a unit gets: its counters, its flags and its note (rt/format/note.h). */
#ifndef BLKFLOW_GIMPLE_NOTE_H
#define BLKFLOW_GIMPLE_NOTE_H

#include "plugin/gcc/gcc.h"

/* The unit's own. Their lengths are open until `finish_note`. */
tree counter_array();
tree flag_array();

/* See NoteThreads. Call it when start_note has been. */
tree base_locator();

/* A constant array of the numbers, which fit in 16 bits. */
tree define_lookups(const IntList &numbers);

/* Adds the code that goes with the note. Call when every function has been lowered. */
void start_note();

/* Call when no placeholder is left. Does nothing the second time, or without start_note. */
void finish_note();

#endif
