layout 4203 12528 0
signature ()
import tmpfile() -> i64
import printf(i64, i64) -> i32
import fprintf(i64, i64, i64) -> i32
import snprintf(i64, i64, i64, i64) -> i32
import fgets(i64, i32, i64) -> i64
import fputs(i64, i64) -> i32
import rewind(i64)
import malloc(i64) -> i64
import free(i64)
import strlen(i64) -> i64
import __svm_arguments() -> i64
import __svm_environment() -> i64
import __svm_exit(i32)
export _start = _start
segment 4096 "(\x10\0\0\0\0\0\0-\x10\0\0\0\0\0\01\x10\0\0\0\0\0\05\x10\0\0\0\0\0\0;\x10\0\0\0\0\0\0zero\0one"
    "\0two\0three\0four\0at %d\0%s: %u\n\0%d %d %.3f %.1f %u"
    " %ld\n\0%s%c"
file "<libc>/sort.c" ; 0
file "program.c" ; 1
file "<libc>/strings.c" ; 2
file "<libc>/start.c" ; 3
file "<libc>/exit.c" ; 4
inlined merge_sort 0:68 ; 0
inlined compare 0:32 in 0 ; 1
inlined move 0:33 in 0 ; 2
inlined move 0:32 in 0 ; 3
inlined copy_terminated 2:41 ; 4
inlined mix 1:48 ; 5
inlined exit 3:12 ; 6
inlined run 4:29 in 6 ; 7
inlined compare 0:32 ; 8
inlined move 0:33 ; 9
inlined move 0:32 ; 10

proc qsort() ints 5 frame 512
  loc 0:28 in 0
    ldc.i64 4240
    ldc.i64 20
    lda 0
    call merge_sort
  loc 0:29 in 0
    ldc.i64 4280
    ldc.i64 20
    lda 0
    call merge_sort
    ldc.i64 4240
    str.i64 3
    ldc.i64 4280
    str.i64 0
    lda 0
    str.i64 1
  loc 0:31 in 0
L0:
    lod.i64 0
    ldc.i64 4320
    ltu.i64
    fjp L2
  loc 1:17 in 1
    lod.i64 3
    ldi.i32.s16
    str.i32 4
    lod.i64 0
    ldi.i32.s16
    str.i32 2
  loc 0:32 in 0
    lod.i32 4
    lod.i32 2
    sub.i32
    ldc.i32 0
    le.i32
    tjp L3
  loc 0:21 in 2
    lod.i64 1
    lod.i32 2
    sti.i32.16
  loc 0:33 in 0
    lod.i64 0
    ldc.i64 2
    add.i64
    str.i64 0
  loc 0:31 in 0
L1:
    lod.i64 1
    ldc.i64 2
    add.i64
    str.i64 1
    lod.i64 3
    ldc.i64 4280
    ltu.i64
    tjp L0
  loc 0:35 in 0
L2:
    lod.i64 1
    lda 0
    sub.i64
    str.i64 0
    ldc.i64 4240
    lod.i64 0
    add.i64
    lod.i64 3
    ldc.i64 4280
    lod.i64 3
    sub.i64
    mov
  loc 0:36 in 0
    ldc.i64 4240
    lda 0
    lod.i64 0
    mov
  loc 0:71
    ret
  loc 0:21 in 3
L3:
    lod.i64 1
    lod.i32 4
    sti.i32.16
  loc 0:32 in 0
    lod.i64 3
    ldc.i64 2
    add.i64
    str.i64 3
    ujp L1
end

proc strdup(i64 2) -> i64 ints 3
  loc 2:40
    lod.i64 2
    call strlen
    str.i64 0
  loc 2:41
    lod.i64 0
    ldc.i64 1
    add.i64
    call malloc
    str.i64 1
  loc 2:18 in 4
    lod.i64 1
    ldc.i64 0
    ne.i64
    fjp L0
  loc 2:19 in 4
    lod.i64 1
    lod.i64 2
    lod.i64 0
    mov
  loc 2:20 in 4
    lod.i64 1
    lod.i64 0
    ixa.i64 1
    ldc.i32 0
    sti.i32.8
  loc 2:41
    lod.i64 1
    retv
L0:
    ldc.i64 0
    retv
end

