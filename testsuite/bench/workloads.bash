# shellcheck shell=bash
# shellcheck disable=SC2034 # JOBS and ROWS are for the scripts
# The programs whose running is timed.
# shellcheck source=testsuite/bench/bench.bash
. "$(dirname "${BASH_SOURCE[0]}")/bench.bash"

JOBS=(Duktape deflate inflate rays images JSON)

# As copies, the headers are the project's own.
unpack_workloads() {
    needs libstb-dev nlohmann-json3-dev
    cp -r /usr/include/{stb,nlohmann} .
    unpack_duktape
    unpack_zlib
    cat zlib/*.[ch] >text
    gzip -k text
    rm zlib/gz*.c
    "$CC" -O2 -c "$HERE/together.c"
}

# build_workloads FOLDER VARIANT FLAG...
build_workloads() {
    local cc=$CC cxx=$CXX flags=("${@:3}" -w -I.) link=(together.o '-Wl,--wrap=main' -lm)
    case $2 in
    plain) ;;
    gcov) flags+=(--coverage) ;;
    clang | clang-mcdc) cc=clang-19 cxx=clang++-19 ;;&
    clang-mcdc) flags+=(-fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc) ;;
    clang) ;;
    blocks | flow | paths | program) flags+=("$PLUGIN" "-fplugin-arg-blkflow-level=$2") ;;
    hit | atomic) flags+=("$PLUGIN" "-fplugin-arg-blkflow-counters=$2") ;;
    trace) flags+=("$PLUGIN" -fplugin-arg-blkflow-trace) ;;
    *) fail "no variant '$2'" ;;
    esac
    mkdir "$1"
    "$cc" "${flags[@]}" duktape.c duk.c "${link[@]}" -o "$1/duk"
    "$cc" "${flags[@]}" -Izlib "$HERE/squeeze.c" zlib/*.c "${link[@]}" -o "$1/squeeze"
    "$cc" "${flags[@]}" "$HERE/images.c" "${link[@]}" -o "$1/images"
    "$cxx" "${flags[@]}" "$HERE/rays.cc" "${link[@]}" -o "$1/rays"
    "$cxx" "${flags[@]}" "$HERE/documents.cc" "${link[@]}" -o "$1/documents"
}

# build_soon ARGUMENT...: the same, when a core is free. finish_builds must follow.
build_soon() {
    while (($(jobs -rp | wc -l) >= $(nproc))); do wait -n; done
    build_workloads "$@" &
}

finish_builds() {
    while [[ $(jobs -p) ]]; do wait -n; done
}

# enter_workload JOB VARIANT FOLDER [NAME=VALUE...]: the first variant of a job sets the output that all must give.
enter_workload() {
    local command settings=("BLKFLOW_DB=$3/runs.blkdb" "LLVM_PROFILE_FILE=$3/$1.profraw" "${@:4}")
    case $1 in
    Duktape) command=(duk "$(tr '\n' ' ' <"$HERE/mixed.js")") ;;
    deflate) command=(squeeze deflate text 3) ;;
    inflate) command=(squeeze inflate text.gz 30) ;;
    JSON) command=(documents) ;;
    *) command=("$1") ;;
    esac
    [[ $2 =~ plain|gcov|clang ]] || settings+=("$PRELOAD")
    command=("${settings[@]}" "$3/${command[0]}" "${command[@]:1}")
    env "${command[@]}" >output
    [[ -e $1.output ]] || uniq output >"$1.output"
    same "$(<"$1.output")" "$(uniq output)" "the output of $1, $2"
    enter "$1" "$2" "${command[@]}"
}

# shellcheck disable=SC2016 # these are jq's variables
ROWS='in_order(.job) as $jobs
    | def row($variant; $base): [$variant, (ratios($jobs[]; $variant; $base; .time) | median | fixed(2)),
        (mean_ratios($jobs; $variant; $base) | spread)];
    def heading($first): [$first] + $jobs + ["mean"];'
