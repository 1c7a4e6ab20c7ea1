//! x86-64, which `iced-x86` decodes. This file follows the jumps and sorts the accesses.

mod compute;

pub use iced_x86::Register;
use iced_x86::{
    ConditionCode, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory, Mnemonic,
    OpKind,
};
use svm::MachineCode;

use crate::flow::{Explorer, Order};
use crate::memory::Area;
use crate::state::{Place, State, Sum};
use crate::value::{Kind, Range, Value};
use crate::{Subject, Verdict, require};

pub type Decoder = InstructionInfoFactory;
pub const LOWEST: Register = Register::None;

const RAX: Place = Place::Register(Register::RAX);
const RCX: Place = Place::Register(Register::RCX);
/// What a function of Rust may change.
const CALLER_SAVED: [Register; 9] = [
    Register::RAX,
    Register::RCX,
    Register::RDX,
    Register::RSI,
    Register::RDI,
    Register::R8,
    Register::R9,
    Register::R10,
    Register::R11,
];

/// The instructions that lead up to the one at `last`.
pub fn listing(code: &MachineCode, last: usize) -> String {
    const LINES: usize = 60;
    let bytes = code.bytes.get(code.entry..).unwrap_or_default();
    let mut lines = Vec::new();
    for inst in iced_x86::Decoder::with_ip(64, bytes, code.entry as u64, DecoderOptions::NONE) {
        if inst.ip() > last as u64 {
            break;
        }
        lines.push(format!("{:6x}  {inst}", inst.ip()));
    }
    lines[lines.len().saturating_sub(LINES)..].join("\n")
}

fn displacement(inst: &Instruction) -> i64 {
    inst.memory_displacement64() as i64
}

/// The operand's address, without its base register if `with_base` is false.
fn sum_of(inst: &Instruction, with_base: bool) -> Sum {
    let place = |reg: Register| (reg != Register::None).then_some(Place::Register(reg));
    Sum {
        base: place(inst.memory_base()).filter(|_| with_base),
        index: place(inst.memory_index()).map(|index| (index, inst.memory_index_scale().into())),
        offset: displacement(inst),
    }
}

impl Subject<'_> {
    fn access(&self, state: &mut State, inst: &Instruction, writes: bool) -> Verdict<Area> {
        let (base, offset) = (inst.memory_base(), displacement(inst));
        let size = inst.memory_size().size() as i64;
        let is_indexed = inst.memory_index() != Register::None;
        require(inst.segment_prefix() == Register::None, "it names a segment")?;

        match base {
            Register::R15 => {
                self.guest_access(state, sum_of(inst, false), size, writes)?;
                Ok(Area::Other(Value::UNKNOWN))
            }
            Register::RBP if !is_indexed => {
                self.frame_access(state, offset + state.frame_shift, size)
            }
            Register::RSP if !is_indexed => self.context_access(state, offset, size),
            _ if writes => Err("it writes to the host's memory"),
            Register::RIP => {
                let fits = offset >= 0 && offset + size <= self.code.bytes.len() as i64;
                require(fits, "it reads outside the code")?;
                Ok(Area::Other(Value::UNKNOWN))
            }
            _ => {
                let within = state.range_of(sum_of(inst, false));
                self.host_read(state.get(Place::Register(base)), within, size).map(Area::Other)
            }
        }
    }
}

/// What a condition says if it holds, and what if it fails.
fn orders(condition: ConditionCode) -> [Option<Order>; 2] {
    match condition {
        ConditionCode::ae => [Some(Order::AboveOrEqual), Some(Order::Below)],
        ConditionCode::b => [Some(Order::Below), Some(Order::AboveOrEqual)],
        ConditionCode::a => [None, Some(Order::BelowOrEqual)],
        ConditionCode::be => [Some(Order::BelowOrEqual), None],
        _ => [None, None],
    }
}

