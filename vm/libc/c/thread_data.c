/* What a thread keeps until its end: the values of keys, and its clean-up handlers. */
#include <bits/scheduling.h>
#include <errno.h>

static char in_use[MAX_KEYS];
static void (*destructors[MAX_KEYS])(void *);
/* No key from here on has ever been made. */
static pthread_key_t key_count;

static int exists(pthread_key_t key) { return key < MAX_KEYS && in_use[key]; }

int pthread_key_create(pthread_key_t *result, void (*destructor)(void *)) {
    UNINTERRUPTED;
    pthread_key_t key = 0;
    while (exists(key)) key++;
    if (key == MAX_KEYS) return EAGAIN;
    if (key == key_count) key_count++;
    for (thread *each = &__svm_main_thread; each; each = each->next) each->specifics[key] = NULL;
    in_use[key] = 1;
    destructors[key] = destructor;
    *result = key;
    return 0;
}

int pthread_key_delete(pthread_key_t key) { return exists(key) ? (in_use[key] = 0) : EINVAL; }
void *pthread_getspecific(pthread_key_t key) { return exists(key) ? (void *)self()->specifics[key] : NULL; }

int pthread_setspecific(pthread_key_t key, const void *value) {
    if (!exists(key)) return EINVAL;
    self()->specifics[key] = value;
    return 0;
}

/* A destructor may set values again, so there are several rounds. */
void __svm_destroy_specifics(void) {
    enum { ROUNDS = 4 };
    for (int round = 0; round < ROUNDS; round++) {
        for (pthread_key_t key = 0; key < key_count; key++) {
            void *value = pthread_getspecific(key);
            if (!value || !destructors[key]) continue;
            self()->specifics[key] = NULL;
            destructors[key](value);
        }
    }
}

void __svm_push_cleanup(struct __svm_cleanup *cleanup) {
    cleanup->__outer = self()->cleanups;
    self()->cleanups = cleanup;
}

void __svm_pop_cleanup(int runs) {
    struct __svm_cleanup *cleanup = self()->cleanups;
    self()->cleanups = cleanup->__outer;
    if (runs) cleanup->__function(cleanup->__argument);
}
