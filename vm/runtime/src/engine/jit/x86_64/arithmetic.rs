//! Integer arithmetic and comparisons.

use super::assembler::size_of_type;
use crate::engine::jit::compiler::Compiler;
use crate::engine::jit::locals::Value;
use crate::engine::jit::{at, indexed};
use crate::engine::lower::{Op, Operand, Relation, Test};
use svc_bytecode::{BinaryOp, Condition, Type, UnaryOp};
use svc_isa::x86_64::{Alu, Cond, Count, Extend, Inst, RAX, RCX, Shift, Size, Unary};
use svc_isa::{Place, Reg};

impl Compiler<'_> {
    pub fn binary(&mut self, op: &Op, operator: BinaryOp, ty: Type, a: Value, b: Value) {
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
            _ => self.divide(op, operator, size_of_type(ty), a, b),
        }
    }

    /// Whether the result of an operation that commutes is best computed in place of its second
    /// source.
    pub fn prefers_second(&self, op: &Op, second: Value) -> bool {
        match (op.dest, op.sources, second) {
            _ if op.dest == op.sources[1] => true,
            (Operand::Temp(_), [Operand::Local(_), Operand::Temp(_), _], _) => true,
            (dest, _, Value::At(Place::Reg(reg))) => self.register_of(dest) == Some(reg),
            _ => false,
        }
    }

    /// Has `compute` load its first value into a register and combine it with its second, which is
    /// not in that register unless the two are the same.
    pub fn produce_from_pair(
        &mut self,
        op: &Op,
        ty: Type,
        [a, b]: [Value; 2],
        commutes: bool,
        compute: impl FnOnce(&mut Self, Reg, Value, Value),
    ) {
        let unharmed = if commutes || a == b { &[] } else { core::slice::from_ref(&b) };
        self.produce(op, ty, a, unharmed, |this, dest| {
            let (a, b) = if b == Value::At(dest.into()) { (b, a) } else { (a, b) };
            compute(this, dest, a, b);
        });
    }

    /// One of the operations that x86 does in place; `None` is a multiplication.
    fn simple(&mut self, op: &Op, alu: Option<Alu>, ty: Type, mut a: Value, mut b: Value) {
        let size = size_of_type(ty);
        if alu != Some(Alu::Sub) && self.prefers_second(op, b) {
            (a, b) = (b, a);
        }
        let updates_slot = |place| op.sources.contains(&op.dest) && !matches!(place, Place::Reg(_));
        if let (Some(alu), Value::At(place)) = (alu, a)
            && updates_slot(place)
            && (alu != Alu::Sub || op.dest == op.sources[0])
        {
            self.scratch.forget(op.dest);
            // The whole word, so that a later load of it is forwarded from this store.
            return match b.immediate(size) {
                Some(value) => self.asm.alu_immediate(alu, Size::Quad, place, value),
                None => {
                    let b = self.in_a_register(b, RAX);
                    self.asm.put(Inst::AluInto {
                        op: alu,
                        size: Size::Quad,
                        dest: place,
                        source: b,
                    });
                }
            };
        }
        self.produce_from_pair(op, ty, [a, b], alu != Some(Alu::Sub), |this, dest, a, b| {
            this.compute(alu, size, dest, a, b);
        });
    }

    /// Gives `dest` the result of a simple operation, in one instruction where that is possible.
    fn compute(&mut self, alu: Option<Alu>, size: Size, dest: Reg, a: Value, b: Value) {
        let inst = match (alu, a, b.immediate(size), b) {
            (Some(Alu::Add), Value::At(Place::Reg(a)), Some(value), _) if a != dest => {
                Inst::LoadAddress { size, dest, address: at(a, value) }
            }
            (Some(Alu::Add), Value::At(Place::Reg(a)), _, Value::At(Place::Reg(b)))
                if a != dest =>
            {
                Inst::LoadAddress { size, dest, address: indexed(a, b, 1, 0) }
            }
            (Some(Alu::And), Value::At(source), Some(mask @ (0xff | 0xffff)), _) => {
                let op = if mask == 0xff { Extend::ZeroByte } else { Extend::ZeroWord };
                Inst::Extend { op, size: Size::Long, dest, source }
            }
            (None, Value::At(Place::Reg(source)), Some(value), _) => {
                return self.asm.multiply_by(size, dest, source, value);
            }
            (None, Value::At(source), Some(value), _) => {
                Inst::MultiplyImmediate { size, dest, source, value }
            }
            (Some(op), _, Some(value), _) => {
                self.load(dest, a);
                Inst::AluImmediate { op, size, dest: dest.into(), value }
            }
            _ => {
                let source = self.in_a_place(b, RCX);
                self.load(dest, a);
                match alu {
                    Some(op) => Inst::Alu { op, size, dest, source },
                    None => Inst::Multiply { size, dest, source },
                }
            }
        };
        self.asm.put(inst);
    }

    fn shift(&mut self, op: &Op, shift: Shift, ty: Type, a: Value, count: Value) {
        let constant = count.immediate(Size::Long).map(|count| count as u8 % 64);
        if constant.is_none() {
            self.load(RCX, count);
        }
        self.produce(op, ty, a, &[], |this, dest| {
            if let (Shift::Shl, Value::At(Place::Reg(a)), Some(count @ 1..=3)) =
                (shift, a, constant)
                && a != dest
            {
                return this.asm.multiply_by(size_of_type(ty), dest, a, 1 << count);
            }
            this.load(dest, a);
            let (size, dest) = (size_of_type(ty), dest.into());
            this.asm.put(Inst::Shift { op: shift, size, dest, count: constant });
        });
    }

    pub fn unary(&mut self, op: &Op, operator: UnaryOp, ty: Type, a: Value) {
        let size = size_of_type(ty);
        let bits = 8 * size.bytes() as u64;
        self.produce(op, ty, a, &[], |this, dest| {
            let (source, asm) = (this.in_a_place(a, RAX), &mut this.asm);
            let count = |op| Inst::Count { op, size, dest, source };
            let extend = |op| Inst::Extend { op, size: Size::Quad, dest, source };
            match operator {
                UnaryOp::Neg | UnaryOp::Not => {
                    asm.load(dest, source);
                    let op = if operator == UnaryOp::Neg { Unary::Neg } else { Unary::Not };
                    asm.put(Inst::Unary { op, size, dest: dest.into() });
                }
                UnaryOp::Bswap => {
                    asm.load(dest, source);
                    asm.put(Inst::ByteSwap { size, reg: dest });
                }
                UnaryOp::Clz => {
                    asm.load_constant(RCX, 2 * bits - 1);
                    asm.put(count(Count::ScanReverse));
                    asm.move_if(Cond::Equal, dest, RCX);
                    asm.alu_immediate(Alu::Xor, Size::Long, dest, bits as i32 - 1);
                }
                UnaryOp::Ctz => {
                    asm.load_constant(RCX, bits);
                    asm.put(count(Count::ScanForward));
                    asm.move_if(Cond::Equal, dest, RCX);
                }
                UnaryOp::Popcnt => asm.put(count(Count::Ones)),
                UnaryOp::Ext8 => asm.put(extend(Extend::SignByte)),
                UnaryOp::Ext16 => asm.put(extend(Extend::SignWord)),
                UnaryOp::Abs | UnaryOp::Sqrt => unreachable!("rule V5: only floats have these"),
            }
        });
    }

    /// Sets the flags, and gives the condition that then stands for the test.
    pub fn test(&mut self, test: Test, a: Value, b: Value) -> Cond {
        if test.ty.is_float() {
            return self.float_test(test, a, b);
        }
        let (size, a) = (size_of_type(test.ty), self.in_a_place(a, RAX));
        let Relation::Holds(condition) = test.relation else {
            if let Some(mask) = b.immediate(size) {
                self.asm.put(Inst::TestImmediate { size, left: a, value: mask });
            } else {
                let b = self.in_a_register(b, RCX);
                self.asm.put(Inst::Test { size, left: a, right: b });
            }
            return if test.relation == Relation::NoCommonBit {
                Cond::Equal
            } else {
                Cond::NotEqual
            };
        };
        match (a, b.immediate(size), b) {
            (Place::Reg(a), Some(0), _) => self.asm.test(size, a),
            (_, Some(value), _) => self.asm.alu_immediate(Alu::Cmp, size, a, value),
            (Place::Reg(a), _, Value::At(b)) => self.asm.alu(Alu::Cmp, size, a, b),
            _ => {
                let b = self.in_a_register(b, RCX);
                self.asm.put(Inst::AluInto { op: Alu::Cmp, size, dest: a, source: b });
            }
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

impl Value {
    /// A constant that an instruction of this size can hold.
    pub fn immediate(self, size: Size) -> Option<i32> {
        match self {
            Value::Const(bits) if size == Size::Quad => (bits as i64).try_into().ok(),
            Value::Const(bits) => Some(bits as i32),
            Value::At(_) => None,
        }
    }
}
