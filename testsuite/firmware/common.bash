# shellcheck shell=bash
# What the tests of firmware share.
# shellcheck source=testsuite/firmware/boards.bash
. "$SUITE/firmware/boards.bash"

# Makes code.c, whose function `a` is on line 1, and so on, and code.h. Only code.c gets probes.
write_code() {
    local name
    for name in a b c d e f; do
        echo "int $name(int n) { if (n > 0) return 1; return 0; }" >>code.c
        echo "int $name(int n);" >>code.h
    done
    printf '#include <blkflow.h>\n#include "board.h"\n#define SAY(text) board_write(text, sizeof text - 1)\n' >>code.h
}

# build ELF ARGUMENT...: of code.c and the main.c on standard input.
build() {
    [[ -e code.c ]] || write_code
    { echo '#include "code.h"' && cat; } >main.c
    link_firmware "$1" -Os -fplugin-arg-blkflow-include=code.c code.c main.c "${@:2}"
}

# called [ANALYZER-ARGUMENT...]: the names of the functions that ran, as one word.
called() {
    query '[.functions[] | select(.calls > 0).name] | sort | join("")' "$@"
}

# verdicts [DB]: a line for each test.
verdicts() {
    blkflow tests --format json "$@" | jq -r '.tests[] | "\(.name) \(.verdict)"' | sort
}

# save_memory ELF FUNCTION FILE START END: what gdb finds there once the function has been reached.
save_memory() {
    needs gdb-multiarch
    timeout 60 gdb-multiarch -batch -nx "$1" \
        -ex "target remote | exec ${emulator[*]} -display none -monitor none -serial null -S -gdb stdio -kernel $1" \
        -ex "break $2" -ex continue -ex "dump binary memory $3 $4 $5" -ex kill >gdb.log 2>&1 ||
        [[ -s $3 ]] || fail "$(<gdb.log)"
}
