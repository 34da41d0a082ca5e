# shellcheck shell=bash disable=SC2016 # the backquotes are Markdown's
# The README and the tutorial, as they are printed; and the links and paths in all pages.

# shellcheck source=testsuite/doc/pages.bash
. "$HERE/pages.bash"
PAGE=doc/tutorial.md

write_example() {
    listing c 1 >fee.c
    listing c 2 >check.c
    listing make 1 >Makefile
}

follow_the_tutorial() {
    local session
    write_example
    for session in $(seq "$(grep -c '^```console' "$ROOT/$PAGE")"); do
        replay "$session" 'exec 2>&1'
    done
    grep -rqF light-member coverage_files
}

# run_workflow NUMBER: its commands but those that install, in a fresh checkout. Gives the first status
# that is not 0.
run_workflow() {
    rm -rf job
    mkdir job
    cp desk/{fee.c,check.c,Makefile,.blkflow} job
    listing yaml "$1" | sed -En 's/^ +(- run: |run: |- )((make|blkflow|cat) .*)/\2/p' | grep -v third_party >steps
    (cd job && GITHUB_STEP_SUMMARY=summary bash -e ../steps >log)
}

test_the_tutorial_and_its_workflows() {
    local pattern
    mkdir desk
    cd desk || exit
    follow_the_tutorial
    cd ..
    run_workflow 1
    contains job/summary '| lines | 6/6 100.0% |'
    [[ -s job/coverage/index.html ]]
    run_workflow 2
    pattern=$(listing yaml 2 | sed -n "s|^  coverage: '/\(.*\)/'$|\1|p")
    [[ $(grep -oP -- "$pattern" job/log) == *' 100.0%' ]]
    same 6 "$(xmllint --xpath 'string(/coverage/@lines-covered)' job/cobertura.xml)"
    [[ -s job/coverage.html && -d job/coverage_files ]]

    sed -i '/100 1 0 0/d' desk/Makefile
    exits 1 run_workflow 1
    [[ -s job/coverage/coverage.md ]]
    exits 1 run_workflow 2
    contains stderr 'gate failed: all-uses'
}

test_the_example_of_the_readme() {
    write_example
    PAGE=README
    replay 1
}

test_the_examples_of_advice_and_proofs() {
    PAGE=doc/next.md
    listing c 1 >tank.c
    replay 1
    replay 2
    mkdir proofs
    cd proofs || exit
    PAGE=doc/proofs.md
    listing c 1 >grade.c
    replay 1
}

# As GitHub and GitLab make them of the headings.
anchors_of() {
    sed -En '/^```/,/^```/!s/^#+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

test_each_link_and_each_path_of_a_source_leads_somewhere() {
    local page target file count=0
    cd "$ROOT" || exit
    for page in README doc/*.md; do
        while read -r target; do
            file=$(dirname "$page")/${target%%#*}
            [[ $target != '#'* ]] || file=$page
            [[ -e $file ]] || fail "$page: no $target"
            [[ $target != *'#'* ]] || grep -qxF -- "${target#*#}" <<<"$(anchors_of "$file")" ||
                fail "$page: no heading for $target"
            count=$((count + 1))
        done < <(grep -oP '\]\(\K[^): ]+(?=\))' "$page" || true)
        while read -r target; do
            compgen -G "$target*" >/dev/null || fail "$page: no $target"
        done < <(grep -oP '`\K(plugin|rt|tools|testsuite)/[a-z][\w./*-]*(?=[` :])' "$page" | grep -v '[A-Z]\{4\}' || true)
    done
    ((count > 100))
}
