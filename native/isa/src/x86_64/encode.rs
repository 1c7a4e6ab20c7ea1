//! Each shape's bytes. Where an instruction has several encodings, this picks the one that the GNU
//! assembler picks, so that a test can compare the two byte for byte.

use super::{Cond, Inst, Locate, Precision, RAX, RBP, RDI, RSP, Size, Unary};
use crate::{Base, Code, Memory, Place, Reg, Symbol};

// These are the psABI's numbers for relocations.
const PC32: u32 = 2;
const PLT32: u32 = 4;
const TLSGD: u32 = 19;

const OPERAND_SIZE_PREFIX: u8 = 0x66;
const REX: u8 = 0x40;
const REX_WIDE: u8 = REX | 8;

/// All of an instruction but its register-or-memory operand, which is called its place.
#[derive(Clone, Copy)]
struct Form {
    /// It is written `0xPP_EE_OO`, as in the rows.
    opcode: u32,
    /// A word takes a prefix, and a quad takes a bit of the REX prefix.
    size: Size,
    /// This is the other register, or a digit that completes the opcode.
    field: u8,
    /// The REX prefix, or zero, so far as it does not depend on the size or the place.
    rex: u8,
    place_is_byte: bool,
    /// This is the value and the number of its bytes.
    immediate: (i32, usize),
}

impl Form {
    /// The size is `Long` for an opcode that has no sizes.
    #[inline(always)]
    fn with_digit(opcode: u32, size: Size, digit: u8) -> Form {
        let place_is_byte = size == Size::Byte;
        Form { opcode, size, field: digit, rex: 0, place_is_byte, immediate: (0, 0) }
    }

    #[inline(always)]
    fn with_reg(opcode: u32, size: Size, reg: Reg) -> Form {
        let rex = rex_bit(reg, 4) | if size == Size::Byte { rex_for_byte(reg) } else { 0 };
        Form { rex, ..Form::with_digit(opcode, size, reg.0 & 7) }
    }

    #[inline(always)]
    fn and_immediate(self, value: i32, bytes: usize) -> Form {
        Form { immediate: (value, bytes), ..self }
    }
}

/// The REX prefix that says, by one of its bits, that a register is one of the upper eight.
#[inline(always)]
fn rex_bit(reg: Reg, bit: u8) -> u8 {
    if reg.0 & 8 != 0 { REX | bit } else { 0 }
}

/// Without a REX prefix, the byte registers 4 to 7 would be `ah` to `bh`.
#[inline(always)]
fn rex_for_byte(reg: Reg) -> u8 {
    if reg.0 >= 4 { REX } else { 0 }
}

/// Most operations have an even opcode for bytes, and the next one for the other sizes.
#[inline(always)]
fn by_size(byte_opcode: u32, size: Size) -> u32 {
    if size == Size::Byte { byte_opcode } else { byte_opcode + 1 }
}

/// The bytes of a full immediate. That of a quad is extended from four.
#[inline(always)]
fn immediate_bytes(size: Size) -> usize {
    size.bytes().min(4)
}

/// Whether an operation of this size can extend the immediate from one byte.
#[inline(always)]
fn is_short(value: i32, size: Size) -> bool {
    match size {
        Size::Byte => false,
        Size::Word => i8::try_from(value as i16).is_ok(),
        Size::Long | Size::Quad => i8::try_from(value).is_ok(),
    }
}

pub(super) fn encode(inst: &Inst, code: &mut Code) {
    if let Some((form, place)) = general_form(inst, code) {
        with_place(form, place, code);
    }
}

