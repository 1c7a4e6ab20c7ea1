//! Each shape's text, with the manual's aliases where they say the same more plainly.

use alloc::format;
use alloc::string::String;
use core::fmt::{self, Display, Formatter};

use super::immediates::float_of;
use super::{
    Access, Address, Alu, Bitfield, Extend, Form, IP0, Inst, Locate, Multiply, Select, Shift, Simd,
    Size, TABLE, When, Wide, ZERO,
};
use crate::{Names, Reg, Symbol, append, print_symbol};

/// A register under one of its letters, such as `w` or `d`. Number 31 of the integers is zero.
pub fn register_name(letter: char, reg: Reg) -> impl Display + Copy {
    Named { letter, reg, is_stack: false }
}

#[derive(Clone, Copy)]
struct Named {
    letter: char,
    reg: Reg,
    is_stack: bool,
}

impl Display for Named {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.reg, self.is_stack, self.letter) {
            (ZERO, true, 'x') => f.write_str("sp"),
            (ZERO, true, _) => f.write_str("wsp"),
            (ZERO, false, letter) => write!(f, "{letter}zr"),
            (reg, _, letter) => write!(f, "{letter}{}", reg.0 & 31),
        }
    }
}

/// An integer or a float of this size.
fn sized(size: Size, reg: Reg) -> Named {
    let letters = if reg.is_float() { ['s', 'd'] } else { ['w', 'x'] };
    Named { letter: letters[size as usize], reg, is_stack: false }
}

fn or_stack(size: Size, reg: Reg) -> Named {
    Named { is_stack: true, ..sized(size, reg) }
}

fn spelled(symbol: Symbol, offset: i32, names: &dyn Names) -> String {
    let mut text = String::new();
    print_symbol(&mut text, symbol, offset.into(), names);
    text
}

