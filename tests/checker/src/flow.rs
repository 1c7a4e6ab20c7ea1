//! Follows every path through a function, until nothing more is lost at any join.

use std::collections::{BTreeMap, BTreeSet};

use iced_x86::{
    ConditionCode, Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory,
    Mnemonic, OpKind, Register,
};

use svm::MachineCode;

use crate::memory::{displacement, sum_of};
use crate::state::{Limit, Place, State};
use crate::value::{Kind, Range, Value};
use crate::{Subject, Verdict, require};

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
/// The ranges at a place are widened once it has been reached in so many new ways.
const PATIENCE: u32 = 3;

struct Explorer<'a> {
    subject: &'a Subject<'a>,
    /// What holds where a jump leads, and how often a jump backwards has changed that.
    states: BTreeMap<usize, (State, u32)>,
    pending: BTreeSet<usize>,
    info: InstructionInfoFactory,
}

pub fn explore(subject: &Subject<'_>) -> Result<(), String> {
    let code = subject.code;
    let mut explorer = Explorer {
        subject,
        states: BTreeMap::new(),
        pending: BTreeSet::new(),
        info: InstructionInfoFactory::new(),
    };
    let mut called = State::default();
    called.pushed = 1;
    let mut entries = vec![(code.entry, called)];
    let mut started = explorer.running();
    started.has_frame_address = false;
    entries.push((code.start, started));
    let reloaded = explorer.reloaded()?;
    for &offset in &code.labels {
        entries.push((offset, reloaded.clone()));
    }
    for &offset in &code.return_addresses {
        let mut state = explorer.running();
        state.frame_shift = code.stride_bytes;
        entries.push((offset, state));
    }
    for (offset, state) in entries {
        explorer.reach(0, offset, &state)?;
    }
    while let Some(start) = explorer.pending.pop_first() {
        explorer.follow(start)?;
    }
    Ok(())
}

/// The instructions that lead up to the one at `last`.
fn listing(code: &MachineCode, last: usize) -> String {
    const LINES: usize = 60;
    let bytes = code.bytes.get(code.entry..).unwrap_or_default();
    let mut lines = Vec::new();
    for inst in Decoder::with_ip(64, bytes, code.entry as u64, DecoderOptions::NONE) {
        if inst.ip() > last as u64 {
            break;
        }
        lines.push(format!("{:6x}  {inst}", inst.ip()));
    }
    lines[lines.len().saturating_sub(LINES)..].join("\n")
}

impl Explorer<'_> {
    /// All that is known of a frame that the host sets going.
    fn running(&self) -> State {
        let mut state = State::default();
        (state.room, state.has_frame_address) = (self.subject.code.frame_bytes, true);
        state
    }

    /// What is known once the host has had a frame's registers loaded, on its way to a label.
    fn reloaded(&mut self) -> Verdict<State> {
        let (mut state, mut inst) = (self.running(), self.decode(self.subject.code.reload));
        while inst.flow_control() == FlowControl::Next {
            require(inst.op0_register().full_register() != Register::RAX, "it loses the label")?;
            self.subject.compute(&mut state, &inst, self.info.info(&inst))?;
            inst = self.decode(inst.next_ip() as usize);
        }
        let goes_on = inst.is_jmp_near_indirect() && inst.op0_register() == Register::RAX;
        require(goes_on, "it does not go on at the label")?;
        Ok(state)
    }

    fn decode(&self, offset: usize) -> Instruction {
        let bytes = self.subject.code.bytes.get(offset..).unwrap_or_default();
        Decoder::with_ip(64, bytes, offset as u64, DecoderOptions::NONE).decode()
    }

    fn reach(&mut self, from: usize, to: usize, state: &State) -> Verdict {
        if state.is_impossible {
            return Ok(());
        }
        let has_changed = match self.states.get_mut(&to) {
            Some((known, changes)) => {
                let agree = (known.frame_shift, known.pushed) == (state.frame_shift, state.pushed);
                require(agree, "the ways to its target disagree about the stack")?;
                let has_changed = known.merge(state, from >= to && *changes >= PATIENCE);
                *changes += u32::from(has_changed && from >= to);
                has_changed
            }
            None => self.states.insert(to, (state.clone(), 0)).is_none(),
        };
        if has_changed {
            self.pending.insert(to);
        }
        Ok(())
    }

    fn follow(&mut self, start: usize) -> Result<(), String> {
        let code = self.subject.code;
        let (mut state, mut offset) = (self.states[&start].0.clone(), start);
        loop {
            let inst = self.decode(offset);
            let place = |fault| format!("{fault}:\n{}", listing(code, offset));
            if !self.step(&mut state, &inst).map_err(place)? || state.is_impossible {
                return Ok(());
            }
            if self.states.contains_key(&(inst.next_ip() as usize)) {
                return self.reach(offset, inst.next_ip() as usize, &state).map_err(place);
            }
            offset = inst.next_ip() as usize;
        }
    }

    /// Says whether control goes on to the next instruction.
    fn step(&mut self, state: &mut State, inst: &Instruction) -> Verdict<bool> {
        let (here, target) = (inst.ip() as usize, inst.near_branch_target() as usize);
        match inst.flow_control() {
            FlowControl::Next => {
                self.subject.compute(state, inst, self.info.info(inst)).map(|()| true)
            }
            FlowControl::ConditionalBranch if inst.is_jcc_short_or_near() => {
                let mut taken = state.clone();
                self.subject.assume(&mut taken, inst.condition_code(), true);
                self.subject.assume(state, inst.condition_code(), false);
                self.reach(here, target, &taken).map(|()| true)
            }
            FlowControl::UnconditionalBranch if inst.is_jmp_short_or_near() => {
                if self.is_exit(target) {
                    require(state.pushed == 0, "it stops with a word on the stack")?;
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
                    state.pushed == 0 && self.is_fault_exit(target),
                    "it calls a strange place",
                )?;
                Ok(false)
            }
            FlowControl::Call if inst.is_call_near() => self.call_guest(state, inst),
            FlowControl::IndirectCall
                if inst.is_call_near_indirect() && inst.op0_kind() == OpKind::Memory =>
            {
                let routine = state.get(Place::Register(inst.memory_base()));
                let is_entry = inst.memory_index() == Register::None && displacement(inst) == 0;
                require(is_entry && self.subject.is_routine(routine), "it calls no routine")?;
                self.call_guest(state, inst)
            }
            FlowControl::IndirectCall if inst.is_call_near_indirect() => {
                self.call_helper(state, inst).map(|()| true)
            }
            FlowControl::Return if inst.mnemonic() == Mnemonic::Ret && inst.op_count() == 0 => {
                require(state.pushed == 1 && state.frame_shift == 0, "it returns elsewhere")?;
                Ok(false)
            }
            _ => Err("it is not allowed"),
        }
    }

    fn word_at(&self, offset: usize) -> Option<u64> {
        Some(u64::from_le_bytes(*self.subject.code.bytes.get(offset..)?.first_chunk()?))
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

    /// The return address is one of the places that exploring starts from.
    fn call_guest(&self, state: &State, inst: &Instruction) -> Verdict<bool> {
        let code = self.subject.code;
        require(
            state.pushed == 0 && state.frame_shift == code.stride_bytes,
            "the next frame is misplaced",
        )?;
        require(state.frame_shift + 16 <= state.room, "the next frame has no room for its header")?;
        let is_listed = code.return_addresses.binary_search(&(inst.next_ip() as usize)).is_ok();
        require(is_listed, "its return address is not listed")?;
        Ok(false)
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
        (state.comparison, state.difference) = (None, None);
        require(state.pushed == 0, "the stack is not aligned")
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
        let mut targets = BTreeSet::new();
        for entry in 0..length {
            targets.insert(self.word_at(start + 8 * entry).ok_or("its table is cut short")?);
        }
        for target in targets {
            self.reach(inst.ip() as usize, target as usize, state)?;
        }
        Ok(())
    }
}

