/* An id is a digest of where the end stands, so that all copies of a function agree on it, and no
 * unit needs to know of another. */
#include "plugin/core/coupling.h"

#include <string.h>

#include "plugin/common/digest.h"
#include "plugin/core/target.h"
#include "rt/format/coupling.h"

/* Also a hash set of the ids so far. */
struct EndIds {
    const Sources *sources;
    uint64_t seed;
    uint32_t *slots;
    size_t mask;
};

static uint64_t add_place(uint64_t digest, const Sources *sources, Place place)
{
    const char *path = sources->files.at[place.file].path;
    digest = digest_add(digest, path, strlen(path) + 1);
    return digest_add(digest, (int[]){place.line, place.column}, 2 * sizeof(int));
}

static void start_ids(Flow *flow, const Sources *sources)
{
    struct EndIds *ids = flow->coupling.taken = arena_alloc(flow->arena, sizeof *ids);
    size_t most = (size_t)flow->coupling.sightings.count + (size_t)flow->coupling.passings.count +
                  (size_t)flow->uses.count;
    size_t room = 2;
    while (room <= 2 * most)
        room *= 2;
    uint64_t seed = digest_add(flow->digest + (uint64_t)flow->rank, flow->name, strlen(flow->name));
    *ids = (struct EndIds){sources, add_place(seed, sources, flow->place),
                           arena_alloc(flow->arena, room * sizeof(uint32_t)), room - 1};
}

/* Its low bits choose a place in the runtime's tables, so all of them must be well mixed. There is
 * room above it for the number of a definition. */
uint32_t end_id(const Flow *flow, const End *end)
{
    const struct EndIds *ids = flow->coupling.taken;
    uint64_t digest = add_place(ids->seed, ids->sources, end->place);
    digest = digest_add(digest, end->name, strlen(end->name) + 1);
    digest = digest_add(digest, (int[]){(int)end->kind, end->rank}, 2 * sizeof(int));
    digest = (digest ^ digest >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return FIRST_ID + (uint32_t)((digest >> 24) % (UINT32_MAX - (UINT32_C(1) << 24)));
}

static bool take_id(struct EndIds *ids, uint32_t id)
{
    size_t at = id & ids->mask;
    while (ids->slots[at] && ids->slots[at] != id)
        at = (at + 1) & ids->mask;
    bool is_new = !ids->slots[at];
    ids->slots[at] = id;
    return is_new;
}

void rank_end(Flow *flow, End *end)
{
    for (end->rank = 0; !take_id(flow->coupling.taken, end->id = end_id(flow, end));)
        end->rank++;
}

uint32_t add_sighted_end(Flow *flow, const Sighting *sighting)
{
    End end = sighting->end;
    rank_end(flow, &end);
    PUSH(flow->arena, flow->coupling.ends, end);
    EACH (key, sighting->more_keys) {
        End other = end;
        other.key = *key;
        other.kind = end.kind == END_FUNCTION ? END_OVERRIDE : end.kind;
        other.detail = end.kind == END_STORE ? end.detail | MEMBER_NAMED : end.detail;
        PUSH(flow->arena, flow->coupling.ends, other);
    }
    return end.id;
}

/* The copies of a macro's argument lie near each other. */
static uint32_t id_of_copy(const Coupling *coupling, int index)
{
    enum {
        FARTHEST_COPY = 1000
    };
    const Sighting *own = &coupling->sightings.at[index];
    for (int i = index - 1; own->origin && i >= 0 && i > index - FARTHEST_COPY; i--) {
        const Sighting *other = &coupling->sightings.at[i];
        if (other->origin == own->origin && other->end.kind == own->end.kind &&
            other->end.key == own->end.key && coupling->ids[i])
            return coupling->ids[i];
    }
    return 0;
}

unsigned find_ends(Flow *flow, const Sources *sources)
{
    Coupling *coupling = &flow->coupling;
    start_ids(flow, sources);
    coupling->ids = arena_alloc(flow->arena, (size_t)coupling->sightings.count * sizeof(uint32_t));
    for (int i = 0; i < coupling->sightings.count; i++) {
        const Sighting *sighting = &coupling->sightings.at[i];
        End end = sighting->end;
        if (sighting->is_silent || !flow->bbs.at[end.bb].live || end.kind == END_DEFINITION ||
            end.kind == END_USE)
            continue;
        if (end.kind == END_POINTED) {
            end.id = coupling->ids[0];
            PUSH(flow->arena, coupling->ends, end);
        } else if (!(coupling->ids[i] = id_of_copy(coupling, i))) {
            coupling->ids[i] = add_sighted_end(flow, sighting);
        }
    }
    find_global_ends(flow);
    unsigned measures = MEASURE_PROGRAM & ~(is_bare_metal ? MEASURE_MEMBERS : 0);
    return find_call_ends(flow) ? measures : measures & ~MEASURE_CALL_USES;
}
