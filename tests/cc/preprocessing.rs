//! What build tools ask of the preprocessor.

use svc_test_support::Trial;

use crate::workplace::{Workplace, assert_contains, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of(
        "preprocessing",
        &[
            ("options", options),
            ("columns", columns),
            ("identity", identity),
            ("kept_text", kept_text),
            ("rarer_options", rarer_options),
            ("long_embed", long_embed),
            ("missing_library_headers", missing_library_headers),
            ("path_variables", path_variables),
            ("search_list", search_list),
            ("prefix_maps", prefix_maps),
            ("precompiled_headers", precompiled_headers),
        ],
    )
}

fn options(place: Workplace) {
    place.write("quoted/pick.h", "quoted\n");
    place.write("angled/pick.h", "angled\n");
    place.write("first.h", "#define FIRST 1\n");
    place.write("a.c", "#include \"pick.h\"\n#include <pick.h>\nFIRST A B\n");
    let flags = "-iquote quoted -isystem angled -include first.h -DA=2 -DB -UB a.c";
    let text = place.shell(&format!("svc cc -E -P {flags}"));
    assert_eq!(text.split_whitespace().collect::<Vec<_>>(), ["quoted", "angled", "1", "2", "B"]);
    assert_contains(&place.shell(&format!("svc cc -E {flags}")), "# 1 \"angled/pick.h\"");
    assert_contains(&place.shell("echo '#define F(x) x' | svc cc -dM -E -"), "#define F(x) x\n");
}

/// Makefiles and linker scripts go through the preprocessor too, and care where a line begins.
fn columns(place: Workplace) {
    place.write(
        "a.c",
        "#define NAME value\n#define SAME(x) x\n#define SECOND(x, y) SAME(y)\n#define NOTHING\n\
        NAME: a\nSAME(b): NAME\n   SAME(c)\nSECOND(d,\n    e) f\nSAME(SAME)(g)\nNOTHING h\n\
        SAME(  NAME)\n/* i */ j\n",
    );
    place.agree("CC -E -P a.c");
}

fn path_variables(place: Workplace) {
    for folder in ["user", "system", "option", "."] {
        place.write(&format!("{folder}/where.h"), &format!("\"{folder}\"\n"));
    }
    place.write("source/a.c", "#include <where.h>\n");
    for line in [
        "C_INCLUDE_PATH=nowhere:system CC",
        "C_INCLUDE_PATH=system CC -isystem option",
        "C_INCLUDE_PATH=system CC -idirafter option",
        "CPATH=user CC -isystem option",
        "CPATH=user CC -I option",
        "CPATH=:user CC",
        "CPATH= C_INCLUDE_PATH=system CC",
    ] {
        place
            .agree(&format!("{line} -E -P source/a.c && {line} -MM source/a.c | tr -d ' \\\\\\n'"));
    }
}

fn search_list(place: Workplace) {
    place.shell("mkdir quoted extra && touch a.c");
    for option in ["-v", "-Wp,-v", "-Xpreprocessor -v"] {
        let line = format!("svc cc -E {option} -iquote quoted -I extra -I nowhere a.c");
        let log = place.attempt(&line).expect_status(0).stderr;
        let start = "#include \"...\" search starts here:\n quoted\n\
            #include <...> search starts here:\n extra\n /";
        assert_contains(&log, start);
        assert_contains(&log, " /usr/include\nEnd of search list.\n");
    }
}

fn prefix_maps(place: Workplace) {
    place.write("src/a.h", "static const char *header(void) { return __FILE__; }\n");
    place.write(
        "src/a.c",
        "#include <stdio.h>\n#include \"a.h\"\nint main(void) {\n\
        printf(\"%s %s %s %s\", __FILE__, __BASE_FILE__, __builtin_FILE(), header()); }\n",
    );
    place.write("src/b.S", ".section .note.GNU-stack,\"\"\n.text\nnop\n");
    for maps in [
        "-fmacro-prefix-map=$PWD/=",
        "-fdebug-prefix-map=$PWD=/build",
        "-ffile-prefix-map=$PWD=/build -ffile-prefix-map=$PWD/src=.",
    ] {
        place.agree(&format!("CC {maps} $PWD/src/a.c && ./a.out"));
    }
    for sources in ["$PWD/src/a.c $PWD/src/b.S", "src/a.c src/b.S"] {
        place.shell(&format!("svc cc -g -ffile-prefix-map=$PWD=/build {sources}"));
        assert_eq!(place.attempt("grep -c $PWD a.out").stdout, "0\n");
        place.shell("grep -q /build a.out");
    }
}

