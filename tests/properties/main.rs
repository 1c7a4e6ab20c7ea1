//! Seeded properties of random programs. `SVC_PROPERTY_CASES` asks for more of them.

mod expression;

use std::process::Command;

use expression::Program;
use quickcheck::{Gen, QuickCheck};
use svc_driver::{Build, Input, Kind, Settings, Source};
use svc_ir::Arch;
use svc_opt::Level;
use svc_test_support::{
    Target, count_from_env, files_under, run, run_trials, scratch_folder, tools, trial,
};

const SEED: u64 = 1;
const EXPRESSIONS: usize = 40;

fn main() {
    let mut trials = vec![
        trial("quadruples_round_trip", &[], || {
            check(|program| quadruples_round_trip(input(&program)));
        }),
        trial("bytecode_round_trips", &[], || {
            check(|program| bytecode_round_trips(input(&program)));
        }),
        trial("the_cases_round_trip", &[], || {
            for path in files_under("tests/programs/cases", "c") {
                quadruples_round_trip(Input::file(&path));
                bytecode_round_trips(Input::file(&path));
            }
        }),
    ];
    let properties: [fn(Program); 4] = [
        |program| evaluates_as_with_gcc(&program, Target::Vm),
        |program| evaluates_as_with_gcc(&program, Target::X86_64),
        |program| evaluates_as_with_gcc(&program, Target::Riscv64),
        |program| evaluates_as_with_gcc(&program, Target::Aarch64),
    ];
    for (target, property) in Target::ALL.into_iter().zip(properties) {
        trials.push(trial(
            format!("expressions::{}", target.name()),
            &[target.needs(), &["gcc"]].concat(),
            move || check(property),
        ));
    }
    run_trials(trials)
}

fn check(property: fn(Program)) {
    let cases = count_from_env("SVC_PROPERTY_CASES", 20);
    QuickCheck::new()
        .rng(Gen::from_size_and_seed(EXPRESSIONS, SEED))
        .tests(cases)
        .max_tests(cases)
        .quickcheck(property);
}

fn input(program: &Program) -> Input {
    Input::Source(
        Source::Memory { name: "random.c".into(), bytes: program.source().into() },
        Kind::C,
    )
}

fn builds() -> [Build; 2] {
    [Level::O0, Level::O2]
        .map(|level| Build::new(Settings { level: Some(level), ..Settings::new(Arch::Vm) }))
}

fn quadruples_round_trip(input: Input) {
    for build in builds() {
        let text = svc_ir::text::print(&build.quadruples(std::slice::from_ref(&input)).unwrap());
        assert_eq!(svc_ir::text::print(&svc_ir::text::parse(&text).unwrap()), text);
    }
}

fn bytecode_round_trips(input: Input) {
    for build in builds() {
        let file = build.bytecode(std::slice::from_ref(&input)).unwrap();
        let module = svc_bytecode::decode(&file).unwrap();
        assert_eq!(svc_bytecode::encode(&module).unwrap(), file);
        assert_eq!(svc_bytecode::assemble(&svc_bytecode::disassemble(&module)).unwrap(), module);
    }
}

fn evaluates_as_with_gcc(program: &Program, target: Target) {
    let folder = scratch_folder();
    let (source, oracle) = (folder.path().join("random.c"), folder.path().join("oracle"));
    // gcc does not take every division of floats as a constant, so it computes all three at run
    // time.
    std::fs::write(&source, program.source()).unwrap();
    run(Command::new("gcc").args(["-w", "-fwrapv", "-Dstatic=", "-o"]).arg(&oracle).arg(&source))
        .success();
    let expected = run(&mut Command::new(oracle)).success();
    for level in ["-O0", "-O2"] {
        tools!().check(target, [source.to_str().unwrap(), "-w", "-fwrapv", level], &[], &expected);
    }
}
