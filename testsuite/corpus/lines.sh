# shellcheck shell=bash
# One build of the corpus (see `run`), against gcov and clang.

# shellcheck source=testsuite/corpus/corpus.bash
. "$HERE/corpus.bash"
# shellcheck source=testsuite/corpus/peers.bash
. "$HERE/peers.bash"

test_fmt() {
    local agreed fault
    describe fmt
    ask_peers
    measure O0 -O0
    agreed=$(grep -c 'agree$' O0.verdicts)
    ((agreed > 2500)) || fail "only $agreed lines agree"

    # The rules must not excuse a report that has lost its lines, or has them the wrong way round.
    mv blkflow.lines true.lines
    # shellcheck disable=SC2016 # programs for awk
    for fault in '{ next }' '{ $3 = !$3; print }'; do
        awk -F '\t' -v OFS='\t' "$fault" true.lines >blkflow.lines
        (($(judge_lines | grep -c FAIL) * 100 >= agreed * 99)) || fail "too much passes after '$fault'"
    done
}
