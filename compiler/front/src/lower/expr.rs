//! Expressions, for their values or only for their effects.

use svc_ir::vector::{Vector, VectorOp};
use svc_ir::{Exit, Intrinsic, Op, Operand, Ty, UnOp};

use super::place::Place;
use super::{Class, Lowerer, NOTHING};
use crate::hir::{Expr, ExprKind, Primitive, Update};
use crate::types::{Qualifiers, Rank, Type};

impl<'a> Lowerer<'a, '_> {
    pub(super) fn effect(&mut self, expr: &Expr<'a>) {
        match expr.kind {
            // Even a conversion may raise an exception.
            ExprKind::Convert(_) if self.uses_fenv() => _ = self.value(expr),
            ExprKind::Convert(inner) | ExprKind::Expect(inner, _) => self.effect(inner),
            ExprKind::Load(object) if !object.ty.has(Qualifiers::VOLATILE) => {
                _ = self.place(object);
            }
            ExprKind::Assign(target, value) => _ = self.assignment(target, value, false),
            ExprKind::Update(update) => _ = self.update(update, false),
            ExprKind::Call(..) => _ = self.call(expr, None, false),
            ExprKind::Sequence(effects, last) => {
                for effect in effects.iter().chain([last]) {
                    self.effect(effect);
                }
            }
            ExprKind::Conditional([test, yes, no]) => {
                self.choice(test, |this| this.effect(yes), |this| this.effect(no));
            }
            _ if expr.is_designator() => _ = self.place(expr),
            _ => _ = self.value(expr),
        }
    }

    pub(super) fn value(&mut self, expr: &Expr<'a>) -> Operand {
        match expr.kind {
            ExprKind::Int(value) => self.constant(value as u128, expr.ty),
            ExprKind::Float(bits) => self.constant(bits, expr.ty),
            ExprKind::Load(object) => {
                self.note_read(object);
                let place = self.place(object);
                if !matches!(object.kind, ExprKind::Local(_)) {
                    self.point_at(object.pos);
                }
                self.accessing(object, |this| this.load(place, object.ty))
            }
            ExprKind::AddressOf(_) | ExprKind::Offset(..) => {
                let address = match self.flattened_row(expr) {
                    Some(row) => self.address_of(row),
                    None => self.address(expr),
                };
                self.operand_of(address)
            }
            ExprKind::Convert(operand) => self.conversion(operand, expr),
            ExprKind::Reinterpret(operand) => {
                let value = self.value(operand);
                self.reinterpret(value, operand.ty, expr.ty)
            }
            ExprKind::Negate(_) | ExprKind::Complement(_) | ExprKind::Binary(..) => {
                self.arithmetic(expr)
            }
            ExprKind::Compare(..) | ExprKind::Logical(..) | ExprKind::Not(_) => {
                self.truth_value(expr)
            }
            ExprKind::Conditional([test, yes, no]) => self.conditional(test, yes, no),
            ExprKind::Expect(value, _) => self.value(value),
            ExprKind::Sequence(effects, last) => {
                for effect in effects {
                    self.effect(effect);
                }
                self.value(last)
            }
            ExprKind::Assign(target, value) => {
                let stored = self.assignment(target, value, true);
                // A call in another operand may change the object that was copied, or the target.
                if self.class(expr.ty).scalar().is_none() {
                    self.snapshot(stored, expr.ty)
                } else {
                    stored
                }
            }
            ExprKind::Update(update) => self.update(update, true),
            ExprKind::Old => self.update[0],
            ExprKind::Operand => self.update[1],
            ExprKind::Call(..) => self.call(expr, None, true),
            ExprKind::Compose(parts) => self.compose(parts, expr.ty),
            ExprKind::Statements(statements) => {
                self.statements(statements);
                NOTHING
            }
            ExprKind::Primitive(primitive, operands) => self.primitive(primitive, operands, expr),
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Deref(_)
            | ExprKind::Member(..)
            | ExprKind::Initialize(..) => {
                unreachable!("the checker makes each read of an object a node")
            }
        }
    }

    fn constant(&mut self, bits: u128, ty: Type) -> Operand {
        match self.class(ty).scalar() {
            Some(ty) => Operand::from_bits(ty, bits as i64),
            None => self.join([bits, bits >> 64].map(|half| Operand::I64(half as i64))),
        }
    }

    pub(super) fn reinterpret(&mut self, value: Operand, from: Type, to: Type) -> Operand {
        match (self.class(from).scalar(), self.class(to).scalar()) {
            (Some(from), Some(to)) if from == to => value,
            (Some(_), Some(to)) => self.unary(UnOp::Bitcast, value, to),
            _ => {
                let address = self.in_memory(value, from);
                self.load(Place::Memory(address.into()), to.unqualified())
            }
        }
    }

    fn compose(&mut self, parts: &[Expr<'a>], ty: Type) -> Operand {
        if let Some(lanes) = self.types.lanes(ty) {
            let scalars: Vec<Operand> = parts.iter().map(|part| self.value(part)).collect();
            return self.vector(Vector::new(VectorOp::Build, lanes, &scalars));
        }
        let whole = self.scratch(ty);
        for (part, index) in parts.iter().zip(0..) {
            let value = self.value(part);
            let address = self.displace(whole.into(), index * self.size(part.ty) as i64);
            self.store(Place::Memory(address), part.ty, value);
        }
        whole
    }

    /// A value to store. Unless it is also used, it need not be narrowed, as the store will do
    /// that.
    fn stored_value(&mut self, value: &Expr<'a>, needs_exact: bool) -> Operand {
        match (value.kind, self.class(value.ty)) {
            (ExprKind::Convert(inner), Class::Int(to))
                if !needs_exact
                    && to.bits < 32
                    && to.rank != Rank::BitPrecise
                    && self.class(inner.ty).scalar() == Some(Ty::I32) =>
            {
                self.value(inner)
            }
            _ => self.value(value),
        }
    }

    fn is_in_temp(&self, target: &Expr<'a>) -> bool {
        match target.kind {
            ExprKind::Local(local) => self.lives_in_temp(local).is_some(),
            ExprKind::Global(sym) => self.globals[sym].machine_register.is_some(),
            _ => false,
        }
    }

    /// The value comes first, so that the target's address need not live across a call in it.
    fn assignment(&mut self, target: &Expr<'a>, value: &Expr<'a>, is_used: bool) -> Operand {
        if let ExprKind::Local(local) = target.kind
            && let ExprKind::Call(..) = value.kind
            && self.class(target.ty).scalar().is_none()
            && !self.source.frame.locals[local].is_address_taken
            && !self.source.frame.locals[local].is_captured.get()
            && target.ty.qualifiers.without(Qualifiers::CONST) == Qualifiers::NONE
            && !self.source.frame.calls_setjmp
        {
            let address = self.address_of(target);
            let into = self.operand_of(address);
            return self.call(value, Some(into), true);
        }
        let value = match value.kind {
            // `a = b = c` needs no snapshot, which might not fit on the stack.
            ExprKind::Assign(inner, value) if only_reads(target) => {
                self.assignment(inner, value, true)
            }
            _ => self.stored_value(value, is_used || self.is_in_temp(target)),
        };
        let place = self.place(target);
        if let ExprKind::Local(local) = target.kind {
            self.note_write(local);
        }
        self.point_at(target.pos);
        self.accessing(target, |this| this.store(place, target.ty, value))
    }

    fn update(&mut self, update: &Update<'a>, is_used: bool) -> Operand {
        let (ty, needs_old) = (update.target.ty, is_used && update.gives_old);
        // The operand may call a function that changes the target, so the target is read after it
        // (C17 6.5.16.2p3).
        let operand = self.value(&update.operand);
        self.note_read(&update.target);
        let place = self.place(&update.target);
        self.point_at(update.target.pos);
        if let Place::Memory(address) = place
            && ty.has(Qualifiers::ATOMIC)
        {
            return self.update_atomic(address, update, operand);
        }
        let mut old = self.accessing(&update.target, |this| this.load(place, ty));
        self.update = [old, operand];
        match (place, self.class(ty).scalar()) {
            (Place::Temp(_), Some(holder)) if needs_old => old = self.emit(holder, Op::Copy(old)),
            (_, None) if needs_old => old = self.snapshot(old, ty),
            _ => {}
        }
        self.fresh = None;
        let new = self.stored_value(
            &update.result,
            (is_used && !needs_old) || matches!(place, Place::Temp(_) | Place::Register(_)),
        );
        let new = self.accessing(&update.target, |this| this.store(place, ty, new));
        if needs_old { old } else { new }
    }

    fn primitive(
        &mut self,
        primitive: Primitive,
        operands: &[Expr<'a>],
        whole: &Expr<'a>,
    ) -> Operand {
        match (primitive, operands) {
            (Primitive::CompareExchange, [object, expected, desired]) => {
                let address = self.address_of(object);
                let expected = self.value(expected);
                let desired = self.value(desired);
                return self.compare_exchange(address, object.ty, expected, desired);
            }
            (Primitive::Prefill(byte), [variable]) => self.prefill(variable, byte),
            (Primitive::Arm(number), [function, argument]) => {
                self.arm_cleanup(number, function, argument);
            }
            (Primitive::Declare(_) | Primitive::End, [variable]) => {
                self.mark_lifetime(primitive, variable);
            }
            (Primitive::Disarm(number), _) => self.disarm_cleanup(number),
            _ => return self.primitive_of_values(primitive, operands, whole),
        }
        NOTHING
    }

    fn primitive_of_values(
        &mut self,
        primitive: Primitive,
        operands: &[Expr<'a>],
        whole: &Expr<'a>,
    ) -> Operand {
        let values: Vec<Operand> = operands.iter().map(|operand| self.value(operand)).collect();
        self.point_at(whole.pos);
        match primitive {
            Primitive::Unary(op) => self.unary(op, values[0], self.func.ty(values[0])),
            Primitive::Intrinsic(Intrinsic::Trap) | Primitive::Unreachable => {
                if let Primitive::Intrinsic(trap) = primitive {
                    self.intrinsic(trap, &[]);
                }
                self.end(Exit::Unreachable);
                NOTHING
            }
            Primitive::Intrinsic(intrinsic) => self.intrinsic(intrinsic, &values),
            Primitive::Vector(op) => self.on_vectors(op, operands, &values, whole),
            Primitive::Shuffle => self.shuffle(&values, whole),
            Primitive::Machine(name) => self.machine(name, values, whole.ty),
            Primitive::VaArg => self.va_arg(values[0], whole.ty),
            Primitive::CopyMemory(size) => {
                self.copy(values[0].into(), values[1], size.into());
                values[0]
            }
            Primitive::FillMemory(byte, size) => {
                self.fill(values[0].into(), byte, size.into());
                values[0]
            }
            _ => unreachable!("the operands of the rest are not plain values"),
        }
    }
}

/// Whether evaluating `expr` certainly changes no object.
fn only_reads(expr: &Expr) -> bool {
    use ExprKind::*;
    match expr.kind {
        Int(_) | Local(_) | Global(_) => true,
        Deref(inner) | Member(inner, _) | Load(inner) | AddressOf(inner) | Convert(inner) => {
            only_reads(inner)
        }
        Binary(_, left, right) | Offset(left, right) => only_reads(left) && only_reads(right),
        _ => false,
    }
}
