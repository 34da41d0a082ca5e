/* Lets the excuses in files act on a coverage, as the markers in its sources do.
 *
 * An excuse names a function and one of its requirements (names.h), and holds while the text of
 * that function is what it was. Otherwise it is stale: it excuses nothing, and is a doubt.
 */
#ifndef BLKFLOW_EVIDENCE_EXCUSES_H
#define BLKFLOW_EVIDENCE_EXCUSES_H

#include "tools/coverage/evidence/excuse_file.h"
#include "tools/coverage/evidence/names.h"

/* Reads the files in `paths`, which may be NULL. To be called after exclusions_read, if at all. */
bool excuses_apply(Coverage *coverage, char *const *paths, GError **error);

/* Whether one of the functions that it names has its gap, and the text that it was written for. */
bool excuse_holds(Names *names, const FiledExcuse *excuse);

#endif
