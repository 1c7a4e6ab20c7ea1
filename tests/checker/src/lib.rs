//! Proves from the JIT's machine code that a guest stays in its sandbox. It shares no code with the
//! JIT: it decodes the bytes, and an abstract interpretation follows every path from every
//! place where the host can set a frame going.
//!
//! It proves that each access is to the frame, the context, the code's own constants, or a guest's
//! address that a check or a guard covers; that each indirect jump or call has a bounded target;
//! and that the stack pointer and the frame address stay on the guest's stack. It trusts the stubs
//! that all functions share, and what the engine puts in the context.
//!
//! `value` is what can be known of a word, `state` what is known at one point, `memory` judges the
//! accesses, and `flow` follows the paths. The `host` says what each instruction does.

#![cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_os = "linux")))]

mod flow;
#[cfg_attr(target_arch = "x86_64", path = "x86_64/mod.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64/mod.rs")]
mod host;
mod memory;
mod state;
mod value;

use svm::{Jit, MachineCode, Module};

/// Checks each function of a module, in each kind of code.
pub fn check_module(module: &Module) -> Result<(), String> {
    for kind in Jit::ALL {
        let functions = module.machine_code(kind).map_err(|error| error.to_string())?;
        for (number, code) in functions.iter().enumerate() {
            check(code).map_err(|fault| format!("proc {number}, {kind:?}: {fault}"))?;
        }
    }
    Ok(())
}

/// The error names an instruction that could not be shown to be safe.
pub fn check(code: &MachineCode) -> Result<(), String> {
    flow::explore(&Subject { code })
}

struct Subject<'a> {
    code: &'a MachineCode,
}

type Verdict<T = ()> = Result<T, &'static str>;

fn require(holds: bool, fault: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(fault) }
}
