# shellcheck shell=bash
# The HTML report: its plain pages, and what a browser makes of them.

# shellcheck source=testsuite/tools/coverage/html/pages.bash
. "$HERE/pages.bash"

test_the_pages_need_no_script() {
    local page
    sed '19s|$| /* <b>\&amp; */|' "$SUITE/tools/coverage/reports/sample.c" >'a <i>&.c'
    record_sample 'a <i>&.c'
    blkflow-analyze --format html
    same 'a <i>&.c' "$(xpath blkflow-html/index.html 'string(//table//a)')"
    same '77.7% 7/9' "$(xpath blkflow-html/index.html 'string(//tr[td="lines"]/td[2])')"
    page=blkflow-html/$(xpath blkflow-html/index.html 'string(//table//a/@href)')
    same '2*    if (argc > 2) /* <b>&amp; */' "$(xpath "$page" 'concat(//*[@id="L19"]/@data-count, //*[@id="L19"])')"
    same 'partly never ran' "$(xpath "$page" 'concat(//*[@id="L19"]/@class, " ", //*[@id="L20"]/@class, " ", //*[@id="L21"]/@class)')"
    same "decision 'argc > 2' was never true" "$(xpath "$page" 'string(//*[@id="L19"]/following-sibling::p)')"
    cmp blkflow-html/index.html "${page%/*}/$(xpath "$page" 'string(//a/@href)')"
    same 'http://www.w3.org/2000/svg' "$(grep -rhoE 'https?://[a-z0-9./]*' blkflow-html)"
}

test_the_output_can_name_the_index() {
    record_sample
    exits 1 blkflow-analyze -o 'out/my #1.html' --fail-under lines=80
    same 'my%20%231_files' "$(dirname "$(xpath 'out/my #1.html' 'string(//a/@href)')")"
    contains 'out/my #1_files'/[0-9a-f]*.html 'href="../my%20%231.html"'
    contains 'out/my #1.html' 'Gate failed'
    record_sample other.c
    blkflow-analyze -o 'out/my #1.html'
    same 'html js' "$(find out/*_files -type f ! -name 'report.*' ! -name gaps.html | sed 's/.*\.//' | sort | xargs)"
    refused 'cannot make blkflow.blkdb/index_files' --format html -o blkflow.blkdb
    exits 2 blkflow-analyze --format html -o -
    exits 2 blkflow-analyze --format html --missing lines
}

test_an_edited_source_gets_figures_but_no_lines() {
    record_sample
    sed -i 1i'/* new */' ./*.c
    blkflow-analyze --format html -o out 2>stderr
    contains out/index.html 'has changed since it was compiled'
    contains "$(page_of sample.c out/index.html)" '7/9'
    same 0 "$(xpath "$(page_of sample.c out/index.html)" 'count(//*[@data-count])')"
}

test_a_page_has_one_name_from_any_directory() {
    local name
    record_sample src/sample.c
    mkdir build
    blkflow-analyze --format html -o top
    name=$(basename "$(page_of sample.c top/index.html)")
    (cd build && blkflow-analyze ../blkflow.blkdb --format html -o ../beside)
    (cd src && blkflow-analyze ../blkflow.blkdb --format html -o ../within)
    start_repository
    (cd build && blkflow-analyze ../blkflow.blkdb --format html -o ../versioned)
    same "$(printf "%s/index_files/$name\n" beside top versioned within)" "$(printf '%s\n' */index_files/[0-9a-f]*.html)"
    same src/sample.c "$(xpath "versioned/index_files/$name" 'string(//title)')"
}

test_every_page_says_what_narrows_the_report() {
    local page
    start_repository
    record_sample
    blkflow-analyze --format html -o whole
    same '' "$(grep -rl --include='*.html' Filtered whole || true)"
    git commit -q --allow-empty -m first
    blkflow-analyze --format html --diff HEAD --exclude '<b>*' --test low --feasible-only 2>stderr
    for page in blkflow-html/{index,index_files/gaps}.html "$(page_of sample.c)"; do
        same 'Filtered by --diff HEAD, --exclude <b>*, --test low, --feasible-only' "$(xpath "$page" 'string(//*[@id="filters"])')"
        same Filtered "$(xpath "$page" 'string(//header/span)')"
    done
}

test_many_crashes_and_warnings_take_one_banner_each() {
    local i index=blkflow-html/index.html
    printf '%s\n' 'int main(int argc, char **argv) {' 'if (argc > 1)' '__builtin_trap();' '*(volatile int *)0 = 1; }' \
        '// LCOV_EXCL_'{A,B,C,D} >crash.c
    instrument -g crash.c -o crash
    for i in {1..39}; do BLKFLOW_TEST=t$i exits 132 record ./crash now; done 2>signals
    exits 139 record ./crash 2>signals
    blkflow-analyze --format html 2>stderr
    same '2 40 crashes 4 warnings' "$(xpath $index 'concat(count(//*[contains(@class, "notice")]), " ",
        //*[@class="notice bad"]/summary, " ", //*[@class="notice warning"]/summary)')"
    same "SIGILL at crash.c:3 ended $PWD/crash in test 't1', and 38 more runs" "$(xpath $index 'string(//details/details/summary/a)')"
    same 39 "$(xpath $index 'count(//*[@class="notice bad"]/details/p)')"
    same "SIGSEGV at crash.c:4 ended $PWD/crash" "$(xpath $index 'string(//*[@class="notice bad"]/p/a)')"
    same "ran
crash: SIGILL at crash.c:3 ended $PWD/crash in test 't1', and 38 more runs" "$(notes "$(page_of crash.c)" 3)"
}