proc turn(i64 1, i64 0) ints 2 frame 32
  loc 1:20
    lda 0
    ldc.i32 0
    ldc.i64 24
    fill
    lda 0
    lod.i64 0
    ldi.f64 8
    neg.f64
    cvt.f64.f32
    sti.f32
    lda 8
    lod.i64 0
    ldi.f32
    cvt.f32.f64
    sti.f64
    lda 16
    lda 16
    ldi.i32.u8
    ldc.i32 -8
    and.i32
    lod.i64 0
    ldi.i32.u8 16
    ldc.i32 7
    and.i32
    ldc.i32 1
    add.i32
    ldc.i32 7
    and.i32
    or.i32
    sti.i32.8
    lod.i64 1
    lda 0
    ldc.i64 24
    mov
    ret
end

proc sum(i32 0, i64 1) -> i64 ints 4 frame 16
  loc 1:25
    lda 0
    lod.i64 1
    sti.i64
  loc 1:27
    lod.i32 0
    tjp L0
    ldc.i64 0
    str.i64 2
  loc 1:29
    lod.i64 2
    retv
  loc 1:27
L0:
    lod.i32 0
    ldc.i32 -1
    add.i32
    str.i32 0
    ldc.i64 0
    str.i64 2
L1:
    lda 0
    ldi.i64
    str.i64 1
    lod.i64 1
    ldi.i64
    str.i64 3
    lda 0
    lod.i64 1
    ldc.i64 8
    add.i64
    sti.i64
    lod.i64 2
    lod.i64 3
    add.i64
    str.i64 2
    lod.i32 0
    ldc.i32 -1
    add.i32
    str.i32 0
    lod.i32 0
    ldc.i32 -1
    ne.i32
    tjp L1
  loc 1:29
    lod.i64 2
    retv
end

proc descend(i32 0, i32 1) ints 9 frame 16
  loc 1:45
    lod.i32 0
    ldc.i32 8
    add.i32
    cvt.i32.i64
    str.i64 2
    getsp
    pop
    lod.i64 2
    alloca
    str.i64 8
  loc 1:46
    lda 0
    lod.i32 0
    sti.i32
    lod.i64 8
    lod.i64 2
    ldc.i64 4160
    lda 0
    call snprintf
    pop
  loc 1:47
    lod.i32 0
    fjp L0
    lod.i64 8
    call strlen
    str.i64 2
    lod.i32 0
    ldc.i32 -1
    add.i32
    lod.i64 2
    lod.i32 1
    ixa.u32 1
    cvt.i64.i32
    call descend
L0:
    ldc.i32 0
    str.i32 0
  loc 1:33 in 5
L1:
    lod.i32 0
    ldc.i32 6
    mod.i32
    xjp L4 L5 L6 L7 L8 else L2
  loc 1:39 in 5
L2:
    lod.i32 1
    not.i32
    str.i32 1
  loc 1:48
L3:
    lod.i32 0
    ldc.i32 1
    add.i32
    str.i32 0
    lod.i32 0
    ldc.i32 20000
    lt.i32
    tjp L1
  loc 1:49
    lda 0
    lod.i64 8
    sti.i64
    lda 8
    lod.i32 1
    sti.i32
    ldc.i64 4166
    lda 0
    call printf
    pop
  loc 1:50
    ldc.i64 4208
    ldc.i32 2
    longjmp
  loc 1:34 in 5
L4:
    lod.i32 1
    ldc.i32 31
    mult.i32
    ldc.i32 7
    add.i32
    str.i32 1
    ujp L3
  loc 1:35 in 5
L5:
    lod.i32 1
    lod.i32 1
    ldc.i32 5
    shru.i32
    xor.i32
    str.i32 1
    ujp L3
  loc 1:36 in 5
L6:
    lod.i32 1
    ldc.i32 3
    rotl.i32
    str.i32 1
    ujp L3
  loc 1:37 in 5
L7:
    lod.i32 1
    ldc.i32 3
    divu.i32
    lod.i32 1
    ldc.i32 11
    modu.i32
    add.i32
    str.i32 1
    ujp L3
  loc 1:38 in 5
L8:
    lod.i32 1
    lod.i32 1
    popcnt.i32
    add.i32
    str.i32 1
    ujp L3
end

proc main() -> i32 ints 9 floats 2 frame 224
  loc 1:54
    lda 0
    ldc.i64 0
    sti.i64
    ldc.i64 4096
    str.i64 0
  loc 1:56
