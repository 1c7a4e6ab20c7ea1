//! Each shape's text, in AT&T syntax: the source comes before the destination.

use alloc::string::String;

use super::{Inst, Locate, Precision, Scalar, Size};
use crate::{Base, Memory, Names, Place, Reg, Symbol, append, print_symbol};

/// The names of each integer register's low 1, 2, 4 and 8 bytes.
const INTEGERS: [[&str; 4]; 16] = [
    ["al", "ax", "eax", "rax"],
    ["cl", "cx", "ecx", "rcx"],
    ["dl", "dx", "edx", "rdx"],
    ["bl", "bx", "ebx", "rbx"],
    ["spl", "sp", "esp", "rsp"],
    ["bpl", "bp", "ebp", "rbp"],
    ["sil", "si", "esi", "rsi"],
    ["dil", "di", "edi", "rdi"],
    ["r8b", "r8w", "r8d", "r8"],
    ["r9b", "r9w", "r9d", "r9"],
    ["r10b", "r10w", "r10d", "r10"],
    ["r11b", "r11w", "r11d", "r11"],
    ["r12b", "r12w", "r12d", "r12"],
    ["r13b", "r13w", "r13d", "r13"],
    ["r14b", "r14w", "r14d", "r14"],
    ["r15b", "r15w", "r15d", "r15"],
];

const VECTORS: [&str; 32] = [
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",
    "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "xmm16", "xmm17", "xmm18", "xmm19", "xmm20",
    "xmm21", "xmm22", "xmm23", "xmm24", "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30",
    "xmm31",
];

/// The name of a register's low part. A vector register has one name for every size.
pub fn register_name(reg: Reg, size: Size) -> &'static str {
    let number = usize::from(reg.0 % 32);
    if reg.is_float() { VECTORS[number] } else { INTEGERS[number][size as usize] }
}

pub fn print_memory(out: &mut String, memory: Memory, names: &dyn Names) {
    let Memory { base, index, offset } = memory;
    match (base, index) {
        (Base::Symbol(symbol), _) => print_symbol(out, symbol, offset.into(), names),
        (Base::None, None) => return append!(out, "{offset}"),
        _ if offset != 0 => append!(out, "{offset}"),
        _ => {}
    }
    out.push('(');
    match base {
        Base::Reg(base) => out.extend(["%", register_name(base, Size::Quad)]),
        Base::Symbol(_) => out.push_str("%rip"),
        Base::None => {}
    }
    if let Some((index, scale)) = index {
        append!(out, ",%{},{scale}", register_name(index, Size::Quad));
    }
    out.push(')');
}

#[derive(Clone, Copy)]
enum Operand {
    Sized(Place, Size),
    Immediate(i64),
}

fn sized(place: impl Into<Place>, size: Size) -> Operand {
    Operand::Sized(place.into(), size)
}

/// An operand that is a whole register, or memory.
fn whole(place: impl Into<Place>) -> Operand {
    sized(place, Size::Quad)
}

/// The assembler warns of an immediate that does not fit its size, so only the low bytes are shown.
fn immediate(value: i32, size: Size) -> Operand {
    let unused_bits = 64 - 8 * size.bytes();
    Operand::Immediate(i64::from(value) << unused_bits >> unused_bits)
}

struct Printer<'a> {
    out: &'a mut String,
    names: &'a dyn Names,
}

pub(super) fn print(inst: Inst, out: &mut String, names: &dyn Names) {
    Printer { out, names }.inst(inst);
}

