//! The JIT's code against the kernel's limit on mappings. The test is alone in its process, whose
//! mappings it counts and then uses up. `SVM_MODULES=N` keeps that many modules alive.
#![cfg(guard_pages)]

use memmap2::MmapOptions;
use std::{env, fs, thread};
use svm::{EngineKind, Error, Imports, Instance, Module, Options};

const THREADS: u64 = 4;

fn mappings() -> String {
    fs::read_to_string("/proc/self/maps").unwrap()
}

fn module(answer: u64) -> Module {
    let text = format!(
        "export main
        proc answer() -> i64\n ldc.i64 {answer}\n retv\n end
        proc main() -> i64\n call answer\n retv\n end"
    );
    Module::load(svc_bytecode::encode(&svc_bytecode::assemble(&text).unwrap()).unwrap()).unwrap()
}

fn instance(module: &Module) -> Result<Instance<()>, Error> {
    let options = Options::default().engine(EngineKind::Jit).stack_size(16);
    Instance::new(module, &Imports::new(), (), &options)
}

/// Keeps every other module, so that the code of the dropped ones leaves gaps. Each thread runs
/// its code while the others add theirs to the same mapping.
fn compile_and_run(count: u64) -> Vec<Instance<()>> {
    let mut kept = Vec::new();
    for answer in 0..2 * count {
        let mut guest = instance(&module(answer)).unwrap();
        assert_eq!(guest.call::<u64>("main", ()).unwrap(), answer);
        if answer % 2 == 0 {
            kept.push(guest);
        }
    }
    for (index, guest) in kept.iter_mut().enumerate() {
        assert_eq!(guest.call::<u64>("main", ()).unwrap(), 2 * index as u64);
    }
    kept
}

fn many_modules_share_few_mappings() {
    let count: u64 = env::var("SVM_MODULES").map_or(4000, |count| count.parse().unwrap());
    let threads: Vec<_> =
        (0..THREADS).map(|_| thread::spawn(move || compile_and_run(count / THREADS))).collect();
    let guests: Vec<_> = threads.into_iter().map(|thread| thread.join().unwrap()).collect();
    let listing = mappings();
    let executable = listing.lines().filter(|line| line.contains(" r-x")).count();
    println!("{count} modules: {} mappings, {executable} of code", listing.lines().count());
    assert!(executable < 100, "{executable} mappings hold code");
    assert!(!listing.contains(" rwx"));
    drop(guests);
}

fn a_refused_mapping_names_the_limit() {
    let limit = fs::read_to_string("/proc/sys/vm/max_map_count").unwrap();
    let limit: usize = limit.trim().parse().unwrap();
    if limit > 1 << 21 {
        return println!("Skipping the refusal: this kernel allows {limit} mappings.");
    }
    let many_procs: String = (0..40_000).map(|n| format!("proc f{n}()\n ret\n end\n")).collect();
    let file = svc_bytecode::encode(&svc_bytecode::assemble(&many_procs).unwrap()).unwrap();
    let large = Module::load(file).unwrap();
    let mut guest = instance(&large).unwrap();
    let mut hoard = Vec::with_capacity(limit + 1);
    // Anonymous neighbours would count as one, but mappings of one file's first page never do.
    let any_file = fs::File::open(env::current_exe().unwrap()).unwrap();
    while let Ok(mapping) = MmapOptions::new().len(1).map_raw_read_only(&any_file) {
        hoard.push(mapping);
    }
    let errors = [guest.translate_all().err(), instance(&large).err()];
    drop(hoard);
    for error in errors {
        let message = error.expect("there was no mapping left").to_string();
        assert!(message.contains(&format!("{limit} mappings (vm.max_map_count)")), "{message}");
    }
    guest.translate_all().unwrap();
}

#[test]
fn code_is_packed_into_few_mappings() {
    many_modules_share_few_mappings();
    a_refused_mapping_names_the_limit();
}
