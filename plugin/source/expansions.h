/* Where in the user's macros a token comes from. */
#ifndef BLKFLOW_SOURCE_EXPANSIONS_H
#define BLKFLOW_SOURCE_EXPANSIONS_H

#include "plugin/gcc/gcc.h"

/* A token that comes out of a macro has a virtual location. Its map tells, for one expansion,
 * where the macro was used, where the token stood before, and where in the definition it or its
 * parameter stands. The last two are equal for a token of the macro's body. */
struct MacroStep {
    const line_map_macro *map;
    location_t used_at;
    location_t before;
    location_t in_definition;

    bool from_body() const
    {
        return before == in_definition;
    }

    /* The macro gave the token, from its body or by pasting, and no argument did. */
    bool is_made() const
    {
        return from_body() || before < RESERVED_LOCATION_COUNT;
    }
};

bool is_virtual(location_t location);

/* For a location that is virtual. */
MacroStep step_back(location_t location);

/* For the `macro` of a Place. */
int remember_macro(location_t location);

/* For the unit's Sources. It adds the records that are new. */
int find_expansion(int macro);

#endif
