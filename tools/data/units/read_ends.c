/* The records of level=program. */
#include "tools/data/units/reader.h"

void read_end(Reader *reader, Cursor *in)
{
    End end = {.kind = cursor_below(in, END_KIND_COUNT)};
    uint64_t id = cursor_number(in);
    cursor_require(in, id <= UINT32_MAX);
    end.id = (uint32_t)id;
    end.site.place = read_place(reader, in);
    end.name = read_text(reader, in);
    end.key = cursor_number(in);
    end.detail = cursor_number(in);
    end.rank = cursor_below(in, UINT32_MAX);
    end.site.traits = cursor_number(in);
    read_macro(reader, in, &end.site);
    if (!in->failed && !reader->context.copies)
        add_record(reader, PART_ENDS, &end);
}

static void read_keys(Cursor *in, GArray *keys)
{
    while (in->left && !in->failed)
        g_array_append_vals(keys, &(uint64_t){cursor_number(in)}, 1);
}

void read_loaded(Reader *reader, Cursor *in)
{
    if (reader->context.facts)
        read_keys(in, reader->context.facts->loaded);
}

void read_taken(Reader *reader, Cursor *in)
{
    if (reader->context.facts)
        read_keys(in, reader->context.facts->taken);
}

void read_global(Reader *reader, Cursor *in)
{
    Global global = {.key = cursor_number(in)};
    global.name = read_text(reader, in);
    global.place.file = read_element(in, reader->unit_files);
    global.place.line = cursor_below(in, UINT32_MAX);
    global.place.column = cursor_below(in, UINT32_MAX);
    global.is_public = cursor_number(in);
    if (!in->failed && reader->context.facts)
        g_array_append_val(reader->context.facts->globals, global);
}
