/* The start and end of the walk, and the steps that all constructs are made of. */
#include "plugin/tree/walker.h"

#include "plugin/audit/audit.h"
#include "plugin/slots/slots.h"
#include "plugin/source/places.h"
#include "plugin/tree/bitwise.h"
#include "plugin/tree/namesakes.h"
#include "plugin/tree/text_digest.h"

namespace
{

const int any_statement = -1;

/* GCC places some control statements at the keyword and others after it: `if !consteval` at its
 * last word, and a `for` that follows a pragma anywhere in its header. */
int last_place_of(const Syntax &syntax, const SyntaxStatement &statement)
{
    const Token *key = &syntax.tokens.at[statement.start];
    if (statement.kind == STATEMENT_FOR && key[-1].kind == TOKEN_PRAGMA_END)
        return key[1].partner;
    return statement.start + 1 + (key[1].kind == TOKEN_NOT);
}

} // namespace

StatementIndex::StatementIndex(const Body &body)
{
    EACH (label, body.syntax.cases) {
        const Range *&known =
            cases.emplace(get_pure_location(body.locations[size_t(label->first)]), label)
                .first->second;
        known = known && known->first == label->first ? label : nullptr;
    }
    for (int i = 0; i < body.syntax.statements.count; i++) {
        const SyntaxStatement &statement = body.syntax.statements.at[i];
        if (statement.kind == STATEMENT_CLAUSE)
            continue;
        location_t start = get_pure_location(body.locations[size_t(statement.start)]);
        location_t first = get_pure_location(body.locations[size_t(statement.range.first)]);
        waiting[{start, any_statement}].push_back(i);
        if (first != start)
            waiting[{first, any_statement}].push_back(i);
        /* An atomic statement is placed at its operator. */
        if (body.syntax.tokens.at[statement.range.first].kind == TOKEN_PRAGMA_ATOMIC)
            for (int at = statement.start + 1; at < statement.range.end; at++)
                waiting[{get_pure_location(body.locations[size_t(at)]), any_statement}].push_back(
                    i);
        if (statement.kind >= STATEMENT_IF)
            for (int at = statement.start; at <= last_place_of(body.syntax, statement); at++)
                waiting[{get_pure_location(body.locations[size_t(at)]), statement.kind}].push_back(
                    i);
    }
}

int StatementIndex::take(location_t location, int kind)
{
    auto found = waiting.find({get_pure_location(location), kind});
    if (found == waiting.end())
        return ABSENT;
    for (std::deque<int> &queue = found->second; !queue.empty(); queue.pop_front())
        if (taken.insert({queue.front(), kind}).second)
            return queue.front();
    return ABSENT;
}

int StatementIndex::take_start(location_t location)
{
    return take(location, any_statement);
}

int StatementIndex::take_control(location_t location, StatementKind kind)
{
    return take(location, kind);
}

const Range *StatementIndex::find_case(location_t location) const
{
    auto found = cases.find(get_pure_location(location));
    return found == cases.end() ? nullptr : found->second;
}

void instrument_function(tree function, Body *body)
{
    StatementIndex index(*body);
    Walker(function, body, &index, nullptr).run();
}

tree unshare_top(tree *where)
{
    tree copy = copy_node(*where);
    if (TREE_CODE(copy) == CONSTRUCTOR)
        CONSTRUCTOR_ELTS(copy) = vec_safe_copy(CONSTRUCTOR_ELTS(copy));
    return *where = copy;
}

/* Constants and declarations are shared by the whole unit. */
void note_effects(tree node)
{
    if (EXPR_P(node) || TREE_CODE(node) == STATEMENT_LIST || TREE_CODE(node) == CONSTRUCTOR)
        TREE_SIDE_EFFECTS(node) = 1;
}

tree sequence(tree first, tree second)
{
    return build2(COMPOUND_EXPR, TREE_TYPE(second) ? TREE_TYPE(second) : void_type_node, first,
                  second);
}

/* Without optimization a debugger may end the program at any statement, so each has a count. */
Walker::Walker(tree function, Body *body, StatementIndex *index, Walker *outer)
    : function(function), body(body), syntax(&body->syntax), index(index), outer(outer),
      counts_each_statement(!opt_for_fn(function, optimize) || opt_for_fn(function, optimize_debug))
{
    flow.arena = &arena;
    flow.digest = body->digest;
    flow.brace_bb = ABSENT;
    flow.has_hidden_writes = flag_tm;
    EACH (own, syntax->tokens)
        names_unreachable |= own->text && strstr(own->text, "unreachable");
}

