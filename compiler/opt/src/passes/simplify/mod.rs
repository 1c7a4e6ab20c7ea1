//! Algebraic simplification: rewrites each quad by identities that look a few quads back.
//!
//! The canonical forms have constants on the right, `x + -c` for `x - c`, and constant offsets
//! inside accesses. Floating-point results stay exact. Preserves the control-flow graph. Costs
//! O(quads).

mod address;
mod arithmetic;
mod bitwise;
mod conversion;
mod test;

use svc_ir::flow::Cfg;
use svc_ir::{BinOp, Exit, Func, Loc, Op, Operand, Quad, Table, Temp, Test, Ty, UnOp};

use super::sccp::fold;
use crate::context::Context;
use crate::edit::Substitution;
use svc_ir::bits::Bits;

/// How often one quad may be rewritten in a row, and how deep new quads may be simplified in turn.
const MOST_REWRITES: usize = 6;
const MOST_DEPTH: u32 = 4;

/// How a temporary is computed, as far as the rules care.
#[derive(Clone, Copy)]
enum Expr {
    Unary(UnOp, Operand),
    Binary { op: BinOp, left: Operand, right: Operand, no_wrap: bool },
    Compare(Test),
    Opaque,
}

#[derive(Clone, Copy)]
struct Info {
    expr: Expr,
    /// `None` until it has been assigned or, for a phi, until an edge to it has been seen.
    bits: Option<Bits>,
    uses: u32,
    feeds_phi: bool,
}

struct Simplifier<'a> {
    context: &'a Context<'a>,
    temps: Table<Temp, Ty>,
    info: Table<Temp, Info>,
    replaced: Substitution,
    /// The quads of the current block so far.
    quads: Vec<Quad>,
    loc: Loc,
    depth: u32,
}

pub fn run(func: &mut Func, context: &Context) {
    let cfg = Cfg::new(func);
    let mut simplifier = Simplifier::new(func, &cfg, context);
    for &block in cfg.order() {
        let data = &mut func.blocks[block];
        for quad in data.quads.drain(..) {
            simplifier.quad(quad);
        }
        simplifier.loc = data.exit_loc;
        simplifier.exit(&mut data.exit);
        data.quads.append(&mut simplifier.quads);
        for edge in func.blocks[block].exit.edges() {
            for (&phi, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                let bits = simplifier.bits(arg);
                simplifier.info[phi].bits =
                    Some(simplifier.info[phi].bits.map_or(bits, |earlier| earlier.either(bits)));
            }
        }
    }
    func.temps = simplifier.temps;
    simplifier.replaced.lend_names(func);
}

