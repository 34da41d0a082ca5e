/* SPDX-License-Identifier: MIT */
/* The layout of a database. doc/database.md explains it and the order of the writes.
 *
 *     | FileHeader | record | record | seat | slot ..... | gap | record | reserved
 *                                    ^ solid                            ^ written  ^ end
 *
 * Numbers are little-endian. Records start at multiples of 8 and, except for seats and slots, never
 * change. A gap is room that a writer reserved and has not filled, perhaps because it was killed.
 */
#ifndef BLKFLOW_FORMAT_FORMAT_H
#define BLKFLOW_FORMAT_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "a database is written only by little-endian machines"
#endif

#define DATABASE_MAGIC "\211BLKDB\r\n"

#define LARGEST_DATABASE (UINT64_C(16) << 30)

enum {
    DATABASE_VERSION = 2,
    BUCKET_COUNT = 97,
    RECENT_SEATS = 4,
    LOSS_COUNT = 16,
    RECORD_MARK = 0x6b6c42f5,
    RECORD_ALIGNMENT = 8,
    SLOT_HEADER_ALIGNMENT = 128, /* so that it lies in one page, and one write replaces it */
};

typedef struct {
    uint64_t half[2];
} Key;

/* An offset in its low LINK_BITS, and a check of it in the others (codec.h). One word, so that one
 * instruction changes both. No link is 0. */
typedef uint64_t Link;

enum {
    LINK_BITS = 40
};

/* Writers map this, and change each word by an atomic instruction. */
typedef struct {
    char magic[8];
    uint32_t version; /* magic and version keep their places in every version */
    uint32_t reserved;
    Link end;     /* of the room that has been reserved; 0 until all other links are set */
    Link written; /* the file is at least this long */
    Link solid;   /* there is no gap before this */
    /* Chains of records, newest first. Each finished record after `solid` is in one, or in that of
     * a seat. */
    Link seats, commands, runs;
    Link buckets[BUCKET_COUNT]; /* the other kinds, by key */
    /* Seats at which the search for a free one starts. */
    Link clock_hand, recent[RECENT_SEATS];
    uint64_t activity; /* rises by ACTIVITY_STEP with each writer; may have ACTIVITY_RETIRED */
    uint64_t losses[LOSS_COUNT]; /* see loss_word; 0 where free */
    uint64_t last;               /* 0; it is written to give a new file its length */
} FileHeader;

enum {
    ACTIVITY_RETIRED = 1, /* another file is taking this one's name */
    ACTIVITY_STEP = 2
};

/* The header of version 1, whose records are those of today's. It had no gaps and no seats. */
typedef struct {
    char magic[8];
    uint32_t version, reserved;
    uint64_t end;
    uint64_t chains[124];
    uint64_t check;
} FileHeader1;

typedef enum {
    RECORD_NONE,
    RECORD_UNIT,     /* a note's descriptor, with its four distances set to zero */
    RECORD_MODULE,   /* ModuleHeader, a Placement for each unit, build id, path */
    RECORD_BASELINE, /* sparse words; the key is the module's */
    RECORD_RUN,      /* RunHeader, program, test, outer test */
    RECORD_PART,     /* PartHeader, sparse words; the key is the run's */
    RECORD_COMMAND,  /* CommandHeader, then test, directory and arguments, each ended by a NUL */
    RECORD_SLOT,     /* padding, SlotHeader, padding, pages */
    RECORD_BOUNDARY, /* BoundaryHeader, test, samples; the key is the run's */
    RECORD_SEAT,     /* padding, then pages that start with a Seat */
    RECORD_LOSS,     /* one of FileHeader.losses that belongs to no command in the file */
    /* tools/data/database/context.h has these. */
    RECORD_CONTEXT = 16, /* ContextHeader; the key is the command's */
    RECORD_COMPILED,     /* CompiledHeader, a key and a byte for each unit, path, problem */
    RECORD_SEARCHED,     /* empty; the key stands for a search that need not be made again */
    /* And tools/data/database/lineage.h these. */
    RECORD_DESCENT, /* Descent */
    /* And tools/data/database/footprint.h these. */
    RECORD_FOOTPRINT, /* facts; the key is the command's */
    RECORD_DETAIL,    /* bytes that facts refer to; the key is their digest */
    RECORD_DIGEST,    /* what was found in a file; the key stands for its inode and times */
} RecordKind;

typedef struct {
    uint32_t mark; /* RECORD_MARK */
    uint32_t kind; /* RecordKind */
    uint64_t size; /* of the payload, which follows */
    uint64_t next; /* in its chain, or 0 */
    Key key;
    uint64_t payload_check; /* 0 for a seat or slot */
    uint64_t check;         /* of the fields above and the record's offset */
} RecordHeader;

