/* Reading the programs, and linking their symbols as the linker and the loader would. */
#include "tools/systemtest/flow/notes.h"

#include "tools/base/file_types.h"
#include "tools/data/units/unit.h"

GPtrArray *notes_functions(const Notes *notes, const StoredUnit *unit, Counts counts)
{
    return unit_read(unit, counts, NULL,
                     (UnitContext){notes->sources, notes->texts, .wants_layout = true});
}

static void *identity_of(const Entity *entity)
{
    return (void *)&entity->definition->symbol->identity;
}

/* NULL if it is damaged. */
static NotedUnit *read_unit(Pool *pool, Notes *notes, const StoredUnit *stored)
{
    NotedUnit *unit =
        POOL_MAKE(pool, NotedUnit, stored,
                  .code = pool_keep(pool, code_read(stored), (GDestroyNotify)code_free),
                  .functions = pool_keep(pool, notes_functions(notes, stored, (Counts){0}),
                                         (GDestroyNotify)g_ptr_array_unref),
                  .defined = pool_table(pool, g_int64_hash, g_int64_equal));
    g_ptr_array_add(notes->units, unit);
    if (!unit->code || !unit->functions)
        return NULL;
    unit->source = sources_intern(notes->sources, unit->code->source, 0);
    unit->entities = POOL_NEW(pool, Entity, unit->code->definitions->len);
    for (guint i = 0; i < unit->code->definitions->len; i++) {
        const Definition *definition = definition_at(unit->code, i);
        bool has_probes = definition->function < unit->functions->len;
        Entity *entity = &unit->entities[i];
        *entity =
            (Entity){unit, definition,
                     .function = has_probes ? unit->functions->pdata[definition->function] : NULL};
        g_hash_table_insert(unit->defined, identity_of(entity), entity);
    }
    return unit;
}

static bool is_strong(const Entity *entity)
{
    return entity && (entity->definition->traits & (CODE_EXPORTED | CODE_WEAK)) == CODE_EXPORTED;
}

static void link_unit(NotedProgram *program, NotedUnit *unit)
{
    g_ptr_array_add(program->units, unit);
    for (guint i = 0; i < unit->code->definitions->len; i++) {
        Entity *entity = &unit->entities[i];
        const Symbol *symbol = entity->definition->symbol;
        if (symbol->traits & SYMBOL_LOCAL)
            continue;
        const Entity *earlier = g_hash_table_lookup(program->defined, identity_of(entity));
        if (!earlier || (is_strong(entity) && !is_strong(earlier)))
            g_hash_table_insert(program->defined, identity_of(entity), entity);
        program->has_main |=
            entity->definition->traits & CODE_ROOT && g_str_equal(symbol->name, "main");
    }
}

static bool read_program(Pool *pool, Notes *notes, const char *path, const Yaml *name,
                         GHashTable *known, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !is_binary(path))
        return YAML_FAIL(error, name->place, "%s is not an executable, a library or an object file",
                         path);
    Binary *binary = pool_keep(pool, binary_read(path, &cause), (GDestroyNotify)binary_free);
    if (!binary)
        return YAML_FAIL(error, name->place, "%s", cause->message);
    g_ptr_array_add(notes->binaries, binary);
    if (binary->units->len == 0)
        return YAML_FAIL(error, name->place,
                         "%s holds no blkflow tables; compile it with 'blkflow cc'", path);
    NotedProgram *program = POOL_MAKE(pool, NotedProgram, pool_list(pool),
                                      .defined = pool_table(pool, g_int64_hash, g_int64_equal));
    g_ptr_array_add(notes->programs, program);
    EACH (StoredUnit, stored, binary->units) {
        NotedUnit *unit = g_hash_table_lookup(known, stored);
        if (!unit && !(unit = read_unit(pool, notes, stored)))
            return YAML_FAIL(error, name->place, "a table in %s is damaged; build it again", path);
        g_hash_table_insert(known, stored, unit);
        link_unit(program, unit);
    }
    return true;
}

Notes *notes_read(const Architecture *architecture, const Yaml *programs, GError **error)
{
    static const SourceOptions all;
    Pool *pool = architecture->pool;
    Notes *notes = POOL_MAKE(
        pool, Notes, pool_list(pool), pool_list(pool), pool_list(pool),
        pool_keep(pool, sources_new(&all), (GDestroyNotify)sources_free),
        pool_keep(pool, g_string_chunk_new(1 << 16), (GDestroyNotify)g_string_chunk_free));
    g_autoptr(GHashTable) known = unit_table_new(NULL);
    bool done =
        yaml_expect_texts(programs, "'programs'", error) &&
        (yaml_item_count(programs) > 0 || YAML_FAIL(error, programs->place, "'programs' is empty"));
    for (guint i = 0; done && i < yaml_item_count(programs); i++) {
        g_auto(GStrv) paths = architecture_glob(architecture, yaml_item(programs, i), error);
        done = paths != NULL;
        for (char **path = paths; done && *path; path++)
            done = read_program(pool, notes, *path, yaml_item(programs, i), known, error);
    }
    return done ? notes : NULL;
}

/* Of the copies of an inline function, each unit is taken to use its own. What a program lacks may
 * be in any library or object file, but two executables never share a process. */
void notes_resolve(const Notes *notes, const NotedProgram *program, const NotedUnit *unit,
                   const Symbol *symbol, GPtrArray *found)
{
    Entity *own = g_hash_table_lookup(unit->defined, &symbol->identity);
    Entity *linked = g_hash_table_lookup(program->defined, &symbol->identity);
    if (own && (symbol->traits & SYMBOL_LOCAL || is_strong(own) || !is_strong(linked))) {
        g_ptr_array_add(found, own);
        return;
    }
    if (symbol->traits & SYMBOL_LOCAL)
        return;
    if (linked)
        g_ptr_array_add(found, linked);
    for (guint i = 0; !linked && i < notes->programs->len; i++) {
        const NotedProgram *other = notes->programs->pdata[i];
        Entity *entity = g_hash_table_lookup(other->defined, &symbol->identity);
        if (entity && !(other->has_main && program->has_main))
            g_ptr_array_add(found, entity);
    }
}

const SourceFile *notes_find_other_build(const Notes *notes, const GPtrArray *counted)
{
    g_autoptr(GHashTable) known = unit_table_new(NULL);
    g_autoptr(GHashTable) sources = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const NotedUnit, unit, notes->units) {
        g_hash_table_add(known, (void *)unit->stored);
        g_hash_table_insert(sources, (void *)unit->code->source, (void *)unit->source);
    }
    const SourceFile *found = NULL;
    for (guint i = 0; !found && i < counted->len; i++) {
        const StoredUnit *unit = ((const CountedUnit *)counted->pdata[i])->unit;
        Code *code = g_hash_table_contains(known, unit) ? NULL : code_read(unit);
        found = code ? g_hash_table_lookup(sources, code->source) : NULL;
        g_clear_pointer(&code, code_free);
    }
    return found;
}
