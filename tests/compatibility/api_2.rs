//! Programs against what the second release added to the API. Add to them, but change nothing.

use std::time::Duration;

use svc::libc::{ENTRY_POINT, Fault, FolderOptions, Libc};
use svc::svm::check::Kind;
use svc::svm::{Caller, EngineKind, Error, Imports, Instance, Options, Pause, Pointer, TrapKind};
use svc::{Compiler, Plugin};
use svc_test_support::scratch_folder;

type Outcome = Result<(), Box<dyn std::error::Error>>;

svc::svm::guest_struct! {
    #[derive(Debug, PartialEq)]
    struct Point { x: i32, y: f64 }
}

fn trap_kind<T>(result: Result<T, Error>) -> Option<TrapKind> {
    if let Err(Error::Trap(trap)) = result { Some(trap.kind()) } else { None }
}

#[test]
fn functions_and_globals_have_their_c_types() -> Outcome {
    let source = r#"struct point { int x; double y; };
        __attribute__((import_name("note"))) void note(struct point *);
        __attribute__((export_name("origin"))) struct point origin = {1, 2};
        __attribute__((export_name("moved"))) struct point moved(struct point *p, int by) {
            note(p);
            return (struct point){p->x + by, p->y};
        }"#;
    let module = Compiler::new().source("points.c", source).compile()?.module;
    module.check_function::<(Pointer<Point>,), ()>("note")?;
    assert_eq!(module.declarations().len(), 3);
    let mut imports = Imports::new();
    imports.define("note", |caller: &mut Caller<'_, i32>, point: Pointer<Point>| {
        *caller.state() = point.read(caller.memory())?.x;
        Ok(())
    });
    let mut guest = Instance::new(&module, &imports, 0, &Options::default())?;
    let origin = guest.typed_global::<Point>("origin")?;
    origin.write(guest.memory_mut(), &Point { x: 4, y: 0.5 })?;
    let moved = guest.typed_function::<(Pointer<Point>, i32), Point>("moved")?;
    assert_eq!(moved.call(&mut guest, (origin, 3))?, Point { x: 7, y: 0.5 });
    assert_eq!(*guest.state(), 4);

    let all = Pointer::<Point>::new(origin.address()).slice(1);
    assert_eq!((all.length(), all.start().address()), (1, origin.address()));
    assert!(all.get(1).is_none() && Pointer::<Point>::NULL.read(guest.memory()).is_err());
    all.write(guest.memory_mut(), &[Point { x: 9, y: 9.0 }])?;
    assert_eq!(all.read(guest.memory())?, [Point { x: 9, y: 9.0 }]);
    Ok(())
}

#[test]
fn a_guest_waits_for_its_host() -> Outcome {
    let source = "int now(void), later(void); int by_hand(void) { return now() + 1; }
        int awaited(void) { return later() + 1; }";
    let compiler = Compiler::new().source("waits.c", source).import("now").import("later");
    let module = compiler.export("by_hand").export("awaited").compile()?.module;
    let mut imports = Imports::new();
    imports.define("now", |caller: &mut Caller<'_, ()>| caller.suspend::<i32>());
    imports.define("later", |caller: &mut Caller<'_, ()>| {
        caller.suspend_until(async { 20 }, |_, half| Ok(2 * half))
    });
    let mut guest = Instance::new(&module, &imports, (), &Options::default())?;
    assert!(matches!(guest.call::<i32>("by_hand", ()), Err(Error::Paused(Pause::Suspended))));
    assert!(guest.is_suspended());
    guest.answer(6)?;
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    assert_eq!(runtime.block_on(guest.resume_async::<i32>())?, 7);
    assert_eq!(runtime.block_on(guest.call_async::<i32>("awaited", ()))?, 41);
    Ok(())
}

