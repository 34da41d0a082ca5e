/* Which requirements count: those in a selected file that --diff keeps and no marker excuses. Both
 * go by the lines that a requirement rests on, such as those of a pair's definition and use. */
#ifndef BLKFLOW_CRITERIA_SCOPE_H
#define BLKFLOW_CRITERIA_SCOPE_H

#include "tools/coverage/criteria/exclusions.h"

/* Whether markers or --diff have a say in the function's requirements at all. */
bool has_narrow_scope(const Criterion *criterion, const Function *function);

/* Whether the function has a changed line, or a requirement whose far end is on one. */
bool is_touched(const Function *function);

/* Whether one of the lines that the record rests on has changed; true without --diff. A file's
 * own lines need no function. */
bool is_changed(const Function *function, const Site *site);

/* Whether this exclusion excuses the requirement; for NULL, whether any does. */
bool exclusion_applies(const Exclusion *exclusion, const Criterion *criterion,
                       const Function *function, const Requirement *requirement);

/* All three tests at once. */
bool is_in_scope(const Criterion *criterion, const Function *function,
                 const Requirement *requirement);

/* The same for one of a file's lines under the criterion `lines`. */
bool line_is_in_scope(const Site *line);

/* Whether one marker excuses all that the function could have under the criterion, or --diff keeps
 * it only for the sake of other criteria. */
bool function_is_excused(const Criterion *criterion, const Function *function);

#endif
