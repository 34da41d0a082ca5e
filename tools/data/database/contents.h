/* What a Database holds beyond database.h, for the files of this folder.
 *
 * Each public structure is the first member of a larger one here, which adds the record that it
 * came from. ByteViews point into the Database's copy of the file, or into its `memory`.
 */
#ifndef BLKFLOW_DATABASE_CONTENTS_H
#define BLKFLOW_DATABASE_CONTENTS_H

#include "rt/common/lifeline.h"
#include "rt/common/store.h"
#include "tools/base/cursor.h"
#include "tools/data/database/database.h"

#define DATABASE_ERROR g_quark_from_static_string("blkflow-database")

/* An intact record, or what a seat or slot in use would become. */
typedef struct {
    RecordKind kind;
    Key key;
    uint64_t offset;
    uint64_t check; /* of the payload */
    ByteView payload;
    const SlotHeader *slot; /* NULL unless the payload is the pages of this slot */
    bool held;              /* by a living process */
} Record;

typedef struct {
    StoredUnit public;
    const Record *record;
} UnitEntry;

/* The counters or the flags of one unit, within the pages of a module. */
typedef struct {
    uint64_t start, end; /* in bytes */
    guint unit;
    bool is_flags;
} Extent;

typedef struct {
    Module public;
    const Record *record;
    uint64_t size;
    GArray *extents; /* Extent, sorted; none is empty and none overlaps another */
} ModuleEntry;

static inline bool holds_links(const ModuleEntry *module)
{
    return module->public.units->len == 0;
}

static inline bool is_link_cache(const ModuleEntry *module)
{
    return holds_links(module) && g_bytes_get_size(module->public.build_id) > 0;
}

typedef struct {
    uint64_t index, value;
} Word;

enum {
    WORD = sizeof(uint64_t),
    KEPT_BASELINES = 32
};

/* The baselines that were needed last. Runs that follow each other tend to have the same. */
typedef struct {
    const uint8_t *sparse[KEPT_BASELINES];
    Word *words[KEPT_BASELINES];
    guint oldest;
} Decoded;

typedef struct {
    PartHeader header;
    const ModuleEntry *module; /* NULL for a kind of part that belongs to none */
    ByteView words, baseline;  /* sparse; the part is their XOR */
    Decoded *decoded;          /* its database's */
} Part;

typedef struct {
    Run public;
    const Record *record;
    RunHeader header;
    GArray *parts; /* Part, by index */
} RunEntry;

typedef struct {
    Command public;
    const Record *record;
    bool is_open;            /* its end is not recorded */
    const Record *footprint; /* may be NULL */
    GHashTable *details;     /* its database's */
} CommandEntry;

typedef struct {
    Database public;
    GBytes *file;
    GArray *records;    /* Record, in the order of the file; then those of seats and slots */
    GArray *boundaries; /* the same for that kind, which only the reader needs */
    GPtrArray *memory; /* for the sparse form of slots, and for runs that were cut from a process */
    GHashTable *details; /* Record, by key */
    Decoded decoded;
    Lifeline observer;
    bool is_in_use; /* a process has a seat in it */
} DatabaseEntry;

/* scan.c: fills in `file`, `records` and `boundaries` from the file open as `fd`. */
bool database_scan(DatabaseEntry *database, int fd, GError **error);

/* losses.c: gives each RECORD_LOSS to its command, or else to the database. */
void assign_losses(DatabaseEntry *database);

typedef struct {
    RunHeader header;
    ByteView program, test, outer;
} RunPayload;

/* Takes a RECORD_RUN's payload apart; false if its sizes do not fit. */
bool read_run_payload(ByteView bytes, RunPayload *payload);

/* write.c: `lifeline` counts only for one that is open. */
Problem store_put_command(Store *store, const Command *command, Problem loss, bool is_open,
                          uint64_t lifeline);

/* Like database_read, from a descriptor. */
Database *database_read_fd(const char *path, int fd, GError **error);

/* A copy that lives as long as the database. */
void *database_keep(DatabaseEntry *database, const void *bytes, size_t size);

/* Adds a warning that starts with the file's name. */
void database_warn(DatabaseEntry *database, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets an error that names the file and the cause, and returns false. */
bool database_fail(GError **error, const char *path, Problem problem);

/* A sum of all counts and steps of the run, which grows for as long as the process counts. */
typedef unsigned __int128 RunProgress;
RunProgress run_progress(const Run *run);

#endif
