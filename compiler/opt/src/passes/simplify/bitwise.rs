//! The rules for `&`, `|`, `^`, shifts and rotations.

use svc_ir::{BinOp, Op, Operand, Ty, UnOp, eval};

use super::{Expr, Simplifier};
use svc_ir::bits::mask;

impl Simplifier<'_> {
    pub(super) fn logical(
        &mut self,
        op: BinOp,
        left: Operand,
        right: Operand,
        ty: Ty,
    ) -> Option<Op> {
        if left == right {
            return Some(Op::Copy(if op == BinOp::Xor { Operand::zero(ty) } else { left }));
        }
        let Some(constant) = right.as_uint() else {
            let rotation = |(one, other)| self.rotation(one, other, ty, op == BinOp::Or);
            return [(left, right), (right, left)]
                .into_iter()
                .filter(|_| op != BinOp::And)
                .find_map(rotation)
                .or_else(|| self.with_common_mask(op, left, right));
        };
        if let Some((base, inner)) = self.as_binary(left, op)
            && let Some(joined) = eval::binary(inner, op, right)
        {
            return Some(Op::binary(base, op, joined));
        }
        let ones = self.bits(left).ones;
        match (op, self.expr(left)) {
            (BinOp::And, _) if ones & !constant == 0 => Some(Op::Copy(left)),
            (BinOp::And, _) => match self.demanded(left, constant) {
                Some(simpler) => Some(Op::binary(simpler, op, right)),
                None => self.masked_first(left, right),
            },
            _ if constant == 0 => Some(Op::Copy(left)),
            (BinOp::Or, _) if ones & !constant == 0 => Some(Op::Copy(right)),
            (BinOp::Xor, _) if constant == mask(ty.bits()) => Some(Op::Unary(UnOp::Not, left)),
            (BinOp::Xor, Expr::Compare(test)) if constant == 1 && self.ty(test.left).is_int() => {
                Some(Op::Compare(test.negated()))
            }
            _ => None,
        }
    }

    /// `(a & b) ^ (a & c)` is `a & (b ^ c)`, and likewise for `|`.
    fn with_common_mask(&mut self, op: BinOp, left: Operand, right: Operand) -> Option<Op> {
        let ((a, b), (c, d)) =
            (self.as_binary(left, BinOp::And)?, self.as_binary(right, BinOp::And)?);
        let orders = [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)];
        let (common, one, _, other) = orders.into_iter().find(|order| order.0 == order.2)?;
        (self.is_used_once(left) && self.is_used_once(right))
            .then(|| Op::binary(common, BinOp::And, self.emit_binary(one, op, other)))
    }

    /// `(wide ^ byte) & 255` is `(wide & 255) ^ byte`, as in a checksum. To extend a byte into another
    /// register takes a processor no time.
    fn masked_first(&mut self, value: Operand, kept: Operand) -> Option<Op> {
        let (left, right) = self.as_binary(value, BinOp::Xor)?;
        let is_byte = |it: Operand| it.as_temp().is_some() && self.bits(it).ones <= mask(8);
        let (wide, byte) =
            [(left, right), (right, left)].into_iter().find(|pair| is_byte(pair.1))?;
        (kept.as_uint() == Some(mask(8)) && self.is_used_once(value))
            .then(|| Op::binary(self.emit_binary(wide, BinOp::And, kept), BinOp::Xor, byte))
    }

    /// A value from earlier in the computation of `value` that agrees with it in the `wanted` bits.
    pub(super) fn demanded(&self, value: Operand, wanted: u64) -> Option<Operand> {
        match self.expr(value) {
            Expr::Unary(UnOp::Sext8, inner) if wanted <= mask(8) => Some(inner),
            Expr::Unary(UnOp::Sext16, inner) if wanted <= mask(16) => Some(inner),
            Expr::Binary { op: BinOp::And, left, right, .. }
                if right.as_uint().is_some_and(|kept| wanted & !kept == 0) =>
            {
                Some(left)
            }
            Expr::Binary { op: BinOp::Or | BinOp::Xor, left, right, .. } => {
                [(left, right), (right, left)]
                    .into_iter()
                    .find(|&(_, other)| self.bits(other).ones & wanted == 0)
                    .map(|pair| pair.0)
            }
            _ => None,
        }
    }

    pub(super) fn shift(
        &mut self,
        op: BinOp,
        value: Operand,
        count: Operand,
        ty: Ty,
    ) -> Option<Op> {
        let width = ty.bits();
        if op == BinOp::Shr && self.bits(value).is_non_negative(ty) {
            return Some(Op::binary(value, BinOp::UShr, count));
        }
        let Some(written) = count.as_uint() else {
            return self
                .demanded(count, u64::from(width - 1))
                .map(|simpler| Op::binary(value, op, simpler));
        };
        let count = written as u32 % width;
        let shifted = |value: Operand, op: BinOp, count: u32| {
            Op::binary(value, op, Operand::I32(count as i32))
        };
        if count == 0 {
            return Some(Op::Copy(value));
        }
        if u64::from(count) != written {
            return Some(shifted(value, op, count));
        }
        let masked = |value: Operand, kept: u64| {
            Op::binary(value, BinOp::And, Operand::from_bits(ty, kept as i64))
        };
        let inner = match self.expr(value) {
            Expr::Binary { op, left, right: Operand::I32(count), .. } if op.is_shift() => {
                Some((op, left, count as u32 % width))
            }
            _ => None,
        };
        match (inner, op) {
            (Some((first, base, earlier)), _) if first == op && earlier + count < width => {
                Some(shifted(base, op, earlier + count))
            }
            (Some((BinOp::Shl, base, earlier)), BinOp::UShr) if earlier == count => {
                Some(masked(base, mask(width - count)))
            }
            (Some((BinOp::Shr | BinOp::UShr, base, earlier)), BinOp::Shl) if earlier == count => {
                Some(masked(base, !mask(count)))
            }
            (Some((BinOp::Shl, base, earlier)), BinOp::Shr) if earlier == count => {
                match width - count {
                    kept if self.bits(base).signed_width <= kept => Some(Op::Copy(base)),
                    8 => Some(Op::Unary(UnOp::Sext8, base)),
                    16 => Some(Op::Unary(UnOp::Sext16, base)),
                    _ => None,
                }
            }
            (_, BinOp::Shl) => {
                self.demanded(value, mask(width - count)).map(|simpler| shifted(simpler, op, count))
            }
            (_, BinOp::UShr) => self
                .demanded(value, mask(width) & !mask(count))
                .map(|simpler| shifted(simpler, op, count)),
            _ => None,
        }
    }

    /// The rotation that `up` and `down`, joined, amount to. A count of zero makes the halves
    /// overlap, which only an `|` forgives, so only that may have a variable count.
    pub(super) fn rotation(
        &self,
        up: Operand,
        down: Operand,
        ty: Ty,
        may_overlap: bool,
    ) -> Option<Op> {
        let ((value, left), (same, right)) =
            (self.as_binary(up, BinOp::Shl)?, self.as_binary(down, BinOp::UShr)?);
        let width = i64::from(ty.bits());
        let negates = |count: Operand, other: Operand| {
            let subtracted = self
                .as_binary(count, BinOp::Sub)
                .filter(|(from, _)| from.as_int().is_some_and(|from| from % width == 0));
            subtracted.map(|(_, subtrahend)| subtrahend).or(self.as_unary(count, UnOp::Neg))
                == Some(other)
        };
        let counts_fit = match (left.as_int(), right.as_int()) {
            (Some(left), Some(right)) => left > 0 && right > 0 && left + right == width,
            _ => may_overlap && (negates(left, right) || negates(right, left)),
        };
        (value == same && counts_fit).then(|| Op::binary(value, BinOp::Rotl, left))
    }
}
