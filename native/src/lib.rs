//! The x86-64 and RISC-V targets of svc: from quadruples to assembly text, and on to the system's
//! assembler and linker.
//!
//! The two share all that they can. `select` walks a function, carries out calling conventions and
//! asks the target for instructions; `svc-codegen` allocates registers; `emit` lays out the frame
//! and writes the text. A target is an implementation of the traits in `isa`.
//!
//! This crate is internal to svc and may change in any release.

mod convention;
mod data;
mod emit;
mod instruction;
mod isa;
mod riscv64;
mod select;
mod toolchain;
mod unit;
mod x86_64;

use rayon::prelude::*;
use svc_codegen::{AllocationError, InterferenceGraph};
use svc_ir::{Arch, Func, Module, Sym};

use crate::isa::Isa;
use crate::riscv64::Riscv64;
pub use crate::toolchain::{Toolchain, ToolchainError};
use crate::unit::Unit;
use crate::x86_64::X86_64;

#[derive(Clone, Debug)]
pub struct Options {
    pub arch: Arch,
    pub relocation: Relocation,
    /// Whether to write line tables. Unwind tables are always written.
    pub debug_lines: bool,
    /// Whether every function keeps a frame pointer, for profilers.
    pub frame_pointers: bool,
    /// Whether to run the register allocator's independent checker.
    pub check_allocation: bool,
}

/// What the code may be linked into. It never depends on its load address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relocation {
    /// An executable, position-independent or not.
    Pie,
    /// A shared library too, where another definition may take the place of a visible symbol.
    Pic,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} is not a native target")]
    NotNative(Arch),
    /// The program asks for something that the target cannot do.
    #[error("{place}: {problem}")]
    Unsupported { place: String, problem: String },
    #[error("internal error in function '{function}': {source}")]
    Allocation { function: String, source: AllocationError },
}

/// Compiles a verified module to text for the GNU assembler. The result never depends on the number
/// of threads.
pub fn assembly(module: &Module, options: &Options) -> Result<String, Error> {
    let unit = Unit::new(module, options);
    match options.arch {
        Arch::X86_64 => write_module::<X86_64>(&unit),
        Arch::Riscv64 => write_module::<Riscv64>(&unit),
        Arch::Vm => Err(Error::NotNative(options.arch)),
    }
}

/// The coloured interference graph of one of a module's functions.
pub fn interference_graph(
    module: &Module,
    func: &Func,
    options: &Options,
) -> Result<InterferenceGraph, Error> {
    fn graph<I: Isa>(unit: &Unit, func: &Func) -> Result<InterferenceGraph, Error> {
        Ok(select::select::<I>(unit, func)?.0.interference_graph(&func.names))
    }
    let unit = Unit::new(module, options);
    match options.arch {
        Arch::X86_64 => graph::<X86_64>(&unit, func),
        Arch::Riscv64 => graph::<Riscv64>(&unit, func),
        Arch::Vm => Err(Error::NotNative(options.arch)),
    }
}

fn write_module<I: Isa>(unit: &Unit) -> Result<String, Error> {
    let funcs: Vec<_> =
        unit.module.funcs().filter(|&(sym, _)| unit.module.symbols[sym].is_defined()).collect();
    let texts: Vec<_> = funcs
        .into_par_iter()
        .with_max_len(8)
        .map(|(sym, func)| compile::<I>(unit, sym, func))
        .collect();
    let mut out = String::from(I::PREAMBLE);
    unit.write_preamble(&mut out);
    for text in texts {
        out.push_str(&text?);
    }
    data::write_symbols(unit, &mut out);
    Ok(out)
}

fn compile<I: Isa>(unit: &Unit, sym: Sym, func: &Func) -> Result<String, Error> {
    let (machine, needs) = select::select::<I>(unit, func)?;
    let failure =
        |source| Error::Allocation { function: unit.module.symbols[sym].name.clone(), source };
    let code = machine.allocate(unit.options.check_allocation).map_err(failure)?;
    emit::write_function(unit, sym, func, code, &needs)
}

impl Error {
    fn unsupported(func: &Func, loc: svc_ir::Loc, problem: String) -> Error {
        let place = match func.scopes.get(loc.scope).filter(|_| loc.line != 0) {
            Some(scope) => format!("{}:{}", scope.file, loc.line),
            None => "in a function".to_owned(),
        };
        Error::Unsupported { place, problem }
    }
}
