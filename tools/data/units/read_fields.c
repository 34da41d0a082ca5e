/* The kinds of field that records are made of. */
#include "tools/base/text.h"
#include "tools/data/units/reader.h"

Storage read_storage(Cursor *in)
{
    uint32_t counter = cursor_below(in, UINT32_MAX);
    return (Storage){counter > 0, counter - (counter > 0), cursor_below(in, UINT32_MAX)};
}

void read_shares(Cursor *in, GArray *shares)
{
    Share share = {.from = cursor_number(in)};
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--) {
        share.to = cursor_number(in);
        g_array_append_val(shares, share);
    }
}

const char *read_text(Reader *reader, Cursor *in)
{
    Cursor bytes = cursor_bytes(in);
    g_autofree char *text = text_to_utf8((const char *)bytes.next, (gssize)bytes.left);
    return g_string_chunk_insert_const(reader->context.texts, text);
}

void *read_element(Cursor *in, const GPtrArray *array)
{
    uint32_t index = cursor_below(in, array->len);
    return in->failed ? NULL : array->pdata[index];
}

Place read_place(Reader *reader, Cursor *in)
{
    Place place = {.file = read_element(in, reader->files)};
    place.line = cursor_below(in, UINT32_MAX);
    place.column = cursor_below(in, UINT32_MAX);
    return place;
}

void read_macro(Reader *reader, Cursor *in, Site *site)
{
    uint32_t number = in->left ? cursor_below(in, reader->own_expansions->len + 1) : 0;
    GQuark quark = number ? g_array_index(reader->own_expansions, GQuark, number - 1) : 0;
    site->macro = quark < 1 << 24 ? quark : 0;
}

Value read_value(Reader *reader, Cursor *in)
{
    uint32_t value = cursor_below(in, reader->values->len);
    return in->failed ? (Value){0} : g_array_index(reader->values, Value, value);
}

void set_value(Site *site, Value value)
{
    site->count = value.count;
    site->tests = value.tests;
}

uint32_t read_index(Reader *reader, Cursor *in, Part part)
{
    return cursor_below(in, reader->function->parts[part].len);
}

const Outcome *read_optional_outcome(Reader *reader, Cursor *in)
{
    uint32_t number = cursor_below(in, reader->outcomes->len + 1);
    return number ? &g_array_index(reader->outcomes, Outcome, number - 1) : NULL;
}

void add_record(Reader *reader, Part part, const void *record)
{
    function_add(reader->function, part, record);
    reader->latest = part;
    Site *site = function_site(reader->function, part, reader->function->parts[part].len - 1);
    if (site->traits & TRAIT_UNREACHABLE)
        site->infeasible = UNREACHABLE_REASON;
}

static bool has_counts(const Reader *reader)
{
    return reader->storage.emitted && reader->counts.counters;
}

static Value cell_value(const Reader *reader, uint64_t cell)
{
    uint32_t own = reader->copy->first_cell + (uint32_t)cell;
    return (Value){1, test_set_between(reader->context.test_sets, own, own + 1)};
}

Value counter_value(const Reader *reader, uint32_t counter)
{
    if (reader->copy)
        return cell_value(reader, 2ULL * counter);
    gsize index = (gsize)reader->storage.first_counter + counter;
    if (!has_counts(reader))
        return (Value){0};
    return (Value){reader->counts.counters[index], reader->tests ? reader->tests[2 * index] : 0};
}

Value any_flag(const Reader *reader, Cursor *in, uint64_t first, uint64_t count)
{
    Value any = {0};
    cursor_require(in, first <= reader->flag_count && count <= reader->flag_count - first);
    for (uint64_t flag = first; !in->failed && reader->copy && flag < first + count; flag++)
        add_value(reader->context.test_sets, &any, cell_value(reader, 2 * flag + 1));
    first += reader->storage.first_flag;
    for (uint64_t flag = first; !in->failed && has_counts(reader) && flag < first + count; flag++)
        if (reader->counts.flags[flag])
            add_value(reader->context.test_sets, &any,
                      (Value){!any.count, reader->tests ? reader->tests[2 * flag + 1] : 0});
    return any;
}

Value read_evidence(Reader *reader, Cursor *in)
{
    if (cursor_below(in, EVIDENCE_FLAG + 1) == EVIDENCE_FLAG)
        return any_flag(reader, in, cursor_number(in), 1);
    Value value = read_value(reader, in);
    return (Value){value.count != 0, value.tests};
}
