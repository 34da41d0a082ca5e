/* A later build may never have been loaded, so the places of its arrays are made up here: each
 * unit's counters, then its flags. Builds are told apart by their units alone (stale.h). */
#include "tools/data/database/revise.h"

#include <errno.h>
#include <string.h>

#include "tools/data/database/rewrite.h"
#include "tools/data/database/stale.h"

typedef struct {
    const Revision *revision;
    GHashTable *keys; /* from each successor that has been written to its Key */
    int64_t now_ns;
} Reviser;

static Placement place_next(const StoredUnit *unit, uint64_t *size)
{
    Placement placement = {.counters = *size,
                           .flags = *size + (uint64_t)unit->header.counter_count * WORD};
    *size = round_up(placement.flags + unit->header.flag_count, WORD);
    return placement;
}

static Key put_module(Rewrite *rewrite, const Module *module)
{
    ModuleHeader header = {sizeof header, module->units->len, g_bytes_get_size(module->build_id),
                           strlen(module->path), 0};
    g_autoptr(GByteArray) bytes = g_byte_array_set_size(g_byte_array_new(), sizeof header);
    for (guint i = 0; i < module->units->len; i++) {
        Placement placement = place_next(module->units->pdata[i], &header.size);
        if (!rewrite->problem)
            rewrite->problem =
                store_put_unit(&rewrite->store, module->units->pdata[i], &placement.unit);
        g_byte_array_append(bytes, (const guint8 *)&placement, sizeof placement);
    }
    if (header.build_id_size > 0)
        g_byte_array_append(bytes, g_bytes_get_data(module->build_id, NULL), header.build_id_size);
    g_byte_array_append(bytes, (const guint8 *)module->path, header.path_size);
    memcpy(bytes->data, &header, sizeof header);
    Record record = {RECORD_MODULE, key_of(bytes->data, bytes->len),
                     .payload = {bytes->data, bytes->len}};
    if (!store_has(&rewrite->store, RECORD_MODULE, record.key))
        rewrite_record(rewrite, &record);
    return record.key;
}

typedef struct {
    uint64_t *words;
    uint64_t size;
    Counts *counts; /* by unit */
} Pages;

static Pages pages_new(const Module *module)
{
    Pages pages = {.counts = g_new(Counts, module->units->len)};
    for (guint i = 0; i < module->units->len; i++)
        place_next(module->units->pdata[i], &pages.size);
    pages.words = g_malloc0(pages.size + WORD);
    uint64_t size = 0;
    for (guint i = 0; i < module->units->len; i++) {
        Placement placement = place_next(module->units->pdata[i], &size);
        pages.counts[i] = (Counts){pages.words + placement.counters / WORD,
                                   (uint8_t *)pages.words + placement.flags};
    }
    return pages;
}

