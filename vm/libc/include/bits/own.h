/* What each thread has its own copy of, at one address. No program includes this. */
#ifndef __SVM_BITS_OWN_H
#define __SVM_BITS_OWN_H

extern struct __svm_own {
    /* The thread keeps its turn while this is not zero, unless it waits. */
    volatile int holds;
    unsigned blocked_signals;
    /* What uselocale has chosen, or null for the locale of setlocale. */
    const struct __svm_locale {
        int is_unicode;
    } *locale;
    /* It is null until the program starts a thread. */
    struct __svm_thread *self;
} __svm_own;

/* The fences keep the compiler from moving an access past either end. */
static __inline__ int hold_turn(void) {
    __svm_own.holds++;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return 0;
}

static __inline__ void release_turn(int *__unused) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    __svm_own.holds--;
}

/* No other thread runs from here to the end of the block, unless this one waits. */
#define UNINTERRUPTED __attribute__((__cleanup__(release_turn), __unused__)) int __held = hold_turn()

#endif
