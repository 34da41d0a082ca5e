# shellcheck shell=bash
# Excuses on a real program: each gap of zlib gets one, and then its code moves and changes.

# shellcheck source=testsuite/real/programs.bash
. "$HERE/programs.bash"

CRITERIA=functions,statements,calls,branches,conditions,mcdc,sc1+,all-edges,all-uses,call-targets,all-call-uses,all-global-uses,all-member-defs

# measure FLAG...
measure() {
    rm -rf build blkflow.blkdb
    build_zlib build instrument -fplugin-arg-blkflow-level=program "$@"
    blkflow run --test example -- build/example >log
}

# The number of open requirements and of stale excuses.
standing() {
    blkflow-analyze --format json 2>stderr | jq -r --arg names $CRITERIA \
        '"\([.totals[$names | split(",")[]] | .total - .covered] | add) \(.stale_excuses | length)"'
}

test_long_zlib() {
    local file
    unpack_zlib
    printf '%s\n' 'excuses excuses.csv' 'include zlib' 'only-run' >.blkflow
    measure -O0
    for file in zlib/*.c; do
        blkflow excuse "$file:1-9999" --all --criterion $CRITERIA --reason 'example.c does not try it' >>told 2>stderr ||
            grep -qE 'no such gap|is none of' stderr || fail "$(cat stderr)"
    done
    (($(wc -l <told) > 5000)) || fail 'zlib has more gaps than that'
    same '0 0' "$(standing)"
    # A comment above each statement that starts a line with `if` or `return`, and tabs for spaces.
    sed -i -E '1i /* moved */\n' zlib/*.[ch]
    sed -i -E '/\\$/,+1!s|^( +)(if \(\|return )|\1// moved\n\t\2|' zlib/*.c
    measure -O2
    same '0 0' "$(standing)"
    exits 0 blkflow-analyze --fail-under mcdc=100,all-uses=100,all-call-uses=100
    # Just the excuses that name this function, at either end, go stale.
    sed -i 's/if (len2 < 0)/if (len2 <= -1)/' zlib/adler32.c
    measure -O0
    local own
    own=$(grep -cE "^zlib/adler32.c,adler32_combine_,|(in|from|to) 'adler32_combine_'" excuses.csv)
    same "$own $own" "$(standing)"
    exits 1 blkflow-analyze --fail-under lines=1
    echo "$(wc -l <told) excuses followed their code; $own went stale"
}
