/* From intact records to units, modules, runs and commands.
 *
 * Each kind is read in a pass of its own, after the kinds that it refers to. A checksum proves
 * only that a record is as it was written, so every size and reference is checked too. A run is
 * taken whole or not at all: with a part missing, its figures would be wrong without a sign.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "tools/base/groups.h"
#include "tools/base/sort.h"
#include "tools/data/database/contents.h"
#include "tools/data/database/context.h"
#include "tools/data/database/inner.h"
#include "tools/data/database/redaction.h"
#include "tools/data/database/seats.h"

typedef struct {
    DatabaseEntry *database;
    GHashTable *units, *modules, *runs, *commands; /* by key */
    GHashTable *baselines;                         /* ByteView, by the check of its payload */
    GHashTable *parts;                             /* an array of Part, by the key of the run */
    GHashTable *boundaries;                        /* an array of Record, likewise */
    guint incomplete_runs;
} Reader;

/* An id has the bytes of a Key, but need not be aligned as one. */
static guint hash_key(gconstpointer key)
{
    guint hash;
    memcpy(&hash, key, sizeof hash);
    return hash;
}

static gboolean equal_keys(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Key)) == 0;
}

GHashTable *key_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(hash_key, equal_keys, NULL, free_value);
}

void *database_keep(DatabaseEntry *database, const void *bytes, size_t size)
{
    void *copy = g_memdup2(bytes, size);
    g_ptr_array_add(database->memory, copy);
    return copy;
}

static char *text_of(ByteView view)
{
    return g_strndup((const char *)view.bytes, view.size);
}

static GBytes *bytes_of(const Reader *reader, ByteView view)
{
    GBytes *file = reader->database->file;
    const uint8_t *start = g_bytes_get_data(file, NULL);
    return g_bytes_new_from_bytes(file, view.bytes - start, view.size);
}

void stored_unit_free(void *data)
{
    g_bytes_unref(((StoredUnit *)data)->note);
    g_free(data);
}

static bool read_unit(Reader *reader, const Record *record)
{
    NoteHeader header;
    if (record->payload.size < sizeof header)
        return false;
    memcpy(&header, record->payload.bytes, sizeof header);
    if (header.version == 0 || header.version > NOTE_VERSION ||
        header.header_size < sizeof header ||
        (uint64_t)header.header_size + header.packed_size > record->payload.size)
        return false;
    UnitEntry *unit = g_new(UnitEntry, 1);
    *unit = (UnitEntry){{header, bytes_of(reader, record->payload)}, record};
    g_ptr_array_add(reader->database->public.units, unit);
    g_hash_table_insert(reader->units, (gpointer)&record->key, unit);
    return true;
}

static void free_module(gpointer data)
{
    ModuleEntry *module = data;
    g_free(module->public.path);
    g_bytes_unref(module->public.build_id);
    g_ptr_array_unref(module->public.units);
    g_array_unref(module->extents);
    g_free(module);
}

static bool add_extent(ModuleEntry *module, uint64_t start, uint64_t size, bool is_flags)
{
    Extent extent = {start, start + size, module->public.units->len, is_flags};
    if (size > 0)
        g_array_append_val(module->extents, extent);
    return start <= module->size && size <= module->size - start;
}

static int compare_extents(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Extent *)a)->start, ((const Extent *)b)->start);
}

static bool place_units(const Reader *reader, ModuleEntry *module, ByteView placements)
{
    for (Cursor in = cursor_over(placements); in.left > 0;) {
        Placement placement;
        cursor_copy(&in, &placement, sizeof placement);
        StoredUnit *unit = g_hash_table_lookup(reader->units, &placement.unit);
        if (!unit || placement.counters % sizeof(uint64_t) != 0 ||
            !add_extent(module, placement.counters, unit->header.counter_count * sizeof(uint64_t),
                        false) ||
            !add_extent(module, placement.flags, unit->header.flag_count, true))
            return false;
        g_ptr_array_add(module->public.units, unit);
    }
    g_array_sort(module->extents, compare_extents);
    const Extent *extents = (const Extent *)module->extents->data;
    for (guint i = 1; i < module->extents->len; i++)
        if (extents[i].start < extents[i - 1].end)
            return false;
    return true;
}

