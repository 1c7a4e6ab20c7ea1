//! Random AArch64 instructions.

use fastrand::Rng;
use svc_isa::aarch64::*;
use svc_isa::{Reg, Symbol};

use crate::instructions::{number, pick};

/// Register 31 is the stack pointer or zero, as its place decides.
fn any(rng: &mut Rng) -> Reg {
    if rng.u32(0..8) == 0 { ZERO } else { integer(rng) }
}

fn integer(rng: &mut Rng) -> Reg {
    Reg(rng.u8(0..31))
}

fn of_kind(rng: &mut Rng, is_float: bool) -> Reg {
    if is_float { Reg::float(rng.u8(0..32)) } else { any(rng) }
}

fn size(rng: &mut Rng) -> Size {
    pick(rng, &[Size::Word, Size::Double])
}

/// The assembler warns of an access that has one register in two roles.
fn distinct(rng: &mut Rng, is_float: bool) -> [Reg; 3] {
    let base = rng.u8(0..32);
    let data =
        |step: u8| if is_float { Reg::float((base + step) % 32) } else { Reg((base + step) % 32) };
    [Reg(base), data(rng.u8(1..16)), data(rng.u8(16..32))]
}

pub fn random_instruction(rng: &mut Rng, label: u32) -> Inst {
    let (size, dest, source) = (size(rng), integer(rng), any(rng));
    let (bit, bytes) = (rng.u8(0..size.bits()), 1 << rng.u8(0..4));
    let (symbol, thread_local) = (Symbol::Global(1), Symbol::Global(2));
    match rng.u32(0..36) {
        0 => Inst::Plain(pick(rng, Plain::ALL)),
        1..8 => alu(rng, size),
        8 => Inst::Wide {
            op: pick(rng, Wide::ALL),
            size,
            dest,
            value: number(rng, 16) as u16,
            part: bit / 16,
        },
        9 | 10 => {
            let top = rng.u8(0..size.bits());
            Inst::Bitfield { op: pick(rng, Bitfield::ALL), size, dest, source, rotation: bit, top }
        }
        11 => Inst::Extract { size, dest, high: source, low: any(rng), count: bit },
        12..18 => computation(rng, size),
        18..22 => access(rng),
        22 => pair(rng),
        23 => Inst::Ordered { op: pick(rng, Ordered::ALL), bytes, reg: dest, address: source },
        24 => {
            let [address, status, source] = distinct(rng, false);
            Inst::StoreExclusive { bytes, status, source, address }
        }
        25 => match pick(rng, Locate::ALL) {
            op @ Locate::Near => Inst::Locate { op, dest, symbol, offset: number(rng, 24) as i32 },
            op @ Locate::Global => Inst::Locate { op, dest, symbol, offset: 0 },
            op => Inst::Locate { op, dest, symbol: thread_local, offset: 0 },
        },
        26 => {
            let is_float = rng.bool();
            let literal = Inst::Literal {
                dest: of_kind(rng, is_float),
                distance: 4 * number(rng, 19) as i32,
            };
            let nearby = Inst::Nearby { dest, distance: number(rng, 21) as i32 };
            pick(
                rng,
                &[
                    Inst::LocateDynamically { symbol: thread_local },
                    Inst::ThreadPointer { dest },
                    nearby,
                    literal,
                ],
            )
        }
        27 => {
            let (is_zero, flags) = (rng.bool(), When::Flags(pick(rng, Cond::ALL)));
            let tests =
                [When::Zero { is_zero, size, reg: dest }, When::Bit { is_zero, bit, reg: dest }];
            Inst::Jump { when: pick(rng, &[When::Always, flags, tests[0], tests[1]]), label }
        }
        28 => Inst::Call { target: symbol, is_tail: rng.bool() },
        29 => Inst::Indirect { target: dest, is_call: rng.bool() },
        _ => simd(rng),
    }
}

fn alu(rng: &mut Rng, size: Size) -> Inst {
    let (op, dest, left, right) = (pick(rng, Alu::ALL), any(rng), any(rng), any(rng));
    let inverts = matches!(op, Alu::AndNot | Alu::OrNot | Alu::XorNot);
    match (rng.u32(0..3), op.is_logical()) {
        (0, false) => {
            let value = rng.u32(0..4096) << pick(rng, &[0, 12]);
            Inst::Immediate { op, size, dest, source: left, value }
        }
        (1, false) => {
            let (extend, count) = (pick(rng, Extend::ALL), rng.u8(0..5));
            Inst::Extended { op, size, dest, left, right, extend, count }
        }
        (0 | 1, true) if !inverts => {
            Inst::Mask { op, size, dest, source: left, value: mask(rng, size) }
        }
        (_, is_logical) => {
            let shift = pick(rng, &Shift::ALL[..3 + usize::from(is_logical)]);
            let count = if rng.bool() { 0 } else { rng.u8(0..size.bits()) };
            Inst::Shifted { op, size, dest, left, right, shift, count }
        }
    }
}

