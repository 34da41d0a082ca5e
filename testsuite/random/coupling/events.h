/* What happened in the runs. The interpreter notes all that it sees, knowing nothing of
 * requirements; each requirement then asks whether its own event is among them. */
#ifndef COUPLING_EVENTS_H
#define COUPLING_EVENTS_H

#include "program.h"

enum event_kind {
    EVENT_STATEMENT, /* began */
    EVENT_CALL,      /* was made */
    EVENT_TARGET,    /* a call went to a function */
    EVENT_ARGUMENT,  /* a read of a parameter got the value of a definition in the caller */
    EVENT_RESULT,    /* a call got the value of a definition in the callee */
    EVENT_GLOBAL,    /* a read of a global came while a definition was the latest */
    EVENT_LOAD,      /* a load read what a store wrote */
};

struct event {
    enum event_kind kind;
    struct place at, from; /* the first two kinds have no `from` */
};

/* A set of struct event. */
GHashTable *new_events(void);
void note_event(GHashTable *events, enum event_kind kind, struct place at, struct place from);
bool has_happened(GHashTable *events, enum event_kind kind, struct place at, struct place from);

/* interpret.c: runs the program as one process, and returns the line that runner.c prints. Events
 * are told apart by their places, so the program is printed first. */
char *run_program(const struct program *program, const int *numbers, int count, GHashTable *events);

#endif
