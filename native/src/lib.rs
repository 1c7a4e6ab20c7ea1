//! The x86-64 and RISC-V targets of the svc C compiler (internal).
