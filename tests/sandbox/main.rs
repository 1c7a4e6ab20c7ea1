//! The VM as a sandbox: guests that misbehave, the embedding API, and what the C library promises.

mod embedding;
#[cfg(unix)]
mod grants;
mod guests;
mod host_costs;
mod library;
mod limits;
#[cfg(unix)]
mod paths;
mod reloading;
mod snapshots;
mod threads;
mod typed;
mod waiting;

use svc_libc::Libc;
use svc_test_support::{Tools, tools};
use svm::{EngineKind, Error, Instance, Module, Options, Trap};

const TOOLS: Tools = tools!();

fn engines() -> impl Iterator<Item = Options> {
    let kinds = [EngineKind::Reference, EngineKind::Interpreter]
        .into_iter()
        .chain(svm::HAS_JIT.then_some(EngineKind::Jit));
    kinds.map(|kind| Options::default().engine(kind))
}

fn compile(source: &str, exports: &[&str], imports: &[&str]) -> Module {
    let mut compiler = svc::Compiler::new().source("guest.c", source);
    for &name in exports {
        compiler = compiler.export(name);
    }
    for &name in imports {
        compiler = compiler.import(name);
    }
    compiler.compile().unwrap_or_else(|error| panic!("{error}")).module
}

fn with_libc(module: &Module, libc: Libc, options: &Options) -> Instance<Libc> {
    Instance::new(module, &svc_libc::imports(), libc, options).unwrap()
}

#[track_caller]
fn trap<T: std::fmt::Debug>(result: Result<T, Error>) -> Box<Trap> {
    match result {
        Err(Error::Trap(trap)) => trap,
        other => panic!("expected a trap, got {other:?}"),
    }
}
