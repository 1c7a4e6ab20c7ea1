//! What `_FORTIFY_SOURCE` is made of: the questions that may wait for the optimizer, and the
//! library's functions that check a size.

use svc_ir::{Inlining, Intrinsic, Sym};

use super::Use;
use crate::ast::{BinaryOp, Name};
use crate::check::{Checked, Checker};
use crate::code_options::Aim;
use crate::hir::{Expr, ExprKind, Primitive};
use crate::types::Type;

/// The bits of an object-size question's kind.
const OF_MEMBER: i128 = 1;
const WANTS_LEAST: i128 = 2;
const MAY_VARY: i128 = 4;

impl<'a> Checker<'a, '_> {
    /// Whether the optimizer will see the expression being checked.
    fn can_wait(&self) -> bool {
        let is_optimized =
            self.function.is_some_and(|it| !self.globals[it.sym].attributes.is_optnone);
        is_optimized
            && self.cx.options.code.aim != Aim::Nothing
            && !self.needs_constants()
            && !self.wants_constant
    }

    /// Whether computing a value can neither have an effect nor fail, as if it were not computed.
    fn is_idle(&self, value: &Expr<'a>) -> bool {
        use ExprKind::*;
        match value.kind {
            Int(_) | Local(_) | Global(_) => true,
            Load(object) => {
                object.ty.is_plainly_accessed()
                    && matches!(object.root().kind, Local(_) | Global(_))
            }
            // A VM object may be linked without the optimizer, which is what removes the division.
            Binary(BinaryOp::Div | BinaryOp::Rem, ..) if !self.cx.options.arch.is_native() => false,
            AddressOf(inner)
            | Deref(inner)
            | Member(inner, _)
            | Convert(inner)
            | Negate(inner)
            | Complement(inner)
            | Not(inner)
            | Expect(inner, _) => self.is_idle(inner),
            Binary(_, left, right)
            | Offset(left, right)
            | Compare(_, left, right)
            | Logical(_, left, right) => self.is_idle(left) && self.is_idle(right),
            Conditional(parts) => parts.iter().all(|part| self.is_idle(part)),
            ExprKind::Primitive(self::Primitive::Intrinsic(it), _) => {
                matches!(it, Intrinsic::ObjectSize | Intrinsic::IsConstant | Intrinsic::Member)
            }
            _ => false,
        }
    }

    /// `__builtin_constant_p`.
    pub(super) fn constancy(&mut self, value: Expr<'a>) -> Expr<'a> {
        let is_constant = value.is_constant() || self.literal_bytes(&value).is_some();
        let is_word = self.types.integer(value.ty).is_some_and(|integer| integer.bits <= 64);
        if is_constant || !is_word || !self.can_wait() || !self.is_idle(&value) {
            return Expr::int(is_constant.into(), Type::INT, value.pos);
        }
        let value = self.convert(value, Type::LONG);
        self.intrinsic(Intrinsic::IsConstant, &[value], Type::INT, value.pos)
    }

    pub(super) fn object_size_builtin(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let any = self.types.any_pointer();
        let [pointer, kind] = self.typed(call, [any, Type::INT])?;
        let mut kind = self.constant_argument(&kind)?;
        let pos = call.pos;
        if !(0..4).contains(&kind) {
            return self.fail(pos, "the kind of an object's size is from 0 to 3");
        }
        if let Some(left) = self.bytes_left(&pointer, kind & OF_MEMBER != 0) {
            return Ok(Expr::int(left.max(0), Type::ULONG, pos));
        }
        if !self.can_wait() || !self.is_idle(&pointer) {
            return Ok(Expr::int(
                if kind & WANTS_LEAST == 0 { u64::MAX.into() } else { 0 },
                Type::ULONG,
                pos,
            ));
        }
        if call.name == "dynamic_object_size" {
            kind |= MAY_VARY;
        }
        let operands = [self.with_member_marked(pointer), Expr::int(kind, Type::LONG, pos)];
        self.cx.asks_for_sizes = true;
        Ok(self.intrinsic(Intrinsic::ObjectSize, &operands, Type::ULONG, pos))
    }

    /// How much of its object a pointer has before it, where the expression itself shows that.
    fn bytes_left(&self, pointer: &Expr<'a>, of_member: bool) -> Option<i128> {
        match pointer.kind {
            ExprKind::Convert(inner) if self.types.is_pointer(inner.ty) => {
                self.bytes_left(inner, of_member)
            }
            ExprKind::Offset(base, bytes) => {
                Some(self.bytes_left(base, of_member)? - bytes.as_int().filter(|&it| it >= 0)?)
            }
            ExprKind::AddressOf(object) => self.bytes_from(object, of_member),
            _ => None,
        }
    }

    fn bytes_from(&self, object: &Expr<'a>, of_member: bool) -> Option<i128> {
        let size = self.types.size(object.ty).map(i128::from);
        match object.kind {
            ExprKind::Local(_) => size,
            ExprKind::Global(sym) => self.globals[sym]
                .data()
                .map(|data| data.size.into())
                .or(size.filter(|&size| size > 0)),
            ExprKind::Member(..)
                if of_member
                    && !self.may_be_longer(object)
                    && size.is_some_and(|size| size > 0) =>
            {
                size
            }
            ExprKind::Member(whole, field) => {
                Some(self.bytes_from(whole, false)? - i128::from(field.offset))
            }
            ExprKind::Deref(pointer) => self.bytes_left(pointer, of_member),
            _ => None,
        }
    }

    /// Whether `callee` is like glibc's wrappers, which ask how large their arguments' objects are.
    pub(in crate::check) fn may_measure_members(&self, callee: Sym) -> bool {
        let global = &self.globals[callee];
        global.attributes.inlining == Some(Inlining::Always)
            && global.is_inline_only()
            && self.can_wait()
    }

    /// Tells the optimizer, which knows no types, if a pointer is into an array that is a member.
    pub(in crate::check) fn with_member_marked(&self, pointer: Expr<'a>) -> Expr<'a> {
        let kind = match pointer.kind {
            ExprKind::Convert(&inner) if self.types.is_pointer(inner.ty) => {
                ExprKind::Convert(self.alloc(self.with_member_marked(inner)))
            }
            ExprKind::Offset(&base, bytes) => {
                ExprKind::Offset(self.alloc(self.with_member_marked(base)), bytes)
            }
            ExprKind::AddressOf(member @ Expr { kind: ExprKind::Member(..), .. })
                if self.types.is_array(member.ty)
                    && !self.may_be_longer(member)
                    && let Some(size @ 1..) = self.types.size(member.ty) =>
            {
                let operands = [pointer, Expr::int(size.into(), Type::LONG, pointer.pos)];
                return self.intrinsic(Intrinsic::Member, &operands, pointer.ty, pointer.pos);
            }
            kind => kind,
        };
        Expr { kind, ..pointer }
    }

    /// `__builtin___memcpy_chk` is `memcpy` wherever the check would be known to pass.
    pub(super) fn fortified_call(&mut self, call: &Use<'a, '_>, name: Name) -> Checked<Expr<'a>> {
        let plain = call.name.trim_start_matches('_').trim_end_matches("_chk");
        let checked = self.library_call(name, call.arguments.clone())?;
        let ExprKind::Call(callee, arguments) = checked.kind else { return Ok(checked) };
        // glibc's checking `printf`s also refuse a `%n` in a writable format.
        if plain.ends_with("printf") {
            return Ok(checked);
        }
        let mut effects = Vec::new();
        let mut values = Vec::new();
        for &argument in arguments {
            if argument.is_constant() {
                values.push(argument);
            } else {
                let holder = self.hold(argument, &mut effects);
                values.push(self.load(holder));
            }
        }
        let [rest @ .., room] = &values[..] else { return Ok(checked) };
        let unknown = Expr::int(u64::MAX.into(), Type::ULONG, call.pos);
        let mut is_safe = self.compare(BinaryOp::Eq, *room, unknown);
        if let [_, _, length] = rest
            && plain != "strncat"
        {
            is_safe = self.logical(
                BinaryOp::LogicalOr,
                is_safe,
                self.compare(BinaryOp::LessEq, *length, *room),
            );
        }
        let symbol = self.cx.names.intern(format!("__builtin_{plain}").as_bytes());
        let unchecked = self.library_call(Name { symbol, ..name }, rest.to_vec())?;
        let checked = Expr { kind: ExprKind::Call(callee, self.slice(&values)), ..checked };
        Ok(self.after(&effects, self.select(self.expect(is_safe, true), unchecked, checked)))
    }
}
