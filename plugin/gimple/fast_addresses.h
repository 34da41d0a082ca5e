/* Accesses at constant distances from one pointer find their cells from one look-up, which also
 * leaves the loops that the pointer does not change in. */
#ifndef BLKFLOW_GIMPLE_FAST_ADDRESSES_H
#define BLKFLOW_GIMPLE_FAST_ADDRESSES_H

#include "plugin/gimple/fast_code.h"

const int64_t cell_size = 4;
const uint64_t largest_fast_access = 96; /* bytes */

struct Address {
    tree base; /* a pointer, or an integer as wide */
    int64_t offset;
};

Address split_address(tree pointer);

/* Whether a fast path may use it later than the program does. */
bool can_live_longer(tree value);
/* Null if the value has another origin. */
const gassign *assignment_to(tree value);

/* Lines that put the address of the operand's cell into the register. */
void look_up_cell(FastCode *code, const std::string &memory, const std::string &cell);

/* For one function. The offset of each address is below cell_size. */
class SharedCells
{
  public:
    /* Each address that `find` will get, first. */
    void expect(Address address);
    /* Null if the access had better look for itself. A block comes after those that dominate it. */
    tree find(Emitter *out, basic_block block, Address address);

  private:
    struct Base {
        size_t uses = 0;
        std::vector<std::pair<basic_block, tree>> cells; /* the look-ups, and where they are */
    };
    std::map<std::pair<int64_t, int64_t>, Base> bases;
};

/* The base as a pointer. */
tree pointer_to(Emitter *out, tree base);

#endif
