//! The svc C compiler as a library.
