//! Operands: addressing modes, immediates, and loads that an instruction does itself.

use svc_ir::{Access, BinOp, Op, Operand, Ty, Width};
use svc_isa::{Base, Memory, Place};

use super::Selector;
use super::forms::Source;
use crate::instruction::Virtual;
use crate::unit::{global, is_modest};

/// `base + index * scale + offset`, over the operands of quads.
#[derive(Clone, Copy)]
pub(super) struct Sum {
    pub base: Option<Operand>,
    pub index: Option<(Operand, u8)>,
    pub offset: i32,
}

/// A constant that an instruction can hold.
pub(super) fn immediate(operand: Operand) -> Option<i32> {
    operand.as_int()?.try_into().ok()
}

impl Selector<'_> {
    /// Whether an address needs no register.
    pub(super) fn is_direct(&self, address: Operand) -> bool {
        match address {
            Operand::Slot(_, offset) => is_modest(offset),
            Operand::Sym(sym, offset) => self.unit.is_near_or_copied(sym) && is_modest(offset),
            _ => false,
        }
    }

    /// Takes `left + right + offset` apart, as far as one addressing mode goes.
    pub(super) fn sum(&self, left: Operand, right: Operand, offset: i32) -> Sum {
        let constant =
            |operand| immediate(operand).and_then(|constant| constant.checked_add(offset));
        if let Some((rest, offset)) =
            constant(right).map(|sum| (left, sum)).or(constant(left).map(|sum| (right, sum)))
        {
            return match self.sole_definition(rest) {
                Some(&Op::Binary { op: BinOp::Add, left, right, .. })
                    if right.as_int().is_none() =>
                {
                    self.sum(left, right, offset)
                }
                Some(_) if let Some(index) = self.scaled(rest) => {
                    Sum { base: None, index: Some(index), offset }
                }
                _ => Sum { base: Some(rest), index: None, offset },
            };
        }
        let is_index = |operand: Operand| operand.as_temp().is_some();
        let goes_left =
            !is_index(right) || (self.scaled(right).is_none() && self.scaled(left).is_some());
        let (base, index) = if goes_left { (right, left) } else { (left, right) };
        let (index, scale) = self.scaled(index).unwrap_or((index, 1));
        let (base, offset) = self.without_constant(base, 1, offset);
        let (index, offset) = self.without_constant(index, scale, offset);
        Sum { base: Some(base), index: Some((index, scale)), offset }
    }

    /// Moves a constant term of an operand, times `scale`, into the offset.
    fn without_constant(&self, operand: Operand, scale: u8, offset: i32) -> (Operand, i32) {
        match self.sole_definition(operand) {
            Some(&Op::Binary { op: BinOp::Add, left, right, .. })
                if let Some(sum) = immediate(right)
                    .and_then(|term| term.checked_mul(scale.into())?.checked_add(offset)) =>
            {
                (left, sum)
            }
            _ => (operand, offset),
        }
    }

    fn scaled(&self, operand: Operand) -> Option<(Operand, u8)> {
        match *self.definition(operand)? {
            Op::Binary { op: BinOp::Shl, left, right: Operand::I32(count @ 1..=3), .. } => {
                Some((left, 1 << count))
            }
            Op::Binary { op: BinOp::Mul, left, right, .. } => match right.as_int()? {
                scale @ (2 | 4 | 8) => Some((left, scale as u8)),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn addressed(&mut self, Sum { base, index, offset }: Sum) -> Memory<Virtual> {
        let index = index.map(|(index, scale)| (self.reg(index), scale));
        let Some(base) = base else { return Memory { base: Base::None, index, offset } };
        let (base, offset) = match base.displaced(offset.into()) {
            Some(whole @ Operand::Slot(slot, offset)) if self.is_direct(whole) => {
                (Base::Reg(Virtual::Slot(slot)), offset)
            }
            Some(whole @ Operand::Sym(sym, offset)) if self.is_direct(whole) && index.is_none() => {
                (Base::Symbol(global(sym)), offset)
            }
            // One register then serves all the members of an object.
            Some(Operand::Sym(sym, offset)) => (Base::Reg(self.reg(sym.into())), offset),
            _ => (Base::Reg(self.reg(base)), offset),
        };
        Memory { base, index, offset }
    }

    pub(super) fn memory(&mut self, base: Operand, offset: i32) -> Memory<Virtual> {
        let sum = match self.address_definition(base) {
            Some(&Op::Binary { op: BinOp::Add, left, right, .. }) => self.sum(left, right, offset),
            _ => Sum { base: Some(base), index: None, offset },
        };
        self.addressed(sum)
    }

    pub(super) fn accessed(&mut self, access: Access) -> Memory<Virtual> {
        self.memory(access.base, access.offset)
    }

    /// The load of a whole operand, if the current instruction can do it instead.
    pub(super) fn whole_load(&self, operand: Operand) -> Option<Access> {
        self.absorbable_load(operand)
            .filter(|access| access.width.bytes() == self.ty(operand).bytes())
    }

    pub(super) fn reg_or_memory(&mut self, operand: Operand) -> Place<Virtual> {
        match self.whole_load(operand) {
            Some(access) => self.accessed(access).into(),
            None => self.reg(operand).into(),
        }
    }

    pub(super) fn reg_or_immediate(&mut self, operand: Operand) -> Source<Virtual> {
        match immediate(operand) {
            Some(value) => Source::Immediate(value),
            None => Source::Place(self.reg(operand).into()),
        }
    }

    /// An operand in whichever form is cheapest.
    pub(super) fn source(&mut self, operand: Operand) -> Source<Virtual> {
        match immediate(operand) {
            Some(value) => Source::Immediate(value),
            None => Source::Place(self.reg_or_memory(operand)),
        }
    }

    /// The low bytes of an integer, for an instruction that has a memory operand already.
    pub(super) fn stored(&mut self, value: Operand, width: Width) -> Source<Virtual> {
        let unused = 64 - 8 * width.bytes();
        let mut value = self.low_bytes(value, width.bytes());
        if let Some(number) = value.as_int() {
            value = Operand::from_bits(Ty::I64, number << unused >> unused);
        }
        self.reg_or_immediate(value)
    }
}
