//! The driver of svc: it takes inputs through the front end, the linker, the optimizer and a
//! target.
//!
//! This crate is internal to svc and may change in any release. The command lines and the `svc`
//! library are built on it.
//!
//! A [`Build`] does one command's work, and the files add their parts to it:
//!
//! | Files | Job |
//! |---|---|
//! | `settings`, `flags`, `neglected` | What a command chooses, gcc's options, and those that svc does not obey |
//! | `input`, `object`, `assembly` | Sources, the VM's objects and archives, and assembly text |
//! | `retarget` | Decides whether one target's quadruples will do for another |
//! | `link`, `linker_options`, `libraries` | Compiles the inputs and joins them into one module |
//! | `passes`, `remarks` | Optimizes that module, and says which loops were vectorized |
//! | `vm`, `libc`, `interface` | Adds the C library to it, makes bytecode, and describes that to its host |
//! | `native`, `joining` | Makes objects and programs with the system's tools |
//! | `lto` | Puts quadruples into native objects, and optimizes them together at the link |
//! | `coverage`, `complaints` | Counts for `gcov`; what the attributes `error` and `warning` say |
//! | `checking` | Adds the checks of `--check` to a program for the VM |
//! | `live` | Adds the REPL's entries to a running instance |
//! | `threads` | Where all that runs |
//! | `output`, `temporary` | Writes results safely, and leaves nothing else behind |

mod assembly;
mod checking;
mod complaints;
mod coverage;
mod flags;
mod input;
mod interface;
mod joining;
mod libc;
mod libraries;
mod link;
mod linker_options;
pub mod live;
mod lto;
mod native;
mod neglected;
mod object;
pub mod output;
mod passes;
mod remarks;
mod retarget;
mod settings;
mod temporary;
mod threads;
mod vm;

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use svc_codegen::InterferenceGraph;
use svc_front::{Dependency, Diagnostic, Inclusion, Output, Stage};
use svc_ir::{Arch, Func, Module};
use web_time::Instant;

