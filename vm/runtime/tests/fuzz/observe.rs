//! Runs a generated module in slices of fuel, and records all that a host can see of it.

use fastrand::Rng;
use svm::{
    Caller, EngineKind, Error, FunctionPointer, Imports, Instance, Module, Options, Signature, Type,
};
use xxhash_rust::xxh64::xxh64;

pub fn fast_engines() -> impl Iterator<Item = EngineKind> {
    [EngineKind::Interpreter].into_iter().chain(svm::HAS_JIT.then_some(EngineKind::Jit))
}

pub struct Limits {
    slices: Vec<u64>,
    call_depth: u32,
    guard_pages: bool,
}

impl Limits {
    pub fn random(rng: &mut Rng) -> Limits {
        let longest = [30, 300, 3000, 20_000][rng.usize(..4)];
        Limits {
            slices: (0..rng.usize(1..10)).map(|_| rng.u64(..longest)).collect(),
            call_depth: rng.u32(2..200),
            guard_pages: rng.u8(..4) > 0,
        }
    }

    pub fn options(&self, engine: EngineKind) -> Options {
        Options::default()
            .engine(engine)
            .fuel(0)
            .stack_size(4096)
            .max_memory(1 << 20)
            .max_call_depth(self.call_depth)
            .guard_pages(self.guard_pages)
    }
}

pub fn imports() -> Imports<()> {
    let mut imports = Imports::new();
    imports.define("mix", |caller: &mut Caller<'_, ()>, a: u64, b: u32| {
        caller.charge(a % 8);
        Ok(a.rotate_left(b) ^ 0x1234)
    });
    imports.define(
        "call_back",
        |caller: &mut Caller<'_, ()>, function: FunctionPointer, argument: u64| {
            Ok(caller.call::<u64>(function, (argument,)).unwrap_or(7))
        },
    );
    imports.define_leaf(
        "grow",
        Signature { params: vec![Type::I32], result: Some(Type::I64) },
        |_, call| {
            call.fuel = call.arguments[0] % 64;
            match call.arguments[0] as u8 {
                77 => Err(Error::host("refused")),
                size if size % 8 == 1 => Ok(call.memory.grow(size.into()).unwrap_or(0)),
                // Memory that ends at the edge of a page keeps its guards.
                size => Ok(call.memory.grow(if size % 16 == 2 { 4096 } else { 0 }).unwrap_or(0)),
            }
        },
    );
    imports
}

/// With `hops`, the guest goes through a snapshot to the next engine after each slice.
pub fn observe(
    module: &Module,
    limits: &Limits,
    mut engine: impl FnMut() -> EngineKind,
    hops: bool,
) -> Vec<String> {
    let imports = imports();
    let mut instance = Instance::new(module, &imports, (), &limits.options(engine())).unwrap();
    let mut record = Vec::new();
    for &fuel in &limits.slices {
        record.push(run_slice(&mut instance, fuel));
        if hops {
            let snapshot = instance.snapshot().unwrap();
            instance =
                Instance::restore(&snapshot, module, &imports, (), &limits.options(engine()))
                    .unwrap();
        }
    }
    record
}

pub fn run_slice(instance: &mut Instance<()>, fuel: u64) -> String {
    instance.set_fuel(fuel);
    format!("{}, fuel {}", run_uncounted(instance, fuel), instance.fuel_used())
}

/// Calls `main`, or goes on from a pause, and describes the outcome apart from the fuel used.
pub fn run_uncounted(instance: &mut Instance<()>, argument: u64) -> String {
    let result = if instance.is_paused() {
        instance.resume::<u64>()
    } else {
        instance.call("main", (argument,))
    };
    let outcome = match result {
        Ok(value) => value.to_string(),
        Err(Error::Trap(trap)) => format!("{trap}\n{}", trap.backtrace()),
        Err(error) => {
            // An engine need not tell apart labels that have no effect between them.
            let backtrace = instance.backtrace();
            format!(
                "{error} in {:?}",
                backtrace
                    .frames()
                    .split_first()
                    .map(|(innermost, rest)| (&innermost.function, rest))
            )
        }
    };
    let memory = instance.memory().tail(4096).map(|bytes| xxh64(bytes, 0));
    format!("{outcome}, memory {memory:x?}")
}
