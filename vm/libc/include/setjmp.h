/* Nonlocal jumps (C17 7.13). Calls of these two functions become instructions. */
#ifndef __SVM_SETJMP_H
#define __SVM_SETJMP_H

typedef struct {
    long __words[4];
} jmp_buf[1], sigjmp_buf[1];

int setjmp(jmp_buf) __attribute__((__returns_twice__));
void longjmp(jmp_buf, int) __attribute__((__noreturn__));

#define setjmp(buffer) setjmp(buffer)
#define _setjmp setjmp
#define _longjmp longjmp
#define sigsetjmp(buffer, save_mask) setjmp(buffer)
#define siglongjmp longjmp

#endif
