#include "tools/data/database/footprint.h"

#include <string.h>

#include "tools/base/each.h"
#include "tools/data/database/contents.h"

/* Bits of a packed fact's first byte, beside its kind. */
enum {
    HAS_DIGEST = 0x40,
    HAS_DETAIL = 0x80
};

static void clear_fact(void *data)
{
    Fact *fact = data;
    g_free(fact->text);
    g_clear_pointer(&fact->detail, g_bytes_unref);
}

Facts *facts_new(void)
{
    Facts *facts = g_array_new(false, false, sizeof(Fact));
    g_array_set_clear_func(facts, clear_fact);
    return facts;
}

Fact *facts_copy(Facts *facts, const Fact *fact)
{
    Fact copy = *fact;
    copy.text = g_strdup(fact->text);
    copy.detail = fact->detail ? g_bytes_ref(fact->detail) : NULL;
    g_array_append_val(facts, copy);
    return &g_array_index(facts, Fact, facts->len - 1);
}

Fact *facts_add(Facts *facts, FactKind kind, const char *text, uint64_t digest)
{
    return facts_copy(facts, &(Fact){kind, .text = (char *)text, .digest = digest});
}

void fact_set_detail(Fact *fact, GBytes *detail)
{
    g_clear_pointer(&fact->detail, g_bytes_unref);
    fact->detail = detail;
    fact->detail_key =
        detail ? key_of(g_bytes_get_data(detail, NULL), g_bytes_get_size(detail)) : (Key){{0}};
}

const Fact *facts_find(const Facts *facts, FactKind kind)
{
    for (guint i = 0; facts && i < facts->len; i++)
        if (g_array_index(facts, Fact, i).kind == kind)
            return &g_array_index(facts, Fact, i);
    return NULL;
}

static int compare_fact_texts(const void *a, const void *b)
{
    return strcmp(((const Fact *)a)->text, ((const Fact *)b)->text);
}

void facts_sort(Facts *facts)
{
    g_array_sort(facts, compare_fact_texts);
}

static bool has_detail(const Fact *fact)
{
    return !same_key(fact->detail_key, (Key){{0}});
}

static void pack_fact(GByteArray *out, const Fact *fact, const char *previous)
{
    guint8 head[] = {
        fact->kind | (fact->digest ? HAS_DIGEST : 0) | (has_detail(fact) ? HAS_DETAIL : 0), 0};
    while (head[1] < UINT8_MAX && previous[head[1]] && previous[head[1]] == fact->text[head[1]])
        head[1]++;
    g_byte_array_append(out, head, sizeof head);
    g_byte_array_append(out, (guint8 *)fact->text + head[1], strlen(fact->text + head[1]) + 1);
    if (fact->digest)
        g_byte_array_append(out, (const guint8 *)&fact->digest, sizeof fact->digest);
    if (has_detail(fact))
        g_byte_array_append(out, (const guint8 *)&fact->detail_key, sizeof fact->detail_key);
}

GBytes *facts_pack(const Facts *facts)
{
    GByteArray *out = g_byte_array_new();
    const char *scope = NULL, *previous = "";
    EACH_ELEMENT (const Fact, fact, facts) {
        if (fact->scope != scope) {
            scope = fact->scope;
            pack_fact(out, &(Fact){FACT_SCOPE, .text = (char *)(scope ? scope : "")}, "");
            previous = "";
        }
        pack_fact(out, fact, previous);
        previous = fact->text;
    }
    return g_byte_array_free_to_bytes(out);
}

/* `text` holds that of the fact before, and gets this one's. */
static Fact unpack_fact(Cursor *in, GString *text)
{
    guint8 head[2];
    cursor_copy(in, head, sizeof head);
    const uint8_t *end = in->failed ? NULL : memchr(in->next, '\0', in->left);
    Fact fact = {.kind = head[0] & ~(HAS_DIGEST | HAS_DETAIL)};
    cursor_require(in, end && head[1] <= text->len && fact.kind < FACT_KIND_COUNT);
    if (in->failed)
        return fact;
    g_string_truncate(text, head[1]);
    g_string_append(text, (const char *)cursor_take(in, end - in->next + 1).bytes);
    fact.text = text->str;
    if (head[0] & HAS_DIGEST)
        cursor_copy(in, &fact.digest, sizeof fact.digest);
    if (head[0] & HAS_DETAIL)
        cursor_copy(in, &fact.detail_key, sizeof fact.detail_key);
    return fact;
}

static Facts *unpack(ByteView packed)
{
    g_autoptr(GArray) facts = facts_new();
    g_autoptr(GString) text = g_string_new(NULL);
    const char *scope = NULL;
    for (Cursor in = cursor_over(packed); in.left > 0;) {
        Fact fact = unpack_fact(&in, text);
        if (in.failed)
            return NULL;
        if (fact.kind == FACT_SCOPE)
            scope = text->len ? g_intern_string(text->str) : NULL;
        else
            facts_copy(facts, &fact)->scope = scope;
    }
    return g_steal_pointer(&facts);
}

Facts *facts_unpack(GBytes *packed)
{
    return packed ? unpack((ByteView){g_bytes_get_data(packed, NULL), g_bytes_get_size(packed)})
                  : NULL;
}

Facts *facts_of(const Command *command)
{
    const CommandEntry *entry = (const CommandEntry *)command;
    g_autoptr(GArray) facts = entry->footprint ? unpack(entry->footprint->payload) : NULL;
    for (guint i = 0; facts && i < facts->len; i++) {
        Fact *fact = &g_array_index(facts, Fact, i);
        const Record *detail = g_hash_table_lookup(entry->details, &fact->detail_key);
        if (has_detail(fact) && !detail)
            return NULL;
        if (detail)
            fact->detail = g_bytes_new_static(detail->payload.bytes, detail->payload.size);
    }
    return g_steal_pointer(&facts);
}

static Problem put_bytes(Store *store, RecordKind kind, Key key, GBytes *bytes)
{
    ByteView payload = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
    return store_append(store, kind, key, payload, (ByteView){0});
}

Problem store_put_facts(Store *store, RecordKind kind, Key key, const Facts *facts)
{
    Problem problem = 0;
    EACH_ELEMENT (const Fact, fact, facts)
        if (!problem && fact->detail && !store_has(store, RECORD_DETAIL, fact->detail_key))
            problem = put_bytes(store, RECORD_DETAIL, fact->detail_key, fact->detail);
    g_autoptr(GBytes) packed = facts_pack(facts);
    return problem ? problem : put_bytes(store, kind, key, packed);
}
