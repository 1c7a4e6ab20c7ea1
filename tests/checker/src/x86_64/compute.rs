//! Follows the instructions that do not jump.

use iced_x86::{ConditionCode, Instruction, InstructionInfo, Mnemonic, OpAccess, OpKind, Register};

use super::{displacement, sum_of};
use crate::memory::Area;
use crate::state::{Limit, Place, State, Sum};
use crate::value::{Kind, Range, Value};
use crate::{Subject, Verdict, require};

/// One operand, once any access has been judged.
#[derive(Clone, Copy)]
struct Operand {
    value: Value,
    place: Option<Place>,
    area: Option<Area>,
    bytes: usize,
}

fn writes(access: OpAccess) -> bool {
    !matches!(access, OpAccess::None | OpAccess::Read | OpAccess::CondRead | OpAccess::NoMemAccess)
}

impl Subject<'_> {
    pub fn compute(
        &self,
        state: &mut State,
        inst: &Instruction,
        info: &InstructionInfo,
    ) -> Verdict {
        match inst.mnemonic() {
            Mnemonic::Nop => return Ok(()),
            Mnemonic::Push | Mnemonic::Pop => return move_return_address(state, inst),
            Mnemonic::Add | Mnemonic::Sub if inst.op0_register() == Register::RBP => {
                let step = inst.try_immediate(1).map_err(|_| "it moves the frame pointer")? as i64;
                state.frame_shift += if inst.mnemonic() == Mnemonic::Add { step } else { -step };
                state.set_flags(None);
                return Ok(());
            }
            _ => {}
        }
        check_allowed(inst, info)?;
        let mut operands = Vec::new();
        for number in 0..inst.op_count() {
            operands.push(self.operand(state, inst, number, info.op_access(number))?);
        }
        let (result, origin) = self.result(state, inst, &operands);
        if inst.rflags_modified() != 0 {
            state.set_flags(comparison(inst, &operands));
        }
        let dest = operands.first().filter(|_| writes(info.op0_access()));
        forget_other_registers(state, info, dest.and_then(|dest| dest.place))?;
        if let Some(dest) = dest {
            self.write_result(state, inst, dest, result, origin)?;
        }
        note_relations(state, inst, &operands);
        Ok(())
    }

    fn write_result(
        &self,
        state: &mut State,
        inst: &Instruction,
        dest: &Operand,
        result: Value,
        origin: Option<Sum>,
    ) -> Verdict {
        match *dest {
            Operand { area: Some(area), bytes, .. } => {
                self.store(state, area, if bytes == 8 { result } else { Value::UNKNOWN })?;
            }
            Operand { place: Some(place), bytes: 8, .. } => {
                state.write(place, result, origin);
            }
            Operand { place: Some(place), bytes, .. } => {
                // A search that finds no bit may leave all of its register.
                let clears =
                    bytes == 4 && !matches!(inst.mnemonic(), Mnemonic::Bsf | Mnemonic::Bsr);
                let range =
                    if clears { result.range.cut_to(Range::unsigned(32)) } else { Range::ANY };
                // Of the instructions that do not jump, only `setcc` writes a byte on a condition.
                let is_flag = bytes == 1 && inst.condition_code() != ConditionCode::None;
                let kind = if is_flag { Kind::FlagInLowByte } else { Kind::Number };
                state.write(place, Value { range, kind }, None);
            }
            _ => {}
        }
        Ok(())
    }

    fn operand(
        &self,
        state: &mut State,
        inst: &Instruction,
        number: u32,
        access: OpAccess,
    ) -> Verdict<Operand> {
        let plain = |value, bytes| Operand { value, place: None, area: None, bytes };
        Ok(match inst.op_kind(number) {
            OpKind::Register => {
                let reg = inst.op_register(number);
                let place = Place::Register(reg.full_register());
                require(
                    !matches!(reg, Register::AH | Register::BH | Register::CH | Register::DH),
                    "it names a high byte",
                )?;
                if reg.is_gpr() {
                    Operand { place: Some(place), ..plain(state.get(place), reg.size()) }
                } else if inst.mnemonic() == Mnemonic::Movq {
                    // A word may wait in the low half of a vector register.
                    Operand { place: Some(place), ..plain(state.get(place), 8) }
                } else {
                    plain(Value::UNKNOWN, reg.size())
                }
            }
            OpKind::Memory if inst.mnemonic() == Mnemonic::Lea => plain(Value::UNKNOWN, 8),
            OpKind::Memory => {
                let area = self.access(state, inst, writes(access))?;
                let place =
                    if let Area::Slot(offset) = area { Some(Place::Slot(offset)) } else { None };
                Operand {
                    value: self.load(state, area),
                    place,
                    area: Some(area),
                    bytes: inst.memory_size().size(),
                }
            }
            _ => {
                let word = inst.try_immediate(number).map_err(|_| "it has a strange operand")?;
                plain(Range::exactly(word as i64).into(), 8)
            }
        })
    }

    /// What the first operand gets, before it is cut down to that operand's size.
    fn result(
        &self,
        state: &State,
        inst: &Instruction,
        operands: &[Operand],
    ) -> (Value, Option<Sum>) {
        let value = match (inst.mnemonic(), operands) {
            (Mnemonic::Lea, _) if inst.memory_base() == Register::RIP => {
                Value::of(Kind::Code(displacement(inst) as usize))
            }
            (Mnemonic::Lea, _)
                if inst.memory_base() == Register::RBP && inst.memory_index() == Register::None =>
            {
                Value::of(Kind::Frame(displacement(inst) + state.frame_shift))
            }
            (Mnemonic::Lea, [dest, _]) => {
                let sum = sum_of(inst, true);
                let range = if dest.bytes == 8 {
                    state.range_of(sum)
                } else {
                    state.range_of(sum).cut_to(Range::unsigned(32))
                };
                return (range.into(), Some(sum));
            }
            (Mnemonic::Mov | Mnemonic::Movq, [_, source]) => source.value,
            (Mnemonic::Movzx, [_, Operand { value, bytes: 1, .. }])
                if value.kind == Kind::FlagInLowByte =>
            {
                Range::unsigned(1).into()
            }
            (Mnemonic::Movzx, [_, source]) => {
                source.value.range.cut_to(Range::unsigned(8 * source.bytes as u32)).into()
            }
            (Mnemonic::Movsx | Mnemonic::Movsxd, [_, source]) => {
                source.value.range.cut_to(Range::signed(8 * source.bytes as u32)).into()
            }
            (Mnemonic::Imul, [_, left, right]) => arithmetic(Mnemonic::Imul, left, right).into(),
            (mnemonic, [left, right]) => Value {
                range: arithmetic(mnemonic, left, right),
                kind: self.kind(mnemonic, left, right),
            },
            _ => Value::UNKNOWN,
        };
        (value, None)
    }

    fn kind(&self, mnemonic: Mnemonic, left: &Operand, right: &Operand) -> Kind {
        let adds_table = matches!(right.area, Some(Area::Field(field)) if field == self.code.table);
        match (mnemonic, left.value.kind, right.value.range.constant()) {
            (Mnemonic::Shl, Kind::TableIndex(1), Some(count @ 0..8)) => {
                Kind::TableIndex(1 << count)
            }
            (Mnemonic::Add, Kind::TableIndex(scale), _)
                if adds_table && scale == self.code.table_entry_bytes =>
            {
                Kind::TableEntry
            }
            (Mnemonic::Add, Kind::OnStack(room), Some(step)) if (0..=room).contains(&step) => {
                Kind::OnStack(room - step)
            }
            (Mnemonic::And, Kind::BelowTop(room), _) => Kind::BelowTop(room),
            _ => Kind::Number,
        }
    }
}

