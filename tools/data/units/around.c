/* The head of a loop can be reached from its body, and a `do` has its condition after that. */
#include "tools/data/units/around.h"

#include <string.h>

static void add_next_statement(GArray *records, const Function *function, const Place *after)
{
    const Statement *next = NULL;
    EACH_RECORD (const Statement, statement, function, PART_STATEMENTS)
        if (place_compare(&statement->site.place, after) > 0 &&
            (!next || place_compare(&statement->site.place, &next->site.place) < 0))
            next = statement;
    if (next)
        g_array_append_vals(
            records,
            &(RecordIndex){PART_STATEMENTS,
                           (guint)(next - RECORD(function, PART_STATEMENTS, Statement, 0))},
            1);
}

bool starts_last_test(const Function *function, const Condition *condition)
{
    return RECORD(function, PART_DECISIONS, Decision, condition->decision)->kind == DECISION_DO &&
           (condition == RECORD(function, PART_CONDITIONS, Condition, 0) ||
            condition[-1].decision != condition->decision);
}

/* For a place that no statement has. */
static void add_last_tests(GArray *records, const Function *function, const Place *place)
{
    EACH_RECORD (const Condition, condition, function, PART_CONDITIONS) {
        const Place *start = &condition->site.place;
        if (start->file == place->file && start->line == place->line &&
            start->column <= place->column && starts_last_test(function, condition))
            g_array_append_vals(records, &(RecordIndex){PART_CONDITIONS, condition_index}, 1);
    }
}

static bool may_hold(const Statement *statement, const Place *place)
{
    const Place *start = &statement->site.place;
    return start->file == place->file && place_compare(start, place) <= 0 &&
           MAX(start->line, statement->last_line) >= place->line;
}

/* The head of a statement ends before its body starts, so no test before the result has the place.
 * But a test may hold a statement expression. NULL if no statement may have the place. */
static const Place *find_last_start(const Function *function, const Place *place)
{
    const Place *first = NULL, *last = NULL;
    EACH_RECORD (const Statement, statement, function, PART_STATEMENTS) {
        const Place *start = &statement->site.place;
        if (!may_hold(statement, place))
            continue;
        first = first && place_compare(first, start) < 0 ? first : start;
        last = last && place_compare(last, start) > 0 ? last : start;
    }
    EACH_RECORD (const Decision, decision, function, PART_DECISIONS)
        if (first != last && decision->site.place.line >= first->line &&
            decision->site.place.line <= place->line && strchr(decision->text, '{'))
            return first;
    return last;
}

GArray *records_around(const Function *function, const Place *place)
{
    GArray *records = g_array_new(false, false, sizeof(RecordIndex));
    const Place *from = find_last_start(function, place);
    uint32_t last_line = place->line;
    if (!from) {
        add_last_tests(records, function, place);
        return records;
    }
    EACH_RECORD (const Statement, statement, function, PART_STATEMENTS) {
        bool has_body = statement->fingerprint % OPENING_COUNT == OPENING_CONTROL;
        if (!may_hold(statement, place) ||
            (has_body && place_compare(&statement->site.place, from) < 0))
            continue;
        g_array_append_vals(records, &(RecordIndex){PART_STATEMENTS, statement_index}, 1);
        last_line = MAX(last_line, statement->last_line);
        if (has_body)
            add_next_statement(records, function, &statement->site.place);
    }
    EACH_RECORD (const Condition, condition, function, PART_CONDITIONS) {
        const Place *start = &condition->site.place;
        if (start->file == place->file && place_compare(start, from) >= 0 &&
            start->line <= last_line)
            g_array_append_vals(records, &(RecordIndex){PART_CONDITIONS, condition_index}, 1);
    }
    return records;
}
