/* Packs and unpacks a text with zlib in several ways, on a board or on the host. */
#include <blkflow.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "boards/board.h"
#include "library.h"

#ifndef DUMP
#define DUMP blkflow_dump(board_write)
#endif

void dump_gcov(void);

enum {
    SIZE = 20000
};

static int comes_back(unsigned char *text, int level, int strategy, int window_bits)
{
    unsigned char *packed = malloc(2 * (size_t)SIZE), *back = malloc(SIZE);
    z_stream out = {.next_in = text, .avail_in = SIZE, .next_out = packed, .avail_out = 2 * SIZE};
    deflateInit2(&out, level, Z_DEFLATED, window_bits, 4, strategy);
    int is_same = deflate(&out, Z_FINISH) == Z_STREAM_END;
    z_stream in = {.next_in = packed, .next_out = back, .avail_out = SIZE};
    inflateInit2(&in, window_bits);
    do
        in.avail_in = level % 2 ? 3 : 3000;
    while (inflate(&in, Z_NO_FLUSH) == Z_OK);
    for (int i = 0; i < SIZE; i++)
        is_same &= in.total_out == SIZE && text[i] == back[i];
    deflateEnd(&out);
    inflateEnd(&in);
    free(packed);
    free(back);
    return is_same;
}

int main(void)
{
    unsigned char *text = malloc(SIZE);
    unsigned dice = 1;
    for (int i = 0; i < SIZE; i++) {
        dice = dice * 1103515245 + 12345;
        text[i] = i > 99 && dice >> 29 ? text[i - 1 - i / 40 % 99] : 'a' + (dice >> 16) % 26;
    }
    int count = 0;
    for (int level = 0; level < 8; level++)
        count += comes_back(text, level, level % (Z_FIXED + 1), level < 4 ? 12 : 16 + 12);
    board_write("round trips: ", strlen("round trips: "));
    print_number(count, "\n");
    free(text);
    DUMP;
    return 0;
}
