/* The table format: what the plugin tells the tools about a unit. It is stored, compressed, in
 * the unit's note (rt/format/note.h), whose version covers it.
 *
 * A table is a list of records: tag, size in bytes, fields. Readers skip records with a tag they
 * do not know and fields past those they know, so both can be added within a version.
 *
 *     number   unsigned LEB128, up to 64 bits; so are tags, sizes and all fields not marked
 *     text     size, then bytes in the source's own encoding
 *     list     count, then that many numbers
 *     place    index into the function's files, line, column in bytes (0 if unknown)
 *     range    of lines: twice the distance of the first from the last of the range before it in
 *              a row (or from 0), plus 1 if the number of further lines follows
 *     index?   index + 1, or 0 for none
 *     macro    index? into the function's EXPANSIONS, for a place that a macro of the user's gave
 *     value    names a count: 0 is zero, 1..N are the function's N counters, and each SUM record
 *              defines the next one. No count is ever derived by subtraction.
 *
 * Records of one tag are indexed from 0 in the order in which they come, and refer only to
 * records before them.
 */
#ifndef BLKFLOW_COMMON_TABLE_H
#define BLKFLOW_COMMON_TABLE_H

typedef enum {
    /* Records of a unit. */

    /* text main source, text compiler, text language, Level. From version 2 on also text version
     * of blkflow, text options: those of the compiler that bear on the code and name no path. */
    TAG_UNIT = 1,
    /* text path, digest of the content (source_digest; 0 if the file could not be read).
     * The path is absolute and free of symlinks unless -ffile-prefix-map changed it. */
    TAG_FILE = 2,
    /* index? of its first counter in the unit's array (none: no code was emitted, all is zero),
     * index of its first flag, list of FILE indexes, text body, more FunctionTrait bits. If it is
     * not measured, whatever its body says: text reason, place. The body is a list of the records
     * below. It depends on nothing else in the unit, so equal copies have equal bytes. */
    TAG_FUNCTION = 3,
    /* cell, list of cells; a cell is 2n for the unit's counter n, and 2n + 1 for its flag n. The
     * first belongs to no function. Its count is added to each of the others, or sets it. All these
     * records come before the first FUNCTION. */
    TAG_SHARE = 4,
    /* FILE, line, text: a whole line of source that may hold a marker of an exclusion; those of one
     * file ascend. Then the line of the code that it is about, which is a later one if an excuse
     * stands alone, and the line of the first brace, semicolon or '#' from there. */
    TAG_MARKED_LINE = 5,
    /* identity, text name, SymbolTrait bits: a function or variable that CODE defines or names. The
     * identity is the same in every build and, unless it is SYMBOL_LOCAL, in every unit. */
    TAG_SYMBOL = 6,
    /* What GCC made of a definition, before all optimization: SYMBOL, CodeTrait bits,
     * fingerprint, list of the SYMBOLs that it names, index? of the FUNCTION whose probes it has
     * (which may come later). With such a function, its graph fills the rest of the record, from
     * its entry on:
     *
     *     vertex  VertexKind; for VERTEX_CODE a fingerprint of 32 bits, its line less that of the
     *             function and a list of SYMBOLs; then a count and that many exits
     *     exit    ExitLabel, then 2n for the vertex n after the next, or 2n + 1 for n before this
     */
    TAG_CODE = 7,
    /* As FILE, then 1 if a configure step wrote it: the main source and each header that is no
     * system header, with or without code. */
    TAG_DEPENDENCY = 8,
    /* A macro of the user's: 2n for FILE n or 2n + 1 for DEPENDENCY n, range of its #define. Its
     * uses fill the rest, for each file: FILE, a count and a row of that many ranges. A use reaches
     * from the name of the outermost macro to the end of its arguments, or from an #if to its
     * #endif. With no uses they are unknown, since the input was preprocessed. The line of an #if
     * or its kin is written as a macro too, with one use up to its #endif. */
    TAG_MACRO = 9,
    /* DEPENDENCY, then a row of ranges to the end of the record: its lines of code that the
     * preprocessor skipped, or that a #line gave to another file. Each dependency has one. Lines
     * that no configuration compiles, as under `#if 0`, are not among them. */
    TAG_SKIPPED = 10,
    /* FUNCTION, flag of the unit, text reason. If a run has set the flag, the function's counts
     * cannot be trusted, and it is not measured. */
    TAG_DOUBT = 11,
    /* What the CODE before it does beyond reading the SYMBOLs that it names; each has one. Rows
     * fill it: vertex less that of the row before (0 without a graph), EffectTrait bits, index? of
     * the SYMBOL. */
    TAG_EFFECTS = 12,
    /* Fingerprints of 32 bits for the CODE before it, which are blind to where its statements hold
     * the number of their own line. Rows fill it: vertex (0 without a graph), fingerprint. Other
     * vertices hold no such number. */
    TAG_LINELESS = 13,
    /* From version 2 on: stands for all records after those that name the files, in the form of
     * columns.h. It is the last. */
    TAG_COLUMNS = 14,
    /* What the functions compute, for the solver; see ir.h. */
    TAG_IR = 15,
    /* A place in the definition of a macro, by way of the macros that led there: index? of the
     * EXPANSION in which the macro is used, text macro, text name of its file, line, column. */
    TAG_EXPANSION = 38,
    /* For the FUNCTION after it: a list of the EXPANSIONs that its records name. */
    TAG_EXPANSIONS = 39,
    /* At level=program, a global or static variable that the unit defines: key, text name, FILE,
     * line, column, 1 if other units can name it. A key is a digest that stands for the same thing
     * in all units. */
    TAG_GLOBAL = 42,
    /* Likewise, to the end of the record: the keys of the functions whose address it takes. */
    TAG_TAKEN = 43,

    /* Records of a function's body. */

    /* text name, text readable name, text class, FunctionTrait bits, place of the name, place of
     * the closing brace, counters, flags, value of calls, Measure bits, digest of the tokens
     * after macro expansion, a count and that many texts: the class's bases. Then how many other
     * functions of the unit came before it that name and place do not tell from it, and a digest
     * of its text (plugin/tree/text_digest.h). It comes first. */
    TAG_HEAD = 16,
    /* list of values */
    TAG_SUM = 17,
    /* place, last line, value, Trait bits, macro. Node 0 is the entry. */
    TAG_NODE = 18,
    /* place, value, node, Trait bits, BLOCK (0, the entry, if it lies in no segment), last line
     * (of its head, if it has a body), fingerprint: a digest of the text with which it starts,
     * times OPENING_COUNT, plus its Opening; macro */
    TAG_STATEMENT = 19,
    /* BlockKind, place, last line, value, Trait bits, macro */
    TAG_BLOCK = 20,
    /* text label ("true", "false", "case 3", "default"), place, value, Trait bits, macro, text:
     * the label as it is written, or empty if that is the same */
    TAG_OUTCOME = 21,
    /* DecisionKind, place, text, first OUTCOME, number of outcomes, Trait bits, macro.
     * Each outcome is a branch. There are none if constants settle the decision. */
    TAG_DECISION = 22,
    /* decision, place, text, value of evaluations begun, OUTCOME for true (false is the next one),
     * Successor if true, Successor if false, Trait bits, macro. A decision's conditions come in a
     * row, in the order of evaluation. */
    TAG_CONDITION = 23,
    /* node from, node to, index? of the OUTCOME that takes it, value, Trait bits */
    TAG_EDGE = 24,
    /* text name, VariableKind */
    TAG_VARIABLE = 25,
    /* variable, place, node, Trait bits, macro */
    TAG_DEF = 26,
    /* variable, place, node, UseKind, macro */
    TAG_USE = 27,
    /* DEF, USE, index? of the OUTCOME (p-uses only), Evidence, its number */
    TAG_PAIR = 28,
    /* text callee (empty through a pointer), place, node, value, Trait bits, macro */
    TAG_CALL = 29,
    /* decision, then a count and that many times: Evidence, its number. There is one for each way
     * of evaluating the decision, in the order of a search from its first condition that takes
     * true before false. A decision with outcomes and conditions has this record unless it has
     * more than MOST_EVALUATIONS, or a SUCCESSOR_UNKNOWN. */
    TAG_EVALUATIONS = 30,
    /* For a decision with too many evaluations: decision, first flag. Each condition has three
     * flags: one with no meaning, then whether it was true, and false, without being masked. */
    TAG_UNMASKED = 31,
    /* index? of the STEP before it (none: it starts a path), node. Paths share their starts. */
    TAG_STEP = 32,
    /* PathKind, its last STEP, index? of its PAIR (du-paths only), first flag, number of flags.
     * It is covered if any of these is set. A path is a row of live nodes, so the EDGEs that lead
     * from one of them to the next are all alike to it. A du-path leads from the node of the
     * definition to that of the use, and is one node if the use stands after it in the same. */
    TAG_PATH = 33,
    /* text reason. No run can cover the BLOCK, PAIR or PATH just before this record. */
    TAG_INFEASIBLE = 34,
    /* AnomalyKind, variable, place */
    TAG_ANOMALY = 35,
    /* An edge between blocks: BLOCK from, BLOCK to, index? of the OUTCOME that takes it, value */
    TAG_TRANSFER = 36,
    /* Ties the records to the slots of CODE. A list with value + 1, or 0, for each slot. For the
     * BLOCKs, DECISIONs, DEFs and USEs, a list each of their anchors: a slot from which no other
     * lies on the way to the record or, for the end of a loop, to its test. Last, a digest of all
     * that gives the counters and flags their meaning. */
    TAG_ANCHORS = 37,
    /* At level=program, a source or a sink (rt/format/coupling.h): EndKind, id, place, text name,
     * key, detail, rank, Trait bits, macro. Records that agree in kind, place, name and rank are
     * one end, which so has several keys or ids. */
    TAG_END = 40,
    /* Likewise, to the end of the record: the keys of the members that it loads. */
    TAG_LOADED = 41,
    /* Truths that are joined with & or |: place, text, macro */
    TAG_BITWISE = 44,
    /* text: its name as an instance of a template. It comes last, and is all that tells the bodies
     * of equal instances apart. */
    TAG_INSTANCE = 45,
} Tag;

