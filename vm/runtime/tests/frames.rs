//! What the engines assume about a frame must hold however the frame came to them. The table in
//! `spec/threat-model.md` lists those facts.

#[path = "fuzz/saved.rs"]
#[expect(dead_code, reason = "only the fuzzer forges at random")]
mod saved;

use saved::{Progress, Saved};
use std::panic::{self, AssertUnwindSafe};
use svm::{
    Caller, EngineKind, Error, Imports, Instance, Module, Options, Pause, Signature, TrapKind,
};

const WILD: u64 = 1 << 60;

/// Each way to pause between two instructions of `main`, in U-code.
const PAUSES: [&str; 7] = [
    "call spin",
    "ldf spin\n calli ()",
    "ldf spin_ignoring_result\n calli ()",
    "call costly",
    "call costly_leaf",
    "call empty_but_costly",
    "ldc.i32 5000\n str.i32 2\n again:\n lod.i32 2\n ldc.i32 1\n sub.i32\n dup\n str.i32 2\n tjp again",
];

fn engines() -> impl Iterator<Item = Options> {
    let kinds = [EngineKind::Reference, EngineKind::Interpreter, EngineKind::Jit];
    let available = kinds.into_iter().filter(|&kind| kind != EngineKind::Jit || svm::HAS_JIT);
    available.map(|kind| Options::default().engine(kind).stack_size(4096))
}

fn load(text: &str) -> Module {
    Module::load(svc_bytecode::encode(&svc_bytecode::assemble(text).unwrap()).unwrap()).unwrap()
}

fn imports() -> Imports<()> {
    let mut imports = Imports::new();
    imports.define("costly", |caller: &mut Caller<'_, ()>| {
        caller.charge(5000);
        Ok(())
    });
    imports.define_leaf("costly_leaf", Signature { params: vec![], result: None }, |_, call| {
        call.fuel = 5000;
        Ok(0)
    });
    imports
}

/// A module whose `main` has this code, and starts with the address of 42 in local 0.
fn guest(code: &str) -> Module {
    let spin = "ldc.i32 5000\n str.i32 0\n again:\n lod.i32 0\n ldc.i32 1\n sub.i32\n dup\n \
                str.i32 0\n tjp again";
    load(&format!(
        r#"import costly()
        import costly_leaf()
        export main
        var cell "\x2a\0\0\0\0\0\0\0"
        var buffer 32
        proc spin()
            {spin}
            ret
        end
        proc spin_ignoring_result() -> i32
            {spin}
            ldc.i32 0
            retv
        end
        proc empty_but_costly() ints 50000
            ret
        end
        proc main() -> i64 frame 16
            ldc.i64 cell
            str.i64 0
            {code}
            retv
        end"#
    ))
}

fn paused(module: &Module) -> Saved {
    let options = Options::default().stack_size(4096).fuel(1000);
    let mut instance = Instance::new(module, &imports(), (), &options).unwrap();
    assert!(matches!(instance.call::<u64>("main", ()), Err(Error::Paused(Pause::OutOfFuel))));
    Saved::decode(&instance.snapshot().unwrap())
}

/// The locals and the frame address of `main`.
fn main_frame(saved: &mut Saved) -> (&mut Vec<u64>, &mut u64) {
    match &mut saved.paused.as_mut().unwrap().frames[0].progress {
        Progress::At { locals, frame_address, .. } => (locals, frame_address),
        Progress::Entry { .. } => panic!("`main` has not started"),
    }
}

#[track_caller]
fn assert_resumes_to(saved: &Saved, module: &Module, expected: Result<u64, TrapKind>) {
    for options in engines() {
        let mut instance =
            Instance::restore(&saved.encode(), module, &imports(), (), &options).unwrap();
        let outcome = match instance.resume::<u64>() {
            Ok(value) => Ok(value),
            Err(Error::Trap(trap)) => Err(trap.kind()),
            Err(other) => panic!("{other}"),
        };
        assert_eq!(outcome, expected, "{options:?}");
    }
}

#[test]
fn a_pointer_is_checked_again_after_every_kind_of_pause() {
    let read = "lod.i64 0\n ldi.i64";
    let write = "lod.i64 0\n ldc.i64 42\n sti.i64\n ldc.i64 42";
    let cases = [
        (read, WILD, TrapKind::WildRead(WILD)),
        (read, 8, TrapKind::NullRead(8)),
        (write, WILD, TrapKind::WildWrite(WILD)),
        (write, 8, TrapKind::NullWrite(8)),
    ];
    for pause in PAUSES {
        for (access, pointer, trap) in cases {
            let module = guest(&format!("{access}\n pop\n {pause}\n {access}"));
            let mut saved = paused(&module);
            assert_resumes_to(&saved, &module, Ok(42));
            main_frame(&mut saved).0[0] = pointer;
            assert_resumes_to(&saved, &module, Err(trap));
        }
    }
}

#[test]
fn a_pointer_is_checked_again_after_a_longjmp() {
    let module = guest(&format!(
        "lod.i64 0\n ldi.i64\n pop\n ldc.i64 buffer\n setjmp\n lod.i64 0\n ldi.i64\n pop\n pop
        ldc.i64 {WILD}\n str.i64 0\n call spin\n ldc.i64 buffer\n ldc.i32 1\n longjmp
        never:\n ldc.i64 0"
    ));
    assert_resumes_to(&paused(&module), &module, Err(TrapKind::WildRead(WILD)));
}

