//! Machine instructions as typed values. This crate knows no compiler: svc's native targets and
//! svm's JIT both build their code from it.
//!
//! Each architecture is a folder behind a feature of its name, with the same files:
//!
//! | File | Job |
//! |---|---|
//! | `mod.rs` | the registers, and `Inst`, which has one variant for each *shape* of operands |
//! | `rows.rs` | for each shape, its operations: a mnemonic and an opcode in one row |
//! | `constraints.rs` | how each shape uses its registers, for an allocator |
//! | `print.rs`, `encode.rs` | each shape's text for the GNU assembler, and its bytes |
//!
//! So a new instruction of a known shape is one row. `operands.rs` has the operands that all
//! architectures share, and `code.rs` the buffer that instructions are encoded into.
//!
//! This crate is internal to svc and may change in any release.

#![no_std]

extern crate alloc;

#[cfg(feature = "aarch64")]
pub mod aarch64;
mod code;
mod operands;
#[cfg(feature = "riscv64")]
pub mod riscv64;
#[cfg(feature = "x86_64")]
pub mod x86_64;

use alloc::string::String;

pub use crate::code::{Code, Fixup, FixupTarget};
pub use crate::operands::{Access, Base, Memory, Operands, Place, Reg, Symbol};

/// An instruction whose registers have been chosen.
pub trait Instruction: Copy {
    /// Appends its text for the GNU assembler, without indentation or a final newline.
    fn print(&self, out: &mut String, names: &dyn Names);

    /// Appends its bytes. A jump takes a long form, and leaves its target to a fixup.
    fn encode(&self, code: &mut Code);

    /// The local label that it jumps to, if its size depends on how far away that is.
    fn jump_label(&self) -> Option<u32>;

    /// The least size of such a jump, when the label is `distance` bytes from its first byte.
    fn jump_size(&self, distance: i64) -> usize;

    /// Appends such a jump in a size that `jump_size` gave for this distance or a longer one.
    fn encode_jump(&self, distance: i64, size: usize, code: &mut Code);

    /// Appends `count` bytes of instructions that do nothing.
    fn pad(count: usize, code: &mut Code);
}

/// Knows how symbols are spelled in assembly text.
pub trait Names {
    fn write(&self, symbol: Symbol, out: &mut String);
}

/// Appends formatted text to a `String`.
#[macro_export]
macro_rules! append {
    ($out:expr, $($format:tt)+) => {{
        use core::fmt::Write as _;
        write!($out, $($format)+).expect("a string takes any text")
    }};
}

/// Appends `symbol`, `symbol+offset` or `symbol-offset`.
pub fn print_symbol(out: &mut String, symbol: Symbol, offset: i64, names: &dyn Names) {
    names.write(symbol, out);
    if offset != 0 {
        append!(out, "{offset:+}");
    }
}

/// Declares the operations of some shapes. Each row is a name, a mnemonic and a code.
#[macro_export]
#[doc(hidden)]
macro_rules! rows {
    ($($(#[$doc:meta])* $name:ident: $code:ty {
        $($(#[$row_doc:meta])* $row:ident $mnemonic:literal $value:expr,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$row_doc])* $row,)*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$row),*];

            pub fn mnemonic(self) -> &'static str {
                match self {
                    $($name::$row => $mnemonic,)*
                }
            }

            #[inline]
            pub(super) fn code(self) -> $code {
                match self {
                    $($name::$row => $value,)*
                }
            }
        }
    )*};
}
