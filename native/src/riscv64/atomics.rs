//! Instruction selection for atomic updates. Those of a byte or a half act on the word around it.

use svc_ir::{BinOp, Intrinsic, Op, Operand, Temp, Ty, UnOp, Width};

use super::Selector;

impl Selector<'_> {
    pub(super) fn atomic(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        width: Width,
        args: &[Operand],
    ) {
        if width.bytes() < 4 {
            return self.narrow_atomic(dest, intrinsic, width, args);
        }
        let old = dest.unwrap_or_else(|| self.new_temp(width.ty()));
        let template = match intrinsic {
            Intrinsic::AtomicSwap => "amoswap.%s0.aqrl %0,%2,(%1)",
            Intrinsic::AtomicAdd => "amoadd.%s0.aqrl %0,%2,(%1)",
            Intrinsic::AtomicSub => "neg t6,%2; amoadd.%s0.aqrl %0,t6,(%1)",
            Intrinsic::AtomicAnd => "amoand.%s0.aqrl %0,%2,(%1)",
            Intrinsic::AtomicOr => "amoor.%s0.aqrl %0,%2,(%1)",
            Intrinsic::AtomicXor => "amoxor.%s0.aqrl %0,%2,(%1)",
            Intrinsic::AtomicNand => {
                "91: lr.%s0.aqrl %0,(%1); and t6,%0,%2; not t6,t6; sc.%s0.rl t6,t6,(%1); bnez t6,91b"
            }
            _ => "91: lr.%s0.aqrl %0,(%1); bne %0,%2,92f; sc.%s0.rl t6,%3,(%1); bnez t6,91b; 92:",
        };
        self.reserving(template.to_owned(), old, args);
    }

    /// A template that may write its result before it has read its operands for the last time.
    fn reserving(&mut self, template: String, result: Temp, operands: &[Operand]) {
        let mut args = vec![self.def(result).lasting()];
        args.extend(operands.iter().map(|&operand| self.source(operand)));
        self.text(template, args);
    }

    fn narrow_atomic(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        width: Width,
        args: &[Operand],
    ) {
        let word = self.binary_constant(args[0], BinOp::And, -4);
        let low = self.compute(Ty::I32, Op::Unary(UnOp::Trunc, args[0]));
        let position = self.binary_constant(low, BinOp::Shl, 3);
        let mask = self.binary(Operand::I32((1 << (8 * width.bytes())) - 1), BinOp::Shl, position);
        let mut operands = vec![word, mask];
        for &value in &args[1..] {
            let shifted = self.binary(value, BinOp::Shl, position);
            operands.push(self.binary(shifted, BinOp::And, mask));
        }
        let change = match intrinsic {
            Intrinsic::AtomicSwap => "mv t6,%3",
            Intrinsic::AtomicAdd => "add t6,%0,%3",
            Intrinsic::AtomicSub => "sub t6,%0,%3",
            Intrinsic::AtomicAnd => "and t6,%0,%3",
            Intrinsic::AtomicOr => "or t6,%0,%3",
            Intrinsic::AtomicXor => "xor t6,%0,%3",
            Intrinsic::AtomicNand => "and t6,%0,%3; not t6,t6",
            _ => "and t6,%0,%2; bne t6,%3,92f; mv t6,%4",
        };
        let merge = "xor t6,t6,%0; and t6,t6,%2; xor t6,t6,%0";
        let old = self.new_temp(Ty::I32);
        self.reserving(
            format!(
                "91: lr.w.aqrl %0,(%1); {change}; {merge}; sc.w.rl t6,t6,(%1); bnez t6,91b; 92:"
            ),
            old,
            &operands,
        );
        if let Some(dest) = dest {
            let lowered = self.binary(old.into(), BinOp::UShr, position);
            self.assign_extended(dest, lowered, width);
        }
    }
}
