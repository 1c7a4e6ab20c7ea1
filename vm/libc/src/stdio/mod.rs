//! `<stdio.h>`, and the formatted and single-character functions of `<wchar.h>`.

mod access;
mod characters;
mod format_float;
mod format_spec;
mod print;
mod scan;
mod scan_input;
mod scan_set;
mod stream;

pub use stream::{Buffering, Stream, Streams};

use crate::table::Table;

const EOF: i32 = -1;
/// The pointers of the standard streams.
const STDIN: u64 = 1;
const STDOUT: u64 = 2;
const STDERR: u64 = 3;

pub fn list(table: &mut Table) {
    access::list(table);
    characters::list(table);
    print::list(table);
    scan::list(table);
}
