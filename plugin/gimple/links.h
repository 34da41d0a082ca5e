/* Turns the probes of a function's calls (LinkOp, core/ends.h) into statements. */
#ifndef BLKFLOW_GIMPLE_LINKS_H
#define BLKFLOW_GIMPLE_LINKS_H

#include "plugin/gimple/emitter.h"

class LinkFiller
{
  public:
    explicit LinkFiller(const UnitFunction &function)
        : function(function), states(size_t(function.link_state_count))
    {
    }
    void add_probes(Emitter *out, int slot);

  private:
    const UnitFunction &function;
    std::vector<tree> states;
    std::vector<LinkOp> choices; /* of the next call */
    Emitter *out = nullptr;

    tree state(int index);
    tree read(int index);
    void set(int index, tree value);
    tree combine(tree_code code, tree word, tree other);
    void enter(const LinkOp &op);
    void take(const LinkOp &op);
    void call(const LinkOp &op);
    void leave(const LinkOp &op);
    void emit(const LinkOp &op);
};

/* What HOOK_LEAVE and HOOK_LENT know a function by. */
uint32_t name_digest(tree function);

#endif
