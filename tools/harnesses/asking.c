#include "tools/harnesses/asking.h"

#include <json.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "tools/base/messages.h"
#include "tools/base/text.h"

enum {
    TIME_LIMIT = 600 /* seconds */
};

HarnessTest *harness_test_new(Pool *pool, Harness harness, const char *directory)
{
    return POOL_MAKE(pool, HarnessTest, harness, {directory, pool_list(pool)},
                     .variables = pool_list(pool), .files = pool_list(pool));
}

void add_parents_options(Pool *pool, HarnessTest *test, const char *const *names)
{
    char *words = NULL;
    gsize size = 0;
    if (harness_of_parent() == test->harness)
        g_file_get_contents(pool_text(pool, "/proc/%d/cmdline", getppid()), &words, &size, NULL);
    pool_take(pool, words);
    for (gsize at = 0; at < size; at += strlen(words + at) + 1) {
        char *name = pool_text(pool, "%.*s", (int)strcspn(words + at, "="), words + at);
        if (!g_strv_contains(names, name))
            continue;
        at += strlen(name) + 1;
        if (at < size) {
            g_ptr_array_add(test->call.options, name);
            g_ptr_array_add(test->call.options, words + at);
        }
    }
}

Invocation invocation_of(Pool *pool, const GPtrArray *more, ...)
{
    Invocation invocation = {pool_list(pool), pool_list(pool)};
    va_list words;
    va_start(words, more);
    for (char *word; (word = va_arg(words, char *));)
        g_ptr_array_add(invocation.words, word);
    va_end(words);
    if (more)
        g_ptr_array_extend(invocation.words, (GPtrArray *)more, NULL, NULL);
    return invocation;
}

Invocation invocation_end(Invocation invocation)
{
    g_ptr_array_add(invocation.words, NULL);
    g_ptr_array_add(invocation.changes, NULL);
    return invocation;
}

static void set_up(void *changes)
{
    for (char **change = changes; *change; change++)
        putenv(*change);
    alarm(TIME_LIMIT);
}

char *ask(Pool *pool, Invocation invocation, const char *directory, GError **error)
{
    char **words = (char **)invocation.words->pdata, *output = NULL;
    g_autofree char *complaint = NULL;
    int status;
    if (!g_spawn_sync(directory, words, NULL, G_SPAWN_SEARCH_PATH, set_up,
                      invocation.changes->pdata, &output, &complaint, &status, error))
        return NULL;
    pool_take(pool, output);
    g_autofree char *line = text_to_short_line(*g_strstrip(complaint) ? complaint : output);
    return status == 0 || WRONG_CALL(error, "%s has failed in %s: %s", words[0], directory, line)
               ? output
               : NULL;
}

static void put_json(void *object)
{
    json_object_put(object);
}

json_object *parse_json(Pool *pool, const char *text)
{
    return pool_keep(pool, json_tokener_parse(text), put_json);
}

/* Without the file, the tests are not run, and that is found out. */
char *write_scratch(Pool *pool, const char *scratch, const char *name, const char *text)
{
    char *path = pool_take(pool, g_build_filename(scratch, name, NULL));
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error))
        complain("%s", error->message);
    return path;
}
