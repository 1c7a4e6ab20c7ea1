//! The core of svc's debugger, which runs a program forwards and backwards. It has no terminal and
//! opens no files.
//!
//! This crate is internal to svc and may change in any release. `docs/checker.md` describes the
//! design.
//!
//! - `world` is the host of the guest: it records what reaches the outside, and replays that.
//! - `timeline` runs the guest to any of its steps, from the `moments` that it has saved.
//! - `points` has the breakpoints, and `watch` the objects that are watched.
//! - `motion` has the commands that move, and `inspect` those that look.
//! - `picture` draws memory, with its pointers.
//! - `question` evaluates C, with the compiler's own front end.

mod inspect;
mod moments;
mod motion;
mod picture;
mod points;
mod question;
mod timeline;
mod watch;
mod world;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use svc_check::{Description, Report};
use svc_libc::Libc;
use svm::{Module, Options};

pub use crate::inspect::{Call, Shown};
pub use crate::motion::{Direction, Motion};
pub use crate::picture::{Area, Row};
pub use crate::points::{Point, Target};
use crate::timeline::Timeline;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What was asked cannot be done, for this reason. Nothing has changed.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Vm(#[from] svm::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(Error::Refused(reason.into()))
}

/// Why the program stands where it does.
#[derive(Clone, Debug)]
pub enum Stop {
    /// The motion is complete.
    Arrived,
    /// A function was left, with this value.
    Returned(Option<String>),
    Breakpoint(u32),
    /// The condition of this breakpoint cannot be evaluated, for this reason.
    BadCondition(u32, String),
    /// Going forwards the program stands just after the change, and going backwards just before it.
    Watchpoint {
        number: u32,
        expression: String,
        old: String,
        new: String,
    },
    Interrupted,
    /// There is no earlier step.
    Beginning,
    Ended(Ending),
}

#[derive(Clone, Debug)]
pub enum Ending {
    Exited(i32),
    Fault(Box<Report>),
    /// A trap that is no fault of a check, such as `abort`.
    Trapped(String),
}

/// A program under the debugger. Evaluating C needs a stack of [`svc_front::STACK_SIZE`].
pub struct Debugger {
    timeline: Timeline,
    /// Questions add the types of their answers to it.
    description: Description,
    points: Vec<Point>,
    last_number: u32,
    /// The watchpoints that were deleted because their frames have gone, and not yet reported.
    expired: Vec<u32>,
    questions: HashMap<question::Key, Arc<question::Question>>,
}

impl Debugger {
    /// Starts a program that was built for the debugger, and stops before its first line.
    pub fn new(module: &Module, libc: Libc, options: &Options) -> Result<Debugger> {
        let timeline = Timeline::new(module, libc, options)?;
        let description = Description::of(timeline.guest());
        Ok(Debugger {
            timeline,
            description,
            points: Vec::new(),
            last_number: 0,
            expired: Vec::new(),
            questions: HashMap::new(),
        })
    }

    /// Setting this flag ends the motion that is under way, or else the next long one. Whoever sets it
    /// also clears it, since only they know which motion it was meant for.
    pub fn interrupter(&self) -> Arc<AtomicBool> {
        self.timeline.interrupted.clone()
    }

    /// How the program ended, if it stands at its end.
    pub fn ending(&self) -> Option<&Ending> {
        self.timeline.ending()
    }

    /// How many steps lead to where the program stands.
    pub fn clock(&self) -> u64 {
        self.timeline.now()
    }

    /// The number of the thread that the program stands in. The main one has 1.
    pub fn thread(&self) -> u32 {
        self.timeline.guest().thread()
    }

    /// Each thread's number, in order, with its calls in the program's own code, innermost first.
    pub fn threads(&self) -> Vec<(u32, Vec<svm::BacktraceFrame>)> {
        let running = self.timeline.backtrace();
        let is_own = |frame: &&svm::BacktraceFrame| {
            frame.location.as_ref().is_some_and(|(file, _)| {
                self.files().any(|own| own == file) && !file.starts_with('<')
            })
        };
        let mut threads = Vec::new();
        for thread in
            running.other_threads().iter().chain([&running]).filter(|it| !it.frames().is_empty())
        {
            threads
                .push((thread.thread(), thread.frames().iter().filter(is_own).cloned().collect()));
        }
        threads.sort_by_key(|&(number, _)| number);
        threads
    }

    pub fn libc(&mut self) -> &mut Libc {
        &mut self.timeline.world().libc
    }

    /// The names of the program's source files.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.description.files.iter().map(|file| file.name.as_str())
    }

    pub fn take_expired_watchpoints(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.expired)
    }
}
