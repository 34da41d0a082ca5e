/* The definitions and uses of globals, for level=program. */
#include "plugin/tree/walker.h"

#include "plugin/slots/taps.h"
#include "plugin/source/keys.h"
#include "plugin/source/shared.h"
#include "rt/format/coupling.h"

/* A range has 32 bits for each of its numbers, so the far end of a huge variable is one part. */
void Walker::sight_global(Reference reference, EndKind kind, Role role)
{
    tree variable =
        flow.coupling.is_wanted && reference.root ? tapped_variable(*reference.root) : NULL_TREE;
    if (!variable || !is_followed_global(variable))
        return;
    const uint64_t most = INT32_MAX;
    tree type = path_types[reference.path];
    bool is_scalar = !AGGREGATE_TYPE_P(type) && tree_fits_uhwi_p(TYPE_SIZE(type));
    uint64_t count = reference.bit_count ? reference.bit_count
                     : is_scalar         ? tree_to_uhwi(TYPE_SIZE(type))
                                         : 2 * most;
    uint64_t range = bit_range(uint32_t(std::min(reference.first_bit, most)),
                               uint32_t(std::min(count, 2 * most)));
    std::string name;
    for (const char *part : names_of(reference.path))
        name += (name.empty() ? "" : ".") + std::string(part);
    sight(kind, mention(reference, role), arena_format(&arena, "%s", name.c_str()),
          key_of_name(variable), range)
        .tap = tap_object(reference.root,
                          {kind, 0, range, is_scalar && count <= 64 && reference.first_bit < most});
}
