//! The C API: a thin layer over the Rust one. `include/svc.h` documents each function.
//!
//! Every `unsafe` here rests on the header's contract: a pointer is valid for what its type says,
//! and no object is used by two threads at once. References and boxes in a signature stand for the
//! header's pointers, and `Option` for those that may be null.
#![expect(unsafe_code, reason = "C hands over raw pointers")]

mod compiler;
mod config;
mod error;
mod instance;
mod text;
mod value;

use std::ffi::CString;
use std::mem::MaybeUninit;
use text::Text;

/// A place where the caller wants a result.
type Out<'a, T> = &'a mut MaybeUninit<T>;

/// # Safety
/// `start` points to `count` elements that outlast the result, unless `count` is zero.
unsafe fn elements<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "?")).expect("it has no NUL")
}
