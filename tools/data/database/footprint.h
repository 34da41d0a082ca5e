/* A command's footprint: all that it depended on, beside its code with probes, as a list of facts.
 * doc/database.md has the records. */
#ifndef BLKFLOW_DATABASE_FOOTPRINT_H
#define BLKFLOW_DATABASE_FOOTPRINT_H

#include "rt/common/store.h"
#include "tools/data/database/database.h"

/* Databases store these numbers. */
typedef enum {
    FACT_SCOPE, /* only in the packed form */
    /* The text is an absolute path, in which only the last name can be a symbolic link. The digest
     * is as tools/data/files/digest.h makes it. */
    FACT_PRESENCE,
    FACT_STATUS, /* it saw the size and times, for which the content stands */
    FACT_CONTENT,
    FACT_PROGRAM, /* it ran or loaded it; the detail is the image of one with probes */
    FACT_RUNPATH,
    FACT_LINK,
    FACT_LISTING, /* the detail has a FACT_NAME for each entry */
    FACT_MADE,    /* it wrote the file and left it; no digest */
    /* tools/data/files/variables.h has these. */
    FACT_SEARCH,   /* a program's name, and a digest of the path that PATH led to */
    FACT_ASKED,    /* the name of a variable that it asked for */
    FACT_AMBIENT,  /* the detail has a FACT_VARIABLE for each that its parent started with */
    FACT_VARIABLE, /* a name and a digest, where its own differ from those */
    /* Texts alone. */
    FACT_NAME,
    FACT_GAP,      /* why the footprint is not whole, as in "uses io_uring" */
    FACT_AFTER,    /* the scope whose files it read; empty for none */
    FACT_DATABASE, /* the path that it was recorded in */
    FACT_HARNESS,  /* the directory of its harness; each FACT_OPTION is a word for that */
    FACT_OPTION,
    FACT_DEFINITION, /* of its test in that harness */
    FACT_KIND_COUNT
} FactKind;

typedef struct {
    FactKind kind;
    const char *scope; /* interned: its process's BLKFLOW_TEST, or NULL for the command's own */
    char *text;
    uint64_t digest;
    Key detail_key; /* zero if it has no detail */
    GBytes *detail; /* may be NULL while recording, if the database has it already */
} Fact;

/* Whether its digest is of the file that its text names. */
static inline bool is_of_file(const Fact *fact)
{
    return fact->kind >= FACT_PRESENCE && fact->kind <= FACT_LINK;
}

typedef GArray Facts; /* Fact; it owns their texts and details */

Facts *facts_new(void);
/* Appends one without a scope or detail. The result is good until the next is added. */
Fact *facts_add(Facts *facts, FactKind kind, const char *text, uint64_t digest);
Fact *facts_copy(Facts *facts, const Fact *fact);
/* Takes over `detail`, which may be NULL. */
void fact_set_detail(Fact *fact, GBytes *detail);

/* The first of this kind, or NULL, also for NULL. */
const Fact *facts_find(const Facts *facts, FactKind kind);

/* By their texts. */
void facts_sort(Facts *facts);

/* The packed form has only the keys of details. Unpacking gives NULL for damage, and for NULL. */
GBytes *facts_pack(const Facts *facts);
Facts *facts_unpack(GBytes *packed);

/* With their details. NULL if it has no footprint, or a damaged one. */
Facts *facts_of(const Command *command);

/* Appends them as a record of this kind, after the details that are new to the database. */
Problem store_put_facts(Store *store, RecordKind kind, Key key, const Facts *facts);

#endif
