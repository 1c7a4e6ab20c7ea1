//! The C library: that its parts fit together, and that a guest has only what it is granted.

use crate::{compile, trap, with_libc};
use std::collections::BTreeSet;
use std::time::Duration;
use svc_libc::{ENTRY_POINT, Fault, Libc};
use svm::{Error, Options};

/// Calls of these become instructions.
const BUILT_IN: [&str; 2] = ["setjmp", "longjmp"];

#[test]
fn every_header_stands_alone_and_declares_only_what_exists() {
    let host = svc_libc::imports::<Libc>();
    let (mut all, mut declared) = (String::from("#define _GNU_SOURCE\n"), BTreeSet::new());
    for name in svc_libc::toolchain::header_names() {
        all += &format!("#include <{name}>\n");
        let compiler = svc::Compiler::new()
            .source("alone.c", format!("#include <{name}>\nint x;"))
            .export("x");
        compiler
            .flag("-std=c99")
            .flag("-Werror")
            .compile()
            .unwrap_or_else(|error| panic!("{error}"));
        let lines = svc_libc::toolchain::header(name)
            .unwrap()
            .lines()
            .filter(|line| !line.starts_with(['#', ' ', '/']));
        let names = lines
            .flat_map(|line| line.split_inclusive('(').filter_map(|part| part.strip_suffix('(')));
        declared.extend(
            names
                .filter_map(|before| before.rsplit([' ', '*']).next())
                .filter(|name| name.starts_with(char::is_alphabetic) && !name.contains(')')),
        );
    }
    for name in declared.iter().filter(|name| !BUILT_IN.contains(name)) {
        assert!(
            svc_libc::toolchain::source_of(name).is_some() != host.signature(name).is_some(),
            "`{name}` needs one definition"
        );
    }
    // Linking them all checks the C half against the headers, and against the host's signatures.
    let uses: Vec<_> = declared.iter().map(|name| format!("(void *){name}")).collect();
    let module =
        compile(&format!("{all}void *const all[] = {{{}}};", uses.join(", ")), &["all"], &[]);
    with_libc(&module, Libc::new(), &Options::default());
}

const CURIOUS: &str = r#"#include <stdio.h>
    #include <stdlib.h>
    #include <time.h>
    int main(int count, char **words) {
        char *home = getenv("HOME");
        printf("%d %s %s %ld", count, count ? words[0] : "-", home ? home : "-", (long)time(NULL));
        printf(" %d %d", getchar(), fopen("Cargo.toml", "r") != NULL);
        return 3;
    }"#;

#[test]
fn a_guest_has_only_what_it_is_granted() {
    let module = compile(CURIOUS, &[], &[]);
    let output = |libc: Libc| {
        let mut guest = with_libc(&module, libc.capture_output(), &Options::default());
        assert!(matches!(guest.call::<()>(ENTRY_POINT, ()), Err(Error::Exit(3))));
        String::from_utf8(guest.state_mut().take_output()).unwrap()
    };
    assert_eq!(output(Libc::new()), "0 - - -1 -1 0");
    let generous = Libc::new()
        .arguments(["me"])
        .env("HOME", "/h")
        .input("A")
        .clock(|| Duration::from_secs(42));
    assert_eq!(output(generous.folder(env!("CARGO_MANIFEST_DIR")).unwrap()), "1 me /h 42 65 1");
}

#[test]
fn misuse_of_the_heap_or_of_a_stream_is_a_trap() {
    let source = "#include <stdio.h>
        #include <stdlib.h>
        char *volatile block;
        void twice(void) { block = malloc(10); free(block); free(block); }
        void inside(void) { block = malloc(100000); free(block + 16); }
        void on_stack(void) { char local; block = &local; block = realloc(block, 5); }
        void closed(void) { FILE *file = tmpfile(); fclose(file); putc(1, file); }";
    let names = ["twice", "inside", "on_stack", "closed"];
    let mut guest = with_libc(&compile(source, &names, &[]), Libc::new(), &Options::default());
    for name in names {
        match trap(guest.call::<()>(name, ())).host_error().unwrap().downcast_ref().unwrap() {
            Fault::InvalidStream(_) => assert_eq!(name, "closed"),
            fault => assert!(matches!(fault, Fault::InvalidFree(_)) && name != "closed"),
        }
    }
}

#[test]
fn a_wide_string_at_the_last_address_is_a_trap() {
    let source = "#include <stdio.h>\nvoid show(void) { printf(\"%ls\", (int *)-1); }";
    trap(
        with_libc(&compile(source, &["show"], &[]), Libc::new(), &Options::default())
            .call::<()>("show", ()),
    );
}

#[test]
fn fuel_covers_the_long_arithmetic_of_parsing_a_number() {
    let source = r#"#include <stdlib.h>
        double plain(void) { return strtod("2.47032822920623272089e+000", 0); }
        double tiny(void) { return strtod("2.47032822920623272089e-324", 0); }"#;
    let module = compile(source, &["plain", "tiny"], &[]);
    let [plain, tiny] = ["plain", "tiny"].map(|name| {
        let mut guest = with_libc(&module, Libc::new(), &Options::default());
        guest.call::<f64>(name, ()).unwrap();
        guest.fuel_used()
    });
    assert!(plain < 200 && tiny > 5000, "{plain} and {tiny}");
}
