//! The `long double` intrinsics of the targets where that is binary128. They are calls to libgcc.

use std::sync::Arc;

use svc_ir::{
    BinOp, Cond, Intrinsic, Layout, Leaf, LeafKind, Op, Operand, Passed, Shape, Temp, Test, Ty,
    Width,
};

use super::Selector;
use crate::target::Isa;

impl<I: Isa> Selector<'_, I> {
    pub fn binary128(&mut self, dest: Option<Temp>, intrinsic: Intrinsic, args: &[Operand]) {
        use Intrinsic::*;
        let name = match intrinsic {
            LdAdd => "__addtf3",
            LdSub => "__subtf3",
            LdMul => "__multf3",
            LdDiv => "__divtf3",
            LdEq => "__eqtf2",
            LdLt => "__lttf2",
            LdLe => "__letf2",
            LdFromInt => "__floatditf",
            LdFromUint => "__floatunditf",
            LdFromF64 => "__extenddftf2",
            LdToInt => "__fixtfdi",
            LdToUint => "__fixunstfdi",
            LdToF32 => "__trunctfsf2",
            LdToF64 => "__trunctfdf2",
            _ => return self.negate_binary128(args[0], args[1]),
        };
        let leaves = vec![Leaf { kind: LeafKind::LongDouble, offset: 0, size: 16 }];
        let quad = Passed::Aggregate(Arc::new(Layout {
            shape: Shape::Scalar,
            size: 16,
            align: 16,
            leaves,
        }));
        let quads: Vec<_> = args.iter().map(|&address| (address, quad.clone())).collect();
        match (intrinsic, dest) {
            (LdAdd | LdSub | LdMul | LdDiv, _) => {
                self.call_runtime(None, name, &quads[1..], Some(quads[0].clone()));
            }
            (LdFromInt | LdFromUint | LdFromF64, _) => {
                self.call_runtime(None, name, &[self.scalar(args[1])], Some(quads[0].clone()));
            }
            (LdEq | LdLt | LdLe, Some(dest)) => {
                let order = self.new_temp(Ty::I32);
                self.call_runtime(Some(order), name, &quads, None);
                let cond = match intrinsic {
                    LdEq => Cond::Eq,
                    LdLt => Cond::Lt,
                    _ => Cond::Le,
                };
                self.assign(dest, Op::Compare(Test::new(order.into(), cond, Operand::I32(0))));
            }
            _ => self.call_runtime(dest, name, &quads, None),
        }
    }

    fn negate_binary128(&mut self, to: Operand, from: Operand) {
        let [low, high] = [0, 8].map(|offset| self.load(Ty::I64, from, offset, Width::I64));
        let high = self.binary_constant(high, BinOp::Xor, i64::MIN);
        self.store(to, 0, Width::I64, low);
        self.store(to, 8, Width::I64, high);
    }
}
