//! The few x86-64 encodings that the JIT needs, written straight into a buffer.

use alloc::vec::Vec;

/// The general registers by their numbers, and from 16 the SSE registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u8);

pub const RAX: Reg = Reg(0);
pub const RCX: Reg = Reg(1);
pub const RDX: Reg = Reg(2);
pub const RBX: Reg = Reg(3);
pub const RSP: Reg = Reg(4);
pub const RBP: Reg = Reg(5);
pub const RSI: Reg = Reg(6);
pub const RDI: Reg = Reg(7);
pub const XMM0: Reg = xmm(0);
pub const XMM1: Reg = xmm(1);

pub const fn xmm(number: u8) -> Reg {
    Reg(16 + number)
}

impl Reg {
    #[inline]
    pub fn is_float(self) -> bool {
        self.0 >= 16
    }

    /// The bit of its number that goes into the REX prefix.
    #[inline]
    fn high_bit(self) -> u8 {
        self.0 >> 3 & 1
    }

    /// Its bit in a set of registers.
    pub const fn bit(self) -> u32 {
        1 << self.0
    }
}

/// A register or memory operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rm {
    Reg(Reg),
    /// The index comes with the logarithm of its scale.
    Memory {
        base: Option<Reg>,
        index: Option<(Reg, u8)>,
        offset: i32,
    },
}

impl From<Reg> for Rm {
    fn from(reg: Reg) -> Rm {
        Rm::Reg(reg)
    }
}

#[inline]
pub fn at(base: Reg, offset: i32) -> Rm {
    Rm::Memory { base: Some(base), index: None, offset }
}

#[inline]
pub fn indexed(base: Reg, index: Reg, shift: u8, offset: i32) -> Rm {
    Rm::Memory { base: Some(base), index: Some((index, shift)), offset }
}

/// The condition codes. The lowest bit negates one.
#[derive(Clone, Copy, PartialEq)]
pub struct Cc(u8);

impl Cc {
    pub const OVERFLOW: Cc = Cc(0);
    pub const BELOW: Cc = Cc(2);
    pub const EQUAL: Cc = Cc(4);
    pub const ABOVE: Cc = Cc(7);
    pub const SIGN: Cc = Cc(8);
    pub const LESS: Cc = Cc(12);
    pub const GREATER: Cc = Cc(15);
}

impl core::ops::Not for Cc {
    type Output = Cc;

    fn not(self) -> Cc {
        Cc(self.0 ^ 1)
    }
}

/// An opcode, with any `0f` escape in its second byte and any mandatory prefix in its third.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Opcode(u32);

impl Opcode {
    /// These need a REX prefix, without which the byte registers 4 to 7 would be AH to BH.
    #[inline]
    fn has_byte_operand(self) -> bool {
        matches!(self, opcode::STORE8 | opcode::MOVZX8 | opcode::MOVSX8)
    }
}

/// An opcode that takes a further three bits in place of a register.
#[derive(Clone, Copy)]
pub struct Extended(Opcode, u8);

/// The operations that share one pattern of encodings.
#[derive(Clone, Copy, PartialEq)]
pub enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Cmp = 7,
}

#[derive(Clone, Copy)]
pub enum Shift {
    Rol = 0,
    Shl = 4,
    Shr = 5,
    Sar = 7,
}

pub mod opcode {
    use super::{Extended, Opcode};

