#include "events.h"

#include <string.h>

static guint hash_event(const void *key)
{
    const struct event *event = key;
    return (((guint)event->at.line * 97U + (guint)event->at.column) * 1009U) +
           (guint)event->from.line;
}

static gboolean is_same_event(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(struct event)) == 0;
}

GHashTable *new_events(void)
{
    return g_hash_table_new(hash_event, is_same_event);
}

void note_event(GHashTable *events, enum event_kind kind, struct place at, struct place from)
{
    if (!has_happened(events, kind, at, from))
        g_hash_table_add(events, g_memdup2(&(struct event){kind, at, from}, sizeof(struct event)));
}

bool has_happened(GHashTable *events, enum event_kind kind, struct place at, struct place from)
{
    return g_hash_table_contains(events, &(struct event){kind, at, from});
}
