//! A temporary folder with a copy of `project/`, where commands run with `svc`, `svc-cc` and `svm`
//! on their `PATH`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use svc_test_support::{
    Finished, Target, TempDir, Trial, project_path, read, run, scratch_folder, tools, trial,
};

/// What the program of `project/` prints.
pub const PROJECT_OUTPUT: &str = "115 2 1 5\n";

pub struct Workplace(TempDir);

pub type Test = fn(Workplace);

/// Trials named `group::name` that need gcc and binutils, each in a workplace of its own.
pub fn trials_of(group: &str, tests: &[(&str, Test)]) -> Vec<Trial> {
    let mut trials = Vec::new();
    for &(name, test) in tests {
        trials.push(trial(format!("{group}::{name}"), &["gcc", "ar"], move || {
            test(Workplace::new());
        }));
    }
    trials
}

impl Workplace {
    pub fn new() -> Workplace {
        let place = Workplace(scratch_folder());
        for entry in project_path("tests/cc/project").read_dir().unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), place.0.path().join(entry.file_name())).unwrap();
        }
        fs::create_dir(place.path("bin")).unwrap();
        symlink(tools!().svc, place.path("bin/svc")).unwrap();
        symlink(tools!().svc, place.path("bin/svc-cc")).unwrap();
        symlink(tools!().svm, place.path("bin/svm")).unwrap();
        place
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        read(self.path(name))
    }

    pub fn command(&self, program: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = [self.path("bin")].into_iter().chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .env("PATH", std::env::join_paths(folders).unwrap())
            .env("LC_ALL", "C");
        command
    }

    /// Runs a line of shell.
    pub fn attempt(&self, line: &str) -> Finished {
        run(self.command("sh").args(["-ec", line]))
    }

    /// The same, for its output. It must succeed.
    #[track_caller]
    pub fn shell(&self, line: &str) -> String {
        self.attempt(line).success()
    }

    /// Runs `line` with `CC` as gcc and then as `svc cc`, which must print the same.
    #[track_caller]
    pub fn agree(&self, line: &str) {
        let expected = self.shell(&line.replace("CC", "gcc"));
        assert_eq!(self.shell(&line.replace("CC", "svc cc")), expected, "{line}");
    }

    #[track_caller]
    pub fn output_of(&self, target: Target, program: &str) -> String {
        run(tools!().runners(target, &self.path(program))[0].current_dir(&self.0)).success()
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
