//! The ways in which loading, instantiating or calling can fail.

use crate::{Backtrace, Signature};
use alloc::{boxed::Box, format, string::String};
use core::fmt;
use svc_check::Report;

type HostError = Box<dyn core::error::Error + Send + Sync>;

/// Why an operation gave no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are not a valid module.
    #[error(transparent)]
    Load(Box<LoadError>),
    /// The module imports a function that the host did not define.
    #[error("the module imports `{0}`, which the host does not supply")]
    MissingImport(Box<str>),
    /// The module exports nothing of the kind asked for under this name.
    #[error("the module does not export `{0}`")]
    MissingExport(Box<str>),
    /// A function was imported or called with types other than its own.
    #[error(transparent)]
    Signature(Box<SignatureMismatch>),
    /// A Rust type does not agree with the module's C type, for the reason given.
    #[error("{0}")]
    Layout(Box<str>),
    /// Static data and the stack do not fit in the memory allowed, or the host has no more.
    #[error("cannot have the {0} bytes of memory that static data and the stack need")]
    Memory(u64),
    /// The request does not suit the instance or this build, for the reason given.
    #[error("{0}")]
    Unsupported(&'static str),
    /// The operating system refused something that the VM needs, for the reason given.
    #[error("{0}")]
    System(Box<str>),
    /// A snapshot could not be taken or restored, for the reason given.
    #[error("{0}")]
    Snapshot(Box<str>),
    /// The guest did something that it may not, or a host function failed. The call is over.
    #[error(transparent)]
    Trap(Box<Trap>),
    /// The guest stopped for now, and [`Instance::resume`](crate::Instance::resume) continues it.
    #[error("{0}")]
    Paused(Pause),
    /// The guest called `exit` with this status.
    #[error("the program exited with status {0}")]
    Exit(i32),
}

impl Error {
    /// A host function's own failure, which reaches the guest's caller as a trap.
    pub fn host(error: impl Into<HostError>) -> Error {
        Error::new_trap(TrapKind::Host, Some(error.into()))
    }

    /// A trap that has yet to get its backtrace.
    fn new_trap(kind: TrapKind, host_error: Option<HostError>) -> Error {
        Error::Trap(Box::new(Trap {
            kind,
            host_error,
            backtrace: Backtrace::default(),
            report: None,
        }))
    }

    pub(crate) fn invalid_snapshot(fault: &str) -> Error {
        Error::Snapshot(format!("the snapshot is invalid: {fault}").into())
    }

    pub(crate) fn signature(name: &str, actual: &Signature, used: Signature) -> Error {
        Error::Signature(Box::new(SignatureMismatch {
            function: name.into(),
            actual: actual.clone(),
            used,
        }))
    }
}

impl From<TrapKind> for Error {
    #[cold]
    fn from(kind: TrapKind) -> Error {
        Error::new_trap(kind, None)
    }
}

/// Why bytes are not a valid module. Its message gives the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct LoadError(pub(crate) svc_bytecode::LoadError);

/// The two signatures of an [`Error::Signature`].
#[derive(Debug, thiserror::Error)]
#[error("`{function}` has the signature {actual}, but is used as {used}")]
#[non_exhaustive]
pub struct SignatureMismatch {
    /// The function's name.
    pub function: String,
    /// The signature that it was defined with.
    pub actual: Signature,
    /// The signature that it was imported or called with.
    pub used: Signature,
}

/// Why a guest stopped in a way that can be resumed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Pause {
    /// It has used all its fuel.
    #[error("out of fuel")]
    OutOfFuel,
    /// Its [`InterruptHandle`](crate::InterruptHandle) was used.
    #[error("interrupted")]
    Interrupted,
    /// A host function has [suspended](crate::Caller::suspend) it, and has yet to answer.
    #[error("waiting for the host")]
    Suspended,
}

/// A fault that ended a call, and where it happened.
#[derive(Debug)]
pub struct Trap {
    pub(crate) kind: TrapKind,
    pub(crate) host_error: Option<HostError>,
    pub(crate) backtrace: Backtrace,
    pub(crate) report: Option<Box<Report>>,
}

impl Trap {
    /// What went wrong.
    pub fn kind(&self) -> TrapKind {
        self.kind
    }

    /// The error that a host function failed with, which can be downcast to its own type.
    pub fn host_error(&self) -> Option<&(dyn core::error::Error + Send + Sync + 'static)> {
        self.host_error.as_deref()
    }

    /// The explanation of a [`TrapKind::Checked`].
    pub fn report(&self) -> Option<&Report> {
        self.report.as_deref()
    }

    /// The calls that were under way.
    pub fn backtrace(&self) -> &Backtrace {
        &self.backtrace
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.report, &self.host_error) {
            (Some(report), _) => report.fmt(f),
            (_, Some(error)) => error.fmt(f),
            _ => self.kind.fmt(f),
        }
    }
}

impl core::error::Error for Trap {}

/// The causes of traps. Addresses are the guest's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TrapKind {
    /// A load from the null page.
    #[error("null pointer read (address {0:#x})")]
    NullRead(u64),
    /// A store to the null page.
    #[error("null pointer write (address {0:#x})")]
    NullWrite(u64),
    /// A load that passes the end of memory.
    #[error("read outside guest memory (address {0:#x})")]
    WildRead(u64),
    /// A store that passes the end of memory.
    #[error("write outside guest memory (address {0:#x})")]
    WildWrite(u64),
    /// A store to read-only data.
    #[error("write to read-only memory (address {0:#x})")]
    ReadOnlyWrite(u64),
    /// An integer division or remainder by zero.
    #[error("integer division by zero")]
    DivisionByZero,
    /// The least integer was divided by -1.
    #[error("integer division overflow")]
    DivisionOverflow,
    /// The guest's stack in memory is full, or its pointer was set outside it.
    #[error("stack overflow")]
    StackOverflow,
    /// Calls are nested past the limit.
    #[error("stack overflow (calls are nested too deeply)")]
    CallDepth,
    /// A call through a value that is not a function pointer.
    #[error("indirect call to something that is not a function (pointer {0:#x})")]
    NotAFunction(u64),
    /// A call through a pointer to a function with other parameters or another result.
    #[error("indirect call with the wrong signature")]
    WrongSignature,
    /// A `longjmp` to a buffer that was not filled, or whose function has returned or waits for the
    /// host.
    #[error("longjmp with an invalid jmp_buf")]
    InvalidJumpBuffer,
    /// The `trap` instruction.
    #[error("__builtin_trap was called")]
    Explicit,
    /// The `unreachable` instruction.
    #[error("unreachable code was reached")]
    Unreachable,
    /// A guest that a host function had called back had to stop, and cannot be resumed.
    #[error("{0} in a callback from the host")]
    PausedInCallback(Pause),
    /// A host function failed; see [`Trap::host_error`].
    #[error("a host function failed")]
    Host,
    /// A module that was built with `--check` found a fault; see [`Trap::report`].
    #[error("a check failed")]
    Checked,
    /// Every thread waits for another. The backtrace shows them all.
    #[error("deadlock: every thread waits, and none is left to wake it")]
    Deadlock,
    /// The call has taken longer than its options allow.
    #[error("out of time")]
    TimedOut,
    /// The call's [`CancelHandle`](crate::CancelHandle) was used.
    #[error("cancelled")]
    Cancelled,
}
