//! The C library: that its parts fit together, and that a guest has only what it is granted.

use crate::{TOOLS, compile, trap, with_libc};
use std::collections::BTreeSet;
use std::time::Duration;
use svc_libc::toolchain::{header_names, source_of, sources};
use svc_libc::{ENTRY_POINT, Fault, Libc};
use svc_test_support::{files_under, project_path, run, scratch_folder};
use svm::{Error, Instance, Options};

/// Calls of these become instructions.
const BUILT_IN: [&str; 2] = ["setjmp", "longjmp"];

#[test]
fn every_header_stands_alone_and_declares_only_what_exists() {
    let host = svc_libc::imports::<Libc>();
    let (mut all, mut declared) = (String::from("#define _GNU_SOURCE\n"), BTreeSet::new());
    for name in header_names() {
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
            .filter(|line| !line.starts_with(['#', ' ', '/']) && !line.starts_with("static "));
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
            source_of(name).is_some() || host.signature(name).is_some(),
            "`{name}` has no definition"
        );
    }
    // Linking them all checks the C half against the headers, and against the host's signatures.
    let uses: Vec<_> = declared.iter().map(|name| format!("(void *){name}")).collect();
    let module =
        compile(&format!("{all}void *const all[] = {{{}}};", uses.join(", ")), &["all"], &[]);
    with_libc(&module, Libc::new(), &Options::default());
}

#[test]
fn the_lists_of_headers_and_of_the_c_half_are_complete() {
    let names_in = |folder: &str, extension| -> BTreeSet<String> {
        let paths = files_under(folder, extension).into_iter();
        paths
            .map(|path| path.strip_prefix(project_path(folder)).unwrap().display().to_string())
            .collect()
    };
    assert_eq!(names_in("vm/libc/include", "h"), header_names().map(String::from).collect());
    let listed = sources().iter().map(|source| source.name.replace("<libc>/", ""));
    assert_eq!(names_in("vm/libc/c", "c"), listed.collect());

    let mut all = BTreeSet::new();
    for source in sources() {
        let path = project_path(source.name.replace("<libc>", "vm/libc/c"));
        let mut command =
            TOOLS.svc(["build", "-O0", "-Wall", "-Werror", "--emit", "ir", "-o", "-"]);
        let module = svc_ir::text::parse(&run(command.arg(path)).success()).unwrap();
        let symbols = module.symbols.values();
        let defined =
            symbols.filter(|it| it.is_defined() && it.linkage != svc_ir::Linkage::Internal);
        let defined: BTreeSet<&str> = defined.map(|symbol| symbol.name.as_str()).collect();
        let listed = source.symbols.iter().chain(source.wrapped);
        assert_eq!(defined, listed.copied().collect(), "{}", source.name);
        assert!(
            source.symbols.iter().all(|name| all.insert(name)),
            "{} repeats a name",
            source.name
        );
    }
}

/// For each standard, the headers that it adds and some of the names that it adds.
const STANDARDS: [(&str, &str, &str); 4] = [
    ("c89", "assert ctype errno limits locale math setjmp signal stdio stdlib string time", "sqrt"),
    (
        "c99",
        "complex fenv inttypes stdint wchar wctype",
        "round sqrtf isblank snprintf llabs isnan",
    ),
    ("c11", "uchar", "aligned_alloc quick_exit timespec_get static_assert CMPLX TIME_UTC"),
    (
        "gnu11",
        "",
        "M_PI PATH_MAX ssize_t off_t pid_t clockid_t timegm isascii toascii nanosleep sigprocmask \
         sigset_t sigaction kill NSIG sigjmp_buf siglongjmp timezone daylight tzname tzset \
         CLOCK_REALTIME gmtime_r asctime_r strdup index getline fileno random setenv wcsdup",
    ),
];

