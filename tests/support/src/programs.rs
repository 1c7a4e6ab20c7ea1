//! The test programs: each `NAME.c` or `NAME.ir` that has a `NAME.out`.
//!
//! In the first lines of a program, `targets: x86_64 riscv64` limits its targets and
//! `flags: -fwrapv` adds options.

use std::path::Path;

use crate::{Target, files_under, project_path, read};

pub struct TestProgram {
    pub name: String,
    pub targets: Vec<Target>,
    /// Its path and its options.
    pub args: Vec<String>,
    /// What it prints.
    pub expected: String,
}

pub fn test_programs() -> Vec<TestProgram> {
    let mut paths = files_under("tests/programs", "c");
    paths.extend(files_under("tests/programs", "ir"));
    paths.extend(files_under("examples", "c"));
    paths.iter().filter(|path| path.with_extension("out").exists()).map(|path| load(path)).collect()
}

fn load(path: &Path) -> TestProgram {
    let text = read(path);
    let mut targets = Target::ALL.to_vec();
    if let Some(names) = setting(&text, "targets:") {
        targets.retain(|target| names.contains(&target.name()));
    }
    let mut args = vec![path.display().to_string()];
    args.extend(setting(&text, "flags:").into_iter().flatten().map(str::to_owned));
    let name =
        path.strip_prefix(project_path("tests/programs")).or(path.strip_prefix(project_path("")));
    let name = name.expect("it is in the project").display().to_string();
    TestProgram { name, targets, args, expected: read(path.with_extension("out")) }
}

/// The words after `name` in one of the comments that a program starts with.
fn setting<'a>(text: &'a str, name: &str) -> Option<Vec<&'a str>> {
    let mut comments =
        text.lines().map_while(|line| line.strip_prefix("//").or(line.strip_prefix(';')));
    let words = comments.find_map(|comment| comment.trim().strip_prefix(name))?;
    Some(words.split_whitespace().collect())
}
