//! The program that the entries build up: their declarations, and the instance that runs them.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use svc_driver::Settings;
use svc_driver::live::LiveLinker;
use svc_front::session::{Addition, Entry, Guest, Refusal, Session};
use svc_libc::Libc;
use svm::{FunctionPointer, Imports, Instance, InterruptHandle};

use crate::console;
use crate::launch::Sandbox;
use crate::launch::reports::MessageFormat;

const HEADERS: [&str; 15] = [
    "assert", "ctype", "errno", "float", "inttypes", "limits", "math", "stdarg", "stdbool",
    "stddef", "stdint", "stdio", "stdlib", "string", "time",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// The reason has been shown.
    Failed,
    Unfinished,
    Quit,
}

/// Stops whichever instance is running, from a signal handler.
#[derive(Clone)]
pub struct Interrupter(Arc<Mutex<InterruptHandle>>);

impl Interrupter {
    pub fn interrupt(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).interrupt();
    }
}

pub struct Program {
    pub settings: Settings,
    pub session: Session,
    pub linker: LiveLinker,
    pub interrupter: Interrupter,
    /// How long the code of the last entry ran.
    pub run_time: Duration,
    sandbox: Sandbox,
    instance: Instance<Libc>,
    imports: Imports<Libc>,
    entries: u32,
}

pub fn say(text: impl std::fmt::Display) -> Result<Outcome> {
    console::print(format!("{text}\n").as_bytes()).map(|()| Outcome::Done)
}

pub fn complain(problem: impl std::fmt::Display) -> Outcome {
    for line in problem.to_string().lines() {
        console::tell(format_args!("error: {line}"));
    }
    Outcome::Failed
}

impl Program {
    pub fn new(mut settings: Settings, sandbox: Sandbox) -> Result<Program> {
        if settings.checking.is_on() {
            settings.settle();
        }
        let (linker, imports) = (LiveLinker::new(settings.clone()), svc_libc::imports());
        let libc = sandbox.grants("svc", vec!["repl".into()])?;
        let instance = Instance::new(
            &svm::Module::load(linker.first_module()?)?,
            &imports,
            libc,
            &sandbox.limits(),
        )?;
        let interrupter = Interrupter(Arc::new(Mutex::new(instance.interrupt_handle())));
        // Files named by `-include` may define things, so they are read as part of an entry.
        let mut options = settings.front.clone();
        let forced = std::mem::take(&mut options.forced_includes)
            .into_iter()
            .map(|path| format!("#include \"{}\"\n", path.display()));
        let prelude: String =
            HEADERS.iter().map(|name| format!("#include <{name}.h>\n")).chain(forced).collect();
        let (session, run_time) = (Session::new(&options), Duration::ZERO);
        let mut program = Program {
            settings,
            session,
            linker,
            interrupter,
            run_time,
            sandbox,
            instance,
            imports,
            entries: 0,
        };
        if program
            .add(Entry { name: "<prelude>", text: prelude.as_bytes(), is_file: true }, true)?
            != Outcome::Done
        {
            return Err(svc_driver::Error::Diagnosed.into());
        }
        Ok(program)
    }

    /// Forgets every entry.
    pub fn reset(&mut self) -> Result<()> {
        let fresh = Program::new(self.settings.clone(), self.sandbox.clone())?;
        *self.interrupter.0.lock().unwrap_or_else(PoisonError::into_inner) =
            fresh.instance.interrupt_handle();
        *self = Program { interrupter: self.interrupter.clone(), ..fresh };
        Ok(())
    }

    /// Unless `is_final`, text that could go on is left for later.
    pub fn enter(&mut self, text: &[u8], is_final: bool) -> Result<Outcome> {
        let outcome = self.add(
            Entry { name: &format!("<entry {}>", self.entries + 1), text, is_file: false },
            is_final,
        )?;
        self.entries += u32::from(outcome != Outcome::Unfinished);
        Ok(outcome)
    }

    pub fn load(&mut self, path: &Path) -> Result<Outcome> {
        match std::fs::read(path) {
            Ok(text) => self
                .add(Entry { name: &path.display().to_string(), text: &text, is_file: true }, true),
            Err(error) => Ok(complain(format_args!("cannot read `{}`: {error}", path.display()))),
        }
    }

