/* The main function of a random program. Each four arguments, ENTRY N A B, make one call, whose
 * results are printed for comparison with the interpreter's. */
#include "support.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf stopped;
static struct pair shared;

void stop(void)
{
    longjmp(stopped, 1);
}

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static int call(const struct entry *entry, int n, int a, int b)
{
    if (entry->with_value)
        return entry->with_value(n, a, b, &shared);
    entry->without_value(n, a, b, &shared);
    return 0;
}

static void run(char **words)
{
    if (setjmp(stopped)) {
        puts("stopped");
        return;
    }
    int result =
        call(&entries[number(words[0])], number(words[1]), number(words[2]), number(words[3]));
    printf("%d %d %d\n", result, shared.f, shared.g);
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 3 < argc; i += 4)
        run(argv + i);
    return 0;
}
