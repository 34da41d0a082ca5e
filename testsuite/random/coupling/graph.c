#include "graph.h"

struct walk {
    bool is_forward;
    step_test *ends_path;
    const void *subject;
    GPtrArray *seen;
};

static GPtrArray *walk_from(const struct walk *walk, const struct step *step)
{
    EACH (struct step, next, walk->is_forward ? step->successors : step->predecessors) {
        if (g_ptr_array_find(walk->seen, next, NULL))
            continue;
        g_ptr_array_add(walk->seen, next);
        if (!walk->ends_path || !walk->ends_path(next, walk->subject))
            walk_from(walk, next);
    }
    return walk->seen;
}

GPtrArray *steps_after(const struct step *start, step_test *ends_path, const void *subject)
{
    return walk_from(&(struct walk){true, ends_path, subject, g_ptr_array_new()}, start);
}

GPtrArray *steps_before(const struct step *start, step_test *ends_path, const void *subject)
{
    return walk_from(&(struct walk){false, ends_path, subject, g_ptr_array_new()}, start);
}
