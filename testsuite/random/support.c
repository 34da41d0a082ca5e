/* The helpers of random programs. The interpreter calls them too. Their results are small, so
 * that tests on them go both ways. */
#include "support.h"

int mix(int left, int right)
{
    return (int)(((unsigned)left * 7U + (unsigned)right * 3U) % 11U) - 3;
}

int peek(const int *cell, int amount)
{
    return mix(amount, *cell);
}

int bump(int *cell, int amount)
{
    *cell = mix(*cell, amount);
    return mix(*cell, 1);
}

int fill(int *cell, int amount)
{
    *cell = mix(amount, 2);
    return mix(amount, 5);
}
