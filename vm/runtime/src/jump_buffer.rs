//! What `setjmp` leaves in guest memory. It holds no engine address, and nothing in it is trusted.

use crate::TrapKind;
use crate::machine::Machine;
use svc_bytecode::JUMP_BUFFER_SIZE;

/// A `setjmp` instruction within one particular call of its procedure.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JumpPoint {
    /// The number of frames up to and including that call's.
    pub depth: u32,
    /// Tells the frame from later ones at its depth. Never zero.
    pub serial: u64,
    pub function: u32,
    pub instr: u32,
}

impl JumpPoint {
    /// Fills a buffer with this point and the stack pointer.
    pub fn store(self, machine: &mut Machine, buffer: u64) -> Result<(), TrapKind> {
        let place = u64::from(self.function) << 32 | u64::from(self.instr);
        let words = [self.serial, self.depth.into(), place, machine.stack().pointer];
        machine.memory.write_bytes(buffer, words.map(u64::to_le_bytes).as_flattened())
    }

    /// The point and the stack pointer in a buffer. The engine has yet to check that the frame
    /// exists.
    pub fn load(machine: &Machine, buffer: u64) -> Result<(JumpPoint, u64), TrapKind> {
        let (words, _) = machine.memory.bytes(buffer, JUMP_BUFFER_SIZE.into())?.as_chunks();
        let [serial, depth, place, stack_pointer] =
            core::array::from_fn(|index| u64::from_le_bytes(words[index]));
        let point = JumpPoint {
            serial,
            depth: depth as u32,
            function: (place >> 32) as u32,
            instr: place as u32,
        };
        let plausible = serial != 0
            && point.function < machine.functions().count()
            && machine.stack().contains(stack_pointer);
        if plausible { Ok((point, stack_pointer)) } else { Err(TrapKind::InvalidJumpBuffer) }
    }
}
