# shellcheck shell=bash
# --prove on random functions, against a run of each with all its inputs.

# shellcheck source=testsuite/tools/coverage/proofs/proofs.bash
. "$HERE/proofs.bash"

# check_strength FIRST LAST [FLAG...]
check_strength() {
    local marks open marked
    enumerate "$@"
    marks=$(check_proofs all.json functions.o)
    open=$(jq '[.functions[].pairs[] | select(.covered | not)] | length' all.json)
    marked=$(jq '[.functions[].pairs[].infeasible | values] | length' all.blind.json)
    echo "none of $marks marks is covered; $marked of the $open pairs that no input covers are marked," \
        "and $(jq '[.functions[].pairs[].infeasible | values] | length' all.json) without the solver"
    ((open > 0 && 100 * marked >= 90 * open)) || fail 'that is less than 90%'
}

test_marks_are_sound_and_strong() {
    check_strength 1 20 -O1
}

test_long_functions_1_to_100() {
    check_strength 1 100 -O1
}

test_long_functions_101_to_200() {
    check_strength 101 200 -O1
}

test_long_functions_201_to_300() {
    check_strength 201 300 -O1
}

test_long_paths() {
    check_strength 301 330 -O0 -fplugin-arg-blkflow-{level=paths,path-limit=300}
}

test_long_the_functions_have_no_undefined_behaviour() {
    enumerate 1 330 -O1 -fsanitize=undefined -fsanitize-undefined-trap-on-error
}
