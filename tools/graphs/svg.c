/* A graph as a picture, laid out by Graphviz's `dot`. */
#include <errno.h>
#include <unistd.h>

#include "tools/graphs/graph.h"

/* Past this the layout takes minutes. */
enum {
    MOST_ARCS = 2000
};

static bool check_size(const Drawing *drawing, GError **error)
{
    guint arcs = 0;
    for (guint i = 0; i < drawing->graphs->len; i++)
        arcs += ((const Graph *)drawing->graphs->pdata[i])->arcs->len;
    if (arcs > MOST_ARCS)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "%u edges are too many for one picture (the limit is %d); choose with "
                    "--function or --include, or use --format dot",
                    arcs, MOST_ARCS);
    return arcs <= MOST_ARCS;
}

static bool run_dot(int input, FILE *out, GError **error)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), input);
    char *arguments[] = {"dot", "-Tsvg", path, NULL};
    g_autofree char *picture = NULL;
    int status;
    if (!g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &picture, NULL,
                      &status, error) ||
        !g_spawn_check_wait_status(status, error)) {
        g_prefix_error(error, "SVG needs Graphviz's 'dot': ");
        return false;
    }
    fputs(picture, out);
    return true;
}

bool write_graph_svg(const Drawing *drawing, FILE *out, GError **error)
{
    if (!check_size(drawing, error))
        return false;
    FILE *input = tmpfile();
    bool written = input && write_graph_dot(drawing, input, error) && fflush(input) == 0;
    if (!written)
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
                    "cannot write a temporary file: %s", g_strerror(errno));
    bool done = written && run_dot(fileno(input), out, error);
    if (input)
        fclose(input);
    return done;
}
