//! A guest's threads: call stacks of one instance that take turns at the places where a guest can
//! pause.
//!
//! The engine and the machine hold the calls and the stack of the running thread, and the others
//! are *parked* here. Which runs next, and for how much fuel, is drawn from a seed. Mutexes and the
//! rest are the C library's business, which builds them on the host functions in `calls`. `saved`
//! puts the threads into a snapshot.

mod calls;
mod saved;

pub(crate) use calls::START_FUNCTION;
pub(crate) use saved::SavedThreads;

use crate::engine::Engine;
use crate::machine::{GuestStack, Machine};
use crate::{Error, Memory, TrapKind};
use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use serde::{Deserialize, Serialize};
use svc_check::layout::state;
use xxhash_rust::xxh64::xxh64;

/// The number of the thread that makes the host's calls. The others count on from it.
pub(crate) const MAIN_THREAD: u32 = 1;
const MAX_THREADS: usize = 1024;
/// A turn lasts for up to this much fuel.
const LONGEST_TURN: u64 = 20_000;
/// A thread that has asked not to be interrupted gets up to this much more at a time.
const LONGEST_EXTENSION: u64 = 200;
const MAX_PRIVATE_RANGES: usize = 4;
const MAX_PRIVATE_SIZE: u64 = 256;

pub(crate) struct Threads {
    pub schedule: Schedule,
    pub parked: BTreeMap<u32, Parked>,
    /// Set by a host function after which the engine must come back to the driver.
    pub has_news: bool,
    /// A build for the debugger ends its turns itself, since its fuel differs in a replay.
    counts_fuel: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Schedule {
    pub running: u32,
    last_number: u32,
    /// The parked threads that are not blocked.
    ready: Vec<u32>,
    /// The running thread's turn is over once the guest has used more fuel than this.
    turn_end: u64,
    request: Request,
    draws: u64,
    /// The addresses and sizes of the memory of which each thread has its own contents. The first
    /// range starts with an `int`, and a turn does not end by itself unless that is zero.
    private: Vec<(u64, u64)>,
}

/// What the running thread has asked for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Request {
    GoOn,
    Yield,
    Block,
}

pub(crate) struct Parked {
    pub calls: Box<dyn Engine>,
    stack: GuestStack,
    /// The value that its innermost frame waits for.
    pending: u64,
    /// The contents of its private memory.
    private: Vec<u8>,
    is_blocked: bool,
}

impl Threads {
    fn new(machine: &Machine) -> Box<Threads> {
        let schedule = Schedule {
            running: MAIN_THREAD,
            last_number: MAIN_THREAD,
            ready: Vec::new(),
            turn_end: 0,
            request: Request::GoOn,
            draws: 0,
            private: Vec::new(),
        };
        let mut imports = machine.functions().modules()[0].imports();
        let counts_fuel = !imports.any(|(name, _)| name == svc_check::protocol::PAUSE_FUNCTION);
        Box::new(Threads { schedule, parked: BTreeMap::new(), has_news: false, counts_fuel })
    }

    /// A number below `bound`.
    fn draw(&mut self, machine: &Machine, bound: u64) -> u64 {
        self.schedule.draws = self.schedule.draws.wrapping_add(1);
        xxh64(&self.schedule.draws.to_le_bytes(), machine.options.schedule_seed) % bound
    }

    fn set_turn(&mut self, machine: &Machine, longest: u64) {
        self.schedule.turn_end = machine.fuel_used().saturating_add(self.draw(machine, longest));
    }

    fn make_ready(&mut self, machine: &Machine, number: u32) {
        if self.schedule.ready.is_empty() {
            self.set_turn(machine, LONGEST_TURN);
        }
        self.schedule.ready.push(number);
        self.has_news = true;
    }

    fn is_held(&self, memory: &Memory) -> bool {
        let first = self.schedule.private.first();
        first.is_some_and(|&(address, _)| memory.read::<i32>(address).is_ok_and(|holds| holds != 0))
    }

    /// The guest's private ranges, and those of its checker.
    fn private_ranges(&self, memory: &Memory) -> Vec<(u64, u64)> {
        let mut ranges = self.schedule.private.clone();
        if let Some(checker) = memory.checker() {
            for (offset, size) in state::OF_EACH_THREAD {
                ranges.push((checker.state + u64::from(offset), size.into()));
            }
        }
        ranges
    }

    fn read_private(&self, memory: &Memory) -> Result<Vec<u8>, TrapKind> {
        let mut contents = Vec::new();
        for (address, size) in self.private_ranges(memory) {
            contents.extend_from_slice(memory.bytes(address, size)?);
        }
        Ok(contents)
    }

    /// Fills as many of the ranges as `contents` is long enough for.
    fn write_private(&self, memory: &mut Memory, mut contents: &[u8]) -> Result<(), TrapKind> {
        for (address, size) in self.private_ranges(memory) {
            let Some((part, rest)) = contents.split_at_checked(size as usize) else { break };
            memory.write_bytes(address, part)?;
            contents = rest;
        }
        Ok(())
    }

