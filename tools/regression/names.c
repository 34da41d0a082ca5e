/* A list of tests as the programs that run them take it. These get the names' own bytes. */
#include <string.h>

#include "tools/model/tests.h"
#include "tools/model/text.h"
#include "tools/regression/suite.h"

/* CMake's expressions hold only a few groups, so each name has its own anchors. */
static void print_for_ctest(const char *name, FILE *out)
{
    fputc('^', out);
    for (; *name; name++)
        fprintf(out, strchr("^$.[]()|*+?\\", *name) ? "\\%c" : "%c", *name);
    fputc('$', out);
}

/* Its filter has no way to quote, but a '?' matches the character. */
static void print_for_gtest(const char *name, FILE *out)
{
    for (; *name; name++)
        fputc(strchr(":-*", *name) ? '?' : *name, out);
}

void print_names(const Coverage *coverage, const GArray *tests, NamesForm form, FILE *out)
{
    bool is_pattern = form == NAMES_CTEST || form == NAMES_GTEST;
    guint count = 0;
    for (guint i = 0; i < tests->len; i++) {
        const char *name = TEST_AT(coverage, g_array_index(tests, guint, i))->name;
        if (!name)
            continue;
        if (count++ > 0 && is_pattern)
            fputc(form == NAMES_CTEST ? '|' : ':', out);
        g_autofree char *line = strpbrk(name, "\n\033") ? text_to_line(name, -1) : NULL;
        if (is_pattern)
            (form == NAMES_CTEST ? print_for_ctest : print_for_gtest)(name, out);
        else if (form == NAMES_NULL)
            fwrite(name, 1, strlen(name) + 1, out);
        else
            fprintf(out, "%s\n", line ? line : name);
    }
    /* An empty pattern would run every test. */
    if (is_pattern)
        fprintf(out, "%s\n", count ? "" : form == NAMES_CTEST ? "^$" : "-*");
}

json_object *new_test_list(const Coverage *coverage, const GArray *tests)
{
    json_object *list = json_object_new_array();
    for (guint i = 0; i < tests->len; i++) {
        const Test *test = TEST_AT(coverage, g_array_index(tests, guint, i));
        json_object *object = append_object(list);
        put_bytes(object, "name", test->name);
        put_text(object, "verdict", test_verdict(test));
        put_real(object, "seconds", test_seconds(test));
        put_number(object, "runs", test->runs->len);
    }
    return list;
}
