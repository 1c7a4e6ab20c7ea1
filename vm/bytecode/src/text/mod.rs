//! U-code: the text form of a module, which `spec/bytecode.md` describes.

mod assemble;
mod disassemble;
mod operands;
mod tokens;

pub use assemble::assemble;
pub use disassemble::{disassemble, display_instr};

use alloc::string::String;

/// A fault in U-code text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct AssemblyError {
    pub line: usize,
    pub message: String,
}

/// Whether a name may hold this character without being quoted.
fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '$')
}
