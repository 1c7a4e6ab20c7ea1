//! Calls host functions directly. `SVM_FUZZ_SECONDS=N` runs each fuzzer for that long, from
//! `SVM_FUZZ_SEED`.

use fastrand::Rng;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use std::{env, panic};
use svc_bytecode::{Export, ExportKind, Import};
use svc_libc::{Fault, Libc};
use svm::{Error, HostState, Imports, Instance, Module, Options, Type, Value};

const DATA: u64 = 8192;
const DATA_SIZE: u64 = 4096;

/// A module that exports every host function of the library.
fn library() -> (Module, Imports<Libc>) {
    let (imports, mut module) = (svc_libc::imports(), svc_bytecode::Module::default());
    module.layout.writable_start = DATA as u32;
    module.layout.static_end = (DATA + DATA_SIZE) as u32;
    for (number, (name, signature)) in (0..).zip(imports.iter()) {
        module.imports.push(Import { name: name.into(), signature: signature.clone() });
        module.exports.push(Export { name: name.into(), kind: ExportKind::Function(number) });
    }
    (Module::load(svc_bytecode::encode(&module).unwrap()).unwrap(), imports)
}

fn options() -> Options {
    Options::default().stack_size(4096).max_memory(4 << 20)
}

fn fuzz(default_cases: u64, case: fn(&mut Rng, &Module, &Imports<Libc>)) {
    let setting = |name| env::var(name).ok().map(|value| value.parse::<u64>().expect("a number"));
    let first = setting("SVM_FUZZ_SEED").unwrap_or(0);
    let (module, imports) = library();
    let deadline =
        setting("SVM_FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let mut cases = 0;
    while deadline.map_or(cases < default_cases, |end| Instant::now() < end) {
        let seed = first + cases;
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| {
            case(&mut Rng::with_seed(seed), &module, &imports);
        }));
        assert!(outcome.is_ok(), "seed {seed}");
        cases += 1;
    }
    println!("{cases} cases");
}

