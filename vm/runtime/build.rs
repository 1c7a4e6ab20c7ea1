//! Decides whether the interpreter's handlers may end in a call of the next one.
//!
//! Stable Rust does not promise to compile such a call to a jump. It does so on the hosts listed
//! here when optimizing without debug assertions; anywhere else the handlers run in a loop.

use std::env;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(threaded)");
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=SVM_DISPATCH");
    let setting = |name| env::var(name).unwrap_or_default();
    let known_host = matches!(&*setting("CARGO_CFG_TARGET_ARCH"), "x86_64" | "aarch64");
    let optimized = matches!(&*setting("OPT_LEVEL"), "2" | "3");
    let instrumented = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some() || env::var_os("CARGO_CFG_MIRI").is_some();
    let flags = setting("CARGO_ENCODED_RUSTFLAGS").replace('_', "-");
    let overridden = ["opt-level", "debug-assertions", "instrument", "sanitizer", "profile-generate", "passes="]
        .iter()
        .any(|flag| flags.contains(flag));
    if known_host && optimized && !instrumented && !overridden && setting("SVM_DISPATCH") != "loop" {
        println!("cargo::rustc-cfg=threaded");
    }
}
