//! Follows every path through a function, until nothing more is lost at any join.

use std::collections::{BTreeMap, BTreeSet};

use crate::host;
use crate::state::{Limit, Place, State};
use crate::value::{Kind, Range, Value};
use crate::{Subject, Verdict, require};

/// The ranges at a place are widened once it has been reached in so many new ways.
const PATIENCE: u32 = 3;

pub struct Explorer<'a> {
    pub subject: &'a Subject<'a>,
    /// What holds where a jump leads, and how often a jump backwards has changed that.
    states: BTreeMap<usize, (State, u32)>,
    pending: BTreeSet<usize>,
    pub decoder: host::Decoder,
}

pub fn explore(subject: &Subject<'_>) -> Result<(), String> {
    let code = subject.code;
    let mut explorer = Explorer {
        subject,
        states: BTreeMap::new(),
        pending: BTreeSet::new(),
        decoder: host::Decoder::new(),
    };
    let mut called = State::default();
    called.can_return = true;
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

impl Explorer<'_> {
    /// All that is known of a frame that the host sets going.
    pub fn running(&self) -> State {
        let mut state = State::default();
        state.room = self.subject.code.frame_bytes;
        state.has_frame_address = true;
        state
    }

    pub fn reach(&mut self, from: usize, to: usize, state: &State) -> Verdict {
        if state.is_impossible {
            return Ok(());
        }
        let has_changed = match self.states.get_mut(&to) {
            Some((known, changes)) => {
                let agree =
                    (known.frame_shift, known.can_return) == (state.frame_shift, state.can_return);
                require(agree, "the ways to its target disagree about the stack")?;
                let has_changed = known.merge(state, from >= to && *changes >= PATIENCE);
                *changes += u32::from(has_changed && from >= to);
                has_changed
            }
            None => {
                self.states.insert(to, (state.clone(), 0));
                true
            }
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
            let place = |fault| format!("{fault}:\n{}", host::listing(code, offset));
            let next = self.step(&mut state, offset).map_err(place)?;
            let Some(next) = next.filter(|_| !state.is_impossible) else { return Ok(()) };
            if self.states.contains_key(&next) {
                return self.reach(offset, next, &state).map_err(place);
            }
            offset = next;
        }
    }

    pub fn word_at(&self, offset: usize) -> Option<u64> {
        Some(u64::from_le_bytes(*self.subject.code.bytes.get(offset..)?.first_chunk()?))
    }

    /// The return address is one of the places that exploring starts from.
    pub fn call_guest(&self, state: &State, return_address: usize) -> Verdict {
        let code = self.subject.code;
        require(
            !state.can_return && state.frame_shift == code.stride_bytes,
            "the next frame is misplaced",
        )?;
        require(state.frame_shift + 16 <= state.room, "the next frame has no room for its header")?;
        require(
            code.return_addresses.binary_search(&return_address).is_ok(),
            "its return address is not listed",
        )
    }

    /// Goes to each target of the table that starts at an offset.
    pub fn reach_table(&mut self, from: usize, start: usize, state: &State) -> Verdict {
        let mut targets = BTreeSet::new();
        for entry in 0..self.subject.table_length(start)? {
            targets.insert(self.word_at(start + 8 * entry).ok_or("its table is cut short")?);
        }
        for target in targets {
            self.reach(from, target as usize, state)?;
        }
        Ok(())
    }
}

/// What a conditional jump shows of two unsigned words that were compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Below,
    BelowOrEqual,
    AboveOrEqual,
}

impl Subject<'_> {
    /// Adds what follows from the order of the words that were last compared.
    pub fn assume(&self, state: &mut State, condition: Order) {
        if let (Order::AboveOrEqual, Some((place, value))) = (condition, state.difference) {
            state.learn(place, value);
        }
        let Some((place, limit)) = state.comparison else { return };
        let (code, value) = (self.code, state.get(place));
        let field = match (condition, limit) {
            (Order::BelowOrEqual, Limit::Constant(most)) => {
                return state.narrow(place, Range::new(0, most.into()));
            }
            (_, Limit::Constant(_)) => return,
            (_, Limit::Field(field)) => field,
            #[cfg(target_arch = "aarch64")]
            (_, Limit::LowHalf) => code.address_limit,
        };
        let kind = match (condition, value.kind) {
            (Order::Below, _) if field == code.address_limit => {
                return state.narrow(place, Range::unsigned(32));
            }
            (Order::Below, _) if field == code.table_length => Kind::TableIndex(1),
            (Order::Below, _) => return self.assume_valid(state, place, field),
            (Order::BelowOrEqual, Kind::Frame(end)) if field == code.frames_end => {
                state.room = state.room.max(end);
                return;
            }
            (Order::BelowOrEqual, _) if field == code.stack_top => Kind::BelowTop(0),
            (Order::AboveOrEqual, Kind::BelowTop(room)) if field == code.stack_limit => {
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