    macro_rules! opcodes {
        ($($name:ident $code:literal)*) => { $(pub const $name: Opcode = Opcode($code);)* };
    }
    opcodes! {
        LOAD 0x8b  STORE 0x89  STORE8 0x88  STORE16 0x66_00_89  LEA 0x8d  TEST 0x85  IMUL 0x0f_af  IMUL_IMMEDIATE 0x69
        MOVZX8 0x0f_b6  MOVZX16 0x0f_b7  MOVSX8 0x0f_be  MOVSX16 0x0f_bf  MOVSX32 0x63
        BSF 0x0f_bc  BSR 0x0f_bd  POPCNT 0xf3_0f_b8
        MOVAPS 0x0f_28  LOAD128 0x0f_10  STORE128 0x0f_11  XORPS 0x0f_57  ANDPS 0x0f_54
        TO_SSE 0x66_0f_6e  FROM_SSE 0x66_0f_7e  UCOMISS 0x0f_2e  UCOMISD 0x66_0f_2e
    }
    // These take their precision from `scalar`.
    opcodes! {
        FROM_INTEGER 0x0f_2a  TO_INTEGER 0x0f_2c  SQRT 0x0f_51  ADD 0x0f_58  MUL 0x0f_59  OTHER_PRECISION 0x0f_5a
        SUB 0x0f_5c  DIV 0x0f_5e  COMPARE 0x0f_c2
    }

    pub const TEST_IMMEDIATE: Extended = Extended(Opcode(0xf7), 0);
    pub const NOT: Extended = Extended(Opcode(0xf7), 2);
    pub const NEG: Extended = Extended(Opcode(0xf7), 3);
    pub const MUL_WIDE: Extended = Extended(Opcode(0xf7), 4);
    pub const IMUL_WIDE: Extended = Extended(Opcode(0xf7), 5);
    pub const DIVIDE: Extended = Extended(Opcode(0xf7), 6);
    pub const IDIVIDE: Extended = Extended(Opcode(0xf7), 7);
    pub const CALL: Extended = Extended(Opcode(0xff), 2);
    pub const JUMP: Extended = Extended(Opcode(0xff), 4);
    pub const PUSH: Extended = Extended(Opcode(0xff), 6);
    pub const POP: Extended = Extended(Opcode(0x8f), 0);

    pub fn scalar(opcode: Opcode, double: bool) -> Opcode {
        Opcode(opcode.0 | if double { 0xf2_00_00 } else { 0xf3_00_00 })
    }
}

/// The end of a 32-bit distance that is yet to be filled in.
#[derive(Clone, Copy)]
#[must_use]
pub struct Patch(usize);

#[derive(Default)]
pub struct Assembler {
    pub bytes: Vec<u8>,
}