static bool read_module(Reader *reader, const Record *record)
{
    ModuleHeader header;
    Cursor in = cursor_over(record->payload);
    cursor_header(&in, &header, sizeof header);
    ByteView placements = cursor_take(&in, header.unit_count * sizeof(Placement));
    ByteView build_id = cursor_take(&in, header.build_id_size);
    ByteView path = cursor_take(&in, header.path_size);
    if (in.failed)
        return false;
    ModuleEntry *module = g_new(ModuleEntry, 1);
    *module = (ModuleEntry){.public = {.path = text_of(path),
                                       .build_id = bytes_of(reader, build_id),
                                       .units = g_ptr_array_new()},
                            .record = record,
                            .size = header.size,
                            .extents = g_array_new(FALSE, FALSE, sizeof(Extent))};
    if (!place_units(reader, module, placements)) {
        free_module(module);
        return false;
    }
    g_ptr_array_add(reader->database->public.modules, module);
    g_hash_table_insert(reader->modules, (gpointer)&record->key, module);
    return true;
}

static bool is_well_formed(ByteView words)
{
    SparseCursor cursor = sparse_first(words);
    while (cursor.index != SPARSE_END)
        sparse_advance(&cursor);
    return !cursor.malformed;
}

static bool read_baseline(Reader *reader, const Record *record)
{
    if (!is_well_formed(record->payload))
        return false;
    g_hash_table_insert(reader->baselines, (gpointer)&record->check, (gpointer)&record->payload);
    return true;
}

static bool part_from_slot(Reader *reader, const Record *record, Part *part)
{
    Scratch words = {0};
    part->header = record->slot->part;
    bool encoded = slot_encode(&words, &part->header, record->payload);
    part->words = (ByteView){database_keep(reader->database, words.bytes, words.size), words.size};
    scratch_free(&words);
    return encoded;
}

static bool part_from_record(const Reader *reader, const Record *record, Part *part)
{
    Cursor in = cursor_over(record->payload);
    cursor_header(&in, &part->header, sizeof part->header);
    part->words = cursor_take(&in, in.left);
    if (in.failed || !is_well_formed(part->words))
        return false;
    const ByteView *baseline = g_hash_table_lookup(reader->baselines, &part->header.baseline);
    if (baseline)
        part->baseline = *baseline;
    return baseline || !part->header.baseline;
}

/* A part that cannot be used gets no warning of its own; its run does. */
static bool read_part(Reader *reader, const Record *record)
{
    Part part = {.decoded = &reader->database->decoded};
    if (!(record->slot ? part_from_slot(reader, record, &part)
                       : part_from_record(reader, record, &part)))
        return true;
    part.module = g_hash_table_lookup(reader->modules, &part.header.module);
    if (!part.module && part.header.kind == PART_COUNTS)
        return true;
    GArray *parts = g_hash_table_lookup(reader->parts, &record->key);
    if (!parts) {
        parts = g_array_new(FALSE, FALSE, sizeof part);
        g_hash_table_insert(reader->parts, (gpointer)&record->key, parts);
    }
    g_array_append_val(parts, part);
    return true;
}

static int compare_parts(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Part *)a)->header.index, ((const Part *)b)->header.index);
}

/* Leaves one part for each index below `count`; false if one is missing. */
static bool complete_parts(GArray *parts, uint32_t count)
{
    g_array_sort(parts, compare_parts);
    guint kept = 0;
    for (guint i = 0; i < parts->len && kept < count; i++)
        if (g_array_index(parts, Part, i).header.index == kept)
            g_array_index(parts, Part, kept++) = g_array_index(parts, Part, i);
    g_array_set_size(parts, kept);
    return kept == count;
}

static void free_run(gpointer data)
{
    RunEntry *run = data;
    g_free(run->public.test);
    g_free(run->public.outer);
    g_free(run->public.program);
    g_ptr_array_unref(run->public.modules);
    g_array_unref(run->parts);
    g_free(run);
}

