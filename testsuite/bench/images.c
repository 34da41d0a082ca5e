/* Numeric kernels: makes a picture, and takes it through JPEG, scaling and back, with stb. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_NO_SIMD
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

enum {
    SIDE = 512,
    COLOURS = 3,
    SIZE = SIDE * SIDE * COLOURS,
    ROUNDS = 4
};

typedef struct {
    unsigned char bytes[SIZE];
    int size;
} File;

static void append(void *context, void *data, int size)
{
    File *file = context;
    memcpy(file->bytes + file->size, data, size);
    file->size += size;
}

int main(void)
{
    unsigned char *picture = malloc(SIZE);
    File *file = malloc(sizeof *file);
    for (int i = 0; i < SIZE; i++)
        picture[i] =
            (unsigned char)((i / COLOURS % SIDE) * (i / COLOURS / SIDE) / (40 + i % COLOURS * 9));
    for (int round = 0; round < ROUNDS; round++) {
        int width, height, colours;
        file->size = 0;
        stbi_write_jpg_to_func(append, file, SIDE, SIDE, COLOURS, picture, 85);
        unsigned char *read =
            stbi_load_from_memory(file->bytes, file->size, &width, &height, &colours, COLOURS);
        stbir_resize_uint8(read, width - 40, height - 40, width * COLOURS, picture, SIDE, SIDE, 0,
                           COLOURS);
        free(read);
    }
    printf("%d\n", file->size);
    free(file);
    free(picture);
    return 0;
}
