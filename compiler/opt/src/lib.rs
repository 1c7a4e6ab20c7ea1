//! The optimizer of the svc C compiler (internal).
