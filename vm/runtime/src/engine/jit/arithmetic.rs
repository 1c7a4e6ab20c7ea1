//! Integer arithmetic, comparisons and selection.

use super::compiler::Compiler;
use super::locals::Value;
use super::x64::opcode::*;
use super::x64::{Alu, Cc, RAX, RCX, RDX, Reg, Rm, Shift, XMM1, at, indexed};
use crate::engine::fast::context::Stop;
use crate::engine::lower::{Kind, Op, Operand, Relation, Test};
use svc_bytecode::{BinaryOp, Condition, Type, UnaryOp};

impl Compiler<'_> {
    pub(super) fn binary(&mut self, op: &Op, operator: BinaryOp, ty: Type, a: Value, b: Value) {
        let wide = ty == Type::I64;
        match operator {
            BinaryOp::Add => self.simple(op, Some(Alu::Add), ty, a, b),
            BinaryOp::Sub => self.simple(op, Some(Alu::Sub), ty, a, b),
            BinaryOp::And => self.simple(op, Some(Alu::And), ty, a, b),
            BinaryOp::Or => self.simple(op, Some(Alu::Or), ty, a, b),
            BinaryOp::Xor => self.simple(op, Some(Alu::Xor), ty, a, b),
            BinaryOp::Mult => self.simple(op, None, ty, a, b),
            BinaryOp::Shl => self.shift(op, Shift::Shl, ty, a, b),
            BinaryOp::Shr => self.shift(op, Shift::Sar, ty, a, b),
            BinaryOp::ShrU => self.shift(op, Shift::Shr, ty, a, b),
            BinaryOp::Rotl => self.shift(op, Shift::Rol, ty, a, b),
            _ => {
                self.load(RCX, b);
                self.load(RAX, a);
                // These all clobber RDX, which may hold a temporary.
                let keeps_rdx = self.free_registers & RDX.bit() == 0;
                if keeps_rdx {
                    self.asm.load(XMM1, RDX);
                }
                let result = self.double_width(op, operator, wide, b.immediate(false));
                self.asm.load(RAX, result);
                if keeps_rdx {
                    self.asm.load(RDX, XMM1);
                }
                self.copy(op, Value::At(RAX.into()));
            }
        }
    }

    /// One of the operations that x86 does in place; `None` is a multiplication.
    fn simple(&mut self, op: &Op, alu: Option<Alu>, ty: Type, mut a: Value, mut b: Value) {
        let wide = ty == Type::I64;
        if alu != Some(Alu::Sub) && op.dest == op.sources[1] {
            (a, b) = (b, a);
        }
        let updates_slot = |place| op.sources.contains(&op.dest) && !matches!(place, Rm::Reg(_));
        if let (Some(alu), Value::At(place)) = (alu, a)
            && updates_slot(place)
            && (alu != Alu::Sub || op.dest == op.sources[0])
        {
            // The whole word, so that a later load of it is forwarded from this store.
            return match b.immediate(wide) {
                Some(value) => self.asm.alu_immediate(alu, true, place, value),
                None => {
                    let b = self.in_a_register(b, RAX);
                    self.asm.alu_into(alu, true, place, b);
                }
            };
        }
        self.produce(
            op,
            ty,
            a,
            if a == b { &[] } else { core::slice::from_ref(&b) },
            |this, dest| match (alu, a, b.immediate(wide), b) {
                (Some(Alu::Add), Value::At(Rm::Reg(a)), Some(value), _) if a != dest => {
                    this.asm.op(LEA, wide, dest, at(a, value))
                }
                (Some(Alu::Add), Value::At(Rm::Reg(a)), _, Value::At(Rm::Reg(b))) if a != dest => {
                    this.asm.op(LEA, wide, dest, indexed(a, b, 0, 0));
                }
                (Some(Alu::And), Value::At(a), Some(mask @ (0xff | 0xffff)), _) => {
                    this.asm.op(if mask == 0xff { MOVZX8 } else { MOVZX16 }, false, dest, a);
                }
                (None, Value::At(a), Some(value), _) => {
                    this.asm.op(IMUL_IMMEDIATE, wide, dest, a);
                    _ = this.asm.word(value);
                }
                (Some(alu), _, Some(value), _) => {
                    this.load(dest, a);
                    this.asm.alu_immediate(alu, wide, dest, value);
                }
                _ => {
                    let b = this.in_a_place(b, RCX);
                    this.load(dest, a);
                    match alu {
                        Some(alu) => this.asm.alu(alu, wide, dest, b),
                        None => this.asm.op(IMUL, wide, dest, b),
                    }
                }
            },
        );
    }

    fn shift(&mut self, op: &Op, shift: Shift, ty: Type, a: Value, count: Value) {
        let constant = count.immediate(false).map(|count| count as u8);
        if constant.is_none() {
            self.load(RCX, count);
        }
        self.produce(op, ty, a, &[], |this, dest| {
            this.load(dest, a);
            this.asm.shift(shift, ty == Type::I64, dest, constant);
        });
    }

    /// Multiplies or divides RAX by RCX, whose low half may be known, and gives the register of the
    /// result.
    fn double_width(&mut self, op: &Op, operator: BinaryOp, wide: bool, known: Option<i32>) -> Reg {
        use BinaryOp::*;
        if let MulH | MulHU = operator {
            self.asm.unary(if operator == MulH { IMUL_WIDE } else { MUL_WIDE }, wide, RCX);
            return RDX;
        }
        if known.is_none_or(|divisor| divisor == 0) {
            self.asm.op(TEST, wide, RCX, RCX);
            self.fault_if(Cc::EQUAL, op, Stop::DivisionByZero);
        }
        if let DivU | ModU = operator {
            self.asm.alu(Alu::Xor, false, RDX, RDX);
            self.asm.unary(DIVIDE, wide, RCX);
        } else {
            if known.is_none_or(|divisor| divisor == -1) {
                self.asm.alu_immediate(Alu::Cmp, wide, RCX, -1);
                let harmless = self.asm.jump(!Cc::EQUAL);
                if operator == Div {
                    // Only the least integer overflows when one is taken from it.
                    self.asm.alu_immediate(Alu::Cmp, wide, RAX, 1);
                    self.fault_if(Cc::OVERFLOW, op, Stop::DivisionOverflow);
                } else {
                    self.asm.load_constant(RAX, 0);
                }
                self.asm.aim_here(harmless);
            }
            self.asm.spread_sign(wide);
            self.asm.unary(IDIVIDE, wide, RCX);
        }
        if let Div | DivU = operator { RAX } else { RDX }
    }

    pub(super) fn unary(&mut self, op: &Op, operator: UnaryOp, ty: Type, a: Value) {
        let (wide, bits) = if ty == Type::I64 { (true, 64) } else { (false, 32) };
        self.produce(op, ty, a, &[], |this, dest| {
            let (source, asm) = (this.in_a_place(a, RAX), &mut this.asm);
            match operator {
                UnaryOp::Neg | UnaryOp::Not => {
                    asm.load(dest, source);
                    asm.unary(if operator == UnaryOp::Neg { NEG } else { NOT }, wide, dest);
                }
                UnaryOp::Bswap => {
                    asm.load(dest, source);
                    asm.bswap(wide, dest);
                }
                UnaryOp::Clz => {
                    asm.load_constant(RCX, 2 * bits - 1);
                    asm.op(BSR, wide, dest, source);
                    asm.move_if(Cc::EQUAL, dest, RCX);
                    asm.alu_immediate(Alu::Xor, false, dest, bits as i32 - 1);
                }
                UnaryOp::Ctz => {
                    asm.load_constant(RCX, bits);
                    asm.op(BSF, wide, dest, source);
                    asm.move_if(Cc::EQUAL, dest, RCX);
                }
                UnaryOp::Popcnt => asm.op(POPCNT, wide, dest, source),
                UnaryOp::Ext8 => asm.op(MOVSX8, true, dest, source),
                UnaryOp::Ext16 => asm.op(MOVSX16, true, dest, source),
                UnaryOp::Abs | UnaryOp::Sqrt => unreachable!("rule V5: only floats have these"),
            }
        });
    }

    /// Sets the flags, and gives the condition that then stands for the test.
    pub(super) fn test(&mut self, test: Test, a: Value, b: Value) -> Cc {
        if test.ty.is_float() {
            return self.float_test(test, a, b);
        }
        let (wide, a) = (test.ty == Type::I64, self.in_a_place(a, RAX));
        let Relation::Holds(condition) = test.relation else {
            if let Some(mask) = b.immediate(wide) {
                self.asm.unary(TEST_IMMEDIATE, wide, a);
                _ = self.asm.word(mask);
            } else {
                let b = self.in_a_register(b, RCX);
                self.asm.op(TEST, wide, b, a);
            }
            return if test.relation == Relation::NoCommonBit { Cc::EQUAL } else { !Cc::EQUAL };
        };
        match (a, b.immediate(wide), b) {
            (Rm::Reg(a), Some(0), _) => self.asm.op(TEST, wide, a, a),
            (_, Some(value), _) => self.asm.alu_immediate(Alu::Cmp, wide, a, value),
            (Rm::Reg(a), _, Value::At(b)) => self.asm.alu(Alu::Cmp, wide, a, b),
            _ => {
                let b = self.in_a_register(b, RCX);
                self.asm.alu_into(Alu::Cmp, wide, a, b);
            }
        }
        match condition {
            Condition::Eq => Cc::EQUAL,
            Condition::Ne => !Cc::EQUAL,
            Condition::Lt => Cc::LESS,
            Condition::Le => !Cc::GREATER,
            Condition::Gt => Cc::GREATER,
            Condition::Ge => !Cc::LESS,
            Condition::LtU => Cc::BELOW,
            Condition::LeU => !Cc::ABOVE,
            Condition::GtU => Cc::ABOVE,
            Condition::GeU => !Cc::BELOW,
        }
    }

    pub(super) fn compare(&mut self, op: &Op, test: Test, a: Value, b: Value) {
        let (cc, lowered) = (self.test(test, a, b), &self.procedure.lowered);
        let next = &lowered.ops[self.index + 1];
        let ends_next =
            |temp: u32| lowered.temps[temp as usize].last_use as usize == self.index + 1;
        let only_selects = matches!(next.kind, Kind::Select(_))
            && next.sources.iter().rposition(|&source| source == op.dest) == Some(0)
            && matches!(op.dest, Operand::Temp(temp) if ends_next(temp));
        self.flags = only_selects.then_some(cc);
        self.produce(op, Type::I32, a, &[], |this, dest| {
            if !only_selects {
                this.asm.set_if(cc, dest);
            }
        });
    }

    pub(super) fn select(
        &mut self,
        op: &Op,
        ty: Type,
        [condition, mut if_true, mut if_false]: [Value; 3],
    ) {
        let is_true = Test { relation: Relation::Holds(Condition::Ne), ty: Type::I32 };
        let mut cc =
            self.flags.take().unwrap_or_else(|| self.test(is_true, condition, Value::Const(0)));
        if op.dest == op.sources[1] {
            (cc, if_true, if_false) = (!cc, if_false, if_true);
        }
        self.produce(op, ty, if_false, &[if_true], |this, dest| {
            this.load(dest, if_false);
            if ty.is_float() {
                let chosen = this.asm.jump(!cc);
                this.load(dest, if_true);
                this.asm.aim_here(chosen);
            } else {
                let if_true = this.in_a_place(if_true, RCX);
                this.asm.move_if(cc, dest, if_true);
            }
        });
    }
}
