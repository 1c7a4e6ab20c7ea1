//! Expressions (C17 6.5): the dispatch, names, and the operators that designate objects.

use super::{Checked, Checker, Meaning};
use crate::ast::{self, BinaryOp, Name, UnaryOp};
use crate::builtins::library::header_for;
use crate::diagnostics::{Warning, closest_name};
use crate::hir::{Expr, ExprKind};
use crate::parse::Failed;
use crate::source::Pos;
use crate::types::{Field, Kind, Type};

/// An unknown type name may be a slip for one of these.
const MISTYPED_KEYWORDS: [&str; 10] =
    ["char", "short", "int", "long", "float", "double", "void", "unsigned", "struct", "return"];

impl<'a> Checker<'a, '_> {
    /// The result may designate an object; [`Self::value`] reads it.
    pub(super) fn expr(&mut self, expr: &ast::Expr<'a>) -> Checked<Expr<'a>> {
        use ast::ExprKind::*;
        let pos = expr.pos;
        match expr.kind {
            Name(symbol) => self.name(ast::Name { symbol, pos }),
            Number(text) => self.number(text, pos),
            Character(text) => Ok(self.character(text, pos)),
            String(tokens) => Ok(self.string(tokens)),
            Embedded(_) => self.fail(pos, "these bytes need an array to initialize"),
            Parenthesized(inner) => self.expr(inner),
            Unary(op, operand) => self.unary(op, operand, pos),
            Binary(..) => self.chain(expr),
            Assign(op, target, value) => self.assignment(op, target, value, pos),
            Conditional(conditional) => self.conditional(conditional, pos),
            Cast(name, operand) => self.cast(name, operand, pos),
            Call(call) => self.call(call, pos),
            Index(base, index) => self.subscript(base, index, pos),
            Member { base, name, is_arrow } => self.member_access(base, name, is_arrow, pos),
            Sizeof(operand) => self.size_of(&operand, pos),
            Alignof(operand, is_gnu) => self.align_of(&operand, is_gnu, pos),
            CompoundLiteral(name, list) => self.compound_literal(name, list, pos),
            Generic(_) | Choose(_) => {
                let chosen = self.selected(expr)?;
                self.expr(&chosen)
            }
            Statements(block) => self.statement_expression(block, pos),
            LabelAddress(name) => self.label_address(name),
            VaArg(list, name) => self.va_arg(list, name, pos),
            ConvertVector(value, name) => self.convert_vector(value, name, pos),
            Offsetof(offsetof) => self.offset_of(offsetof, pos),
            TypesCompatible(left, right) => self.types_compatible(left, right, pos),
        }
    }

    pub(super) fn value(&mut self, expr: &ast::Expr<'a>) -> Checked<Expr<'a>> {
        let expr = self.expr(expr)?;
        self.value_of(expr)
    }

    /// Reads an object, and lets an array or a function decay (C17 6.3.2.1).
    pub(super) fn value_of(&mut self, expr: Expr<'a>) -> Checked<Expr<'a>> {
        if !expr.is_designator() {
            return Ok(expr);
        }
        if let Some((element, _)) = self.types.array(expr.ty) {
            return self.checked_address(expr, element);
        }
        match self.types.kind(expr.ty) {
            Kind::Function(_) => self.checked_address(expr, expr.ty),
            Kind::Void => {
                self.checked_address(expr, expr.ty).map(|address| self.convert(address, Type::VOID))
            }
            _ if !self.types.is_complete(expr.ty) => self.fail(
                expr.pos,
                format!("cannot use a value of incomplete type {}", self.show(expr.ty)),
            ),
            _ if matches!(expr.root().kind, ExprKind::Global(sym) if self.globals[sym].is_constexpr) =>
            {
                let load = self.load(expr);
                Ok(self
                    .evaluate(&load, true)
                    .and_then(|value| value.to_expr(load.ty, load.pos))
                    .unwrap_or(load))
            }
            _ => Ok(self.load(expr)),
        }
    }

    pub(super) fn integer_value(&mut self, expr: &ast::Expr<'a>, what: &str) -> Checked<Expr<'a>> {
        let value = self.value(expr)?;
        if !self.types.is_integer(value.ty) {
            return self
                .fail(expr.pos, format!("{what} must be an integer, not {}", self.show(value.ty)));
        }
        Ok(value)
    }

    pub(super) fn name(&mut self, name: Name) -> Checked<Expr<'a>> {
        let Some(binding) = self.scope.names.get(name.symbol) else {
            return self.predefined_name(name);
        };
        match binding.meaning {
            Meaning::Local(local) => {
                self.frame.locals[local].mentions += 1;
                self.cx.reporter.remember(name.pos);
                Ok(self.local(local, name.pos))
            }
            Meaning::Global(sym) => {
                if self.function.is_none_or(|function| function.sym != sym) {
                    self.globals.mark_referenced(sym);
                }
                self.note_mention(sym, name.pos);
                if self.globals[sym].attributes.is_unavailable {
                    return self
                        .fail(name.pos, format!("{} is unavailable", self.quote(name.symbol)));
                }
                if self.globals[sym].attributes.is_deprecated {
                    let message = format!("{} is deprecated", self.quote(name.symbol));
                    self.cx
                        .warn(Warning::Deprecated, name.pos, message)
                        .note(binding.pos, "it is declared here");
                }
                Ok(Expr::new(ExprKind::Global(sym), self.globals[sym].ty, name.pos))
            }
            Meaning::Enumerator(value, ty) => Ok(Expr::int(
                self.types.integer(ty).map_or(0, |integer| integer.wrap(value)),
                ty,
                name.pos,
            )),
            Meaning::Typedef(_) => {
                self.fail(name.pos, format!("{} is a type, not a value", self.quote(name.symbol)))
            }
            Meaning::Unknown => Err(Failed),
        }
    }

    fn predefined_name(&mut self, name: Name) -> Checked<Expr<'a>> {
        if matches!(
            self.cx.names.bytes(name.symbol),
            b"__func__" | b"__FUNCTION__" | b"__PRETTY_FUNCTION__"
        ) {
            let function = self.function.map(|function| self.globals[function.sym].name);
            let text =
                function.map_or(Vec::new(), |function| self.cx.names.bytes(function).to_vec());
            let literal = self.string_literal(text, Type::CHAR, name.pos);
            return Ok(Expr { ty: literal.ty.with(ast::Qualifiers::CONST), ..literal });
        }
        match self.builtin_as_function(name) {
            Some(function) => Ok(function),
            None => self.undeclared(name, false),
        }
    }

    #[cold]
    pub(super) fn undeclared<T>(&mut self, name: Name, is_type: bool) -> Checked<T> {
        if self.scope.excused_names.insert(name.symbol) && !self.cx.reporter.is_stopped() {
            let text = self.cx.text(name.symbol);
            let message = if is_type {
                format!("unknown type name '{text}'")
            } else {
                format!("'{text}' is not declared")
            };
            let help = if let Some(tag) = self.scope.tags.get(name.symbol) {
                Some(format!("write '{} {text}'", self.types.tags[tag].kind.keyword()))
            } else if self.cx.function_macros.contains(&name.symbol) {
                Some(format!("it is a macro, and needs its arguments: write '{text}(...)'"))
            } else {
                self.hint_for(name, is_type)
            };
            self.cx.error(name.pos, message).help(help);
        }
        Err(Failed)
    }

    /// The header that declares `name`, or the declared name that it may be a slip for.
    pub(super) fn hint_for(&self, name: Name, is_type: bool) -> Option<String> {
        let text = self.cx.names.text(name.symbol);
        if let Some(header) = header_for(&text) {
            return Some(format!("add '#include <{header}>'"));
        }
        let mut candidates = Vec::new();
        for (name, binding) in self.scope.names.visible() {
            if matches!(binding.meaning, Meaning::Typedef(_)) == is_type {
                candidates.push(self.cx.names.text(name));
            }
        }
        if is_type {
            candidates.extend(MISTYPED_KEYWORDS.map(Into::into));
        }
        closest_name(&text, candidates.into_iter())
    }

    fn unary(&mut self, op: UnaryOp, operand: &ast::Expr<'a>, pos: Pos) -> Checked<Expr<'a>> {
        let was_addressing = self.is_addressing;
        self.is_addressing |= op == UnaryOp::AddressOf;
        let operand = self.expr(operand);
        self.is_addressing = was_addressing;
        let operand = operand?;
        let result = match op {
            UnaryOp::AddressOf => self.address_of(Expr { pos, ..operand }),
            UnaryOp::PreIncrement
            | UnaryOp::PreDecrement
            | UnaryOp::PostIncrement
            | UnaryOp::PostDecrement => self.increment(op, operand, pos),
            UnaryOp::Real | UnaryOp::Imag => self.complex_part(operand, op == UnaryOp::Imag),
            UnaryOp::Deref => {
                let pointer = self.value_of(operand)?;
                self.dereference(pointer, pos)
            }
            UnaryOp::Not => {
                let value = self.value_of(operand)?;
                let test = self.tested(value)?;
                Ok(self.not(test))
            }
            UnaryOp::Plus | UnaryOp::Minus | UnaryOp::Complement => {
                let value = self.value_of(operand)?;
                self.unary_arithmetic(op, value, pos)
            }
        };
        Ok(Expr { pos, ..result? })
    }

    pub(super) fn address_of(&mut self, object: Expr<'a>) -> Checked<Expr<'a>> {
        if !object.is_lvalue() {
            return self.fail(object.pos, "'&' needs an lvalue, and this is only a value");
        }
        if object.is_bit_field() {
            return self.fail(object.pos, "cannot take the address of a bit-field");
        }
        self.checked_address(object, object.ty)
    }

    /// Like [`Self::address_as`], for an address that the program gets to see.
    fn checked_address(&mut self, object: Expr<'a>, pointee: Type) -> Checked<Expr<'a>> {
        if let ExprKind::Local(local) | ExprKind::Initialize(local, _) = object.root().kind
            && self.frame.locals[local].is_register
            && let Some(name) = self.frame.locals[local].name
        {
            let name = self.quote(name);
            return self.fail(
                object.pos,
                format!("cannot take the address of {name}, which is 'register'"),
            );
        }
        if let ExprKind::Global(sym) = object.kind
            && self.globals[sym].machine_register.is_some()
        {
            return self.fail(object.pos, "cannot take the address of a global register variable");
        }
        Ok(self.address_as(object, pointee))
    }

    /// The address of `object`, as a pointer to `pointee`.
    pub(super) fn address_as(&mut self, object: Expr<'a>, pointee: Type) -> Expr<'a> {
        let ty = self.types.pointer_to(pointee);
        let address = Expr::new(ExprKind::AddressOf(self.alloc(object)), ty, object.pos);
        match object.root().kind {
            ExprKind::Local(local) | ExprKind::Initialize(local, _) => {
                self.frame.locals[local].is_address_taken = true;
                address
            }
            // This is how older code spells `offsetof`.
            ExprKind::Deref(pointer) if pointer.is_constant() => self.folded(address),
            // Checked mode must see that a row decays.
            ExprKind::Deref(_)
                if self.cx.options.code.marks_checks && self.types.is_array(object.ty) =>
            {
                address
            }
            ExprKind::Deref(&pointer) if matches!(object.kind, ExprKind::Deref(_)) => {
                self.convert(pointer, ty)
            }
            _ => address,
        }
    }

    pub(super) fn dereference(&mut self, pointer: Expr<'a>, pos: Pos) -> Checked<Expr<'a>> {
        match self.types.pointee(pointer.ty) {
            Some(pointee) => Ok(Expr::new(ExprKind::Deref(self.alloc(pointer)), pointee, pos)),
            None => self.fail(pos, format!("'*' needs a pointer, not {}", self.show(pointer.ty))),
        }
    }

    fn subscript(
        &mut self,
        base: &ast::Expr<'a>,
        index: &ast::Expr<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let array = self.expr(base)?;
        let base = self.subscripted(array)?;
        let index = self.value(index)?;
        self.warn_of_bounds(&array, &index, pos);
        let (pointer, index) = if self.types.is_pointer(index.ty) && self.types.is_integer(base.ty)
        {
            (index, base)
        } else {
            (base, index)
        };
        if self.types.pointee(pointer.ty).is_none_or(|element| self.types.is_function(element)) {
            return self.fail(
                pos,
                format!(
                    "only an array or a pointer can be subscripted, not {}",
                    self.show(pointer.ty)
                ),
            );
        }
        if !self.types.is_integer(index.ty) {
            return self.fail(
                index.pos,
                format!("a subscript must be an integer, not {}", self.show(index.ty)),
            );
        }
        let element = self.pointer_arithmetic(BinaryOp::Add, pointer, index, pos)?;
        self.dereference(element, pos)
    }

    /// The value of the operand before a `[`. An array or a vector decays there even if it is
    /// `register`.
    fn subscripted(&mut self, base: Expr<'a>) -> Checked<Expr<'a>> {
        let element = match (self.types.array(base.ty), self.types.vector(base.ty)) {
            (Some((element, _)), _) => element,
            (_, Some((lane, _))) => lane.with(base.ty.qualifiers),
            _ => return self.value_of(base),
        };
        Ok(self.address_as(base, element))
    }

    fn member_access(
        &mut self,
        base: &ast::Expr<'a>,
        name: Name,
        is_arrow: bool,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let mut base = self.expr(base)?;
        if is_arrow {
            base = self.value_of(base)?;
        }
        let is_record_pointer =
            self.types.pointee(base.ty).is_some_and(|pointee| self.types.is_record(pointee));
        let suits = if is_arrow { is_record_pointer } else { self.types.is_record(base.ty) };
        if !suits {
            let (written, wanted, other) =
                if is_arrow { ("->", "a pointer to ", ".") } else { (".", "", "->") };
            let help = (is_record_pointer || self.types.is_record(base.ty))
                .then(|| format!("did you mean '{other}'?"));
            self.cx
                .error(
                    pos,
                    format!(
                        "'{written}' needs {wanted}a struct or union, not {}",
                        self.show(base.ty)
                    ),
                )
                .help(help);
            return Err(Failed);
        }
        if is_arrow {
            base = self.dereference(base, pos)?;
        }
        let field = self.field(base.ty, name)?;
        if self.types.is_variable_record(base.ty) {
            base = self.moved_for_member(base, name.symbol);
        }
        Ok(Expr { pos, ..self.part(base, field) })
    }

    pub(super) fn part(&self, whole: Expr<'a>, field: Field) -> Expr<'a> {
        Expr::new(ExprKind::Member(self.alloc(whole), self.alloc(field)), field.ty, whole.pos)
    }

    /// The member `name` of a struct or union.
    pub(super) fn field(&mut self, record: Type, name: Name) -> Checked<Field> {
        if let Some(field) = self.types.member(record, name.symbol) {
            return Ok(field);
        }
        let (ty, member) = (self.show(record.unqualified()), self.cx.text(name.symbol));
        let Some(body) = self.types.record(record) else {
            let what = if self.types.is_record(record) {
                "is incomplete"
            } else {
                "is not a struct or union"
            };
            return self.fail(name.pos, format!("{ty} {what}, so it has no member '{member}'"));
        };
        if !self.scope.excused_names.contains(&name.symbol) && !self.cx.reporter.is_stopped() {
            let mut candidates: Vec<_> =
                body.by_name.keys().map(|&name| self.cx.names.text(name)).collect();
            candidates.sort();
            let help = closest_name(&member, candidates.into_iter());
            self.cx.error(name.pos, format!("{ty} has no member '{member}'")).help(help);
        }
        Err(Failed)
    }
}
