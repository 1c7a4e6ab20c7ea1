//! The WebAssembly engines that svm is measured against, and the modules that they run.

use std::path::{Path, PathBuf};
use std::process::Command;

use svc_test_support::{Workload, is_installed, project_path, read, run};
use xxhash_rust::xxh64::xxh64;

use crate::contestants::Compiler;
use crate::measure::command;

/// A workload as a WebAssembly module. It is built only if its command or our own sources are new.
pub fn wasm_module(workload: &Workload, folder: &Path) -> PathBuf {
    let build = |output: &Path| {
        let mut clang = Compiler::Wasm.command(workload, output);
        // Without this, clang would not see a small program whole, as svc does.
        clang.args(workload.package.is_none().then_some("-flto"));
        clang
    };
    let driver = read(workload.files().last().expect("the driver comes last"));
    let common = read(project_path("tests/workloads/drivers/common.h"));
    let key = xxh64(format!("{:?}{driver}{common}", build(folder)).as_bytes(), 0);
    let module = folder.join(format!("{}-{key:016x}.wasm", workload.name));
    if !module.exists() {
        run(&mut build(&module)).success();
    }
    module
}

/// Builds the host for Silverfir, and gives its path.
pub fn silverfir(folder: &Path) -> PathBuf {
    eprintln!("building Silverfir...");
    let target = folder.join("silverfir");
    let mut cargo = command([env!("CARGO"), "build", "--release", "--locked", "--target-dir"]);
    run(cargo.arg(&target).current_dir(project_path("tests/benchmark/peers/silverfir"))).success();
    target.join("release/silverfir")
}

/// Whether wasmtime is installed. If not, it says so.
pub fn has_wasmtime() -> bool {
    let is_there = is_installed("python3")
        && run(&mut command(["python3", "-c", "import wasmtime"])).status == Some(0);
    if !is_there {
        println!("Skipping wasmtime: `pip install wasmtime` provides it.");
    }
    is_there
}

/// The command that runs a module on wasmtime, and ends its messages with the seconds of the run.
pub fn wasmtime() -> Command {
    // A launcher script in Python's place would hide it from callgrind.
    let python = run(&mut command(["python3", "-c", "import sys; print(sys.executable)"]));
    let mut command = Command::new(python.success().trim());
    command.arg(project_path("tests/benchmark/peers/run_wasmtime.py"));
    command
}
