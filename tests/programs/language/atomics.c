#include <stdatomic.h>
#include "show.h"

struct pair { short a, b; };
static atomic_int counter = 5;
static _Thread_local int local = 3, zeroed[4];
static atomic_flag flag = ATOMIC_FLAG_INIT;

int main(void) {
    _Atomic unsigned char byte = 250;
    _Atomic(double) real = 1.5;
    _Atomic _Bool truth = 0;
    int numbers[4] = {1, 2, 3, 4}, expected = 0;
    int *_Atomic pointer = numbers;
    _Atomic struct pair pair = (struct pair){1, 2};
    INT(counter++); INT(counter += 4); INT(counter *= 3); INT(counter >>= 1); INT(--counter); INT(counter /= 2.5);
    INT(byte += 10); INT(byte--); REAL(real += 2); REAL(real++); REAL(real); INT(truth += 2); INT(*++pointer);
    INT(*(pointer += 2));
    INT(atomic_fetch_sub(&counter, 2)); INT(atomic_exchange(&counter, 9)); INT(atomic_load(&counter));
    INT(atomic_compare_exchange_strong(&counter, &expected, 1)); INT(expected);
    INT(atomic_compare_exchange_strong(&counter, &expected, 1)); INT(counter);
    INT(atomic_flag_test_and_set(&flag)); INT(atomic_flag_test_and_set(&flag));
    atomic_flag_clear(&flag);
    INT(atomic_flag_test_and_set(&flag)); INT(atomic_is_lock_free(&counter)); INT(_Alignof(_Atomic struct pair));
    struct pair old = atomic_exchange(&pair, ((struct pair){3, 4})), now = pair;
    INT(old.b * 10 + now.b);
    atomic_thread_fence(memory_order_seq_cst);

    short plain = -2;
    INT(__atomic_add_fetch(&plain, 1, __ATOMIC_RELAXED)); INT(__atomic_fetch_nand(&plain, 6, __ATOMIC_SEQ_CST));
    INT(plain);
    INT(__sync_fetch_and_or(&plain, 2)); INT(__sync_xor_and_fetch(&plain, 1)); INT(__sync_nand_and_fetch(&plain, 7));
    INT(__sync_val_compare_and_swap(&plain, plain, -9)); INT(__sync_bool_compare_and_swap(&plain, 0, 1));
    INT(__sync_bool_compare_and_swap(&plain, -9, 1)); INT(__sync_lock_test_and_set(&plain, 8));
    __sync_lock_release(&plain);
    __sync_synchronize();
    float from = 2.5f, to = 0, shared = 1;
    __atomic_exchange(&shared, &from, &to, __ATOMIC_SEQ_CST);
    REAL(shared * 10 + to + plain);
    INT(local++ + zeroed[3]); INT(*&local);

    /* These are too large for one instruction. */
    _Atomic struct triple { long a, b, c; } large = (struct triple){1, 2, 3};
    struct triple seen = {0};
    INT(atomic_compare_exchange_strong(&large, &seen, ((struct triple){4, 5, 6}))); INT(seen.c);
    INT(atomic_compare_exchange_strong(&large, &seen, ((struct triple){4, 5, 6})));
    seen = large;
    _Atomic __int128 wide = 1;
    wide <<= 70;
    INT(seen.c); INT(wide >> 68);
}
