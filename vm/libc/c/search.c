/* Trees, a hash table and linear search. */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef int comparison(const void *, const void *);

/* A node of an AVL tree. The key comes first, because a program reads it through the node's address. */
struct node {
    const void *key;
    void *children[2];
    int height;
};

static int height_of(const struct node *node) { return node ? node->height : 0; }

static void measure(struct node *node) {
    int left = height_of(node->children[0]), right = height_of(node->children[1]);
    node->height = 1 + (left > right ? left : right);
}

/* Lifts the child on one side into its parent's place. */
static void rotate(void **link, int side) {
    struct node *parent = *link, *child = parent->children[side];
    parent->children[side] = child->children[!side];
    child->children[!side] = parent;
    measure(parent);
    measure(child);
    *link = child;
}

static void rebalance(void **link) {
    struct node *node = *link;
    measure(node);
    for (int side = 0; side < 2; side++) {
        struct node *child = node->children[side];
        if (height_of(child) <= height_of(node->children[!side]) + 1) continue;
        if (height_of(child->children[!side]) > height_of(child->children[side])) rotate(&node->children[side], !side);
        rotate(link, side);
        return;
    }
}

void *tfind(const void *key, void *const *root, comparison *compare) {
    struct node *node = root ? *root : NULL;
    for (int order; node && (order = compare(key, node->key)) != 0;) node = node->children[order > 0];
    return node;
}

void *tsearch(const void *key, void **link, comparison *compare) {
    if (!link) return NULL;
    struct node *node = *link;
    if (!node) {
        *link = node = malloc(sizeof *node);
        if (node) *node = (struct node){.key = key, .height = 1};
        return node;
    }
    int order = compare(key, node->key);
    if (order == 0) return node;
    void *found = tsearch(key, &node->children[order > 0], compare);
    rebalance(link);
    return found;
}

static struct node *take_least(void **link) {
    struct node *node = *link;
    if (!node->children[0]) {
        *link = node->children[1];
        return node;
    }
    struct node *least = take_least(&node->children[0]);
    rebalance(link);
    return least;
}

/* Gives `parent` if the key is at `*link`, the parent of the key's node if it is further down, and otherwise null. */
static void *delete_below(const void *key, void **link, comparison *compare, void *parent) {
    struct node *node = *link;
    if (!node) return NULL;
    int order = compare(key, node->key);
    if (order != 0) {
        parent = delete_below(key, &node->children[order > 0], compare, node);
    } else if (node->children[1]) {
        struct node *successor = take_least(&node->children[1]);
        memcpy(successor->children, node->children, sizeof node->children);
        *link = successor;
    } else {
        *link = node->children[0];
    }
    if (order == 0) free(node);
    if (*link) rebalance(link);
    return parent;
}

/* The root has no parent, and any pointer but null will do for it. */
void *tdelete(const void *key, void **root, comparison *compare) { return root ? delete_below(key, root, compare, root) : NULL; }

static void walk(const struct node *node, void (*visit)(const void *, VISIT, int), int depth) {
    if (!node) return;
    if (node->height == 1) {
        visit(node, leaf, depth);
        return;
    }
    visit(node, preorder, depth);
    walk(node->children[0], visit, depth + 1);
    visit(node, postorder, depth);
    walk(node->children[1], visit, depth + 1);
    visit(node, endorder, depth);
}

void twalk(const void *root, void (*visit)(const void *, VISIT, int)) { walk(root, visit, 0); }

void tdestroy(void *root, void (*free_key)(void *)) {
    struct node *node = root;
    if (!node) return;
    tdestroy(node->children[0], free_key);
    tdestroy(node->children[1], free_key);
    free_key((void *)node->key);
    free(node);
}

/* The table never grows, because programs keep pointers to its entries. It is at most half full at the size asked for. */
static ENTRY *table;
static size_t table_size;

int hcreate(size_t count) {
    if (table) return 0;
    table = calloc(count + 4, 2 * sizeof *table);
    if (table) table_size = 2 * (count + 4);
    return table != NULL;
}

void hdestroy(void) {
    free(table);
    table = NULL;
    table_size = 0;
}

ENTRY *hsearch(ENTRY wanted, ACTION action) {
    unsigned long hash = 0;
    for (const char *c = wanted.key; *c; c++) hash = (hash + (unsigned char)*c) * 0x9e3779b97f4a7c15;
    for (size_t probe = 0; probe < table_size; probe++) {
        ENTRY *entry = &table[((hash >> 24) + probe) % table_size];
        if (!entry->key && action == FIND) break;
        if (!entry->key) *entry = wanted;
        if (strcmp(entry->key, wanted.key) == 0) return entry;
    }
    errno = action == FIND ? ESRCH : ENOMEM;
    return NULL;
}

void *lfind(const void *key, const void *base, size_t *count, size_t size, comparison *compare) {
    for (size_t i = 0; i < *count; i++)
        if (compare(key, (const char *)base + i * size) == 0) return (char *)base + i * size;
    return NULL;
}

void *lsearch(const void *key, void *base, size_t *count, size_t size, comparison *compare) {
    void *found = lfind(key, base, count, size, compare);
    return found ? found : memmove((char *)base + (*count)++ * size, key, size);
}
