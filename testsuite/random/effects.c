/* Effects are gathered from the leaves up, erring towards too many. */
#include "effects.h"

static const guint32 shared_memory = 1U << MAX_OBJECTS;

static struct effects unite(struct effects left, struct effects right)
{
    return (struct effects){
        .reads = left.reads | right.reads,
        .writes = left.writes | right.writes,
        .stores = left.stores | right.stores,
        .bare = left.bare | right.bare,
        .forks = left.forks || right.forks,
        .calls = left.calls || right.calls,
    };
}

guint32 storage_of(const struct expression *path)
{
    const struct object *object = path->object;
    bool is_shared = !is_in_frame(object) || object->type == TYPE_STRUCT || path->member != WHOLE;
    return 1U << object->number | (is_shared ? shared_memory : 0);
}

struct effects effects_of_locating(const struct expression *path)
{
    if (path->count)
        return effects_of(path->operands[0]);
    bool through_pointer = path->object->type == TYPE_POINTER && path->member != WHOLE;
    return (struct effects){.reads = through_pointer ? 1U << path->object->number : 0};
}

static struct effects effects_of_call(const struct expression *call, struct effects effects)
{
    effects.bare = 0;
    effects.stores = 0;
    for (int i = 0; i < call->count; i++)
        if (call->operands[i]->kind == EXPRESSION_ADDRESS)
            effects.writes |= storage_of(call->operands[i]->operands[0]);
    if (call->kind == EXPRESSION_CALL) {
        effects.calls = true;
        effects.writes |= shared_memory;
    }
    return effects;
}

struct effects effects_of(const struct expression *expression)
{
    struct effects effects = {0};
    for (int i = 0; i < expression->count; i++)
        effects = unite(effects, effects_of(expression->operands[i]));
    switch (expression->kind) {
    case EXPRESSION_REFERENCE:
        effects.reads |= storage_of(expression);
        effects.bare |= 1ULL << (expression->object->number * MEMBERS + MAX(expression->member, 0));
        break;
    case EXPRESSION_AND:
    case EXPRESSION_OR:
    case EXPRESSION_TERNARY:
        effects.forks = true;
        break;
    case EXPRESSION_ASSIGN:
    case EXPRESSION_PREFIX:
    case EXPRESSION_POSTFIX:
        effects.writes |= storage_of(expression->operands[0]);
        effects.stores |= storage_of(expression->operands[0]);
        break;
    case EXPRESSION_CALL:
    case EXPRESSION_HELPER:
        return effects_of_call(expression, effects);
    default:
        break;
    }
    return effects;
}

bool read_same_object(struct effects left, struct effects right)
{
    return left.reads & right.reads & ~shared_memory;
}

/* Beside a decision, even a read is too much: the order would decide which node it is in. */
static bool disturbs(struct effects one, struct effects other, bool calls_may_stop)
{
    guint32 touched = other.reads | other.writes;
    if (one.forks || (one.calls && calls_may_stop))
        return touched || other.forks;
    return one.writes & touched;
}

bool are_independent(struct effects left, struct effects right, bool calls_may_stop)
{
    return !disturbs(left, right, calls_may_stop) && !disturbs(right, left, calls_may_stop);
}
