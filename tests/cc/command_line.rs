//! Options, kinds of input, and mistakes.

use svc_test_support::Trial;

use crate::workplace::{PROJECT_OUTPUT, Workplace, assert_contains, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of(
        "command_line",
        &[
            ("questions", questions),
            ("make_rules", make_rules),
            ("stages", stages),
            ("response_files", response_files),
            ("mistakes", mistakes),
            ("missing_toolchain", missing_toolchain),
        ],
    )
}

fn questions(place: Workplace) {
    assert_contains(&place.shell("svc cc --version"), concat!("svc ", env!("CARGO_PKG_VERSION")));
    assert_contains(&place.attempt("svc-cc -v").expect_status(0).stderr, "Target: ");
    assert_eq!(
        place.shell("svc cc --target riscv64-unknown-linux-gnu -dumpmachine"),
        "riscv64-linux-gnu\n"
    );
    assert_eq!(
        place.shell("svc cc -print-libgcc-file-name"),
        place.shell("gcc -print-libgcc-file-name")
    );
}

fn make_rules(place: Workplace) {
    place.write("my $dir/a #1.h", "#include <stddef.h>\n");
    place.write(
        "b.c",
        "#include <stdio.h>\n#include \"my $dir/a #1.h\"\n#include \"counter.h\"\n#include \"counter.h\"\n",
    );
    let lines = [
        "CC -MM b.c",
        "CC -MM -MP -MT 'x y' -MQ 'z$' b.c",
        "CC -MMD -c b.c && cat b.d",
        "mkdir -p out && CC -MMD -c b.c -o out/c.o && cat out/c.d",
        "CC -Wp,-MMD,rule -c b.c && cat rule",
        "CC -MMD -MF other -E b.c -o b.i && cat other",
    ];
    for line in lines {
        let words = |compiler| {
            place
                .shell(&line.replace("CC", compiler))
                .replace("\\\n", " ")
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(words("svc cc"), words("gcc"), "{line}");
    }
    assert_contains(&place.shell("svc cc -M b.c"), "/stdio.h");
}

fn stages(place: Workplace) {
    place.shell("svc cc -E main.c -o main.i && svc cc -S -O1 shape.c && svc cc -c -x c - -o c.o < counter.c");
    place.write(
        "data.S",
        "#define VALUE 7\n\t.section .note.GNU-stack,\"\"\n\t.data\n\t.globl seven\nseven: .long VALUE\n",
    );
    place.shell("svc cc main.i shape.s data.S c.o -lm -pthread");
    assert_eq!(place.shell("./a.out"), PROJECT_OUTPUT);
    assert_contains(&place.shell("nm a.out"), "D seven");

    place.write("named.i", "int linux = 3, unix; int main(void) { return linux; }\n");
    place.attempt("svc cc -c named.i && svc cc named.o && ./a.out").expect_status(3);
}

fn response_files(place: Workplace) {
    place.write("outer", "\u{feff}-E -P\r\n@inner\r\n");
    place.write("inner", "'-DTEXT=two words' \"a b.c\"");
    place.write("a b.c", "TEXT\n");
    assert_eq!(place.shell("svc cc @outer").trim(), "two words");
    place.write("circle", "@circle");
    assert_contains(&place.attempt("svc cc @circle").failure(1), "name itself");
}

fn mistakes(place: Workplace) {
    place.write("bad.c", "int f(void) { return missing; }\n");
    place.write("bad.s", "\n\tno_such_instruction\n");
    let refusals = [
        ("", 1, "no input files"),
        ("nowhere.c", 1, "nowhere.c"),
        ("-c nowhere.o", 1, "nowhere.o"),
        ("-c bad.s", 1, "bad.s:2"),
        ("main.c", 1, "counter_add"),
        ("-c shape.c -o shape.c", 1, "also an input"),
        ("shape.c -o shape.c", 1, "also an input"),
        ("-c shape.c main.c -o both.o", 2, "takes one file"),
        ("-c shape.c -m32", 2, "-m32"),
        ("-c shape.c -fpack-struct", 2, "-fpack-struct"),
        ("-c shape.c --frobnicate", 2, "--frobnicate"),
        ("-c shape.c -o", 2, "needs a value"),
        ("-c shape.c --target=arm", 2, "unknown target"),
        ("-c -x c++ shape.c", 2, "c++"),
    ];
    for (args, status, message) in refusals {
        assert_contains(&place.attempt(&format!("svc cc {args}")).failure(status), message);
    }
    assert_contains(
        &place.attempt("svc cc -c shape.c -fno-such-thing").expect_status(0).stderr,
        "-fno-such-thing",
    );

    place.write("bad.o", "earlier");
    assert_contains(&place.attempt("svc cc -c bad.c main.c").failure(1), "bad.c:1");
    assert!(
        place.read("bad.o") == "earlier"
            && place.path("main.o").exists()
            && !place.path("a.out").exists()
    );
}

fn missing_toolchain(place: Workplace) {
    place.write("a.c", "int x;\n");
    let message =
        place.attempt("SVC_CC_RISCV64=no-such-gcc svc cc --target=riscv64 -shared a.c").failure(1);
    assert_contains(&message, "no-such-gcc");
    assert_contains(&message, "install");
    // An object needs no other tool.
    place.shell("SVC_CC_RISCV64=no-such-gcc svc cc --target=riscv64 -c a.c && test -s a.o");
    assert_contains(
        &place.attempt("SVC_CC_X86_64=svc-cc svc cc --target=x86_64 -shared a.c").failure(1),
        "svc itself",
    );
}
