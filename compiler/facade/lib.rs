//! Compiles C, inside a Rust program, to modules that the [`svm`] virtual machine runs safely.
//!
//! No C toolchain is needed: the compiler, the headers and the C library are all in this crate.
//!
//! ```
//! use svm::{Caller, Imports, Instance, Options};
//!
//! let compiled = svc::Compiler::new()
//!     .header("host.h", "int twice(int n);")
//!     .source("plugin.c", "#include \"host.h\"\nint answer(int n) { return twice(n) + 2; }")
//!     .export("answer")
//!     .import("twice")
//!     .compile()?;
//!
//! let mut imports = Imports::new();
//! imports.define("twice", |_: &mut Caller<'_, ()>, n: i32| Ok(2 * n));
//! let mut instance = Instance::new(&compiled.module, &imports, (), &Options::default())?;
//! assert_eq!(instance.call::<i32>("answer", (20,))?, 42);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod plugin;

use std::fmt;
use std::path::PathBuf;

pub use plugin::Plugin;
use svc_driver::{Build, IgnoredFlag, Input, Kind, Settings, Source};
use svc_front::MacroOption;
pub use svc_front::{Diagnostic, Location, Note, Severity};
use svc_ir::Arch;
pub use {svc_libc as libc, svm};

/// The sources of one module, and how to compile them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Compiler {
    settings: Settings,
    inputs: Vec<Input>,
    /// What was wrong with the options.
    problems: Vec<Diagnostic>,
}

/// What [`Compiler::compile`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// [`svm::Module::file`] gives the bytes of its `.bc` file.
    pub module: svm::Module,
    /// In the order of the sources.
    pub warnings: Vec<Diagnostic>,
}

/// Why there is no module. `Display` renders all the diagnostics.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error {
    /// At least one is an error.
    pub diagnostics: Vec<Diagnostic>,
}

impl Compiler {
    /// No sources, at `-O2`. Until [`Compiler::file`] or [`Compiler::include_dir`] is used,
    /// `#include` and `#embed` cannot read files, so source from a stranger sees only the C library
    /// and the [`Compiler::header`]s.
    pub fn new() -> Compiler {
        let mut settings = Settings::new(Arch::Vm);
        settings.front.file_access = false;
        Compiler { settings, inputs: Vec::new(), problems: Vec::new() }
    }

    /// Adds a C file that is in memory. `name` appears in diagnostics and backtraces.
    pub fn source(mut self, name: impl Into<String>, text: impl Into<Vec<u8>>) -> Compiler {
        self.inputs
            .push(Input::Source(Source::Memory { name: name.into(), bytes: text.into() }, Kind::C));
        self
    }

    /// Adds a file of C, of quadruples, or an object or archive for the VM. All sources may then
    /// include any file.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Compiler {
        self.settings.front.file_access = true;
        self.inputs.push(Input::file(path));
        self
    }

    /// Adds a header that is in memory.
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Compiler {
        self.settings.front.headers.push((name.into(), text.into()));
        self
    }

    /// Adds a folder to look for headers in, as `-I` does. All sources may then include any file.
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Compiler {
        self.settings.front.file_access = true;
        self.settings.front.include_dirs.push(folder.into());
        self
    }

    /// Defines a macro, as `-DNAME=VALUE` does.
    pub fn define(mut self, name: &str, value: &str) -> Compiler {
        self.settings.front.macros.push(MacroOption::Define(format!("{name}={value}")));
        self
    }

    /// Applies one option as `svc build` spells it, such as `-O0`, `-Wall` or `-std=c99`. One that
    /// is not known makes [`Compiler::compile`] fail.
    pub fn flag(mut self, flag: &str) -> Compiler {
        let mut ignored = Vec::new();
        match self.settings.apply_flag(
            flag.as_ref(),
            &mut std::iter::empty(),
            &mut self.inputs,
            &mut ignored,
        ) {
            Ok(true) => {}
            Ok(false) => ignored.push(IgnoredFlag::Unknown(flag.into())),
            Err(error) => self.problems.push(Diagnostic::error(error.to_string())),
        }
        for ignored in ignored {
            self.problems.push(match ignored {
                IgnoredFlag::Unknown(_) => Diagnostic::error(format!("unknown option `{flag}`")),
                _ => Diagnostic::warning(ignored.to_string()),
            });
        }
        self
    }

    /// Has the module stop at its first undefined behaviour, with a [report](svm::Trap::report). It
    /// then needs the C library's [imports](libc::imports). The [flags](Compiler::flag) `--check=KIND,…`
    /// and `--no-check=KIND,…` choose among the checks.
    pub fn check(mut self) -> Compiler {
        self.settings.checking.wanted.get_or_insert(svc_check::Kinds::ALL);
        self
    }

    /// Offers a function or a variable to the host. A module with an export needs no `main`.
    pub fn export(mut self, name: impl Into<String>) -> Compiler {
        self.settings.exports.push(name.into());
        self
    }

    /// Leaves a function to the host.
    pub fn import(mut self, name: impl Into<String>) -> Compiler {
        self.settings.imports.push(name.into());
        self
    }

    /// Leaves out the names and line tables that backtraces use.
    pub fn strip(mut self) -> Compiler {
        self.settings.strip = true;
        self
    }

    /// Compiles and links the sources, with what they need of the C library.
    pub fn compile(&self) -> Result<Compiled, Error> {
        let mut diagnostics = self.problems.clone();
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Error { diagnostics });
        }
        let build = Build::new(self.settings.clone());
        let bytecode = build.bytecode(&self.inputs);
        diagnostics.extend(build.take_diagnostics());
        match bytecode.map(svm::Module::load) {
            Ok(Ok(module)) => return Ok(Compiled { module, warnings: diagnostics }),
            Ok(Err(error)) => diagnostics.push(Diagnostic::error(error.to_string())),
            Err(svc_driver::Error::Diagnosed) => {}
            Err(error) => diagnostics.extend(error.to_string().lines().map(Diagnostic::error)),
        }
        Err(Error { diagnostics })
    }
}

impl Default for Compiler {
    fn default() -> Compiler {
        Compiler::new()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> = self
            .diagnostics
            .iter()
            .map(|diagnostic| diagnostic.to_string().trim_end().into())
            .collect();
        f.write_str(&rendered.join("\n"))
    }
}

impl std::error::Error for Error {}

/// Has the examples of the manual's page on embedding run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct Manual;
