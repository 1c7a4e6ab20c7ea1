/* What the files of the library share. No program includes this. */
#ifndef __SVM_BITS_INTERNAL_H
#define __SVM_BITS_INTERNAL_H

void __svm_note(const char *);
int *__errno_location(void) __attribute__((__const__));

/* The sandbox has one process, and one user in one group. */
enum { OWN_PROCESS = 1, OWN_USER = 65534 };

static __inline__ int fail(int error) {
    *__errno_location() = error;
    return -1;
}

#endif
