//! Integer arithmetic and comparisons.

use super::assembler::CARRIER;
use super::{FIRST, FLOAT_SCRATCH, SECOND, size_of_type};
use crate::engine::fast::context::Stop;
use crate::engine::jit::compiler::Compiler;
use crate::engine::jit::locals::Value;
use crate::engine::lower::{Kind, Op, Operand, Relation, Test};
use svc_bytecode::{BinaryOp, Condition, Type, UnaryOp};
use svc_isa::Reg;
use svc_isa::aarch64::{Alu, Binary, Cond, Inst, Multiply, Shift, Size, Unary, ZERO, is_bit_mask};

/// A result that the next operation computes as part of its own instruction. The registers keep
/// their values until then, since nothing comes in between.
#[derive(Clone, Copy)]
pub enum Term {
    Shifted(Reg, Shift, u8),
    Product(Reg, Reg),
}

impl Value {
    /// A constant as an operation of this size reads it, extended by its sign.
    fn number(self, size: Size) -> Option<i64> {
        let Value::Const(bits) = self else { return None };
        Some(if size == Size::Word { (bits as i32).into() } else { bits as i64 })
    }
}

fn alu_for(operator: BinaryOp) -> Option<Alu> {
    Some(match operator {
        BinaryOp::Add => Alu::Add,
        BinaryOp::Sub => Alu::Sub,
        BinaryOp::And => Alu::And,
        BinaryOp::Or => Alu::Or,
        BinaryOp::Xor => Alu::Xor,
        _ => return None,
    })
}

