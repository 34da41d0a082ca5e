/* The source files: one identity for each, where it is now, and whether the user asked for it. */
#ifndef BLKFLOW_UNITS_SOURCES_H
#define BLKFLOW_UNITS_SOURCES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t number;
    const char *text;
    uint32_t code, head_end; /* lines, as TAG_MARKED_LINE has them */
} MarkedLine;

typedef struct {
    uint32_t first, last;
} LineRange;

/* Whether one of `ranges`, which ascend and are apart, has a line of `range`. */
bool ranges_overlap(const GArray *ranges, LineRange range);

/* One content of one path. Programs that were built before and after an edit hold two. */
typedef struct SourceFile {
    char *path;      /* after --path-map; relative only if the compiler recorded it so */
    char *absolute;  /* the same, from the current directory */
    char *name;      /* for a terminal: relative if it lies under the current directory */
    uint64_t digest; /* 0 if the compiler could not read it */
    bool selected;   /* by --include and --exclude */
    unsigned age;    /* 0 for the newest version */
    struct SourceFile *next_version;
    guint index;          /* among the files of its Coverage */
    GArray *lines;        /* Site: those of all its functions, in order */
    GPtrArray *functions; /* Function: those with a record in it, in order */
    GArray *marked_lines; /* MarkedLine: those that may hold a marker, in order */
    GArray *exclusions;   /* Exclusion (tools/coverage/criteria/exclusions.h), or NULL */
    GArray *changes;      /* LineRange, in order; NULL without --diff */
} SourceFile;

/* Lists that end in NULL, or NULL. They must outlive the Sources. */
typedef struct {
    char **includes;
    char **excludes;
    char *directory; /* that the globs start from; NULL for the current one */
} SourceFilter;

/* A file has to pass both filters. */
typedef struct {
    SourceFilter typed, settled; /* from the command line, and from the settings file */
    char **path_maps;            /* OLD=NEW */
    const char *names_from; /* the directory that a `name` starts from; NULL for the current one */
} SourceOptions;

typedef struct Sources Sources;

Sources *sources_new(const SourceOptions *options);
void sources_free(Sources *sources);

/* The file that a compiler recorded under this path. A digest of 0 fits any version. */
SourceFile *sources_intern(Sources *sources, const char *recorded, uint64_t digest);

/* Whether a file at this path passes the filters. */
bool sources_select(const Sources *sources, const char *absolute);

/* Whether there is any filter. */
bool sources_are_filtered(const Sources *sources);

/* Whether an exclusion names the path or, if it is a directory, all that is in it. */
bool sources_exclude_tree(const Sources *sources, const char *absolute);

/* The same version of the same file as one from other Sources, or NULL. */
const SourceFile *sources_find(const Sources *sources, const SourceFile *other);

/* The `path` of each file, selected or not. */
const GPtrArray *sources_paths(const Sources *sources);

/* Whether the glob matches any file. It starts from `directory`, or the current one for NULL. */
bool sources_match(const Sources *sources, const char *glob, const char *directory);

/* To be called when all files are known. Versions rank in the order in which they were named,
 * but one that is on the disk now comes first. */
void sources_rank_versions(Sources *sources);

/* Orders by path, then newest first. */
int source_compare(const SourceFile *a, const SourceFile *b);

typedef enum {
    SOURCE_CURRENT,
    SOURCE_CHANGED,
    SOURCE_MISSING,
    SOURCE_UNKNOWN, /* it is there, but the compiler took no digest */
    SOURCE_TOO_LARGE,
} SourceState;

/* Compares what is at `path` with what was compiled. If that is current and `text` is not NULL,
 * it gets the content, for the caller to free. */
SourceState source_read(const SourceFile *file, const char *path, GBytes **text);

/* The same, but any other state than SOURCE_CURRENT is an error. */
GBytes *source_text(const SourceFile *file, const char *path, GError **error);

/* These two take a path as a compiler recorded it, and do not make the file a known one. The first
 * gives its absolute path here, for the caller to free. The second compares it with a digest, and
 * reads each file only once. */
char *sources_locate(const Sources *sources, const char *recorded);
SourceState sources_check(Sources *sources, const char *recorded, uint64_t digest);

#endif
