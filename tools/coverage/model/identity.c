/* A function is known by its file and its symbol, and a nested one by its place too. Where programs
 * were built from different versions of a file, a function that only moved is added to its newest
 * version. One that changed stays apart, since uniting it by place would mix unrelated lines.
 */
#include "tools/coverage/model/identity.h"

#include <fnmatch.h>
#include <string.h>

#include "tools/base/groups.h"

/* A name does not tell lambdas apart, nor templates that differ only in their constraints. */
static char *identity_of(const Function *function, const char *symbol)
{
    const Place *place = &function->site.place;
    bool by_place = function->traits & (FUNCTION_NESTED | FUNCTION_LAMBDA | FUNCTION_TEMPLATE |
                                        FUNCTION_INITIALIZER | FUNCTION_ARM);
    return g_strdup_printf("%u:%u:%u:%s:%s", by_place ? place->line : 0,
                           by_place ? place->column : 0, function->rank, symbol,
                           place->file->absolute);
}

static char *place_and_name(const Function *function)
{
    const Place *place = &function->site.place;
    return g_strdup_printf("%u:%u:%.*s:%s", place->line, place->column,
                           (int)strcspn(function->name, "("), function->name,
                           place->file->absolute);
}

/* A header's function may be compiled as C and as C++, which gives it another symbol. */
static void name_as_in_c(const GPtrArray *copies)
{
    g_autoptr(GHashTable) of_c = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (Function, copy, copies)
        if (!strchr(copy->name, '(') && copy->traits & (FUNCTION_STATIC | FUNCTION_INLINE))
            g_hash_table_insert(of_c, place_and_name(copy), copy);
    for (guint i = 0; g_hash_table_size(of_c) > 0 && i < copies->len; i++) {
        Function *copy = copies->pdata[i];
        g_autofree char *key = strchr(copy->name, '(') ? place_and_name(copy) : NULL;
        const Function *twin = key ? g_hash_table_lookup(of_c, key) : NULL;
        if (twin)
            copy->name = copy->symbol = twin->symbol;
    }
}

/* Adds the copy to one of the versions of its function. False if it is a new version. */
static bool absorb(const GPtrArray *versions, Function *copy)
{
    EACH (Function, function, versions) {
        if (function->site.place.file == copy->site.place.file) {
            function_unite(function, copy);
            return true;
        }
        if (function_same_code(function, copy)) {
            function_add_moved(function, copy);
            return true;
        }
    }
    return false;
}

static int compare_ages(const void *a, const void *b)
{
    return (int)(*(Function *const *)a)->site.place.file->age -
           (int)(*(Function *const *)b)->site.place.file->age;
}

/* A unit with no instance of a template lists it as not compiled, though another has one. */
static void drop_patterns(GPtrArray *copies)
{
    g_autoptr(GHashTable) compiled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const Function, copy, copies)
        if (copy->pattern)
            g_hash_table_add(compiled, identity_of(copy, copy->pattern));
    guint kept = 0;
    EACH (Function, copy, copies) {
        bool is_listed = g_hash_table_size(compiled) > 0 && !copy->pattern && !copy->emitted &&
                         copy->traits & FUNCTION_NOT_COMPILED;
        g_autofree char *identity = is_listed ? identity_of(copy, copy->symbol) : NULL;
        if (identity && g_hash_table_contains(compiled, identity))
            function_free(copy);
        else
            copies->pdata[kept++] = copy;
    }
    g_ptr_array_set_size(copies, (gint)kept);
}

void unite_copies(GPtrArray *copies, GPtrArray *functions)
{
    g_autoptr(GHashTable) known = named_groups_new();
    drop_patterns(copies);
    name_as_in_c(copies);
    g_ptr_array_sort(copies, compare_ages);
    EACH (Function, copy, copies) {
        g_autofree char *identity = identity_of(copy, copy->symbol);
        GPtrArray *versions = named_group(known, identity);
        if (!absorb(versions, copy)) {
            g_ptr_array_add(versions, copy);
            g_ptr_array_add(functions, copy);
        }
    }
}

int compare_functions(const void *a, const void *b)
{
    const Function *first = *(Function *const *)a;
    const Function *second = *(Function *const *)b;
    int order = place_compare(&first->site.place, &second->site.place);
    if (order == 0 && first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    return order ? order : g_strcmp0(first->symbol, second->symbol);
}

static bool name_matches(const Function *function, const char *name, const char *glob)
{
    g_autofree char *plain = g_strndup(name, strcspn(name, "("));
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0 ||
           (!(function->traits & FUNCTION_LAMBDA) && fnmatch(glob, plain, 0) == 0);
}

bool function_is_named(const Function *function, const char *glob)
{
    return name_matches(function, function->name, glob) ||
           (function->pattern && name_matches(function, function->pattern, glob));
}
