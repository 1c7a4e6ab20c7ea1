//! Turns frames into the bytecode's terms, for a snapshot, and back.

use super::code::code_of;
use super::layout::{FIRST_ARGUMENT, Layout};
use super::{Backend, Fast, State};
use crate::Error;
use crate::engine::liveness::Liveness;
use crate::engine::{Body, CheckedFrames, Frame, Progress, Site};
use crate::machine::Machine;
use alloc::{collections::BTreeMap, vec::Vec};

impl<B: Backend> Fast<B> {
    /// Locals that are dead are saved as zero, since they may hold what another frame left behind.
    pub(super) fn save_frames(&self, machine: &Machine) -> Vec<Frame> {
        let places = self.walk(machine);
        let live_slots = Self::live_slots(machine, &places);
        let mut frames = Vec::new();
        for &(frame, site) in places.iter().rev() {
            let word = |slot: u32| self.words[frame + slot as usize];
            let progress = match site.instr {
                Some(instr) => {
                    let slots = &live_slots[&(site.function, instr)];
                    let shape = self.code_at(machine, frame).shape;
                    Progress::At {
                        instr,
                        locals: slots.iter().map(|slot| slot.map_or(0, word)).collect(),
                        frame_address: shape.frame_address.map_or(0, word),
                        serial: shape.serial.map_or(0, word),
                    }
                }
                // An import that has returned needs no frame.
                None if self.now.state == State::Waiting => continue,
                None => {
                    let function = machine.functions().get(site.function);
                    let argument = |position| word(FIRST_ARGUMENT + position);
                    let positions = 0..function.signature().params.len() as u32;
                    Progress::Entry { arguments: positions.map(argument).collect() }
                }
            };
            frames.push(Frame { function: site.function, progress });
        }
        frames
    }

    /// For each function and instruction among `places`, the slot of each local that is live there.
    fn live_slots(
        machine: &Machine,
        places: &[(usize, Site)],
    ) -> BTreeMap<(u32, u32), Vec<Option<u32>>> {
        let mut sites: Vec<_> =
            places.iter().filter_map(|(_, site)| Some((site.function, site.instr?))).collect();
        sites.sort_unstable_by(|a, b| b.cmp(a));
        sites.dedup();
        let mut all = BTreeMap::new();
        for group in sites.chunk_by(|a, b| a.0 == b.0) {
            let body = Body::of(machine.functions().get(group[0].0)).expect("it has run");
            let slots = Layout::of(&body).locals;
            let liveness = Liveness::of(&body);
            let live_sets = liveness.before_each(group.iter().map(|&(_, instr)| instr as usize));
            for (&site, live) in group.iter().zip(live_sets) {
                let if_live = |(local, &slot): (usize, &u32)| live.contains(local).then_some(slot);
                all.insert(site, slots.iter().enumerate().map(if_live).collect());
            }
        }
        all
    }

    pub(super) fn restore_frames(
        &mut self,
        machine: &mut Machine,
        frames: &CheckedFrames,
    ) -> Result<(), Error> {
        let mut way_back = self.begin_activation(machine)?;
        let mut layouts = BTreeMap::new();
        for frame in frames.of(machine) {
            let arguments = match &frame.progress {
                Progress::Entry { arguments } => &arguments[..],
                Progress::At { .. } => &[],
            };
            // The call was paid for before the snapshot was taken.
            let fuel = machine.fuel;
            // SAFETY: the way back leads to the frame before, and the check found that the call
            // there can reach this function.
            unsafe { self.push_call(machine, way_back, frame.function, arguments)? };
            machine.fuel = fuel;
            let Progress::At { instr, ref locals, frame_address, serial } = frame.progress else {
                return Ok(());
            };
            let function = machine.functions().get(frame.function);
            let layout = layouts
                .entry(frame.function)
                .or_insert_with(|| Layout::of(&Body::of(function).expect("checked")));
            let words = &mut self.words[self.now.frame..];
            for (&slot, &word) in layout.locals.iter().zip(locals) {
                words[slot as usize] = word;
            }
            if let Some(slot) = layout.shape.frame_address {
                words[slot as usize] = frame_address;
            }
            if let Some(slot) = layout.shape.serial {
                words[slot as usize] = serial;
            }
            let code = code_of(self.backend, function)?;
            if let Some(address) = code.address_of(&code.labels, instr) {
                self.now.state = State::AtLabel(address);
                return Ok(());
            }
            way_back = code.way_back(code.address_of(&code.calls, instr).expect("checked"));
        }
        // SAFETY: the way back leads to the last frame, which has its locals and frame address.
        unsafe { self.wait_at(way_back) };
        Ok(())
    }
}
