/* The results of `blkflow next`. */
#ifndef BLKFLOW_REPORTS_ADVICE_H
#define BLKFLOW_REPORTS_ADVICE_H

#include <stdio.h>

#include "tools/coverage/advice/advice.h"

typedef void AdviceWriter(const AdviceList *list, FILE *out);

AdviceWriter write_advice_text, write_advice_json;

/* As in "7 requirements (1 of lines, 2 of all-uses), of 30 that wait for this". The caller frees
 * it.
 */
char *advice_gain(const Advice *entry);

#endif
