//! AT&T syntax: operands with gcc's modifiers, and the instructions for moves and frames.

use svc_codegen::Reg;
use svc_ir::{Operand, Width};

use super::Writer;
use super::address::OFFSET_LIMIT;
use super::registers::*;
use crate::convention::is_float;
use crate::emit::{Memory, Origin, Placed, Spot};
use crate::select::STACK_ALIGNMENT;

/// Keeps the first alternative of each `{att|intel}` in an `asm` template.
pub(super) fn first_dialect(template: &str) -> String {
    let (mut text, mut is_inside, mut is_skipping) = (String::new(), false, false);
    let mut characters = template.chars();
    while let Some(character) = characters.next() {
        let escaped = if character == '%' { characters.next() } else { None };
        match character {
            '{' => is_inside = true,
            '|' if is_inside => is_skipping = true,
            '}' if is_inside => (is_inside, is_skipping) = (false, false),
            _ if is_skipping => {}
            _ => text.extend([character].into_iter().chain(escaped)),
        }
    }
    text
}

fn suffix(width: Width) -> &'static str {
    match width {
        Width::I8 | Width::U8 => "b",
        Width::I16 | Width::U16 => "w",
        Width::I32 | Width::U32 => "l",
        Width::I64 => "q",
        Width::F32 => "ss",
        Width::F64 => "sd",
    }
}

