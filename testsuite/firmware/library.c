#pragma GCC optimize "no-tree-loop-distribute-patterns"

#include "library.h"

#include <stdbool.h>

#include "board.h"

/* The linker script's. */
extern char end[];

/* Without a division, which would need libgcc. */
void print_number(long long number, const char *ending)
{
    static const unsigned powers[] = {1000000000, 100000000, 10000000, 1000000, 100000,
                                      10000,      1000,      100,      10,      1};
    unsigned rest = (unsigned)(number < 0 ? -number : number);
    bool has_begun = false;
    board_write("-", number < 0);
    for (size_t i = 0; i < sizeof powers / sizeof *powers; i++) {
        char digit = '0';
        for (; rest >= powers[i]; rest -= powers[i])
            digit++;
        has_begun |= digit != '0' || powers[i] == 1;
        board_write(&digit, has_begun);
    }
    board_write(ending, 1);
}

void *memset(void *memory, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)memory)[i] = (char)byte;
    return memory;
}

void *memcpy(void *target, const void *source, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)target)[i] = ((const char *)source)[i];
    return target;
}

/* Nothing is used twice, so it is all zeros under qemu. */
void *malloc(size_t size)
{
    static size_t used;
    char *block = end + (-(size_t)end & 7) + used;
    used += (size + 7) & ~(size_t)7;
    return block;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void free(__attribute__((unused)) void *block)
{
}

int atoi(const char *text)
{
    int number = 0;
    while (*text)
        number = 10 * number + *text++ - '0';
    return number;
}
