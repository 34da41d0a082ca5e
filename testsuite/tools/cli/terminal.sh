# shellcheck shell=bash
# What only a terminal gets: colour, a progress bar and completion.

# shellcheck source=testsuite/tools/coverage/reports/common.bash
. "$SUITE/tools/coverage/reports/common.bash"

on_terminal() {
    TERM=xterm script -qec "$1" typescript </dev/null >screen
}

test_colour_and_progress_are_for_a_terminal() {
    unset NO_COLOR
    echo 'int helper(void) { return 1; }' >more.c
    instrument "$SUITE/tools/coverage/reports/sample.c" more.c -o sample
    record ./sample 7
    on_terminal blkflow-analyze
    contains screen $'\e[33m7/9  77.7%\e[m'
    contains screen $'\rReading [####################                    ] 1/2\r\e[K'
    on_terminal 'blkflow-analyze >stdout 2>>stderr; NO_COLOR=1 blkflow-analyze 2>>stderr; TERM=dumb blkflow-analyze'
    same '' "$(grep -l $'\e' screen stdout stderr || true)"
    blkflow-analyze --color always --annotate more.c >stdout
    contains stdout $'\e[1;31m     #####\e[m'
}

# offers WORD...: the completions of the last word.
offers() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    set +e
    _blkflow "$1" "${*: -1}" "${*: -2:1}"
    echo "${COMPREPLY[*]}"
}

test_completion() {
    # shellcheck source=tools/share/completion.bash
    . "$BUILD/share/bash-completion/completions/blkflow"
    same 'merge metrics' "$(offers blkflow me)"
    same '--fail-under --fail-under-file --fail-on-lost --fail-on-unverified' "$(offers blkflow-analyze --fail)"
    same 'sonar sarif sqlite' "$(offers blkflow analyze --format s)"
    same 'html,lcov' "$(offers blkflow-analyze --format html,l)"
    same 'function file' "$(offers blkflow-analyze --by '=' f)"
    same 'mcdc= mcdc-masking=' "$(offers blkflow-analyze --fail-under mc)"
    same 'cfg calls coupling' "$(offers blkflow graph c)"
    same 'dot svg' "$(offers blkflow graph cfg --format d) $(offers blkflow graph cfg --format s)"
    same 'csv' "$(offers blkflow graph coupling --format c)"
    same 'file directory' "$(offers blkflow graph coupling --by '')"
    same 'values' "$(offers blkflow v)"
    same 'text json' "$(offers blkflow values a.c:1 --format '')"
    same 'all-global-uses' "$(offers blkflow analyze --missing all-g)"
    same 'skipped' "$(offers blkflow mark --verdict s)"
    same '--timeout' "$(offers blkflow run --ti)"
    same '' "$(offers blkflow run -- make --ti)"
}

test_each_command_has_examples_and_a_page_with_its_options() {
    local command option page
    for command in $(blkflow --help | sed -nE 's/^  ([a-z]+)   .*/\1/p'); do
        blkflow "$command" --help >help
        contains help Example
        page=$(sed 's/\\-/-/g' "$BUILD/share/man/man1/blkflow-$command.1")
        grep -E '^ +-' help | grep -oE -- '--[a-z][a-z-]+' >options || true
        while read -r option; do
            [[ $option == --help || $page == *"$option"* ]] || fail "no $option in the page of $command"
        done <options
    done
}