/* What the key and the detail of an END are. Ends fit together by their keys. */
typedef enum {
    /* The function itself, as the source of a link to each call through a pointer that reached it.
     */
    END_FUNCTION, /* its name */
    END_POINTED,  /* its type; the key of its name */
    END_OVERRIDE, /* its signature in its own class, or in a base of that */

    END_CALL,      /* a sink; the key of one of the above, and CallTrait bits */
    END_ARGUMENT,  /* a last definition; the id of its CALL, and its position there */
    END_PARAMETER, /* a first use; none, and its position */
    END_RESULT,    /* a last definition of what the function returns */

    /* That of a GLOBAL, and the bit_range of the part. A definition has further records, with the
     * complement of the key, for the ranges in which it is still the latest at a call or the exit.
     */
    END_DEFINITION,
    END_USE,

    /* That of the member, or 0 for a load of something else; MemberTrait bits. The members of a
     * union have the union's key, but for a second record of the store, with MEMBER_NAMED. */
    END_STORE,
    END_LOAD,
    END_KIND_COUNT
} EndKind;

typedef enum {
    CALL_USES_RESULT = 1,
    CALL_POINTER = 2,
    CALL_VIRTUAL = 4,
} CallTrait;

typedef enum {
    MEMBER_NARROW = 1, /* a scalar of under 64 bits, for which shadow memory may give a wrong id */
    MEMBER_NAMED = 2,  /* this is the key that LOADED goes by */
} MemberTrait;

