//! Allocated code: what a target turns into assembly or bytecode.

use svc_ir::{Arena, Loc, Operand, Table, Temp, index};

use crate::machine::{InstData, PerEdge};
use crate::{Class, Inst, MachineOperand, Reg, Target};

index! {
    /// A block of allocated code. Labels ascend in the final order, so a jump to the next one can
    /// be left out.
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    Reg(Reg),
    /// A spill slot, with room for any value of its class. Each class numbers its own from 0.
    Slot(Class, u32),
    /// Never a destination.
    Constant(Operand),
    /// A place of the target's choosing, one for each class, that holds a value while a cycle of
    /// moves goes round. Only moves name it.
    Scratch(Class),
}

/// A copy of a whole value. Any two locations may meet, two slots included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub class: Class,
    pub from: Location,
    pub to: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The same instruction may stand in several blocks.
    Inst(Inst),
    Move(Move),
}

#[derive(Clone, Debug, Default)]
pub struct CodeBlock {
    pub steps: Vec<Step>,
    /// With one, the target has to get there after the steps. With more, the last step picks one;
    /// they are in the order of the edges of the [`Exit`](svc_ir::Exit).
    pub successors: PerEdge<Label>,
    /// How often it is expected to run in one call of the function.
    pub frequency: f32,
}

impl CodeBlock {
    /// Whether it runs so seldom that it can afford a jump, and a place at the end of the function.
    pub fn is_cold(&self) -> bool {
        self.frequency < 0.02
    }
}

pub struct Code<T: Target> {
    /// The first is the entry.
    pub blocks: Arena<Label, CodeBlock>,
    insts: Arena<Inst, InstData>,
    ops: Table<Inst, (T::Op, Loc)>,
    operands: Vec<MachineOperand>,
    locations: Vec<Location>,
    slot_counts: [u32; 2],
}

impl<T: Target> Code<T> {
    pub(crate) fn new(
        blocks: Arena<Label, CodeBlock>,
        insts: Arena<Inst, InstData>,
        ops: Table<Inst, (T::Op, Loc)>,
        operands: Vec<MachineOperand>,
        locations: Vec<Location>,
        slot_counts: [u32; 2],
    ) -> Self {
        Self { blocks, insts, ops, operands, locations, slot_counts }
    }

    pub fn op(&self, inst: Inst) -> &T::Op {
        &self.ops[inst].0
    }

    pub fn loc(&self, inst: Inst) -> Loc {
        self.ops[inst].1
    }

    pub fn effects(&self, inst: Inst) -> crate::Effects {
        self.insts[inst].effects
    }

    /// Where each operand is, in the order in which they were pushed.
    pub fn locations(&self, inst: Inst) -> &[Location] {
        let positions = &self.insts[inst].operands;
        &self.locations[positions.start as usize..positions.end as usize]
    }

    /// Each value that an instruction defines, and where.
    pub fn definitions(&self, inst: Inst) -> impl Iterator<Item = (Temp, Location)> {
        let first = self.insts[inst].operands.start as usize;
        let placed = self.operands[first..].iter().zip(self.locations(inst));
        placed
            .filter(|(operand, _)| operand.role.is_def())
            .map(|(operand, &place)| (operand.value, place))
    }

    /// How many spill slots a class needs.
    pub fn slot_count(&self, class: Class) -> u32 {
        self.slot_counts[class as usize]
    }

    /// Visits each location that a step names.
    pub fn for_each_location(&self, step: &Step, mut visit: impl FnMut(Location)) {
        match *step {
            Step::Inst(inst) => {
                for &location in self.locations(inst) {
                    visit(location);
                }
            }
            Step::Move(Move { from, to, .. }) => {
                visit(from);
                visit(to);
            }
        }
    }
}
