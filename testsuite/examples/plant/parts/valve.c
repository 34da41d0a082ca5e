#include "../plant.h"

void turn(struct valve *v, int open)
{
    v->open = open;
    v->wear = 1;
}