/// Gives the form and place of an instruction, or else appends all its bytes.
#[inline(always)]
fn general_form(inst: &Inst, code: &mut Code) -> Option<(Form, Place)> {
    let sse = |opcode: u32, reg: Reg| Form::with_reg(opcode, Size::Long, reg);
    Some(match *inst {
        Inst::OnMemory { op, memory } => {
            let (opcode, digit) = op.code();
            (Form::with_digit(opcode, Size::Long, digit), memory.into())
        }

        Inst::Load { size, dest, source: Place::Reg(source) } => {
            (Form::with_reg(by_size(0x88, size), size, source), dest.into())
        }
        Inst::Load { size, dest, source } => {
            (Form::with_reg(by_size(0x8a, size), size, dest), source)
        }
        Inst::Store { size, dest, source } => {
            (Form::with_reg(by_size(0x88, size), size, source), dest)
        }
        Inst::StoreImmediate { size, dest, value } if !has_short_form(inst) => {
            let form = Form::with_digit(by_size(0xc6, size), size, 0);
            (form.and_immediate(value, immediate_bytes(size)), dest)
        }
        Inst::Extend { op, size, dest, source } => {
            let (opcode, source_size) = op.code();
            let place_is_byte = source_size == Size::Byte;
            (Form { place_is_byte, ..Form::with_reg(opcode, size, dest) }, source)
        }
        Inst::LoadAddress { size, dest, address } => {
            (Form::with_reg(0x8d, size, dest), address.into())
        }
        Inst::Exchange { one, other } if !has_short_form(inst) => {
            (Form::with_reg(0x87, Size::Quad, one), other.into())
        }
        Inst::Push(source @ Place::Memory(_)) => (Form::with_digit(0xff, Size::Long, 6), source),
        Inst::Pop(dest @ Place::Memory(_)) => (Form::with_digit(0x8f, Size::Long, 0), dest),

        Inst::Alu { op, size, dest, source: Place::Reg(source) } => {
            (Form::with_reg(by_size(8 * u32::from(op.code()), size), size, source), dest.into())
        }
        Inst::Alu { op, size, dest, source } => {
            (Form::with_reg(by_size(8 * u32::from(op.code()) + 2, size), size, dest), source)
        }
        Inst::AluInto { op, size, dest, source } => {
            (Form::with_reg(by_size(8 * u32::from(op.code()), size), size, source), dest)
        }
        Inst::AluImmediate { op, size, dest, value } if is_short(value, size) => {
            (Form::with_digit(0x83, size, op.code()).and_immediate(value, 1), dest)
        }
        Inst::AluImmediate { op, size, dest, value } if !has_short_form(inst) => {
            let form = Form::with_digit(by_size(0x80, size), size, op.code());
            (form.and_immediate(value, immediate_bytes(size)), dest)
        }
        Inst::Unary { op, size, dest } => {
            let opcode = if matches!(op, Unary::Inc | Unary::Dec) { 0xfe } else { 0xf6 };
            (Form::with_digit(by_size(opcode, size), size, op.code()), dest)
        }
        Inst::Shift { op, size, dest, count } => {
            let form = |opcode| Form::with_digit(by_size(opcode, size), size, op.code());
            match count {
                None => (form(0xd2), dest),
                Some(1) => (form(0xd0), dest),
                Some(count) => (form(0xc0).and_immediate(count.into(), 1), dest),
            }
        }
        Inst::Multiply { size, dest, source } => (Form::with_reg(0x0f_af, size, dest), source),
        Inst::MultiplyImmediate { size, dest, source, value } => {
            let (opcode, bytes) =
                if is_short(value, size) { (0x6b, 1) } else { (0x69, immediate_bytes(size)) };
            (Form::with_reg(opcode, size, dest).and_immediate(value, bytes), source)
        }
        Inst::DoubleWidth { op, size, source } => {
            (Form::with_digit(by_size(0xf6, size), size, op.code()), source)
        }
        Inst::Count { op, size, dest, source } => (Form::with_reg(op.code(), size, dest), source),
        Inst::Atomic { op, size, memory, reg } => {
            (Form::with_reg(by_size(op.code(), size), size, reg), memory.into())
        }

        Inst::Test { size, left, right } => {
            (Form::with_reg(by_size(0x84, size), size, right), left)
        }
        Inst::TestImmediate { size, left, value } if !has_short_form(inst) => {
            let form = Form::with_digit(by_size(0xf6, size), size, 0);
            (form.and_immediate(value, immediate_bytes(size)), left)
        }
        Inst::BitTest { size, bits, position } => {
            (Form::with_reg(0x0f_a3, size, position), bits.into())
        }
        Inst::SetIf { cond, dest } => {
            (Form::with_digit(0x0f_90 + u32::from(cond.code()), Size::Byte, 0), dest.into())
        }
        Inst::MoveIf { cond, size, dest, source } => {
            (Form::with_reg(0x0f_40 + u32::from(cond.code()), size, dest), source)
        }
        Inst::Indirect { op, target } => (Form::with_digit(0xff, Size::Long, op.code().1), target),

        Inst::FloatLoad { precision, dest, source } => {
            (sse(precision.code() | 0x0f_10, dest), source)
        }
        Inst::FloatStore { precision, dest, source } => {
            (sse(precision.code() | 0x0f_11, source), dest.into())
        }
        Inst::Scalar { op, precision, dest, source } => {
            (sse(precision.code() | op.code(), dest), source)
        }
        Inst::FloatCompare { op, precision, left, right } => {
            let prefix = if precision == Precision::Double { 0x66_00_00 } else { 0 };
            (sse(prefix | op.code(), left), right)
        }
        Inst::MaskIfEqual { precision, dest, source } => {
            (sse(precision.code() | 0x0f_c2, dest).and_immediate(0, 1), source)
        }
        Inst::Packed { op, dest, source } => (sse(op.code(), dest), source.into()),
        Inst::VectorLoad { dest, source } => (sse(0x0f_10, dest), source.into()),
        Inst::VectorStore { dest, source } => (sse(0x0f_11, source), dest.into()),
        Inst::IntegerToFloat { precision, size, dest, source } => {
            (Form::with_reg(precision.code() | 0x0f_2a, size, dest), source)
        }
        Inst::FloatToInteger { precision, size, dest, source } => {
            (Form::with_reg(precision.code() | 0x0f_2c, size, dest), source)
        }
        Inst::ToVector { size: Size::Quad, dest, source: source @ Place::Memory(_) } => {
            (sse(0xf3_0f_7e, dest), source)
        }
        Inst::ToVector { size, dest, source } => (Form::with_reg(0x66_0f_6e, size, dest), source),
        Inst::FromVector { size: Size::Quad, dest: dest @ Place::Memory(_), source } => {
            (sse(0x66_0f_d6, source), dest)
        }
        Inst::FromVector { size, dest, source } => (Form::with_reg(0x66_0f_7e, size, source), dest),

        _ => {
            without_place(inst, code);
            return None;
        }
    })
}

