# shellcheck shell=bash
# What every test has: ROOT (the checkout), SUITE, HERE (the test's area), BUILD, CC, CXX, the built
# tools on PATH, and these helpers.

export PATH=$BUILD/bin:$PATH LC_ALL=C.UTF-8
# The solver's answers are kept there.
export XDG_CACHE_HOME=${MADE_ONCE:-$BUILD}/cache
unset BLKFLOW_DB BLKFLOW_TEST MAKEFLAGS MAKELEVEL MFLAGS
ulimit -c 0
set -E
trap 'echo "${BASH_SOURCE[0]:-}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR

fail() {
    echo "$*" >&2
    exit 1
}

# skip REASON: ends a test that cannot be run here. Outside the driver that is a failure.
skip() {
    [[ ${SKIPPED:-} ]] || fail "$*"
    echo "$*" >"$SKIPPED"
    exit 77
}

# skip_without PROGRAM...
skip_without() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# skip_before_gcc MAJOR
skip_before_gcc() {
    (($("$CC" -dumpversion | cut -d. -f1) >= $1)) || skip "it needs GCC $1"
}

# Compiles with the plugin.
instrument() {
    "$CC" -fplugin="$BUILD/lib/blkflow.so" "$@"
}

# Runs a program that CC has built. EMULATOR is the qemu for those of a cross compiler.
execute() {
    ${EMULATOR:+"$EMULATOR"} "$@"
}

# The same, with the runtime.
record() {
    if [[ ${EMULATOR:-} ]]; then
        "$EMULATOR" -E LD_PRELOAD="$BUILD/lib/librtblk.so" "$@"
    else
        LD_PRELOAD=$BUILD/lib/librtblk.so "$@"
    fi
}

# record_within SECONDS COMMAND...
record_within() {
    if [[ ${EMULATOR:-} ]]; then
        timeout "$1" "$EMULATOR" -E LD_PRELOAD="$BUILD/lib/librtblk.so" "${@:2}"
    else
        record timeout "$@"
    fi
}

# query FILTER ARGS...: what the jq FILTER makes of the JSON report.
query() {
    blkflow-analyze --format json "${@:2}" | jq -rc "$1"
}

# same EXPECTED ACTUAL [WHAT]
same() {
    [[ $1 == "$2" ]] && return
    diff -u --label expected --label actual <(echo "$1") <(echo "$2") >&2 || true
    fail "${BASH_SOURCE[1]}:${BASH_LINENO[0]}: ${3:-result} differs"
}

# exits STATUS COMMAND...: leaves the command's output in the files stdout and stderr.
exits() {
    local status=0
    "${@:2}" >stdout 2>stderr || status=$?
    ((status == $1)) || fail "status $status, not $1, from: ${*:2}"$'\n'"$(cat stderr)"
}

# contains FILE TEXT
contains() {
    grep -qF -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(head -n 30 "$1")"
}

# make_once FUNCTION: copies here the files that FUNCTION makes in an empty folder. Of all the tests
# in a run, only the first calls it.
make_once() (
    local made=${MADE_ONCE:-$PWD/.made}/$1
    mkdir -p "$made"
    exec 9>"$made.lock"
    flock 9
    if [[ ! -e $made.done ]]; then
        (cd "$made" || exit; "$1")
        touch "$made.done"
    fi
    cp -a "$made"/* .
)

# link_tools OUTPUT ARGUMENT...: compiles a test's program, and links it with what it needs of the
# tools as they were built.
link_tools() {
    local packages
    read -ra packages < <(pkg-config --cflags --libs glib-2.0 json-c libdw libelf sqlite3 yaml-0.1 zlib)
    "${HOST_CC:-$CC}" -std=c11 -D_GNU_SOURCE -DBLKFLOW_VERSION='"test"' -I"$ROOT" -o "$@" \
        "$BUILD/obj/tools.a" "${packages[@]}" -lcsv -lglpk -lZydis -lm
}

# The same, with ASan and UBSan in the sources that are named.
link_sanitized() {
    link_tools "$@" -g -fsanitize=address,undefined -fno-sanitize-recover=all
}

# link_plugin FOLDER NAME ARGUMENT...: makes FOLDER/blkflow.so, whose plugin NAME, blkflow or
# blkflow++, is linked with more objects or flags.
link_plugin() {
    mkdir -p "$1"
    cp "$BUILD/lib/blkflow.so" "$1"
    "${HOST_CXX:-$CXX}" -shared -fPIC -u blkflow_plugin_init "${@:3}" -x none "$BUILD/obj/$2.a" -lz \
        -o "$1/$2-$("$CC" -dumpfullversion).so"
}

# needs PACKAGE...: installs the Debian packages that are missing, for one test at a time, or skips.
needs() {
    flock "$ROOT/tools/install-packages" "$ROOT/tools/install-packages" "$@" ||
        skip "cannot install $*"
}

# Prints DEBIAN_MIRROR, or else the address from which apt takes Debian's packages, or skips.
debian_mirror() {
    # shellcheck disable=SC2016 # apt expands it
    echo "${DEBIAN_MIRROR:-$(apt-get indextargets --no-release-info --format '$(REPO_URI)' |
        sed -n '\|/debian/$|p' | sed -n 1p)}" | grep . || skip 'set DEBIAN_MIRROR to a mirror of Debian'
}
