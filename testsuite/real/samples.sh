# shellcheck shell=bash
# A sample of each set of `make torture`.

# shellcheck source=testsuite/real/programs.bash
. "$HERE/programs.bash"
# shellcheck source=testsuite/real/torture.bash
. "$HERE/torture.bash"

export JOBS=1

test_gcc_c_programs() {
    torture c '2003[01][14]*'
}

test_gcc_cxx_programs() {
    torture c++ 'pr4[0]*'
    torture c++ pr32563
}

test_gcc_coroutines() {
    torture coroutines 'co-yield-0[02]*'
}

test_csmith_programs() {
    csmith_programs=2 proves=''
    torture csmith '*'
}
