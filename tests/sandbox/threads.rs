//! A guest's threads: their schedule, snapshots, limits and ends.

use crate::{compile, engines, trap, with_libc};
use std::collections::BTreeSet;
use svc_libc::Libc;
use svm::{Caller, Error, Instance, Module, Options, TrapKind};
use xxhash_rust::xxh64::xxh64;

/// The result depends on the order in which the threads take the lock.
const MIXER: &str = "#include <pthread.h>
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static unsigned long mixed;
    static _Thread_local volatile long own = 1;
    static void *mix(void *number) {
        for (int round = 0; round < 40; round++) {
            volatile long scratch[4] = {0};
            for (int i = 0; i < 60; i++) scratch[i % 4] += own++;
            pthread_mutex_lock(&lock);
            for (int i = 0; i < 40; i++) mixed = mixed * 31 + (long)number + scratch[i % 4];
            pthread_mutex_unlock(&lock);
        }
        return 0;
    }
    long run(void) {
        pthread_t threads[3];
        pthread_attr_t how;
        pthread_attr_init(&how);
        pthread_attr_setstacksize(&how, 16384);
        for (long i = 0; i < 3; i++) pthread_create(&threads[i], &how, mix, (void *)i);
        for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
        return mixed;
    }";

fn result_and_fuel(module: &Module, options: &Options) -> (i64, u64) {
    let mut guest = with_libc(module, Libc::new(), options);
    (guest.call("run", ()).unwrap(), guest.fuel_used())
}

fn restore(saved: &[u8], module: &Module, options: &Options) -> Result<Instance<Libc>, Error> {
    Instance::restore(saved, module, &svc_libc::imports(), Libc::new(), options)
}

#[test]
fn the_seed_alone_decides_the_schedule() {
    let module = compile(MIXER, &["run"], &[]);
    let mut results = BTreeSet::new();
    for seed in 0..4 {
        let expected = result_and_fuel(&module, &Options::default().schedule_seed(seed));
        for options in engines() {
            assert_eq!(
                result_and_fuel(&module, &options.schedule_seed(seed).unmetered()),
                expected
            );
        }
        results.insert(expected.0);
    }
    assert_eq!(results.len(), 4);
}

#[test]
fn pauses_and_snapshots_leave_the_schedule_as_it_is() {
    let module = compile(MIXER, &["run"], &[]);
    let expected = result_and_fuel(&module, &Options::default());
    let engines: Vec<Options> =
        engines().map(|options| options.stack_size(4096).fuel(3001)).collect();
    let mut guest = with_libc(&module, Libc::new(), &engines[0]);
    let (mut result, mut moves) = (guest.call::<i64>("run", ()), 0);
    while let Err(Error::Paused(_)) = result {
        moves += 1;
        guest =
            restore(&guest.snapshot().unwrap(), &module, &engines[moves % engines.len()]).unwrap();
        result = guest.resume();
    }
    assert!(moves > 50, "{moves}");
    assert_eq!((result.unwrap(), guest.fuel_used()), expected);
}

#[test]
fn parked_threads_follow_when_the_guard_pages_are_given_up() {
    let module = compile(MIXER, &["run"], &[]);
    let (expected, _) = result_and_fuel(&module, &Options::default());
    for options in engines() {
        let mut guest = with_libc(&module, Libc::new(), &options.fuel(60_000));
        assert!(matches!(guest.call::<i64>("run", ()), Err(Error::Paused(_))));
        assert_eq!(guest.backtrace().other_threads().len(), 3);
        // Guard pages need memory to end at the edge of a page.
        guest.memory_mut().grow(1).unwrap();
        guest.add_fuel(u64::MAX);
        assert_eq!(guest.resume::<i64>().unwrap(), expected);
    }
}

