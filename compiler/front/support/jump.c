/* __builtin_setjmp and __builtin_longjmp. The buffer holds the frame pointer, the address to
   return to, the stack pointer and, on x86-64, that of the shadow stack if there is one. */

#ifdef __x86_64__
__attribute__((naked)) int __svc_jump_save(void *buffer) {
    __asm__("mov %rbp, (%rdi)\n"
            "mov (%rsp), %rax; mov %rax, 8(%rdi)\n"
            "lea 8(%rsp), %rax; mov %rax, 16(%rdi)\n"
            "xor %eax, %eax; rdsspq %rax; mov %rax, 24(%rdi)\n"
            "xor %eax, %eax; ret");
}

__attribute__((naked)) void __svc_jump_back(void *buffer) {
    __asm__("mov $1, %eax\n"
            "1: xor %edx, %edx; rdsspq %rdx; test %rdx, %rdx; jz 2f\n"
            "cmp 24(%rdi), %rdx; ja 2f; incsspq %rax; jmp 1b\n"
            "2: mov (%rdi), %rbp; mov 8(%rdi), %rdx; mov 16(%rdi), %rsp\n"
            "notrack jmp *%rdx");
}
#elif defined __aarch64__
__attribute__((naked)) int __svc_jump_save(void *buffer) {
    __asm__("stp x29, x30, [x0]; mov x1, sp; str x1, [x0, #16]; mov w0, #0; ret");
}

__attribute__((naked)) void __svc_jump_back(void *buffer) {
    __asm__("ldp x29, x30, [x0]; ldr x1, [x0, #16]; mov sp, x1; mov w0, #1; ret");
}
#else
__attribute__((naked)) int __svc_jump_save(void *buffer) {
    __asm__("sd s0, 0(a0); sd ra, 8(a0); sd sp, 16(a0); li a0, 0; ret");
}

__attribute__((naked)) void __svc_jump_back(void *buffer) {
    __asm__("ld s0, 0(a0); ld ra, 8(a0); ld sp, 16(a0); li a0, 1; ret");
}
#endif
