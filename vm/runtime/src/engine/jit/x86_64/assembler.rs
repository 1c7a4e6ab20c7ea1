//! The buffer that the JIT writes instructions into, and the jumps that are aimed later. `svc-isa`
//! encodes the instructions.

use alloc::vec::Vec;
use svc_isa::x86_64::{Alu, Cond, Extend, Inst, Packed, Precision, RAX, Size, Transfer};
use svc_isa::{Base, Code, Instruction, Memory, Place, Reg, Symbol};

use crate::engine::jit::{at, field, indexed};
use svc_bytecode::Type;

#[inline]
pub fn size_of_type(ty: Type) -> Size {
    if matches!(ty, Type::I64 | Type::F64) { Size::Quad } else { Size::Long }
}

#[inline]
pub fn precision_of(ty: Type) -> Precision {
    if ty == Type::F64 { Precision::Double } else { Precision::Single }
}

/// An immediate or offset that takes all of four bytes, so that any other can replace it.
const PLACEHOLDER: i32 = i32::MAX;

/// Stands for a place in this code, until the instruction that names it is aimed.
const UNAIMED: Symbol = Symbol::Local(0);

/// The end of four bytes that are yet to be filled in.
#[derive(Clone, Copy)]
#[must_use]
pub struct Patch(usize);

#[derive(Default)]
pub struct Assembler {
    code: Code,
    /// The words that are to follow the code, each with the instruction that loads it.
    literals: Vec<(u64, Patch)>,
}

impl Assembler {
    /// All code reaches as far as it can be long, so there is no far kind.
    pub fn new(bytes: usize, _is_far: bool) -> Assembler {
        let code = Code { bytes: Vec::with_capacity(bytes), fixups: Vec::new() };
        Assembler { code, literals: Vec::new() }
    }

    /// Whether each jump and constant is within the reach of its instruction.
    pub fn reaches(&self) -> bool {
        i32::try_from(self.here()).is_ok()
    }

    /// The assembler remembers nothing of the instructions so far.
    pub fn forget(&mut self) {}

    pub fn bytes(&self) -> &[u8] {
        &self.code.bytes
    }

    #[inline]
    pub fn here(&self) -> usize {
        self.code.bytes.len()
    }

    #[inline]
    pub fn put(&mut self, inst: Inst) {
        inst.encode(&mut self.code);
    }

    /// Appends an instruction whose last four bytes are a [`PLACEHOLDER`] or an unaimed distance.
    pub fn patchable(&mut self, inst: Inst) -> Patch {
        self.put(inst);
        self.code.fixups.clear();
        Patch(self.here())
    }

    pub fn data(&mut self, word: u64) {
        self.code.put(word, 8);
    }

    fn set_word(&mut self, Patch(end): Patch, value: i32) {
        self.code.bytes[end - 4..end].copy_from_slice(&value.to_le_bytes());
    }

    pub fn aim(&mut self, patch: Patch, target: usize) {
        self.set_word(patch, target.wrapping_sub(patch.0) as i32);
    }

    pub fn aim_here(&mut self, patch: Patch) {
        self.aim(patch, self.here());
    }

    /// Pads with breakpoints, so control must not fall into the padding.
    pub fn align(&mut self, alignment: usize) {
        const BREAKPOINT: u8 = 0xcc;
        self.code.bytes.resize(self.here().next_multiple_of(alignment), BREAKPOINT);
    }

    pub fn align_with_nops(&mut self, alignment: usize) {
        Inst::pad(self.here().next_multiple_of(alignment) - self.here(), &mut self.code);
    }

    pub fn alu(&mut self, op: Alu, size: Size, dest: Reg, source: impl Into<Place>) {
        self.put(Inst::Alu { op, size, dest, source: source.into() });
    }

    pub fn alu_immediate(&mut self, op: Alu, size: Size, dest: impl Into<Place>, value: i32) {
        self.put(Inst::AluImmediate { op, size, dest: dest.into(), value });
    }

