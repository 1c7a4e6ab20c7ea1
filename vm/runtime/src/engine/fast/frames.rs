//! Pushes and walks frames, and turns them into the bytecode's terms and back.

use super::code::code_of;
use super::layout::{LINK, Layout, RETURN_ADDRESS, link};
use super::{Backend, Fast, Position, State};
use crate::engine::liveness::Liveness;
use crate::engine::{Body, Frame, Progress, Site};
use crate::machine::Machine;
use crate::{Error, TrapKind};
use alloc::{collections::BTreeMap, vec, vec::Vec};
use core::iter;

/// Marks the frame that begins an activation, and one that stands in for a call whose result is
/// awaited.
pub const NO_FUNCTION: u32 = u32::MAX;
/// The size of the frame that begins an activation, which has room for a result and for the pinned
/// locals.
pub const BASE_WORDS: u32 = 8;
const FIRST_CAPACITY: usize = 128;

impl<B: Backend> Fast<B> {
    #[inline]
    pub(super) fn function_at(&self, frame: usize) -> u32 {
        (self.words[frame + LINK] >> 32) as u32
    }

    pub(super) fn caller_of(&self, frame: usize) -> usize {
        frame - self.words[frame + LINK] as u32 as usize / 8
    }

    /// Makes room for frames up to word `end`. They may take as much as the guest's memory may.
    #[inline]
    pub(super) fn reserve(&mut self, machine: &Machine, end: usize) -> Result<(), TrapKind> {
        if end <= self.words.len() { Ok(()) } else { self.grow(machine, end) }
    }

    #[cold]
    fn grow(&mut self, machine: &Machine, end: usize) -> Result<(), TrapKind> {
        let limit = usize::try_from(machine.options.max_memory / 8).unwrap_or(usize::MAX);
        let length = (end + end / 2).max(FIRST_CAPACITY).min(limit);
        if length < end || self.words.try_reserve_exact(length - self.words.len()).is_err() {
            return Err(TrapKind::CallDepth);
        }
        self.words.resize(length, 0);
        Ok(())
    }

    /// Starts a frame `distance` words after the innermost, which has room for its header.
    #[inline]
    pub(super) fn push_frame(&mut self, distance: u32, function: u32, return_address: usize) {
        self.now.frame += distance as usize;
        self.now.depth += 1;
        self.words[self.now.frame + RETURN_ADDRESS] = return_address as u64;
        self.words[self.now.frame + LINK] = link(function, distance);
    }

    /// Makes the innermost frame wait for the result of the call with this return address.
    pub(super) fn wait_at(&mut self, stride: u32, return_address: usize) {
        self.push_frame(stride, NO_FUNCTION, return_address);
        self.now.state = State::Waiting;
    }

    pub(super) fn begin_activation(&mut self, machine: &Machine) -> Result<(), TrapKind> {
        let mut distance = 0;
        if self.now.depth > 0 {
            let import = machine.functions.get(self.function_at(self.now.frame));
            distance = B::PINS.first_argument() + import.signature().params.len() as u32;
            self.suspended.push(self.now);
        }
        self.reserve(machine, self.now.frame + (distance + BASE_WORDS) as usize)?;
        self.push_frame(distance, NO_FUNCTION, 0);
        self.now = Position { depth: self.now.depth - 1, state: State::Waiting, ..self.now };
        Ok(())
    }

    pub(super) fn push_call(
        &mut self,
        machine: &Machine,
        distance: u32,
        function: u32,
        return_address: usize,
        arguments: &[u64],
    ) -> Result<(), TrapKind> {
        self.reserve(
            machine,
            self.now.frame + (distance + B::PINS.first_argument()) as usize + arguments.len(),
        )?;
        self.push_frame(distance, function, return_address);
        self.now.state = State::Entry;
        let proc = machine.functions.get(function).proc();
        let frame = &mut self.words[self.now.frame..];
        for (position, &word) in arguments.iter().enumerate() {
            frame[B::PINS.argument_slot(proc, position) as usize] = word;
        }
        Ok(())
    }

