# shellcheck shell=bash
# all-global-uses.
# shellcheck source=testsuite/plugin/program/couplings.bash
. "$SUITE/plugin/program/couplings.bash"

test_which_accesses_are_ends() {
    couples global a.c <<'E'
int total;                               // @first
static const int limit = 3;
static __thread int own;
static void nothing(void) {}
static int next(void)
{
    static int count;                    // @zero
    return ++count;                      // @step +zero +step
}
int main(int argc, char **argv)
{
    int sum = total + total + limit;     // +first -kept -last
    total = 1;
    sum += total + own;
    total = 2;                           // @kept
    nothing();
    sum += total;                        // -first +kept -last
    total = next() + next();             // @last
    return total != 3;
}
E
}

test_a_variable_that_the_optimizer_drops() {
    couples global a.c <<'E'
static int spare = 1;                    // @first
static int unused(void) { return spare; } // -first
int main(void) { return 0; }
E
}

test_members_and_arrays() {
    couples global a.c <<'E'
#include <string.h>
struct pair { int a, b; unsigned flag : 1; };
static struct pair both;                                  // @first
static int row[4];                                        // @empty
static void set_a(void) { both.a = 1; }                   // @a
static void set_flag(void) { both.flag = 1; }             // @flag
static void wipe(void) { memset(&both, 0, sizeof both); } // @all
static int get_a(void) { return both.a; }                 // -first +a +all
static int get_b(void) { return both.b; }                 // +first +all
static int is_set(void) { return both.flag == 1; }        // -first +flag -all
static struct pair whole(void) { return both; }           // -first +a -flag -all
static void put(void) { row[1] = 5; }                     // @put
static int take(void) { return row[2]; }                  // -empty +put
int main(void)
{
    set_a();
    get_a(), get_b(), whole();
    wipe();
    get_a(), get_b();
    set_flag();
    is_set();
    put();
    return take();
}
E
}

# The address is taken before a call that may throw, and used after it.
test_an_object_in_a_loop() {
    couples global a.cc <<'E'
#include <string>
#include <vector>
static std::vector<std::string> words;               // @first
static std::string word(int n) { return std::string(n, 'a'); }
int main()
{
    for (int i = 0; i != 2; i++)
        words.push_back(word(i));                    // @more +first +more
}
E
}

test_writes_without_probes() {
    cat >plain.c <<'E'
extern int level, mode;
void meddle(void) { level += 5, mode += 5; }
E
    "$CC" -c plain.c
    couples global a.c plain.o <<'E'
int level = 1;                           // @first
int mode;                                // @none
void meddle(void);
int main(void)
{
    mode = 2;                            // @set
    meddle();
    int sum = level;                     // -first
    return sum + mode != 13;             // -none -set
}
E
}

test_a_member_that_a_pointer_has_changed() {
    couples global a.c <<'E'
struct { int a, b; } s;                  // @first
int *p = &s.a;                           // @pointer
int get_a(void) { return s.a; }          // -first -all
int get_b(void) { return s.b; }          // -first +all
int main(void)
{
    s = (__typeof__(s)){1, 2};           // @all
    *p = 7;                              // +pointer
    return get_a() + get_b() != 9;
}
E
}

test_a_library_that_is_loaded_again_starts_anew() {
    cat >library.c <<'E'
static int state;                        // @first
void set(void) { state = 0; }            // @set
int get(void) { return state; }          // +first -set
E
    instrument "$PROGRAM" -shared -fPIC library.c -o library.so
    couples global a.c -ldl <<'E'
#include <dlfcn.h>
static void run(const char *name)
{
    void *library = dlopen("./library.so", RTLD_NOW);
    ((void (*)(void))dlsym(library, name))();
    dlclose(library);
}
int main(void)
{
    run("set");
    run("get");
    return 0;
}
E
}

test_two_programs_share_no_pair() {
    local name
    for name in a b; do
        cat >"$name.c" <<E
int verbose;                             // @first-$name
int is_verbose(void);
int main(int argc, char **argv)
{
    if (argc > 1)
        verbose = 1;                     // @set-$name
    return is_verbose() < 0;
}
E
    done
    cat >common.c <<'E'
extern int verbose;
int is_verbose(void) { return verbose; } // -first-a +set-a +first-b -set-b
E
    echo 'extern int verbose; int quiet(void) { return !verbose; } // -first-a -set-a' >only.c
    instrument "$PROGRAM" -c a.c b.c common.c only.c
    "$CC" a.o common.o only.o -o a
    "$CC" b.o common.o -o b
    BLKFLOW_DB=all.blkdb record ./a -v
    BLKFLOW_DB=all.blkdb record ./b
    has_couplings global all.blkdb
    # Nor does one that never ran, whose objects lie beside those of the other.
    rm all.blkdb
    BLKFLOW_DB=all.blkdb record ./b
    same 'a.c a.c' "$(query '[.functions[] | select(.name == "quiet").couplings[].from.file | sub(".*/"; "")] | join(" ")' \
        --build-dir . all.blkdb)"
}

# 2,000 definitions and the first value, times 2,000 uses.
test_long_a_global_with_too_many_pairs_is_not_measured() {
    local i
    {
        echo 'int many, few; void set(void) { few = 1; } int get(void) { return few; }'
        for i in {1..2000}; do echo "void set$i(void) { many = $i; } int get$i(void) { return many; }"; done
    } >a.c
    instrument "$PROGRAM" -c a.c
    same '2 null null' "$(query '[.functions[] | select(.name | IN("get", "get1", "get2000")).criteria["all-global-uses"].total]
        | map(tostring) | join(" ")' a.o 2>warnings)"
    exits 1 blkflow-analyze --fail-under all-global-uses=0 a.o
}
