/* Image loops over bytes: a histogram, a lookup table and a blend.
 * usage: equalize [scale] */
#include "../drivers/common.h"

enum { PIXELS = 256 * 256 };

static void equalize(unsigned char *image, size_t count)
{
    uint32_t histogram[256] = {0}, below = 0;
    unsigned char table[256];
    for (size_t i = 0; i < count; i++)
        histogram[image[i]]++;
    for (int level = 0; level < 256; level++) {
        below += histogram[level];
        table[level] = 255 * below / count;
    }
    for (size_t i = 0; i < count; i++)
        image[i] = table[image[i]];
}

static void blend(unsigned char *to, const unsigned char *from, int alpha, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = (to[i] * (256 - alpha) + from[i] * alpha) >> 8;
}

int main(int argc, char **argv)
{
    unsigned char *image = allocate(PIXELS), *noise = allocate(PIXELS);
    uint32_t seed = 11;
    for (int i = 0; i < PIXELS; i++) {
        image[i] = i % 256 / 4 + i / 1024;
        noise[i] = next_random(&seed);
    }
    for (int round = 0; round < 70 * scale_argument(argc, argv); round++) {
        blend(image, noise + round % 64, 40 + round % 50, PIXELS - 64);
        equalize(image, PIXELS);
    }
    printf("equalize %08" PRIx32 "\n", hash_bytes(HASH_INIT, image, PIXELS));
}
