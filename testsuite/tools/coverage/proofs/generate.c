/* Writes random functions whose inputs are few enough to try them all, or the program that calls
 * them. They have no undefined behaviour, and always return.
 *
 * Usage: generate functions|driver FIRST LAST
 *
 * The driver reads lines "all", or "FUNCTION a b p mode size verbose", where p is 0 for NULL.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "testsuite/dice.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) (array)[roll(&state, COUNT(array))]

enum {
    MOST_CONDITIONS = 64
};

static uint64_t state;
static bool has_item; /* the function takes a pointer and reads a global, and its b is a _Bool */
static int loops, statements_left;
static bool in_switch;
/* The seeds of the conditions so far, by which one is written again. */
static uint64_t conditions[MOST_CONDITIONS], condition_count;

/* Only `x` could overflow, so it is kept apart. */
static const char *const narrow[] = {"a", "b", "c", "s", "flag", "a", "c", "s"};
static const char *const relations[] = {"<", "<=", ">", ">=", "==", "!="};
static const int numbers[] = {0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 7, 10, 16, 48, 100, -1};

static void atom(bool takes_all)
{
    static const char *const others[] = {"x", "x", "u", "i"};
    if (has_item && roll(&state, 5) == 0)
        fputs(roll(&state, 3) ? roll(&state, 2) ? "(p ? p->mode : 0)" : "item.size" : "verbose",
              stdout);
    else
        fputs(takes_all && roll(&state, 3) == 0 ? PICK(others) : PICK(narrow), stdout);
}

static void expression(bool takes_all)
{
    static const char *const with_number[] = {"+", "-", "*", "/", "%", "&", "|", ">>"};
    static const char *const with_atom[] = {"+", "-", "&", "^"};
    static const char *const casts[] = {"(signed char)", "(unsigned char)", "-", "~"};
    uint64_t kind = roll(&state, 10);
    if (kind == 9)
        fputs(PICK(casts), stdout);
    fputs(kind >= 5 ? "(" : "", stdout);
    atom(takes_all);
    if (kind == 5 || kind == 6 || kind == 9) {
        printf(" %s ", PICK(with_number));
        printf("%d", 2 + (int)roll(&state, 6));
    } else if (kind >= 7) {
        printf(" %s ", PICK(with_atom));
        atom(takes_all);
    }
    fputs(kind >= 5 ? ")" : "", stdout);
}

static void comparison(void)
{
    uint64_t kind = roll(&state, 10);
    if (kind == 0) {
        fputs(roll(&state, 2) ? "flag" : "!flag", stdout);
    } else if (kind == 1 && has_item) {
        fputs(roll(&state, 2) ? "!p" : "(p && p->size < 0)", stdout);
    } else {
        expression(true);
        printf(" %s ", PICK(relations));
        if (kind < 4)
            atom(true);
        else
            printf("%d", PICK(numbers));
    }
}

/* A quarter are repeated. */
static void condition(void)
{
    uint64_t seed = roll(&state, UINT32_MAX);
    if (condition_count > 0 && roll(&state, 4) == 0)
        seed = conditions[roll(&state, condition_count)];
    else if (condition_count < MOST_CONDITIONS)
        conditions[condition_count++] = seed;
    uint64_t outer = state;
    state = seed;
    comparison();
    state = outer;
}

static void decision(void)
{
    condition();
    for (int i = 0; i < 2 && roll(&state, 3) == 0; i++) {
        fputs(roll(&state, 2) ? " && " : " || ", stdout);
        condition();
    }
}

static void assignment(void)
{
    static const char *const targets[] = {"c", "s", "u", "a", "x"};
    uint64_t kind = roll(&state, 8);
    const char *target = PICK(targets);
    if (kind == 0) {
        printf("flag = %d", (int)roll(&state, 2));
    } else if (kind == 1) {
        printf("%s = %d", target, PICK(numbers));
    } else if (kind == 2) {
        printf("%s++", target);
    } else if (kind == 3 && has_item) {
        fputs("item.size = ", stdout);
        expression(false);
    } else {
        printf("%s %s ", target, kind == 4 ? "+=" : "=");
        expression(*target != 'x');
    }
    puts(";");
}

static void block(int depth);

