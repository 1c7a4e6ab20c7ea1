/* Quicksort, heapsort and binary search.
 * usage: sorting [scale] */
#include "../drivers/common.h"

enum { COUNT = 20000 };

static void swap(uint32_t *a, uint32_t *b)
{
    uint32_t held = *a;
    *a = *b;
    *b = held;
}

static void quicksort(uint32_t *keys, int low, int high)
{
    while (low < high) {
        uint32_t pivot = keys[low + (high - low) / 2];
        int i = low, j = high;
        while (i <= j) {
            while (keys[i] < pivot)
                i++;
            while (keys[j] > pivot)
                j--;
            if (i <= j)
                swap(&keys[i++], &keys[j--]);
        }
        quicksort(keys, low, j);
        low = i;
    }
}

static void sift(uint32_t *keys, int parent, int count)
{
    for (int child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && keys[child + 1] > keys[child])
            child++;
        if (keys[parent] >= keys[child])
            return;
        swap(&keys[parent], &keys[child]);
    }
}

static void sort_by_heap(uint32_t *keys, int count)
{
    for (int parent = count / 2 - 1; parent >= 0; parent--)
        sift(keys, parent, count);
    while (--count > 0) {
        swap(&keys[0], &keys[count]);
        sift(keys, 0, count);
    }
}

static int rank(const uint32_t *keys, int count, uint32_t key)
{
    int low = 0;
    while (low < count) {
        int middle = (low + count) / 2;
        if (keys[middle] < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

int main(int argc, char **argv)
{
    uint32_t *a = allocate(COUNT * sizeof *a), *b = allocate(COUNT * sizeof *b);
    uint32_t seed = 9, hash = 0;
    for (int round = 0; round < 3 * scale_argument(argc, argv); round++) {
        for (int i = 0; i < COUNT; i++)
            a[i] = b[i] = next_random(&seed);
        quicksort(a, 0, COUNT - 1);
        sort_by_heap(b, COUNT);
        CHECK(memcmp(a, b, COUNT * sizeof *a) == 0);
        for (int i = 0; i < COUNT; i++)
            hash = hash * 31 + rank(a, COUNT, next_random(&seed));
    }
    printf("sorting %08" PRIx32 "\n", hash);
}
