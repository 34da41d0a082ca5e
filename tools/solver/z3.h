/* Z3's C interface. The library is large, so it is loaded only when there is something to solve:
 * linked in the usual way, it would slow the start of every command. */
#ifndef BLKFLOW_SOLVER_Z3_H
#define BLKFLOW_SOLVER_Z3_H

#include <glib.h>
#include <stdbool.h>
#include <z3.h>

// clang-format off
#define Z3_FUNCTIONS(X) \
    X(ast_vector_get) X(ast_vector_inc_ref) X(ast_vector_dec_ref) X(ast_vector_size) \
    X(del_config) X(del_context) X(get_bool_value) X(get_bv_sort_size) X(get_error_msg) \
    X(get_full_version) X(get_numeral_uint64) X(get_sort) X(is_numeral_ast) \
    X(mk_and) X(mk_bool_sort) X(mk_bv_sort) X(mk_bvadd) X(mk_bvand) X(mk_bvashr) X(mk_bvlshr) \
    X(mk_bvmul) X(mk_bvneg) X(mk_bvnot) X(mk_bvor) X(mk_bvsdiv) X(mk_bvshl) X(mk_bvsle) \
    X(mk_bvsrem) X(mk_bvsub) X(mk_bvudiv) X(mk_bvule) X(mk_bvurem) X(mk_bvxor) X(mk_config) \
    X(mk_const) X(mk_context) X(mk_eq) X(mk_extract) X(mk_false) X(mk_int_symbol) X(mk_ite) \
    X(mk_not) X(mk_or) X(mk_params) X(mk_sign_ext) X(mk_solver_for_logic) X(mk_string_symbol) \
    X(mk_true) X(mk_unsigned_int64) X(mk_zero_ext) \
    X(model_eval) X(model_inc_ref) X(model_dec_ref) \
    X(params_set_uint) X(params_inc_ref) X(params_dec_ref) X(set_error_handler) \
    X(solver_assert) X(solver_check_assumptions) X(solver_get_model) X(solver_get_statistics) \
    X(solver_get_unsat_core) X(solver_set_params) X(solver_inc_ref) X(solver_dec_ref) \
    X(stats_get_key) X(stats_get_uint_value) X(stats_is_uint) X(stats_size) X(stats_inc_ref) \
    X(stats_dec_ref)
// clang-format on

typedef struct {
#define Z3_MEMBER(name) __typeof__(Z3_##name) *name; // NOLINT(bugprone-macro-parentheses)
    Z3_FUNCTIONS(Z3_MEMBER)
} Z3Library;

/* `z3.mk_not` is Z3_mk_not, once z3_load has worked. */
extern Z3Library z3;

/* To be called before any thread is started that needs it. */
bool z3_load(GError **error);

#endif