impl Assembler {
    #[inline]
    pub fn here(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn word(&mut self, value: i32) -> Patch {
        self.bytes.extend_from_slice(&value.to_le_bytes());
        self.last_word()
    }

    #[inline]
    pub fn last_word(&self) -> Patch {
        Patch(self.here())
    }

    pub fn set_word(&mut self, Patch(end): Patch, value: i32) {
        self.bytes[end - 4..end].copy_from_slice(&value.to_le_bytes());
    }

    pub fn aim(&mut self, patch: Patch, target: usize) {
        self.set_word(patch, target.wrapping_sub(patch.0) as i32);
    }

    pub fn aim_here(&mut self, patch: Patch) {
        self.aim(patch, self.here());
    }

    /// Pads with breakpoints, so control must not fall into the padding.
    pub fn align(&mut self, alignment: usize) {
        self.bytes.resize(self.here().next_multiple_of(alignment), 0xcc);
    }

    /// Appends the low bytes of a word. Appending them all and dropping some takes no loop and no
    /// branch.
    #[inline(always)]
    fn put(&mut self, bytes: u64, count: usize) {
        let end = self.here() + count;
        self.bytes.extend_from_slice(&bytes.to_le_bytes());
        self.bytes.truncate(end);
    }

    #[inline(always)]
    fn start(&mut self, Opcode(code): Opcode, rex: u8, needs_rex: bool) {
        let [last, escape, prefix, _] = code.to_le_bytes();
        let (mut bytes, mut count) = (u64::from(last), 1);
        for (byte, wanted) in
            [(escape, escape != 0), (0x40 | rex, rex != 0 || needs_rex), (prefix, prefix != 0)]
        {
            (bytes, count) =
                if wanted { (bytes << 8 | u64::from(byte), count + 1) } else { (bytes, count) };
        }
        self.put(bytes, count);
    }

    /// An instruction with a register and a register or memory operand, 64 bits wide or not.
    #[inline(always)]
    pub fn op(&mut self, code: Opcode, wide: bool, reg: Reg, rm: impl Into<Rm>) {
        let (rex, field) = (u8::from(wide) << 3 | reg.high_bit() << 2, (reg.0 & 7) << 3);
        match rm.into() {
            Rm::Reg(other) => {
                self.between_registers(code, rex | other.high_bit(), field | other.0 & 7)
            }
            Rm::Memory { base, index, offset } => {
                let high_index = index.map_or(0, |(index, _)| index.high_bit());
                let rex = rex | high_index << 1 | base.map_or(0, Reg::high_bit);
                self.start(code, rex, code.has_byte_operand());
                self.memory_operand(field, base, index, offset);
            }
        }
    }

    #[inline]
    fn between_registers(&mut self, code: Opcode, rex: u8, fields: u8) {
        self.start(code, rex, code.has_byte_operand());
        self.bytes.push(0xc0 | fields);
    }

    #[inline]
    fn memory_operand(
        &mut self,
        field: u8,
        base: Option<Reg>,
        index: Option<(Reg, u8)>,
        offset: i32,
    ) {
        let low_base = base.map_or(RBP.0, |base| base.0 & 7);
        let (mode, offset_size) = match i8::try_from(offset) {
            _ if base.is_none() => (0, 4),
            Ok(0) if low_base != RBP.0 => (0, 0),
            Ok(_) => (0x40, 1),
            Err(_) => (0x80, 4),
        };
        let offset = u64::from(offset as u32);
        if index.is_some() || base.is_none() || low_base == RSP.0 {
            let (index, shift) = index.unwrap_or((RSP, 0));
            let both = u16::from_le_bytes([
                mode | field | RSP.0,
                shift << 6 | (index.0 & 7) << 3 | low_base,
            ]);
            self.put(offset << 16 | u64::from(both), 2 + offset_size);
        } else {
            self.put(offset << 8 | u64::from(mode | field | low_base), 1 + offset_size);
        }
    }

    pub fn unary(&mut self, Extended(code, extension): Extended, wide: bool, rm: impl Into<Rm>) {
        self.op(code, wide, Reg(extension), rm);
    }

    pub fn alu(&mut self, op: Alu, wide: bool, dest: Reg, source: impl Into<Rm>) {
        self.op(Opcode(8 * op as u32 + 3), wide, dest, source);
    }

    pub fn alu_into(&mut self, op: Alu, wide: bool, dest: Rm, source: Reg) {
        self.op(Opcode(8 * op as u32 + 1), wide, source, dest);
    }

    pub fn alu_immediate(&mut self, op: Alu, wide: bool, dest: impl Into<Rm>, value: i32) {
        let Ok(small) = i8::try_from(value) else {
            _ = self.alu_patchable(op, wide, dest, value);
            return;
        };
        self.op(Opcode(0x83), wide, Reg(op as u8), dest);
        self.bytes.push(small as u8);
    }

    pub fn alu_patchable(&mut self, op: Alu, wide: bool, dest: impl Into<Rm>, value: i32) -> Patch {
        self.op(Opcode(0x81), wide, Reg(op as u8), dest);
        self.word(value)
    }

    /// Shifts by a count, or else by CL.
    pub fn shift(&mut self, op: Shift, wide: bool, reg: Reg, count: Option<u8>) {
        self.op(Opcode(if count.is_some() { 0xc1 } else { 0xd3 }), wide, Reg(op as u8), reg);
        self.bytes.extend(count);
    }

    pub fn bswap(&mut self, wide: bool, reg: Reg) {
        self.start(Opcode(0x0f_c8 + u32::from(reg.0 & 7)), u8::from(wide) << 3 | reg.0 >> 3, false);
    }

    /// Fills RDX with the sign of RAX.
    pub fn spread_sign(&mut self, wide: bool) {
        self.start(Opcode(0x99), u8::from(wide) << 3, false);
    }

    /// Leaves the flags alone.
    pub fn load_constant(&mut self, reg: Reg, value: u64) {
        if let (Err(_), Ok(negative)) = (u32::try_from(value), i32::try_from(value as i64)) {
            return self.store_constant(8, reg.into(), negative);
        }
        let wide = value > u32::MAX.into();
        self.start(Opcode(0xb8 + u32::from(reg.0 & 7)), u8::from(wide) << 3 | reg.0 >> 3, false);
        self.put(value, if wide { 8 } else { 4 });
    }

    pub fn store_constant(&mut self, size: usize, dest: Rm, value: i32) {
        self.op(
            Opcode([0xc6, 0x66_00_c7, 0xc7, 0xc7][size.ilog2() as usize]),
            size == 8,
            Reg(0),
            dest,
        );
        self.put(value as u64, size.min(4));
    }

    /// Copies a whole word into a register of either kind.
    pub fn load(&mut self, dest: Reg, source: impl Into<Rm>) {
        match source.into() {
            Rm::Reg(source) if source == dest => {}
            Rm::Reg(source) if source.is_float() && dest.is_float() => {
                self.op(opcode::MOVAPS, false, dest, source)
            }
            Rm::Reg(source) if source.is_float() => self.op(opcode::FROM_SSE, true, source, dest),
            source => self.op(
                if dest.is_float() { opcode::TO_SSE } else { opcode::LOAD },
                true,
                dest,
                source,
            ),
        }
    }

    pub fn store(&mut self, dest: Rm, source: Reg) {
        match dest {
            Rm::Reg(dest) => self.load(dest, source),
            _ => self.op(
                if source.is_float() { opcode::FROM_SSE } else { opcode::STORE },
                true,
                source,
                dest,
            ),
        }
    }

    pub fn move_if(&mut self, Cc(cc): Cc, dest: Reg, source: impl Into<Rm>) {
        self.op(Opcode(0x0f_40 + u32::from(cc)), true, dest, source);
    }

    /// Gives a register 1 or 0, by way of AL.
    pub fn set_if(&mut self, Cc(cc): Cc, dest: Reg) {
        self.op(Opcode(0x0f_90 + u32::from(cc)), false, Reg(0), RAX);
        self.op(opcode::MOVZX8, false, dest, RAX);
    }

    /// A jump, conditional or not, whose target is yet to be given.
    pub fn jump(&mut self, condition: impl Into<Option<Cc>>) -> Patch {
        self.start(
            Opcode(condition.into().map_or(0xe9, |Cc(cc)| 0x0f_80 + u32::from(cc))),
            0,
            false,
        );
        self.word(0)
    }

    pub fn jump_to(&mut self, condition: Option<Cc>, target: usize) {
        match i8::try_from(target as isize - self.here() as isize - 2) {
            Ok(distance) => self
                .bytes
                .extend_from_slice(&[condition.map_or(0xeb, |Cc(cc)| 0x70 + cc), distance as u8]),
            Err(_) => {
                let patch = self.jump(condition);
                self.aim(patch, target);
            }
        }
    }

    pub fn call_to(&mut self, target: usize) {
        self.bytes.push(0xe8);
        let patch = self.word(0);
        self.aim(patch, target);
    }

    /// Calls or jumps to an address anywhere, by way of a register.
    pub fn far(&mut self, transfer: Extended, through: Reg, address: usize) {
        self.load_constant(through, address as u64);
        self.unary(transfer, false, through);
    }

    /// Puts the address of a place in this code, which is yet to be given, in one of the first
    /// eight registers.
    pub fn load_address(&mut self, reg: Reg) -> Patch {
        self.bytes.extend_from_slice(&[0x48, 0x8d, reg.0 << 3 | 5]);
        self.word(0)
    }

    pub fn push(&mut self, reg: Reg) {
        self.start(Opcode(0x50 + u32::from(reg.0 & 7)), reg.0 >> 3, false);
    }

    pub fn pop(&mut self, reg: Reg) {
        self.start(Opcode(0x58 + u32::from(reg.0 & 7)), reg.0 >> 3, false);
    }

    pub fn ret(&mut self) {
        self.bytes.push(0xc3);
    }
}
