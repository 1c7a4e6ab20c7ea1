//! The quadruples of the svc C compiler (internal).
