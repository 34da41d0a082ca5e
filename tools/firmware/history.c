/* Of the dumps of one interval, the last holds all. The target has no clock and no memory of an
 * earlier start, so a dump is of the same start only if it can follow the one before. Its serial
 * number tells how many are missing, and its interval whether a test is among those. */
#include "tools/firmware/history.h"

#include "tools/base/text.h"

typedef struct {
    TargetHistory *history;
    const char *log;
    const Dump *previous; /* the latest intact one of this start */
    guint boot;
    unsigned told; /* the DumpTrait bits that have had their message */
    guint damaged; /* dumps since that */
} Replay;

G_GNUC_PRINTF(3, 4) static void tell(Replay *replay, const Dump *dump, const char *format, ...)
{
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    g_autofree char *line = text_to_line(text, -1);
    g_ptr_array_add(replay->history->messages,
                    dump->line ? g_strdup_printf("%s:%zu: %s", replay->log, dump->line, line)
                               : g_strdup_printf("%s: %s", replay->log, line));
}

/* A word of flags grows as a number too, when one more is set. */
static bool has_grown(const Dump *earlier, const Dump *later)
{
    SparseCursor now = sparse_first(dump_cells(later));
    for (SparseCursor then = sparse_first(dump_cells(earlier)); then.index != SPARSE_END;
         sparse_advance(&then)) {
        while (now.index < then.index)
            sparse_advance(&now);
        if (now.index != then.index || now.value < then.value)
            return false;
    }
    return true;
}

static uint64_t interval_after(const Dump *dump)
{
    return dump ? dump->interval + (dump->traits & DUMP_CLOSES ? 1 : 0) : 0;
}

static const char *test_after(const Dump *dump)
{
    return !dump ? NULL : dump->traits & DUMP_CLOSES ? dump->next_test : dump->test;
}

static bool can_follow(const Dump *earlier, const Dump *later)
{
    return later->serial > earlier->serial && later->interval >= interval_after(earlier) &&
           (later->interval != interval_after(earlier) || later->traits & DUMP_MIXED ||
            g_strcmp0(later->test, test_after(earlier)) == 0) &&
           (later->interval != earlier->interval || has_grown(earlier, later));
}

static TargetRun *last_run(const Replay *replay)
{
    GArray *runs = replay->history->runs;
    return &g_array_index(runs, TargetRun, runs->len - 1);
}

/* As on Linux, a test in which the program stops has failed. */
static void leave_open_test(Replay *replay)
{
    const Dump *last = replay->previous;
    if (!test_after(last) || (last->traits & (DUMP_MIXED | DUMP_CLOSES)) == DUMP_MIXED)
        return;
    if (last->traits & DUMP_CLOSES)
        g_array_append_vals(replay->history->runs,
                            &(TargetRun){replay->boot, .test = last->next_test}, 1);
    last_run(replay)->verdict = VERDICT_FAILED;
    tell(replay, last, "the end of the test '%s' is missing, so it counts as failed",
         test_after(last));
}

static void refuse(Replay *replay, const Dump *dump)
{
    const char *test =
        dump->state == DUMP_DAMAGED && replay->damaged++ == 0 ? test_after(replay->previous) : NULL;
    replay->history->refused++;
    tell(replay, dump, "refused: the %s%s%s%s %s", dump->line ? "dump" : "memory image",
         test ? " in the test '" : "", test ? test : "", test ? "'" : "", dump->problem);
}

static void account_for_gap(Replay *replay, const Dump *dump)
{
    if (replay->previous && !can_follow(replay->previous, dump)) {
        leave_open_test(replay);
        replay->previous = NULL;
        replay->boot++;
    }
    uint64_t missing = dump->serial - (replay->previous ? replay->previous->serial + 1 : 0);
    bool has_gap = dump->interval != interval_after(replay->previous);
    if (has_gap)
        leave_open_test(replay);
    if (has_gap && missing > replay->damaged)
        tell(replay, dump, "%s tests is missing before this",
             dump->line ? "a dump of earlier" : "what the target has dumped of its");
    replay->history->is_incomplete |= has_gap || replay->damaged > missing;
    replay->damaged = 0;
}

static void tell_of_shortage(Replay *replay, const Dump *dump)
{
    static const struct {
        DumpTrait trait;
        const char *text;
    } shortages[] = {
        {DUMP_MIXED, "to keep its tests apart; call blkflow_dump before the first test too, or "
                     "compile with a larger -DBLKFLOW_BACKLOG"},
        {DUMP_LINKS_FULL,
         "for the values that went between functions; link with a larger -DBLKFLOW_LINKS"},
        {DUMP_GLOBALS_FULL, "to follow its globals; link with a larger -DBLKFLOW_GLOBALS"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shortages); i++)
        if (dump->traits & ~replay->told & shortages[i].trait) {
            tell(replay, dump, "the target had no room %s", shortages[i].text);
            replay->history->is_incomplete = true;
        }
    replay->told |= dump->traits;
}

static void take(Replay *replay, const Dump *dump)
{
    account_for_gap(replay, dump);
    TargetRun run = {replay->boot, dump->test, dump->traits & DUMP_VERDICT, dump};
    bool repeats = replay->previous && replay->previous->interval == dump->interval;
    if (dump->traits & DUMP_MIXED)
        run = (TargetRun){replay->boot, .dump = dump};
    tell_of_shortage(replay, dump);
    if (repeats)
        *last_run(replay) = run;
    else
        g_array_append_val(replay->history->runs, run);
    replay->history->used++;
    replay->previous = dump;
}

TargetHistory *target_history_new(const char *log, const GPtrArray *dumps)
{
    TargetHistory *history = g_new(TargetHistory, 1);
    *history = (TargetHistory){.runs = g_array_new(false, false, sizeof(TargetRun)),
                               .messages = g_ptr_array_new_with_free_func(g_free)};
    Replay replay = {.history = history, .log = log};
    EACH (const Dump, dump, dumps)
        (dump->state == DUMP_INTACT ? take : refuse)(&replay, dump);
    leave_open_test(&replay);
    const Dump *last = replay.previous;
    if (last && last->traits & DUMP_CLOSES && !last->next_test && replay.damaged == 0)
        tell(&replay, last,
             "no dump follows this test, so the log may be cut; call blkflow_dump after the last");
    history->is_incomplete |= replay.damaged > 0;
    return history;
}

void target_history_free(TargetHistory *history)
{
    g_array_unref(history->runs);
    g_ptr_array_unref(history->messages);
    g_free(history);
}
