//! In a program with threads, tells the checker of each access that another thread could make too,
//! and of each atomic one, which orders the others.

use svc_check::Kind;
use svc_check::layout::state;
use svc_ir::{
    BinOp, Call, Func, Intrinsic, Mode, Op, Operand, Passed, Signature, Slot, Sym, Table, Ty,
};

use super::Rewriter;
use super::emit::{int, long};
use crate::program::Callee;

/// Whether each slot's address is ever used as a value. No other thread can reach the rest.
pub fn shared_slots(func: &Func) -> Table<Slot, bool> {
    let mut is_shared = func.slots.table(false);
    let mut share = |operand: Operand| {
        if let Operand::Slot(slot, _) = operand {
            is_shared[slot] = true;
        }
    };
    for block in func.blocks.values() {
        for quad in &block.quads {
            match quad.op {
                Op::Load(_) | Op::CopyMemory { .. } | Op::FillMemory { .. } => {}
                Op::Intrinsic(Intrinsic::CheckDeclare | Intrinsic::CheckEnd, ..) => {}
                Op::Store(_, value) => share(value),
                ref op => op.for_each_operand(&mut share),
            }
        }
        block.exit.for_each_operand(&mut share);
    }
    is_shared
}

impl Rewriter<'_> {
    /// Rewrites a quad, with the calls around it that find races.
    pub(super) fn rewrite_among_threads(&mut self, op: Op, rewrite: impl FnOnce(&mut Self, Op)) {
        // The library keeps its own data in order, by means that the checker does not see.
        let Some(calls) =
            self.program.threads.filter(|_| self.checks(Kind::Race) && !self.is_library)
        else {
            return rewrite(self, op);
        };
        let (mut released, mut acquired) = (None, None);
        match &op {
            Op::Load(access) if access.mode == Mode::Atomic => {
                acquired = Some((access.base, access.offset));
            }
            Op::Store(access, _) if access.mode == Mode::Atomic => {
                released = Some((access.base, access.offset));
            }
            Op::Intrinsic(intrinsic, _, args) if intrinsic.is_atomic() => {
                (released, acquired) = (Some((args[0], 0)), Some((args[0], 0)));
            }
            Op::Load(access) => {
                self.record(access.base, access.offset, long(access.width.bytes().into()), false);
            }
            Op::Store(access, _) => {
                self.record(access.base, access.offset, long(access.width.bytes().into()), true);
            }
            &Op::CopyMemory { to, from, size } => {
                self.record(from, 0, long(size), false);
                self.record(to, 0, long(size), true);
            }
            &Op::FillMemory { to, size, .. } => self.record(to, 0, long(size), true),
            Op::Call(call) => self.record_library_call(call),
            _ => {}
        }
        // The thread may lose its turn at either call. In this order, that can only hide a race.
        if let Some((base, offset)) = released {
            self.synchronize(calls.release, base, offset);
        }
        rewrite(self, op);
        if let Some((base, offset)) = acquired {
            self.synchronize(calls.acquire, base, offset);
        }
    }

    fn record_library_call(&mut self, call: &Call) {
        let Callee::Library { name, .. } = self.program.callee(call.callee) else { return };
        let (copies, fills) = (name == "memcpy" || name == "memmove", name == "memset");
        let [to, from, size] = call.args[..] else { return };
        if !(copies || fills) || self.func.ty(size) != Ty::I64 {
            return;
        }
        if copies {
            self.record(from, 0, size, false);
        }
        self.record(to, 0, size, true);
    }

    /// Has `body` run with the pointer, once there has been a second thread.
    fn among_threads(&mut self, base: Operand, offset: i32, body: impl FnOnce(&mut Self, Operand)) {
        let tables = self.load_field(self.state(state::RACES));
        self.when(&[self.is_not_zero(tables)], None, |this| {
            let base = this.value(base);
            let pointer = this.binary(base, BinOp::Add, Operand::I64(offset.into()));
            body(this, pointer);
        });
    }

    fn record(&mut self, base: Operand, offset: i32, size: Operand, is_write: bool) {
        let is_private =
            matches!(base, Operand::Slot(slot, _) if self.shared_slots.get(slot) != Some(&true));
        if is_private || self.func.ty(base) != Ty::I64 {
            return;
        }
        self.among_threads(base, offset, |this, pointer| {
            let doubled = this.binary(size, BinOp::Add, size);
            let extent = this.binary(doubled, BinOp::Or, long(is_write.into()));
            let site = this.site(false);
            this.tell_checker("race", &[this.frame.slot.into(), int(site.0), pointer, extent]);
        });
    }

    fn synchronize(&mut self, function: Sym, base: Operand, offset: i32) {
        self.among_threads(base, offset, |this, pointer| {
            let signature =
                Signature { params: vec![Passed::Scalar(Ty::I64)], ..Signature::default() };
            this.push(
                None,
                Op::Call(Box::new(Call::new(function.into(), signature, vec![pointer]))),
            );
        });
    }
}
