//! Calls that wait for their host, run out of time or are cancelled.

use crate::{compile, engines, trap, with_libc};
use std::io::Write;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use svc_libc::Libc;
use svm::{Caller, Error, Imports, Instance, Module, Options, Pause, TrapKind};

const ASKER: &str = "int ask(int), again(void);
    int sum(void) { int first = ask(1); return 100 * first + ask(2); }
    int nested(void) { return again(); }
    long count(long limit) { volatile long done = 0; while (done < limit) done++; return done; }";

fn asker() -> Module {
    compile(ASKER, &["sum", "nested", "count"], &["ask", "again"])
}

fn imports(ask: fn(&mut Caller<'_, ()>, i32) -> Result<i32, Error>) -> Imports<()> {
    let mut imports = Imports::new();
    imports.define("ask", ask);
    imports.define("again", |caller: &mut Caller<'_, ()>| caller.call::<i32>("sum", ()));
    imports
}

/// The output of a future, and how often it was not ready.
fn finish<T>(future: impl Future<Output = T> + Send) -> (T, u32) {
    let (mut future, mut pauses) = (pin!(future), 0);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(output) => return (output, pauses),
            Poll::Pending => pauses += 1,
        }
    }
}

#[test]
fn a_suspended_guest_takes_its_answer_later_even_from_a_snapshot() {
    let (module, imports) = (asker(), imports(|caller, _| caller.suspend()));
    for options in engines() {
        let mut guest = Instance::new(&module, &imports, (), &options).unwrap();
        assert!(guest.answer(1).is_err());
        assert!(matches!(guest.call::<i32>("sum", ()), Err(Error::Paused(Pause::Suspended))));
        assert!(matches!(guest.resume::<i32>(), Err(Error::Unsupported(_))));
        assert!(guest.answer(1.5).is_err());
        guest.answer(3).unwrap();
        assert!(matches!(guest.resume::<i32>(), Err(Error::Paused(Pause::Suspended))));
        let saved = guest.snapshot().unwrap();
        let mut restored = Instance::restore(&saved, &module, &imports, (), &options).unwrap();
        assert!(restored.is_suspended());
        restored.answer(4).unwrap();
        assert_eq!(restored.resume::<i32>().unwrap(), 304);

        // A new call drops the one that waits.
        assert_eq!(guest.call::<i64>("count", (5i64,)).unwrap(), 5);
        let kind = trap(guest.call::<i32>("nested", ())).kind();
        assert_eq!(kind, TrapKind::PausedInCallback(Pause::Suspended));
    }
}

#[test]
fn a_call_as_a_future_awaits_its_host_and_yields_on_fuel() {
    let module = asker();
    let doubling = imports(|caller, n| caller.suspend_until(async move { 2 * n }, |_, n| Ok(n)));
    let failing =
        imports(|caller, _| caller.suspend_until(async {}, |_, ()| Err(Error::host("no"))));
    for options in engines() {
        let mut guest = Instance::new(&module, &doubling, (), &options).unwrap();
        assert_eq!(finish(guest.call_async::<i32>("sum", ())).0.unwrap(), 204);
        let (count, pauses) = finish(guest.call_async::<i64>("count", (600_000i64,)));
        assert_eq!((count.unwrap(), u64::from(pauses)), (600_000, guest.fuel_used() >> 21));
        assert!(pauses > 0);
        guest.set_fuel(1000);
        let (result, _) = finish(guest.call_async::<i64>("count", (600_000i64,)));
        assert!(matches!(result, Err(Error::Paused(Pause::OutOfFuel))));

        let mut guest = Instance::new(&module, &failing, (), &options).unwrap();
        let failure = trap(finish(guest.call_async::<i32>("sum", ())).0);
        assert_eq!(failure.to_string(), "no");
        assert!(failure.backtrace().frames().iter().any(|frame| frame.function == "sum"));
        assert!(matches!(guest.call::<i32>("sum", ()), Err(Error::Paused(Pause::Suspended))));
        assert!(guest.snapshot().unwrap_err().to_string().contains("waits for a future"));
    }
}

#[test]
fn a_cancel_handle_reaches_only_its_own_call() {
    for options in engines() {
        let mut guest = Instance::new(&asker(), &imports(|_, n| Ok(n)), (), &options).unwrap();
        let late = guest.cancel_handle();
        guest.call::<i64>("count", (5i64,)).unwrap();
        late.cancel();
        assert_eq!(guest.call::<i32>("sum", ()).unwrap(), 102);
        let handle = guest.cancel_handle();
        std::thread::spawn(move || handle.cancel());
        assert_eq!(trap(guest.call::<i64>("count", (i64::MAX,))).kind(), TrapKind::Cancelled);
        assert_eq!(guest.call::<i32>("sum", ()).unwrap(), 102);
    }
}

/// Each of these calls would otherwise never end.
#[test]
fn a_timeout_holds_while_a_guest_computes_sleeps_or_reads() {
    let source = "#include <stdio.h>
        #include <unistd.h>
        int spin(void) { for (volatile int i = 0;; i = !i) {} }
        int doze(void) { return sleep(1000000); }
        int next(void) { return getchar(); }";
    let module = compile(source, &["spin", "doze", "next"], &[]);
    for options in engines() {
        let (reader, mut writer) = std::io::pipe().unwrap();
        let libc = Libc::new().inherit_clock().stdin(reader);
        let mut guest = with_libc(&module, libc, &options.timeout(Duration::from_millis(20)));
        for name in ["spin", "doze", "next"] {
            assert_eq!(trap(guest.call::<i32>(name, ())).kind(), TrapKind::TimedOut);
        }
        // What arrives too late is not lost.
        writer.write_all(b"x").unwrap();
        let mut reads = std::iter::repeat_with(|| guest.call::<i32>("next", ()).ok());
        assert_eq!(reads.find_map(|byte| byte), Some(b'x'.into()));
    }
    let slow = imports(|_, n| {
        std::thread::sleep(Duration::from_millis(30));
        Ok(n)
    });
    let options = Options::default().timeout(Duration::from_millis(20));
    let mut guest = Instance::new(&asker(), &slow, (), &options).unwrap();
    assert_eq!(trap(guest.call::<i32>("sum", ())).kind(), TrapKind::TimedOut);
}
