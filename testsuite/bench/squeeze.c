/* Usage: squeeze deflate|inflate FILE REPEATS
 * Puts a file through zlib, and prints the size of the result. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zlib.h"

enum {
    ROOM = 1 << 22,
    GZIP_WINDOW = 15 + 16
};

int main(int argc, char **argv)
{
    FILE *file = argc == 4 ? fopen(argv[2], "rb") : NULL;
    if (!file)
        errx(2, "usage: squeeze deflate|inflate FILE REPEATS");
    unsigned char *input = malloc(ROOM), *output = malloc(ROOM);
    size_t input_size = fread(input, 1, ROOM, file), size = 0;
    fclose(file);
    int inflates = strcmp(argv[1], "inflate") == 0;
    for (long left = strtol(argv[3], NULL, 10); left > 0; left--) {
        z_stream stream = {
            .next_in = input, .avail_in = input_size, .next_out = output, .avail_out = ROOM};
        if ((inflates ? inflateInit2(&stream, GZIP_WINDOW)
                      : deflateInit(&stream, Z_DEFAULT_COMPRESSION)) != Z_OK ||
            (inflates ? inflate : deflate)(&stream, Z_FINISH) != Z_STREAM_END)
            errx(1, "zlib failed");
        size = stream.total_out;
        (inflates ? inflateEnd : deflateEnd)(&stream);
    }
    free(input);
    free(output);
    printf("%zu\n", size);
    return 0;
}
