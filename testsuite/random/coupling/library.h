/* What a random program may call beside ../support.h. None of this is compiled with the plugin, and
 * the interpreter calls it too. */
#ifndef COUPLING_LIBRARY_H
#define COUPLING_LIBRARY_H

#include <stddef.h>

/* Begins a run. `input` will go round the numbers, of which there must be one. */
void start_run(const int *numbers, int count);
int input(void);

/* Adds a value to the checksum, by which a run is compared with the interpreter's. */
void observe(long value);
unsigned checksum(void);

/* Guards whatever might not end: it is true only a few times after each `refuel`. */
int spend(void);
void refuel(void);

/* A memset to zero that blkflow cannot know of, by its name or by the pointer's type. */
void wipe(void *memory, size_t size);

#endif