fn precompiled_headers(place: Workplace) {
    place.write("sub/a.h", "static inline int answer(void) { return 42; }\n");
    place.write("a.c", "int main(void) { return answer() != 42; }\n");
    for (arguments, made) in [
        ("sub/a.h", "sub/a.h.gch"),
        ("-c sub/a.h", "sub/a.h.gch"),
        ("-Winvalid-pch -x c-header sub/a.h -o other.gch", "other.gch"),
    ] {
        place.shell(&format!("svc cc {arguments} && test ! -e a.out && test -s {made}"));
        place.shell(&format!("svc cc -include sub/a.h a.c -o a && ./a && rm {made}"));
    }
    place.write("bad.h", "int x = ;\n");
    place.attempt("svc cc bad.h").failure(1);
    assert!(!place.path("bad.h.gch").exists());

    // A command that asks for code from a header gets it.
    place.write("code.h", "int answer(void) { return 42; }\n");
    place.shell("svc cc -w a.c code.h && ./a.out");
    place.shell("svc cc -c code.h -o code.o && svc cc -w a.c code.o && ./a.out");
}

fn identity(place: Workplace) {
    place.write(
        "a.c",
        "__GNUC__ __GNUC_MINOR__ __svc__ __OPTIMIZE__ __OPTIMIZE_SIZE__ __NO_INLINE__\n",
    );
    let macros = |flags: &str| place.shell(&format!("svc cc -E -P {flags} a.c"));
    assert_eq!(macros(""), "12 2 1 __OPTIMIZE__ __OPTIMIZE_SIZE__ 1\n");
    assert_eq!(macros("-Os -fgnuc-version=4.2.1"), "4 2 1 1 1 __NO_INLINE__\n");
    assert_eq!(place.shell("svc cc -dumpversion; svc cc -dumpfullversion"), "12\n12.2.0\n");
    // zlib's configure script compiles its shared library without -fPIC unless it finds this.
    assert_contains(&place.shell("svc cc -v 2>&1"), "gcc version 12.2.0");
    // glibc declares such a function before it defines it `extern inline`.
    place.write("b.c", "#include <stdlib.h>\nvoid *address = atoi;\n");
    place.agree("CC -O2 -c b.c && nm b.o | grep atoi");
}

fn kept_text(place: Workplace) {
    place.write("a.h", "#define INNER(x) x\n");
    place.write("a.c", "#include \"a.h\"\n/* one\ntwo */ int a; // three\n#define B 2\nint b = B; /* four */\n#undef B\n");
    place.agree("CC -E -P -C -nostdinc a.c | grep .");
    for option in ["-dD", "-dN", "-dI"] {
        place.agree(&format!("CC -E -P -nostdinc {option} a.c | grep 'INNER\\| B\\|^int\\|a\\.h'"));
    }
    place.agree("CC -H -fsyntax-only a.c 2>&1 | grep '^\\.'");
}

fn rarer_options(place: Workplace) {
    place.write("root/inner/a.h", "A ??= __x86_64__ __STDC__\n");
    place.write("macros.h", "#define A 1\ndiscarded\n");
    place.write("a.c", "#include <a.h>\n");
    for options in [
        "-iprefix root/ -iwithprefix inner -imacros macros.h",
        "-iprefix root/ -iwithprefixbefore inner -undef -trigraphs",
        "--sysroot=root -I=/inner --define-macro=A=3",
    ] {
        place.agree(&format!("CC -E -P -w {options} a.c | grep ."));
    }
    place.write("b.c", "#include \"generated.h\"\n");
    place.agree("CC -MM -MG b.c | tr -d '\\\\\\n' | xargs");
    place.shell("DEPENDENCIES_OUTPUT='rules goal' svc cc -E -Iroot/inner a.c");
    assert_eq!(place.read("rules"), "goal: a.c \\\n root/inner/a.h\n");
    place.write("c.c", "int main(void) {}\n");
    place.agree("mkdir -p out && CC -save-temps -c c.c -o out/d.o && ls out && rm out/*");
}

fn long_embed(place: Workplace) {
    place.write("data", &"abcdefg".repeat(10_000));
    place.write(
        "a.c",
        "#include <stdio.h>\n\
         char bytes[] = {'<',\n#embed \"data\"\n, '>'};\n\
         struct { char head[3]; short wide[2]; char rows[7000][10]; } parts = {\n#embed \"data\"\n};\n\
         int main(void) { printf(\"%zu %.4s %.3s %c %.10s\", sizeof bytes, bytes, bytes + 69999, parts.wide[1], parts.rows[6999]); }\n",
    );
    assert_eq!(place.shell("svc cc a.c && ./a.out"), "70002 <abc fg> e cdefg");
}

fn missing_library_headers(place: Workplace) {
    place.write("bare/usr/include/other.h", "");
    place.write("hosts/usr/include/stdio.h", "#include <bits/types.h>\n");
    place.write("a.c", "#include <stdio.h>\n");
    for root in ["bare", "hosts"] {
        let messages = place.shell(&format!("! svc cc --sysroot={root} -E a.c 2>&1"));
        assert_contains(&messages, "install the C library's headers (Debian: libc6-dev)");
    }
}