/// Whether an instruction's registers let it do without the byte that describes a place.
#[inline(always)]
fn has_short_form(inst: &Inst) -> bool {
    match *inst {
        Inst::StoreImmediate { size, dest: Place::Reg(_), .. } => size != Size::Quad,
        Inst::AluImmediate { dest: place, .. } | Inst::TestImmediate { left: place, .. } => {
            place == Place::Reg(RAX)
        }
        Inst::Exchange { one, other } => one == RAX || other == RAX,
        _ => false,
    }
}

/// Appends an instruction that has no general form.
#[inline]
fn without_place(inst: &Inst, code: &mut Code) {
    match *inst {
        Inst::Simd(simd) => simd.encode(code),
        Inst::Plain(op) => code.bytes.extend_from_slice(op.code()),
        Inst::StoreImmediate { size, dest: Place::Reg(dest), value } => {
            with_reg_in_opcode(if size == Size::Byte { 0xb0 } else { 0xb8 }, size, dest, code);
            code.put(value as u64, size.bytes());
        }
        Inst::LoadWide { dest, value } => {
            with_reg_in_opcode(0xb8, Size::Quad, dest, code);
            code.put(value as u64, 8);
        }
        Inst::Exchange { one: RAX, other: RAX } => code.bytes.push(0x90),
        Inst::Exchange { one: RAX, other: reg } | Inst::Exchange { one: reg, other: RAX } => {
            with_reg_in_opcode(0x90, Size::Quad, reg, code);
        }
        Inst::Push(Place::Reg(reg)) => with_reg_in_opcode(0x50, Size::Long, reg, code),
        Inst::Pop(Place::Reg(reg)) => with_reg_in_opcode(0x58, Size::Long, reg, code),
        Inst::AluImmediate { op, size, value, .. } => {
            start(by_size(8 * u32::from(op.code()) + 4, size), size, 0, code);
            code.put(value as u64, immediate_bytes(size));
        }
        Inst::TestImmediate { size, value, .. } => {
            start(by_size(0xa8, size), size, 0, code);
            code.put(value as u64, immediate_bytes(size));
        }
        Inst::SpreadSign(size) => start(0x99, size, 0, code),
        Inst::ByteSwap { size, reg } => with_reg_in_opcode(0x0f_c8, size, reg, code),
        Inst::Jump { cond, label } => {
            start(long_jump_opcode(cond), Size::Long, 0, code);
            distance_to(Symbol::Local(label), PC32, code);
        }
        Inst::Direct { op, target, .. } => {
            code.bytes.push(op.code().0);
            distance_to(target, PLT32, code);
        }
        Inst::Locate { op, dest, symbol } => locate(op, dest, symbol, code),
        Inst::LocateDynamically { symbol, resolver } => {
            // The linker knows these 16 bytes, padding included, and replaces them where it can.
            code.bytes.extend([OPERAND_SIZE_PREFIX, REX_WIDE, 0x8d, RDI.0 << 3 | 5]);
            distance_to(symbol, TLSGD, code);
            code.bytes.extend([OPERAND_SIZE_PREFIX, OPERAND_SIZE_PREFIX, REX_WIDE, 0xe8]);
            distance_to(resolver, PLT32, code);
        }
        _ => unreachable!("the other instructions have a general form"),
    }
}