    /// Each function's frame and where it stands, innermost first.
    pub(super) fn walk<'a>(
        &'a self,
        machine: &'a Machine,
    ) -> impl Iterator<Item = (usize, Site)> + 'a {
        let innermost = (self.now.state != State::Idle).then_some((self.now.frame, self.now.state));
        let frames = iter::successors(innermost, |&(frame, _)| {
            let return_address = self.words[frame + RETURN_ADDRESS] as usize;
            let is_base = return_address == 0;
            (frame > 0).then(|| {
                (
                    self.caller_of(frame),
                    if is_base { State::Waiting } else { State::AtCall(return_address) },
                )
            })
        });
        frames.filter(|&(frame, _)| self.function_at(frame) != NO_FUNCTION).map(|(frame, state)| {
            let code = || self.code_at(machine, frame);
            let site = match state {
                State::Idle | State::Entry | State::AtStart(_) | State::Waiting => None,
                State::AtLabel(address) => Some(code().site_at(&code().labels, address)),
                State::AtCall(address) => Some(code().site_at(&code().calls, address)),
                State::AtFault(address) => Some(code().site_at(&code().faults, address)),
            };
            (frame, Site { function: self.function_at(frame), instr: site.map(|site| site.instr) })
        })
    }

    /// Locals that are dead are saved as zero, since they may hold what another frame left behind.
    pub(super) fn save_frames(&self, machine: &Machine) -> Vec<Frame> {
        let places: Vec<_> = self.walk(machine).collect();
        let live_slots = Self::live_slots(machine, places.iter().map(|&(_, site)| site));
        let mut frames = Vec::new();
        for &(frame, Site { function: number, instr }) in places.iter().rev() {
            let (function, word) =
                (machine.functions.get(number), |slot: u32| self.words[frame + slot as usize]);
            let progress = match instr {
                Some(instr) => {
                    let slots = &live_slots[&(number, instr)];
                    let shape = self.code_at(machine, frame).shape;
                    let [frame_address, serial] =
                        [shape.frame_address, shape.serial].map(|slot| slot.map_or(0, word));
                    Progress::At {
                        instr,
                        locals: slots.iter().map(|slot| slot.map_or(0, word)).collect(),
                        frame_address,
                        serial,
                    }
                }
                None if self.now.state == State::Waiting => continue,
                None => {
                    let mut arguments = vec![0; function.signature().params.len()];
                    for (position, argument) in arguments.iter_mut().enumerate() {
                        *argument = word(B::PINS.argument_slot(function.proc(), position));
                    }
                    Progress::Entry { arguments }
                }
            };
            frames.push(Frame { function: number, progress });
        }
        frames
    }

    /// For each function and instruction among `sites`, the slot of each local that is live there.
    fn live_slots(
        machine: &Machine,
        sites: impl Iterator<Item = Site>,
    ) -> BTreeMap<(u32, u32), Vec<Option<u32>>> {
        let mut places: Vec<_> =
            sites.filter_map(|site| Some((site.function, site.instr?))).collect();
        places.sort_unstable_by(|a, b| b.cmp(a));
        places.dedup();
        let mut all = BTreeMap::new();
        for group in places.chunk_by(|a, b| a.0 == b.0) {
            let body = Body::of(machine.functions.get(group[0].0)).expect("it has run");
            let (liveness, slots) = (Liveness::of(&body), Layout::of(&body, B::PINS).locals);
            for (&place, live) in
                group.iter().zip(liveness.before_each(group.iter().map(|place| place.1 as usize)))
            {
                let if_live = |(local, &slot): (usize, &u32)| live.contains(local).then_some(slot);
                all.insert(place, slots.iter().enumerate().map(if_live).collect());
            }
        }
        all
    }

    pub(super) fn restore_frames(
        &mut self,
        machine: &mut Machine,
        frames: &[Frame],
    ) -> Result<(), Error> {
        self.begin_activation(machine)?;
        let (mut distance, mut return_address) = (BASE_WORDS, B::stubs().finish);
        let mut layouts = BTreeMap::new();
        for frame in frames {
            let arguments = if let Progress::Entry { arguments } = &frame.progress {
                &arguments[..]
            } else {
                &[]
            };
            self.push_call(machine, distance, frame.function, return_address, arguments)?;
            let paid = machine.fuel;
            self.admit(machine)?;
            machine.fuel = paid;
            let Progress::At { instr, ref locals, frame_address, serial } = frame.progress else {
                return Ok(());
            };
            let function = machine.functions.get(frame.function);
            let layout = layouts.entry(frame.function);
            let Layout { locals: slots, shape } = layout
                .or_insert_with(|| Layout::of(&Body::of(function).expect("checked"), B::PINS));
            let hidden =
                [shape.frame_address.zip(Some(frame_address)), shape.serial.zip(Some(serial))];
            for (slot, word) in slots
                .iter()
                .copied()
                .zip(locals.iter().copied())
                .chain(hidden.into_iter().flatten())
            {
                self.words[self.now.frame + slot as usize] = word;
            }
            let code = code_of::<B>(function)?;
            if let Some(address) = code.address_of(&code.labels, instr) {
                self.now.state = State::AtLabel(address);
                return Ok(());
            }
            (distance, return_address) =
                (shape.stride, code.address_of(&code.calls, instr).expect("checked to be a call"));
        }
        self.wait_at(distance, return_address);
        Ok(())
    }
}
