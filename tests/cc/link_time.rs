//! `-flto`, and the options that let the linker do more.

use svc_test_support::Trial;

use crate::workplace::{Workplace, assert_contains, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of(
        "link_time",
        &[
            ("across_objects", across_objects),
            ("beside_other_objects", beside_other_objects),
            ("shared_library", shared_library),
            ("changed_objects", changed_objects),
            ("sections", sections),
            ("symbol_versions", symbol_versions),
        ],
    )
}

fn write_parts(place: &Workplace) {
    place.write(
        "top.c",
        "#include <stdio.h>\nint twice(int);\nint main(void) { printf(\"%d\", twice(21)); }\n",
    );
    place.write("twice.c", "int add(int, int);\nint twice(int n) { return add(n, n); }\n");
    place.write("add.c", "int add(int a, int b) { return a + b; }\n");
    place.write(
        "unwanted.c",
        "#include <stdlib.h>\n__attribute__((constructor)) void unwanted(void) { abort(); }\n",
    );
    place.shell("svc cc -O2 -flto -c top.c twice.c add.c unwanted.c");
}

fn across_objects(place: Workplace) {
    write_parts(&place);
    place.shell("ar rc libparts.a unwanted.o add.o twice.o");
    let symbols = "./a.out && (nm a.out | grep -c 'twice$\\|add$\\|quadruples' || true)";
    for inputs in
        ["top.o twice.o add.o", "-O2 top.c -L. -lparts", "-flto top.o libparts.a -lm -Wl,-z,relro"]
    {
        assert_eq!(place.shell(&format!("svc cc {inputs} && {symbols}")), "420\n", "{inputs}");
    }
    assert_eq!(place.shell(&format!("svc cc -fno-lto top.o libparts.a && {symbols}")), "422\n");
    assert_eq!(place.shell(&format!("gcc top.o libparts.a && {symbols}")), "422\n");
}

fn beside_other_objects(place: Workplace) {
    write_parts(&place);
    assert_eq!(
        place.shell(
            "gcc -c twice.c && ar rc libadd.a add.o && svc cc top.o twice.o libadd.a && ./a.out"
        ),
        "42"
    );
    place.write("weak.c", "__attribute__((weak)) int twice(int n) { return 0; }\n");
    assert_eq!(
        place.shell("svc cc -O2 -flto -c weak.c && svc cc top.o weak.o twice.o add.o && ./a.out"),
        "42"
    );
}

fn shared_library(place: Workplace) {
    write_parts(&place);
    place.shell(
        "svc cc -O2 -flto -fPIC -c twice.c && svc cc -O2 -flto -fPIC -fvisibility=hidden -c add.c",
    );
    let symbols = place.shell("svc cc -shared twice.o add.o -o libtwice.so && nm libtwice.so");
    assert!(!symbols.contains(" add\n"), "{symbols}");
    assert_eq!(place.shell("svc cc top.o -L. -ltwice && LD_LIBRARY_PATH=. ./a.out"), "42");
}

/// The quadruples no longer say what such objects hold.
fn changed_objects(place: Workplace) {
    write_parts(&place);
    assert_eq!(
        place.shell(
            "gcc -c add.c && ld -r twice.o add.o -o both.o && svc cc top.o both.o && ./a.out"
        ),
        "42"
    );
    place.write("other.c", "int other(int n) { return 7; }\n");
    let renamed = "svc cc -O2 -flto -c other.c && objcopy --redefine-sym other=twice other.o";
    assert_eq!(place.shell(&format!("{renamed} && svc cc top.o other.o && ./a.out")), "7");
}

fn sections(place: Workplace) {
    place.write("a.c", "int kept = 1, spare = 2;\nint idle(void) { return spare; }\nint main(void) { return kept - 1; }\n");
    place.agree("CC -ffunction-sections -fdata-sections -c a.c && CC -Wl,--gc-sections a.o && ./a.out && nm -j a.out | grep 'kept\\|spare\\|idle'");
    place.write(
        "b.c",
        "static char bytes[1500L << 20];\nchar *NAME(void) { return bytes + sizeof bytes - 1; }\n",
    );
    place.write(
        "c.c",
        "char *one(void), *two(void);\nint main(void) { *one() = 1; return *two(); }\n",
    );
    place.shell("for name in one two; do svc cc -mcmodel=medium -DNAME=$name -c b.c -o $name.o; done; svc cc c.c one.o two.o && ./a.out");
    place.write("d.c", "__thread int count;\nint next(void) { return ++count; }\n");
    assert_contains(
        &place.shell("svc cc -fPIC -ftls-model=initial-exec -c d.c && readelf -rW d.o"),
        "GOTTPOFF",
    );
}

fn symbol_versions(place: Workplace) {
    place.write(
        "a.c",
        "__attribute__((symver(\"f@OLD\"), symver(\"f@@NEW\"))) int inner(void) { return 1; }\n",
    );
    place.write("versions", "OLD {};\nNEW {} OLD;\n");
    place.agree("CC -shared -fPIC a.c -Wl,--version-script=versions && nm -Dj a.out | grep ^f");
}
