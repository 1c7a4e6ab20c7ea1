//! Finds the constants that machine instructions need, in a function that is not optimized.
//!
//! An intrinsic is an inline function, so its immediate arrives as a parameter.

use svc_ir::{Func, Op, Operand, Slot, Table, Temp, Ty, eval};

/// How many quads a constant is followed back through.
const FURTHEST: u32 = 40;

/// What is assigned to each temporary and each slot, where there is only one assignment.
struct Assignments {
    temps: Table<Temp, Assigned<Op>>,
    slots: Table<Slot, Assigned<Operand>>,
}

#[derive(Clone)]
enum Assigned<T> {
    Never,
    Once(T),
    Unknown,
}

impl<T> Assigned<T> {
    fn add(&mut self, value: T) {
        *self =
            if matches!(self, Assigned::Never) { Assigned::Once(value) } else { Assigned::Unknown };
    }
}

pub fn settle(func: &mut Func) {
    if !func.quads().any(|quad| matches!(quad.op, Op::Machine(_) | Op::Asm(_))) {
        return;
    }
    let assignments = Assignments::new(func);
    for quad in func.blocks.values_mut().flat_map(|block| &mut block.quads) {
        let candidates: Vec<&mut Operand> = match &mut quad.op {
            Op::Machine(machine) => machine.args.last_mut().into_iter().collect(),
            Op::Asm(asm) => {
                let immediates = asm.operands.iter_mut().filter(|it| it.constraint == "i");
                immediates.map(|operand| &mut operand.value).collect()
            }
            _ => Vec::new(),
        };
        for operand in candidates {
            if let Some(constant @ Operand::I32(_)) =
                assignments.constant(*operand, &func.temps, FURTHEST)
            {
                *operand = constant;
            }
        }
    }
}

impl Assignments {
    fn new(func: &Func) -> Assignments {
        let (mut temps, mut slots) =
            (func.temps.table(Assigned::Never), func.slots.table(Assigned::Never));
        for block in func.blocks.values() {
            for &param in &block.params {
                temps[param] = Assigned::Unknown;
            }
        }
        for quad in func.quads() {
            if let Some(dest) = quad.dest {
                temps[dest].add(quad.op.clone());
            }
            match quad.op {
                Op::Load(_) => {}
                Op::Store(access, value)
                    if let Some(slot) = whole_int(access)
                        && !matches!(value, Operand::Slot(..)) =>
                {
                    slots[slot].add(value);
                }
                _ => quad.op.for_each_operand(|operand| {
                    if let Operand::Slot(slot, _) = operand {
                        slots[slot] = Assigned::Unknown;
                    }
                }),
            }
        }
        Assignments { temps, slots }
    }

    fn constant(&self, value: Operand, types: &Table<Temp, Ty>, reach: u32) -> Option<Operand> {
        let Operand::Temp(temp) = value else { return value.as_int().map(|_| value) };
        let Assigned::Once(op) = &self.temps[temp] else { return None };
        let further = reach.checked_sub(1)?;
        match *op {
            Op::Copy(source) => self.constant(source, types, further),
            Op::Unary(op, source) => {
                eval::unary(op, self.constant(source, types, further)?, types[temp])
            }
            // Both sides share the reach, so that the work stays small.
            Op::Binary { op, left, right, .. } => {
                let [left, right] =
                    [left, right].map(|side| self.constant(side, types, further * 2 / 3));
                eval::binary(left?, op, right?)
            }
            Op::Load(access) => match self.slots[whole_int(access)?] {
                Assigned::Once(stored) => self.constant(stored, types, further),
                _ => None,
            },
            _ => None,
        }
    }
}

/// The slot whose first `int` is accessed.
fn whole_int(access: svc_ir::Access) -> Option<Slot> {
    match access.base {
        Operand::Slot(slot, 0) if access.offset == 0 && access.width.bytes() == 4 => Some(slot),
        _ => None,
    }
}