Walker::~Walker()
{
    arena_free(&arena);
}

void Walker::describe_function()
{
    flow.name = IDENTIFIER_POINTER(DECL_NAME(function));
    flow.traits = (TREE_PUBLIC(function) ? 0 : FUNCTION_STATIC) |
                  (DECL_DECLARED_INLINE_P(function) ? FUNCTION_INLINE : 0) |
                  (outer ? FUNCTION_NESTED : 0);
    flow.place = place_of(DECL_SOURCE_LOCATION(function));
    flow.rank = rank_among_namesakes(flow.name, DECL_SOURCE_LOCATION(function),
                                     DECL_STRUCT_FUNCTION(function)->function_end_locus, outer);
    flow.end = place_of(DECL_STRUCT_FUNCTION(function)->function_end_locus);
}

void Walker::whole_body()
{
    statement(&DECL_SAVED_TREE(function));
    return_statement(NULL_TREE);
}

int Walker::run()
{
    describe_function();
    flow.text_digest = digest_of_text(function, flow, *body);
    /* It has statement wrappers even without -g. GCC checks for this bit before it drops them. */
    DECL_STRUCT_FUNCTION(function)->debug_nonbind_markers = true;
    if (!body->measurable || lookup_attribute("naked", DECL_ATTRIBUTES(function)) ||
        lookup_attribute("omp declare target", DECL_ATTRIBUTES(function)))
        return list_unmeasured();
    if (!outer)
        find_bitwise_logic(&flow, *body, whole_code());
    int entry = new_bb(true);
    reachable[0] = true;
    flow.exit_bb = new_bb(true);
    add_block(BLOCK_ENTRY, flow.place, entry, false);
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
        root_path(parameter);
    if (unit.is_coupled && !flag_tm)
        start_coupling();
    enter(follow(entry, ARC_SURE, false));
    whole_body();
    add_block(BLOCK_EXIT, flow.end, flow.exit_bb, true);
    connect_computed_gotos();

    int number = unit_add_function(&unit, &flow);
    expect_slots(function, number);
    check_slots(number);
    audit(number);
    return number;
}

int Walker::list_unmeasured()
{
    flow.unmeasured = body->unmeasured;
    if (!flow.unmeasured.reason)
        flow.unmeasured = {"a function that is naked, or for an accelerator, can hold no probes",
                           flow.place};
    if (flow.unmeasured.place.file == ABSENT)
        flow.unmeasured.place = flow.place;
    note_listed(function);
    return unit_add_function(&unit, &flow);
}

tree *Walker::whole_code()
{
    return &DECL_SAVED_TREE(function);
}

const Token &Walker::token(int at) const
{
    return syntax->tokens.at[at];
}

int Walker::new_bb(bool slotted)
{
    reachable.push_back(false);
    return add_bb(&flow, slotted, loop);
}

void Walker::connect(int from, int to, ArcKind kind)
{
    if (from == ABSENT)
        return;
    add_arc(&flow, from, to, kind);
    if (reachable[size_t(from)])
        reachable[size_t(to)] = true;
    unsure += kind == ARC_UNSURE;
    lowest_target = std::min(lowest_target, to);
}

int Walker::follow(int from, ArcKind kind, bool slotted)
{
    int bb = new_bb(slotted);
    connect(from, bb, kind);
    return bb;
}

int Walker::join(int first, int second)
{
    if (first == ABSENT || second == ABSENT)
        return first == ABSENT ? second : first;
    int bb = follow(first, ARC_SURE, false);
    connect(second, bb, ARC_SURE);
    return bb;
}

void Walker::enter(int bb)
{
    here = bb == ABSENT ? new_bb(false) : bb;
}

void Walker::end_path()
{
    enter(ABSENT);
}

/* A cleanup on the way may not return. */
void Walker::jump(int target)
{
    if (cleanups > 0)
        sight_other_code();
    if (target != ABSENT)
        connect(here, target, cleanups > 0 ? ARC_UNSURE : ARC_SURE);
    end_path();
}

tree Walker::slot(int bb)
{
    placed_slots.insert(bb);
    return build_slot(function, bb);
}

