/* The main function of a random program. Its arguments are the program's input; the first also goes
 * to `run`. */
#include "library.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_NUMBERS = 64,
};

int run(int first);

int main(int argc, char **argv)
{
    static int numbers[MOST_NUMBERS];
    if (argc < 2 || argc > MOST_NUMBERS)
        return 2;
    for (int i = 1; i < argc; i++)
        numbers[i - 1] = (int)strtol(argv[i], NULL, 10);
    start_run(numbers, argc - 1);
    int result = run(input());
    printf("%d %u\n", result, checksum());
    return 0;
}
