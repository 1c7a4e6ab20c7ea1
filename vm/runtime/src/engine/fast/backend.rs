//! What the threaded interpreter and the JIT each supply.

use super::code::{Code, Procedure};
use super::context::{Context, Stop};
use crate::Error;

/// A way to translate and run three-address code.
///
/// # Safety
/// The stubs, and the code that `translate` gives, must keep the frames as [`Fast`](super::Fast)
/// describes them, and touch nothing but those, the context and valid guest addresses. The host
/// can give the locals any values wherever code can stop and go on: at a start, a label or a return
/// address. So at those places code may assume nothing about a local, except at the labels that it
/// lists as [`trusting`](Code::trusting_labels).
pub unsafe trait Backend: Copy + Send + 'static {
    /// Whether its code finds the context in the null page, where one register reaches it and the
    /// guest's memory. Otherwise the context is on the host's stack.
    const USES_NULL_PAGE: bool;

    /// Its place in [`CodeTables`](super::CodeTables), which no other backend has.
    fn table(self) -> usize;

    /// If its code leaves checks to guard pages, a backend with the same frames and stubs that
    /// does not.
    #[inline]
    fn without_guards(self) -> Option<Self> {
        None
    }

    fn stubs() -> Stubs;

    fn translate(self, procedure: &Procedure<'_>) -> Result<Code, Error>;

    /// Runs code until it stops, and notes in the context where.
    ///
    /// # Safety
    /// The context is filled in for the machine that the frames belong to, whose memory is guarded
    /// if the code needs that.
    /// `frame` is the innermost of frames that are well formed. `address` is a start or label of
    /// its function, or else `deliver` if the frame waits for a result.
    unsafe fn run(context: *mut Context, address: usize, frame: *mut u64, value: u64) -> Stop;
}

/// The addresses of a backend's code that belongs to no function.
#[derive(Clone, Copy)]
pub struct Stubs {
    /// The entry of a proc that is yet to be translated, and that of an import.
    pub untranslated: usize,
    pub host: usize,
    /// Returns the value that it is given from the innermost frame.
    pub deliver: usize,
    /// The return address of an activation's first call.
    pub finish: usize,
}
