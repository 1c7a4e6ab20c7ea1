//! An independent check of an allocation: runs it symbolically, tracking which values each location
//! holds.
//!
//! It shares no analysis with the allocator. It proves that every operand obeys its constraint and
//! finds its value on every path. After a call that returns twice, no register is taken to hold
//! anything.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use svc_ir::{Block, Func, Table, Temp};

use crate::machine::{Body, MachineEdge};
use crate::rewrite::Allocation;
use crate::{Constraint, Inst, Location, MachineOperand, Move, Role, Step};

/// A fault in the allocator, or in the instructions that a target gave it.
#[derive(Debug, thiserror::Error)]
#[error("wrong register allocation in block {}: {operand:?} in {location:?} {problem}", block.0)]
pub struct AllocationError {
    block: Block,
    operand: MachineOperand,
    location: Location,
    problem: &'static str,
}

pub(crate) fn check(body: &Body, allocation: &Allocation) -> Result<(), AllocationError> {
    let constants = body
        .values
        .iter()
        .filter_map(|(value, data)| Some((Location::Constant(data.constant?), value)));
    let checker = Checker { body, allocation, constants: constants.collect() };
    let mut entries: Table<Block, Option<Contents>> = body.blocks.table(None);
    entries[Func::ENTRY] = Some(Contents::default());
    // Knowledge only shrinks, so a fault that is seen on the way is a fault in the end.
    let mut pending = BTreeSet::from([(0, Func::ENTRY)]);
    let mut next_round = BTreeSet::new();
    while let Some((position, block)) = pending.pop_first() {
        let mut contents = entries[block].clone().unwrap_or_default();
        checker.run(block, &allocation.blocks[block].steps, &mut contents)?;
        for (edge, moves) in body.blocks[block].edges.iter().zip(&allocation.blocks[block].edges) {
            let mut arriving = contents.clone();
            checker.run(block, moves, &mut arriving)?;
            arriving.bind_parameters(body, edge);
            let changed = match &mut entries[edge.to] {
                Some(known) => known.intersect(&arriving),
                unknown => {
                    *unknown = Some(arriving);
                    true
                }
            };
            if changed {
                let next = body.cfg.position(edge.to);
                let round = if next > position { &mut pending } else { &mut next_round };
                round.insert((next, edge.to));
            }
        }
        if pending.is_empty() {
            std::mem::swap(&mut pending, &mut next_round);
        }
    }
    Ok(())
}

/// The values that each location is sure to hold. A parameter and its argument may share one.
#[derive(Clone, Default)]
struct Contents(FxHashMap<Location, Vec<Temp>>);

impl Contents {
    fn values_in(&self, location: Location) -> &[Temp] {
        self.0.get(&location).map_or(&[], Vec::as_slice)
    }

    fn bind_parameters(&mut self, body: &Body, edge: &MachineEdge) {
        let params = &body.blocks[edge.to].params;
        if params.is_empty() {
            return;
        }
        let rebound: BTreeSet<Temp> = params.iter().copied().collect();
        let bindings: BTreeSet<(Temp, Temp)> =
            edge.args.iter().copied().zip(params.iter().copied()).collect();
        for values in self.0.values_mut() {
            let bound = values
                .iter()
                .flat_map(|&arg| bindings.range((arg, Temp(0))..=(arg, Temp(u32::MAX))));
            let bound: Vec<Temp> = bound.map(|binding| binding.1).collect();
            values.retain(|value| !rebound.contains(value));
            values.extend(bound);
        }
    }

    /// Keeps what `other` knows too, and tells whether that lost anything.
    fn intersect(&mut self, other: &Contents) -> bool {
        let mut changed = false;
        self.0.retain(|&location, values| {
            let before = values.len();
            values.retain(|value| other.values_in(location).contains(value));
            changed |= values.len() < before;
            !values.is_empty()
        });
        changed
    }
}

struct Checker<'a> {
    body: &'a Body,
    allocation: &'a Allocation,
    constants: FxHashMap<Location, Temp>,
}

impl Checker<'_> {
    fn run(
        &self,
        block: Block,
        steps: &[Step],
        contents: &mut Contents,
    ) -> Result<(), AllocationError> {
        for step in steps {
            match *step {
                Step::Inst(inst) => self.run_inst(block, inst, contents)?,
                Step::Move(Move { from, to, .. }) => {
                    contents.0.insert(to, self.read(from, contents).to_vec());
                }
            }
        }
        Ok(())
    }

    fn read<'a>(&'a self, location: Location, contents: &'a Contents) -> &'a [Temp] {
        self.constants.get(&location).map_or(contents.values_in(location), std::slice::from_ref)
    }

    fn run_inst(
        &self,
        block: Block,
        inst: Inst,
        contents: &mut Contents,
    ) -> Result<(), AllocationError> {
        let locations = &self.allocation.locations[self.body.operand_positions(inst)];
        let operands = self.body.operands(inst).iter().copied().zip(locations.iter().copied());
        let with_role =
            |role: Role| operands.clone().filter(move |(operand, _)| operand.role == role);
        let fault =
            |operand, location, problem| Err(AllocationError { block, operand, location, problem });
        let require_present = |role: Role, contents: &Contents| {
            for (operand, location) in with_role(role) {
                if !self.read(location, contents).contains(&operand.value) {
                    return fault(operand, location, "is not there");
                }
            }
            Ok(())
        };
        let define = |role: Role, contents: &mut Contents| {
            for (operand, location) in with_role(role) {
                contents.0.insert(location, vec![operand.value]);
            }
        };

        for (operand, location) in operands.clone() {
            if !self.obeys(operand, location) {
                return fault(operand, location, "breaks its constraint");
            }
        }
        define(Role::EarlyDef, contents);
        require_present(Role::Use, contents)?;
        for reg in self.body.clobbers(inst).iter() {
            contents.0.remove(&Location::Reg(reg));
        }
        define(Role::EarlyDef, contents);
        define(Role::Def, contents);
        require_present(Role::LateUse, contents)?;
        require_present(Role::Def, contents)?;
        require_present(Role::EarlyDef, contents)
    }

    fn obeys(&self, operand: MachineOperand, location: Location) -> bool {
        match (operand.constraint, location) {
            (Constraint::Fixed(reg), _) => location == Location::Reg(reg),
            (_, Location::Reg(reg)) => !self.body.reserved.contains(reg),
            (Constraint::Any, Location::Slot(class, _)) => {
                class == self.body.values[operand.value].class
            }
            (Constraint::Any, Location::Constant(_)) => !operand.role.is_def(),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests;
