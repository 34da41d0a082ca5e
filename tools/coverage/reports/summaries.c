#include "tools/coverage/reports/summaries.h"

#include <inttypes.h>
#include <string.h>

#include "tools/base/text.h"
#include "tools/coverage/model/tests.h"

char *function_title(const Function *function)
{
    g_autofree char *name = text_to_line(function->name, -1);
    const Place *place = &function->site.place;
    return g_strdup_printf("%s (%s:%u)", name, place->file->name, place->line);
}

char *place_title(const Place *place)
{
    GString *text = g_string_new(NULL);
    append_place(text, place, &(Place){0});
    return g_string_free(text, false);
}

char *tests_summary(const Coverage *coverage, TestSet tests, bool names_all)
{
    const guint most = names_all ? G_MAXUINT : 5;
    g_autoptr(GString) list = g_string_new(NULL);
    gsize count;
    const TestRange *ranges = test_set_ranges(coverage->test_sets, tests, &count);
    guint named = 0;
    for (gsize i = 0; i < count; i++)
        for (uint32_t test = ranges[i].first; test < ranges[i].end && named < most; test++)
            g_string_append_printf(list, "%s%s", named++ ? ", " : "",
                                   test_label(TEST_AT(coverage, test)));
    guint more = test_set_size(coverage->test_sets, tests) - named;
    if (more > 0)
        g_string_append_printf(list, " and %u more", more);
    return text_to_line(list->str, -1);
}

char *signal_name(int signal)
{
    const char *name = sigabbrev_np(signal);
    return name ? g_strconcat("SIG", name, NULL) : g_strdup_printf("SIG%d", signal);
}

char *runs_summary(const Coverage *coverage)
{
    unsigned live = 0;
    unsigned signalled = 0;
    for (guint i = 0; i < coverage->runs->len; i++) {
        const Run *run = g_array_index(coverage->runs, CountedRun, i).run;
        live += run->state == RUN_LIVE;
        signalled += run->signal != 0;
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u run%s", coverage->runs->len, plural(coverage->runs->len));
    if (live)
        g_string_append_printf(text, ", %u still running", live);
    if (signalled)
        g_string_append_printf(text, ", %u ended by a signal", signalled);
    if (coverage->stale->len)
        g_string_append_printf(text, "; %u stale and left out", coverage->stale->len);
    return g_string_free(text, false);
}

char *fault_summary(const CountedRun *counted)
{
    const Run *run = counted->run;
    g_autofree char *signal = signal_name(run->signal);
    g_autoptr(GString) text = g_string_new(signal);
    if (counted->fault.file)
        g_string_append_printf(text, " at %s:%u", counted->fault.file->name, counted->fault.line);
    else if (run->fault_module)
        g_string_append_printf(text, " at %s+0x%" PRIx64 " (no debug information)",
                               run->fault_module->path, run->fault_address);
    g_string_append_printf(text, " ended %s", run->program);
    if (run->test)
        g_string_append_printf(text, " in test '%s'", run->test);
    return text_to_line(text->str, -1);
}

GPtrArray *fault_summaries(const Coverage *coverage)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    EACH_ELEMENT (const CountedRun, counted, coverage->runs)
        if (counted->run->signal)
            g_ptr_array_add(texts, fault_summary(counted));
    return texts;
}

char *excuse_line(const Excuse *excuse)
{
    const Place *place = &excuse->exclusion->place;
    g_autofree char *summary = excuse_summary(excuse);
    return g_strdup_printf("%s:%u: %s", place->file->name, place->line, summary);
}

GPtrArray *notable_excuses(const GArray *excuses)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    EACH_ELEMENT (const Excuse, excuse, excuses)
        if (excuse->exclusion->reason || excuse->covered_after_all)
            g_ptr_array_add(texts, excuse_line(excuse));
    return texts;
}
