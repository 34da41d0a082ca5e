/* As testsuite/random/runner.c, for a board. It needs no C library, which the big-endian one lacks.
 */
#include <blkflow.h>

#include "../random/support.h"
#include "board.h"

/* ENTRY N A B for each call, and then -1. */
extern const int arguments[];

enum {
    JUMP_WORDS = 5
};

static void *stopped[JUMP_WORDS];
static struct pair shared;

void stop(void)
{
    __builtin_longjmp(stopped, 1);
}

static void print_digits(unsigned number)
{
    if (number >= 10)
        print_digits(number / 10);
    board_write(&"0123456789"[number % 10], 1);
}

static void print(int number, const char *end)
{
    board_write("-", number < 0);
    print_digits(number < 0 ? -(unsigned)number : (unsigned)number);
    board_write(end, 1);
}

__attribute__((noinline)) static void run(const int *words)
{
    static const char message[] = "stopped\n";
    if (__builtin_setjmp(stopped)) {
        board_write(message, sizeof message - 1);
        return;
    }
    const struct entry *entry = &entries[words[0]];
    int result = 0;
    if (entry->with_value)
        result = entry->with_value(words[1], words[2], words[3], &shared);
    else
        entry->without_value(words[1], words[2], words[3], &shared);
    print(result, " ");
    print(shared.f, " ");
    print(shared.g, "\n");
}

int main(void)
{
    for (const int *words = arguments; *words >= 0; words += 4)
        run(words);
    blkflow_dump(board_write);
    return 0;
}