impl Writer<'_> {
    /// Tells whether the modifier suits the operand.
    pub(super) fn operand(
        &mut self,
        Placed { spot, width }: Placed,
        modifier: Option<char>,
    ) -> bool {
        let bytes = match (modifier, spot) {
            (None | Some('x'), _) => width.bytes(),
            (Some('b'), _) => 1,
            (Some('w'), _) => 2,
            (Some('k'), _) => 4,
            (Some('q'), _) | (Some('c' | 'p' | 'P'), Spot::Memory(_)) => 8,
            (Some(modifier), _) => return self.modified_operand(spot, width, modifier),
        };
        match spot {
            Spot::Reg(reg) => self.register(reg, bytes),
            Spot::Memory(memory) => self.memory(memory),
            _ => {
                self.out.push('$');
                self.write_expression(spot);
            }
        }
        true
    }

    fn modified_operand(&mut self, spot: Spot, width: Width, modifier: char) -> bool {
        match (modifier, spot) {
            ('z', _) => self.out.push_str(suffix(width)),
            ('c' | 'p' | 'P', _) | ('a', Spot::Immediate(_)) => return self.write_expression(spot),
            ('n', Spot::Immediate(value)) => {
                return self.write_expression(Spot::Immediate(value.wrapping_neg()));
            }
            ('h', Spot::Reg(reg)) if let Some(name) = high_byte(reg) => {
                self.out.extend(["%", name])
            }
            ('V', Spot::Reg(reg)) => self.out.push_str(name(reg, 8)),
            ('a', Spot::Reg(reg)) => self.memory(Memory::at(Origin::Reg(reg), 0)),
            ('a', Spot::Symbol(sym, offset)) => {
                self.memory(Memory::at(Origin::Symbol(sym), offset))
            }
            ('H', Spot::Memory(memory)) => {
                self.memory(Memory { offset: memory.offset + 8, ..memory })
            }
            ('A', Spot::Reg(_) | Spot::Memory(_)) => {
                self.out.push('*');
                self.operand(spot.word(), None);
            }
            ('A', _) => {
                self.write_expression(spot);
                if !matches!(spot, Spot::Symbol(sym, _) if self.unit.is_near(sym)) {
                    self.out.push_str("@PLT");
                }
            }
            _ => return false,
        }
        true
    }

    fn register(&mut self, reg: Reg, bytes: u32) {
        self.out.push('%');
        self.out.push_str(name(reg, bytes));
    }

    fn memory(&mut self, Memory { origin, index, offset }: Memory) {
        match origin {
            Origin::Symbol(sym) => self.write_expression(Spot::Symbol(sym, offset)),
            Origin::Data(number) => self.write_expression(Spot::Data(number)),
            Origin::Reg(_) | Origin::None => {
                offset == 0 || self.write_expression(Spot::Immediate(offset))
            }
        };
        self.out.push('(');
        match origin {
            Origin::Reg(base) => self.register(base, 8),
            Origin::Symbol(_) | Origin::Data(_) => self.out.push_str("%rip"),
            Origin::None => {}
        }
        if let Some((index, scale)) = index {
            self.out.push(',');
            self.register(index, 8);
            self.out.extend([',', char::from(b'0' + scale)]);
        }
        self.out.push(')');
    }

    pub(super) fn copy(&mut self, from: Spot, to: Spot) {
        let template = match (from, to) {
            (Spot::Reg(from), Spot::Reg(to)) if is_float(from) && is_float(to) => "movaps %0,%1",
            (Spot::Memory(_), Spot::Memory(_)) => "movq %0,%2; movq %2,%1",
            _ => "movq %0,%1",
        };
        self.put(template, &[from.word(), to.word(), Spot::Reg(RELAY).word()]);
    }

    /// An `i32` is extended by zeros, like the result of any 32-bit instruction.
    pub(super) fn constant(&mut self, constant: Operand, to: Spot) {
        match (constant.as_bits(), to) {
            (Some(bits), _) => self.number(bits, to),
            (None, Spot::Reg(reg)) if !is_float(reg) => self.address(constant, to),
            (None, _) => {
                let (borrowed, relay) = (Spot::Reg(RAX), Spot::Reg(RELAY));
                self.copy(borrowed, relay);
                self.address(constant, borrowed);
                self.copy(borrowed, to);
                self.copy(relay, borrowed);
            }
        }
    }

    fn number(&mut self, bits: u64, to: Spot) {
        let is_short = i32::try_from(bits as i64).is_ok();
        let template = match to {
            Spot::Reg(reg) if is_float(reg) && bits == 0 => "xorps %0,%0",
            Spot::Reg(reg) if !is_float(reg) && bits == 0 => "xorl %k0,%k0",
            Spot::Reg(reg) if !is_float(reg) && u32::try_from(bits).is_ok() => "movl %1,%k0",
            Spot::Reg(reg) if !is_float(reg) => "movq %1,%0",
            Spot::Memory(_) if is_short => "movq %1,%0",
            _ => {
                let pooled = self.pooled(bits);
                return self.copy(pooled, to);
            }
        };
        self.put(template, &[to.word(), Spot::Immediate(bits as i64).word()]);
    }

    fn address(&mut self, address: Operand, to: Spot) {
        let (Operand::Slot(_, offset) | Operand::Sym(_, offset)) = address else {
            unreachable!("it is no number")
        };
        let near = if i64::from(offset).abs() < OFFSET_LIMIT { offset } else { 0 };
        let (template, source, rest) = match address {
            Operand::Slot(slot, _) => {
                ("leaq %1,%0", Spot::Memory(self.frame.slot(slot, near)), offset - near)
            }
            Operand::Sym(sym, _) if self.unit.is_near_or_copied(sym) => {
                ("leaq %a1,%0", Spot::Symbol(sym, near.into()), offset - near)
            }
            Operand::Sym(sym, _) => ("movq %c1@GOTPCREL(%%rip),%0", Spot::Symbol(sym, 0), offset),
            _ => unreachable!("it is no number"),
        };
        self.put(template, &[to.word(), source.word()]);
        if rest != 0 {
            self.put("addq %1,%0", &[to.word(), Spot::Immediate(rest.into()).word()]);
        }
    }

    pub(super) fn prologue(&mut self) {
        let frame = self.frame;
        for (position, &(reg, depth)) in frame.saved.iter().enumerate() {
            self.put("pushq %0", &[Spot::Reg(reg).word()]);
            if frame.pointer.is_none() {
                self.describe_top(RSP, depth);
            } else if position == 0 {
                self.put(".cfi_def_cfa_offset 16; .cfi_offset 6,-16; movq %%rsp,%%rbp; .cfi_def_cfa_register 6", &[]);
            }
        }
        if frame.size > frame.saved_bytes {
            self.put(
                "subq %0,%%rsp",
                &[Spot::Immediate((frame.size - frame.saved_bytes).into()).word()],
            );
            if frame.pointer.is_none() {
                self.describe_top(RSP, frame.size);
            }
        }
        if frame.stack_align > STACK_ALIGNMENT {
            self.put("andq %0,%%rsp", &[Spot::Immediate(-i64::from(frame.stack_align)).word()]);
        }
    }

    /// Popped words stay where they were, in the red zone, so the unwinder may go on reading them
    /// there.
    pub(super) fn epilogue(&mut self) {
        let frame = self.frame;
        if let Some((pointer, depth)) = frame.pointer {
            let last_saved =
                Memory::at(Origin::Reg(pointer), -i64::from(frame.saved_bytes - depth));
            self.put("leaq %0,%%rsp", &[Spot::Memory(last_saved).word()]);
        } else if frame.size > frame.saved_bytes {
            self.put(
                "addq %0,%%rsp",
                &[Spot::Immediate((frame.size - frame.saved_bytes).into()).word()],
            );
            self.describe_top(RSP, frame.saved_bytes);
        }
        for (position, &(reg, depth)) in frame.saved.iter().enumerate().rev() {
            self.put("popq %0", &[Spot::Reg(reg).word()]);
            if frame.pointer.is_none() || position == 0 {
                self.describe_top(RSP, depth - 8);
            }
        }
    }
}
