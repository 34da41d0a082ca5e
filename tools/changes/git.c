/* Asking git for a patch. Each setting that could change its form is overruled. */
#include <string.h>

#include "tools/changes/patch.h"

static char *ask_git(const char *directory, const char *const *arguments, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "-C", directory, "-c", "core.quotePath=true", NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaint,
                      &status, error))
        return NULL;
    if (status == 0)
        return g_steal_pointer(&output);
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "git says: %.*s",
                (int)strcspn(complaint, "\n"), complaint);
    return NULL;
}

/* Files that git does not know yet are new as a whole. */
static bool add_untracked(GPtrArray *patch, const char *top, GError **error)
{
    g_autofree char *names =
        ask_git(top, (const char *[]){"ls-files", "--others", "--exclude-standard", NULL}, error);
    g_auto(GStrv) lines = g_strsplit(names ? names : "", "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        bool is_quoted = **line == '"';
        (*line)[strlen(*line) - is_quoted] = '\0';
        g_autofree char *name = g_strcompress(*line + is_quoted);
        patch_add_file(patch, g_build_filename(top, name, NULL));
    }
    return names != NULL;
}

GPtrArray *patch_from_git(const char *directory, const char *revision, GError **error)
{
    g_autofree char *top =
        ask_git(directory, (const char *[]){"rev-parse", "--show-toplevel", NULL}, error);
    if (!top)
        return NULL;
    top[strcspn(top, "\n")] = '\0';
    bool is_range = strstr(revision, "..") || g_str_has_suffix(revision, "^!");
    const char *arguments[] = {
        "diff",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--no-prefix",
        "--unified=0",
        "--find-renames",
        "--submodule=diff",
        is_range ? "--patch" : "--merge-base",
        "--end-of-options",
        revision,
        "--",
        NULL,
    };
    g_autofree char *text = ask_git(top, arguments, error);
    g_autoptr(GPtrArray) patch = text ? patch_parse("git diff", text, strlen(text), error) : NULL;
    for (guint i = 0; patch && i < patch->len; i++) {
        PatchedFile *file = patch->pdata[i];
        g_autofree char *relative = file->path;
        file->path = g_build_filename(top, relative, NULL);
    }
    return patch && (is_range || add_untracked(patch, top, error)) ? g_steal_pointer(&patch) : NULL;
}