impl Printer<'_> {
    fn inst(&mut self, inst: Inst) {
        match inst {
            Inst::Plain(op) => self.line(&[op.mnemonic()], &[]),
            Inst::OnMemory { op, memory } => self.line(&[op.mnemonic()], &[whole(memory)]),

            Inst::Load { size, dest, source } => self.pair("mov", size, source, dest),
            Inst::Store { size, dest, source } => self.pair("mov", size, source, dest),
            Inst::StoreImmediate { size, dest, value } => self.constant("mov", size, value, dest),
            Inst::LoadWide { dest, value } => {
                self.line(&["movabsq"], &[Operand::Immediate(value), whole(dest)]);
            }
            Inst::Extend { op, size, dest, source } => {
                let operands = [sized(source, op.code().1), sized(dest, size)];
                self.line(&[op.mnemonic(), size.suffix()], &operands);
            }
            Inst::LoadAddress { size, dest, address } => self.pair("lea", size, address, dest),
            Inst::Exchange { one, other } => self.pair("xchg", Size::Quad, one, other),
            Inst::Push(source) => self.single("push", Size::Quad, source),
            Inst::Pop(dest) => self.single("pop", Size::Quad, dest),

            Inst::Alu { op, size, dest, source } => self.pair(op.mnemonic(), size, source, dest),
            Inst::AluInto { op, size, dest, source } => {
                self.pair(op.mnemonic(), size, source, dest);
            }
            Inst::AluImmediate { op, size, dest, value } => {
                self.constant(op.mnemonic(), size, value, dest);
            }
            Inst::Unary { op, size, dest } => self.single(op.mnemonic(), size, dest),
            Inst::Shift { op, size, dest, count } => {
                let count = match count {
                    Some(count) => Operand::Immediate(count.into()),
                    None => sized(super::RCX, Size::Byte),
                };
                self.line(&[op.mnemonic(), size.suffix()], &[count, sized(dest, size)]);
            }
            Inst::Multiply { size, dest, source } => self.pair("imul", size, source, dest),
            Inst::MultiplyImmediate { size, dest, source, value } => {
                let operands = [immediate(value, size), sized(source, size), sized(dest, size)];
                self.line(&["imul", size.suffix()], &operands);
            }
            Inst::DoubleWidth { op, size, source } => self.single(op.mnemonic(), size, source),
            Inst::SpreadSign(Size::Quad) => self.line(&["cqto"], &[]),
            Inst::SpreadSign(Size::Word) => self.line(&["cwtd"], &[]),
            Inst::SpreadSign(_) => self.line(&["cltd"], &[]),
            Inst::Count { op, size, dest, source } => self.pair(op.mnemonic(), size, source, dest),
            Inst::ByteSwap { size, reg } => self.line(&["bswap"], &[sized(reg, size)]),
            Inst::Atomic { op, size, memory, reg } => self.pair(op.mnemonic(), size, reg, memory),

            Inst::Test { size, left, right } => self.pair("test", size, right, left),
            Inst::TestImmediate { size, left, value } => self.constant("test", size, value, left),
            Inst::BitTest { size, bits, position } => self.pair("bt", size, position, bits),
            Inst::SetIf { cond, dest } => {
                self.line(&["set", cond.mnemonic()], &[sized(dest, Size::Byte)]);
            }
            Inst::MoveIf { cond, size, dest, source } => {
                self.line(&["cmov", cond.mnemonic()], &[sized(source, size), sized(dest, size)]);
            }

            Inst::Jump { cond, label } => {
                self.out.extend(["j", cond.map_or("mp", |cond| cond.mnemonic()), " "]);
                self.names.write(Symbol::Local(label), self.out);
            }
            Inst::Direct { op, target, through_table } => {
                self.out.extend([op.mnemonic(), " "]);
                self.names.write(target, self.out);
                if through_table {
                    self.out.push_str("@PLT");
                }
            }
            Inst::Indirect { op, target } => {
                self.out.extend([op.mnemonic(), " *"]);
                self.operand(whole(target));
            }
            Inst::Locate { op, dest, symbol } => self.locate(op, dest, symbol),
            Inst::LocateDynamically { symbol, resolver } => {
                self.out.push_str("data16 leaq ");
                self.names.write(symbol, self.out);
                self.out.push_str("@tlsgd(%rip),%rdi\n\t.value 0x6666\n\trex64\n\tcall ");
                self.names.write(resolver, self.out);
                self.out.push_str("@PLT");
            }

            Inst::FloatLoad { precision, dest, source } => {
                self.scalar("mov", precision, source, dest);
            }
            Inst::FloatStore { precision, dest, source } => {
                self.scalar("mov", precision, source, dest);
            }
            Inst::Scalar { op: Scalar::Convert, precision, dest, source } => {
                let other = if precision == Precision::Single { "2sd" } else { "2ss" };
                self.line(&["cvt", precision.mnemonic(), other], &[whole(source), whole(dest)]);
            }
            Inst::Scalar { op, precision, dest, source } => {
                self.scalar(op.mnemonic(), precision, source, dest);
            }
            Inst::FloatCompare { op, precision, left, right } => {
                self.scalar(op.mnemonic(), precision, right, left);
            }
            Inst::MaskIfEqual { precision, dest, source } => {
                self.scalar("cmpeq", precision, source, dest);
            }
            Inst::Packed { op, dest, source } => {
                self.line(&[op.mnemonic()], &[whole(source), whole(dest)]);
            }
            Inst::VectorLoad { dest, source } => {
                self.line(&["movups"], &[whole(source), whole(dest)]);
            }
            Inst::VectorStore { dest, source } => {
                self.line(&["movups"], &[whole(source), whole(dest)]);
            }
            Inst::IntegerToFloat { precision, size, dest, source } => {
                let mnemonic = ["cvtsi2", precision.mnemonic(), size.suffix()];
                self.line(&mnemonic, &[sized(source, size), whole(dest)]);
            }
            Inst::FloatToInteger { precision, size, dest, source } => {
                let mnemonic = ["cvtt", precision.mnemonic(), "2si"];
                self.line(&mnemonic, &[whole(source), sized(dest, size)]);
            }
            Inst::Simd(simd) => simd.print(self.out, self.names),
            Inst::ToVector { size, dest, source } => self.move_bits(size, source, dest.into()),
            Inst::FromVector { size, dest, source } => self.move_bits(size, source.into(), dest),
        }
    }

    fn single(&mut self, mnemonic: &str, size: Size, place: Place) {
        self.line(&[mnemonic, size.suffix()], &[sized(place, size)]);
    }

    fn pair(&mut self, mnemonic: &str, size: Size, from: impl Into<Place>, to: impl Into<Place>) {
        self.line(&[mnemonic, size.suffix()], &[sized(from, size), sized(to, size)]);
    }

    fn constant(&mut self, mnemonic: &str, size: Size, value: i32, to: Place) {
        self.line(&[mnemonic, size.suffix()], &[immediate(value, size), sized(to, size)]);
    }

    fn scalar(
        &mut self,
        mnemonic: &str,
        precision: Precision,
        from: impl Into<Place>,
        to: impl Into<Place>,
    ) {
        self.line(&[mnemonic, precision.mnemonic()], &[whole(from), whole(to)]);
    }

    fn move_bits(&mut self, size: Size, from: Place, to: Place) {
        let mnemonic = if size == Size::Quad { "movq" } else { "movd" };
        self.line(&[mnemonic], &[sized(from, size), sized(to, size)]);
    }

    fn locate(&mut self, op: Locate, dest: Reg, symbol: Symbol) {
        let dest = register_name(dest, Size::Quad);
        let (mnemonic, base) = match op {
            Locate::Global => ("movq ", "rip"),
            Locate::OwnThreadLocal => ("leaq ", dest),
            Locate::ThreadLocal => ("addq ", "rip"),
        };
        if op != Locate::Global {
            append!(self.out, "movq %fs:0,%{dest}\n\t");
        }
        self.out.push_str(mnemonic);
        self.names.write(symbol, self.out);
        append!(self.out, "@{}(%{base}),%{dest}", op.mnemonic());
    }

    fn line(&mut self, mnemonic: &[&str], operands: &[Operand]) {
        self.out.extend(mnemonic.iter().copied());
        for (position, &operand) in operands.iter().enumerate() {
            self.out.push(if position == 0 { ' ' } else { ',' });
            self.operand(operand);
        }
    }

    fn operand(&mut self, operand: Operand) {
        match operand {
            Operand::Sized(Place::Reg(reg), size) => {
                self.out.extend(["%", register_name(reg, size)]);
            }
            Operand::Sized(Place::Memory(memory), _) => print_memory(self.out, memory, self.names),
            Operand::Immediate(value) => append!(self.out, "${value}"),
        }
    }
}
