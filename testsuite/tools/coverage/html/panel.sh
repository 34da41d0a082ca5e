# shellcheck shell=bash
# The panel beside the source, and the words that it marks there.

# shellcheck source=testsuite/tools/coverage/html/pages.bash
. "$HERE/pages.bash"

# choose LINE: by its address, since a click in its middle may hit a variable.
choose() {
    in_page "location.hash = 'L$1'" >/dev/null
}

# pick LINE VARIABLE [NUMBER]: picks one of the variable's pairs, and prints what is marked. Those
# of a definition on the line come first, and then those of one that reaches it.
pick() {
    choose "$1"
    click "//section[@class='variables']/button[text()='$2']"
    click "(//*[@class='uses']/button)[${3:-1}]"
    places .picked
}

# A use and a definition of `n` follow each comment. Those have six characters of two bytes, three of
# four, six of Latin-1, and three control characters, each of which is shown as \x01.
check_columns() {
    local comment
    {
        printf '\xef\xbb\xbfint main(int n, char **v) { if (n) n++;\r\n'
        for comment in 'éééééé' '😀😀😀' '\xe9\xe9\xe9\xe9\xe9\xe9' '\x01\x01\x01'; do
            printf '\t/*%b*/ if (n) n = n + 1;\r\n' "$comment"
        done
        printf 'return n - 6; }\r\n'
    } >text.c
    instrument text.c -o text
    record ./text
    blkflow-analyze text.blkdb --format html
    visit "$(page_of text.c)"
    click '//*[@id="L6"]/span[.="n"]'
    same '1:14:n 1:36:n 2:20:n 3:17:n 4:20:n 5:26:n' "$(places .defines)"
    same '1:33:n 2:17:n 2:24:n 3:14:n 3:21:n 4:17:n 4:24:n 5:23:n 5:30:n 6:8:n' "$(places '.linked:not(.defines)')"
    choose 2
    press g
    same 4 "$(texts '.node rect + text' | tr '|' '\n' | grep -cx 'n = n + 1;')"
}

# UTF-8 needs no widths. A byte of Latin-1 is one character, and a control character four.
test_a_line_that_is_not_shown_as_it_is_has_widths() {
    printf 'int main(void) { return 0; }\r\n//é\r\n//é\xe9\x01\t.\r\n' >text.c
    instrument text.c -o text
    record ./text
    blkflow-analyze --format html
    same 'data-widths="1121100011"' "$(grep -o 'data-widths="[^"]*"' "$(page_of text.c)")"
}

record_ends() {
    echo '    if (k > 9) k = 0;' >part.inc
    cat >ends.c <<'EOF'
#define BUMP() (total += 1)
#define TWICE(x) ((x) + (x))
struct point { int x, y; };
int total;
int f(struct point s, int y)
{
    int k = y;
    BUMP();
    s.x = TWICE(y);
    if (s.y > y)
        y = 0;
#include "part.inc"
    return total + s.x + k;
}
int main(void) { return f((struct point){1, 2}, 1) != 4; }
EOF
    instrument ends.c -o ends
    record ./ends
    blkflow-analyze ends.blkdb --format html
    visit "$(page_of ends.c)"
}

check_ends() {
    record_ends
    same '5:5:f 8:5:BUMP' "$(pick 5 total)"
    same '5:20:s 10:9:s 10:11:y' "$(pick 10 s.y)"
    same '9:5:s 9:7:x 13:20:s 13:22:x' "$(pick 9 s.x)"
    same '8:5:BUMP 13:12:total' "$(pick 8 total)"
    click '//*[@id="L10"]/span[.="y"][1]'
    same s.y "$(texts 'h2 code')"
    click '//*[@id="L10"]/span[.="y"][2]'
    same y "$(texts 'h2 code')"
    same '7:9:k' "$(pick 7 k)"
    click '//a[.="Show the use in part.inc"]'
    same 'Coverage / part.inc 1:9:k' "$(texts h1) $(places .picked)"
    click '//a[.="Show the definition in ends.c"]'
    same 'Coverage / ends.c 7:9:k' "$(texts h1) $(places .picked)"
}

# The one call has a = b = 0. On line 18, only `a < 1` has to be shown, by a row in which it is false.
check_excused() {
    choose 16
    same 'LCOV_EXCL_BR_LINE' "$(texts 'aside .excuse' | sed -n 's/ .*: the caller checks$//p')"
    same '' "$(texts 'aside .missing')"
    same 'not required|covered, but not required' "$(in_page 'all("aside section > .entry .mark").map((e) => e.title).join("|")')"
    same '' "$(texts '.variables .covered')"
    choose 17
    same 'never ran, not required' "$(texts 'aside h2 small')"
    contains <(texts 'aside .excuse') 'only with hardware'
    same '·r' "$(texts '.variables .chip')"
    press g
    same 'line 17 · 0×' "$(texts '.node.out[data-line="17"] .quiet')"
    press "$ESCAPE"
    choose 18
    same '✗aa < 1|·bb < 1' "$(texts '.mcdc p')"
    same 'F–false✗ add' "$(texts '.mcdc tr.missing')"
}

check_infeasible() {
    choose 8
    same '∅true0×|✓false1×' "$(texts 'aside section > .entry')"
    contains <(texts 'aside section > .reason') 'infeasible: '
    same '' "$(texts '.mcdc .missing')"
    choose 6
    click '//section[@class="variables"]/button[text()="i"]'
    contains <(texts '.pair.infeasible + .reason') "infeasible: 'i < 3'"
    choose 7
    press n
    same 'if (a < 1 &&' "$(texts .current)"
    visit 'blkflow-html/index_files/gaps.html#gaps=sc1%2B'
    same '6:5|9:9' "$(texts '.gap-row.infeasible b')"
    contains <(texts '.gap-row:not(.infeasible) b') 4:5
}

test_long_the_panel_in_a_browser() {
    start_browser
    check_columns
    check_ends
    cp "$HERE/ruled_out.c" .
    instrument ruled_out.c -o ruled_out
    record ./ruled_out
    blkflow-analyze ruled_out.blkdb --format html
    visit "$(page_of ruled_out.c)"
    check_excused
    check_infeasible
    console_is_empty
}

test_long_the_panel_in_firefox() {
    WEB_BROWSER=firefox test_long_the_panel_in_a_browser
}
