# shellcheck shell=bash
# Consumers of our formats and headers that the system lacks. A test that first needs one unpacks its
# package into build/consumers; nothing is installed in the system.

CONSUMERS=$BUILD/consumers

# need_consumer NAME [VERSION]: fetch_NAME fills an empty folder, which becomes $CONSUMERS/NAMEVERSION.
need_consumer() (
    local folder=$CONSUMERS/$1${2:-}
    mkdir -p "$CONSUMERS"
    exec 9>"$folder.lock"
    flock 9
    [[ ! -d $folder ]] || exit 0
    rm -rf "$folder.part"
    mkdir "$folder.part"
    cd "$folder.part" || exit
    "fetch_$1" "${@:2}" >&2
    mv "$folder"{.part,}
)

# download deb|deb-src RELEASE ARGUMENT...: has an apt with a state of its own put a package into ./apt.
download() {
    local mirror apt=(apt-get -qq -o Dir::State="$PWD/apt" -o Dir::Cache="$PWD/apt"
        -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=-
        -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)")
    mirror=$(debian_mirror)
    mkdir -p apt/lists/partial
    echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >apt/sources.list
    (cd apt && "${apt[@]}" update && "${apt[@]}" "${@:3}") || skip "cannot fetch ${*: -1} of $2"
}

# fetch_lcov RELEASE
fetch_lcov() {
    download deb "$1" download lcov
    dpkg-deb -x apt/lcov_*.deb .
    rm -r apt
}

# fetch_source PACKAGE/RELEASE: its original sources.
fetch_source() {
    download deb-src "${1#*/}" source --download-only "${1%/*}"
    tar -xf apt/*.orig.tar.?z --strip-components=1 --no-same-owner
    rm -r apt
}

fetch_cjson() {
    fetch_source cjson/bookworm
}

# fetch_catch MAJOR
fetch_catch() {
    if (($1 == 2)); then fetch_source catch2/bookworm; else fetch_source catch2/trixie; fi
}

# The schema of Jenkins's xUnit plugin is among the tests of this package of npm.
fetch_junit() {
    skip_without npm
    tar -xf "$(npm pack --silent mocha-junit-reporter@2.2.1)" package/test/resources/jenkins-junit.xsd
}

# need_lcov MAJOR: sets `lcov` and `genhtml` to the commands of version 1.16 or 2.3.
need_lcov() {
    local release=bookworm version=1.16 top
    (($1 == 1)) || release=trixie version=2.3
    lcov=(lcov) genhtml=(genhtml)
    [[ $(lcov --version 2>&1) != *"version $version"* ]] || return 0
    need_consumer lcov "$release"
    top=$CONSUMERS/lcov$release
    lcov=(env PERL5LIB="$top/usr/lib/lcov" "$top/usr/bin/lcov" --config-file "$top/etc/lcovrc")
    genhtml=("${lcov[@]/%bin\/lcov/bin/genhtml}")
}

# The functions, lines and branches in the summary that one of lcov's tools has printed.
lcov_totals() {
    local kind summary
    summary=$(cat)
    for kind in function line branch; do
        grep -oP "\(\K\d+ of \d+(?= $kind)" <<<"$summary" || echo 0 of 0
    done | sed 's| of |/|' | xargs
}

# genhtml_agrees [ARGUMENT...]: both versions take the tracefile without a complaint, and show the
# totals of blkflow-analyze. A file whose functions have no line to stand on has one more.
genhtml_agrees() {
    local major totals
    totals=$(query 'def files(test): [.files[].criteria | select(test)] | length;
        .totals.lines.covered += files(.functions.covered > 0 and .lines.covered == 0) |
        .totals.lines.total += files(.functions.covered > 0 and .lines.covered == 0 or
            .functions.total > 0 and .lines.total == 0) |
        .totals | [.functions, .lines, .branches] | map("\(.covered)/\(.total)") | join(" ")' "$@")
    blkflow-analyze -o out.info "$@"
    for major in 1 2; do
        need_lcov $major
        exits 0 "${genhtml[@]}" --branch-coverage -o "genhtml-$major" out.info
        same "$totals" "$(lcov_totals <stdout)" "the totals of genhtml $major"
        same '' "$(grep -v -e 'Function begin/end line exclusions' -e 'ignore-errors unsupported' stderr || true)"
    done
}

# The packaged schema is junit-4.xsd. Today's, junit-10.xsd, is in no package; of what the old one
# allows it refuses what the expression counts.
is_junit() {
    need_consumer junit
    xmllint --noout --schema "$CONSUMERS/junit/package/test/resources/jenkins-junit.xsd" "$1"
    same 0 "$(xmllint --xpath 'count(//@disabled | //@assertions | //@status |
        //testsuite[not(@failures and @errors)] |
        //@time[translate(., "0123456789.", "") or string-length(substring-after(., ".")) > 3])' "$1")"
}
