//! The rules for loads and stores: the constant part of an address moves into the access, where it
//! is free, and `a[i]` and `a[i + 1]` come to share the rest.

use svc_ir::{Access, BinOp, Op, Operand, Ty, UnOp};

use super::{Expr, Simplifier};
use svc_ir::bits::mask;

/// How far into an address's computation a constant is looked for.
const DEEPEST: u32 = 5;
/// Larger constants are not moved, so that no sum or product of them overflows.
const LARGEST: i64 = 1 << 24;

impl Simplifier<'_> {
    pub(super) fn simplify_access(&mut self, op: &mut Op) {
        match op {
            Op::Load(access) => self.fold_offset(access),
            Op::Store(access, value) => {
                self.fold_offset(access);
                while let Some(simpler) = self
                    .stored_bytes(*value, access.width.bytes())
                    .filter(|_| access.width.ty().is_int())
                {
                    *value = simpler;
                }
            }
            _ => {}
        }
    }

    /// An earlier value with the same low bytes.
    fn stored_bytes(&self, value: Operand, bytes: u32) -> Option<Operand> {
        match self.expr(value) {
            Expr::Unary(UnOp::Sext | UnOp::Zext, narrow) if bytes <= 4 => Some(narrow),
            _ => self.demanded(value, mask(8 * bytes)),
        }
    }

    fn fold_offset(&mut self, access: &mut Access) {
        if let Some(address) = access.base.displaced(access.offset.into()) {
            (access.base, access.offset) = (address, 0);
        } else if i64::from(access.offset).abs() < LARGEST
            && let Some((base, constant)) = self.split(access.base, 1, 0)
        {
            (access.base, access.offset) = (base, access.offset + constant as i32);
        }
    }

    /// Writes `value * scale` as `rest * scale + constant`, computing `rest`.
    fn split(&mut self, value: Operand, scale: i64, depth: u32) -> Option<(Operand, i64)> {
        let scaled = |constant: i64| {
            constant
                .checked_mul(scale)
                .filter(|product| product.unsigned_abs() < LARGEST as u64 && *product != 0)
        };
        // Reaching past a loop's next value would keep the old one alive beside it.
        if depth > DEEPEST || value.as_temp().is_some_and(|temp| self.info[temp].feeds_phi) {
            return None;
        }
        match (value, self.expr(value)) {
            (Operand::Sym(sym, offset), _) => Some((sym.into(), scaled(offset.into())?)),
            (Operand::Slot(slot, offset), _) => Some((slot.into(), scaled(offset.into())?)),
            (_, Expr::Binary { op: BinOp::Add, left, right: Operand::I64(constant), .. }) => {
                let constant = scaled(constant)?;
                Some(
                    self.split(left, scale, depth + 1)
                        .map_or((left, constant), |(rest, more)| (rest, constant + more)),
                )
            }
            (_, Expr::Binary { op: BinOp::Add, left, right, .. })
                if depth == 0 || self.is_used_once(value) =>
            {
                let parts = [left, right].map(|part| self.split(part, scale, depth + 1));
                parts.iter().flatten().next()?;
                let ((left, first), (right, second)) =
                    (parts[0].unwrap_or((left, 0)), parts[1].unwrap_or((right, 0)));
                Some((self.emit_binary(left, BinOp::Add, right), first + second))
            }
            (_, Expr::Binary { op: BinOp::Mul, left, right: right @ Operand::I64(factor), .. })
                if self.is_used_once(value) =>
            {
                let (rest, constant) = self.split(left, scaled(factor)?, depth + 1)?;
                Some((self.emit_binary(rest, BinOp::Mul, right), constant))
            }
            (_, Expr::Unary(UnOp::Sext, narrow))
                if self.is_used_once(value)
                    && self.is_used_once(narrow)
                    && self.cannot_wrap(narrow) =>
            {
                let (rest, constant) = self.with_constant(narrow, BinOp::Add)?;
                let constant = scaled(constant)?;
                Some((self.emit(Ty::I64, Op::Unary(UnOp::Sext, rest)), constant))
            }
            _ => None,
        }
    }
}
