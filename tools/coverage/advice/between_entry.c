/* The way of such an entry is its two ends. A test is said to miss an end only if the counts prove
 * that. */
#include "tools/base/text.h"
#include "tools/coverage/advice/between.h"
#include "tools/coverage/advice/entry.h"

typedef struct {
    const Coverage *coverage;
    const OpenPair *open;
    Advice *entry;
    Pool *pool;
} Writer;

static void add_end(const Writer *writer, WaypointKind kind, const Site *site, const char *name,
                    const char *phrase)
{
    Waypoint made = {kind, site, name, .phrase = phrase};
    if (*name)
        made.phrase = pool_text(writer->pool, "'%s' %s", name, phrase);
    g_array_append_val(writer->entry->waypoints, made);
}

static const char *source_phrase(const Coupling *coupling)
{
    bool is_variable = *coupling->far->name;
    if (coupling->kind == COUPLING_ARGUMENT)
        return is_variable ? "defined, and passed on unchanged" : "this argument passed";
    if (coupling->kind == COUPLING_RESULT)
        return is_variable ? "defined, and returned unchanged" : "this value returned";
    return coupling->far->function ? "defined" : "as it is at the start";
}

static void add_coupling_way(const Writer *writer, const Coupling *coupling)
{
    const FarEnd *far = coupling->far;
    if (coupling->kind == COUPLING_TARGET) {
        Waypoint made = {WAYPOINT_OUTCOME, &coupling->site, "this call", far->function,
                         .phrase =
                             pool_text(writer->pool, "this call goes to '%s'", far->function)};
        g_array_append_val(writer->entry->waypoints, made);
        return;
    }
    add_end(writer, WAYPOINT_DEFINITION, &far->site, far->name, source_phrase(coupling));
    if (coupling->kind == COUPLING_RESULT)
        add_end(writer, WAYPOINT_USE, &coupling->site, "", "it comes back to this call");
    else
        add_end(writer, WAYPOINT_USE, &coupling->site, coupling->name,
                "used, with no other definition in between");
}

/* Only the loads that have read some store are known. */
static const Site *find_load(const Coverage *coverage, const char *member)
{
    EACH (const Function, function, coverage->functions)
        EACH_RECORD (const Coupling, coupling, function, PART_COUPLINGS)
            if (coupling->kind == COUPLING_MEMBER && coupling->name == member)
                return &coupling->site;
    return NULL;
}

static void add_store_way(const Writer *writer, const MemberStore *store)
{
    const Site *load = find_load(writer->coverage, store->member);
    add_end(writer, WAYPOINT_DEFINITION, &store->site, store->member,
            load ? "stored" : "stored, and then read before anything overwrites it");
    if (load)
        add_end(writer, WAYPOINT_USE, load, store->member,
                "read from the same object, before anything overwrites it");
}

static void find_other_source(const Writer *writer)
{
    const Coupling *own = writer->open->coupling;
    Advice *entry = writer->entry;
    guint32 test = (guint32)(entry->nearest - TEST_AT(writer->coverage, 0));
    EACH_RECORD (const Coupling, other, writer->open->function, PART_COUPLINGS) {
        if (other->kind != own->kind || other->name != own->name ||
            place_compare(&other->site.place, &own->site.place) != 0 ||
            !test_set_has(writer->coverage->test_sets, other->site.tests, test))
            continue;
        entry->turn = own->kind == COUPLING_TARGET ? &own->site : &other->far->site;
        entry->turn_text =
            own->kind == COUPLING_TARGET
                ? pool_text(writer->pool, "it goes to '%s' instead", other->far->function)
            : own->kind == COUPLING_RESULT
                ? "it takes the result from here instead"
                : pool_text(writer->pool, "it takes '%s' from here instead", own->name);
        return;
    }
}

/* One that comes to both ends, or else to the second, or else to the first. */
static void find_nearest_test(const Writer *writer)
{
    const OpenPair *open = writer->open;
    Advice *entry = writer->entry;
    TestSet near = open->near->tests, far = open->far ? open->far->tests : 0;
    TestSet both = test_set_intersection(writer->coverage->test_sets, near, far);
    entry->nearest = first_test(writer->coverage, both ? both : near ? near : far);
    if (entry->nearest && !near) {
        entry->turn = open->requirement.site;
        entry->turn_text = "it never comes here";
    } else if (entry->nearest && open->coupling) {
        find_other_source(writer);
    }
}

static void give_title(const Writer *writer, const OpenGroup *group)
{
    const OpenPair *open = writer->open;
    Advice *entry = writer->entry;
    g_autoptr(GString) title = g_string_new(NULL);
    if (group->unrun) {
        bool is_near = group->unrun == open->near;
        entry->function = group->unrun->function;
        entry->site = is_near ? open->requirement.site : &open->coupling->far->site;
        entry->behind = group->count;
        g_string_append(title, group->unrun->records->len ? "this code never ran"
                                                          : "this function was never called");
    } else {
        open->requirement.describe(&open->requirement, open->function, title);
    }
    if (!group->unrun && group->count > 1 && open->coupling)
        g_string_append_printf(title, "; it lacks %u more %s%s", group->count - 1,
                               open->coupling->kind == COUPLING_TARGET ? "target" : "pair",
                               plural(group->count - 1));
    entry->title = pool_take(writer->pool, text_to_line(title->str, -1));
}

Advice *make_entry_between(const Coverage *coverage, const OpenGroup *group, Pool *pool)
{
    const OpenPair *open = &group->best;
    Advice *entry = entry_new(open->function, pool);
    entry->site = open->requirement.site;
    entry->is_unsure = true;
    entry->closes = entry->by_criterion[open->criterion - criteria] = 1;
    Writer writer = {coverage, open, entry, pool};
    give_title(&writer, group);
    if (open->coupling)
        add_coupling_way(&writer, open->coupling);
    else
        add_store_way(&writer, (const MemberStore *)open->requirement.site);
    find_nearest_test(&writer);
    return entry;
}
