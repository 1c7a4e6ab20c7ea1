//! Instruction selection for the atomic intrinsics, and the others that differ between targets.

use svc_ir::{Access, Intrinsic, Op, Operand, Temp, Ty, UnOp, Width};
use svc_isa::x86_64::{Alu, Atomic, Inst, OnMemory, Plain, RAX, Unary};

use super::forms::size;
use super::{Constraints, Selector, Special};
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
            (Intrinsic::Prefetch, _) => {
                let memory = self.memory(args[0], 0);
                self.put(Inst::OnMemory { op: OnMemory::Prefetch, memory });
            }
            (Intrinsic::ReturnAddress, Some(dest)) => {
                let pushed = Access::plain(self.frame.incoming.into(), -8, Width::I64);
                self.assign(dest, Op::Load(pushed));
            }
            (Intrinsic::ThreadPointer | Intrinsic::StackGuard, Some(dest)) => {
                let is_guard = intrinsic == Intrinsic::StackGuard;
                let load = if is_guard { Plain::StackGuard } else { Plain::ThreadPointer };
                let mut constraints = Constraints::new();
                constraints.fixed_output(dest, RAX);
                self.put_with(constraints, &[Inst::Plain(load)]);
            }
            // The rest do nothing but give a result.
            _ => {}
        }
    }

    /// Every form leaves the old value in `rax`.
    fn atomic(&mut self, dest: Option<Temp>, intrinsic: Intrinsic, width: Width, args: &[Operand]) {
        if intrinsic == Intrinsic::AtomicSub {
            let negated = self.compute(self.ty(args[1]), Op::Unary(UnOp::Neg, args[1]));
            return self.atomic(dest, Intrinsic::AtomicAdd, width, &[args[0], negated]);
        }
        let size = size(width);
        let memory = self.memory(args[0], 0);
        let value = self.reg(args[1]);
        let old = self.new_temp(width.ty());
        let mut constraints = Constraints::new();
        constraints.fixed_output(old, RAX);
        let rax = Virtual::Real(RAX);
        let locked = |op, reg| Inst::Atomic { op, size, memory, reg };
        let bitwise = match intrinsic {
            Intrinsic::AtomicAnd | Intrinsic::AtomicNand => Some(Alu::And),
            Intrinsic::AtomicOr => Some(Alu::Or),
            Intrinsic::AtomicXor => Some(Alu::Xor),
            _ => None,
        };
        if let Some(op) = bitwise {
            // No instruction also gives the old value, so these compare and exchange in a loop.
            let new = self.scratch(Ty::I64);
            let mut insts = vec![
                Inst::Load { size, dest: rax, source: memory.into() },
                Inst::Load { size, dest: new, source: rax.into() },
                Inst::Alu { op, size, dest: new, source: value.into() },
            ];
            if intrinsic == Intrinsic::AtomicNand {
                insts.push(Inst::Unary { op: Unary::Not, size, dest: new.into() });
            }
            insts.push(locked(Atomic::CompareExchange, new));
            let insts = constraints.all(&insts);
            self.special(Special::Retry(insts), constraints);
        } else {
            constraints.fixed_input(value, RAX);
            let inst = match intrinsic {
                Intrinsic::AtomicSwap => locked(Atomic::Exchange, rax),
                Intrinsic::AtomicAdd => locked(Atomic::Add, rax),
                _ => locked(Atomic::CompareExchange, self.reg(args[2])),
            };
            self.put_with(constraints, &[inst]);
        }
        if let Some(dest) = dest {
            self.extend(dest, old.into(), width);
        }
    }
}
