# shellcheck shell=bash
# Drives a headless Chromium, or Firefox if WEB_BROWSER says so, through WebDriver. The browser ends
# with the shell that started it.

# shellcheck source=testsuite/tools/coverage/reports/consumers.bash
. "$SUITE/tools/coverage/reports/consumers.bash"

# Prints a JSON string. jq would do it, but takes longer to start than the browser takes to answer.
quoted() {
    local text=${1//\\/\\\\}
    text=${text//\"/\\\"}
    echo "\"${text//$'\n'/\\n}\""
}

# webdriver METHOD PATH [JSON]: prints the value of the answer.
webdriver() {
    local answer plain='^\{"value":("([^"\\]*)"|([a-z0-9]*))\}$'
    answer=$(curl -sS --noproxy '*' -X "$1" "$session$2" -H 'Content-Type: application/json' ${3:+--data-binary "$3"})
    if [[ $answer =~ $plain ]]; then
        echo "${BASH_REMATCH[2]}${BASH_REMATCH[3]}"
    else
        jq -rc '.value | if .error? // false then error(.message) else . end' <<<"$answer" || fail "from $2 ${3:-}"
    fi
}

# start_session CAPABILITIES COMMAND...: the command is a driver that prints its port.
start_session() {
    local port
    : >driver.log
    "${@:2}" >>driver.log 2>&1 &
    driver=$!
    until port=$(grep -oP '(successfully on port |Listening on 127.0.0.1:)\K\d+' driver.log); do
        kill -0 $driver
        sleep 0.1
    done
    session=http://127.0.0.1:$port/session
    trap 'curl -s --noproxy "*" -X DELETE "$session" >>driver.log; kill $driver' EXIT
    session+=/$(webdriver POST '' "{\"capabilities\": {\"alwaysMatch\": $1}}" | jq -r .sessionId)
}

skip_in_a_snap() {
    if [[ $(command -v "$1") == /snap/* ]] || grep -qI /snap/ "$(command -v "$1")"; then
        skip "a browser in a snap cannot read the test's folder"
    fi
}

start_chromium() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync '--host-resolver-rules=MAP * ~NOTFOUND'
        "--user-data-dir=$PWD/profile" '--window-size=1440,1000')
    command -v chromedriver >/dev/null || needs chromium-driver
    skip_without chromedriver
    skip_in_a_snap chromedriver
    ((EUID != 0)) || flags+=(--no-sandbox)
    start_session "$(jq -n '{"goog:loggingPrefs": {browser: "ALL"}, "goog:chromeOptions": {args: $ARGS.positional}}' \
        --args -- "${flags[@]}")" chromedriver --port=0
}

# Debian 12 has no package of it.
fetch_geckodriver() {
    skip_without micromamba
    micromamba create -y -q -p "$PWD/conda" --override-channels -c conda-forge geckodriver || skip 'cannot fetch geckodriver'
}

start_firefox() {
    needs firefox-esr
    command -v geckodriver >/dev/null || need_consumer geckodriver
    HOME=$PWD PATH=$PATH:$CONSUMERS/geckodriver/conda/bin start_session '{"moz:firefoxOptions": {
        "binary": "/usr/lib/firefox-esr/firefox-esr", "args": ["-headless", "-width=1440", "-height=1000"],
        "prefs": {"network.dns.disabled": true, "network.proxy.type": 0}}}' \
        geckodriver --port=0 --websocket-port=0 --profile-root="$PWD"
}

start_browser() {
    "start_${WEB_BROWSER:-chromium}"
}

# visit PATH, which may have a fragment, or a whole URL. The page is loaded anew.
visit() {
    local url=$1
    [[ $url == file:* ]] || url=file://$PWD/$url
    webdriver POST /url '{"url": "about:blank"}' >/dev/null
    webdriver POST /url "{\"url\": $(quoted "$url")}" >/dev/null
}

back() {
    webdriver POST /back '{}' >/dev/null
}

reload() {
    webdriver POST /refresh '{}' >/dev/null
}

# resize WIDTH HEIGHT
resize() {
    webdriver POST /window/rect "{\"width\": $1, \"height\": $2}" >/dev/null
}

# in_page EXPRESSION: its value, once the page has what it was loading and has been drawn again.
in_page() {
    webdriver POST /execute/async "{\"args\": [], \"script\": $(quoted "
        const all = (selector) => [...document.querySelectorAll(selector)];
        const answer = () => all('[aria-busy=true]').length ? setTimeout(answer, 20) : arguments[0]($1);
        requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(answer)))")}"
}

# texts SELECTOR: those of the elements that are shown, between bars.
texts() {
    in_page "all('$1').filter((e) => e.checkVisibility())
        .map((e) => e.textContent.replace(/\\s+/g, ' ').trim()).join('|')"
}

# places SELECTOR: the words of the source that it selects, each as LINE:CHARACTER:WORD.
places() {
    in_page "all('#source $1').map((word) => {
        const before = new Range();
        before.setStart(word.parentElement, 0);
        before.setEndBefore(word);
        return [word.parentElement.id.slice(1), [...before.toString()].length + 1, word.textContent].join(':');
    }).join(' ')"
}

# click XPATH: as with a mouse, so it fails if something covers the element.
click() {
    local element
    element=$(in_page "document.evaluate($(quoted "$1"), document, null, 9).singleNodeValue")
    [[ $element =~ :\"([^\"]+)\"\}$ ]] || fail "${BASH_SOURCE[1]}:${BASH_LINENO[0]}: no $1"
    webdriver POST "/element/${BASH_REMATCH[1]}/click" '{}' >/dev/null
}

ENTER=$'\ue007' ESCAPE=$'\ue00c' DOWN=$'\ue015'
export ENTER ESCAPE DOWN

# press KEYS
press() {
    local i key actions=
    for ((i = 0; i < ${#1}; i++)); do
        key=$(quoted "${1:i:1}")
        actions+=",{\"type\": \"keyDown\", \"value\": $key}, {\"type\": \"keyUp\", \"value\": $key}"
    done
    webdriver POST /actions "{\"actions\": [{\"type\": \"key\", \"id\": \"keyboard\", \"actions\": [${actions#,}]}]}" >/dev/null
}

screenshot() {
    in_page 0 >/dev/null
    webdriver GET /screenshot | base64 -d >"$1"
}

console_is_empty() {
    if [[ ${WEB_BROWSER:-} == firefox ]]; then
        same '' "$(grep '^JavaScript error: file:' driver.log || true)" 'the console'
    else
        same '[]' "$(webdriver POST /se/log '{"type": "browser"}')" 'the console'
    fi
}
