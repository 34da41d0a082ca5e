/* What the commands about tests share: their common options, their input and their output. */
#ifndef BLKFLOW_CLI_ON_TESTS_H
#define BLKFLOW_CLI_ON_TESTS_H

#include "tools/cli/commands.h"
#include "tools/cli/reporting.h"
#include "tools/cli/settings.h"

typedef struct {
    char *format, *output;
    SettingsChoice settings;
    CoverageOptions coverage;
} TestOptions;

#define TEST_OPTIONS(options, formats)                                                             \
    OPTION_ONE("format", 0, &(options)->format, "FORMAT", formats),                                \
        OPTION_ONE("output", 'o', &(options)->output, "PATH", "Write to this file"),               \
        OPTION_MANY("test", &(options)->coverage.tests, "GLOB", "Take only these tests"),          \
        SOURCE_OPTIONS(&(options)->coverage.sources), SETTINGS_OPTIONS(&(options)->settings)

/* Writes the result to `out`. `format` indexes the command's names. */
typedef bool TestCommand(const Coverage *coverage, int format, void *data, FILE *out,
                         GError **error);

/* Reads `paths`, does the command, complains if need be, and frees what is in `options`. With
 * `error` set or `paths` NULL, it does only the last two. The output is opened when the result is
 * whole. */
Status run_on_tests(TestOptions *options, char **paths, const char *const *formats,
                    TestCommand *command, void *data, GError *error);

#endif
