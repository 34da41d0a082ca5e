int sum(int n, int m)
{
    int total = 0;
    for (int i = 0; i < n; i++)
        total += i;
    for (int i = 0; i < 3; i++)
        total += i;
    if (m < 0)
        __builtin_unreachable();
    return total;
}

int excused(int a, int b)
{
    int r = 0; // clang-format off
    if (a > 0 && b > 0) // LCOV_EXCL_BR_LINE the caller checks
        r = 1;          // LCOV_EXCL_LINE only with hardware
    if (a < 1 &&
        b < 1) // BLKFLOW_EXCUSE mcdc: b is tested elsewhere
        r++;
    return r; // clang-format on
}

int main(void)
{
    return sum(2, 0) + excused(0, 0) != 5;
}
