#include "facts.h"

static const char *const criterion_names[CRITERION_COUNT] = {
    [CRITERION_STATEMENTS] = "statements",       [CRITERION_CALLS] = "calls",
    [CRITERION_CALL_TARGETS] = "call-targets",   [CRITERION_CALL_USES] = "all-call-uses",
    [CRITERION_GLOBAL_USES] = "all-global-uses", [CRITERION_MEMBER_DEFS] = "all-member-defs",
};

char *place_name(struct place place)
{
    return g_strdup_printf("%s:%d:%d", file_names[place.file], place.line, place.column);
}

bool add_line(struct facts *facts, char *line)
{
    return g_hash_table_add(facts->lines, line);
}

static void count(struct facts *facts, enum criterion criterion, bool is_covered)
{
    facts->total[criterion]++;
    facts->covered[criterion] += is_covered;
}

void require(struct facts *facts, enum criterion criterion, char *description, bool is_covered)
{
    if (add_line(facts, g_strconcat(description, is_covered ? " yes" : " no", NULL)))
        count(facts, criterion, is_covered);
    g_free(description);
}

void require_pair(struct facts *facts, enum criterion criterion, const char *name,
                  struct event event)
{
    g_autofree char *at = place_name(event.at), *from = place_name(event.from);
    require(facts, criterion, g_strjoin(" ", name, at, from, NULL),
            has_happened(facts->events, event.kind, event.at, event.from));
}

/* The report names only those statements and calls that are missing. */
static void require_event(struct facts *facts, enum criterion criterion, enum event_kind kind,
                          struct place place)
{
    bool is_covered = has_happened(facts->events, kind, place, (struct place){0});
    g_autofree char *at = place_name(place);
    count(facts, criterion, is_covered);
    if (!is_covered)
        add_line(facts, g_strjoin(" ", "missing", criterion_names[criterion], at, NULL));
}

static void add_function(struct facts *facts, const struct graph *graph)
{
    EACH (const struct step, step, graph->steps) {
        if (step->kind == STEP_STATEMENT)
            require_event(facts, CRITERION_STATEMENTS, EVENT_STATEMENT, step->statement->place);
        if (step->kind == STEP_CALL)
            require_event(facts, CRITERION_CALLS, EVENT_CALL, step->expression->place);
    }
    find_call_requirements(facts, graph);
    find_global_requirements(facts, graph);
    find_member_requirements(facts, graph);
    for (int i = 0; i < CRITERION_COUNT; i++) {
        add_line(facts, g_strdup_printf("total %s %s %s %d/%d", criterion_names[i],
                                        file_names[graph->function->place.file],
                                        graph->function->name, facts->covered[i], facts->total[i]));
        facts->covered[i] = facts->total[i] = 0;
    }
}

char *derive_facts(const struct program *program, GHashTable *events)
{
    struct facts facts = {.program = program, .graphs = g_ptr_array_new(), .events = events};
    facts.lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const struct function, function, program->functions)
        g_ptr_array_add(facts.graphs, lower_function(function));
    EACH (const struct graph, graph, facts.graphs)
        add_function(&facts, graph);
    g_autofree char **lines = (char **)g_hash_table_get_keys_as_array(facts.lines, NULL);
    g_autofree char *text = g_strjoinv("\n", lines);
    return g_strconcat(text, "\n", NULL);
}
