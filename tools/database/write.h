/* Adding to a database, and making one from many. Errors name the file and the cause. None of
 * these ever changes a file that is not a database. */
#ifndef BLKFLOW_WRITE_H
#define BLKFLOW_WRITE_H

#include "tools/database/database.h"

/* Creates the database if need be, and makes sure that programs can record in it. */
bool database_prepare(const char *path, GError **error);

/* Appends the command under its id, and gives the runs that have ended their compact form. */
bool database_add_command(const char *path, const Command *command, GError **error);

/* Puts in the place of `output`, in one step, a database with the runs and commands of `inputs`,
 * each once; with `prune`, without the stale ones. `output` may be an input too. The result has
 * the same bytes for any order of the inputs. Appends warnings and notices to `messages`, which
 * must free them with g_free. */
bool database_merge(const char *output, char *const *inputs, bool prune, GPtrArray *messages,
                    GError **error);

#endif
