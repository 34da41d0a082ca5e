/* The probes of level=program on a function's accesses to memory. */
#ifndef BLKFLOW_GIMPLE_ACCESSES_H
#define BLKFLOW_GIMPLE_ACCESSES_H

#include "plugin/gimple/emitter.h"

/* False for the plugin's own functions, and at any other level. */
bool wants_access_probes(tree function);

class Accesses
{
  public:
    /* Takes the taps (slots/taps.h) out of the function, which is then as it would be without. */
    explicit Accesses(function *compiled);
    /* To be called before the slots are filled. */
    void add_probes();

  private:
    /* A tap, and the pointer that it was around. */
    struct Tapped {
        const Tap *tap;
        tree pointer;
    };
    using Taps = std::vector<Tapped>;

    /* The taps that lead to a statement's operands. */
    struct Marks {
        Taps own;            /* it is what is left of these */
        Taps stored, called; /* its target; a callee, or an argument that is a pointer */
        std::map<unsigned, Taps> loaded; /* by operand */
    };

    function *compiled;
    std::vector<basic_block> order; /* so a temporary is set before it is used */
    std::map<tree, Taps> pointers;  /* the temporaries that come from taps */
    std::map<tree, tree> addresses; /* those that stand for a variable's */
    std::map<gimple *, Marks> marks;
    std::set<const Tap *> stored; /* those whose store has had its probe */

    Taps taps_on(tree pointer) const;
    Taps taps_under(tree object) const;
    void mark(gimple *statement);
    void restore_addresses(gimple *statement);
    void remove_tap(gimple_stmt_iterator *at);
    void probe_loads(Emitter *before, Emitter *after, gimple *statement, const Marks &found);
    void probe_store(Emitter *before, Emitter *after, gimple *statement, const Marks &found);
    void probe(gimple_stmt_iterator *at);
};

#endif
