/* Bringing a database up to date: runs go, or move to a later build of their modules. */
#ifndef BLKFLOW_DATABASE_REVISE_H
#define BLKFLOW_DATABASE_REVISE_H

#include "tools/data/database/database.h"

/* The next generation of a run that has ended. */
typedef struct {
    const Run *run;
    const uint8_t *process, *command; /* ids, as in a Run */
    bool moves;                       /* to the successors of its modules; it loses its traces */
} RevisedRun;

typedef struct {
    GHashTable *dropped; /* from key_table_new: runs, commands and compiled files */
    GArray *runs;        /* RevisedRun */
    GHashTable *heirs;   /* likewise: from a dropped command to the id of the one in its place */
    GHashTable *donors;  /* from such an id to the Command whose other tests it has taken over */
    GPtrArray *compiled; /* CompiledFile: those to add */
    /* The build that follows a module, with the units of its ELF file; NULL if it stays. */
    const Module *(*successor)(const Module *module, void *data);
    /* Fills `to`, which is zero, from `from`. Each has an element for each unit. */
    void (*convert)(const Module *module, const Counts *from, const Counts *to, void *data);
    /* Gives the word that a link of a run that moves has in the new builds, or 0 to drop it. */
    uint64_t (*convert_link)(const Run *run, uint64_t word, void *data);
    void *data;
} Revision;

/* All else in the file stays, also what was added since the revision's runs were read. */
bool database_revise(const char *path, const Revision *revision, GError **error);

#endif