/* Each header of a payload starts with its own size, so that fields can be added. */

/* One with no units stands for a table of links: each word that is not 0 is one (coupling.h).
 * If it has a build id too, it is the cache before those tables, and its words mean nothing. */
typedef struct {
    uint32_t header_size;
    uint32_t unit_count;
    uint32_t build_id_size;
    uint32_t path_size;
    uint64_t size; /* of the pages that hold its counters and flags */
} ModuleHeader;

typedef struct {
    Key unit;
    uint64_t counters; /* offsets into the module's pages */
    uint64_t flags;
} Placement;

typedef enum {
    MARK_FINISHED = 1,  /* the process called exit */
    MARK_THREADED = 2,  /* it started a thread */
    MARK_UNWATCHED = 4, /* it may have started one unnoticed */
    MARK_SHARED = 8,    /* a child counted in the same slots */
    MARK_SNAPSHOT = 16, /* the record was copied from a process that still ran */
    MARK_INNER = 32,    /* its test is one of those inside a process */
    MARK_OUTSIDE = 64,  /* it is what a process with such tests counted in none of them */
    MARK_DRIVEN = 128,  /* its test was begun from outside the command that it ran under */
    MARK_APART = 256,   /* no two of its threads have had the same area at once */
} RunMark;

typedef enum {
    VERDICT_NONE,
    VERDICT_PASSED,
    VERDICT_FAILED,
    VERDICT_SKIPPED,
} TestVerdict;

typedef struct {
    uint32_t header_size;
    uint32_t program_size;
    uint32_t test_size; /* 0 if no test was named */
    uint32_t pid;       /* 0 if it has not begun */
    uint32_t marks;     /* RunMark bits */
    uint32_t part_count;
    uint32_t signal;
    uint32_t thread_count; /* of those that asked for a ring, whether or not they still have one */
    int64_t start_ns;
    int64_t duration_ns; /* -1 if unknown */
    Key fault_module;    /* zero if none */
    uint64_t fault_address;
    Key command;         /* the `blkflow run` that it ran under; zero if none */
    Key process;         /* the key of its first recorded ancestor; zero stands for its own */
    uint32_t generation; /* of two copies of a run, the one with the higher holds */
    uint32_t outer_size; /* 0 if there is no outer test, or it has no name */
    uint32_t verdict;    /* TestVerdict, of an inner test */
    uint32_t stage;      /* if it was cut from a process: the boundaries that it reflects; else 0 */
    uint64_t last_boundary; /* the offset of that record, or 0 */
} RunHeader;

typedef enum {
    PART_COUNTS = 1, /* the pages of one module in one area, from one time that it was loaded */
    PART_RING,       /* in a slot: the steps of one thread (rt/common/ring.h) */
    PART_TRACE,      /* what that becomes in a record */
} PartKind;

typedef struct {
    uint32_t header_size;
    uint32_t kind;       /* PartKind */
    uint32_t index;      /* within the run, from 0 */
    uint32_t first_stop; /* the number in the run of the module's first stop; 0 if not traced */
    Key module;
    int64_t loaded_ns; /* when the process, or the ancestor that it was forked from, loaded it */
    uint64_t baseline; /* the payload_check of the baseline to XOR the words with, or 0 */
} PartHeader;

typedef enum {
    BOUNDARY_RELATIVE = 1, /* its counters are what was added since the previous one */
    BOUNDARY_MARKED = 2,   /* another process set it */
    BOUNDARY_FOREIGN = 4,  /* and that did not run under the same command */
} BoundaryTrait;

/* The moment at which an inner test ends, or begins, or both. */
typedef struct {
    uint32_t header_size;
    uint32_t test_size;  /* of the test that begins; 0 if none does */
    uint32_t verdict;    /* TestVerdict, of the test that ends */
    uint32_t traits;     /* BoundaryTrait bits */
    uint32_t part_count; /* of the run, at that moment */
    uint32_t reserved;
    uint64_t previous; /* the run's last_boundary until then */
    int64_t time_ns;
} BoundaryHeader;

/* A boundary has a sample for each module that is loaded. Sparse words follow. */
typedef struct {
    uint32_t part; /* its index */
    uint32_t size;
} SampleHeader;

enum {
    LONGEST_INNER_NAME = 4095
};

/* The variable in which a process with inner tests tells the programs that it starts where they
 * belong: RunHeader.process in hexadecimal, and then the name of the test, if there is one. */
#define INNER_VARIABLE "BLKFLOW_INNER"

