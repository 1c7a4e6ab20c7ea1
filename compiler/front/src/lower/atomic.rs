//! Atomic objects. One of 1, 2, 4 or 8 bytes is handled as an integer, and any other by
//! `support/atomic.c`.

use svc_ir::{Cond, Exit, Intrinsic, Mode, Op, Operand, Test, Ty, Width};

use super::place::{Address, Place};
use super::{Class, Lowerer};
use crate::hir::Update;
use crate::types::Type;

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

    fn locked_call(&mut self, name: &str, pointers: &[Operand], ty: Type, result: Type) -> Operand {
        let size = (Operand::I64(self.size(ty) as i64), Type::ULONG);
        let arguments: Vec<_> =
            pointers.iter().map(|&pointer| (pointer, Type::VOID_POINTER)).chain([size]).collect();
        self.support_call(name, &arguments, result)
    }

    pub(super) fn load_atomic(&mut self, address: Address, ty: Type) -> Operand {
        let Some((carrier, width)) = self.carrier(ty) else {
            let (copy, object) = (self.scratch(ty), self.operand_of(address));
            self.locked_call("atomic_copy", &[copy, object], ty, Type::VOID);
            return copy;
        };
        let access = self.access(address, 0, width, Mode::Atomic);
        let bits = self.emit(width.ty(), Op::Load(access));
        self.reinterpret(bits, carrier, ty)
    }

    pub(super) fn store_atomic(&mut self, address: Address, ty: Type, value: Operand) {
        let Some((carrier, width)) = self.carrier(ty) else {
            let object = self.operand_of(address);
            self.locked_call("atomic_copy", &[object, value], ty, Type::VOID);
            return;
        };
        let (bits, access) =
            (self.reinterpret(value, ty, carrier), self.access(address, 0, width, Mode::Atomic));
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
            return self.locked_call(
                "atomic_compare_exchange",
                &[object, expected, desired],
                ty,
                Type::INT,
            );
        };
        let (expected, desired) =
            (Place::Memory(expected.into()), self.reinterpret(desired, ty, carrier));
        let wanted = self.load(expected, carrier);
        let found = self.emit(
            width.ty(),
            Op::Intrinsic(Intrinsic::AtomicCompareSwap, width, vec![object, wanted, desired]),
        );
        let (succeeded, failed, end) =
            (Test::new(found, Cond::Eq, wanted), self.func.new_block(), self.func.new_block());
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
            let wraps = std::mem::replace(&mut self.cx.options.wrapv, true);
            self.update = [old, operand];
            let new = self.value(&update.result);
            self.cx.options.wrapv = wraps;
            return new;
        }
        let first = self.load_atomic(address, ty);
        let (expected, retry, end) =
            (self.snapshot(first, ty), self.func.new_block(), self.func.new_block());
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
