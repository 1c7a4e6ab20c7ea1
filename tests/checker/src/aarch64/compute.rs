//! Follows the instructions that do not jump.

use super::decode::{Decoded, Operation, Second};
use super::{
    CARRIER, FIRST_FLOAT, FRAME, FRAMES_END, IN_GUEST, LINK, MEMORY, Register, STACK, ZERO,
};
use crate::memory::Area;
use crate::state::{Limit, Place, State, Sum};
use crate::value::{Kind, Range, Value};
use crate::{Subject, Verdict, require};

/// The host's own: the platform's register, its frame pointer, and the floats that a call keeps.
fn is_the_hosts(reg: Register) -> bool {
    matches!(reg, 18 | 29 | STACK) || (FIRST_FLOAT + 8..FIRST_FLOAT + 16).contains(&reg)
}

/// An operand as an instruction of this width reads it.
fn cut(range: Range, is_wide: bool) -> Range {
    match range.constant() {
        _ if is_wide => range,
        Some(word) => Range::exactly((word as u32).into()),
        None => range.cut_to(Range::unsigned(32)),
    }
}

/// A sum with one more term, if it has room for it.
fn plus(state: &State, sum: Sum, term: Second) -> Option<Sum> {
    match term {
        Second::Number(number) => Some(Sum { offset: sum.offset.checked_add(number)?, ..sum }),
        Second::Left(reg, count @ ..=3) if sum.index.is_none() && reg != ZERO => {
            Some(Sum { index: Some((Place::Register(reg), 1 << count)), ..sum })
        }
        Second::Left(reg, 0) => {
            plus(state, sum, Second::Number(state.get(Place::Register(reg)).range.constant()?))
        }
        _ => None,
    }
}

