/* The self-check of a function's GIMPLE (audit.h). It is the first pass, since then cleanups still
 * stand apart, and no `goto` or dead code has been dropped. */
#include "plugin/audit/audit.h"

#include "plugin/audit/implicit.h"
#include "plugin/gcc/gimple.h"
#include "plugin/gcc/language.h"
#include "plugin/gcc/passes.h"
#include "plugin/slots/slots.h"
#include "plugin/slots/taps.h"
#include "plugin/slots/wrappers.h"

namespace
{

bool is_jump(const gimple *statement)
{
    if (gimple_code(statement) == GIMPLE_SWITCH)
        return !CONSTANT_CLASS_P(gimple_op(statement, 0));
    return gimple_code(statement) == GIMPLE_COND &&
           !(CONSTANT_CLASS_P(gimple_cond_lhs(statement)) &&
             CONSTANT_CLASS_P(gimple_cond_rhs(statement)));
}

bool is_code(const gimple *statement)
{
    switch (gimple_code(statement)) {
    case GIMPLE_LABEL:
    case GIMPLE_DEBUG:
    case GIMPLE_PREDICT:
    case GIMPLE_NOP:
    case GIMPLE_BIND:
    case GIMPLE_TRY:
    case GIMPLE_CATCH:
        return false;
    default:
        return !gimple_clobber_p(statement);
    }
}

bool is_users_call(const gimple *statement)
{
    return is_gimple_call(statement) && !gimple_call_internal_p(statement) &&
           !is_compilers_function(gimple_call_fndecl(statement));
}

} // namespace

/* A function's statements in one row, without those of its cleanups: destructors, and what else
 * runs on the way out of a scope or for an exception. A handler is the user's code again. */
class Listing
{
  public:
    std::vector<const gimple *> code;
    std::vector<location_t> locations; /* of the same; one that has none takes the latest */
    const gimple *any_slot = nullptr;

    void add(gimple_seq statements, bool in_cleanup)
    {
        for (gimple *statement = statements; statement; statement = statement->next) {
            if (auto *label = dyn_cast<glabel *>(statement))
                behind.put(gimple_label_label(label), code.size());
            if (is_slot(statement))
                any_slot = statement;
            if (gimple_has_location(statement))
                latest = gimple_location(statement);
            if (!in_cleanup && is_code(statement)) {
                code.push_back(statement);
                locations.push_back(latest);
            }
            add_inside(statement, in_cleanup);
        }
    }

    /* The first statement on each way out of a jump. */
    std::vector<const gimple *> arms_of(const gimple *jump)
    {
        std::vector<const gimple *> arms;
        bool is_switch = gimple_code(jump) == GIMPLE_SWITCH;
        for (unsigned i = is_switch ? 1 : 2; i < gimple_num_ops(jump); i++) {
            tree label = is_switch ? CASE_LABEL(gimple_op(jump, i)) : gimple_op(jump, i);
            const size_t *at = label ? behind.get(label) : nullptr;
            if (at && *at < code.size())
                arms.push_back(code[*at]);
        }
        return arms;
    }

  private:
    hash_map<tree, size_t> behind; /* each label: the index of the code */
    location_t latest = UNKNOWN_LOCATION;

    void add_inside(gimple *statement, bool in_cleanup)
    {
        if (auto *block = dyn_cast<gbind *>(statement)) {
            add(gimple_bind_body(block), in_cleanup);
        } else if (auto *handler = dyn_cast<gcatch *>(statement)) {
            add(gimple_catch_handler(handler), false);
        } else if (is_a<gtry *>(statement)) {
            add(gimple_try_eval(statement), in_cleanup);
            add(gimple_try_cleanup(statement), true);
        } else if (is_gimple_omp(statement) && gimple_has_substatements(statement)) {
            add(gimple_omp_body(statement), in_cleanup);
        }
    }
};

/* GCC gives a jump the place of whatever stands around it. But one that the walk has seen leads to
 * a slot, and has been checked in the tree. Only a `switch` in dead code has none. */
bool Audit::is_accounted(const gimple *jump, location_t location,
                         const std::vector<const gimple *> &arms) const
{
    auto is_probed = [](const gimple *arm) { return is_slot(arm); };
    return std::any_of(arms.begin(), arms.end(), is_probed) ||
           (gimple_code(jump) == GIMPLE_SWITCH &&
            has_entry(location, [](Entry entry) { return entry.key == KEY_FOUND; })) ||
           implicit_kind(jump, arms) != IMPLICIT_NONE;
}

void Audit::check_gimple(Listing *listing) const
{
    for (size_t i = 0; i < listing->code.size(); i++) {
        const gimple *statement = listing->code[i];
        location_t location = listing->locations[i];
        auto is_ruled_out = [](Entry entry) { return entry.account == ACCOUNT_RULED_OUT; };
        auto accounts = [&](Entry entry) {
            return entry.account == ACCOUNT_DECLARATION ? !is_users_call(statement)
                                                        : entry.account != ACCOUNT_NONE;
        };
        const char *reason = nullptr;
        if (is_slot(statement) || tap_of(statement))
            continue;
        if (is_wrapper(statement))
            reason = "a decision stands here where no probe can go";
        else if (is_jump(statement) &&
                 !is_accounted(statement, location, listing->arms_of(statement)))
            reason = "a jump here is in no decision";
        else if (!any_entry(gimple_location(statement), accounts))
            reason = "code here is in no statement";
        if (reason && !has_entry(location, is_ruled_out))
            left_over(location, reason);
    }
}

namespace
{

unsigned audit_function(function *compiled)
{
    if (!is_active() || seen_error())
        return 0;
    Listing listing;
    listing.add(gimple_body(compiled->decl), false);
    int index = function_of(compiled->decl, listing.any_slot);
    if (index == ABSENT)
        account_for_function(compiled->decl);
    else if (const Audit *audit = audit_of(index))
        audit->check_gimple(&listing);
    return 0;
}

} // namespace

void register_audit()
{
    add_function_pass("*blkflow-audit", {PASS_POS_INSERT_BEFORE, "*warn_unused_result"}, nullptr,
                      audit_function, PROP_gimple_any);
}
