//! Any list of passes keeps a program's meaning. `SVC_PASS_ORDERS` asks for more random lists for
//! each case.

use std::path::Path;

use quickcheck::Gen;
use svc_opt::PASSES;
use svc_test_support::{
    Target, count_from_env, files_under, own_output, read, run, run_trials, scratch_folder, tools,
    trial,
};

const LENGTH: usize = 40;

fn main() {
    let orders = count_from_env("SVC_PASS_ORDERS", Target::ALL.len() as u64);
    let cases = files_under("tests/programs/cases", "c");
    let mut trials = Vec::new();
    for case in cases {
        for order in 0..orders {
            let seed = trials.len() as u64;
            let target = Target::ALL[order as usize % Target::ALL.len()];
            let name =
                format!("{}::{}::{seed}", case.file_stem().unwrap().display(), target.name());
            let case = case.clone();
            trials.push(trial(name, target.needs(), move || check(&case, target, seed)));
        }
    }
    run_trials(trials)
}

fn check(case: &Path, target: Target, seed: u64) {
    let mut random = Gen::from_size_and_seed(LENGTH, seed);
    let passes: Vec<&str> = (0..LENGTH).map(|_| random.choose(PASSES).unwrap().name).collect();
    let folder = scratch_folder();
    let optimized = folder.path().join("optimized.ir");
    let mut opt =
        tools!().svc(["opt", "--verify-each", "-t", target.name(), "--passes", &passes.join(",")]);
    run(opt.arg(case).arg("-o").arg(&optimized)).success();
    let expected = read(own_output(case, target).unwrap_or(case.with_extension("out")));
    tools!().check(target, [optimized.as_os_str(), "-O0".as_ref()], &[], &expected);
}