L0:
    ldc.i64 16
    call malloc
    str.i64 1
  loc 1:57
    lda 0
    ldi.i64
    str.i64 2
    lda 8
    lod.i64 2
    sti.i64
    lod.i64 0
    ldi.i64
    call strdup
    str.i64 2
    lda 16
    lod.i64 2
    sti.i64
    lod.i64 1
    lda 8
    ldc.i64 16
    mov
  loc 1:58
    lda 0
    lod.i64 1
    sti.i64
  loc 1:55
    lod.i64 0
    ldc.i64 8
    add.i64
    str.i64 0
    lod.i64 0
    ldc.i64 4136
    lt.i64
    tjp L0
    ldc.i32 0
    str.i32 0
  loc 1:60
L1:
    ldc.i64 4240
    lod.i32 0
    ixa.s32 2
    lod.i32 0
    ldc.i32 7919
    mult.i32
    sti.i32.16
    lod.i32 0
    ldc.i32 1
    add.i32
    str.i32 0
    lod.i32 0
    ldc.i32 40
    lt.i32
    tjp L1
  loc 1:61
    call qsort
  loc 1:62
    lda 24
    ldc.i32 0
    ldc.i64 24
    fill
    lda 24
    ldc.f32 1.5
    sti.f32
    lda 32
    ldc.f64 3.1622776601683795
    sti.f64
    lda 40
    lda 40
    ldi.i32.u8
    ldc.i32 -8
    and.i32
    ldc.i32 7
    or.i32
    sti.i32.8
    lda 96
    lda 24
    ldc.i64 24
    mov
    lda 48
    lda 96
    call turn
    lda 72
    lda 48
    ldc.i64 24
    mov
  loc 1:63
    call tmpfile
    str.i64 8
  loc 1:64
    ldc.i64 4240
    ldi.i32.s16
    str.i32 0
    ldc.i64 4318
    ldi.i32.s16
    str.i32 1
    lda 72
    ldi.f32
    str.f32 0
    lda 80
    ldi.f64
    str.f64 1
    lda 88
    ldi.i32.u8
    str.i32 2
    lda 96
    ldc.i64 -5
    sti.i64
    lda 104
    ldc.i64 1099511627776
    sti.i64
    lda 112
    ldc.i64 2
    sti.i64
    ldc.i32 3
    lda 96
    call sum
    str.i64 3
    lda 96
    lod.i32 0
    sti.i32
    lda 104
    lod.i32 1
    sti.i32
    lda 112
    lod.f32 0
    cvt.f32.f64
    sti.f64
    lda 120
    lod.f64 1
    sti.f64
    lda 128
    lod.i32 2
    ldc.i32 7
    and.i32
    sti.i32
    lda 136
    lod.i64 3
    sti.i64
    lod.i64 8
    ldc.i64 4174
    lda 96
    call fprintf
    pop
  loc 1:65
    ldc.i64 4208
    setjmp
    str.i32 0
    lod.i32 0
    tjp L2
    ldc.i32 3
    ldc.i32 1
    call descend
  loc 1:68
L2:
    lod.i64 8
    call rewind
  loc 1:69
    lda 144
    ldc.i32 80
    lod.i64 8
    call fgets
    ldc.i64 2
    call fputs
    pop
  loc 1:70
    lda 0
    ldi.i64
    str.i64 0
    lod.i64 0
    ldc.i64 0
    ne.i64
    tjp L6
  loc 1:75
L3:
    ldc.i32 0
    retv
L4:
    ldc.i32 32
    str.i32 3
  loc 1:71
L5:
    lda 96
    lod.i64 2
    sti.i64
    lda 104
    lod.i32 3
    sti.i32
    ldc.i64 4198
    lda 96
    call printf
    pop
  loc 1:72
    lod.i64 0
    ldi.i64 8
    call free
  loc 1:73
    lod.i64 0
    call free
  loc 1:70
    lod.i64 1
    ldc.i64 0
    ne.i64
    fjp L3
    lod.i64 1
    str.i64 0
  loc 1:71
L6:
    lod.i64 0
    ldi.i64 8
    str.i64 2
    lod.i64 0
    ldi.i64
    str.i64 1
    lod.i64 1
    ldc.i64 0
    ne.i64
    tjp L4
    ldc.i32 10
    str.i32 3
    ujp L5
end

proc _start() ints 3
  loc 3:8
    call __svm_arguments
    str.i64 1
  loc 3:10
    lod.i64 1
    ldi.i64
    ldc.i64 0
    ne.i64
    fjp L2
    ldc.i32 0
    str.i32 0
    ujp L1
L0:
    lod.i64 2
    str.i64 0
