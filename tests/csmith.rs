//! Random programs from Csmith have to print the checksum that they print when gcc compiles them.
//!
//! | variable | default | meaning |
//! |---|---|---|
//! | `SVC_CSMITH` | 8 | how many programs |
//! | `SVC_CSMITH_FIRST` | 0 | the number of the first |
//! | `SVC_LEVELS` | `02` | the levels; `r` stands for a random list of passes |
//! | `SVC_TARGETS` | all | such as `vm,riscv64` |
//!
//! The programs and gcc's results are kept in `target/tmp/csmith`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use svc_test_support::{Target, count_from_env, read, run, run_trials, run_with, scratch_folder, tools, trial};

const FLAGS: [&str; 2] = ["-w", "-I/usr/include/csmith"];
/// A program that gcc's code does not finish in this time probably never ends, and the next seed takes its place.
const ORACLE_PATIENCE: Duration = Duration::from_millis(500);
const SEEDS_PER_PROGRAM: u64 = 100;
/// Programs take turns with these options. Small ones are quick to make, and reach as many odd corners.
const VARIANTS: [&str; 4] = [
    "--max-funcs 3",
    "--max-funcs 5 --max-block-depth 4 --max-array-dim 2 --max-expr-complexity 6",
    "--max-funcs 4 --max-block-depth 4 --no-volatiles --inline-function",
    "--max-funcs 4 --max-pointer-depth 1 --max-array-len-per-dim 5 --max-block-depth 3 --max-block-size 6",
];

fn main() {
    let first = count_from_env("SVC_CSMITH_FIRST", 0);
    let names = std::env::var("SVC_TARGETS").ok();
    let is_chosen =
        |target: &Target| names.as_ref().is_none_or(|names| names.split(',').any(|name| name == target.name()));
    let targets: Vec<Target> = Target::ALL.into_iter().filter(is_chosen).collect();
    let needs: Vec<_> = targets.iter().flat_map(|target| target.needs()).chain(&["csmith", "gcc"]).copied().collect();
    run_trials((first..first + count_from_env("SVC_CSMITH", 8)).map(|number| {
        let targets = targets.clone();
        trial(format!("program_{number}"), &needs, move || check(number, &targets))
    }))
}

fn check(number: u64, targets: &[Target]) {
    let source = cached_program(number);
    let expected = read(source.with_extension("out"));
    let levels = std::env::var("SVC_LEVELS").unwrap_or("02".into());
    for (&target, level) in targets.iter().flat_map(|target| levels.chars().map(move |level| (target, level))) {
        if level == 'r' {
            check_random_passes(number, target, &source, &expected);
        } else {
            tools!().check(
                target,
                [source.to_str().unwrap(), FLAGS[0], FLAGS[1], &format!("-O{level}")],
                &[],
                &expected,
            );
        }
    }
}

fn check_random_passes(number: u64, target: Target, source: &Path, expected: &str) {
    let mut rng = fastrand::Rng::with_seed(number);
    let passes: Vec<_> = (0..rng.usize(5..40)).map(|_| rng.choice(svc_opt::PASSES).unwrap().name).collect();
    let passes = passes.join(",");
    let folder = scratch_folder();
    let quadruples = folder.path().join("program.ir");
    let mut optimize = tools!().svc(["opt", "--verify-each", "-t", target.name(), "--passes", &passes]);
    run(optimize.args(FLAGS).arg(source).arg("-o").arg(&quadruples)).success();
    let outcome =
        std::panic::catch_unwind(|| tools!().check(target, [quadruples.to_str().unwrap(), "-O0"], &[], expected));
    assert!(outcome.is_ok(), "{} for {} with --passes {passes}", source.display(), target.name());
}

/// The path of a program, beside which is its output.
fn cached_program(number: u64) -> PathBuf {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("csmith");
    let source = cache.join(format!("{number}.c"));
    if !source.with_extension("out").exists() {
        let mut seeds = number * SEEDS_PER_PROGRAM..(number + 1) * SEEDS_PER_PROGRAM;
        let variant = VARIANTS[number as usize % VARIANTS.len()];
        let (text, output) = seeds.find_map(|seed| finishing_program(seed, variant)).expect("some program finishes");
        std::fs::create_dir_all(&cache).unwrap();
        std::fs::write(&source, text).unwrap();
        std::fs::write(source.with_extension("out"), output).unwrap();
    }
    source
}

/// A program's text and output.
fn finishing_program(seed: u64, variant: &str) -> Option<(String, String)> {
    let folder = scratch_folder();
    let mut csmith = Command::new("csmith");
    let text =
        run(csmith.args(["--concise", "--seed", &seed.to_string()]).args(variant.split(' ')).current_dir(&folder))
            .success();
    std::fs::write(folder.path().join("program.c"), &text).unwrap();
    run(Command::new("gcc").args(FLAGS).arg("program.c").current_dir(&folder)).success();
    let finished = run_with(&mut Command::new(folder.path().join("a.out")), b"", ORACLE_PATIENCE);
    (!finished.timed_out).then(|| (text, finished.success()))
}