fn mask(rng: &mut Rng, size: Size) -> u64 {
    let period = 2u32 << rng.u32(0..size.bits().ilog2());
    let mut mask = (1u64 << rng.u32(1..period)) - 1;
    for shift in (period..64).step_by(period as usize) {
        mask |= mask << shift;
    }
    mask.rotate_right(rng.u32(0..64))
}

fn computation(rng: &mut Rng, size: Size) -> Inst {
    let three = |rng: &mut Rng, is_float| [(); 3].map(|()| of_kind(rng, is_float));
    match rng.u32(0..7) {
        0 => {
            let op = pick(rng, Unary::ALL);
            let [dest, source, _] = three(rng, op.is_float());
            Inst::Unary { op, size, dest, source }
        }
        1 => {
            let op = pick(rng, Binary::ALL);
            let size = if op.mnemonic().ends_with("mulh") { Size::Double } else { size };
            let [dest, left, right] = three(rng, op.is_float());
            Inst::Binary { op, size, dest, left, right }
        }
        2 => {
            let (op, [dest, left, right]) = (pick(rng, Multiply::ALL), three(rng, false));
            let size = if op.widens() { Size::Double } else { size };
            Inst::Multiply { op, size, dest, left, right, addend: any(rng) }
        }
        3 => {
            let op = pick(rng, Convert::ALL);
            let from = match (op, size) {
                (Convert::BitsToFloat | Convert::FloatToBits, _) => size,
                (Convert::FloatToFloat, Size::Word) => Size::Double,
                (Convert::FloatToFloat, Size::Double) => Size::Word,
                _ => self::size(rng),
            };
            let (dest, source) = (of_kind(rng, op.gives_float()), of_kind(rng, op.takes_float()));
            Inst::Convert { op, to: size, from, dest, source }
        }
        4 => {
            let op = pick(rng, Select::ALL);
            let [dest, then, otherwise] = three(rng, op == Select::Float);
            Inst::Select { op, size, dest, then, otherwise, cond: pick(rng, Cond::ALL) }
        }
        5 => {
            let [left, right, _] = three(rng, true);
            Inst::FloatCompare {
                op: pick(rng, FloatCompare::ALL),
                size,
                left,
                right: rng.bool().then_some(right),
            }
        }
        _ => Inst::FloatConstant { size, dest: of_kind(rng, true), code: rng.u8(..) },
    }
}

fn access(rng: &mut Rng) -> Inst {
    let op = pick(rng, Access::ALL);
    let ([base, reg, _], step) = (distinct(rng, op.is_float()), number(rng, 9) as i32);
    let offset = op.bytes() * rng.i32(0..4096);
    let address = match rng.u32(0..6) {
        0 => Address::at(base, offset),
        1 => Address::at(base, step),
        2 => Address::Before { base, step },
        3 => Address::After { base, step },
        4 => Address::Symbol { symbol: Symbol::Global(0), offset },
        _ => {
            let extend = pick(rng, &[Extend::None, Extend::U32, Extend::I32]);
            Address::Indexed { base, index: integer(rng), extend, is_scaled: rng.bool() }
        }
    };
    Inst::Access { op, reg, address }
}

fn pair(rng: &mut Rng) -> Inst {
    let paired: Vec<Access> = Access::ALL.iter().copied().filter(|op| op.fits_pair(0)).collect();
    let op = pick(rng, &paired);
    let ([base, first, second], step) =
        (distinct(rng, op.is_float()), op.bytes() * rng.i32(-64..64));
    let address = pick(
        rng,
        &[Address::at(base, step), Address::Before { base, step }, Address::After { base, step }],
    );
    Inst::Pair { op, first, second, address }
}

fn simd(rng: &mut Rng) -> Inst {
    let op = pick(rng, Simd::ALL);
    let lanes: &[u8] = match (op, op.form()) {
        (Simd::Not, _) | (_, Form::Join) => &[1],
        (_, Form::Floats | Form::OneOfFloats) => &[4, 8],
        (Simd::Mul | Simd::Max | Simd::Min | Simd::MaxUnsigned | Simd::MinUnsigned, _)
        | (_, Form::Widen | Form::WidenTwo) => &[1, 2, 4],
        _ => &[1, 2, 4, 8],
    };
    let lane = pick(rng, lanes);
    let number = match op.form() {
        Form::ShiftLeft => rng.u8(0..8 * lane),
        Form::ShiftRight => rng.u8(1..=8 * lane),
        _ => rng.u8(0..16 / lane),
    };
    let dest = of_kind(rng, op.form() != Form::Extract);
    let left = of_kind(rng, !matches!(op.form(), Form::Splat | Form::Insert));
    Inst::Simd { op, lane, dest, left, right: of_kind(rng, true), number }
}
