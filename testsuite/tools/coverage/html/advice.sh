# shellcheck shell=bash
# The tests to write next, at the top of the index.
#
# sample.c lacks a call of `unused`, `limit > 0` false on line 6, and `argc > 2` true on line 19. The
# second needs `n > limit` true before it, which only the test `high` takes.

# shellcheck source=testsuite/tools/coverage/html/pages.bash
. "$HERE/pages.bash"

CLAMP="in clamp: 'limit > 0' was never false"
MAIN="in main: 'argc > 2' was never true"
UNUSED="function 'unused' was never called"

# The headings of the entries, sorted.
causes() {
    local i index=blkflow-html/index.html
    for ((i = $(xpath "$index" 'count(//*[@id="advice"]/details)'); i > 0; i--)); do
        xpath "$index" "string(//*[@id='advice']/details[$i]//*[@class='cause'])"
    done | sort
}

# The entries of the open page, laid out as `blkflow next` prints them, but for the columns.
entries_as_text() {
    in_page "all('#advice details').map((entry) => {
        const text = (selector) => entry.querySelector(selector).textContent;
        const name = ({ previousElementSibling: before }) => before.matches('dt') ? before.textContent : '';
        return [text('b') + '. ' + text('.where') + ': ' + text('.cause'), ...[...entry.querySelectorAll('dd')]
            .map((field) => '   ' + name(field).padEnd(8) + ' ' + field.textContent)].join('\\n');
    }).join('\\n\\n')"
}

next_without_columns() {
    blkflow next "$@" | sed -E 's/^([0-9]+\. [^:]*:[0-9]+):[0-9]+:/\1:/'
}

test_a_part_gets_advice_on_itself_alone() {
    start_repository
    sed '13s/$/ /' "$SUITE/tools/coverage/reports/sample.c" >sample.c
    echo 'int idle(void) { return 1; }' >idle.c
    commit_all first
    cp "$SUITE/tools/coverage/reports/sample.c" .
    record_paths sample.c idle.c
    blkflow-analyze --format html --diff HEAD
    same "$UNUSED" "$(causes)"
    blkflow-analyze --format html --function main
    same "$MAIN" "$(causes)"
    blkflow-analyze --format html --exclude sample.c
    same "function 'idle' was never called" "$(causes)"
}

# Both outcomes of `argc > 1` are taken, and after it no value makes `argc < 0` true.
test_a_report_says_when_nothing_is_left() {
    printf '%s\n' 'int main(int argc, char **argv) {' 'if (argc > 1)' 'if (argc < 0)' 'return 1;' 'return 0; }' >done.c
    instrument done.c -o program
    record ./program
    record ./program twice
    blkflow-analyze --format html
    same '' "$(causes)"
    contains <(xpath blkflow-html/index.html 'string(//*[@id="advice"]/p)') 'No test is left to write'
}

check_order() {
    visit blkflow-html/index.html
    same "$UNUSED"$'\n'"$CLAMP"$'\n'"$MAIN" "$(texts .cause | tr '|' '\n' | sort)"
    same "$(next_without_columns)" "$(entries_as_text)"
    same 'advice true' "$(in_page "((first) => first.id + ' ' + (first.querySelector('dd').getBoundingClientRect().bottom < innerHeight))(
        all('main > :is(details, table, input)')[0])")"
}

check_way() {
    click "//details[summary/span=\"$CLAMP\"]/summary//a"
    press .
    reload
    same "$CLAMP" "$(texts .trail-title)"
    same "'n > limit' true|'limit > 0' false; the nearest test turns away here" "$(texts 'li + li .step span')"
    same '3:12:clamp 6:9:n 6:22:limit' "$(places .on-trail)"
    same 6:9:n "$(places .picked)"
    back
    click "//summary/span[.=\"$UNUSED\"]"
    click "//details[summary/span=\"$UNUSED\"]/p/a"
    same '11:5:unused' "$(places .picked)"
    back
    same 'unused()' "$(texts '#advice details:not(:first-of-type) .call')"
}

# Its two entries have one line, and each is opened and closed by itself.
check_markup() {
    local text='"<img src=x>&amp;</script>"' name='<i>&lt;</dd>"'
    printf '%s\n' 'int has(const char *s) { return !s; }' \
        "int main(int argc, char **argv) { if (has($text)) return 2; return argc > 7 ? 3 : 0; }" >'<u>.c'
    instrument '<u>.c' -o markup
    BLKFLOW_TEST=$name record ./markup
    blkflow-analyze markup.blkdb --only-run --format html -o marked
    visit marked/index.html
    same 0 "$(in_page 'all("#advice :is(img, i, u, script)").length')"
    contains <(entries_as_text) "test '$name', at 2:39: 'has($text)' is never true"
    same "$(next_without_columns markup.blkdb --only-run)" "$(entries_as_text)"
    click '//*[@id="advice"]/details[2]/summary/b'
    reload
    same '1|2' "$(texts '#advice details[open] b')"
    click '//summary[contains(., "has(")]//a'
    same "in main: 'has($text)' was never true" "$(texts .trail-title)"
    same 0 "$(in_page 'all("img, aside i, u").length')"
}

test_advice_in_a_browser() {
    record_sample
    blkflow-analyze --format html
    start_browser
    check_order
    check_way
    check_markup
    console_is_empty
}

test_long_advice_in_firefox() {
    WEB_BROWSER=firefox test_advice_in_a_browser
}

test_long_advice_fits_any_window_in_a_browser() {
    local width name
    name=$(printf 'long%.0s' {1..40})
    mkdir "$name"
    echo "int $name(int ${name}_n) { return ${name}_n > 3 ? 1 : 2; } int main(void) { return $name(0) - 2; }" >"$name/a.c"
    instrument "$name/a.c" -o long
    BLKFLOW_TEST=$name record ./long
    blkflow-analyze --format html
    start_browser
    for width in 390 500 800 1440; do
        resize "$width" 800
        visit blkflow-html/index.html
        same true "$(in_page "all('#advice :is(.cause, .where, dd)').map((e) => e.getBoundingClientRect())
            .every(({ width, right }) => width >= 150 && right <= document.documentElement.clientWidth)")" "the fit in $width"
        click '//a[.="Show the way in the source"]'
        same true "$(in_page "all('header > *').every((e) =>
            e.getBoundingClientRect().bottom <= e.parentElement.getBoundingClientRect().bottom)")" "the header in $width"
    done
}

test_long_advice_fits_any_window_in_firefox() {
    WEB_BROWSER=firefox test_long_advice_fits_any_window_in_a_browser
}
