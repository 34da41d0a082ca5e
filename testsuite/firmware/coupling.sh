# shellcheck shell=bash
# level=program on the boards.
# shellcheck source=testsuite/random/coupling/seeds.bash
. "$SUITE/random/coupling/seeds.bash"
# shellcheck source=testsuite/firmware/common.bash
. "$HERE/common.bash"

program=-fplugin-arg-blkflow-level=program

without_members() {
    grep -vE '^(load|store|total all-member-defs) ' "$1"
}

# run_on_board SEED LEVEL: an image for each of the seed's runs.
run_on_board() (
    local arguments
    cd "$1" || exit
    cross_instrument -w "-$2" $program -c a.c b.c c.c
    while read -ra arguments; do
        (IFS=, && echo "const int numbers[] = {${arguments[*]}}, number_count = ${#arguments[@]};") >numbers.c
        "$cross" "${cpu[@]}" -c numbers.c
        cross_instrument -DBLKFLOW_{LINKS=2048,GLOBALS=512} a.o b.o c.o numbers.o ../support/*.o "${link_options[@]}" -o image
        emulate image | tee log | grep -v -e '^#blkflow' -e '^$'
        blkflow import --add image log --db "$2.blkdb" >/dev/null
    done <runs | diff output.expected -
    blkflow-analyze --only-run --missing statements --missing calls --format json "$2.blkdb" |
        jq -r -f "$coupling/facts.jq" >"facts.$2"
)

# check_coupling BOARD FIRST LAST: at -O0 and -Os in turn.
check_coupling() {
    local seed level levels=(O0 Os) file link_options=()
    use_board "$1"
    mkdir support
    for file in "${board_files[@]}" "$SUITE/random/support.c" "$coupling/library.c" "$HERE"/{coupling-runner,library}.c; do
        [[ $file == *.c ]] || { link_options+=("$file") && continue; }
        "$cross" "${cpu[@]}" -Os -ffreestanding -I"$boards" -I"$cross_build/include" -c "$file" -o "$(mktemp -p support --suffix .o)"
    done
    build_oracle
    for ((seed = $2; seed <= $3; seed++)); do
        level=${levels[seed % 2]}
        generate "$seed"
        run_on_board "$seed" "$level"
        differ "$seed" "$level" <(without_members "$seed/facts.expected") <(without_members "$seed/facts.$level") ||
            fail "seed $seed at -$level"
        grep '^total' "$seed/facts.expected" | grep -v member >>agreed
    done
    sum_totals agreed
}

test_long_the_oracle_on_cortex_m3() {
    check_coupling m3 1 "${SEEDS:-20}"
}

test_long_the_oracle_on_risc_v() {
    check_coupling rv32 101 $((100 + ${SEEDS:-20}))
}

# The figures of the worked example. No libgcc or C library is linked.
test_long_the_tank() {
    local board
    for board in m0 armeb; do
        use_board $board
        cross_instrument -Os $program -Dmain=tank -c "$SUITE/examples/tank.c"
        build $board.elf -nostdlib tank.o "$HERE/library.c" <<'C'
int tank(int argc, char **argv);
int main(void)
{
    blkflow_test_begin("none");
    tank(1, (char *[]){"tank", 0});
    blkflow_test_end(BLKFLOW_PASSED);
    blkflow_dump(board_write);
    return 0;
}
C
        emulate $board.elf | blkflow import $board.elf - --db $board.blkdb
        same '5/8 2/6 null' "$(query '.totals | [.["all-call-uses", "all-global-uses", "all-member-defs"]
            | if . then "\(.covered)/\(.total)" else "null" end] | join(" ")' $board.blkdb --include tank.c --test none)"
    done
}

# A value that changed without a probe is nobody's, in either byte order.
test_long_values_of_globals() {
    local board
    cat >globals.c <<'C'
struct { unsigned low : 3, high : 9; long long wide; } packed = {5, 300, 1LL << 40};
volatile short ticks = 7;
int kept = 3, changed = 4;
void change(void);
int look(void)
{
    int sum = packed.low + packed.high + (int)(packed.wide >> 40) + kept + ticks;
    packed.high = 301;
    packed.wide = 1LL << 41;
    change();
    return sum + packed.high + (int)packed.wide + changed + ticks;
}
C
    for board in m0 armeb; do
        use_board $board
        cross_instrument -Os $program -c globals.c
        build $board.elf -nostdlib $program globals.o <<'C'
extern int changed;
extern volatile short ticks;
int look(void);
void change(void) { changed++, ticks++; }
int main(void) { look(); blkflow_dump(board_write); return 0; }
C
        emulate $board.elf | blkflow import $board.elf - --db $board.blkdb
        same '7 kept 3,7 packed.high 1,7 packed.low 1,7 packed.wide 1,7 ticks 2,11 packed.high 8,11 packed.wide 9' \
            "$(query '[.functions[].couplings[]? | select(.covered) | [.line, .name, .from.line]] | sort | map(join(" ")) | join(",")' $board.blkdb)"
    done

    link_firmware small.elf -nostdlib -fplugin-arg-blkflow-include=none -DBLKFLOW_LINKS=2 -DBLKFLOW_GLOBALS=8 globals.o main.c
    emulate small.elf >small.log
    exits 1 blkflow import small.elf small.log
    contains stderr 'link with a larger -DBLKFLOW_LINKS'
    contains stderr 'link with a larger -DBLKFLOW_GLOBALS'
}
