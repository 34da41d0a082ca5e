/* Memory that is freed all at once, and lists that grow in it. Running out of memory ends the
 * compiler, as it does in the rest of GCC. */
#ifndef BLKFLOW_CORE_ARENA_H
#define BLKFLOW_CORE_ARENA_H

#include <stddef.h>

typedef struct {
    struct Chunk *chunks;
    char *next;
    size_t left;
    size_t used; /* roughly */
} Arena;

/* Zeroed memory. */
void *arena_alloc(Arena *arena, size_t size);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void arena_free(Arena *arena);

/* The index that stands for "no such element". */
enum {
    ABSENT = -1
};

#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *at; /* NOLINT(bugprone-macro-parentheses) */                                         \
        int count;                                                                                 \
        int room;                                                                                  \
    }

typedef LIST(int) IntList;

/* Moves `count` elements to where there is room for at least `more` others. */
void *list_grow(Arena *arena, void *elements, int count, int more, int *room, size_t size);

/* Appends an element and gives its index. Pointers into the list become stale. */
#define PUSH(arena, list, ...)                                                                     \
    __extension__({                                                                                \
        __typeof__(*(list).at) pushed = __VA_ARGS__;                                               \
        __typeof__(&(list)) onto = &(list);                                                        \
        if (onto->count >= onto->room)                                                             \
            onto->at = (__typeof__(onto->at))list_grow(arena, onto->at, onto->count, 1,            \
                                                       &onto->room, sizeof pushed);                \
        onto->at[onto->count] = pushed;                                                            \
        onto->count++;                                                                             \
    })

/* Runs a statement with `item` pointing at each element. The list must not grow meanwhile. */
#define EACH(item, list)                                                                           \
    for (__typeof__(*(list).at) *item = (list).at; /* NOLINT(bugprone-macro-parentheses) */        \
         (item) && (item) < (list).at + (list).count; (item)++)

#endif
