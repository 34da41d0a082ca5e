/* As many outputs as formats pair off in order. An output with no format implies one by its
 * extension. Several formats with one output, or none, go into a directory under their own names.
 */
#include "tools/cli/destinations.h"

#include <errno.h>

#include "tools/base/paths.h"
#include "tools/base/progress.h"
#include "tools/output/file.h"

#define DEFAULT_DIRECTORY "blkflow-report"

static void clear_destination(void *destination)
{
    g_free(((Destination *)destination)->path);
}

static char *choose_path(const Format *format, guint format_count, char **outputs, guint index)
{
    guint output_count = g_strv_length(outputs);
    if (output_count >= format_count)
        return g_str_equal(outputs[index], "-") ? NULL : g_strdup(outputs[index]);
    if (format_count == 1)
        return format->save ? g_strdup(format->usual_path) : NULL;
    if (output_count == 0 && format->write == write_text)
        return NULL;
    return g_build_filename(output_count ? outputs[0] : DEFAULT_DIRECTORY, format->file_name, NULL);
}

static bool add(GArray *destinations, Destination destination, GError **error)
{
    g_array_append_val(destinations, destination);
    if (!destination.path && destination.format->save)
        return WRONG_CALL(error, "%s cannot go to standard output; give -o a path",
                          destination.format->name);
    for (guint i = 0; i + 1 < destinations->len; i++)
        if (g_strcmp0(g_array_index(destinations, Destination, i).path, destination.path) == 0)
            return WRONG_CALL(error, "two reports would go to %s",
                              destination.path ? destination.path : "standard output");
    return true;
}

GArray *destinations_new(char **formats, char **outputs, GError **error)
{
    g_autoptr(GArray) destinations = g_array_new(false, false, sizeof(Destination));
    g_array_set_clear_func(destinations, clear_destination);
    guint named = g_strv_length(formats), output_count = g_strv_length(outputs);
    guint count = named ? named : MAX(output_count, 1);
    if (output_count != count && (output_count > 1 || g_strcmp0(outputs[0], "-") == 0)) {
        (void)WRONG_CALL(error, "give each --format an -o, or one directory for them all");
        return NULL;
    }
    for (guint i = 0; i < count; i++) {
        const Format *format =
            format_find(named ? formats[i] : NULL, named ? NULL : outputs[i], error);
        if (!format || !add(destinations,
                            (Destination){format, choose_path(format, count, outputs, i)}, error))
            return NULL;
    }
    return g_steal_pointer(&destinations);
}

unsigned destinations_traits(const GArray *destinations)
{
    unsigned traits = 0;
    for (guint i = 0; i < destinations->len; i++)
        traits |= g_array_index(destinations, Destination, i).format->traits;
    return traits;
}

static bool write_destination(const Destination *destination, const Report *report, GError **error)
{
    const char *path = destination->path;
    g_autofree char *directory = g_path_get_dirname(path ? path : "");
    if (g_mkdir_with_parents(directory, 0777) != 0)
        return WRONG_CALL(error, "cannot write %s: %s", path, g_strerror(errno));
    EACH_ELEMENT (const NotedFile, file, report->coverage->noted_files)
        if (path && path_same_file(file->path, path))
            return WRONG_CALL(error, "-o %s would overwrite the excuses or requirements", path);
    if (destination->format->save)
        return destination->format->save(report, path, error);
    FILE *out = output_open(path, sources_paths(report->coverage->sources), error);
    if (!out)
        return false;
    destination->format->write(report, out);
    return output_close(out, path, error);
}

bool write_destinations(const GArray *destinations, const Report *report, GError **error)
{
    EACH_ELEMENT (const Destination, destination, destinations) {
        g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
        Report own = *report;
        own.warnings = warnings;
        if (!write_destination(destination, &own, error))
            return false;
        for (guint j = 0; j < warnings->len; j++)
            complain("warning: %s", (const char *)warnings->pdata[j]);
        if (destination->path && is_terminal(stderr))
            complain("wrote %s to %s", destination->format->name, destination->path);
    }
    return true;
}
