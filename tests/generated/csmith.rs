//! Csmith's programs. They are slow to make, so they and gcc's results are kept in
//! `target/tmp/csmith`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use svc_test_support::{run, run_with, scratch_folder};

use crate::compiled_by_gcc;

/// A program that gcc's code does not finish in this time probably never ends, and the next seed
/// takes its place.
const ORACLE_PATIENCE: Duration = Duration::from_millis(500);
const SEEDS_PER_PROGRAM: u64 = 100;
/// Programs take turns with these options. Small ones are quick to make, and reach as many odd
/// corners.
const VARIANTS: [&str; 4] = [
    "--max-funcs 3",
    "--max-funcs 5 --max-block-depth 4 --max-array-dim 2 --max-expr-complexity 6",
    "--max-funcs 4 --max-block-depth 4 --no-volatiles --inline-function",
    "--max-funcs 4 --max-pointer-depth 1 --max-array-len-per-dim 5 --max-block-depth 3 --max-block-size 6",
];

/// The path of a program, beside which is its output.
pub fn cached_program(number: u64) -> PathBuf {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("csmith");
    let source = cache.join(format!("{number}.c"));
    if !source.with_extension("out").exists() {
        let mut seeds = number * SEEDS_PER_PROGRAM..(number + 1) * SEEDS_PER_PROGRAM;
        let variant = VARIANTS[number as usize % VARIANTS.len()];
        let (text, output) =
            seeds.find_map(|seed| finishing_program(seed, variant)).expect("some program finishes");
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
    let text = run(csmith
        .args(["--concise", "--seed", &seed.to_string()])
        .args(variant.split(' '))
        .current_dir(&folder))
    .success();
    let source = folder.path().join("program.c");
    std::fs::write(&source, &text).unwrap();
    let finished =
        run_with(&mut Command::new(compiled_by_gcc(&source, folder.path())), b"", ORACLE_PATIENCE);
    (!finished.timed_out).then(|| (text, finished.success()))
}
