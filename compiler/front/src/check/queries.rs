//! The expressions that ask about types: `sizeof`, `_Alignof`, `_Generic`, `offsetof` and their GNU
//! kin.

use super::{Checked, Checker};
use crate::ast::{self, BinaryOp, Designator, Generic, Offsetof, Operand, TypeName};
use crate::diagnostics::Warning;
use crate::hir::{Expr, ExprKind};
use crate::source::Pos;
use crate::types::{Length, Type};

impl<'a> Checker<'a, '_> {
    fn unevaluated(&mut self, expr: &ast::Expr<'a>, operator: &str) -> Checked<Expr<'a>> {
        let was_static = std::mem::replace(&mut self.is_in_static_initializer, false);
        let expr = self.dead_if(true, |this| this.expr(expr));
        self.is_in_static_initializer = was_static;
        match expr? {
            expr if expr.is_bit_field() => {
                self.fail(expr.pos, format!("'{operator}' cannot apply to a bit-field"))
            }
            expr => Ok(expr),
        }
    }

    pub(super) fn size_of(&mut self, operand: &Operand<'a>, pos: Pos) -> Checked<Expr<'a>> {
        let (ty, effects) = match operand {
            Operand::Type(name) => self.with_lengths(|this| this.type_name(name))?,
            Operand::Expr(expr) => {
                let expr = self.unevaluated(expr, "sizeof")?;
                if matches!(expr.kind, ExprKind::Local(local) if self.frame.locals[local].was_array)
                {
                    let message = format!(
                        "this parameter is declared as an array, but has the size of {}",
                        self.show(expr.ty)
                    );
                    self.cx.warn(Warning::SizeofArrayArgument, expr.pos, message);
                }
                let effects = if self.types.has_variable_size(expr.ty) {
                    vec![self.value_of(expr)?]
                } else {
                    Vec::new()
                };
                (expr.ty, effects)
            }
        };
        let size = self.size_in_bytes(ty, pos)?;
        Ok(if size.is_constant() { size } else { self.after(&effects, size) })
    }

    /// A `size_t`, computed at run time for a variable-length array.
    pub(super) fn size_in_bytes(&mut self, ty: Type, pos: Pos) -> Checked<Expr<'a>> {
        let (element, count) = match (self.types.size(ty), self.types.array(ty)) {
            (Some(size), _) => return Ok(Expr::int(size.into(), Type::ULONG, pos)),
            _ if ty.is_void() || self.types.is_function(ty) => {
                return Ok(Expr::int(1, Type::ULONG, pos));
            }
            _ if let Some(layout) =
                self.types.record(ty).and_then(|body| body.variable.as_ref()) =>
            {
                return Ok(self.load(self.local(layout.size, pos)));
            }
            (_, Some((element, Length::Fixed(count)))) => {
                (element, Expr::int(count.into(), Type::ULONG, pos))
            }
            // A length that was declared in another function's prototype cannot be known here.
            (_, Some((element, Length::Variable(local))))
                if self.frame.locals.get(local).is_some_and(|it| it.ty == Type::ULONG) =>
            {
                (element, self.load(self.local(local, pos)))
            }
            _ => {
                return self.fail(
                    pos,
                    format!("the size of incomplete type {} is not known", self.show(ty)),
                );
            }
        };
        let element_size = self.size_in_bytes(element, pos)?;
        Ok(self.arithmetic(BinaryOp::Mul, count, element_size))
    }

    pub(super) fn align_of(
        &mut self,
        operand: &Operand<'a>,
        is_gnu: bool,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let (ty, declared) = match operand {
            Operand::Type(name) => (self.with_lengths(|this| this.type_name(name))?.0, None),
            Operand::Expr(expr) => {
                let expr = self.unevaluated(expr, "_Alignof")?;
                let declared = match expr.kind {
                    ExprKind::Local(local) => self.frame.locals[local].align,
                    ExprKind::Global(sym) => self.globals[sym].attributes.align,
                    ExprKind::Member(_, field) => field.name.map(|_| field.align),
                    _ => None,
                };
                let lacks_length = self.types.is_array(expr.ty) && !self.types.is_complete(expr.ty);
                (if lacks_length { self.types.innermost(expr.ty) } else { expr.ty }, declared)
            }
        };
        if !self.types.is_complete(ty) && !ty.is_void() && !self.types.is_function(ty) {
            return self.fail(
                pos,
                format!("the alignment of incomplete type {} is not known", self.show(ty)),
            );
        }
        let align = match operand {
            Operand::Type(_) if !is_gnu => self.types.required_align(ty),
            _ => declared.unwrap_or(self.types.align(ty)),
        };
        Ok(Expr::int(align.into(), Type::ULONG, pos))
    }

    /// What `expr` comes down to once each `_Generic` and `__builtin_choose_expr` around it has
    /// chosen. The operands that are not chosen are checked on the way.
    pub(super) fn selected(&mut self, expr: &ast::Expr<'a>) -> Checked<ast::Expr<'a>> {
        let chosen = match expr.without_parentheses().kind {
            ast::ExprKind::Generic(generic) => self.generic_selection(generic, expr.pos)?,
            ast::ExprKind::Choose(operands) => self.choose(operands)?,
            _ => return Ok(*expr),
        };
        self.selected(&chosen)
    }

    /// C17 6.5.1.1.
    fn generic_selection(&mut self, generic: &Generic<'a>, pos: Pos) -> Checked<ast::Expr<'a>> {
        let selector = match generic.selector {
            Operand::Type(name) => self.type_name(name)?,
            Operand::Expr(expr) => self.dead_if(true, |this| this.value(expr))?.ty.unqualified(),
        };
        let (mut seen, mut chosen, mut default) = (Vec::<(Type, Pos)>::new(), None, None);
        for (index, (name, value)) in generic.associations.iter().enumerate() {
            let Some(name) = name else {
                if default.replace(index).is_some() {
                    return self.fail(value.pos, "this '_Generic' has two 'default' associations");
                }
                continue;
            };
            let ty = self.type_name(name)?;
            let pos = name.specifiers.pos;
            if self.types.size(ty).is_none() || self.types.is_variably_modified(ty) {
                return self.fail(
                    pos,
                    format!(
                        "an association needs a complete object type of fixed size, not {}",
                        self.show(ty)
                    ),
                );
            }
            if let Some(&(_, earlier)) =
                seen.iter().find(|&&(other, _)| self.types.are_compatible(other, ty))
            {
                return self.conflict(
                    pos,
                    format!("this '_Generic' has two associations for {}", self.show(ty)),
                    earlier,
                );
            }
            seen.push((ty, pos));
            if chosen.is_none() && self.types.are_compatible(selector, ty) {
                chosen = Some(index);
            }
        }
        match chosen.or(default) {
            Some(chosen) => {
                let choices: Vec<_> =
                    generic.associations.iter().map(|&(_, value)| value).collect();
                self.one_of(&choices, chosen)
            }
            None => self.fail(
                pos,
                format!("this '_Generic' has no association for {}", self.show(selector)),
            ),
        }
    }

    /// Gives one of `choices`, and checks the others.
    fn one_of(&mut self, choices: &[ast::Expr<'a>], chosen: usize) -> Checked<ast::Expr<'a>> {
        for (index, choice) in choices.iter().enumerate() {
            if index != chosen {
                self.dead_if(true, |this| this.expr(choice))?;
            }
        }
        Ok(choices[chosen])
    }

    fn choose(&mut self, [condition, choices @ ..]: &[ast::Expr<'a>; 3]) -> Checked<ast::Expr<'a>> {
        let (value, _) =
            self.integer_constant(condition, "the condition of '__builtin_choose_expr'")?;
        self.one_of(choices, usize::from(value == 0))
    }

    pub(super) fn types_compatible(
        &mut self,
        left: &TypeName<'a>,
        right: &TypeName<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let ((left, right), _) =
            self.with_lengths(|this| Ok((this.type_name(left)?, this.type_name(right)?)))?;
        Ok(Expr::int(self.types.are_alike(left, right).into(), Type::INT, pos))
    }

    pub(super) fn offset_of(&mut self, offsetof: &Offsetof<'a>, pos: Pos) -> Checked<Expr<'a>> {
        let (mut ty, lengths) = self.with_lengths(|this| this.type_name(offsetof.record))?;
        let mut offset = Expr::int(0, Type::ULONG, pos);
        for designator in offsetof.path {
            let step;
            (ty, step) = match (*designator, self.types.array(ty)) {
                (Designator::Member(name), _) => match self.field(ty, name)? {
                    field if field.bits.is_some() => {
                        return self.fail(name.pos, "'offsetof' cannot apply to a bit-field");
                    }
                    field => {
                        let fixed = Expr::int(field.offset.into(), Type::ULONG, pos);
                        let variable = self.variable_offset(ty, name.symbol, pos);
                        (field.ty, self.arithmetic(BinaryOp::Add, variable, fixed))
                    }
                },
                (Designator::Index(index, None), Some((element, _))) => {
                    let index = self.integer_value(index, "a subscript")?;
                    let size = self.size_in_bytes(element, pos)?;
                    let index = self.convert(index, Type::ULONG);
                    (element, self.arithmetic(BinaryOp::Mul, index, size))
                }
                (Designator::Index(index, _), _) => {
                    return self
                        .fail(index.pos, format!("{} cannot take this subscript", self.show(ty)));
                }
            };
            offset = self.arithmetic(BinaryOp::Add, offset, step);
        }
        Ok(self.after(&lengths, offset))
    }
}