test_the_tree_in_a_browser() {
    mkdir -p src/deep/er lib
    echo 'int idle(void) { return 1; }' >src/deep/er/idle.c
    echo '__attribute__((constructor)) void early(void) { return; }' >lib/early.c
    cp "$SUITE/tools/coverage/reports/sample.c" src
    instrument src/sample.c src/deep/er/idle.c lib/early.c -o sample
    record ./sample 7
    blkflow-analyze --format html
    start_browser
    visit blkflow-html/index.html
    same 'lib/|early.c|src/|deep/er/|idle.c|sample.c' "$(texts '.tree td:first-child')"
    same '100.0% 1/1|70.0% 7/10|0.0% 0/1' "$(texts '.directory td:nth-child(3)')"
    click '//th/button[.="lines"]'
    same 'src/|deep/er/|idle.c|sample.c|lib/|early.c' "$(texts '.tree td:first-child')"
    click '//th/button[.="lines"]'
    click '//tr[td/a="sample.c"]//button'
    same 'lib/|early.c|src/|sample.c|clamp|main|unused|deep/er/|idle.c' "$(texts '.tree td:first-child')"
    press /SRC\ unu
    same 'src/|sample.c|unused' "$(texts '.tree td:first-child')"
    press "$DOWN$DOWN$DOWN$ENTER"
    same 'int unused(void)' "$(texts .current)"
    press t
    same dark "$(in_page 'getComputedStyle(document.documentElement).colorScheme')"
    press u
    same 'Coverage dark' "$(texts h1) $(in_page 'document.documentElement.dataset.theme')"
    console_is_empty
}

test_a_source_in_a_browser() {
    record_sample
    blkflow run --test '</script><b>' -- ./sample 7
    exits 132 blkflow run --test trap -- ./sample 1 now
    blkflow-analyze --format html
    start_browser
    visit blkflow-html/index.html
    click '//p[strong="Crash"]/a'
    same '__builtin_trap();' "$(texts .current)"
    same "SIGILL at sample.c:20 ended $PWD/sample in test 'trap'" "$(texts '#L20 + .crash')"
    same 'trapfailed' "$(texts '.tests p')"

    press n
    same "condition 'limit > 0' was never false" "$(texts '.current + p')"
    same 'if' "$(texts '.current .keyword')"
    same 'F–false✓ seen|TFfalse✗ add|TTtrue✓ seen' "$(texts '.mcdc tr:has(td)' | tr '|' '\n' | sort | paste -sd '|')"
    same '✓an > limit|✗blimit > 0' "$(texts '.mcdc p')"
    press j
    same '</script><b>passed|highpassed' "$(texts '.tests p')"
    press n
    same 'int unused(void)' "$(texts .current)"

    click '//*[@id="L8"]/span[.="result"]'
    same 'defined5int result = n;|✓8return result;|defined7result = limit;|✓8return result;' "$(texts .pair)"
    click '(//button[@class="pair covered"])[2]'
    same 'L7 L8' "$(in_page '[...document.querySelectorAll(".picked")].map((e) => e.parentElement.id).join(" ")')"
    click '//*[@id="L6"]/span[@class="name variable lacking"]'
    click '//button[@class="pair missing"]'
    same 'limit|limit' "$(texts .picked)"
    same false "$(texts '[aria-current] small')"

    press g
    same 'entry|n > limit ?|limit > 0 ?|result = limit;|return result;' "$(texts '.node title + rect + text')"
    same 'false 0×' "$(texts '.edge.never text')"
    click '//*[@data-line="7"]/*[local-name()="text"]'
    same 'result = limit;' "$(texts .current)"
    press '?'
    contains <(texts 'dialog td') 'Go to the next gap'
    press "$ESCAPE"
    same '' "$(texts dialog)"
    console_is_empty
}

test_line_100000_in_a_browser() {
    { printf '/* caf\xe9\r\n' && printf ' * if (comment)\r\n%.0s' {1..99980} && echo '*/' && cat "$SUITE/tools/coverage/reports/sample.c"; } >long.c
    record_sample long.c
    blkflow-analyze --format html
    start_browser
    visit "$(page_of long.c)"
    same '/* café' "$(texts '#L1 .comment')"
    press nnn
    same 'L100001 true' "$(in_page '((e) => e.id + " " + (Math.abs(e.getBoundingClientRect().top - innerHeight / 2) < innerHeight / 2))(
        document.querySelector(".current"))')"
    same true "$(in_page 'getComputedStyle(all(".current")[0], "::before").content.includes("counter(line)")')" 'its number'
    same '* if (comment)' "$(texts '#L99950 .comment')"
    console_is_empty
}

test_long_the_tree_in_firefox() {
    WEB_BROWSER=firefox test_the_tree_in_a_browser
}

test_long_a_source_in_firefox() {
    WEB_BROWSER=firefox test_a_source_in_a_browser
}

test_long_line_100000_in_firefox() {
    WEB_BROWSER=firefox test_line_100000_in_a_browser
}
