/* The settings file, .blkflow: options that hold for a whole project. */
#ifndef BLKFLOW_CLI_SETTINGS_H
#define BLKFLOW_CLI_SETTINGS_H

#include "tools/coverage/model/coverage.h"

/* The options that choose it. */
typedef struct {
    char *path;
    gboolean none;
} SettingsChoice;

#define SETTINGS_OPTIONS(choice)                                                                   \
    OPTION_ONE("settings", 0, &(choice)->path, "FILE", "Read this in place of .blkflow"),          \
        OPTION_FLAG("no-settings", &(choice)->none, "Read no .blkflow")

/* What it says beyond CoverageOptions. */
typedef struct {
    char *root;          /* its directory, unless it names another; NULL with no file */
    GPtrArray *criteria; /* Criterion */
    GArray *gates;       /* Gate */
    char **requirements; /* files, or NULL */
    bool feasible_only, fail_on_lost, fail_on_unverified;
    CoverageOptions *options; /* that it was added to */
} Settings;

/* Reads the chosen file, or else the nearest one from the current directory up, if there is any.
 * Adds its filters and paths to `options`. The caller clears `settings` in any case, which
 * also frees the lists in `options` that it can add to. */
bool settings_read(const SettingsChoice *choice, Settings *settings, CoverageOptions *options,
                   GError **error);
void settings_clear(Settings *settings);

/* Gives it a root: `typed` unless that is NULL, or else its own, that of git, or this directory. */
void settings_choose_root(Settings *settings, const char *typed);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

#endif
