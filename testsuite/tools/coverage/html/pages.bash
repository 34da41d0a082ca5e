# shellcheck shell=bash
# What the tests of the HTML report share.

# shellcheck source=testsuite/tools/coverage/reports/common.bash
. "$SUITE/tools/coverage/reports/common.bash"
# shellcheck source=testsuite/tools/coverage/html/browser.bash
. "$HERE/browser.bash"

# xpath PAGE EXPRESSION
xpath() {
    xmllint --html --xpath "$2" "$1" 2>xmllint.log
}

# page_of NAME [INDEX]: the path of that file's page.
page_of() {
    local index=${2:-blkflow-html/index.html}
    echo "${index%/*}/$(xpath "$index" "string(//tr[@class='file']/td/a[.='$1']/@href)")"
}

# notes PAGE LINE: the line's class, and then the class and text of each note under it.
notes() {
    xpath "$1" "string(//*[@id='L$2']/@class)"
    sed -n "/^<div id=\"L$2\"/,/^<div id=\"L$(($2 + 1))\"/s|^<p class=\"\([^\"]*\)\">\(.*\)</p>|\1: \2|p" "$1" |
        sed "s/&apos;/'/g; s/&gt;/>/g; s/&lt;/</g; s/&amp;/\&/g"
}

# record_paths SOURCE...: as record_sample does, with the paths, and with any further sources.
record_paths() {
    instrument -g -fplugin-arg-blkflow-level=paths "$@" -o sample
    blkflow run --test low -- ./sample 1
    blkflow run --test high -- ./sample 7
}
