/* Filters an image with a 3 by 3 kernel, clamping at the edges.
 * usage: sharpen [scale] */
#include "../drivers/common.h"

typedef struct {
    int width, height;
    unsigned char *pixels;
} Image;

static const int weights[3][3] = {{-1, -2, -1}, {-2, 28, -2}, {-1, -2, -1}};

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

static int pixel(const Image *image, int x, int y)
{
    return image->pixels[clamp(y, 0, image->height - 1) * image->width + clamp(x, 0, image->width - 1)];
}

static void sharpen(Image *to, const Image *from)
{
    for (int y = 0; y < from->height; y++)
        for (int x = 0; x < from->width; x++) {
            int sum = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    sum += weights[dy + 1][dx + 1] * pixel(from, x + dx, y + dy);
            to->pixels[y * to->width + x] = clamp(sum / 16, 0, 255);
        }
}

int main(int argc, char **argv)
{
    int scale = scale_argument(argc, argv), side = 200 + scale % 2;
    Image from = {side, side, allocate(side * side)}, to = {side, side, allocate(side * side)};
    uint32_t hash = HASH_INIT;
    fill_text((char *)from.pixels, side * side, 9);
    for (int round = 0; round < 40 * scale; round++) {
        from.pixels[round % side] += 7;
        sharpen(&to, &from);
        hash = hash_bytes(hash, to.pixels, side);
    }
    printf("sharpen %08" PRIx32 "\n", hash);
}
