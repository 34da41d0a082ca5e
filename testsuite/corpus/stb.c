/* stb: a picture through four formats, then its containers, packer and printf. */
#include "stb.h"

enum {
    SIDE = 40,
    CHANNELS = 3
};

static void append(void *context, void *data, int size)
{
    unsigned char **file = context;
    memcpy(arraddnptr(*file, size), data, (size_t)size);
}

static int reads_back(unsigned char **file)
{
    int width = 0, height = 0, channels = 0, size = (int)arrlen(*file);
    unsigned char small[8 * 8 * 4];
    unsigned char *pixels = stbi_load_from_memory(*file, size, &width, &height, &channels, 4);
    int done = pixels && stbir_resize_uint8(pixels, width, height, 0, small, 8, 8, 0, 4);
    stbi_image_free(pixels);
    stbi_image_free(stbi_load_from_memory(*file, 20, &width, &height, &channels, 0));
    arrfree(*file);
    return done;
}

static int converts(void)
{
    static unsigned char picture[SIDE * SIDE * CHANNELS];
    unsigned char *file = NULL;
    for (int at = 0; at < SIDE * SIDE * CHANNELS; at++) {
        float noise = stb_perlin_noise3((float)at / 300, (float)(at % 120) / 50, 0.5f, 0, 0, 0);
        picture[at] = (unsigned char)(128 + 100 * noise);
    }
    return stbi_write_png_to_func(append, &file, SIDE, SIDE, CHANNELS, picture, 0) &&
           reads_back(&file) &&
           stbi_write_jpg_to_func(append, &file, SIDE, SIDE, CHANNELS, picture, 80) &&
           reads_back(&file) &&
           stbi_write_bmp_to_func(append, &file, SIDE, SIDE, CHANNELS, picture) &&
           reads_back(&file) &&
           stbi_write_tga_to_func(append, &file, SIDE, SIDE, CHANNELS, picture) &&
           reads_back(&file);
}

static int packs(void)
{
    stbrp_context context;
    stbrp_node nodes[64];
    stbrp_rect boxes[20];
    for (int at = 0; at < 20; at++)
        boxes[at] = (stbrp_rect){.id = at, .w = 3 + at % 7, .h = 2 + at % 5};
    stbrp_init_target(&context, 64, 64, nodes, 64);
    return stbrp_pack_rects(&context, boxes, 20);
}

int main(void)
{
    struct {
        int key, value;
    } *squares = NULL;
    _Alignas(4) char text[200];
    for (int number = 0; number < 100; number++)
        hmput(squares, number, number * number);
    for (int number = 0; number < 100; number += 2)
        (void)hmdel(squares, number);
    /* It reads texts by words, so which of its lines run depends on the alignment. */
    static const _Alignas(4) char format[] = "%'d %-6s %08.3f %e %g %#x";
    static const _Alignas(4) char word[4] = "ab";
    stbsp_snprintf(text, sizeof text, format, hmget(squares, 99), word, 2.5, 1e-9, 12345678.9, 255);
    puts(text);
    hmfree(squares);
    return converts() && packs() ? 0 : 1;
}
