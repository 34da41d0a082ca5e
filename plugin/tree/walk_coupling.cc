/* The function and its calls, with their arguments and results, for level=program. */
#include "plugin/tree/walker.h"

#include "plugin/gcc/language.h"
#include "plugin/slots/taps.h"
#include "plugin/source/keys.h"
#include "plugin/source/shared.h"

namespace
{

/* Positions are counted after those that the language passes by itself, such as `this`. */
int hidden_arguments(tree call)
{
    tree callee = callee_of(call);
    int count = 0;
    for (tree parameter = callee ? DECL_ARGUMENTS(callee) : NULL_TREE;
         parameter && DECL_ARTIFICIAL(parameter); parameter = DECL_CHAIN(parameter))
        count++;
    return std::max(count,
                    int(TREE_CODE(TREE_TYPE(TREE_TYPE(*callee_address(call)))) == METHOD_TYPE));
}

tree without_conversions(tree node)
{
    for (;;) {
        bool is_copy = TREE_CODE(node) == TARGET_EXPR && TARGET_EXPR_INITIAL(node);
        if (is_copy)
            node = TARGET_EXPR_INITIAL(node);
        else if (CONVERT_EXPR_P(node) || location_wrapper_p(node) ||
                 TREE_CODE(node) == NON_LVALUE_EXPR || TREE_CODE(node) == FLOAT_EXPR ||
                 TREE_CODE(node) == FIX_TRUNC_EXPR ||
                 (INDIRECT_REF_P(node) &&
                  TREE_CODE(TREE_TYPE(TREE_OPERAND(node, 0))) == REFERENCE_TYPE))
            node = TREE_OPERAND(node, 0);
        else
            return node;
    }
}

} // namespace

void Walker::start_coupling()
{
    Coupling &coupling = flow.coupling;
    coupling.is_wanted = true;
    /* The address of a nested function is that of a trampoline. */
    coupling.may_be_pointed_at = !outer;
    coupling.takes_pointers = stdarg_p(TREE_TYPE(function));
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter)) {
        coupling.takes_pointers |=
            POINTER_TYPE_P(TREE_TYPE(parameter)) || TREE_ADDRESSABLE(TREE_TYPE(parameter));
        if (!DECL_ARTIFICIAL(parameter) || coupling.parameters.count > 0)
            PUSH(&arena, coupling.parameters, root_path(parameter));
    }
    here = 0;
    sight(END_FUNCTION, ABSENT, "", key_of_name(function), 0);
    if (coupling.may_be_pointed_at && TREE_CODE(TREE_TYPE(function)) == FUNCTION_TYPE)
        sight(END_POINTED, ABSENT, "", key_of_type(TREE_TYPE(function)), key_of_name(function));
    note_taken_addresses(*whole_code());
}

/* The result is good until the next is made. */
Sighting &Walker::sight(EndKind kind, int at, const char *name, uint64_t key, uint64_t detail)
{
    End end = {kind, place_or_region(at), name, key, detail, here, 0, 0};
    uint64_t origin = at == ABSENT || token(at).system ? 0 : token(at).origin;
    int index =
        PUSH(&arena, flow.coupling.sightings, Sighting{end, {}, ABSENT, test, origin, false});
    return flow.coupling.sightings.at[index];
}

void Walker::sight_other_code()
{
    if (flow.coupling.is_wanted)
        sight(END_CALL, ABSENT, "", 0, 0).is_silent = true;
}

/* The event, if the value that has just been walked is a plain parameter or local. */
int Walker::passed_read(tree value, bool by_reference, int events_before) const
{
    value = without_conversions(value);
    if (by_reference && TREE_CODE(value) == ADDR_EXPR)
        value = without_conversions(TREE_OPERAND(value, 0));
    auto root = roots.find(value);
    if (root == roots.end() || flow.events.count != events_before + 1 ||
        flow.paths.at[root->second].kind == VARIABLE_OUTSIDE)
        return ABSENT;
    const Event &event = flow.events.at[events_before];
    return event.kind == EVENT_READ && event.path == root->second ? events_before : ABSENT;
}

