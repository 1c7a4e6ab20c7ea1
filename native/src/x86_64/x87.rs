//! `long double`: each operation loads its operands onto the x87 stack, and leaves that empty.

use svc_ir::{Access, BinOp, Cond, Intrinsic, Op, Operand, Temp, Test, Ty, Width};
use svc_isa::x86_64::{self as isa, Alu, Inst, OnMemory, Plain, Size};

use super::Selector;
use super::conversions::TWO_TO_THE_63;
use super::forms::keep_low_byte;
use crate::instruction::Virtual;

/// The bits of the control word that make the unit round toward zero.
const TOWARD_ZERO: i32 = 0xc00;

impl Selector<'_> {
    pub(super) fn long_double(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        args: &[Operand],
    ) {
        match (intrinsic, dest) {
            (Intrinsic::LdAdd, _) => self.x87_arithmetic(Plain::X87Add, args),
            (Intrinsic::LdMul, _) => self.x87_arithmetic(Plain::X87Multiply, args),
            (Intrinsic::LdSub, _) => self.x87_arithmetic(Plain::X87Subtract, args),
            (Intrinsic::LdDiv, _) => self.x87_arithmetic(Plain::X87Divide, args),
            (Intrinsic::LdNeg, _) => self.x87_arithmetic(Plain::X87Negate, args),
            (Intrinsic::LdFromInt, _) => self.x87_from(OnMemory::X87LoadInteger, args[0], args[1]),
            (Intrinsic::LdFromF64, _) => self.x87_from(OnMemory::X87LoadDouble, args[0], args[1]),
            (Intrinsic::LdFromUint, _) => {
                let is_huge = Test::new(args[1], Cond::Lt, Operand::I64(0));
                let number = self.in_memory(args[1]);
                let correction = self.float_if(is_huge, 2.0 * TWO_TO_THE_63);
                let insts = [
                    self.x87(OnMemory::X87LoadInteger, number),
                    self.x87(OnMemory::X87AddSingle, correction),
                    self.x87(OnMemory::X87Store, args[0]),
                ];
                self.put_all(&insts);
            }
            (Intrinsic::LdEq, Some(dest)) => self.x87_test(dest, isa::Cond::Equal, args),
            (Intrinsic::LdLt, Some(dest)) => self.x87_test(dest, isa::Cond::Above, args),
            (Intrinsic::LdLe, Some(dest)) => self.x87_test(dest, isa::Cond::AboveOrEqual, args),
            (Intrinsic::LdToF32, Some(dest)) => {
                self.x87_to(OnMemory::X87StoreSingle, dest, args[0]);
            }
            (Intrinsic::LdToF64, Some(dest)) => {
                self.x87_to(OnMemory::X87StoreDouble, dest, args[0]);
            }
            (Intrinsic::LdToInt, Some(dest)) => {
                let nothing = self.in_memory(Operand::I32(0));
                self.truncate(dest, args[0], nothing);
            }
            (Intrinsic::LdToUint, Some(dest)) => self.truncate_unsigned(dest, args[0]),
            _ => {}
        }
    }

    fn x87(&mut self, op: OnMemory, address: Operand) -> Inst<Virtual> {
        Inst::OnMemory { op, memory: self.memory(address, 0) }
    }

    /// `addresses` are the result's and then the operands'. The first operand ends up on top.
    fn x87_arithmetic(&mut self, op: Plain, addresses: &[Operand]) {
        let mut insts = Vec::new();
        for &operand in addresses[1..].iter().rev() {
            insts.push(self.x87(OnMemory::X87Load, operand));
        }
        insts.extend([Inst::Plain(op), self.x87(OnMemory::X87Store, addresses[0])]);
        self.put_all(&insts);
    }

    fn x87_from(&mut self, load: OnMemory, result: Operand, number: Operand) {
        let number = self.in_memory(number);
        let insts = [self.x87(load, number), self.x87(OnMemory::X87Store, result)];
        self.put_all(&insts);
    }

    fn x87_to(&mut self, store: OnMemory, dest: Temp, number: Operand) {
        let room = self.frame.new_slot(8, 8).into();
        let insts = [self.x87(OnMemory::X87Load, number), self.x87(store, room)];
        self.put_all(&insts);
        self.assign(dest, Op::Load(Access::plain(room, 0, self.ty(dest).width())));
    }

    /// `cond` is asked of the second operand against the first.
    fn x87_test(&mut self, dest: Temp, cond: isa::Cond, args: &[Operand]) {
        let dest = Virtual::from(dest);
        let mut insts =
            vec![self.x87(OnMemory::X87Load, args[0]), self.x87(OnMemory::X87Load, args[1])];
        if cond == isa::Cond::Equal {
            let is_ordered = self.scratch(Ty::I32);
            insts.extend([
                Inst::Plain(Plain::X87CompareQuietly),
                Inst::SetIf { cond: isa::Cond::NoParity, dest: is_ordered },
                Inst::SetIf { cond, dest },
                Inst::Alu { op: Alu::And, size: Size::Byte, dest, source: is_ordered.into() },
            ]);
        } else {
            insts.extend([Inst::Plain(Plain::X87Compare), Inst::SetIf { cond, dest }]);
        }
        insts.extend([Inst::Plain(Plain::X87Drop), keep_low_byte(dest)]);
        self.put_all(&insts);
    }

    fn in_memory(&mut self, value: Operand) -> Operand {
        let slot = self.frame.new_slot(8, 8).into();
        self.store(slot, 0, self.ty(value).width(), value);
        slot
    }

    /// The address of a `float`: `value` if the test holds, and otherwise zero.
    fn float_if(&mut self, test: Test, value: f32) -> Operand {
        let bits = self.choose(test, Operand::I32(value.to_bits() as i32), Operand::I32(0));
        self.in_memory(bits)
    }

    /// Adds the `float` at `addend` to a number, and rounds the sum toward zero.
    fn truncate(&mut self, dest: Temp, number: Operand, addend: Operand) {
        let words = self.frame.new_slot(4, 2);
        let (saved, changed) = (Operand::Slot(words, 0), Operand::Slot(words, 2));
        let room = self.frame.new_slot(8, 8).into();
        let control = self.memory(changed, 0).into();
        let insts = [
            self.x87(OnMemory::X87Load, number),
            self.x87(OnMemory::X87AddSingle, addend),
            self.x87(OnMemory::X87StoreControl, saved),
            self.x87(OnMemory::X87StoreControl, changed),
            Inst::AluImmediate { op: Alu::Or, size: Size::Word, dest: control, value: TOWARD_ZERO },
            self.x87(OnMemory::X87LoadControl, changed),
            self.x87(OnMemory::X87StoreInteger, room),
            self.x87(OnMemory::X87LoadControl, saved),
        ];
        self.put_all(&insts);
        self.assign(dest, Op::Load(Access::plain(room, 0, self.ty(dest).width())));
    }

    fn truncate_unsigned(&mut self, dest: Temp, number: Operand) {
        const EXPONENT_OF_TWO_TO_THE_63: i32 = 16383 + 63;
        let exponent = self.load(Ty::I32, number, 8, Width::I16);
        let is_huge = Test::new(exponent, Cond::Ge, Operand::I32(EXPONENT_OF_TWO_TO_THE_63));
        let (low_bits, bias) = (self.new_temp(Ty::I64), self.float_if(is_huge, -TWO_TO_THE_63));
        self.truncate(low_bits, number, bias);
        let top_bit = self.choose(is_huge, Operand::I64(i64::MIN), Operand::I64(0));
        self.assign(dest, Op::binary(low_bits.into(), BinOp::Xor, top_bit));
    }
}
