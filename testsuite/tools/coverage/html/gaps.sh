# shellcheck shell=bash
# From a figure to its gaps, and from a gap to the source.
#
# In sample.c, `limit > 0` is never false. So two du-paths of `clamp` are missing: that of `limit` to
# this outcome, and that of `result` through it, whose pair is covered by another path.

# shellcheck source=testsuite/tools/coverage/html/pages.bash
. "$HERE/pages.bash"
# shellcheck source=testsuite/tools/coverage/reports/plant.bash
. "$SUITE/tools/coverage/reports/plant.bash"

RESULT_PATH="'result' defined at 5:9 never reached this use by 5-6:9 true -> 6:22 false -> 8"
RESULT_STEPS="'result' is defined|'n > limit' true|'limit > 0' false|'result' is used"

record_tree() {
    mkdir src lib
    cp "$SUITE/tools/coverage/reports/sample.c" src
    echo 'int idle(void) { return 1; }' >lib/idle.c
    record_paths src/sample.c lib/idle.c
    blkflow-analyze --format html
}

listed() {
    texts '#gap-list :is(h3, h4, .gap-row b)'
}

test_functions_blocks_and_paths_have_notes() {
    local page
    record_tree
    page=$(page_of sample.c)
    same "
gap uncalled: function 'unused' was never called" "$(notes "$page" 11)"
    same "ran
flow path: $RESULT_PATH" "$(notes "$page" 8)"

    cp "$HERE/ruled_out.c" .
    instrument ruled_out.c -o ruled_out
    record ./ruled_out
    blkflow-analyze ruled_out.blkdb --format html
    page=$(page_of ruled_out.c)
    same "partly
gap: low-end segment: this loop's test never failed the first time" "$(notes "$page" 4 | grep -v ^flow)"
}

# The loop on line 6 always runs, and only undefined behaviour follows `m < 0`.
test_infeasible_gaps_have_a_class_and_a_reason() {
    local option
    cp "$HERE/ruled_out.c" .
    instrument ruled_out.c -o ruled_out
    record ./ruled_out
    for option in --no-markers --feasible-only; do
        blkflow-analyze --format html $option
        same "ran
infeasible: low-end segment: this loop's test never failed the first time (infeasible: REASON)
ran
infeasible: decision 'm < 0' was never true (infeasible: REASON)
infeasible
infeasible: this line never ran (infeasible: REASON)" \
            "$(for line in 6 8 9; do notes "$(page_of ruled_out.c)" $line; done | sed -E 's/\(infeasible: .+\)$/(infeasible: REASON)/')"
    done
}

# Changes the lines 8 and 20.
report_on_a_change() {
    start_repository
    sed '8s/$/ /; 20s/$/ /' "$SUITE/tools/coverage/reports/sample.c" >sample.c
    commit_all first
    cp "$SUITE/tools/coverage/reports/sample.c" .
    record_paths sample.c
    blkflow-analyze --diff HEAD --criteria functions,lines,all-du-paths -o change.html
}

test_a_change_lists_its_gaps() {
    report_on_a_change
    same "Gaps of the change in lines 1
sample.c:20 this line never ran" "$(xpath change.html 'string(//main/details[2])')"
    same "Gaps of the change in all-du-paths 1
sample.c:8 $RESULT_PATH" "$(xpath change.html 'string(//main/details[3])')"
    same "$(page_of sample.c ./change.html)#L20" "./$(xpath change.html 'string(//main/details[2]//a/@href)')"
}

test_a_figure_leads_to_its_gaps_in_a_browser() {
    record_tree
    start_browser
    visit blkflow-html/index.html
    click '//div[dt="lines"]//a'
    same 'lib/idle.c|idle|1:18|src/sample.c|unused|13:5|main|20:9' "$(listed)"
    back
    click '//tr[td="src/"]/td[2]/a'
    same "✗11:5function 'unused' was never called" "$(texts .gap-row)"
    click '//a[b="11:5"]'
    same '11:5:unused' "$(places .picked)"
    same "function 'unused' was never called" "$(texts '#source p')"

    visit blkflow-html/index.html
    click '//tr[td="all-du-paths"]//a'
    same 'src/sample.c|clamp|6:22|8:12|main|19:9' "$(listed)"
    click '//a[b="8:12"]'
    press ..
    reload
    same "$RESULT_PATH" "$(texts .trail-title)"
    same "$RESULT_STEPS" "$(texts '.step span')"
    same '5:9:result 6:9:n 6:22:limit 8:12:result' "$(places .on-trail)"
    same '6:22:limit' "$(places '.picked[data-steps="3"]')"
    back
    same '8:12' "$(texts '.gap-row:focus b')"
    console_is_empty
}

test_long_a_figure_leads_to_its_gaps_in_firefox() {
    WEB_BROWSER=firefox test_a_figure_leads_to_its_gaps_in_a_browser
}

