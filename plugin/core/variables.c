#include "plugin/core/variables.h"

typedef struct {
    Flow *flow;
    bool *assigned;
    bool *partly_assigned; /* through a member that `.` selects */
    int *history;          /* of each path that is a variable */
    Histories histories;
} Finder;

/* The path that this one is a part of, as `s` is for `s.f` but `p` is not for `p->f`. */
static int whole_of(const Flow *flow, int path)
{
    return flow->paths.at[path].arrow ? ABSENT : flow->paths.at[path].parent;
}

static void find_assigned(Finder *finder)
{
    const Flow *flow = finder->flow;
    EACH (event, flow->events) {
        if (event->kind != EVENT_WRITE)
            continue;
        finder->assigned[event->path] = true;
        for (int at = whole_of(flow, event->path); at != ABSENT; at = whole_of(flow, at))
            finder->assigned[at] = finder->partly_assigned[at] = true;
    }
}

/* Once `s.f` is assigned, a read of `s.g` is no use of `s`: that would pair it with `s.f = ...`. */
static bool is_variable(const Finder *finder, int index)
{
    VariableKind kind = finder->flow->paths.at[index].kind;
    int whole = whole_of(finder->flow, index);
    return kind == VARIABLE_PARAMETER || kind == VARIABLE_LOCAL || finder->assigned[index] ||
           (whole != ABSENT && finder->partly_assigned[whole]);
}

static const char *full_name(const Flow *flow, int index)
{
    const Path *path = &flow->paths.at[index];
    if (path->parent == ABSENT)
        return path->name;
    return arena_format(flow->arena, "%s%s%s", full_name(flow, path->parent),
                        path->arrow ? "->" : ".", path->name);
}

static int add_history(Finder *finder, int index)
{
    const Flow *flow = finder->flow;
    const Path *root = &flow->paths.at[index];
    while (root->parent != ABSENT)
        root = &flow->paths.at[root->parent];
    History history = {
        .variable = {full_name(flow, index), flow->paths.at[index].kind, ABSENT, {0}, index},
        .path = index,
        .defined_at_entry = root->kind != VARIABLE_LOCAL,
        .entry = root->entry,
    };
    return PUSH(flow->arena, finder->histories, history);
}

static void touch(Finder *finder, int path, int event)
{
    if (finder->history[path] != ABSENT)
        PUSH(finder->flow->arena, finder->histories.at[finder->history[path]].events, event);
}

static void touch_with_members(Finder *finder, int path, int event)
{
    const Path *paths = finder->flow->paths.at;
    touch(finder, path, event);
    for (int child = paths[path].first_child; child != ABSENT; child = paths[child].next_sibling)
        touch_with_members(finder, child, event);
}

static void file_event(Finder *finder, int index)
{
    const Flow *flow = finder->flow;
    const Event *event = &flow->events.at[index];
    int path = event->path;
    if (event->kind == EVENT_READ) {
        while (path != ABSENT && finder->history[path] == ABSENT)
            path = whole_of(flow, path);
        if (path != ABSENT)
            touch(finder, path, index);
        return;
    }
    touch_with_members(finder, path, index);
    for (path = whole_of(flow, path); path != ABSENT; path = whole_of(flow, path))
        touch(finder, path, index);
}

Histories find_histories(Flow *flow)
{
    size_t count = (size_t)flow->paths.count;
    Finder finder = {
        .flow = flow,
        .assigned = arena_alloc(flow->arena, count),
        .partly_assigned = arena_alloc(flow->arena, count),
        .history = arena_alloc(flow->arena, count * sizeof(int)),
    };
    find_assigned(&finder);
    for (int i = 0; i < flow->paths.count; i++)
        finder.history[i] = is_variable(&finder, i) ? add_history(&finder, i) : ABSENT;
    for (int i = 0; i < flow->events.count; i++)
        if (flow->events.at[i].kind != EVENT_CODE && flow->bbs.at[flow->events.at[i].bb].live)
            file_event(&finder, i);
    return finder.histories;
}
