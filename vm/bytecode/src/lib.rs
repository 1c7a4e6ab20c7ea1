//! The bytecode of the `svm` virtual machine: its data types, file format, verifier and text form.
//!
//! This crate is internal; what others may rely on is `spec/bytecode.md`.
//!
//! A [`Module`] is plain data that a compiler fills in and [`encode`]s. An engine opens the bytes
//! as an [`Image`], which has passed the verifier and decodes procedure bodies on demand.
//!
//! - `module` and `instr` are the data: a module, its procedures and their instructions.
//! - `opcodes` is the one table from which the other files learn about each instruction.
//! - `verify` checks the rules that a module must obey before an engine may trust it.
//! - `binary` is the `.bc` file. `wire` has its numbers and lists, `code` its instructions,
//!   `encode` and `decode` its sections, and `image` a file that has been verified.
//! - `text` is U-code. `assemble` reads it, using `tokens` and `operands`; `disassemble` writes it.

#![no_std]

extern crate alloc;

mod binary;
mod instr;
mod module;
mod opcodes;
mod text;
mod verify;

pub use binary::{
    EncodedBody, FORMAT_VERSION, FormatError, Image, LoadError, MAGIC, decode, encode,
};
pub use instr::{
    BinaryOp, Condition, Conversion, Index, Instr, JumpTable, Label, Type, UnaryOp, Width,
};
pub use module::{
    Body, DebugInfo, Export, ExportKind, Import, InlinedCall, Layout, LineEntry, Module,
    NamedAddress, Object, Param, Position, Proc, Segment, Signature,
};
pub use opcodes::{OPCODES, Opcode};
pub use text::{AssemblyError, assemble, disassemble, display_instr};
pub use verify::{Rule, VerifyError, verify};

/// Addresses below this are never accessible.
pub const NULL_PAGE_SIZE: u32 = 4096;
/// Static data ends at or below this address.
pub const MAX_STATIC_END: u32 = 0x7fff_0000;
/// A function pointer is this plus the function's number, so it is never the address of data.
pub const FUNCTION_POINTER_BASE: u64 = 1 << 32;
/// The most locals of one procedure, both classes together.
pub const MAX_LOCALS: u32 = 60_000;
/// The deepest operand stack, and so the most arguments of one call.
pub const MAX_OPERANDS: usize = 2048;
/// The alignment of the guest's stack pointer, and so of `lda 0` and of what `alloca` returns.
pub const STACK_ALIGNMENT: u32 = 16;
/// The bytes that `setjmp` writes and `longjmp` reads.
pub const JUMP_BUFFER_SIZE: u32 = 32;
/// The export at which a program starts. It takes and returns nothing.
pub const ENTRY_POINT: &str = "_start";

/// The export that runs the constructors of a library module.
pub const INITIALIZER: &str = "__svm_init";
