//! The least that a host needs to run a program. It depends on the VM alone, without the compiler.
//!
//!     cargo run --release -p svc-libc --example run -- out.bc ARG...

use std::process::ExitCode;

use svc_libc::{ENTRY_POINT, Libc};
use svm::{Error, Instance, Module, Options};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let module =
        Module::load(std::fs::read(arguments.first().ok_or("usage: run FILE.bc [ARG...]")?)?)?;
    let libc = Libc::new().arguments(&arguments).inherit_streams().inherit_clock();
    match Instance::new(&module, &svc_libc::imports(), libc, &Options::default())?
        .call(ENTRY_POINT, ())
    {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(Error::Exit(status)) => Ok(ExitCode::from(status as u8)),
        Err(other) => Err(other.into()),
    }
}