    pub fn compare(&mut self, left: Reg, right: impl Into<Place>) {
        self.alu(Alu::Cmp, Size::Quad, left, right);
    }

    pub fn compare_low_half(&mut self, left: Reg, right: i32) {
        self.alu_immediate(Alu::Cmp, Size::Long, left, right);
    }

    /// Gives the condition that holds if no memory has this address.
    pub fn test_beyond_memory(&mut self, address: Reg) -> Cond {
        self.compare(address, field!(address_limit));
        Cond::AboveOrEqual
    }

    /// Like the next, it sets the flags as a comparison would.
    pub fn subtract(&mut self, dest: Reg, amount: impl Into<Place>) {
        self.alu(Alu::Sub, Size::Quad, dest, amount);
    }

    pub fn subtract_constant(&mut self, dest: Reg, amount: i32) {
        self.alu_immediate(Alu::Sub, Size::Quad, dest, amount);
    }

    pub fn add_constant(&mut self, dest: Reg, amount: i32) {
        self.alu_immediate(Alu::Add, Size::Quad, dest, amount);
    }

    /// Adds in 32 bits, and clears the upper half.
    pub fn add_low_half(&mut self, dest: Reg, source: Reg, amount: i32) {
        self.put(Inst::LoadAddress { size: Size::Long, dest, address: at(source, amount) });
    }

    pub fn round_down(&mut self, dest: Reg, multiple: i32) {
        self.alu_immediate(Alu::And, Size::Quad, dest, -multiple);
    }

    /// Gives `dest` a sum whose second term is yet to be [given](Self::set_term).
    pub fn add_later(&mut self, dest: Reg, source: Reg) -> Patch {
        self.patchable(Inst::LoadAddress {
            size: Size::Quad,
            dest,
            address: at(source, PLACEHOLDER),
        })
    }

    pub fn set_term(&mut self, patch: Patch, term: i32) {
        self.set_word(patch, term);
    }

    pub fn store_constant(&mut self, dest: Place, value: i32) {
        self.put(Inst::StoreImmediate { size: Size::Quad, dest, value });
    }

    /// Sets the flags by a register.
    pub fn test(&mut self, size: Size, reg: Reg) {
        self.put(Inst::Test { size, left: reg.into(), right: reg });
    }

    pub fn load_address(&mut self, dest: Reg, address: Memory) {
        self.put(Inst::LoadAddress { size: Size::Quad, dest, address });
    }

    /// An address is quicker than a multiplication, for the few factors that it can have.
    pub fn multiply_by(&mut self, size: Size, dest: Reg, source: Reg, value: i32) {
        self.put(match value {
            2 | 3 | 5 | 9 => {
                let address = indexed(source, source, value as u8 - 1, 0);
                Inst::LoadAddress { size, dest, address }
            }
            4 | 8 => {
                let index = Some((source, value as u8));
                let address = Memory { base: Base::None, index, offset: 0 };
                Inst::LoadAddress { size, dest, address }
            }
            _ => Inst::MultiplyImmediate { size, dest, source: source.into(), value },
        });
    }

    /// Leaves the flags alone.
    pub fn load_constant(&mut self, dest: Reg, bits: u64) {
        self.put(Inst::constant(dest, bits));
    }

    pub fn load_float_constant(&mut self, dest: Reg, bits: u64) {
        if bits == 0 {
            self.put(Inst::Packed { op: Packed::Xor, dest, source: dest });
        } else {
            self.with_literal(bits, |literal| Inst::load_word(dest, literal));
        }
    }

    /// Appends an instruction whose last operand is a constant from after the code.
    pub fn with_literal(&mut self, bits: u64, inst: impl FnOnce(Place) -> Inst) {
        let patch = self.patchable(inst(Memory::of(UNAIMED, 0).into()));
        self.literals.push((bits, patch));
    }

