# shellcheck shell=bash
# The pairs between functions in the HTML report.

# shellcheck source=testsuite/tools/coverage/html/pages.bash
. "$HERE/pages.bash"
# shellcheck source=testsuite/tools/coverage/reports/plant.bash
. "$SUITE/tools/coverage/reports/plant.bash"

# Of the two open pairs at main.c:14, that with `drain` follows from its never having run.
test_gaps_between_functions_have_notes() {
    record_plant
    blkflow-analyze --format html
    same "ran
flow: this call never went to 'drain' at parts/tank.c:10:6" "$(notes "$(page_of main.c)" 13)"
    same "flow: this use of 'level' never saw its first value, from the declaration at parts/tank.c:3:5" \
        "$(notes "$(page_of main.c)" 14 | grep "'level' never saw")"
    same "ran
flow: no load ever read what this stored in 'valve.wear'" "$(notes "$(page_of valve.c)" 6)"
    same never "$(notes "$(page_of tank.c)" 12)"

    run_plant main.c parts/*.c
    blkflow-analyze --format html
    same '' "$(grep -l 'id="couplings"\|never saw' blkflow-html/index_files/*.html || true)"
}

# The use has 301 definitions, of which the 150 with an even number reached it.
test_an_end_lists_200_others_at_most() {
    {
        echo 'int g; int use(void) { return g; }'
        seq 300 | sed 's/.*/void set&(void) { g = &; }/'
        echo "int main(void) { $(seq 2 2 300 | sed 's/.*/set&(); use();/') }"
    } >many.c
    instrument $PROGRAM_LEVEL many.c -o many
    record ./many
    blkflow-analyze --format html
    same '[301,100,100]' "$(xpath "$(page_of many.c)" 'string(//*[@id="couplings"])' |
        jq -c '.[0][1] | [.[11], ([.[range(13; length; 3)]] | group_by(.)[] | length)]')"
}

panel() {
    texts '.coupling :is(h3, .quiet, .pair, .tested)'
}

test_a_click_leads_from_end_to_end_in_a_browser() {
    record_plant
    blkflow run --test '</script><b>' -- ./plant 3
    blkflow-analyze --format html
    start_browser
    visit "$(page_of main.c)"
    same '8:9:amount 10:9:amount 11:11:v 12:26:open 13:5:act 13:9:clamp 14:32:level' "$(places .end)"
    click '//*[@id="L12"]/span[.="open"]'
    same "✓load of 'valve.open'|read 1 store|✓parts/valve.c:5turn|tests </script><b>, one, three" "$(panel)"
    click '//a[b="parts/valve.c:5"]'
    same 'Coverage / parts/valve.c 5:8:open' "$(texts h1) $(places .picked)"
    same "✓store to 'valve.open'|read|✓main.c:12main|tests </script><b>, one, three" "$(panel)"
    same '6:8:wear' "$(places .end.lacking)"

    visit blkflow-html/index.html
    click '//tr[td="all-global-uses"]//a'
    same 'main.c|14:32|14:32|parts/tank.c|7:13|7:13' "$(texts '#gap-list :is(h3, .gap-row b)')"
    click '//a[b="7:13"]'
    same '7:13:level, 7:5:level 12:5:level' "$(places .picked), $(places .defines)"
    click "//*[@class='ends']/button[contains(., 'use of the global')]"
    reload
    same '✓3int level = 5;first value|✗7level = level + n;fill|✗12level = n;drain' "$(texts '.coupling .pair')"
    click '//a[b="12"]'
    same "✗definition of the global 'level'|0 of 2 pairs covered|✗main.c:14main|✗7level = level + n;fill" "$(panel)"
    back
    same '7:13:level' "$(places .picked)"
    console_is_empty
}

test_long_a_click_leads_from_end_to_end_in_firefox() {
    WEB_BROWSER=firefox test_a_click_leads_from_end_to_end_in_a_browser
}

test_long_a_pair_names_five_tests_at_first_in_a_browser() {
    local name
    record_plant
    for name in a b c d e; do blkflow run --test $name -- ./plant; done
    blkflow-analyze --format html
    start_browser
    visit "$(page_of valve.c)"
    click '//*[@id="L5"]/span[.="open"][2]'
    same 'tests a, b, c, d, e and 1 more|test three' "$(texts .tested)"
    click '//button[@class="more"]'
    same 'tests a, b, c, d, e, one|test three' "$(texts .tested)"
    click '//*[@class="variables"]/button[text()="open"]'
    same open "$(texts 'h2 code')"
    console_is_empty
}
