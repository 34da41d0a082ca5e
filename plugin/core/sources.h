/* The source files of a unit, and places in them. */
#ifndef BLKFLOW_CORE_SOURCES_H
#define BLKFLOW_CORE_SOURCES_H

#include <stdbool.h>
#include <stdint.h>

#include "plugin/core/arena.h"

typedef struct {
    int file; /* index into Sources */
    int line;
    int column; /* in bytes, from 1; 0 if unknown */
    int macro;  /* 0, or for code from a macro, what `find_expansion` takes */
} Place;

typedef struct {
    const char *path; /* as the table names it */
    uint64_t digest;
    const char *text;   /* ends with a null character; empty if the file could not be read */
    IntList lines;      /* where each starts */
    bool is_configured; /* of a dependency; see configured.h */
} Source;

typedef struct {
    Arena arena;
    LIST(Source) files;
    LIST(Source) dependencies;
    /* Gives the index of an EXPANSION record, or ABSENT if the place needs none. */
    int (*find_expansion)(int macro);
} Sources;

/* The index of the file known as `path`, which is read from `location` the first time. */
int sources_add(Sources *sources, const char *path, const char *location);

/* Notes that the compiler has read this file, unless it cannot be read again. */
void sources_add_dependency(Sources *sources, const char *path, const char *location,
                            const char *main_location);

/* The file's text from `place` on, or NULL if it has no such place. */
const char *sources_text(const Sources *sources, Place place);

#endif
