# shellcheck shell=bash
# all-member-defs.
# shellcheck source=testsuite/plugin/program/couplings.bash
. "$SUITE/plugin/program/couplings.bash"

test_members_of_each_width() {
    couples store a.c <<'E'
#include <stdlib.h>
struct point { short x, y; };
struct __attribute__((packed)) packet { char kind; long length; };
struct all {
    char a, b;
    unsigned low : 3, high : 4;
    float f;
    double d;
    long double e;
    struct point at, to;
    char text[8];
    union { int whole; float real; } either;
    int never_loaded;
};
volatile long sum;
int main(int argc, char **argv)
{
    struct all *p = malloc(sizeof *p);
    struct packet *q = malloc(sizeof *q);
    p->a = 1;                            // read
    p->b = 1;                            // unread
    p->low = 2;                          // unread
    p->high = 2;                         // read
    p->f = 1;                            // unread
    p->f = 1;                            // read
    p->d = 0;                            // read
    p->e = 3;                            // read
    p->at = (struct point){1, 2};        // read
    p->at.x = 3;                         // unread
    p->to.x = 4;                         // read
    p->text[1] = 'a';                    // read
    p->text[2] = 'a';                    // unread
    p->either.whole = 1;                 // read
    p->never_loaded = 1;
    q->length = 1L << 40;                // read
    q->kind = 1;                         // unread
    struct point copy = p->to;
    sum = p->a + (p->high == 2) + p->f + p->d + p->e + p->at.y + copy.x + p->text[argc] + p->either.real + q->length;
    if (argc > 1)
        sum = p->b + p->low + p->either.whole + q->kind;
    return 0;
}
E
}

test_a_store_does_not_read_itself() {
    couples store a.c <<'E'
struct counter { int a, b, c, d; };
static int step(struct counter *p)
{
    int sum = p->a = 1;                  // unread
    sum += ++p->b;                       // unread
    p->c += 1;                           // read
    p->c += 1;                           // unread
    p->d = 4;                            // read
    return sum;
}
int main(int argc, char **argv)
{
    struct counter counter = {0};
    step(&counter);
    const int *d = &counter.d;
    return argc > 1 ? counter.a + counter.d : *d - 4;
}
E
}

# But for one, each of these writes leaves the value that was there.
test_other_writes_are_never_credited() {
    cat >plain.c <<'E'
struct item { long value; };
struct item *kept;
void reset(struct item *item) { item->value = 0; }
void look(const struct item *item) {}
void hand_back(void *context) {}
void change_kept(void) { kept->value++; }
E
    "$CC" -c plain.c
    couples store a.c plain.o <<'E'
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct item { long value; };
extern struct item *kept;
void reset(struct item *), look(const struct item *), hand_back(void *), change_kept(void);
void (*volatile by_pointer)(struct item *) = reset;
volatile long sum;
static void load(const struct item *item) { sum += item->value; }
static void fill(struct item *item) { item->value = 0; } // unread
static void by_value(struct item item, int fills) { fills ? fill(&item) : load(&item); }
int main(void)
{
    struct item *p = malloc(sizeof *p), zero = {0};
    long *inside = &p->value;
    p->value = 0;                        // unread
    memset(p, 0, sizeof *p), load(p);
    p->value = 0;                        // unread
    memcpy(p, &zero, sizeof *p), load(p);
    p->value = 0;                        // unread
    *p = zero, load(p);
    p->value = 0;                        // unread
    *inside = 0, load(p);
    p->value = 0;                        // unread
    read(open("/dev/zero", O_RDONLY), p, sizeof *p), load(p);
    p->value = 0;                        // unread
    reset(p), load(p);
    p->value = 0;                        // unread
    by_pointer(p), load(p);
    p->value = 0;                        // unread
    kept = p, change_kept(), load(p);
    p->value = 0;                        // unread
    memmove(&zero, p, sizeof *p);
    p->value = 0;                        // read
    look(p), hand_back(p), load(p);
    struct item *row = malloc(4096);
    row[9].value = 0;                    // unread
    free((void *)row);
    row = calloc(1, 4096);
    load(&row[9]);
    by_value(zero, 1);
    by_value(zero, 0);
    return 0;
}
E
}