fn text(rng: &mut Rng) -> Vec<u8> {
    let pieces = "% % % % %s %d %n %ls %c %lc %a %#.*g %*.*f %[^ ] %5$ %hh %ll l L . - + 0 1 9 99999 4294967296 0x 1e p-1074 \
                  nan( ) inf r w a+ / .. /dev/null %Y %V %G %s %Z %z %^ é \u{10ffff} \n";
    let pieces: Vec<_> = pieces.split(' ').collect();
    let text: String = (0..rng.usize(..8)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
    match rng.u8(..8) {
        0 => text.chars().chain(['\0']).flat_map(|c| u32::from(c).to_le_bytes()).collect(),
        1 => (0..rng.usize(..60)).map(|_| rng.u8(..)).collect(),
        _ => text.bytes().chain([0]).collect(),
    }
}

fn wild_word(rng: &mut Rng, known: &[u64], memory_size: u64) -> u64 {
    let edges = [0, 4096, DATA, memory_size, 1 << 31, 1 << 32, 1 << 63, f64::INFINITY.to_bits()];
    match rng.u8(..10) {
        0..3 => rng.u64(..8),
        3 => edges[rng.usize(..edges.len())].wrapping_add_signed(rng.i64(-9..9)),
        4 => rng.u64(..) >> rng.u8(..64),
        _ => known[rng.usize(..known.len())],
    }
}

fn call_wildly(
    rng: &mut Rng,
    guest: &mut Instance<Libc>,
    imports: &Imports<Libc>,
    known: &mut Vec<u64>,
) {
    let functions: Vec<_> = imports.iter().collect();
    for _ in 0..300 {
        let (name, signature) = functions[rng.usize(..functions.len())];
        if signature.params.contains(&Type::F32) && rng.u8(..4) > 0 {
            continue;
        }
        let size = guest.memory().size();
        let arguments: Vec<_> = signature
            .params
            .iter()
            .map(|&ty| Value::from_bits(ty, wild_word(rng, known, size)))
            .collect();
        match guest.call_dynamic(name, &arguments) {
            Ok(Some(Value::I64(result))) => known.push(result as u64),
            Ok(_) | Err(Error::Trap(_) | Error::Exit(_)) => {}
            Err(other) => panic!("{name}{arguments:?} gave {other}"),
        }
    }
}

#[test]
fn wild_arguments_harm_only_the_guest() {
    fuzz(300, |rng, module, imports| {
        let libc = Libc::new()
            .arguments(["a"])
            .env("B", "c")
            .input(text(rng))
            .capture_output()
            .buffer_limit(1 << 16);
        let mut guest =
            Instance::new(module, imports, libc.clock(|| Duration::from_secs(9)), &options())
                .unwrap();
        let mut known: Vec<u64> = (DATA..DATA + DATA_SIZE).step_by(256).collect();
        for &address in &known {
            let cells = (0..16)
                .flat_map(|_| wild_word(rng, &known, DATA + DATA_SIZE).to_le_bytes())
                .collect();
            guest
                .memory_mut()
                .write_bytes(address, &if rng.u8(..4) == 0 { cells } else { text(rng) })
                .unwrap();
        }
        call_wildly(rng, &mut guest, imports, &mut known);
        // Whatever damage gets past the checks must leave a library that still works.
        let mut saved = guest.state().save().unwrap();
        let mut restored = Libc::new();
        restored.restore(&saved, guest.memory()).unwrap();
        assert_eq!(restored.save().unwrap(), saved);
        let at = rng.usize(..saved.len());
        saved[at] = rng.u8(..);
        if restored.restore(&saved, guest.memory()).is_ok() {
            for &address in &known {
                _ = restored.free(address);
            }
            for size in [1, 9000, 90_000] {
                restored.allocate(guest.memory_mut(), size);
            }
            *guest.state_mut() = restored;
            call_wildly(rng, &mut guest, imports, &mut known);
        }
    });
}

#[test]
fn heap_blocks_are_aligned_apart_and_keep_their_contents() {
    fuzz(20, |rng, module, imports| {
        let mut guest = Instance::new(module, imports, Libc::new(), &options()).unwrap();
        let mut live = BTreeMap::<u64, Vec<u8>>::new();
        for step in 0..2000 {
            if step == 1000 {
                guest = Instance::restore(
                    &guest.snapshot().unwrap(),
                    module,
                    imports,
                    Libc::new(),
                    &options(),
                )
                .unwrap();
            }
            let (size, alignment) = (1 + (rng.u64(..1 << 17) >> rng.u8(..17)), 16 << rng.u8(..12));
            let victim = live.keys().nth(rng.usize(..=live.len())).copied().filter(|_| rng.bool());
            let old = victim.map(|address| (address, live.remove(&address).unwrap()));
            if let Some((address, bytes)) = &old {
                assert_eq!(guest.memory().bytes(*address, bytes.len() as u64).unwrap(), bytes);
            }
            let (address, alignment, expected) = match (old, rng.u8(..3)) {
                (Some((address, _)), 0 | 1) => {
                    guest.call::<()>("free", (address,)).unwrap();
                    let Err(Error::Trap(trap)) = guest.call::<()>("free", (address,)) else {
                        panic!("freed twice")
                    };
                    assert_eq!(
                        trap.host_error().unwrap().downcast_ref(),
                        Some(&Fault::InvalidFree(address))
                    );
                    continue;
                }
                (Some((address, bytes)), _) => (guest.call("realloc", (address, size)), 16, bytes),
                (None, 0) => (guest.call("malloc", (size,)), 16, vec![]),
                (None, 1) => (guest.call("calloc", (size, 1u64)), 16, vec![0; size as usize]),
                (None, _) => (guest.call("aligned_alloc", (alignment, size)), alignment, vec![]),
            };
            let address @ 1u64.. = address.unwrap() else { continue };
            assert_eq!(address % alignment, 0);
            assert!(
                live.range(..address + size)
                    .next_back()
                    .is_none_or(|(other, bytes)| other + bytes.len() as u64 <= address)
            );
            let block = guest.memory_mut().bytes_mut(address, size).unwrap();
            assert!(block.iter().zip(expected).all(|(&byte, expected)| byte == expected));
            block.fill(rng.u8(1..));
            live.insert(address, block.into());
        }
    });
}
