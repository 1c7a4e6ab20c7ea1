//! Random programs have to print what they print when gcc compiles them. Csmith writes some, and
//! [`kernels`], [`loops`], [`nests`] and [`vectors`] the rest.
//!
//! | variable | default | meaning |
//! |---|---|---|
//! | `SVC_PROGRAMS` | 8 | how many programs of each kind |
//! | `SVC_FIRST_PROGRAM` | 0 | the number of the first |
//! | `SVC_LEVELS` | `02cx` | the levels; `r` stands for a random list of passes, `c` for the VM's checked mode, and `x` for `-O3` with each of x86-64's groups of features |
//! | `SVC_BUILDS` | all | how many of the pairs of a target and a level each program takes, at random |
//! | `SVC_TARGETS` | all | such as `vm,riscv64` |
//!
//! `SVC_PROGRAMS=10000 SVC_LEVELS=0123srcx SVC_BUILDS=2 cargo test --release --test generated csmith` is a campaign.

mod csmith;
mod kernels;
mod loops;
mod nests;
mod vectors;

use std::path::{Path, PathBuf};
use std::process::Command;

use svc_test_support::{
    Target, count_from_env, has_features, read, run, run_trials, scratch_folder, tools, trial,
};

const FLAGS: [&str; 2] = ["-w", "-I/usr/include/csmith"];

const FEATURE_GROUPS: [&[&str]; 4] =
    [&["sse4.1"], &["avx"], &["avx2", "bmi", "bmi2", "lzcnt"], &["avx512bw", "avx512vl"]];

type Generator = fn(u64) -> String;

const GENERATORS: [(&str, Generator); 4] = [
    ("kernels", kernels::program),
    ("loops", loops::program),
    ("nests", nests::program),
    ("vectors", vectors::program),
];

fn main() {
    let targets = match std::env::var("SVC_TARGETS") {
        Ok(names) => Target::all_named(&names.split(',').collect::<Vec<_>>()),
        Err(_) => Target::ALL.to_vec(),
    };
    let needs: Vec<_> =
        targets.iter().flat_map(|target| target.needs()).chain(&["gcc"]).copied().collect();

    let first = count_from_env("SVC_FIRST_PROGRAM", 0);
    let mut trials = Vec::new();
    for number in first..first + count_from_env("SVC_PROGRAMS", 8) {
        let for_csmith = targets.clone();
        trials.push(trial(
            format!("csmith::{number}"),
            &[&needs[..], &["csmith"]].concat(),
            move || {
                let source = csmith::cached_program(number);
                check(number, &source, &read(source.with_extension("out")), &for_csmith);
            },
        ));
        for (kind, generate) in GENERATORS {
            let targets = targets.clone();
            trials.push(trial(format!("{kind}::{number}"), &needs, move || {
                check_our_own(kind, number, &generate(number), &targets);
            }));
        }
    }
    trials.push(trial("the_programs_reach_their_passes", &[], the_programs_reach_their_passes));
    run_trials(trials)
}

/// Otherwise our own programs would say nothing of what they are written for.
fn the_programs_reach_their_passes() {
    let folder = scratch_folder();
    let output = |program: String, args: &[&str]| {
        std::fs::write(folder.path().join("program.c"), program).unwrap();
        let mut command = tools!().svc(args);
        let outcome = run(command.args(["-w", "program.c"]).current_dir(&folder)).expect_status(0);
        outcome.stdout + &outcome.stderr
    };
    let compile = [
        "cc",
        "--target=x86_64-linux-gnu",
        "-S",
        "-o-",
        "-O3",
        "-mavx512f",
        "-fopt-info-vec-optimized",
    ];
    assert!(output(loops::program(0), &compile).matches("trips at a time").count() >= 5);
    assert!(output(nests::program(0), &compile).matches("stores are one").count() >= 5);
    assert!(output(vectors::program(0), &compile).contains("%zmm20"));

    let lines_after = |last: &str| {
        let passes = format!("promote,simplify,cfg,rotate,cse,licm,dce,cfg,{last}");
        output(nests::program(0), &["opt", "-t", "x86_64", "--passes", &passes]).lines().count()
    };
    for copying_pass in ["jam-more", "unswitch"] {
        assert!(lines_after(copying_pass) > lines_after("dce") + 200, "{copying_pass}");
    }
}

/// Only a program that fails is left on disk.
fn check_our_own(kind: &str, number: u64, text: &str, targets: &[Target]) {
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{kind}_{number}.c"));
    std::fs::write(&source, text).unwrap();
    let folder = scratch_folder();
    let expected = run(&mut Command::new(compiled_by_gcc(&source, folder.path()))).success();
    check(number, &source, &expected, targets);
    std::fs::remove_file(source).unwrap();
}

fn compiled_by_gcc(source: &Path, folder: &Path) -> PathBuf {
    let program = folder.join("oracle");
    run(Command::new("gcc").args(FLAGS).arg(source).arg("-o").arg(&program)).success();
    program
}

fn check(number: u64, source: &Path, expected: &str, targets: &[Target]) {
    let mut builds = Vec::new();
    for level in std::env::var("SVC_LEVELS").unwrap_or("02cx".into()).chars() {
        let has_level = |target: &&Target| match level {
            'c' => **target == Target::Vm,
            'x' => **target == Target::X86_64,
            _ => true,
        };
        builds.extend(targets.iter().filter(has_level).map(|&target| (target, level)));
    }
    fastrand::Rng::with_seed(number).shuffle(&mut builds);
    builds.truncate(count_from_env("SVC_BUILDS", u64::MAX) as usize);

    for (target, level) in builds {
        let with_options = |options: Vec<String>| {
            let usual = [source.to_str().unwrap(), FLAGS[0], FLAGS[1]].map(String::from);
            tools!().check(target, [usual.to_vec(), options].concat(), &[], expected);
        };
        match level {
            'r' => check_random_passes(number, target, source, expected),
            'c' => with_options(vec!["--check".into()]),
            'x' => {
                for features in FEATURE_GROUPS.into_iter().filter(|it| has_features(it)) {
                    let options = features.iter().map(|feature| format!("-m{feature}"));
                    with_options(options.chain(["-O3".into()]).collect());
                }
            }
            _ => with_options(vec![format!("-O{level}")]),
        }
    }
}

fn check_random_passes(number: u64, target: Target, source: &Path, expected: &str) {
    let mut rng = fastrand::Rng::with_seed(number);
    let passes: Vec<_> =
        (0..rng.usize(5..40)).map(|_| rng.choice(svc_opt::PASSES).unwrap().name).collect();
    let passes = passes.join(",");
    let folder = scratch_folder();
    let quadruples = folder.path().join("program.ir");
    let mut optimize =
        tools!().svc(["opt", "--verify-each", "-t", target.name(), "--passes", &passes]);
    run(optimize.args(FLAGS).arg(source).arg("-o").arg(&quadruples)).success();
    let outcome = std::panic::catch_unwind(|| {
        tools!().check(target, [quadruples.to_str().unwrap(), "-O0"], &[], expected);
    });
    assert!(outcome.is_ok(), "{} for {} with --passes {passes}", source.display(), target.name());
}
