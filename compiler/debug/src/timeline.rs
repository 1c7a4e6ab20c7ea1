//! Runs a guest to any of its steps: forwards from where it stands, or from a saved moment.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use svc_check::layout::state;
use svc_check::{Editor, View};
use svc_libc::{ENTRY_POINT, Libc};
use svm::{Backtrace, Error, Imports, Instance, Module, Moment, Options, Pause};

use crate::moments::Moments;
use crate::watch::{self, Watch};
use crate::world::{self, World};
use crate::{Ending, Result, refuse};

/// A moment is saved after each slice of this much fuel, which takes some milliseconds.
const SLICE: u64 = 30_000_000;
/// A large guest gets longer slices, so that saving stays a small part of its time.
const FUEL_PER_PAGE: u64 = 4_000;
/// How much a function that a question calls may do.
const QUESTION_FUEL: u64 = 5_000_000_000;
pub const FIRST_STEP: u64 = 1;

pub struct Timeline {
    module: Module,
    imports: Imports<World>,
    options: Options,
    instance: Instance<World>,
    moments: Moments,
    slice: u64,
    /// When and how the program ends, once that has been seen, and whether it stands there.
    ending: Option<(u64, Ending)>,
    is_at_end: bool,
    /// That of the trap with which it ends.
    final_backtrace: Option<Backtrace>,
    /// The latest step that it has gone back from.
    furthest: u64,
    /// The sites whose flags are set in the guest.
    armed: Vec<u32>,
    pub interrupted: Arc<AtomicBool>,
}

/// Where a run should pause, besides at its last step.
#[derive(Clone, Default)]
pub struct Triggers {
    /// At each step of a frame that is no deeper than this.
    pub depth_limit: u32,
    pub sites: Vec<u32>,
    pub watches: Vec<Watch>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Step,
    Interrupted,
    End,
}

impl Timeline {
    pub fn new(module: &Module, libc: Libc, options: &Options) -> Result<Timeline> {
        let imports = world::imports(module);
        let mut world = World::default();
        world.libc = libc;
        let mut instance = Instance::new(module, &imports, world, options)?;
        if instance.memory().checker().is_none() {
            return refuse("the program was not built for the debugger");
        }
        instance.state_mut().pauser = Some(instance.interrupt_handle());
        match instance.call::<()>(ENTRY_POINT, ()) {
            Err(Error::Paused(_)) => {}
            Err(Error::Trap(trap)) => return refuse(format!("the program cannot start: {trap}")),
            _ => return refuse("the program ends without running a line of C"),
        }
        let mut timeline = Timeline {
            module: module.clone(),
            imports,
            options: options.clone(),
            instance,
            moments: Moments::default(),
            slice: SLICE,
            ending: None,
            is_at_end: false,
            final_backtrace: None,
            furthest: 0,
            armed: Vec::new(),
            interrupted: Arc::default(),
        };
        timeline.save_moment()?;
        Ok(timeline)
    }

