//! Runs each `programs/**/NAME.c` or `NAME.ir` that has a `NAME.out` on every target, and compares
//! what it prints.
//!
//! In the first lines of a program, `targets: x86_64 riscv64` limits its targets and
//! `flags: -fwrapv` adds options. `SVC_LEVELS=0123` chooses the levels; the default is `02`.

use std::path::Path;

use svc_test_support::{Target, Trial, files_under, project_path, read, run_trials, tools, trial};

fn main() {
    let programs = [
        files_under("tests/programs", "c"),
        files_under("tests/programs", "ir"),
        files_under("examples", "c"),
    ]
    .concat();
    run_trials(
        programs
            .iter()
            .filter(|path| path.with_extension("out").exists())
            .flat_map(|path| trials(path)),
    )
}

fn trials(path: &Path) -> Vec<Trial> {
    let text = read(path);
    let setting = |name: &str| {
        let mut comments =
            text.lines().map_while(|line| line.strip_prefix("//").or(line.strip_prefix(';')));
        comments
            .find_map(|comment| comment.trim().strip_prefix(name))
            .map(|words| words.split_whitespace().collect::<Vec<_>>())
    };
    let targets = Target::ALL
        .into_iter()
        .filter(|target| setting("targets:").is_none_or(|names| names.contains(&target.name())));
    let levels = std::env::var("SVC_LEVELS").unwrap_or("02".into());
    let name = path
        .strip_prefix(project_path("tests/programs"))
        .or(path.strip_prefix(project_path("")))
        .unwrap()
        .display();

    let mut trials = Vec::new();
    for (target, level) in
        targets.flat_map(|target| levels.chars().map(move |level| (target, level)))
    {
        let mut args = vec![path.display().to_string(), format!("-O{level}")];
        args.extend(setting("flags:").into_iter().flatten().map(str::to_owned));
        let expected = read(path.with_extension("out"));
        let test = move || tools!().check(target, args, &[], &expected);
        trials.push(trial(format!("{name}::{}::O{level}", target.name()), target.needs(), test));
    }
    trials
}
