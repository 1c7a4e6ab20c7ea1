//! The C library of the svm virtual machine.