impl Compiler<'_> {
    /// The register that holds as much of a value as this size takes. It may be the zero register.
    pub fn operand(&mut self, size: Size, value: Value, scratch: Reg) -> Reg {
        match value.number(size) {
            Some(0) => ZERO,
            Some(number) if size == Size::Word => {
                self.in_a_register(Value::Const((number as u32).into()), scratch)
            }
            _ => self.in_a_register(value, scratch),
        }
    }

    /// Gives an operation its result by one instruction.
    pub fn produce_by(&mut self, op: &Op, ty: Type, hint: Value, inst: impl FnOnce(Reg) -> Inst) {
        self.produce(op, ty, hint, &[], |this, dest| this.asm.put(inst(dest)));
    }

    pub fn binary(&mut self, op: &Op, operator: BinaryOp, ty: Type, a: Value, b: Value) {
        if let Some(alu) = alu_for(operator) {
            let combine = self.combination(alu, size_of_type(ty), a, b);
            return self.produce_by(op, ty, a, combine);
        }
        match operator {
            BinaryOp::Shl => self.shift(op, (Shift::Left, Binary::ShiftLeft), ty, a, b),
            BinaryOp::Shr => {
                self.shift(op, (Shift::RightSigned, Binary::ShiftRightSigned), ty, a, b);
            }
            BinaryOp::ShrU => self.shift(op, (Shift::Right, Binary::ShiftRight), ty, a, b),
            BinaryOp::Rotl => self.shift(op, (Shift::Rotate, Binary::Rotate), ty, a, b),
            BinaryOp::Mult => self.multiply(op, ty, a, b),
            BinaryOp::MulH | BinaryOp::MulHU if ty == Type::I32 => {
                self.high_half_of_words(op, operator, a, b)
            }
            BinaryOp::MulH => self.on_registers(op, Binary::MulHigh, ty, a, b),
            BinaryOp::MulHU => self.on_registers(op, Binary::MulHighUnsigned, ty, a, b),
            _ => self.divide(op, operator, ty, a, b),
        }
    }

    /// Loads what it must, and gives the instruction for any destination.
    fn combination(
        &mut self,
        op: Alu,
        size: Size,
        mut a: Value,
        mut b: Value,
    ) -> impl Fn(Reg) -> Inst + use<> {
        if op != Alu::Sub && a.number(size).is_some() {
            (a, b) = (b, a);
        }
        let left = self.operand(size, a, FIRST);
        let with_number = move |dest, number: i64| match op.is_logical() {
            true => is_bit_mask(size, number as u64).then_some(Inst::Mask {
                op,
                size,
                dest,
                source: left,
                value: number as u64,
            }),
            false => Inst::with_number(op, size, dest, left, number).filter(|_| left != ZERO),
        };
        let number = b.number(size).filter(|&number| with_number(FIRST, number).is_some());
        let scratch = if left == SECOND { FIRST } else { SECOND };
        let right = if number.is_some() { ZERO } else { self.operand(size, b, scratch) };
        move |dest| {
            number
                .and_then(|number| with_number(dest, number))
                .unwrap_or(Inst::alu(op, size, dest, left, right))
        }
    }

    fn on_registers(&mut self, op: &Op, binary: Binary, ty: Type, a: Value, b: Value) {
        let size = size_of_type(ty);
        let (left, right) = (self.operand(size, a, FIRST), self.operand(size, b, SECOND));
        self.produce_by(op, ty, a, |dest| Inst::Binary { op: binary, size, dest, left, right });
    }

    fn shift(
        &mut self,
        op: &Op,
        (shift, by_register): (Shift, Binary),
        ty: Type,
        a: Value,
        mut count: Value,
    ) {
        let size = size_of_type(ty);
        if let Some(count) = count.number(Size::Word) {
            let count = if shift == Shift::Rotate { -count } else { count } as u8 % size.bits();
            let source = self.operand(size, a, FIRST);
            if !self.defer(op, ty, Term::Shifted(source, shift, count)) {
                self.produce_by(op, ty, a, |dest| Inst::shift(shift, size, dest, source, count));
            }
            return;
        }
        if shift == Shift::Rotate {
            let to_the_left = self.in_a_register(count, SECOND);
            self.scratch.overwrite(SECOND);
            self.asm.put(Inst::alu(Alu::Sub, Size::Word, SECOND, ZERO, to_the_left));
            count = Value::At(SECOND.into());
        }
        self.on_registers(op, by_register, ty, a, count);
    }

    fn multiply(&mut self, op: &Op, ty: Type, a: Value, b: Value) {
        let size = size_of_type(ty);
        let (left, right) = (self.operand(size, a, FIRST), self.operand(size, b, SECOND));
        if !self.defer(op, ty, Term::Product(left, right)) {
            self.produce_by(op, ty, a, |dest| Inst::Multiply {
                op: Multiply::Add,
                size,
                dest,
                left,
                right,
                addend: ZERO,
            });
        }
    }

    fn high_half_of_words(&mut self, op: &Op, operator: BinaryOp, a: Value, b: Value) {
        let (left, right) =
            (self.operand(Size::Word, a, FIRST), self.operand(Size::Word, b, SECOND));
        let product =
            if operator == BinaryOp::MulH { Multiply::AddSigned } else { Multiply::AddUnsigned };
        self.produce(op, Type::I32, a, &[], |this, dest| {
            let size = Size::Double;
            this.asm.put(Inst::Multiply { op: product, size, dest, left, right, addend: ZERO });
            this.asm.put(Inst::shift(Shift::Right, size, dest, dest, 32));
        });
    }

    /// Leaves a result to the next operation if that can compute it, and says whether it can.
    fn defer(&mut self, op: &Op, ty: Type, term: Term) -> bool {
        let Some(next) = self.sole_user(op) else { return false };
        let Kind::Binary(operator, next_ty) = next.kind else { return false };
        let Some(alu) = alu_for(operator).filter(|_| next_ty == ty) else { return false };
        let partner = match next.sources {
            [partner, own, _] if own == op.dest => partner,
            [_, partner, _] if alu != Alu::Sub => partner,
            _ => return false,
        };
        // Loading the partner might overwrite one of the term's registers.
        let is_ready = match partner {
            Operand::Temp(temp) => {
                partner != op.dest && matches!(self.temps[temp as usize], svc_isa::Place::Reg(_))
            }
            _ => self.register_of(partner).is_some_and(|reg| self.in_register & reg.bit() != 0),
        };
        let suits = match term {
            Term::Shifted(_, shift, _) => alu.is_logical() || shift != Shift::Rotate,
            Term::Product(..) => !alu.is_logical(),
        };
        self.pending.term = Some(term).filter(|_| is_ready && suits);
        self.pending.term.is_some()
    }

    /// Translates an operation that the one before has left work for, and says whether this is one.
    pub fn finish_pending(&mut self, op: &Op) -> bool {
        let (Some(term), Kind::Binary(operator, ty)) = (self.pending.term.take(), op.kind) else {
            return false;
        };
        let deferred = self.procedure.lowered.ops[self.index - 1].dest;
        let partner = op.sources[usize::from(op.sources[0] == deferred)];
        let [value, ..] =
            self.sources(&Op { sources: [partner, Operand::None, Operand::None], ..*op });
        let (size, alu) = (size_of_type(ty), alu_for(operator).expect("`defer` saw it"));
        let other = self.in_a_register(value, CARRIER);
        self.produce_by(op, ty, value, |dest| match term {
            Term::Shifted(right, shift, count) => {
                Inst::Shifted { op: alu, size, dest, left: other, right, shift, count }
            }
            Term::Product(left, right) => {
                let op = if alu == Alu::Add { Multiply::Add } else { Multiply::Sub };
                Inst::Multiply { op, size, dest, left, right, addend: other }
            }
        });
        true
    }

    /// The instructions never trap, and a remainder by -1 comes out as zero by itself.
    fn divide(&mut self, op: &Op, operator: BinaryOp, ty: Type, a: Value, b: Value) {
        let size = size_of_type(ty);
        let (known, left, right) =
            (b.number(size), self.in_a_register(a, FIRST), self.in_a_register(b, SECOND));
        if known.is_none_or(|divisor| divisor == 0) {
            self.asm.compare_constant(size, right, 0);
            self.fault_if(Cond::Equal, op, Stop::DivisionByZero);
        }
        if operator == BinaryOp::Div && known.is_none_or(|divisor| divisor == -1) {
            self.asm.compare_constant(size, right, -1);
            let harmless = self.asm.jump(Cond::NotEqual);
            // Only the least integer overflows when one is taken from it.
            self.asm.compare_constant(size, left, 1);
            self.fault_if(Cond::Overflow, op, Stop::DivisionOverflow);
            self.asm.aim_here(harmless);
        }

        let division = if matches!(operator, BinaryOp::Div | BinaryOp::Mod) {
            Binary::Div
        } else {
            Binary::DivUnsigned
        };
        let quotient = |dest| Inst::Binary { op: division, size, dest, left, right };
        self.produce(op, ty, a, &[], |this, dest| {
            if matches!(operator, BinaryOp::Div | BinaryOp::DivU) {
                return this.asm.put(quotient(dest));
            }
            this.asm.put(quotient(CARRIER));
            this.asm.put(Inst::Multiply {
                op: Multiply::Sub,
                size,
                dest,
                left: CARRIER,
                right,
                addend: left,
            });
        });
    }

    pub fn unary(&mut self, op: &Op, operator: UnaryOp, ty: Type, a: Value) {
        let size = size_of_type(ty);
        let source = self.operand(size, a, FIRST);
        self.produce(op, ty, a, &[], |this, dest| {
            let unary = |op, source| Inst::Unary { op, size, dest, source };
            let insts: &[Inst] = match operator {
                UnaryOp::Neg => &[Inst::alu(Alu::Sub, size, dest, ZERO, source)],
                UnaryOp::Not => &[Inst::alu(Alu::OrNot, size, dest, ZERO, source)],
                UnaryOp::Bswap => &[unary(Unary::ReverseBytes, source)],
                UnaryOp::Clz => &[unary(Unary::LeadingZeros, source)],
                UnaryOp::Ctz => {
                    &[unary(Unary::ReverseBits, source), unary(Unary::LeadingZeros, dest)]
                }
                UnaryOp::Popcnt => &Inst::count_ones(size, dest, source, FLOAT_SCRATCH[0]),
                UnaryOp::Ext8 => &[Inst::extend_sign(Size::Double, dest, source, 8)],
                UnaryOp::Ext16 => &[Inst::extend_sign(Size::Double, dest, source, 16)],
                UnaryOp::Abs | UnaryOp::Sqrt => unreachable!("rule V5: only floats have these"),
            };
            for &inst in insts {
                this.asm.put(inst);
            }
        });
    }

    /// Sets the flags, and gives the condition that then stands for the test.
    pub fn test(&mut self, test: Test, a: Value, b: Value) -> Cond {
        if test.ty.is_float() {
            return self.float_test(test, a, b);
        }
        let size = size_of_type(test.ty);
        let Relation::Holds(condition) = test.relation else {
            let combine = self.combination(Alu::AndWithFlags, size, a, b);
            self.asm.put(combine(ZERO));
            return if test.relation == Relation::NoCommonBit {
                Cond::Equal
            } else {
                Cond::NotEqual
            };
        };
        let left = self.in_a_register(a, FIRST);
        if let Some(Ok(number)) = b.number(size).map(i32::try_from) {
            self.asm.compare_constant(size, left, number);
        } else {
            let right = self.in_a_register(b, SECOND);
            self.asm.put(Inst::alu(Alu::SubWithFlags, size, ZERO, left, right));
        }
        match condition {
            Condition::Eq => Cond::Equal,
            Condition::Ne => Cond::NotEqual,
            Condition::Lt => Cond::Less,
            Condition::Le => Cond::LessOrEqual,
            Condition::Gt => Cond::Greater,
            Condition::Ge => Cond::GreaterOrEqual,
            Condition::LtU => Cond::Below,
            Condition::LeU => Cond::BelowOrEqual,
            Condition::GtU => Cond::Above,
            Condition::GeU => Cond::AboveOrEqual,
        }
    }
}
