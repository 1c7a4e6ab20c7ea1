//! The buffer that the JIT writes instructions into, and the jumps that are aimed later. It takes
//! any place and any constant, and spends further instructions on those that one cannot hold.

use super::MEMORY;
use crate::engine::jit::at;
use alloc::vec::Vec;
use svc_isa::aarch64::{
    Access, Address, Alu, Cond, Extend, IP0, IP1, Inst, LR, Plain, SP, Shift, Simd, Size, When,
    Wide, ZERO, constant,
};
use svc_isa::{Base, Memory, Place, Reg};

/// These are the assembler's own: for a value, for an address in the guest's memory, and for any
/// other address.
pub const CARRIER: Reg = IP0;
const IN_GUEST: Reg = IP1;
const REACH: Reg = LR;

const WHOLE: Size = Size::Double;
/// A constant or an address in the code is reached from this far away.
const NEARBY: i64 = 1 << 20;

/// An instruction that is yet to be completed, by its offset.
#[derive(Clone, Copy)]
#[must_use]
pub struct Patch(usize, Hole);

#[derive(Clone, Copy)]
enum Hole {
    Jump(When),
    CodeAddress(Reg),
    Literal(Reg),
    Term { dest: Reg, source: Reg },
}

/// An index with its scale, and an offset.
type Displacement = (Option<(Reg, u8)>, i32);

#[derive(Default)]
pub struct Assembler {
    bytes: Vec<u8>,
    /// Whether the code is made to be longer than the usual instructions reach.
    is_far: bool,
    has_overreached: bool,
    /// The words that are to follow the code, each with the instruction that loads it.
    literals: Vec<(u64, Patch)>,
    /// How far [`IN_GUEST`] is from the start of memory, if that is known.
    in_guest: Option<Displacement>,
    /// The register that the last instruction compared with zero.
    zero_test: Option<(Size, Reg)>,
}

impl Assembler {
    pub fn new(bytes: usize, is_far: bool) -> Assembler {
        Assembler { bytes: Vec::with_capacity(bytes), is_far, ..Assembler::default() }
    }

    /// Whether each jump and constant is within the reach of its instruction.
    pub fn reaches(&self) -> bool {
        !self.has_overreached
    }

