//! An option that svc does not obey is harmless, or gets a warning, or is refused. Attributes and
//! pragmas have their table in `compiler/front/tests/front/cases/ignored.txt`.

use svc_test_support::Trial;

use crate::workplace::{Workplace, assert_contains, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of(
        "ignored",
        &[
            ("compiler_options", compiler_options),
            ("vm_linker_options", vm_linker_options),
            ("repl_libraries", repl_libraries),
            ("under_werror", under_werror),
            ("probes", probes),
        ],
    )
}

/// Each list holds options that spaces part. A `+` in an option stands for a space.
fn check(place: &Workplace, command: &str, [silent, warned, refused]: [&str; 3], status: i32) {
    place.write("a.c", "int main(void) {}\n");
    let attempt =
        |option: &str| place.attempt(&format!("{command} a.c {}", option.replace('+', " ")));
    for option in silent.split(' ') {
        assert_eq!(attempt(option).expect_status(0).stderr, "", "{option}");
    }
    for option in warned.split(' ') {
        assert_contains(&attempt(option).expect_status(0).stderr, "warning: ");
    }
    for option in refused.split(' ') {
        assert_contains(&attempt(option).failure(status), "not supported");
    }
}

fn compiler_options(place: Workplace) {
    let silent = "-fno-strict-aliasing -fPIE -flto=auto -march=x86-64-v2 -mno-sse4.2 -m64 \
        -fopenmp-simd -fexec-charset=UTF-8 -fcf-protection=none -D_FORTIFY_SOURCE=2 -funroll-loops \
        -Wcast-qual -Werror=vla -Wlarger-than=9 -Wno-unheard-of -fno-tree-vrp -fstack-protector";
    let warned = "-ftrapping-math -fPIEs -m640 -funheard-of -fvisibility=secret -msha -Wunheard-of \
        -fmacro-prefix-map=old -fzero-call-used-regs=all -fno-toplevel-reorder -gsplit-dwarf \
        -fstack-protector+--target=vm -D_FORTIFY_SOURCE=2+--target=vm \
        -fcf-protection+--target=riscv64";
    let refused = "-fpack-struct=2 -fshort-wchar -fopenmp -ftrapv -fsanitize=address -mno-sse2 \
        -fexec-charset=UTF-16 -march=rv32gc -mabi=ms -m32";
    check(&place, "svc cc -fsyntax-only", [silent, warned, refused], 2);
}

fn vm_linker_options(place: Workplace) {
    let silent = "-static -pthread -Wl,--as-needed,-z,relro,-znow -Wl,-O1 -Wl,--gc-sections \
        -Wl,--start-group,--end-group -Wl,-rpath,/lib -z+noexecstack";
    let warned = "-nostdlib -nostartfiles -rdynamic -T+script -Wl,--version-script=file \
        -Wl,-z,stack-size=100000000 -Wl,-Map,map -Wl,other.a -Wl,--unheard-of";
    let refused = "-Wl,--wrap=malloc -Wl,--wrap,malloc -Wl,--defsym=a=b -Wl,-e,start \
        -Wl,--entry=start -Xlinker+-init+-Xlinker+start";
    check(&place, "svc cc --target=vm", [silent, warned, refused], 1);
}

fn repl_libraries(place: Workplace) {
    assert_eq!(place.attempt("svc repl -lm -e 1").expect_status(0).stderr, "");
    assert_contains(&place.attempt("svc repl -Llib -lz -e 1").failure(1), "cannot find `libz.a`");
}

/// What gcc builds under `-Werror` must not fail because svc lacks something.
fn under_werror(place: Workplace) {
    place.write("a.c", "#pragma own\n__attribute__((target(\"avx2\"))) void f(void) {}\n");
    for options in ["-Wall -Werror", "-Werror=all"] {
        let warnings =
            place.attempt(&format!("svc cc --target=vm -c {options} a.c")).expect_status(0).stderr;
        assert_contains(&warnings, "'#pragma own' is unknown");
        assert_contains(&warnings, "a choice of 'target' is not supported");
    }
    place.attempt("svc cc --target=vm -c -Werror=unsupported a.c").failure(1);
    assert_eq!(place.attempt("svc cc -Wall -E a.c").expect_status(0).stderr, "");
}

/// A build system learns that an option is missing from a failure under `-Werror`.
fn probes(place: Workplace) {
    place.write("a.c", "int main(void) {}\n");
    for option in ["-funheard-of", "-Wunheard-of", "-munheard-of"] {
        assert_contains(
            &place.attempt(&format!("svc cc -c {option} -Werror a.c")).failure(2),
            option,
        );
    }
    place.shell("svc cc -c -Werror -msha -fstack-check -Wlogical-op -Wno-unheard-of a.c");
    // gcc gives this warning only under -Wall.
    place.write("b.c", "int a[2];\nint f(void) { return a[2]; }\n");
    assert_contains(
        &place.attempt("svc cc -c -Werror b.c").expect_status(0).stderr,
        "array-bounds",
    );
    place.attempt("svc cc -c -Wall -Werror b.c").failure(1);
}
