/* Searching and sorting. Like glibc's, the sort is a merge sort, so equal elements keep their order. */
#include <stdlib.h>

typedef int comparison(const void *, const void *);

void *bsearch(const void *key, const void *base, size_t count, size_t size, comparison *compare) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        char *element = (char *)base + middle * size;
        int order = compare(key, element);
        if (order == 0) return element;
        if (order < 0) high = middle;
        else low = middle + 1;
    }
    return NULL;
}

static inline void move(char *to, const char *from, size_t size) {
    if (size == 4) __builtin_memcpy(to, from, 4);
    else if (size == 8) __builtin_memcpy(to, from, 8);
    else __builtin_memcpy(to, from, size);
}

/* `spare` has room for all the elements. The comparison only ever sees them in the array (C17 7.22.5p2). */
static void merge_sort(char *base, size_t count, size_t size, comparison *compare, char *spare) {
    size_t half = count / 2;
    char *middle = base + half * size, *end = base + count * size;
    if (half > 1) merge_sort(base, half, size, compare, spare);
    if (count - half > 1) merge_sort(middle, count - half, size, compare, spare);
    char *left = base, *right = middle, *merged = spare;
    for (; left < middle && right < end; merged += size) {
        if (compare(left, right) <= 0) move(merged, left, size), left += size;
        else move(merged, right, size), right += size;
    }
    __builtin_memmove(base + (merged - spare), left, (size_t)(middle - left));
    __builtin_memcpy(base, spare, (size_t)(merged - spare));
}

static void swap(char *a, char *b, size_t size) {
    while (size--) {
        char byte = a[size];
        a[size] = b[size];
        b[size] = byte;
    }
}

static void sift_down(char *base, size_t parent, size_t count, size_t size, comparison *compare) {
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && compare(base + child * size, base + (child + 1) * size) < 0) child++;
        if (compare(base + parent * size, base + child * size) >= 0) return;
        swap(base + parent * size, base + child * size, size);
    }
}

/* For when there is no memory to merge in. */
static void heap_sort(char *base, size_t count, size_t size, comparison *compare) {
    for (size_t parent = count / 2; parent-- > 0;) sift_down(base, parent, count, size, compare);
    while (--count > 0) {
        swap(base, base + count * size, size);
        sift_down(base, 0, count, size, compare);
    }
}

void qsort(void *base, size_t count, size_t size, comparison *compare) {
    _Alignas(16) char small[512];
    if (count < 2) return;
    char *spare = count * size <= sizeof small ? small : malloc(count * size);
    if (spare) merge_sort(base, count, size, compare, spare);
    else heap_sort(base, count, size, compare);
    if (spare != small) free(spare);
}

/* The sort that is under way. A comparison may itself sort, so this is put back after each. */
static struct context {
    int (*compare)(const void *, const void *, void *);
    void *data;
} current;

static int compare_in_context(const void *a, const void *b) {
    struct context own = current;
    int order = own.compare(a, b, own.data);
    current = own;
    return order;
}

void qsort_r(void *base, size_t count, size_t size, int (*compare)(const void *, const void *, void *), void *data) {
    current = (struct context){compare, data};
    qsort(base, count, size, compare_in_context);
}