impl Subject<'_> {
    fn read(&self, state: &State, reg: Register) -> Verdict<Value> {
        Ok(match reg {
            ZERO => Range::exactly(0).into(),
            FRAME => Value::of(Kind::Frame(state.frame_shift)),
            FRAMES_END => Value::of(Kind::Field(self.code.frames_end)),
            MEMORY | IN_GUEST => return Err("it computes with an address of the host's"),
            _ => state.get(Place::Register(reg)),
        })
    }

    fn second(&self, state: &State, second: Second, is_wide: bool) -> Verdict<Value> {
        let range = |reg| self.read(state, reg).map(|value| cut(value.range, is_wide));
        Ok(match second {
            Second::Number(number) => cut(Range::exactly(number), is_wide).into(),
            Second::Left(reg, 0) if is_wide => self.read(state, reg)?,
            Second::Left(reg, count) => cut(range(reg)?.shifted_left(count), is_wide).into(),
            Second::Right(reg, count) => range(reg)?.shifted_right(count).into(),
            Second::Extended { reg, is_signed, count } if is_wide => {
                let low = cut(range(reg)?, false);
                let extended = match low.constant() {
                    _ if !is_signed => low,
                    Some(word) => Range::exactly((word as i32).into()),
                    None => range(reg)?.cut_to(Range::signed(32)),
                };
                extended.shifted_left(count).into()
            }
            Second::Extended { .. } | Second::Unknown => cut(Range::ANY, is_wide).into(),
        })
    }

    fn write(
        &self,
        state: &mut State,
        reg: Register,
        is_wide: bool,
        value: Value,
        origin: Option<Sum>,
    ) -> Verdict {
        require(
            !matches!(reg, FRAME | MEMORY | FRAMES_END) && !is_the_hosts(reg),
            "it changes a fixed register",
        )?;
        require(reg != LINK || !state.can_return, "it loses its return address")?;
        match reg {
            ZERO => {}
            _ if is_wide => state.write(Place::Register(reg), value, origin),
            _ => state.write(Place::Register(reg), cut(value.range, false).into(), None),
        }
        Ok(())
    }

    fn copy(&self, state: &mut State, dest: Register, source: Register) -> Verdict {
        self.write(state, dest, true, self.read(state, source)?, None)?;
        if dest != ZERO && !matches!(source, ZERO | FRAME | FRAMES_END | STACK) {
            state.note_copy(Place::Register(dest), Place::Register(source));
        }
        Ok(())
    }

    pub(super) fn compute(&self, state: &mut State, inst: Decoded, here: usize) -> Verdict {
        let range = |reg, is_wide| self.read(state, reg).map(|value| cut(value.range, is_wide));
        let (dest, is_wide, result): (_, _, Value) = match inst {
            Decoded::Compute { operation, is_wide, sets_flags, dest, left, right } => {
                return self.operate(state, (operation, is_wide, sets_flags), dest, left, right);
            }
            Decoded::Access { is_load, is_signed, bytes, reg, base, added } => {
                return self.transfer(state, (is_load, is_signed, bytes), reg, base, added);
            }
            Decoded::Copy { dest, source } => return self.copy(state, dest, source),
            Decoded::CompareFloats => {
                state.set_flags(None);
                return Ok(());
            }
            Decoded::Move { is_wide, dest, value, shift, keeps } => {
                let rest = if keeps { range(dest, true)?.constant() } else { Some(0) };
                (
                    dest,
                    is_wide,
                    rest.map_or(Range::ANY, |rest| {
                        Range::exactly(rest & !(0xffff << shift) | value)
                    })
                    .into(),
                )
            }
            Decoded::Bitfield { is_wide, is_signed, dest, source, rotation, top } => {
                let (source, length) = (range(source, is_wide)?, top + 1);
                let field = source.cut_to(if is_signed {
                    Range::signed(length)
                } else {
                    Range::unsigned(length)
                });
                let result = match top < rotation {
                    true => field.shifted_left(if is_wide { 64 } else { 32 } - rotation),
                    false if is_signed => Range::new(field.low >> rotation, field.high >> rotation),
                    false => field.shifted_right(rotation),
                };
                (dest, is_wide, result.into())
            }
            Decoded::MultiplyAdd { is_wide, subtracts, dest, factors: [left, right], addend } => {
                let (product, addend) =
                    (range(left, is_wide)?.times(range(right, is_wide)?), range(addend, is_wide)?);
                (
                    dest,
                    is_wide,
                    if subtracts { addend.minus(product) } else { addend.plus(product) }.into(),
                )
            }
            Decoded::Select { is_wide, increments, dest, choices: [then, otherwise] } => {
                let otherwise = range(otherwise, is_wide)?.plus(Range::exactly(increments.into()));
                (dest, is_wide, range(then, is_wide)?.either(otherwise).into())
            }
            Decoded::Other { is_wide, dest } => (dest, is_wide, Value::UNKNOWN),
            Decoded::Literal { dest, distance } => {
                let rest = self.code.bytes.get(here.wrapping_add_signed(distance as isize)..);
                let word =
                    rest.and_then(|rest| rest.first_chunk()).ok_or("it reads outside the code")?;
                // The addresses in a jump table are not yet those that the code will find.
                let place = here as i64 + distance;
                require(
                    self.code.tables.iter().all(|&(start, _)| place + 8 <= start as i64),
                    "it reads a table",
                )?;
                (dest, true, Range::exactly(i64::from_le_bytes(*word)).into())
            }
            Decoded::CodeAddress { dest, distance } => {
                (dest, true, Value::of(Kind::Code(here.wrapping_add_signed(distance as isize))))
            }
            _ => unreachable!("it jumps"),
        };
        self.write(state, dest, is_wide, result, None)
    }

    fn operate(
        &self,
        state: &mut State,
        how: (Operation, bool, bool),
        dest: Register,
        left: Register,
        right: Second,
    ) -> Verdict {
        let (operation, is_wide, sets_flags) = how;
        let second = self.second(state, right, is_wide)?;
        let term = match (operation, second.range.constant()) {
            // The assembler's own registers hold the numbers that an instruction cannot.
            (Operation::Add, Some(number))
                if matches!(right, Second::Left(CARRIER | LINK, 0) | Second::Extended { .. }) =>
            {
                Some(Second::Number(number))
            }
            (Operation::Add, _) => Some(right),
            (Operation::Sub, Some(number)) => number.checked_neg().map(Second::Number),
            _ => None,
        };
        let term = term.filter(|_| is_wide);
        match (dest, left, term) {
            _ if sets_flags => {}
            (FRAME, FRAME, Some(Second::Number(step))) => {
                state.frame_shift =
                    state.frame_shift.checked_add(step).ok_or("it moves the frame too far")?;
                return Ok(());
            }
            (IN_GUEST, MEMORY | IN_GUEST, Some(term)) => {
                let origin = plus(state, self.guest_address(state, left)?, term)
                    .ok_or("its address is not followed")?;
                state.write(Place::Register(IN_GUEST), Value::of(Kind::InGuest), Some(origin));
                return Ok(());
            }
            (_, ZERO, _)
                if let (Operation::Or, true, Second::Left(source, 0)) =
                    (operation, is_wide, right) =>
            {
                return self.copy(state, dest, source);
            }
            _ => {}
        }

        let first = self.read(state, left)?;
        let (a, b) = (cut(first.range, is_wide), second.range);
        let range = match operation {
            Operation::Add => a.plus(b),
            Operation::Sub => a.minus(b),
            Operation::And => a.and(b),
            Operation::Or if left == ZERO => b,
            Operation::Or => a.or(b),
        };
        let kind = if is_wide {
            self.kind(state, operation, first.kind, right, term)
        } else {
            Kind::Number
        };
        let base = Some(Place::Register(left)).filter(|_| left != ZERO);
        let is_plain = !matches!(first.kind, Kind::Frame(_) | Kind::Field(_)) && left != STACK;
        let own = Sum { base, index: None, offset: 0 };
        // An address with an index and an offset is made in two steps, in one register.
        let earlier = base
            .filter(|_| left == dest && matches!(term, Some(Second::Number(_))))
            .and_then(|base| state.origin(base));
        let origin =
            term.filter(|_| is_plain).and_then(|term| plus(state, earlier.unwrap_or(own), term));

        if sets_flags {
            let limit = self.limit(operation, is_wide, first, second);
            state.set_flags(base.zip(limit));
        }
        self.write(state, dest, is_wide, Value { range, kind }, origin)?;
        if let (Operation::Sub, true, true, Kind::OnStack(room)) =
            (operation, is_wide, sets_flags, first.kind)
        {
            let kind = Kind::BelowTop(room.saturating_add(b.low.max(0) as i64));
            state.difference = (dest != ZERO)
                .then_some((Place::Register(dest), Value { range: Range::ADDRESSES, kind }));
        }
        Ok(())
    }

    /// What the flags say that the first operand was compared with.
    fn limit(
        &self,
        operation: Operation,
        is_wide: bool,
        first: Value,
        second: Value,
    ) -> Option<Limit> {
        let is_whole = is_wide || first.range.is_within(Range::unsigned(32));
        match (operation, second.kind, second.range.constant()) {
            (Operation::And, _, Some(-0x1_0000_0000)) if is_wide => Some(Limit::LowHalf),
            (Operation::Sub, Kind::Field(field), _) if is_wide => Some(Limit::Field(field)),
            (Operation::Sub, _, Some(constant @ 0..0x8000_0000)) if is_whole => {
                Some(Limit::Constant(constant))
            }
            _ => None,
        }
    }

    fn kind(
        &self,
        state: &State,
        operation: Operation,
        first: Kind,
        right: Second,
        term: Option<Second>,
    ) -> Kind {
        match (first, term) {
            (Kind::Frame(offset), Some(Second::Number(step))) => {
                offset.checked_add(step).map_or(Kind::Number, Kind::Frame)
            }
            (Kind::Code(offset), Some(Second::Number(step))) => {
                Kind::Code(offset.wrapping_add_signed(step as isize))
            }
            (Kind::OnStack(room), Some(Second::Number(step))) if (0..=room).contains(&step) => {
                Kind::OnStack(room - step)
            }
            (Kind::BelowTop(room), _) if operation == Operation::And => Kind::BelowTop(room),
            (Kind::Field(field), Some(_))
                if let Second::Left(index, count @ ..8) = right
                    && field == self.code.table
                    && 1 << count == self.code.table_entry_bytes
                    && state.get(Place::Register(index)).kind == Kind::TableIndex(1) =>
            {
                Kind::TableEntry
            }
            _ => Kind::Number,
        }
    }

    /// How far a register is from the start of the guest's memory.
    fn guest_address(&self, state: &State, reg: Register) -> Verdict<Sum> {
        if reg == MEMORY {
            return Ok(Sum { base: None, index: None, offset: 0 });
        }
        let place = Place::Register(reg);
        state
            .origin(place)
            .filter(|_| state.get(place).kind == Kind::InGuest)
            .ok_or("its address is not known")
    }

    fn area(
        &self,
        state: &mut State,
        base: Register,
        added: Second,
        bytes: i64,
        writes: bool,
    ) -> Verdict<Area> {
        if matches!(base, MEMORY | IN_GUEST) {
            let address = plus(state, self.guest_address(state, base)?, added)
                .ok_or("its address is not followed")?;
            return self
                .guest_access(state, address, bytes, writes)
                .map(|()| Area::Other(Value::UNKNOWN));
        }
        let (mut start, mut within) =
            (self.read(state, base)?, self.second(state, added, true)?.range);
        match (start.kind, within.constant()) {
            (_, Some(offset)) if base == STACK => return self.context_access(state, offset, bytes),
            (Kind::Frame(first), Some(offset)) => {
                return self.frame_access(state, first.saturating_add(offset), bytes);
            }
            _ => require(!writes, "it writes to the host's memory")?,
        }

        // The cost of a jump through a table is reached in two steps.
        if let Some(sum @ Sum { base: Some(table), .. }) = state.origin(Place::Register(base))
            && matches!(state.get(table).kind, Kind::Code(_))
        {
            start = state.get(table);
            within = within.plus(state.range_of(Sum { base: None, ..sum }));
        }
        let value = self.host_read(start, within, bytes)?;
        Ok(Area::Other(match (start.kind, added) {
            (Kind::Code(table), Second::Left(_, 3))
                if bytes == 8
                    && start == self.read(state, base)?
                    && within.high < 8 * self.table_length(table)? as i128 =>
            {
                Value::of(Kind::Target(table))
            }
            _ if self.is_routine(start) && (within.constant(), bytes) == (Some(0), 8) => {
                Value::of(Kind::Entry)
            }
            _ => value,
        }))
    }

    fn transfer(
        &self,
        state: &mut State,
        how: (bool, bool, i64),
        reg: Register,
        base: Register,
        added: Second,
    ) -> Verdict {
        let (is_load, is_signed, bytes) = how;
        let area = self.area(state, base, added, bytes, !is_load)?;
        let slot = if let Area::Slot(offset) = area {
            Some(Place::Slot(offset)).filter(|_| bytes == 8)
        } else {
            None
        };
        if reg == LINK && slot == Some(Place::Slot(0)) && state.frame_shift == 0 {
            require(state.can_return != is_load, "it changes the return address")?;
            state.write(Place::Register(LINK), Value::UNKNOWN, None);
            state.can_return = is_load;
            return Ok(());
        }

        if is_load {
            let value = match (area, self.load(state, area)) {
                _ if bytes < 8 && is_signed => Range::signed(8 * bytes as u32).into(),
                _ if bytes < 8 => Range::unsigned(8 * bytes as u32).into(),
                (Area::Field(field), Value::UNKNOWN)
                    if !self.code.scratch_fields.contains(&field) =>
                {
                    Value::of(Kind::Field(field))
                }
                (_, value) => value,
            };
            self.write(state, reg, true, value, None)?;
        } else {
            self.store(
                state,
                area,
                if bytes == 8 { self.read(state, reg)? } else { Value::UNKNOWN },
            )?;
        }
        let is_followed = !matches!(reg, ZERO | FRAME | FRAMES_END);
        if let Some(slot) = slot.filter(|_| is_followed) {
            let [place, source] =
                if is_load { [Place::Register(reg), slot] } else { [slot, Place::Register(reg)] };
            state.note_copy(place, source);
        }
        Ok(())
    }
}
