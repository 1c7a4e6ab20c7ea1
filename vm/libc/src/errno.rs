//! Error numbers and their messages, which are those of Linux and glibc.

use alloc::{borrow::Cow, format};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Errno(pub i32);

impl Errno {
    pub const ENOENT: Errno = Errno(2);
    pub const EBADF: Errno = Errno(9);
    pub const ENOMEM: Errno = Errno(12);
    pub const EACCES: Errno = Errno(13);
    pub const EINVAL: Errno = Errno(22);
    pub const EMFILE: Errno = Errno(24);
    pub const ENOTTY: Errno = Errno(25);
    pub const ENOSPC: Errno = Errno(28);
    pub const ESPIPE: Errno = Errno(29);
    pub const EPIPE: Errno = Errno(32);
    pub const EDOM: Errno = Errno(33);
    pub const ERANGE: Errno = Errno(34);
    pub const ENAMETOOLONG: Errno = Errno(36);
    pub const ENOSYS: Errno = Errno(38);
    pub const EOVERFLOW: Errno = Errno(75);
    pub const EILSEQ: Errno = Errno(84);

    pub fn message(self) -> Cow<'static, str> {
        Cow::Borrowed(match self.0 {
            0 => "Success",
            1 => "Operation not permitted",
            2 => "No such file or directory",
            3 => "No such process",
            4 => "Interrupted system call",
            5 => "Input/output error",
            6 => "No such device or address",
            7 => "Argument list too long",
            8 => "Exec format error",
            9 => "Bad file descriptor",
            10 => "No child processes",
            11 => "Resource temporarily unavailable",
            12 => "Cannot allocate memory",
            13 => "Permission denied",
            14 => "Bad address",
            15 => "Block device required",
            16 => "Device or resource busy",
            17 => "File exists",
            18 => "Invalid cross-device link",
            19 => "No such device",
            20 => "Not a directory",
            21 => "Is a directory",
            22 => "Invalid argument",
            23 => "Too many open files in system",
            24 => "Too many open files",
            25 => "Inappropriate ioctl for device",
            26 => "Text file busy",
            27 => "File too large",
            28 => "No space left on device",
            29 => "Illegal seek",
            30 => "Read-only file system",
            31 => "Too many links",
            32 => "Broken pipe",
            33 => "Numerical argument out of domain",
            34 => "Numerical result out of range",
            35 => "Resource deadlock avoided",
            36 => "File name too long",
            37 => "No locks available",
            38 => "Function not implemented",
            39 => "Directory not empty",
            40 => "Too many levels of symbolic links",
            42 => "No message of desired type",
            61 => "No data available",
            62 => "Timer expired",
            71 => "Protocol error",
            74 => "Bad message",
            75 => "Value too large for defined data type",
            84 => "Invalid or incomplete multibyte or wide character",
            88 => "Socket operation on non-socket",
            90 => "Message too long",
            95 => "Operation not supported",
            97 => "Address family not supported by protocol",
            98 => "Address already in use",
            99 => "Cannot assign requested address",
            100 => "Network is down",
            101 => "Network is unreachable",
            103 => "Software caused connection abort",
            104 => "Connection reset by peer",
            105 => "No buffer space available",
            106 => "Transport endpoint is already connected",
            107 => "Transport endpoint is not connected",
            110 => "Connection timed out",
            111 => "Connection refused",
            113 => "No route to host",
            114 => "Operation already in progress",
            115 => "Operation now in progress",
            122 => "Disk quota exceeded",
            125 => "Operation canceled",
            other => return format!("Unknown error {other}").into(),
        })
    }
}

/// Goes by the kind of error where Rust has one, since the host's own numbers may be another
/// system's.
#[cfg(feature = "std")]
impl From<std::io::Error> for Errno {
    fn from(error: std::io::Error) -> Errno {
        use std::io::ErrorKind::*;
        Errno(match error.kind() {
            NotFound => 2,
            Interrupted => 4,
            WouldBlock => 11,
            OutOfMemory => 12,
            PermissionDenied => 13,
            ResourceBusy => 16,
            AlreadyExists => 17,
            CrossesDevices => 18,
            NotADirectory => 20,
            IsADirectory => 21,
            InvalidInput => 22,
            FileTooLarge => 27,
            StorageFull => 28,
            NotSeekable => 29,
            ReadOnlyFilesystem => 30,
            BrokenPipe => 32,
            InvalidFilename => 36,
            DirectoryNotEmpty => 39,
            _ => error.raw_os_error().filter(|_| cfg!(target_os = "linux")).unwrap_or(5),
        })
    }
}
