/* A backward slice of the IR from its branches, which takes no account of order. Most of a
 * function computes values that no branch depends on, and is left out of the table. */
#include <stdlib.h>

#include "plugin/core/ir.h"

typedef struct {
    Ir *ir;
    bool *kept;
    bool *needed;     /* by variable */
    int *first_write; /* by variable: 1 + an instruction, */
    int *next_write;  /* and by that the next */
    IntList stores;   /* in the order of their places */
    IntList pending;  /* instructions */
} Slicer;

static void keep(Slicer *slicer, int index)
{
    if (!slicer->kept[index])
        PUSH(slicer->ir->arena, slicer->pending, index);
    slicer->kept[index] = true;
}

static bool is_spared(const Slicer *slicer, IrOperand operand)
{
    return operand.kind == IR_UNKNOWN ||
           (operand.kind == IR_VARIABLE && !slicer->needed[operand.number]);
}

static void need(Slicer *slicer, IrOperand operand)
{
    if (operand.kind != IR_VARIABLE || slicer->needed[operand.number])
        return;
    slicer->needed[operand.number] = true;
    for (int at = slicer->first_write[operand.number]; at > 0; at = slicer->next_write[at - 1])
        keep(slicer, at - 1);
}

static int compare_places(const IrInstruction *a, const IrInstruction *b)
{
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->size > b->size) - (a->size < b->size);
}

static int compare_stores(const void *a, const void *b, void *data)
{
    const IrInstruction *instructions = data;
    return compare_places(&instructions[*(const int *)a], &instructions[*(const int *)b]);
}

/* Those whose value the load may get. */
static void keep_stores(Slicer *slicer, const IrInstruction *load)
{
    const IrInstruction *all = slicer->ir->instructions.at;
    const int *stores = slicer->stores.at;
    int low = 0;
    for (int high = slicer->stores.count; low < high;) {
        int middle = low + (high - low) / 2;
        if (compare_places(&all[stores[middle]], load) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < slicer->stores.count && !slicer->kept[stores[low]] &&
           compare_places(&all[stores[low]], load) == 0;
         low++)
        keep(slicer, stores[low]);
}

static void start(Slicer *slicer)
{
    Ir *ir = slicer->ir;
    for (int i = 0; i < ir->instructions.count; i++) {
        const IrInstruction *each = &ir->instructions.at[i];
        bool may_trap = (each->opcode == IR_DIVIDE || each->opcode == IR_REMAINDER) &&
                        each->right.kind != IR_CONSTANT;
        if (ir_has_target(each->opcode)) {
            slicer->next_write[i] = slicer->first_write[each->target.number];
            slicer->first_write[each->target.number] = i + 1;
        }
        if (each->opcode == IR_STORE)
            PUSH(ir->arena, slicer->stores, i);
        if (may_trap || each->opcode >= IR_INDEX)
            keep(slicer, i);
    }
    if (slicer->stores.count > 0)
        qsort_r(slicer->stores.at, (size_t)slicer->stores.count, sizeof(int), compare_stores,
                ir->instructions.at);
}

/* A parameter that is never assigned costs nothing to keep. */
static void weaken_store(const Slicer *slicer, IrInstruction *store)
{
    store->right = (IrOperand){0};
    if (store->left.kind == IR_VARIABLE && slicer->first_write[store->left.number] == 0)
        return;
    if (is_spared(slicer, store->left) && store->object == ABSENT)
        store->opcode = IR_CLOBBER;
    else if (is_spared(slicer, store->left))
        *store = (IrInstruction){.opcode = IR_STORE, .object = store->object};
}

/* Keeps what destroys the values that loads would get, and the uses of pointers that are tested. */
static void keep_effects(Slicer *slicer)
{
    Ir *ir = slicer->ir;
    bool *is_loaded = (bool *)arena_alloc(ir->arena, (size_t)ir->objects.count + 1) + 1;
    bool has_loads = false, is_clobbered = false;
    for (int i = 0; i < ir->instructions.count; i++)
        if (slicer->kept[i] && ir->instructions.at[i].opcode == IR_LOAD)
            has_loads = is_loaded[ir->instructions.at[i].object] = true;
    int64_t dereferenced = ABSENT;
    for (int i = 0; i < ir->instructions.count; i++) {
        IrInstruction *each = &ir->instructions.at[i];
        if (each->opcode == IR_STORE && !slicer->kept[i]) {
            weaken_store(slicer, each);
            slicer->kept[i] = each->object == ABSENT
                                  ? has_loads
                                  : is_loaded[each->object] ||
                                        (is_loaded[ABSENT] &&
                                         !(ir->objects.at[each->object].traits & IR_PRIVATE));
        }
        if (each->opcode == IR_CLOBBER)
            slicer->kept[i] = has_loads && !is_clobbered;
        if (each->opcode == IR_DEREFERENCE && !is_spared(slicer, each->left)) {
            slicer->kept[i] = each->left.number != dereferenced;
            dereferenced = each->left.number;
        }
        if (each->opcode >= IR_GOTO ||
            (ir_has_target(each->opcode) && each->target.number == dereferenced))
            dereferenced = ABSENT;
        if (slicer->kept[i] &&
            (ir_has_place(each->opcode) || each->opcode == IR_CLOBBER || each->opcode >= IR_GOTO))
            is_clobbered = each->opcode == IR_CLOBBER;
    }
}

const bool *slice_ir(Ir *ir)
{
    size_t instructions = (size_t)ir->instructions.count, variables = (size_t)ir->variables.count;
    Slicer slicer = {
        .ir = ir,
        .kept = arena_alloc(ir->arena, instructions),
        .needed = arena_alloc(ir->arena, variables),
        .first_write = arena_alloc(ir->arena, variables * sizeof(int)),
        .next_write = arena_alloc(ir->arena, instructions * sizeof(int)),
    };
    start(&slicer);
    while (slicer.pending.count > 0) {
        const IrInstruction *each = &ir->instructions.at[slicer.pending.at[--slicer.pending.count]];
        need(&slicer, each->left);
        need(&slicer, each->right);
        if (each->opcode == IR_LOAD)
            keep_stores(&slicer, each);
    }
    keep_effects(&slicer);
    return slicer.kept;
}
