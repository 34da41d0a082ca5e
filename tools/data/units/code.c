#include "tools/data/units/code.h"

#include "tools/base/text.h"
#include "tools/data/units/reader.h"

static void free_symbol(void *symbol)
{
    g_free(((Symbol *)symbol)->name);
    g_free(symbol);
}

static void read_symbol(Code *code, Cursor *in)
{
    Symbol *symbol = g_new(Symbol, 1);
    symbol->identity = cursor_number(in);
    Cursor name = cursor_bytes(in);
    symbol->name = text_to_utf8((const char *)name.next, (gssize)name.left);
    symbol->traits = cursor_number(in);
    g_ptr_array_add(code->symbols, symbol);
}

static Slice read_names(Code *code, Cursor *in)
{
    guint first = code->names->len;
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--)
        g_ptr_array_add(code->names, read_element(in, code->symbols));
    return (Slice){first, code->names->len - first};
}

static void read_vertex(Code *code, Cursor *in, uint32_t index)
{
    uint32_t kind = cursor_below(in, INT32_MAX);
    Vertex vertex = {.slot = kind >= VERTEX_SLOT ? kind - VERTEX_SLOT : NONE,
                     .is_code = kind == VERTEX_CODE,
                     .exits.first = code->exits->len};
    if (vertex.is_code) {
        vertex.lineless = vertex.fingerprint = (uint32_t)cursor_number(in);
        vertex.line = cursor_below(in, INT32_MAX);
        vertex.names = read_names(code, in);
    }
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--) {
        Exit edge = {.label = cursor_below(in, UINT32_MAX)};
        uint32_t distance = cursor_below(in, UINT32_MAX);
        edge.target = distance % 2 ? index - distance / 2 : index + 1 + distance / 2;
        g_array_append_val(code->exits, edge);
        vertex.exits.count++;
    }
    g_array_append_val(code->vertices, vertex);
}

static void read_definition(Code *code, Cursor *in)
{
    Definition definition = {.symbol = read_element(in, code->symbols)};
    definition.traits = cursor_number(in);
    definition.fingerprint = cursor_number(in);
    definition.lineless = (uint32_t)definition.fingerprint;
    definition.names = read_names(code, in);
    definition.function = cursor_below(in, code->emitted->len + 1) - 1;
    definition.vertices.first = code->vertices->len;
    guint first_exit = code->exits->len;
    while (definition.function != NONE && in->left > 0)
        read_vertex(code, in, definition.vertices.count++);
    cursor_require(in, definition.function == NONE || definition.vertices.count > 0);
    for (guint i = first_exit; i < code->exits->len; i++)
        cursor_require(in, g_array_index(code->exits, Exit, i).target < definition.vertices.count);
    g_array_append_val(code->definitions, definition);
}

/* NULL, with the cursor failed, if there is none. */
static Definition *latest_definition(const Code *code, Cursor *in)
{
    cursor_require(in, code->definitions->len > 0);
    return in->failed ? NULL
                      : &g_array_index(code->definitions, Definition, code->definitions->len - 1);
}

static void read_effects(Code *code, Cursor *in)
{
    Definition *definition = latest_definition(code, in);
    if (!definition)
        return;
    definition->has_effects = true;
    definition->effects = (Slice){code->effects->len, 0};
    for (CodeEffect effect = {0}; in->left > 0; definition->effects.count++) {
        effect.vertex += cursor_below(in, MAX(definition->vertices.count, 1) - effect.vertex);
        effect.bits = cursor_number(in);
        uint32_t symbol = cursor_below(in, code->symbols->len + 1);
        effect.symbol = symbol ? code->symbols->pdata[symbol - 1] : NULL;
        g_array_append_val(code->effects, effect);
    }
}

static void read_lineless(Code *code, Cursor *in)
{
    Definition *definition = latest_definition(code, in);
    while (definition && in->left > 0) {
        uint32_t vertex = cursor_below(in, MAX(definition->vertices.count, 1));
        uint32_t fingerprint = (uint32_t)cursor_number(in);
        if (definition->vertices.count > 0)
            g_array_index(code->vertices, Vertex, definition->vertices.first + vertex).lineless =
                fingerprint;
        else
            definition->lineless = fingerprint;
    }
}

Code *code_new(void)
{
    Code *code = g_new(Code, 1);
    *code = (Code){.source = "",
                   .symbols = g_ptr_array_new_with_free_func(free_symbol),
                   .definitions = g_array_new(false, false, sizeof(Definition)),
                   .names = g_ptr_array_new(),
                   .vertices = g_array_new(false, false, sizeof(Vertex)),
                   .exits = g_array_new(false, false, sizeof(Exit)),
                   .effects = g_array_new(false, false, sizeof(CodeEffect)),
                   .shares = g_array_new(false, false, sizeof(Share)),
                   .emitted = g_array_new(false, false, sizeof(bool))};
    return code;
}

Code *code_read(const StoredUnit *unit)
{
    Code *code = code_new();
    g_autoptr(GBytes) table = table_inflate(unit);
    TableWalk walk = table_walk(table);
    while (table_next(&walk)) {
        if (walk.tag == TAG_UNIT)
            code->source = table_file(&walk).path;
        else if (walk.tag == TAG_FUNCTION)
            g_array_append_vals(code->emitted, &(bool){read_storage(&walk.fields).emitted}, 1);
        else if (walk.tag == TAG_SHARE)
            read_shares(&walk.fields, code->shares);
        else if (walk.tag == TAG_SYMBOL)
            read_symbol(code, &walk.fields);
        else if (walk.tag == TAG_CODE)
            read_definition(code, &walk.fields);
        else if (walk.tag == TAG_EFFECTS)
            read_effects(code, &walk.fields);
        else if (walk.tag == TAG_LINELESS)
            read_lineless(code, &walk.fields);
    }
    if (walk.rest.failed)
        g_clear_pointer(&code, code_free);
    return code;
}

void code_free(Code *code)
{
    g_ptr_array_unref(code->symbols);
    g_array_unref(code->definitions);
    g_ptr_array_unref(code->names);
    g_array_unref(code->vertices);
    g_array_unref(code->exits);
    g_array_unref(code->effects);
    g_array_unref(code->shares);
    g_array_unref(code->emitted);
    g_free(code);
}
