//! The system's assembler and linker, reached through its C compiler driver, which knows where the
//! C library is.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use svc_ir::Arch;

/// Set in the driver's environment, so that svc notices when the "system's" driver is svc again.
const NESTING_MARK: &str = "SVC_IS_LINKING";

#[derive(Debug, thiserror::Error)]
pub enum ToolchainError {
    #[error(
        "cannot find `{program}`, which assembles and links for {arch}: install {packages}, or set {variable}"
    )]
    Missing { program: String, arch: Arch, packages: String, variable: String },
    #[error(
        "`{program}` is svc itself, which needs another driver to assemble and link: set {variable}"
    )]
    Circular { program: String, variable: String },
    #[error("cannot run `{program}`: {source}")]
    Io { program: String, source: io::Error },
    /// The tool has printed its own messages.
    #[error("{action} failed ({status})")]
    Failed { action: &'static str, status: ExitStatus },
}

#[derive(Clone, Debug)]
pub struct Toolchain {
    arch: Arch,
    program: OsString,
    sysroot: Option<PathBuf>,
}

impl Toolchain {
    /// The driver that a variable such as `SVC_CC_X86_64` names; or else `cc`, or Debian's cross
    /// compiler.
    pub fn new(arch: Arch) -> Toolchain {
        let usual = if is_host(arch) { "cc".to_owned() } else { format!("{arch}-linux-gnu-gcc") };
        Toolchain {
            arch,
            program: std::env::var_os(variable(arch)).unwrap_or(usual.into()),
            sysroot: None,
        }
    }

    pub fn with_sysroot(self, sysroot: Option<PathBuf>) -> Toolchain {
        Toolchain { sysroot, ..self }
    }

    /// Makes an object file from assembly text. `options` are as gcc takes them, such as `-Wa,…`.
    pub fn assemble(
        &self,
        text: impl AsRef<[u8]>,
        options: &[OsString],
        object: &Path,
    ) -> Result<(), ToolchainError> {
        // On standard input the source has no name, which keeps temporary names out of the object.
        let source = tempfile::tempfile().and_then(|mut file| {
            file.write_all(text.as_ref())?;
            io::Seek::rewind(&mut file).map(|()| file)
        });
        let mut command = self.command();
        command.args(options).args(["-c", "-x", "assembler", "-", "-o"]).arg(object);
        self.run("assembling", command.stdin(source.map_err(|error| self.failure(error))?))
    }

    /// Links objects and libraries. `args` are as gcc takes them.
    pub fn link(&self, args: &[impl AsRef<OsStr>], output: &Path) -> Result<(), ToolchainError> {
        self.run("linking", self.command().args(args).arg("-o").arg(output))
    }

    /// Asks the driver about the toolchain, with an option such as `-print-search-dirs`. It prints
    /// the answer.
    pub fn query(&self, args: &[impl AsRef<OsStr>]) -> Result<(), ToolchainError> {
        self.run("asking the toolchain", self.command().args(args))
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        if let Some(sysroot) = &self.sysroot {
            command.arg("--sysroot").arg(sysroot);
        }
        command.env(NESTING_MARK, "1");
        command
    }

    fn run(&self, action: &'static str, command: &mut Command) -> Result<(), ToolchainError> {
        if std::env::var_os(NESTING_MARK).is_some() {
            let program = self.program.display().to_string();
            return Err(ToolchainError::Circular { program, variable: variable(self.arch) });
        }
        let status = command.status().map_err(|error| self.failure(error))?;
        if status.success() { Ok(()) } else { Err(ToolchainError::Failed { action, status }) }
    }

    fn failure(&self, source: io::Error) -> ToolchainError {
        let (program, arch) = (self.program.display().to_string(), self.arch);
        let packages = match arch.description().debian_name.filter(|_| !is_host(arch)) {
            Some(name) => {
                let triple = arch.description().triple.replace('_', "-");
                format!("a cross toolchain (Debian: gcc-{triple} libc6-dev-{name}-cross qemu-user)")
            }
            None => "gcc or clang (Debian: build-essential)".to_owned(),
        };
        match source.kind() {
            io::ErrorKind::NotFound => {
                ToolchainError::Missing { program, arch, packages, variable: variable(arch) }
            }
            _ => ToolchainError::Io { program, source },
        }
    }
}

fn is_host(arch: Arch) -> bool {
    cfg!(target_os = "linux") && arch.name() == std::env::consts::ARCH
}

fn variable(arch: Arch) -> String {
    format!("SVC_CC_{}", arch.name().to_uppercase())
}