#[test]
fn the_upper_half_of_a_32_bit_local_is_ignored() {
    let uses = [
        "lod.i64 0\n lod.i32 1\n ixa.u32 8\n ldi.i64",
        "lod.i64 0\n lod.i32 1\n ixa.s32 8\n ldi.i64",
        "lod.i64 0\n lod.i32 1\n cvtu.i32.i64\n add.i64\n ldi.i64",
        "lod.i32 1\n xjp zero else other\n other:\n trap\n zero:\n ldc.i64 42",
    ];
    for pause in PAUSES {
        for code in uses {
            let module = guest(&format!("ldc.i32 0\n str.i32 1\n {pause}\n {code}"));
            let mut saved = paused(&module);
            main_frame(&mut saved).0[1] = WILD;
            assert_resumes_to(&saved, &module, Ok(42));
        }
    }
}

#[test]
fn no_copy_of_a_local_outlives_a_pause() {
    for pause in PAUSES {
        let module = guest(&format!(
            "ldc.f64 1\n str.f64 0\n {pause}\n lod.f64 0\n cvt.f64.i64\n lod.i64 0\n add.i64"
        ));
        let mut saved = paused(&module);
        let locals = main_frame(&mut saved).0;
        locals[0] = 500;
        *locals.last_mut().unwrap() = 7f64.to_bits();
        assert_resumes_to(&saved, &module, Ok(507));
    }
}

#[test]
fn a_frame_or_a_stack_pointer_off_the_stack_is_refused() {
    let module = guest("call spin\n lda 8\n ldi.i64");
    let saved = paused(&module);
    let [limit, top, _] = saved.stack;
    let places: [fn(&mut Saved) -> &mut u64; 3] = [
        |saved| main_frame(saved).1,
        |saved| &mut saved.stack[2],
        |saved| &mut saved.paused.as_mut().unwrap().stack_pointer,
    ];
    let mut forgeries = Vec::new();
    for place in places {
        for address in [0, limit - 1, top + 1, WILD, u64::MAX - 8] {
            let mut forged = saved.clone();
            *place(&mut forged) = address;
            forgeries.push(forged);
        }
    }
    for stack in [[0, top, top], [limit, WILD, top]] {
        let mut forged = saved.clone();
        forged.stack = stack;
        forgeries.push(forged);
    }
    let mut overhanging = saved.clone();
    *main_frame(&mut overhanging).1 = top - 8;
    forgeries.push(overhanging);
    for forged in forgeries {
        for options in engines() {
            let restored = Instance::restore(&forged.encode(), &module, &imports(), (), &options);
            assert!(matches!(restored, Err(Error::Snapshot(_))));
        }
    }
}

#[test]
fn an_instance_never_gets_the_stack_pointer_of_another() {
    let module = guest("lda 8\n ldc.i64 42\n sti.i64\n lda 8\n ldi.i64");
    for options in engines() {
        let small = Instance::new(&module, &imports(), (), &options).unwrap();
        let mut instance =
            Instance::new(&module, &imports(), (), &options.stack_size(512 << 20)).unwrap();
        instance.with_bytes(b"", |lender, _| Ok(std::mem::replace(lender, small))).unwrap();
        assert_eq!(instance.call::<u64>("main", ()).unwrap(), 42);
    }
}

#[test]
fn a_caught_panic_leaves_no_frame_of_its_callback_behind() {
    for panicking in ["general", "leaf"] {
        let module = load(&format!(
            "import shield() -> i64\n import {panicking}()\n export main\n export inner
            proc inner() -> i64 frame 1024\n call {panicking}\n ldc.i64 1\n retv\n end
            proc main() -> i64\n call shield\n ldc.i64 2\n add.i64\n retv\n end"
        ));
        let mut imports = Imports::new();
        imports.define("general", |_: &mut Caller<'_, ()>| -> Result<(), Error> {
            panic::resume_unwind(Box::new(()))
        });
        imports.define_leaf("leaf", Signature { params: vec![], result: None }, |_, _| {
            panic::resume_unwind(Box::new(()))
        });
        imports.define("shield", |caller: &mut Caller<'_, ()>| {
            for _ in 0..100 {
                let callback = AssertUnwindSafe(|| caller.call::<u64>("inner", ()));
                assert!(panic::catch_unwind(callback).is_err());
            }
            Ok(40u64)
        });
        for options in engines() {
            let mut instance = Instance::new(&module, &imports, (), &options).unwrap();
            assert_eq!(instance.call::<u64>("main", ()).unwrap(), 42);
        }
    }
}

#[test]
fn linking_keeps_a_paused_call_and_refuses_a_module_that_does_not_fit() {
    let module =
        guest("lod.i64 0\n ldi.i64\n pop\n call spin\n ldf spin\n calli ()\n lod.i64 0\n ldi.i64");
    let procs: String = (0..100).map(|n| format!("proc f{n}()\n ret\n end\n")).collect();
    for options in engines() {
        let mut instance = Instance::new(&module, &imports(), (), &options.fuel(1000)).unwrap();
        assert!(matches!(instance.call::<u64>("main", ()), Err(Error::Paused(_))));
        let first = instance.function_count();
        for layout in [[4096, 1 << 30, first], [8192, 8192, first], [4096, 4096, first - 1]] {
            let [writable_start, static_end, first] = layout;
            let misfit = load(&format!("layout {writable_start} {static_end} {first}\n{procs}"));
            assert!(matches!(instance.link(&misfit, &imports()), Err(Error::Unsupported(_))));
        }
        instance.link(&load(&format!("layout 4096 4096 {first}\n{procs}")), &imports()).unwrap();
        instance.set_fuel(1_000_000);
        assert_eq!(instance.resume::<u64>().unwrap(), 42);
    }
}
