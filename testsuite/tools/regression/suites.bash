# shellcheck shell=bash
# What the tests of `blkflow tests`, `minimize` and `suspects` share.

# shellcheck source=testsuite/tools/coverage/analyzer.bash
. "$SUITE/tools/coverage/analyzer.bash"

# Builds ./letters, in which the letter a of the argument runs line 6, b line 7, and so on to h.
# Then it sleeps for the milliseconds of a second argument, and fails if there was a `!`.
build_letters() {
    local letter
    {
        printf '#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\nstatic int sum;\n\n'
        for letter in {a..h}; do
            echo "static void $letter(void) { sum++; }"
        done
        echo "static void (*const actions[])(void) = {$(printf '%s, ' {a..h})};"
        cat <<'END'
int main(int argc, char **argv)
{
    for (char *letter = argv[1]; *letter >= 'a'; letter++)
        actions[*letter - 'a']();
    usleep(1000 *
           atoi(argv[argc - 1]));
    return strchr(argv[1], '!') != NULL;
}
END
    } >letters.c
    instrument letters.c -o letters
}

# record_letters LETTERS[:MILLISECONDS]...: each test has its letters for a name.
record_letters() {
    local test
    [[ -e letters ]] || build_letters
    for test; do
        blkflow run --test "${test%:*}" -- ./letters "${test%:*}" "${test#*:}" || [[ $test == *!* ]]
    done
}

# Records 24 tests of subject.c in blkflow.blkdb, and each once more in apart/NAME.blkdb.
record_subject() {
    local test numbers
    instrument -fplugin-arg-blkflow-level=paths,program "$SUITE/tools/regression/subject.c" -o subject
    mkdir apart
    for test in {1..24}; do
        numbers=($((test * 37 % 64)))
        ((test % 4)) || numbers+=($((test * 11 % 61)))
        BLKFLOW_TEST=t$test BLKFLOW_DB=blkflow.blkdb record ./subject "${numbers[@]}"
        BLKFLOW_DB=apart/t$test.blkdb record ./subject "${numbers[@]}"
    done
}

# words COMMAND...: its lines as one.
words() {
    "$@" | paste -sd ' '
}

# declines TEXT ARGS...: blkflow exits with 2, says TEXT and prints no result.
declines() {
    exits 2 blkflow "${@:2}"
    contains stderr "$1"
    same "" "$(cat stdout)" "the output of a refusal"
}