impl Subject<'_> {
    /// Adds what follows from a condition's holding, or from its failing.
    fn assume(&self, state: &mut State, condition: ConditionCode, holds: bool) {
        let condition = match (condition, holds) {
            (condition, true) => condition,
            (ConditionCode::ae, false) => ConditionCode::b,
            (ConditionCode::b, false) => ConditionCode::ae,
            (ConditionCode::a, false) => ConditionCode::be,
            _ => return,
        };
        if let (ConditionCode::ae, Some((place, value))) = (condition, state.difference) {
            state.learn(place, value);
        }
        let Some((place, limit)) = state.comparison else { return };
        let (code, value) = (self.code, state.get(place));
        let field = match (condition, limit) {
            (ConditionCode::be, Limit::Constant(most)) => {
                return state.narrow(place, Range::new(0, most.into()));
            }
            (_, Limit::Constant(_)) => return,
            (_, Limit::Field(field)) => field,
        };
        let kind = match (condition, value.kind) {
            (ConditionCode::b, _) if field == code.address_limit => {
                return state.narrow(place, Range::unsigned(32));
            }
            (ConditionCode::b, _) if field == code.table_length => Kind::TableIndex(1),
            (ConditionCode::b, _) => return self.assume_valid(state, place, field),
            (ConditionCode::be, Kind::Frame(end)) if field == code.frames_end => {
                return state.room = state.room.max(end);
            }
            (ConditionCode::be, _) if field == code.stack_top => Kind::BelowTop(0),
            (ConditionCode::ae, Kind::BelowTop(room)) if field == code.stack_limit => {
                Kind::OnStack(room)
            }
            _ => return,
        };
        state.learn(place, Value::of(kind));
    }

    /// Notes that a word is below a field, if that is one of the limits of memory.
    fn assume_valid(&self, state: &mut State, place: Place, field: i64) {
        for (writes, limits) in [(false, self.code.read_limits), (true, self.code.write_limits)] {
            if !(limits..limits + 32).contains(&field) || field % 8 != limits % 8 {
                continue;
            }
            let bytes = 1 << ((field - limits) / 8);
            state.narrow(place, Range::unsigned(32));
            state.learn(place, Value { kind: Kind::Valid { writes, bytes }, ..state.get(place) });
            // Valid addresses are contiguous, so two checks cover all that lies between them.
            if let Some(sum) = state.origin(place)
                && let (Some(first), None, 0..=0xffff) = (sum.base, sum.index, sum.offset)
                && matches!(state.get(first).kind, Kind::Valid { writes: same, .. } if same == writes)
            {
                let kind = Kind::Valid { writes, bytes: sum.offset + bytes };
                state.learn(first, Value { kind, ..state.get(first) });
            }
        }
    }
}
