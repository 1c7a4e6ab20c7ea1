//! Puts the allocator's choices into an instruction.

use std::marker::PhantomData;

use smallvec::SmallVec;
use svc_codegen::Location;
use svc_isa::{Access, Operands, Place, Reg, Symbol};

use super::{Frame, Writer};
use crate::instruction::Listed;
use crate::target::{Emit, Machine};

/// Where the operands of one instruction are.
pub(crate) struct Placement<'a, I> {
    places: SmallVec<[Place; 6]>,
    frame: &'a Frame,
    first_vector_label: u32,
    target: PhantomData<I>,
}

impl<'a, I: Emit> Placement<'a, I> {
    pub(super) fn new(writer: &mut Writer<'a, I>, locations: &[Location]) -> Self {
        let places = locations.iter().map(|&location| writer.locate(location)).collect();
        Placement {
            places,
            frame: writer.frame,
            first_vector_label: writer.first_vector_label,
            target: PhantomData,
        }
    }
}

impl<I: Machine> Placement<'_, I> {
    pub fn inst(&mut self, inst: I::Inst<Listed>) -> I::Inst<Reg> {
        I::map(inst, self)
    }
}

impl<I> Operands<Listed> for Placement<'_, I> {
    type Reg = Reg;

    fn register(&mut self, reg: Listed, _: Access) -> Reg {
        match self.anywhere(reg) {
            Place::Reg(reg) => reg,
            Place::Memory(_) => unreachable!("the allocator was asked for a register"),
        }
    }

    fn anywhere(&mut self, reg: Listed) -> Place {
        match reg {
            Listed::Operand(position) => self.places[position as usize],
            Listed::Real(reg) => Place::Reg(reg),
            Listed::Slot(_) | Listed::Pooled(_) => {
                unreachable!("that is only the base of an address")
            }
        }
    }

    fn symbol(&mut self, reg: &Listed) -> Option<Symbol> {
        let &Listed::Pooled(number) = reg else { return None };
        Some(Symbol::Local(self.first_vector_label + number))
    }

    fn base(&mut self, reg: Listed, offset: i32) -> (Reg, i32) {
        match reg {
            Listed::Slot(slot) => self.frame.slot(slot, offset),
            _ => (self.read(reg), offset),
        }
    }
}
