/* A source file's text, line by line, with the counts beside it. */
#ifndef BLKFLOW_LISTINGS_LISTING_H
#define BLKFLOW_LISTINGS_LISTING_H

#include "tools/coverage/model/coverage.h"

typedef struct {
    uint32_t number;
    const char *text; /* the file's own bytes, without the line end; NULL past its end */
    size_t size;
    const Site *site; /* NULL if no statement or condition starts here */
    bool partial;     /* it ran, but a statement or an outcome on it did not */
    bool lower_bound;
    bool left_out; /* by a marker or by --diff */
} ListingLine;

typedef struct {
    const SourceFile *file;
    GBytes *content;
    GArray *lines; /* ListingLine */
} Listing;

/* The file that the user calls `path`. */
const SourceFile *find_source_file(const Coverage *coverage, const char *path, GError **error);
/* The same among these SourceFiles. */
const SourceFile *find_file_among(const GPtrArray *files, const char *path, GError **error);

/* The listing of that file. Fails unless its content is what was
 * compiled, so that no count stands beside the wrong line. */
Listing *listing_new(const Coverage *coverage, const char *path, GError **error);

/* The same for a known file at `path`. */
Listing *listing_of(const SourceFile *file, const char *path, GError **error);

void listing_free(Listing *listing);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* NULL if the file has no such line. */
const ListingLine *listing_line(const Listing *listing, uint32_t number);

/* What stands in front of the line, such as "12*" or "#####". The caller frees it. */
char *listing_count(const ListingLine *line);

#endif
