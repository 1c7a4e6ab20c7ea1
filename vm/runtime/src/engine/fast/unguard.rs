//! Moves a guest for good from code that relies on guard pages to code that checks each access.
//!
//! That happens if memory comes to end within a page, if a loop is entered with a pointer that is
//! too wild for its guards, or if a snapshot stands at a label that trusts how it was reached.

use super::code::code_of;
use super::frames::NO_FUNCTION;
use super::layout::RETURN_ADDRESS;
use super::{Backend, Fast, State};
use crate::Error;
use crate::engine::Engine;
use crate::machine::Machine;
use alloc::vec::Vec;
use svc_bytecode::FUNCTION_POINTER_BASE;

impl<B: Backend> Fast<B> {
    /// Whether the code relies on something that does not hold where the guest stands.
    #[inline]
    pub(super) fn must_give_up_guards(&self, machine: &Machine) -> bool {
        if self.backend.without_guards().is_none() {
            return false;
        }
        if let State::AtLabel(address) = self.now.state {
            let code = self.code(machine);
            let label = code.site_at(&code.labels, address).instr;
            if code.trusting_labels.binary_search(&label).is_ok() {
                return true;
            }
        }
        !machine.memory.is_guarded()
    }

    /// If a function cannot be translated, nothing changes.
    #[cold]
    pub(super) fn give_up_guards(&mut self, machine: &Machine) -> Result<(), Error> {
        let Some(checking) = self.backend.without_guards() else { return Ok(()) };
        let mut return_addresses = Vec::new();
        let mut end = 0;
        let mut new_code = |frame: usize| {
            let code = code_of(checking, machine.functions().get(self.function_at(frame)))?;
            end = end.max(frame + code.frame_words as usize);
            Ok::<_, Error>(code)
        };
        let mut frame = self.now.frame;
        let state = match self.now.state {
            State::AtStart(_) => State::AtStart(new_code(frame)?.start),
            State::AtLabel(address) => {
                let (old, new) = (self.code(machine), new_code(frame)?);
                let label = old.site_at(&old.labels, address).instr;
                State::AtLabel(new.address_of(&new.labels, label).expect("both have every label"))
            }
            State::Entry if machine.functions().get(self.function_at(frame)).proc().is_some() => {
                State::AtStart(new_code(frame)?.start)
            }
            state => state,
        };
        while frame > 0 {
            let (caller, address) = (self.caller_of(frame), self.words[frame + RETURN_ADDRESS]);
            if address != 0 && self.function_at(caller) != NO_FUNCTION {
                let (old, new) = (self.code_at(machine, caller), new_code(caller)?);
                let call = old.site_at(&old.calls, address as usize).instr;
                let address = new.address_of(&new.calls, call).expect("both have every call");
                return_addresses.push((frame, address));
            }
            frame = caller;
        }
        self.reserve(machine, end)?;

        self.backend = checking;
        self.now.state = state;
        for (frame, address) in return_addresses {
            self.words[frame + RETURN_ADDRESS] = address as u64;
        }
        for slot in 0..self.table.len() as u32 {
            let function = machine.functions().target(FUNCTION_POINTER_BASE + u64::from(slot));
            self.bind(machine, slot, function.expect("each slot was bound"));
        }
        Ok(())
    }
}
