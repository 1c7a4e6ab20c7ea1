//! Each line of `cases/*.txt` is a translation unit, in which `⏎` starts a new line, and then what
//! it must give:
//!
//! - `=> error: WORDS`: one error, whose text contains the words. gcc must refuse it too.
//! - `=> refused: WORDS`: the same, for what gcc accepts.
//! - `=> -WFLAG: WORDS`: with that flag, one warning. gcc must accept it.
//! - `=> ok`: nothing, even with `-Wall`. gcc must accept it.

use std::process::Command;
use std::time::Duration;

use svc_ir::Arch;
use svc_test_support::{Trial, files_under, read, run_with, trial};

use crate::{compile, options};

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for path in files_under("compiler/front/tests/front/cases", "txt") {
        let (name, text) = (path.file_stem().unwrap().display().to_string(), &*read(&path).leak());
        trials.push(trial(format!("diagnostics::{name}"), &[], move || check_each(text, ours)));
        trials.push(trial(format!("diagnostics::{name}::gcc"), &["gcc"], move || {
            check_each(text, gccs);
        }));
    }
    trials
}

pub fn cases(text: &str) -> impl Iterator<Item = (String, &str, &str)> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with("//")).map(|line| {
        let (source, expected) =
            line.rsplit_once(" => ").unwrap_or_else(|| panic!("no outcome: {line}"));
        let (outcome, words) = expected.split_once(": ").unwrap_or((expected, ""));
        (source.replace(" ⏎ ", "\n"), outcome, words)
    })
}

fn check_each(text: &str, check: fn(&str, &str, &str) -> Result<(), String>) {
    let failure = |(source, outcome, words): (String, &str, &str)| {
        check(&source, outcome, words)
            .err()
            .map(|got| format!("{source}\n  wanted {outcome}: {words}\n  got {got}\n"))
    };
    let failures: String = cases(text).filter_map(failure).collect();
    assert!(failures.is_empty(), "\n{failures}");
}

fn ours(source: &str, outcome: &str, words: &str) -> Result<(), String> {
    let flag = match outcome {
        "error" | "refused" => "-w",
        "ok" => "-Wall",
        flag => flag,
    };
    let diagnostics = compile(source.as_bytes(), &options(Arch::Vm, &[flag])).diagnostics;
    let is_right = match &diagnostics[..] {
        [] => outcome == "ok",
        [only] => {
            outcome != "ok"
                && only.flag == outcome.strip_prefix("-W")
                && only.to_string().contains(words)
        }
        _ => false,
    };
    if is_right {
        Ok(())
    } else {
        Err(format!("{:?}", Vec::from_iter(diagnostics.iter().map(|it| &it.message))))
    }
}

fn gccs(source: &str, outcome: &str, _: &str) -> Result<(), String> {
    let mut gcc = Command::new("gcc");
    // `-fpermissive` makes gcc 14 as tolerant of old C as gcc 12.
    gcc.args(["-std=gnu17", "-fpermissive", "-w", "-S", "-o", "-", "-x", "c", "-"]);
    let finished = run_with(&mut gcc, source.as_bytes(), Duration::from_secs(600));
    if (finished.status == Some(0)) != (outcome == "error") {
        Ok(())
    } else {
        Err(format!("{:?} {:.200}", finished.status, finished.stderr))
    }
}
