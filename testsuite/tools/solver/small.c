/* Two functions, each with an outcome that is infeasible, and a macro within a macro. */
#define IS_BELOW(n, limit) ((n) < (limit))
#define IS_TINY(n) (IS_BELOW(n, 3) && (n) / 2 > 5)

int low(int n)
{
    return IS_TINY(n) ? 1 : 2;
}

int main(int argc, char **argv)
{
    if (argc > 70)
        return argc < 9 ? 3 : *argv[0];
    return 0;
}
