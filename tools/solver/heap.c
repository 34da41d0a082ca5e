/* The memory of a simulated run. Pointers that come from different choices never overlap, as when a
 * test passes an object of its own for each. */
#include "tools/solver/arithmetic.h"
#include "tools/solver/simulator.h"

enum {
    MOST_ENTRIES = 96,
    MOST_INPUTS = 10, /* beside the parameters; nobody would set more by hand */
    MOST_ELEMENTS = 4096
};

typedef struct {
    int source;
    guint64 position, size; /* in bits; a size of 0 reaches anywhere */
    guint bits;             /* of the value, or 0 if that is unknown */
    Datum value;
    bool is_stale; /* a call may have changed it since */
} Entry;

GArray *heap_new(void)
{
    return g_array_new(false, false, sizeof(Entry));
}

static Entry place_of(const IrInstruction *access, Datum base)
{
    Datum object =
        access->object < 0 ? (Datum){.source = base.source} : object_address(access->object);
    return (Entry){object.source, (object.bits + base.bits) * 8 + (guint64)access->offset,
                   .size = (guint64)access->size};
}

static bool overlaps(const Entry *a, const Entry *b)
{
    return a->source == b->source && (!a->size || !b->size || a->position - b->position < b->size ||
                                      b->position - a->position < a->size);
}

static unsigned traits_of(const Simulator *simulator, int source)
{
    return source < NO_SOURCE ? OBJECT(simulator->body, -2 - source)->traits : 0;
}

/* Such an object stays an input past a call, so an entry has to say when it is none. */
static bool is_passed_by_value(const Simulator *simulator, int source)
{
    return (traits_of(simulator, source) & (IR_PRIVATE | IR_INPUT)) == (IR_PRIVATE | IR_INPUT);
}

void heap_clobber(Simulator *simulator)
{
    EACH_ELEMENT (Entry, entry, simulator->heap)
        entry->is_stale = !(traits_of(simulator, entry->source) & IR_PRIVATE);
    simulator->is_clobbered = true;
}

static void forget_oldest_stale(GArray *heap)
{
    EACH_ELEMENT (const Entry, entry, heap)
        if (entry->is_stale) {
            g_array_remove_index(heap, entry_index);
            return;
        }
}

/* Past the limit all is forgotten, and no later load is an input. */
static void remember(Simulator *simulator, Entry entry)
{
    if (simulator->heap->len >= MOST_ENTRIES)
        forget_oldest_stale(simulator->heap);
    if (simulator->heap->len >= MOST_ENTRIES) {
        simulator->heap->len = 0;
        simulator->is_clobbered = true;
        for (int object = 0; object < (int)simulator->body->objects->len; object++)
            if (is_passed_by_value(simulator, -2 - object))
                g_array_append_vals(simulator->heap, &(Entry){.source = -2 - object}, 1);
    }
    g_array_append_val(simulator->heap, entry);
}

/* Makes the choice an input if a test could name the place, and nothing has changed it. */
static bool name_input(const Simulator *simulator, const IrInstruction *load, Datum base,
                       Choice *choice)
{
    unsigned traits = load->object < 0 ? 0 : OBJECT(simulator->body, load->object)->traits;
    if (!base.is_exact || *load->member == '?' ||
        (simulator->is_clobbered && !(traits & IR_PRIVATE)))
        return false;
    if (load->object >= 0)
        return traits & IR_INPUT && base.bits == 0;
    if (base.source < 0)
        return false;
    const Choice *pointer = &g_array_index(simulator->trace.choices, Choice, base.source);
    guint64 distance = base.bits - pointer->value, bytes = MAX(load->size / 8, 1);
    choice->parent = base.source;
    choice->index = (int)(distance / bytes % MOST_ELEMENTS);
    return pointer->is_input && ir_is_pointer(pointer->type) &&
           distance == (guint64)choice->index * bytes && (distance == 0 || !*load->member);
}

Datum heap_load(Simulator *simulator, const IrInstruction *load, Datum base)
{
    Entry wanted = place_of(load, base);
    IrType type = load->target.type;
    const Entry *found = NULL;
    for (guint i = simulator->heap->len; i-- > 0 && !found;)
        if (overlaps(&g_array_index(simulator->heap, Entry, i), &wanted))
            found = &g_array_index(simulator->heap, Entry, i);
    bool is_same = found && found->position == wanted.position && found->size == wanted.size &&
                   found->bits == type.bits;
    if (is_same && !found->is_stale)
        return (Datum){fit(type, found->value.bits), found->value.source,
                       found->value.is_exact && base.is_exact};
    wanted.bits = type.bits;
    wanted.value = choose(simulator, load, type, is_same ? &found->value.bits : NULL);
    Choice *choice = &g_array_index(simulator->trace.choices, Choice, wanted.value.source);
    wanted.value.is_exact = choice->is_input =
        !found && simulator->input_count < MOST_INPUTS && name_input(simulator, load, base, choice);
    simulator->input_count += choice->is_input;
    simulator->has_members |= choice->is_input && load->object < 0;
    if (is_same && ir_is_pointer(type) && wanted.value.bits == found->value.bits)
        wanted.value.source = found->value.source;
    if (is_same)
        g_array_remove_index(simulator->heap,
                             (guint)(found - (const Entry *)simulator->heap->data));
    remember(simulator, wanted);
    return wanted.value;
}

/* In the program, a store whose place does not follow from the inputs may have gone elsewhere. */
void heap_store(Simulator *simulator, const IrInstruction *store, Datum base, Datum value,
                guint bits)
{
    Entry entry = place_of(store, base);
    if (!base.is_exact) {
        simulator->is_clobbered = true;
        EACH_ELEMENT (Entry, other, simulator->heap)
            other->value.is_exact &=
                other->source != entry.source &&
                (store->object >= 0 || traits_of(simulator, other->source) & IR_PRIVATE);
        if (is_passed_by_value(simulator, entry.source))
            remember(simulator, (Entry){.source = entry.source});
    }
    entry.bits = bits;
    entry.value = value;
    entry.value.is_exact &= base.is_exact;
    EACH_ELEMENT (const Entry, other, simulator->heap)
        if (other->source == entry.source && other->position == entry.position &&
            other->size == entry.size) {
            g_array_remove_index(simulator->heap, other_index);
            break;
        }
    remember(simulator, entry);
}
