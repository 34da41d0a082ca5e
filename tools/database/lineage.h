/* Which database descends from which, and what became of the headers in each.
 *
 * A database that is copied, restored from a cache or merged gets another origin. The first command
 * that is recorded in it notes the origins that it holds already. So a test there repeats one of
 * those, while two copies that went separate ways are shards.
 *
 * A table has no digest of a header with only macros, types or data, so `blkflow run` takes those.
 */
#ifndef BLKFLOW_LINEAGE_H
#define BLKFLOW_LINEAGE_H

#include "tools/database/context.h"

typedef struct {
    Key heir, ancestor;
} Descent;

typedef struct {
    uint32_t header_size;
    uint32_t path_size;
    uint64_t digest;    /* source_digest */
    int64_t changed_ns; /* no earlier than the file's last change */
    int64_t seen_ns;    /* when the command began after which it was found */
    Key origin;
} IncludeHeader;

/* One version of a header, or of a source with no code. */
typedef struct {
    IncludeHeader header;
    char path[];
} Include;

/* Notes the origins of the contexts that the database holds as ancestors of `origin`. */
Problem store_put_descents(Store *store, Key origin);

/* Appends to the payload of a RECORD_INCLUDES. */
void append_include(GByteArray *payload, IncludeHeader header, const char *path);

/* These add to the database's lists; false if the payload is damaged. */
bool read_descent(Database *database, Span payload);
bool read_includes(Database *database, Span payload);

typedef struct {
    GHashTable *descents; /* a set of GBytes, each a Descent */
    GPtrArray *includes;  /* Include: the last version of each path for each origin */
    GHashTable *edits;    /* from an origin to the time of its last edit of a header */
} Lineage;

/* `databases` must outlive the result. */
Lineage *lineage_new(const GPtrArray *databases);
void lineage_free(Lineage *lineage);

/* True also if the two are the same. */
bool lineage_descends(const Lineage *lineage, Key heir, Key ancestor);

/* Tells of an edit that no database knows of. */
void lineage_add_edit(Lineage *lineage, Key origin, int64_t time_ns);

/* Whether a header has been edited since, where the database with this origin was recorded. */
bool lineage_edited_since(const Lineage *lineage, Key origin, int64_t time_ns);

#endif
