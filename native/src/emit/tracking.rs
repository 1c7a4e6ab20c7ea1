//! Follows some values through allocated code, to learn which registers and spill slots hold them.
//!
//! It looks only at the finished code, so it cannot change that. Costs O(steps × places held) for
//! each round, of which there are as few as for any forward analysis.

use rustc_hash::FxHashSet;
use svc_codegen::{Code, Label, Location, Move, Step};
use svc_ir::{Table, Temp};

use crate::instruction::Kind;
use crate::target::Isa;

/// No more places than this are followed at once.
const MOST_HELD: usize = 48;

/// The places that are certain to hold a value at one point, the oldest first.
#[derive(Clone, Default)]
pub(super) struct Holdings(pub Vec<(Location, Temp)>);

impl Holdings {
    /// Forgets what a step is about to destroy. A debugger may stop within it, or in its callee.
    pub fn begin<I: Isa>(&mut self, code: &Code<I>, step: Step) {
        let Step::Inst(inst) = step else { return };
        let effects = code.effects(inst);
        let leaves = matches!(code.op(inst).kind, Kind::Return(_) | Kind::TailCall(_));
        self.0.retain(|&(place, _)| match place {
            _ if leaves || effects.returns_twice => false,
            Location::Reg(reg) if effects.clobbers.contains(reg) => false,
            Location::Reg(_) if effects.is_call => {
                code.definitions(inst).all(|(_, defined)| defined != place)
            }
            _ => true,
        });
    }

    pub fn end<I: Isa>(&mut self, code: &Code<I>, step: Step, wanted: &FxHashSet<Temp>) {
        match step {
            Step::Inst(inst) => {
                for (value, place) in code.definitions(inst) {
                    // In a loop, the other places hold what it was on the trip before.
                    self.0.retain(|&(_, held)| held != value);
                    self.put(place, Some(value).filter(|value| wanted.contains(value)));
                }
            }
            Step::Move(Move { from, to, .. }) => {
                let value =
                    self.0.iter().find(|&&(place, _)| place == from).map(|&(_, value)| value);
                self.put(to, value);
            }
        }
    }

    fn put(&mut self, place: Location, value: Option<Temp>) {
        self.0.retain(|&(held, _)| held != place);
        if let Some(value) = value.filter(|_| self.0.len() < MOST_HELD) {
            self.0.push((place, value));
        }
    }
}

/// What is held at the start of each block, however it is reached.
pub(super) fn at_blocks<I: Isa>(
    code: &Code<I>,
    wanted: &FxHashSet<Temp>,
) -> Table<Label, Option<Holdings>> {
    let mut starts = code.blocks.table(None);
    // Parameters are in their registers from before the prologue, where a debugger often stops.
    let mut arrived = Holdings::default();
    if let Some(&entry @ Step::Inst(inst)) = code.blocks[Label(0)].steps.first()
        && matches!(code.op(inst).kind, Kind::Entry(_))
    {
        arrived.end(code, entry, wanted);
        arrived.0.retain(|(place, _)| matches!(place, Location::Reg(_)));
    }
    starts[Label(0)] = Some(arrived);
    let mut has_changed = !wanted.is_empty();
    while std::mem::take(&mut has_changed) {
        for (label, block) in code.blocks.iter() {
            let Some(mut held) = starts[label].clone() else { continue };
            for &step in &block.steps {
                held.begin(code, step);
                held.end(code, step, wanted);
            }
            for &next in &block.successors {
                let before = starts[next].as_ref().map(|known| known.0.len());
                let known = starts[next].get_or_insert_with(|| held.clone());
                known.0.retain(|holding| held.0.contains(holding));
                has_changed |= next <= label && before != Some(known.0.len());
            }
        }
    }
    starts
}