/* The first word of a statement. */
typedef enum {
    OPENING_UNKNOWN, /* the text could not be read */
    OPENING_PLAIN,
    OPENING_CONTROL, /* it has a body */
    OPENING_JUMP,
    OPENING_COUNT
} Opening;

typedef enum {
    SYMBOL_LOCAL = 1,
    SYMBOL_DATA = 2,
    SYMBOL_WRITABLE = 4,
    SYMBOL_SYSTEM = 8,     /* GCC or a system header declares it */
    SYMBOL_RUNTIME = 16,   /* of the C++ library, and not for files or the process's handlers */
    SYMBOL_FRAMEWORK = 32, /* of a test framework, or of blkflow's headers */
} SymbolTrait;

typedef enum {
    /* With a SYMBOL. */
    EFFECT_STORE = 1,   /* also through a pointer to it that is not to const */
    EFFECT_ADDRESS = 2, /* is taken, of a variable or a function */
    /* Such a pointer is loaded from the SYMBOL, or from a variable without one. */
    EFFECT_CONST_POINTER = 4,
    EFFECT_MUTABLE_POINTER = 8, /* also one that leads to such a pointer, or to a `mutable` */
    /* Without a SYMBOL. */
    EFFECT_FRAME = 16,   /* it may change a local variable, or what that points to */
    EFFECT_FIXTURE = 32, /* it uses a parameter of type `void **` */
    EFFECT_INDIRECT_CALL = 64,
} EffectTrait;

