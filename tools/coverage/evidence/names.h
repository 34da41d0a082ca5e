/* Names for functions and requirements that hold no line or column, so that they stay the same
 * wherever the code moves and however it is laid out.
 *
 *     condition 'n > 9'                    definition of 'x' #2/3 to use of 'x' #1/4, true
 *
 * Namesakes are numbered in the order of their places. "#2/3" has their count too, so a name is
 * gone, and is not another's, when one of them is added or removed.
 */
#ifndef BLKFLOW_EVIDENCE_NAMES_H
#define BLKFLOW_EVIDENCE_NAMES_H

#include "tools/coverage/criteria/criteria.h"
#include "tools/coverage/model/coverage.h"

typedef struct {
    Requirement requirement;
    const char *name; /* no other of its function and criterion has it */
} NamedRequirement;

typedef struct Names Names;

/* All that it gives belongs to the pool, and is good while the coverage keeps its records. */
Names *names_new(Pool *pool, const Coverage *coverage);

/* Its symbol, and its number among the namesakes in its file. */
const char *function_label(Names *names, const Function *function);

/* The Functions whose label is alike, in any file; a template's stands for its instances too. Their
 * texts tell those apart that differ in letter case. */
const GPtrArray *functions_labelled(Names *names, const char *label);

/* An array of NamedRequirement: all that the criterion lists, excused or not. */
const GArray *named_requirements(Names *names, const Function *function,
                                 const Criterion *criterion);

/* As strcmp, but blind to blanks. */
int compare_unspaced(const char *a, const char *b);

/* Whether they differ at most as a formatter or a spreadsheet's corrections make them: in spaces,
 * letter case, the forms of characters, and a full stop. */
bool names_are_alike(const char *a, const char *b);

/* The one of those that has the name, or else the only one that is alike; or NULL. */
const NamedRequirement *find_requirement(Names *names, const Function *function,
                                         const Criterion *criterion, const char *name);

/* Stands for the text of the function and, for a requirement between two, of the other one. The
 * requirement may be NULL. The result is NULL for code that an earlier blkflow compiled. */
const char *code_of(Names *names, const Function *function, const Requirement *requirement);

/* The name without its numbers. The caller frees it. */
char *unnumbered(const char *name);

#endif
