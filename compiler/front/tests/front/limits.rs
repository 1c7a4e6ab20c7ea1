//! Inputs past the limits of `spec/limits.md` are refused with their cause, and those just within
//! are compiled.

use std::process::Command;

use svc_front::{Input, Stage};
use svc_ir::Arch;
use svc_test_support::{Trial, project_path, run, scratch_folder, trial};

use crate::{compile, options, with_stack};

/// The refusals of `shapes.py`, each with words of its error.
const REFUSALS: [(&str, &str); 24] = [
    ("nested-parens", "nested more than 4096"),
    ("nested-blocks", "nested more than 4096"),
    ("nested-initializer", "nested more than 4096"),
    ("nested-declarator", "nested more than 4096"),
    ("pointer-declarator", "nested more than 4096"),
    ("array-declarator", "nested more than 4096"),
    ("nested-unary", "nested more than 4096"),
    ("nested-parens-in-if", "nested more than 4096"),
    ("self-include", "200"),
    ("self-include-twice", "200"),
    ("macro-bomb", "tokens"),
    ("macro-bomb-empty", "tokens"),
    ("macro-bomb-argument", "tokens"),
    ("huge-array", "too large"),
    ("huge-array-wraps", "too large"),
    ("unterminated-comment", "unterminated comment"),
    ("unterminated-string", "unterminated string"),
    ("unterminated-if", "#endif is missing"),
    ("binary-file", "binary file"),
    ("if-min-div", "overflow"),
    ("if-div-zero", "division by zero"),
    ("array-div-zero", "integer constant"),
    ("array-min-div", "negative"),
    ("array-min-div-64", "negative"),
];

/// `(name, head, opening, middle, closing, tail, count)`: the opening and the closing are repeated.
const DEEPEST: [(&str, &str, &str, &str, &str, &str, usize); 17] = [
    ("parentheses", "int f(int x) { return ", "(x + ", "x", ")", "; }", 4096),
    (
        "precedence",
        "int f(int x) { return ",
        "(x || x && x | x ^ x & x == x < x << x + x * ",
        "x",
        ")",
        "; }",
        4096,
    ),
    ("calls", "int f(int x) { return ", "f(", "x", ")", "; }", 4096),
    ("unary", "int f(int x) { return ", "-~", "x", "", "; }", 2048),
    ("blocks", "void f(int x) { ", "while (x) { int a[x]; ", "return;", "}", "}", 4096),
    ("statement_expressions", "int f(int x) { return ", "({ x + ", "x", "; })", "; }", 2048),
    (
        "structs",
        "struct s { ",
        "struct { ",
        "int x;",
        "} m;",
        "} s = {1}; struct s f(void) { return s; }",
        4000,
    ),
    ("pointers", "int ", "*", "p", "", ";", 4096),
    ("conditionals", "int f(int x) { return ", "x ? 1 : ", "0", "", "; }", 65_000),
    ("assignments", "int f(int x) { return ", "x += ", "0", "", "; }", 65_000),
    (
        "members",
        "struct s { struct s *p; }; void *f(struct s *p) { return p",
        "->p",
        "",
        "",
        "; }",
        65_000,
    ),
    ("sums", "long f(int x) { return ", "x + 1L + ", "0", "", "; }", 200_000),
    ("unfolded", "double f(void) { return 0.0 / 0 + ", "1 + ", "0", "", "; }", 200_000),
    ("tests", "void f(int x) { if (", "x < 1 || ", "0", "", ") f(0); }", 200_000),
    ("commas", "int f(int x) { return ", "x++, ", "0", "", "; }", 200_000),
    ("else_ifs", "void f(int x) { ", "if (x) f(1); else ", ";", "", "}", 100_000),
    (
        "labels",
        "#define L(n) M(n)\n#define M(n) l##n:\nvoid f(void) { ",
        "L(__COUNTER__) ",
        ";",
        "",
        "}",
        100_000,
    ),
];

pub fn trials() -> Vec<Trial> {
    let refusals = REFUSALS.map(|(name, words)| {
        trial(format!("limits::refuse::{name}"), &["python3"], move || refuse(name, words))
    });
    let deepest = DEEPEST.map(|(name, head, opening, middle, closing, tail, count)| {
        let source =
            move || [head, &opening.repeat(count), middle, &closing.repeat(count), tail].concat();
        trial(format!("limits::accept::{name}"), &[], move || with_stack(|| accept(&source())))
    });
    let errors = trial("limits::errors", &[], || {
        let diagnostics =
            compile("int a[-1];".repeat(100).as_bytes(), &options(Arch::Vm, &[])).diagnostics;
        assert_eq!(
            (diagnostics.len(), &*diagnostics[20].message),
            (21, "too many errors; stopping after 20")
        );
    });
    refusals.into_iter().chain(deepest).chain([errors]).collect()
}

fn refuse(name: &str, words: &str) {
    let folder = scratch_folder();
    let path = folder.path().join("input.c");
    let script = r#"python3 "$0" refuse "$1" > "$2""#;
    run(Command::new("sh")
        .args(["-c", script])
        .arg(project_path("tests/stress/shapes.py"))
        .arg(name)
        .arg(&path))
    .success();
    let compilation = with_stack(|| {
        svc_front::compile(Input::File(&path), Stage::Ir, &options(Arch::Vm, &["-w"]))
    });
    assert!(compilation.output.is_none());
    assert!(
        compilation.diagnostics[0].message.contains(words),
        "{}",
        compilation.diagnostics[0].message
    );
}

fn accept(source: &str) {
    let options = options(Arch::Vm, &["-w"]);
    let diagnostics = compile(source.as_bytes(), &options).diagnostics;
    assert!(diagnostics.is_empty(), "{}", diagnostics[0].message);
    for stage in [Stage::Ast, Stage::Hir] {
        assert!(
            svc_front::compile(
                Input::Memory { name: "test.c", text: source.as_bytes() },
                stage,
                &options
            )
            .output
            .is_some()
        );
    }
}
