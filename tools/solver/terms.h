/* The IR's values as Z3's terms. Each value is a bit-vector of its type's width. Terms are shared,
 * so equal ones are equal pointers, and they live as long as their Terms. */
#ifndef BLKFLOW_SOLVER_TERMS_H
#define BLKFLOW_SOLVER_TERMS_H

#include "plugin/common/ir.h"
#include "tools/solver/z3.h"

typedef Z3_ast Term;

typedef struct {
    Z3_context context;
    Term yes, no;
    int unknown_count;
} Terms;

/* One thread at a time may use it. */
Terms *terms_new(void);
void terms_free(Terms *terms);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terms, terms_free)

/* A value, or a truth value, about which nothing is known. */
Term unknown_value(Terms *terms, guint bits);
Term unknown_truth(Terms *terms);

Term number(const Terms *terms, guint bits, guint64 value);
guint width_of(const Terms *terms, Term value);

/* These work out what they can at once, so that a branch on a constant leaves no trace. */
Term negation(const Terms *terms, Term truth);
Term both(const Terms *terms, Term a, Term b);
Term either(const Terms *terms, Term a, Term b);
Term selection(const Terms *terms, Term truth, Term if_true, Term if_false);
Term is_zero(const Terms *terms, Term value);
Term at_most(const Terms *terms, IrType type, Term left, Term right);
Term converted(const Terms *terms, Term value, IrType from, guint bits);

/* For an opcode before IR_LOAD; `right` is NULL if it takes none. `undefined` gets the case in
 * which C gives it no result, and in which this one is of no use. */
Term operation_term(const Terms *terms, const IrInstruction *operation, Term left, Term right,
                    Term *undefined);

/* Z3 builds the circuit of a product or quotient before it heeds any limit. This is about how many
 * of its steps that is worth; 0 for the other operations. */
guint64 circuit_cost(const Terms *terms, const IrInstruction *operation, Term left, Term right);

#endif
