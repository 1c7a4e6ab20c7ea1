//! The threads as a snapshot holds them, and the check that they pass when they are restored.

use super::{
    MAIN_THREAD, MAX_PRIVATE_RANGES, MAX_PRIVATE_SIZE, MAX_THREADS, Parked, Request, Schedule,
    Threads,
};
use crate::Error;
use crate::engine::{CheckedFrames, Engine, Frame};
use crate::machine::{GuestStack, Machine};
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// The running thread's frames and stack are where a snapshot without threads has them.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedThreads {
    schedule: Schedule,
    /// In ascending order of their numbers.
    parked: Vec<SavedThread>,
}

#[derive(Serialize, Deserialize)]
struct SavedThread {
    number: u32,
    frames: Vec<Frame>,
    stack: GuestStack,
    pending: u64,
    private: Vec<u8>,
}

impl Threads {
    pub fn save(&self, machine: &Machine) -> SavedThreads {
        let mut parked = Vec::new();
        for (&number, Parked { calls, stack, pending, private, .. }) in &self.parked {
            let (frames, private) = (calls.save(machine), private.clone());
            parked.push(SavedThread { number, frames, stack: *stack, pending: *pending, private });
        }
        SavedThreads { schedule: self.schedule.clone(), parked }
    }
}

impl SavedThreads {
    /// The stack and the frames of the main thread, unless that is the one that runs.
    pub fn parked_main(&self) -> Option<(GuestStack, &[Frame])> {
        let main = self.parked.first().filter(|thread| thread.number == MAIN_THREAD)?;
        Some((main.stack, &main.frames))
    }

    /// Whether the numbers and the lists are ones that a guest could have had.
    fn is_in_order(&self, is_paused: bool) -> bool {
        let Schedule { running, last_number, ready, request, private, .. } = &self.schedule;
        let numbers: Vec<u32> = self.parked.iter().map(|thread| thread.number).collect();
        let mut ready = ready.clone();
        ready.sort_unstable();
        let is_known = |number: &u32| (MAIN_THREAD..=*last_number).contains(number);
        numbers.len() < MAX_THREADS
            && numbers.is_sorted_by(|a, b| a < b)
            && numbers.iter().chain([running]).all(is_known)
            && !numbers.contains(running)
            && (*running == MAIN_THREAD || is_paused && numbers.contains(&MAIN_THREAD))
            && (*request == Request::GoOn || is_paused)
            && ready.is_sorted_by(|a, b| a < b)
            && ready.iter().all(|number| numbers.contains(number))
            && private.len() <= MAX_PRIVATE_RANGES
            && private.iter().all(|&(_, size)| size <= MAX_PRIVATE_SIZE)
    }

    pub fn restore(
        self,
        machine: &mut Machine,
        engine: &dyn Engine,
        is_paused: bool,
    ) -> Result<(), Error> {
        if !self.is_in_order(is_paused) {
            return Err(Error::invalid_snapshot("the list of threads is damaged"));
        }
        machine.with_threads(|threads, machine| {
            threads.schedule = self.schedule;
            for SavedThread { number, frames, stack, pending, private } in self.parked {
                // Frames are checked against the machine's stack, so it takes each thread's in turn.
                let own = machine.replace_stack(stack);
                let own = own.ok_or_else(|| Error::invalid_snapshot("a thread's stack is wild"))?;
                let mut calls = engine.sibling();
                let frames = CheckedFrames::new(frames, machine)?;
                calls.restore(machine, &frames)?;
                machine.replace_stack(own);
                let is_blocked = !threads.schedule.ready.contains(&number);
                threads.park(
                    machine,
                    number,
                    Parked { calls, stack, pending, private, is_blocked },
                );
            }
            Ok(())
        })
    }
}
