/* What a JSON report has in the place that a check is about, in the notation of the checks. */
#ifndef BLKFLOW_QUALIFY_FINDINGS_H
#define BLKFLOW_QUALIFY_FINDINGS_H

#include "tools/output/json.h"
#include "tools/qualify/subjects.h"

/* The name of the function that a check is about, which the report owns; NULL if there is none. */
const char *function_checked(const Check *check, json_object *report);

/* Sets `found` and `holds`. The order in a list does not matter. Without `has_counts`, a count is
 * only told from 0. */
void make_check(Check *check, const Subject *subject, json_object *report, bool has_counts);

#endif
