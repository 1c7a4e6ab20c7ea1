//! `long double`: each operation loads its operands onto the x87 stack, and leaves that empty.

use svc_ir::{Access, BinOp, Cond, Intrinsic, Op, Operand, Temp, Test, Ty, Width};

use super::Selector;
use super::conversions::TWO_TO_THE_63;

/// Adds the `float` in `%2` to `%1`, and rounds toward zero into `%0`. `%3` and `%4` are room for
/// control words.
const TRUNCATE: &str =
    "fldt %1; fadds %2; fnstcw %3; fnstcw %4; orw $0xc00,%4; fldcw %4; fistpq %0; fldcw %3";

impl Selector<'_> {
    pub(super) fn long_double(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        args: &[Operand],
    ) {
        use Intrinsic::*;
        match (intrinsic, dest) {
            (LdAdd, _) => self.x87("fldt %2; fldt %1; faddp; fstpt %0", args),
            (LdMul, _) => self.x87("fldt %2; fldt %1; fmulp; fstpt %0", args),
            // In this syntax the popping forms compute st(0) op st(1).
            (LdSub, _) => self.x87("fldt %2; fldt %1; fsubp %%st,%%st(1); fstpt %0", args),
            (LdDiv, _) => self.x87("fldt %2; fldt %1; fdivp %%st,%%st(1); fstpt %0", args),
            (LdNeg, _) => self.x87("fldt %1; fchs; fstpt %0", args),
            (LdFromInt, _) => {
                let number = self.in_memory(args[1]);
                self.x87("fildq %1; fstpt %0", &[args[0], number]);
            }
            (LdFromUint, _) => {
                let is_huge = Test::new(args[1], Cond::Lt, Operand::I64(0));
                let (number, correction) =
                    (self.in_memory(args[1]), self.float_if(is_huge, 2.0 * TWO_TO_THE_63));
                self.x87("fildq %1; fadds %2; fstpt %0", &[args[0], number, correction]);
            }
            (LdFromF64, _) => {
                let number = self.in_memory(args[1]);
                self.x87("fldl %1; fstpt %0", &[args[0], number]);
            }
            (LdEq, Some(dest)) => {
                self.x87_test(dest, "fucomip; setnp %b3; sete %b0; andb %b3,%b0", args)
            }
            (LdLt, Some(dest)) => self.x87_test(dest, "fcomip; seta %b0", args),
            (LdLe, Some(dest)) => self.x87_test(dest, "fcomip; setae %b0", args),
            (LdToF32, Some(dest)) => self.x87_result(dest, "fldt %1; fstps %0", args),
            (LdToF64, Some(dest)) => self.x87_result(dest, "fldt %1; fstpl %0", args),
            (LdToInt, Some(dest)) => {
                let nothing = self.in_memory(Operand::I32(0));
                self.truncate(dest, args[0], nothing);
            }
            (LdToUint, Some(dest)) => self.truncate_unsigned(dest, args[0]),
            _ => {}
        }
    }

    /// A template whose operands are all in memory, at these addresses.
    fn x87(&mut self, template: &'static str, addresses: &[Operand]) {
        let args: Vec<_> =
            addresses.iter().map(|&address| self.memory(address, 0, Width::I64)).collect();
        self.text(template, args);
    }

    /// The same, with room for a result as the first operand.
    fn x87_result(&mut self, dest: Temp, template: &'static str, addresses: &[Operand]) {
        let room = self.frame.new_slot(8, 8).into();
        self.x87(template, &[&[room], addresses].concat());
        self.assign(dest, Op::Load(Access::plain(room, 0, self.ty(dest).width())));
    }

    fn x87_test(&mut self, dest: Temp, test: &str, args: &[Operand]) {
        let [left, right] = [args[0], args[1]].map(|address| self.memory(address, 0, Width::I64));
        let args = [self.def(dest), left, right, self.scratch(Ty::I32)];
        self.text(format!("fldt %1; fldt %2; {test}; fstp %%st(0); movzbl %b0,%0"), args);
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

    fn truncate(&mut self, dest: Temp, number: Operand, addend: Operand) {
        let words = self.frame.new_slot(4, 2);
        self.x87_result(
            dest,
            TRUNCATE,
            &[number, addend, Operand::Slot(words, 0), Operand::Slot(words, 2)],
        );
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