/// Refuses an instruction that is privileged, or may reach memory which its operands do not name.
fn check_allowed(inst: &Instruction, info: &InstructionInfo) -> Verdict {
    let has_operand_in_memory = inst.op_kinds().any(|kind| kind == OpKind::Memory);
    require(
        info.used_memory().len() <= usize::from(has_operand_in_memory),
        "it has a hidden access",
    )?;
    require(
        !inst.is_privileged()
            && !matches!(
                inst.mnemonic(),
                Mnemonic::Bt | Mnemonic::Btc | Mnemonic::Btr | Mnemonic::Bts
            ),
        "it is not allowed",
    )
}

/// Forgets each register that an instruction writes besides `dest`. None may be a fixed one.
fn forget_other_registers(
    state: &mut State,
    info: &InstructionInfo,
    dest: Option<Place>,
) -> Verdict {
    for used in info.used_registers().iter().filter(|used| writes(used.access())) {
        let reg = used.register().full_register();
        require(reg.is_gpr() || reg.is_vector_register(), "it changes a special register")?;
        require(
            !matches!(reg, Register::RSP | Register::RBP | Register::R15),
            "it changes a fixed register",
        )?;
        if dest != Some(Place::Register(reg)) {
            state.write(Place::Register(reg), Value::UNKNOWN, None);
        }
    }
    Ok(())
}

