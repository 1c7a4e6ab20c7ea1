//! The native targets of svc: from quadruples to object files or assembly text, and on
//! to the system's linker.
//!
//! ```text
//! quadruples ─ select ─▶ typed instructions ─ allocate ─ emit ─▶ items ─ output ─▶ text or ELF
//! ```
//!
//! | Where | Job |
//! |---|---|
//! | `target.rs` | the traits that each of `x86_64/`, `aarch64/` and `riscv64/` implements |
//! | `select/` | walks a function, carries out calling conventions, and asks the target for instructions |
//! | `instruction.rs`, `numbering.rs` | instructions and registers as `svc-codegen`'s allocator sees them |
//! | `convention.rs` | where a signature's arguments and result travel |
//! | `emit/` | lays out the frame, and turns allocated code into a stream of items |
//! | `data.rs`, `unit.rs` | the same for data, and what a module's symbols share |
//! | `instrument.rs` | adds the quads that protect the stack, and those of `-pg` |
//! | `debug/` | tells a debugger of scopes, variables and types, in DWARF |
//! | `output/` | prints the items, or encodes them into an object |
//! | `toolchain.rs` | runs the system's linker, and its assembler where that is needed |
//!
//! The instructions themselves, with their text and their bytes, are in `svc-isa`.
//!
//! This crate is internal to svc and may change in any release.

mod aarch64;
mod convention;
mod data;
mod debug;
mod emit;
mod instruction;
mod instrument;
mod numbering;
mod output;
mod riscv64;
mod select;
mod target;
mod toolchain;
mod unit;
mod x86_64;

use rayon::prelude::*;
use svc_codegen::{AllocationError, InterferenceGraph};
use svc_ir::{Arch, Body, Func, Intrinsic, Linkage, Module, Op, Sym};

use crate::aarch64::Aarch64;
use crate::data::NamedSections;
pub use crate::instrument::instrument;
use crate::output::{Contents, Definition, Section};
use crate::riscv64::Riscv64;
use crate::target::Isa;
pub use crate::toolchain::{Toolchain, ToolchainError};
use crate::unit::Unit;
use crate::x86_64::X86_64;

#[derive(Clone, Debug)]
pub struct Options {
    pub arch: Arch,
    pub relocation: Relocation,
    /// Whether to write line tables, and what else the module has for a debugger. Unwind tables are
    /// always written.
    pub debug_lines: bool,
    /// The folder that the line tables give for source files with relative names, unless the
    /// module names another.
    pub build_folder: String,
    /// Whether every function keeps a frame pointer, for profilers.
    pub frame_pointers: bool,
    /// Whether to run the register allocator's independent checker.
    pub check_allocation: bool,
    pub choices: Choices,
    /// Text for the section [`ATTACHMENT`], which no program or library keeps.
    pub attachment: Option<String>,
}

pub const ATTACHMENT: &str = ".svc.quadruples";

/// The options that change the code of a whole object.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choices {
    pub function_sections: bool,
    pub data_sections: bool,
    /// `-mcmodel=medium`: large objects may lie beyond the reach of a 32-bit distance.
    pub has_far_data: bool,
    /// `-fstack-clash-protection`: the stack grows a page at a time.
    pub probes_stack: bool,
    /// `-fcf-protection=branch` or `-mbranch-protection=bti`.
    pub marks_branch_targets: bool,
    /// `-fcf-protection=return` or `-mbranch-protection=pac-ret`.
    pub protects_returns: bool,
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
    #[error("cannot write the object: {0}")]
    Object(#[from] object::write::Error),
    #[error("cannot write the unwind or debug tables: {0}")]
    Tables(gimli::write::Error),
}

/// Calls a function that is generic over the target. A new target adds its row here.
macro_rules! for_target {
    ($arch:expr, $function:ident($($arg:expr),*)) => {
        match $arch {
            Arch::X86_64 => $function::<X86_64>($($arg),*),
            Arch::Riscv64 => $function::<Riscv64>($($arg),*),
            Arch::Aarch64 => $function::<Aarch64>($($arg),*),
            Arch::Vm => Err(Error::NotNative($arch)),
        }
    };
}

/// Compiles a verified module to text for the GNU assembler. The result never depends on the number
/// of threads.
pub fn assembly(module: &Module, options: &Options) -> Result<String, Error> {
    fn print<I: Isa>(unit: &Unit) -> Result<String, Error> {
        let texts = compile::<I, _>(unit, |it| {
            (output::print_definition(unit, &I::FORMAT, &it), it.description)
        })?;
        output::print_module(unit, &I::FORMAT, &texts)
    }
    for_target!(options.arch, print(&Unit::new(module, options)))
}

