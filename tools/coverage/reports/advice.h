/* The results of `blkflow next`. */
#ifndef BLKFLOW_REPORTS_ADVICE_H
#define BLKFLOW_REPORTS_ADVICE_H

#include <stdio.h>

#include "tools/coverage/advice/advice.h"

typedef void AdviceWriter(const AdviceList *list, FILE *out);

AdviceWriter write_advice_text, write_advice_json;

/* An entry in words, each on one line. The caller frees them. */

/* As in "in clamp: 'amount > 9' was never true". */
char *advice_heading(const Advice *entry);

typedef struct {
    const char *name; /* empty if it goes on from the one before */
    char *text;
} AdviceField;

GArray *advice_fields(const Advice *entry);

#endif
