#include "tools/coverage/evidence/names.h"

#include <inttypes.h>
#include <string.h>

#include "plugin/common/digest.h"
#include "tools/base/groups.h"
#include "tools/base/sort.h"
#include "tools/base/text.h"

/* The requirements of one function and criterion. */
typedef struct {
    GArray *list; /* NamedRequirement */
    GHashTable *by_name;
    GHashTable *alike; /* arrays of them, by their folded names; made when it is needed */
} Listed;

/* What has been worked out for one function. */
typedef struct {
    Pool *pool;
    const Function *function;
    const char *label;
    const char **records[PART_COUNT]; /* their names */
    Listed *listed;                   /* by criterion */
} Namer;

struct Names {
    Pool *pool;
    GHashTable *namers;   /* by Function */
    GHashTable *labelled; /* arrays of Function, by their folded labels */
};

int compare_unspaced(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " \t");
        b += strspn(b, " \t");
        if (*a != *b || !*a)
            return COMPARE((guchar)*a, (guchar)*b);
    }
}

static const char *numbered(Pool *pool, const char *name, guint number, guint count)
{
    return count > 1 ? pool_text(pool, "%s #%u/%u", name, number, count) : name;
}

char *unnumbered(const char *name)
{
    g_auto(GStrv) parts = g_regex_split_simple(" #[0-9]+/[0-9]+", name, 0, 0);
    return g_strjoinv("", parts);
}

/* Records */

static const char *coupling_name(Pool *pool, const Coupling *coupling)
{
    const FarEnd *far = coupling->far;
    if (coupling->kind == COUPLING_TARGET)
        return pool_text(pool, "call that goes to '%s'", far->symbol);
    const char *sink = coupling->kind == COUPLING_RESULT
                           ? "call"
                           : pool_text(pool, "use of %s '%s'",
                                       coupling->kind == COUPLING_ARGUMENT ? "parameter"
                                       : coupling->kind == COUPLING_GLOBAL ? "global"
                                                                           : "member",
                                       coupling->name);
    if (!far->symbol)
        return pool_text(pool, "first value to %s", sink);
    if (*far->name)
        return pool_text(pool, "definition of '%s' in '%s' to %s", far->name, far->symbol, sink);
    return pool_text(pool, "value from '%s' to %s", far->symbol, sink);
}

/* Of a record that refers to no other. */
static const char *plain_name(Pool *pool, const Site *site, Part part)
{
    switch (part) {
    case PART_STATEMENTS:
        return "statement";
    case PART_BLOCKS:
        return pool_text(pool, "%s block", block_kind_names[((const Block *)site)->kind]);
    case PART_CALLS:
        if (site->traits & TRAIT_IMPLICIT)
            return "";
        return *((const Call *)site)->callee
                   ? pool_text(pool, "call of '%s'", ((const Call *)site)->callee)
                   : "indirect call";
    case PART_DECISIONS:
        return pool_text(pool, "decision '%s'", ((const Decision *)site)->text);
    case PART_CONDITIONS:
        return pool_text(pool, "condition '%s'", ((const Condition *)site)->text);
    case PART_OPERANDS:
        return pool_text(pool, "condition '%s'", ((const Operand *)site)->text);
    case PART_DEFS:
        return pool_text(pool, "definition of '%s'", ((const Access *)site)->variable);
    case PART_USES:
        return pool_text(pool, "use of '%s'", ((const Access *)site)->variable);
    case PART_COUPLINGS:
        return coupling_name(pool, (const Coupling *)site);
    case PART_STORES:
        return pool_text(pool, "store to '%s'", ((const MemberStore *)site)->member);
    default:
        return "node";
    }
}

/* A name that is to be numbered. */
typedef struct {
    const char **name;
    const Place *places[2];
} Namesake;

static int compare_namesakes(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    const Namesake *left = a, *right = b;
    int order = compare_unspaced(*left->name, *right->name);
    for (size_t i = 0; !order && i < G_N_ELEMENTS(left->places); i++)
        order = place_compare(left->places[i], right->places[i]);
    return order;
}

static void number_namesakes(Pool *pool, Namesake *all, guint count)
{
    stable_sort(all, count, sizeof *all, compare_namesakes);
    for (guint first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_unspaced(*all[end].name, *all[first].name) == 0)
            end++;
        for (guint i = first; i < end; i++)
            *all[i].name = numbered(pool, *all[i].name, i - first + 1, end - first);
    }
}

static const char *record_name(Namer *namer, Part part, guint index)
{
    if (namer->records[part])
        return namer->records[part][index];
    guint count = namer->function->parts[part].len;
    const char **names = namer->records[part] = POOL_NEW(namer->pool, const char *, count);
    g_autofree Namesake *all = ZEROED(Namesake, count);
    for (guint i = 0; i < count; i++) {
        const Site *site = function_site(namer->function, part, i);
        const Site *other = part == PART_COUPLINGS ? &((const Coupling *)site)->far->site : site;
        names[i] = plain_name(namer->pool, site, part);
        all[i] = (Namesake){&names[i], {&site->place, &other->place}};
    }
    number_namesakes(namer->pool, all, count);
    return names[index];
}

