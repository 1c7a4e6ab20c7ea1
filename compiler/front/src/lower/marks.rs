//! The marks that tell checked mode what plain quadruples no longer say: columns, lifetimes, the
//! bounds of members and rows, and the C types of some operations.

use svc_check::protocol::Class as ArgumentClass;
use svc_ir::{BinOp, Intrinsic, Operand, Ty, UnOp};

use super::place::{Address, Place};
use super::{Class, Lowerer};
use crate::ast::BinaryOp;
use crate::hir::{Expr, ExprKind, Primitive, Stmt, StmtKind};
use crate::names::Symbol;
use crate::source::Pos;
use crate::types::{Integer, Kind, Length, Type};

impl<'a> Lowerer<'a, '_> {
    pub(super) fn is_checked(&self) -> bool {
        self.cx.options.code.marks_checks
    }

    /// Makes `pos` the place of any fault in the next operation.
    pub(super) fn point_at(&mut self, pos: Pos) {
        if self.is_checked()
            && let Some(line) = self.cx.sources.line_bounds(pos)
        {
            self.move_to(pos);
            let column = self.cx.sources.use_site(pos).0.saturating_sub(line.start) + 1;
            self.intrinsic(Intrinsic::CheckAt, &[Operand::I64(column.into())]);
        }
    }

    /// A debugger steps by lines, so only the first statement of each is marked.
    pub(super) fn mark_statement(&mut self) {
        let is_new_line = self.marked_line.is_none_or(|marked| marked.line != self.loc.line);
        if self.cx.options.code.marks_statements && is_new_line {
            self.marked_line = Some(self.loc);
            self.intrinsic(Intrinsic::CheckStatement, &[]);
        }
    }

    /// Marks a statement, unless it does nothing that the source shows.
    pub(super) fn mark_start_of(&mut self, statement: &Stmt<'a>) {
        match statement.kind {
            StmtKind::Label(_) => self.marked_line = None,
            StmtKind::Enter(_) | StmtKind::Loop(_) | StmtKind::If(..) => {}
            StmtKind::Expr(Expr {
                kind: ExprKind::Primitive(Primitive::Declare(_) | Primitive::End, _),
                ..
            }) => {}
            _ => self.mark_statement(),
        }
    }

    /// Comes before a return that has no value.
    pub(super) fn mark_missing_result(&mut self) {
        let is_main = self.globals[self.source.sym].name == Symbol::MAIN;
        if self.is_checked() && !self.source.result.is_void() && !is_main {
            self.point_at(self.pos);
            self.intrinsic(Intrinsic::CheckNoResult, &[]);
        }
    }

    pub(super) fn mark_lifetime(&mut self, primitive: Primitive, variable: &Expr<'a>) {
        let ExprKind::Local(local) = variable.kind else { return };
        let ((Some(slot), _) | (_, Place::Memory(Address { base: Operand::Slot(slot, 0), .. }))) =
            (self.describer.pointers.get(&local).copied(), self.home(local))
        else {
            return;
        };
        let data = &self.source.frame.locals[local];
        if let Primitive::Declare(is_set) = primitive {
            self.intrinsic(Intrinsic::CheckDeclare, &[slot.into(), Operand::I64(is_set.into())]);
        } else if data.is_address_taken && !data.is_captured.get() {
            // Nested functions keep the address of a captured one for the whole call.
            self.intrinsic(Intrinsic::CheckEnd, &[slot.into()]);
        }
    }

    /// The address that `pointer` takes of `object`. A member or a row that decays gets its bounds.
    pub(super) fn bounded_address(&mut self, pointer: &Expr<'a>, object: &Expr<'a>) -> Address {
        let address = self.address_of(object);
        let decays = self.types.pointee(pointer.ty).is_some_and(|pointee| !pointee.is(object.ty));
        if !self.is_checked() || !decays || !self.has_own_bounds(object) {
            return address;
        }
        let Some(size) = self.array_size(object.ty) else { return address };
        let address = self.operand_of(address);
        self.intrinsic(Intrinsic::CheckArray, &[address, size]).into()
    }

    fn has_own_bounds(&self, object: &Expr<'a>) -> bool {
        // An array of one element or none is a marker, or a way to pass a struct by reference.
        let is_real_array = matches!(
            self.types.array(object.ty),
            Some((_, Length::Fixed(2..) | Length::Variable(_)))
        );
        is_real_array
            && match object.kind {
                ExprKind::Member(base, _) => {
                    self.types.record(base.ty).is_some_and(|body| !body.is_union)
                        && !self.may_run_on(object)
                }
                ExprKind::Deref(_) => true,
                _ => false,
            }
    }

    /// Whether a part is the last of a struct that may have been allocated with room to spare.
    fn may_run_on(&self, part: &Expr<'a>) -> bool {
        match part.kind {
            ExprKind::Member(base, field) => {
                let fields = self.types.record(base.ty).map_or(&[][..], |body| &body.fields);
                fields.iter().all(|other| other.offset <= field.offset) && self.may_run_on(base)
            }
            ExprKind::Deref(Expr {
                kind: ExprKind::Offset(Expr { kind: ExprKind::AddressOf(array), .. }, _),
                ..
            }) => !matches!(self.types.array(array.ty), Some((_, Length::Fixed(2..)))),
            ExprKind::Deref(_) => true,
            _ => false,
        }
    }

    fn array_size(&mut self, ty: Type) -> Option<Operand> {
        if let Some(size) = self.types.size(ty) {
            return Some(Operand::I64(size as i64));
        }
        let (element, Length::Variable(length)) = self.types.array(ty)? else { return None };
        let home = (*self.homes.get(length)?)?;
        let element = self.array_size(element)?;
        let count = self.load(home, Type::ULONG);
        Some(self.binary(count, BinOp::Mul, element))
    }

    /// The row that `&rows[i][0]` starts. Programs use that to walk over all the rows.
    pub(super) fn flattened_row(&self, pointer: &Expr<'a>) -> Option<&'a Expr<'a>> {
        let ExprKind::Offset(Expr { kind: ExprKind::AddressOf(row), .. }, offset) = pointer.kind
        else {
            return None;
        };
        (self.is_checked() && offset.as_int() == Some(0) && matches!(row.kind, ExprKind::Deref(_)))
            .then_some(*row)
    }

    /// Whether a conversion starts a pointer afresh, as `container_of` does.
    pub(super) fn forgets_bounds(&self, from: Type, to: Type) -> bool {
        let Some(pointee) = self.types.pointee(to).filter(|_| self.is_checked()) else {
            return false;
        };
        let is_aggregate = self.types.is_record(pointee) || self.types.is_array(pointee);
        self.types.pointee(from).is_none_or(|old| is_aggregate && !old.is(pointee))
    }

    /// The bytes that a pointer moves by. An index that is far too large is out of bounds, and no
    /// overflow, so its scaling wraps.
    pub(super) fn distance(&mut self, bytes: &Expr<'a>) -> Operand {
        match bytes.kind {
            ExprKind::Binary(BinaryOp::Mul, index, size) if self.is_checked() => {
                let (index, size) = (self.value(index), self.value(size));
                self.binary(index, BinOp::Mul, size)
            }
            _ => self.value(bytes),
        }
    }

    pub(super) fn mark_shift(
        &mut self,
        op: BinaryOp,
        value: Operand,
        count: Operand,
        integer: Integer,
    ) {
        let must_fit = op == BinaryOp::Shl && integer.is_signed && !self.wraps;
        let is_plainly_right =
            count.as_uint().is_some_and(|count| count < integer.bits.into()) && !must_fit;
        if self.is_checked() && !is_plainly_right {
            let [value, count] = [value, count].map(|it| {
                if self.func.ty(it) == Ty::I32 { self.unary(UnOp::Sext, it, Ty::I64) } else { it }
            });
            let details = [integer.bits.into(), must_fit.into()].map(Operand::I64);
            self.intrinsic(Intrinsic::CheckShift, &[value, count, details[0], details[1]]);
        }
    }

    pub(super) fn mark_conversion(&mut self, mut value: Operand, to: Integer, pos: Pos) {
        if self.is_checked() {
            self.point_at(pos);
            if self.func.ty(value) == Ty::F32 {
                value = self.unary(UnOp::FloatToFloat, value, Ty::F64);
            }
            self.intrinsic(
                Intrinsic::CheckConvert,
                &[value, Operand::I64(to.bits.into()), Operand::I64(to.is_signed.into())],
            );
        }
    }

    pub(super) fn mark_variadic_arguments(&mut self, arguments: &[Expr<'a>]) {
        for argument in arguments {
            let class = match (self.types.pointee(argument.ty), self.class(argument.ty)) {
                (Some(pointee), _) => self.pointer_class(pointee),
                (_, Class::Int(Integer { bits: ..=32, .. })) => ArgumentClass::Int,
                (_, Class::Int(_)) => ArgumentClass::Long,
                (_, Class::Float(_)) => ArgumentClass::Double,
                _ => ArgumentClass::Struct,
            };
            self.intrinsic(Intrinsic::CheckArgument, &[Operand::I64(class as i64)]);
        }
    }

    /// `scanf("%s", &name)` is common, and harmless, so a pointer to an array counts as one to its
    /// elements.
    fn pointer_class(&self, pointee: Type) -> ArgumentClass {
        let pointee = self.types.innermost(pointee);
        match self.types.kind(pointee) {
            Kind::Int(_) | Kind::Enum(_) => ArgumentClass::pointer_to_integer(self.size(pointee)),
            Kind::Float(_) if self.size(pointee) == 4 => ArgumentClass::FloatPointer,
            Kind::Float(_) => ArgumentClass::DoublePointer,
            Kind::Record(_) | Kind::Pointer(_) => ArgumentClass::StructPointer,
            _ => ArgumentClass::Pointer,
        }
    }
}
