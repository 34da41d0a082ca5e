/* `blkflow excuse`: writes the excuse for a gap into a file of excuses. */
#include "tools/base/paths.h"
#include "tools/base/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/reporting.h"
#include "tools/cli/settings.h"
#include "tools/coverage/criteria/gate.h"
#include "tools/coverage/evidence/excuses.h"
#include "tools/coverage/evidence/excusing.h"

typedef struct {
    char *file, *reason, *match;
    char **criteria;
    gboolean all, whole, renew;
    SettingsChoice settings;
    CoverageOptions coverage;
} Options;

static const Usage usage = {
    .operands = "FILE:LINE[:COLUMN]|FILE:FIRST-LAST [DB...] [ELF...]",
    .summary = "Adds the gap at a place, as --missing gives it, to a file of excuses. The excuse\n"
               "follows its function when lines move, and goes stale when that changes.",
    .epilogue = "Examples:\n"
                "  blkflow excuse net.c:40:9 --criterion mcdc --match 'size > 0' \\\n"
                "      --excuses excuses.csv --reason 'the caller tests the size'\n"
                "  blkflow excuse net.c:52-55 --all --reason 'malloc does not fail here'\n"
                "  blkflow excuse net.c:30-80 --renew\n",
};

static bool parse_place(Pool *pool, const char *text, GapChoice *choice, GError **error)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("^(.+?):([0-9]{1,9})(?:-([0-9]{1,9})|:([0-9]{1,9}))?:?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!text || !g_regex_match(pattern, text, 0, &match))
        return WRONG_CALL(error,
                          "give a place first, as FILE:LINE, FILE:LINE:COLUMN or FILE:FIRST-LAST");
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    uint32_t *numbers[] = {&choice->first, &choice->last, &choice->column};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers) && parts[2 + i]; i++)
        *numbers[i] = (uint32_t)g_ascii_strtoull(parts[2 + i], NULL, 10);
    choice->last = choice->last ? choice->last : choice->first;
    choice->path = pool_text(pool, "%s", parts[1]);
    return true;
}

/* Without --criterion, the gaps are those that the settings' gates would find. */
static bool choose_criteria(const Options *options, const Settings *settings, GPtrArray *chosen,
                            GError **error)
{
    if (options->criteria || options->whole || options->renew)
        return parse_criteria(options->criteria, chosen, error);
    EACH_ELEMENT (const Gate, gate, settings->gates)
        if (gate->criterion)
            criteria_add(chosen, gate->criterion->name, NULL);
    return chosen->len > 0 || WRONG_CALL(error, "name the gap's criterion with --criterion");
}

static const char *choose_file(const Options *options, GError **error)
{
    char **settled = options->coverage.excuses;
    if (options->file)
        return options->file;
    if (settled && g_strv_length(settled) == 1)
        return settled[0];
    (void)WRONG_CALL(
        error, "name the file to write to with --excuses, or have just one in the setting excuses");
    return NULL;
}

static bool check_reason(const Options *options, const char *reason, GError **error)
{
    if (options->renew)
        return check_option_uses((OptionUse[]){{"--reason", options->reason != NULL, false},
                                               {"--whole", options->whole, false},
                                               {0}},
                                 "--renew", error);
    return *reason || WRONG_CALL(error, "an excuse needs a --reason");
}

/* The file to write to may not be there yet. What is stale in any is left to the reports. */
static bool apply_existing(Coverage *coverage, char **settled, const ExcuseFile *file,
                           GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autofree char *own = path_resolve(file->sheet->path);
    for (; settled && *settled; settled++)
        if (!g_str_equal(*settled, own))
            g_ptr_array_add(paths, *settled);
    if (file->excuses->len > 0)
        g_ptr_array_add(paths, (void *)file->sheet->path);
    g_ptr_array_add(paths, NULL);
    return excuses_apply(coverage, (char **)paths->pdata, error);
}

static bool excuse(void *data, char **operands, GError **error)
{
    Options *options = data;
    g_autoptr(Pool) pool = pool_new();
    GPtrArray *chosen = pool_list(pool);
    GapChoice choice = {.criteria = chosen,
                        .text = options->match,
                        .takes_all = options->all,
                        .is_whole = options->whole};
    g_autofree char *typed = text_to_utf8(options->reason ? options->reason : "", -1);
    g_autofree char *reason = cell_text(typed);
    g_auto(Settings) settings = {0};
    if (!parse_criteria(options->criteria, chosen, error) ||
        !parse_place(pool, operands[0], &choice, error) || !check_reason(options, reason, error) ||
        !settings_read(&options->settings, &settings, &options->coverage, error) ||
        !choose_criteria(options, &settings, chosen, error))
        return false;
    const char *path = choose_file(options, error);
    ExcuseFile *file = path ? excuse_file_read(pool, path, true, error) : NULL;
    g_autoptr(Inputs) inputs = NULL;
    g_autoptr(Coverage) coverage =
        file ? coverage_load(operands + 1, &options->coverage, &inputs, error) : NULL;
    if (!coverage || !apply_existing(coverage, options->coverage.excuses, file, error))
        return false;
    GString *told = pool_string(pool);
    const Coverage *judged = coverage_evidence(coverage);
    if (!(options->renew ? renew_excuses(pool, file, judged, &choice, told, error)
                         : excuse_gaps(pool, file, judged, &choice, reason, told, error)) ||
        !excuse_file_save(file, error))
        return false;
    fputs(told->str, stdout);
    return true;
}

int command_excuse(int argc, char **argv)
{
    Options options = {.coverage = {.adds_unloaded = true, .is_judged = true, .no_excuses = true}};
    CoverageOptions *coverage = &options.coverage;
    const GOptionEntry entries[] = {
        OPTION_ONE("reason", 0, &options.reason, "TEXT", "Why no test covers it"),
        OPTION_MANY("criterion", &options.criteria, "CRITERION", "Whose gap it is"),
        OPTION_ONE("match", 0, &options.match, "TEXT", "Only gaps whose description has this"),
        OPTION_FLAG("all", &options.all, "Excuse each gap that fits, not just one"),
        OPTION_FLAG("whole", &options.whole, "Excuse all of the function that is named there"),
        OPTION_FLAG("renew", &options.renew, "Let the stale excuses there hold for today's code"),
        OPTION_ONE("excuses", 0, &options.file, "FILE", "The file to write to"),
        OPTION_MANY("test", &coverage->tests, "GLOB", "Count only the runs of these tests"),
        INSTANCES_OPTION(coverage),
        BUILD_OPTIONS(coverage),
        SOURCE_OPTIONS(&coverage->sources),
        SETTINGS_OPTIONS(&options.settings),
        G_OPTION_ENTRY_NULL,
    };
    return run_action(&usage, entries, argc, argv, excuse, &options);
}
