/* The requirements of all-member-defs, and the lines that loaded each store's value. */
#include "facts.h"
#include "variables.h"

static bool has_member(const struct type *type, const struct member *member)
{
    if (type->kind == TYPE_ARRAY)
        return has_member(type->target, member);
    if (type->kind == TYPE_STRUCT)
        EACH (const struct member, own, type->members)
            if (own == member || has_member(own->type, member))
                return true;
    return false;
}

static bool names_member(const struct expression *lvalue, const struct member *member)
{
    if (lvalue->kind != EXPRESSION_MEMBER && lvalue->kind != EXPRESSION_ELEMENT)
        return false;
    return lvalue->member == member || names_member(operand(lvalue, 0), member);
}

static bool is_loaded(const struct facts *facts, const struct member *member)
{
    EACH (const struct graph, graph, facts->graphs)
        EACH (const struct step, step, graph->steps)
            if (step->kind == STEP_READ && (names_member(step->expression, member) ||
                                            has_member(step->expression->type, member)))
                return true;
    return false;
}

/* Returns whether there are any. */
static bool add_loads(struct facts *facts, struct place store, const char *store_name)
{
    bool found = false;
    EACH (const struct graph, graph, facts->graphs) {
        EACH (const struct step, step, graph->steps) {
            if (step->kind != STEP_READ)
                continue;
            struct place load = step->expression->start;
            if (!has_happened(facts->events, EVENT_LOAD, load, store))
                continue;
            add_line(facts, g_strdup_printf("load %s:%d %s", file_names[load.file], load.line,
                                            store_name));
            found = true;
        }
    }
    return found;
}

void find_member_requirements(struct facts *facts, const struct graph *graph)
{
    EACH (const struct step, step, graph->steps) {
        if (step->kind != STEP_WRITE || !step->is_live)
            continue;
        const struct expression *store = stored_member(step->expression);
        if (!store)
            continue;
        const struct member *member = store->member;
        g_autofree char *place = place_name(store->place);
        bool is_covered = add_loads(facts, store->place, place);
        if (is_loaded(facts, member))
            require(facts, CRITERION_MEMBER_DEFS,
                    g_strdup_printf("store %s.%s %s", member->owner->name, member->name, place),
                    is_covered);
    }
}
