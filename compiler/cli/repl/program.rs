//! The program that the entries build up: their declarations, and the instance that runs them.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use svc_driver::live::{LiveLinker, PRELUDE_HEADERS};
use svc_driver::{Input, Settings};
use svc_front::session::{Addition, Answer, Entry, Guest, Origin, Radix, Refusal, Session};
use svc_libc::Libc;
use svm::{FunctionPointer, Imports, Instance, InterruptHandle};

use super::screen;
use super::undo::Change;
use crate::console;
use crate::launch::Sandbox;
use crate::launch::reports::MessageFormat;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// The reason has been shown.
    Failed,
    Unfinished,
    /// It is whole, and has not run because the next line could be its `else`.
    AwaitsElse,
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
    /// How the values of entries are shown.
    pub radix: Radix,
    /// The text of each entry, whether or not it worked. The first is `<entry 1>`.
    pub history: Vec<String>,
    /// What `:undo` can take back, the latest last.
    pub changes: Vec<Change>,
    /// What the entry under way has done so far.
    effects: Effects,
    /// The `-l` options, and the objects, archives and quadruples that have been loaded.
    pub compiled_inputs: Vec<Input>,
    sandbox: Sandbox,
    pub instance: Instance<Libc>,
    imports: Imports<Libc>,
}

#[derive(Default)]
pub struct Effects {
    pub declares: bool,
    /// The pairs of pointers whose functions have changed places.
    pub swaps: Vec<(u64, u64)>,
}