#[test]
fn under_a_strict_standard_the_headers_leave_later_names_to_the_program() {
    for (at, (standard, ..)) in STANDARDS.iter().enumerate() {
        let (so_far, later) = STANDARDS.split_at(at + 1);
        let headers = so_far.iter().flat_map(|(_, headers, _)| headers.split_whitespace());
        let includes: String = headers.map(|name| format!("#include <{name}.h>\n")).collect();
        let is_free = |names: &str| {
            let own = names.split_whitespace().map(|name| {
                format!("#ifdef {name}\n#error {name}\n#endif\nstatic struct own *{name};\n")
            });
            let source = format!("{includes}{}int x;", own.collect::<String>());
            let compiler = svc::Compiler::new().source("own.c", source).export("x");
            compiler.flag(&format!("-std={standard}")).compile().map(drop)
        };
        let later: Vec<_> = later.iter().map(|&(.., names)| names).collect();
        is_free(&later.join(" ")).unwrap_or_else(|error| panic!("{standard}: {error}"));
        for name in STANDARDS[at].2.split_whitespace() {
            assert!(is_free(name).is_err(), "{standard} lacks {name}");
        }
    }
}

#[test]
fn a_librarys_constructor_sees_no_arguments() {
    let source = "int seen;
        __attribute__((constructor)) static void start(int count, char **words, char **variables) {
            seen = count == 0 && !words[0] && !variables[0];
        }";
    let guest = with_libc(&compile(source, &["seen"], &[]), Libc::new(), &Options::default());
    assert_eq!(guest.memory().read(guest.global("seen").unwrap()), Ok(1));
}

#[test]
fn a_failed_flush_names_its_cause() {
    let source = r#"#include <stdio.h>
        void fill(void) { fputs("too long", tmpfile()); }"#;
    let libc = Libc::new().buffer_limit(4);
    let mut guest = with_libc(&compile(source, &["fill"], &[]), libc, &Options::default());
    guest.state_mut().try_flush().unwrap();
    guest.call::<()>("fill", ()).unwrap();
    let message = guest.state_mut().try_flush().unwrap_err().to_string();
    assert!(message.contains("could not be written: No space left on device"), "{message}");
}

#[test]
fn duplicates_the_working_folder_and_the_mask_survive_a_snapshot() {
    let source = r#"#include <stdio.h>
        #include <sys/stat.h>
        #include <unistd.h>
        void before(void) { dup2(fileno(tmpfile()), 9); write(9, "abc", 3); umask(027); chdir("sub"); }
        int after(void) { write(3, "d", 1); return lseek(9, 0, SEEK_CUR) == 4 && umask(0) == 027 && !mkdir("made", 0700); }"#;
    let (module, folder) = (compile(source, &["before", "after"], &[]), scratch_folder());
    std::fs::create_dir(folder.path().join("sub")).unwrap();
    let granted = || Libc::new().folder(&folder).unwrap();
    let mut guest = with_libc(&module, granted(), &Options::default());
    guest.call::<()>("before", ()).unwrap();
    let saved = guest.snapshot().unwrap();
    let after = |libc| {
        let guest =
            Instance::restore(&saved, &module, &svc_libc::imports(), libc, &Options::default());
        guest.unwrap().call::<i32>("after", ()).unwrap()
    };
    // The working folder gives no access by itself.
    assert_eq!(after(Libc::new().folder(project_path("tests/sandbox")).unwrap()), 0);
    assert!(!folder.path().join("sub/made").exists());
    assert_eq!(after(granted()), 1);
    assert!(folder.path().join("sub/made").is_dir());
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
fn randomness_is_a_grant_and_a_seeded_guest_goes_on_from_its_snapshot() {
    let source = r#"#include <fcntl.h>
        #include <unistd.h>
        long draw(void) { long word; return getentropy(&word, sizeof word) == 0 ? word : -1; }
        int device(void) { return open("/dev/urandom", O_RDONLY); }"#;
    let (module, options) = (compile(source, &["draw", "device"], &[]), Options::default());
    let draw = |guest: &mut Instance<Libc>| guest.call::<i64>("draw", ()).unwrap();
    let mut refused = with_libc(&module, Libc::new().capture_output(), &options);
    assert_eq!((draw(&mut refused), refused.call::<i32>("device", ()).unwrap()), (-1, -1));
    assert_eq!(
        refused.state_mut().take_errors(),
        b"svm: note: the program was granted no randomness\n"
    );

    let mut seeded = with_libc(&module, Libc::new().seed(7), &options);
    let first = draw(&mut seeded);
    let saved = seeded.snapshot().unwrap();
    let mut restored =
        Instance::restore(&saved, &module, &svc_libc::imports(), Libc::new().seed(7), &options)
            .unwrap();
    let second = draw(&mut seeded);
    assert_ne!(first, second);
    assert_eq!(draw(&mut restored), second);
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