    pub fn show_diagnostics(&mut self) {
        for diagnostic in &self.session.take_diagnostics() {
            console::show(diagnostic);
        }
    }

    fn add(&mut self, entry: Entry, is_final: bool) -> Result<Outcome> {
        let compiled = self.session.compile(entry);
        if matches!(compiled, Err(Refusal::Unfinished)) && !is_final {
            return Ok(Outcome::Unfinished);
        }
        self.show_diagnostics();
        let Ok(Addition { module, steps, answer }) = compiled else { return Ok(Outcome::Failed) };
        self.linker.remember_source(entry.name, entry.text);
        let functions = match self.link(module, &steps) {
            Ok(functions) => functions,
            Err(error) => return Ok(complain(error)),
        };
        self.session.commit();
        if let Some(outcome) = self.execute(&functions) {
            return Ok(outcome);
        }
        match answer.and_then(|answer| Some((self.linker.address_of(&answer.holder)?, answer))) {
            Some((address, answer)) => say(self.session.show(&answer, address, self)),
            None => Ok(Outcome::Done),
        }
    }

    /// Adds the module to the instance, and gives the functions to call.
    fn link(&mut self, module: svc_ir::Module, steps: &[String]) -> Result<Vec<u64>> {
        if module.symbols.is_empty() && module.assembly.is_empty() {
            return Ok(Vec::new());
        }
        let instance = &mut self.instance;
        let extension =
            self.linker.extend(module, steps, &mut |size| allocate_zeroed(instance, size))?;
        instance.link(&svm::Module::load(&extension.bytecode[..])?, &self.imports)?;
        for &(old, new) in &extension.redefinitions {
            instance.redefine(FunctionPointer(old), FunctionPointer(new))?;
        }
        let initializer = extension.initializer;
        self.linker.commit(extension);
        Ok(initializer
            .into_iter()
            .chain(steps.iter().filter_map(|step| self.linker.address_of(step)))
            .collect())
    }

    /// Calls the functions. Gives an outcome only if one of them does not return.
    fn execute(&mut self, functions: &[u64]) -> Option<Outcome> {
        self.instance.interrupt_handle().cancel();
        if let Some(fuel) = self.sandbox.fuel {
            self.instance.set_fuel(fuel);
        }
        let start = Instant::now();
        let result = functions
            .iter()
            .try_for_each(|&function| self.instance.call::<()>(FunctionPointer(function), ()));
        self.run_time = start.elapsed();
        self.instance.state_mut().flush();
        let (cause, backtrace) = match result.err()? {
            svm::Error::Exit(status) => {
                console::tell(format_args!("exited with status {status}"));
                return Some(if status == 0 { Outcome::Done } else { Outcome::Failed });
            }
            svm::Error::Trap(ref trap) if let Some(report) = trap.report() => {
                MessageFormat::Text.show_report(report);
                return Some(Outcome::Failed);
            }
            svm::Error::Trap(trap) => match trap.backtrace().frames().first() {
                Some(frame) if self.linker.is_stub(&frame.function) => (
                    format!("trap: `{}` is declared, but not defined yet", frame.function),
                    trap.backtrace().clone(),
                ),
                _ => (format!("trap: {trap}"), trap.backtrace().clone()),
            },
            svm::Error::Paused(pause) => (pause.to_string(), self.instance.backtrace()),
            other => return Some(complain(other)),
        };
        console::tell(format!("{cause}\n{backtrace}").trim_end());
        Some(Outcome::Failed)
    }
}

/// Reads the block before writing it, so that fresh pages stay uncommitted.
fn allocate_zeroed(instance: &mut Instance<Libc>, size: u64) -> Option<u64> {
    let (memory, libc) = instance.memory_and_state();
    let address = libc.allocate(memory, size)?;
    for byte in memory.bytes_mut(address, size).ok()?.iter_mut().filter(|byte| **byte != 0) {
        *byte = 0;
    }
    Some(address)
}

impl Guest for Program {
    fn bytes(&self, address: u64, size: u64) -> Option<&[u8]> {
        self.instance.memory().bytes(address, size).ok()
    }

    fn function_name(&self, pointer: u64) -> Option<&str> {
        self.linker.function_name(pointer)
    }
}
