# shellcheck shell=bash
# The runtime for bare metal and the readers of its output, on the host. FUZZ_SEED and FUZZ_ROUNDS
# extend the run.

test_what_ran_comes_back_and_damage_adds_nothing() {
    link_sanitized dumps "$HERE/dumps.c" "$ROOT"/tools/firmware/{dump,log,memory,history}.c
    ./dumps "${FUZZ_SEED:-1}" "${FUZZ_ROUNDS:-500}"
}

test_wrong_calls_of_import() {
    echo 'int main(void) { return 0; }' >main.c
    instrument main.c -o main
    exits 2 blkflow import main
    contains stderr 'needs the ELF file and at least one log'
    exits 2 blkflow import main main.c
    contains stderr 'main lacks the runtime for bare metal'
    exits 2 blkflow import main.c main
    contains stderr main.c
    [[ ! -e blkflow.blkdb ]]
}
