# shellcheck shell=bash
# The worked examples. gcd.c has the shape of Ma and Sheng's Figure 4 and halve.c that of
# ELISSAR's Figure 4.1; the figures and the .pairs.tsv files follow from doc/criteria.md.

levels=(-O0 -O2)

# figures FUNCTION DB CRITERION...
figures() {
    local names
    names=$(printf '."%s",' "${@:3}")
    query ".functions[] | select(.name == \"$1\").criteria |
        [(${names%,}) | \"\(.covered)/\(.total)\"] | join(\" \")" "$2"
}

# same_pairs FUNCTION DB TSV
same_pairs() {
    same "$(tail -n +2 "$3" | sort)" "$(query ".functions[] | select(.name == \"$1\").pairs[] |
        [.variable, .def.line, .use.line, .outcome // \"-\", if .covered then \"yes\" else \"no\" end] |
        @tsv" "$2" | sort)" "the list of pairs"
}

test_gcd_blocks() {
    local level blocks=(sc0 sc1 sc1+ j-coverage)
    for level in "${levels[@]}"; do
        rm -f ./*.blkdb
        instrument "$level" "$HERE/gcd.c" -o gcd
        same 2 "$(BLKFLOW_DB=first.blkdb record ./gcd 4 2)"
        same 2 "$(BLKFLOW_DB=second.blkdb record ./gcd 4 6)"
        same "6/10 7/12 8/13 10/17" "$(figures gcd first.blkdb "${blocks[@]}")" "gcd 4 2 at $level"
        same "10/10 11/12 11/13 14/17" "$(figures gcd second.blkdb "${blocks[@]}")" "4 6 at $level"
        same "10/10 12/12 13/13 17/17" "$(figures gcd . "${blocks[@]}")" "both at $level"
    done
}

flow=(all-nodes all-edges all-defs all-c-uses all-p-uses all-uses)
mixed=(all-c-uses-some-p-uses all-p-uses-some-c-uses)

test_gcd_data_flow() {
    local level
    for level in "${levels[@]}"; do
        rm -f gcd.blkdb
        instrument "$level" "$HERE/gcd.c" -o gcd
        same 2 "$(record ./gcd 4 6)"
        same "7/7 7/8 7/7 7/14 4/8 11/22" "$(figures gcd gcd.blkdb "${flow[@]}")" "gcd at $level"
        # No definition has only p-uses. Those of lines 9, 10 and 15 have only c-uses, and reach one.
        same "7/14 7/11" "$(figures gcd gcd.blkdb "${mixed[@]}")" "gcd at $level"
        same_pairs gcd gcd.blkdb "$HERE/gcd.pairs.tsv"
    done
}

test_halve_data_flow() {
    local level
    for level in "${levels[@]}"; do
        rm -f halve.blkdb
        instrument "$level" "$HERE/halve.c" -o halve
        same "8 3" "$(printf '20 3' | record ./halve)"
        same "11/13 12/16 11/12 15/22 9/12 24/34" "$(figures main halve.blkdb "${flow[@]}")" "$level"
        # Only p-uses: t. Only c-uses: c twice, d at 23, out, x at 12, and x at 20, which never ran.
        same "16/23 14/18" "$(figures main halve.blkdb "${mixed[@]}")" "halve at $level"
        same_pairs main halve.blkdb "$HERE/halve.pairs.tsv"
    done
}

test_du_paths_required() {
    local level
    for level in "${levels[@]}"; do
        instrument "$level" -fplugin-arg-blkflow-level=paths -c "$HERE"/{gcd,halve}.c
        same 0/22 "$(figures gcd gcd.o all-du-paths)" "gcd at $level"
        same 0/41 "$(figures main halve.o all-du-paths)" "halve at $level"
    done
}

# tank_has_its_table WHAT: the runs add up.
tank_has_its_table() {
    local row arguments seen=()
    rm -f ./*.blkdb
    for row in '' 0 '20 x'; do
        read -ra arguments <<<"$row"
        record ./tank "${arguments[@]}" || true
        seen+=("$(query '.totals | [.statements, .calls, ."all-call-uses", ."all-global-uses", ."all-member-defs"
            | "\(.covered)/\(.total)"] | join(" ")' tank.blkdb)")
    done
    same $'14/19 4/6 5/8 2/6 1/2\n17/19 6/6 6/8 3/6 1/2\n19/19 6/6 8/8 3/6 2/2' "$(printf '%s\n' "${seen[@]}")" "$1"
}

test_tank() {
    local level
    for level in "${levels[@]}"; do
        instrument "$level" -fplugin-arg-blkflow-level=program "$HERE/tank.c" -o tank
        tank_has_its_table "the figures at $level"
    done
}

test_tank_in_three_files_and_a_library() {
    local level flags
    {
        sed -n 1,7p "$HERE/tank.c"
        echo 'extern int level; void fill(int), drain(void), turn(struct valve *, int); int clamp(int);'
    } >tank.h
    sed -n '8,18s/^static //;8,18p' "$HERE/tank.c" >level.c
    sed -n '20,32s/^static //;20,32p' "$HERE/tank.c" >valve.c
    sed -n '34,$p' "$HERE/tank.c" >main.c
    for level in "${levels[@]}"; do
        flags=("$level" -fplugin-arg-blkflow-level=program -include tank.h)
        instrument "${flags[@]}" -shared -fPIC level.c -o liblevel.so
        instrument "${flags[@]}" main.c valve.c -L. -llevel -Wl,-rpath,"$PWD" -o tank
        tank_has_its_table "the figures at $level"
    done
}
