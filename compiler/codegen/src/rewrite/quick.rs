//! The quick mode: the same walk, one block at a time, with no liveness and no colouring.
//!
//! Every block starts with empty registers. A value that another block mentions has a slot of its
//! own, and is stored there as soon as it is defined. There are few of those, since the variables
//! of such a function are in memory already. Costs O(instructions).

use svc_ir::{Block, Table, Temp};

use super::slots::{self, EVERYWHERE, Slots};
use super::{Allocation, Birth, Draft, Gap, Homes, Place, Rewriter, finish};
use crate::allocate::liveness::{Point, Span};
use crate::machine::Body;
use crate::{Class, Constraint, Reg, RegisterFile};

pub(crate) fn without_plan(body: &Body, registers: &RegisterFile) -> Allocation {
    let survey = Survey::of(body, registers);
    let mut rewriter = Rewriter::new(body, registers, Homes::Hinted(survey.hints));
    for (block, data) in body.ordered_blocks() {
        let arguments: Vec<Temp> = data.edges.iter().flat_map(|edge| &edge.args).copied().collect();
        rewriter.begin_block(block, &arguments);
        rewriter.registers.reset(&[]);
        for position in 0..data.insts.len() {
            let claims = rewriter.satisfy(position);
            rewriter.commit(claims);
            store_shared_results(&mut rewriter, position, &survey.lives);
        }
        for (position, edge) in (0..).zip(&data.edges) {
            for (&param, &arg) in body.blocks[edge.to].params.iter().zip(&edge.args) {
                rewriter.deliver(Gap::Edge(block, position), arg, Place::Memory(param));
            }
        }
    }
    let slots = number_slots(body, &survey.lives, &rewriter.draft);
    finish::finish(body, rewriter.draft, &slots)
}

/// Where a value is mentioned.
#[derive(Clone, Copy)]
enum Life {
    Unseen,
    /// In one block, between these points.
    Local(Block, Span),
    Shared,
}

impl Life {
    /// Takes in a mention that comes before all those seen so far.
    fn extend_back(&mut self, block: Block, point: Point) {
        *self = match *self {
            Life::Unseen => Life::Local(block, Span { start: point, end: point + 1 }),
            Life::Local(home, span) if home == block => {
                Life::Local(block, Span { start: point, ..span })
            }
            _ => Life::Shared,
        };
    }
}

struct Survey {
    lives: Table<Temp, Life>,
    /// The register that each value is next wanted in. Computing it there saves a move.
    hints: Table<Temp, Option<Reg>>,
}

impl Survey {
    /// Goes backwards, so that a result's hint is known before that of the operand tied to it.
    fn of(body: &Body, registers: &RegisterFile) -> Survey {
        let [ints, floats] = Class::ALL.map(|class| registers.select(class, |_| true));
        let allocatable = (ints | floats) - body.reserved;
        let mut lives = body.values.table(Life::Unseen);
        let mut hints = body.values.table(None);
        let mut point = EVERYWHERE.end;
        for (block, data) in body.blocks.iter() {
            point -= 1;
            for &arg in data.edges.iter().flat_map(|edge| &edge.args) {
                lives[arg].extend_back(block, point);
            }
            for &inst in data.insts.iter().rev() {
                point -= 1;
                let operands = body.operands(inst);
                for operand in operands {
                    lives[operand.value].extend_back(block, point);
                    match operand.constraint {
                        _ if operand.role.is_def() || body.is_constant(operand.value) => {}
                        Constraint::Fixed(reg) if allocatable.contains(reg) => {
                            hints[operand.value] = Some(reg);
                        }
                        _ if operand.tied => hints[operand.value] = hints[operands[0].value],
                        _ => {}
                    }
                }
            }
            for &param in &data.params {
                lives[param] = Life::Shared;
            }
        }
        Survey { lives, hints }
    }
}

/// Stores what the instruction at `position` has defined for other blocks.
fn store_shared_results(rewriter: &mut Rewriter, position: usize, lives: &Table<Temp, Life>) {
    let (body, block) = (rewriter.body, rewriter.block);
    let inst = body.blocks[block].insts[position];
    for (at, operand) in body.operand_positions(inst).zip(body.operands(inst)) {
        if operand.role.is_def()
            && matches!(lives[operand.value], Life::Shared)
            && let Place::Reg(reg) = rewriter.draft.places[at]
        {
            let birth = Birth { block, position: position + 1, reg };
            rewriter.draft.transfers.push(birth.store(body, operand.value));
            rewriter.registers.mark_stored(operand.value);
        }
    }
}

fn number_slots(body: &Body, lives: &Table<Temp, Life>, draft: &Draft) -> Slots {
    // After a `longjmp` a value is read again, though its life had seemed to be over.
    let returns_twice = body.insts.values().any(|inst| inst.effects.returns_twice);
    let mut tenants = Vec::new();
    for (value, &is_spilled) in slots::spilled_values(body, draft).iter() {
        if is_spilled {
            let extent = match lives[value] {
                Life::Local(_, span) if !returns_twice => span,
                _ => EVERYWHERE,
            };
            tenants.push((extent, value, value));
        }
    }
    slots::share(body, tenants)
}
