//! Each shape's bytes, which are those that the GNU assembler gives for its text.

use super::immediates::mask_fields;
use super::{
    Access, Address, Convert, Form, IP0, Inst, Locate, Select, Simd, Size, TABLE, Unary, When,
};
use crate::{Code, Reg, Symbol};

// These are the psABI's numbers for relocations.
const PAGE: u32 = 275;
/// The low part of an address, for an access of 1, 2, 4, 8 and 16 bytes.
const LOW_PART: [u32; 5] = [278, 284, 285, 286, 299];
const JUMP: u32 = 282;
const CALL: u32 = 283;
const DESCRIPTOR_PAGE: u32 = 562;
const DESCRIPTOR_LOAD: u32 = 563;
const DESCRIPTOR_ADD: u32 = 564;
const DESCRIPTOR_CALL: u32 = 569;

// These are the instructions that have no row.
const ADDRESS: u32 = 0x1000_0000;
const ADDRESS_OF_PAGE: u32 = 0x9000_0000;
const ADD_IMMEDIATE: u32 = 0x9100_0000;
const LOAD_DOUBLEWORD: u32 = 0xf940_0000;
const BRANCH: u32 = 0x1400_0000;
const BRANCH_AND_LINK: u32 = 0x9400_0000;
const BRANCH_TO_REGISTER: u32 = 0xd61f_0000;
const CALL_REGISTER: u32 = 0xd63f_0000;

/// This shifts the immediate of an addition by 12.
const SHIFTED: u32 = 1 << 22;

/// The fields `Rd`, `Rn` and `Rm`.
fn fields(dest: Reg, first: Reg, second: Reg) -> u32 {
    two_fields(dest, first) | number_of(second) << 16
}

fn two_fields(dest: Reg, first: Reg) -> u32 {
    number_of(dest) | number_of(first) << 5
}

fn number_of(reg: Reg) -> u32 {
    u32::from(reg.0 & 31)
}

fn integer_size(size: Size) -> u32 {
    (size as u32) << 31
}

fn float_size(size: Size) -> u32 {
    (size as u32) << 22
}

fn either_size(is_float: bool, size: Size) -> u32 {
    if is_float { float_size(size) } else { integer_size(size) }
}

/// A signed number in a field of so many bits.
fn signed(number: i64, bits: u32) -> u32 {
    assert!(number >> (bits - 1) == number >> 63, "{number} does not fit an instruction");
    number as u32 & ((1 << bits) - 1)
}

fn referring(code: &mut Code, bits: u32, kind: u32, symbol: Symbol, offset: i32) {
    code.refer(kind, symbol, offset.into());
    code.put(bits.into(), 4);
}

pub(super) fn encode(inst: Inst, code: &mut Code) {
    match inst {
        Inst::Access { op, reg, address: Address::Symbol { symbol, offset } } => {
            referring(code, ADDRESS_OF_PAGE | number_of(IP0), PAGE, symbol, offset);
            let kind = LOW_PART[usize::from(op.code().1)];
            referring(code, access(op, reg, Address::at(IP0, 0)), kind, symbol, offset);
        }
        Inst::Locate { op, dest, symbol, offset } => {
            let (page, in_place) = (ADDRESS_OF_PAGE | number_of(dest), two_fields(dest, dest));
            let (high, low) = match op {
                Locate::Near => (page, ADD_IMMEDIATE),
                Locate::Global | Locate::ThreadOffset => (page, LOAD_DOUBLEWORD),
                Locate::OwnThreadLocal => (ADD_IMMEDIATE | SHIFTED | in_place, ADD_IMMEDIATE),
            };
            referring(code, high, op.code().0, symbol, offset);
            referring(code, low | in_place, op.code().1, symbol, offset);
        }
        Inst::LocateDynamically { symbol } => {
            let steps = [
                (ADDRESS_OF_PAGE, DESCRIPTOR_PAGE),
                (LOAD_DOUBLEWORD | number_of(IP0), DESCRIPTOR_LOAD),
                (ADD_IMMEDIATE, DESCRIPTOR_ADD),
                (CALL_REGISTER | number_of(IP0) << 5, DESCRIPTOR_CALL),
            ];
            for (bits, kind) in steps {
                referring(code, bits, kind, symbol, 0);
            }
        }
        Inst::Call { target, is_tail: true } => referring(code, BRANCH, JUMP, target, 0),
        Inst::Call { target, is_tail: false } => referring(code, BRANCH_AND_LINK, CALL, target, 0),
        _ => code.put(inst.encoded().into(), 4),
    }
}

