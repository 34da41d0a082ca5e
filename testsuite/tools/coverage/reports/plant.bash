# shellcheck shell=bash
# The program in examples/plant, with the tests `one` (no argument) and `three` (the argument 3).
#
# Both open the valve, so `act` is `fill` and never `drain`, and neither reaches `kept = 9` or reads
# `wear`. That leaves, with the covered ones in brackets:
#
#   targets    main.c:13 to [fill], drain                                                    1 of 2
#   arguments  `amount` at [8] and [10] to `clamp`, and [both] to `turn`; [&v] to `turn`;
#              clamp(amount) to [fill], drain                                                6 of 7
#   results    `kept` at [17], 19 to main.c:13                                               1 of 2
#   globals    `level` at [3], 7, 12 to tank.c:7; and at 3, [7], 12 to main.c:14             2 of 6
#   stores     [open], wear                                                                  1 of 2

# shellcheck source=testsuite/tools/coverage/reports/common.bash
. "$SUITE/tools/coverage/reports/common.bash"

PROGRAM_LEVEL=-fplugin-arg-blkflow-level=program

copy_plant() {
    cp -r "$SUITE"/examples/plant/* .
}

# run_plant ARGUMENT...: builds it from those, and runs both tests.
run_plant() {
    instrument "$@" -o plant
    rm -f blkflow.blkdb
    blkflow run --test one -- ./plant
    blkflow run --test three -- ./plant 3
}

record_plant() {
    [[ -e main.c ]] || copy_plant
    run_plant $PROGRAM_LEVEL ./*.c parts/*.c
}