    /// Says that control may come here from elsewhere.
    pub fn forget(&mut self) {
        (self.in_guest, self.zero_test) = (None, None);
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    pub fn here(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn put(&mut self, inst: Inst) {
        let word = inst.encoded();
        // What an instruction writes is in its lowest field, and to forget too much does no harm.
        let written = Reg(word as u8 & 31);
        self.in_guest.take_if(|(index, _)| {
            written == IN_GUEST || index.is_some_and(|(reg, _)| reg == written)
        });
        self.put_word(word);
    }

    #[inline]
    fn put_word(&mut self, word: u32) {
        self.zero_test = None;
        self.bytes.extend_from_slice(&word.to_le_bytes());
    }

    pub fn data(&mut self, word: u64) {
        self.bytes.extend_from_slice(&word.to_le_bytes());
    }

    /// Pads with undefined instructions, so control must not fall into the padding.
    pub fn align(&mut self, alignment: usize) {
        self.bytes.resize(self.here().next_multiple_of(alignment), 0);
    }

    /// Control would run through the padding, and no loop is known to gain that back.
    pub fn align_with_nops(&mut self, _alignment: usize) {}

    /// Leaves room for `count` instructions.
    fn hole(&mut self, hole: Hole, count: usize) -> Patch {
        let patch = Patch(self.here(), hole);
        for _ in 0..count {
            self.put_word(Inst::Plain(Plain::Break).encoded());
        }
        patch
    }

    fn fill(&mut self, offset: usize, words: &[u32]) {
        for (word, place) in words.iter().zip(self.bytes[offset..].chunks_mut(4)) {
            place.copy_from_slice(&word.to_le_bytes());
        }
    }

    /// Gives the distance, or zero after noting that it is too far.
    fn within(&mut self, reach: i64, distance: i64) -> i64 {
        let fits = (-reach..reach).contains(&distance);
        self.has_overreached |= !fits;
        if fits { distance } else { 0 }
    }

    pub fn aim(&mut self, Patch(offset, hole): Patch, target: usize) {
        let distance = target as i64 - offset as i64;
        match hole {
            Hole::Jump(when) => {
                let distance = self.within(when.reach(), distance);
                self.fill(offset, &[when.encoded(distance)]);
            }
            Hole::CodeAddress(dest) if self.is_far => {
                self.fill(offset, &[Inst::Nearby { dest, distance: 0 }.encoded()]);
                self.fill(offset + 4, &long_sum(dest, dest, distance as i32));
            }
            Hole::CodeAddress(dest) => {
                let distance = self.within(NEARBY, distance) as i32;
                self.fill(offset, &[Inst::Nearby { dest, distance }.encoded()]);
            }
            Hole::Literal(dest) => {
                let distance = self.within(NEARBY, distance) as i32;
                self.fill(offset, &[Inst::Literal { dest, distance }.encoded()]);
            }
            Hole::Term { .. } => unreachable!("a term is no place"),
        }
    }

    pub fn aim_here(&mut self, patch: Patch) {
        self.aim(patch, self.here());
    }

    /// Gives `dest` a sum whose second term is yet to be [given](Self::set_term).
    pub fn add_later(&mut self, dest: Reg, source: Reg) -> Patch {
        self.hole(Hole::Term { dest, source }, if self.is_far { 3 } else { 1 })
    }

    pub fn set_term(&mut self, Patch(offset, hole): Patch, term: i32) {
        let Hole::Term { dest, source } = hole else { unreachable!("`add_later` made it") };
        match Inst::add(WHOLE, dest, source, term.into()) {
            _ if self.is_far => self.fill(offset, &long_sum(dest, source, term)),
            Some(inst) => self.fill(offset, &[inst.encoded()]),
            None => self.has_overreached = true,
        }
    }

    /// Like all that does not compare or subtract, it leaves the flags alone.
    pub fn load_constant(&mut self, dest: Reg, bits: u64) {
        let steps = constant(dest, bits);
        if steps.clone().count() > 2 && !self.is_far {
            return self.load_literal(dest, bits);
        }
        for inst in steps {
            self.put(inst);
        }
    }

    pub fn load_float_constant(&mut self, dest: Reg, bits: u64) {
        if bits == 0 {
            self.put(Inst::simd_unary(Simd::Zero, 8, dest, dest, 0));
        } else if self.is_far {
            self.load_constant(CARRIER, bits);
            self.load(dest, CARRIER);
        } else {
            self.load_literal(dest, bits);
        }
    }

    fn load_literal(&mut self, dest: Reg, bits: u64) {
        self.in_guest.take_if(|(index, _)| index.is_some_and(|(reg, _)| reg == dest));
        let patch = self.hole(Hole::Literal(dest), 1);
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

    /// Appends 16 bytes that jump to an address anywhere.
    pub fn trampoline(&mut self, address: usize) {
        self.put(Inst::Literal { dest: CARRIER, distance: 8 });
        self.jump_through(CARRIER);
        self.data(address as u64);
    }

    /// Gives an address that the instruction can hold, for the same memory.
    pub fn address(&mut self, op: Access, Memory { base, index, offset }: Memory) -> Address {
        let Base::Reg(base) = base else { unreachable!("all memory is reached from a register") };
        let (near, rest) = match offset & 0xfff {
            _ if op.fits(offset) => (0, offset),
            low if op.fits(low) => (offset - low, low),
            _ => (offset, 0),
        };
        match index {
            None if near == 0 => Address::at(base, offset),
            Some((index, scale))
                if offset == 0 && (scale == 1 || i32::from(scale) == op.bytes()) =>
            {
                Address::Indexed { base, index, extend: Extend::None, is_scaled: scale != 1 }
            }
            // The next access is often to another member of the same object.
            _ if base == MEMORY => {
                if self.in_guest != Some((index, near)) {
                    self.load_address(
                        IN_GUEST,
                        Memory { base: Base::Reg(base), index, offset: near },
                    );
                    self.in_guest = Some((index, near));
                }
                Address::at(IN_GUEST, rest)
            }
            _ => {
                self.load_address(REACH, Memory { base: Base::Reg(base), index, offset: near });
                Address::at(REACH, rest)
            }
        }
    }

    pub fn access(&mut self, op: Access, reg: Reg, memory: Memory) {
        let address = self.address(op, memory);
        self.put(Inst::Access { op, reg, address });
    }

    pub fn load_address(&mut self, dest: Reg, Memory { base, index, offset }: Memory) {
        let mut sum = if let Base::Reg(base) = base { Some(base) } else { None };
        if let Some((right, scale)) = index {
            let (left, count) = (sum.unwrap_or(ZERO), scale.ilog2() as u8);
            self.put(Inst::Shifted {
                op: Alu::Add,
                size: WHOLE,
                dest,
                left,
                right,
                shift: Shift::Left,
                count,
            });
            sum = Some(dest);
        }
        match sum {
            None => self.load_constant(dest, offset as u64),
            Some(source) if source == dest && offset == 0 => {}
            Some(source) => self.arithmetic(Alu::Add, WHOLE, dest, source, offset),
        }
    }

    /// An addition or a subtraction, whose first operand may be the stack pointer.
    fn arithmetic(&mut self, op: Alu, size: Size, dest: Reg, source: Reg, number: i32) {
        if let Some(inst) = Inst::with_number(op, size, dest, source, number.into()) {
            return self.put(inst);
        }
        // A value may be waiting in one of these for the address that is being made.
        let right = if dest == REACH && source != REACH { REACH } else { CARRIER };
        for inst in constant(right, number as u64) {
            self.put(inst);
        }
        self.put(Inst::Extended {
            op,
            size,
            dest,
            left: source,
            right,
            extend: Extend::None,
            count: 0,
        });
    }

    /// Copies a whole word into a register of either kind.
    #[inline]
    pub fn load(&mut self, dest: Reg, source: impl Into<Place>) {
        match source.into() {
            Place::Reg(source) if source == dest => {}
            Place::Reg(SP) => self.load_address(dest, at(SP, 0)),
            Place::Reg(source) => self.put(Inst::copy_word(dest, source)),
            Place::Memory(memory) => {
                self.access(Access::plain(true, dest.is_float(), 8), dest, memory);
            }
        }
    }

    #[inline]
    pub fn store(&mut self, dest: impl Into<Place>, source: Reg) {
        match dest.into() {
            Place::Reg(dest) => self.load(dest, source),
            Place::Memory(memory) => {
                self.access(Access::plain(false, source.is_float(), 8), source, memory);
            }
        }
    }

    /// The place is in memory.
    pub fn store_constant(&mut self, dest: Place, value: i32) {
        if value != 0 {
            self.load_constant(CARRIER, value as u64);
        }
        self.store(dest, if value == 0 { ZERO } else { CARRIER });
    }

    fn in_register(&mut self, place: Place) -> Reg {
        let Place::Reg(reg) = place else {
            self.load(CARRIER, place);
            return CARRIER;
        };
        reg
    }

    /// Extends the low half of a word by its sign or by zeros.
    pub fn widen(&mut self, is_signed: bool, dest: Reg, source: Place) {
        let source = self.in_register(source);
        self.put(if is_signed {
            Inst::extend_sign(WHOLE, dest, source, 32)
        } else {
            Inst::copy(Size::Word, dest, source)
        });
    }

    pub fn compare(&mut self, left: Reg, right: impl Into<Place>) {
        let right = self.in_register(right.into());
        self.put(Inst::alu(Alu::SubWithFlags, WHOLE, ZERO, left, right));
    }

    pub fn compare_low_half(&mut self, left: Reg, right: i32) {
        self.compare_constant(Size::Word, left, right);
    }

    pub fn compare_constant(&mut self, size: Size, left: Reg, right: i32) {
        self.arithmetic(Alu::SubWithFlags, size, ZERO, left, right);
        self.zero_test = (right == 0).then_some((size, left));
    }

    /// Gives the condition that holds if no memory has this address.
    pub fn test_beyond_memory(&mut self, address: Reg) -> Cond {
        self.put(Inst::Mask {
            op: Alu::AndWithFlags,
            size: WHOLE,
            dest: ZERO,
            source: address,
            value: !0 << 32,
        });
        Cond::NotEqual
    }

    /// Like the next, it sets the flags as a comparison would.
    pub fn subtract(&mut self, dest: Reg, amount: impl Into<Place>) {
        let amount = self.in_register(amount.into());
        self.put(Inst::alu(Alu::SubWithFlags, WHOLE, dest, dest, amount));
    }

    pub fn subtract_constant(&mut self, dest: Reg, amount: i32) {
        self.arithmetic(Alu::SubWithFlags, WHOLE, dest, dest, amount);
    }

    pub fn add_constant(&mut self, dest: Reg, amount: i32) {
        self.load_address(dest, at(dest, amount));
    }

    /// Adds in 32 bits, and clears the upper half.
    pub fn add_low_half(&mut self, dest: Reg, source: Reg, amount: i32) {
        self.arithmetic(Alu::Add, Size::Word, dest, source, amount);
    }

    pub fn round_down(&mut self, dest: Reg, multiple: i32) {
        self.put(Inst::Mask {
            op: Alu::And,
            size: WHOLE,
            dest,
            source: dest,
            value: -multiple as u64,
        });
    }

    /// Appends a jump, conditional or not, whose target is yet to be given. It may take the place of
    /// a comparison with zero, so nothing else may need that one's flags.
    pub fn jump(&mut self, cond: impl Into<Option<Cond>>) -> Patch {
        let when = match (cond.into(), self.zero_test) {
            (None, _) => When::Always,
            (Some(cond @ (Cond::Equal | Cond::NotEqual)), Some((size, reg))) => {
                self.bytes.truncate(self.here() - 4);
                When::Zero { is_zero: cond == Cond::Equal, size, reg }
            }
            (Some(cond), _) => When::Flags(cond),
        };
        if self.is_far && when != When::Always {
            self.put_word(when.negated().encoded(8));
            return self.hole(Hole::Jump(When::Always), 1);
        }
        self.hole(Hole::Jump(when), 1)
    }

    pub fn jump_to(&mut self, cond: Option<Cond>, target: usize) {
        let patch = self.jump(cond);
        self.aim(patch, target);
    }

    pub fn call_to(&mut self, target: usize) {
        let distance = self.within(When::<Reg>::Always.reach(), target as i64 - self.here() as i64);
        self.put_word(Inst::encoded_call(distance));
    }

    pub fn jump_through(&mut self, target: impl Into<Place>) {
        let target = self.in_register(target.into());
        self.put(Inst::Indirect { target, is_call: false });
    }

    pub fn call_through(&mut self, target: impl Into<Place>) {
        let target = self.in_register(target.into());
        self.put(Inst::Indirect { target, is_call: true });
    }

    /// Calls an address anywhere.
    pub fn call_far(&mut self, address: usize) {
        for inst in constant(CARRIER, address as u64) {
            self.put(inst);
        }
        self.call_through(CARRIER);
    }

    /// Takes the return address of a call that will not return.
    pub fn take_return_address(&mut self, dest: Reg) {
        self.load(dest, LR);
    }

    /// Gives a register the address of a place in this code, which is yet to be given.
    pub fn load_code_address(&mut self, dest: Reg) -> Patch {
        self.in_guest = None;
        self.hole(Hole::CodeAddress(dest), if self.is_far { 4 } else { 1 })
    }
}

/// Three instructions that add any term of 32 bits.
fn long_sum(dest: Reg, source: Reg, term: i32) -> [u32; 3] {
    let part = |op, part: u8| Inst::Wide {
        op,
        size: Size::Word,
        dest: CARRIER,
        value: (term >> (16 * part)) as u16,
        part,
    };
    let sum = Inst::Extended {
        op: Alu::Add,
        size: WHOLE,
        dest,
        left: source,
        right: CARRIER,
        extend: Extend::I32,
        count: 0,
    };
    [part(Wide::Zeroing, 0), part(Wide::Keeping, 1), sum].map(Inst::encoded)
}
