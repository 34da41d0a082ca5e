/* `blkflow suspects`: the lines and pairs that best explain the failed tests. */
#include "tools/cli/on_tests.h"

static const Usage usage = {
    .operands = "[DB...]",
    .summary =
        "Ranks lines and def-use pairs by how well they tell the failed tests from the others.",
    .epilogue = "Examples:\n"
                "  blkflow suspects --top 20\n"
                "  blkflow suspects --failed 'parse-*' --exclude tests\n",
};

typedef struct {
    TestOptions common;
    char **failed, *top;
} Options;

static bool rank(void *data, char **paths, GError **error)
{
    Options *options = data;
    SuspectsRequest request = {.failed = options->failed};
    return parse_limit("--top", options->top ? options->top : "10", &request.top, error) &&
           run_on_tests(&options->common, paths, suspects_formats, write_suspects, &request, error);
}

int command_suspects(int argc, char **argv)
{
    Options options = {.common.coverage = {.no_markers = true, .no_excuses = true}};
    const GOptionEntry entries[] = {
        OPTION_MANY("failed", &options.failed, "GLOB",
                    "Take these tests for failed, and all others for passed"),
        OPTION_ONE("top", 0, &options.top, "N", "Show N lines and N pairs, not 10"),
        TEST_OPTIONS(&options.common, "text or json"),
        G_OPTION_ENTRY_NULL,
    };
    return run_action(&usage, entries, argc, argv, rank, &options);
}
