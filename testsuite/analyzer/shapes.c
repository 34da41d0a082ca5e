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
