//! The price of code, which every engine charges alike.
//!
//! Each instruction but a label costs one unit. A *run*, the code from some point to the next
//! instruction that never falls through, is paid for on entering it; a conditional jump that is
//! taken gets back the part that it skips. So only calls and taken jumps touch the balance. The
//! guest pauses only at a *checkpoint*: a call, the return of a host call, or a jump that may close
//! a loop.

use alloc::{vec, vec::Vec};
use svc_bytecode::{EncodedBody, Instr, Proc};

/// `mov` and `fill` cost one more unit for each this many bytes.
pub const BYTES_PER_UNIT: u64 = 64;
/// A call costs one more unit for each this many locals of the callee, which may need zeroing.
const LOCALS_PER_UNIT: u32 = 16;

/// The cost of the run that starts at each instruction.
pub struct RunCosts(Vec<u32>);

impl RunCosts {
    pub fn of(code: &[Instr]) -> RunCosts {
        let mut costs = vec![0u32; code.len() + 1];
        for (at, instr) in code.iter().enumerate().rev() {
            let rest = if instr.is_terminator() { 0 } else { costs[at + 1] };
            costs[at] =
                (rest + u32::from(!matches!(instr, Instr::Lab(_)))).min(i32::MAX as u32 / 2);
        }
        RunCosts(costs)
    }

    #[inline]
    pub fn starting_at(&self, instr: usize) -> i32 {
        self.0[instr] as i32
    }

    pub fn of_entry(&self, proc: &Proc<EncodedBody>) -> i32 {
        self.starting_at(0) + ((proc.int_locals + proc.float_locals) / LOCALS_PER_UNIT) as i32
    }

    /// What taking the jump at `from` to the label at `to` costs, which is negative if it skips
    /// more.
    #[inline]
    pub fn of_jump(&self, from: usize, to: usize) -> i32 {
        self.starting_at(to) - (self.starting_at(from) - 1)
    }
}
