/* call-targets by class: each virtual function, with the calls that can reach it and whether they
 * have.
 */
#ifndef BLKFLOW_GRAPHS_OVERRIDES_H
#define BLKFLOW_GRAPHS_OVERRIDES_H

#include <stdio.h>

#include "tools/coverage/reports/couplings.h"

typedef struct {
    const Function *function;
    const GArray *calls; /* Partner; empty if no virtual call can reach it */
} Override;

typedef struct {
    const char *name;
    const GPtrArray *bases; /* char * */
    GArray *overrides;      /* Override, in the order of their places */
    Tally tally;
} OverridingClass;

typedef struct {
    const Coverage *coverage;
    GPtrArray *classes; /* OverridingClass, by name */
    char *remark;       /* what the figures lack, or NULL */
    Pool *pool;
} Overrides;

/* Those among `functions`. NULL if call-targets was not measured. The coverage must outlive it. */
Overrides *overrides_new(const Coverage *coverage, const GPtrArray *functions, GError **error);
void overrides_free(Overrides *overrides);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overrides, overrides_free)

/* Such as "Square : Shape (1/2)". The caller frees it. */
char *class_title(const OverridingClass *class);

typedef bool OverridesWriter(const Overrides *overrides, FILE *out, GError **error);

OverridesWriter write_overrides_table, write_overrides_csv, write_overrides_dot,
    write_overrides_svg, write_overrides_json;

#endif
