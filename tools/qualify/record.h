/* The result of `blkflow qualify`, for people and as JSON. It has no time and no path of its own,
 * so the same installation and setup give the same record. */
#ifndef BLKFLOW_QUALIFY_RECORD_H
#define BLKFLOW_QUALIFY_RECORD_H

#include <stdio.h>

#include "tools/qualify/setup.h"
#include "tools/qualify/subjects.h"

/* `subjects` holds Subject, each of which has been tried. */
bool has_passed(const GPtrArray *subjects);

/* A line for each rule, and the checks that failed. */
void write_summary(const Setup *setup, const GPtrArray *subjects, FILE *out);

/* These have the digests of the tool and of the programs, each rule's text, and all checks. */
void write_record(const Setup *setup, const GPtrArray *subjects, FILE *out);
void write_json_record(const Setup *setup, const GPtrArray *subjects, FILE *out);

#endif
