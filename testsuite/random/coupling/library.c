#include "library.h"

#include "../../dice.h"

#include <string.h>

enum {
    FULL_TANK = 10,
};

static struct run {
    const int *numbers;
    int count, taken, fuel;
    unsigned checksum;
    uint64_t dice;
} run;

void start_run(const int *numbers, int count)
{
    run = (struct run){.numbers = numbers, .count = count, .dice = (uint64_t)numbers[0]};
}

int input(void)
{
    return run.numbers[run.taken++ % run.count];
}

void observe(long value)
{
    run.checksum = run.checksum * 31U + (unsigned)value;
}

unsigned checksum(void)
{
    return run.checksum;
}

int spend(void)
{
    if (run.fuel == 0 || roll(&run.dice, 4) == 0)
        return 0;
    run.fuel--;
    return 1;
}

void refuel(void)
{
    run.fuel = FULL_TANK;
}

void wipe(void *memory, size_t size)
{
    memset(memory, 0, size);
}
