//! The C library of the svm virtual machine: hosted ISO C17, and the part of POSIX that suits one process.
//!
//! The heavy leaves (the heap, `printf`, `strtod`, math, files) are host functions in safe Rust,
//! which [`imports`] offers to a guest. The rest is C source that the compiler links into the
//! program. A [`Libc`] is the state of one instance, with whatever its host has granted it.
//!
//! ```no_run
//! use svc_libc::Libc;
//! use svm::{Error, Instance, Module, Options};
//!
//! let module = Module::load(std::fs::read("out.bc")?)?;
//! let libc = Libc::new().arguments(["hello", "world"]).capture_output();
//! let mut instance = Instance::new(&module, &svc_libc::imports(), libc, &Options::default())?;
//! assert!(matches!(instance.call::<()>(svc_libc::ENTRY_POINT, ()), Err(Error::Exit(0))));
//! let output = instance.state_mut().take_output();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The source
//!
//! `table` lists the host functions and turns them into imports. Each one gets a `guest::Guest`,
//! which joins the guest's memory, its `state` and the fuel of the call. They are grouped by
//! header: `heap`, `strings`, `numbers`, `math`, `calendar`, `unicode`, `process`, `chance`,
//! `threads`, and `stdio`, whose streams rest on the descriptors in `files` and on
//! `standard_streams`. Only `grants` says what the guest may reach, and `deadline` keeps it from
//! waiting too long.
//! `checked` has the functions that only a module built with `--check` calls.
//! `sources` embeds the headers in `include/` and the C half in `c/` for the compiler.

#![no_std]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod calendar;
mod chance;
mod checked;
#[cfg(feature = "std")]
mod deadline;
mod errno;
mod files;
mod grants;
mod guest;
mod heap;
mod math;
mod numbers;
mod process;
mod sources;
mod standard_streams;
mod state;
mod stdio;
mod strings;
mod table;
mod threads;
mod unicode;

#[cfg(feature = "std")]
pub use grants::FolderOptions;
pub use guest::Fault;
pub use state::Libc;
pub use table::{imports, imports_for};

/// What svc's own compiler and linker need to know of the library. It is not part of the API.
#[doc(hidden)]
pub mod toolchain {
    pub use crate::process::SignalAction;
    pub use crate::sources::{Source, header, header_names, source_of, sources};
    pub use crate::table::{host_signature, is_variadic, outward_functions};
}

/// The export at which a program starts. It ends with [`svm::Error::Exit`].
pub const ENTRY_POINT: &str = "_start";
