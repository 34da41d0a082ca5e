/* From the dumps of a log to what ran: a run for each test, and for each stretch outside them. */
#ifndef BLKFLOW_FIRMWARE_HISTORY_H
#define BLKFLOW_FIRMWARE_HISTORY_H

#include "tools/firmware/dump.h"

typedef struct {
    guint boot;       /* the same for all runs from one start of the target */
    const char *test; /* NULL outside the tests */
    TestVerdict verdict;
    const Dump *dump; /* NULL for a test of which only the beginning is known */
} TargetRun;

typedef struct {
    GArray *runs;        /* TargetRun */
    GPtrArray *messages; /* char *, each after the log's name and the line */
    guint used, refused; /* dumps */
    bool is_incomplete;  /* something ran that is in none of the runs, or not under its test */
} TargetHistory;

/* The result points into the dumps. */
TargetHistory *target_history_new(const char *log, const GPtrArray *dumps);
void target_history_free(TargetHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TargetHistory, target_history_free)

#endif
