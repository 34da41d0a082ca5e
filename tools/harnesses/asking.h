/* What the files of this folder share. Results belong to the pool. */
#ifndef BLKFLOW_HARNESSES_ASKING_H
#define BLKFLOW_HARNESSES_ASKING_H

#include "tools/harnesses/harness.h"

/* In which a harness's hook tells `blkflow run` of a test. */
#define PROPERTIES_VARIABLE "BLKFLOW_PROPERTIES"

HarnessTest *harness_test_new(Pool *pool, Harness harness, const char *directory);

/* automake.c: adds it to an environment, or takes it out. */
char **automake_set_hook(char **environment, bool is_wanted);

/* Those of the parent's arguments that are one of `names`, each with its value, if the parent is
 * this harness. */
void add_parents_options(Pool *pool, HarnessTest *test, const char *const *names);

/* The words up to NULL, then `more` unless that is NULL. invocation_end must follow. */
G_GNUC_NULL_TERMINATED Invocation invocation_of(Pool *pool, const GPtrArray *more, ...);
Invocation invocation_end(Invocation invocation);

/* Runs it, with a time limit, and gives what it has printed. NULL unless it succeeds. */
char *ask(Pool *pool, Invocation invocation, const char *directory, GError **error);

/* NULL if it is none. */
struct json_object *parse_json(Pool *pool, const char *text);

/* Writes a file into `scratch`, and gives its path. */
char *write_scratch(Pool *pool, const char *scratch, const char *name, const char *text);

#endif