/* Requirements */

/* By what starts on it, so that it has another name when lines are joined or split. */
static void append_line(GString *out, Namer *namer, const Place *line)
{
    const Part parts[] = {PART_STATEMENTS, PART_CONDITIONS};
    for (size_t i = 0; i < G_N_ELEMENTS(parts) && out->len == 0; i++) {
        int first = -1;
        guint count = 0;
        for (guint index = 0; index < namer->function->parts[parts[i]].len; index++) {
            const Place *place = &function_site(namer->function, parts[i], index)->place;
            if (place->file == line->file && place->line == line->line && count++ == 0)
                first = (int)index;
        }
        if (count > 0)
            g_string_append_printf(out, "line with %s", record_name(namer, parts[i], first));
        if (count > 1)
            g_string_append_printf(out, " and %u more", count - 1);
    }
}

static void append_pair(GString *out, Namer *namer, const Pair *pair)
{
    g_string_append_printf(out, "%s to %s", record_name(namer, PART_DEFS, pair->def),
                           record_name(namer, PART_USES, pair->use));
    if (pair->outcome)
        g_string_append_printf(out, ": %s", pair->written);
}

static void append_path(GString *out, Namer *namer, const Path *path)
{
    if (path->kind == PATH_DU)
        append_pair(out, namer, RECORD(namer->function, PART_PAIRS, Pair, path->pair));
    else
        g_string_append(out, "path");
    g_autoptr(GArray) nodes = path_nodes(namer->function, path);
    EACH_ELEMENT (const guint32, node, nodes)
        g_string_append_printf(out, "%s%s", node_index ? " > " : " by ",
                               record_name(namer, PART_NODES, *node));
}

static void append_record(GString *out, Namer *namer, const Site *site, Part part)
{
    const Function *function = namer->function;
    if (part == PART_BRANCHES) {
        const Branch *branch = (const Branch *)site;
        g_string_append_printf(out, "%s: %s", record_name(namer, PART_DECISIONS, branch->decision),
                               branch->written);
    } else if (part == PART_EVALUATIONS) {
        const Evaluation *row = (const Evaluation *)site;
        uint32_t decision = RECORD(function, PART_TRUTH_TABLES, TruthTable, row->table)->decision;
        g_string_append_printf(out, "%s: %s", record_name(namer, PART_DECISIONS, decision),
                               row->values);
    } else if (part == PART_EDGES) {
        const Edge *edge = (const Edge *)site;
        g_string_append_printf(out, "edge from %s to %s%s%s",
                               record_name(namer, PART_NODES, edge->from),
                               record_name(namer, PART_NODES, edge->to), edge->outcome ? ": " : "",
                               edge->outcome ? edge->written : "");
    } else if (part == PART_PAIRS) {
        append_pair(out, namer, (const Pair *)site);
    } else if (part == PART_PATHS) {
        append_path(out, namer, (const Path *)site);
    } else {
        g_string_append(out, record_name(namer, part, function_index_of(function, part, site)));
    }
}

static const char *requirement_name(Namer *namer, const Requirement *requirement)
{
    const Site *site = requirement->site;
    Part part = function_part_of(namer->function, site);
    g_autoptr(GString) name = g_string_new(NULL);
    if (site == &namer->function->site)
        g_string_append(name, "entry of the function");
    else if (part == PART_COUNT)
        append_line(name, namer, &site->place);
    else
        append_record(name, namer, site, part);
    if (requirement->outcome)
        g_string_append_printf(name, ": %s", requirement->outcome);
    return pool_take(namer->pool, text_to_line(name->str, -1));
}

static Namer *namer_of(const Names *names, const Function *function)
{
    return g_hash_table_lookup(names->namers, function);
}

const GArray *named_requirements(Names *names, const Function *function, const Criterion *criterion)
{
    Namer *namer = namer_of(names, function);
    if (!namer->listed)
        namer->listed = POOL_NEW(names->pool, Listed, criterion_count);
    Listed *own = &namer->listed[criterion - criteria];
    if (own->list)
        return own->list;
    g_autoptr(GArray) listed = g_array_new(false, false, sizeof(Requirement));
    list_requirements(criterion, function, listed);
    GArray *list = own->list = pool_array(names->pool, sizeof(NamedRequirement));
    g_array_set_size(list, listed->len);
    g_autofree Namesake *all = ZEROED(Namesake, list->len);
    EACH_ELEMENT (NamedRequirement, each, list) {
        each->requirement = g_array_index(listed, Requirement, each_index);
        each->name = requirement_name(namer, &each->requirement);
        const Place *place = &each->requirement.site->place;
        all[each_index] = (Namesake){&each->name, {place, place}};
    }
    number_namesakes(names->pool, all, list->len);
    own->by_name = pool_table(names->pool, g_str_hash, g_str_equal);
    EACH_ELEMENT (NamedRequirement, each, list)
        g_hash_table_insert(own->by_name, (void *)each->name, each);
    return list;
}

