//! A file as editors and other systems save it gives the same quadruples as a clean one.

use svc_front::{Compilation, Input, Output, Stage};
use svc_ir::Arch;
use svc_test_support::{Trial, scratch_folder, trial};

use crate::{compile, options};

const CLEAN: &str = "#include <stdio.h>
#define TWICE(x) \\
    ((x) + (x))
// A comment.
static const char *text = \"one \\
line\";
int main(void) {
    /* Another. */
    int 합계 = TWICE(__LINE__);
    return printf(\"%s %d\\n\", text, 합계);
}
";

fn replace(from: &str, to: &[u8]) -> Vec<u8> {
    CLEAN.split(from).map(str::as_bytes).collect::<Vec<_>>().join(to)
}

fn quadruples(compilation: Compilation) -> svc_ir::Module {
    assert!(compilation.diagnostics.is_empty(), "{}", compilation.diagnostics[0]);
    let Some(Output::Module(module)) = compilation.output else { panic!("no module") };
    module
}

pub fn trials() -> Vec<Trial> {
    let variants = [
        ("crlf", replace("\n", b"\r\n")),
        ("cr", replace("\n", b"\r")),
        ("bom", [b"\xef\xbb\xbf", CLEAN.as_bytes()].concat()),
        ("no_final_newline", CLEAN.trim_end().into()),
        ("end_of_file_mark", [CLEAN.as_bytes(), b"\x1a"].concat()),
        ("tabs_and_form_feeds", replace("    ", b"\t\x0c\x0b")),
        ("blanks_after_backslashes", replace("\\\n", b"\\ \t\n")),
        ("cp949_comment", replace("A comment", b"\xc1\xd6\xbc\xae")),
        ("latin1_comment", replace("Another", b"caf\xe9")),
        ("universal_names", replace("int 합계", b"int \\ud569\\uacc4")),
    ];
    let of = |text: &[u8]| quadruples(compile(text, &options(Arch::Vm, &["-Wall"])));
    let same = variants.map(|(name, text)| {
        trial(format!("saved::{name}"), &[], move || assert_eq!(of(&text), of(CLEAN.as_bytes())))
    });
    let others = [
        trial("saved::bytes_in_strings", &[], move || {
            assert_eq!(of(b"char s[] = \"\xc7\xd1 \xe9\";"), of(br#"char s[] = "\xc7\xd1 \xe9";"#));
        }),
        trial("saved::utf16", &[], || {
            let text: Vec<u8> =
                "\u{feff}int x;".encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert!(
                compile(&text, &options(Arch::Vm, &[])).diagnostics[0].message.contains("UTF-16")
            );
        }),
        trial("saved::spaces_in_paths", &[], || {
            let folder = scratch_folder();
            std::fs::write(folder.path().join("내 header.h"), b"\xef\xbb\xbfint x = 1;").unwrap();
            std::fs::write(folder.path().join("my file.c"), "#include \"내 header.h\"").unwrap();
            let compilation = svc_front::compile(
                Input::File(&folder.path().join("my file.c")),
                Stage::Ir,
                &options(Arch::Vm, &[]),
            );
            assert!(quadruples(compilation).find("x").is_some());
        }),
    ];
    same.into_iter().chain(others).collect()
}
