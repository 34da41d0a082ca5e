/* The runtime for bare metal, run on the host with made-up units, against the readers of its
 * output. What the program below has counted in each test must come back from a noisy log and from
 * an image of its memory; and after random damage, whatever is kept must still be right.
 * Usage: dumps FIRST-SEED ROUNDS */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "testsuite/dice.h"
#include "tools/firmware/history.h"
#include "tools/firmware/log.h"
#include "tools/firmware/memory.h"

/* The list is written to here, and not by `blkflow cc`. */
#undef BARE_LIST_SECTION
#define BARE_LIST_SECTION ".data.list,\"aw\" #"
#include "rt/bare/runtime.c" // NOLINT(bugprone-suspicious-include)

enum {
    COUNTS = 70,
    HITS = 2500,
    FLAGS = 2301,
    ROOM = BARE_NAME_SIZE + 1500,
    MOST_TESTS = 5,
    WORDS = COUNTS + HITS + (FLAGS + 7) / 8
};

typedef struct {
    uint64_t counts[COUNTS];
    uint32_t flags[(FLAGS + 31) / 32];
    uint8_t hits[HITS];
    char room[ROOM];
} Ram;

static Ram ram;
static BareUnit second = {
    .counters = ram.hits, .flags = ram.flags, .hit_count = HITS, .flag_count = FLAGS};
static BareUnit first = {&second, ram.counts, .count_count = COUNTS};
static uint64_t dice, expected[MOST_TESTS][WORDS];
static GString *console;

static void write_noisily(const char *text, size_t length)
{
    static const char *const starts[] = {"", "[12.345] ", "\33[32m", "# other output\r\n", "#"};
    static const char *const ends[] = {"\n", "\r\n", " ab\n", "\33[0m\n\n"};
    g_string_append(console, starts[roll(&dice, G_N_ELEMENTS(starts))]);
    g_string_append_len(console, text, (gssize)length - 1);
    g_string_append(console, ends[roll(&dice, G_N_ELEMENTS(ends))]);
}

static void run_probes(uint64_t *pages)
{
    for (uint64_t left = roll(&dice, 2) ? roll(&dice, 4) : roll(&dice, 60); left > 0; left--) {
        uint64_t count = roll(&dice, COUNTS), hit = roll(&dice, HITS), flag = roll(&dice, FLAGS);
        uint64_t earlier = roll(&dice, 8) ? 0 : UINT32_MAX;
        ram.counts[count] += earlier;
        blkflow_runtime_increment(&ram.counts[count]);
        pages[count] += earlier + 1;
        ram.hits[hit] = (uint8_t)roll(&dice, 256) | 1;
        pages[COUNTS + hit] = 1;
        blkflow_runtime_set(flag, ram.flags);
        ((uint8_t *)&pages[COUNTS + HITS])[flag] = 1;
    }
}

/* Test n is named by that digit, and fails if it is odd. */
static guint run_program(void)
{
    guint tests = 1 + roll(&dice, MOST_TESTS);
    memset(&ram, 0, sizeof ram);
    memset(expected, 0, sizeof expected);
    memset((void *)&blkflow_state, 0, sizeof blkflow_state);
    latest_writer = NULL;
    g_string_truncate(console, 0);
    for (guint i = 0; i < tests; i++) {
        blkflow_runtime_lend(ram.room, ROOM);
        blkflow_runtime_test_begin((char[]){(char)('0' + i), '\0'});
        run_probes(expected[i]);
        if (roll(&dice, 4) == 0)
            blkflow_runtime_dump(write_noisily);
        run_probes(expected[i]);
        blkflow_runtime_test_end((int)i % 2);
    }
    return tests;
}

/* How many tests have come back whole. None may have more than it ran, or pass though it failed. */
static guint check(const GPtrArray *dumps, bool is_damaged)
{
    g_autoptr(TargetHistory) history = target_history_new("log", dumps);
    guint whole = 0;
    EACH_ELEMENT (const TargetRun, run, history->runs) {
        if (!run->test || !run->dump)
            continue;
        int test = run->test[0] - '0';
        uint64_t pages[WORDS] = {0};
        for (SparseCursor at = sparse_first(dump_cells(run->dump)); at.index != SPARSE_END;
             sparse_advance(&at)) {
            g_assert_true(at.index < WORDS && at.value <= expected[test][at.index]);
            pages[at.index] = at.value;
        }
        g_assert_true(test % 2 == 0 || run->verdict == VERDICT_FAILED);
        whole += memcmp(pages, expected[test], sizeof pages) == 0 &&
                 run->verdict == (test % 2 ? VERDICT_FAILED : VERDICT_PASSED);
    }
    g_assert_true(is_damaged || history->refused == 0);
    return history->is_incomplete ? MOST_TESTS + 1 : whole;
}