/* A probe without a slot would silently make a figure wrong. */
void Walker::check_slots(int number) const
{
    for (int bb = 1; bb < flow.bbs.count; bb++)
        if (flow.bbs.at[bb].ops.count + flow.bbs.at[bb].link_ops.count > 0 && bb != flow.exit_bb &&
            !placed_slots.count(bb))
            unit_give_up(&unit, number, {"one of its probes has no place", flow.place});
}

/* A slot where control cannot come would make GCC think that a block can be left at its end. */
void Walker::slot_before(tree *where, int bb)
{
    if (reachable[size_t(bb)])
        *where = *where ? sequence(slot(bb), *where) : slot(bb);
}

void Walker::slot_after(tree *where, int bb, bool used)
{
    if (!reachable[size_t(bb)])
        return;
    if (!used || VOID_TYPE_P(TREE_TYPE(*where))) {
        *where = sequence(*where, slot(bb));
        return;
    }
    /* C's front end walks shared trees anew, which would take twice as long for each call around.
     */
    tree type = TYPE_MAIN_VARIANT(TREE_TYPE(*where));
    if (!c_dialect_cxx() && !variably_modified_type_p(type, NULL_TREE)) {
        tree kept = build_holder(function, type);
        tree keep = build4_loc(EXPR_LOCATION(*where), TARGET_EXPR, type, kept, *where, NULL_TREE,
                               NULL_TREE);
        TREE_SIDE_EFFECTS(keep) = 1;
        visited.insert(keep);
        *where = sequence(keep, sequence(slot(bb), kept));
        return;
    }
    auto save = [this, location = EXPR_LOCATION(*where)](tree value) {
        tree saved = build1_loc(location, SAVE_EXPR, TREE_TYPE(value), value);
        TREE_SIDE_EFFECTS(saved) = 1;
        visited.insert(saved);
        return saved;
    };
    /* Left bare, the sequence would be folded out of `*p - f()`, and the call would come first. */
    tree saved = save(*where);
    *where = save(sequence(saved, sequence(slot(bb), saved)));
}

Walker::Stretch Walker::open_stretch()
{
    Stretch stretch = {here, flow.bbs.count, visible, unsure, lowest_target};
    lowest_target = INT_MAX;
    return stretch;
}

/* If nothing in the stretch was the user's and nothing leaves it, it is all part of one node.
 * If it has no call or loop either, its end is reached as often as its start. */
void Walker::close_stretch(const Stretch &stretch)
{
    bool closed = visible == stretch.visible && lowest_target >= stretch.first_bb;
    lowest_target = std::min(lowest_target, stretch.lowest_target);
    if (flow.bbs.count == stretch.first_bb)
        return;
    bool straight = unsure == stretch.unsure && reachable[size_t(here)];
    for (int bb = stretch.first_bb; closed && bb < flow.bbs.count; bb++)
        flow.bbs.at[bb].glue = stretch.bb;
    if (closed && straight)
        flow.bbs.at[here].twin = stretch.bb;
}

void Walker::add_event(EventKind kind, Place place, int path)
{
    PUSH(&arena, flow.events,
         Event{kind, here, place, place.line, path, region, test, certain, 0, false, nullptr, 0});
}

void Walker::add_code(Place place, int last_line)
{
    add_event(EVENT_CODE, place, ABSENT);
    flow.events.at[flow.events.count - 1].last_line = std::max(place.line, last_line);
}

void Walker::add_block(BlockKind kind, Place place, int bb, bool optional)
{
    PUSH(&arena, flow.blocks, Block{kind, place, place.line, bb, loop, optional, nullptr});
    segment = ABSENT;
}

int Walker::add_block(BlockKind kind, int at, int bb)
{
    add_block(kind, token(at).place, bb, kind == BLOCK_END);
    return flow.blocks.count - 1;
}

/* Of all that one use of a system macro expands to, one statement stands for the others. */
void Walker::audit(int number)
{
    auto flags = [&](int count, const std::set<int> &members) {
        auto *made = static_cast<bool *>(arena_alloc(&arena, size_t(count)));
        for (int member : members)
            made[member] = true;
        return made;
    };
    bool *statements = flags(syntax->statements.count, begun);
    for (int i = 0; i < syntax->statements.count; i++) {
        const SyntaxStatement &own = syntax->statements.at[i];
        statements[i] |= own.operand || vacant.count(i) || origins.count(token(own.start).origin);
    }
    Found found = {statements, flags(syntax->statements.count, found_controls),
                   flags(syntax->decisions.count, found_decisions)};
    start_audit(number, *body, found)->check_tree(whole_code(), flow, ruled_out);
}
