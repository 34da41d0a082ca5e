# shellcheck shell=bash
# What the tests of excuses, requirements and the record share.
#
# heater.c has these runs, in which `heat` gets (on, degrees):
#     cold  (1, 5)     off  (0, 5)     warm  (1, 30)     idle  calls only `rest`

# shellcheck source=testsuite/tools/coverage/reports/common.bash
. "$SUITE/tools/coverage/reports/common.bash"

write_heater() {
    cat >heater.c <<'END'
#include <assert.h>
#include <stdlib.h>
#define LIMIT 20
#define CHECK(n) assert((n) != __LINE__ + 1000)
static int power = 1;
int heat(int on, int degrees)
{
    int wanted = 0;
    CHECK(degrees);
    if (on && degrees > -50 && degrees < LIMIT)
        wanted = power;
    if (degrees > 99)
        abort();
    return wanted;
}
int rest(void)
{
    power = 0;
    return power;
}
int main(int argc, char **argv)
{
    if (argc < 3)
        return rest();
    return heat(atoi(argv[1]), atoi(argv[2])) > 1;
}
END
}

# record_heater [FLAG...]: builds all sources here, and runs the four tests.
# shellcheck disable=SC2120 # flags are optional
record_heater() {
    [[ -e heater.c ]] || write_heater
    rm -f blkflow.blkdb
    instrument "$@" ./*.c -o heater
    blkflow run --test cold -- ./heater 1 5
    blkflow run --test off -- ./heater 0 5
    blkflow run --test warm -- ./heater 1 30
    blkflow run --test idle -- ./heater
}
