//! The builtins that rearrange the lanes of vectors, and those that the intrinsics are made of.

use svc_ir::vector::VectorOp;

use super::Use;
use crate::ast::BinaryOp;
use crate::check::{Checked, Checker};
use crate::hir::{Expr, Primitive};
use crate::types::{Kind, Type};

impl<'a> Checker<'a, '_> {
    /// Picks lanes of one or two vectors by the lanes of a mask.
    pub(super) fn shuffle(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let [first, _] = self.at_least(call)?;
        let (&mask, sources) = call.arguments.split_last().expect("there are at least two");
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
        let mut lanes = Vec::new();
        for &source in sources {
            lanes.extend(self.parts(source, &mut effects));
        }
        let table_type = self.types.intern(Kind::Vector(lane, count * sources.len() as u32));
        let table = self.compose(&[], &lanes, table_type);
        let table = self.hold(table, &mut effects);
        let start = self.address_of(table)?;
        let pointer = self.types.pointer_to(lane);
        let start = self.convert(start, pointer);
        let mut picked = Vec::new();
        for index in self.parts(mask, &mut effects) {
            let index = self.real_binary(
                BinaryOp::And,
                index,
                Expr::int(lanes.len() as i128 - 1, Type::INT, call.pos),
            );
            let address = self.pointer_arithmetic(BinaryOp::Add, start, index, call.pos)?;
            let lane = self.dereference(address, call.pos)?;
            picked.push(self.load(lane));
        }
        Ok(self.compose(&effects, &picked, first.ty))
    }

    pub(super) fn shuffle_by_constants(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let [left, right] = self.at_least(call)?;
        let indices = call.arguments.get(2..).unwrap_or_default();
        let is_possible = indices.len().is_power_of_two()
            && indices.len() <= crate::limits::VECTOR_LANES as usize;
        let lanes = self.types.vector(left.ty).zip(self.types.vector(right.ty));
        let Some(((lane, _), _)) = lanes.filter(|(a, b)| a.0 == b.0 && is_possible) else {
            return self.fail(
                call.pos,
                "'__builtin_shufflevector' takes two vectors, and a power of two of indices",
            );
        };
        let total = lanes.map_or(0, |(left, right)| i128::from(left.1 + right.1));
        let mut numbers = Vec::new();
        for index in indices {
            let number = self.constant_argument(index)?;
            if number >= total {
                return self.fail(index.pos, "this index is outside the two vectors");
            }
            numbers.push(number);
        }
        let ty = self.types.intern(Kind::Vector(lane, indices.len() as u32));
        if left.ty.is(right.ty) && self.whole_lanes(left.ty).and(self.whole_lanes(ty)).is_some() {
            return Ok(self.shuffled([left, right], numbers.into_iter(), ty));
        }
        let mut effects = Vec::new();
        let lanes = [self.parts(left, &mut effects), self.parts(right, &mut effects)].concat();
        let picked: Vec<Expr<'a>> =
            numbers.iter().map(|&number| lanes[number.max(0) as usize]).collect();
        Ok(self.compose(&effects, &picked, ty))
    }

    /// `__builtin_svc_lanes("min", a, b)` applies the operation that the quadruples name so.
    pub(super) fn lanewise(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let [name, first] = self.at_least(call)?;
        let operands = &call.arguments[1..];
        let name = self.literal_argument(&name)?;
        let op = VectorOp::from_name(&name).filter(|&op| {
            let arity = self.types.lanes(first.ty).and_then(|lanes| op.arity(lanes.lane));
            let is_count = |ty: Type| op.is_shift() && ty.is(Type::INT);
            arity == Some(operands.len())
                && operands.iter().all(|it| it.ty.is(first.ty) || is_count(it.ty))
        });
        let Some(op) = op else {
            return self
                .fail(call.pos, "no operation on the lanes of these operands has this name");
        };
        Ok(self.on_vectors(op, operands, first.ty))
    }

    /// `__builtin_svc_machine("psadbw", (T *)0, a, b)` gives the `T` that this instruction does.
    pub(super) fn machine_instruction(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let [name, result] = self.at_least(call)?;
        let name = self.literal_argument(&name)?;
        let operands = &call.arguments[2..];
        let fits = |ty: Type| {
            self.types.lanes(ty).is_some()
                || (self.types.is_real(ty) && self.types.size(ty) <= Some(8))
        };
        let result = self
            .types
            .pointee(result.ty)
            .filter(|&ty| fits(ty) && operands.iter().all(|it| fits(it.ty)));
        let Some(ty) = result else {
            return self
                .fail(call.pos, "an instruction works on numbers and vectors that fit a register");
        };
        let primitive = Primitive::Machine(self.cx.names.intern(name.as_bytes()));
        Ok(self.primitive(primitive, operands, ty.unqualified(), call.pos))
    }

    fn literal_argument(&mut self, argument: &Expr<'a>) -> Checked<String> {
        match self.constant_bytes(argument, u64::MAX, true) {
            Some(bytes) => Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned()),
            None => self.fail(argument.pos, "this argument must be a string literal"),
        }
    }
}
