# shellcheck shell=bash
# The HTML report.

# xpath PAGE EXPRESSION
xpath() {
    xmllint --html --xpath "$2" "$1" 2>xmllint.log
}

record_sample() {
    printf '%s\n' 'int main(int argc, char **argv)' '{' '    if (argc < 1 && argv) /* <b>&amp; */' \
        '        return 1;' '    return 0;' '}' >'a <i>&.c'
    instrument 'a <i>&.c' -o t
    record ./t
}

test_an_index_leads_to_each_source_with_its_counts() {
    local page
    record_sample
    blkflow-analyze --format html
    same 'a <i>&.c' "$(xpath blkflow-html/index.html 'string(//a)')"
    same '2/3  66.6%' "$(xpath blkflow-html/index.html 'string(//tr[td="lines"]/td[2])')"
    page=blkflow-html/$(xpath blkflow-html/index.html 'string(//a/@href)')
    same '31*    if (argc < 1 && argv) /* <b>&amp; */' "$(xpath "$page" 'string(//*[@id="L3"])')"
    same 'partly never ran' "$(xpath "$page" 'concat(//*[@id="L3"]/@class, " ", //*[@id="L4"]/@class, " ", //*[@id="L5"]/@class)')"
    same "decision 'argc < 1 && argv' was never true" "$(xpath "$page" 'string(//*[@id="L3"]/following-sibling::p)')"
    cmp blkflow-html/index.html "${page%/*}/$(xpath "$page" 'string(//a/@href)')"
}

test_the_output_can_name_the_index() {
    record_sample
    exits 1 blkflow-analyze -o 'out/my #1.html' --fail-under lines=70
    same 'my%20%231_files' "$(dirname "$(xpath 'out/my #1.html' 'string(//a/@href)')")"
    contains 'out/my #1_files'/*.html 'href="../my%20%231.html"'
    exits 2 blkflow-analyze --format html -o t.blkdb
    contains stderr 'cannot make t.blkdb/index_files'
    exits 2 blkflow-analyze --format html -o -
    exits 2 blkflow-analyze --format html --missing lines
}

test_an_edited_source_gets_figures_but_no_lines() {
    record_sample
    sed -i 1i'/* new */' ./*.c
    blkflow-analyze --format html -o out 2>stderr
    contains out/index.html 'has changed since it was compiled'
    contains out/index_files/*.html '2/3'
    same 0 "$(xpath out/index_files/*.html 'count(//*[@id])')"
}
