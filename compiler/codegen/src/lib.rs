//! The register allocator of the svc C compiler (internal).
