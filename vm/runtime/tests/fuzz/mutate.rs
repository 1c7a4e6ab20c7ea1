//! Damages files. Whatever is accepted must run without harm to the host. A damaged module may
//! depend on unspecified bits, and so differ between engines.

use crate::observe::{Limits, fast_engines, imports, run_slice};
use crate::saved::{self, Saved};
use crate::{generate, load};
use fastrand::Rng;
use svm::{EngineKind, Instance, Module, Options};

fn mutated(rng: &mut Rng, original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..rng.usize(1..4) {
        // Headers are at the start, and a snapshot's frames at the end.
        let near = rng.usize(..bytes.len().min(120));
        let at = [near, bytes.len() - 1 - near, rng.usize(..bytes.len())][rng.usize(..3)];
        match rng.u8(..16) {
            0 => bytes.truncate(at + 1),
            1 => bytes.insert(at, rng.u8(..)),
            2 => drop(bytes.splice(at..at, [0xff, 0xff, 0xff, 0xff, rng.u8(..16)])),
            3..6 => bytes[at] = bytes[rng.usize(..bytes.len())],
            6..9 => bytes[at] = rng.u8(..),
            9..12 => bytes[at] ^= 1 << rng.u8(..8),
            _ => bytes[at] = bytes[at].wrapping_add(rng.u8(..5)).wrapping_sub(2),
        }
    }
    bytes
}

fn engines() -> impl Iterator<Item = EngineKind> {
    fast_engines().chain([EngineKind::Reference])
}

pub fn module(rng: &mut Rng) {
    let file = svc_bytecode::encode(&generate::module(rng)).unwrap();
    for _ in 0..20 {
        let damaged = mutated(rng, &file);
        if let Ok(decoded) = svc_bytecode::decode(&damaged) {
            svc_bytecode::disassemble(&decoded);
        }
        let Ok(module) = Module::load(damaged) else { continue };
        #[cfg(jit)]
        svc_jit_checker::check_module(&module).unwrap_or_else(|fault| panic!("{fault}"));
        for engine in engines() {
            if let Ok(mut instance) =
                Instance::new(&module, &imports(), (), &Limits::random(rng).options(engine))
            {
                run_slice(&mut instance, 500);
                run_slice(&mut instance, 2000);
                instance.snapshot().unwrap();
            }
        }
    }
}

/// A generated module, and a snapshot of it after it has run for a while.
fn paused_guest(rng: &mut Rng) -> (Module, Limits, Vec<u8>) {
    let module = load(&generate::module(rng));
    let limits = Limits::random(rng);
    let options = limits.options(EngineKind::Interpreter);
    let mut instance = Instance::new(&module, &imports(), (), &options).unwrap();
    run_slice(&mut instance, rng.u64(..600));
    let snapshot = instance.snapshot().unwrap();
    (module, limits, snapshot)
}

/// What a host sees of a snapshot that it restores and runs, unless it is refused.
fn resumed(snapshot: &[u8], module: &Module, options: &Options) -> Option<String> {
    let mut restored = Instance::restore(snapshot, module, &imports(), (), options).ok()?;
    Some(run_slice(&mut restored, 2000))
}

pub fn snapshot_bytes(rng: &mut Rng) {
    let (module, limits, snapshot) = paused_guest(rng);
    for _ in 0..20 {
        let forged = saved::sealed(&mutated(rng, saved::contents(&snapshot)));
        for engine in engines() {
            resumed(&forged, &module, &limits.options(engine));
        }
    }
}

/// The reference engine checks every access, so a check that another engine leaves out shows as a
/// difference, even where it does the host no visible harm.
pub fn snapshot_fields(rng: &mut Rng) {
    let (module, limits, snapshot) = paused_guest(rng);
    let saved = Saved::decode(&snapshot);
    assert_eq!(saved.encode(), snapshot);
    for _ in 0..20 {
        let forged = saved.forged(rng).encode();
        let expected = resumed(&forged, &module, &limits.options(EngineKind::Reference));
        for engine in fast_engines() {
            assert_eq!(resumed(&forged, &module, &limits.options(engine)), expected, "{engine:?}");
        }
    }
}

pub fn assembly(rng: &mut Rng) {
    let text = svc_bytecode::disassemble(&generate::module(rng));
    for _ in 0..5 {
        let assembled =
            svc_bytecode::assemble(&String::from_utf8_lossy(&mutated(rng, text.as_bytes())));
        if let Some(file) = assembled.ok().and_then(|module| svc_bytecode::encode(&module).ok()) {
            Module::load(file).expect("what the encoder accepts is valid");
        }
    }
}
