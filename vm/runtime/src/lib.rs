//! A virtual machine that runs C safely inside a Rust program.
//!
//! Load a [`Module`] once, make any number of independent [`Instance`]s of it, and call their
//! exports. A guest can reach nothing but its own [`Memory`] and the [`Imports`] that it is given.
//!
//! ```
//! # let file = svc_bytecode::encode(&svc_bytecode::assemble("
//! #     import twice(i32) -> i32
//! #     export answer
//! #     proc answer(i32 0) -> i32
//! #         lod.i32 0
//! #         call twice
//! #         retv
//! #     end").unwrap()).unwrap();
//! use svm::{Caller, Imports, Instance, Module, Options};
//!
//! let module = Module::load(file)?;
//! let mut imports = Imports::new();
//! imports.define("twice", |_: &mut Caller<'_, ()>, n: i32| Ok(2 * n));
//! let mut instance = Instance::new(&module, &imports, (), &Options::default().fuel(1_000))?;
//! assert_eq!(instance.call::<i32>("answer", (21,))?, 42);
//! # Ok::<(), svm::Error>(())
//! ```

// How the files fit together:
//
// - `module` is a verified file, and `instance` one running copy of it, made with `options` and the
//   host's `imports`.
// - `machine` is the state that every engine shares: the `memory`, which lies in a `region`, the
//   stack, the fuel and the `functions`.
// - `caller` drives a call. It runs the `engine`, and serves the host calls and long jumps
//   (`jump_buffer`) that the engine stops for.
// - `engine` holds the three engines; `docs/engine.md` describes them. With `region`, they are the
//   only unsafe code.
// - `threads` has the call stacks that are not running, and decides whose turn it is.
// - `watch` ends a call at its deadline or when it is cancelled, and `suspension` lets it wait for
//   its host.
// - `typed` has structs, pointers and functions with their Rust types, which `interface` compares
//   with the module's C types.
// - `checked` follows the pointers of a module that was built with `--check`, and has its traps
//   explained.
// - `snapshot` saves and restores an instance. `value`, `error` and `backtrace` are what passes
//   between a host and its guest.

#![no_std]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod backtrace;
mod caller;
mod checked;
mod engine;
mod error;
mod functions;
mod imports;
mod instance;
mod interface;
mod jump_buffer;
mod machine;
mod memory;
mod module;
mod options;
mod region;
mod snapshot;
mod suspension;
mod threads;
mod typed;
mod value;
mod watch;

pub use backtrace::{Backtrace, BacktraceFrame};
pub use caller::Caller;
pub use engine::Step;
#[cfg(jit)]
#[doc(hidden)]
pub use engine::{Jit, MachineCode};
pub use error::{Error, LoadError, Pause, SignatureMismatch, Trap, TrapKind};
pub use imports::{HostFunction, Imports, LeafCall};
pub use instance::{Instance, InterruptHandle};
#[doc(hidden)]
pub use interface::{Field, Shape};
pub use memory::Memory;
pub use module::Module;
pub use options::{EngineKind, Options};
pub use snapshot::HostState;
#[doc(hidden)]
pub use snapshot::Moment;
pub use svc_bytecode::{Signature, Type};
pub use typed::{Function, GuestType, Parameters, Pointer, Returned, Slice};
pub use value::{Arguments, Callee, FunctionPointer, GuestResult, GuestValue, Value};
pub use watch::CancelHandle;

/// What [`Trap::report`] says of a module that was built with `--check`.
pub mod check {
    pub use svc_check::{Frame, Kind, Location, Note, Report, Variable};
}

/// Whether this build's interpreter jumps from handler to handler. Otherwise it runs them in a
/// loop, which is slower; an optimized build for x86-64 or AArch64 is threaded.
#[doc(hidden)]
pub const THREADED: bool = cfg!(threaded);

/// Whether this build has [`EngineKind::Jit`].
pub const HAS_JIT: bool = cfg!(jit);
