# shellcheck shell=bash
# What the analyzer's tests share.

# Builds gcd.c in the test's folder and records `gcd 4 6`.
# shellcheck disable=SC2120 # flags are optional
record_gcd() {
    cp "$SUITE/examples/gcd.c" .
    instrument "$@" gcd.c -o gcd
    record ./gcd 4 6 >/dev/null
}

# total CRITERION ARGS...: as COVERED/TOTAL.
total() {
    query ".totals[\"$1\"] | \"\(.covered)/\(.total)\"" "${@:2}"
}

# of FUNCTION FILTER ARGS...
of() {
    query ".functions[] | select(.name == \"$1\") | $2" "${@:3}"
}

# line_counts FUNCTION ARGS...: as LINE:COUNT LINE:COUNT ...
line_counts() {
    of "$1" '[.lines[] | "\(.line):\(.count)"] | join(" ")' "${@:2}"
}

# names ARGS...: those of the report's functions.
# shellcheck disable=SC2120 # arguments are optional
names() {
    query '[.functions[].name] | sort | join(" ")' "$@"
}

# refused TEXT ARGS...: the analyzer exits with 2, says TEXT and prints no result.
refused() {
    exits 2 blkflow-analyze "${@:2}"
    contains stderr "$1"
    same "" "$(cat stdout)" "the output of a refusal"
}

is_utf8() {
    iconv -f UTF-8 -t UTF-8 "$1" >/dev/null
}

# patch_byte FILE OFFSET VALUE
patch_byte() {
    printf '%b' "\\x$(printf %02x "$3")" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# The offset in an ELF file of its first blkflow note's descriptor.
descriptor_offset() {
    local section
    section=$(objdump -h "$1" | awk '$2 == ".note.blkflow" { print $6; exit }')
    echo $((0x$section + 20))
}

# The text of a picture, one piece on each line.
picture_text() {
    xmllint --xpath '//*[local-name() = "text"]/text()' "$1" |
        sed 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g; s/\xc2\xa0/ /g'
}
