/* A unit's table: its files and its functions. */
#include "tools/data/units/unit.h"

#include <string.h>

#include "tools/data/units/reader.h"

static void read_file(Reader *reader, TableWalk *walk)
{
    UnitFile file = table_file(walk);
    if (!walk->fields.failed)
        g_ptr_array_add(reader->unit_files,
                        sources_intern(reader->context.sources, file.path, file.digest));
}

/* Every unit that has the file repeats them. */
static void read_marked_line(Reader *reader, Cursor *in)
{
    SourceFile *file = read_element(in, reader->unit_files);
    MarkedLine line = {.number = cursor_below(in, UINT32_MAX)};
    line.text = read_text(reader, in);
    line.code = cursor_below(in, UINT32_MAX);
    line.head_end = cursor_below(in, UINT32_MAX);
    if (in->failed)
        return;
    GArray *lines = file->marked_lines;
    if (line.number > (lines->len ? g_array_index(lines, MarkedLine, lines->len - 1).number : 0))
        g_array_append_val(lines, line);
}

/* Its text has the innermost macro first, and leaves out the outer ones of a very deep chain. */
static void read_expansion(Reader *reader, Cursor *in)
{
    enum {
        LONGEST_CHAIN = 1000
    };
    uint32_t outer = cursor_below(in, reader->expansions->len + 1);
    const char *macro = read_text(reader, in), *file = read_text(reader, in);
    uint32_t line = cursor_below(in, UINT32_MAX), column = cursor_below(in, UINT32_MAX);
    const char *rest =
        outer ? g_quark_to_string(g_array_index(reader->expansions, GQuark, outer - 1)) : "";
    g_autofree char *text =
        g_strdup_printf("%s at %s:%u:%u%s%s", macro, file, line, column, outer ? ", in " : "",
                        strlen(rest) > LONGEST_CHAIN ? "further macros" : rest);
    g_array_append_vals(reader->expansions, &(GQuark){g_quark_from_string(text)}, 1);
}

static void read_own_expansions(Reader *reader, Cursor *in)
{
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--) {
        uint32_t index = cursor_below(in, reader->expansions->len);
        if (!in->failed)
            g_array_append_val(reader->own_expansions,
                               g_array_index(reader->expansions, GQuark, index));
    }
}

static void read_function(Reader *reader, Cursor *in)
{
    reader->function = function_new();
    reader->function->test_sets = reader->context.test_sets;
    g_ptr_array_add(reader->functions, reader->function);
    g_ptr_array_set_size(reader->files, 0);
    g_array_set_size(reader->variables, 0);
    g_array_set_size(reader->operands, 0);
    g_array_set_size(reader->values, 0);
    g_array_set_size(reader->outcomes, 0);

    reader->storage = read_storage(in);
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--)
        g_ptr_array_add(reader->files, read_element(in, reader->unit_files));
    read_body(reader, in);
    g_array_set_size(reader->own_expansions, 0);
    function_trim(reader->function);
    reader->function->emitted = reader->storage.emitted;
    reader->function->traits |= cursor_number(in);
    reader->function->defined =
        reader->storage.emitted && !(reader->function->traits & FUNCTION_EXTERNAL);
    if (!reader->counts.counters)
        reader->function->traits &= ~FUNCTION_CALLED_ELSEWHERE;
    if (in->left) {
        reader->function->unmeasured = read_text(reader, in);
        reader->function->unmeasured_at = read_place(reader, in);
        reader->function->measures = 0;
    }
}

static void read_doubt(Reader *reader, Cursor *in)
{
    Function *function = read_element(in, reader->functions);
    uint32_t flag = cursor_below(in, reader->header->flag_count);
    const char *reason = read_text(reader, in);
    if (!in->failed && reader->counts.counters && reader->counts.flags[flag])
        function_give_up(function, reason);
}

static bool has_cell(const NoteHeader *header, uint64_t cell)
{
    return cell / 2 < (cell % 2 ? header->flag_count : header->counter_count);
}

/* Hits of one place that several cells share do not add up. */
static void apply_share(Reader *reader, Share share)
{
    Counts counts = reader->counts;
    uint64_t to = share.to / 2;
    uint64_t count =
        share.from % 2 ? counts.flags[share.from / 2] : counts.counters[share.from / 2];
    if (count == 0)
        return;
    if (reader->tests)
        reader->tests[share.to] = test_set_union(reader->context.test_sets, reader->tests[share.to],
                                                 reader->tests[share.from]);
    if (share.to % 2)
        counts.flags[to] = 1;
    else if (reader->header->counter_mode == COUNTERS_HIT)
        counts.counters[to] = MAX(counts.counters[to], count);
    else
        counts.counters[to] = count_add(counts.counters[to], count);
}

static void apply_shares(Reader *reader, Cursor *in)
{
    read_shares(in, g_array_set_size(reader->shares, 0));
    for (guint i = 0; i < reader->shares->len; i++) {
        Share share = g_array_index(reader->shares, Share, i);
        cursor_require(in,
                       has_cell(reader->header, share.from) && has_cell(reader->header, share.to));
        if (!in->failed && reader->counts.counters)
            apply_share(reader, share);
    }
}

static bool read_records(Reader *reader, const StoredUnit *unit)
{
    g_autoptr(GBytes) table = table_inflate(unit);
    if (reader->context.copies && !copies_start_unit(reader->context.copies, table))
        return false;
    TableWalk walk = table_walk(table);
    while (table_next(&walk)) {
        if (walk.tag == TAG_FILE)
            read_file(reader, &walk);
        else if (walk.tag == TAG_MARKED_LINE)
            read_marked_line(reader, &walk.fields);
        else if (walk.tag == TAG_SHARE)
            apply_shares(reader, &walk.fields);
        else if (walk.tag == TAG_EXPANSION)
            read_expansion(reader, &walk.fields);
        else if (walk.tag == TAG_EXPANSIONS)
            read_own_expansions(reader, &walk.fields);
        else if (walk.tag == TAG_FUNCTION)
            read_function(reader, &walk.fields);
        else if (walk.tag == TAG_DOUBT)
            read_doubt(reader, &walk.fields);
        else if (walk.tag == TAG_GLOBAL)
            read_global(reader, &walk.fields);
        else if (walk.tag == TAG_TAKEN)
            read_taken(reader, &walk.fields);
    }
    return !walk.rest.failed;
}

GPtrArray *unit_read(const StoredUnit *unit, Counts counts, TestSet *tests, UnitContext context)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func((GDestroyNotify)function_free);
    g_autoptr(GPtrArray) unit_files = g_ptr_array_new();
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GArray) variables = g_array_new(false, false, sizeof(Variable));
    g_autoptr(GArray) operands = g_array_new(false, false, sizeof(Operand));
    g_autoptr(GArray) values = g_array_new(false, true, sizeof(Value));
    g_autoptr(GArray) outcomes = g_array_new(false, false, sizeof(Outcome));
    g_autoptr(GArray) shares = g_array_new(false, false, sizeof(Share));
    g_autoptr(GArray) expansions = g_array_new(false, false, sizeof(GQuark));
    g_autoptr(GArray) own_expansions = g_array_new(false, false, sizeof(GQuark));
    Reader reader = {
        .header = &unit->header,
        .counts = counts,
        .tests = tests,
        .context = context,
        .unit_files = unit_files,
        .functions = functions,
        .expansions = expansions,
        .own_expansions = own_expansions,
        .shares = shares,
        .files = files,
        .values = values,
        .outcomes = outcomes,
        .variables = variables,
        .operands = operands,
    };
    return read_records(&reader, unit) ? g_steal_pointer(&functions) : NULL;
}