pub(super) fn print(inst: Inst, out: &mut String, names: &dyn Names) {
    match inst {
        Inst::Plain(op) => out.push_str(op.mnemonic()),
        Inst::Shifted { op, size, dest, left, right, shift, count } => {
            let is_plain = (shift, count) == (Shift::Left, 0);
            match (op, left) {
                (Alu::Or, ZERO) if is_plain => append!(out, "mov {}", sized(size, dest)),
                (Alu::OrNot, ZERO) => append!(out, "mvn {}", sized(size, dest)),
                (Alu::Sub, ZERO) => append!(out, "neg {}", sized(size, dest)),
                _ => begin_alu(out, op, sized(size, dest), sized(size, left)),
            }
            append!(out, ", {}", sized(size, right));
            if !is_plain {
                append!(out, ", {} #{count}", shift.mnemonic());
            }
        }
        Inst::Extended { op, size, dest, left, right, extend, count } => {
            begin_alu(out, op, or_stack(size, dest), or_stack(size, left));
            let right = sized(if extend == Extend::None { size } else { Size::Word }, right);
            append!(out, ", {right}, {} #{count}", extend.mnemonic());
        }
        Inst::Immediate { op, size, dest, source, value } => {
            begin_alu(out, op, or_stack(size, dest), or_stack(size, source));
            append!(out, ", #{value}");
        }
        Inst::Mask { op, size, dest, source, value } => {
            begin_alu(out, op, or_stack(size, dest), sized(size, source));
            append!(out, ", #{:#x}", value & u64::MAX >> (64 - size.bits()));
        }
        Inst::Wide { op: Wide::Zeroing, size, dest, value, part: 0 } => {
            append!(out, "mov {}, #{value}", sized(size, dest));
        }
        Inst::Wide { op, size, dest, value, part } => {
            append!(
                out,
                "{} {}, #{value:#x}, lsl #{}",
                op.mnemonic(),
                sized(size, dest),
                16 * part
            );
        }
        Inst::Bitfield { op, size, dest, source, rotation, top } => {
            print_bitfield(out, op, size, [dest, source], rotation, top);
        }
        Inst::Extract { size, dest, high, low, count } => {
            line(out, "extr", size, &[dest, high, low]);
            append!(out, ", #{count}");
        }
        Inst::Unary { op, size, dest, source } => line(out, op.mnemonic(), size, &[dest, source]),
        Inst::Binary { op, size, dest, left, right } => {
            line(out, op.mnemonic(), size, &[dest, left, right]);
        }
        Inst::Multiply { op: Multiply::Add, size, dest, left, right, addend: ZERO } => {
            line(out, "mul", size, &[dest, left, right]);
        }
        Inst::Multiply { op, size, dest, left, right, addend } => {
            let [left, right] =
                [left, right].map(|it| sized(if op.widens() { Size::Word } else { size }, it));
            append!(
                out,
                "{} {}, {left}, {right}, {}",
                op.mnemonic(),
                sized(size, dest),
                sized(size, addend)
            );
        }
        Inst::Convert { op, to, from, dest, source } => {
            append!(out, "{} {}, {}", op.mnemonic(), sized(to, dest), sized(from, source));
        }
        Inst::Select { op: Select::Incremented, size, dest, then: ZERO, otherwise: ZERO, cond } => {
            append!(out, "cset {}, {}", sized(size, dest), (!cond).mnemonic());
        }
        Inst::Select { op, size, dest, then, otherwise, cond } => {
            line(out, op.mnemonic(), size, &[dest, then, otherwise]);
            append!(out, ", {}", cond.mnemonic());
        }
        Inst::FloatCompare { op, size, left, right: Some(right) } => {
            line(out, op.mnemonic(), size, &[left, right]);
        }
        Inst::FloatCompare { op, size, left, right: None } => {
            append!(out, "{} {}, #0.0", op.mnemonic(), sized(size, left));
        }
        Inst::FloatConstant { size, dest, code } => {
            append!(out, "fmov {}, #{:?}", sized(size, dest), float_of(code));
        }
        Inst::Access { op, reg, address } => {
            if let Address::Symbol { symbol, offset } = address {
                append!(
                    out,
                    "adrp {}, {}\n\t",
                    sized(Size::Double, IP0),
                    spelled(symbol, offset, names)
                );
            }
            append!(out, "{} {}, ", op.mnemonic(), register_name(op.code().2, reg));
            print_address(out, op, address, names);
        }
        Inst::Pair { op, first, second, address } => {
            let [first, second] = [first, second].map(|reg| register_name(op.code().2, reg));
            append!(out, "{} {first}, {second}, ", op.mnemonic().replace('r', "p"));
            print_address(out, op, address, names);
        }
        Inst::Ordered { op, bytes, reg, address } => {
            out.push_str(op.mnemonic());
            print_ordered(out, bytes, None, reg, address);
        }
        Inst::StoreExclusive { bytes, status, source, address } => {
            out.push_str("stlxr");
            print_ordered(out, bytes, Some(status), source, address);
        }
        Inst::Locate { op, dest, symbol, offset } => {
            print_location(out, op, sized(Size::Double, dest), &spelled(symbol, offset, names));
        }
        Inst::LocateDynamically { symbol } => {
            let name = spelled(symbol, 0, names);
            append!(out, "adrp x0, :tlsdesc:{name}\n\tldr x16, [x0, #:tlsdesc_lo12:{name}]\n\t");
            append!(out, "add x0, x0, #:tlsdesc_lo12:{name}\n\t.tlsdesccall {name}\n\tblr x16");
        }
        Inst::ThreadPointer { dest } => {
            append!(out, "mrs {}, tpidr_el0", sized(Size::Double, dest));
        }
        Inst::Literal { dest, distance } => {
            append!(out, "ldr {}, .{distance:+}", sized(Size::Double, dest));
        }
        Inst::Nearby { dest, distance } => {
            append!(out, "adr {}, .{distance:+}", sized(Size::Double, dest));
        }
        Inst::Simd { op, lane, dest, left, right, number } => {
            print_simd(out, op, lane, [dest, left, right], number);
        }
        Inst::Jump { when, label } => {
            let outcome = |is_zero| if is_zero { "z" } else { "nz" };
            match when {
                When::Always => out.push_str("b "),
                When::Flags(cond) => append!(out, "b.{} ", cond.mnemonic()),
                When::Zero { is_zero, size, reg } => {
                    append!(out, "cb{} {}, ", outcome(is_zero), sized(size, reg));
                }
                When::Bit { is_zero, bit, reg } => {
                    let size = if bit < 32 { Size::Word } else { Size::Double };
                    append!(out, "tb{} {}, #{bit}, ", outcome(is_zero), sized(size, reg));
                }
            }
            names.write(Symbol::Local(label), out);
        }
        Inst::Call { target, is_tail } => {
            out.push_str(if is_tail { "b " } else { "bl " });
            names.write(target, out);
        }
        Inst::Indirect { target, is_call } => {
            line(out, if is_call { "blr" } else { "br" }, Size::Double, &[target]);
        }
    }
}

