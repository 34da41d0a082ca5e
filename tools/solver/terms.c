#include "tools/solver/terms.h"

#include <unistd.h>

#include "tools/base/messages.h"
#include "tools/solver/arithmetic.h"

/* Our terms are well-sorted, so this is a want of memory. */
static void give_up(Z3_context context, Z3_error_code code)
{
    complain("the solver failed: %s", z3.get_error_msg(context, code));
    _exit(STATUS_BAD_INPUT);
}

Terms *terms_new(void)
{
    Z3_config config = z3.mk_config();
    Z3_context context = z3.mk_context(config);
    z3.del_config(config);
    z3.set_error_handler(context, give_up);
    return g_memdup2(&(Terms){context, z3.mk_true(context), z3.mk_false(context), 0},
                     sizeof(Terms));
}

void terms_free(Terms *terms)
{
    z3.del_context(terms->context);
    g_free(terms);
}

static Term unknown(Terms *terms, Z3_sort sort)
{
    return z3.mk_const(terms->context, z3.mk_int_symbol(terms->context, terms->unknown_count++),
                       sort);
}

Term unknown_value(Terms *terms, guint bits)
{
    return unknown(terms, z3.mk_bv_sort(terms->context, bits));
}

Term unknown_truth(Terms *terms)
{
    return unknown(terms, z3.mk_bool_sort(terms->context));
}

Term number(const Terms *terms, guint bits, guint64 value)
{
    return z3.mk_unsigned_int64(terms->context, fit((IrType){bits, IR_UNSIGNED}, value),
                                z3.mk_bv_sort(terms->context, bits));
}

guint width_of(const Terms *terms, Term value)
{
    return z3.get_bv_sort_size(terms->context, z3.get_sort(terms->context, value));
}

static bool is_number(const Terms *terms, Term term, IrType type, uint64_t *value)
{
    if (!z3.is_numeral_ast(terms->context, term) ||
        !z3.get_numeral_uint64(terms->context, term, value))
        return false;
    *value = fit(type, *value);
    return true;
}

Term negation(const Terms *terms, Term truth)
{
    return truth == terms->yes  ? terms->no
           : truth == terms->no ? terms->yes
                                : z3.mk_not(terms->context, truth);
}

Term both(const Terms *terms, Term a, Term b)
{
    if (a == terms->no || b == terms->yes)
        return a;
    return a == terms->yes || b == terms->no ? b : z3.mk_and(terms->context, 2, (Term[]){a, b});
}

Term either(const Terms *terms, Term a, Term b)
{
    if (a == terms->yes || b == terms->no)
        return a;
    return a == terms->no || b == terms->yes ? b : z3.mk_or(terms->context, 2, (Term[]){a, b});
}

Term selection(const Terms *terms, Term truth, Term if_true, Term if_false)
{
    if (truth == terms->yes || if_true == if_false)
        return if_true;
    return truth == terms->no ? if_false : z3.mk_ite(terms->context, truth, if_true, if_false);
}

Term is_zero(const Terms *terms, Term value)
{
    uint64_t known;
    if (is_number(terms, value, (IrType){MOST_IR_BITS, IR_UNSIGNED}, &known))
        return known ? terms->no : terms->yes;
    return z3.mk_eq(terms->context, value, number(terms, width_of(terms, value), 0));
}

Term at_most(const Terms *terms, IrType type, Term left, Term right)
{
    uint64_t first, second;
    if (is_number(terms, left, type, &first) && is_number(terms, right, type, &second))
        return (ir_is_signed(type) ? (int64_t)first <= (int64_t)second : first <= second)
                   ? terms->yes
                   : terms->no;
    return (ir_is_signed(type) ? z3.mk_bvsle : z3.mk_bvule)(terms->context, left, right);
}

static Term resized(const Terms *terms, Term value, bool is_signed, guint bits)
{
    guint own = width_of(terms, value);
    if (bits <= own)
        return bits == own ? value : z3.mk_extract(terms->context, bits - 1, 0, value);
    return (is_signed ? z3.mk_sign_ext : z3.mk_zero_ext)(terms->context, bits - own, value);
}

Term converted(const Terms *terms, Term value, IrType from, guint bits)
{
    uint64_t known;
    return is_number(terms, value, from, &known) ? number(terms, bits, known)
                                                 : resized(terms, value, ir_is_signed(from), bits);
}

static Term comparison(const Terms *terms, IrOpcode opcode, IrType type, Term left, Term right)
{
    if (opcode == IR_LESS)
        return negation(terms, at_most(terms, type, right, left));
    if (opcode == IR_AT_MOST)
        return at_most(terms, type, left, right);
    Term equal = z3.mk_eq(terms->context, left, right);
    return opcode == IR_EQUAL ? equal : negation(terms, equal);
}