/// An entry that has run to its end, with the address of its value if it has one.
type Finished = Option<(Answer, u64)>;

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
    pub fn new(mut settings: Settings, libraries: Vec<Input>, sandbox: Sandbox) -> Result<Program> {
        if settings.checking.is_on() {
            settings.settle();
        }
        let (mut linker, imports) = (LiveLinker::new(settings.clone()), svc_libc::imports());
        for library in &libraries {
            linker.read(library)?;
        }
        let libc = screen::watch(sandbox.grants("svc", vec!["repl".into()])?);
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
        let prelude: String = PRELUDE_HEADERS
            .iter()
            .map(|name| format!("#include <{name}.h>\n"))
            .chain(forced)
            .collect();
        let mut program = Program {
            settings,
            session: Session::new(&options),
            linker,
            interrupter,
            run_time: Duration::ZERO,
            radix: Radix::Decimal,
            history: Vec::new(),
            changes: Vec::new(),
            effects: Effects::default(),
            compiled_inputs: libraries,
            sandbox,
            instance,
            imports,
        };
        if program.add(entry("<prelude>", prelude.as_bytes(), Origin::Prelude), true).is_err() {
            return Err(svc_driver::Error::Diagnosed.into());
        }
        Ok(program)
    }

    /// Forgets every entry.
    pub fn reset(&mut self) -> Result<()> {
        let mut libraries = self.compiled_inputs.clone();
        libraries.retain(|input| matches!(input, Input::Library(_)));
        let fresh = Program::new(self.settings.clone(), libraries, self.sandbox.clone())?;
        *self.interrupter.0.lock().unwrap_or_else(PoisonError::into_inner) =
            fresh.instance.interrupt_handle();
        *self = Program { interrupter: self.interrupter.clone(), ..fresh };
        Ok(())
    }

    /// Unless `is_final`, text that could go on is left for later.
    pub fn enter(&mut self, text: &[u8], is_final: bool) -> Result<Outcome> {
        let name = format!("<entry {}>", self.history.len() + 1);
        let shown = String::from_utf8_lossy(text).trim_end().to_owned();
        let result =
            self.undoably(&shown, |this| this.add(entry(&name, text, Origin::Typed), is_final));
        if !matches!(result, Err(Outcome::Unfinished | Outcome::AwaitsElse)) {
            self.history.push(shown);
        }
        match result {
            Ok(Some((answer, address))) => {
                self.session.keep_answer(&answer);
                say(self.session.show(&answer, address, self.radix, self))
            }
            Ok(None) => Ok(Outcome::Done),
            Err(outcome) => Ok(outcome),
        }
    }

    /// Whether more lines could belong to `text`. Nothing is run.
    pub fn could_go_on(&mut self, text: &str) -> bool {
        match self.session.compile(entry("<entry>", text.as_bytes(), Origin::Typed)) {
            Ok(addition) => addition.could_go_on,
            Err(refusal) => refusal == Refusal::Unfinished,
        }
    }

    pub fn load(&mut self, path: &Path) -> Result<Outcome> {
        let name = path.display().to_string();
        let is_compiled = path.extension().is_some_and(|it| it == "o" || it == "a" || it == "ir");
        let result = self.undoably(&format!(":load {name}"), |this| {
            if is_compiled {
                return this.add_compiled(&Input::file(path));
            }
            let text = std::fs::read(path)
                .map_err(|error| complain(format_args!("cannot read `{name}`: {error}")))?;
            this.add(entry(&name, &text, Origin::File), true)
        });
        Ok(result.err().unwrap_or(Outcome::Done))
    }

    /// Does something that `:undo` will know by `text`.
    fn undoably<T>(&mut self, text: &str, work: impl FnOnce(&mut Program) -> T) -> T {
        let before = Change::begin(self, text);
        let result = work(self);
        let effects = std::mem::take(&mut self.effects);
        before.finish(self, effects);
        result
    }

    pub fn show_diagnostics(&mut self) {
        for diagnostic in &self.session.take_diagnostics() {
            console::show(diagnostic);
        }
    }

    /// Compiles, links and runs an entry. Gives an outcome if it does not get to its end.
    fn add(&mut self, entry: Entry, is_final: bool) -> Result<Finished, Outcome> {
        let addition = match self.session.compile(entry) {
            Err(Refusal::Unfinished) if !is_final => return Err(Outcome::Unfinished),
            Ok(addition) if addition.could_go_on && !is_final => return Err(Outcome::AwaitsElse),
            Err(Refusal::NeedsLength(expression)) => {
                let lengths = [entry.lengths, &[self.evaluate(entry.name, &expression)?]].concat();
                return self.add(Entry { lengths: &lengths, ..entry }, true);
            }
            Err(Refusal::NeedsSplitting([first, second])) => {
                self.add(Entry { text: first.as_bytes(), ..entry }, true)?;
                return self.add(Entry { text: second.as_bytes(), lengths: &[], ..entry }, true);
            }
            other => other,
        };
        self.show_diagnostics();
        let Addition { module, steps, answer, declares, .. } =
            addition.map_err(|_| Outcome::Failed)?;
        self.linker.remember_source(entry.name, entry.text);
        let initializer = self.link(module, &steps).map_err(complain)?;
        self.session.commit();
        self.effects.declares |= declares;
        let functions = steps.iter().filter_map(|step| self.linker.address_of(step));
        let functions: Vec<u64> = initializer.into_iter().chain(functions).collect();
        if let Some((outcome, unfinished)) = self.execute(&functions) {
            self.session.note_failure(&steps[steps.len().saturating_sub(unfinished)..]);
            return Err(outcome);
        }
        Ok(answer.and_then(|answer| self.linker.address_of(&answer.holder).map(|at| (answer, at))))
    }

    /// The value of an integer expression.
    fn evaluate(&mut self, name: &str, expression: &str) -> Result<i64, Outcome> {
        let question = format!("(long)({expression})");
        let answer = self.add(entry(name, question.as_bytes(), Origin::Internal), true)?;
        let bytes = answer.and_then(|(_, address)| self.bytes(address, 8)?.try_into().ok());
        bytes.map(i64::from_le_bytes).ok_or_else(|| complain("the array's length cannot be read"))
    }

    fn add_compiled(&mut self, input: &Input) -> Result<Finished, Outcome> {
        let module = self.linker.read(input).map_err(complain)?;
        let initializer = self.link(module, &[]).map_err(complain)?;
        self.effects.declares = true;
        if self.compiled_inputs.iter().all(|known| known.path() != input.path()) {
            self.compiled_inputs.push(input.clone());
        }
        match self.execute(initializer.as_slice()) {
            Some((outcome, _)) => Err(outcome),
            None => Ok(None),
        }
    }

    /// Adds the module to the instance, and gives the function that runs its constructors.
    fn link(&mut self, module: svc_ir::Module, steps: &[String]) -> Result<Option<u64>> {
        let installed = self.linker.install(module, steps, &mut self.instance, &self.imports)?;
        self.effects.swaps.extend(installed.swaps);
        Ok(installed.initializer)
    }

    /// Calls the functions. If one does not return, gives the outcome and how many have not.
    fn execute(&mut self, functions: &[u64]) -> Option<(Outcome, usize)> {
        self.instance.interrupt_handle().cancel();
        if let Some(fuel) = self.sandbox.fuel {
            self.instance.set_fuel(fuel);
        }
        let start = Instant::now();
        let mut failure = None;
        for (at, &function) in functions.iter().enumerate() {
            if let Err(error) = self.instance.call::<()>(FunctionPointer(function), ()) {
                failure = Some((at, error));
                break;
            }
        }
        self.run_time = start.elapsed();
        self.instance.state_mut().flush();
        screen::end_line();
        failure.map(|(at, error)| (self.report(error), functions.len() - at))
    }

    /// Says why the code has stopped.
    fn report(&self, error: svm::Error) -> Outcome {
        let (cause, backtrace) = match error {
            svm::Error::Exit(status) => {
                console::tell(format_args!("exited with status {status}"));
                return if status == 0 { Outcome::Done } else { Outcome::Failed };
            }
            svm::Error::Trap(ref trap) if let Some(report) = trap.report() => {
                MessageFormat::Text.show_report(report);
                return Outcome::Failed;
            }
            svm::Error::Trap(trap) => match trap.backtrace().frames().first() {
                Some(frame) if self.linker.is_stub(&frame.function) => (
                    format!("trap: `{}` is declared, but not defined yet", frame.function),
                    trap.backtrace().clone(),
                ),
                _ => (format!("trap: {trap}"), trap.backtrace().clone()),
            },
            svm::Error::Paused(pause) => (pause.to_string(), self.instance.backtrace()),
            other => return complain(other),
        };
        console::tell(format!("{cause}\n{backtrace}").trim_end());
        Outcome::Failed
    }
}

fn entry<'a>(name: &'a str, text: &'a [u8], origin: Origin) -> Entry<'a> {
    Entry { name, text, origin, lengths: &[] }
}

impl Guest for Program {
    fn bytes(&self, address: u64, size: u64) -> Option<&[u8]> {
        self.instance.memory().bytes(address, size).ok()
    }

    fn function_name(&self, pointer: u64) -> Option<&str> {
        self.linker.function_name(pointer)
    }
}
