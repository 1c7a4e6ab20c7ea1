//! Every call that takes a path, on every form of path, gives what Linux gives.
//!
//! `paths.out` is what `paths.c` prints when it is built with gcc. Where there is a gcc, the test
//! checks that too.

use crate::TOOLS;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use svc_test_support::{
    Target, assert_same_text, check_golden, is_installed, project_path, run, scratch_folder,
};

const CALLS: &str = "read write create create-new no-follow folder stat lstat access readlink \
    chmod unlink rmdir remove mkdir rename-from rename-file-to rename-folder-to chdir";
/// The number of paths in `paths.c`.
const TREES: usize = 32;

fn make_tree(tree: &Path) {
    fs::create_dir_all(tree.join("empty")).unwrap();
    fs::create_dir(tree.join("full")).unwrap();
    fs::write(tree.join("file"), "text").unwrap();
    fs::write(tree.join("full/inner"), "text").unwrap();
    for (link, target) in [
        ("to-file", Path::new("file")),
        ("to-file-slash", Path::new("file/")),
        ("to-empty", Path::new("empty")),
        ("to-missing", Path::new("missing")),
        ("loop", Path::new("loop")),
        ("full/up", Path::new("..")),
        ("absolute-file", &tree.join("file")),
        ("absolute-full", &tree.join("full")),
    ] {
        symlink(target, tree.join(link)).unwrap();
    }
}

fn outcomes(command: impl Fn() -> Command) -> String {
    let mut printed = String::new();
    for call in CALLS.split_whitespace() {
        let folder = scratch_folder();
        for number in 0..TREES {
            make_tree(&folder.path().join(number.to_string()));
        }
        printed += &run(command().arg(call).arg(folder.path()).current_dir(&folder)).success();
    }
    without_contested_errors(&printed)
}

/// A final slash can give a path a second fault, and kernels differ in which one they report.
fn without_contested_errors(outcomes: &str) -> String {
    let mut settled = String::new();
    for line in outcomes.lines() {
        match line.split_once("/: ") {
            Some((call, outcome)) if outcome != "0" => settled += &format!("{call}/ fails\n"),
            _ => settled += &format!("{line}\n"),
        }
    }
    settled
}

#[test]
fn paths_mean_what_they_mean_to_linux() {
    let (source, folder) = (project_path("tests/sandbox/paths/paths.c"), scratch_folder());
    let program = folder.path().join("program");
    TOOLS.build(Target::Vm, [&source], &program).success();
    let of_guest = outcomes(|| {
        let mut command = TOOLS.svm(["run", "--dir", "."]);
        command.arg(&program);
        command
    });
    check_golden(&project_path("tests/sandbox/paths/paths.out"), &of_guest);
    if cfg!(target_os = "linux") && is_installed("gcc") {
        run(Command::new("gcc").arg(&source).arg("-o").arg(&program)).success();
        let of_linux = outcomes(|| Command::new(&program));

        assert_same_text(&of_linux, &of_guest, "the guest's outcomes differ from Linux's");
    }
}
