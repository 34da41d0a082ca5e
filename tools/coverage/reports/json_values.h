/* Places, figures and functions as JSON, for all commands that write them. */
#ifndef BLKFLOW_REPORTS_JSON_VALUES_H
#define BLKFLOW_REPORTS_JSON_VALUES_H

#include "tools/coverage/reports/couplings.h"
#include "tools/output/json.h"

/* NULL if nothing was measured. */
json_object *new_tally(const Tally *tally);

/* These name the file unless it is that of `function`, which may be NULL. */
void put_line(json_object *object, const Place *place, const Function *function);
void put_place(json_object *object, const Place *place, const Function *function);
void put_site(json_object *object, const Site *site, const Function *function);

/* The list `tests`, which has null for the runs with no name. */
void put_test_names(json_object *object, const Coverage *coverage, TestSet tests);

/* Its place, function and name; and for a partner, also what is known of the pair. */
void put_coupling_end(json_object *object, const CouplingEnd *end);
void put_partner(json_object *object, const Coverage *coverage, const Partner *partner);

/* json_function.c */
void put_function_lists(json_object *object, const Function *function);
void put_path_nodes(json_object *object, const Function *function, const Path *path);
/* The conditions of a truth table, the rows seen, and the `further` ones. */
void put_completion(json_object *object, const Function *function, guint index,
                    const GArray *further);

#endif
