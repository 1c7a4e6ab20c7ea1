//! Instruction selection for the atomic intrinsics, and the others that differ between targets.

use svc_ir::{Intrinsic, Operand, Temp, Width};
use svc_isa::aarch64::{Access, Address, Alu, Extend, FP, Inst, LR, Ordered, Plain, Size};

use super::registers::{INT_SCRATCH, REACH};
use super::select::NOTHING;
use super::special::Retry;
use super::{Aarch64, Constraints, Selector, Special};
use crate::instruction::Virtual;
use crate::target::Select;

impl Selector<'_> {
    pub(super) fn intrinsic(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        width: Width,
        args: &[Operand],
    ) {
        match (intrinsic, dest) {
            _ if intrinsic.is_long_double() => self.binary128(dest, intrinsic, args),
            _ if intrinsic.is_atomic() => self.atomic(dest, intrinsic, width, args),
            // The saved address may be signed, and only the link register can be stripped of that.
            (Intrinsic::ReturnAddress, Some(dest)) => self.put_all(&[
                Inst::Access {
                    op: Access::Load64,
                    reg: LR.into(),
                    address: Address::at(FP.into(), 8),
                },
                Inst::Plain(Plain::StripReturn),
                Aarch64::copy_pointer(dest.into(), LR.into()),
            ]),
            (Intrinsic::ThreadPointer, Some(dest)) => {
                self.put(Inst::ThreadPointer { dest: dest.into() });
            }
            (Intrinsic::StackGuard, _) => {
                self.fail("on AArch64 the stack's guard is a variable".into());
            }
            // A prefetch is only a hint, and the rest do nothing but give a result.
            _ => {}
        }
    }

    fn atomic(&mut self, dest: Option<Temp>, intrinsic: Intrinsic, width: Width, args: &[Operand]) {
        let (size, bytes) = (Size::of_bytes(width.bytes()), width.bytes() as u8);
        let is_extended = width.is_signed() && bytes < 4;
        let old = Virtual::from(dest.unwrap_or_else(|| self.new_temp(width.ty())));
        let address = self.reg(args[0]);
        let value = self.source(args[1]);
        let mut new = Virtual::Real(REACH);
        let combine = |op| Inst::alu(op, size, Virtual::Real(REACH), old, value);

        let mut load = vec![Inst::Ordered { op: Ordered::LoadExclusive, bytes, reg: old, address }];
        let mut store = Vec::new();
        match intrinsic {
            Intrinsic::AtomicSwap => new = value,
            Intrinsic::AtomicAdd => store.push(combine(Alu::Add)),
            Intrinsic::AtomicSub => store.push(combine(Alu::Sub)),
            Intrinsic::AtomicAnd => store.push(combine(Alu::And)),
            Intrinsic::AtomicOr => store.push(combine(Alu::Or)),
            Intrinsic::AtomicXor => store.push(combine(Alu::Xor)),
            Intrinsic::AtomicNand => {
                store.extend([combine(Alu::And), Inst::alu(Alu::OrNot, size, new, NOTHING, new)]);
            }
            _ => {
                let extensions = [Extend::U8, Extend::U16, Extend::U32, Extend::None];
                let extend = extensions[bytes.ilog2() as usize];
                load.push(Inst::Extended {
                    op: Alu::SubWithFlags,
                    size,
                    dest: NOTHING,
                    left: old,
                    right: value,
                    extend,
                    count: 0,
                });
                new = self.source(args[2]);
            }
        }
        store.push(Inst::StoreExclusive {
            bytes,
            status: INT_SCRATCH.into(),
            source: new,
            address,
        });

        let mut constraints = Constraints::new();
        let retry = Retry {
            load: constraints.all(&load),
            may_give_up: intrinsic == Intrinsic::AtomicCompareSwap,
            store: constraints.all(&store),
            after: is_extended
                .then(|| constraints.inst(Inst::extend_sign(size, old, old, 8 * bytes))),
        };
        self.special(Special::Retry(Box::new(retry)), constraints);
    }
}
