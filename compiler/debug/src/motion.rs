//! Moves through the program. To go back is to run a stretch of the past again, and then to go to
//! the last place in it at which a motion forwards would have stopped.

use std::sync::atomic::Ordering;

use svc_check::Printer;
use svc_check::description::Type;
use svc_check::layout::{frame, state};

use crate::timeline::{Event, FIRST_STEP};
use crate::watch::{self, Sample, Spot};
use crate::{Debugger, Result, Stop, inspect, refuse};

/// The first stretch that a search backwards runs has this many steps. Each further one has as many
/// times more.
const FIRST_STRETCH: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}

/// A call is given by its number, of which 0 is the innermost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// To the next line that runs.
    Step,
    /// To the next line of this call, or of one around it.
    Next(usize),
    /// Out of this call.
    Finish(usize),
    /// To a breakpoint or watchpoint.
    Continue,
}

/// The steps at which a motion is complete.
#[derive(Clone, Copy)]
struct Goal {
    depth_limit: u32,
    needs_statement: bool,
    /// The steps of other threads do not count while this one exists.
    thread: u32,
}

impl Debugger {
    pub fn go(&mut self, motion: Motion, direction: Direction) -> Result<Stop> {
        let guest = self.timeline.guest();
        let depth_of =
            |call| self.activation(call).map(|call| guest.field(call.address, frame::DEPTH) as u32);
        let thread = guest.thread();
        let goal = match motion {
            Motion::Step => Goal { depth_limit: u32::MAX, needs_statement: true, thread },
            Motion::Next(call) => Goal {
                depth_limit: depth_of(call).unwrap_or(u32::MAX),
                needs_statement: true,
                thread,
            },
            Motion::Finish(call) if self.activation(call + 1).is_err() => {
                return refuse("the outermost call has no caller to go to");
            }
            Motion::Finish(call) => {
                Goal { depth_limit: depth_of(call)? - 1, needs_statement: false, thread }
            }
            Motion::Continue => Goal { depth_limit: 0, needs_statement: false, thread },
        };
        let left = if let Motion::Finish(call) = motion {
            self.activation(call)?.function.ty
        } else {
            None
        };
        let stop = match direction {
            Direction::Forwards => self.forwards(goal)?,
            Direction::Backwards => self.backwards(goal)?,
        };
        self.settle(&stop);
        let has_returned = matches!(
            (&stop, motion, direction),
            (Stop::Arrived, Motion::Finish(_), Direction::Forwards)
        );
        Ok(if has_returned { Stop::Returned(left.and_then(|ty| self.result_of(ty))) } else { stop })
    }

    /// Goes back to the first line. What the program has done outside stays done, and is replayed.
    pub fn rewind(&mut self) -> Result<Stop> {
        self.timeline.go_to(FIRST_STEP)?;
        let stop = self.breakpoint_here().unwrap_or(Stop::Beginning);
        self.settle(&stop);
        Ok(stop)
    }

    fn forwards(&mut self, goal: Goal) -> Result<Stop> {
        self.timeline.set_triggers(self.triggers(goal.depth_limit));
        loop {
            let event = self.timeline.run(u64::MAX)?;
            if let Some(ending) = self.ending() {
                return Ok(Stop::Ended(ending.clone()));
            }
            match self.change_here(false).or_else(|| self.stop_here(goal)) {
                Some(stop) => return Ok(stop),
                None if event == Event::Interrupted => return Ok(Stop::Interrupted),
                None => {}
            }
        }
    }

    fn backwards(&mut self, goal: Goal) -> Result<Stop> {
        let (mut end, mut length) = (self.timeline.now(), FIRST_STRETCH);
        while let Some(saved_at) = self.timeline.moment_before(end) {
            let start = saved_at.max(end.saturating_sub(length));
            if self.timeline.go_to(start)? == Event::Interrupted {
                return Ok(Stop::Interrupted);
            }
            // The next steps back will start from here.
            self.timeline.save_moment()?;
            match self.last_stop_before(end, goal)? {
                Some((_, Stop::Interrupted)) => return Ok(Stop::Interrupted),
                Some((clock, stop)) => {
                    let event = self.timeline.go_to(clock)?;
                    return Ok(if event == Event::Interrupted { Stop::Interrupted } else { stop });
                }
                None => (end, length) = (start, length.saturating_mul(FIRST_STRETCH)),
            }
        }
        self.timeline.go_to(FIRST_STEP)?;
        Ok(Stop::Beginning)
    }

