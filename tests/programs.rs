//! Runs each test program on every target that it allows, and compares what it prints.
//!
//! `SVC_LEVELS=0123` chooses the levels; the default is `02`. Those for the VM also run in checked mode,
//! and lowered literally.

use svc_test_support::{Target, TestProgram, Trial, run_trials, test_programs, tools, trial};

fn main() {
    let levels = std::env::var("SVC_LEVELS").unwrap_or("02".into());
    let mut trials = Vec::new();
    for program in test_programs() {
        if program.targets.contains(&Target::Vm) {
            trials.push(checked(&program));
            trials.push(literal(&program));
        }
        for &target in &program.targets {
            for level in levels.chars() {
                let name = format!("{}::{}::O{level}", program.name, target.name());
                let (mut args, expected) = (program.args.clone(), program.expected_on(target));
                // The program's own options come last, so that they can name another level.
                args.insert(1, format!("-O{level}"));
                let test = move || tools!().check(target, args, &[], &expected);
                trials.push(trial(name, target.needs(), test));
            }
        }
    }
    run_trials(trials)
}

fn checked(program: &TestProgram) -> Trial {
    let args = [&program.args[..], &program.checks].concat();
    let expected = program.expected.clone();
    trial(format!("{}::checked", program.name), &[], move || {
        tools!().check(Target::Vm, args, &[], &expected);
    })
}

fn literal(program: &TestProgram) -> Trial {
    let args = [&program.args[..], &["-fliteral".into()]].concat();
    let expected = program.expected.clone();
    trial(format!("{}::literal", program.name), &[], move || {
        tools!().check(Target::Vm, args, &[], &expected);
    })
}
