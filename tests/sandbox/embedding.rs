//! Calls in both directions, and what passes with them.

use crate::{compile, engines, trap};
use std::{panic, thread};
use svm::{
    Caller, Error, FunctionPointer, Imports, Instance, Options, Signature, TrapKind, Type, Value,
};

#[test]
fn values_strings_and_globals_pass_both_ways() {
    let source = "
        long total = 5;
        void say(const char *);
        double mix(int a, long b, float c, double d) { total += a; return a + b + (c + d); }
        void shout(char *text) { for (char *c = text; *c; c++) *c -= 32; say(text); }";
    let module = compile(source, &["total", "mix", "shout"], &["say"]);
    let mut imports = Imports::new();
    imports.define("say", |caller: &mut Caller<'_, String>, text: u64| {
        let (memory, heard) = caller.memory_and_state();
        *heard += &memory.c_str(text)?.to_string_lossy();
        Ok(())
    });
    for options in engines() {
        let mut guest = Instance::new(&module, &imports, String::new(), &options).unwrap();
        let total = guest.global("total").unwrap();
        guest.memory_mut().write(total, 100i64).unwrap();
        assert_eq!(
            guest.call::<f64>("mix", (-1, 1i64 << 40, 0.5f32, 0.25)).unwrap(),
            (1i64 << 40) as f64 - 0.25
        );
        assert_eq!(guest.memory().read::<i64>(total), Ok(99));
        let arguments = [Value::I32(1), Value::I64(2), Value::F32(3.0), Value::F64(4.0)];
        assert_eq!(guest.call_dynamic("mix", &arguments).unwrap(), Some(Value::F64(10.0)));
        guest.with_bytes(b"quiet", |guest, text| guest.call::<()>("shout", (text,))).unwrap();
        assert_eq!(guest.state(), "QUIET");
    }
}

#[test]
fn signatures_and_names_are_checked() {
    let module = compile("int host(int); int f(int n) { return host(n); }", &["f"], &["host"]);
    let mut imports = Imports::new();
    let refusal = |imports: &Imports<()>| {
        Instance::new(&module, imports, (), &Options::default()).unwrap_err().to_string()
    };
    assert_eq!(refusal(&imports), "the module imports `host`, which the host does not supply");
    imports.define("host", |_: &mut Caller<'_, ()>, x: f64| Ok(x));
    assert_eq!(
        refusal(&imports),
        "`host` has the signature (f64) -> f64, but is used as (i32) -> i32"
    );
    imports.define("host", |_: &mut Caller<'_, ()>, n: i32| Ok(n));
    let mut guest = Instance::new(&module, &imports, (), &Options::default()).unwrap();
    assert!(matches!(guest.call::<i32>("f", (1i64,)), Err(Error::Signature(_))));
    assert!(matches!(guest.call::<i32>("g", (1,)), Err(Error::MissingExport(_))));
    assert!(matches!(guest.resume::<i32>(), Err(Error::Unsupported(_))));
}

#[test]
fn a_host_function_calls_back_to_a_bounded_depth() {
    let source = "
        int apply(int (*)(int), int);
        static int down(int n) { return n ? 1 + apply(down, n - 1) : 0; }
        int depth(int n) { return down(n); }";
    let module = compile(source, &["depth"], &["apply"]);
    let mut imports = Imports::new();
    imports.define("apply", |caller: &mut Caller<'_, ()>, function: FunctionPointer, n: i32| {
        caller.call::<i32>(function, (n,))
    });
    for options in engines() {
        let mut guest = Instance::new(&module, &imports, (), &options).unwrap();
        assert_eq!(trap(guest.call::<i32>("depth", (1000,))).kind(), TrapKind::CallDepth);
        assert_eq!(guest.call::<i32>("depth", (40,)).unwrap(), 40);
        guest.set_fuel(100);
        assert!(matches!(
            trap(guest.call::<i32>("depth", (40,))).kind(),
            TrapKind::PausedInCallback(_)
        ));
    }
}

#[test]
fn a_longjmp_cannot_cross_the_host() {
    let source = "#include <setjmp.h>
        static jmp_buf outer;
        void apply(void (*)(void));
        static void escape(void) { longjmp(outer, 1); }
        void run(void) { if (!setjmp(outer)) apply(escape); }";
    let module = compile(source, &["run"], &["apply"]);
    let mut imports = Imports::new();
    imports.define("apply", |caller: &mut Caller<'_, ()>, function: FunctionPointer| {
        caller.call::<()>(function, ())
    });
    for options in engines() {
        let mut guest = Instance::new(&module, &imports, (), &options).unwrap();
        assert_eq!(trap(guest.call::<()>("run", ())).kind(), TrapKind::InvalidJumpBuffer);
    }
}