/// Notes that a move made two places equal, or what a subtraction left of a stack address.
fn note_relations(state: &mut State, inst: &Instruction, operands: &[Operand]) {
    if let (Mnemonic::Mov | Mnemonic::Movq, [to, from]) = (inst.mnemonic(), operands)
        && let (Some(place), Some(source), 8) = (to.place, from.place, to.bytes)
    {
        state.note_copy(place, source);
    }
    if let (Mnemonic::Sub, [left @ Operand { place: Some(place), bytes: 8, .. }, right]) =
        (inst.mnemonic(), operands)
        && let Kind::OnStack(room) = left.value.kind
    {
        let taken = right.value.range.low.max(0) as i64;
        state.difference = Some((
            *place,
            Value { range: Range::ADDRESSES, kind: Kind::BelowTop(room.saturating_add(taken)) },
        ));
    }
}

fn arithmetic(mnemonic: Mnemonic, left: &Operand, right: &Operand) -> Range {
    let bits = 8 * left.bytes.min(8) as u32;
    let read = |operand: &Operand| match operand.value.range.constant() {
        _ if bits == 64 => operand.value.range,
        Some(word) => Range::exactly((word as u32).into()),
        None => operand.value.range.cut_to(Range::unsigned(32)),
    };
    let (a, b) = (read(left), read(right));
    let count = right.value.range.constant().map(|count| count as u32 % bits);
    match (mnemonic, count) {
        (Mnemonic::Add, _) => a.plus(b),
        (Mnemonic::Sub, _) => a.minus(b),
        (Mnemonic::Imul, _) => a.times(b),
        (Mnemonic::And, _) => a.and(b),
        (Mnemonic::Or | Mnemonic::Xor, _) => a.or(b),
        (Mnemonic::Shl, Some(count)) => a.shifted_left(count),
        (Mnemonic::Shr, Some(count)) => a.shifted_right(count),
        (
            Mnemonic::Cmovo
            | Mnemonic::Cmovno
            | Mnemonic::Cmovb
            | Mnemonic::Cmovae
            | Mnemonic::Cmove
            | Mnemonic::Cmovne
            | Mnemonic::Cmovbe
            | Mnemonic::Cmova
            | Mnemonic::Cmovs
            | Mnemonic::Cmovns
            | Mnemonic::Cmovl
            | Mnemonic::Cmovge
            | Mnemonic::Cmovle
            | Mnemonic::Cmovg,
            _,
        ) => a.either(b),
        _ => Range::ANY,
    }
}

fn comparison(inst: &Instruction, operands: &[Operand]) -> Option<(Place, Limit)> {
    let (Mnemonic::Cmp, [left, right]) = (inst.mnemonic(), operands) else { return None };
    let is_whole =
        left.bytes == 8 || left.bytes == 4 && left.value.range.is_within(Range::unsigned(32));
    let limit = match (right.area, right.value.range.constant()) {
        (Some(Area::Field(field)), _) => Limit::Field(field),
        (_, Some(constant @ 0..0x8000_0000)) => Limit::Constant(constant),
        _ => return None,
    };
    left.place.filter(|_| is_whole).map(|place| (place, limit))
}

/// The only words that go on or off the host's stack are return addresses.
fn move_return_address(state: &mut State, inst: &Instruction) -> Verdict {
    let is_own = inst.op0_kind() == OpKind::Memory
        && (inst.memory_base(), inst.memory_index(), displacement(inst))
            == (Register::RBP, Register::None, 0)
        && inst.memory_size().size() == 8
        && state.frame_shift == 0;
    match (inst.mnemonic(), state.can_return) {
        (Mnemonic::Push, false) if is_own => state.can_return = true,
        (Mnemonic::Pop, true) if is_own => state.can_return = false,
        _ => return Err("it changes the host's stack"),
    }
    Ok(())
}
