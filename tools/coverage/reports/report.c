/* Choosing a format, and what the writers share. */
#include "tools/coverage/reports/report.h"

#include <string.h>

#include "tools/base/paths.h"

static const Format formats[] = {
#define STREAM_FORMAT(name, file_name, write, traits) {name, file_name, write, NULL, NULL, traits},
#define FILE_FORMAT(name, file_name, save, path, traits)                                           \
    {name, file_name, NULL, save, path, traits},
#include "tools/coverage/reports/formats.def"
};

const char *const colouring_names[COLOURING_COUNT] = {"auto", "always", "never"};

static const Format *format_of_file(const char *output)
{
    g_autofree char *name = g_path_get_basename(output ? output : "");
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(formats[i].file_name, name) == 0)
            return &formats[i];
    for (size_t i = 0; extension && i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(strrchr(formats[i].file_name, '.'), extension) == 0 ||
            g_ascii_strcasecmp(formats[i].name, extension + 1) == 0)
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

GPtrArray *report_columns(const Report *report)
{
    const Criterion *const usual[] = {CRITERION_FUNCTIONS, CRITERION_LINES, CRITERION_BRANCHES,
                                      CRITERION_SC1_PLUS, CRITERION_ALL_USES};
    GPtrArray *columns = g_ptr_array_copy((GPtrArray *)report->columns, NULL, NULL);
    for (size_t i = 0; report->columns->len == 0 && i < G_N_ELEMENTS(usual); i++)
        g_ptr_array_add(columns, (void *)usual[i]);
    return columns;
}

GPtrArray *report_totals(const Report *report)
{
    GPtrArray *totals = g_ptr_array_copy((GPtrArray *)report->columns, NULL, NULL);
    for (size_t i = 0; report->columns->len == 0 && i < criterion_count; i++)
        g_ptr_array_add(totals, (void *)&criteria[i]);
    return totals;
}

char *report_gate_failure(const Report *report, const Gate *gate)
{
    if (gate->of_requirements)
        return unverified_gate_failure(report->traceability, report->coverage);
    return gate->criterion ? gate_failure(gate, report->coverage, report->figures)
                           : lost_gate_failure(report->comparison, report->coverage);
}

const char *report_path(const Report *report, const SourceFile *file)
{
    const char *below = path_below(file->absolute, report->root);
    return below ? below : file->absolute;
}
