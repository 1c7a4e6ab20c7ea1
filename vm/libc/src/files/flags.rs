//! The flags of `open` and the origins of `lseek`, with Linux's values.

use serde::{Deserialize, Serialize};

pub const SEEK_SET: i32 = 0;
pub const SEEK_CUR: i32 = 1;
pub const SEEK_END: i32 = 2;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct OpenFlags(pub i32);

impl OpenFlags {
    pub const READ_ONLY: i32 = 0;
    pub const WRITE_ONLY: i32 = 1;
    pub const READ_WRITE: i32 = 2;
    pub const ACCESS: i32 = 3;
    pub const CREATE: i32 = 0o100;
    pub const EXCLUSIVE: i32 = 0o200;
    pub const NO_TERMINAL: i32 = 0o400;
    pub const TRUNCATE: i32 = 0o1000;
    pub const APPEND: i32 = 0o2000;
    pub const NON_BLOCKING: i32 = 0o4000;
    pub const FOLDER: i32 = 0o200_000;
    pub const NO_FOLLOW: i32 = 0o400_000;
    pub const CLOSE_ON_EXEC: i32 = 0o2_000_000;
    /// All the flags that have their meaning here.
    pub const KNOWN: i32 = Self::ACCESS
        | Self::CREATE
        | Self::EXCLUSIVE
        | Self::NO_TERMINAL
        | Self::TRUNCATE
        | Self::APPEND
        | Self::FOLDER
        | Self::NO_FOLLOW
        | Self::CLOSE_ON_EXEC;

    pub fn has(self, flag: i32) -> bool {
        self.0 & flag != 0
    }

    pub fn reads(self) -> bool {
        self.0 & Self::ACCESS != Self::WRITE_ONLY
    }

    pub fn writes(self) -> bool {
        self.0 & Self::ACCESS != Self::READ_ONLY
    }

    /// Whether a file opened like this can do the reading and writing that `wanted` asks for.
    pub fn allows(self, wanted: OpenFlags) -> bool {
        (self.reads() || !wanted.reads()) && (self.writes() || !wanted.writes())
    }

    /// The flags that still matter once the file is open.
    pub fn lasting(self) -> OpenFlags {
        OpenFlags(self.0 & (Self::ACCESS | Self::APPEND))
    }
}
