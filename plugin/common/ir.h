/* The intermediate representation (IR): what a function computes on the way to its probes, as
 * three-address code. The solver reasons on it. It has too many behaviours, never too few: all
 * that it does not model is an unknown value.
 *
 * TAG_IR holds a size and a zlib stream of that many bytes, which only the solver inflates. For
 * each function that GCC compiled from a FUNCTION, they have that one's index, a text with the code
 * and a text with the names. Fields are as in table.h, and `signed` is a number folded by zigzag.
 *
 *     code     IrTrait bits, number of states, list of look-ups, a count and that many parameters
 *              (operands), then instructions to its end. One from IR_GOTO on ends a block.
 *     type     IrKind + 8 * (bytes, or else 8 + bits)
 *     operand  IrOperandCode, and what that says
 *     object   its number; a new one has the next number, and IrObjectTrait bits follow
 *     place    index? of an object (then as `object`), operand, signed offset and size in bits
 *     edge     signed distance of its target from the next block
 *
 * The names are no part of the meaning, so code that has only moved stays the same. They come in
 * the order of what they name: a text for each new named variable and object and each parameter
 * that is neither, and after that of a parameter a count and that many enumerators (text, signed);
 * the member's text for each load and store; and for each store and each assignment to a named
 * variable 1 + its line less that of the function, or 0.
 */
#ifndef BLKFLOW_COMMON_IR_H
#define BLKFLOW_COMMON_IR_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_IR_BITS = 64
};

typedef enum {
    /* Control or values can change in ways that the code does not show, as by longjmp, so it is
     * good for no proof and no input. */
    IR_INCOMPLETE = 1,
} IrTrait;

typedef enum {
    IR_UNSIGNED,
    IR_SIGNED, /* an overflow gives an unknown value */
    IR_WRAPPING,
    IR_POINTER,
    IR_REFERENCE, /* a pointer that a test must not make null */
    IR_REAL,      /* only of a parameter, whose value is not followed */
    IR_KIND_COUNT
} IrKind;

typedef struct {
    uint8_t bits; /* 0 for a type that is not modelled */
    uint8_t kind; /* IrKind */
} IrType;

typedef enum {
    IR_CODE_UNKNOWN,       /* type */
    IR_CODE_CONSTANT,      /* type, signed */
    IR_CODE_ADDRESS,       /* type, object */
    IR_CODE_NEW_TEMPORARY, /* type */
    IR_CODE_NEW_NAMED,     /* type */
    IR_CODE_VARIABLE, /* plus 2n for the nth temporary before the latest, or 2n + 1 for named n */
} IrOperandCode;

typedef enum {
    IR_UNKNOWN,
    IR_CONSTANT,
    IR_ADDRESS,
    IR_VARIABLE,
} IrOperandKind;

typedef struct {
    IrOperandKind kind;
    IrType type;
    int64_t number; /* the constant, or the index of the object or variable */
} IrOperand;

typedef enum {
    IR_PRIVATE = 1,  /* only a store that names it changes it */
    IR_INPUT = 2,    /* a test can give it a value before the call */
    IR_NULLABLE = 4, /* its address may be null */
    IR_NUMBER = 8,   /* it is a parameter of an arithmetic type */
} IrObjectTrait;

typedef enum {
    /* target, left */
    IR_COPY, /* with C's conversion */
    IR_NEGATE,
    IR_COMPLEMENT,
    /* target, left, right. Comparisons go by the type of `left`. */
    IR_ADD,
    IR_SUBTRACT,
    IR_MULTIPLY,
    IR_DIVIDE,
    IR_REMAINDER,
    IR_SHIFT_LEFT,
    IR_SHIFT_RIGHT,
    IR_AND,
    IR_OR,
    IR_XOR,
    IR_MINIMUM,
    IR_MAXIMUM,
    IR_LESS,
    IR_AT_MOST,
    IR_EQUAL,
    IR_UNEQUAL,

    IR_LOAD,    /* target, place */
    IR_STORE,   /* place, right. A size of 0 reaches anywhere from its object or pointer. */
    IR_CLOBBER, /* all memory but private objects may change */

    /* What a run must keep to if it is to be advised. They are no assumption of a proof. */
    IR_DEREFERENCE, /* left: it is not null */
    IR_INDEX,       /* left, right: as unsigned numbers, the first is at most the second */

    /* The probes of plugin/core/flow.h: index? of a state, and the number as its signed distance
     * from that of the last instruction with this opcode. */
    IR_COUNT,
    IR_MARK,
    IR_SET_STATE,
    IR_ADD_TO_STATE,
    IR_LOOK_UP,
    IR_COPY_STATE,

    /* Those that take `left` start with it. All have a count and that many edges. */
    IR_GOTO,
    IR_IF,        /* left; the edge for true comes first */
    IR_SWITCH,    /* left; the default comes first, and each other edge has a signed low value less
                     the high one before it, and the distance to its own */
    IR_MAY_THROW, /* the edge without an exception comes first */
    IR_ANY,       /* one of the edges */
    IR_RETURN,
    IR_STOP, /* a call that does not return, or an exception that leaves */
    IR_UNREACHABLE,
    IR_OPCODE_COUNT
} IrOpcode;

typedef struct {
    int target; /* a block */
    int64_t low, high;
} IrEdge;

typedef struct {
    IrOpcode opcode;
    IrOperand target, left, right;
    /* A place lies `offset` bits after `left`, which is a pointer, or bytes into the object. */
    int object; /* or -1 */
    int64_t offset, size;
    int state, number; /* of a probe; the state may be -1 */
    int first_edge, edge_count;
    const char *member; /* as in "head.next" */
    int line;           /* as the names have it */
} IrInstruction;

typedef struct {
    const char *name;
    int64_t value;
} IrEnumerator;

static inline bool ir_has_target(IrOpcode opcode)
{
    return opcode <= IR_LOAD;
}

static inline bool ir_has_place(IrOpcode opcode)
{
    return opcode == IR_LOAD || opcode == IR_STORE;
}

static inline bool ir_has_left(IrOpcode opcode)
{
    return (opcode <= IR_INDEX && opcode != IR_CLOBBER) || opcode == IR_IF || opcode == IR_SWITCH;
}

static inline bool ir_has_right(IrOpcode opcode)
{
    return (opcode >= IR_ADD && opcode <= IR_UNEQUAL) || opcode == IR_STORE || opcode == IR_INDEX;
}

static inline bool ir_is_probe(IrOpcode opcode)
{
    return opcode >= IR_COUNT && opcode <= IR_COPY_STATE;
}

static inline bool ir_is_signed(IrType type)
{
    return type.kind == IR_SIGNED || type.kind == IR_WRAPPING;
}

static inline bool ir_is_pointer(IrType type)
{
    return type.kind == IR_POINTER || type.kind == IR_REFERENCE;
}

#endif
