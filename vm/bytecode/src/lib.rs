//! The bytecode format of the svm virtual machine (internal).
