//! Calls through generated signatures, with caller and callee built by different compilers, in both
//! directions.
//!
//! `SVC_ABI_SIGNATURES` says how many.

mod program;
mod types;

use std::collections::HashSet;
use std::process::Command;

use svc_test_support::{
    Target, count_from_env, has_features, run, run_trials, scratch_folder, tools, trial,
};

const BATCH: u64 = 50;

fn main() {
    let batches = count_from_env("SVC_ABI_SIGNATURES", 1000).div_ceil(BATCH);
    let mut trials = Vec::new();
    for target in Target::NATIVE {
        for batch in 0..batches {
            let name = format!("{}::from_{}", target.name(), batch * BATCH);
            trials.push(trial(name, target.needs(), move || check(target, batch)));
        }
    }
    run_trials(trials)
}

fn check(target: Target, batch: u64) {
    let mut folder = scratch_folder();
    let program = program::generate(batch * BATCH..(batch + 1) * BATCH, target);
    // These decide whether a vector of 32 or 64 bytes goes in a register.
    let feature = ["sse2", "avx", "avx512f"][batch as usize % 3];
    let option =
        (target == Target::X86_64 && has_features(&[feature])).then(|| format!("-m{feature}"));
    let path = folder.path().to_owned();
    // The sources of a failure stay, to be looked at.
    folder.disable_cleanup(true);
    let gcc = |args: &[&str]| {
        run(Command::new(target.needs()[0]).args(args).args(&option).current_dir(&path)).success()
    };
    for (half, text) in [("caller", program.caller), ("callee", program.callee)] {
        let source = format!("{half}.c");
        std::fs::write(path.join(&source), text).unwrap();
        gcc(&["-c", "-w", "-Wno-psabi", &source, "-o", &format!("gcc-{half}.o")]);
        let level = ["-O0", "-O2"][batch as usize % 2];
        let args = [
            "cc",
            "--verify-each",
            "--target",
            target.name(),
            level,
            "-w",
            "-c",
            &source,
            "-o",
            &format!("svc-{half}.o"),
        ];
        run(tools!().svc(args).args(&option).current_dir(&path)).success();
    }
    let run_pair = |caller: &str, callee: &str| {
        gcc(&[caller, callee, "-o", "program"]);
        run(&mut tools!().runners(target, &path.join("program"))[0]).success()
    };
    // In a few corners gcc cannot call its own functions, and then it is no oracle.
    let of_gcc = run_pair("gcc-caller.o", "gcc-callee.o");
    let unsettled: HashSet<_> = of_gcc.lines().filter_map(failed_signature).collect();
    assert!(unsettled.len() <= 2, "gcc disagrees with itself in {}", path.display());
    for [caller, callee] in [["svc-caller.o", "gcc-callee.o"], ["gcc-caller.o", "svc-callee.o"]] {
        let output = run_pair(caller, callee);
        let is_settled =
            |line: &&str| failed_signature(line).is_none_or(|it| !unsettled.contains(it));
        assert!(
            output.lines().filter(is_settled).eq([&format!("{BATCH} calls")]),
            "{caller} with {callee} in {}:\n{output}",
            path.display()
        );
    }
    folder.disable_cleanup(false);
}

/// The number of the signature that a line of output complains about.
fn failed_signature(line: &str) -> Option<&str> {
    Some(line.split_once(':')?.0.trim_start_matches(char::is_alphabetic))
}
