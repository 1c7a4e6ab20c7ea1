//! What the second release stored.

use std::path::PathBuf;

use serde_json::Value;
use svc_libc::Libc;
use svc_test_support::{Target, project_path, read, run};
use svm::{Caller, EngineKind, Error, Imports, Instance, Module, Options};

use crate::TOOLS;

const ENGINES: [fn() -> EngineKind; 3] =
    [|| EngineKind::Reference, || EngineKind::Interpreter, EngineKind::fastest];

svm::guest_struct! {
    #[derive(Debug, PartialEq)]
    struct Point { x: i32, y: f64 }
}

fn fixture(name: &str) -> PathBuf {
    project_path("tests/compatibility/v2").join(name)
}

fn module_and_snapshot(name: &str) -> (Module, Vec<u8>) {
    let bytes = |extension: &str| std::fs::read(fixture(name).with_extension(extension)).unwrap();
    (Module::load(bytes("bc")).unwrap(), bytes("snapshot"))
}

#[test]
fn quadruples_and_objects_build() {
    let expected = read(fixture("program.out"));
    for name in ["program.ir", "program.o", "checked.o"] {
        TOOLS.check(Target::Vm, [fixture(name)], &[], &expected);
    }
    if Target::X86_64.is_host() {
        TOOLS.check(Target::X86_64, [fixture("x86_64.ir")], &[], &expected);
    }
}

#[test]
fn a_snapshot_of_threads_resumes() {
    let (module, snapshot) = module_and_snapshot("threads");
    for engine in ENGINES {
        let (libc, options) = (Libc::new().capture_output(), Options::default().engine(engine()));
        let mut guest =
            Instance::restore(&snapshot, &module, &svc_libc::imports(), libc, &options).unwrap();
        assert_eq!(guest.backtrace().other_threads().len(), 3);
        assert!(matches!(guest.resume::<()>(), Err(Error::Exit(0))));
        assert_eq!(guest.state_mut().take_output(), read(fixture("threads.out")).as_bytes());
    }
}

#[test]
fn a_snapshot_that_waits_for_an_answer_resumes_with_its_c_types() {
    let (module, snapshot) = module_and_snapshot("plugin");
    let mut imports = Imports::new();
    imports.define("factor", |caller: &mut Caller<'_, ()>| caller.suspend::<i32>());
    for engine in ENGINES {
        let options = Options::default().engine(engine());
        let mut guest = Instance::restore(&snapshot, &module, &imports, (), &options).unwrap();
        guest.answer(4).unwrap();
        assert_eq!(guest.resume::<i32>().unwrap(), 5);
        let last = guest.typed_global::<Point>("last").unwrap();
        assert_eq!(last.read(guest.memory()).unwrap(), Point { x: 8, y: 2.0 });
    }
}

#[test]
fn a_checked_module_gives_the_same_report() {
    let stored: Value = serde_json::from_str(&read(fixture("faulty.json"))).unwrap();
    let mut command = TOOLS.svm(["run", "--message-format", "json"]);
    let printed = run(command.arg(fixture("faulty.bc"))).expect_status(134).stderr;
    assert_keeps(&stored, &serde_json::from_str(&printed).unwrap());
}

/// A report may gain fields, its messages may be worded anew, and its addresses may move.
fn assert_keeps(stored: &Value, present: &Value) {
    match stored {
        Value::Object(fields) => {
            for (name, value) in fields {
                if name == "message" || value.as_str().is_some_and(|text| text.contains("0x")) {
                    assert!(present[name].is_string());
                } else {
                    assert_keeps(value, &present[name]);
                }
            }
        }
        Value::Array(items) => {
            for (at, item) in items.iter().enumerate() {
                assert_keeps(item, &present[at]);
            }
        }
        _ => assert_eq!(stored, present),
    }
}
