//! The VM's linker, and native links that join several sources or share objects with gcc's.

use svc_test_support::{Target, Trial};

use crate::workplace::{Workplace, assert_contains, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of(
        "linking",
        &[
            ("vm_archives", vm_archives),
            ("vm_thin_archives", vm_thin_archives),
            ("vm_wanted_symbols", vm_wanted_symbols),
            ("assembly_labels", assembly_labels),
            ("weak_constructors", weak_constructors),
            ("plugins", plugins),
            ("retained_symbols", retained_symbols),
            ("wide_atomics", wide_atomics),
        ],
    )
}

/// Objects hold quadruples, so the link gives the same code as one command does.
fn vm_archives(place: Workplace) {
    place.write("use.c", "#include <stdio.h>\n#include \"shape.h\"\nint main(int n, char **v) { printf(\"%g\\n\", distance((struct point){0}, (struct point){3 * n, 4})); }\n");
    place.write("unused.c", "int nowhere(void); int unused(void) { return nowhere(); }\n");
    let cc = "svc cc --target=vm";
    place
        .shell(&format!("{cc} -O2 -c use.c shape.c unused.c && ar rc libshape.a unused.o shape.o"));
    place.shell(&format!(
        "{cc} use.o -L. -lshape -lm -o separate.bc && {cc} -O2 use.c shape.c -o together.bc"
    ));
    assert_eq!(place.output_of(Target::Vm, "separate.bc"), "5\n");
    place.shell("cmp separate.bc together.bc");
}

fn vm_thin_archives(place: Workplace) {
    place.write("a.c", "int answer(void); int main(void) { return answer(); }\n");
    place.write("b.c", "int answer(void) { return 42; }\n");
    place.shell("mkdir lib objects && svc cc --target=vm -c b.c -o objects/a_long_member_name.o");
    place.shell("ar rcT lib/libb.a objects/*.o && ar rcT whole.a $PWD/objects/*.o");
    for library in ["lib/libb.a", "-Llib -lb", "-Llib -l:libb.a", "whole.a"] {
        place.attempt(&format!("svc cc --target=vm a.c {library} && svm run a.out")).failure(42);
    }
    let message = place.attempt("rm objects/*.o && svc cc --target=vm a.c lib/libb.a").failure(1);
    assert_contains(&message, "a_long_member_name.o");
}

fn vm_wanted_symbols(place: Workplace) {
    place.write("a.c", "int status; int main(void) { return status; }\n");
    place.write(
        "b.c",
        "extern int status; int plugin;\n\
        __attribute__((constructor)) static void announce(void) { status = 7; }\n",
    );
    place.shell("svc cc --target=vm -c b.c && ar rc libb.a b.o");
    for (options, status) in [
        ("libb.a", 0),
        ("-u plugin libb.a", 7),
        ("-uplugin libb.a", 7),
        ("-Wl,-u,plugin libb.a", 7),
        ("libb.a -Wl,--undefined=plugin", 7),
        ("-Xlinker --require-defined -Xlinker plugin libb.a", 7),
        ("-u nowhere libb.a", 0),
        ("-Wl,--whole-archive libb.a -Wl,--no-whole-archive", 7),
        ("-Wl,--whole-archive,--no-whole-archive libb.a", 0),
    ] {
        let line = format!("svc cc --target=vm a.c {options} && svm run a.out");
        assert_eq!(place.attempt(&line).expect_status(status).stderr, "");
    }
    let line =
        "svc cc --target=vm -r a.c b.o -o both.o && svc cc --target=vm both.o && svm run a.out";
    place.attempt(line).failure(7);
}

fn assembly_labels(place: Workplace) {
    for definition in ["again: nop", "1: nop; .Lagain: nop", ".macro twice\\nnop\\n.endm"] {
        place.write(
            "a.c",
            &format!("void f(void); int main(void) {{ asm(\"{definition}\"); f(); }}"),
        );
        place.write("b.c", &format!("void f(void) {{ asm(\"{definition}\"); }}"));
        place.shell("svc cc -O2 a.c b.c && ./a.out");
    }
}

fn weak_constructors(place: Workplace) {
    let function = |attributes, name| {
        format!(
            "int puts(const char *);\n\
            __attribute__(({attributes})) void start(void) {{ puts(\"{name}\"); }}\n"
        )
    };
    place.write("weak.c", &function("weak, constructor, destructor", "weak"));
    place.write("strong.c", &function("constructor", "strong"));
    place.write("a.c", "int main(void) {}\n");
    for sources in ["weak.c strong.c", "strong.c weak.c", "weak.c weak.c"] {
        place.agree(&format!("CC -O2 a.c {sources} && ./a.out"));
        let on_vm = place.shell(&format!("svc run a.c {sources}"));
        assert_eq!(on_vm, place.shell("./a.out"), "{sources}");
    }
}

/// A library that is opened at run time calls back into a program whose sources were joined.
fn plugins(place: Workplace) {
    place.write(
        "plugin.c",
        "extern int base; int twice(int); int run(void) { return twice(base); }",
    );
    place.write("a.c", "int base = 1; int twice(int n) { return 2 * n; }");
    place.write(
        "b.c",
        "#include <dlfcn.h>\n#include <stdio.h>\nextern int base;\nint main(void) {\n\
        void *plugin = dlopen(\"./plugin.so\", RTLD_NOW); base = 21;\n\
        if (!plugin) return !puts(\"not loaded\");\n\
        printf(\"%d\\n\", ((int (*)(void))dlsym(plugin, \"run\"))()); }\n",
    );
    for export in ["-rdynamic", "-Wl,-E", "-Xlinker --export-dynamic", ""] {
        place.agree(&format!(
            "CC -O2 -shared -fPIC plugin.c -o plugin.so && CC -O2 a.c b.c -ldl {export} && ./a.out"
        ));
    }
}

fn retained_symbols(place: Workplace) {
    place.write(
        "a.c",
        "#define KEPT __attribute__((used, retain))\n\
        KEPT static void kept_code(void) {}\nKEPT static int kept_zero;\n\
        KEPT static const char kept_text[] = \"text\";\n\
        KEPT __attribute__((section(\"notes\"))) static int kept_note = 1;\n\
        __attribute__((used, section(\"others\"))) static int kept_not = 1;\n",
    );
    place.write("b.c", "int main(void) {}\n");
    place.agree("CC -O2 -c a.c && gcc a.o b.c -Wl,--gc-sections && nm a.out | grep -o 'kept_.*'");
}

/// gcc's code and ours must take the same locks, so both have to use libatomic.
fn wide_atomics(place: Workplace) {
    place.write(
        "a.c",
        "_Atomic __int128 wide; _Atomic struct odd { char bytes[3]; } odd;\n\
        int step(void) { wide += 21; struct odd copy = odd; odd = copy; return wide; }\n",
    );
    place.write("b.c", "int step(void); int main(void) { step(); return step(); }\n");
    let calls = place.shell("svc cc -O2 -c a.c && ar rc liba.a a.o && nm -u a.o");
    for name in ["__atomic_load", "__atomic_store", "__atomic_compare_exchange"] {
        assert_contains(&calls, name);
    }
    for inputs in ["a.c", "a.o", "-L. -la", "a.o -static"] {
        place.attempt(&format!("svc cc b.c {inputs} && ./a.out")).failure(42);
    }
}
