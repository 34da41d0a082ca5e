# shellcheck shell=bash
# The plugin's options, and what the compiler says with it.

GCD=$SUITE/examples/gcd.c

# gcd_figures ARGS...: j-coverage and all-uses of gcd after ./gcd 4 6, compiled with ARGS.
gcd_figures() {
    rm -f gcd.blkdb
    instrument "$@" -o gcd
    same 2 "$(record ./gcd 4 6)"
    query '.functions[] | select(.name == "gcd").criteria | [."j-coverage", ."all-uses"]
        | map(if . then "\(.covered)/\(.total)" else "unmeasured" end) | join(" ")' gcd.blkdb
}

test_source_on_one_very_long_line() {
    { grep '^#' "$GCD"; printf '%5000s' ''; grep -v '^#' "$GCD" | tr '\n' ' '; } >long.c
    same '14/17 11/22' "$(gcd_figures long.c)"
}

test_a_function_stands_at_its_definition_though_a_system_header_declares_it() {
    mkdir system
    echo 'int early(int); int late(int); int old(int);' >system/all.h
    printf '%s\n' 'int late(int);' '#include <all.h>' 'int early(int n) { return n; }' \
        'int late(int n) { return n; }' '#ifndef __cplusplus' 'int old(n) int n; { return n; }' '#endif' >t.c
    instrument -w -isystem system -c t.c
    same "$PWD/t.c:3 $PWD/t.c:4 $PWD/t.c:6" "$(query '[.functions[] | "\(.file):\(.line)"] | join(" ")' t.o)"
    instrument -xc++ -isystem system -c t.c
    same "$PWD/t.c:3 $PWD/t.c:4" "$(query '[.functions[] | "\(.file):\(.line)"] | join(" ")' t.o)"
}

test_levels_and_counter_modes() {
    local option=-fplugin-arg-blkflow
    same '14/17 unmeasured' "$(gcd_figures $option-level=blocks "$GCD")"
    same '14/17 11/22' "$(gcd_figures $option-level=Flow "$GCD")"
    same '14/17 11/22' "$(gcd_figures $option-counters=hit "$GCD")"
}

test_host_each_thread_gets_its_own_counters() {
    local option=-fplugin-arg-blkflow-counters mode
    instrument -O2 -S "$GCD" -o default.s
    instrument -O2 -S -pthread "$GCD" -o pthread.s
    for mode in thread plain atomic hit; do
        instrument -O2 -S -pthread $option=$mode "$GCD" -o $mode.s
    done
    same atomic.s "$(grep -lw lock -- *.s)"
    same 'default.s hit.s pthread.s thread.s' "$(grep -lw gs -- *.s | xargs)"
}

test_wrong_options_are_errors() {
    exits 1 instrument -fplugin-arg-blkflow-level=all -c "$GCD"
    contains stderr 'must be blocks, flow, paths or program'
    exits 1 instrument -fplugin-arg-blkflow-colour -c "$GCD"
    contains stderr 'unknown option'
    exits 1 instrument -fplugin-arg-blkflow-include -c "$GCD"
    contains stderr 'needs a pattern'
}

test_include_and_exclude() {
    mkdir src vendor
    echo 'static int theirs(void) { return 0; }' >vendor/lib.h
    printf '#include "../vendor/lib.h"\nint main(void) { return theirs(); }\n' >src/main.c
    measured() {
        instrument "${@/#/-fplugin-arg-blkflow-}" -c src/main.c
        query '[.functions[].name] | sort | join(" ")' main.o
    }
    same 'main theirs' "$(measured level=flow)"
    same main "$(measured 'exclude=vendor/*')"
    same main "$(measured exclude=vendor/)"
    same main "$(measured 'include=*.c')"
    same theirs "$(measured "include=$PWD" exclude=main.c)"
    same theirs "$(measured include=./vendor)"
    same 'main theirs' "$(measured "exclude=${PWD##*/}")"
}

test_without_the_runtime_nothing_is_written() {
    instrument -O2 "$GCD" -o gcd
    same 2 "$(execute ./gcd 4 6)"
    same gcd "$(ls -A)"
}

test_errors_read_as_without_the_plugin() {
    local source
    for source in 'int f(int a) { if (a && ) return 1; }' 'int f(int a) { return a ? 1; }' \
        'int f(void) { if (missing || 1) return (1; }' 'int f(void) { for (;;) {' \
        'struct s { int x; }; int f(struct s v) { while (v) ; }' 'int f(void) int g(void);'; do
        echo "$source" >bad.c
        exits 1 "$CC" -c bad.c
        grep -m1 -o '^bad.c:1:.* error: ' stderr | cut -d: -f1,2,4 >plain
        exits 1 instrument -c bad.c
        same "$(cat plain)" "$(grep -m1 -o '^bad.c:1:.* error: ' stderr | cut -d: -f1,2,4)" "$source"
        ! grep -i 'blkflow\|internal' stderr || fail "$source"
    done
}

test_no_new_warnings() {
    cat >t.c <<'END'
#include <stdlib.h>
static void done(int *p) { (void)p; }
int f(int a, unsigned u, int *p);
int f(int a, unsigned u, int *p)
{
    char narrow = a && u;
    int set;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wundef"
#if NOT_DEFINED
#endif
#pragma GCC diagnostic pop
    if (u < (a > 0 ? a : 0) || (a = *p))
        set = 1;
    else
        abort();
    (void)(p && (*p = 1));
#pragma GCC unroll 2
    for (int i = 0; i < a; i++)
        u++;
    switch (a) {
    case 1:
        u++;
        /* fall through */
    case 2: {
        int guard __attribute__((cleanup(done))) = 0;
        do { return narrow + set; } while (0);
    }
    default:
        while (1)
            if (u++ > 5)
                return 0;
    }
}
END
    local level flags=(-Wall -Wextra -Wundef -Wconversion -Wno-sign-conversion -Wshadow -Werror)
    for level in -O0 -O2; do
        "$CC" $level "${flags[@]}" -c t.c
        instrument $level "${flags[@]}" -c t.c
    done
}

test_host_code_that_cannot_have_probes_is_not_measured() {
    cat >t.c <<'END'
__attribute__((naked)) void bare(void) { __asm__("ret"); }
int main(void) { bare(); return 0; }
END
    instrument t.c -o t
    record ./t
    same '[["bare",null],["main",1]]' \
        "$(query '[.functions[] | [.name, .criteria.functions.covered]] | sort')"
}

test_another_gcc_gets_both_versions_named() {
    local version
    version=$("$CC" -dumpfullversion)
    cp "$BUILD/lib/blkflow.so" .
    cp "$BUILD/lib/blkflow-$version.so" blkflow-9.1.0.so
    exits 1 "$CC" -fplugin=./blkflow.so -c "$GCD"
    contains stderr "this compiler is GCC $version, but the plugin was built for GCC 9.1.0"
}
