/* Mappings, which are blocks of the heap: anonymous ones, and private copies of files. */
#include <bits/own.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void __svm_note(const char *);

enum { PAGE = 4096 };

/* A block goes back to the heap once all of its pages have been unmapped. */
static struct mapping {
    struct mapping *next;
    char *start;
    size_t pages, pages_left;
    char is_unmapped[];
} *mappings;

static void *refuse(int error) {
    errno = error;
    return MAP_FAILED;
}

static int copy_file(char *start, size_t size, int descriptor, off_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(descriptor, start + done, size - done, offset + (off_t)done);
        if (count <= 0) return (int)count;
        done += (size_t)count;
    }
    return 0;
}

void *mmap(void *hint, size_t size, int protection, int flags, int descriptor, off_t offset) {
    (void)hint;
    int is_of_file = !(flags & MAP_ANONYMOUS);
    if (size == 0 || offset % PAGE != 0 || !(flags & (MAP_SHARED | MAP_PRIVATE))) return refuse(EINVAL);
    if (flags & MAP_FIXED || protection & PROT_EXEC || (is_of_file && flags & MAP_SHARED && protection & PROT_WRITE)) {
        __svm_note("mmap fails for a fixed address, for code and for writing to a shared file");
        return refuse(ENOTSUP);
    }
    if (is_of_file && flags & MAP_SHARED) __svm_note("a shared mapping of a file is a copy, which does not show later changes");
    if (protection == PROT_NONE) __svm_note("mmap cannot protect memory: every mapping can be read and written");
    if (is_of_file && (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY) return refuse(EACCES);
    size_t pages = (size - 1) / PAGE + 1;
    char *start = pages <= (size_t)-1 / PAGE ? aligned_alloc(PAGE, pages * PAGE) : NULL;
    struct mapping *mapping = start ? calloc(1, sizeof *mapping + pages) : NULL;
    if (!mapping) {
        free(start);
        return refuse(ENOMEM);
    }
    memset(start, 0, pages * PAGE);
    if (is_of_file && copy_file(start, pages * PAGE, descriptor, offset) != 0) {
        free(start);
        free(mapping);
        return refuse(errno == EBADF ? EBADF : ENODEV);
    }
    mapping->next = mappings;
    mapping->start = start;
    mapping->pages = mapping->pages_left = pages;
    mappings = mapping;
    return start;
}

int munmap(void *address, size_t size) {
    size_t first = (size_t)address / PAGE, end = first + (size - 1) / PAGE + 1;
    if (size == 0 || (size_t)address % PAGE != 0) {
        errno = EINVAL;
        return -1;
    }
    UNINTERRUPTED;
    for (struct mapping **link = &mappings, *mapping; (mapping = *link);) {
        size_t base = (size_t)mapping->start / PAGE;
        for (size_t page = first > base ? first : base; page < end && page < base + mapping->pages; page++) {
            if (!mapping->is_unmapped[page - base]) mapping->pages_left--;
            mapping->is_unmapped[page - base] = 1;
        }
        if (mapping->pages_left > 0) {
            link = &mapping->next;
            continue;
        }
        *link = mapping->next;
        free(mapping->start);
        free(mapping);
    }
    return 0;
}

/* Advice has no bearing on what a program does, and no mapping has changes for a file. */
int posix_madvise(void *, size_t, int) { return 0; }
int msync(void *, size_t, int) { return 0; }
