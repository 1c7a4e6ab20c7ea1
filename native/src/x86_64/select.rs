//! Instruction selection: which pattern takes each quad, and those for loads and stores.

use svc_ir::{Access, BinOp, Mode, Op, Operand, Temp, Ty, Width};

use super::Selector;
use super::address::immediate;
use super::arithmetic::update_template;

/// The instruction that reads `width` from `%1` into the whole of `%0`.
pub(super) fn extending_template(width: Width, ty: Ty) -> &'static str {
    match (width, ty) {
        (Width::U8, _) => "movzbl %1,%k0",
        (Width::U16, _) => "movzwl %1,%k0",
        (Width::I8 | Width::I16, _) | (Width::I32, Ty::I64) => "movs%z1%z0 %1,%0",
        (Width::I32 | Width::U32, _) => "movl %1,%k0",
        (Width::I64 | Width::F32 | Width::F64, _) => "mov%z0 %1,%0",
    }
}

impl Selector<'_> {
    pub(super) fn select(&mut self, dest: Option<Temp>, op: &Op) {
        match (op, dest) {
            (&Op::Load(access), _) => {
                let dest = dest.unwrap_or_else(|| self.new_temp(access.width.ty()));
                let args = [self.def(dest), self.accessed(access)];
                self.text(extending_template(access.width, self.ty(dest)), args);
            }
            (&Op::Store(access, value), _) => self.select_store(access, value),
            (&Op::Intrinsic(intrinsic, width, ref args), _) => {
                self.intrinsic(dest, intrinsic, width, args)
            }
            (&Op::Unary(op, value), Some(dest)) => self.unary(dest, op, value),
            (&Op::Binary { op, left, right, .. }, Some(dest)) => {
                self.arithmetic(dest, op, left, right)
            }
            (&Op::Compare(test), Some(dest)) => self.set(dest, test),
            (Op::Select(select), Some(dest)) => self.conditional_move(dest, **select),
            _ => unreachable!("the walk leaves no other quad to the target"),
        }
    }

    fn select_store(&mut self, mut access: Access, mut value: Operand) {
        if access.mode == Mode::Atomic {
            let args = [
                self.scratch(Ty::I64).sized(access.width),
                self.stored(value, access.width),
                self.accessed(access),
            ];
            return self.text("mov%z0 %1,%0; xchg%z0 %0,%2", args);
        }
        if let Some((template, amount)) = self.update_in_place(access, value) {
            let args = [self.accessed(access), self.stored(amount, access.width)];
            return self.text(template, args);
        }
        if let Some(bits) = value.as_bits().filter(|&bits| access.width == Width::F32 || bits == 0)
        {
            (value, access.width) =
                (Operand::I32(bits as i32), Width::int(access.width.bytes(), true));
        }
        let source = if access.width.is_float() {
            self.reg(value)
        } else {
            self.stored(value, access.width)
        };
        let args = [self.accessed(access), source];
        self.text("mov%z0 %1,%0", args);
    }

    /// For a store of `old op amount`, where `old` is what the memory holds: the instruction, and
    /// the amount.
    fn update_in_place(&self, store: Access, value: Operand) -> Option<(&'static str, Operand)> {
        use BinOp::*;
        let bytes = store.width.bytes();
        let &Op::Binary { op, left, right, .. } =
            self.sole_definition(self.low_bytes(value, bytes))?
        else {
            return None;
        };
        let is_old = |operand| {
            self.absorbable_load(self.low_bytes(operand, bytes)).is_some_and(|load| {
                (load.base, load.offset, load.width.bytes()) == (store.base, store.offset, bytes)
            })
        };
        let amount = match op {
            _ if store.width.is_float() || store.mode != Mode::Plain => return None,
            Add | Sub | And | Or | Xor if is_old(left) => right,
            Add | And | Or | Xor if is_old(right) => left,
            Shl | Shr | UShr if self.ty(left).bytes() == bytes && is_old(left) => {
                Operand::I32(immediate(right)? & (8 * bytes as i32 - 1))
            }
            _ => return None,
        };
        Some((update_template(op, Ty::I64), amount))
    }

    /// Copies them or, without `from`, zeroes them.
    pub(super) fn copy_sixteen_bytes(&mut self, to: (Operand, i32), from: Option<(Operand, i32)>) {
        let (carrier, to) = (self.scratch(Ty::F64), self.memory(to.0, to.1, Width::I64));
        match from {
            Some((base, offset)) => {
                let from = self.memory(base, offset, Width::I64);
                self.text("movups %2,%0; movups %0,%1", [carrier, to, from]);
            }
            None => self.text("xorps %0,%0; movups %0,%1", [carrier, to]),
        }
    }
}