typedef enum {
    CODE_ROOT = 1,     /* it has an effect though nothing names it, as a constructor has */
    CODE_EXPORTED = 2, /* code that was compiled without the plugin can name it */
    CODE_WEAK = 4,
} CodeTrait;

typedef enum {
    VERTEX_CODE, /* statements with no slot, branch or join among them */
    VERTEX_EMPTY,
    VERTEX_SLOT, /* plus its number: a place for probes */
} VertexKind;

typedef enum {
    EXIT_FALLTHROUGH, /* also that of a false test */
    EXIT_TRUE,
    EXIT_THROW,
    EXIT_DEFAULT,
    EXIT_NAMED, /* plus a digest of the case or label */
} ExitLabel;

typedef enum {
    LEVEL_BLOCKS,
    LEVEL_FLOW,
    LEVEL_PATHS,
} Level;

/* What was measured in a function. A bit is clear when the level is too low or a limit was hit. */
typedef enum {
    MEASURE_BLOCKS = 1,   /* all records but those below */
    MEASURE_PAIRS = 2,    /* VARIABLE, DEF, USE and PAIR */
    MEASURE_MASKING = 4,  /* each decision has EVALUATIONS or UNMASKED, if it can affect anything */
    MEASURE_DU_PATHS = 8, /* the PATHs of each kind */
    MEASURE_PRIME_PATHS = 16,
    MEASURE_ALL_PATHS = 32,
    MEASURE_EVALUATIONS = 64,    /* as MEASURE_MASKING, and none has UNMASKED */
    MEASURE_ANOMALIES = 128,     /* ANOMALY */
    MEASURE_CALLS = 256,         /* each CALL has its traits, which those of version 1 lack */
    MEASURE_TARGETS = 1 << 9,    /* the ENDs up to END_CALL */
    MEASURE_CALL_USES = 1 << 10, /* those up to END_RESULT */
    MEASURE_GLOBALS = 1 << 11,   /* END_DEFINITION and END_USE */
    MEASURE_MEMBERS = 1 << 12,   /* END_STORE, END_LOAD and LOADED */
    MEASURE_PROGRAM = MEASURE_TARGETS | MEASURE_CALL_USES | MEASURE_GLOBALS | MEASURE_MEMBERS,
} Measure;

enum {
    MOST_EVALUATIONS = 4096
};

