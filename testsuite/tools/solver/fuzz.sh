# shellcheck shell=bash
# The solver on damaged input, under ASan and UBSan. FUZZ_ROUNDS and FUZZ_SEED make a longer search.

# An allocation of more than 64 MiB counts as a crash. GCC 12's leak checker misreads the
# thread-local data of a library that is loaded late, as Z3 is.
export ASAN_OPTIONS=max_allocation_size_mb=64:intercept_tls_get_addr=0
export G_SLICE=always-malloc G_DEBUG=fatal-criticals

# compile_sanitized SOURCE...
compile_sanitized() {
    local flags
    read -ra flags < <(pkg-config --cflags glib-2.0 json-c z3)
    "${HOST_CC:-$CC}" -std=c11 -D_GNU_SOURCE -I"$ROOT" "${flags[@]}" -g1 -fsanitize=address,undefined \
        -fno-sanitize-recover=all -c "$@"
}

compile_readers() {
    mkdir sanitized
    cd sanitized || exit
    compile_sanitized "$ROOT"/tools/{solver/{body,states,simulate,heap,subject},data/units/{copies,unit}}.c
}

compile_all() {
    local source
    mkdir sanitized
    cd sanitized || exit
    for source in "$ROOT"/tools/{solver,data/units,coverage/{advice,proofs}}/*.c \
        "$ROOT"/tools/{base/cursor,coverage/{model/cells,reports/advice_{text,json}}}.c; do
        [[ $source == */z3.c ]] || compile_sanitized "$source"
    done
}

# prepare COMPILATION SOURCE [FLAG...]: the sanitized objects, subject.o, and a run of it.
prepare() {
    make_once "$1"
    instrument "${@:3}" -c "$2" -o subject.o
    "$CC" subject.o -o subject
    blkflow run --test first -- ./subject
    export XDG_CACHE_HOME=$PWD/cache
}

# fuzz PROGRAM INPUT ROUNDS
fuzz() {
    link_sanitized "$1" "$HERE/$1.c" sanitized/*.o
    "./$1" "$2" "${FUZZ_ROUNDS:-$3}" "${FUZZ_SEED:-1}"
}

test_damaged_bodies() {
    prepare compile_readers "$HERE/samples.c"
    fuzz fuzz_bodies subject.o 100
}

test_long_damaged_bodies() {
    prepare compile_all "$HERE/samples.c" -fplugin-arg-blkflow-level=paths
    fuzz fuzz_bodies subject.o 4000
}

test_damaged_tables() {
    prepare compile_readers "$HERE/small.c"
    fuzz fuzz_tables blkflow.blkdb 14
}

test_long_damaged_tables() {
    prepare compile_all "$HERE/samples.c"
    fuzz fuzz_tables blkflow.blkdb 140
}

test_long_damaged_tables_with_paths() {
    prepare compile_all "$HERE/small.c" -fplugin-arg-blkflow-level=paths
    fuzz fuzz_tables blkflow.blkdb 700
}

# What only C++ puts into the IR: references, methods, exceptions, and several bodies of a function.
test_long_damaged_cxx() {
    cat >samples.cc <<'EOF'
// function.
#define CHECKED(n) ((n) < 0 ? throw(n) : (n))
struct Base {
    int size = 0;
};
struct Box : virtual Base {
    int room;
    explicit Box(int wanted) : room(wanted > 8 ? 8 : wanted)
    {
    }
    bool take(const int &count, Base other)
    {
        if (count > room || other.size == count)
            return false;
        room -= CHECKED(count);
        return room < 0 && count == 0;
    }
};
int fill(Box &box, int count)
{
    try {
        return box.take(count, Base()) ? 1 : 2;
    } catch (int refused) {
        return refused < -3 ? 3 : box.room;
    }
}
int main(int argc, char **)
{
    Box box(argc);
    return fill(box, argc) != 2;
}
EOF
    HOST_CC=${HOST_CC:-$CC}
    CC=$CXX prepare compile_all samples.cc
    fuzz fuzz_bodies subject.o 2000
    fuzz fuzz_tables blkflow.blkdb 140
}

test_a_damaged_cache_changes_no_answer() {
    prepare compile_readers "$HERE/small.c"
    fuzz fuzz_cache subject.o 3
}

test_long_a_damaged_cache_changes_no_answer() {
    prepare compile_all "$HERE/small.c"
    fuzz fuzz_cache subject.o 400
}

test_bombs_are_refused_quickly() {
    prepare compile_readers "$HERE/small.c"
    link_sanitized bombs "$HERE/bombs.c" sanitized/*.o
    timeout 20 ./bombs subject.o
}
