/* Code whose table has a record of every kind, as a seed for fuzz.c. */
int total;

static int half(int n)
{
    return n > 1 ? n / 2 : n;
}

int walk(int n, int step)
{
    do {
        if (n > 9 && !step)
            n = half(n);
        switch (n) {
        case 1:
            total++;
            break;
        case 2:
            return total;
        }
    } while (--n > 0);
    return n;
}

int decide(int a, int b, int c)
{
    int found = 0;
    int unset;
    if (((a || b) && c) || found) // NOLINT(clang-diagnostic-sometimes-uninitialized): as below
        unset = 1;
    return unset; // NOLINT(clang-analyzer-core.*): the table gets an anomaly for it
}

#define EITHER(n) (bits & 1 << (n) || bits & 1 << ((n) + 1))
#define SIX(n) EITHER(n) && EITHER((n) + 2) && EITHER((n) + 4)

int too_many(int bits)
{
    return SIX(0) && SIX(6) && SIX(12) && SIX(18);
}

struct step {
    int (*take)(int n);
    int last;
};

int follow(struct step *step)
{
    step->take = half;
    step->last = step->take(step->last);
    return step->last;
}
