/* Builds a Huffman code, and writes and reads a text bit by bit.
 * usage: huffman [scale] */
#include "../drivers/common.h"

enum { SIZE = 60000, SYMBOLS = 128 };

typedef struct {
    unsigned char *bytes;
    size_t position;
} Stream;

static struct {
    uint32_t weight, code;
    int child[2], length;
} nodes[2 * SYMBOLS];

static void put_bit(Stream *stream, int bit)
{
    stream->bytes[stream->position / 8] |= bit << stream->position % 8;
    stream->position++;
}

static int get_bit(Stream *stream)
{
    size_t at = stream->position++;
    return stream->bytes[at / 8] >> at % 8 & 1;
}

static void assign_codes(int node, uint32_t code, int length)
{
    nodes[node].code = code;
    nodes[node].length = length;
    for (int bit = 0; bit < 2 && node >= SYMBOLS; bit++)
        assign_codes(nodes[node].child[bit], code | (uint32_t)bit << length, length + 1);
}

/* Takes the lightest of the first nodes, or gives -1. */
static int take_lightest(int count, uint32_t *total)
{
    int best = -1;
    for (int i = 0; i < count; i++)
        if (nodes[i].weight && (best < 0 || nodes[i].weight < nodes[best].weight))
            best = i;
    if (best >= 0) {
        *total += nodes[best].weight;
        nodes[best].weight = 0;
    }
    return best;
}

static int build_tree(void)
{
    for (int count = SYMBOLS;; count++) {
        uint32_t weight = 0;
        nodes[count].child[0] = take_lightest(count, &weight);
        nodes[count].child[1] = take_lightest(count, &weight);
        if (nodes[count].child[1] < 0)
            return nodes[count].child[0];
        nodes[count].weight = weight;
    }
}

int main(int argc, char **argv)
{
    unsigned char *text = allocate(SIZE), *packed = allocate(SIZE);
    uint64_t bits = 0;
    for (int round = 1; round <= 4 * scale_argument(argc, argv); round++) {
        fill_text((char *)text, SIZE, round);
        for (int i = 0; i < SIZE; i++)
            nodes[text[i]].weight++;
        int root = build_tree();
        assign_codes(root, 0, 0);
        Stream out = {memset(packed, 0, SIZE), 0}, in = out;
        for (int i = 0; i < SIZE; i++)
            for (int bit = 0; bit < nodes[text[i]].length; bit++)
                put_bit(&out, nodes[text[i]].code >> bit & 1);
        for (int i = 0; i < SIZE; i++) {
            int node = root;
            while (node >= SYMBOLS)
                node = nodes[node].child[get_bit(&in)];
            CHECK(node == text[i]);
        }
        bits += out.position;
    }
    printf("huffman %" PRIu64 "\n", bits);
}
