//! The stackifier: decides which values stay on the operand stack, and in which order a block's
//! statements run.
//!
//! A value that is used once, in its own block, is computed where it is used. So is a step of an
//! address that has a few uses, since the engine does that as part of each access. Costs O(quads),
//! plus one sort for each block.

use smallvec::SmallVec;
use svc_ir::{BinOp, BlockData, Exit, Func, Op, Operand, Quad, Table, Temp, Ty, UnOp};

/// Trees are cut here, which bounds both the operand stack and the recursion over them.
pub(super) const MAX_DEPTH: u8 = 48;
/// How often a step of an address may be repeated.
const MAX_REPEATS: u32 = 3;

/// The uses of one temporary that the backward walk over its block has met.
#[derive(Clone, Copy, Default)]
struct Demand {
    /// The block in which they are, counted from one.
    block: u32,
    uses: u32,
    /// Those in which the value would cost nothing to compute again.
    free_uses: u32,
    /// Those that are the index of an `ixa`.
    index_uses: u32,
    /// How often the value is pushed. A use inside a repeated tree counts for each repeat.
    pushes: u32,
    /// The positions of the first and last statements that push it.
    first: u32,
    last: u32,
    depth: u8,
}

/// Where an operand stands in its user.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Of an access of this many bytes.
    Address(u32),
    Index,
    ScaledIndex,
    Other,
}

pub(super) struct Trees<'a> {
    func: &'a Func,
    pub use_counts: Table<Temp, u32>,
    definitions: Table<Temp, Option<&'a Quad>>,
    is_folded: Table<Temp, bool>,
    demands: Table<Temp, Demand>,
    block: u32,
}

impl<'a> Trees<'a> {
    pub fn new(func: &'a Func) -> Trees<'a> {
        let mut definitions = func.temps.table(None);
        for quad in func.quads() {
            if let Some(dest) = quad.dest {
                definitions[dest] = Some(quad);
            }
        }
        let (is_folded, demands) = (func.temps.table(false), func.temps.table(Demand::default()));
        Trees { func, use_counts: func.use_counts(), definitions, is_folded, demands, block: 0 }
    }

    /// The quad to compute in place of an operand, unless the operand is a constant or in a local.
    pub fn folded(&self, operand: Operand) -> Option<&'a Quad> {
        operand
            .as_temp()
            .filter(|&temp| self.is_folded[temp])
            .and_then(|temp| self.definitions[temp])
    }

    /// Plans one block, and gives the quads that are its statements, in order.
    pub fn plan(&mut self, block: &'a BlockData) -> impl Iterator<Item = &'a Quad> + use<'a> {
        self.block += 1;
        let end = block.quads.len() as u32;
        let at_exit = Demand { pushes: 1, first: end, last: end, ..Demand::default() };
        block.exit.for_each_own_operand(|operand| self.demand(operand, Role::Other, at_exit));

        let mut statements = SmallVec::<[_; 16]>::new();
        let mut next_effect = end;
        for (quad, position) in block.quads.iter().zip(0..end).rev() {
            if quad.op.has_effect() {
                next_effect = position;
            }
            let demand = quad
                .dest
                .map(|dest| self.demands[dest])
                .filter(|demand| demand.block == self.block);
            let demand = demand.unwrap_or(Demand { first: end, ..Demand::default() });
            let is_local = !quad.op.has_effect()
                && quad.dest.is_none_or(|dest| demand.uses == self.use_counts[dest]);
            let user = match quad.dest {
                Some(dest) if is_local && can_fold(&quad.op, demand, next_effect) => {
                    self.is_folded[dest] = true;
                    Demand { depth: demand.depth + 1, ..demand }
                }
                _ => {
                    let is_step = self.is_induction_step(&quad.op);
                    let position = if is_step { demand.first } else { position };
                    // The engine fuses a step with the branch that tests it.
                    statements.push((position, !is_step, is_tested(&block.exit, quad.dest), quad));
                    Demand { pushes: 1, first: position, last: position, ..Demand::default() }
                }
            };
            self.demand_operands(quad, user);
        }
        statements.reverse();
        statements.sort_by_key(|&(position, is_in_place, is_tested, _)| {
            (position, is_in_place, is_tested)
        });
        statements.into_iter().map(|(.., quad)| quad)
    }

