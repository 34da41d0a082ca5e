/* A maximal configuration is fixed by its choices, which are the events with a declared conflict,
 * and those form a maximal independent set in the graph of conflicts. The search for such sets is
 * that of Bron and Kerbosch, with a pivot. Counting multiplies the counts of the parts that no
 * conflict joins, which it looks for again after each decision. */
#include "tools/msc/maximal.h"

/* Operations on words; about a second. It also keeps the recursion below 3,000 calls. */
enum {
    MOST_WORK = 400000000
};

typedef struct {
    const Les *les;
    GArray *choices; /* guint: events. The sets below hold indexes into this. */
    guint words;
    Bits *neighbours; /* by choice: those in conflict with it, and itself */
    guint64 work;
    GArray *taken; /* guint: the choices on the way to this point of the search */
    GArray *list;  /* of the results, or NULL to count them */
} Search;

/* What is still to be decided. */
typedef struct {
    Bits *open;
    Bits *refused; /* each needs a neighbour that is taken, or else the set is not maximal */
} Part;

static void clear_part(Part *part)
{
    g_free(part->open);
    g_free(part->refused);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Part, clear_part)

static Part new_part(const Search *search)
{
    return (Part){bits_new(search->words), bits_new(search->words)};
}

static Bits *neighbours_of(Search *search, guint choice)
{
    search->work += search->words;
    return search->neighbours + (gsize)choice * search->words;
}

static guint first_member(const Search *search, Part part)
{
    guint first = bits_next(part.open, 0, search->words);
    return first != NONE ? first : bits_next(part.refused, 0, search->words);
}

/* Moves what is joined to its first member out of `rest`. */
static Part split_off(Search *search, Part rest)
{
    Part part = new_part(search);
    g_autofree Bits *due = bits_new(search->words);
    for (guint choice = first_member(search, rest); choice != NONE;
         choice = bits_next(due, 0, search->words)) {
        bool is_open = bits_has(rest.open, choice);
        const Bits *neighbours = neighbours_of(search, choice);
        for (guint i = 0; i < search->words; i++)
            due[i] |= neighbours[i] & (rest.open[i] | (is_open ? rest.refused[i] : 0));
        bits_add(is_open ? part.open : part.refused, choice);
        bits_remove(is_open ? rest.open : rest.refused, choice);
        bits_remove(due, choice);
    }
    return part;
}

/* The member with the fewest open neighbours, one of which must be taken. */
static guint choose_pivot(Search *search, Part part)
{
    guint pivot = NONE, fewest = NONE;
    const Bits *sets[] = {part.refused, part.open};
    for (size_t set = 0; set < G_N_ELEMENTS(sets); set++) {
        for (guint choice = 0; (choice = bits_next(sets[set], choice, search->words)) != NONE;
             choice++) {
            const Bits *neighbours = neighbours_of(search, choice);
            guint count = 0;
            for (guint i = 0; i < search->words; i++)
                count += __builtin_popcountll(neighbours[i] & part.open[i]);
            pivot = count < fewest ? choice : pivot;
            fewest = MIN(fewest, count);
        }
    }
    return pivot;
}

static void list_result(Search *search)
{
    const Les *les = search->les;
    Configuration result = configuration_new(les, NULL);
    for (guint i = 0; i < search->taken->len; i++)
        configuration_add(les, &result, NUMBER_AT(search->choices, NUMBER_AT(search->taken, i)));
    for (guint event = 0; event < les->events->len; event++)
        if (!bits_has(result.excluded, event))
            bits_add(result.events, event);
    g_array_append_val(search->list, result);
}

static guint64 count_parts(Search *search, Part rest);

/* This and the next function use up their part. */
static guint64 count_branches(Search *search, Part part)
{
    guint pivot = choose_pivot(search, part);
    if (pivot == NONE) {
        list_result(search);
        return 1;
    }
    const Bits *branches = neighbours_of(search, pivot);
    guint64 sum = 0;
    for (guint choice = 0;
         search->work <= MOST_WORK && (choice = bits_next(branches, choice, search->words)) != NONE;
         choice++) {
        if (!bits_has(part.open, choice))
            continue;
        g_auto(Part) rest = new_part(search);
        const Bits *neighbours = neighbours_of(search, choice);
        for (guint i = 0; i < search->words; i++) {
            rest.open[i] = part.open[i] & ~neighbours[i];
            rest.refused[i] = part.refused[i] & ~neighbours[i];
        }
        g_array_append_val(search->taken, choice);
        if (!g_uint64_checked_add(&sum, sum, count_parts(search, rest)))
            search->work = MOST_WORK + 1;
        g_array_set_size(search->taken, search->taken->len - 1);
        bits_remove(part.open, choice);
        bits_add(part.refused, choice);
    }
    return sum;
}

static guint64 count_parts(Search *search, Part rest)
{
    if (search->list)
        return count_branches(search, rest);
    guint64 product = 1;
    while (product > 0 && first_member(search, rest) != NONE) {
        g_auto(Part) part = split_off(search, rest);
        if (!g_uint64_checked_mul(&product, product, count_branches(search, part)))
            search->work = MOST_WORK + 1;
    }
    return product;
}

static guint64 search_all(const Les *les, GArray *list)
{
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(guint));
    g_autoptr(GArray) taken = g_array_new(false, false, sizeof(guint));
    for (guint event = 0; event < les->events->len; event++)
        if (EVENT_AT(les, event)->rivals->len > 0)
            g_array_append_val(choices, event);
    guint words = bits_words(choices->len);
    g_autofree Bits *neighbours = ZEROED(Bits, (gsize)choices->len * words);
    Search search = {les, choices, words, neighbours, .taken = taken, .list = list};
    g_auto(Part) all = new_part(&search);
    for (guint i = 0; i < choices->len; i++) {
        const Bits *conflicts = EVENT_AT(les, NUMBER_AT(choices, i))->conflicts;
        Bits *own = neighbours_of(&search, i);
        for (guint j = 0; j < choices->len; j++)
            if (i == j || bits_has(conflicts, NUMBER_AT(choices, j)))
                bits_add(own, j);
        bits_add(all.open, i);
    }
    guint64 count = count_parts(&search, all);
    return search.work <= MOST_WORK ? count : 0;
}

guint64 count_maximal_configurations(const Les *les)
{
    return search_all(les, NULL);
}

GArray *list_maximal_configurations(const Les *les)
{
    GArray *list = g_array_new(false, false, sizeof(Configuration));
    g_array_set_clear_func(list, (GDestroyNotify)configuration_clear);
    search_all(les, list);
    return list;
}