#[test]
fn a_call_times_out_or_is_cancelled() -> Outcome {
    let source = "void begun(void); void spin(void) { begun(); for (;;); }";
    let module =
        Compiler::new().source("spin.c", source).export("spin").import("begun").compile()?.module;
    let mut imports = Imports::new();
    imports.define("begun", |caller: &mut Caller<'_, bool>| {
        *caller.state() = caller.deadline().is_some();
        Ok(())
    });
    let options =
        Options::default().engine(EngineKind::fastest()).guard_pages(false).schedule_seed(1);
    let mut guest =
        Instance::new(&module, &imports, false, &options.timeout(Duration::from_millis(50)))?;
    assert_eq!(trap_kind(guest.call::<()>("spin", ())), Some(TrapKind::TimedOut));
    assert!(*guest.state());

    let mut guest = Instance::new(&module, &imports, false, &Options::default())?;
    guest.cancel_handle().cancel();
    assert_eq!(trap_kind(guest.call::<()>("spin", ())), Some(TrapKind::Cancelled));
    Ok(())
}

#[test]
fn a_program_keeps_to_its_grants_and_caps() -> Outcome {
    let source = r#"#include <stdio.h>
        int main(void) {
            printf("%c %d %d", fgetc(fopen("given", "r")), !fopen("shown/new", "w"), !fopen("shown/old", "r"));
            for (fflush(0);; fflush(0)) putchar(' ');
        }"#;
    let module = Compiler::new().source("main.c", source).compile()?.module;
    let folder = scratch_folder();
    std::fs::write(folder.path().join("old"), "")?;
    let libc =
        Libc::new().capture_output().seed(1).file("given", "x").output_limit(5).write_limit(0);
    let libc = libc
        .open_file_limit(4)
        .folder_with(folder.path(), &FolderOptions::default().read_only().named("shown"))?;
    let mut guest =
        Instance::new(&module, &svc::libc::imports_for(&module), libc, &Options::default())?;
    let Err(Error::Trap(trap)) = guest.call::<()>(ENTRY_POINT, ()) else {
        panic!("expected a trap")
    };
    assert!(matches!(trap.host_error().unwrap().downcast_ref(), Some(Fault::OutputLimit)));
    assert_eq!((trap.backtrace().thread(), trap.backtrace().other_threads().len()), (1, 0));
    assert_eq!(guest.state_mut().take_output(), b"x 1 0");
    Libc::new().inherit_randomness().inherit_descriptors()?.try_flush()?;
    Ok(())
}

#[test]
fn a_checked_module_gives_a_report() -> Outcome {
    let source = "int at(int index) {\n    int cells[2] = {1, 2};\n    return cells[index];\n}";
    let module = Compiler::new().source("at.c", source).export("at").check().compile()?.module;
    let mut guest =
        Instance::new(&module, &svc::libc::imports(), Libc::new(), &Options::default())?;
    let Err(Error::Trap(trap)) = guest.call::<i32>("at", (2,)) else { panic!("expected a trap") };
    let report = trap.report().unwrap();
    let (place, frame) = (report.location.as_ref().unwrap(), &report.backtrace[0]);
    assert_eq!(
        (trap.kind(), report.kind, report.omitted),
        (TrapKind::Checked, Kind::OutOfBounds, 0)
    );
    assert_eq!(
        (&*place.file, place.line, place.source.trim()),
        ("at.c", 3, "return cells[index];")
    );
    assert_eq!((&*frame.function, frame.location.column), ("at", place.column));
    assert_eq!((&*frame.arguments[0].value, &*frame.locals[0].name), ("2", "cells"));
    assert!(report.message.contains("cells") && !report.notes[0].message.is_empty());
    assert_eq!(report.notes[0].location.as_ref().unwrap().line, 2);
    Ok(())
}

#[test]
fn a_plugin_is_reloaded() -> Outcome {
    let version = |step: i32| {
        let source = format!("static int count; int next(void) {{ return count += {step}; }}");
        Compiler::new().source("counter.c", source).export("next")
    };
    let mut plugin =
        Plugin::new(&version(1), svc::libc::imports(), Libc::new(), &Options::default())?;
    assert_eq!(plugin.instance().call::<i32>("next", ())?, 1);
    assert!(plugin.reload(&version(10))?.is_empty());
    assert_eq!(plugin.instance().call::<i32>("next", ())?, 11);
    Ok(())
}
