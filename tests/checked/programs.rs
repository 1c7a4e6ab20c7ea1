//! Each program in `faulty/` must stop at the line that ends in `// FAULT: KIND`, and each in `sound/`
//! must print its `.out` file. Both hold on every engine, with and without optimization.

use std::path::Path;

use svc_test_support::{Target, Trial, files_under, read, run, scratch_folder, tools, trial};

const LEVELS: [&str; 2] = ["-O0", "-O2"];

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for level in LEVELS {
        for path in files_under("tests/checked/faulty", "c") {
            let name = format!("faulty::{}::{}", stem(&path), &level[1..]);
            trials.push(trial(name, &[], move || stops_at_its_mark(&path, level)));
        }
        for path in files_under("tests/checked/sound", "c") {
            let name = format!("sound::{}::{}", stem(&path), &level[1..]);
            trials.push(trial(name, &[], move || {
                let args = [path.to_str().unwrap(), "--check", level];
                tools!().check(Target::Vm, args, &[], &read(path.with_extension("out")));
            }));
        }
    }
    trials
}

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

/// The number of the marked line, and the kind that it names.
fn mark(source: &str) -> (usize, &str) {
    for (line, number) in source.lines().zip(1..) {
        if let Some((_, kind)) = line.split_once("// FAULT: ") {
            return (number, kind);
        }
    }
    panic!("no line is marked");
}

fn stops_at_its_mark(path: &Path, level: &str) {
    let source = read(path);
    let (line, kind) = mark(&source);
    let folder = scratch_folder();
    let program = folder.path().join("program");
    tools!().build(Target::Vm, [path.to_str().unwrap(), "--check", level], &program).success();
    let mut reports = Vec::new();
    for mut command in tools!().runners(Target::Vm, &program) {
        let report = run(command.current_dir(&folder)).failure(134);
        assert!(report.starts_with(&format!("error: {kind}: ")), "{report}");
        let (_, place) = report.split_once(&format!("{}:", path.display())).unwrap();
        assert_eq!(place.split([':', '\n']).next(), Some(line.to_string().as_str()), "{report}");
        reports.push(report);
    }
    assert!(reports.iter().all(|report| *report == reports[0]), "the engines differ: {reports:#?}");
}
