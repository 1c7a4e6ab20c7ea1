//! Strings that C hands over.

use std::ffi::{CStr, c_char};

/// A string from C. Its field is private, so that safe code cannot make one of any pointer.
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    /// # Safety
    /// `start` points to a string that ends in a NUL and outlasts the result.
    pub unsafe fn new(start: *const c_char) -> Text {
        Text(start)
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: this is either an argument from C, for which the header asks for a string that
        // lasts as long as the call, or what the caller of `new` vouched for.
        unsafe { CStr::from_ptr(self.0) }.to_bytes()
    }

    pub fn string(&self) -> String {
        String::from_utf8_lossy(self.bytes()).into()
    }
}