static void describe_run(const Reader *reader, RunEntry *entry)
{
    const RunHeader *header = &entry->header;
    Run *run = &entry->public;
    memcpy(run->id, &entry->record->key, sizeof run->id);
    memcpy(run->command, &header->command, sizeof run->command);
    bool among_tests = header->marks & (MARK_INNER | MARK_OUTSIDE);
    memcpy(run->process, among_tests ? process_of(entry->record, header) : &entry->record->key,
           sizeof run->process);
    run->generation = header->generation;
    run->is_inner = header->marks & MARK_INNER && run->test;
    run->is_outside = header->marks & MARK_OUTSIDE && !run->is_inner;
    run->verdict = header->verdict <= VERDICT_SKIPPED ? header->verdict : VERDICT_NONE;
    run->pid = header->pid;
    run->start_ns = header->start_ns;
    run->duration_ns = header->duration_ns;
    run->state = run_state(header, entry->record->held);
    run->signal = (int)header->signal;
    run->fault_module = g_hash_table_lookup(reader->modules, &header->fault_module);
    run->fault_address = run->fault_module ? header->fault_address : 0;
    run->is_driven = header->marks & MARK_DRIVEN;
    run->threaded = header->marks & (MARK_THREADED | MARK_UNWATCHED);
    run->crowded = run->threaded && !(header->marks & MARK_APART);
    run->shared = header->marks & MARK_SHARED;
    run->modules = g_ptr_array_new();
    for (guint i = 0; i < entry->parts->len; i++) {
        const ModuleEntry *module = g_array_index(entry->parts, Part, i).module;
        if (module && !holds_links(module) && !g_ptr_array_find(run->modules, module, NULL))
            g_ptr_array_add(run->modules, (gpointer)module);
    }
}

bool read_run_payload(ByteView bytes, RunPayload *payload)
{
    Cursor in = cursor_over(bytes);
    cursor_header(&in, &payload->header, sizeof payload->header);
    payload->program = cursor_take(&in, payload->header.program_size);
    payload->test = cursor_take(&in, payload->header.test_size);
    payload->outer = cursor_take(&in, payload->header.outer_size);
    return !in.failed;
}

/* A run with no part never came to count, but a test may have a verdict all the same. */
static void add_run(Reader *reader, const Record *record, GArray *parts)
{
    RunPayload payload;
    const RunHeader *header = &payload.header;
    if (!read_run_payload(record->payload, &payload) ||
        (parts->len == 0 && !(header->marks & MARK_INNER && header->verdict)))
        return;
    RunEntry *run = g_new(RunEntry, 1);
    *run = (RunEntry){.public = {.test = payload.test.size ? text_of(payload.test) : NULL,
                                 .outer = payload.outer.size ? text_of(payload.outer) : NULL,
                                 .program = text_of(payload.program)},
                      .record = record,
                      .header = *header,
                      .parts = g_array_ref(parts)};
    describe_run(reader, run);
    g_ptr_array_add(reader->database->public.runs, run);
}

static bool add_cuts(Reader *reader, const Record *record, const GArray *parts,
                     const GPtrArray *boundaries)
{
    g_autoptr(GArray) cuts = cut_process(reader->database, record, parts, boundaries);
    for (guint i = 0; cuts && i < cuts->len; i++)
        add_run(reader, g_array_index(cuts, Cut, i).record, g_array_index(cuts, Cut, i).parts);
    return cuts != NULL;
}

static bool read_run(Reader *reader, const Record *record)
{
    RunPayload payload;
    if (!read_run_payload(record->payload, &payload))
        return false;
    if (payload.header.pid == 0)
        return true; /* in version 1: the fork that it was made for never came about */
    GArray *found = g_hash_table_lookup(reader->parts, &record->key);
    g_autoptr(GArray) parts = found ? g_array_ref(found) : g_array_new(FALSE, FALSE, sizeof(Part));
    const GPtrArray *boundaries = g_hash_table_lookup(reader->boundaries, &record->key);
    bool is_whole = complete_parts(parts, payload.header.part_count);
    if (is_whole && (boundaries || payload.header.last_boundary))
        is_whole = boundaries && add_cuts(reader, record, parts, boundaries);
    else if (is_whole)
        add_run(reader, record, parts);
    if (is_whole)
        g_hash_table_add(reader->runs, (gpointer)&record->key);
    reader->incomplete_runs += !is_whole;
    return true;
}

char *id_to_text(const uint8_t id[16])
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < sizeof(Key); i++)
        g_string_append_printf(text, "%02x", id[i]);
    return g_string_free(text, FALSE);
}

static void free_command(gpointer data)
{
    Command *command = data;
    g_free(command->test);
    g_free(command->directory);
    g_free(command->input_path);
    g_clear_pointer(&command->output, g_bytes_unref);
    g_strfreev(command->arguments);
    g_strfreev(command->kept);
    g_free(command);
}

