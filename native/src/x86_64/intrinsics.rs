//! Instruction selection for the stack, thread-local and atomic intrinsics.

use svc_codegen::{Effects, RegSet};
use svc_ir::{Access, Intrinsic, Op, Operand, Sym, Temp, Ty, UnOp, Width};

use super::Selector;
use super::registers::{CALLER_SAVED, RAX};
use crate::instruction::{Arg, Form, Kind};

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
            (Intrinsic::Fence, _) => self.text("mfence", []),
            (Intrinsic::Prefetch, _) => {
                let line = self.memory(args[0], 0, Width::I8);
                self.text("prefetcht0 %0", [line]);
            }
            (Intrinsic::StackRestore, _) => {
                let saved = self.reg_or_slot(args[0]);
                self.text("movq %0,%%rsp", [saved]);
            }
            (Intrinsic::Alloca, Some(dest)) => {
                self.allocate_stack(dest, args[0], args[1], ["subq %0,%%rsp", "leaq %1,%0"])
            }
            (Intrinsic::StackSave, Some(dest)) => self.text("movq %%rsp,%0", [self.def(dest)]),
            (Intrinsic::FrameAddress, Some(dest)) => self.text("movq %%rbp,%0", [self.def(dest)]),
            (Intrinsic::ReturnAddress, Some(dest)) => self
                .assign(dest, Op::Load(Access::plain(self.frame.incoming.into(), -8, Width::I64))),
            // The rest do nothing but give a result.
            _ => {}
        }
    }

    /// The linker knows these sequences by their bytes, and shortens them where it can.
    pub(super) fn thread_address(&mut self, dest: Temp, sym: Sym) {
        let symbol = Arg::new(Form::Symbol(sym, 0), Width::I64);
        if self.unit.is_shared() {
            let template =
                "data16 leaq %c1@tlsgd(%%rip),%%rdi; .value 0x6666; rex64; call __tls_get_addr@PLT";
            self.emit(
                Kind::Text(template.into()),
                [self.fixed_def(dest, RAX), symbol],
                Effects::call(CALLER_SAVED),
            );
        } else if self.unit.is_near(sym) {
            self.text("movq %%fs:0,%0; leaq %c1@tpoff(%0),%0", [self.def(dest), symbol]);
        } else {
            self.text("movq %%fs:0,%0; addq %c1@gottpoff(%%rip),%0", [self.def(dest), symbol]);
        }
    }

    fn atomic(&mut self, dest: Option<Temp>, intrinsic: Intrinsic, width: Width, args: &[Operand]) {
        use Intrinsic::*;
        if intrinsic == AtomicSub {
            let negated = self.compute(self.ty(args[1]), Op::Unary(UnOp::Neg, args[1]));
            return self.atomic(dest, AtomicAdd, width, &[args[0], negated]);
        }
        let memory = self.memory(args[0], 0, width).lasting();
        let old = self.new_temp(width.ty());
        let result = self.fixed_def(old, RAX).sized(width);
        let mut repeat = |change: &str| {
            let template =
                format!("mov%z0 %1,%0; 91: mov%z0 %0,%3; {change}; lock cmpxchg%z0 %3,%1; jne 91b");
            (
                template.into(),
                vec![
                    result,
                    memory,
                    self.reg(args[1]).sized(width).lasting(),
                    self.scratch(Ty::I64).sized(width),
                ],
            )
        };
        let (template, args) = match intrinsic {
            AtomicAnd => repeat("and%z0 %2,%3"),
            AtomicOr => repeat("or%z0 %2,%3"),
            AtomicXor => repeat("xor%z0 %2,%3"),
            AtomicNand => repeat("and%z0 %2,%3; not%z0 %3"),
            AtomicSwap => ("xchg%z0 %0,%1".into(), vec![result, memory, self.fixed(args[1], RAX)]),
            AtomicAdd => {
                ("lock xadd%z0 %0,%1".into(), vec![result, memory, self.fixed(args[1], RAX)])
            }
            _ => {
                let desired = self.reg(args[2]).sized(width).lasting();
                (
                    "lock cmpxchg%z0 %3,%1".into(),
                    vec![result, memory, self.fixed(args[1], RAX), desired],
                )
            }
        };
        self.emit(Kind::Text(template), args, Effects::clobbering(RegSet::of(&[RAX])));
        if let Some(dest) = dest {
            self.extend(dest, old.into(), width);
        }
    }
}
