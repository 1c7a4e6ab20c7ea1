// targets: x86_64 riscv64 aarch64
// flags: -pthread
// Atomics of every width under real contention, and thread-locals that stay apart.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 20001 };

static struct { _Atomic unsigned char bytes[2]; _Atomic short half; _Atomic int word; _Atomic long wide; } shared;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static long guarded;
static _Thread_local int own[2] = {0, 7};

static void *work(void *result) {
    for (int round = 0; round < ROUNDS; round++) {
        shared.bytes[0]++;
        atomic_fetch_sub(&shared.bytes[1], 3);
        atomic_fetch_xor(&shared.half, round);
        shared.half += 0;
        shared.word += 2;
        long seen = shared.wide;
        while (!atomic_compare_exchange_weak(&shared.wide, &seen, seen + (1L << 32))) {}
        own[1]++;
    }
    while (atomic_flag_test_and_set(&lock)) {}
    guarded += own[1];
    atomic_flag_clear(&lock);
    return result;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int at = 0; at < THREADS; at++) pthread_create(&threads[at], NULL, work, NULL);
    for (int at = 0; at < THREADS; at++) pthread_join(threads[at], NULL);
    printf("%d %d %d %d %lx %ld %d\n", shared.bytes[0], shared.bytes[1], shared.half, shared.word, shared.wide, guarded, own[1]);
}
