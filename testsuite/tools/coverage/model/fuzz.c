/* Usage: fuzz OBJECT ARCHIVE PATCH ROUNDS
 *
 * Damages the table of an instrumented object, the object itself, an archive of it and a patch
 * of its source, in seeded random ways. A table is damaged after inflating, since zlib's checksum
 * would stop nearly all of it. What is still accepted is united with the intact copy and goes
 * through every criterion and format. The sanitizers are the judge; the counts at the end show that
 * both verdicts were reached.
 */
#include <stdlib.h>
#include <string.h>

#include "testsuite/tools/damage.h"
#include "tools/coverage/changes/changes.h"
#include "tools/coverage/changes/patch.h"
#include "tools/coverage/graphs/graph.h"
#include "tools/coverage/html/html.h"
#include "tools/coverage/metrics/metrics.h"
#include "tools/coverage/reports/couplings.h"
#include "tools/data/database/unit_files.h"
#include "tools/data/units/binary.h"
#include "tools/data/units/unit.h"

/* The number of functions, or -1 if the table is refused. */
static int read_with_counts(GBytes *table, const NoteHeader *header)
{
    g_autofree uint64_t *counters = g_new(uint64_t, header->counter_count);
    g_autofree uint8_t *flags = g_new0(uint8_t, header->flag_count);
    memset(counters, 0xff, header->counter_count * sizeof *counters);
    Sources *sources = sources_new(&(SourceOptions){0});
    GStringChunk *texts = g_string_chunk_new(256);
    StoredUnit unit = packed(table, *header);
    g_autoptr(GPtrArray) functions = unit_read(&unit, (Counts){counters, flags}, NULL,
                                               (UnitContext){sources, texts, .wants_layout = true});
    g_bytes_unref(unit.note);
    g_string_chunk_free(texts);
    sources_free(sources);
    return functions ? (int)functions->len : -1;
}

static void write_graphs(const Coverage *coverage, FILE *out)
{
    static GraphBuilder *const builders[] = {build_cfg, build_def_use, build_calls};
    static GraphWriter *const writers[] = {write_graph_table, write_graph_dot, write_graph_json};
    g_autoptr(Excerpts) excerpts = excerpts_new(60);
    g_autoptr(GPtrArray) graphs = g_ptr_array_new_with_free_func((GDestroyNotify)graph_free);
    for (size_t i = 0; i < G_N_ELEMENTS(builders); i++)
        builders[i](&(Subject){coverage, coverage->functions, excerpts}, graphs);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++)
        g_assert_true(writers[i](&(Drawing){"all", graphs, true, "test", false}, out, NULL));
}

static void write_for_others(const Report *report, FILE *out)
{
    static FormatWriter *const writers[] = {write_markdown,  write_csv,   write_lcov,
                                            write_cobertura, write_sonar, write_sarif};
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++)
        writers[i](report, out);
    g_autoptr(GPtrArray) ends = coupling_ends(report->coverage);
    Page page = {report, report->columns, ends, out, "", "", NULL};
    html_index(&page);
    html_gap_page(&page);
    for (guint i = 0; i < report->coverage->files->len; i++) {
        page.file = report->coverage->files->pdata[i];
        html_source(&page);
        html_gap_data(&page);
    }
}

static void write_reports(Coverage *coverage)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (size_t i = 0; i < criterion_count; i++)
        g_ptr_array_add(all, (void *)&criteria[i]);
    g_autoptr(Figures) figures = figures_new(coverage, true);
    g_autoptr(GArray) gaps = gaps_find(coverage, all, (GapOptions){.most_paths = G_MAXUINT});
    g_autoptr(GArray) anomalies = anomalies_find(coverage);
    g_autoptr(GPtrArray) listings = g_ptr_array_new();
    g_autoptr(GArray) gates = g_array_new(false, false, sizeof(Gate));
    g_autoptr(GArray) excuses = excuses_find(coverage);
    Report report = {
        coverage,           figures,    BY_FUNCTION, all, .listings = listings, .gates = gates,
        .excuses = excuses, .root = "/"};

    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    write_text(&report, out);
    report.gaps = gaps;
    report.anomalies = anomalies;
    write_json(&report, out);
    write_text(&report, out);
    write_for_others(&report, out);
    g_autoptr(Ranking) ranking = ranking_new(figures, criteria, METRICS_BY_FUNCTION, G_MAXUINT);
    write_ranking_text(ranking, out);
    write_ranking_json(ranking, out);
    write_graphs(coverage, out);
    fclose(out);
    g_assert_true(g_utf8_validate_len(text, size, NULL));
}

static void compare_with_intact(const Coverage *damaged, StoredUnit *intact)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    g_autoptr(GPtrArray) binaries = g_ptr_array_new();
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Binary binary = {.path = "fuzz", .units = units};
    g_ptr_array_add(units, intact);
    g_ptr_array_add(binaries, &binary);
    Inputs inputs = {none, binaries};
    CoverageOptions options = {0};
    g_autoptr(Coverage) coverage = coverage_new(&inputs, &options, NULL);
    ComparisonOptions all = {none, .checks_all = true};
    g_autoptr(Comparison) forward = comparison_new(coverage, damaged, &all);
    g_autoptr(Comparison) backward = comparison_new(damaged, coverage, &all);
    g_assert_cmpuint(forward->lost->len + backward->lost->len, ==, 0); /* nothing ran */
}

