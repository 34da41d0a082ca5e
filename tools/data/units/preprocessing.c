#include "tools/data/units/preprocessing.h"

static void read_file(Preprocessing *unit, TableWalk *walk)
{
    UnitFile file = table_file(walk);
    cursor_require(&walk->fields, walk->tag != TAG_FILE || unit->with_code == unit->files->len);
    unit->with_code += walk->tag == TAG_FILE;
    g_array_append_val(unit->files, file);
}

static LineRange read_range(Cursor *in, uint32_t previous)
{
    uint64_t number = cursor_number(in);
    uint64_t first = previous + number / 2;
    uint64_t last = first + (number & 1 ? cursor_below(in, UINT32_MAX) : 0);
    cursor_require(in, last < UINT32_MAX);
    return (LineRange){(uint32_t)first, (uint32_t)last};
}

static void read_macro(Preprocessing *unit, Cursor *in)
{
    uint32_t source = cursor_below(in, UINT32_MAX);
    guint file = source / 2 + (source % 2 ? unit->with_code : 0);
    cursor_require(in, file < (source % 2 ? unit->files->len : unit->with_code));
    Macro macro = {{file, read_range(in, 0)}, unit->uses->len, 0};
    while (in->left > 0) {
        FileLines use = {.file = cursor_below(in, unit->with_code)};
        for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--) {
            use.lines = read_range(in, use.lines.last);
            g_array_append_val(unit->uses, use);
            macro.use_count++;
        }
    }
    g_array_append_val(unit->macros, macro);
}

static void read_skipped(Preprocessing *unit, Cursor *in)
{
    SkippedLines skipped = {unit->with_code + cursor_below(in, unit->files->len - unit->with_code),
                            g_array_new(false, false, sizeof(LineRange))};
    for (LineRange range = {0, 0}; in->left > 0;) {
        range = read_range(in, range.last);
        g_array_append_val(skipped.lines, range);
    }
    g_array_append_val(unit->skipped, skipped);
}

Preprocessing *preprocessing_read(const StoredUnit *stored)
{
    Preprocessing *unit = g_new(Preprocessing, 1);
    *unit = (Preprocessing){g_array_new(false, false, sizeof(UnitFile)),
                            .macros = g_array_new(false, false, sizeof(Macro)),
                            .uses = g_array_new(false, false, sizeof(FileLines)),
                            .skipped = g_array_new(false, false, sizeof(SkippedLines))};
    g_autoptr(GBytes) table = table_inflate(stored);
    TableWalk walk = table_walk(table);
    while (table_next(&walk)) {
        if (walk.tag == TAG_FILE || walk.tag == TAG_DEPENDENCY)
            read_file(unit, &walk);
        else if (walk.tag == TAG_MACRO)
            read_macro(unit, &walk.fields);
        else if (walk.tag == TAG_SKIPPED)
            read_skipped(unit, &walk.fields);
    }
    if (walk.rest.failed)
        g_clear_pointer(&unit, preprocessing_free);
    return unit;
}

void preprocessing_free(Preprocessing *unit)
{
    for (guint i = 0; i < unit->skipped->len; i++)
        g_array_unref(g_array_index(unit->skipped, SkippedLines, i).lines);
    g_array_unref(unit->skipped);
    g_array_unref(unit->uses);
    g_array_unref(unit->macros);
    g_array_unref(unit->files);
    g_free(unit);
}
