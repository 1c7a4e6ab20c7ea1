//! Puts off the sums that make an address, so that the access can do them.

use super::op::MIN_OFFSET;
use super::{Access, Entry, Kind, Lowering, NONE, Operand};
use alloc::{vec, vec::Vec};
use svc_bytecode::{BinaryOp, Index, Instr, Type, Width};

const ADD: Kind = Kind::Binary(BinaryOp::Add, Type::I64);

/// `base + index * scale + offset`, all wrapping.
#[derive(Clone, Copy)]
pub struct Address {
    base: Operand,
    index: Option<(Operand, Index, u32)>,
    offset: u64,
}

impl Address {
    pub fn of(base: Operand) -> Address {
        Address { base, index: None, offset: 0 }
    }

    pub fn plus(self, offset: u64) -> Address {
        Address { offset: self.offset.wrapping_add(offset), ..self }
    }

    pub fn reads(&self, local: Operand) -> bool {
        self.base == local || self.index.is_some_and(|(index, ..)| index == local)
    }

    /// The last operation of those that compute it, with its sources, and what the others compute.
    fn last_step(self) -> Option<(Kind, Address, Operand)> {
        match self {
            Address { offset: 1.., .. } => {
                Some((ADD, Address { offset: 0, ..self }, Operand::Const(self.offset)))
            }
            Address { index: Some((index, Index::I64, 1)), .. } => {
                Some((ADD, Address::of(self.base), index))
            }
            Address { index: Some((index, kind, scale)), .. } => {
                Some((Kind::Index(kind, scale), Address::of(self.base), index))
            }
            _ => None,
        }
    }
}

/// For each instruction, whether its result is the address of an access or the base of such an
/// address.
pub fn address_makers(code: &[Instr]) -> Vec<bool> {
    let mut makes_address = vec![false; code.len()];
    // Going backwards, a stack of bits: whether each operand that is yet to be pushed is wanted as
    // an address. One that is lost off its far end counts as not wanted, which only costs speed.
    let mut wanted = 0u64;
    for (at, instr) in code.iter().enumerate().rev() {
        if wanted != 0 {
            let opcode = instr.opcode().expect("rule V5: the instruction exists");
            let pushed = u64::from(opcode.pushes.is_some());
            makes_address[at] = wanted & pushed != 0;
            wanted = wanted >> pushed << opcode.pops.len();
        }
        match instr {
            Instr::Ldi(..) => wanted |= 1,
            Instr::Sti(..) => wanted |= 2,
            Instr::Ixa(..) | Instr::Binary(BinaryOp::Add, Type::I64) => {
                wanted |= u64::from(makes_address[at]) << 1;
            }
            Instr::Call(_) | Instr::Calli(_) | Instr::Retv => wanted = 0,
            Instr::Pop => wanted <<= 1,
            Instr::Dup => wanted = wanted >> 2 << 1,
            _ => {}
        }
    }
    makes_address
}

impl Lowering<'_> {
    /// Lowers an `ixa`, or a sum that acts as one.
    pub(super) fn index(&mut self, kind: Index, scale: u32) {
        let ([index], mut address) = (self.pop(), self.pop_address());
        if let Operand::Const(bits) = index {
            let widened = match kind {
                Index::S32 => bits as i32 as u64,
                Index::U32 => (bits as u32).into(),
                Index::I64 => bits,
            };
            return self.push_address(address.plus(widened.wrapping_mul(scale.into())));
        }
        if address.index.is_some() {
            address.base = self.address_value(Address { offset: 0, ..address });
        }
        self.push_address(Address { index: Some((index, kind, scale)), ..address });
    }

    pub(super) fn push_address(&mut self, address: Address) {
        match address.last_step().filter(|_| !self.makes_address[self.at]) {
            Some((kind, earlier, operand)) => {
                let earlier = self.address_value(earlier);
                self.produce(kind, Type::I64, [earlier, operand]);
            }
            None => self.stack.push(Entry::Address(address)),
        }
    }

    fn pop_address(&mut self) -> Address {
        match self.pop_entry() {
            Entry::Address(address) => address,
            Entry::Value(base, _) => Address::of(base),
        }
    }

    pub(super) fn address_value(&mut self, address: Address) -> Operand {
        let Some((kind, earlier, operand)) = address.last_step() else { return address.base };
        let earlier = self.address_value(earlier);
        self.temp(kind, Type::I64, [earlier, operand])
    }

    /// The access whose address is on top of the stack, with its base and index.
    pub(super) fn pop_access(
        &mut self,
        ty: Type,
        width: Width,
        offset: i32,
    ) -> (Access, [Operand; 2]) {
        let mut address = self.pop_address().plus(offset as u64);
        let fits = |&(_, kind, scale): &(_, _, u32)| {
            scale as usize == width.bytes(ty) || (kind, scale) == (Index::I64, 1)
        };
        if !(MIN_OFFSET..=i32::MAX.into()).contains(&(address.offset as i64)) {
            address = Address::of(self.address_value(address));
        } else if !address.index.as_ref().is_none_or(fits) {
            address = Address::of(self.address_value(Address { offset: 0, ..address }))
                .plus(address.offset);
        }
        let Address { base, index, offset } = address;
        let access = Access {
            ty,
            width,
            offset: offset as i32,
            index: index.map(|(_, kind, scale)| (kind, scale)),
        };
        (access, [base, index.map_or(NONE, |(index, ..)| index)])
    }
}