static void report_on(GBytes *table, StoredUnit *intact, const char *patch)
{
    StoredUnit unit = packed(table, intact->header);
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    g_ptr_array_add(units, intact);
    g_ptr_array_add(units, &unit);
    g_autoptr(GPtrArray) binaries = g_ptr_array_new();
    Binary binary = {.path = "fuzz", .units = units};
    g_ptr_array_add(binaries, &binary);
    g_autoptr(GPtrArray) databases = g_ptr_array_new();
    Inputs inputs = {databases, binaries};
    CoverageOptions options = {0};
    g_autoptr(Coverage) coverage = coverage_new(&inputs, &options, NULL);
    exclusions_read(coverage);
    compare_with_intact(coverage, intact);
    g_autoptr(GError) misfit = NULL;
    g_autoptr(Patch) change = patch ? change_read(coverage, patch, NULL) : NULL;
    if (!patch || keep_changes(coverage, change, "/", &misfit))
        write_reports(coverage);
    g_bytes_unref(unit.note);
}

static void list_files(GBytes *table, const StoredUnit *intact)
{
    StoredUnit unit = packed(table, intact->header);
    g_autoptr(GHashTable) cache = unit_files_cache_new();
    const UnitFiles *files = unit_files(cache, &unit);
    g_assert_true(!files || files->count > 0);
    g_bytes_unref(unit.note);
}

static void fuzz_table(StoredUnit *unit, const char *patch, long rounds, GRand *random)
{
    g_autoptr(GBytes) intact = table_inflate(unit);
    g_assert_cmpint(read_with_counts(intact, &unit->header), ==, 5);

    static const uint8_t unknown_record[] = {127, 2, 0xff, 0xff};
    GByteArray *longer = g_bytes_unref_to_array(g_bytes_ref(intact));
    g_byte_array_append(longer, unknown_record, sizeof unknown_record);
    g_autoptr(GBytes) later = g_byte_array_free_to_bytes(longer);
    g_assert_cmpint(read_with_counts(later, &unit->header), ==, 5);

    long accepted = 0;
    for (long round = 0; round < rounds; round++) {
        g_autoptr(GBytes) table = damaged(intact, random);
        list_files(table, unit);
        if (read_with_counts(table, &unit->header) >= 0) {
            accepted++;
            report_on(table, unit, round % 2 ? patch : NULL);
        }
    }
    printf("tables: %ld of %ld accepted\n", accepted, rounds);
    g_assert_true(accepted > 0 && accepted < rounds);
}

/* Damage to the columns, which may come out as any records. */
static void fuzz_columns(const StoredUnit *intact, long rounds, GRand *random)
{
    g_autoptr(GBytes) stored = table_start(intact, SIZE_MAX);
    long accepted = 0;
    for (long round = 0; round < rounds; round++) {
        g_autoptr(GBytes) bytes = damaged(stored, random);
        accepted += read_with_counts(bytes, &intact->header) >= 0;
    }
    printf("columns: %ld of %ld accepted\n", accepted, rounds);
    g_assert_true(accepted > 0 && accepted < rounds);
}

static void fuzz_file(const char *path, long rounds, GRand *random)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) intact = g_mapped_file_get_bytes(file);
    long accepted = 0;
    for (long round = 0; round < rounds; round++) {
        g_autoptr(GBytes) bytes = damaged(intact, random);
        remove("damaged.o");
        g_assert_true(g_file_set_contents_full("damaged.o", g_bytes_get_data(bytes, NULL),
                                               (gssize)g_bytes_get_size(bytes),
                                               G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        Binary *binary = binary_read("damaged.o", NULL);
        accepted += binary != NULL;
        for (guint i = 0; binary && i < binary->units->len; i++)
            g_bytes_unref(table_inflate(binary->units->pdata[i]));
        g_clear_pointer(&binary, binary_free);
    }
    printf("%s: %ld of %ld accepted\n", path, accepted, rounds);
    g_assert_true(accepted > 0 && accepted < rounds);
}

static void fuzz_patch(const char *path, long rounds, GRand *random)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) intact = g_mapped_file_get_bytes(file);
    long accepted = 0;
    for (long round = 0; round < rounds; round++) {
        g_autoptr(GBytes) bytes = damaged(intact, random);
        char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        g_autoptr(Patch) patch = patch_new();
        accepted += patch_parse(patch, path, text, g_bytes_get_size(bytes), NULL);
        uint32_t misfit;
        for (guint i = 0; i < patch->files->len; i++)
            patch_fits(patch->files->pdata[i], intact, &misfit);
    }
    printf("%s: %ld of %ld accepted\n", path, accepted, rounds);
    g_assert_true(accepted > 0 && accepted < rounds);
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 5);
    long rounds = strtol(argv[4], NULL, 10);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Binary *binary = binary_read(argv[1], NULL);
    g_assert_true(binary && binary->units->len == 1);
    fuzz_table(binary->units->pdata[0], argv[3], rounds, random);
    fuzz_columns(binary->units->pdata[0], rounds, random);
    fuzz_file(argv[1], rounds, random);
    fuzz_file(argv[2], rounds, random);
    fuzz_patch(argv[3], rounds, random);
    binary_free(binary);
    return 0;
}
