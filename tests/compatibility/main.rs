//! What a release stored or offered keeps working.
//!
//! The files in `v1/` and `v2/` were written by those releases and are never regenerated. When a format
//! changes, its new version gets a folder of its own, and these tests go on passing.

mod api;
mod api_2;
mod version_2;

use std::path::PathBuf;
use std::time::Duration;

use svc_libc::Libc;
use svc_test_support::{Target, Tools, project_path, read, run, run_with, scratch_folder, tools};
use svm::{EngineKind, Error, Instance, Module, Options};

const TOOLS: Tools = tools!();

fn fixture(name: &str) -> PathBuf {
    project_path("tests/compatibility/v1").join(name)
}

fn expected() -> String {
    read(fixture("program.out"))
}

fn load(name: &str) -> Module {
    Module::load(std::fs::read(fixture(name)).unwrap()).unwrap()
}

#[test]
fn bytecode_runs() {
    for mut command in TOOLS.runners(Target::Vm, &fixture("program.bc")) {
        assert_eq!(run(&mut command).success(), expected());
    }
}

#[test]
fn objects_and_quadruples_build() {
    for name in ["program.o", "program.ir"] {
        TOOLS.check(Target::Vm, [fixture(name)], &[], &expected());
    }
}

#[test]
fn u_code_assembles() {
    let folder = scratch_folder();
    let program = folder.path().join("program.bc");
    run(TOOLS.svm(["asm", "-o"]).arg(&program).arg(fixture("program.uc"))).success();
    assert_eq!(run(TOOLS.svm(["run"]).arg(&program)).success(), expected());
}

#[test]
fn a_snapshot_resumes() {
    let (module, snapshot) =
        (load("program.bc"), std::fs::read(fixture("program.snapshot")).unwrap());
    let jit = svm::HAS_JIT.then_some(EngineKind::Jit);
    for engine in [EngineKind::Reference, EngineKind::Interpreter].into_iter().chain(jit) {
        let (libc, options) = (Libc::new().capture_output(), Options::default().engine(engine));
        let mut guest =
            Instance::restore(&snapshot, &module, &svc_libc::imports(), libc, &options).unwrap();
        assert!(matches!(guest.resume::<()>(), Err(Error::Exit(0))));
        assert_eq!(guest.state_mut().take_output(), expected().as_bytes());
    }
}

/// `library.c` says what these hold.
#[test]
fn snapshots_of_the_c_library_in_varied_states_resume() {
    let (module, imports) = (load("library.bc"), svc_libc::imports());
    let restore = |snapshot: &[u8]| {
        let libc = Libc::new().capture_output();
        Instance::restore(snapshot, &module, &imports, libc, &Options::default()).unwrap()
    };
    for stage in 1..=3 {
        let guest = restore(&std::fs::read(fixture(&format!("library-{stage}.snapshot"))).unwrap());
        let saved_again = restore(&guest.snapshot().unwrap());
        for mut guest in [guest, saved_again] {
            assert!(matches!(guest.resume::<()>(), Err(Error::Exit(0))));
            let output = String::from_utf8(guest.state_mut().take_output()).unwrap();
            assert_eq!(output, read(fixture("library.out")), "stage {stage}");
        }
    }
}

#[test]
fn an_object_built_with_the_first_headers_works_with_this_c_library() {
    let folder = scratch_folder();
    let program = folder.path().join("program");
    TOOLS.build(Target::Vm, [fixture("library.o")], &program).success();
    for mut command in TOOLS.runners(Target::Vm, &program) {
        let finished = run_with(&mut command, b"12 words\n", Duration::from_secs(600));
        assert_eq!(finished.success(), read(fixture("library.out")));
    }
}

/// A stored program may import any of them.
#[test]
fn every_host_call_keeps_its_signature() {
    let imports = svc_libc::imports::<Libc>();
    let offered: Vec<String> =
        imports.iter().map(|(name, signature)| format!("{name}{signature}")).collect();
    for promised in read(fixture("host-calls.txt")).lines() {
        assert!(offered.iter().any(|call| call == promised), "{promised} is gone");
    }
}
