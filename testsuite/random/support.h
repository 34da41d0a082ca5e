/* What a random program may call, and how it offers its functions to runner.c.
 * None of this is compiled with the plugin. */
#ifndef RANDOM_SUPPORT_H
#define RANDOM_SUPPORT_H

struct pair {
    int f, g;
};

/* One of the two is set. */
struct entry {
    int (*with_value)(int n, int a, int b, struct pair *p);
    void (*without_value)(int n, int a, int b, struct pair *p);
};

extern const struct entry entries[];

int mix(int left, int right);
int peek(const int *cell, int amount);
int bump(int *cell, int amount);
int fill(int *cell, int amount) __attribute__((access(write_only, 1)));

/* Abandons every call in progress. */
void stop(void) __attribute__((noreturn));

#endif
