//! Addressing modes, and the shifts and extensions that an instruction can do to its last operand.

use svc_ir::{Access, BinOp, Op, Operand, Sym, UnOp};
use svc_isa::aarch64::{Address, Extend, Shift};

use super::Selector;
use crate::instruction::Virtual;
use crate::unit::{OFFSET_LIMIT, global, is_modest};

/// An extended operand can be shifted so far, and such a shift costs nothing.
const SHORT_SHIFT: u8 = 4;

impl Selector<'_> {
    /// An offset that does not fit the instruction is mended after allocation.
    pub(super) fn address(
        &mut self,
        mut base: Operand,
        mut offset: i32,
        bytes: u32,
    ) -> Address<Virtual> {
        if let Some(&Op::Binary { op: BinOp::Add, left, right, .. }) = self.address_definition(base)
        {
            let sum = right.as_int().and_then(|term| term.checked_add(offset.into()));
            match sum {
                Some(sum) if (-256..4096 * i64::from(bytes)).contains(&sum) => {
                    (base, offset) = (left, sum as i32);
                }
                _ if offset == 0 => return self.indexed(left, right, bytes),
                _ => {}
            }
        }
        match base.displaced(offset.into()) {
            Some(Operand::Slot(slot, offset)) if is_modest(offset) => {
                Address::at(Virtual::Slot(slot), offset)
            }
            // In a loop, a register that keeps the address saves an instruction on each trip.
            Some(Operand::Sym(sym, offset))
                if self.is_direct(sym, offset, bytes) && !self.is_repeated() =>
            {
                Address::Symbol { symbol: global(sym), offset }
            }
            Some(Operand::Sym(sym, offset @ 0..4096)) => Address::at(self.reg(sym.into()), offset),
            _ => Address::at(self.reg(base), offset),
        }
    }

    /// The instruction holds the low bits of the address, divided by the size of the access.
    fn is_direct(&self, sym: Sym, offset: i32, bytes: u32) -> bool {
        let symbol = &self.unit.module.symbols[sym];
        let align = symbol.as_data().filter(|_| symbol.is_final()).map_or(1, |data| data.align);
        self.unit.is_near(sym)
            && (0..OFFSET_LIMIT).contains(&offset)
            && align >= bytes
            && (offset as u32).is_multiple_of(bytes)
    }

    /// The address `left + right`. The index is the term of which the access can compute more.
    fn indexed(&mut self, left: Operand, right: Operand, bytes: u32) -> Address<Virtual> {
        let is_plain = |term: Operand| self.as_index(term, bytes).0 == term;
        let (base, term) =
            if is_plain(right) && !is_plain(left) { (right, left) } else { (left, right) };
        let (index, extend, is_scaled) = self.as_index(term, bytes);
        Address::Indexed { base: self.reg(base), index: self.reg(index), extend, is_scaled }
    }

    /// The index that gives a term of an address, its extension, and whether it is scaled.
    fn as_index(&self, term: Operand, bytes: u32) -> (Operand, Extend, bool) {
        let index = match self.shifted(term) {
            Some((value, Shift::Left, count)) if u32::from(count) == bytes.ilog2() => value,
            _ => term,
        };
        let is_scaled = index != term;
        match self.extension(index) {
            Some((narrow, extend @ (Extend::I32 | Extend::U32))) => (narrow, extend, is_scaled),
            _ => (index, Extend::None, is_scaled),
        }
    }

    /// An address in one register, for the instructions that take no other.
    pub(super) fn whole_address(&mut self, Access { base, offset, .. }: Access) -> Virtual {
        let whole =
            if offset == 0 { base } else { self.binary_constant(base, BinOp::Add, offset.into()) };
        self.reg(whole)
    }

    /// The value that an operand is a shift of.
    pub(super) fn shifted(&self, operand: Operand) -> Option<(Operand, Shift, u8)> {
        let &Op::Binary { op, left, right, .. } = self.definition(operand)? else { return None };
        let (number, bits) = (right.as_uint()?, self.ty(operand).bits() as u8);
        let count = number as u8 % bits;
        let (shift, count) = match op {
            BinOp::Mul if number.is_power_of_two() => (Shift::Left, number.ilog2() as u8),
            BinOp::Shl => (Shift::Left, count),
            BinOp::UShr => (Shift::Right, count),
            BinOp::Shr => (Shift::RightSigned, count),
            BinOp::Rotl => (Shift::Rotate, (bits - count) % bits),
            _ => return None,
        };
        let is_free = shift == Shift::Left && count <= SHORT_SHIFT;
        (is_free || self.sole_definition(operand).is_some()).then_some((left, shift, count))
    }

    /// The value that an operand is an extension of.
    pub(super) fn extension(&self, operand: Operand) -> Option<(Operand, Extend)> {
        match (self.definition(operand)?, self.sole_definition(operand).is_some()) {
            (&Op::Unary(UnOp::Sext, narrow), _) => Some((narrow, Extend::I32)),
            (&Op::Unary(UnOp::Zext, narrow), _) => Some((narrow, Extend::U32)),
            (&Op::Unary(UnOp::Sext8, value), true) => Some((value, Extend::I8)),
            (&Op::Unary(UnOp::Sext16, value), true) => Some((value, Extend::I16)),
            (&Op::Binary { op: BinOp::And, left, right, .. }, true) => match right.as_uint()? {
                0xff => Some((left, Extend::U8)),
                0xffff => Some((left, Extend::U16)),
                0xffff_ffff => Some((left, Extend::U32)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The value that an operand is an extension of, and how far that is then shifted left.
    pub(super) fn extended(&self, operand: Operand) -> Option<(Operand, Extend, u8)> {
        let (value, count) = match self.shifted(operand) {
            Some((value, Shift::Left, count @ ..=SHORT_SHIFT)) => (value, count),
            _ => (operand, 0),
        };
        self.extension(value).map(|(narrow, extend)| (narrow, extend, count))
    }
}
