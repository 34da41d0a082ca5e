/* The text format of traces. Each step starts with its place, so editors can jump to it, and is
 * indented by the depth of its call. The thread that a signal hit comes last, and then the fault.
 */
#include <inttypes.h>

#include "tools/base/text.h"
#include "tools/coverage/listings/excerpts.h"
#include "tools/coverage/reports/summaries.h"
#include "tools/coverage/trace/depth.h"
#include "tools/coverage/trace/write.h"

enum {
    INDENT = 2,
    MOST_INDENTS = 16, /* deeper calls show their depth as a number */
    MOST_SOURCE_CHARACTERS = 100,
};

typedef struct {
    const TraceReport *report;
    Excerpts *excerpts;
    FILE *out;
} Printer;

/* How a stop is shown. */
typedef struct {
    char *place;
    int width; /* of the place, in characters */
    char *text;
} Label;

/* "TITLE: the line at the place", or just the title if that is not to be had. */
static char *with_source(Printer *printer, const char *title, const Place *place)
{
    g_autofree char *line = excerpt_line(printer->excerpts, place);
    return line ? g_strconcat(title, ": ", line, NULL) : g_strdup(title);
}

static char *place_text(const Place *place)
{
    return place->column
               ? g_strdup_printf("%s:%u:%u:", place->file->name, place->line, place->column)
               : g_strdup_printf("%s:%u:", place->file->name, place->line);
}

static Label *label_new(Printer *printer, const Stop *stop)
{
    g_autofree char *name = text_to_line(stop->function->name, -1);
    Label *label = g_new(Label, 1);
    label->place = place_text(stop_place(stop));
    label->width = (int)g_utf8_strlen(label->place, -1);
    if (stop->node == 0 || stop->node == STOP_LEAVES) {
        label->text = g_strconcat(stop->node == 0 ? "-> " : "<- ", name, NULL);
    } else {
        g_autofree char *text = with_source(printer, name, stop_place(stop));
        label->text = g_strdup_printf("%*s%s", INDENT, "", text);
    }
    return label;
}

static void label_free(void *label)
{
    g_free(((Label *)label)->place);
    g_free(((Label *)label)->text);
    g_free(label);
}

/* Fills `labels`, and returns the width of the widest place. */
static int make_labels(Printer *printer, const ThreadTrace *thread, GHashTable *labels)
{
    int width = 0;
    for (size_t i = 0; i < thread->count; i++) {
        const Stop *stop = thread_stop(thread, i);
        if (g_hash_table_contains(labels, stop))
            continue;
        Label *label = label_new(printer, stop);
        g_hash_table_insert(labels, (void *)stop, label);
        width = MAX(width, label->width);
    }
    return width;
}

static void print_steps(Printer *printer, const ThreadTrace *thread)
{
    g_autoptr(GHashTable) labels = g_hash_table_new_full(NULL, NULL, NULL, label_free);
    int width = make_labels(printer, thread, labels);
    g_autofree int *depths = call_depths(thread);
    for (size_t i = 0; i < thread->count; i++) {
        const Label *label = g_hash_table_lookup(labels, thread_stop(thread, i));
        int spaces = width - label->width + 1 + INDENT * MIN(depths[i], MOST_INDENTS);
        fprintf(printer->out, "%s%*s", label->place, spaces, "");
        if (depths[i] > MOST_INDENTS)
            fprintf(printer->out, "[%d] ", depths[i]);
        fprintf(printer->out, "%s%s%s\n", label->text,
                thread->steps[i] & STEP_EARLY ? "  (early)" : "",
                thread->steps[i] & STEP_BORROWED ? "  (vfork child)" : "");
    }
}

static void print_thread(Printer *printer, const RunTrace *run, guint index)
{
    g_autoptr(ThreadTrace) thread = thread_trace_new(run, index, &printer->report->filter);
    FILE *out = printer->out;
    fprintf(out, "\nThread %" PRIu64 ": %zu step%s", thread->header.thread, thread->count,
            plural(thread->count));
    if (thread->omitted)
        fprintf(out, ", %" PRIu64 " more not shown", thread->omitted);
    if (thread->lost)
        fprintf(out, ", %" PRIu64 " earlier lost (%s)", thread->lost,
                thread->damaged ? "the database is damaged" : STEPS_VARIABLE " keeps more");
    fputc('\n', out);
    print_steps(printer, thread);
}

/* `thread` is 0 if the one that received it is not known. */
static void print_signal(Printer *printer, const CountedRun *counted, uint64_t thread)
{
    g_autofree char *signal = signal_name(counted->run->signal);
    g_autofree char *title = thread ? g_strdup_printf("%s in thread %" PRIu64, signal, thread)
                                    : g_strconcat(signal, " outside the threads shown", NULL);
    if (!counted->fault.file) {
        fprintf(printer->out, "%s; its line is not known.\n", title);
        return;
    }
    g_autofree char *place = place_text(&counted->fault);
    g_autofree char *text = with_source(printer, title, &counted->fault);
    fprintf(printer->out, "%s %s\n", place, text);
}

static void print_head(const RunTrace *trace, FILE *out)
{
    const Run *run = trace->counted->run;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Run of %s, pid %u", run->program, run->pid);
    if (run->test)
        g_string_append_printf(text, ", in test '%s'", run->test);
    g_autofree char *line = text_to_line(text->str, -1);
    fprintf(out, "%s\n", line);
    if (trace->stored->dropped)
        fprintf(out, "The steps of %u thread%s are lost.\n", trace->stored->dropped,
                plural(trace->stored->dropped));
    if (run->shared)
        fputs("The steps of a child that had no run of its own are lost.\n", out);
}

static void print_run(Printer *printer, const RunTrace *trace)
{
    static const char *const ends[] = {
        [RUN_LIVE] = "The process still runs.",
        [RUN_FINISHED] = "The process exited.",
        [RUN_CUT_OFF] = "The process was killed, or called _exit or exec.",
    };
    print_head(trace, printer->out);
    const GArray *threads = trace->stored->threads;
    uint64_t signalled = 0;
    for (int last = false; last <= true; last++) {
        for (guint i = 0; i < threads->len; i++) {
            const TraceHeader *header = &g_array_index(threads, StoredThread, i).header;
            if ((header->signal != 0) == last)
                print_thread(printer, trace, i);
            if (header->signal)
                signalled = header->thread;
        }
    }
    if (trace->counted->run->signal)
        print_signal(printer, trace->counted, signalled);
    else
        fprintf(printer->out, "%s\n", ends[trace->counted->run->state]);
}

void write_trace_text(const TraceReport *report, FILE *out)
{
    g_autoptr(Excerpts) excerpts = excerpts_new(MOST_SOURCE_CHARACTERS);
    Printer printer = {report, excerpts, out};
    for (guint i = 0; i < report->runs->len; i++) {
        if (i > 0)
            fputc('\n', out);
        print_run(&printer, report->runs->pdata[i]);
    }
}
