//! The compilers and engines that run the workloads.

use std::path::Path;
use std::process::Command;

use svc_test_support::Workload;

use crate::TOOLS;
use crate::measure::command;

/// A way to build a workload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compiler {
    Gcc,
    GccO0,
    Tcc,
    Native,
    Wasm,
    Vm,
    VmO0,
}

impl Compiler {
    pub const ALL: [Compiler; 7] = [Self::Gcc, Self::GccO0, Self::Tcc, Self::Native, Self::Wasm, Self::Vm, Self::VmO0];

    pub fn needs(self) -> &'static [&'static str] {
        match self {
            Self::Gcc | Self::GccO0 | Self::Native => &["gcc"],
            Self::Tcc => &["tcc"],
            Self::Wasm => &["clang", "wasm-ld"],
            Self::Vm | Self::VmO0 => &[],
        }
    }

    /// Every output is stripped, so that sizes compare.
    pub fn command(self, workload: &Workload, output: &Path) -> Command {
        let mut command = match self {
            Self::Gcc => command(["gcc", "-O2", "-s"]),
            Self::GccO0 => command(["gcc", "-O0", "-s"]),
            Self::Tcc => command(["tcc"]),
            Self::Native => TOOLS.svc(["build", "-t", "x86_64", "-O2", "--strip"]),
            Self::Wasm => {
                command(["clang", "--target=wasm32-wasi", "--sysroot=/usr", "-O2", "-s", "-Wl,-z,stack-size=1048576"])
            }
            Self::Vm => TOOLS.svc(["build", "-O2", "--strip"]),
            Self::VmO0 => TOOLS.svc(["build", "-O0", "--strip"]),
        };
        if self == Self::Wasm {
            command.args(workload.wasm_flags());
        }
        command.args(workload.cc_args()).args(["-w", "-lm", "-o"]).arg(output);
        command
    }
}

/// A compiler, and what runs its output.
#[derive(Clone)]
pub struct Contestant {
    pub name: &'static str,
    pub compiler: Compiler,
    /// The words before the program.
    pub runner: Vec<String>,
}

pub const GCC: &str = "gcc -O2";
pub const GCC_O0: &str = "gcc -O0";
pub const NATIVE: &str = "svc x86-64";
pub const WASMI: &str = "wasmi";
pub const SVM: &str = "svm";
pub const SVM_O0: &str = "svm -O0";
pub const FUEL: &str = "svm fuel";
pub const JIT: &str = "svm jit";
pub const LOOP: &str = "svm loop";
pub const UNPINNED: &str = "svm unpinned";

pub fn contestants() -> Vec<Contestant> {
    let contestant = |name, compiler, runner: &[&str]| Contestant {
        name,
        compiler,
        runner: runner.iter().map(|&word| word.into()).collect(),
    };
    vec![
        contestant(GCC, Compiler::Gcc, &[]),
        contestant(GCC_O0, Compiler::GccO0, &[]),
        contestant("tcc", Compiler::Tcc, &[]),
        contestant(NATIVE, Compiler::Native, &[]),
        contestant(WASMI, Compiler::Wasm, &["wasmi"]),
        contestant(SVM, Compiler::Vm, &[TOOLS.svm, "run"]),
        contestant(SVM_O0, Compiler::VmO0, &[TOOLS.svm, "run"]),
        contestant(FUEL, Compiler::Vm, &[TOOLS.svm, "run", "--fuel", "1000000000000000"]),
    ]
}

impl Contestant {
    pub fn needs(&self) -> Vec<&str> {
        let runner = self.runner.first().map(String::as_str).filter(|program| !Path::new(program).is_absolute());
        self.compiler.needs().iter().copied().chain(runner).collect()
    }

    pub fn command(&self, program: &Path, args: &[String]) -> Command {
        let mut command = command(self.runner.iter().map(Path::new).chain([program]));
        command.args(args);
        command
    }
}
