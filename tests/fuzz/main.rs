//! Coverage-guided fuzzers, for libFuzzer. `run.sh` builds and runs them.
//!
//! Whatever the input, nothing may panic or hang, and what one stage accepts the next must too.

#![no_main]

use std::sync::LazyLock;

use svc_driver::{Build, Error, Input, Kind, Settings, Source};
use svc_ir::Arch;
use svc_libc::{ENTRY_POINT, Libc};
use svc_opt::Level;
use svm::{EngineKind, Instance, Module, Options};
use xxhash_rust::xxh64::xxh64;

const ARCHES: [Arch; 4] = [Arch::Vm, Arch::X86_64, Arch::Aarch64, Arch::Riscv64];

static FUZZER: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("SVC_FUZZER").as_deref() {
        Ok("c") => |bytes| compile(bytes, Kind::C),
        Ok("quadruples") => |bytes| compile(bytes, Kind::Quadruples),
        Ok("objects") => |bytes| compile(bytes, Kind::Linkable),
        Ok("bytecode") => bytecode,
        Ok("ucode") => ucode,
        Ok("snapshots") => snapshot,
        _ => panic!("SVC_FUZZER names no fuzzer"),
    });

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| FUZZER(bytes));

/// Takes the input through the whole compiler. Its length chooses the target and the level.
fn compile(bytes: &[u8], kind: Kind) {
    let inputs =
        [Input::Source(Source::Memory { name: "input".into(), bytes: bytes.to_vec() }, kind)];
    let usual = if kind == Kind::Linkable { Arch::Vm } else { ARCHES[bytes.len() % 4] };
    let mut settings = Settings::new(svc_driver::target_named_by(&inputs).unwrap_or(usual));
    settings.level = Some([Level::O0, Level::O2, Level::O3][bytes.len() % 3]);
    (settings.check, settings.front.file_access) = (true, false);
    let build = Build::new(settings);
    if let Err(error @ Error::Internal { .. }) =
        svc_driver::on_compiler_threads(|| build.assembly(&inputs))
    {
        panic!("{error}");
    }
    for diagnostic in build.take_diagnostics() {
        assert!(!diagnostic.render(false).is_empty());
    }
}

fn options(bytes: &[u8]) -> Options {
    let engines = [EngineKind::Reference, EngineKind::Interpreter, EngineKind::fastest()];
    Options::default().engine(engines[bytes.len() % 3]).fuel(20_000).max_memory(32 << 20)
}

/// With a seed, a sleep takes no time.
fn library() -> Libc {
    Libc::new().seed(1).capture_output()
}

fn bytecode(file: &[u8]) {
    if let Ok(decoded) = svc_bytecode::decode(file) {
        svc_bytecode::disassemble(&decoded);
    }
    let Ok(module) = Module::load(file.to_vec()) else { return };
    module.declarations();
    if let Ok(mut guest) =
        Instance::new(&module, &svc_libc::imports_for(&module), library(), &options(file))
    {
        describe(guest.call(ENTRY_POINT, ()));
    }
}

/// A trap's text reads the module's tables and, in checked mode, the guest's memory.
fn describe(outcome: Result<(), svm::Error>) {
    if let Err(error) = outcome {
        assert!(!error.to_string().is_empty());
    }
}

fn ucode(text: &[u8]) {
    let assembled = svc_bytecode::assemble(&String::from_utf8_lossy(text));
    if let Some(file) = assembled.ok().and_then(|module| svc_bytecode::encode(&module).ok()) {
        Module::load(file).expect("what the encoder accepts is valid");
    }
}

/// The checksum is put right, since no mutation would guess it.
fn snapshot(bytes: &[u8]) {
    const FILES: [&[u8]; 3] = [
        include_bytes!("../compatibility/v1/program.bc"),
        include_bytes!("../compatibility/v1/library.bc"),
        include_bytes!("../compatibility/v2/threads.bc"),
    ];
    static MODULES: LazyLock<[Module; 3]> =
        LazyLock::new(|| FILES.map(|file| Module::load(file.to_vec()).expect("a fixture loads")));
    let (Some(header), Some(contents)) = (bytes.get(..6), bytes.get(14..)) else { return };
    let sealed = [header, &xxh64(contents, 0).to_le_bytes(), contents].concat();
    for module in MODULES.iter() {
        let imports = svc_libc::imports_for(module);
        if let Ok(mut guest) =
            Instance::restore(&sealed, module, &imports, library(), &options(bytes))
        {
            describe(guest.resume());
        }
    }
}
