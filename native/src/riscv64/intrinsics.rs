//! Instruction selection for the stack and `long double` intrinsics. The last are
//! calls to libgcc.

use std::sync::Arc;

use svc_ir::{
    BinOp, Cond, Intrinsic, Layout, Leaf, LeafKind, Op, Operand, Passed, Shape, Temp, Test, Ty,
    Width,
};
use svc_isa::Memory;
use svc_isa::riscv64::{Inst, Load, Plain, SP, TP};

use super::Selector;
use super::registers::S0;
use crate::instruction::Virtual;

impl Selector<'_> {
    pub(super) fn intrinsic(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        width: Width,
        args: &[Operand],
    ) {
        match (intrinsic, dest) {
            _ if intrinsic.is_long_double() => self.long_double(dest, intrinsic, args),
            _ if intrinsic.is_atomic() => self.atomic(dest, intrinsic, width, args),
            (Intrinsic::Fence, _) => self.put(Inst::Plain(Plain::Fence)),
            (Intrinsic::StackRestore, _) => {
                let saved = self.reg(args[0]);
                self.put(Inst::copy(Virtual::Real(SP), saved));
            }
            (Intrinsic::Alloca, Some(dest)) => self.allocate_stack(dest, args[0], args[1]),
            (Intrinsic::StackSave, Some(dest)) => {
                self.put(Inst::copy(dest.into(), Virtual::Real(SP)));
            }
            (Intrinsic::FrameAddress, Some(dest)) => {
                self.put(Inst::copy(dest.into(), Virtual::Real(S0)));
            }
            (Intrinsic::ReturnAddress, Some(dest)) => {
                let saved = Memory::at(Virtual::Real(S0), -8);
                self.put(Inst::Load { op: Load::I64, dest: dest.into(), memory: saved });
            }
            (Intrinsic::ThreadPointer, Some(dest)) => {
                self.put(Inst::copy(dest.into(), Virtual::Real(TP)));
            }
            (Intrinsic::StackGuard, _) => {
                self.fail("on RISC-V the stack's guard is a variable".into());
            }
            // RV64GC cannot prefetch, and the rest do nothing but give a result.
            _ => {}
        }
    }

    fn long_double(&mut self, dest: Option<Temp>, intrinsic: Intrinsic, args: &[Operand]) {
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
            _ => return self.negate_long_double(args[0], args[1]),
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

    fn negate_long_double(&mut self, to: Operand, from: Operand) {
        let [low, high] = [0, 8].map(|offset| self.load(Ty::I64, from, offset, Width::I64));
        let high = self.binary_constant(high, BinOp::Xor, i64::MIN);
        self.store(to, 0, Width::I64, low);
        self.store(to, 8, Width::I64, high);
    }
}
