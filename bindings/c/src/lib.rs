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
mod value;

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;

/// A place where the caller wants a result.
type Out<'a, T> = &'a mut MaybeUninit<T>;

/// A string from C. It is only ever made from a pointer that C has handed over as one.
#[repr(transparent)]
struct Text(*const c_char);

impl Text {
    fn bytes(&self) -> &[u8] {
        // SAFETY: the header asks for a string that lasts as long as the call that gets it.
        unsafe { CStr::from_ptr(self.0) }.to_bytes()
    }

    fn string(&self) -> String {
        String::from_utf8_lossy(self.bytes()).into()
    }
}

/// # Safety
/// `start` points to `count` elements that outlast the result, unless `count` is zero.
unsafe fn elements<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "?")).expect("it has no NUL")
}
