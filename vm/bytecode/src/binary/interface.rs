//! The optional section with the C types of a module's exports and imports. It has no bearing on how
//! the module runs, and this crate does not look inside.

use super::wire::{Reader, Writer};
use super::{MAGIC, section};
use alloc::vec::Vec;

/// Adds the section to a file that [`encode`](super::encode) has made.
pub fn add_interface(mut file: Vec<u8>, contents: &[u8]) -> Vec<u8> {
    let end = file.split_off(file.len() - [section::END, 0].len());
    let mut out = Writer::default();
    out.byte(section::INTERFACE);
    out.blob(contents);
    [file, out.bytes, end].concat()
}

/// The contents of the section, if a file has one.
pub fn interface_of(file: &[u8]) -> Option<&[u8]> {
    let mut reader = Reader::new(file, 0..file.len());
    reader.take(MAGIC.len() + size_of::<u16>()).ok()?;
    loop {
        let (id, span) = (reader.byte().ok()?, reader.span().ok()?);
        if id == section::INTERFACE {
            return file.get(span);
        }
    }
}
