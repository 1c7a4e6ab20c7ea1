//! The test programs: each `NAME.c` or `NAME.ir` that has a `NAME.out`.
//!
//! In the first lines of a program, `targets: x86_64 riscv64` limits its targets and
//! `flags: -fwrapv` adds options. One that relies on what C leaves undefined names the checks that it
//! would fail, as in `unchecked: shift,leak`.

use std::path::{Path, PathBuf};

use crate::{Target, files_under, project_path, read};

pub struct TestProgram {
    pub name: String,
    pub targets: Vec<Target>,
    /// Its path and its options.
    pub args: Vec<String>,
    /// The further options that build it in checked mode.
    pub checks: Vec<String>,
    /// What it prints.
    pub expected: String,
}

impl TestProgram {
    pub fn expected_on(&self, target: Target) -> String {
        match own_output(Path::new(&self.args[0]), target) {
            Some(own) => read(own),
            None => self.expected.clone(),
        }
    }
}

/// Where a target's ABI makes a program print something else, that is in `NAME.TARGET.out`.
pub fn own_output(program: &Path, target: Target) -> Option<PathBuf> {
    let own = program.with_extension(format!("{}.out", target.name()));
    own.exists().then_some(own)
}

pub fn test_programs() -> Vec<TestProgram> {
    let mut paths = files_under("tests/programs", "c");
    paths.extend(files_under("tests/programs", "ir"));
    paths.extend(files_under("examples", "c"));
    paths.iter().filter(|path| path.with_extension("out").exists()).map(|path| load(path)).collect()
}

fn load(path: &Path) -> TestProgram {
    let text = read(path);
    let targets = match setting(&text, "targets:") {
        Some(names) => Target::all_named(&names),
        None => Target::ALL.to_vec(),
    };
    let mut args = vec![path.display().to_string()];
    args.extend(setting(&text, "flags:").into_iter().flatten().map(str::to_owned));
    let mut checks = vec!["--check".to_owned()];
    for kinds in setting(&text, "unchecked:").unwrap_or_default() {
        checks.push(format!("--no-check={kinds}"));
    }
    let name =
        path.strip_prefix(project_path("tests/programs")).or(path.strip_prefix(project_path("")));
    let name = name.expect("it is in the project").display().to_string();
    TestProgram { name, targets, args, checks, expected: read(path.with_extension("out")) }
}

/// The words after `name` in one of the comments that a program starts with.
fn setting<'a>(text: &'a str, name: &str) -> Option<Vec<&'a str>> {
    let mut comments =
        text.lines().map_while(|line| line.strip_prefix("//").or(line.strip_prefix(';')));
    let words = comments.find_map(|comment| comment.trim().strip_prefix(name))?;
    Some(words.split_whitespace().collect())
}
