/* Which component each source file is in. */
#ifndef BLKFLOW_GRAPHS_COMPONENTS_H
#define BLKFLOW_GRAPHS_COMPONENTS_H

#include "tools/base/pool.h"
#include "tools/data/units/sources.h"

typedef struct ComponentRules ComponentRules;

/* Each of `texts`, which may be NULL, is NAME=GLOB[,GLOB...], and the first that fits a file has
 * it. Each other file is a component by itself, or with its directory. The result lives in the
 * pool; it is NULL if a text is ill-formed or a glob matches no file. */
const ComponentRules *component_rules_read(Pool *pool, char **texts, bool by_directory,
                                           const Sources *sources, GError **error);

/* One line of UTF-8. The caller frees it. */
char *component_name(const ComponentRules *rules, const SourceFile *file);

#endif
