//! Seeded mutation fuzzers for C and for the text of quadruples. Nothing may panic, and what is
//! accepted must verify.
//!
//! `SVC_FUZZ_CASES` sets how many inputs each tries, and `SVC_FUZZ_FIRST` the first seed.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use svc_front::{Input, Output, Stage};
use svc_ir::Arch;
use svc_test_support::{Trial, count_from_env, files_under, project_path, read, trial};

use crate::{compile, diagnostics, options, with_stack};

const ARCHES: [Arch; 4] = [Arch::Vm, Arch::X86_64, Arch::Riscv64, Arch::Aarch64];
const EXTREMES: [&str; 10] = [
    "0",
    "-1",
    "1",
    "64",
    "128",
    "2147483647",
    "4294967296",
    "9223372036854775807",
    "18446744073709551615",
    "1e400",
];

pub fn trials() -> Vec<Trial> {
    vec![
        trial("fuzz::c", &[], || with_stack(|| campaign(&c_corpus(), try_c))),
        trial("fuzz::quadruples", &[], || {
            with_stack(|| campaign(&quadruples_corpus(), try_quadruples));
        }),
    ]
}

/// The test programs, preprocessed so that a case is quick, and the one-line cases.
fn c_corpus() -> Vec<String> {
    let lines = files_under("compiler/front/tests/front/cases", "txt")
        .into_iter()
        .map(read)
        .collect::<String>();
    let programs = files_under("tests/programs", "c").into_iter().filter_map(|path| {
        let stage = Stage::Preprocessed { line_markers: false };
        let Output::Text(text) =
            svc_front::compile(Input::File(&path), stage, &options(Arch::Vm, &[])).output?
        else {
            return None;
        };
        Some(String::from_utf8_lossy(&text).into_owned())
    });
    let macros = ["pp_conditionals.c", "pp_paste.c", "pp_stringize.c"]
        .map(|name| read(project_path("tests/programs/cases").join(name)));
    diagnostics::cases(&lines).map(|(source, ..)| source).chain(programs).chain(macros).collect()
}

fn quadruples_corpus() -> Vec<String> {
    let compiled =
        c_corpus().into_iter().zip(ARCHES.into_iter().cycle()).filter_map(|(source, arch)| {
            let Output::Module(module) =
                compile(source.as_bytes(), &options(arch, &["-w"])).output?
            else {
                return None;
            };
            Some(svc_ir::text::print(&module)).filter(|text| text.len() < 30_000)
        });
    compiled.chain(files_under("tests/programs", "ir").into_iter().map(read)).collect()
}

/// Tells whether the text was accepted.
fn try_c(text: &[u8], rng: &mut Rng) -> bool {
    let mut options = options(ARCHES[rng.usize(..3)], &["-Wall", "-Wextra"]);
    options.file_access = false;
    let compilation = compile(text, &options);
    for diagnostic in &compilation.diagnostics {
        assert!(!diagnostic.render(false).is_empty());
    }
    let stages =
        [Stage::Ast, Stage::Hir, Stage::Macros, Stage::Preprocessed { line_markers: true }];
    if let Some(&stage) = stages.get(rng.usize(..16)) {
        svc_front::compile(Input::Memory { name: "test.c", text }, stage, &options);
    }
    compilation.output.is_some()
}

fn try_quadruples(text: &[u8], _: &mut Rng) -> bool {
    let Ok(module) = svc_ir::text::parse(&String::from_utf8_lossy(text)) else { return false };
    svc_ir::verify(&module).unwrap();
    svc_ir::text::parse(&svc_ir::text::print(&module)).unwrap();
    true
}

fn campaign(corpus: &[String], attempt: fn(&[u8], &mut Rng) -> bool) {
    let corpus: Vec<Vec<&str>> =
        corpus.iter().map(|text| words(text)).filter(|words| !words.is_empty()).collect();
    let (first, count) =
        (count_from_env("SVC_FUZZ_FIRST", 0), count_from_env("SVC_FUZZ_CASES", 5000));
    let (mut accepted, mut failures) = (0, Vec::new());
    for seed in first..first + count {
        let mut rng = Rng::with_seed(seed);
        let text = mutant(&corpus, &mut rng);
        match catch_unwind(AssertUnwindSafe(|| attempt(&text, &mut rng))) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(_) => {
                eprintln!("seed {seed} fails on:\n{:.1000}\n", String::from_utf8_lossy(&text));
                failures.push(seed);
            }
        }
    }
    println!("{count} inputs, {accepted} accepted");
    assert!(failures.is_empty(), "these seeds fail: {failures:?}");
    assert!(accepted > count / 100, "too few inputs get past the parser");
}

/// Cuts text into names, numbers and single characters, each with the white space after it.
fn words(text: &str) -> Vec<&str> {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let pairs = text.char_indices().skip(1).zip(text.chars());
    let starts = pairs
        .filter(|&((_, next), last)| !(next.is_whitespace() || is_word(last) && is_word(next)))
        .map(|((at, _), _)| at);
    let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([text.len()]).collect();
    bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

fn mutant(corpus: &[Vec<&str>], rng: &mut Rng) -> Vec<u8> {
    let mut words = corpus[rng.usize(..corpus.len())].clone();
    if rng.u8(..4) == 0 {
        words.extend(["\n"].iter().chain(&corpus[rng.usize(..corpus.len())]));
    }
    for _ in 0..rng.usize(1..4) {
        // The end of a preprocessed program is its own code, rather than its headers.
        let at = rng.usize(..words.len()).max(rng.usize(..words.len()));
        let donor =
            if rng.bool() { words.clone() } else { corpus[rng.usize(..corpus.len())].clone() };
        let kind = |word: &str| {
            word.chars()
                .next()
                .map(|first| (first.is_numeric(), first.is_alphabetic() || first == '_'))
        };
        let from = rng.usize(..donor.len());
        let (end, graft) = (
            (at + rng.usize(..6)).min(words.len() - 1),
            &donor[from..(from + rng.usize(1..12)).min(donor.len())],
        );
        match rng.u8(..8) {
            0 => drop(words.drain(at..end)),
            1 => drop(words.splice(at..end, graft.iter().copied())),
            2 if kind(words[at]) == Some((true, false)) => {
                words[at] = EXTREMES[rng.usize(..EXTREMES.len())];
            }
            // A word of the same kind often leaves the syntax whole.
            _ => {
                words[at] = donor[from..]
                    .iter()
                    .find(|word| kind(word) == kind(words[at]))
                    .unwrap_or(&donor[from]);
            }
        }
    }
    let mut text = words.concat().into_bytes();
    if rng.u8(..16) == 0 && !text.is_empty() {
        let at = rng.usize(..text.len());
        text[at] = rng.u8(..);
    }
    text
}