#[test]
fn a_host_error_comes_back_with_a_backtrace_of_inlined_calls() {
    let source = "void fail(void);\nstatic void inner(void) {\n fail();\n}\nint outer(int n) {\n if (n) inner();\n return 7;\n}";
    let module = compile(source, &["outer"], &["fail"]);
    let mut imports = Imports::new();
    imports.define("fail", |_: &mut Caller<'_, ()>| Err::<(), _>(Error::host(std::fmt::Error)));
    for options in engines() {
        let mut guest = Instance::new(&module, &imports, (), &options).unwrap();
        let trap = trap(guest.call::<i32>("outer", (1,)));
        assert!(trap.host_error().unwrap().is::<std::fmt::Error>());
        assert_eq!(
            trap.backtrace().to_string(),
            "    in fail\n    in inner at guest.c:3 (inlined)\n    in outer at guest.c:6\n"
        );
        assert_eq!(guest.call::<i32>("outer", (0,)).unwrap(), 7);
    }
}

#[test]
fn a_host_panic_unwinds_and_leaves_the_instance_usable() {
    let source = "void host(int); long f(int n, long rounds) { host(n); volatile long i = 0; while (i < rounds) i++; return i; }";
    let module = compile(source, &["f"], &["host"]);
    let mut imports = Imports::new();
    imports.define_leaf("host", Signature { params: vec![Type::I32], result: None }, |(), call| {
        assert_eq!(call.arguments[0] as i32, 0);
        Ok(0)
    });
    for options in engines() {
        let mut guest = Instance::new(&module, &imports, (), &options).unwrap();
        assert!(
            panic::catch_unwind(panic::AssertUnwindSafe(|| guest.call::<i64>("f", (1, 0i64))))
                .is_err()
        );
        assert_eq!(guest.call::<i64>("f", (0, 400_000i64)).unwrap(), 400_000);
    }
}

#[test]
fn swapped_memories_are_refused() {
    let small = compile("int f(void) { return 1; }", &["f"], &[]);
    let large =
        compile("char big[50000000]; int f(void) { return big[49999999]; }", &["f", "big"], &[]);
    for options in engines() {
        let [mut a, mut b] = [&small, &large]
            .map(|module| Instance::new(module, &Imports::new(), (), &options).unwrap());
        std::mem::swap(a.memory_mut(), b.memory_mut());
        assert!(b.call::<i32>("f", ()).is_err());
    }
}

#[test]
fn instances_of_one_module_run_apart_on_many_threads() {
    let source = "int count; __attribute__((constructor)) static void start(void) { count = 100; } int bump(void) { return ++count; }";
    let module = compile(source, &["bump"], &[]);
    for options in engines() {
        let guests = (0..8).map(|_| Instance::new(&module, &Imports::new(), (), &options).unwrap());
        let count = |mut guest: Instance<()>| {
            thread::spawn(move || (0..1000).fold(0, |_, _| guest.call::<i32>("bump", ()).unwrap()))
        };
        let threads: Vec<_> = guests.map(count).collect();
        for thread in threads {
            assert_eq!(thread.join().unwrap(), 1100);
        }
    }
}

#[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_os = "linux"))]
#[test]
fn no_page_is_writable_and_executable() {
    let module = compile("int f(void) { return 1; }", &["f"], &[]);
    let mut guest = Instance::new(
        &module,
        &Imports::new(),
        (),
        &Options::default().engine(svm::EngineKind::Jit),
    )
    .unwrap();
    assert_eq!(guest.call::<i32>("f", ()).unwrap(), 1);
    assert!(!std::fs::read_to_string("/proc/self/maps").unwrap().contains(" rwx"));
}
