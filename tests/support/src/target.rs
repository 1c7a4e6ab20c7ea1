//! Builds and runs programs on each target.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use crate::{Finished, assert_same_text, run, scratch_folder};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Vm,
    X86_64,
    Riscv64,
    Aarch64,
}

impl Target {
    pub const ALL: [Target; 4] = [Target::Vm, Target::X86_64, Target::Riscv64, Target::Aarch64];
    pub const NATIVE: [Target; 3] = [Target::X86_64, Target::Riscv64, Target::Aarch64];

    pub fn name(self) -> &'static str {
        match self {
            Target::Vm => "vm",
            Target::X86_64 => "x86_64",
            Target::Riscv64 => "riscv64",
            Target::Aarch64 => "aarch64",
        }
    }

    /// The targets with these names. A misspelt name fails, since it would leave tests out unseen.
    pub fn all_named(names: &[&str]) -> Vec<Target> {
        for name in names {
            assert!(Target::ALL.map(Target::name).contains(name), "`{name}` is not a target");
        }
        Target::ALL.into_iter().filter(|target| names.contains(&target.name())).collect()
    }

    pub fn is_host(self) -> bool {
        self.name() == std::env::consts::ARCH
    }

    /// The programs that building and running need: gcc, then the emulator.
    pub fn needs(self) -> &'static [&'static str] {
        match self {
            Target::Vm => &[],
            _ if self.is_host() => &["gcc"],
            Target::X86_64 => &["x86_64-linux-gnu-gcc", "qemu-x86_64"],
            Target::Riscv64 => &["riscv64-linux-gnu-gcc", "qemu-riscv64"],
            Target::Aarch64 => &["aarch64-linux-gnu-gcc", "qemu-aarch64"],
        }
    }
}

/// The paths of the two binaries; see [`tools!`](crate::tools).
#[derive(Clone, Copy, Debug)]
pub struct Tools {
    pub svc: &'static str,
    pub svm: &'static str,
}

impl Tools {
    pub fn svc<S: AsRef<OsStr>>(self, args: impl IntoIterator<Item = S>) -> Command {
        let mut command = Command::new(self.svc);
        command.args(args);
        command
    }

    pub fn svm<S: AsRef<OsStr>>(self, args: impl IntoIterator<Item = S>) -> Command {
        let mut command = Command::new(self.svm);
        command.args(args);
        command
    }

    /// Builds a program, checking the quadruples after each pass and each register allocation.
    pub fn build<S: AsRef<OsStr>>(
        self,
        target: Target,
        args: impl IntoIterator<Item = S>,
        program: &Path,
    ) -> Finished {
        run(self
            .svc(["build", "--verify-each", "-t", target.name(), "-o"])
            .arg(program)
            .args(args)
            .arg("-lm"))
    }

    /// The commands that run a built program: for the VM, one for each engine.
    pub fn runners(self, target: Target, program: &Path) -> Vec<Command> {
        let mut commands = match target {
            Target::Vm => ENGINES
                .iter()
                .map(|engine| self.svm(["run", "--dir", ".", "--engine", engine]))
                .collect(),
            _ if target.is_host() => return vec![Command::new(program)],
            _ => vec![Command::new(target.needs()[1])],
        };
        for command in &mut commands {
            if target != Target::Vm {
                command.arg("-L").arg(format!("/usr/{}-linux-gnu", target.name()));
            }
            command.arg(program);
        }
        commands
    }

    /// Builds a program and requires that, with `run_args` and in an empty folder, it prints
    /// `expected` and succeeds.
    pub fn check<S: AsRef<OsStr>>(
        self,
        target: Target,
        args: impl IntoIterator<Item = S>,
        run_args: &[String],
        expected: &str,
    ) {
        let folder = scratch_folder();
        let program = folder.path().join("program");
        self.build(target, args, &program).success();
        for mut command in self.runners(target, &program) {
            let workplace = scratch_folder();
            let actual = run(command.args(run_args).current_dir(workplace.path())).success();
            assert_same_text(expected, &actual, &format!("{command:?} printed something else"));
        }
    }
}

const ENGINES: &[&str] =
    if cfg!(any(target_arch = "x86_64", all(target_arch = "aarch64", target_os = "linux"))) {
        &["interp", "jit"]
    } else {
        &["interp"]
    };

/// Whether this machine's processor has all these features of x86-64, under gcc's names.
pub fn has_features(features: &[&str]) -> bool {
    let description = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    features.iter().all(|&feature| {
        let name = match feature {
            "pclmul" => "pclmulqdq",
            "bmi" => "bmi1",
            "lzcnt" => "abm",
            other => &other.replace('.', "_"),
        };
        cfg!(target_arch = "x86_64") && description.split_whitespace().any(|word| word == name)
    })
}
