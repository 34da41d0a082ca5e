/* The statements of an optimized function at which its process may stop for good. */
#ifndef BLKFLOW_FAULTS_H
#define BLKFLOW_FAULTS_H

#include "plugin/gcc/gimple.h"

class FaultFinder
{
  public:
    /* `order` has the blocks of the current function, each ahead of those that it dominates. */
    explicit FaultFinder(const std::vector<basic_block> &order);

    /* Whether it may fault, not return, or leave the function. To be asked of every statement but
     * the stand-ins, in that order. */
    bool may_stop(gimple *statement);

  private:
    struct Touch {
        basic_block block;
        bool writes;
    };

    std::vector<int> entry_era; /* by block */
    basic_block block = nullptr;
    int era = 0;
    int inner_eras = 0;
    std::map<std::pair<unsigned, int>, std::vector<Touch>> touches; /* by pointer and era */

    bool may_fault(tree memory, bool writes);
};

#endif
