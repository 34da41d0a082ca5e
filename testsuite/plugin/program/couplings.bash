# shellcheck shell=bash
# The requirements of level=program, as comments in the programs that have them:
#
#     total = 1;        // @one            names the line
#     return total;     // +one -first     its pairs, by where they come from: covered and open
#     p->size = 0;      // unread          its stores: read or unread

PROGRAM=-fplugin-arg-blkflow-level=program

# has_couplings KINDS [ARGUMENT...]: the report has just what the comments of all sources here list.
# KINDS are those of the JSON format, and `store`.
has_couplings() {
    local comments
    comments=$(grep -Hn '// ' ./*.[ch]* | sed -E 's|^\./([^:]*):([0-9]+):.*// |\1\t\2\t|')
    blkflow-analyze --only-run --format json "${@:2}" >report.json
    same '' "$(jq -r --arg kinds "$1" --arg comments "$comments" -f "$SUITE/plugin/program/couplings.jq" report.json)" \
        "the requirements"
}

# couples KINDS FILE [FLAG...] <SOURCE: at -O0 and -O2 the program succeeds without the runtime and with
# it, and has those requirements. The flags may name further files.
couples() {
    local level compiler=$CC
    [[ $2 == *.c ]] || compiler=$CXX
    cat >"$2"
    for level in ${LEVELS:--O0 -O2}; do
        CC=$compiler instrument "$level" -w -fchecking "$PROGRAM" "${@:2}" -o t
        rm -f t.blkdb
        execute ./t
        record ./t
        has_couplings "$1" t.blkdb
    done
}
