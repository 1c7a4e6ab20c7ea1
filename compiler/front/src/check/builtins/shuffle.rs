//! The builtins that rearrange the lanes of vectors.

use super::Use;
use crate::ast::BinaryOp;
use crate::check::{Checked, Checker};
use crate::hir::Expr;
use crate::types::{Kind, Type};

impl<'a> Checker<'a, '_> {
    /// Picks lanes of one or two vectors by the lanes of a mask.
    pub(super) fn shuffle(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let [first, _] = self.at_least(call)?;
        let (sources, mask) =
            (&call.arguments[..call.arguments.len() - 1], call.arguments[call.arguments.len() - 1]);
        let suits = |(_, count): &(Type, u32)| {
            self.types
                .vector(mask.ty)
                .is_some_and(|(lane, its)| its == *count && self.types.is_integer(lane))
        };
        let is_uniform = sources.len() <= 2 && sources.iter().all(|source| source.ty.is(first.ty));
        let Some((lane, count)) = self.types.vector(first.ty).filter(suits).filter(|_| is_uniform)
        else {
            return self.fail(
                call.pos,
                "'__builtin_shuffle' takes one or two vectors, and a mask of as many integers",
            );
        };
        let mut effects = Vec::new();
        let lanes: Vec<Expr<'a>> =
            sources.iter().flat_map(|&source| self.parts(source, &mut effects)).collect();
        let table_type = self.types.intern(Kind::Vector(lane, count * sources.len() as u32));
        let table = self.compose(&[], &lanes, table_type);
        let table = self.hold(table, &mut effects);
        let (start, pointer) = (self.address_of(table)?, self.types.pointer_to(lane));
        let (start, mut picked) = (self.convert(start, pointer), Vec::new());
        for index in self.parts(mask, &mut effects) {
            let index = self.real_binary(
                BinaryOp::And,
                index,
                Expr::int(lanes.len() as i128 - 1, Type::INT, call.pos),
            );
            let address = self.pointer_arithmetic(BinaryOp::Add, start, index, call.pos)?;
            picked.push(self.dereference(address, call.pos).map(|lane| self.load(lane))?);
        }
        Ok(self.compose(&effects, &picked, first.ty))
    }

    pub(super) fn shuffle_by_constants(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let ([left, right], indices) =
            (self.at_least(call)?, call.arguments.get(2..).unwrap_or_default());
        let is_possible = indices.len().is_power_of_two()
            && indices.len() <= crate::limits::VECTOR_LANES as usize;
        let lanes = self.types.vector(left.ty).zip(self.types.vector(right.ty));
        let Some(((lane, _), _)) = lanes.filter(|(a, b)| a.0 == b.0 && is_possible) else {
            return self.fail(
                call.pos,
                "'__builtin_shufflevector' takes two vectors, and a power of two of indices",
            );
        };
        let (mut effects, mut picked) = (Vec::new(), Vec::new());
        let lanes = [self.parts(left, &mut effects), self.parts(right, &mut effects)].concat();
        for index in indices {
            let chosen =
                lanes.get(self.constant_argument(index)?.max(0).try_into().unwrap_or(usize::MAX));
            picked.push(chosen.map_or_else(
                || self.fail(index.pos, "this index is outside the two vectors"),
                |&lane| Ok(lane),
            )?);
        }
        let ty = self.types.intern(Kind::Vector(lane, indices.len() as u32));
        Ok(self.compose(&effects, &picked, ty))
    }
}