impl<'a> Simplifier<'a> {
    fn new(func: &mut Func, cfg: &Cfg, context: &'a Context) -> Simplifier<'a> {
        let uses = func.use_counts().into_values();
        let mut info: Table<Temp, Info> = uses
            .map(|uses| Info { expr: Expr::Opaque, bits: None, uses, feeds_phi: false })
            .collect();
        for (block, data) in func.blocks.iter() {
            for edge in data.exit.edges() {
                // What comes back round a loop has not been seen when the phi is needed.
                if cfg.position(edge.to) <= cfg.position(block) {
                    for temp in edge.args.iter().filter_map(|arg| arg.as_temp()) {
                        info[temp].feeds_phi = true;
                    }
                    for &phi in &func.blocks[edge.to].params {
                        info[phi].bits = Some(Bits::unknown(func.temps[phi]));
                    }
                }
            }
        }
        let replaced = Substitution::new(func);
        Simplifier {
            context,
            temps: std::mem::take(&mut func.temps),
            info,
            replaced,
            quads: Vec::with_capacity(
                func.blocks.values().map(|block| block.quads.len()).max().unwrap_or(0),
            ),
            loc: Loc::default(),
            depth: 0,
        }
    }

    fn quad(&mut self, mut quad: Quad) {
        self.loc = quad.loc;
        quad.op.for_each_operand_mut(|operand| *operand = self.replaced.resolve(*operand));
        self.simplify_access(&mut quad.op);
        let Some(dest) = quad.dest else { return self.quads.push(quad) };
        match self.simplified(quad.op, self.temps[dest]) {
            Op::Copy(value) => {
                if let Operand::Temp(temp) = value {
                    self.info[temp].uses =
                        (self.info[temp].uses + self.info[dest].uses).saturating_sub(1);
                    self.info[temp].feeds_phi |= self.info[dest].feeds_phi;
                }
                self.replaced.insert(dest, value);
            }
            op => self.define(dest, op),
        }
    }

    fn exit(&mut self, exit: &mut Exit) {
        exit.for_each_operand_mut(|operand| *operand = self.replaced.resolve(*operand));
        if let Exit::Branch { test, edges, expected } = exit {
            let is_inverted;
            (*test, is_inverted) = self.simplified_test(*test);
            if is_inverted {
                edges.swap(0, 1);
                *expected = expected.map(|outcome| !outcome);
            }
        }
    }

    fn simplified(&mut self, mut op: Op, ty: Ty) -> Op {
        for _ in 0..MOST_REWRITES {
            if let Some(value) = fold(&op, ty, self.context) {
                return Op::Copy(value);
            }
            let better = match op {
                _ if self.depth > MOST_DEPTH => None,
                Op::Unary(op, value) => self.unary(op, value, ty),
                Op::Binary { op, left, right, no_wrap } => {
                    self.binary(op, left, right, no_wrap, ty)
                }
                Op::Compare(test) => self.compare(test),
                Op::Select(ref select) => self.select(**select, ty),
                _ => None,
            };
            let Some(better) = better else { break };
            op = better;
        }
        if op.is_pure()
            && ty.is_int()
            && Bits::of_op(&op, ty, |operand| self.bits(operand)).ones == 0
        {
            Op::Copy(Operand::zero(ty))
        } else {
            op
        }
    }

    fn define(&mut self, dest: Temp, op: Op) {
        self.info[dest].bits =
            Some(Bits::of_op(&op, self.temps[dest], |operand| self.bits(operand)));
        self.info[dest].expr = match op {
            Op::Unary(op, value) => Expr::Unary(op, value),
            Op::Binary { op, left, right, no_wrap } => Expr::Binary { op, left, right, no_wrap },
            Op::Compare(test) => Expr::Compare(test),
            _ => Expr::Opaque,
        };
        self.quads.push(Quad { dest: Some(dest), op, loc: self.loc });
    }

    /// Computes `op` just before the current quad.
    fn emit(&mut self, ty: Ty, op: Op) -> Operand {
        self.depth += 1;
        let op = self.simplified(op, ty);
        self.depth -= 1;
        if let Op::Copy(value) = op {
            return value;
        }
        let dest = self.temps.push(ty);
        self.info.push(Info { expr: Expr::Opaque, bits: None, uses: 1, feeds_phi: false });
        self.define(dest, op);
        dest.into()
    }

    fn emit_binary(&mut self, left: Operand, op: BinOp, right: Operand) -> Operand {
        self.emit(self.ty(left), Op::binary(left, op, right))
    }

    fn ty(&self, operand: Operand) -> Ty {
        operand.ty(&self.temps)
    }

    fn expr(&self, operand: Operand) -> Expr {
        operand.as_temp().map_or(Expr::Opaque, |temp| self.info[temp].expr)
    }

    fn bits(&self, operand: Operand) -> Bits {
        let ty = self.ty(operand);
        let known = operand.as_temp().and_then(|temp| self.info[temp].bits);
        known
            .or(operand.as_int().map(|value| Bits::of_constant(ty, value)))
            .unwrap_or(Bits::unknown(ty))
    }

    /// Whether rewriting the current quad would leave the operand's own quad unused.
    fn is_used_once(&self, operand: Operand) -> bool {
        operand.as_temp().is_some_and(|temp| self.info[temp].uses <= 1)
    }

    fn as_unary(&self, operand: Operand, wanted: UnOp) -> Option<Operand> {
        match self.expr(operand) {
            Expr::Unary(op, value) if op == wanted => Some(value),
            _ => None,
        }
    }

    fn as_binary(&self, operand: Operand, wanted: BinOp) -> Option<(Operand, Operand)> {
        match self.expr(operand) {
            Expr::Binary { op, left, right, .. } if op == wanted => Some((left, right)),
            _ => None,
        }
    }

    fn with_constant(&self, operand: Operand, wanted: BinOp) -> Option<(Operand, i64)> {
        self.as_binary(operand, wanted).and_then(|(left, right)| Some((left, right.as_int()?)))
    }

    fn cannot_wrap(&self, operand: Operand) -> bool {
        matches!(self.expr(operand), Expr::Binary { no_wrap: true, .. })
    }
}
