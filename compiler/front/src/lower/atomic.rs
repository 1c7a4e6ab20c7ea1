//! Atomic objects. One of 1, 2, 4 or 8 bytes is handled as an integer, and any other by a
//! library: natively libatomic, whose locks gcc's code uses too, and on the VM `support/atomic.c`.

use svc_ir::{Cond, Exit, Intrinsic, Mode, Op, Operand, Test, Ty, Width};

use super::place::{Address, Place};
use super::{Class, Lowerer};
use crate::hir::Update;
use crate::types::Type;

/// `__ATOMIC_SEQ_CST`.
const SEQUENTIALLY_CONSISTENT: Operand = Operand::I32(5);

impl<'a> Lowerer<'a, '_> {
    /// The integer type through which an atomic object is accessed, and the width of that.
    fn carrier(&self, ty: Type) -> Option<(Type, Width)> {
        let carrier = match (self.class(ty), self.size(ty)) {
            (Class::Int(_), _) => ty.unqualified(),
            (_, 1) => Type::UCHAR,
            (_, 2) => Type::USHORT,
            (_, 4) => Type::UINT,
            (_, 8) => Type::ULONG,
            _ => return None,
        };
        Some((carrier, self.width_of(carrier)?))
    }

    /// Calls libatomic's generic form of `operation`, which takes a size, pointers and orders.
    fn library_call(&mut self, operation: &str, pointers: &[Operand], ty: Type) -> Operand {
        let mut arguments = vec![(Operand::I64(self.size(ty) as i64), Type::ULONG)];
        arguments.extend(pointers.iter().map(|&pointer| (pointer, Type::VOID_POINTER)));
        let (orders, result) =
            if operation == "compare_exchange" { (2, Type::BOOL) } else { (1, Type::VOID) };
        arguments.extend(std::iter::repeat_n((SEQUENTIALLY_CONSISTENT, Type::INT), orders));
        if self.cx.options.arch.is_native() {
            self.routine_call(&format!("__atomic_{operation}"), &arguments, result)
        } else {
            self.support_call(&format!("atomic_{operation}"), &arguments, result)
        }
    }

    pub(super) fn load_atomic(&mut self, address: Address, ty: Type) -> Operand {
        let Some((carrier, width)) = self.carrier(ty) else {
            let (copy, object) = (self.scratch(ty), self.operand_of(address));
            self.library_call("load", &[object, copy], ty);
            return self.load(Place::Memory(copy.into()), ty.unqualified());
        };
        let access = self.access(address, 0, width, Mode::Atomic);
        let bits = self.emit(width.ty(), Op::Load(access));
        self.reinterpret(bits, carrier, ty)
    }

    pub(super) fn store_atomic(&mut self, address: Address, ty: Type, value: Operand) {
        let Some((carrier, width)) = self.carrier(ty) else {
            let (object, value) = (self.operand_of(address), self.in_memory(value, ty));
            self.library_call("store", &[object, value], ty);
            return;
        };
        let bits = self.reinterpret(value, ty, carrier);
        let access = self.access(address, 0, width, Mode::Atomic);
        self.push(None, Op::Store(access, bits));
    }

    /// Gives 1 if the object held what `expected` points to. If not, that is updated.
    pub(super) fn compare_exchange(
        &mut self,
        address: Address,
        ty: Type,
        expected: Operand,
        desired: Operand,
    ) -> Operand {
        let object = self.operand_of(address);
        let Some((carrier, width)) = self.carrier(ty) else {
            let desired = self.in_memory(desired, ty);
            return self.library_call("compare_exchange", &[object, expected, desired], ty);
        };
        let expected = Place::Memory(expected.into());
        let desired = self.reinterpret(desired, ty, carrier);
        let wanted = self.load(expected, carrier);
        let found = self.emit(
            width.ty(),
            Op::Intrinsic(Intrinsic::AtomicCompareSwap, width, vec![object, wanted, desired]),
        );
        let succeeded = Test::new(found, Cond::Eq, wanted);
        let failed = self.func.new_block();
        let end = self.func.new_block();
        self.end_before(Exit::branch(succeeded, end, failed), failed);
        self.store(expected, carrier, found);
        self.fall_into(end);
        self.emit(Ty::I32, Op::Compare(succeeded))
    }

    pub(super) fn update_atomic(
        &mut self,
        address: Address,
        update: &Update<'a>,
        operand: Operand,
    ) -> Operand {
        let ty = update.target.ty.unqualified();
        if let (Some(intrinsic), Class::Int(to), Class::Int(from), Some(width)) =
            (update.atomic, self.class(ty), self.class(update.operand.ty), self.width_of(ty))
        {
            let operands = vec![self.operand_of(address), self.convert_integer(operand, from, to)];
            let old = self.emit(width.ty(), Op::Intrinsic(intrinsic, width, operands));
            if update.gives_old {
                return old;
            }
            // Atomic arithmetic wraps (C17 7.17.7.5p3), and this repeats it.
            let wraps = std::mem::replace(&mut self.wraps, true);
            self.update = [old, operand];
            let new = self.value(&update.result);
            self.wraps = wraps;
            return new;
        }
        let first = self.load_atomic(address, ty);
        let expected = self.snapshot(first, ty);
        let retry = self.func.new_block();
        let end = self.func.new_block();
        self.fall_into(retry);
        let old = self.load(Place::Memory(expected.into()), ty);
        self.update = [old, operand];
        let new = self.value(&update.result);
        let succeeded = self.compare_exchange(address, ty, expected, new);
        self.end_before(
            Exit::branch(Test::new(succeeded, Cond::Ne, Operand::I32(0)), end, retry),
            end,
        );
        if update.gives_old { old } else { new }
    }
}
