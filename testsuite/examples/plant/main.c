#include <stdlib.h>

#include "plant.h"

int main(int argc, char **argv)
{
    struct valve v;
    int amount = 1;
    if (argc > 1)
        amount = atoi(argv[1]);
    turn(&v, amount);
    void (*act)(int) = v.open ? fill : drain;
    act(clamp(amount));
    return argc > 2 ? v.wear : level > 99;
}