fn line(out: &mut String, mnemonic: &str, size: Size, registers: &[Reg]) {
    out.push_str(mnemonic);
    for (position, &reg) in registers.iter().enumerate() {
        append!(out, "{} {}", if position == 0 { "" } else { "," }, sized(size, reg));
    }
}

/// Prints all but the last operand. What only sets the flags is a comparison.
fn begin_alu(out: &mut String, op: Alu, dest: Named, left: Named) {
    match (op, dest.reg) {
        (Alu::SubWithFlags, ZERO) => append!(out, "cmp {left}"),
        (Alu::AddWithFlags, ZERO) => append!(out, "cmn {left}"),
        (Alu::AndWithFlags, ZERO) => append!(out, "tst {left}"),
        _ => append!(out, "{} {dest}, {left}", op.mnemonic()),
    }
}

fn print_bitfield(
    out: &mut String,
    op: Bitfield,
    size: Size,
    registers: [Reg; 2],
    rotation: u8,
    top: u8,
) {
    let (is_signed, bits) = (op == Bitfield::Signed, size.bits());
    let pick = |signed, unsigned| if is_signed { signed } else { unsigned };
    let (mnemonic, count, length) = if top == bits - 1 {
        (pick("asr", "lsr"), rotation, None)
    } else if !is_signed && top + 1 == rotation {
        ("lsl", bits - rotation, None)
    } else if top >= rotation {
        (pick("sbfx", "ubfx"), rotation, Some(top - rotation + 1))
    } else {
        (pick("sbfiz", "ubfiz"), bits - rotation, Some(top + 1))
    };
    line(out, mnemonic, size, &registers);
    append!(out, ", #{count}");
    if let Some(length) = length {
        append!(out, ", #{length}");
    }
}

fn print_address(out: &mut String, op: Access, address: Address, names: &dyn Names) {
    let named = |base| or_stack(Size::Double, base);
    match address {
        Address::Offset { base, offset: 0 } => append!(out, "[{}]", named(base)),
        Address::Offset { base, offset } => append!(out, "[{}, #{offset}]", named(base)),
        Address::Before { base, step } => append!(out, "[{}, #{step}]!", named(base)),
        Address::After { base, step } => append!(out, "[{}], #{step}", named(base)),
        Address::Indexed { base, index, extend, is_scaled } => {
            let size = if extend == Extend::None { Size::Double } else { Size::Word };
            append!(out, "[{}, {}", named(base), sized(size, index));
            if extend != Extend::None {
                append!(out, ", {}", extend.mnemonic());
            } else if is_scaled {
                out.push_str(", lsl");
            }
            if is_scaled {
                append!(out, " #{}", op.code().1);
            }
            out.push(']');
        }
        Address::Symbol { symbol, offset } => {
            append!(out, "[{}, #:lo12:{}]", named(IP0), spelled(symbol, offset, names));
        }
    }
}

fn print_ordered(out: &mut String, bytes: u8, status: Option<Reg>, reg: Reg, address: Reg) {
    out.push_str(["b ", "h ", " ", " "][bytes.ilog2() as usize]);
    if let Some(status) = status {
        append!(out, "{}, ", sized(Size::Word, status));
    }
    append!(
        out,
        "{}, [{}]",
        sized(Size::of_bytes(bytes.into()), reg),
        or_stack(Size::Double, address)
    );
}

