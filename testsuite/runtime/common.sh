# shellcheck shell=bash
# Helpers for the tests of the runtime and of the database, whose programs include unit.h.

# build NAME [FLAG...]: compiles testsuite/runtime/NAME.c to ./NAME, unless a flag says otherwise.
build() {
    "$CC" -std=c11 -D_GNU_SOURCE -g -I"$ROOT" -o "${1##*/}" "$SUITE/runtime/$1.c" "${@:2}"
}

# library FILE UNIT [FLAG...]: a shared library whose function `work` counts in counter 0.
library() {
    build library -shared -fPIC -DUNIT="'$2'" -o "$1" "${@:3}"
}

# link_with_glib OUTPUT FLAG...
link_with_glib() {
    local packages
    read -ra packages < <(pkg-config --cflags --libs glib-2.0 json-c zlib)
    "$CC" -std=c11 -D_GNU_SOURCE -DBLKFLOW_VERSION='"test"' -I"$ROOT" -o "$@" "$ROOT/tools/model/cursor.c" \
        "${packages[@]}"
}

link_sanitized() {
    link_with_glib "$@" -g -fsanitize=address,undefined -fno-sanitize-recover=all
}

# link_tool OUTPUT FLAG...: a program that uses the database code as it was built.
link_tool() {
    link_with_glib "$@" "$BUILD"/obj/tools/database/*.o \
        "$BUILD"/obj/rt/{attach,boundary,codec,lifeline,problems,ring,seats,store,system}.o
}

# Runs testsuite/database/dump.c, which is built once for all tests.
dump() {
    local program=$BUILD/obj/testsuite-dump source=$SUITE/database/dump.c
    (
        flock 9
        if [[ $BUILD/bin/blkflow -nt $program || $source -nt $program ]]; then
            link_tool "$program.new" -O2 "$source"
            mv "$program.new" "$program"
        fi
    ) 9>"$program.lock"
    "$program" "$@"
}

# fuzz DB: reads damaged copies of it under sanitizers.
fuzz() {
    link_sanitized fuzz "$SUITE/database/fuzz.c" \
        "$ROOT"/tools/database/*.c "$ROOT"/rt/{attach,boundary,codec,lifeline,problems,ring,seats,store,system}.c
    G_SLICE=always-malloc ./fuzz "$1" "${FUZZ_ROUNDS:-4000}"
}

# holds EXPECTED FILTER [DB...]: the databases, by default all here, are read without a warning,
# and the jq FILTER makes EXPECTED of them.
holds() {
    local databases=("${@:3}")
    ((${#databases[@]} > 0)) || databases=(./*.blkdb)
    dump "${databases[@]}" >dump.json 2>warnings || fail "$(cat warnings)"
    [[ ! -s warnings ]] || fail "$(cat warnings)"
    same "$1" "$(jq -rcS "$2" dump.json)" "$2"
}

# is_incomplete CAUSE COMMAND...: it passes under blkflow run, which says and records that a run was lost.
is_incomplete() {
    exits 125 blkflow run -- "${@:2}"
    grep -q "is incomplete.*$1" stderr || fail "no '$1' for ${*:2}: $(cat stderr)"
    holds true ".commands[-1] | .status == 0 and (.loss | contains(\"$1\"))" blkflow.blkdb
}

size_of() {
    stat -c %s "$1"
}