typedef enum {
    INPUT_UNKNOWN,
    INPUT_NONE,   /* closed, /dev/null or a terminal */
    INPUT_FILE,   /* a regular file with a name */
    INPUT_STREAM, /* a pipe, a socket, or anything else that cannot be read again */
} InputKind;

typedef enum {
    OPTION_NAMES_TESTS = 1,
    OPTION_KEEPS_OUTPUT = 2,
    OPTION_IS_PREPARED = 4, /* its harness runs something else first */
    OPTION_IS_JUDGED = 8,   /* its harness gives the verdict, and not by the exit status alone */
    OPTION_ADDS = 16,       /* to the earlier runs of its test, instead of replacing them */
    OPTION_IS_OPEN = 32,    /* it has only begun; a second record follows at its end */
} CommandOption;

typedef struct {
    uint32_t header_size;
    int32_t exit_status;
    uint32_t signal;
    uint32_t timed_out;
    int64_t start_ns;
    int64_t duration_ns;
    int64_t timeout_ns; /* 0 if none */
    uint64_t input_offset;
    uint32_t input;       /* InputKind */
    uint32_t input_size;  /* of the input's path, with which the header ends */
    uint32_t options;     /* CommandOption bits */
    uint32_t output_size; /* of the kept output, which stands before that path */
    uint32_t kept_size;   /* of the kept variables before that: strings, NAME or NAME=VALUE */
    int32_t loss;         /* the Problem by which one of its runs was lost, or 0 */
    /* This has a meaning only with OPTION_IS_OPEN. Version 1 has neither. */
    uint64_t lifeline; /* of the process that waits for its end */
} CommandHeader;

/* The variable in which `blkflow run` passes the key of its command: its bytes, in hexadecimal. */
#define COMMAND_VARIABLE "BLKFLOW_COMMAND"

/* A loss: the Problem in the low 16 bits, and the rest from the key of the command, if any. */
static inline uint64_t loss_word(Key command, int problem)
{
    return (command.half[0] & ~(uint64_t)UINT16_MAX) | (uint16_t)problem;
}

static inline int loss_problem(uint64_t word)
{
    return (int16_t)word;
}

#define SEAT_EMPTY UINT64_C(0x7974706d65746100)

/* The place of one process at a time. The payload of its run's record follows. */
typedef struct {
    uint64_t owner;  /* the Lifeline of whoever may write here and to the slots; 0 if nobody */
    uint64_t state;  /* SEAT_EMPTY, or else seat_check of the run that it holds */
    Link slots;      /* their chain */
    uint64_t tenant; /* the Lifeline of the run's process */
    Key run;
    uint32_t size;     /* of the payload */
    uint32_t visitors; /* how many others have it mapped to set a boundary */
    uint32_t reserved;
    uint32_t mutex_start;    /* musl's has a word before its futex */
    uint32_t exit_mutex[16]; /* a robust mutex that the tenant holds; the first word is its futex */
} Seat;

/* Pages that a process has mapped, or that wait for one. */
typedef struct {
    uint32_t holds; /* the record that they will become: RECORD_PART or RECORD_NONE; in version 1,
                       also RECORD_RUN */
    uint32_t reserved;
    uint64_t pages; /* their offset in the file; they reach to the end of the record */
    uint64_t size;  /* how many bytes are in use */
    Key run;
    PartHeader part;
    uint64_t check;
} SlotHeader;

_Static_assert(sizeof(FileHeader) == 1024, "the file header has no padding");
_Static_assert(sizeof(FileHeader1) == sizeof(FileHeader), "one write upgrades the header");
_Static_assert(sizeof(RecordHeader) == 56 && sizeof(ModuleHeader) == 24 &&
                   sizeof(RunHeader) == 128 && sizeof(BoundaryHeader) == 40 &&
                   sizeof(Seat) == 128 && sizeof(SlotHeader) == 96,
               "what a runtime writes is the same for every target");
_Static_assert(sizeof(SlotHeader) <= SLOT_HEADER_ALIGNMENT, "a slot header lies in one page");

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static inline uint64_t slot_header_offset(uint64_t record)
{
    return round_up(record + sizeof(RecordHeader), SLOT_HEADER_ALIGNMENT);
}

/* Its pages end its record, and their size is a power of two above half of the record's. */
static inline uint64_t seat_size(const RecordHeader *record)
{
    return record->size ? UINT64_C(1) << (63 - __builtin_clzll(record->size)) : 0;
}

static inline uint64_t seat_offset(uint64_t offset, const RecordHeader *record)
{
    return offset + sizeof *record + record->size - seat_size(record);
}

static inline int same_key(Key a, Key b)
{
    return a.half[0] == b.half[0] && a.half[1] == b.half[1];
}

#endif
