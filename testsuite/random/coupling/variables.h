/* What an lvalue means to data flow. */
#ifndef COUPLING_VARIABLES_H
#define COUPLING_VARIABLES_H

#include "program.h"

/* The part of an lvalue that is a variable: `s.f` of `s.f[i].g`, since an array is one. No pointer
 * may lead to the lvalue. */
const struct expression *variable_part(const struct expression *lvalue);
/* "s.f" for that. */
char *variable_path(const struct expression *lvalue);
/* Whether assigning one lvalue defines the variable of another: it does if either holds the other.
 * False if a pointer leads to one of them. */
bool defines(const struct expression *assigned, const struct expression *lvalue);
/* The member that assigning an lvalue is a store to, or NULL if that is not through a pointer or
 * names none. */
const struct expression *stored_member(const struct expression *lvalue);
/* What an operand of a call uses, and what it defines, as `&x` does. NULL if nothing. */
const struct expression *used_by_address(const struct expression *call, guint index);
const struct expression *defined_by_address(const struct expression *call, guint index);

#endif
