//! Damages files. Whatever is accepted must run without harm to the host, though it may now depend
//! on unspecified bits and so differ between engines.

use crate::generate;
use crate::observe::{Limits, fast_engines, imports, run_slice};
use fastrand::Rng;
use svm::{EngineKind, Instance, Module};
use xxhash_rust::xxh64::xxh64;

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
        for engine in engines() {
            if let Ok(mut instance) =
                Instance::new(&module, &imports(), (), &Limits::random(rng).options(engine))
            {
                [500, 2000].into_iter().for_each(|fuel| drop(run_slice(&mut instance, fuel)));
                instance.snapshot().unwrap();
            }
        }
    }
}

pub fn snapshot(rng: &mut Rng) {
    /// The magic number and the version, which the checksum of the rest follows.
    const HEADER: usize = 6;
    let module = Module::load(svc_bytecode::encode(&generate::module(rng)).unwrap()).unwrap();
    let (limits, imports) = (Limits::random(rng), imports());
    let mut instance =
        Instance::new(&module, &imports, (), &limits.options(EngineKind::Interpreter)).unwrap();
    run_slice(&mut instance, rng.u64(..600));
    let saved = instance.snapshot().unwrap();
    for _ in 0..20 {
        let body = mutated(rng, &saved[HEADER + 8..]);
        let forged = [&saved[..HEADER], &xxh64(&body, 0).to_le_bytes(), &body].concat();
        for engine in engines() {
            if let Ok(mut restored) =
                Instance::restore(&forged, &module, &imports, (), &limits.options(engine))
            {
                run_slice(&mut restored, 2000);
            }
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
