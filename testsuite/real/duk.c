/* A front end for Duktape: runs each argument as a script, in which print() writes a line. */
#include "duktape.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

/* Duktape hashes with addresses, and sorts with pivots drawn by the time. Both are fixed here, so
 * that every run is the same. */
int gettimeofday(struct timeval *restrict tv, void *restrict tz)
{
    (void)tz;
    *tv = (struct timeval){1000000000, 0};
    return 0;
}

static _Thread_local char *unused, *end;

typedef struct {
    size_t size;
    max_align_t bytes[];
} Block;

static void *resize(void *data, void *old, duk_size_t size)
{
    (void)data;
    size_t had = old ? ((Block *)old)[-1].size : 0;
    if (size <= had)
        return old;
    size = (size + had) / sizeof(Block) * sizeof(Block) + sizeof(Block);
    if (sizeof(Block) + size > (size_t)(end - unused))
        return NULL;
    Block *block = (Block *)unused;
    unused += sizeof(Block) + size;
    block->size = size;
    return old ? memcpy(block->bytes, old, had) : block->bytes;
}

static void *allocate(void *data, duk_size_t size)
{
    return resize(data, NULL, size);
}

static void release(void *data, void *bytes)
{
    (void)data;
    (void)bytes;
}

static duk_context *create_heap(void)
{
    size_t size = (size_t)1 << 30;
    static size_t next = 0x200000000;
    unused = mmap((void *)__atomic_fetch_add(&next, size, __ATOMIC_RELAXED), size,
                  PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    if (unused == MAP_FAILED)
        return NULL;
    end = unused + size;
    return duk_create_heap(allocate, resize, release, NULL, NULL);
}

static duk_ret_t print(duk_context *context)
{
    puts(duk_safe_to_string(context, 0));
    return 0;
}

int main(int argc, char **argv)
{
    duk_context *context = create_heap();
    if (!context)
        return 2;
    duk_push_c_function(context, print, 1);
    duk_put_global_string(context, "print");
    int status = 0;
    for (int i = 1; i < argc && !status; i++) {
        status = duk_peval_string(context, argv[i]) != 0;
        if (status)
            fprintf(stderr, "%s\n", duk_safe_to_stacktrace(context, -1));
        duk_pop(context);
    }
    duk_destroy_heap(context);
    return status;
}
