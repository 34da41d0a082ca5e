#include "heater.h"

enum {
    HYSTERESIS = 5,
    HIGHEST = 900
};

static bool is_on;

bool heater_step(int measured, int wanted, bool is_door_open)
{
    int limit = wanted - HYSTERESIS;
    if (is_on)
        limit = wanted + HYSTERESIS;
    if (is_door_open || measured >= HIGHEST)
        is_on = false;
    else
        is_on = measured < limit;
    return is_on;
}