    pub fn place_literals(&mut self) {
        let mut literals = core::mem::take(&mut self.literals);
        literals.sort_unstable_by_key(|&(bits, _)| bits);
        self.align(8);
        for users in literals.chunk_by(|a, b| a.0 == b.0) {
            for &(_, patch) in users {
                self.aim_here(patch);
            }
            self.data(users[0].0);
        }
    }

    /// Appends 16 bytes that jump to an address anywhere, and change no register.
    pub fn trampoline(&mut self, address: usize) {
        let target = Memory::of(UNAIMED, 0).into();
        let patch = self.patchable(Inst::Indirect { op: Transfer::Jump, target });
        self.align(8);
        self.aim_here(patch);
        self.data(address as u64);
    }

    /// Copies a whole word into a register of either kind.
    #[inline]
    pub fn load(&mut self, dest: Reg, source: impl Into<Place>) {
        let source = source.into();
        if source != Place::Reg(dest) {
            self.put(Inst::load_word(dest, source));
        }
    }

    #[inline]
    pub fn store(&mut self, dest: impl Into<Place>, source: Reg) {
        let dest = dest.into();
        if dest != Place::Reg(source) {
            self.put(Inst::store_word(dest, source));
        }
    }

    /// Extends the low half of a word by its sign or by zeros.
    pub fn widen(&mut self, is_signed: bool, dest: Reg, source: Place) {
        self.put(if is_signed {
            Inst::Extend { op: Extend::SignLong, size: Size::Quad, dest, source }
        } else {
            Inst::Load { size: Size::Long, dest, source }
        });
    }

    pub fn move_if(&mut self, cond: Cond, dest: Reg, source: impl Into<Place>) {
        self.put(Inst::MoveIf { cond, size: Size::Quad, dest, source: source.into() });
    }

    /// Gives a register 1 or 0, by way of AL.
    pub fn set_if(&mut self, cond: Cond, dest: Reg) {
        self.put(Inst::SetIf { cond, dest: RAX });
        self.put(Inst::Extend { op: Extend::ZeroByte, size: Size::Long, dest, source: RAX.into() });
    }

    /// Appends a jump, conditional or not, whose target is yet to be given.
    pub fn jump(&mut self, cond: impl Into<Option<Cond>>) -> Patch {
        let (jump, far) = (Inst::Jump { cond: cond.into(), label: 0 }, PLACEHOLDER.into());
        jump.encode_jump(far, jump.jump_size(far), &mut self.code);
        Patch(self.here())
    }

    pub fn jump_to(&mut self, cond: Option<Cond>, target: usize) {
        let (jump, distance) = (Inst::Jump { cond, label: 0 }, target as i64 - self.here() as i64);
        jump.encode_jump(distance, jump.jump_size(distance), &mut self.code);
    }

    pub fn call_to(&mut self, target: usize) {
        let call = Inst::Direct { op: Transfer::Call, target: UNAIMED, through_table: false };
        let patch = self.patchable(call);
        self.aim(patch, target);
    }

    pub fn jump_through(&mut self, target: impl Into<Place>) {
        self.put(Inst::Indirect { op: Transfer::Jump, target: target.into() });
    }

    pub fn call_through(&mut self, target: impl Into<Place>) {
        self.put(Inst::Indirect { op: Transfer::Call, target: target.into() });
    }

    /// Calls an address anywhere, by way of a register.
    pub fn call_far(&mut self, through: Reg, address: usize) {
        self.load_constant(through, address as u64);
        self.call_through(through);
    }

    /// Takes the return address of a call that will not return.
    pub fn take_return_address(&mut self, dest: Reg) {
        self.put(Inst::Pop(dest.into()));
    }

    /// Gives a register the address of a place in this code, which is yet to be given.
    pub fn load_code_address(&mut self, dest: Reg) -> Patch {
        self.patchable(Inst::LoadAddress {
            size: Size::Quad,
            dest,
            address: Memory::of(UNAIMED, 0),
        })
    }
}
