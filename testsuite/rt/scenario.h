/* A test program's `main`: runs the scenario that an argument names. */
#ifndef BLKFLOW_TEST_SCENARIO_H
#define BLKFLOW_TEST_SCENARIO_H

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    void (*play)(void);
} Scenario;

enum {
    CHECK_FAILED = 99
};

#define CHECK(condition) ((condition) ? (void)0 : _Exit(CHECK_FAILED))

static inline int play(const Scenario *scenario, const char *name)
{
    while (scenario->name && strcmp(scenario->name, name) != 0)
        scenario++;
    CHECK(scenario->name);
    scenario->play();
    return 0;
}

#endif
