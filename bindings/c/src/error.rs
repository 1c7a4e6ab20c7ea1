//! Errors, with a kind and a message.

use crate::c_string;
use std::ffi::{CString, c_char, c_int};
use std::fmt::Display;
use svc::svm::{self, Pause, TrapKind};

/// In the order of the header's constants.
#[derive(Clone, Copy)]
pub enum Kind {
    Usage,
    Compile,
    Trap,
    Fuel,
    Timeout,
    Exit,
}

pub struct Error {
    kind: Kind,
    message: CString,
    status: c_int,
}

/// What C gets from a function that can fail.
pub type Failure = Option<Box<Error>>;

impl Error {
    pub fn new(kind: Kind, message: impl Display) -> Error {
        Error { kind, message: c_string(message.to_string().trim_end()), status: 0 }
    }
}

impl From<svm::Error> for Error {
    fn from(error: svm::Error) -> Error {
        match &error {
            svm::Error::Trap(trap) => {
                let kind =
                    if trap.kind() == TrapKind::TimedOut { Kind::Timeout } else { Kind::Trap };
                Error::new(kind, format_args!("{trap}\n{}", trap.backtrace()))
            }
            svm::Error::Paused(Pause::OutOfFuel) => Error::new(Kind::Fuel, error),
            &svm::Error::Exit(status) => Error { status, ..Error::new(Kind::Exit, error) },
            _ => Error::new(Kind::Usage, error),
        }
    }
}

pub fn attempt(action: impl FnOnce() -> Result<(), Error>) -> Failure {
    action().err().map(Box::new)
}

#[unsafe(no_mangle)]
extern "C" fn svc_error_kind(error: &Error) -> c_int {
    error.kind as c_int
}

#[unsafe(no_mangle)]
extern "C" fn svc_error_message(error: &Error) -> *const c_char {
    error.message.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn svc_error_status(error: &Error) -> c_int {
    error.status
}

#[unsafe(no_mangle)]
extern "C" fn svc_error_free(_: Failure) {}