/* NULL if no NUL is left. */
static char *take_string(Cursor *in)
{
    const uint8_t *end = memchr(in->next, '\0', in->left);
    return end ? text_of(cursor_take(in, end - in->next + 1)) : NULL;
}

static char **take_strings(Cursor in)
{
    GPtrArray *strings = g_ptr_array_new();
    for (char *string; (string = take_string(&in));)
        g_ptr_array_add(strings, string);
    g_ptr_array_add(strings, NULL);
    return (char **)g_ptr_array_free(strings, FALSE);
}

static void describe_setting(const Reader *reader, Command *command, const CommandHeader *header,
                             ByteView payload)
{
    ByteView path = {payload.bytes + header->header_size - header->input_size, header->input_size};
    ByteView output = {path.bytes - header->output_size, header->output_size};
    command->timeout = (double)MAX(header->timeout_ns, 0) / 1e9;
    command->names_tests = header->options & OPTION_NAMES_TESTS;
    command->keeps_output = header->options & OPTION_KEEPS_OUTPUT;
    command->is_prepared = header->options & OPTION_IS_PREPARED;
    command->adds = header->options & OPTION_ADDS;
    command->is_judged = header->options & OPTION_IS_JUDGED;
    command->kept =
        take_strings((Cursor){output.bytes - header->kept_size, .left = header->kept_size});
    command->input = MIN(header->input, INPUT_STREAM);
    command->input_offset = header->input_offset;
    if (command->input == INPUT_FILE)
        command->input_path = text_of(path);
    if (command->keeps_output)
        command->output = bytes_of(reader, output);
}

/* A command without an end is incomplete, unless it can be seen to be running. */
static void describe_end(const Reader *reader, CommandEntry *entry, const CommandHeader *header)
{
    Command *command = &entry->public;
    entry->is_open = header->options & OPTION_IS_OPEN;
    command->is_running =
        entry->is_open && lifeline_state(header->lifeline, reader->database->observer,
                                         header->start_ns) == LIFE_GOES_ON;
    Problem loss =
        !header->loss && entry->is_open && !command->is_running ? PROBLEM_KILLED : header->loss;
    command->loss = loss ? problem_text(loss) : NULL;
}

static CommandHeader take_command_header(Cursor *in)
{
    CommandHeader header = {0};
    Cursor more = cursor_header(in, &header, offsetof(CommandHeader, lifeline));
    if (header.options & OPTION_IS_OPEN)
        cursor_copy(&more, &header.lifeline, sizeof header.lifeline);
    cursor_require(in, (uint64_t)header.input_size + header.output_size + header.kept_size <=
                           more.left);
    return header;
}

static bool read_command(Reader *reader, const Record *record)
{
    Cursor in = cursor_over(record->payload);
    CommandHeader header = take_command_header(&in);
    g_autofree char *test = take_string(&in);
    g_autofree char *directory = take_string(&in);
    if (!directory || in.left == 0 || in.next[in.left - 1] != '\0')
        return false;

    CommandEntry *command = g_new(CommandEntry, 1);
    *command = (CommandEntry){.public = {.test = *test ? g_steal_pointer(&test) : NULL,
                                         .arguments = take_strings(in),
                                         .directory = g_steal_pointer(&directory),
                                         .start_ns = header.start_ns,
                                         .duration_ns = header.duration_ns,
                                         .exit_status = header.exit_status,
                                         .signal = (int)header.signal,
                                         .timed_out = header.timed_out},
                              .record = record};
    describe_setting(reader, &command->public, &header, record->payload);
    describe_end(reader, command, &header);
    memcpy(command->public.id, &record->key, sizeof command->public.id);
    g_ptr_array_add(reader->database->public.commands, command);
    g_hash_table_insert(reader->commands, (gpointer)&record->key, command);
    return true;
}

/* The record of a command's end takes the place of that of its start. One that is
 * of no use gets its warning in the second pass. */
static bool read_ended_command(Reader *reader, const Record *record)
{
    Cursor in = cursor_over(record->payload);
    if (!(take_command_header(&in).options & OPTION_IS_OPEN))
        read_command(reader, record);
    return true;
}