    /// Runs from here to the step `end`, and gives the last earlier step to stop at.
    fn last_stop_before(&mut self, end: u64, goal: Goal) -> Result<Option<(u64, Stop)>> {
        self.timeline.set_triggers(self.triggers(goal.depth_limit));
        let mut last = None;
        while self.timeline.now() < end {
            let now = self.timeline.now();
            if let Some(stop) = self.stop_here(goal) {
                last = Some((now, stop));
            }
            if self.timeline.run(end)? == Event::Interrupted
                || self.timeline.interrupted.swap(false, Ordering::Relaxed)
            {
                return Ok(Some((now, Stop::Interrupted)));
            }
            // A change is seen one step after it was made.
            if let Some(stop) = self.change_here(true) {
                last = Some((self.timeline.now() - 1, stop));
            }
        }
        Ok(last)
    }

    fn stop_here(&mut self, goal: Goal) -> Option<Stop> {
        let guest = self.timeline.guest();
        let is_statement =
            self.description.site(watch::site(guest)).is_some_and(|site| site.is_statement);
        let is_followed = guest.thread() == goal.thread || !self.timeline.has_thread(goal.thread);
        let has_arrived = is_followed
            && watch::depth(guest) <= goal.depth_limit
            && (is_statement || !goal.needs_statement);
        self.breakpoint_here().or(has_arrived.then_some(Stop::Arrived))
    }

    fn breakpoint_here(&mut self) -> Option<Stop> {
        let site = watch::site(self.timeline.guest());
        let here =
            self.points.iter().filter(|point| point.is_enabled && point.sites.contains(&site));
        let here: Vec<(u32, Option<String>)> =
            here.map(|point| (point.number, point.expression.clone())).collect();
        here.into_iter().find_map(|(number, condition)| {
            match condition.map_or(Ok(true), |condition| self.holds(&condition)) {
                Ok(holds) => holds.then_some(Stop::Breakpoint(number)),
                Err(error) => Some(Stop::BadCondition(number, error.to_string())),
            }
        })
    }

    fn change_here(&mut self, is_backwards: bool) -> Option<Stop> {
        let (number, old, new) = self.timeline.world().watcher.change.take()?;
        let point = self.points.iter().find(|point| point.number == number)?;
        let (watch, value) = point.watched.as_ref()?;
        if matches!(watch.spot, Spot::InFrame { .. }) && new.is_none() && !is_backwards {
            return Some(Stop::Arrived);
        }
        let show = |sample: Sample| match sample
            .as_ref()
            .map(|sample| sample.split_at(watch.size as usize))
        {
            None => "<does not exist>".to_owned(),
            Some((_, shadow)) if !shadow.is_empty() && shadow.iter().all(|&byte| byte == 0xff) => {
                "<unset>".to_owned()
            }
            Some((bytes, _)) => {
                Printer::new(&self.description, self.timeline.guest(), inspect::PARTS)
                    .show_bytes(value.ty, bytes)
            }
        };
        Some(Stop::Watchpoint {
            number,
            expression: point.expression.clone()?,
            old: show(old),
            new: show(new),
        })
    }

    /// Drops the points that have served, and shows what the program has printed so far.
    fn settle(&mut self, stop: &Stop) {
        let (depth, running) = (watch::depth(self.timeline.guest()), self.thread());
        self.points.retain(|point| {
            let has_expired = match point.watched {
                Some((watch::Watch { spot: Spot::InFrame { depth: own, thread, .. }, .. }, _)) => {
                    if thread == running {
                        own > depth
                    } else {
                        !self.timeline.has_thread(thread)
                    }
                }
                _ => false,
            };
            if has_expired {
                self.expired.push(point.number);
            }
            let has_served = point.is_temporary
                && matches!(*stop, Stop::Breakpoint(number) if number == point.number);
            !has_expired && !has_served
        });
        self.libc().flush();
    }

    /// The scalar that a function of this type has just returned.
    fn result_of(&self, function: u32) -> Option<String> {
        let (description, guest) = (&self.description, self.timeline.guest());
        let &Type::Function { result, .. } = description.plain(function) else { return None };
        let is_scalar = !matches!(description.plain(result), Type::Record { .. })
            && description.size(result, &[])? <= 8;
        // After a callback of the library, the next step may be in another call altogether.
        let is_just_after = !description.site(watch::site(guest))?.is_statement;
        let bytes = guest.state_word(state::RESULT).to_le_bytes();
        (is_scalar && is_just_after)
            .then(|| Printer::new(description, guest, inspect::PARTS).show_bytes(result, &bytes))
    }
}
