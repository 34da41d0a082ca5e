/* Putting what a target ran into a database. */
#ifndef BLKFLOW_FIRMWARE_STORING_H
#define BLKFLOW_FIRMWARE_STORING_H

#include "tools/firmware/history.h"

typedef struct {
    const char *database;
    const char *log;  /* its absolute path, or "-" */
    const char *test; /* the name of the whole log */
    bool adds;        /* to an earlier import of it, instead of replacing that */
} Import;

/* Appends a command that stands for the log, with its runs. Errors name the database. */
bool store_history(const Import *import, const Firmware *firmware, const TargetHistory *history,
                   GError **error);

#endif
