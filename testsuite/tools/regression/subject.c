/* Each argument is a number from 0 to 63, whose bits choose a way through the functions. */
#include <stdlib.h>

struct tally {
    int value;
};

static int total;

int gate(int n)
{
    int open = 0;
    if ((n & 1 && n & 2) || (n & 4 && !(n & 8)))
        open = 1;
    if (n & 16 || n & 32 || n == 5)
        open += 2;
    return n & 2 && open ? open : n;
}

int steps(int n)
{
    int count = 0, last = 0;
    while (n > 3 && count < 3) {
        if (n % 3 == 0)
            last = count;
        n /= 3;
        count++;
    }
    return count + last;
}

static void add(int n)
{
    switch (n % 5) {
    case 0:
        total = steps(n);
        break;
    case 1:
        total++;
        /* fall through */
    case 2:
        total += steps(n / 2);
    }
    total += gate(n);
}

static void weigh(struct tally *tally, int n)
{
    int (*const rules[])(int) = {gate, steps};
    tally->value = n;
    if (n % 7 == 2)
        tally->value = rules[n % 2](n);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        add((int)strtol(argv[i], NULL, 10));
    struct tally tally;
    weigh(&tally, (int)strtol(argv[argc - 1], NULL, 10));
    return tally.value < 0;
}
