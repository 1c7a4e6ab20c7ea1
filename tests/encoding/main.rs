//! svc's own encoder against the GNU assembler: on random instructions of every shape, and on each
//! test program built both ways.
//!
//! `SVC_INSTRUCTIONS` says how many random instructions each target gets.

mod aarch64;
mod instructions;
mod programs;
mod riscv64;
mod x86_64;

use svc_test_support::{Target, count_from_env, run_trials, test_programs, trial};

fn main() {
    let count = count_from_env("SVC_INSTRUCTIONS", 30_000);
    let mut trials = vec![
        trial("instructions::x86_64", Target::X86_64.needs(), move || {
            instructions::check(Target::X86_64, count, x86_64::random_instruction);
        }),
        trial("instructions::riscv64", Target::Riscv64.needs(), move || {
            instructions::check(Target::Riscv64, count, riscv64::random_instruction);
        }),
        trial("instructions::aarch64", Target::Aarch64.needs(), move || {
            instructions::check(Target::Aarch64, count, aarch64::random_instruction);
        }),
    ];
    for program in test_programs() {
        for &target in program.targets.iter().filter(|&&target| target != Target::Vm) {
            let (name, args) =
                (format!("{}::{}", program.name, target.name()), program.args.clone());
            trials.push(trial(name, target.needs(), move || programs::check(target, &args)));
        }
    }
    run_trials(trials)
}
