//! No command writes over a file that it reads, or leaves a temporary one behind.

use svc_test_support::Trial;

use crate::workplace::{Workplace, assert_contains, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of("outputs", &[("inputs_survive", inputs_survive), ("signals", signals)])
}

fn inputs_survive(place: Workplace) {
    place.write("m.c", "#include \"m.h\"\nint main(void) { return ZERO; }\n");
    place.write("m.h", "#define ZERO 0\n");
    place.write("forced.h", "\n");
    place.write("n.c", "int n;\n");
    place.write("n.s", "int n;\n");
    place.write("n.S", "#include \"m.h\"\n");
    place.write("options", "m.c\n");
    place.write("versions", "{ global: *; };\n");
    place.shell(
        "ln -s m.c link.c && svc build m.c -o m.bc && svm dis m.bc > m.uc
        svc build --emit ir m.c -o m.ir && svc build --emit obj n.c && ar rc libn.a n.o
        ar rcT thin.a n.o && svc cc -c n.c -o native.o && ar rc libnative.a native.o",
    );
    let checksums = "cksum m.* n.* *.a *.h options versions";
    let before = place.shell(checksums);
    for line in [
        "svc build m.c -o ./m.c",
        "svc build m.c -o link.c",
        "svc build m.c -o m.h",
        "svc build -t x86_64 m.c -o m.h",
        "svc build -include forced.h m.c -o forced.h",
        "svc build - -o m.c < m.c",
        "svc build m.c -L. -ln -o libn.a",
        "svc build m.c thin.a -o n.o",
        "svc build --emit pp m.c -o m.h",
        "svc build --emit ast m.c -o m.c",
        "svc build --emit ir m.ir -o m.ir",
        "svc build --emit asm m.c n.o -o n.o",
        "svc build --emit html m.c -o m.h",
        "svc build --emit obj n.o",
        "svc opt m.c -o m.c",
        "svc opt m.c -o m.h",
        "svc opt - -o m.ir < m.ir",
        "svc run --profile=m.c m.c",
        "svc run --profile=m.h m.c",
        "svm run --profile=m.bc m.bc",
        "svm asm m.uc -o m.uc",
        "svm asm - -o m.uc < m.uc",
        "svc cc -E m.c -o m.h",
        "svc cc -c m.c -o m.h",
        "svc cc -c n.S -o m.h",
        "svc cc -S -x c n.s",
        "svc cc -M m.c -MF m.h",
        "svc cc -fsyntax-only -MD -MF n.c m.c n.c",
        "svc cc m.c -MD -MF m.c",
        "svc cc @options -o options",
        "svc cc m.c -L. -lnative -o libnative.a",
        "svc cc m.c -Wl,--version-script=versions -o versions",
    ] {
        assert_contains(&place.attempt(line).stderr, "is also an input");
        assert_eq!(place.shell(checksums), before, "{line}");
    }
}

fn signals(place: Workplace) {
    // It stands for a linker that is at work when the signal comes, and ends when svc has.
    place.write(
        "bin/signalling",
        "#!/bin/sh\ncase \" $* \" in *' -c '*) exec gcc \"$@\" ;; esac\nkill -s $SIGNAL $PPID\n\
        while [ -z \"$IGNORED\" ] && kill -0 $PPID 2> /dev/null; do sleep 0.05; done\n\
        [ -z \"$IGNORED\" ] || exec gcc \"$@\"\n",
    );
    place.write("a.c", "int main(void) {}\n");
    place.write("b.s", ".section .note.GNU-stack,\"\"\n");
    place.shell("chmod +x bin/signalling && mkdir temporary out");
    let build =
        "TMPDIR=$PWD/temporary SVC_CC_X86_64=signalling svc cc --target=x86_64 a.c b.s -o out/a";
    for (signal, number) in [("HUP", 1), ("INT", 2), ("TERM", 15)] {
        let line = format!("env --default-signal SIGNAL={signal} {build} || echo $?");
        assert_eq!(place.shell(&line), format!("{}\n", 128 + number));
        assert_eq!(place.shell("find temporary out -mindepth 1"), "", "{signal}");
    }
    place.shell(&format!("env --ignore-signal=HUP SIGNAL=HUP IGNORED=1 {build} && out/a"));
}
