//! What is known about the high bits of each integer, so that extensions, masks and range checks
//! can be left out.
//!
//! Optimistic around loops, within a fixed number of rounds. Costs O(quads).

use svc_ir::flow::Cfg;
use svc_ir::{BinOp, Func, Index, Op, Operand, Table, Temp, Ty, UnOp};

const OPTIMISTIC_ROUNDS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
struct Fact {
    /// Read as unsigned, the value is below 2 to this power.
    bits: u8,
    /// An `i32` that came from no 32-bit instruction of this function, so its register's upper half
    /// may hold anything.
    is_foreign: bool,
}

impl Fact {
    const ZERO: Fact = Fact { bits: 0, is_foreign: false };

    fn unknown(ty: Ty) -> Fact {
        Fact { bits: ty.bits() as u8, is_foreign: ty == Ty::I32 }
    }
}

pub(crate) struct Facts(Table<Temp, Fact>);

impl Facts {
    pub(super) fn new(func: &Func, cfg: &Cfg) -> Facts {
        let mut facts = Facts(func.temps.table(Fact::ZERO));
        let give_up = |facts: &mut Facts, params: &[Temp]| {
            params.iter().for_each(|&param| facts.0[param] = Fact::unknown(func.temps[param]));
        };
        give_up(&mut facts, func.params());
        if !(0..OPTIMISTIC_ROUNDS).any(|_| facts.round(func, cfg)) {
            func.blocks.values().for_each(|block| give_up(&mut facts, &block.params));
            facts.round(func, cfg);
        }
        facts
    }

    /// Goes over the function once, and tells whether all that it assumed about loops held.
    fn round(&mut self, func: &Func, cfg: &Cfg) -> bool {
        let mut is_stable = true;
        for &block in cfg.order() {
            let data = &func.blocks[block];
            for quad in &data.quads {
                quad.dest.inspect(|&dest| self.learn(dest, func.temps[dest], &quad.op));
            }
            for edge in data.exit.edges() {
                let goes_back = cfg.position(edge.to) <= cfg.position(block);
                for (&param, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                    let (old, arriving) = (self.0[param], self.of(arg));
                    let mut new = Fact {
                        bits: old.bits.max(arriving.bits),
                        is_foreign: old.is_foreign | arriving.is_foreign,
                    };
                    if goes_back && new.bits > old.bits {
                        // A counter would gain a bit in each round: try at once whether it stays
                        // non-negative.
                        new.bits = new.bits.max(func.temps[param].bits() as u8 - 1);
                    }
                    is_stable &= !goes_back || new == old;
                    self.0[param] = new;
                }
            }
        }
        is_stable
    }

    fn of(&self, operand: Operand) -> Fact {
        match (operand, operand.as_uint()) {
            (Operand::Temp(temp), _) => {
                self.0.get(temp).copied().unwrap_or(Fact { bits: 64, is_foreign: true })
            }
            (_, Some(value)) => {
                Fact { bits: (u64::BITS - value.leading_zeros()) as u8, is_foreign: false }
            }
            (_, None) => Fact::unknown(Ty::I64),
        }
    }

    /// How many low bits of an operand may be set.
    pub fn bits(&self, operand: Operand) -> u32 {
        self.of(operand).bits.into()
    }

    /// On a machine whose 32-bit instructions clear the upper half of a register: whether that half
    /// is clear.
    pub fn is_zero_extended(&self, temp: Temp) -> bool {
        !self.of(temp.into()).is_foreign
    }

    pub(super) fn learn(&mut self, dest: Temp, ty: Ty, op: &Op) {
        if dest.index() >= self.0.len() {
            self.0.resize(dest.index() + 1, Fact { bits: 64, is_foreign: true });
        }
        let is_foreign = match *op {
            Op::Unary(UnOp::Trunc, source) => self.bits(source) > 32,
            Op::Call(_) | Op::VaArg(_) | Op::Intrinsic(..) => ty == Ty::I32,
            _ => false,
        };
        let bits = self
            .result_bits(ty, op)
            .filter(|_| ty.is_int())
            .map_or(ty.bits(), |bits| bits.min(ty.bits()));
        self.0[dest] = Fact { bits: bits as u8, is_foreign };
    }

    fn result_bits(&self, ty: Ty, op: &Op) -> Option<u32> {
        let within =
            |source: Operand, limit: u32| Some(self.bits(source)).filter(|&bits| bits < limit);
        match *op {
            Op::Compare(_) => Some(1),
            Op::Load(access) if !access.width.is_signed() => Some(8 * access.width.bytes()),
            Op::Select(ref select) => Some(self.bits(select.then).max(self.bits(select.otherwise))),
            Op::Unary(UnOp::Zext | UnOp::Trunc, source) => Some(self.bits(source)),
            Op::Unary(UnOp::Sext, source) => within(source, 32),
            Op::Unary(UnOp::Popcount, _) => Some(7),
            Op::Binary { op, left, right, no_wrap } => {
                self.binary_bits(ty, op, (left, right), no_wrap)
            }
            _ => None,
        }
    }

    fn binary_bits(
        &self,
        ty: Ty,
        op: BinOp,
        operands: (Operand, Operand),
        no_wrap: bool,
    ) -> Option<u32> {
        let (left, right) = (self.bits(operands.0), self.bits(operands.1));
        let are_non_negative = left.max(right) < ty.bits();
        let ceiling = if no_wrap && are_non_negative { ty.bits() - 1 } else { ty.bits() };
        let count = operands.1.as_int().map(|count| count as u32 % ty.bits());
        match op {
            BinOp::And => Some(left.min(right)),
            BinOp::Or | BinOp::Xor => Some(left.max(right)),
            BinOp::Add => Some(ceiling.min(left.max(right) + 1)),
            BinOp::Mul => Some(ceiling.min(left + right)),
            BinOp::Shl => Some(left + count?),
            BinOp::UShr => Some(left.saturating_sub(count.unwrap_or(0))),
            BinOp::Shr if left < ty.bits() => Some(left.saturating_sub(count.unwrap_or(0))),
            BinOp::UDiv => Some(left),
            BinOp::URem => Some(left.min(right)),
            BinOp::Div | BinOp::Rem if are_non_negative => Some(left),
            _ => None,
        }
    }
}
