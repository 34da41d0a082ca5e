/* The banners of the index. However many crashes or warnings there are, they take a few lines. */
#include <inttypes.h>

#include "tools/base/text.h"
#include "tools/coverage/html/html.h"

enum {
    MOST_UNFOLDED = 3
};

static const Place nowhere;

static char *crash_key(const CountedRun *counted)
{
    const Run *run = counted->run;
    if (counted->fault.file)
        return g_strdup_printf("%d %p:%u", run->signal, (void *)counted->fault.file,
                               counted->fault.line);
    if (run->fault_module)
        return g_strdup_printf("%d %s+%" PRIx64, run->signal, run->fault_module->path,
                               run->fault_address);
    return g_strdup_printf("%d %s", run->signal, run->program);
}

GPtrArray *crashes_by_place(const Coverage *coverage, const SourceFile *file)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ELEMENT (CountedRun, counted, coverage->runs) {
        if (!counted->run->signal || (file && counted->fault.file != file))
            continue;
        g_autofree char *key = crash_key(counted);
        GPtrArray *runs = g_hash_table_lookup(known, key);
        if (!runs) {
            runs = g_ptr_array_new();
            g_ptr_array_add(groups, runs);
            g_hash_table_insert(known, g_steal_pointer(&key), runs);
        }
        g_ptr_array_add(runs, counted);
    }
    return groups;
}

char *crashes_summary(const GPtrArray *runs)
{
    g_autofree char *first = fault_summary(runs->pdata[0]);
    guint more = runs->len - 1;
    return more ? g_strdup_printf("%s, and %u more run%s", first, more, plural(more))
                : g_steal_pointer(&first);
}

static void print_notice(const Page *page, const char *kind, const char *title, const Place *place,
                         const char *text)
{
    fprintf(page->out, "<p class=\"notice %s\"><strong>%s</strong> ", kind, title);
    html_link(page, place, text);
    fputs("</p>\n", page->out);
}

static void print_entry(const Page *page, const Place *place, const char *text)
{
    fputs("<p>", page->out);
    html_link(page, place, text);
    fputs("</p>\n", page->out);
}

static void print_crashes_at(const Page *page, const GPtrArray *runs)
{
    const Place *place = &((const CountedRun *)runs->pdata[0])->fault;
    g_autofree char *summary = crashes_summary(runs);
    if (runs->len == 1) {
        print_entry(page, place, summary);
        return;
    }
    fputs("<details><summary>", page->out);
    html_link(page, place, summary);
    fputs("</summary>\n", page->out);
    EACH (const CountedRun, counted, runs) {
        g_autofree char *text = fault_summary(counted);
        print_entry(page, &nowhere, text);
    }
    fputs("</details>\n", page->out);
}

static void print_crashes(const Page *page)
{
    g_autoptr(GPtrArray) groups = crashes_by_place(page->report->coverage, NULL);
    guint count = 0;
    EACH (const GPtrArray, runs, groups)
        count += runs->len;
    if (count == 1) {
        const CountedRun *only = ((const GPtrArray *)groups->pdata[0])->pdata[0];
        g_autofree char *text = fault_summary(only);
        print_notice(page, "bad", "Crash", &only->fault, text);
    } else if (count > 1) {
        fprintf(page->out, "<details class=\"notice bad\"%s><summary>%u crashes</summary>\n",
                groups->len <= MOST_UNFOLDED ? " open" : "", count);
        EACH (const GPtrArray, runs, groups)
            print_crashes_at(page, runs);
        fputs("</details>\n", page->out);
    }
}

static void print_warning_list(const Page *page, const GPtrArray *warnings)
{
    if (warnings->len <= MOST_UNFOLDED) {
        EACH (const char, warning, warnings)
            print_notice(page, "warning", "Warning", &nowhere, warning);
        return;
    }
    fprintf(page->out, "<details class=\"notice warning\"><summary>%u warnings</summary>\n",
            warnings->len);
    EACH (const char, warning, warnings)
        print_entry(page, &nowhere, warning);
    fputs("</details>\n", page->out);
}

void html_notices(const Page *page)
{
    const Report *report = page->report;
    EACH_ELEMENT (const Gate, gate, report->gates) {
        g_autofree char *failure = report_gate_failure(report, gate);
        g_autofree char *text = gate_text(gate, report->coverage);
        print_notice(page, failure ? "bad" : "good", failure ? "Gate failed" : "Gate passed",
                     &nowhere, failure ? failure : text);
    }
    print_crashes(page);
    print_warning_list(page, report->coverage->warnings);
}
