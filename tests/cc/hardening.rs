//! The protections that Debian's and Fedora's flags ask for.

use svc_test_support::{Target, Trial, trial};

use crate::workplace::{Workplace, assert_contains, trials_of};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of(
        "hardening",
        &[
            ("control_flow", control_flow),
            ("fortification", fortification),
            ("automatic_initialization", automatic_initialization),
            ("complaints", complaints),
        ],
    );
    for target in Target::NATIVE {
        let name = format!("hardening::stack::{}", target.name());
        trials.push(trial(name, target.needs(), move || {
            stack_protector(Workplace::new(), target);
            stack_clash(Workplace::new(), target);
        }));
    }
    trials.push(trial("hardening::branch_protection", Target::Aarch64.needs(), || {
        branch_protection(Workplace::new());
    }));
    trials
}

/// The start of a command that compiles for a target, and the command that runs what it makes.
fn commands(target: Target) -> (String, String) {
    let name = target.name();
    let emulator = if target.is_host() {
        String::new()
    } else {
        format!("qemu-{name} -L /usr/{name}-linux-gnu")
    };
    (format!("svc cc --target={name}"), format!("{emulator} ./a.out"))
}

fn stack_protector(place: Workplace, target: Target) {
    let (cc, run) = commands(target);
    place.write(
        "a.c",
        "#include <string.h>\n\
         void *(*volatile fill)(void *, int, size_t) = memset;\n\
         __attribute__((noinline)) void f(int size) { int words[2]; fill(words, 1, size); }\n\
         int main(int count, char **args) { f(count == 1 ? 8 : 40); }\n",
    );
    for level in ["-O0", "-O2"] {
        place.shell(&format!("{cc} {level} -fstack-protector-strong a.c && {run}"));
        assert_contains(
            &place.shell(&format!("{run} over 2>&1 || true")),
            "stack smashing detected",
        );
    }
}

/// Without probes, the frame would step over the guard page into the memory below it.
fn stack_clash(place: Workplace, target: Target) {
    let (cc, run) = commands(target);
    place.write(
        "a.c",
        "#include <pthread.h>\n#include <sys/mman.h>\n\
         enum { PAGE = 4096, STACK = 64 * PAGE };\n\
         volatile int size = 2 * STACK;\n\
         void *run(void *unused) { volatile char bytes[SIZE]; bytes[0] = 1; return 0; }\n\
         int main(void) {\n\
             char *all = mmap(0, 4 * STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n\
             mprotect(all + 3 * STACK - PAGE, PAGE, PROT_NONE);\n\
             pthread_attr_t attributes; pthread_t thread;\n\
             pthread_attr_init(&attributes);\n\
             pthread_attr_setstack(&attributes, all + 3 * STACK, STACK);\n\
             return pthread_create(&thread, &attributes, run, 0) || pthread_join(thread, 0);\n\
         }\n",
    );
    for size in ["2*STACK", "size"] {
        let status = |flags: &str| {
            place
                .shell(&format!("{cc} -O2 -DSIZE='{size}' {flags} a.c; {run} && echo 0 || echo $?"))
        };
        assert_eq!(status(""), "0\n");
        assert_eq!(status("-fstack-clash-protection"), "139\n");
    }
}

fn control_flow(place: Workplace) {
    place.write("a.c", "int f(void) { return __CET__; }\n");
    for assembler in ["-fintegrated-as", "-fno-integrated-as"] {
        let listing = place.shell(&format!(
            "svc cc -O2 -fcf-protection {assembler} -c a.c && objdump -d a.o && readelf -n a.o"
        ));
        for part in ["endbr64", "$0x3,%eax", "IBT, SHSTK"] {
            assert_contains(&listing, part);
        }
    }
}

