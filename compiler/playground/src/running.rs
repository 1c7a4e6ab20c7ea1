//! Runs a program in slices, so that the page gets its output as it comes.

use anyhow::Result;
use serde_json::{Value, json};
use svc_ir::Arch;
use svc_libc::{ENTRY_POINT, Libc};
use svm::{Error, Instance, Options};

use crate::clock;
use crate::project::{self, Project};

/// The fuel of one slice, which takes some tens of milliseconds.
const SLICE: u64 = 5_000_000;
const MOST_MEMORY: u64 = 256 << 20;
/// More text than this would make the page slow.
pub const MOST_OUTPUT: u64 = 200_000;

pub struct Run {
    instance: Instance<Libc>,
}

pub fn limits() -> Options {
    Options::default().max_memory(MOST_MEMORY)
}

/// A library with the browser's clock, whose output is kept for the page.
pub fn plain_libc() -> Libc {
    clock::grant(Libc::default().capture_output().output_limit(MOST_OUTPUT))
}

/// The program may also read each of the project's files.
pub fn libc(project: &Project) -> Libc {
    let arguments = ["program"].into_iter().chain(project.arguments.iter().map(String::as_str));
    let mut libc = plain_libc().arguments(arguments).input(project.input.clone());
    for file in &project.files {
        libc = libc.file(&file.name, file.text.clone());
    }
    libc
}

/// The bytes of standard output and error since the last call. A slice may end inside a character,
/// so the page decodes them.
pub fn output(libc: &mut Libc) -> Value {
    libc.flush();
    json!({ "stdout": libc.take_output(), "stderr": libc.take_errors() })
}

/// Says how a call has ended.
pub fn ending(result: Result<(), Error>) -> Value {
    let (text, is_fault) = match result {
        Ok(()) => ("exited with status 0".into(), false),
        Err(Error::Exit(status)) => (format!("exited with status {status}"), false),
        Err(Error::Trap(trap)) => match trap.report() {
            Some(report) => (report.to_string(), true),
            None => (format!("trap: {trap}\n{}", trap.backtrace()), true),
        },
        Err(other) => (other.to_string(), true),
    };
    json!({ "text": text.trim_end(), "isFault": is_fault })
}

impl Run {
    pub fn new(project: &Project) -> Result<Run> {
        let mut settings = project.settings(Arch::Vm)?;
        if project.checked {
            project::apply(&mut settings, "--check")?;
        }
        let module = project.module(settings)?;
        let imports = svc_libc::imports_for(&module);
        let instance = Instance::new(&module, &imports, libc(project), &limits().fuel(SLICE))?;
        clock::pause_at_sleeps(instance.interrupt_handle());
        Ok(Run { instance })
    }

    /// Runs one slice. The ending is absent if there is more to do.
    pub fn advance(&mut self) -> Value {
        let instance = &mut self.instance;
        instance.set_fuel(SLICE);
        let result =
            if instance.is_paused() { instance.resume() } else { instance.call(ENTRY_POINT, ()) };
        let is_paused = matches!(result, Err(Error::Paused(_)));
        let ending = if is_paused { Value::Null } else { ending(result) };
        json!({ "output": output(instance.state_mut()), "ending": ending, "wait": clock::take_wait() })
    }
}
