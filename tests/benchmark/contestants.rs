//! The compilers and engines that run the workloads.

use std::path::Path;
use std::process::Command;

use svc_test_support::{Workload, run};

use crate::TOOLS;
use crate::measure::command;

/// A way to build a workload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compiler {
    Gcc,
    GccO0,
    Tcc,
    Native,
    NativeO0,
    Wasm,
    Vm,
    VmO0,
}

impl Compiler {
    pub const ALL: [Compiler; 8] = [
        Self::Gcc,
        Self::GccO0,
        Self::Tcc,
        Self::Native,
        Self::NativeO0,
        Self::Wasm,
        Self::Vm,
        Self::VmO0,
    ];

    pub fn needs(self) -> &'static [&'static str] {
        match self {
            Self::Gcc | Self::GccO0 | Self::Native | Self::NativeO0 => &["gcc"],
            Self::Tcc => &["tcc"],
            Self::Wasm => &["clang", "wasm-ld"],
            Self::Vm | Self::VmO0 => &[],
        }
    }

    /// Every output is without symbols, so that sizes compare. tcc writes none unless it is asked.
    pub fn command(self, workload: &Workload, output: &Path) -> Command {
        let mut command = match self {
            Self::Gcc => command(["gcc", "-O2", "-s"]),
            Self::GccO0 => command(["gcc", "-O0", "-s"]),
            Self::Tcc => command(["tcc"]),
            Self::Native => TOOLS.svc(["build", "-t", "x86_64", "-O2", "--strip"]),
            Self::NativeO0 => TOOLS.svc(["build", "-t", "x86_64", "-O0", "--strip"]),
            Self::Wasm => command([
                "clang",
                "--target=wasm32-wasi",
                "--sysroot=/usr",
                "-O2",
                "-s",
                "-Wl,-z,stack-size=1048576",
            ]),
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
pub const NATIVE_O0: &str = "svc x86-64 -O0";
pub const WASMI: &str = "wasmi";
pub const SVM: &str = "svm";
pub const SVM_O0: &str = "svm -O0";
pub const JIT: &str = "svm jit";
pub const LOOP: &str = "svm loop";

pub fn contestants() -> Vec<Contestant> {
    let interpreter = [TOOLS.svm, "run", "--engine", "interp"];
    let mut all = vec![
        Contestant::new(GCC, Compiler::Gcc, &[]),
        Contestant::new(GCC_O0, Compiler::GccO0, &[]),
        Contestant::new("tcc", Compiler::Tcc, &[]),
        Contestant::new(NATIVE, Compiler::Native, &[]),
        Contestant::new(NATIVE_O0, Compiler::NativeO0, &[]),
        Contestant::new(WASMI, Compiler::Wasm, &["wasmi"]),
        Contestant::new(SVM, Compiler::Vm, &interpreter),
        Contestant::new(SVM_O0, Compiler::VmO0, &interpreter),
    ];
    if svm::HAS_JIT {
        all.push(Contestant::new(JIT, Compiler::Vm, &[TOOLS.svm, "run", "--engine", "jit"]));
    }
    all
}

/// The interpreter with its portable dispatcher, built into the example host that needs no compiler.
pub fn looping(folder: &Path) -> Contestant {
    eprintln!("building {LOOP}...");
    let target = folder.join("loop");
    let mut cargo = command([env!("CARGO"), "build", "--release", "-p", "svc-libc"]);
    cargo.args(["--example", "run", "--target-dir"]).arg(&target);
    run(cargo.env("SVM_DISPATCH", "loop")).success();
    let host = target.join("release/examples/run");
    Contestant::new(LOOP, Compiler::Vm, &[host.to_str().expect("the path is UTF-8")])
}

impl Contestant {
    fn new(name: &'static str, compiler: Compiler, runner: &[&str]) -> Contestant {
        Contestant { name, compiler, runner: runner.iter().map(|&word| word.into()).collect() }
    }

    pub fn needs(&self) -> Vec<&str> {
        let runner = self
            .runner
            .first()
            .map(String::as_str)
            .filter(|program| !Path::new(program).is_absolute());
        self.compiler.needs().iter().copied().chain(runner).collect()
    }

    pub fn command(&self, program: &Path, args: &[String]) -> Command {
        let mut command = command(self.runner.iter().map(Path::new).chain([program]));
        command.args(args);
        command
    }
}
