/* Random bytes from the host. */
#include <bits/internal.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

int __svm_random(void *, size_t);

int getentropy(void *buffer, size_t size) {
    enum { MOST_BYTES = 256 };
    return size > MOST_BYTES ? fail(EIO) : __svm_random(buffer, size);
}

ssize_t getrandom(void *buffer, size_t size, unsigned flags) {
    if (flags & ~(GRND_NONBLOCK | GRND_RANDOM | GRND_INSECURE)) return fail(EINVAL);
    return __svm_random(buffer, size) == 0 ? (ssize_t)size : -1;
}

/* It has no way to report a failure, and the program may need a secret. */
void arc4random_buf(void *buffer, size_t size) {
    if (__svm_random(buffer, size) != 0) abort();
}

unsigned arc4random(void) {
    unsigned number;
    arc4random_buf(&number, sizeof number);
    return number;
}

unsigned arc4random_uniform(unsigned bound) {
    if (bound < 2) return 0;
    /* The numbers from here on are a whole multiple of `bound`, so no remainder is favoured. */
    unsigned least = -bound % bound, number;
    do number = arc4random();
    while (number < least);
    return number % bound;
}
