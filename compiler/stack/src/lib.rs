//! The VM target of svc: from a linked module of quadruples to stack bytecode.
//!
//! `symbols` gives each symbol its address. Then each function goes through four steps:
//!
//! 1. `legalize` carries out the calling convention and expands what the VM lacks, still in
//!    quadruples;
//! 2. `select` keeps single-use values on the operand stack, and makes each expression tree one
//!    statement;
//! 3. `svc-codegen` colours the remaining values, with the locals that `target` describes as its
//!    registers;
//! 4. `emit` writes the statements, the copies and the jumps.
//!
//! `frame` lays out the variables whose address is taken, `lines` builds the line table,
//! and `names` records which constants are addresses.
//! `builtin` has the functions that are single instructions, and `startup` writes the entry point.
//! `thread_locals` gives each thread its own copies of such variables, and `sections` finds the
//! bounds of named sections.
//!
//! This crate is internal to svc and may change in any release.

mod builtin;
mod emit;
mod frame;
mod legalize;
mod lines;
mod names;
mod sections;
mod select;
mod startup;
mod symbols;
mod target;
mod thread_locals;

use rayon::prelude::*;
use svc_bytecode::{self as bytecode, Instr, MAX_LOCALS, MAX_OPERANDS, MAX_STATIC_END, Signature};
use svc_codegen::{AllocationError, InterferenceGraph, MachineFunction};
use svc_ir::{Func, Module};

pub use crate::builtin::is_builtin;
use crate::emit::Emitted;
use crate::frame::Frame;
use crate::lines::LineTables;
pub use crate::sections::keep_bounded_sections;
use crate::select::Statements;
pub use crate::startup::{FINALIZER, define_startup};
use crate::symbols::Symbols;
pub use crate::symbols::unknown_callees;
use crate::target::Vm;
pub use crate::thread_locals::{has_threads, lower_thread_locals};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The symbols that a host may ask for.
    pub exports: &'a [String],
    /// Functions that the embedding host supplies. Each gets the signature with which it is called.
    pub imports: &'a [String],
    /// The C library's host functions.
    pub host_function: fn(&str) -> Option<HostFunction>,
    /// How many functions the instance that the module will join already has.
    pub first_function: u32,
    /// Whether to run the register allocator's independent checker.
    pub check_allocation: bool,
}

#[derive(Clone, Copy)]
pub struct HostFunction {
    pub signature: &'static Signature,
    /// Its last parameter then points to the variadic arguments.
    pub is_variadic: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", list_undefined(.0))]
    Undefined(Vec<UndefinedSymbol>),
    #[error("cannot export `{0}`: the program does not define it, or it is static")]
    NoSuchExport(String),
    #[error("cannot import `{0}`: it is never called directly, so its signature is unknown")]
    UncalledImport(String),
    #[error("static data needs more than the VM's {MAX_STATIC_END} bytes")]
    TooMuchData,
    #[error("file-scope `asm` is not supported on the VM")]
    Assembly,
    #[error("in function `{function}`: {problem}")]
    Function { function: String, problem: Problem },
    #[error(transparent)]
    Problem(#[from] Problem),
}

#[derive(Debug)]
pub struct UndefinedSymbol {
    pub name: String,
    /// A function or object that refers to it, with its place in the source if that is known.
    pub user: String,
}

/// Why one function cannot be compiled.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("`asm` with instructions is not supported on the VM")]
    Assembly,
    #[error("`{0}` is not supported on the VM")]
    Intrinsic(svc_ir::Intrinsic),
    #[error("the stack frame is larger than 2 GiB")]
    FrameTooLarge,
    #[error("more than {MAX_LOCALS} values are live at once")]
    TooManyLocals,
    #[error("a call or function has more than {} arguments", MAX_OPERANDS - select::MAX_TREE_OPERANDS)]
    TooManyArguments,
    #[error("internal error: {0}")]
    Allocation(#[from] AllocationError),
}

fn list_undefined(symbols: &[UndefinedSymbol]) -> String {
    let line = |symbol: &UndefinedSymbol| {
        format!("undefined symbol `{}`, used by {}", symbol.name, symbol.user)
    };
    symbols.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Compiles a verified module that is a whole program. The result never depends on the number of
/// threads.
pub fn compile(mut module: Module, options: &Options) -> Result<bytecode::Module, Error> {
    if module.assembly.iter().any(|text| !text.trim().is_empty()) {
        return Err(Error::Assembly);
    }
    let symbols = Symbols::new(&module, options)?;
    symbols.check_defined(&module)?;
    let mut output = symbols.outline(&module, options)?;

    let candidates = names::candidates(&module, &symbols);
    let defined = module
        .symbols
        .as_mut_slice()
        .par_iter_mut()
        .with_max_len(8)
        .filter(|symbol| symbol.is_defined());
    let compiled: Vec<_> = defined
        .filter_map(|symbol| {
            let name = symbol.name.clone();
            let func = symbol.as_func_mut()?;
            Some(match compile_func(func, &symbols, options) {
                Ok(emitted) => Ok((name, emitted, std::mem::take(&mut func.scopes))),
                Err(problem) => Err(Error::Function { function: name, problem }),
            })
        })
        .collect();

    let mut line_tables = LineTables::default();
    for result in compiled {
        let (name, Emitted { mut proc, signatures, locs }, scopes) = result?;
        for instr in &mut proc.body.code {
            if let Instr::Calli(signature) = instr {
                *signature = output.intern_signature(signatures[*signature as usize].clone());
            }
        }
        proc.name = name;
        proc.body.lines = line_tables.entries(&scopes, &locs);
        output.procs.push(proc);
    }
    output.procs.extend(symbols.builtins.iter().map(|builtin| builtin.wrapper()));
    output.debug = line_tables.finish();
    names::record(&mut output, &module, &symbols, &candidates);
    Ok(output)
}

/// The coloured interference graph of one of a module's functions. The module may lack definitions.
pub fn interference_graph(
    module: &Module,
    func: &Func,
    options: &Options,
) -> Result<InterferenceGraph, Error> {
    let mut func = func.clone();
    let (machine, ..) = select_func(&mut func, &Symbols::new(module, options)?)?;
    Ok(machine.interference_graph(&func.names))
}

fn select_func(
    func: &mut Func,
    symbols: &Symbols,
) -> Result<(MachineFunction<Vm>, Statements, Frame), Problem> {
    legalize::run(func, symbols)?;
    let frame = Frame::new(func)?;
    let (machine, statements) = select::run(func, symbols, &frame)?;
    Ok((machine, statements, frame))
}

fn compile_func(func: &mut Func, symbols: &Symbols, options: &Options) -> Result<Emitted, Problem> {
    let (machine, statements, frame) = select_func(func, symbols)?;
    let emitted =
        emit::run(func, &machine.allocate(options.check_allocation)?, statements, symbols, &frame);
    func.blocks = Default::default();
    emitted
}