    fn park(&mut self, machine: &mut Machine, number: u32, thread: Parked) {
        machine.parked_bytes += thread.calls.frame_bytes();
        self.parked.insert(number, thread);
    }

    fn tell_checker(&self, memory: &mut Memory) {
        if let Some(mut checker) = memory.checker_mut() {
            checker.set_state(state::OTHER_THREADS, self.parked.len() as u64);
        }
    }

    /// Lets one of the ready threads run. It gives the thread that ran until now, and the value
    /// that the new one waits for.
    fn switch(
        &mut self,
        machine: &mut Machine,
        engine: &mut dyn Engine,
    ) -> Result<(Parked, u64), Error> {
        machine.check_memory()?;
        if self.schedule.ready.is_empty() {
            return Err(TrapKind::Deadlock.into());
        }
        let position = self.draw(machine, self.schedule.ready.len() as u64) as usize;
        let number = self.schedule.ready[position];
        let private = self.read_private(&machine.memory)?;
        self.write_private(&mut machine.memory, &self.parked[&number].private)?;
        let calls = &mut self.parked.get_mut(&number).expect("a ready thread is parked").calls;
        let bytes = calls.frame_bytes();
        engine.exchange(machine, &mut **calls)?;
        // Nothing fails from here on, so the calls and the stack always belong together.
        machine.parked_bytes -= bytes;
        let next = self.parked.remove(&number).expect("a ready thread is parked");
        let stack = machine.replace_stack(next.stack).expect("it was checked when it was parked");
        self.schedule.ready.swap_remove(position);
        self.schedule.running = number;
        self.set_turn(machine, LONGEST_TURN);
        Ok((
            Parked { calls: next.calls, stack, pending: 0, private, is_blocked: false },
            next.pending,
        ))
    }

    /// Switches threads if that is due. `value` is what the running thread waits for, before and
    /// after. It gives the fuel that is left of the turn.
    pub fn take_turns(
        &mut self,
        machine: &mut Machine,
        engine: &mut dyn Engine,
        value: &mut u64,
    ) -> Result<u64, Error> {
        self.has_news = false;
        let mut request = core::mem::replace(&mut self.schedule.request, Request::GoOn);
        if request == Request::GoOn
            && self.has_rivals()
            && machine.fuel_used() > self.schedule.turn_end
        {
            if self.is_held(&machine.memory) {
                self.set_turn(machine, LONGEST_EXTENSION);
            } else {
                request = Request::Yield;
            }
        }
        if request != Request::GoOn {
            let number = self.schedule.running;
            let (thread, pending) = self.switch(machine, engine)?;
            let is_blocked = request == Request::Block;
            self.park(machine, number, Parked { pending: *value, is_blocked, ..thread });
            if !is_blocked {
                self.schedule.ready.push(number);
            }
            *value = pending;
        }
        let left = self.schedule.turn_end.saturating_sub(machine.fuel_used());
        Ok(if self.has_rivals() { left } else { u64::MAX })
    }

    /// Whether the running thread's turn can run out.
    fn has_rivals(&self) -> bool {
        self.counts_fuel && !self.schedule.ready.is_empty()
    }

    /// Replaces the running thread, whose function has returned. It gives the value that the next
    /// one waits for.
    pub fn end_running(
        &mut self,
        machine: &mut Machine,
        engine: &mut dyn Engine,
    ) -> Result<u64, Error> {
        engine.reset();
        let (_, pending) = self.switch(machine, engine)?;
        self.tell_checker(&mut machine.memory);
        Ok(pending)
    }

    /// Ends all threads but the main one, because the host's call is over without having returned.
    /// The checker still shows the thread that ran last.
    pub fn end_others(&mut self, machine: &mut Machine) {
        if let Some(main) = self.parked.get(&MAIN_THREAD) {
            let size: u64 = self.schedule.private.iter().map(|&(_, size)| size).sum();
            // These fail only if the host has swapped the memory, and then the instance is useless.
            _ = self.write_private(
                &mut machine.memory,
                main.private.get(..size as usize).unwrap_or_default(),
            );
            _ = machine.replace_stack(main.stack);
        }
        if let Some(&(address, _)) = self.schedule.private.first() {
            _ = machine.memory.write(address, 0i32);
        }
        self.parked.clear();
        self.schedule.ready.clear();
        self.schedule.running = MAIN_THREAD;
        self.schedule.request = Request::GoOn;
        machine.parked_bytes = 0;
        self.tell_checker(&mut machine.memory);
    }
}

impl Machine {
    /// Lends out the threads, of which a guest has no record until it first uses one.
    #[cold]
    pub fn with_threads<R>(&mut self, action: impl FnOnce(&mut Threads, &mut Machine) -> R) -> R {
        let mut threads = self.threads.take().unwrap_or_else(|| Threads::new(self));
        let result = action(&mut threads, self);
        self.threads = Some(threads);
        result
    }

    #[inline]
    pub fn running_thread(&self) -> u32 {
        self.threads.as_ref().map_or(MAIN_THREAD, |threads| threads.schedule.running)
    }
}
