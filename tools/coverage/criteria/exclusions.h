/* What the markers in a source's comments take out of the figures; doc/exclusions.md has their
 * forms. They come from the tables, so an edit after the build changes no figure. */
#ifndef BLKFLOW_CRITERIA_EXCLUSIONS_H
#define BLKFLOW_CRITERIA_EXCLUSIONS_H

#include "tools/coverage/criteria/criteria.h"
#include "tools/coverage/model/coverage.h"

typedef enum {
    EXCLUDES_ALL,
    EXCLUDES_BRANCHES, /* whatever is an outcome of a test */
    EXCLUDES_CHOSEN,   /* by criteria, variable and outcome */
    EXCLUDES_ONE,      /* one requirement, under each criterion that has it */
} ExclusionKind;

/* An element of a SourceFile's `exclusions`, which are sorted by `first`. */
typedef struct {
    Place place; /* of the marker */
    uint32_t first, last;
    uint32_t reach; /* the largest `last` up to this element */
    ExclusionKind kind;
    bool is_unreachable; /* its marker claims that the code never runs */
    uint64_t criteria;   /* a bit for each, by its index; 0 for all */
    const char *marker;
    const char *variable, *outcome, *reason; /* each may be NULL */
    /* For an excuse from a file, whose `marker` is the place of its row; otherwise NULL. */
    const char *gap;
    const Function *function;
    Requirement one; /* for EXCLUDES_ONE */
} Exclusion;

#define CRITERION_BIT(criterion) (UINT64_C(1) << ((criterion)-criteria))

/* Gives the coverage's files their exclusions. A marker that makes no sense gets a warning. */
void exclusions_read(Coverage *coverage);

/* To be called after the file has been given further ones. */
void exclusions_sort(SourceFile *file);

/* The exclusions by lcov's and gcovr's markers in the text of a file that has no code, so that no
 * table has them. NULL if the coverage heeds no markers. Their places have no file. */
GArray *exclusions_in_text(Coverage *coverage, const char *name, const char *text);

#endif
