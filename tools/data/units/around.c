/* The head of a loop can be reached from its body, and a `do` has its condition after that. */
#include "tools/data/units/around.h"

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

GArray *records_around(const Function *function, const Place *place)
{
    GArray *records = g_array_new(false, false, sizeof(RecordIndex));
    LineRange lines = {place->line, place->line};
    EACH_RECORD (const Statement, statement, function, PART_STATEMENTS) {
        const Place *start = &statement->site.place;
        if (start->file != place->file || place_compare(start, place) > 0 ||
            MAX(start->line, statement->last_line) < place->line)
            continue;
        g_array_append_vals(records, &(RecordIndex){PART_STATEMENTS, statement_index}, 1);
        lines = (LineRange){MIN(lines.first, start->line), MAX(lines.last, statement->last_line)};
        if (statement->fingerprint % OPENING_COUNT == OPENING_CONTROL)
            add_next_statement(records, function, start);
    }
    EACH_RECORD (const Condition, condition, function, PART_CONDITIONS) {
        const Place *start = &condition->site.place;
        if (records->len > 0 && start->file == place->file && start->line >= lines.first &&
            start->line <= lines.last)
            g_array_append_vals(records, &(RecordIndex){PART_CONDITIONS, condition_index}, 1);
    }
    return records;
}
