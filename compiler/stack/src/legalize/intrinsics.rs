//! Intrinsics and `asm`. Threads switch only at calls and at jumps backwards, so atomics are plain.

use svc_bytecode::STACK_ALIGNMENT;
use svc_ir::{
    Access, Asm, BinOp, Builder, Cond, Intrinsic, Op, Operand, Temp, Test, Ty, UnOp, Width,
    matched_output,
};

use super::Legalizer;
use crate::Problem;

impl Legalizer<'_> {
    /// Leaves only `trap`, `alloca` (at the stack's alignment), `stack.save` and `stack.restore`.
    pub(super) fn intrinsic(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        width: Width,
        args: Vec<Operand>,
    ) -> Result<(), Problem> {
        use Intrinsic::*;
        match intrinsic {
            Alloca if args[1].as_int().is_some_and(|align| align > STACK_ALIGNMENT.into()) => {
                let padded = self.binary(args[0], BinOp::Add, args[1]);
                let start =
                    self.compute(Ty::I64, Op::intrinsic(Alloca, vec![padded, Operand::I64(1)]));
                let aligned = self.align_up(start, args[1].as_int().unwrap_or(1));
                self.give(dest, aligned);
            }
            Trap | Alloca | StackSave | StackRestore => {
                self.emit(dest, Op::Intrinsic(intrinsic, width, args));
            }
            FrameAddress => self.emit(dest, Op::intrinsic(StackSave, args)),
            // Return addresses are out of the guest's reach.
            ReturnAddress => self.give(dest, Operand::I64(0)),
            VaStart => self.va_start(args[0]),
            ThreadAddress => self.give(dest, args[0]),
            Prefetch | Fence | Complain => {}
            _ if let Some(answer) = intrinsic.cautious_answer(&args) => self.give(dest, answer),
            _ if intrinsic.is_atomic() => self.atomic(dest, intrinsic, width, &args),
            _ => return Err(Problem::Intrinsic(intrinsic)),
        }
        Ok(())
    }

    fn atomic(&mut self, dest: Option<Temp>, intrinsic: Intrinsic, width: Width, args: &[Operand]) {
        let (access, ty, value) = (Access::plain(args[0], 0, width), width.ty(), args[1]);
        let old = self.compute(ty, Op::Load(access));
        let new = match intrinsic {
            Intrinsic::AtomicAdd => self.binary(old, BinOp::Add, value),
            Intrinsic::AtomicSub => self.binary(old, BinOp::Sub, value),
            Intrinsic::AtomicAnd => self.binary(old, BinOp::And, value),
            Intrinsic::AtomicOr => self.binary(old, BinOp::Or, value),
            Intrinsic::AtomicXor => self.binary(old, BinOp::Xor, value),
            Intrinsic::AtomicNand => {
                let both = self.binary(old, BinOp::And, value);
                self.compute(ty, Op::Unary(UnOp::Not, both))
            }
            Intrinsic::AtomicCompareSwap => {
                // Only the bytes that are in memory count, so the others are shifted out.
                let difference = self.binary(old, BinOp::Xor, value);
                let shifted = self.binary(
                    difference,
                    BinOp::Shl,
                    Operand::I32((ty.bits() - 8 * width.bytes()) as i32),
                );
                self.compute(
                    ty,
                    Op::select(Test::new(shifted, Cond::Eq, Operand::zero(ty)), args[2], old),
                )
            }
            _ => value,
        };
        self.emit(None, Op::Store(access, new));
        self.give(dest, old);
    }

    /// An empty template leaves each output as it was, or as the input that is tied to it.
    pub(super) fn asm(&mut self, asm: &Asm) -> Result<(), Problem> {
        if !asm.template.trim().is_empty() {
            return Err(Problem::Assembly);
        }
        // Every input is read before any output is written.
        let mut stores = Vec::new();
        for input in &asm.operands {
            let Some(output) =
                matched_output(&input.constraint).and_then(|at| asm.operands.get(at))
            else {
                continue;
            };
            if input.is_wide && output.is_wide {
                let copy = self
                    .func
                    .slots
                    .push(svc_ir::SlotData { size: 16, align: 16, name: None })
                    .into();
                self.emit(None, Op::CopyMemory { to: copy, from: input.value, size: 16 });
                stores.push(Op::CopyMemory { to: output.value, from: copy, size: 16 });
                continue;
            }
            let mut builder =
                Builder { temps: &mut self.func.temps, quads: &mut self.quads, loc: self.loc };
            let mut value = input.value;
            if input.indirect {
                value =
                    builder.value(input.width.ty(), Op::Load(Access::plain(value, 0, input.width)));
            }
            // They share a register, so a float and an integer share their bits.
            let bits = builder.reinterpret(value, output.width.ty());
            stores.push(Op::Store(Access::plain(output.value, 0, output.width), bits));
        }
        for store in stores {
            self.emit(None, store);
        }
        Ok(())
    }
}
