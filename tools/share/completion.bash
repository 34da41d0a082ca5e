# shellcheck shell=bash
# Completes blkflow's commands, options and names. They come from blkflow itself: from its help, and
# from the choices that it lists when it refuses a name.

_blkflow_choices() {
    [[ $2 == run ]] || { "$@" 2>&1 </dev/null || true; } | sed -n 's/.*; choose from //p' | tr -d ,
}

_blkflow() {
    local word=$2 previous=$3 command=("$1") words='' index
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=''
    COMPREPLY=()
    if [[ $1 != *blkflow-analyze ]] && ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W "$("$1" --help | sed -nE 's/^  ([a-z+]+)  .*/\1/p') --help --version" -- "$word")
        return
    fi
    [[ $1 == *blkflow-analyze ]] || command+=("${COMP_WORDS[1]}")
    for ((index = 1; index < COMP_CWORD; index++)); do
        [[ ${COMP_WORDS[index]} != -- ]] || return 0
    done
    case ${command[1]:-analyze}:$previous in
    cc:* | c++:*) ;;
    flow:flow) words=$(_blkflow_choices "${command[@]}" '?') ;;
    flow:--format) words=$(_blkflow_choices "${command[@]}" "${COMP_WORDS[2]}" --format '?') ;;
    plan:plan) words=$(_blkflow_choices "${command[@]}" '?') ;;
    plan:--format) words=$(_blkflow_choices "${command[@]}" "${COMP_WORDS[2]}" --format '?') ;;
    graph:graph) words=$(_blkflow_choices "${command[@]}" '?') ;;
    graph:--format) words=$(_blkflow_choices "${command[@]}" "${COMP_WORDS[2]}" --format '?') ;;
    graph:--by) words=$(_blkflow_choices "${command[@]}" coupling --by '?') ;;
    values:--format) words=$(_blkflow_choices "${command[@]}" a:1 --format '?') ;;
    *:--format | *:--by | *:--color | *:--criteria | *:--criterion | *:--missing | *:--order | *:--method | *:--cost | mark:--verdict)
        words=$(_blkflow_choices "${command[@]}" "$previous" '?')
        ;;
    *:--fail-under | *:--fail-under-file)
        words=$(_blkflow_choices "${command[@]}" --missing '?' | sed -E 's/( |$)/= /g')
        compopt -o nospace 2>/dev/null
        ;;
    *) [[ $word != -* ]] || words=$("${command[@]}" --help | grep -oP -- '^ +(-., )?\K--[a-z-]+') ;;
    esac
    mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" -W "$words" -- "${word##*,}")
}

complete -o default -F _blkflow blkflow blkflow-analyze
