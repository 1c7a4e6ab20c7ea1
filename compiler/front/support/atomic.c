/* The VM's stand-in for libatomic: objects that no instruction can handle, under one lock. */

__attribute__((weak)) char __svc_atomic_lock;

static void lock(void) {
    while (__atomic_test_and_set(&__svc_atomic_lock, __ATOMIC_SEQ_CST)) {}
}

static void unlock(void) {
    __atomic_clear(&__svc_atomic_lock, __ATOMIC_SEQ_CST);
}

void __svc_atomic_load(unsigned long size, const void *object, void *value, int order) {
    lock();
    __builtin_memcpy(value, object, size);
    unlock();
}

void __svc_atomic_store(unsigned long size, void *object, const void *value, int order) {
    lock();
    __builtin_memcpy(object, value, size);
    unlock();
}

_Bool __svc_atomic_compare_exchange(unsigned long size, void *object, void *expected,
                                    const void *desired, int success_order, int failure_order) {
    lock();
    int is_equal = __builtin_memcmp(object, expected, size) == 0;
    __builtin_memcpy(is_equal ? object : expected, is_equal ? desired : object, size);
    unlock();
    return is_equal;
}
