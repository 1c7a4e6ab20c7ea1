//! Configures the interpreter, and generates its table of handlers.
//!
//! Stable Rust does not promise to compile a handler's call of the next one to a jump. It does so
//! on the hosts listed here when optimizing without debug assertions; anywhere else the handlers
//! run in a loop. `SVM_DISPATCH=loop` asks for that anywhere.

mod catalogue;
#[path = "../src/engine/threaded/form.rs"]
mod form;

use std::{env, fs, io, path::Path};

const CATALOGUE: &str = "src/engine/threaded/catalogue.txt";

fn main() -> io::Result<()> {
    println!("cargo::rustc-check-cfg=cfg(threaded, jit, guard_pages)");
    println!("cargo::rerun-if-changed={CATALOGUE}");
    println!("cargo::rerun-if-env-changed=SVM_DISPATCH");
    if has_tail_calls() && setting("SVM_DISPATCH") != "loop" {
        println!("cargo::rustc-cfg=threaded");
    }
    configure_jit();
    write_handler_table()
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn is_optimized() -> bool {
    matches!(&*setting("OPT_LEVEL"), "2" | "3")
}

/// Whether this build compiles a handler's call of the next one to a jump.
fn has_tail_calls() -> bool {
    let known_host = matches!(&*setting("CARGO_CFG_TARGET_ARCH"), "x86_64" | "aarch64");
    let instrumented = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some()
        || env::var_os("CARGO_CFG_MIRI").is_some();
    let flags = setting("CARGO_ENCODED_RUSTFLAGS").replace('_', "-");
    let overridden =
        ["opt-level", "debug-assertions", "instrument", "sanitizer", "profile-generate", "passes="]
            .iter()
            .any(|flag| flags.contains(flag));
    known_host && is_optimized() && !instrumented && !overridden
}

fn configure_jit() {
    let is_linux = setting("CARGO_CFG_TARGET_OS") == "linux";
    let has_jit = match &*setting("CARGO_CFG_TARGET_ARCH") {
        "x86_64" => true,
        "aarch64" => is_linux,
        _ => false,
    };
    if env::var_os("CARGO_FEATURE_JIT").is_some() && has_jit {
        println!("cargo::rustc-cfg=jit");
        if is_linux {
            println!("cargo::rustc-cfg=guard_pages");
        }
    }
}

fn write_handler_table() -> io::Result<()> {
    let text = fs::read_to_string(CATALOGUE)?;
    let wanted = if is_optimized() {
        &text
    } else {
        text.split(catalogue::OPTIMIZED_ONLY).next().unwrap_or_default()
    };
    fs::write(Path::new(&setting("OUT_DIR")).join("handlers.rs"), catalogue::handler_table(wanted))
}
