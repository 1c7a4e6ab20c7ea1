//! Programs against the API of the first release. Add to them, but change nothing: users' programs
//! cannot change.

use std::time::Duration;

use svc::libc::{ENTRY_POINT, Fault, Libc};
use svc::svm::{
    Caller, EngineKind, Error, FunctionPointer, HostState, Imports, Instance, LeafCall, Memory,
    Module,
};
use svc::svm::{Options, Pause, Signature, TrapKind, Type, Value};
use svc::{Compiled, Compiler, Severity};
use svc_test_support::scratch_folder;

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
fn diagnostics_are_values() -> Outcome {
    let faulty = Compiler::new().source("bad.c", "int x;\nlong x;").export("x");
    let failure: svc::Error = faulty.compile().unwrap_err();
    let [error] = &failure.diagnostics[..] else { panic!("{failure}") };
    let place = error.location.as_ref().unwrap();
    assert!(
        error.is_error()
            && error.message.contains("'x'")
            && failure.to_string().contains("bad.c:2:6")
    );
    assert_eq!((&*place.file, place.line, place.column), ("bad.c", 2, 6));
    assert_eq!(&place.excerpt[place.highlight.clone()], "x");
    assert_eq!(error.notes[0].location.as_ref().unwrap().line, 1);

    let sloppy = Compiler::default()
        .source("sloppy.c", "void f(void) { int idle; }")
        .export("f")
        .flag("-Wall");
    let Compiled { warnings, .. } = sloppy.compile()?;
    assert_eq!(
        (warnings[0].severity, warnings[0].flag),
        (Severity::Warning, Some("unused-variable"))
    );
    assert!(
        sloppy.flag("--no-such-flag").compile().unwrap_err().to_string().contains("--no-such-flag")
    );
    Ok(())
}

#[test]
fn source_reads_files_only_when_allowed() -> Outcome {
    let folder = scratch_folder();
    let secret = folder.path().join("secret.h");
    std::fs::write(&secret, "42")?;
    for directive in ["include", "embed"] {
        let source = format!("int x[] = {{\n#{directive} {secret:?}\n}};");
        let compiler = Compiler::new().source("curious.c", source).export("x");
        assert!(compiler.compile().is_err());
        compiler.include_dir(folder.path()).compile()?;
    }
    let file = folder.path().join("main.c");
    std::fs::write(&file, "int main(void) { return\n#include \"secret.h\"\n+ MORE; }")?;
    let module = Compiler::new().file(file).define("MORE", "1").strip().compile()?.module;
    let mut guest =
        Instance::new(&module, &svc::libc::imports(), Libc::new(), &Options::default())?;
    assert!(matches!(guest.call::<()>(ENTRY_POINT, ()), Err(Error::Exit(43))));
    Ok(())
}

const PLUGIN: &str = r#"#include "host.h"
    int total;
    static int square(int n) { return n * n; }
    int work(int n) { return total = apply(square, n) + negate(1) + first("A"); }
    int divide(int a, int b) { return a / b; }
    long count(long n) { for (volatile long i = 0; i < n; i++) total++; return total; }"#;

/// How often the guest has called `apply`.
struct Tally(u8);

impl HostState for Tally {
    fn save(&self) -> Result<Vec<u8>, Error> {
        Ok(vec![self.0])
    }

    fn restore(&mut self, saved: &[u8], _: &Memory) -> Result<(), Error> {
        self.0 = *saved.first().ok_or(Error::Snapshot("no tally".into()))?;
        Ok(())
    }
}

fn plugin() -> Result<(Module, Imports<Tally>), svc::Error> {
    let compiler = Compiler::new()
        .header("host.h", "int apply(int (*)(int), int), negate(int), first(const char *);")
        .source("plugin.c", PLUGIN);
    let compiler =
        ["total", "work", "divide", "count"].into_iter().fold(compiler, Compiler::export);
    let compiler = ["apply", "negate", "first"].into_iter().fold(compiler, Compiler::import);
    let taking = |param| Signature { params: vec![param], result: Some(Type::I32) };
    let mut imports = Imports::new();
    imports
        .define("apply", |caller: &mut Caller<'_, Tally>, function: FunctionPointer, n: i32| {
            caller.state().0 += 1;
            caller.charge(10);
            caller.call::<i32>(function, (n,))
        })
        .define_dynamic("negate", taking(Type::I32), |_, arguments| match arguments {
            [Value::I32(n)] => Ok(Some(Value::I32(-n))),
            _ => Err(Error::host("not an int")),
        })
        .define_leaf("first", taking(Type::I64), |_, call: &mut LeafCall<'_>| {
            Ok(call.memory.c_str(call.arguments[0])?.to_bytes()[0].into())
        });
    Ok((compiler.compile()?.module, imports))
}