/* Reads the records of one kind, but for those whose key is in `known`, which may be NULL. */
static void read_kind(Reader *reader, RecordKind kind, GHashTable *known,
                      bool (*read_one)(Reader *, const Record *), const char *name)
{
    GArray *records = reader->database->records;
    EACH_ELEMENT (const Record, record, records) {
        if (record->kind != kind || (known && g_hash_table_contains(known, &record->key)))
            continue;
        if (!read_one(reader, record))
            database_warn(reader->database, "damaged: cannot use the %s at byte %" PRIu64, name,
                          record->offset);
    }
}

static void read_records(DatabaseEntry *database)
{
    g_autoptr(GHashTable) units = key_table_new(NULL);
    g_autoptr(GHashTable) modules = key_table_new(NULL);
    g_autoptr(GHashTable) runs = key_table_new(NULL);
    g_autoptr(GHashTable) commands = key_table_new(NULL);
    g_autoptr(GHashTable) baselines = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) parts = key_table_new((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) boundaries = key_table_new((GDestroyNotify)g_ptr_array_unref);
    EACH_ELEMENT (Record, record, database->boundaries)
        g_ptr_array_add(group_at(boundaries, &record->key), record);
    Reader reader = {database, units, modules, runs, commands, baselines, parts, boundaries, 0};
    read_kind(&reader, RECORD_UNIT, units, read_unit, "unit");
    read_kind(&reader, RECORD_MODULE, modules, read_module, "module");
    read_kind(&reader, RECORD_BASELINE, NULL, read_baseline, "baseline");
    read_kind(&reader, RECORD_PART, NULL, read_part, "part");
    read_kind(&reader, RECORD_RUN, runs, read_run, "run");
    mark_relatives_as_outside(database);
    read_kind(&reader, RECORD_COMMAND, commands, read_ended_command, "command");
    read_kind(&reader, RECORD_COMMAND, commands, read_command, "command");
    assign_losses(database);
    read_contexts(&database->public, units, commands);
    if (reader.incomplete_runs > 0)
        database_warn(database, "left out %u %s whose counts or tables are damaged or missing",
                      reader.incomplete_runs, reader.incomplete_runs == 1 ? "run" : "runs");
}

Database *database_read_fd(const char *path, int fd, GError **error)
{
    DatabaseEntry *database = g_new(DatabaseEntry, 1);
    *database =
        (DatabaseEntry){.public = {.path = g_strdup(path),
                                   .units = g_ptr_array_new_with_free_func(stored_unit_free),
                                   .modules = g_ptr_array_new_with_free_func(free_module),
                                   .runs = g_ptr_array_new_with_free_func(free_run),
                                   .commands = g_ptr_array_new_with_free_func(free_command),
                                   .warnings = g_ptr_array_new_with_free_func(g_free),
                                   .losses = g_ptr_array_new()},
                        .records = g_array_new(FALSE, FALSE, sizeof(Record)),
                        .boundaries = g_array_new(FALSE, FALSE, sizeof(Record)),
                        .memory = g_ptr_array_new_with_free_func(g_free),
                        .details = key_table_new(NULL),
                        .observer = lifeline_observer()};
    database->public.contexts = g_ptr_array_new_with_free_func(g_free);
    database->public.descents = g_ptr_array_new_with_free_func(g_free);
    database->public.compiled = g_ptr_array_new_with_free_func(compiled_file_free);
    if (!database_scan(database, fd, error)) {
        database_free(&database->public);
        return NULL;
    }
    read_records(database);
    redact_test_names(&database->public);
    return &database->public;
}

Database *database_read(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0) {
        database_fail(error, path, errno);
        return NULL;
    }
    Database *database = database_read_fd(path, fd, error);
    close(fd);
    return database;
}

void database_free(Database *database)
{
    if (!database)
        return;
    DatabaseEntry *entry = (DatabaseEntry *)database;
    g_ptr_array_unref(database->contexts);
    g_ptr_array_unref(database->compiled);
    g_ptr_array_unref(database->descents);
    g_ptr_array_unref(database->runs);
    g_ptr_array_unref(database->commands);
    g_ptr_array_unref(database->modules);
    g_ptr_array_unref(database->units);
    g_ptr_array_unref(database->warnings);
    g_ptr_array_unref(database->losses);
    g_ptr_array_unref(entry->memory);
    g_hash_table_unref(entry->details);
    for (guint i = 0; i < KEPT_BASELINES; i++)
        g_free(entry->decoded.words[i]);
    g_array_unref(entry->records);
    g_array_unref(entry->boundaries);
    g_bytes_unref(entry->file);
    g_free(database->path);
    g_free(entry);
}
