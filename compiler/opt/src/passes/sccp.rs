//! Sparse conditional constant propagation, after Wegman and Zadeck.
//!
//! It assumes that no block runs and every value is constant until shown otherwise, and so finds
//! constants that go round loops. Costs O(quads + operands): a value changes at most twice.

use svc_ir::{BinOp, Block, Exit, Func, Op, Operand, Table, Temp, Test, Ty, UnOp, eval};

use crate::context::Context;
use crate::edit::{Substitution, retain_phis};

#[derive(Clone, Copy, PartialEq)]
enum Value {
    /// No assignment has been seen to run.
    Unassigned,
    Constant(Operand),
    Varying,
}

#[derive(Clone, Copy)]
enum User {
    Quad(u32),
    Exit,
    Argument { edge: u32, at: u32 },
}

struct Solver<'a> {
    func: &'a Func,
    context: &'a Context<'a>,
    values: Table<Temp, Value>,
    reached: Table<Block, bool>,
    taken: Table<Block, Taken>,
    /// The uses that have read each temporary while it could still change.
    users: Table<Temp, Vec<(Block, User)>>,
    new_blocks: Vec<Block>,
    changed: Vec<(Block, User)>,
}

/// Which edges of an exit have been seen to be taken.
#[derive(Clone, Copy, PartialEq)]
enum Taken {
    None,
    One(usize),
    All,
}

pub fn run(func: &mut Func, context: &Context) {
    let mut solver = Solver {
        func,
        context,
        values: func.temps.table(Value::Unassigned),
        reached: func.blocks.table(false),
        taken: func.blocks.table(Taken::None),
        users: func.temps.table(Vec::new()),
        new_blocks: vec![Func::ENTRY],
        changed: Vec::new(),
    };
    for &param in func.params() {
        solver.values[param] = Value::Varying;
    }
    solver.solve();
    let Solver { values, taken, .. } = solver;

    let mut constants = Substitution::new(func);
    for (temp, value) in values.iter() {
        if let Value::Constant(constant) = *value {
            constants.insert(temp, constant);
        }
    }
    for (block, data) in func.blocks.iter_mut() {
        data.quads.retain(|quad| quad.dest.is_none_or(|dest| !constants.contains(dest)));
        if let Taken::One(edge) = taken[block] {
            data.exit = Exit::Jump(data.exit.edges()[edge].clone());
        }
    }
    func.remove_unreachable_blocks();
    constants.apply(func);
    retain_phis(func, |phi| !constants.contains(phi));
}