impl Explorer<'_> {
    /// What is known once the host has had a frame's registers loaded, on its way to a label.
    pub fn reloaded(&mut self) -> Verdict<State> {
        let (mut state, mut inst) = (self.running(), self.decode(self.subject.code.reload));
        while inst.flow_control() == FlowControl::Next {
            require(inst.op0_register().full_register() != Register::RAX, "it loses the label")?;
            self.subject.compute(&mut state, &inst, self.decoder.info(&inst))?;
            inst = self.decode(inst.next_ip() as usize);
        }
        let goes_on = inst.is_jmp_near_indirect() && inst.op0_register() == Register::RAX;
        require(goes_on, "it does not go on at the label")?;
        Ok(state)
    }

    fn decode(&self, offset: usize) -> Instruction {
        let bytes = self.subject.code.bytes.get(offset..).unwrap_or_default();
        iced_x86::Decoder::with_ip(64, bytes, offset as u64, DecoderOptions::NONE).decode()
    }

    /// Gives the offset of the next instruction, if control goes on there.
    pub fn step(&mut self, state: &mut State, offset: usize) -> Verdict<Option<usize>> {
        let inst = self.decode(offset);
        Ok(self.goes_on(state, &inst)?.then_some(inst.next_ip() as usize))
    }

    /// Says whether control goes on to the next instruction.
    fn goes_on(&mut self, state: &mut State, inst: &Instruction) -> Verdict<bool> {
        let (here, target) = (inst.ip() as usize, inst.near_branch_target() as usize);
        match inst.flow_control() {
            FlowControl::Next => {
                self.subject.compute(state, inst, self.decoder.info(inst)).map(|()| true)
            }
            FlowControl::ConditionalBranch if inst.is_jcc_short_or_near() => {
                let mut taken = state.clone();
                for (state, order) in
                    [&mut taken, &mut *state].into_iter().zip(orders(inst.condition_code()))
                {
                    if let Some(order) = order {
                        self.subject.assume(state, order);
                    }
                }
                self.reach(here, target, &taken).map(|()| true)
            }
            FlowControl::UnconditionalBranch if inst.is_jmp_short_or_near() => {
                if self.is_exit(target) {
                    require(!state.can_return, "it stops with a word on the stack")?;
                } else {
                    self.reach(here, target, state)?;
                }
                Ok(false)
            }
            FlowControl::IndirectBranch if inst.is_jmp_near_indirect() => {
                self.jump_through_table(state, inst).map(|()| false)
            }
            FlowControl::Call if inst.is_call_near() && target != self.subject.code.entry => {
                require(
                    !state.can_return && self.is_fault_exit(target),
                    "it calls a strange place",
                )?;
                Ok(false)
            }
            FlowControl::Call if inst.is_call_near() => {
                self.call_guest(state, inst.next_ip() as usize).map(|()| false)
            }
            FlowControl::IndirectCall
                if inst.is_call_near_indirect() && inst.op0_kind() == OpKind::Memory =>
            {
                let routine = state.get(Place::Register(inst.memory_base()));
                let is_entry = inst.memory_index() == Register::None && displacement(inst) == 0;
                require(is_entry && self.subject.is_routine(routine), "it calls no routine")?;
                self.call_guest(state, inst.next_ip() as usize).map(|()| false)
            }
            FlowControl::IndirectCall if inst.is_call_near_indirect() => {
                self.call_helper(state, inst).map(|()| true)
            }
            FlowControl::Return if inst.mnemonic() == Mnemonic::Ret && inst.op_count() == 0 => {
                require(state.can_return && state.frame_shift == 0, "it returns elsewhere")?;
                Ok(false)
            }
            _ => Err("it is not allowed"),
        }
    }

    /// Whether the code there jumps to one of the stubs that stop the guest.
    fn is_exit(&self, offset: usize) -> bool {
        let inst = self.decode(offset);
        let target = self.word_at(displacement(&inst) as usize);
        inst.is_jmp_near_indirect()
            && inst.memory_base() == Register::RIP
            && target.is_some_and(|target| self.subject.code.exits.contains(&target))
    }

    /// Whether the code there stops the guest, having at most taken the return address and loaded
    /// the scratch registers.
    fn is_fault_exit(&self, offset: usize) -> bool {
        let mut inst = self.decode(offset);
        if inst.mnemonic() != Mnemonic::Pop || inst.op0_register() != Register::RCX {
            return self.is_exit(offset);
        }
        loop {
            inst = self.decode(inst.next_ip() as usize);
            let loads_scratch = inst.mnemonic() == Mnemonic::Mov
                && matches!(inst.op0_register().full_register(), Register::RAX | Register::RDX)
                && (inst.op1_kind() != OpKind::Memory || inst.memory_base() == Register::RSP);
            if !loads_scratch {
                return inst.is_jmp_short_or_near()
                    && self.is_exit(inst.near_branch_target() as usize);
            }
        }
    }

    fn call_helper(&self, state: &mut State, inst: &Instruction) -> Verdict {
        let address = state.get(Place::Register(inst.op0_register())).range.constant();
        let helper =
            self.subject.code.helpers.iter().position(|&helper| Some(helper as i64) == address);
        let changed = match helper {
            Some(0 | 1) => &CALLER_SAVED[..],
            Some(_) => &CALLER_SAVED[..2],
            None => return Err("it calls no helper"),
        };
        for reg in changed.iter().copied().chain(Register::values().filter(|reg| reg.is_zmm())) {
            state.write(Place::Register(reg), Value::UNKNOWN, None);
        }
        state.set_flags(None);
        require(!state.can_return, "the stack is not aligned")
    }

    fn jump_through_table(&mut self, state: &State, inst: &Instruction) -> Verdict {
        let sum = sum_of(inst, true);
        let (OpKind::Memory, Some(RCX), Some((RAX, 8)), 0) =
            (inst.op0_kind(), sum.base, sum.index, sum.offset)
        else {
            return Err("its target is unknown");
        };
        let Kind::Code(start) = state.get(RCX).kind else { return Err("it uses no table") };
        let length = self.subject.table_length(start)?;
        require(
            state.get(RAX).range.is_within(Range::new(0, length as i128 - 1)),
            "its index is not bounded",
        )?;
        self.reach_table(inst.ip() as usize, start, state)
    }
}
