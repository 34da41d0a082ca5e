/* What `blkflow run` notes in the database beside a command (tools/database/context.h). */
#ifndef BLKFLOW_RUN_NOTES_H
#define BLKFLOW_RUN_NOTES_H

#include "rt/system.h"
#include "tools/database/database.h"

/* Before the command starts: what tells a repetition of it from another shard. */
Problem note_start(const Command *command, const char *database);

/* After it has ended: its harness's verdict, and the files of its build trees that are new to the
 * database. With those, a report that is made elsewhere knows the code that never ran. */
Problem note_end(const Command *command, const char *database);

#endif
