//! svm, a virtual machine that runs C safely inside Rust programs.
