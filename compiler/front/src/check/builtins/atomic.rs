//! The `__atomic_` and `__sync_` builtins, as operations on the object seen through an `_Atomic`
//! type. Every memory order is taken as sequentially consistent.

use svc_ir::Intrinsic;

use super::Use;
use crate::ast::{BinaryOp, UnaryOp};
use crate::builtins::atomic::{modification, operation};
use crate::check::call::wrong_count;
use crate::check::convert::Purpose;
use crate::check::{Checked, Checker};
use crate::hir::{Expr, ExprKind, Primitive};
use crate::types::{Qualifiers, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn atomic_builtin(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let (name, pos) = (operation(call.name).expect("the name is of this family"), call.pos);
        let (result, used) = match name {
            "thread_fence" | "signal_fence" | "synchronize" => {
                (self.intrinsic(Intrinsic::Fence, &[], Type::VOID, pos), 0)
            }
            "always_lock_free" | "is_lock_free" => return self.lock_freedom(name, call),
            _ => {
                let [pointer] = self.at_least(call)?;
                let ty =
                    if matches!(name, "test_and_set" | "clear") { Some(Type::UCHAR) } else { None };
                let object = self.atomic_object(pointer, ty, !name.starts_with("load"))?;
                self.atomic_operation(name, object, call)?
            }
        };
        let orders = if name.starts_with("compare_exchange") { 3 } else { 1 };
        if call.name.starts_with("__atomic_") && call.arguments.len() != used + orders {
            return self.fail(
                pos,
                wrong_count("this builtin", used + orders, false, call.arguments.len()),
            );
        }
        Ok(self.ignoring(&call.arguments[used..], result))
    }

    /// Of the sizes that no instruction handles, only libatomic knows which it keeps lock-free.
    fn lock_freedom(&mut self, name: &str, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let pos = call.pos;
        let any_pointer = self.types.any_pointer();
        let [size, object] = self.typed(call, [Type::ULONG, any_pointer])?;
        if name == "always_lock_free" {
            self.constant_argument(&size)?;
        }
        let is_handled = self.with_shared([size], |this, [size]| {
            let mut test = Expr::int(0, Type::INT, pos);
            for bytes in [1, 2, 4, 8] {
                let is_equal = this.compare(BinaryOp::Eq, size, Expr::int(bytes, Type::ULONG, pos));
                test = this.logical(BinaryOp::LogicalOr, test, is_equal);
            }
            test
        });
        let has_library = name == "is_lock_free" && self.cx.options.arch.is_native();
        if has_library && is_handled.as_int() != Some(1) {
            return Ok(self.routine_call(
                "__atomic_is_lock_free",
                Type::BOOL,
                &[size, object],
                pos,
            ));
        }
        Ok(self.convert(is_handled, Type::BOOL))
    }

    /// Also gives the number of arguments that come before the memory orders.
    fn atomic_operation(
        &mut self,
        name: &str,
        object: Expr<'a>,
        call: &Use<'a, '_>,
    ) -> Checked<(Expr<'a>, usize)> {
        let (ty, pos) = (object.ty.unqualified(), call.pos);
        Ok(match name {
            "load_n" => (self.load(object), 1),
            "load" => {
                let target = self.pointed_to(call, 1, ty)?;
                (self.void_store(target, self.load(object)), 2)
            }
            "store_n" => {
                let value = self.operand(call, 1, ty)?;
                (self.void_store(object, value), 2)
            }
            "store" => {
                let source = self.pointed_to(call, 1, ty)?;
                (self.void_store(object, self.load(source)), 2)
            }
            "clear" | "lock_release" => {
                let zero =
                    self.convert_for(Purpose::Assignment, Expr::int(0, Type::INT, pos), ty)?;
                (self.void_store(object, zero), 1)
            }
            "test_and_set" => {
                let old = self.exchange(object, Expr::int(1, ty, pos))?;
                (self.convert(old, Type::BOOL), 1)
            }
            "exchange_n" | "lock_test_and_set" => {
                let value = self.operand(call, 1, ty)?;
                (self.exchange(object, value)?, 2)
            }
            "exchange" => {
                let source = self.pointed_to(call, 1, ty)?;
                let target = self.pointed_to(call, 2, ty)?;
                let old = self.exchange(object, self.load(source))?;
                (self.void_store(target, old), 3)
            }
            "compare_exchange" | "compare_exchange_n" => {
                let expected = self.pointed_to(call, 1, ty)?;
                let desired = if name.ends_with("_n") {
                    self.operand(call, 2, ty)?
                } else {
                    let source = self.pointed_to(call, 2, ty)?;
                    self.load(source)
                };
                (self.compare_exchange(object, expected, desired)?, 3)
            }
            "bool_compare_and_swap" | "val_compare_and_swap" => {
                let old = self.operand(call, 1, ty)?;
                let desired = self.operand(call, 2, ty)?;
                let mut effects = Vec::new();
                let expected = self.hold(old, &mut effects);
                let mut result = self.compare_exchange(object, expected, desired)?;
                if name.starts_with("val") {
                    effects.push(result);
                    result = self.load(expected);
                }
                (self.after(&effects, result), 3)
            }
            _ => (self.modify(name, object, call)?, 2),
        })
    }

    /// An assignment that gives no value.
    fn void_store(&mut self, target: Expr<'a>, value: Expr<'a>) -> Expr<'a> {
        self.convert(self.store(target, value), Type::VOID)
    }

    /// What `pointer` points to, as an atomic object of its own type or of `ty`.
    fn atomic_object(
        &mut self,
        pointer: Expr<'a>,
        ty: Option<Type>,
        is_written: bool,
    ) -> Checked<Expr<'a>> {
        let pointee = self
            .types
            .pointee(pointer.ty)
            .filter(|pointee| !(is_written && pointee.has(Qualifiers::CONST)));
        let is_usable = |&ty: &Type| {
            self.types.size(ty).is_some_and(|size| size > 0) && !self.types.is_array(ty)
        };
        let Some(ty) = pointee.map(|pointee| ty.unwrap_or(pointee)).filter(is_usable) else {
            return self.fail(
                pointer.pos,
                format!("this atomic operation cannot apply to {}", self.show(pointer.ty)),
            );
        };
        Ok(Expr::new(
            ExprKind::Deref(self.alloc(pointer)),
            ty.unqualified().with(Qualifiers::ATOMIC),
            pointer.pos,
        ))
    }

    fn nth_argument(&mut self, call: &Use<'a, '_>, index: usize) -> Checked<Expr<'a>> {
        match call.arguments.get(index) {
            Some(&argument) => Ok(argument),
            None => self.fail(call.pos, "too few arguments for this builtin"),
        }
    }

    /// An argument as a value of type `ty`. Integers and pointers mix without a warning.
    fn operand(&mut self, call: &Use<'a, '_>, index: usize, ty: Type) -> Checked<Expr<'a>> {
        let value = self.nth_argument(call, index)?;
        match self.types.integer_or_address(value.ty).and(self.types.integer_or_address(ty)) {
            Some(_) => Ok(self.convert(value, ty)),
            None => self.convert_for(Purpose::Argument(index), value, ty),
        }
    }

    /// The object of type `ty` that an argument points to.
    fn pointed_to(&mut self, call: &Use<'a, '_>, index: usize, ty: Type) -> Checked<Expr<'a>> {
        let pointer = self.nth_argument(call, index)?;
        if self
            .types
            .pointee(pointer.ty)
            .is_none_or(|it| !it.is_void() && self.types.size(it) != self.types.size(ty))
        {
            return self.fail(pointer.pos, format!("this must point to {}", self.show(ty)));
        }
        Ok(Expr::new(ExprKind::Deref(self.alloc(pointer)), ty, pointer.pos))
    }

    fn exchange(&mut self, object: Expr<'a>, value: Expr<'a>) -> Checked<Expr<'a>> {
        let atomic = self.types.integer_or_address(object.ty).map(|_| Intrinsic::AtomicSwap);
        self.update(object, value, atomic, true, |_, _, value| Ok(value))
    }

    fn compare_exchange(
        &mut self,
        object: Expr<'a>,
        expected: Expr<'a>,
        desired: Expr<'a>,
    ) -> Checked<Expr<'a>> {
        let operands = [object, self.address_of(expected)?, desired];
        Ok(self.primitive(Primitive::CompareExchange, &operands, Type::BOOL, object.pos))
    }

    /// As in gcc, a pointer moves by bytes, and signed integers wrap.
    fn modify(&mut self, name: &str, object: Expr<'a>, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let (op, gives_old) = modification(name).expect("the other operations are handled");
        let Some(integer) =
            self.types.integer_or_address(object.ty).filter(|_| !object.ty.is(Type::BOOL))
        else {
            return self.fail(
                object.pos,
                format!(
                    "this atomic operation cannot apply to {}",
                    self.show(object.ty.unqualified())
                ),
            );
        };
        let unsigned = self.types.integer_of_width(integer.bits, false);
        let target = Expr { ty: unsigned.with(Qualifiers::ATOMIC), ..object };
        let operand = self.operand(call, 1, unsigned)?;
        let operators = [
            ("add", BinaryOp::Add),
            ("sub", BinaryOp::Sub),
            ("and", BinaryOp::And),
            ("or", BinaryOp::Or),
            ("xor", BinaryOp::Xor),
        ];
        let result = match operators.into_iter().find(|&(word, _)| word == op) {
            Some((_, op)) => self.compound_assignment(op, target, operand, gives_old)?,
            None => self.update(
                target,
                operand,
                Some(Intrinsic::AtomicNand),
                gives_old,
                |this, old, operand| {
                    let both = this.real_binary(BinaryOp::And, old, operand);
                    Ok(this.real_unary(UnaryOp::Complement, both))
                },
            )?,
        };
        Ok(self.convert(result, object.ty))
    }
}
