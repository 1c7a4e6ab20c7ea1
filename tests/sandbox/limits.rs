//! Fuel, interrupts, memory and call depth.

use crate::{compile, engines, trap, with_libc};
use std::thread;
use svc_libc::Libc;
use svm::{Error, Pause, TrapKind};

const GUEST: &str = "#include <stdlib.h>
    #include <string.h>
    volatile int stop;
    char text[100000];
    int spin(void) { while (!stop) {} return 3; }
    long work(int n) { memset(text, 'x', n); long sum = 0; for (int i = 0; i < 50; i++) sum += strlen(text + i); return sum; }
    int nest(int n) { volatile int after = 1; return n ? nest(n - 1) ^ after * n / 3 : 0; }
    void *take(size_t size) { return malloc(size); }";

fn module() -> svm::Module {
    compile(GUEST, &["stop", "spin", "work", "nest", "take"], &[])
}

#[test]
fn fuel_is_the_same_in_every_engine_however_it_is_sliced_and_covers_host_calls() {
    let module = module();
    let used = |options: &svm::Options, length: i32, slice| {
        let mut guest = with_libc(&module, Libc::new(), &options.clone().fuel(slice));
        let mut result = guest.call::<i64>("work", (length,));
        while let Err(Error::Paused(Pause::OutOfFuel)) = result {
            guest.add_fuel(slice);
            result = guest.resume();
        }
        assert_eq!(result.unwrap(), 50 * i64::from(length) - 1225);
        guest.fuel_used()
    };
    let [short, long] =
        [100, 90_000].map(|length| used(&engines().next().unwrap(), length, u64::MAX));
    assert!(long > 100 * short, "{short} {long}");
    for options in engines() {
        assert_eq!([u64::MAX, 1000, 7].map(|slice| used(&options, 90_000, slice)), [long; 3]);
    }
}

#[test]
fn an_interrupt_from_another_thread_pauses_an_endless_loop() {
    let module = module();
    for options in engines() {
        let mut guest = with_libc(&module, Libc::new(), &options);
        let handle = guest.interrupt_handle();
        thread::spawn(move || {
            thread::sleep(std::time::Duration::from_millis(20));
            handle.interrupt();
        });
        assert!(matches!(guest.call::<i32>("spin", ()), Err(Error::Paused(Pause::Interrupted))));
        assert_eq!(guest.backtrace().frames()[0].function, "spin");
        let stop = guest.global("stop").unwrap();
        guest.memory_mut().write(stop, 1).unwrap();
        assert_eq!(guest.resume::<i32>().unwrap(), 3);
    }
}

#[test]
fn memory_and_call_depth_are_capped() {
    let module = module();
    for options in engines() {
        let mut guest =
            with_libc(&module, Libc::new(), &options.max_memory(4 << 20).max_call_depth(100));
        assert_eq!(guest.call::<u64>("take", (4u64 << 20,)).unwrap(), 0);
        assert_ne!(guest.call::<u64>("take", (1u64 << 20,)).unwrap(), 0);
        assert_eq!(trap(guest.call::<i32>("nest", (10_000,))).kind(), TrapKind::CallDepth);
        guest.call::<i32>("nest", (90,)).unwrap();
    }
}
