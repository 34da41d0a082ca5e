/* A test suite for zlib. Usage: zsuite [FAMILY-NUMBER]; with no argument it lists the tests.
 *
 * A test prints what zlib returned and a digest of what it wrote, and judges nothing: its caller
 * compares that with the output of another build. The number seeds the choice of input and options.
 * The inputs are the files inputs/0 to inputs/7, and what gzip made of them, as inputs/N.gz. */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "zlib.h"

enum {
    ROOM = 1 << 17,
    INPUTS = 8,
    GZIP_HEADER = 10,
    GZIP = 16, /* added to the bits of the window */
    ANY_WRAPPER = 32,
    MICROSECONDS = 100000 /* of CPU time; then a test is taken to be in an endless loop */
};

typedef struct {
    unsigned size;
    unsigned char bytes[ROOM];
} Buffer;

static Buffer input, packed, output;
static uint64_t seed;

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(...) ((const int[]){__VA_ARGS__})[draw(COUNT(((const int[]){__VA_ARGS__})))]
#define SHOW(call) printf("%.16s: %ld\n", #call, (long)(call))

static int draw(size_t limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((seed >> 33) % limit);
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static void show_bytes(const void *bytes, size_t size)
{
    uint32_t digest = 0;
    for (size_t i = 0; i < size; i++)
        digest = digest * 1000003 + ((const unsigned char *)bytes)[i] + 1;
    printf("%zu bytes: %08x\n", size, digest);
}

static const char *draw_path(const char *suffix)
{
    static char path[32];
    snprintf(path, sizeof path, "inputs/%d%s", draw(INPUTS), suffix);
    return path;
}

static void load(Buffer *buffer, const char *suffix)
{
    const char *path = draw_path(suffix);
    FILE *file = fopen(path, "rb");
    if (!file)
        err(2, "%s", path);
    buffer->size = fread(buffer->bytes, 1, ROOM, file);
    fclose(file);
}

/* Streams */

static void attach(z_stream *stream, Buffer *from, Buffer *to)
{
    stream->next_in = from->bytes;
    stream->next_out = to->bytes;
}

/* Offers the input up to `end` and the room in portions, until the stream ends or stands still. */
static int pump(z_stream *stream, int (*step)(z_stream *, int), const unsigned char *end,
                Buffer *to, int flush)
{
    int portion = PICK(7, 100, 1000, ROOM, ROOM), room = PICK(5, 300, 4000, ROOM, ROOM), status;
    do {
        unsigned left = end - stream->next_in;
        stream->avail_in = least(left, portion);
        stream->avail_out = least(to->bytes + ROOM - stream->next_out, room + 7);
        status = step(stream, stream->avail_in == left ? flush : Z_NO_FLUSH);
        if (status == Z_BUF_ERROR && stream->avail_out == 0 && stream->next_out < to->bytes + ROOM)
            status = Z_OK;
    } while (status == Z_OK && (stream->next_in < end || stream->avail_out == 0));
    to->size = stream->next_out - to->bytes;
    printf("status %d, %s, sum %lx, type %d, %lu to %lu\n", status, stream->msg ? stream->msg : "-",
           stream->adler, stream->data_type, stream->total_in, stream->total_out);
    show_bytes(to->bytes, to->size);
    return status;
}

static void start_deflating(z_stream *stream, int window)
{
    int level = PICK(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, -1), memory = PICK(1, 4, 8, 8, 9);
    int strategy = PICK(0, 0, 0, 0, Z_FILTERED, Z_HUFFMAN_ONLY, Z_RLE, Z_FIXED);
    load(&input, "");
    SHOW(deflateInit2(stream, level, Z_DEFLATED, window, memory, strategy));
    attach(stream, &input, &packed);
}

static void deflate_part(z_stream *stream, int flush)
{
    pump(stream, deflate, input.bytes + input.size / 2, &packed, flush);
}

static void finish_deflating(z_stream *stream)
{
    pump(stream, deflate, input.bytes + input.size, &packed, Z_FINISH);
    SHOW(deflateEnd(stream));
}

static void start_inflating(z_stream *stream, int window)
{
    *stream = (z_stream){0};
    SHOW(inflateInit2(stream, window));
    attach(stream, &packed, &output);
}

static int inflate_rest(z_stream *stream)
{
    return pump(stream, inflate, packed.bytes + packed.size, &output, PICK(Z_NO_FLUSH, Z_FINISH));
}

static void finish_inflating(z_stream *stream)
{
    inflate_rest(stream);
    SHOW(inflateEnd(stream));
}

static int draw_window(void)
{
    return PICK(15, 15, 9, 12, -15, -10, GZIP + 15, GZIP + 11);
}

/* Families of tests */

static void test_checksum(z_stream *stream)
{
    (void)stream;
    load(&input, "");
    int is_crc = draw(2);
    unsigned cut = least(PICK(1, 3, 15, 100, 6000), input.size), rest = input.size - cut;
    uLong (*sum)(uLong, const Bytef *, uInt) = is_crc ? crc32 : adler32;
    uLong start = sum(0, NULL, 0), first = sum(start, input.bytes, cut);
    SHOW(sum(first, input.bytes + cut, rest));
    if (draw(2))
        SHOW((is_crc ? crc32_combine : adler32_combine)(first, sum(start, input.bytes + cut, rest),
                                                        rest));
}

static void test_compress(z_stream *stream)
{
    (void)stream;
    load(&input, "");
    uLong size = draw(5) ? compressBound(input.size) : 20, length = PICK(ROOM, ROOM, ROOM, 10, 0);
    SHOW(size);
    SHOW(draw(3) ? compress2(packed.bytes, &size, input.bytes, input.size, draw(10))
                 : compress(packed.bytes, &size, input.bytes, input.size));
    show_bytes(packed.bytes, size);
    SHOW(uncompress(output.bytes, &length, packed.bytes, size));
    show_bytes(output.bytes, length);
}

static void test_deflate(z_stream *stream)
{
    start_deflating(stream, draw_window());
    if (draw(3) == 0)
        SHOW(deflateBound(stream, input.size));
    finish_deflating(stream);
}

static void test_flush(z_stream *stream)
{
    int window = draw_window();
    start_deflating(stream, window);
    deflate_part(stream, PICK(Z_PARTIAL_FLUSH, Z_SYNC_FLUSH, Z_FULL_FLUSH, Z_BLOCK));
    finish_deflating(stream);
    start_inflating(stream, window);
    finish_inflating(stream);
}

static void test_tune(z_stream *stream)
{
    start_deflating(stream, draw_window());
    if (draw(3) == 0)
        SHOW(deflatePrime(stream, 1 + draw(16), 0x5a5a));
    deflate_part(stream, Z_NO_FLUSH);
    unsigned pending = 0;
    int bits = 0, level = draw(10);
    stream->avail_out = ROOM / 2;
    SHOW(draw(3) ? deflateParams(stream, level, draw(5)) : deflateTune(stream, 4, level, 32, 8));
    SHOW(deflatePending(stream, &pending, &bits));
    SHOW(pending * 8 + bits);
    finish_deflating(stream);
}

static void test_dictionary(z_stream *stream)
{
    static Buffer words;
    load(&words, "");
    int window = PICK(15, 9, -15);
    start_deflating(stream, window);
    SHOW(deflateSetDictionary(stream, words.bytes, words.size));
    SHOW(deflateGetDictionary(stream, output.bytes, &output.size));
    show_bytes(output.bytes, output.size);
    finish_deflating(stream);
    start_inflating(stream, window);
    if (window < 0 || inflate_rest(stream) == Z_NEED_DICT)
        SHOW(inflateSetDictionary(stream, words.bytes, words.size - (words.size && !draw(5))));
    inflate_rest(stream);
    SHOW(inflateGetDictionary(stream, words.bytes, &words.size));
    show_bytes(words.bytes, words.size);
    SHOW(inflateEnd(stream));
}

static void test_header(z_stream *stream)
{
    static unsigned char extra[700] = "extra", name[] = "name.txt", comment[] = "a comment";
    static unsigned char found[3][16];
    gz_header header = {.time = 1234567890, .os = 3, .extra_len = PICK(5, sizeof extra)};
    header.text = draw(2);
    header.hcrc = draw(2);
    header.extra = draw(2) ? extra : NULL;
    header.name = draw(2) ? name : NULL;
    header.comment = draw(2) ? comment : NULL;
    start_deflating(stream, GZIP + 15);
    SHOW(deflateSetHeader(stream, &header));
    finish_deflating(stream);
    header = (gz_header){.extra = found[0], .name = found[1], .comment = found[2]};
    header.extra_max = header.name_max = header.comm_max = PICK(4, sizeof *found);
    start_inflating(stream, ANY_WRAPPER + 15);
    SHOW(inflateGetHeader(stream, &header));
    finish_inflating(stream);
    printf("%d %lu %d %d %u %d %d\n", header.text, header.time, header.xflags, header.os,
           header.extra_len, header.hcrc, header.done);
    show_bytes(found, sizeof found);
}

static void test_copy(z_stream *stream)
{
    z_stream copy = {0};
    if (draw(2)) {
        start_deflating(stream, draw_window());
        deflate_part(stream, Z_NO_FLUSH);
        SHOW(deflateCopy(&copy, stream));
        finish_deflating(&copy);
        SHOW(deflateReset(stream));
        attach(stream, &input, &packed);
        finish_deflating(stream);
        return;
    }
    load(&packed, ".gz");
    start_inflating(stream, GZIP + 15);
    pump(stream, inflate, packed.bytes + packed.size / 2, &output, Z_NO_FLUSH);
    SHOW(inflateMark(stream));
    SHOW(inflateCopy(&copy, stream));
    finish_inflating(&copy);
    SHOW(inflateReset2(stream, -15));
    SHOW(inflatePrime(stream, 8, packed.bytes[GZIP_HEADER]));
    attach(stream, &packed, &output);
    stream->next_in += GZIP_HEADER + 1;
    finish_inflating(stream);
}

static void test_inflate(z_stream *stream)
{
    load(&packed, ".gz");
    int window = PICK(GZIP + 15, ANY_WRAPPER + 15, -15);
    start_inflating(stream, window);
    stream->next_in += window < 0 ? GZIP_HEADER : 0;
    if (draw(3) == 0)
        pump(stream, inflate, packed.bytes + packed.size / 2, &output, PICK(Z_BLOCK, Z_TREES));
    finish_inflating(stream);
}

/* Cuts off the end, or flips a bit: in the header, the codes of the first block, or anywhere. */
static void damage(Buffer *buffer)
{
    unsigned end = least(PICK(4, 14, 14, 50, 50, ROOM), buffer->size), bit = draw(8);
    if (draw(6) == 0)
        buffer->size -= 1 + draw(12);
    else
        buffer->bytes[draw(3) ? end - 1 - draw(4) : (unsigned)draw(buffer->size)] ^= 1 << bit;
}

static void test_damaged(z_stream *stream)
{
    load(&packed, ".gz");
    damage(&packed);
    start_inflating(stream, ANY_WRAPPER + 15);
    finish_inflating(stream);
}

static void test_sync(z_stream *stream)
{
    start_deflating(stream, 15);
    deflate_part(stream, Z_FULL_FLUSH);
    finish_deflating(stream);
    start_inflating(stream, 15);
    pump(stream, inflate, packed.bytes + 2, &output, Z_NO_FLUSH);
    SHOW(inflateSyncPoint(stream));
    stream->avail_in = draw(4) ? packed.size - 2 : 3;
    SHOW(inflateSync(stream));
    finish_inflating(stream);
}

static unsigned give(void *offset, unsigned char **bytes)
{
    unsigned *done = offset, size = least(packed.size - *done, PICK(3, 50, 2000));
    *bytes = packed.bytes + *done;
    *done += size;
    return size;
}

static int take(void *refuses, unsigned char *bytes, unsigned size)
{
    show_bytes(bytes, size);
    return *(int *)refuses;
}

static void test_back(z_stream *stream)
{
    load(&packed, ".gz");
    if (draw(2))
        damage(&packed);
    unsigned offset = least(GZIP_HEADER, packed.size);
    int refuses = draw(8) == 0;
    SHOW(inflateBackInit(stream, 15, output.bytes));
    SHOW(inflateBack(stream, give, &offset, take, &refuses));
    printf("%s, %u left\n", stream->msg ? stream->msg : "-", stream->avail_in);
    SHOW(inflateBackEnd(stream));
}

static void show_file(gzFile file)
{
    int number = 0;
    const char *message = gzerror(file, &number);
    printf("%d %s, at %ld, end %d\n", number, message ? message : "-", (long)gztell(file),
           gzeof(file));
}

static void write_something(gzFile file)
{
    int level = draw(10);
    switch (draw(8)) {
    case 0:
        SHOW(gzputs(file, "one line\n"));
        break;
    case 1:
        SHOW(gzprintf(file, "%d, %s", level, "and so on"));
        break;
    case 2:
        SHOW(gzputc(file, 'a' + level));
        break;
    case 3:
        SHOW(gzflush(file, PICK(Z_SYNC_FLUSH, Z_FINISH)));
        break;
    case 4:
        SHOW(gzsetparams(file, level, Z_FILTERED));
        break;
    case 5:
        SHOW(gzseek(file, PICK(1, 9000, -1), SEEK_CUR));
        break;
    case 6:
        SHOW(gzfwrite(input.bytes, 3, least(input.size / 3, 500), file));
        break;
    default:
        SHOW(gzwrite(file, input.bytes, input.size));
    }
}

static void test_gzwrite(z_stream *stream)
{
    static const char *const modes[] = {"wb", "wb1", "w9f", "w6h", "wR", "wF", "wT", "a0"};
    (void)stream;
    load(&input, "");
    int descriptor = memfd_create("gz", 0);
    gzFile file = gzdopen(dup(descriptor), modes[draw(COUNT(modes))]);
    if (draw(2))
        SHOW(gzbuffer(file, PICK(8, 512)));
    for (int steps = 2 + draw(3); steps > 0; steps--)
        write_something(file);
    show_file(file);
    SHOW(gzclose(file));
    ssize_t size = pread(descriptor, packed.bytes, ROOM, 0);
    show_bytes(packed.bytes, size > 0 ? size : 0);
}

static void read_something(gzFile file)
{
    switch (draw(8)) {
    case 0:
        SHOW(gzgets(file, (char *)output.bytes, PICK(5, 200)) != NULL);
        break;
    case 1:
        SHOW(gzgetc(file));
        break;
    case 2:
        SHOW(gzungetc(gzgetc(file) ^ 1, file));
        break;
    case 3:
        SHOW(gzseek(file, 100 + draw(9000), SEEK_SET));
        break;
    case 4:
        SHOW(draw(2) ? gzrewind(file) : gzoffset(file) * 2 + gzdirect(file));
        break;
    case 5:
        SHOW(gzfread(output.bytes, 7, 100, file));
        break;
    default:
        SHOW(gzread(file, output.bytes, PICK(10, 3000, ROOM)));
    }
    show_bytes(output.bytes, 3000);
}

static void test_gzread(z_stream *stream)
{
    (void)stream;
    gzFile file = gzopen(draw_path(draw(4) ? ".gz" : ""), "rb");
    if (draw(2))
        SHOW(gzbuffer(file, PICK(8, 512)));
    for (int steps = 2 + draw(4); steps > 0; steps--)
        read_something(file);
    show_file(file);
    gzclearerr(file);
    SHOW(gzclose(file));
}

static void *allocate(void *allowance, unsigned count, unsigned size)
{
    return (*(int *)allowance)-- > 0 ? calloc(count, size) : NULL;
}

static void release(void *allowance, void *memory)
{
    (void)allowance;
    free(memory);
}

static void test_memory(z_stream *stream)
{
    static int allowance;
    int inflates = draw(2);
    allowance = draw(inflates ? 2 : 5);
    *stream = (z_stream){.zalloc = allocate, .zfree = release, .opaque = &allowance};
    load(&packed, ".gz");
    SHOW(inflates ? inflateInit2(stream, GZIP + 15) : deflateInit(stream, 6));
    attach(stream, &packed, &output);
    pump(stream, inflates ? inflate : deflate, packed.bytes + packed.size, &output, Z_NO_FLUSH);
    SHOW((inflates ? inflateEnd : deflateEnd)(stream));
}

static void test_misuse(z_stream *stream)
{
    int level = PICK(-2, 10, 6), window = PICK(7, -16, 48, 8);
    switch (draw(5)) {
    case 0:
        SHOW(deflateInit2(stream, level, Z_DEFLATED, window, PICK(0, 10, 8), Z_FIXED));
        SHOW(deflate(stream, Z_FINISH));
        SHOW(deflateEnd(stream));
        break;
    case 1:
        SHOW(inflateInit2(stream, window));
        SHOW(inflate(stream, Z_FINISH));
        SHOW(inflateEnd(stream));
        break;
    case 2:
        SHOW(deflateInit_(stream, level, "0.9", sizeof *stream));
        SHOW(inflateInit_(stream, ZLIB_VERSION, 1));
        break;
    case 3:
        SHOW(gzopen("inputs/absent", draw(2) ? "r" : "r+") != NULL);
        SHOW(gzclose(NULL));
        break;
    default:
        printf("%s %lx %s\n", zlibVersion(), zlibCompileFlags(), zError(-draw(7)));
    }
}

static const struct {
    const char *name;
    void (*run)(z_stream *stream);
    int count;
} families[] = {{"checksum", test_checksum, 10}, {"compress", test_compress, 10},
                {"deflate", test_deflate, 30},   {"flush", test_flush, 14},
                {"tune", test_tune, 10},         {"dictionary", test_dictionary, 8},
                {"header", test_header, 8},      {"copy", test_copy, 8},
                {"inflate", test_inflate, 16},   {"damaged", test_damaged, 20},
                {"sync", test_sync, 4},          {"back", test_back, 16},
                {"gzwrite", test_gzwrite, 18},   {"gzread", test_gzread, 18},
                {"memory", test_memory, 6},      {"misuse", test_misuse, 12}};

int main(int argc, char **argv)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = MICROSECONDS}, NULL);
    for (size_t i = 0; i < COUNT(families); i++)
        for (int number = 1; number <= families[i].count; number++) {
            char name[32];
            snprintf(name, sizeof name, "%s-%d", families[i].name, number);
            if (argc == 1) {
                puts(name);
            } else if (strcmp(name, argv[1]) == 0) {
                seed = (i * 100 + number) * 0x9e3779b97f4a7c15U;
                seed ^= seed >> 29;
                families[i].run(&(z_stream){0});
                return 0;
            }
        }
    return argc == 1 ? 0 : 2;
}