typedef enum {
    FUNCTION_STATIC = 1,
    FUNCTION_INLINE = 2,
    FUNCTION_NESTED = 4,
    /* Set at LEVEL_PATHS only. */
    FUNCTION_LOOPS = 8,           /* it has infinitely many paths */
    FUNCTION_TOO_MANY_PATHS = 16, /* of some kind, which is not measured */
    FUNCTION_UNTRACEABLE = 32,    /* control can move in it without a probe; no path is measured */
    /* C++ */
    FUNCTION_VIRTUAL = 1 << 6,
    FUNCTION_CONSTRUCTOR = 1 << 7,
    FUNCTION_DESTRUCTOR = 1 << 8,
    FUNCTION_OPERATOR = 1 << 9,
    FUNCTION_TEMPLATE = 1 << 10,
    FUNCTION_LAMBDA = 1 << 11,
    FUNCTION_CONSTEXPR = 1 << 12,
    FUNCTION_NOT_COMPILED = 1 << 13, /* never instantiated, or only run by the compiler */
    /* No functions, but code that is listed like one. */
    FUNCTION_INITIALIZER = 1 << 14, /* a decision outside the bodies; only its conditions count */
    FUNCTION_ARM = 1 << 15,         /* of an `if constexpr`; a head alone, and NOT_COMPILED */
    FUNCTION_TAKEN = 1 << 16,       /* an arm that an instance has, which is then not listed */
    /* Its body is only for inlining, as with C's `inline` or an `extern template`. */
    FUNCTION_EXTERNAL = 1 << 17,
    FUNCTION_CALLED_ELSEWHERE = 1 << 18, /* and not all calls of it were inlined */
} FunctionTrait;

typedef enum {
    TRAIT_DEAD = 1, /* no path from the entry leads here; still a requirement */
    TRAIT_IMPLICIT =
        2, /* an EDGE or CALL that is no requirement; a DEF made by the function's entry */
    TRAIT_UNREACHABLE = 4, /* infeasible, for this reason: */
} Trait;

#define UNREACHABLE_REASON "it leads only to __builtin_unreachable"

typedef enum {
    /* sc0 */
    BLOCK_ENTRY,
    BLOCK_EXIT,
    BLOCK_DECISION,
    BLOCK_JUNCTION,
    BLOCK_END,
    BLOCK_SEGMENT,
    /* sc1: the base invisible segments, placed at their statement's keyword */
    BLOCK_NO_ELSE,
    BLOCK_NO_DEFAULT,
    BLOCK_HIGH_END,
    BLOCK_DO_REPEATS,
    /* sc1+ */
    BLOCK_LOW_END,
    BLOCK_KIND_COUNT
} BlockKind;

typedef enum {
    DECISION_IF,
    DECISION_WHILE,
    DECISION_FOR,
    DECISION_DO,
    DECISION_TERNARY,
    DECISION_EXPRESSION, /* && or || anywhere else */
    DECISION_SWITCH,     /* has no conditions */
    DECISION_KIND_COUNT
} DecisionKind;

/* Where evaluation goes after a condition: SUCCESSOR_CONDITION + n is the decision's nth. */
typedef enum {
    SUCCESSOR_FALSE,
    SUCCESSOR_TRUE,
    SUCCESSOR_UNKNOWN, /* through a test that is no condition, as of __builtin_constant_p */
    SUCCESSOR_CONDITION,
} Successor;

typedef enum {
    VARIABLE_PARAMETER,
    VARIABLE_LOCAL,
    VARIABLE_OUTSIDE, /* a global, a static, or a local of an enclosing function */
    VARIABLE_MEMBER,
} VariableKind;

typedef enum {
    USE_C,
    USE_P,
} UseKind;

typedef enum {
    PATH_DU,
    PATH_PRIME,
    PATH_WHOLE, /* from the entry to the exit */
    PATH_KIND_COUNT
} PathKind;

typedef enum {
    ANOMALY_NEVER_DEFINED, /* a read that no definition reaches */
    ANOMALY_MAYBE_DEFINED, /* a read that some path reaches with no definition */
    ANOMALY_NEVER_USED,    /* a definition that reaches no read */
    ANOMALY_BITWISE,       /* has a record of its own */
    ANOMALY_KIND_COUNT
} AnomalyKind;

/* What shows that a pair or an evaluation was covered. */
typedef enum {
    EVIDENCE_VALUE, /* this value is not zero */
    EVIDENCE_FLAG,  /* this flag of the function is set */
} Evidence;

#endif
