#ifndef HEATER_H
#define HEATER_H

#include <stdbool.h>

/* Whether the heater is to be on, for temperatures in tenths of a degree. */
bool heater_step(int measured, int wanted, bool is_door_open);

#endif