static char *folded(const char *name)
{
    g_autofree char *normal = g_utf8_normalize(name, -1, G_NORMALIZE_ALL);
    g_autoptr(GString) text = g_string_new(normal);
    g_string_replace(text, " ", "", 0);
    return g_utf8_casefold(text->str, (gssize)text->len - g_str_has_suffix(text->str, "."));
}

bool names_are_alike(const char *a, const char *b)
{
    g_autofree char *left = folded(a), *right = folded(b);
    return g_str_equal(left, right);
}

const NamedRequirement *find_requirement(Names *names, const Function *function,
                                         const Criterion *criterion, const char *name)
{
    const GArray *list = named_requirements(names, function, criterion);
    Listed *listed = &namer_of(names, function)->listed[criterion - criteria];
    const NamedRequirement *found = g_hash_table_lookup(listed->by_name, name);
    if (found)
        return found;
    if (!listed->alike) {
        listed->alike =
            pool_keep(names->pool, named_groups_new(), (GDestroyNotify)g_hash_table_unref);
        EACH_ELEMENT (NamedRequirement, each, list) {
            g_autofree char *key = folded(each->name);
            g_ptr_array_add(named_group(listed->alike, key), each);
        }
    }
    g_autofree char *key = folded(name);
    const GPtrArray *alike = named_group(listed->alike, key);
    return alike->len == 1 ? alike->pdata[0] : NULL;
}

/* Of the statement that has the place, or else of the last before it. */
static uint32_t fingerprint_at(const Function *function, const Place *place)
{
    const Statement *nearest = NULL;
    EACH_RECORD (const Statement, each, function, PART_STATEMENTS)
        if (place_compare(&each->site.place, place) <= 0 &&
            (!nearest || place_compare(&nearest->site.place, &each->site.place) < 0))
            nearest = each;
    return nearest ? nearest->fingerprint : 0;
}

/* Other instances of a template may compile other arms of the same text, whose requirements then
 * get the same numbers. So there a second part tells which statement is meant.
 *
 * The letter in front keeps a spreadsheet from taking it for a number. */
const char *code_of(Names *names, const Function *function, const Requirement *requirement)
{
    uint64_t digest = function_text_digest(function);
    if (digest && requirement && function_part_of(function, requirement->site) == PART_COUPLINGS) {
        const FarEnd *far = ((const Coupling *)requirement->site)->far;
        digest = digest_add(digest, &far->text_digest, sizeof far->text_digest);
    }
    if (digest && requirement && function->traits & FUNCTION_TEMPLATE)
        return pool_text(names->pool, "x%016" PRIx64 "-%" PRIx32, digest,
                         fingerprint_at(function, &requirement->site->place));
    return digest ? pool_text(names->pool, "x%016" PRIx64, digest) : NULL;
}

/* Functions */

static bool is_same_definition(const Function *a, const Function *b)
{
    return a->rank == b->rank && place_compare(&a->site.place, &b->site.place) == 0;
}

static const char *add_label(Names *names, const Function *function, const char *symbol,
                             guint number, guint count)
{
    const char *label =
        numbered(names->pool, pool_take(names->pool, text_to_line(symbol, -1)), number, count);
    g_autofree char *key = folded(label);
    g_ptr_array_add(named_group(names->labelled, key), (void *)function);
    return label;
}

/* They are in the order of their places, in which the instances of a template stand together. */
static void label_namesakes(Names *names, const GPtrArray *functions)
{
    guint count = 0, number = 0;
    EACH (const Function, each, functions)
        count += each_index == 0 || !is_same_definition(each, functions->pdata[each_index - 1]);
    EACH (const Function, each, functions) {
        number += each_index == 0 || !is_same_definition(each, functions->pdata[each_index - 1]);
        Namer *namer = POOL_MAKE(names->pool, Namer, names->pool, each,
                                 .label = add_label(names, each, each->symbol, number, count));
        g_hash_table_insert(names->namers, (void *)each, namer);
        if (each->pattern && each->pattern != each->symbol)
            add_label(names, each, each->pattern, number, count);
    }
}

Names *names_new(Pool *pool, const Coverage *coverage)
{
    Names *names =
        POOL_MAKE(pool, Names, pool, pool_table(pool, NULL, NULL),
                  pool_keep(pool, named_groups_new(), (GDestroyNotify)g_hash_table_unref));
    g_autoptr(GHashTable) by_key = named_groups_new();
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    EACH (Function, function, coverage->functions) {
        const SourceFile *file = function->site.place.file;
        g_autofree char *key =
            g_strdup_printf("%u %s %s", file->age, file->absolute,
                            function->pattern ? function->pattern : function->symbol);
        GPtrArray *group = named_group(by_key, key);
        if (group->len == 0)
            g_ptr_array_add(groups, group);
        g_ptr_array_add(group, function);
    }
    EACH (const GPtrArray, group, groups)
        label_namesakes(names, group);
    return names;
}

const char *function_label(Names *names, const Function *function)
{
    return namer_of(names, function)->label;
}

const GPtrArray *functions_labelled(Names *names, const char *label)
{
    g_autofree char *key = folded(label);
    return named_group(names->labelled, key);
}
