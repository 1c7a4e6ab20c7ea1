//! The project's files, and golden ones.

use std::path::{Path, PathBuf};

/// A path given from the root of the project.
pub fn project_path(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("this crate is in tests/support")
        .join(path)
}

pub fn scratch_folder() -> tempfile::TempDir {
    tempfile::tempdir().expect("a temporary folder can be made")
}

pub fn read(path: impl AsRef<Path>) -> String {
    let bytes =
        std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The files with an extension in and below a folder of the project, sorted. There must be some.
pub fn files_under(folder: &str, extension: &str) -> Vec<PathBuf> {
    let (mut pending, mut found) = (vec![project_path(folder)], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(
                path.read_dir()
                    .expect("the folder can be read")
                    .map(|entry| entry.expect("it can be listed").path()),
            );
        } else if path.extension().is_some_and(|actual| actual == extension) {
            found.push(path);
        }
    }
    assert!(!found.is_empty(), "{folder} has no .{extension} files");
    found.sort();
    found
}

/// Compares text with a file, or rewrites the file if `BLESS` is set.
pub fn check_golden(path: &Path, actual: &str) {
    if std::env::var_os("BLESS").is_some() {
        return std::fs::write(path, actual).expect("the golden file can be written");
    }
    assert_same_text(
        &read(path),
        actual,
        &format!("{} differs (BLESS=1 rewrites it)", path.display()),
    );
}

/// Fails with the complaint and the differences, if there are any.
#[track_caller]
pub fn assert_same_text(expected: &str, actual: &str, complaint: &str) {
    let diff = || similar::TextDiff::from_lines(expected, actual).unified_diff().to_string();
    assert!(expected == actual, "{complaint}:\n{}", diff());
}