static Term wrapping_result(const Terms *terms, IrOpcode opcode, IrType type, Term left, Term right)
{
    Z3_context context = terms->context;
    bool is_signed = ir_is_signed(type);
    Term (*const binary[])(Z3_context, Term, Term) = {
        [IR_ADD] = z3.mk_bvadd,
        [IR_SUBTRACT] = z3.mk_bvsub,
        [IR_MULTIPLY] = z3.mk_bvmul,
        [IR_DIVIDE] = is_signed ? z3.mk_bvsdiv : z3.mk_bvudiv,
        [IR_REMAINDER] = is_signed ? z3.mk_bvsrem : z3.mk_bvurem,
        [IR_SHIFT_LEFT] = z3.mk_bvshl,
        [IR_SHIFT_RIGHT] = is_signed ? z3.mk_bvashr : z3.mk_bvlshr,
        [IR_AND] = z3.mk_bvand,
        [IR_OR] = z3.mk_bvor,
        [IR_XOR] = z3.mk_bvxor,
    };
    if (opcode < IR_ADD)
        return opcode == IR_COPY ? left
                                 : (opcode == IR_NEGATE ? z3.mk_bvneg : z3.mk_bvnot)(context, left);
    if (opcode <= IR_XOR)
        return binary[opcode](context, left, right);
    return selection(terms, at_most(terms, type, left, right), opcode == IR_MINIMUM ? left : right,
                     opcode == IR_MINIMUM ? right : left);
}

/* Whether the result in a wider type is another. A product with a constant has bounds instead,
 * which are far easier on the solver. */
static Term overflows(const Terms *terms, IrOpcode opcode, IrType type, Term left, Term right,
                      Term result)
{
    uint64_t factor;
    int64_t largest = INT64_MAX >> (MOST_IR_BITS - type.bits);
    if (opcode == IR_MULTIPLY && is_number(terms, right, type, &factor) && (int64_t)factor > 0)
        return negation(
            terms,
            both(terms,
                 at_most(terms, type, left, number(terms, type.bits, largest / (int64_t)factor)),
                 at_most(terms, type, number(terms, type.bits, (-largest - 1) / (int64_t)factor),
                         left)));
    guint bits = opcode == IR_MULTIPLY ? 2 * type.bits : type.bits + 1;
    Term wide = wrapping_result(terms, opcode, type, resized(terms, left, true, bits),
                                right ? resized(terms, right, true, bits) : NULL);
    return comparison(terms, IR_UNEQUAL, type, wide, resized(terms, result, true, bits));
}

static Term bad_division(const Terms *terms, IrType type, Term left, Term right)
{
    Term by_zero = is_zero(terms, right);
    uint64_t divisor;
    if (!ir_is_signed(type) || (is_number(terms, right, type, &divisor) && divisor != UINT64_MAX))
        return by_zero;
    Term least = number(terms, type.bits, UINT64_C(1) << (type.bits - 1));
    return either(
        terms, by_zero,
        both(terms, comparison(terms, IR_EQUAL, type, left, least),
             comparison(terms, IR_EQUAL, type, right, number(terms, type.bits, UINT64_MAX))));
}

Term operation_term(const Terms *terms, const IrInstruction *operation, Term left, Term right,
                    Term *undefined)
{
    const IrType count_type = {MOST_IR_BITS, IR_UNSIGNED};
    IrOpcode opcode = operation->opcode;
    IrType type = working_type(operation);
    guint bits = operation->target.type.bits;
    uint64_t first, second = 0, known = 0;
    *undefined = terms->no;
    if (is_number(terms, left, operation->left.type, &first) &&
        (!right || is_number(terms, right, operation->right.type, &second))) {
        *undefined = compute(operation, first, second, &known) ? terms->no : terms->yes;
        return number(terms, bits, known);
    }
    if (is_shift(opcode))
        *undefined = at_most(terms, count_type, number(terms, MOST_IR_BITS, type.bits),
                             converted(terms, right, operation->right.type, MOST_IR_BITS));
    left = converted(terms, left, operation->left.type, type.bits);
    right = right ? converted(terms, right, operation->right.type, type.bits) : NULL;
    if (is_comparison(opcode))
        return selection(terms, comparison(terms, opcode, type, left, right),
                         number(terms, bits, 1), number(terms, bits, 0));
    Term result = wrapping_result(terms, opcode, type, left, right);
    if (opcode == IR_DIVIDE || opcode == IR_REMAINDER)
        *undefined = bad_division(terms, type, left, right);
    else if (type.kind == IR_SIGNED &&
             (opcode == IR_NEGATE || (opcode >= IR_ADD && opcode <= IR_MULTIPLY)))
        *undefined = overflows(terms, opcode, type, left, right, result);
    return result;
}

guint64 circuit_cost(const Terms *terms, const IrInstruction *operation, Term left, Term right)
{
    enum { /* for each pair of bits */
        PRODUCT = 200,
        CHECKED_PRODUCT = 900,
        BY_CONSTANT = 150,
        QUOTIENT = 800
    };
    if (operation->opcode < IR_MULTIPLY || operation->opcode > IR_REMAINDER)
        return 0;
    IrType type = working_type(operation);
    uint64_t first, second, pairs = (uint64_t)type.bits * type.bits;
    bool knows_left = is_number(terms, left, type, &first);
    bool knows_right = is_number(terms, right, type, &second);
    if (operation->opcode == IR_MULTIPLY)
        return knows_left || knows_right
                   ? 0
                   : pairs * (type.kind == IR_SIGNED ? CHECKED_PRODUCT : PRODUCT);
    if (!knows_right)
        return pairs * QUOTIENT;
    return knows_left || (second & (second - 1)) == 0 ? 0 : pairs * BY_CONSTANT;
}
