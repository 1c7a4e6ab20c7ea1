/* Fills, searches and frees balanced trees on the heap.
 * usage: avl [scale] */
#include "../drivers/common.h"

typedef struct Node {
    struct Node *child[2];
    uint32_t key;
    int height;
} Node;

static int height(const Node *node) { return node ? node->height : 0; }

static void update(Node *node)
{
    int left = height(node->child[0]), right = height(node->child[1]);
    node->height = 1 + (left > right ? left : right);
}

static Node *lift(Node *node, int side)
{
    Node *top = node->child[side];
    node->child[side] = top->child[!side];
    top->child[!side] = node;
    update(node);
    update(top);
    return top;
}

static Node *insert(Node *node, uint32_t key)
{
    if (!node) {
        node = allocate(sizeof *node);
        *node = (Node){{NULL, NULL}, key, 1};
        return node;
    }
    if (key == node->key)
        return node;
    int side = key > node->key;
    Node *child = node->child[side] = insert(node->child[side], key);
    update(node);
    if (child->height - height(node->child[!side]) < 2)
        return node;
    if (height(child->child[!side]) > height(child->child[side]))
        node->child[side] = lift(child, !side);
    return lift(node, side);
}

static int contains(const Node *node, uint32_t key)
{
    while (node && node->key != key)
        node = node->child[key > node->key];
    return node != NULL;
}

static void destroy(Node *node)
{
    if (node) {
        destroy(node->child[0]);
        destroy(node->child[1]);
        free(node);
    }
}

int main(int argc, char **argv)
{
    uint32_t seed = 3, found = 0;
    for (int round = 0; round < 20 * scale_argument(argc, argv); round++) {
        Node *root = NULL;
        for (int i = 0; i < 4000; i++)
            root = insert(root, next_random(&seed) % 20000);
        for (int i = 0; i < 4000; i++)
            found += contains(root, next_random(&seed) % 20000);
        destroy(root);
    }
    printf("avl %" PRIu32 "\n", found);
}