impl Solver<'_> {
    fn solve(&mut self) {
        loop {
            if let Some((block, user)) = self.changed.pop() {
                self.visit(block, user);
            } else if let Some(block) = self.new_blocks.pop() {
                for at in 0..self.func.blocks[block].quads.len() {
                    self.visit(block, User::Quad(at as u32));
                }
                self.visit(block, User::Exit);
            } else {
                return;
            }
        }
    }

    /// An operand's constant, or the operand itself if it varies. Its assignment dominates, so it
    /// has been visited.
    fn read(&mut self, operand: Operand, block: Block, user: User) -> Operand {
        match operand.as_temp().map(|temp| (temp, self.values[temp])) {
            Some((temp, Value::Constant(constant))) => {
                self.users[temp].push((block, user));
                constant
            }
            _ => operand,
        }
    }

    fn assign(&mut self, temp: Temp, value: Option<Operand>) {
        let value =
            value.filter(|value| value.as_temp().is_none()).map_or(Value::Varying, Value::Constant);
        if self.values[temp] == Value::Unassigned {
            self.values[temp] = value;
        } else if self.values[temp] != value {
            self.values[temp] = Value::Varying;
            self.changed.append(&mut self.users[temp]);
        }
    }

    fn visit(&mut self, block: Block, user: User) {
        let func = self.func;
        let data = &func.blocks[block];
        match user {
            User::Quad(at) => {
                let quad = &data.quads[at as usize];
                let Some(dest) = quad.dest.filter(|&dest| self.values[dest] != Value::Varying)
                else {
                    return;
                };
                if quad.op.has_effect() {
                    return self.assign(dest, None);
                }
                let mut op = quad.op.clone();
                op.for_each_operand_mut(|operand| *operand = self.read(*operand, block, user));
                self.assign(dest, fold(&op, func.temps[dest], self.context));
            }
            User::Exit => {
                let only = match &data.exit {
                    Exit::Branch { test, .. } => {
                        let [left, right] =
                            [test.left, test.right].map(|operand| self.read(operand, block, user));
                        decide(Test::new(left, test.cond, right), self.context)
                            .map(|holds| usize::from(!holds))
                    }
                    Exit::Switch(switch) => self
                        .read(switch.value, block, user)
                        .as_int()
                        .map(|value| switch.edge_for(value)),
                    _ => None,
                };
                let before = self.taken[block];
                self.taken[block] = match (only, before) {
                    (Some(edge), Taken::None) => Taken::One(edge),
                    (Some(edge), Taken::One(earlier)) if edge == earlier => return,
                    (_, Taken::All) => return,
                    _ => Taken::All,
                };
                let edges = if let Taken::One(edge) = self.taken[block] {
                    edge..edge + 1
                } else {
                    0..data.exit.edges().len()
                };
                for edge in edges {
                    self.take(block, edge);
                }
            }
            User::Argument { edge, at } => {
                let edge = &data.exit.edges()[edge as usize];
                let value = self.read(edge.args[at as usize], block, user);
                self.assign(func.blocks[edge.to].params[at as usize], Some(value));
            }
        }
    }

    fn take(&mut self, block: Block, position: usize) {
        let edge = &self.func.blocks[block].exit.edges()[position];
        for at in 0..edge.args.len() as u32 {
            self.visit(block, User::Argument { edge: position as u32, at });
        }
        if !std::mem::replace(&mut self.reached[edge.to], true) {
            self.new_blocks.push(edge.to);
        }
    }
}

/// The value of an operation, if its constant operands determine it.
pub(crate) fn fold(op: &Op, ty: Ty, context: &Context) -> Option<Operand> {
    match *op {
        Op::Copy(value) => Some(value),
        Op::Unary(UnOp::Restrict, address) if address.as_temp().is_none() => Some(address),
        Op::Unary(op, value) => eval::unary(op, value, ty),
        Op::Binary { op, left, right, .. } => eval::binary(left, op, right).or_else(|| match op {
            BinOp::Add => right
                .as_int()
                .and_then(|bytes| left.displaced(bytes))
                .or_else(|| right.displaced(left.as_int()?)),
            BinOp::Sub => distance(left, right)
                .map(Operand::I64)
                .or_else(|| left.displaced(right.as_int()?.checked_neg()?)),
            _ => None,
        }),
        Op::Compare(test) => decide(test, context).map(|holds| Operand::I32(holds.into())),
        Op::Select(ref select) => decide(select.test, context)
            .map(|holds| if holds { select.then } else { select.otherwise }),
        Op::Load(access) => context.constant_load(access, ty),
        _ => None,
    }
}

/// The outcome of a test of constants or addresses.
pub(crate) fn decide(test: Test, context: &Context) -> Option<bool> {
    let Test { left, cond, right } = test;
    if let Some(distance) = distance(left, right) {
        // Addresses in one object are close together and far from both ends of the address space.
        const MIDDLE: i64 = 1 << 40;
        return eval::test(Test::new(Operand::I64(MIDDLE + distance), cond, Operand::I64(MIDDLE)));
    }
    let is_null_test = |address, null| {
        cond.is_equality() && null == Operand::I64(0) && context.is_object_address(address)
    };
    if is_null_test(left, right) || is_null_test(right, left) {
        Some(cond == svc_ir::Cond::Ne)
    } else {
        eval::test(test)
    }
}

/// `left - right`, if both are addresses in one object.
fn distance(left: Operand, right: Operand) -> Option<i64> {
    match (left, right) {
        (Operand::Sym(a, from_a), Operand::Sym(b, from_b)) if a == b => {
            Some(i64::from(from_a) - i64::from(from_b))
        }
        (Operand::Slot(a, from_a), Operand::Slot(b, from_b)) if a == b => {
            Some(i64::from(from_a) - i64::from(from_b))
        }
        _ => None,
    }
}
