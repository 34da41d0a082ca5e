/* Ports and connections from what each function and variable names. A port has its symbol's name.
 *
 *     A calls f of B, takes its address, or reads the constant f     A.f -> B.f
 *     A writes the variable v of B                                   A.v -> B.v
 *     A reads it                                                     B.v -> A.v
 *
 * So that a flow can begin and end at any border, what a component exports is both an input and an
 * output (its result, or its value), and what it takes from other code is a port too.
 */
#include <string.h>

#include "tools/base/text.h"
#include "tools/systemtest/flow/notes.h"

char *port_name_of(const char *name)
{
    const char *at = strrchr(name, ')');
    for (int depth = 0; at && at > name; at--)
        if ((depth += (*at == ')') - (*at == '(')) == 0)
            return text_to_line(name, at - name);
    return text_to_line(name, -1);
}

/* Constructors are called through aliases. */
static const Entity *behind_alias(const Entity *entity)
{
    const Definition *definition = entity->definition;
    if (entity->function || definition->symbol->traits & SYMBOL_DATA ||
        definition->names.count != 1)
        return entity;
    const Symbol *symbol = name_at(entity->unit->code, definition->names, 0);
    const Entity *named = g_hash_table_lookup(entity->unit->defined, &symbol->identity);
    bool is_alias = named && named->function && g_str_has_prefix(definition->symbol->name, "__") &&
                    strchr(definition->symbol->name, ' ');
    return is_alias ? named : entity;
}

static char *port_name(const Entity *entity)
{
    return port_name_of(entity->function ? entity->function->name
                                         : entity->definition->symbol->name);
}

static void connect_mention(Architecture *architecture, Mention mention, Component *from,
                            Component *to, ConnectionKind kind)
{
    Pool *pool = architecture->pool;
    g_autofree char *name = port_name(mention.target);
    Connection *connection = add_connection(architecture, add_port(pool, from, PORT_OUT, name),
                                            add_port(pool, to, PORT_IN, name), kind);
    if (!connection->mentions)
        connection->mentions = pool_array(pool, sizeof(Mention));
    g_array_append_val(connection->mentions, mention);
    if (kind == CONNECTION_CALL)
        connection->kind = kind;
}

static void add_mention(Architecture *architecture, Mention mention)
{
    Component *user = mention.user->owner, *owner = mention.target->owner;
    if (user == owner || (user->kind == COMPONENT_OUTSIDE && owner->kind == COMPONENT_OUTSIDE))
        return;
    unsigned traits = mention.target->definition->symbol->traits;
    uint64_t calls = 0;
    if (!(traits & SYMBOL_WRITABLE)) {
        ConnectionKind kind = traits & SYMBOL_DATA ? CONNECTION_CONSTANT
                              : count_calls(&mention, mention.user->function, &calls)
                                  ? CONNECTION_CALL
                                  : CONNECTION_REFERENCE;
        connect_mention(architecture, mention, user, owner, kind);
        return;
    }
    if (may_access(&mention, PART_USES))
        connect_mention(architecture, mention, owner, user, CONNECTION_VARIABLE);
    mention.part = PART_DEFS;
    if (may_access(&mention, PART_DEFS))
        connect_mention(architecture, mention, user, owner, CONNECTION_VARIABLE);
}

static void add_spare_ports(Pool *pool, Component *component, const char *name, bool has_input)
{
    if (component->kind != COMPONENT_DERIVED)
        return;
    add_port(pool, component, PORT_OUT, name);
    if (has_input)
        add_port(pool, component, PORT_IN, name);
}

static void derive_entity(Architecture *architecture, const NotedProgram *program,
                          const Entity *user)
{
    const Definition *definition = user->definition;
    if (definition->traits & CODE_EXPORTED) {
        g_autofree char *name = port_name(behind_alias(user));
        add_spare_ports(architecture->pool, user->owner, name, true);
    }
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    for (guint i = 0; i < definition->names.count; i++) {
        const Symbol *symbol = name_at(user->unit->code, definition->names, i);
        g_ptr_array_set_size(targets, 0);
        notes_resolve(architecture->notes, program, user->unit, symbol, targets);
        for (guint j = 0; j < targets->len; j++)
            add_mention(architecture,
                        (Mention){user, behind_alias(targets->pdata[j]), symbol, PART_USES});
        if (targets->len == 0) {
            g_autofree char *name = text_to_line(symbol->name, -1);
            add_spare_ports(architecture->pool, user->owner, name,
                            symbol->traits & SYMBOL_WRITABLE);
        }
    }
}

static int compare_ports(const void *a, const void *b)
{
    return strcmp((*(Port *const *)a)->name, (*(Port *const *)b)->name);
}

static int compare_connections(const void *a, const void *b)
{
    return strcmp((*(Connection *const *)a)->label, (*(Connection *const *)b)->label);
}

/* The order of linking has no say in any result. */
static void sort_ports(GPtrArray *ports)
{
    g_ptr_array_sort(ports, compare_ports);
    for (guint i = 0; i < ports->len; i++)
        g_ptr_array_sort(((Port *)ports->pdata[i])->connections, compare_connections);
}

bool derive_components(Architecture *architecture, const Yaml *programs, GError **error)
{
    architecture->notes = notes_read(architecture, programs, error);
    if (!architecture->notes || !assign_owners(architecture, error))
        return false;
    EACH (const NotedProgram, program, architecture->notes->programs) {
        EACH (const NotedUnit, unit, program->units)
            for (guint k = 0; k < unit->code->definitions->len; k++)
                derive_entity(architecture, program, &unit->entities[k]);
    }
    EACH (Component, component, architecture->components)
        for (Direction side = PORT_IN; side <= PORT_OUT; side++)
            if (component->kind != COMPONENT_DECLARED)
                sort_ports(component->ports[side]);
    g_ptr_array_sort(architecture->connections, compare_connections);
    return true;
}