void Walker::sight_argument(tree call, int position, tree value, int events_before)
{
    if (!flow.coupling.is_wanted || !*callee_address(call) || position < hidden_arguments(call))
        return;
    bool by_reference = TREE_CODE(TREE_TYPE(value)) == REFERENCE_TYPE;
    handovers[call].push_back(
        {position - hidden_arguments(call), passed_read(value, by_reference, events_before)});
}

/* `at` is the token of the call. An operator's operands have its place. */
Place Walker::argument_place(int at, int position) const
{
    int open = at == ABSENT || token(at).kind == TOKEN_OPEN_PAREN ? at : arguments_after(at);
    if (open == ABSENT || (token(at).kind != TOKEN_NAME && open != at))
        return place_or_region(at);
    int first = open + 1;
    for (int next = first; position > 0 && next < token(open).partner; next++) {
        if (token(next).partner > next)
            next = token(next).partner;
        else if (token(next).kind == TOKEN_COMMA && !token(next).opaque && --position == 0)
            first = next + 1;
    }
    return token(position == 0 && first < token(open).partner ? first : at).place;
}

/* False if the call is no end. */
bool Walker::describe_callee(tree call, bool is_written, Sighting *sighting)
{
    tree callee = callee_of(call);
    if (callee && (fndecl_built_in_p(callee) ||
                   (DECL_IN_SYSTEM_HEADER(callee) && DECL_DECLARED_INLINE_P(callee))))
        return false;
    if (is_written) {
        sighting->end.key =
            callee ? key_of_name(callee) : key_of_type(TREE_TYPE(TREE_TYPE(*callee_address(call))));
        sighting->end.detail |= callee ? 0 : CALL_POINTER;
        sighting->end.name =
            callee ? arena_format(&arena, "%s", readable_name(callee).c_str()) : "";
    }
    return is_written;
}

void Walker::sight_call(tree call, int at, bool used)
{
    if (!flow.coupling.is_wanted)
        return;
    used &= !VOID_TYPE_P(TREE_TYPE(TREE_TYPE(TREE_TYPE(*callee_address(call))))) &&
            !(discarded && TARGET_EXPR_INITIAL(discarded) == call);
    std::vector<Handover> arguments = std::move(handovers[call]);
    handovers.erase(call);
    int index = flow.coupling.sightings.count;
    Sighting &sighting = sight(END_CALL, at, "", 0, used ? CALL_USES_RESULT : 0);
    sighting.is_silent = !describe_callee(call, at != ABSENT, &sighting) ||
                         (arguments.empty() && sighting.end.detail == 0);
    if (sighting.is_silent)
        return;
    if (sighting.end.detail & (CALL_POINTER | CALL_VIRTUAL)) {
        tree *address = callee_address(call);
        if (TREE_CODE(*address) == OBJ_TYPE_REF)
            *address = build1(NOP_EXPR, TREE_TYPE(*address), OBJ_TYPE_REF_EXPR(*address));
        sighting.tap = tap_pointer(address, {END_CALL, 0, 0, false});
    }
    for (Handover argument : arguments) {
        Passing passing = {index,
                           argument.position,
                           here,
                           argument_place(at, argument.position),
                           argument.event,
                           ABSENT,
                           {}};
        int number = PUSH(&arena, flow.coupling.passings, passing);
        if (argument.event != ABSENT)
            flow.events.at[argument.event].passing = number + 1;
    }
}

/* The region is the `return` statement. */
void Walker::sight_result(tree value, int events_before)
{
    if (!flow.coupling.is_wanted)
        return;
    int first = region == ABSENT ? ABSENT : syntax->regions.at[region].range.first;
    int event = passed_read(value, TREE_CODE(TREE_TYPE(value)) == REFERENCE_TYPE, events_before);
    Place place =
        place_or_region(first != ABSENT && token(first).kind == TOKEN_JUMP ? first + 1 : first);
    int number =
        PUSH(&arena, flow.coupling.passings, Passing{ABSENT, 0, here, place, event, ABSENT, {}});
    if (event != ABSENT)
        flow.events.at[event].passing = number + 1;
}
