//! What a host pays for an instance, for a call into it, and for a call out of it.

use std::hint::black_box;
use std::time::{Duration, Instant};

use svc_libc::Libc;
use svm::{Caller, EngineKind, Instance, Options};

use crate::Bench;
use crate::report::{figure, print_table};

const GUEST: &str = "#include <stdlib.h>
int host(int);
int add(int a, int b) { return a + b; }
void call_host(int times) { while (times--) host(times); }
void *touch(void) { volatile char local[64]; local[0] = 1; return calloc(1, 100); }";

const CROWD: usize = 10_000;

/// Long enough to outlast a noisy spell.
const WATCHED_FOR: Duration = Duration::from_secs(3);

/// The least time of an action over many rounds, in nanoseconds.
fn nanoseconds(repeats: u32, mut action: impl FnMut()) -> f64 {
    let began = Instant::now();
    let mut least = f64::INFINITY;
    while began.elapsed() < WATCHED_FOR {
        let start = Instant::now();
        for _ in 0..repeats {
            action();
        }
        least = least.min(start.elapsed().as_secs_f64() * 1e9 / f64::from(repeats));
    }
    least
}

fn resident_mebibytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<f64>().ok()? / 1024.0)
}

pub fn section(bench: &mut Bench) {
    let compiler = svc::Compiler::new().source("guest.c", GUEST).import("host");
    let module =
        compiler.export("add").export("call_host").export("touch").compile().unwrap().module;
    let mut imports = svc_libc::imports();
    imports.define("host", |_: &mut Caller<'_, Libc>, n: i32| Ok(n));
    let heading = [
        "",
        "new instance, µs",
        "call by name, ns",
        "by pointer, ns",
        "host closure, ns",
        "10,000 alive, MiB",
    ];
    let mut rows = vec![heading.map(String::from).to_vec()];
    for engine in
        [EngineKind::Interpreter].into_iter().chain(svm::HAS_JIT.then_some(EngineKind::Jit))
    {
        let new = || {
            Instance::new(&module, &imports, Libc::new(), &Options::default().engine(engine))
                .unwrap()
        };
        let creation =
            nanoseconds(50, || _ = black_box(new().call::<i32>("add", (1, 2)).unwrap())) / 1e3;
        let mut guest = new();
        let by_name =
            nanoseconds(10_000, || _ = black_box(guest.call::<i32>("add", (1, 2)).unwrap()));
        let add = guest.function("add").unwrap();
        let by_pointer =
            nanoseconds(10_000, || _ = black_box(guest.call::<i32>(add, (1, 2)).unwrap()));
        let host = nanoseconds(10, || guest.call("call_host", (1000,)).unwrap()) / 1000.0;
        let mut crowd: Vec<_> = (0..CROWD).map(|_| new()).collect();
        for guest in &mut crowd {
            assert_ne!(guest.call::<u64>("touch", ()).unwrap(), 0);
        }
        let resident = resident_mebibytes();
        let figures = [creation, by_name, by_pointer, host].into_iter().chain(resident).map(figure);
        rows.push([format!("{engine:?}")].into_iter().chain(figures).collect());
        bench.targets.at_most(&format!("a call from the host, {engine:?}, ns"), by_pointer, 25.0);
        bench.targets.at_most(&format!("a call to the host, {engine:?}, ns"), host, 25.0);
        if engine == EngineKind::Interpreter {
            bench.targets.at_most("a new instance, its first call and its end, µs", creation, 50.0);

            bench.targets.at_most("10,000 instances, resident MiB", resident, 2048.0);
        }
    }
    print_table("Embedding", &rows);
}
