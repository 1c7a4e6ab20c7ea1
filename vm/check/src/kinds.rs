//! The kinds of fault, by which a user chooses the checks.

use core::fmt;
use serde::{Serialize, Serializer};

macro_rules! kinds {
    ($(#[doc = $meaning:literal] $kind:ident $name:literal)*) => {
        /// What a program did wrong.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = $meaning] $kind,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Kind] = &[$(Kind::$kind),*];

            /// Its name in a report and in `--check=`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Kind::$kind => $name,)*
                }
            }
        }
    };
}

// A module stores the kinds as bits in this order, so a new one goes last.
kinds! {
    /// An access outside an object, an array member or a row.
    OutOfBounds "out-of-bounds"
    /// An access to a block that was freed.
    UseAfterFree "use-after-free"
    /// An access to a variable whose block or function has ended.
    UseAfterScope "use-after-scope"
    /// A `free` or `realloc` of anything but a live block.
    BadFree "bad-free"
    /// A value that was never set decided a branch, an address or output.
    Uninitialized "uninitialized"
    /// An access or a call through a null pointer.
    Null "null"
    /// Signed arithmetic whose result does not fit.
    Overflow "overflow"
    /// A shift by too much, or a signed one whose result does not fit.
    Shift "shift"
    /// An integer division by zero, or of the least integer by -1.
    Division "division"
    /// A floating number that does not fit the integer it is converted to.
    Conversion "conversion"
    /// A call through the wrong type, or a variadic argument of the wrong type.
    BadCall "bad-call"
    /// A copy between ranges that overlap.
    Overlap "overlap"
    /// A write to a string literal or a `const` static object.
    ReadOnly "read-only"
    /// The stack ran out.
    Recursion "recursion"
    /// The caller used the result of a function that returned none.
    MissingReturn "missing-return"
    /// At exit, a block that nothing points to.
    Leak "leak"
    /// Two threads accessed the same bytes, one of them to write, with nothing to order the two.
    Race "race"
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A set of kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kinds(pub u32);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub const ALL: Kinds = Kinds((1 << Kind::ALL.len()) - 1);

    #[inline]
    pub fn has(self, kind: Kind) -> bool {
        self.0 >> kind as u32 & 1 != 0
    }

    pub fn with(self, kind: Kind) -> Kinds {
        Kinds(self.0 | 1 << kind as u32)
    }

    pub fn without(self, kind: Kind) -> Kinds {
        Kinds(self.0 & !(1 << kind as u32))
    }
}
