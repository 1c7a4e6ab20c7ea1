//! Runs a guest for a while and saves it to a file. Each later run, a new process, goes on from
//! there.
//!
//!     cargo run --release --example snapshot -- primes.snapshot

use std::fs;
use svc_libc::{ENTRY_POINT, Libc};
use svm::{Error, Instance, Options};

const PRIMES: &str = r#"
#include <stdio.h>

int main(void) {
    for (int n = 2, found = 0; found < 5000; n++) {
        int divisor = 2;
        while (divisor * divisor <= n && n % divisor) divisor++;
        if (divisor * divisor > n && ++found % 500 == 0) printf("prime %d is %d\n", found, n);
    }
}
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: snapshot FILE")?;
    let module = svc::Compiler::new().source("primes.c", PRIMES).compile()?.module;
    let (imports, libc, options) =
        (svc_libc::imports(), Libc::new().inherit_streams(), Options::default().fuel(6_000_000));

    let mut guest = match fs::exists(&path)? {
        true => Instance::restore(&fs::read(&path)?, &module, &imports, libc, &options)?,
        false => Instance::new(&module, &imports, libc, &options)?,
    };
    let result = if guest.is_paused() { guest.resume::<()>() } else { guest.call(ENTRY_POINT, ()) };
    guest.state_mut().flush();
    match result {
        Err(Error::Paused(_)) => {
            fs::write(&path, guest.snapshot()?)?;
            println!("saved; run this again to go on");
        }
        Ok(()) | Err(Error::Exit(_)) => println!("finished; delete the file to start over"),
        Err(other) => return Err(other.into()),
    }
    Ok(())
}