static void pages_clear(Pages *pages)
{
    g_free(pages->words);
    g_free(pages->counts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pages, pages_clear)

static const Counts *counts_in(const Module *module G_GNUC_UNUSED, void *pages)
{
    return ((Pages *)pages)->counts;
}

static void move_part(Rewrite *rewrite, Reviser *reviser, const RunEntry *run, const Part *part,
                      const Module *next)
{
    const Module *old = &part->module->public;
    g_auto(Pages) from = pages_new(old);
    g_auto(Pages) to = pages_new(next);
    g_autoptr(GArray) parts = g_array_append_vals(g_array_new(false, false, sizeof *part), part, 1);
    run_add_counts(&(RunEntry){.parts = parts}.public, counts_in, &from);
    reviser->revision->convert(old, from.counts, to.counts, reviser->revision->data);

    if (!g_hash_table_contains(reviser->keys, next)) {
        Key key = put_module(rewrite, next);
        g_hash_table_insert(reviser->keys, (void *)next, g_memdup2(&key, sizeof key));
    }
    Part moved = {.header = part->header};
    moved.header.module = *(Key *)g_hash_table_lookup(reviser->keys, next);
    moved.header.loaded_ns = reviser->now_ns;
    Scratch words = {0};
    if (!sparse_encode(&words, to.words, to.size / WORD))
        rewrite->problem = ENOMEM;
    moved.words = (ByteView){words.bytes, words.size};
    rewrite_part(rewrite, run->record->key, &moved);
    scratch_free(&words);
}

/* Once its run has ended, nothing looks for a link by its place in the table. */
static void move_links(Rewrite *rewrite, const Revision *revision, const RunEntry *run, Part part)
{
    Scratch words = {0};
    SparseWriter writer = {.out = &words};
    for (SparsePair pair = sparse_pair(part.words, part.baseline); sparse_pair_next(&pair);) {
        uint64_t word =
            pair.value ? revision->convert_link(&run->public, pair.value, revision->data) : 0;
        if (word && !sparse_put(&writer, pair.index, word))
            rewrite->problem = ENOMEM;
    }
    part.words = view_of(&words);
    part.baseline = (ByteView){0};
    rewrite_part(rewrite, run->record->key, &part);
    scratch_free(&words);
}

/* Gives their number. */
static uint32_t put_parts(Rewrite *rewrite, Reviser *reviser, const RunEntry *run, bool moves)
{
    const Revision *revision = reviser->revision;
    uint32_t count = 0;
    for (guint i = 0; i < run->parts->len; i++) {
        Part part = g_array_index(run->parts, Part, i);
        if (moves && (part.header.kind != PART_COUNTS || is_link_cache(part.module)))
            continue;
        part.header.index = count++;
        part.header.first_stop = moves ? 0 : part.header.first_stop;
        if (moves && holds_links(part.module)) {
            move_links(rewrite, revision, run, part);
            continue;
        }
        const Module *next =
            moves ? revision->successor(&part.module->public, revision->data) : NULL;
        if (next)
            move_part(rewrite, reviser, run, &part, next);
        else
            rewrite_part(rewrite, run->record->key, &part);
    }
    return count;
}

static void put_revised(Rewrite *rewrite, Reviser *reviser, const RevisedRun *revised)
{
    const RunEntry *run = (const RunEntry *)revised->run;
    RunHeader header = run->header;
    ByteView texts = {run->record->payload.bytes + header.header_size,
                      run->record->payload.size - header.header_size};
    header.header_size = sizeof header;
    header.part_count = put_parts(rewrite, reviser, run, revised->moves);
    header.thread_count = revised->moves ? 0 : header.thread_count;
    header.generation++;
    memcpy(&header.process, revised->process, sizeof header.process);
    memcpy(&header.command, revised->command, sizeof header.command);
    if (!rewrite->problem)
        rewrite->problem = store_append(&rewrite->store, RECORD_RUN, run->record->key,
                                        (ByteView){(const uint8_t *)&header, sizeof header}, texts);
}

static char *subject_of(const Fact *fact)
{
    return g_strdup_printf("%d %p %s", fact->kind, (const void *)fact->scope, fact->text);
}

/* It depends on the files and variables of the donor's tests too. */
static void put_command(Rewrite *rewrite, const CommandEntry *command, const Command *donor)
{
    g_autoptr(GArray) facts = facts_of(&command->public);
    g_autoptr(GArray) more = donor ? facts_of(donor) : NULL;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (facts && more) {
        EACH_ELEMENT (const Fact, fact, facts)
            g_hash_table_add(known, subject_of(fact));
        EACH_ELEMENT (const Fact, fact, more)
            if (fact->kind <= FACT_ASKED && g_hash_table_add(known, subject_of(fact)))
                facts_copy(facts, fact);
    }
    rewrite_record(rewrite, command->record);
    rewrite_facts(rewrite, &command->public, facts);
}

static void fill(Rewrite *rewrite, void *data)
{
    Reviser *reviser = data;
    const Revision *revision = reviser->revision;
    g_autoptr(GHashTable) revised = key_table_new(NULL);
    EACH_ELEMENT (RevisedRun, run, revision->runs)
        g_hash_table_insert(revised, (void *)run->run->id, run);
    EACH (const RunEntry, run, rewrite->old->runs) {
        if (g_hash_table_contains(revised, run->public.id))
            put_revised(rewrite, reviser, g_hash_table_lookup(revised, run->public.id));
        else if (!g_hash_table_contains(revision->dropped, run->public.id))
            rewrite_run(rewrite, run);
    }
    EACH (const CommandEntry, command, rewrite->old->commands)
        if (!g_hash_table_contains(revision->dropped, command->public.id))
            put_command(rewrite, command,
                        g_hash_table_lookup(revision->donors, command->public.id));
    EACH (const Context, old, rewrite->old->contexts) {
        Context context = *old;
        const uint8_t *heir = g_hash_table_lookup(revision->heirs, &context.header.outer);
        if (heir)
            memcpy(&context.header.outer, heir, sizeof context.header.outer);
        if (!g_hash_table_contains(revision->dropped, context.command))
            rewrite_context(rewrite, &context);
    }
    g_autoptr(GPtrArray) databases = g_ptr_array_new();
    g_ptr_array_add(databases, rewrite->old);
    g_autoptr(RunSet) set = run_set_new(databases);
    g_autoptr(GPtrArray) files = g_ptr_array_copy(revision->compiled, NULL, NULL);
    g_ptr_array_set_free_func(files, NULL);
    EACH (CompiledFile, file, set->compiled)
        if (!g_hash_table_contains(revision->dropped, &file->key))
            g_ptr_array_add(files, file);
    rewrite_compiled(rewrite, files);
    rewrite_unknown_records(rewrite, databases);
}

bool database_revise(const char *path, const Revision *revision, GError **error)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Reviser reviser = {revision, keys, sys_time_ns(CLOCK_REALTIME)};
    Rewrite rewrite;
    bool done = rewrite_begin(&rewrite, path, error) &&
                (rewrite.old ? rewrite_commit(&rewrite, fill, &reviser, error)
                             : database_fail(error, path, ENOENT));
    rewrite_end(&rewrite);
    return done;
}
