//! Seeded fuzzers. `SVM_FUZZ_SECONDS=N` runs each for that long, from the seed in `SVM_FUZZ_SEED`.
//! `SVM_FUZZ_PERCENT=N` runs that share of the usual cases, which suits an emulator.

mod generate;
#[cfg(jit)]
mod machine_code;
mod mutate;
mod observe;
mod saved;

use fastrand::Rng;
use observe::{Limits, fast_engines, observe};
use std::time::{Duration, Instant};
use std::{env, panic, thread};
use svm::{EngineKind, Instance, Module};

/// Small enough that a handler which failed to jump to the next would overflow it.
const STACK_SIZE: usize = 512 << 10;

fn fuzz(default_cases: u64, case: fn(&mut Rng)) {
    let setting = |name| env::var(name).ok().map(|value| value.parse::<u64>().expect("a number"));
    let first = setting("SVM_FUZZ_SEED").unwrap_or(0);
    let wanted = (default_cases * setting("SVM_FUZZ_PERCENT").unwrap_or(100)).div_ceil(100);
    let deadline =
        setting("SVM_FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let run = move || {
        let mut cases = 0;
        while deadline.map_or(cases < wanted, |end| Instant::now() < end) {
            let seed = first + cases;
            assert!(panic::catch_unwind(|| case(&mut Rng::with_seed(seed))).is_ok(), "seed {seed}");
            cases += 1;
        }
        println!("{cases} cases");
    };
    thread::Builder::new().stack_size(STACK_SIZE).spawn(run).unwrap().join().unwrap();
}

/// Loads a module that is known to be valid.
fn load(source: &svc_bytecode::Module) -> Module {
    Module::load(svc_bytecode::encode(source).unwrap()).unwrap()
}

#[test]
fn engines_agree_with_the_reference_on_generated_modules() {
    fuzz(3000, |rng| {
        let source = generate::module(rng);
        let module = load(&source);
        let limits = Limits::random(rng);
        let expected = observe(&module, &limits, || EngineKind::Reference, false);
        let listing = || svc_bytecode::disassemble(&source);
        for engine in fast_engines() {
            assert_eq!(
                observe(&module, &limits, || engine, false),
                expected,
                "{engine:?} on\n{}",
                listing()
            );
        }
        let engines: Vec<_> = fast_engines().chain([EngineKind::Reference]).collect();
        let hopping = observe(&module, &limits, || engines[rng.usize(..engines.len())], true);
        assert_eq!(
            hopping,
            expected,
            "moving by snapshot from engine to engine, on\n{}",
            listing()
        );
    });
}

#[test]
fn unmetered_code_agrees_with_the_reference_on_calls_that_end() {
    const FUEL: u64 = 50_000;
    fuzz(3000, |rng| {
        let source = generate::module(rng);
        let module = load(&source);
        let limits = Limits::random(rng);
        let new = |options| Instance::new(&module, &observe::imports(), (), &options).unwrap();
        let mut reference = new(limits.options(EngineKind::Reference).fuel(FUEL));
        let expected = observe::run_uncounted(&mut reference, FUEL);
        // A callback that runs out of fuel does not pause.
        if reference.fuel() > 0 {
            // Unmetered code must have no limit: callbacks are charged to it but never refunded.
            let options = limits.options(EngineKind::fastest()).unmetered().fuel(u64::MAX);
            let mut unmetered = new(options);
            let actual = observe::run_uncounted(&mut unmetered, FUEL);
            assert_eq!(actual, expected, "on\n{}", svc_bytecode::disassemble(&source));
        }
    });
}

#[test]
fn generated_modules_round_trip() {
    fuzz(300, |rng| {
        let file = svc_bytecode::encode(&generate::module(rng)).unwrap();
        let decoded = svc_bytecode::decode(&file).unwrap();
        assert_eq!(svc_bytecode::encode(&decoded).unwrap(), file);
        let reassembled = svc_bytecode::assemble(&svc_bytecode::disassemble(&decoded)).unwrap();
        assert_eq!(svc_bytecode::encode(&reassembled).unwrap(), file);
    });
}

#[test]
fn mutated_modules_are_refused_or_stay_in_their_sandbox() {
    fuzz(1000, mutate::module);
}

#[test]
fn mutated_snapshots_are_refused_or_stay_in_their_sandbox() {
    fuzz(500, mutate::snapshot_bytes);
}

#[test]
fn engines_agree_on_forged_snapshots() {
    fuzz(1000, mutate::snapshot_fields);
}

#[test]
fn mutated_assembly_is_refused_or_assembled() {
    fuzz(300, mutate::assembly);
}

#[cfg(jit)]
#[test]
fn machine_code_is_proved_to_stay_in_its_sandbox() {
    fuzz(1000, machine_code::is_accepted);
}
