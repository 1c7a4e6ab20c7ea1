//! Reads and writes of bit-fields. Most take one access; a packed one may take several.

use svc_ir::{Access, BinOp, Mode, Op, Operand, Ty, UnOp, Width};

use super::place::{Address, chunks, mode_of};
use super::{Lowerer, holder_of};
use crate::types::{Bits, Type};

/// The `count` bits from bit `first` of an access, which are those from bit `position` of the
/// value.
struct Segment {
    access: Access,
    first: u32,
    count: u32,
    position: u32,
}

fn low_bits(count: u32) -> i64 {
    (u64::MAX >> (64 - count)) as i64
}

/// The two halves of a bit-field that is wider than 64 bits.
fn split(bits: Bits) -> [Bits; 2] {
    [Bits { width: 64, ..bits }, Bits { shift: bits.shift + 64, width: bits.width - 64, ..bits }]
}

impl Lowerer<'_, '_> {
    fn segments(&mut self, address: Address, bits: Bits, mode: Mode) -> Vec<Segment> {
        let mut segments = Vec::new();
        for (offset, bytes) in chunks(bits.bytes) {
            let start = bits.shift.max(8 * offset);
            let end = (bits.shift + bits.width).min(8 * (offset + bytes));
            let access = self.access(address, offset, Width::int(bytes, false), mode);
            if start < end {
                segments.push(Segment {
                    access,
                    first: start - 8 * offset,
                    count: end - start,
                    position: start - bits.shift,
                });
            }
        }
        segments
    }

    fn resize(&mut self, value: Operand, ty: Ty) -> Operand {
        match (self.func.ty(value), ty) {
            (Ty::I32, Ty::I64) => self.unary(UnOp::Zext, value, ty),
            (Ty::I64, Ty::I32) => self.unary(UnOp::Trunc, value, ty),
            _ => value,
        }
    }

    pub(super) fn load_bit_field(&mut self, address: Address, bits: Bits, ty: Type) -> Operand {
        let integer = self.types.integer(ty).expect("a bit-field is an integer");
        if bits.width <= 64 {
            return self.load_bits(
                address,
                bits,
                integer.is_signed,
                holder_of(integer),
                mode_of(ty),
            );
        }
        let halves = split(bits)
            .map(|half| self.load_bits(address, half, integer.is_signed, Ty::I64, mode_of(ty)));
        self.join(halves)
    }

    fn load_bits(
        &mut self,
        address: Address,
        bits: Bits,
        is_signed: bool,
        ty: Ty,
        mode: Mode,
    ) -> Operand {
        let mut result = None;
        for Segment { access, first, count, position } in self.segments(address, bits, mode) {
            let holder = if ty == Ty::I64 { ty } else { access.width.ty() };
            let mut part = self.emit(holder, Op::Load(access));
            if is_signed && position + count == bits.width {
                part = self.shift(part, BinOp::Shl, holder.bits() - first - count);
                part = self.shift(part, BinOp::Shr, holder.bits() - count);
            } else {
                part = self.shift(part, BinOp::UShr, first);
                if first + count < 8 * access.width.bytes() {
                    part =
                        self.binary(part, BinOp::And, Operand::from_bits(holder, low_bits(count)));
                }
            }
            part = self.resize(part, ty);
            part = self.shift(part, BinOp::Shl, position);
            if let Some(lower) = result {
                part = self.binary(lower, BinOp::Or, part);
            }
            result = Some(part);
        }
        result.unwrap_or(Operand::zero(ty))
    }

    pub(super) fn store_bit_field(
        &mut self,
        address: Address,
        bits: Bits,
        ty: Type,
        value: Operand,
    ) {
        if bits.width <= 64 {
            return self.store_bits(address, bits, value, mode_of(ty));
        }
        for (half, value) in split(bits).into_iter().zip(self.halves_at(value)) {
            self.store_bits(address, half, value, mode_of(ty));
        }
    }

    fn store_bits(&mut self, address: Address, bits: Bits, value: Operand, mode: Mode) {
        for Segment { access, first, count, position } in self.segments(address, bits, mode) {
            let holder = access.width.ty();
            let mut part = self.shift(value, BinOp::UShr, position);
            part = self.resize(part, holder);
            if count < 8 * access.width.bytes() {
                part = self.binary(part, BinOp::And, Operand::from_bits(holder, low_bits(count)));
                part = self.shift(part, BinOp::Shl, first);
                let old = self.emit(holder, Op::Load(access));
                let kept = self.binary(
                    old,
                    BinOp::And,
                    Operand::from_bits(holder, !(low_bits(count) << first)),
                );
                part = if part.as_int() == Some(0) {
                    kept
                } else {
                    self.binary(kept, BinOp::Or, part)
                };
            }
            self.push(None, Op::Store(access, part));
        }
    }
}
