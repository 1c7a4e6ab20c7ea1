//! The operators on vectors.
//!
//! One that a temporary can hold is worked on as a whole. Any other is spelled out part by part, as
//! it is where a constant is needed, or each operation must be checked or obey the rounding mode.

use svc_ir::vector::{Lanes, VectorOp};

use super::operators::needs_integers;
use super::{Checked, Checker};
use crate::ast::{self, BinaryOp, TypeName, UnaryOp};
use crate::hir::{Expr, Primitive};
use crate::source::Pos;
use crate::types::{Kind, Type};

impl<'a> Checker<'a, '_> {
    /// The lanes of a vector that is worked on as a whole here.
    pub(super) fn whole_lanes(&self, ty: Type) -> Option<Lanes> {
        let goes_by_parts =
            self.needs_constants() || self.uses_fenv() || self.cx.options.code.marks_checks;
        self.types.lanes(ty).filter(|_| !goes_by_parts)
    }

    pub(super) fn on_vectors(&self, op: VectorOp, operands: &[Expr<'a>], ty: Type) -> Expr<'a> {
        self.primitive(Primitive::Vector(op), operands, ty, operands[0].pos)
    }

    /// Picks lanes of two vectors of one type.
    pub(super) fn shuffled(
        &self,
        sources: [Expr<'a>; 2],
        indices: impl Iterator<Item = i128>,
        ty: Type,
    ) -> Expr<'a> {
        let pos = sources[0].pos;
        let operands: Vec<Expr<'a>> = sources
            .into_iter()
            .chain(indices.map(|index| Expr::int(index, Type::INT, pos)))
            .collect();
        self.primitive(Primitive::Shuffle, &operands, ty, pos)
    }

    pub(super) fn has_unsigned_lanes(&self, ty: Type) -> bool {
        let lane = self.types.vector(ty).and_then(|(lane, _)| self.types.integer(lane));
        lane.is_some_and(|integer| !integer.is_signed)
    }

    /// A vector stays as it is, and a number goes into each lane.
    fn spread(&mut self, value: Expr<'a>, ty: Type) -> Expr<'a> {
        let (None, Some((lane, _))) = (self.types.vector(value.ty), self.types.vector(ty)) else {
            return value;
        };
        let lane = self.convert(value, lane);
        self.on_vectors(VectorOp::Splat, &[lane], ty)
    }

    pub(super) fn vector_unary(&mut self, op: UnaryOp, value: Expr<'a>) -> Expr<'a> {
        let (ty, pos) = (value.ty, value.pos);
        let Some(lanes) = self.whole_lanes(ty) else {
            return self.map_parts(value, ty, |this, lane| this.real_unary(op, lane));
        };
        let (op, bits) = match op {
            UnaryOp::Complement => (VectorOp::Xor, -1),
            UnaryOp::Minus if lanes.lane.is_float() => {
                (VectorOp::Xor, -1 << (lanes.lane.bits() - 1))
            }
            UnaryOp::Minus => (VectorOp::Sub, 0),
            _ => return value,
        };
        let integers = self.mask_type(ty);
        let constant = self.spread(Expr::int(bits, Type::LONG, pos), integers);
        self.on_vectors(op, &[constant, value], ty)
    }

    /// The vector of signed integers that has the lanes of `ty`.
    fn mask_type(&mut self, ty: Type) -> Type {
        let (lane, count) = self.types.vector(ty).expect("it is a vector");
        let mask = self.types.integer_of_width(8 * self.types.align(lane) as u8, true);
        self.types.intern(Kind::Vector(mask, count))
    }

    /// Both operands are vectors of type `ty`, but for the count of a shift.
    fn whole_binary(
        &mut self,
        op: BinaryOp,
        left: Expr<'a>,
        right: Expr<'a>,
        ty: Type,
        result: Type,
    ) -> Expr<'a> {
        let is_unsigned = self.has_unsigned_lanes(ty);
        let by_sign = |signed, unsigned| if is_unsigned { unsigned } else { signed };
        let on_lanes = match op {
            BinaryOp::Add => VectorOp::Add,
            BinaryOp::Sub => VectorOp::Sub,
            BinaryOp::Mul => VectorOp::Mul,
            BinaryOp::Div => by_sign(VectorOp::Div, VectorOp::UDiv),
            BinaryOp::Rem => by_sign(VectorOp::Rem, VectorOp::URem),
            BinaryOp::And => VectorOp::And,
            BinaryOp::Or => VectorOp::Or,
            BinaryOp::Xor => VectorOp::Xor,
            BinaryOp::Shl => VectorOp::Shl,
            BinaryOp::Shr => by_sign(VectorOp::Shr, VectorOp::UShr),
            BinaryOp::Eq => VectorOp::Eq,
            BinaryOp::NotEq => VectorOp::Ne,
            BinaryOp::Less | BinaryOp::Greater => by_sign(VectorOp::Lt, VectorOp::ULt),
            _ => by_sign(VectorOp::Le, VectorOp::ULe),
        };
        let is_one_count = op.is_shift() && self.types.vector(right.ty).is_none();
        let left = self.spread(left, ty);
        let right =
            if is_one_count { self.convert(right, Type::INT) } else { self.spread(right, ty) };
        let is_swapped = matches!(op, BinaryOp::Greater | BinaryOp::GreaterEq);
        self.on_vectors(on_lanes, &if is_swapped { [right, left] } else { [left, right] }, result)
    }

    /// Gives `None` if no one operation does it.
    fn whole_conversion(&mut self, value: Expr<'a>, ty: Type) -> Option<Expr<'a>> {
        let (from, to) = (self.whole_lanes(value.ty)?.lane, self.whole_lanes(ty)?);
        let op =
            match (from.is_float(), to.lane.is_float()) {
                _ if from == to.lane => return Some(self.reinterpret(value, ty)),
                (false, false) if from > to.lane => {
                    let step = i128::from(from.bytes() / to.lane.bytes());
                    let indices = (0..to.count() as i128).map(|at| at * step);
                    return Some(self.with_shared([value], |this, [value]| {
                        this.shuffled([value; 2], indices, ty)
                    }));
                }
                (false, false) if self.has_unsigned_lanes(value.ty) => VectorOp::Zext,
                (false, false) => VectorOp::Sext,
                (false, true) if self.has_unsigned_lanes(value.ty) => VectorOp::UintToFloat,
                (false, true) => VectorOp::IntToFloat,
                (true, false) if self.has_unsigned_lanes(ty) => VectorOp::FloatToUint,
                (true, false) => VectorOp::FloatToInt,
                (true, true) => VectorOp::FloatToFloat,
            };
        op.converts(from, to.lane).then(|| self.on_vectors(op, &[value], ty))
    }

    /// Whether the two differ at most in the sign of their lanes.
    pub(super) fn vectors_match(&self, left: Type, right: Type) -> bool {
        self.types.vector(left).zip(self.types.vector(right)).is_some_and(|((a, m), (b, n))| {
            m == n
                && self.types.size(a) == self.types.size(b)
                && self.types.is_integer(a) == self.types.is_integer(b)
        })
    }

    /// Gives `None` unless one operand is a vector, and the other a matching vector or a number.
    pub(super) fn vector_binary(
        &mut self,
        op: BinaryOp,
        left: Expr<'a>,
        right: Expr<'a>,
    ) -> Option<Expr<'a>> {
        let (ty, other) = if self.types.vector(left.ty).is_some() {
            (left.ty, right.ty)
        } else {
            (right.ty, left.ty)
        };
        let (lane, count) = self.types.vector(ty)?;
        let has_integers = self.types.is_integer(lane);
        let suits = self.vectors_match(ty, other)
            || self.types.is_integer(other)
            || (self.types.is_real(other) && !has_integers);
        if !suits || (needs_integers(op) && !has_integers) {
            return None;
        }
        let result = if op.is_comparison() { self.mask_type(ty) } else { ty };
        if self.whole_lanes(ty).is_some() {
            return Some(self.whole_binary(op, left, right, ty, result));
        }
        let mut effects = Vec::new();
        let (left, right) = (self.parts(left, &mut effects), self.parts(right, &mut effects));
        let pairs = left.into_iter().cycle().zip(right.into_iter().cycle()).take(count as usize);
        let mut lanes = Vec::new();
        for (a, b) in pairs {
            let (mut a, b) = (self.convert(a, lane), self.convert(b, lane));
            // A narrow unsigned lane wraps, where the `int` that it would be promoted to overflows.
            if self.has_unsigned_lanes(ty) && self.types.align(lane) < 4 && !op.is_comparison() {
                a = self.convert(a, Type::UINT);
            }
            let result = self.real_binary(op, a, b);
            lanes.push(if op.is_comparison() { self.negate(result) } else { result });
        }
        Some(self.compose(&effects, &lanes, result))
    }

    pub(super) fn convert_vector(
        &mut self,
        value: &ast::Expr<'a>,
        name: &TypeName<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let value = self.value(value)?;
        let ty = self.type_name(name)?.unqualified();
        match (self.types.vector(value.ty), self.types.vector(ty)) {
            (Some((_, from)), Some((_, to))) if from == to => Ok(self
                .whole_conversion(value, ty)
                .unwrap_or_else(|| self.map_parts(value, ty, |_, lane| lane))),
            _ => self.fail(
                pos,
                "'__builtin_convertvector' needs two vector types with the same number of elements",
            ),
        }
    }
}