test_classes() {
    couples store a.cc <<'E'
#include <algorithm>
#include <memory>
struct Account {
    int balance, fee, limit, swapped;
    bool is_open : 1, is_frozen : 1;
    Account()
        : balance(0),                          // unread
          fee(1),                              // read
          is_open(true),                       // read
          is_frozen(true)                      // unread
    {
    }
    void set(int amount) { balance = amount; } // read
};
static void extend(Account &account)
{
    account.limit = 9;                         // read
    account.swapped = 0;                       // unread
}
int main(int argc, char **)
{
    auto account = std::make_unique<Account>();
    account->set(5);
    extend(*account);
    std::fill_n(&account->swapped, 1, 0);
    int most = std::max(account->limit, 0);
    if (argc > 1)
        return account->limit + account->is_frozen;
    return account->balance + account->fee + account->swapped + most + (account->is_open == 1) != 16;
}
E
}

test_a_header_that_structures_share() {
    couples store a.c -fno-strict-aliasing <<'E'
struct object { int tag; char mark; };
struct text { int tag; char mark; int length; };
static void fill(struct text *text)
{
    text->tag = 1;                       // read
    text->mark = 1;                      // read
}
int own_view(struct text *text) { return text->tag + text->mark; }
int main(void)
{
    union { struct object object; struct text text; } any;
    struct object *volatile object = &any.object;
    fill(&any.text);
    return object->tag - object->mark;
}
E
}

test_atomic_operations_and_allocators_behind_pointers() {
    couples store a.c <<'E'
#include <stdlib.h>
struct item { int a, b, c; long far[100]; };
void *(*volatile allocate)(size_t, size_t) = calloc;
void (*volatile release)(void *) = free;
int main(int argc, char **argv)
{
    struct item *p = allocate(4, sizeof *p);
    p->a = 5;                            // unread
    __atomic_store_n(&p->a, 5, __ATOMIC_SEQ_CST);
    p->b = 1;                            // read
    p->c = 1;                            // read
    int sum = p->a + __atomic_load_n(&p->b, __ATOMIC_SEQ_CST) + __sync_fetch_and_add(&p->c, 0);
    if (argc > 1)
        return p->b + p->c;
    p->far[50] = 0;                      // unread
    release(p);
    p = allocate(4, sizeof *p);
    return p->far[50] + sum - 7;
}
E
}

test_returned_objects_and_bases_without_probes() {
    couples store a.cc <<'E'
#include <sstream>
struct Triple {
    double x, y, z;
    Triple(double v) : x(v), y(v), z(v) {}     // read read read
};
Triple make(double v) { return Triple(v); }
struct Log : std::ostringstream {
    int level;
    Log() : level(3) {}                        // read
};
int main()
{
    Triple all = make(1);
    Log log;
    log << 1;
    return all.x + all.y + all.z != log.level;
}
E
}

# Once these functions are inlined, the objects need not be in memory.
test_objects_that_an_optimizer_takes_apart() {
    couples 'store member' a.cc <<'E'
struct Point {
    int x;
    char tag;
    void left() { x = 1; }                     // @left read
    void right() { x = 1; }                    // @right read
    void never() { x = 1; }                    // unread
    void mark() { tag = 'a'; }                 // @mark read
    int first() const { return x; }            // +left
    int second() const { return x; }           // +left +right
    int third() const { return x + tag; }      // +mark
};
volatile int rounds = 3;
int main()
{
    int sum = 0;
    for (int i = 0; i < rounds; i++) {
        Point point;
        point.never();
        point.left();
        sum += point.first();
        if (i == 1)
            point.right();
        sum += point.second();
        point.x = 1;
        point.mark();
        sum += point.third();
    }
    return sum != 300;
}
E
}
