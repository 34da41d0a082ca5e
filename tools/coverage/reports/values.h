/* What `blkflow values` says of a place: where its values came from and where they went. */
#ifndef BLKFLOW_REPORTS_VALUES_H
#define BLKFLOW_REPORTS_VALUES_H

#include <stdio.h>

#include "tools/coverage/reports/couplings.h"

/* A place as the user typed it. */
typedef struct {
    char *path;
    uint32_t line, column; /* the column is 0 for the whole line */
} TypedPlace;

/* Reads FILE:LINE[:COLUMN]. */
bool parse_place(const char *text, TypedPlace *place, GError **error);
void typed_place_clear(TypedPlace *place);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TypedPlace, typed_place_clear)

/* Those of `ends`, from coupling_ends, that stand at the place; the caller frees the array. It is
 * an error if there is none. The coverage gets a warning if they may have further partners. */
GPtrArray *ends_at(Coverage *coverage, const GPtrArray *ends, const TypedPlace *place,
                   GError **error);

typedef struct {
    const Coverage *coverage;
    const GPtrArray *ends; /* CouplingEnd */
    bool names_all_tests;  /* in the text too */
} ValuesReport;

typedef void ValuesWriter(const ValuesReport *report, FILE *out);

ValuesWriter write_values_text, write_values_json;

#endif
