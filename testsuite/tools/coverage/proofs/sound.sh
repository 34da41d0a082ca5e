# shellcheck shell=bash
# What --prove marks without the counts, no run may have covered. `make torture` and `make corpus`
# ask the same of their programs.

# shellcheck source=testsuite/tools/coverage/proofs/proofs.bash
. "$HERE/proofs.bash"
# shellcheck source=testsuite/random/seeds.bash
. "$SUITE/random/seeds.bash"
# shellcheck source=testsuite/real/programs.bash
. "$SUITE/real/programs.bash"

# check_oracle FIRST LAST: at -O0 and -O2 in turn.
check_oracle() {
    local seed level own marks=0
    build_oracle
    for ((seed = $1; seed <= $2; seed++)); do
        level=O$((seed % 2 * 2))
        generate "$seed"
        measure "$seed" "$level"
        own=$(check_proofs "$seed/$level.json" --time-limit 0.02 "$seed/$level")
        marks=$((marks + own))
        rm -r "$seed"
    done
    echo "seeds $1 to $2: none of $marks marks is covered"
    ((marks > 0))
}

test_long_oracle_1_to_50() {
    check_oracle 1 50
}

test_long_oracle_51_to_100() {
    check_oracle 51 100
}

test_long_oracle_101_to_150() {
    check_oracle 101 150
}

test_long_oracle_151_to_200() {
    check_oracle 151 200
}

test_long_oracle_201_to_250() {
    check_oracle 201 250
}

test_long_oracle_251_to_300() {
    check_oracle 251 300
}

test_long_zlib() {
    local marks
    unpack_zlib
    build_zlib built instrument -O2
    BLKFLOW_DB=zlib.blkdb exercise_zlib built record >output
    blkflow-analyze --only-run -o report.json zlib.blkdb
    marks=$(check_proofs report.json built/example built/minigzip)
    echo "none of $marks marks is covered"
    ((marks > 0))
}

test_long_duktape() {
    local marks
    unpack_duktape
    build_duktape built instrument -O0
    same 'done' "$(record built/duk "$(<workload.js)" | tail -n 1)"
    blkflow-analyze --only-run -o report.json duk.blkdb
    marks=$(check_proofs report.json built/duk)
    echo "none of $marks marks is covered"
    ((marks > 0))
}

test_a_wrong_mark_of_each_kind_is_caught() {
    local kind
    cat >a.c <<'E'
int main(int argc, char **argv)
{
    if (argc > 5 && argc < 3)
        return 1;
    return 0;
}
E
    instrument -fplugin-arg-blkflow-level=paths a.c -o a
    record ./a
    blkflow-analyze -o true.json a.blkdb
    (($(check_proofs true.json a) > 0))
    for kind in '.lines[].count = 1' '.blocks[].count = 1' '.decisions[].outcomes[].count = 1' \
        '.conditions[].true = 1' '.pairs[].covered = true' '.paths[].covered = true' \
        '.truth_tables[].evaluations[].covered = true'; do
        jq ".functions[0] |= ($kind)" true.json >false.json
        ! (check_proofs false.json a) 2>errors || fail "'$kind' was not caught"
        contains errors 'covered, and marked'
    done
}
