//! Shares one thread fairly among several guests, one of which never ends.
//!
//!     cargo run --release --example scheduler

use std::collections::VecDeque;
use svm::{Error, Imports, Instance, Options};

const COLLATZ: &str = "
long longest_chain(long limit) {
    long best = 0;
    for (long start = 1; start != limit; start++) {
        long steps = 0;
        for (long n = start; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) steps++;
        if (steps > best) best = steps;
    }
    return best;
}";

const SLICE: u64 = 100_000;
const BUDGET: u64 = 50_000_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let module =
        svc::Compiler::new().source("collatz.c", COLLATZ).export("longest_chain").compile()?.module;
    let mut ready = VecDeque::new();
    for limit in [-1i64, 10_000, 100, 1_000] {
        ready.push_back(Instance::new(&module, &Imports::new(), limit, &Options::default())?);
    }
    while let Some(mut guest) = ready.pop_front() {
        let limit = *guest.state();
        guest.set_fuel(SLICE);
        match if guest.is_paused() {
            guest.resume::<i64>()
        } else {
            guest.call("longest_chain", (limit,))
        } {
            Ok(steps) => println!("below {limit}: {steps} steps"),
            Err(Error::Paused(_)) if guest.fuel_used() < BUDGET => ready.push_back(guest),
            Err(error) => println!("below {limit}: given up, {error}"),
        }
    }
    Ok(())
}
