/* Packs a signal with Rice codes through a bit buffer, and unpacks it.
 * usage: rice [scale] */
#include "../drivers/common.h"

enum { COUNT = 50000, LOW_BITS = 5 };

typedef struct {
    unsigned char *next;
    uint64_t bits;
    int count;
} Buffer;

static void put(Buffer *buffer, uint32_t value, int width)
{
    buffer->bits |= (uint64_t)value << buffer->count;
    for (buffer->count += width; buffer->count >= 8; buffer->count -= 8) {
        *buffer->next++ = buffer->bits;
        buffer->bits >>= 8;
    }
}

static uint32_t get(Buffer *buffer, int width)
{
    for (; buffer->count < width; buffer->count += 8)
        buffer->bits |= (uint64_t)*buffer->next++ << buffer->count;
    uint32_t value = buffer->bits & ((1u << width) - 1);
    buffer->bits >>= width;
    buffer->count -= width;
    return value;
}

int main(int argc, char **argv)
{
    int16_t *signal = allocate(COUNT * sizeof *signal);
    unsigned char *packed = allocate(4 * COUNT);
    uint32_t seed = 19, total = 0;
    for (int round = 0; round < 9 * scale_argument(argc, argv); round++) {
        signal[0] = 0;
        for (int i = 1; i < COUNT; i++)
            signal[i] = signal[i - 1] * 15 / 16 + (int)(next_random(&seed) % 101) - 50;
        Buffer out = {packed, 0, 0}, in = out;
        for (int i = 1; i < COUNT; i++) {
            int step = signal[i] - signal[i - 1];
            uint32_t folded = step < 0 ? -2 * step - 1 : 2 * step;
            put(&out, 1u << (folded >> LOW_BITS), (folded >> LOW_BITS) + 1);
            put(&out, folded % (1 << LOW_BITS), LOW_BITS);
        }
        put(&out, 0, 7);
        for (int i = 1; i < COUNT; i++) {
            int folded = 0;
            while (!get(&in, 1))
                folded += 1 << LOW_BITS;
            folded += get(&in, LOW_BITS);
            CHECK(signal[i] - signal[i - 1] == (folded % 2 ? -(folded + 1) / 2 : folded / 2));
        }
        total += out.next - packed;
    }
    printf("rice %" PRIu32 "\n", total);
}
