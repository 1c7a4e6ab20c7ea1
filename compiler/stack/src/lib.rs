//! The bytecode target of the svc C compiler (internal).
