//! Tests of the front end alone. Those that run programs are in the root package's
//! `tests/programs/language`.

mod diagnostics;
mod fuzz;
mod limits;
mod preprocessed;
mod saved_files;

use svc_front::{Compilation, Input, Options, Output, STACK_SIZE, Stage};
use svc_ir::Arch;

fn main() {
    let suites = [
        diagnostics::trials(),
        fuzz::trials(),
        limits::trials(),
        preprocessed::trials(),
        saved_files::trials(),
    ];
    svc_test_support::run_trials(suites.into_iter().flatten())
}

fn options(arch: Arch, flags: &[&str]) -> Options {
    let mut options = Options::new(arch);
    options.vm_headers = svc_libc::toolchain::header;
    for flag in flags {
        assert!(options.apply_flag(flag), "{flag}");
    }
    options
}

fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).unwrap();
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Compiles to quadruples, and verifies them.
fn compile(text: &[u8], options: &Options) -> Compilation {
    let compilation =
        svc_front::compile(Input::Memory { name: "test.c", text }, Stage::Ir, options);
    if let Some(Output::Module(module)) = &compilation.output {
        svc_ir::verify(module).unwrap();
    }
    assert_eq!(
        compilation.output.is_none(),
        compilation.diagnostics.iter().any(|it| it.is_error())
    );
    compilation
}
