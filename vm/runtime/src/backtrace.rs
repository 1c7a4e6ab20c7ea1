//! Turns the places where frames stand into function names, files and lines.

use crate::engine::{Engine, Site};
use crate::machine::Machine;
use crate::threads::MAIN_THREAD;
use alloc::{format, string::String, vec::Vec};
use core::fmt;
use svc_bytecode::Position;

/// Runaway recursion has a great many frames, and the innermost ones tell the story.
const MAX_SITES: usize = 32;
/// With the inlined calls, of which a file can describe a chain of any length.
const MAX_FRAMES: usize = 256;

/// The calls under way in a guest, innermost first, inlined ones included.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Backtrace {
    frames: Vec<BacktraceFrame>,
    omitted: usize,
    /// How many threads were started before this one.
    earlier_threads: u32,
    other_threads: Vec<Backtrace>,
}

/// One call in a [`Backtrace`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BacktraceFrame {
    /// The function's name, or `#number` in a stripped module.
    pub function: String,
    /// The file and line, unless the module is stripped or the function is the host's.
    pub location: Option<(String, u32)>,
    /// Whether the function was inlined into that of the next frame.
    pub inlined: bool,
}

impl Backtrace {
    pub(crate) fn capture(engine: &dyn Engine, machine: &Machine) -> Backtrace {
        Backtrace::of_thread(machine.running_thread(), engine, machine)
    }

    /// The running thread's calls, and those of the others.
    pub(crate) fn capture_all(engine: &dyn Engine, machine: &Machine) -> Backtrace {
        let mut backtrace = Backtrace::capture(engine, machine);
        for (&number, thread) in machine.threads.iter().flat_map(|threads| &threads.parked) {
            backtrace.other_threads.push(Backtrace::of_thread(number, &*thread.calls, machine));
        }
        backtrace
    }

    fn of_thread(number: u32, engine: &dyn Engine, machine: &Machine) -> Backtrace {
        let sites = engine.sites(machine);
        let mut backtrace = Backtrace {
            omitted: sites.len().saturating_sub(MAX_SITES),
            earlier_threads: number - MAIN_THREAD,
            ..Backtrace::default()
        };
        for &site in sites.iter().take(MAX_SITES) {
            backtrace.add_site(machine, site);
        }
        backtrace
    }

    /// Adds the calls that were inlined at a site, and then that of the site's own function.
    fn add_site(&mut self, machine: &Machine, site: Site) {
        let function = machine.functions().get(site.function);
        let image = function.module.image();
        let debug = &image.module().debug;
        let locate =
            |position: Position| (debug.files[position.file as usize].as_str(), position.line);
        let mut position =
            function.proc_index().and_then(|proc| image.position(proc, site.instr.unwrap_or(0)));
        while let Some(call) = position.and_then(|position| position.inlined) {
            let call = &debug.inlined_calls[call as usize];
            self.add_frame(&call.callee, position.map(locate), true);
            position = Some(call.call);
        }
        match function.name() {
            "" => self.add_frame(&format!("#{}", site.function), position.map(locate), false),
            name => self.add_frame(name, position.map(locate), false),
        }
    }

    fn add_frame(&mut self, function: &str, location: Option<(&str, u32)>, inlined: bool) {
        if self.frames.len() < MAX_FRAMES {
            let location = location.map(|(file, line)| (file.into(), line));
            self.frames.push(BacktraceFrame { function: function.into(), location, inlined });
        } else {
            self.omitted += 1;
        }
    }

    /// The innermost calls.
    pub fn frames(&self) -> &[BacktraceFrame] {
        &self.frames
    }

    /// How many outer calls are left out.
    pub fn omitted(&self) -> usize {
        self.omitted
    }

    /// The thread whose calls these are. The host's calls run in thread 1, and the others are
    /// numbered in the order in which they started.
    pub fn thread(&self) -> u32 {
        MAIN_THREAD + self.earlier_threads
    }

    /// Where the other threads stand, in a deadlock or in a call that is paused.
    pub fn other_threads(&self) -> &[Backtrace] {
        &self.other_threads
    }

    fn write_frames(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for run in self.frames.chunk_by(PartialEq::eq) {
            let frame = &run[0];
            write!(f, "    in {}", frame.function.escape_debug())?;
            if let Some((file, line)) = &frame.location {
                write!(f, " at {}:{line}", file.replace(char::is_control, "?"))?;
            }
            if frame.inlined {
                f.write_str(" (inlined)")?;
            }
            if run.len() > 1 { writeln!(f, " ({} times)", run.len())? } else { writeln!(f)? }
        }
        if self.omitted > 0 { writeln!(f, "    and {} more", self.omitted) } else { Ok(()) }
    }
}

/// One indented line for each frame, with runs of equal frames folded. If there are threads, each
/// has a heading.
impl fmt::Display for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.thread() == MAIN_THREAD && self.other_threads.is_empty() {
            return self.write_frames(f);
        }
        let mut threads: Vec<&Backtrace> = self.other_threads.iter().chain([self]).collect();
        threads.sort_by_key(|backtrace| backtrace.thread());
        for backtrace in threads.into_iter().filter(|backtrace| !backtrace.frames.is_empty()) {
            writeln!(f, "  thread {}:", backtrace.thread())?;
            backtrace.write_frames(f)?;
        }
        Ok(())
    }
}