# A function and a class have their gaps in any file, and no others.
check_scopes() {
    echo 'if (n > 3) n = 0;' >part.inc
    cat >shape.cc <<'EOF'
struct Shape {
    int side(int n) {
#include "part.inc"
        return n > 1 ? 1 : 2;
    }
    int side(bool b) { return b ? 1 : 2; }
};
int main(int argc, char **) { return argc > 5 ? 1 : Shape().side(1) + Shape().side(true) - 3; }
EOF
    CC=$CXX instrument shape.cc -o shape
    record ./shape
    blkflow-analyze shape.blkdb --only-run --format html --criteria branches,all-paths -o shapes
    visit shapes/index.html
    click '//tr[td/a="part.inc"]/td[2]/a'
    same "decision 'n > 3' was never true (in 'Shape::side(int)')" "$(texts '.gap-row > :last-child')"
    back
    click '//summary[starts-with(., "Classes")]'
    click '//tr[td="Shape"]/td[2]/a'
    same 'part.inc|Shape::side(int)|1:5|shape.cc|Shape::side(int)|4:16|Shape::side(bool)|6:31' "$(listed)"
    visit "$(page_of shape.cc shapes/index.html)"
    click '//summary'
    click '//tr[td/a="Shape::side(int)"]/td[2]/a'
    same 'part.inc|Shape::side(int)|1:5|shape.cc|Shape::side(int)|4:16' "$(listed)"
    click '//option[.="functions"]'
    same 'No gaps.' "$(texts '#gap-list p b')"
    back
    back
    click '//div[dt="all-paths"]//a'
    same 3 "$(texts .gap-row | tr '|' '\n' | grep -c 'all-paths was not measured in')"
}

# By its definition, each criterion but mcdc has a gap for each requirement that is not covered.
check_every_criterion() (
    local name figure count=0
    mkdir every
    cd every || exit
    copy_plant
    run_plant -fplugin-arg-blkflow-level=paths,program main.c parts/*.c
    blkflow-analyze --format html
    visit blkflow-html/index.html
    in_page "all('#totals tr').map((row) => row.cells[0].textContent + ' ' + row.querySelector('small').textContent).join('\\n')" >figures
    while read -r name figure; do
        visit blkflow-html/index.html
        click "//tr[td='$name']//a"
        [[ $name == mcdc ]] || same $((${figure#*/} - ${figure%/*})) "$(in_page 'all(".gap-row").length')" "the gaps in $name"
        count=$((count + 1))
    done <figures
    same "$(grep -c '^CRITERION(' "$ROOT/tools/coverage/criteria/criteria.def")" $count
)

# Seven `if`s in a row make 128 paths, of which 100 are listed, and the function is never called.
check_long_lists() {
    {
        echo 'int many(int n) {' && printf 'if (n & %d) n++;\n' {1..7} && echo 'return n; }'
        echo 'void lengthy(volatile int *p) {' && printf '*p = %d;\n' {1..600} && echo '} int main(void) { return 0; }'
    } >many.c
    instrument -fplugin-arg-blkflow-level=paths many.c -o many
    record ./many
    blkflow-analyze many.blkdb --only-run --format html -o long
    visit long/index.html
    click '//tr[td="all-paths"]//a'
    contains <(texts .gap-row) "'many' lacks 28 more paths for all-paths"
    click '//option[.="lines"]'
    same '608 gaps. 500' "$(texts '#gap-list p b') $(in_page 'all(".gap-row").length')"
    click '//button[.="Show more"]'
    click '//a[b="610:1"]'
    same '*p = 600;' "$(texts .current)"
    back
    same '610:1' "$(texts '.gap-row:focus b')"
}

check_trails() {
    local link
    visit "$(page_of sample.c)"
    click '//p[@class="flow path"]'
    same "$RESULT_STEPS" "$(texts '.step span')"
    click '//*[@id="L18"]'
    same '' "$(places .on-trail)"
    back
    same '5:9:result' "$(places .picked)"
    link=$(in_page location.href)
    visit "${link::-9}"
    contains <(texts aside) 'The steps in this link are damaged'

    visit "$(page_of sample.c)"
    click '//option[.="all-paths"]'
    click "//p/a[contains(., '6:22 false')]"
    same "entry|'n > limit' true|'limit > 0' false|is reached" "$(texts '.step span')"

    mkdir change
    (cd change && report_on_a_change)
    visit change/change.html
    click '//a[.="sample.c:8"]'
    same "$RESULT_PATH|$RESULT_STEPS" "$(texts '.trail-title, .step span')"
    same '5:9:result 6:9:n 6:22:limit 8:12:result' "$(places .on-trail)"
}

check_trails_through_files() {
    echo 'if (n > 3) n = 0;' >part.inc
    printf '%s\n' 'int main(int n, char **v) {' 'int k = n;' '#include "part.inc"' 'return k - 1; }' >split.c
    instrument -fplugin-arg-blkflow-level=paths split.c -o split
    record ./split
    blkflow-analyze split.blkdb --format html -o all
    blkflow-analyze split.blkdb --format html --exclude part.inc -o some
    visit "$(page_of split.c all/index.html)"
    click '//p[@class="flow path"]'
    press .
    same 'Coverage / part.inc 1:5:n' "$(texts h1) $(places .picked)"
    click '(//button[@class="step"])[4]'
    same 'Coverage / split.c 4:8:k' "$(texts h1) $(places .picked)"
    visit "$(page_of split.c some/index.html)"
    click '//p[@class="flow path"]'
    same 'part.inc:1|part.inc:1' "$(texts '.step:disabled b')"
    press .
    same 4:8:k "$(places .picked)"
}

test_long_lists_and_trails_in_a_browser() {
    record_tree
    start_browser
    check_every_criterion
    check_trails
    check_trails_through_files
    check_scopes
    check_long_lists
    console_is_empty
}

test_long_lists_and_trails_in_firefox() {
    WEB_BROWSER=firefox test_long_lists_and_trails_in_a_browser
}
