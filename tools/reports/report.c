/* The table of formats, and what their writers share. */
#include "tools/reports/report.h"

#include <string.h>

static const Format formats[] = {
    {"text", ".txt", .write = write_text},
    {"json", ".json", .write = write_json},
    {"html", ".html", .save = save_html},
};

static const char *const default_columns[] = {"functions", "lines", "branches", "sc1+", "all-uses"};

static const Format *format_of_file(const char *output)
{
    const char *extension = output ? strrchr(output, '.') : NULL;
    for (size_t i = 0; extension && i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(formats[i].extension, extension) == 0)
            return &formats[i];
    return &formats[0];
}

const Format *format_find(const char *name, const char *output, GError **error)
{
    if (!name)
        return format_of_file(output);
    g_autofree char *spelling = g_strstrip(g_ascii_strdown(name, -1));
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (strcmp(formats[i].name, spelling) == 0)
            return &formats[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i].name);
    }
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "'%s' is not a format; choose from %s", name, names->str);
    return NULL;
}

char *signal_name(int signal)
{
    const char *name = sigabbrev_np(signal);
    return name ? g_strconcat("SIG", name, NULL) : g_strdup_printf("SIG%d", signal);
}

GPtrArray *report_columns(const Report *report)
{
    GPtrArray *columns = g_ptr_array_new();
    g_ptr_array_extend(columns, (GPtrArray *)report->columns, NULL, NULL);
    for (size_t i = 0; report->columns->len == 0 && i < G_N_ELEMENTS(default_columns); i++)
        g_ptr_array_add(columns, (void *)criterion_find(default_columns[i], NULL));
    return columns;
}