static void loop(int depth)
{
    static const char *const heads[] = {"for (i = 0; i < 3; i++)", "for (i = 0; i < (b & 3); i++)",
                                        "for (i = a & 3; i > 0; i--)",
                                        "for (int k = c >> 6; k >= 0; k--)"};
    bool outer = in_switch;
    fputs(loops == 0 ? PICK(heads) : "for (int j = 0; j < 2; j++)", stdout);
    loops++;
    in_switch = false;
    block(depth + 1);
    in_switch = outer;
    loops--;
}

static void choice(int depth)
{
    bool outer = in_switch;
    fputs("switch (", stdout);
    expression(true);
    puts(roll(&state, 2) ? " & 3) {" : ") {");
    in_switch = true;
    for (int label = 0; label < 6; label += 1 + (int)roll(&state, 4)) {
        printf("case %d: ", label);
        block(depth + 2);
        puts(roll(&state, 4) ? "break;" : "");
    }
    in_switch = outer;
    puts("}");
}

static void statement(int depth)
{
    uint64_t kind = depth > 2 || statements_left-- <= 0 ? 0 : roll(&state, 12);
    if (kind < 4) {
        assignment();
    } else if (kind == 4 && loops < 2) {
        loop(depth);
    } else if (kind == 5 && !in_switch) {
        choice(depth);
    } else {
        fputs("if (", stdout);
        decision();
        fputs(")", stdout);
        if (kind == 6)
            puts(loops && roll(&state, 3) ? roll(&state, 2) ? " break;" : " continue;"
                                          : " return x + c;");
        else
            block(depth + 1);
        if (kind > 9) {
            fputs("else", stdout);
            block(depth + 1);
        }
    }
}

static void block(int depth)
{
    puts(" {");
    for (uint64_t left = depth > 2 ? 1 : 1 + roll(&state, 2); left > 0; left--)
        statement(depth);
    puts("}");
}

static void head(int seed)
{
    state = (uint64_t)seed * 2654435761U;
    has_item = roll(&state, 2);
    printf("int f%d(%s char a, %s b%s)", seed, roll(&state, 2) ? "signed" : "unsigned",
           has_item          ? "_Bool"
           : roll(&state, 2) ? "signed char"
                             : "unsigned char",
           has_item ? ", const struct item *p" : "");
}

static void function(int seed)
{
    head(seed);
    puts("\n{\nint x = a, i = 0, flag = 0;\nunsigned u = b;\nunsigned char c = a + 7;\nshort s = a "
         "- b;");
    if (has_item)
        puts("struct item item = {0, 1};");
    condition_count = 0;
    for (statements_left = 10; statements_left > 0;)
        statement(0);
    puts("return x + c + s + flag + (u & 1);\n}\n");
}

static void driver(int first, int last)
{
    puts("#include <stdio.h>\n#include <string.h>\n_Bool verbose;");
    for (int seed = first; seed <= last; seed++) {
        head(seed);
        puts(";");
    }
    puts("static int call(int f, int a, int b, const struct item *p)\n{\nswitch (f) {");
    for (int seed = first; seed <= last; seed++) {
        state = (uint64_t)seed * 2654435761U;
        bool takes_item = roll(&state, 2);
        printf("case %d: f%d(a, b%s); return %d;\n", seed, seed, takes_item ? ", p" : "",
               takes_item);
    }
    printf("}\nreturn 0;\n}\n"
           "int main(void)\n{\nchar line[200];\nint f, a, b, p, mode, size, global;\n"
           "while (fgets(line, sizeof line, stdin))\n"
           "if (sscanf(line, \"%%d %%d %%d %%d %%d %%d %%d\", &f, &a, &b, &p, &mode, &size, "
           "&global) == 7) {\n"
           "verbose = global;\ncall(f, a, b, p ? &(struct item){mode, size} : 0);\n"
           "} else if (strcmp(line, \"all\\n\") == 0) {\n"
           "for (f = %d; f <= %d; f++) for (a = 0; a < 256; a++) for (b = 0; b < 256; b++) {\n"
           "verbose = b & 2;\n"
           "if (call(f, a, b, 0) && b < 128) call(f, a, b & 1, &(struct item){b >> 2, b >> 4}), "
           "call(f, a, b & 1, 0);\n"
           "}\n} else {\nreturn 1;\n}\n}\n",
           first, last);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    int first = (int)strtol(argv[2], NULL, 10), last = (int)strtol(argv[3], NULL, 10);
    puts("struct item { unsigned mode : 2; int size : 3; };\nextern _Bool verbose;");
    if (strcmp(argv[1], "driver") == 0)
        driver(first, last);
    else
        for (int seed = first; seed <= last; seed++)
            function(seed);
    return 0;
}
