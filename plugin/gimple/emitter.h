/* The statements that probes come down to. They call nothing, since an ifunc resolver runs before
 * its program is relocated. */
#ifndef BLKFLOW_GIMPLE_EMITTER_H
#define BLKFLOW_GIMPLE_EMITTER_H

#include "plugin/gcc/gimple.h"

/* A Hit (core/shares.h) whose state is a value in the code, or null. */
struct CodeHit {
    bool is_flag;
    int index;
    tree state;
};

class Emitter
{
  public:
    explicit Emitter(location_t location) : location(location)
    {
    }
    gimple_seq statements = nullptr;

    void add(gimple *statement);
    void add_volatile(gasm *statement);
    /* An empty asm, which needs `value` to have been computed unless that is null. */
    void add_barrier(tree value);
    void add_hit(const CodeHit &hit);
    /* The same in a function that is compiled at -O0. */
    void add_unoptimized_hit(const CodeHit &hit);
    tree compute(tree type, tree_code code, tree first, tree second = NULL_TREE);
    /* `state` may be null. */
    tree element(tree array, int index, tree state);

  private:
    location_t location;
    void add_asm(const std::string &text, tree memory);
    void store_one(tree memory);
    void increment(tree memory);
};

/* Whether probes are written in assembly. */
bool uses_asm();

/* Whether each is or follows a volatile asm, across which GCC's back end moves nothing. */
bool uses_barriers();

/* Whether threads share the flags. A store would then take the cache line from the others each
 * time, so only the first one is made. */
bool tests_before_storing();

tree new_value(tree type);

tree as_volatile(tree memory);

/* An entry for the inputs or outputs of an asm statement. */
tree asm_operand(const char *constraint, tree value);

#endif
