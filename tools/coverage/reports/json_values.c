#include "tools/coverage/reports/json_values.h"

#include "tools/base/text.h"
#include "tools/coverage/model/tests.h"

void put_line(json_object *object, const Place *place, const Function *function)
{
    if (!function || place->file != function->site.place.file)
        put_bytes(object, "file", place->file->path);
    put_number(object, "line", place->line);
}

void put_place(json_object *object, const Place *place, const Function *function)
{
    put_line(object, place, function);
    put_number(object, "column", place->column);
}

void put_site(json_object *object, const Site *site, const Function *function)
{
    put_place(object, &site->place, function);
    put_number(object, "count", site->count);
    put_flag(object, "dead", site->traits & TRAIT_DEAD);
}

void put_test_names(json_object *object, const Coverage *coverage, TestSet tests)
{
    json_object *list = put_list(object, "tests");
    gsize count;
    const TestRange *ranges = test_set_ranges(coverage->test_sets, tests, &count);
    for (gsize i = 0; i < count; i++) {
        for (uint32_t test = ranges[i].first; test < ranges[i].end; test++) {
            const char *name = TEST_AT(coverage, test)->name;
            g_autofree char *text = name ? text_to_utf8(name, -1) : NULL;
            append_text(list, text);
        }
    }
}

void put_coupling_end(json_object *object, const CouplingEnd *end)
{
    put_place(object, &end->site->place, NULL);
    put_text(object, "macro", g_quark_to_string(end->site->macro));
    put_text(object, "function", end->function);
    put_text(object, "name", *end->name ? end->name : NULL);
}

void put_partner(json_object *object, const Coverage *coverage, const Partner *partner)
{
    put_coupling_end(object, partner->end);
    put_flag(object, "covered", partner->site->count > 0);
    put_flag(object, "required",
             partner->end->kind != COUPLING_MEMBER && partner->standing < STANDING_SPARE);
    put_text(object, "infeasible", partner->site->infeasible);
    put_test_names(object, coverage, partner->site->tests);
}

json_object *new_tally(const Tally *tally)
{
    bool known = tally_is_known(tally);
    if (!known && tally->infinite == 0)
        return NULL;
    json_object *object = json_object_new_object();
    put(object, "covered", known ? json_object_new_uint64(tally->covered) : NULL);
    put(object, "total", known ? json_object_new_uint64(tally->total) : NULL);
    if (tally->infinite)
        put_number(object, "infinite", tally->infinite);
    if (tally->unmeasured)
        put_number(object, "not_measured", tally->unmeasured);
    return object;
}
