//! The file format: a magic number, a version, and length-prefixed sections.

mod code;
mod decode;
mod encode;
mod image;

mod wire;

pub use decode::{EncodedBody, decode};
pub use encode::encode;
pub use image::{Image, LoadError};

/// The first bytes of every bytecode file.
pub const MAGIC: [u8; 4] = *b"\0svm";
/// The version that this crate reads and writes.
pub const FORMAT_VERSION: u16 = 1;

/// Section identifiers. Sections come in ascending order, each at most once.
mod section {
    pub const LAYOUT: u8 = 1;
    pub const SIGNATURES: u8 = 2;
    pub const IMPORTS: u8 = 3;
    pub const EXPORTS: u8 = 4;
    pub const CODE: u8 = 5;
    pub const DATA: u8 = 6;
    /// A reader skips the sections from here up that it does not know.
    pub const FIRST_OPTIONAL: u8 = 0x80;
    pub const NAMES: u8 = 0x80;
    pub const LINES: u8 = 0x81;
    pub const OBJECTS: u8 = 0x82;
    pub const INTERFACE: u8 = 0x90;
    /// Empty and last, so that a file cut between two sections is noticed.
    pub const END: u8 = 0xff;
}

/// Why bytes are not a bytecode file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    #[error("not an svm bytecode file")]
    NotBytecode,
    #[error("the file has format version {0}, but this svm reads version {FORMAT_VERSION}")]
    Version(u16),
    #[error("the file is truncated or corrupt: more data was expected at byte {0}")]
    Truncated(usize),
    #[error("the file is corrupt: {1} at byte {0}")]
    Corrupt(usize, &'static str),
}
