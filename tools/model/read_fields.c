/* The kinds of field that records are made of. */
#include "tools/model/reader.h"
#include "tools/model/text.h"

const char *read_text(Reader *reader, TableCursor *in)
{
    TableCursor bytes = table_bytes(in);
    g_autofree char *text = text_to_utf8((const char *)bytes.next, (gssize)bytes.left);
    return g_string_chunk_insert_const(reader->texts, text);
}

void *read_element(TableCursor *in, const GPtrArray *array)
{
    uint32_t index = table_below(in, array->len);
    return in->failed ? NULL : array->pdata[index];
}

Place read_place(Reader *reader, TableCursor *in)
{
    Place place = {.file = read_element(in, reader->files)};
    place.line = table_below(in, UINT32_MAX);
    place.column = table_below(in, UINT32_MAX);
    return place;
}

uint64_t read_value(Reader *reader, TableCursor *in)
{
    uint32_t value = table_below(in, reader->values->len);
    return in->failed ? 0 : g_array_index(reader->values, uint64_t, value);
}

uint32_t read_index(Reader *reader, TableCursor *in, Part part)
{
    return table_below(in, reader->function->parts[part].len);
}

const Outcome *read_optional_outcome(Reader *reader, TableCursor *in)
{
    uint32_t number = table_below(in, reader->outcomes->len + 1);
    return number ? &g_array_index(reader->outcomes, Outcome, number - 1) : NULL;
}

void add_record(Reader *reader, Part part, const void *record)
{
    function_add(reader->function, part, record);
    reader->latest = part;
}

bool has_counts(const Reader *reader)
{
    return reader->emitted && reader->counts.counters;
}

bool any_flag(const Reader *reader, TableCursor *in, uint64_t first, uint64_t count)
{
    table_require(in, first <= reader->flag_count && count <= reader->flag_count - first);
    if (in->failed || !has_counts(reader))
        return false;
    for (uint64_t flag = first; flag < first + count; flag++)
        if (reader->counts.flags[reader->first_flag + flag])
            return true;
    return false;
}

bool read_evidence(Reader *reader, TableCursor *in)
{
    if (table_below(in, EVIDENCE_FLAG + 1) == EVIDENCE_VALUE)
        return read_value(reader, in) != 0;
    return any_flag(reader, in, table_number(in), 1);
}