    /// Whether this advances a phi. It waits until it is needed, so that the old and the new value
    /// can share a local.
    fn is_induction_step(&self, op: &Op) -> bool {
        matches!(*op, Op::Binary { op: BinOp::Add | BinOp::Sub, left: Operand::Temp(phi), right, .. }
            if self.definitions[phi].is_none() && right.as_int().is_some())
    }

    fn demand_operands(&mut self, quad: &Quad, user: Demand) {
        let index_like = |operand: Operand| {
            let op = operand.as_temp().and_then(|temp| self.definitions[temp]).map(|quad| &quad.op);
            op.is_some_and(|op| scaling(op).is_some() || is_extension(op))
        };
        let mut special = match quad.op {
            Op::Load(access) | Op::Store(access, _) => {
                Some((access.base, Role::Address(access.width.bytes())))
            }
            Op::Binary { op: BinOp::Add, left, right, .. } if self.func.ty(left) == Ty::I64 => {
                [right, left]
                    .into_iter()
                    .find(|&operand| index_like(operand))
                    .map(|index| (index, Role::Index))
            }
            ref op if user.uses > 0 && user.index_uses == user.uses => {
                scaling(op).map(|(index, _)| (index, Role::ScaledIndex))
            }
            _ => None,
        };
        quad.op.for_each_operand(|operand| {
            let role = special
                .take_if(|(special, _)| *special == operand)
                .map_or(Role::Other, |(_, role)| role);
            self.demand(operand, role, user);
        });
    }

    fn demand(&mut self, operand: Operand, role: Role, user: Demand) {
        let Operand::Temp(temp) = operand else { return };
        let Some(Quad { op, .. }) = self.definitions[temp] else { return };
        let is_free = match role {
            Role::Address(size) => self.is_fused_address(op, size),
            Role::Index => true,
            Role::ScaledIndex => is_extension(op),
            Role::Other => false,
        };
        let demand = &mut self.demands[temp];
        if demand.block != self.block {
            *demand = Demand { block: self.block, first: u32::MAX, ..Demand::default() };
        }
        demand.uses += 1;
        demand.free_uses += u32::from(is_free);
        demand.index_uses += u32::from(role == Role::Index);
        demand.pushes += user.pushes;
        demand.first = demand.first.min(user.first);
        demand.last = demand.last.max(user.last);
        demand.depth = demand.depth.max(user.depth);
    }

    /// Whether an access of `size` bytes can do this sum itself: it scales an index only by that
    /// size.
    fn is_fused_address(&self, op: &Op, size: u32) -> bool {
        let scale = |addend: Operand| Some(scaling(&self.definitions[addend.as_temp()?]?.op)?.1);
        matches!(*op, Op::Binary { op: BinOp::Add, left, right, .. }
            if scale(right).or(scale(left)).is_none_or(|scale| scale == size))
    }

    /// Whether one statement's value is pushed exactly once.
    pub fn is_pushed_once(&self, temp: Temp) -> bool {
        let demand = self.demands[temp];
        self.use_counts[temp] == 1 && demand.block == self.block && demand.pushes == 1
    }
}

/// Whether an operation that has no effect, and no use in another block, can be left to its users.
/// One without users is thereby dropped.
fn can_fold(op: &Op, demand: Demand, next_effect: u32) -> bool {
    let depends_on_order = !op.is_pure() || matches!(op, Op::Binary { op, .. } if op.is_division());
    match demand.pushes {
        0 => true,
        _ if demand.depth >= MAX_DEPTH || depends_on_order && demand.last > next_effect => false,
        1 => true,
        pushes => demand.free_uses == demand.uses && pushes <= MAX_REPEATS,
    }
}

fn is_tested(exit: &Exit, temp: Option<Temp>) -> bool {
    let (Exit::Branch { test, .. }, Some(temp)) = (exit, temp) else { return false };
    [test.left, test.right].contains(&temp.into())
}

fn is_extension(op: &Op) -> bool {
    matches!(op, Op::Unary(UnOp::Sext | UnOp::Zext, _))
}

/// The index and scale of an `i64` product that `ixa` can form.
pub(super) fn scaling(op: &Op) -> Option<(Operand, u32)> {
    match *op {
        Op::Binary { op: BinOp::Shl, left, right: Operand::I32(count @ 0..31), .. } => {
            Some((left, 1 << count))
        }
        Op::Binary {
            op: BinOp::Mul, left, right: Operand::I64(scale @ 1..0x8000_0000), ..
        } => Some((left, scale as u32)),
        _ => None,
    }
}