#[test]
fn forged_threads_in_a_snapshot_harm_only_the_guest() {
    const HEADER: usize = 14;
    let module = compile(MIXER, &["run"], &[]);
    let small = |options: Options| options.stack_size(4096).max_memory(1 << 20).fuel(60_000);
    let mut guest = with_libc(&module, Libc::new(), &small(Options::default()));
    assert!(matches!(guest.call::<i64>("run", ()), Err(Error::Paused(_))));
    let (saved, mut rng, mut refusals) =
        (guest.snapshot().unwrap(), fastrand::Rng::with_seed(1), 0);
    // The threads come last.
    for distance in 1..300 {
        let mut forged = saved.clone();
        forged[saved.len() - distance] = rng.u8(..128);
        let checksum = xxh64(&forged[HEADER..], 0);
        forged[HEADER - 8..HEADER].copy_from_slice(&checksum.to_le_bytes());
        let mut outcomes = BTreeSet::new();
        for options in engines() {
            match restore(&forged, &module, &small(options)) {
                Ok(mut guest) => {
                    _ = outcomes.insert(guest.resume::<i64>().map_err(|error| error.to_string()));
                }
                Err(_) => refusals += 1,
            }
        }
        assert!(outcomes.len() <= 1, "the engines differ at {distance}: {outcomes:?}");
    }
    assert!(refusals > 30, "{refusals}");
}

const WORKER: &str = "#include <pthread.h>
    #include <semaphore.h>
    int host(void);
    static sem_t asked, answered;
    static int question;
    static void *serve(void *unused) {
        for (;;) sem_wait(&asked), question = 100 / question, sem_post(&answered);
    }
    int start(void) { pthread_t thread; return pthread_create(&thread, 0, serve, 0); }
    int ask(int number) { question = number, sem_post(&asked), sem_wait(&answered); return question; }
    int by_way_of_host(void) { return host(); }
    static void *overflow(void *depth) { volatile char room[1000]; room[0] = 1; return overflow((void *)room), depth; }
    int dig(void) { pthread_t thread; pthread_create(&thread, 0, overflow, 0); return pthread_join(thread, 0); }
    int flood(void) { int count = 0; while (start() == 0) count++; return count; }";

fn worker(options: &Options) -> Instance<Libc> {
    let module = compile(WORKER, &["start", "ask", "by_way_of_host", "dig", "flood"], &["host"]);
    let mut imports = svc_libc::imports();
    imports.define("host", |caller: &mut Caller<'_, Libc>| caller.call::<i32>("ask", (1,)));
    Instance::new(&module, &imports, Libc::new(), options).unwrap()
}

#[test]
fn threads_outlive_a_call_that_returns_but_not_one_that_fails() {
    for options in engines() {
        let mut guest = worker(&options);
        guest.call::<i32>("start", ()).unwrap();
        assert_eq!([5, 4].map(|number| guest.call::<i32>("ask", (number,)).unwrap()), [20, 25]);
        let failure = trap(guest.call::<i32>("ask", (0,)));
        assert_eq!((failure.kind(), failure.backtrace().thread()), (TrapKind::DivisionByZero, 2));
        guest.call::<i32>("start", ()).unwrap();
        assert_eq!(guest.call::<i32>("ask", (1,)).unwrap(), 100);
        let message = trap(guest.call::<i32>("by_way_of_host", ())).to_string();
        assert_eq!(message, "a thread cannot wait in a callback from the host");
        assert_eq!(trap(guest.call::<i32>("ask", (1,))).kind(), TrapKind::Deadlock);
    }
}

#[test]
fn the_number_of_threads_and_each_stack_are_capped() {
    for options in engines() {
        let mut guest = worker(&options.max_memory(4 << 30));
        assert_eq!(trap(guest.call::<i32>("dig", ())).kind(), TrapKind::StackOverflow);
        assert_eq!(guest.call::<i32>("flood", ()).unwrap(), 1023);
    }
}

#[test]
fn a_stack_outside_writable_memory_is_refused() {
    let source = "unsigned __svm_thread_start(void (*)(void *), void *, unsigned long, unsigned long);
        static void idle(void *unused) {}
        int start(unsigned long stack, unsigned long size) { return __svm_thread_start(idle, 0, stack, size); }";
    let mut guest = with_libc(&compile(source, &["start"], &[]), Libc::new(), &Options::default());
    let end = guest.memory().size();
    for (stack, size) in [(0, 8192), (end - 4096, 8192), (end - 4096, u64::MAX), (u64::MAX, 1)] {
        let message = trap(guest.call::<i32>("start", (stack, size))).to_string();
        assert!(message.contains("outside the guest's writable memory"), "{message}");
    }
    assert_eq!(guest.call::<i32>("start", (end - 4096, 4096u64)).unwrap(), 2);
}
