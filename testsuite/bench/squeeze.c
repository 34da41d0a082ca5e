/* Usage: squeeze deflate|inflate FILE REPEATS [THREADS]
 * Puts a file through zlib, in each thread, and prints the size of the result. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zlib.h"

enum {
    ROOM = 1 << 22,
    GZIP_WINDOW = 15 + 16,
    MOST_THREADS = 8
};

static unsigned char input[ROOM];
static size_t input_size;
static long repeats;
static int inflates;

static void *work(void *size)
{
    unsigned char *output = malloc(ROOM);
    for (long i = 0; i < repeats; i++) {
        z_stream stream = {
            .next_in = input, .avail_in = input_size, .next_out = output, .avail_out = ROOM};
        if ((inflates ? inflateInit2(&stream, GZIP_WINDOW)
                      : deflateInit(&stream, Z_DEFAULT_COMPRESSION)) != Z_OK ||
            (inflates ? inflate : deflate)(&stream, Z_FINISH) != Z_STREAM_END)
            errx(1, "zlib failed");
        *(unsigned long *)size = stream.total_out;
        (inflates ? inflateEnd : deflateEnd)(&stream);
    }
    free(output);
    return NULL;
}

int main(int argc, char **argv)
{
    FILE *file = argc >= 4 ? fopen(argv[2], "rb") : NULL;
    long count = argc > 4 ? strtol(argv[4], NULL, 10) : 1;
    if (!file || count < 1 || count > MOST_THREADS)
        errx(2, "usage: squeeze deflate|inflate FILE REPEATS [THREADS]");
    input_size = fread(input, 1, sizeof input, file);
    fclose(file);
    inflates = strcmp(argv[1], "inflate") == 0;
    repeats = strtol(argv[3], NULL, 10);

    pthread_t threads[MOST_THREADS];
    unsigned long sizes[MOST_THREADS] = {0};
    for (long i = 1; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, &sizes[i]) != 0)
            errx(1, "no thread");
    work(&sizes[0]);
    for (long i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%lu\n", sizes[count - 1]);
    return 0;
}