    pub fn guest(&self) -> View<'_> {
        self.instance.memory().checker().expect("the module is checked")
    }

    fn editor(&mut self) -> Editor<'_> {
        self.instance.memory_mut().checker_mut().expect("the module is checked")
    }

    pub fn has_thread(&self, number: u32) -> bool {
        self.instance.has_thread(number)
    }

    /// Where each thread stands.
    pub fn backtrace(&self) -> Backtrace {
        match &self.final_backtrace {
            Some(backtrace) if self.is_at_end => backtrace.clone(),
            _ => self.instance.backtrace(),
        }
    }

    pub fn world(&mut self) -> &mut World {
        self.instance.state_mut()
    }

    /// The end counts as one more step.
    pub fn now(&self) -> u64 {
        self.guest().state_word(state::CLOCK) + u64::from(self.is_at_end)
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref().filter(|_| self.is_at_end).map(|(_, ending)| ending)
    }

    /// The step of the last moment before `clock`.
    pub fn moment_before(&self, clock: u64) -> Option<u64> {
        self.moments.latest(clock.checked_sub(1)?).map(|(clock, _)| clock)
    }

    /// A moment has no flags set, so that it suits any later run.
    pub fn save_moment(&mut self) -> Result<()> {
        let (now, nothing) = (self.now(), Moment::default());
        self.instance.set_fuel(self.slice);
        let earlier = match self.moments.latest(now) {
            Some((clock, _)) if clock == now => return Ok(()),
            latest => latest.map_or(&nothing, |(_, moment)| moment).clone(),
        };
        let armed = self.arm(Vec::new());
        let moment = self.instance.moment(&earlier);
        self.arm(armed);
        let moment = moment?;
        self.slice = SLICE.max(FUEL_PER_PAGE * moment.pages.len() as u64);
        drop(earlier);
        self.moments.add(now, moment);
        Ok(())
    }

    /// Gives the sites that were armed before.
    fn arm(&mut self, sites: Vec<u32>) -> Vec<u32> {
        let old = std::mem::take(&mut self.armed);
        for (sites, flag) in [(&old, 0), (&sites, 1)] {
            for &site in sites {
                let address = watch::flag_of(self.guest(), site);
                self.editor().write(address, &[flag]);
            }
        }
        self.armed = sites;
        old
    }

    pub fn set_triggers(&mut self, Triggers { depth_limit, sites, mut watches }: Triggers) {
        self.arm(sites);
        for watch in &mut watches {
            watch.take_sample(self.guest());
        }
        self.editor().set_state(
            state::DEPTH_LIMIT,
            if watches.is_empty() { depth_limit } else { u32::MAX }.into(),
        );
        self.world().watcher = watch::Watcher { watches, depth_limit, change: None };
    }

    /// Runs on to a trigger, or else to the step `last`.
    pub fn run(&mut self, last: u64) -> Result<Event> {
        self.editor().set_state_word(state::ALARM, last);
        let mut is_slice_over = false;
        while !self.is_at_end {
            let ending = match self.instance.resume::<()>() {
                // Fuel runs out anywhere, and a moment must be at a step.
                Err(Error::Paused(Pause::OutOfFuel)) => {
                    is_slice_over = true;
                    self.instance.set_fuel(self.slice);
                    self.editor().set_state_word(state::ALARM, 0);
                    continue;
                }
                Err(Error::Paused(_)) if !is_slice_over => return Ok(Event::Step),
                Err(Error::Paused(_)) => {
                    self.save_moment()?;
                    return Ok(if self.interrupted.swap(false, Ordering::Relaxed) {
                        Event::Interrupted
                    } else {
                        Event::Step
                    });
                }
                Ok(()) => Ending::Exited(0),
                Err(Error::Exit(status)) => Ending::Exited(status),
                Err(Error::Trap(trap)) => {
                    self.final_backtrace = Some(trap.backtrace().clone());
                    trap.report().map_or(Ending::Trapped(trap.to_string()), |report| {
                        Ending::Fault(Box::new(report.clone()))
                    })
                }
                Err(other) => return Err(other.into()),
            };
            self.is_at_end = true;
            let now = self.now();
            if self.ending.get_or_insert((now, ending)).0 != now || now <= self.furthest {
                return Err(Error::host("the replay differs from the first run").into());
            }
        }
        Ok(Event::End)
    }

    /// Goes to a step that has been reached before, without any triggers.
    pub fn go_to(&mut self, clock: u64) -> Result<Event> {
        let (saved_at, moment) =
            self.moments.latest(clock).expect("there is a moment at the first step");
        if self.is_at_end || !(saved_at..=clock).contains(&self.now()) {
            self.furthest = self.furthest.max(self.guest().state_word(state::CLOCK));
            let world = std::mem::take(self.instance.state_mut());
            self.instance =
                Instance::return_to(moment, &self.module, &self.imports, world, &self.options)?;
            self.instance.state_mut().pauser = Some(self.instance.interrupt_handle());
            self.instance.set_fuel(self.slice);
            (self.is_at_end, self.armed) = (false, Vec::new());
        }
        self.set_triggers(Triggers::default());
        let mut event = Event::Step;
        while event == Event::Step && self.now() < clock {
            event = self.run(clock)?;
        }
        Ok(event)
    }

    /// A copy of the guest that may be called and then thrown away. It has been granted nothing.
    pub fn scratch_copy(&self) -> Result<Instance<World>> {
        let (_, earlier) =
            self.moments.latest(self.now()).expect("there is a moment at the first step");
        let moment = self.instance.moment_between_calls(earlier)?;
        let options = self.options.clone().fuel(QUESTION_FUEL);
        let mut copy =
            Instance::return_to(&moment, &self.module, &self.imports, World::default(), &options)?;
        let mut editor = copy.memory_mut().checker_mut().expect("the module is checked");
        // A question passes the plain addresses of variables.
        editor.set_state(state::IS_OPEN, 1);
        editor.set_state(state::DEPTH_LIMIT, 0);
        editor.set_state_word(state::ALARM, u64::MAX);
        Ok(copy)
    }
}