impl Inst {
    /// The word for an instruction that names no symbol. A jump goes to itself.
    #[inline]
    pub fn encoded(self) -> u32 {
        match self {
            Inst::Plain(op) => op.code(),
            Inst::Shifted { op, size, dest, left, right, shift, count } => {
                let shift = shift.code() << 22 | u32::from(count) << 10;
                op.code() | integer_size(size) | shift | fields(dest, left, right)
            }
            Inst::Extended { op, size, dest, left, right, extend, count } => {
                let extension = 1 << 21 | extend.code() << 13 | u32::from(count) << 10;
                op.code() | integer_size(size) | extension | fields(dest, left, right)
            }
            Inst::Immediate { op, size, dest, source, value } => {
                let value = if value < 4096 { value << 10 } else { SHIFTED | value >> 12 << 10 };
                op.code() & 0x6000_0000
                    | 0x1100_0000
                    | integer_size(size)
                    | value
                    | two_fields(dest, source)
            }
            Inst::Mask { op, size, dest, source, value } => {
                let mask = mask_fields(size, value).expect("the value is a mask") << 10;
                op.code() & 0x6000_0000
                    | 0x1200_0000
                    | integer_size(size)
                    | mask
                    | two_fields(dest, source)
            }
            Inst::Wide { op, size, dest, value, part } => {
                op.code()
                    | integer_size(size)
                    | u32::from(part) << 21
                    | u32::from(value) << 5
                    | number_of(dest)
            }
            Inst::Bitfield { op, size, dest, source, rotation, top } => {
                let bounds = u32::from(rotation) << 16 | u32::from(top) << 10;
                op.code()
                    | integer_size(size)
                    | float_size(size)
                    | bounds
                    | two_fields(dest, source)
            }
            Inst::Extract { size, dest, high, low, count } => {
                0x1380_0000
                    | integer_size(size)
                    | float_size(size)
                    | u32::from(count) << 10
                    | fields(dest, high, low)
            }
            Inst::Unary { op, size, dest, source } => {
                let whole = if op == Unary::ReverseBytes { (size as u32) << 10 } else { 0 };
                op.code() | either_size(op.is_float(), size) | whole | two_fields(dest, source)
            }
            Inst::Binary { op, size, dest, left, right } => {
                op.code() | either_size(op.is_float(), size) | fields(dest, left, right)
            }
            Inst::Multiply { op, size, dest, left, right, addend } => {
                op.code() | integer_size(size) | number_of(addend) << 10 | fields(dest, left, right)
            }
            Inst::Convert { op, to, from, dest, source } => {
                let sizes = match op {
                    Convert::FloatToFloat => float_size(from) | (to as u32) << 15,
                    _ if op.takes_float() => integer_size(to) | float_size(from),
                    _ => float_size(to) | integer_size(from),
                };
                op.code() | sizes | two_fields(dest, source)
            }
            Inst::Select { op, size, dest, then, otherwise, cond } => {
                op.code()
                    | either_size(op == Select::Float, size)
                    | cond.code() << 12
                    | fields(dest, then, otherwise)
            }
            Inst::FloatCompare { op, size, left, right } => {
                let right = right.map_or(1 << 3, |right| number_of(right) << 16);
                op.code() | float_size(size) | number_of(left) << 5 | right
            }
            Inst::FloatConstant { size, dest, code } => {
                0x1e20_1000 | float_size(size) | u32::from(code) << 13 | number_of(dest)
            }
            Inst::Access { op, reg, address } => access(op, reg, address),
            Inst::Pair { op, first, second, address } => pair(op, first, second, address),
            Inst::Ordered { op, bytes, reg, address } => {
                op.code() | bytes.ilog2() << 30 | two_fields(reg, address)
            }
            Inst::StoreExclusive { bytes, status, source, address } => {
                0x0800_fc00 | bytes.ilog2() << 30 | fields(source, address, status)
            }
            Inst::ThreadPointer { dest } => 0xd53b_d040 | number_of(dest),
            Inst::Literal { dest, distance } => {
                0x5800_0000
                    | u32::from(dest.is_float()) << 26
                    | signed((distance / 4).into(), 19) << 5
                    | number_of(dest)
            }
            Inst::Nearby { dest, distance } => {
                let distance = signed(distance.into(), 21);
                ADDRESS | (distance & 3) << 29 | distance >> 2 << 5 | number_of(dest)
            }
            Inst::Simd { op, lane, dest, left, right, number } => {
                simd(op, lane.into(), [dest, left, right], number.into())
            }
            Inst::Jump { when, .. } => when.encoded(0),
            Inst::Indirect { target, is_call } => {
                number_of(target) << 5 | if is_call { CALL_REGISTER } else { BRANCH_TO_REGISTER }
            }
            Inst::Locate { .. } | Inst::LocateDynamically { .. } | Inst::Call { .. } => {
                unreachable!("it names a symbol")
            }
        }
    }