static void damage(GString *bytes)
{
    for (uint64_t left = 1 + roll(&dice, 3); left > 0 && bytes->len > 0; left--) {
        gssize at = (gssize)roll(&dice, bytes->len);
        if (roll(&dice, 2))
            bytes->str[at] = (char)(roll(&dice, 2) ? '0' + roll(&dice, 10) : roll(&dice, 256));
        else
            g_string_erase(bytes, at, 1 + (gssize)roll(&dice, MIN(bytes->len - at, 100)));
    }
}

/* The stamp and the state are moved to just after the rest. */
static GString *save_memory(Firmware *firmware)
{
    GString *image = g_string_new_len((const char *)&ram, sizeof ram);
    firmware->parts[BARE_STAMP] = (uintptr_t)&ram + image->len;
    g_string_append_len(image, (const char *)&blkflow_stamp, sizeof blkflow_stamp);
    firmware->parts[BARE_STATE] = (uintptr_t)&ram + image->len;
    return g_string_append_len(image, (const char *)&blkflow_state, sizeof blkflow_state);
}

static GPtrArray *read_memory(const Firmware *firmware, const GString *image)
{
    g_autofree uint8_t *exact = g_memdup2(image->str, image->len);
    return memory_read(firmware, (ByteView){exact, image->len}, NULL);
}

/* Gives whether all of the tests could be compared. */
static bool try_seed(Firmware *firmware)
{
    guint tests = run_program();
    g_autoptr(GString) image = save_memory(firmware);
    g_autoptr(GPtrArray) saved = latest_writer ? NULL : read_memory(firmware, image);
    blkflow_runtime_dump(write_noisily);
    g_autoptr(GPtrArray) dumps = log_read(firmware, console->str, console->len);
    guint whole = check(dumps, false);
    g_assert_true(whole == tests || whole > MOST_TESTS);
    g_assert_true(!saved || check(saved, false) == whole);

    damage(console);
    g_autoptr(GPtrArray) rest = log_read(firmware, console->str, console->len);
    check(rest, true);
    damage(image);
    g_autoptr(GPtrArray) guesses = read_memory(firmware, image);
    if (guesses)
        target_history_free(target_history_new("image", guesses));
    g_autoptr(GPtrArray) records = dumps_new();
    g_autoptr(GString) record =
        g_string_new_len(ram.room + BARE_NAME_SIZE + 2, (uint8_t)ram.room[BARE_NAME_SIZE]);
    damage(record);
    g_ptr_array_add(records,
                    dump_decode(firmware, (ByteView){(const uint8_t *)record->str, record->len}));
    return whole == tests;
}

int main(int argc, char **argv)
{
    g_assert_true(argc == 3);
    const CellArray arrays[] = {{(uintptr_t)ram.counts, COUNTS, .are_counts = true},
                                {(uintptr_t)ram.hits, HITS, .offset = sizeof(uint64_t) * COUNTS},
                                {(uintptr_t)ram.flags, FLAGS, .are_flags = true,
                                 .offset = sizeof(uint64_t) * (COUNTS + HITS)}};
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(CellArray));
    Firmware firmware = {.word_size = sizeof(uintptr_t),
                         .size = sizeof(uint64_t) * WORDS,
                         .arrays = g_array_append_vals(list, arrays, G_N_ELEMENTS(arrays))};
    ((volatile BareRoot *)&blkflow_root)->first = &first;
    console = g_string_new(NULL);
    unsigned long seed = strtoul(argv[1], NULL, 10), rounds = strtoul(argv[2], NULL, 10),
                  compared = 0;
    for (unsigned long i = 0; i < rounds; i++) {
        dice = seed + i;
        compared += try_seed(&firmware);
    }
    printf("%lu of %lu programs had room for all of their tests\n", compared, rounds);
    return compared > rounds / 2 && compared < rounds ? 0 : 1;
}
