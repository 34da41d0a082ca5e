# shellcheck shell=bash
# What the browser does to the pages: its history, and the size of its window.

# shellcheck source=testsuite/tools/coverage/html/pages.bash
. "$HERE/pages.bash"

# survives EXPECTED COMMAND...: it prints the same now, after a reload, after leaving the page and
# coming back, and from a copy of the address.
survives() {
    local link
    same "$1" "$("${@:2}")"
    link=$(in_page location.href)
    reload
    same "$1" "$("${@:2}")" 'what a reload shows'
    webdriver POST /url '{"url": "about:blank"}' >/dev/null
    back
    same "$1" "$("${@:2}")" 'what Back shows'
    visit "$link"
    same "$1" "$("${@:2}")" 'what a copied link shows'
}

# Whether nothing covers either end of the current line.
current_is_in_view() {
    in_page "all('.current').map((line) => {
        const { left, top, bottom } = line.getBoundingClientRect();
        return line.id + ' ' + [top + 2, bottom - 2].every((y) => line.contains(document.elementFromPoint(left + 200, y)));
    }).join()"
}

pair_in_view() {
    echo "$(current_is_in_view) $(texts 'h2 code') $(places .picked)"
}

# sample.c is 300 lines further down, and has as many after it.
record_padded() {
    mkdir src lib
    { printf '\n%.0s' {1..300} && cat "$SUITE/tools/coverage/reports/sample.c" && printf '\n%.0s' {1..300}; } >src/sample.c
    echo '__attribute__((constructor)) void early(void) { return; }' >lib/early.c
    record_paths src/sample.c lib/early.c
    blkflow-analyze --format html
}

test_long_the_address_keeps_the_view_in_a_browser() {
    record_padded
    start_browser
    visit blkflow-html/index.html
    click '//th/button[.="lines"]'
    click '//tr[td="lib/"]//button'
    click '//tr[td/a="sample.c"]//button'
    click '//summary[.="All criteria"]'
    survives 'src/|sample.c|unused|main|clamp|lib/' texts '.tree td:first-child, #totals td'
    click '//a[.="clamp"]'
    back
    same 'src/|sample.c|unused|main|clamp|lib/' "$(texts '.tree td:first-child')"
    press '/cla'
    survives 'src/|sample.c|clamp' texts '.tree td:first-child'

    click '//a[.="clamp"]'
    press jj
    survives 'L306 true' current_is_in_view
    click '//*[@id="L308"]/span[.="result"]'
    click '(//*[@class="uses"]/button)[2]'
    survives 'L308 true result 307:9:result 308:12:result' pair_in_view
    click '//option[.="branches"]'
    survives "decision 'argc > 2' was never true" texts '#source p'
    in_page 'scrollTo(0, 0)' >/dev/null
    click '//summary'
    click '//a[.="main"]'
    same 'L316 true' "$(current_is_in_view)"
    back
    same 'L308 true result 307:9:result 308:12:result' "$(pair_in_view)"
    console_is_empty
}

test_long_the_address_keeps_the_view_in_firefox() {
    WEB_BROWSER=firefox test_long_the_address_keeps_the_view_in_a_browser
}

# fits SELECTOR: the page does not scroll sideways, and each of those has room but takes no screen.
fits() {
    same 'true true' "$(in_page "((root, boxes) => (root.scrollWidth <= root.clientWidth) + ' ' +
        (boxes.length > 0 && boxes.every(({ width, height }) => width >= 150 && height <= 80)))(
        document.documentElement, all('$1').map((e) => e.getBoundingClientRect()))")" "whether $1 fits in $width"
}

test_long_any_window_in_a_browser() {
    local width name step
    name=$(printf 'Long%.0s' {1..150})
    record_padded
    echo "struct $name { int get($name *p) { return p != 0; } void idle() {} }; int main() { return $name().get(0); }" >"src/a_${name::60}.cc"
    CC=$CXX instrument src/*.cc -o long
    record ./long
    blkflow-analyze long.blkdb blkflow.blkdb --format html --feasible-only
    start_browser
    for width in 500 800 1100 1440; do
        resize "$width" 700
        visit 'blkflow-html/index.html#search=get&toggled=Classes'
        fits '.tree td:first-child'
        click '//tr[@class="function"]/td[1]/a'
        fits '.owner code[title^=Long]'
        click '//summary'
        fits '.tree td:first-child'
        visit 'blkflow-html/index_files/gaps.html#gaps=functions'
        fits '#gap-list h4'
        visit "$(page_of sample.c)"
        fits h1
        for step in n n n p j j j j j; do
            press $step
            [[ $(current_is_in_view) == *true ]] || fail "the line is covered in $width"
        done
    done
    console_is_empty
}

test_long_any_window_in_firefox() {
    WEB_BROWSER=firefox test_long_any_window_in_a_browser
}
