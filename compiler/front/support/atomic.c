/* Atomic objects of sizes that the processor cannot handle, under one lock for the whole program. */

__attribute__((weak)) char __svc_atomic_lock;

static void lock(void) {
    while (__atomic_test_and_set(&__svc_atomic_lock, __ATOMIC_SEQ_CST)) {}
}

static void unlock(void) {
    __atomic_clear(&__svc_atomic_lock, __ATOMIC_SEQ_CST);
}

void __svc_atomic_copy(void *to, const void *from, unsigned long size) {
    lock();
    __builtin_memcpy(to, from, size);
    unlock();
}

int __svc_atomic_compare_exchange(void *object, void *expected, const void *desired, unsigned long size) {
    lock();
    int is_equal = __builtin_memcmp(object, expected, size) == 0;
    __builtin_memcpy(is_equal ? object : expected, is_equal ? desired : object, size);
    unlock();
    return is_equal;
}
