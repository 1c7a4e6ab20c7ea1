//! What the tests and the benchmark of svc share. A failure here is a panic, which fails the test.

mod files;
mod process;
mod programs;
mod target;
mod trials;
mod workloads;

pub use libtest_mimic::Trial;
pub use tempfile::TempDir;

pub use crate::files::{
    assert_same_text, check_golden, files_under, project_path, read, scratch_folder,
};
pub use crate::process::{Finished, is_installed, run, run_with};
pub use crate::programs::{TestProgram, own_output, test_programs};
pub use crate::target::{Target, Tools, has_features};
pub use crate::trials::{count_from_env, run_trials, trial};
pub use crate::workloads::{Run, Workload, crate_root, load_workloads};

/// The [`Tools`] that cargo built for the calling test.
#[macro_export]
macro_rules! tools {
    () => {
        $crate::Tools { svc: env!("CARGO_BIN_EXE_svc"), svm: env!("CARGO_BIN_EXE_svm") }
    };
}