fn print_location(out: &mut String, op: Locate, dest: Named, name: &str) {
    let kind = op.mnemonic();
    match op {
        Locate::Near => append!(out, "adrp {dest}, {name}\n\tadd {dest}, {dest}, #:lo12:{name}"),
        Locate::Global | Locate::ThreadOffset => {
            append!(
                out,
                "adrp {dest}, :{kind}:{name}\n\tldr {dest}, [{dest}, #:{kind}_lo12:{name}]"
            );
        }
        Locate::OwnThreadLocal => {
            append!(out, "add {dest}, {dest}, #:{kind}_hi12:{name}, lsl #12\n\t");
            append!(out, "add {dest}, {dest}, #:{kind}_lo12_nc:{name}");
        }
    }
}

fn print_simd(out: &mut String, op: Simd, lane: u8, [dest, left, right]: [Reg; 3], number: u8) {
    let letter = |lane: u8| ['b', 'h', 's', 'd'][lane.ilog2() as usize];
    let part =
        |reg: Reg, lane: u8, bytes: u8| format!("v{}.{}{}", reg.0 & 31, bytes / lane, letter(lane));
    let (whole, bytes) = (|reg| part(reg, lane, 16), |reg| part(reg, 1, 16));
    let half = |reg| part(reg, lane, if op.mnemonic().ends_with('2') { 16 } else { 8 });
    let element = |reg: Reg, number: u8| format!("v{}.{}[{number}]", reg.0 & 31, letter(lane));
    let integer = |reg| sized(Size::of_bytes(lane.into()), reg);

    append!(out, "{} ", op.mnemonic());
    match op.form() {
        Form::Integers | Form::Floats => {
            append!(out, "{}, {}, {}", whole(dest), whole(left), whole(right));
        }
        Form::Bits | Form::Blend => {
            append!(out, "{}, {}, {}", bytes(dest), bytes(left), bytes(right));
        }
        Form::OneOfIntegers | Form::OneOfFloats => append!(out, "{}, {}", whole(dest), whole(left)),
        Form::EightBytes => append!(out, "{}, {}", part(dest, 1, 8), part(left, 1, 8)),
        Form::SumOfBytes => append!(out, "{}, {}", register_name('b', dest), part(left, 1, 8)),
        Form::ShiftLeft | Form::ShiftRight => {
            append!(out, "{}, {}, #{number}", whole(dest), whole(left));
        }
        Form::Widen => append!(out, "{}, {}", part(dest, 2 * lane, 16), half(left)),
        Form::WidenTwo => {
            append!(out, "{}, {}, {}", part(dest, 2 * lane, 16), half(left), half(right));
        }
        Form::FloatWiden => append!(out, "{}, {}", part(dest, 8, 16), part(left, 4, 8)),
        Form::FloatNarrow => append!(out, "{}, {}", part(dest, 4, 8), part(left, 8, 16)),
        Form::Splat => append!(out, "{}, {}", whole(dest), integer(left)),
        Form::SplatLane => append!(out, "{}, {}", whole(dest), element(left, number)),
        Form::Insert => append!(out, "{}, {}", element(dest, number), integer(left)),
        Form::InsertLane => append!(out, "{}, {}", element(dest, number), element(left, 0)),
        Form::Extract => append!(out, "{}, {}", integer(dest), element(left, number)),
        Form::Join => append!(out, "{}, {}, {}, #{number}", bytes(dest), bytes(left), bytes(right)),
        Form::LookUp => append!(out, "{}, {{{}}}, {}", bytes(dest), bytes(left), bytes(right)),
        Form::LookUpPair => {
            append!(
                out,
                "{}, {{{}, {}}}, {}",
                bytes(dest),
                bytes(TABLE),
                bytes(Reg(TABLE.0 + 1)),
                bytes(right)
            );
        }
        Form::Zero => append!(out, "{}, #0", part(dest, 8, 16)),
    }
}