L1:
    lod.i32 0
    ldc.i32 1
    add.i32
    str.i32 2
    lod.i64 1
    lod.i32 0
    ixa.s32 8
    ldi.i64 8
    ldc.i64 0
    ne.i64
    tjp L0
  loc 3:12
L2:
    call __svm_environment
    pop
    call main
    str.i32 0
  loc 4:21 in 7
    ldc.i64 4328
    ldi.i32
    str.i32 1
    lod.i32 1
    ldc.i32 0
    gt.i32
    fjp L4
L3:
    lod.i32 1
    ldc.i32 -1
    add.i32
    str.i32 1
    ldc.i64 4328
    lod.i32 1
    sti.i32
    ldc.i64 4328
    lod.i32 1
    ixa.s32 8
    ldi.i64 8
    calli ()
    ldc.i64 4328
    ldi.i32
    str.i32 1
    lod.i32 1
    ldc.i32 0
    gt.i32
    tjp L3
  loc 4:30 in 6
L4:
    ldc.i64 4320
    ldc.i64 4320
    ldi.i32
    ldc.i32 1
    add.i32
    sti.i32
  loc 4:31 in 6
    lod.i32 0
    call __svm_exit
    unreachable
end

proc merge_sort(i64 5, i64 1, i64 7) ints 9
  loc 0:26
    lod.i64 1
    ldc.i32 1
    shru.i64
    str.i64 0
  loc 0:27
    lod.i64 5
    lod.i64 0
    ixa.i64 2
    str.i64 8
    lod.i64 5
    lod.i64 1
    ixa.i64 2
    str.i64 6
  loc 0:28
    lod.i64 0
    ldc.i64 1
    gtu.i64
    fjp L0
    lod.i64 5
    lod.i64 0
    lod.i64 7
    call merge_sort
  loc 0:29
L0:
    lod.i64 1
    lod.i64 0
    sub.i64
    str.i64 0
    lod.i64 0
    ldc.i64 1
    gtu.i64
    fjp L1
    lod.i64 8
    lod.i64 0
    lod.i64 7
    call merge_sort
  loc 0:31
L1:
    lod.i64 5
    lod.i64 8
    ltu.i64
    fjp L4
    lod.i64 5
    str.i64 3
    lod.i64 8
    str.i64 0
    lod.i64 7
    str.i64 1
L2:
    lod.i64 0
    lod.i64 6
    ltu.i64
    fjp L5
  loc 1:17 in 8
    lod.i64 3
    ldi.i32.s16
    str.i32 4
    lod.i64 0
    ldi.i32.s16
    str.i32 2
  loc 0:32
    lod.i32 4
    lod.i32 2
    sub.i32
    ldc.i32 0
    le.i32
    tjp L6
  loc 0:21 in 9
    lod.i64 1
    lod.i32 2
    sti.i32.16
  loc 0:33
    lod.i64 0
    ldc.i64 2
    add.i64
    str.i64 0
  loc 0:31
L3:
    lod.i64 1
    ldc.i64 2
    add.i64
    str.i64 1
    lod.i64 3
    lod.i64 8
    ltu.i64
    tjp L2
    ujp L5
L4:
    lod.i64 5
    str.i64 3
    lod.i64 7
    str.i64 1
  loc 0:35
L5:
    lod.i64 1
    lod.i64 7
    sub.i64
    str.i64 0
    lod.i64 5
    lod.i64 0
    add.i64
    lod.i64 3
    lod.i64 8
    lod.i64 3
    sub.i64
    mov
  loc 0:36
    lod.i64 5
    lod.i64 7
    lod.i64 0
    mov
  loc 0:37
    ret
  loc 0:21 in 10
L6:
    lod.i64 1
    lod.i32 4
    sti.i32.16
  loc 0:32
    lod.i64 3
    ldc.i64 2
    add.i64
    str.i64 3
    ujp L3
end

proc setjmp(i64 0) -> i32 ints 1
    trap
end

proc longjmp(i64 0, i32 1) ints 2
    lod.i64 0
    lod.i32 1
    longjmp
end

proc memmove#23(i64 0, i64 1, i64 2) -> i64 ints 3
    lod.i64 0
    lod.i64 1
    lod.i64 2
    mov
    lod.i64 0
    retv
end

proc memmove#24(i64 0, i64 1, i64 2) -> i64 ints 3
    lod.i64 0
    lod.i64 1
    lod.i64 2
    mov
    lod.i64 0
    retv
end
