/* The values and places of one function as IR; ir.cc has its statements and blocks. */
#ifndef BLKFLOW_GIMPLE_IR_VALUES_H
#define BLKFLOW_GIMPLE_IR_VALUES_H

#include "plugin/gcc/gimple.h"

extern "C" {
#include "plugin/core/ir.h"
}

class ValueTranslator
{
  public:
    explicit ValueTranslator(Ir *ir) : ir(ir)
    {
    }

    /* What the instructions that are added next come from. */
    const gimple *statement = nullptr;

    /* The result is good until the next is added. */
    IrInstruction &add(IrOpcode opcode, IrOperand left = {}, IrOperand right = {});

    /* Of any expression; unknown where it is not modelled. */
    IrOperand value(tree node);

    /* Of an operator whose result has this type. `right` may be null. */
    IrOperand operation(tree_code code, tree type, tree left, tree right);

    void assign(tree target, IrOperand source);
    void add_parameter(tree parameter);

    /* Gives the instructions that are kept their lines and members. */
    void add_names(const bool *kept);

  private:
    struct Origin {
        const gimple *statement;
        tree reference;
    };

    Ir *ir;
    hash_map<tree, int> variables, objects;
    std::vector<Origin> origins; /* by instruction */

    IrOperand variable(tree node);
    int object(tree base);
    IrOperand compute(IrOpcode opcode, IrType type, IrOperand left, IrOperand right = {});
    void check_indexes(tree reference);
    bool find_place(tree reference, IrInstruction *place);
    IrOperand address(tree node);
    IrOperand load(tree reference);
    void store(tree reference, IrOperand source);
};

IrType ir_type(tree type);

/* The low bits of an INTEGER_CST, extended by its sign. */
int64_t ir_number(tree constant);

#endif
