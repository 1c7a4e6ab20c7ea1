//! Every intrinsic that svc's headers define must give what gcc's does, on random operands.
//!
//! The list comes from the headers themselves, so a new intrinsic is tested without further ado. Each
//! is tried under the first group of options that gcc accepts it with, and under the later ones.

mod calls;

use std::path::Path;
use std::process::Command;

use svc_test_support::{
    assert_same_text, has_features, run, run_trials, scratch_folder, tools, trial,
};

use crate::calls::{Intrinsic, intrinsics_in, program};

/// Each adds to those before it.
const GROUPS: [&str; 5] = [
    "sse2",
    "sse4.2 aes pclmul",
    "avx",
    "avx2 fma bmi bmi2 lzcnt",
    "avx512f avx512bw avx512dq avx512vl vpclmulqdq",
];

fn main() {
    let mut trials = Vec::new();
    let mut features = Vec::new();
    for group in GROUPS.into_iter().filter(|_| cfg!(target_arch = "x86_64")) {
        features.extend(group.split(' '));
        let (name, flags) = (features[features.len() - group.split(' ').count()], features.clone());
        trials.push(
            trial(name, &["gcc"], move || agree_with_gcc(&flags))
                .with_ignored_flag(!has_features(&features)),
        );
    }
    run_trials(trials)
}

/// Leaves out what gcc says that these options do not allow.
fn allowed(all: Vec<Intrinsic>, flags: &[String], folder: &Path) -> Vec<Intrinsic> {
    let mut gcc = Command::new("gcc");
    let text =
        run(gcc.args(flags).args(["-O1", "-E", "-P", "-dD", "header.c"]).current_dir(folder))
            .success();
    let mut arguments = Command::new("gcc");
    let macros =
        run(arguments.args(flags).args(["-E", "-dM", "empty.c"]).current_dir(folder)).success();
    let is_enabled = |feature: &str| {
        feature == "general-regs-only"
            || macros.contains(&format!("__{}__ ", feature.trim().to_uppercase().replace('.', "_")))
    };
    // gcc's headers define each intrinsic under a pragma, unless the options have made that needless.
    let (mut needs, mut refused) = (Vec::new(), Vec::new());
    for line in text.lines() {
        match line.strip_prefix("#pragma GCC ").map(str::trim) {
            Some("push_options") => needs.push(true),
            Some("pop_options") => _ = needs.pop(),
            Some(pragma)
                if pragma.starts_with("target")
                    && let Some(list) = pragma.split('"').nth(1) =>
            {
                *needs.last_mut().unwrap() &= list.split(',').all(is_enabled);
            }
            // Each definition has its name at the start of a line.
            _ if needs.contains(&false) => {
                refused.extend(line.trim_start_matches("#define ").split(['(', ' ']).next());
            }
            _ => {}
        }
    }
    all.into_iter().filter(|it| !refused.contains(&it.name.as_str())).collect()
}

fn agree_with_gcc(features: &[&str]) {
    let flags: Vec<String> = features.iter().map(|feature| format!("-m{feature}")).collect();
    let folder = scratch_folder();
    std::fs::write(folder.path().join("header.c"), "#include <immintrin.h>\n").unwrap();
    std::fs::write(folder.path().join("empty.c"), "").unwrap();
    let header = run(tools!().svc(["cc", "-E", "-P", "header.c"]).current_dir(&folder)).success();
    let intrinsics = allowed(intrinsics_in(&header), &flags, folder.path());
    assert!(intrinsics.len() > 300, "only {} intrinsics were found", intrinsics.len());
    std::fs::write(folder.path().join("calls.c"), program(&intrinsics)).unwrap();
    let output_of = |mut compiler: Command| {
        run(compiler.args(&flags).args(["-w", "calls.c"]).current_dir(&folder)).success();
        run(&mut Command::new(folder.path().join("a.out"))).success()
    };
    let expected = output_of(Command::new("gcc"));
    assert_eq!(expected.lines().count(), intrinsics.len());
    for options in [&["-O0", "-g"][..], &["-O2"], &["-O2", "-fno-integrated-as"]] {
        let actual = output_of(tools!().svc([&["cc", "--verify-each"], options].concat()));
        let differing: Vec<&str> = actual.lines().filter(|line| !expected.contains(line)).collect();
        assert_same_text(
            &expected,
            &actual,
            &format!("with {options:?}, these differ: {differing:?}"),
        );
    }
}