pub use crate::checking::Checking;
pub use crate::coverage::Coverage;
pub use crate::flags::{FlagError, IgnoredFlag};
pub use crate::input::{Input, Kind, Source, target_named_by};
pub use crate::libraries::STANDARD_LIBRARIES;
pub use crate::settings::Settings;
pub use crate::temporary::{TemporaryFolder, ignored_signals, leave_signals_alone};
pub use crate::threads::on_compiler_threads;
use crate::threads::{has_several_sources, is_large, on_enough_threads};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The build's diagnostics say why.
    #[error("compilation failed")]
    Diagnosed,
    #[error("cannot read `{name}`: {source}")]
    Read { name: String, source: io::Error },
    #[error("cannot write `{}`: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("the output `{}` is also an input", .0.display())]
    OutputIsInput(PathBuf),
    #[error("{name}:{}: {}", source.line, source.message)]
    Quadruples { name: String, source: svc_ir::text::ParseError },
    #[error("`{name}` {problem}")]
    BadInput { name: String, problem: String },
    #[error(
        "`{name}` was made for {made_for}, and cannot be built for {wanted}: {reason}\n\
        build it with `-t {made_for}`, or make it again from its C with `-t {wanted}`"
    )]
    WrongTarget { name: String, made_for: Arch, wanted: Arch, reason: String },
    #[error("cannot find `lib{0}.a` for `-l{0}`: name its folder with `-L`")]
    NoLibrary(String),
    #[error("the program has no `main`: define one, or make a library with `--export NAME`")]
    NoMain,
    #[error("`--check` needs a whole program for the VM")]
    CannotCheck,
    #[error(transparent)]
    Statics(#[from] svc_instrument::TooManyStatics),
    #[error(transparent)]
    Duplicate(#[from] svc_ir::DuplicateSymbol),
    #[error(transparent)]
    Vm(#[from] svc_stack::Error),
    #[error(transparent)]
    Instance(#[from] svm::Error),
    #[error(transparent)]
    Native(#[from] svc_native::Error),
    #[error(transparent)]
    Toolchain(#[from] svc_native::ToolchainError),
    #[error("internal error after {stage}: {problem}")]
    Internal { stage: &'static str, problem: String },
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Is shown the module after each step of the optimizer, with that step's name and summary. It may
/// rename blocks.
pub type Observer<'a> = &'a mut (dyn FnMut(&str, &str, &mut Module) + Send);

/// One command's work, and what it has to tell the user besides its result.
pub struct Build {
    pub settings: Settings,
    diagnostics: Mutex<Vec<Diagnostic>>,
    /// The headers of each C file so far, by its name.
    dependencies: Mutex<HashMap<String, Vec<Dependency>>>,
    /// The files that no output may replace.
    protected: Mutex<HashSet<PathBuf>>,
    inclusions: Mutex<Vec<Inclusion>>,
    /// In a checked build, the sources that are not files.
    texts: Mutex<HashMap<String, Vec<u8>>>,
    times: Mutex<Vec<(&'static str, Duration)>>,
    stage: Mutex<&'static str>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Build {
    pub fn new(mut settings: Settings) -> Build {
        settings.settle();
        Build {
            settings,
            diagnostics: Mutex::default(),
            dependencies: Mutex::default(),
            protected: Mutex::default(),
            inclusions: Mutex::default(),
            texts: Mutex::default(),
            times: Mutex::default(),
            stage: Mutex::default(),
        }
    }

    /// The warnings and errors so far, in the order of the inputs.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut lock(&self.diagnostics))
    }

    /// The files that a C file included when it was compiled.
    pub fn dependencies(&self, source: &Source) -> Vec<Dependency> {
        lock(&self.dependencies).get(&source.name()).cloned().unwrap_or_default()
    }

    /// Each entry into a header so far.
    pub fn take_inclusions(&self) -> Vec<Inclusion> {
        std::mem::take(&mut lock(&self.inclusions))
    }

    /// The time of each stage and pass so far. That of the front end and the passes is summed over
    /// threads.
    pub fn times(&self) -> Vec<(&'static str, Duration)> {
        lock(&self.times).clone()
    }

    /// The stage that began last.
    pub fn stage(&self) -> &'static str {
        *lock(&self.stage)
    }

    /// Runs the front end on one file, whatever its name.
    pub fn translate(&self, source: &Source, stage: Stage) -> Result<Output> {
        let (result, diagnostics) =
            on_enough_threads(false, || self.run_front(source, stage, &self.settings.front));
        lock(&self.diagnostics).extend(diagnostics);
        result
    }

    /// The quadruples of all the inputs, joined, before any pass.
    pub fn linked_quadruples(&self, inputs: &[Input]) -> Result<Module> {
        Ok(on_compiler_threads(|| self.link(inputs, &[]))?.linker.finish())
    }

    /// The quadruples of all the inputs, joined and optimized. Every external symbol stays.
    pub fn quadruples(&self, inputs: &[Input]) -> Result<Module> {
        on_enough_threads(has_several_sources(inputs), || {
            let linked = self.link(inputs, &[])?;
            self.optimize(linked.linker.finish(), linked.level)
        })
    }

    /// Like [`Build::quadruples`], but shows each step.
    pub fn observed_quadruples(&self, inputs: &[Input], observer: Observer) -> Result<Module> {
        on_compiler_threads(|| {
            let linked = self.link(inputs, &[])?;
            let mut module = linked.linker.finish();
            observer("lowering", "The quadruples as the front end makes them", &mut module);
            self.run_passes(module, linked.level, Some(observer))
        })
    }

    /// The target's code as text: assembly, or U-code. Every external symbol stays.
    pub fn assembly(&self, inputs: &[Input]) -> Result<String> {
        if self.settings.arch().is_native() {
            return self.native_assembly(&self.quadruples(inputs)?);
        }
        Ok(svc_bytecode::disassemble(&self.bytecode_listing(inputs)?))
    }

    /// The target's code for one module as it is, without the C library.
    pub fn module_assembly(&self, module: &Module) -> Result<String> {
        if self.settings.arch().is_native() {
            return self.native_assembly(module);
        }
        Ok(svc_bytecode::disassemble(&self.compile_open(module.clone(), &[])?))
    }

    /// The coloured interference graph of a function.
    pub fn interference_graph(&self, module: &Module, func: &Func) -> Result<InterferenceGraph> {
        if self.settings.arch().is_native() {
            return Ok(svc_native::interference_graph(module, func, &self.native_options())?);
        }
        Ok(svc_stack::interference_graph(module, func, &self.vm_options(&[], &[]))?)
    }

    /// Writes one object file for all the inputs.
    pub fn write_object(&self, inputs: &[Input], path: &Path) -> Result<()> {
        if self.settings.arch().is_native() {
            if let [input @ Input::Source(source, _)] = inputs
                && assembly::is_assembly(input)
            {
                return self.assemble_native(source, path);
            }
            return on_enough_threads(has_several_sources(inputs), || {
                let linked = self.link(inputs, &[])?;
                let module = linked.linker.finish();
                let attachment = self.attachment(&module, linked.level);
                self.write_native_object(&self.optimize(module, linked.level)?, attachment, path)
            });
        }
        let linked = on_compiler_threads(|| self.link(inputs, &[]))?;
        self.write(path, object::print(&linked.linker.finish(), linked.level).as_bytes())
    }

    /// Writes a bytecode file, an executable or a shared library.
    pub fn write_program(&self, inputs: &[Input], path: &Path) -> Result<()> {
        self.protect(self.settings.files_of_link(inputs));
        self.check_output(path)?;
        if self.settings.arch().is_native() && inputs.iter().any(assembly::is_assembly) {
            self.write_program_with_assembly(inputs, path)
        } else if self.settings.arch().is_native() {
            self.write_native_program(inputs, path)
        } else if self.settings.has_link_option("-r") {
            self.write_object(inputs, path)
        } else {
            self.write(path, &self.bytecode(inputs)?)
        }
    }

    fn run_front(
        &self,
        source: &Source,
        stage: Stage,
        options: &svc_front::Options,
    ) -> (Result<Output>, Vec<Diagnostic>) {
        let input = match source {
            Source::File(path) => svc_front::Input::File(path),
            Source::Memory { name, bytes } => {
                self.remember_source(name, bytes);
                svc_front::Input::Memory { name, text: bytes }
            }
        };
        let compilation = self.timed("front end", || svc_front::compile(input, stage, options));
        self.protect(source.file());
        self.protect(compilation.dependencies.iter().map(|header| header.path.clone()));
        lock(&self.dependencies).insert(source.name(), compilation.dependencies);
        lock(&self.inclusions).extend(compilation.inclusions);
        (compilation.output.ok_or(Error::Diagnosed), compilation.diagnostics)
    }

    fn timed<T>(&self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        *lock(&self.stage) = stage;
        let start = Instant::now();
        let result = work();
        self.record(stage, start.elapsed());
        result
    }

    fn record(&self, stage: &'static str, time: Duration) {
        let mut times = lock(&self.times);
        match times.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += time,
            None => times.push((stage, time)),
        }
    }
}
