/* Nonlocal jumps (C17 7.13). Calls of these two functions become instructions. */
#ifndef __SVM_SETJMP_H
#define __SVM_SETJMP_H

#include <bits/features.h>

typedef struct __svm_jump {
    long __words[4];
} jmp_buf[1];

int setjmp(jmp_buf) __attribute__((__returns_twice__));
void longjmp(jmp_buf, int) __attribute__((__noreturn__));

#define setjmp(buffer) setjmp(buffer)
#define _setjmp setjmp
#define _longjmp longjmp

#ifdef __SVM_POSIX
typedef struct __svm_jump sigjmp_buf[1];

/* Stored objects fix the size of the buffer, which has no room for a signal mask. So the mask waits in the frame that
   the jump comes back to, and is put back there. */
long __svm_mask_to_save(int);
void __svm_restore_mask(long);
#define sigsetjmp(buffer, save_mask) \
    __extension__({ \
        volatile long __saved_mask = __svm_mask_to_save((save_mask) != 0); \
        int __jumped = setjmp(buffer); \
        if (__jumped) __svm_restore_mask(__saved_mask); \
        __jumped; \
    })
#define siglongjmp longjmp
#endif

#endif