    /// The word for a call that goes so many bytes.
    pub fn encoded_call(distance: i64) -> u32 {
        BRANCH_AND_LINK | signed(distance / 4, 26)
    }
}

impl When {
    /// The word for a jump that goes so many bytes, which have to be within its reach.
    pub fn encoded(self, distance: i64) -> u32 {
        let words = distance / 4;
        match self {
            When::Always => BRANCH | signed(words, 26),
            When::Flags(cond) => 0x5400_0000 | signed(words, 19) << 5 | cond.code(),
            When::Zero { is_zero, size, reg } => {
                0x3400_0000
                    | integer_size(size)
                    | u32::from(!is_zero) << 24
                    | signed(words, 19) << 5
                    | number_of(reg)
            }
            When::Bit { is_zero, bit, reg } => {
                let bit = u32::from(bit >> 5) << 31 | u32::from(bit & 31) << 19;
                0x3600_0000
                    | bit
                    | u32::from(!is_zero) << 24
                    | signed(words, 14) << 5
                    | number_of(reg)
            }
        }
    }
}

fn access(op: Access, reg: Reg, address: Address) -> u32 {
    let unscaled = |offset: i32| signed(offset.into(), 9) << 12;
    let (base, rest) = match address {
        Address::Offset { base, offset } if op.fits_scaled(offset) => {
            (base, 1 << 24 | ((offset / op.bytes()) as u32) << 10)
        }
        Address::Offset { base, offset } => (base, unscaled(offset)),
        Address::After { base, step } => (base, unscaled(step) | 0x400),
        Address::Before { base, step } => (base, unscaled(step) | 0xc00),
        Address::Indexed { base, index, extend, is_scaled } => (
            base,
            0x20_0800 | number_of(index) << 16 | extend.code() << 13 | u32::from(is_scaled) << 12,
        ),
        Address::Symbol { .. } => unreachable!("it names a symbol"),
    };
    op.code().0 | rest | two_fields(reg, base)
}

fn pair(op: Access, first: Reg, second: Reg, address: Address) -> u32 {
    let (base, offset, mode) = match address {
        Address::After { base, step } => (base, step, 1),
        Address::Offset { base, offset } => (base, offset, 2),
        Address::Before { base, step } => (base, step, 3),
        _ => unreachable!("a pair has no such address"),
    };
    let kind = match (op.is_float(), op.bytes()) {
        _ if op == Access::LoadI32 => 0x6800_0000,
        (false, 4) => 0x2800_0000,
        (false, _) => 0xa800_0000,
        (true, bytes) => 0x2c00_0000 | (bytes.ilog2() - 2) << 30,
    };
    let offset = signed((offset / op.bytes()).into(), 7) << 15;
    kind | mode << 23
        | u32::from(op.is_load()) << 22
        | offset
        | number_of(second) << 10
        | two_fields(first, base)
}

fn simd(op: Simd, lane: u32, [dest, left, right]: [Reg; 3], number: u32) -> u32 {
    let (one, two) = (two_fields(dest, left), fields(dest, left, right));
    let (integers, floats) = (lane.ilog2() << 22, (lane / 8) << 22);
    // The lowest bit that is set gives the size, and those above it the lane.
    let element = |number: u32| (lane * (2 * number + 1)) << 16;
    let operands = match op.form() {
        Form::Integers | Form::WidenTwo => integers | two,
        Form::Floats => floats | two,
        Form::Bits | Form::Blend | Form::LookUp => two,
        Form::OneOfIntegers => integers | one,
        Form::OneOfFloats => floats | one,
        Form::EightBytes | Form::SumOfBytes | Form::FloatWiden | Form::FloatNarrow => one,
        Form::ShiftLeft => (8 * lane + number) << 16 | one,
        Form::ShiftRight => (16 * lane - number) << 16 | one,
        Form::Widen => (8 * lane) << 16 | one,
        Form::Splat => element(0) | one,
        Form::SplatLane | Form::Insert | Form::InsertLane => element(number) | one,
        Form::Extract => (lane / 8) << 30 | element(number) | one,
        Form::Join => number << 11 | two,
        Form::LookUpPair => fields(dest, TABLE, right),
        Form::Zero => number_of(dest),
    };
    op.code().0 | operands
}
