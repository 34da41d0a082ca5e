#include "plugin/core/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Most arenas stay small, and a chunk is cleared whole. */
    FIRST_CHUNK = 2 * 1024,
    LARGEST_CHUNK = 64 * 1024,
    FIRST_ROOM = 2
};

struct Chunk {
    struct Chunk *next;
    max_align_t bytes[];
};

static void *add_chunk(Arena *arena, size_t size)
{
    struct Chunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk) {
        perror("blkflow");
        exit(EXIT_FAILURE);
    }
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

void *arena_alloc(Arena *arena, size_t size)
{
    size += _Alignof(max_align_t) - size % _Alignof(max_align_t);
    if (size > arena->left) {
        size_t chunk = arena->used < FIRST_CHUNK     ? FIRST_CHUNK
                       : arena->used < LARGEST_CHUNK ? arena->used
                                                     : LARGEST_CHUNK;
        arena->used += chunk;
        if (size > chunk / 4)
            return add_chunk(arena, size);
        arena->next = add_chunk(arena, chunk);
        arena->left = chunk;
    }
    arena->left -= size;
    arena->next += size;
    return arena->next - size;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = arena_alloc(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(Arena *arena)
{
    while (arena->chunks) {
        struct Chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    *arena = (Arena){0};
}

void *list_grow(Arena *arena, void *elements, int count, int more, int *room, size_t size)
{
    *room = count + (more > count ? more : count);
    *room = *room < FIRST_ROOM ? FIRST_ROOM : *room;
    void *larger = arena_alloc(arena, (size_t)*room * size);
    return elements ? memcpy(larger, elements, (size_t)count * size) : larger;
}
