/* What `blkflow run` writes, by the same steps as the runtime (rt/store.h). */
#include "tools/database/write.h"

#include <string.h>

#include "tools/database/contents.h"

bool database_prepare(const char *path, GError **error)
{
    Store store;
    Problem problem = store_open(&store, path);
    if (problem == PROBLEM_VERSION)
        return database_refuse_version(error, path, store.header.version);
    if (problem)
        return database_fail(error, path, problem);
    store_close(&store);
    return true;
}

static void append_string(GByteArray *strings, const char *text)
{
    g_byte_array_append(strings, (const guint8 *)text, strlen(text) + 1);
}

static Problem append_command(Store *store, const Command *command)
{
    const char *input = command->input_path ? command->input_path : "";
    gsize output_size = 0;
    const guint8 *output = command->output ? g_bytes_get_data(command->output, &output_size) : NULL;
    g_autoptr(GByteArray) strings = g_byte_array_new();
    for (char **variable = command->kept; variable && *variable; variable++)
        append_string(strings, *variable);
    CommandHeader header = {
        .header_size = sizeof header + strings->len + output_size + strlen(input),
        .exit_status = command->exit_status,
        .signal = command->signal,
        .timed_out = command->timed_out,
        .start_ns = command->start_ns,
        .duration_ns = command->duration_ns,
        .timeout_ns = (int64_t)(command->timeout * 1e9 + 0.5),
        .input_offset = command->input_offset,
        .input = command->input,
        .input_size = strlen(input),
        .output_size = output_size,
        .kept_size = strings->len,
        .options = (command->names_tests ? OPTION_NAMES_TESTS : 0) |
                   (command->keeps_output ? OPTION_KEEPS_OUTPUT : 0) |
                   (command->is_prepared ? OPTION_IS_PREPARED : 0) |
                   (command->is_judged ? OPTION_IS_JUDGED : 0) | (command->adds ? OPTION_ADDS : 0)};
    g_byte_array_append(strings, output, output_size);
    g_byte_array_append(strings, (const guint8 *)input, header.input_size);
    append_string(strings, command->test ? command->test : "");
    append_string(strings, command->directory);
    for (char **argument = command->arguments; *argument; argument++)
        append_string(strings, *argument);
    Key key;
    memcpy(&key, command->id, sizeof key);
    return store_append(store, RECORD_COMMAND, key, (Span){(const uint8_t *)&header, sizeof header},
                        (Span){strings->data, strings->len});
}

bool database_add_command(const char *path, const Command *command, GError **error)
{
    Store store;
    Problem problem = store_open(&store, path);
    if (problem)
        return database_fail(error, path, problem);
    slots_settle(&store);
    problem = append_command(&store, command);
    store_close(&store);
    return !problem || database_fail(error, path, problem);
}
