//! What is known about the high bits of each integer, so that extensions, masks and range checks
//! can be left out.
//!
//! Optimistic around loops, within a fixed number of rounds. Costs O(quads).

use svc_ir::bits::Bits;
use svc_ir::flow::Cfg;
use svc_ir::{BinOp, Effort, Func, Index, Op, Operand, Table, Temp, Ty, UnOp};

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
        Fact { bits: ty.bits().min(64) as u8, is_foreign: ty == Ty::I32 }
    }
}

pub(crate) struct Facts(Table<Temp, Fact>);

impl Facts {
    pub(super) fn new(func: &Func, cfg: &Cfg) -> Facts {
        let mut facts = Facts(func.temps.table(Fact::ZERO));
        facts.give_up(func, func.params());
        if func.effort == Effort::Full {
            for _ in 0..OPTIMISTIC_ROUNDS {
                if facts.round(func, cfg) {
                    return facts;
                }
            }
        }
        for block in func.blocks.values() {
            facts.give_up(func, &block.params);
        }
        facts.round(func, cfg);
        facts
    }

    fn give_up(&mut self, func: &Func, params: &[Temp]) {
        for &param in params {
            self.0[param] = Fact::unknown(func.temps[param]);
        }
    }

    /// Goes over the function once, and tells whether all that it assumed about loops held.
    fn round(&mut self, func: &Func, cfg: &Cfg) -> bool {
        let mut is_stable = true;
        for &block in cfg.order() {
            let data = &func.blocks[block];
            for quad in &data.quads {
                if let Some(dest) = quad.dest {
                    self.learn(dest, func.temps[dest], &quad.op);
                }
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
                        new.bits = new.bits.max(Fact::unknown(func.temps[param]).bits - 1);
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

    /// On such a machine: whether a conversion leaves the register as it is.
    pub fn leaves_cleared_register(&self, op: UnOp, source: Temp) -> bool {
        match op {
            UnOp::Trunc => true,
            UnOp::Zext => self.is_zero_extended(source),
            UnOp::Sext => self.is_zero_extended(source) && self.bits(source.into()) < 32,
            _ => false,
        }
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
        self.0[dest] = Fact { bits: self.result_bits(ty, op) as u8, is_foreign };
    }

    fn result_bits(&self, ty: Ty, op: &Op) -> u32 {
        // An operand's own type does not matter, since only its length is known.
        let bits = Bits::of_op(op, ty, |operand| Bits::low(Ty::I64, self.bits(operand))).length();
        match *op {
            // What does not overflow keeps the sign of its operands.
            Op::Binary { op: BinOp::Add | BinOp::Mul, left, right, no_wrap: true }
                if self.bits(left).max(self.bits(right)) < ty.bits() =>
            {
                bits.min(ty.bits() - 1)
            }
            _ => bits,
        }
    }
}
