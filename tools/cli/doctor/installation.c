/* Trying each part is surer than asking after versions and paths. */
#include <string.h>

#include "tools/base/paths.h"
#include "tools/cli/doctor/doctor.h"
#include "tools/firmware/linking.h"

typedef struct {
    const char *arguments[8]; /* of blkflow */
    const char *success, *failure, *remedy;
} Trial;

static const Trial trials[] = {
    {{"cc", "trial.c", "-o", "trial"},
     "the compiler loads the plugin",
     "the compiler fails with the plugin",
     "name a GCC that this blkflow was built for in BLKFLOW_CC, or build blkflow with 'make "
     "CC=...'"},
    {{"run", "--db", "trial.blkdb", "--", "./trial"},
     "a program runs with the runtime",
     "a program fails with the runtime",
     "install blkflow again; a cross compiler's programs need the runtime that it has built"},
    {{"analyze", "--no-settings", "trial.blkdb", "--fail-under", "lines=100"},
     "its run is recorded",
     "its run is not recorded",
     "if programs are linked statically here, add librtblk.a to the link"},
};

static const Trial bare_trial = {
    {"cc", "-nostdlib", "-emain", "trial.c", "-o", "trial"},
    "the cross compiler loads the plugin and links the runtime",
    "the cross compiler fails with the plugin or the runtime",
    "name the GCC that this blkflow was built for in BLKFLOW_CC, or build blkflow with 'make "
    "TARGET_CC=...'"};

static bool try(GArray *findings, const Trial *trial, const char *self, const char *directory)
{
    const char *command[G_N_ELEMENTS(trial->arguments) + 1] = {self};
    memcpy(command + 1, trial->arguments, sizeof trial->arguments);
    g_autofree char *complaint = NULL;
    g_autoptr(GError) error = NULL;
    int status;
    if (g_spawn_sync(directory, (char **)command, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                     NULL, &complaint, &status, &error) &&
        g_spawn_check_wait_status(status, &error))
        find(findings, NULL, "%s", trial->success);
    else
        find(findings, trial->remedy, "%s: %s", trial->failure,
             complaint && *complaint ? g_strdelimit(g_strchomp(complaint), "\n", ' ')
                                     : error->message);
    return !error;
}

void check_installation(GArray *findings, const char *self)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *directory = g_dir_make_tmp("blkflow-XXXXXX", &error);
    g_autofree char *source = directory ? g_build_filename(directory, "trial.c", NULL) : NULL;
    if (!source || !g_file_set_contents(source, "int main(void) { return 0; }\n", -1, &error))
        find(findings, "set TMPDIR to a directory that can be written", "%s", error->message);
    g_autofree char *cross = bare_compiler("gcc");
    if (!error && cross)
        try(findings, &bare_trial, self, directory);
    for (size_t i = 0; !error && !cross && i < G_N_ELEMENTS(trials); i++)
        if (!try(findings, &trials[i], self, directory))
            break;
    if (directory)
        path_remove_tree(directory);
}