#[test]
fn a_host_calls_a_plugin() -> Outcome {
    let (module, imports) = plugin()?;
    let module = Module::load(module.file())?;
    assert_eq!((module.imports().count(), module.exports().count()), (3, 4));
    let options = Options::default().max_memory(1 << 20).stack_size(1 << 16).max_call_depth(100);
    let mut guest =
        Instance::new(&module, &imports, Tally(0), &options.engine(EngineKind::Interpreter))?;
    assert_eq!(guest.call::<i32>("work", (6,))?, 100);
    assert_eq!(guest.memory().read::<i32>(guest.global("total")?)?, 100);
    let divide = guest.function("divide")?;
    assert_eq!(guest.call_dynamic(divide, &[Value::I32(7), Value::I32(2)])?, Some(Value::I32(3)));
    assert_eq!(
        guest
            .with_bytes(b"lent", |guest, address| Ok(guest.memory().bytes(address, 4)?.to_vec()))?,
        b"lent"
    );

    let Err(Error::Trap(trap)) = guest.call::<i32>(divide, (1, 0)) else {
        panic!("expected a trap")
    };
    let frame = &trap.backtrace().frames()[0];
    assert_eq!(trap.kind(), TrapKind::DivisionByZero);
    assert_eq!((&*frame.function, &frame.location), ("divide", &Some(("plugin.c".into(), 5))));
    assert_eq!(guest.into_state().0, 1);
    Ok(())
}

#[test]
fn a_guest_pauses_and_moves() -> Outcome {
    let (module, imports) = plugin()?;
    let mut guest = Instance::new(&module, &imports, Tally(9), &Options::default().fuel(100))?;
    assert!(matches!(guest.call::<i64>("count", (1000i64,)), Err(Error::Paused(Pause::OutOfFuel))));
    assert!(guest.is_paused() && guest.fuel() == 0 && guest.fuel_used() >= 100);

    let mut moved = Instance::restore(
        &guest.snapshot()?,
        &module,
        &imports,
        Tally(0),
        &Options::default().fuel(0),
    )?;
    moved.add_fuel(1_000_000);
    moved.interrupt_handle().interrupt();
    assert!(matches!(moved.resume::<i64>(), Err(Error::Paused(Pause::Interrupted))));
    assert_eq!((moved.resume::<i64>()?, moved.state().0), (1000, 9));
    Ok(())
}

#[test]
fn a_program_gets_its_grants() -> Outcome {
    let source = r#"#include <stdio.h>
        #include <stdlib.h>
        #include <time.h>
        int main(int argc, char **argv) {
            printf("%s %s %c %ld", argv[1], getenv("KEY"), getchar(), (long)time(0));
            fputs("aside", stderr);
            free(argv[1] + 1);
        }"#;
    let module = Compiler::new().source("main.c", source).compile()?.module;
    let libc =
        Libc::new().arguments(["main", "word"]).env("KEY", "value").input("x").capture_output();
    let libc = libc.clock(|| Duration::from_secs(7));
    let mut guest = Instance::new(&module, &svc::libc::imports(), libc, &Options::default())?;
    let Err(Error::Trap(trap)) = guest.call::<()>(ENTRY_POINT, ()) else {
        panic!("expected a trap")
    };
    assert!(matches!(trap.host_error().unwrap().downcast_ref(), Some(Fault::InvalidFree(_))));

    let (memory, libc) = guest.memory_and_state();
    let block = libc.allocate(memory, 16).unwrap();
    libc.free(block)?;
    libc.flush();
    assert_eq!(
        (libc.take_output(), libc.take_errors()),
        (b"word value x 7".into(), b"aside".into())
    );
    Ok(())
}