/// Appends the prefixes and the opcode.
#[inline(always)]
fn start(opcode: u32, size: Size, rex: u8, code: &mut Code) {
    let [last, escape, prefix, _] = opcode.to_le_bytes();
    let rex = if size == Size::Quad { rex | REX_WIDE } else { rex };
    let size_prefix = if size == Size::Word { OPERAND_SIZE_PREFIX } else { 0 };
    let (mut bytes, mut count) = (u64::from(last), 1);
    for byte in [escape, rex, prefix, size_prefix] {
        if byte != 0 {
            (bytes, count) = (bytes << 8 | u64::from(byte), count + 1);
        }
    }
    code.put(bytes, count);
}

#[inline]
fn with_reg_in_opcode(opcode: u32, size: Size, reg: Reg, code: &mut Code) {
    let rex = rex_bit(reg, 1) | if size == Size::Byte { rex_for_byte(reg) } else { 0 };
    start(opcode + u32::from(reg.0 & 7), size, rex, code);
}

#[inline(always)]
fn with_place(form: Form, place: Place, code: &mut Code) {
    let (value, immediate_size) = form.immediate;
    match place {
        Place::Reg(reg) => {
            let for_byte = if form.place_is_byte { rex_for_byte(reg) } else { 0 };
            start(form.opcode, form.size, form.rex | rex_bit(reg, 1) | for_byte, code);
            let operands = 0xc0 | form.field << 3 | reg.0 & 7;
            code.put((value as u64) << 8 | u64::from(operands), 1 + immediate_size);
        }
        Place::Memory(memory) => {
            let mut rex = form.rex;
            if let Base::Reg(base) = memory.base {
                rex |= rex_bit(base, 1);
            }
            if let Some((index, _)) = memory.index {
                rex |= rex_bit(index, 2);
            }
            start(form.opcode, form.size, rex, code);
            address(form.field << 3, memory, immediate_size, 1, code);
            if immediate_size > 0 {
                code.put(value as u64, immediate_size);
            }
        }
    }
}

