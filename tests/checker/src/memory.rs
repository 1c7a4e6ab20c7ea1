//! Judges each access to memory.

use crate::state::{Place, State, Sum};
use crate::value::{Kind, Range, Value};
use crate::{Subject, Verdict, require};

const NULL_PAGE: i64 = 4096;
/// The guards go this far each way from the start of memory.
const REACH: i128 = (1 << 37) + (1 << 33);
/// The return address and the link, which every frame starts with.
const HEADER_BYTES: i64 = 16;

/// What an operand in memory was found to be.
#[derive(Clone, Copy)]
pub enum Area {
    Slot(i64),
    Field(i64),
    /// Something that the checker does not follow, with what a load from it gives.
    Other(Value),
}

impl Subject<'_> {
    pub fn frame_access(&self, state: &State, offset: i64, size: i64) -> Verdict<Area> {
        let fits = offset >= 0 && offset + size <= state.room.max(HEADER_BYTES);
        require(fits && offset % 8 + size <= 8, "it reaches outside the frame")?;
        Ok(Area::Slot(offset))
    }

    pub fn context_access(&self, state: &State, offset: i64, size: i64) -> Verdict<Area> {
        let fits = !state.can_return && (0..=self.code.context_bytes - 8).contains(&offset);
        require(fits && size == 8, "it reaches outside the context")?;
        Ok(Area::Field(offset))
    }

    pub fn guest_access(
        &self,
        state: &mut State,
        address: Sum,
        size: i64,
        writes: bool,
    ) -> Verdict {
        let lowest = if writes { self.code.writable_start.into() } else { NULL_PAGE };
        let range = state.range_of(address);
        let offset = address.offset;
        let kind = match address.index {
            Some((index, 1)) => state.get(index).kind,
            _ => Kind::Number,
        };
        let is_valid = match kind {
            Kind::Valid { writes: checked, bytes } => {
                checked == writes && offset >= lowest && offset - lowest + size <= bytes
            }
            Kind::OnStack(room) => offset >= 0 && offset + size <= room,
            _ => false,
        };
        let is_static = range.low >= lowest.into()
            && range.high + i128::from(size) <= self.code.static_end.into();
        let is_guarded = self.code.uses_guards
            && lowest % NULL_PAGE == 0
            && range.is_within(Range::new(-REACH, REACH - i128::from(size)));
        require(is_valid || is_static || is_guarded, "no check or guard covers it")?;
        state.narrow_sum(address, Range::new(NULL_PAGE.into(), Range::ADDRESSES.high - 1));
        Ok(())
    }

    /// A read of a jump table, of the table of functions, or of a routine.
    pub fn host_read(&self, base: Value, within: Range, size: i64) -> Verdict<Value> {
        let fits = |bytes: i64| within.is_within(Range::new(0, (bytes - size).into()));
        match base.kind {
            Kind::Code(start) if fits(16 * self.table_length(start)? as i64) => Ok(Value::UNKNOWN),
            Kind::TableEntry if within.constant() == Some(8) && size == 8 => {
                Ok(Value::of(Kind::Routine))
            }
            Kind::TableEntry if fits(self.code.table_entry_bytes) => Ok(Value::UNKNOWN),
            _ if self.is_routine(base) && fits(16) => Ok(Value::UNKNOWN),
            _ => Err("it reads the host's memory"),
        }
    }

    pub fn table_length(&self, start: usize) -> Verdict<usize> {
        let table = self.code.tables.iter().find(|&&(offset, _)| offset == start);
        table.map(|&(_, length)| length).ok_or("there is no table there")
    }

    pub fn is_routine(&self, value: Value) -> bool {
        let is_listed = |address| self.code.routines.binary_search(&(address as u64)).is_ok();
        value.kind == Kind::Routine || value.range.constant().is_some_and(is_listed)
    }

    pub fn load(&self, state: &mut State, area: Area) -> Value {
        match area {
            Area::Slot(offset)
                if Some(offset) == self.code.frame_address && state.has_frame_address =>
            {
                let value = Value::of(Kind::OnStack(self.code.frame_size.into()));
                state.learn(Place::Slot(offset), value);
                value
            }
            Area::Slot(offset) => state.get(Place::Slot(offset)),
            Area::Field(offset) if offset == self.code.stack_pointer => Value::of(Kind::OnStack(0)),
            Area::Field(_) => Value::UNKNOWN,
            Area::Other(value) => value,
        }
    }

    pub fn store(&self, state: &mut State, area: Area, value: Value) -> Verdict {
        let has_room = |needed: i64| matches!(value.kind, Kind::OnStack(room) if room >= needed);
        match area {
            Area::Slot(offset) if Some(offset) == self.code.frame_address => {
                state.write(Place::Slot(offset), value, None);
                state.has_frame_address = true;
                require(has_room(self.code.frame_size.into()), "the frame may be off the stack")
            }
            Area::Slot(offset) => {
                state.write(Place::Slot(offset), value, None);
                require(offset >= HEADER_BYTES, "it changes the frame's header")
            }
            Area::Field(offset) if offset == self.code.stack_pointer => {
                require(has_room(0), "the stack pointer may be off the stack")
            }
            Area::Field(offset) => {
                require(self.code.scratch_fields.contains(&offset), "it changes the context")
            }
            Area::Other(_) => Ok(()),
        }
    }
}
