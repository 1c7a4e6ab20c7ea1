//! Code that is rarely run, and so is put after a function's body.

use super::compiler::Compiler;
use super::host::{Cond, FIRST, REASON, SECOND};
use super::locals::Value;
use super::pinned::members;
use super::stubs::Shared;
use super::{field, indexed};
use crate::engine::fast::code::{Reference, Site};
use crate::engine::fast::context::Stop;
use crate::engine::lower::{Op, Test};
use alloc::vec::Vec;

/// The offsets of a function's own jumps to [`Shared::stop`] and [`Shared::refused`].
const STOP: usize = 0;
const REFUSED: usize = 16;

pub enum Detour {
    Fault(Stop, Site),
    /// For the reason in FIRST, whose detail is in the context.
    BulkFault(Site),
    Refused(Site, Reference),
    /// Pauses at the label with this offset.
    Pause(usize),
    /// Pauses at the label that entry FIRST of the table in SECOND leads to.
    PauseInTable,
    /// Stops at the label with this offset, to go on in code that needs no guards.
    BeyondGuards(usize),
    /// Pauses at a label if the jump there is taken.
    PauseIf {
        test: Test,
        a: Value,
        b: Value,
        site: usize,
        otherwise: usize,
    },
    /// Puts the index of a table's last entry in FIRST.
    Default {
        index: i32,
        back: usize,
    },
    /// Leaves an indirect call with this signature and return address to the engine.
    IndirectCall(u32, usize),
    /// Has a function turn the bits of a value into FIRST, and goes back to an offset.
    #[cfg(target_arch = "x86_64")]
    Compute(extern "sysv64" fn(u64) -> u64, svc_isa::Place, usize),
}

/// The ways out that a function's detours share, once they are placed.
#[derive(Default)]
struct Exits {
    faults: Vec<(Option<Stop>, usize)>,
    pause: Option<usize>,
}

impl Compiler<'_> {
    /// A function's code starts with these.
    pub(super) fn place_trampolines(&mut self) {
        self.asm.trampoline(Shared::get().stop);
        self.asm.trampoline(Shared::get().refused);
    }

    /// Stops, with the address in SECOND and the detail in FIRST.
    pub(super) fn stop(&mut self, reason: Stop) {
        self.asm.load_constant(REASON, reason as u64);
        self.asm.jump_to(None, STOP);
    }

    pub(super) fn detour_if(&mut self, condition: impl Into<Option<Cond>>, detour: Detour) {
        let patch = self.asm.jump(condition);
        self.detours.push((patch, detour));
    }

    pub(super) fn fault_if(&mut self, condition: impl Into<Option<Cond>>, op: &Op, reason: Stop) {
        self.detour_if(condition, Detour::Fault(reason, self.site(op)));
    }

    pub(super) fn place_detours(&mut self) {
        let mut exits = Exits::default();
        for (patch, detour) in core::mem::take(&mut self.detours) {
            let exit = match detour {
                Detour::Fault(reason, _) => self.fault_exit(&mut exits, Some(reason)),
                Detour::BulkFault(_) => self.fault_exit(&mut exits, None),
                Detour::Refused(..) => REFUSED,
                Detour::Pause(_)
                | Detour::PauseInTable
                | Detour::BeyondGuards(_)
                | Detour::PauseIf { .. } => *exits.pause.get_or_insert_with(|| self.pause_exit()),
                _ => STOP,
            };
            self.asm.aim_here(patch);
            self.place_detour(&detour, exit);
        }
    }

    fn place_detour(&mut self, detour: &Detour, exit: usize) {
        match *detour {
            Detour::Fault(_, site) | Detour::BulkFault(site) => {
                self.fault(site, Reference::default(), exit);
            }
            Detour::Refused(site, reference) => self.fault(site, reference, exit),
            Detour::Pause(label) => self.pause(Stop::Checkpoint, Some(label), exit),
            Detour::BeyondGuards(label) => self.pause(Stop::BeyondGuards, Some(label), exit),
            Detour::PauseInTable => self.pause(Stop::Checkpoint, None, exit),
            Detour::PauseIf { test, a, b, site, otherwise } => {
                let condition = self.test(test, a, b);
                self.asm.jump_to(Some(!condition), otherwise);
                self.pause(Stop::Checkpoint, Some(site), exit);
            }
            Detour::Default { index, back } => {
                self.asm.load_constant(FIRST, index as u64);
                self.asm.jump_to(None, back);
            }
            Detour::IndirectCall(signature, return_address) => {
                self.leave_indirect_call(signature);
                self.load_offset(return_address);
                self.stop(Stop::IndirectCall);
            }
            #[cfg(target_arch = "x86_64")]
            Detour::Compute(function, value, back) => self.compute_slowly(function, value, back),
        }
    }

    /// A fault is a call, whose return address tells it from the others.
    fn fault(&mut self, site: Site, reference: Reference, exit: usize) {
        self.asm.call_to(exit);
        self.faults.push(Site { offset: self.asm.here() as u32, ..site });
        self.references.push(reference);
    }

    fn pause(&mut self, reason: Stop, label: Option<usize>, exit: usize) {
        match label {
            Some(label) => self.load_offset(label),
            None => self.asm.load(SECOND, indexed(SECOND, FIRST, 8, 0)),
        }
        self.asm.load_constant(REASON, reason as u64);
        self.asm.jump_to(None, exit);
    }

    fn load_offset(&mut self, offset: usize) {
        let patch = self.asm.load_code_address(SECOND);
        self.asm.aim(patch, offset);
    }

    fn fault_exit(&mut self, exits: &mut Exits, reason: Option<Stop>) -> usize {
        if let Some(&(_, exit)) = exits.faults.iter().find(|&&(other, _)| other == reason) {
            return exit;
        }
        let start = self.asm.here();
        self.asm.take_return_address(SECOND);
        match reason {
            Some(reason) => self.asm.load_constant(REASON, reason as u64),
            None => {
                self.asm.load(REASON, FIRST);
                self.asm.load(FIRST, field!(details));
            }
        }
        self.asm.jump_to(None, STOP);
        exits.faults.push((reason, start));
        start
    }

    /// Dead locals are saved too, which does no harm, since nothing reads their slots.
    fn pause_exit(&mut self) -> usize {
        let start = self.asm.here();
        for reg in members(self.pinned.all) {
            self.asm.store(self.pinned.home(reg), reg);
        }
        self.asm.jump_to(None, STOP);
        start
    }
}
