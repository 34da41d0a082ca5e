/* What the commands that report on databases and ELF files share: options and input. */
#ifndef BLKFLOW_CLI_REPORTING_H
#define BLKFLOW_CLI_REPORTING_H

#include "tools/coverage/model/coverage.h"
#include "tools/output/file.h"

/* Rows of a GOptionEntry table, for a `char *`, a `char **` and a `gboolean`. */
#define OPTION_ONE(name, letter, target, operand, help)                                            \
    {                                                                                              \
        name, letter, 0, G_OPTION_ARG_FILENAME, target, help, operand                              \
    }
#define OPTION_MANY(name, target, operand, help)                                                   \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, target, help, operand                             \
    }
#define OPTION_FLAG(name, target, help)                                                            \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_NONE, target, help, NULL                                          \
    }

/* The rows that fill a SourceOptions. */
#define SOURCE_OPTIONS(sources)                                                                    \
    OPTION_MANY("include", &(sources)->typed.includes, "GLOB", "Report only on these sources"),    \
        OPTION_MANY("exclude", &(sources)->typed.excludes, "GLOB", "Leave these sources out"),     \
        OPTION_MANY("path-map", &(sources)->path_maps, "OLD=NEW", "Where the sources are now")

/* Those that say which code counts that no run loaded, in a CoverageOptions. */
#define BUILD_OPTIONS(coverage)                                                                    \
    OPTION_FLAG("only-run", &(coverage)->only_run, "Leave out code that no run loaded"),           \
        OPTION_MANY("build-dir", &(coverage)->build_directories, "DIR", "Look for such code here")

#define EXCUSE_OPTIONS(coverage)                                                                   \
    OPTION_MANY("excuses", &(coverage)->excuses, "FILE", "Heed the excuses in this file"),         \
        OPTION_FLAG("no-excuses", &(coverage)->no_excuses, "Heed no such file")

#define INSTANCES_OPTION(coverage)                                                                 \
    OPTION_FLAG("instances", &(coverage)->keeps_instances,                                         \
                "Count each instance of a template apart")

#define TIME_LIMIT_OPTION(target)                                                                  \
    OPTION_ONE("time-limit", 0, target, "SECONDS", "The solver's, for each requirement")

/* The index of `text` among `names`, whatever its letter case and the spaces around it, or 0 for
 * NULL. Otherwise -1, and an error that says it is not `what`, as in "a view". */
int choose_name(const char *text, const char *const *names, int count, const char *what,
                GError **error);

/* The same for the format that --format names, or else the extension of the output file, or else
 * the first. `format` and `output` may be NULL. */
int choose_format(const char *format, const char *output, const char *const *names, int count,
                  GError **error);

/* The file that `option` names, or if that is NULL, $BLKFLOW_DB; else blkflow.blkdb. */
const char *choose_database(const char *option);

/* An option that only some actions of a command take. */
typedef struct {
    const char *name;
    bool is_given, fits;
} OptionUse;

/* Refuses the first that is given and does not fit `what`. The list ends in one with no name. */
bool check_option_uses(const OptionUse *uses, const char *what, GError **error);

/* The value of an option such as --last, which is the largest if `text` is NULL. */
bool parse_limit(const char *option, const char *text, uint64_t *limit, GError **error);

/* The same for a time, which stays as it is if `text` is NULL. */
bool parse_seconds(const char *option, const char *text, double *seconds, GError **error);

/* Repeating an option and listing its values with commas are the same. An empty value stays in
 * the list, to be refused: a gate from an unset variable must not vanish. */
char **split_values(char **values);

/* The criteria that such values name replace those in `found`, unless `values` is NULL. */
bool parse_criteria(char **values, GPtrArray *found, GError **error);

/* The coverage's functions whose names match one of the globs, or all if `globs` is NULL. It is an
 * error if a glob matches none. */
GPtrArray *choose_functions(const Coverage *coverage, char **globs, GError **error);

/* Lets the markers and the files of excuses act on it, as far as the options want. */
bool coverage_excuse(Coverage *coverage, const CoverageOptions *options, GError **error);

/* Checks the options, reads `paths` and prints the warnings. NULL if there is nothing to report on.
 * The caller frees `*inputs`, which may be set even then, after the result. */
Coverage *coverage_load(char *const *paths, const CoverageOptions *options, Inputs **inputs,
                        GError **error);

#endif