/// Compiles a verified module to an ELF object, unless it has `asm` text or a personality routine,
/// which need an assembler.
pub fn object(module: &Module, options: &Options) -> Result<Option<Vec<u8>>, Error> {
    fn encode<I: Isa>(unit: &Unit) -> Result<Vec<u8>, Error> {
        let definitions = compile::<I, _>(unit, |it| output::assemble(&I::FORMAT, it))?;
        output::write_object::<I::Real>(unit, &I::FORMAT, &definitions)
    }
    if has_assembly_text(module) {
        return Ok(None);
    }
    for_target!(options.arch, encode(&Unit::new(module, options))).map(Some)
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
    for_target!(options.arch, graph(&Unit::new(module, options), func))
}

fn has_assembly_text(module: &Module) -> bool {
    let has_text = |text: &String| !text.trim().is_empty();
    let mut emitted = module.funcs().filter(|&(sym, _)| module.symbols[sym].is_defined());
    let has_statement = emitted.any(|(_, func)| {
        func.quads().any(|quad| match &quad.op {
            Op::Asm(asm) => has_text(&asm.template) || select::has_flag_output(asm),
            Op::Intrinsic(intrinsic, ..) => *intrinsic == Intrinsic::OnUnwind,
            _ => false,
        })
    });
    has_statement || module.assembly.iter().any(has_text)
}

/// Turns each symbol that takes room in a section into items, and at once hands those to `read`.
fn compile<'a, I: Isa, T: Send>(
    unit: &'a Unit<'a>,
    read: impl Fn(Definition<'a, I::Real>) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let sections = NamedSections::new(unit);
    let (mut functions, mut data) = (Vec::new(), Vec::new());
    for (sym, symbol) in unit.module.symbols.iter() {
        if symbol.name.contains('\0') || symbol.section.as_ref().is_some_and(|it| it.contains('\0'))
        {
            return Err(Error::of_symbol(unit, sym, "a name has a zero byte in it"));
        }
        match symbol.body {
            Body::Func(_) if symbol.is_defined() => functions.push(sym),
            Body::Data(_) if symbol.linkage != Linkage::Common => data.push(sym),
            _ => {}
        }
    }
    let definition = |sym: Sym| define::<I>(unit, sym, sections.section_of(unit, sym));
    let symbols = functions.into_par_iter().chain(data).with_max_len(8);
    // Collecting every result first makes the error the same however the threads run.
    let mut results: Vec<Result<T, Error>> =
        symbols.map(|sym| definition(sym).map(&read)).collect();
    let parts = data::module_parts(unit.options, &I::FORMAT);
    results.push(Ok(read(Definition { sym: Sym(0), parts, label_count: 0, description: None })));
    results.into_iter().collect()
}

fn define<'a, I: Isa>(
    unit: &'a Unit<'a>,
    sym: Sym,
    section: Section<'a>,
) -> Result<Definition<'a, I::Real>, Error> {
    let symbol = &unit.module.symbols[sym];
    if section.contents == Contents::Zeros && !symbol.as_data().is_some_and(data::is_zero) {
        let problem = format!("the section '{}' can hold only zeros", section.name);
        return Err(Error::of_symbol(unit, sym, &problem));
    }
    match &symbol.body {
        Body::Func(func) => {
            let (machine, needs) = select::select::<I>(unit, func)?;
            let failure = |source| Error::Allocation { function: symbol.name.clone(), source };
            let code = machine.allocate(unit.options.check_allocation).map_err(failure)?;
            let mut definition = emit::write_function(unit, sym, section, code, &needs)?;
            definition.parts.extend(data::startup_parts(sym, func));
            Ok(definition)
        }
        Body::Data(data) => Ok(Definition {
            sym,
            parts: vec![data::data_part(sym, data, section)],
            label_count: 0,
            description: None,
        }),
        _ => unreachable!("only code and data take room"),
    }
}

impl Error {
    fn unsupported(func: &Func, mut loc: svc_ir::Loc, problem: String) -> Error {
        // The program's call of an intrinsic says more than a line of svc's own header.
        while let Some(scope) = func.scopes.get(loc.scope).filter(|it| it.file.starts_with("<svc>"))
            && let Some(call) = scope.called_from
        {
            loc = call;
        }
        let place = match func.scopes.get(loc.scope).filter(|_| loc.line != 0) {
            Some(scope) => format!("{}:{}", scope.file, loc.line),
            None => "in a function".to_owned(),
        };
        Error::Unsupported { place, problem }
    }

    fn of_symbol(unit: &Unit, sym: Sym, problem: &str) -> Error {
        let symbol = &unit.module.symbols[sym];
        let kind = if symbol.as_func().is_some() { "function" } else { "object" };
        let place = format!("in {kind} '{}'", symbol.name.escape_debug());
        Error::Unsupported { place, problem: problem.to_owned() }
    }
}

impl From<gimli::write::Error> for Error {
    fn from(error: gimli::write::Error) -> Error {
        Error::Tables(error)
    }
}
