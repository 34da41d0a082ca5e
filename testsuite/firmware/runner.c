/* As testsuite/random/runner.c, for a board. */
#include <blkflow.h>

#include "../random/support.h"
#include "board.h"
#include "library.h"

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
    print_number(result, " ");
    print_number(shared.f, " ");
    print_number(shared.g, "\n");
}

int main(void)
{
    for (const int *words = arguments; *words >= 0; words += 4)
        run(words);
    blkflow_dump(board_write);
    return 0;
}
