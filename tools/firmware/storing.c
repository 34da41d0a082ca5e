/* A log becomes a named command, so the usual rules hold (tools/data/database/replaced.h): a later
 * import of it replaces this one, and what it lacks fails the gates. Each start of the target is a
 * process with inner tests. */
#include "tools/firmware/storing.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/data/database/lineage.h"
#include "tools/data/database/write.h"

typedef struct {
    const Import *import;
    const Firmware *firmware;
    const TargetHistory *history;
    char *program;
    Command command;
    Key module, links;
} Writing;

static ByteView view_of_array(const GByteArray *bytes)
{
    return (ByteView){bytes->data, bytes->len};
}

static void append_text(GByteArray *bytes, const char *text)
{
    g_byte_array_append(bytes, (const guint8 *)text, strlen(text));
}

static Problem put_once(Store *store, ByteView module, Key *key)
{
    *key = key_of(module.bytes, module.size);
    return store_has(store, RECORD_MODULE, *key)
               ? 0
               : store_append(store, RECORD_MODULE, *key, module, (ByteView){0});
}

static Problem put_module(Store *store, Writing *writing)
{
    const Firmware *firmware = writing->firmware;
    const GPtrArray *units = firmware->binary->units;
    ModuleHeader header = {sizeof header, units->len, 0, strlen(writing->program),
                           firmware->links_start};
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)&header, sizeof header);
    for (gsize i = 0; i < units->len; i++) {
        const CellArray *arrays = &g_array_index(firmware->arrays, CellArray, 2 * i);
        Placement placement = {.counters = arrays[0].offset, .flags = arrays[1].offset};
        Problem problem = store_put_unit(store, units->pdata[i], &placement.unit);
        if (problem)
            return problem;
        g_byte_array_append(bytes, (const guint8 *)&placement, sizeof placement);
    }
    append_text(bytes, writing->program);
    return put_once(store, view_of_array(bytes), &writing->module);
}

static uint64_t size_of_links(const Firmware *firmware)
{
    return firmware->size - firmware->links_start;
}

static Problem put_links_module(Store *store, Writing *writing)
{
    ModuleHeader header = {.header_size = sizeof header, .size = size_of_links(writing->firmware)};
    return header.size ? put_once(store, (ByteView){(const uint8_t *)&header, sizeof header},
                                  &writing->links)
                       : 0;
}

/* Part 0 has the counts, and part 1 the links. */
static Problem put_part(Store *store, const Writing *writing, Key key, const Dump *dump,
                        guint index)
{
    uint64_t border = writing->firmware->links_start / sizeof(uint64_t);
    Scratch words = {0};
    SparseWriter writer = {.out = &words};
    bool has_room = true;
    for (SparseCursor at = sparse_first(dump ? dump_cells(dump) : (ByteView){0});
         at.index != SPARSE_END; sparse_advance(&at))
        if ((at.index >= border) == index)
            has_room &= sparse_put(&writer, at.index - index * border, at.value);
    PartHeader part = {.kind = PART_COUNTS,
                       .index = index,
                       .module = index ? writing->links : writing->module,
                       .loaded_ns = writing->command.start_ns};
    Problem problem = has_room ? store_add_part(store, key, part, view_of(&words)) : ENOMEM;
    scratch_free(&words);
    return problem;
}

static Key derived_key(const Writing *writing, RecordKind kind, guint number)
{
    uint64_t words[4] = {kind, number};
    memcpy(words + 2, writing->command.id, sizeof writing->command.id);
    return key_of(words, sizeof words);
}

/* An interrupt is to plain counters what a thread is. */
static Problem put_run(Store *store, const Writing *writing, guint index)
{
    const TargetRun *run = &g_array_index(writing->history->runs, TargetRun, index);
    const char *test = run->test ? run->test : writing->import->test;
    const char *outer = run->test ? writing->import->test : "";
    bool is_mixed = run->dump && run->dump->traits & DUMP_MIXED;
    RunHeader header = {
        .header_size = sizeof header,
        .program_size = strlen(writing->program),
        .test_size = strlen(test),
        .outer_size = strlen(outer),
        .pid = run->boot + 1,
        .marks = MARK_FINISHED | MARK_UNWATCHED | MARK_DRIVEN | (run->test ? MARK_INNER : 0),
        .part_count = size_of_links(writing->firmware) ? 2 : 1,
        .start_ns = writing->command.start_ns + index,
        .duration_ns = -1,
        .process = is_mixed ? (Key){{0}} : derived_key(writing, RECORD_NONE, run->boot),
        .verdict = run->verdict,
    };
    memcpy(&header.command, writing->command.id, sizeof header.command);
    g_autoptr(GByteArray) names = g_byte_array_new();
    append_text(names, writing->program);
    append_text(names, test);
    append_text(names, outer);
    Key key = derived_key(writing, RECORD_RUN, index);
    Problem problem = 0;
    for (guint i = 0; !problem && i < header.part_count; i++)
        problem = put_part(store, writing, key, run->dump, i);
    return problem ? problem
                   : store_append(store, RECORD_RUN, key,
                                  (ByteView){(const uint8_t *)&header, sizeof header},
                                  view_of_array(names));
}

static Problem put_all(Store *store, void *data)
{
    Writing *writing = data;
    Context context = {.header.origin = database_origin(writing->import->database)};
    memcpy(context.command, writing->command.id, sizeof context.command);
    Problem problem = store_put_descents(store, context.header.origin);
    problem = problem ? problem : store_put_context(store, &context);
    problem = problem ? problem : put_module(store, writing);
    problem = problem ? problem : put_links_module(store, writing);
    for (guint i = 0; !problem && i < writing->history->runs->len; i++)
        problem = put_run(store, writing, i);
    return problem;
}

bool store_history(const Import *import, const Firmware *firmware, const TargetHistory *history,
                   GError **error)
{
    g_autofree char *program = path_resolve(firmware->binary->path);
    g_autofree char *directory = g_path_get_dirname(program);
    char *arguments[] = {"blkflow", "import", program, (char *)import->log, NULL};
    Writing writing = {import, firmware, history, program,
                       .command = {.test = (char *)import->test,
                                   .arguments = arguments,
                                   .directory = directory,
                                   .start_ns = g_get_real_time() * 1000,
                                   .adds = import->adds,
                                   .input = INPUT_STREAM}};
    Key id = key_unique();
    memcpy(writing.command.id, &id, sizeof id);
    Recording *recording = recording_begin(import->database, &writing.command, error);
    if (!recording)
        return false;
    Problem problem = store_update(import->database, O_CREAT, put_all, &writing);
    recording_note_loss(recording, problem                  ? problem
                                   : history->is_incomplete ? PROBLEM_LOST_DUMP
                                                            : 0);
    return recording_end(recording, &writing.command, error) &&
           (!problem || WRONG_CALL(error, "%s: %s", import->database, problem_text(problem)));
}