/// QEMU enforces both protections in a program whose every object has them, so this one has no libc.
fn branch_protection(place: Workplace) {
    place.write(
        "a.c",
        "static int twice(int n) { return 2 * n; }\n\
         int (*volatile hook)(int) = twice;\n\
         __attribute__((noinline)) int pick(int n) {\n\
             switch (n) { case 0: return hook(1) + 1; case 1: return hook(2); case 2: return n * hook(3);\n\
                          case 3: return hook(4) - 1; case 4: return 9; case 5: return hook(n) ^ 5; }\n\
             return 0;\n\
         }\n\
         static void leave(long status) { __asm__ volatile(\"mov x0, %0; mov x8, 93; svc 0\" : : \"r\"(status)); }\n\
         static void astray(void) { leave(7); }\n\
         __attribute__((noinline)) void overwrite(void) { ((void *volatile *)__builtin_frame_address(0))[1] = astray; }\n\
         void _start(void) {\n\
             int sum = 0;\n\
             for (int n = 0; n < 7; n++) sum += pick(n);\n\
             MISDEED;\n\
             leave(sum);\n\
         }\n",
    );
    let (cc, run) = commands(Target::Aarch64);
    let status = |flags: &str, misdeed: &str| {
        place.shell(&format!(
            "{cc} -O2 -nostdlib -static {flags} '-DMISDEED={misdeed}' a.c; {run} || echo $?"
        ))
    };
    for assembler in ["-fintegrated-as", "-fno-integrated-as"] {
        let protected = format!("-mbranch-protection=standard {assembler}");
        assert_eq!(status(&protected, ""), "50\n");
        assert_eq!(status(&protected, "overwrite()"), "139\n");
        assert_eq!(status(&protected, "((void (*)(void))((char *)hook + 4))()"), "132\n");
    }
    assert_eq!(status("", "overwrite()"), "7\n");
}

fn fortification(place: Workplace) {
    place.write(
        "a.c",
        "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n\
         struct { char name[4]; char rest[60]; } record;\n\
         int main(int count, char **args) {\n\
             char local[4], *sized = malloc(count), *text = args[2];\n\
             switch (*args[1]) {\n\
             case 'a': puts(memcpy(local, text, strlen(text) + 1)); break;\n\
             case 'b': puts(strcpy(record.name, text)); break;\n\
             case 'c': sprintf(local, \"%s\", text); puts(local); break;\n\
             case 'd': puts(strcpy(sized, text)); break;\n\
             case 'e': return read(0, local, strlen(text));\n\
             }\n\
         }\n",
    );
    // A wrapper's address is that of the C library's function, which is not hidden.
    place.write("b.c", "#include <stdio.h>\nvoid *address = fread;\n");
    place.shell("svc cc -O2 -D_FORTIFY_SOURCE=2 -fvisibility=hidden -fPIC -shared b.c");
    for level in 1..=3 {
        place.agree(&format!(
            "CC -O2 -D_FORTIFY_SOURCE={level} a.c && for case in a b c d e; do for text in ok overlong; do \
             (./a.out $case $text || echo $?) 2>/dev/null </dev/null; done; done"
        ));
    }
}

fn automatic_initialization(place: Workplace) {
    place.write(
        "a.c",
        "#include <stdio.h>\n\
         int main(int count, char **args) { int word; short half; char bytes[300], varying[count]; double real;\n\
         printf(\"%x %d %d %d %g\", word, half, bytes[299], varying[0], real); }\n",
    );
    for flags in [
        "-O0 -ftrivial-auto-var-init=pattern",
        "-O2 -ftrivial-auto-var-init=pattern",
        "-O2 -ftrivial-auto-var-init=zero",
    ] {
        place.agree(&format!("CC -w {flags} a.c && ./a.out"));
    }
}

fn complaints(place: Workplace) {
    place.write(
        "a.c",
        "void refuse(void) __attribute__((error(\"too large\")));\n\
         static inline void check(int size) { if (size > 4) refuse(); }\n\
         void f(void) { check(SIZE); }\n",
    );
    assert_eq!(
        place.shell("svc cc -O2 -DSIZE=4 -S a.c && (grep -c 'large\\|refuse' a.s || true)"),
        "0\n"
    );
    assert_contains(
        &place.attempt("svc cc -O2 -DSIZE=5 -c a.c").failure(1),
        "a.c:3: call of 'refuse': too large",
    );
}
