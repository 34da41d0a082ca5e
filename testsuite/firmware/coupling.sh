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

# The timer comes after a varying number of instructions, and so between any two of a call's. Each
# function uses its parameter on one line for `caller`, and on another for the handler, so a pair of
# the one with the other's line did not happen.
write_interrupted() {
    cat >callees.c <<'C'
volatile int sink;
#define TWO_WAYS(name, ...) int name(__VA_ARGS__ __VA_OPT__(,) int is_handler, int n) {
TWO_WAYS(named) if (is_handler)
    return sink = n;
  return sink = n; }
TWO_WAYS(aimed) if (is_handler)
    return sink = n;
  return sink = n; }
TWO_WAYS(wide, int a, int b, int c) if (is_handler)
    return sink = n;
  return sink = n; }
TWO_WAYS(last) if (is_handler)
    return sink = n;
  return sink = n; }
int other(int is_handler, int n) { return 0; }
C
    cat >callers.c <<'C'
int named(int, int), aimed(int, int), last(int, int), other(int, int), wide(int, int, int, int, int);
int (*volatile pointer)(int, int) = aimed, (*volatile pointer_of_handler)(int, int) = other;
void caller(int is_odd)
{
    int n = 1;
    if (is_odd)
        n = 2;
    named(0, n);
    pointer(0, n);
    wide(0, 0, 0, 0, n);
    last(0, n);
}
void handler(int is_odd)
{
    int n = 3;
    if (is_odd)
        n = 4;
    wide(0, 0, 0, 1, n);
    pointer_of_handler(1, n);
}
C
}

# interrupted BOARD OPTION...: prints the lines of the pairs of `n` and of the targets that are covered.
interrupted() {
    use_board "$1"
    link_firmware fw.elf "${@:2}" $program -fplugin-arg-blkflow-exclude='*/interrupts.c' \
        callers.c callees.c "$HERE/interrupts.c"
    rm -f fw.blkdb
    emulate fw.elf -icount shift=4 >fw.log
    blkflow import fw.elf fw.log --db fw.blkdb >&2
    query '[.functions[].couplings[]? | select(.covered and (.name == "n" or .kind == "target"))
        | "\(.from.line)>\(.line)"] | sort | join(" ")' fw.blkdb
}

test_long_interrupted_calls_keep_their_pairs() {
    local board level real='15>10 15>19 17>10 5>11 5>14 5>5 5>8 6>9 7>11 7>14 7>5 7>8'
    write_interrupted
    for board in m3 m0 rv32; do
        for level in -O0 -Os; do
            same "$real" "$(interrupted $board $level)"
        done
    done
    same "$real" "$(interrupted m3 -O2 -flto)"
    same "$real" "$(interrupted m3 -Os -DSWITCHES_TASKS)"

    # Each test has one round, and so has no second chance for a pair.
    for board in m3 rv32; do
        same "$real" "$(interrupted $board -Os -DNAMES_TESTS)"
        same '100 100 100 100' "$(BLKFLOW_DB=fw.blkdb blkflow values --format json callers.c:7 |
            jq -r '[.ends[].others[] | select(.covered).tests | map(strings | select(length == 2)) | length] | join(" ")')"
    done
}

# The runtime knows a callee by its place on the stack, whatever is put there for the call.
test_long_calls_of_every_shape_keep_their_pairs() {
    local board level
    cat >shapes.cc <<'C'
#include <blkflow.h>
extern "C" void board_write(const char *text, __SIZE_TYPE__ length);
#define APART __attribute__((noinline))
struct Big { int words[7]; };
struct Left { int l; virtual int left(int n) = 0; };
struct Right { int r; virtual Right *self(int n) = 0; virtual int right(int n) = 0; };
struct Both : Left, Right {
    int left(int n) override { return n; }
    Both *self(int n) override { l = n; return this; }
    int right(int n) override { return n; }
};
struct Base { int b; };
struct Shared : virtual Base { APART Shared(int n) { for (b = n; b % 7; b += 3) board_write("", 0); } };
APART int varies(int n, ...) { __builtin_va_list more; __builtin_va_start(more, n); return n + __builtin_va_arg(more, int); }
APART int split(int n, Big big) { return n + big.words[n]; }
APART int many(int a, int b, int c, int d, int e, int f, int g, int h, long long i, int j) { return a + b + c + d + e + f + g + h + i + j; }
APART int aligned(int n) { alignas(64) char bytes[64] = {}; board_write(bytes, 0); return n; }
APART int grows(int n) { char bytes[n]; board_write(bytes, 0); return aligned(n); }
APART void ends(int n) { board_write("", n); }
APART void jumps(int n, ...) { ends(n); }
static inline int inlined(int n) { return n; }
int main()
{
    Both both;
    Right *volatile right = &both;
    Left *volatile left = &both;
    Big big;
    for (int &word : big.words)
        word = 0;
    Shared shared(1);
    jumps(0);
    int sum = varies(1, 2) + split(1, big) + many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10) + grows(40) + inlined(1);
    sum += left->left(1) + right->right(1) + (right->self(1) != nullptr);
    blkflow_dump(board_write);
    return sum;
}
C
    for board in m0 m3 rv32 armeb; do
        use_board $board
        for level in -O0 -Os -O2; do
            cross_instrument $level -ffreestanding -fno-{rtti,exceptions} $program -c shapes.cc
            link_firmware fw.elf -nostdlib -fplugin-arg-blkflow-include=none shapes.o "$HERE/library.c" -lgcc
            emulate fw.elf | blkflow import fw.elf - --db "$board$level.blkdb"
            same 'true []' "$(query '[.functions[].couplings[]?] | "\(length > 30) \(map(select(.covered | not) | [.line, .name]))"' "$board$level.blkdb")"
        done
    done
}

# As in ST's SystemInit, code with probes runs before the FPU is on. Here it never is.
test_long_probes_leave_the_fpu_alone() {
    local level
    use_board m3
    cpu=(-mcpu=cortex-m4 -mthumb -mfloat-abi=hard) emulator=(qemu-system-arm -M mps2-an386)
    cat >clock.c <<'C'
unsigned clock_rate = 16000000;
unsigned set_clock(void) { clock_rate = 168000000; return clock_rate / 1000; }
unsigned get_clock(void) { return clock_rate; }
C
    for level in -O0 -Os -O2; do
        cross_instrument $level $program -c clock.c
        build fw.elf clock.o <<'C'
unsigned set_clock(void), get_clock(void);
int main(void) { get_clock(); set_clock(); get_clock(); blkflow_dump(board_write); return 0; }
C
        same '' "$(arm-none-eabi-objdump -d fw.elf | grep -P '\tv[a-z]+')"
        emulate fw.elf | blkflow import fw.elf - --db "fw$level.blkdb"
        same 2/2 "$(query '.totals["all-global-uses"] | "\(.covered)/\(.total)"' "fw$level.blkdb" --include clock.c)"
    done
}

test_long_members_are_not_measured_and_it_says_why() {
    use_board m3
    build fw.elf $program <<<'int main(void) { a(1); blkflow_dump(board_write); return 0; }'
    emulate fw.elf | blkflow import fw.elf -
    blkflow analyze --missing all-member-defs >missing 2>&1
    contains missing 'bare metal has no shadow memory'
}