/// Appends the ModR/M byte and what follows from it: a SIB byte and an offset. An offset of one
/// byte counts in `unit`s.
#[inline(always)]
pub(super) fn address(
    field: u8,
    memory: Memory,
    immediate_size: usize,
    unit: i32,
    code: &mut Code,
) {
    let Memory { base, index, mut offset } = memory;
    // The encodings that `rbp` and `rsp` would have stand for "no base" and "a SIB byte follows".
    let (low_base, mode, offset_size) = match base {
        Base::Symbol(symbol) => {
            code.bytes.push(field | RBP.0);
            code.refer(PC32, symbol, i64::from(offset) - 4 - immediate_size as i64);
            return code.put(0, 4);
        }
        Base::None => (RBP.0, 0, 4),
        Base::Reg(base) => match i8::try_from(offset / unit) {
            _ if offset == 0 && base.0 & 7 != RBP.0 => (base.0 & 7, 0, 0),
            Ok(units) if offset % unit == 0 => {
                offset = units.into();
                (base.0 & 7, 0x40, 1)
            }
            _ => (base.0 & 7, 0x80, 4),
        },
    };
    let offset = u64::from(offset as u32);
    if index.is_some() || base == Base::None || low_base == RSP.0 {
        let (index, scale) = index.unwrap_or((RSP, 1));
        let sib = (scale.trailing_zeros() as u8) << 6 | (index.0 & 7) << 3 | low_base;
        let both = u16::from_le_bytes([mode | field | RSP.0, sib]);
        code.put(offset << 16 | u64::from(both), 2 + offset_size);
    } else {
        code.put(offset << 8 | u64::from(mode | field | low_base), 1 + offset_size);
    }
}

/// Appends four bytes for the distance from their end.
fn distance_to(symbol: Symbol, relocation: u32, code: &mut Code) {
    code.refer(relocation, symbol, -4);
    code.put(0, 4);
}

fn locate(op: Locate, dest: Reg, symbol: Symbol, code: &mut Code) {
    const THREAD_SEGMENT_PREFIX: u8 = 0x64;
    if op != Locate::Global {
        code.bytes.push(THREAD_SEGMENT_PREFIX);
        let own_address = Memory { base: Base::None, index: None, offset: 0 };
        encode(&Inst::Load { size: Size::Quad, dest, source: own_address.into() }, code);
    }
    if op == Locate::OwnThreadLocal {
        // A large offset makes room for the four bytes that the linker fills in.
        let address = Memory::at(dest, i32::MAX);
        encode(&Inst::LoadAddress { size: Size::Quad, dest, address }, code);
        code.bytes.truncate(code.bytes.len() - 4);
        code.refer(op.code(), symbol, 0);
        code.put(0, 4);
    } else {
        let load_or_add = if op == Locate::Global { 0x8b } else { 0x03 };
        start(load_or_add, Size::Quad, rex_bit(dest, 4), code);
        code.bytes.push((dest.0 & 7) << 3 | RBP.0);
        distance_to(symbol, op.code(), code);
    }
}

#[inline]
fn long_jump_opcode(cond: Option<Cond>) -> u32 {
    cond.map_or(0xe9, |cond| 0x0f_80 + u32::from(cond.code()))
}

#[inline]
pub(super) fn jump(cond: Option<Cond>, distance: i64, size: usize, code: &mut Code) {
    let from_end = (distance - size as i64) as u64;
    if size == 2 {
        let opcode = cond.map_or(0xeb, |cond| 0x70 + cond.code());
        code.put(from_end << 8 | u64::from(opcode), 2);
    } else {
        start(long_jump_opcode(cond), Size::Long, 0, code);
        code.put(from_end, 4);
    }
}

pub(super) fn pad(mut count: usize, code: &mut Code) {
    /// These are the manual's recommended forms of `nop`, and two more with prefixes.
    const NOPS: [&[u8]; 11] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0f, 0x1f, 0x00],
        &[0x0f, 0x1f, 0x40, 0x00],
        &[0x0f, 0x1f, 0x44, 0x00, 0x00],
        &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
        &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
        &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    ];
    while count > 0 {
        let nop = NOPS[count.min(NOPS.len()) - 1];
        code.bytes.extend_from_slice(nop);
        count -= nop.len();
    }
}
