/* Shortest paths in a random graph, with a binary heap.
 * usage: dijkstra [scale] */
#include "../drivers/common.h"

enum { NODES = 5000, DEGREE = 6 };

typedef struct {
    uint32_t length;
    int node;
} Path;

typedef struct {
    Path *paths;
    int count;
} Heap;

static void push(Heap *heap, Path path)
{
    int at = heap->count++;
    for (; at > 0 && heap->paths[(at - 1) / 2].length > path.length; at = (at - 1) / 2)
        heap->paths[at] = heap->paths[(at - 1) / 2];
    heap->paths[at] = path;
}

static Path pop(Heap *heap)
{
    Path *paths = heap->paths, first = paths[0], last = paths[--heap->count];
    int at = 0;
    for (int child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && paths[child + 1].length < paths[child].length;
        if (last.length <= paths[child].length)
            break;
        paths[at] = paths[child];
    }
    paths[at] = last;
    return first;
}

int main(int argc, char **argv)
{
    Path(*edges)[DEGREE] = allocate(NODES * sizeof *edges);
    Heap heap = {allocate(NODES * sizeof *edges), 0};
    uint32_t *best = allocate(NODES * sizeof *best), seed = 23, hash = HASH_INIT;
    for (int i = 0; i < NODES * DEGREE; i++) {
        uint32_t length = 1 + next_random(&seed) % 100;
        edges[i / DEGREE][i % DEGREE] = (Path){length, next_random(&seed) % NODES};
    }
    for (int start = 0; start < 15 * scale_argument(argc, argv); start++) {
        memset(best, 0xff, NODES * sizeof *best);
        push(&heap, (Path){best[start % NODES] = 0, start % NODES});
        while (heap.count) {
            Path path = pop(&heap);
            for (int i = 0; i < DEGREE && path.length == best[path.node]; i++) {
                Path edge = edges[path.node][i];
                if (path.length + edge.length < best[edge.node])
                    push(&heap, (Path){best[edge.node] = path.length + edge.length, edge.node});
            }
        }
        hash = hash_bytes(hash, best, NODES * sizeof *best);
    }
    printf("dijkstra %08" PRIx32 "\n", hash);
}
