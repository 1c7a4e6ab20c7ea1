//! Checked modules inside a Rust program.

use svc_libc::Libc;
use svc_test_support::{Trial, trial};
use svm::check::{Kind, Report};
use svm::{Caller, EngineKind, Error, Instance, Module, Options, TrapKind};

const PLUGIN: &str = r#"#include <stdlib.h>
#include <string.h>
int measure(const char *);
static char *kept;
void keep(const char *text) { kept = strdup(text); }
void drop(void) { free(kept); }
int letter(int at) { return kept[at]; }
int length(void) { return measure(kept); }
long churn(int rounds) {
    long sum = 0;
    for (int i = 0; i < rounds; i++) {
        int *cell = malloc(sizeof *cell);
        *cell = i;
        sum += *cell;
        free(cell);
    }
    return sum;
}
"#;

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (name, engine) in [("interp", EngineKind::Interpreter), ("fastest", EngineKind::fastest())]
    {
        let options = move || Options::default().engine(engine);
        trials.push(trial(format!("library::reports::{name}"), &[], move || reports(&options())));
        trials.push(trial(format!("library::snapshot::{name}"), &[], move || snapshot(&options())));
    }
    trials
}

fn plugin() -> Module {
    let mut compiler = svc::Compiler::new().check().source("plugin.c", PLUGIN).import("measure");
    for name in ["keep", "drop", "letter", "length", "churn"] {
        compiler = compiler.export(name);
    }
    compiler.compile().unwrap().module
}

fn imports() -> svm::Imports<Libc> {
    let mut imports = svc_libc::imports();
    imports.define("measure", |caller: &mut Caller<'_, Libc>, text: u64| {
        Ok(caller.memory().c_str(text)?.count_bytes() as i32)
    });
    imports
}

/// An instance that has been handed a string by its plain address, and has kept a copy.
fn keeper(module: &Module, options: &Options) -> Instance<Libc> {
    let mut guest = Instance::new(module, &imports(), Libc::new(), options).unwrap();
    guest.with_bytes(b"word", |guest, text| guest.call::<()>("keep", (text,))).unwrap();
    guest
}

#[track_caller]
fn report_of(outcome: Result<i32, Error>) -> Report {
    let Err(Error::Trap(trap)) = outcome else { panic!("it did not trap: {outcome:?}") };
    assert_eq!(trap.kind(), TrapKind::Checked);
    trap.report().unwrap().clone()
}

fn reports(options: &Options) {
    let mut guest = keeper(&plugin(), options);
    assert_eq!(guest.call::<i32>("length", ()).unwrap(), 4);

    let report = report_of(guest.call("letter", (5,)));
    let location = report.location.unwrap();
    assert_eq!(
        (report.kind, location.file.as_str(), location.line),
        (Kind::OutOfBounds, "plugin.c", 7)
    );
    let argument = &report.backtrace[0].arguments[0];
    assert_eq!((argument.name.as_str(), argument.value.as_str()), ("at", "5"));

    // The instance goes on after a fault, and the host's own accesses are checked too.
    assert_eq!(guest.call::<i32>("letter", (1,)).unwrap(), i32::from(b'o'));
    guest.call::<()>("drop", ()).unwrap();
    assert_eq!(report_of(guest.call("length", ())).kind, Kind::UseAfterFree);
}

/// A snapshot knows what was freed, however much has been allocated since.
fn snapshot(options: &Options) {
    let module = plugin();
    let mut guest = keeper(&module, options);
    guest.call::<()>("drop", ()).unwrap();
    assert_eq!(guest.call::<i64>("churn", (100_000,)).unwrap(), 4_999_950_000);
    let saved = guest.snapshot().unwrap();
    let mut restored =
        Instance::restore(&saved, &module, &imports(), Libc::new(), options).unwrap();
    assert_eq!(report_of(restored.call("letter", (0,))).kind, Kind::UseAfterFree);
}
