/* Which statements of the source may fault, and what keeps the optimizer from moving such a fault
 * past the probes of later statements. */
#ifndef BLKFLOW_RISKS_H
#define BLKFLOW_RISKS_H

#include "plugin/gcc/gcc.h"

/* Whether a statement that has not been walked yet may fault, other than in a call or its
 * arguments, after which there is a counter anyway. */
bool may_fault(tree statement);

/* Turns off the optimizations that would. Call it when all functions are lowered. */
void keep_faults_in_place();

#endif
