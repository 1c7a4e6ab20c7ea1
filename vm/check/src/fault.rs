//! What stops a checked guest, before it is explained.

use crate::protocol::{Check, Class};
use crate::races::Rival;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a check failed")]
pub enum Fault {
    /// The compiled code would access `pointer`, which it computed from `base`.
    Access {
        base: u64,
        pointer: u64,
        size: u64,
        is_write: bool,
    },
    /// A host function would access the byte at `pointer`, or depend on it although it is unset.
    HostAccess {
        pointer: u64,
        is_write: bool,
    },
    Check {
        check: Check,
        detail: u32,
        values: [u64; 2],
    },
    /// The position counts the variadic arguments, from 0.
    Argument {
        position: u64,
        given: Class,
        wanted: Class,
    },
    /// The running thread would access `pointer`, and nothing orders that after another's access.
    Race {
        pointer: u64,
        is_write: bool,
        earlier: Rival,
    },
    Free(u64),
    /// This `FILE *` is not open.
    Stream(u64),
    /// A call through this pointer, which leads to no function.
    NoFunction(u64),
    /// A call through a pointer to a function of another type.
    Signature,
    StackOverflow,
    Leak,
}
