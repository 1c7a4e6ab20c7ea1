//! Code grows in proportion to its source where many values meet at one join. The benchmark times
//! these shapes of `shapes.py`, and the others.

use std::process::Command;

use svc_test_support::{Target, project_path, run, run_trials, scratch_folder, tools, trial};

const SHAPES: [&str; 5] =
    ["options", "option-switch", "error-label", "cleanup-label", "counting-machine"];
const SIZES: [u32; 2] = [100, 500];
/// Linear growth would be 5, and quadratic growth 25.
const MOST_GROWTH: f64 = 7.5;

fn main() {
    let mut trials = Vec::new();
    for shape in SHAPES {
        for target in Target::ALL {
            for level in ["-O0", "-O2"] {
                let needs = [target.needs(), &["python3"]].concat();
                let name = format!("{shape}::{}::{}", target.name(), &level[1..]);
                trials.push(trial(name, &needs, move || {
                    let [small, large] = SIZES.map(|size| code_size(shape, size, target, level));
                    assert!(large <= MOST_GROWTH * small, "it grew from {small} to {large}");
                }));
            }
        }
    }
    run_trials(trials)
}

/// Checks that a shape runs correctly, and gives the lines of its assembly or U-code.
fn code_size(shape: &str, size: u32, target: Target, level: &str) -> f64 {
    let folder = scratch_folder();
    let source = folder.path().join("shape.c");
    let mut generate = Command::new("python3");
    generate.arg(project_path("tests/stress/shapes.py")).args([shape, &size.to_string()]);
    std::fs::write(&source, run(&mut generate).success()).unwrap();
    tools!().check(target, [source.to_str().unwrap(), level], &[], "");
    let mut build = tools!().svc(["build", "--emit", "asm", "-o", "-", "-t", target.name(), level]);
    run(build.arg(source)).success().lines().count() as f64
}
