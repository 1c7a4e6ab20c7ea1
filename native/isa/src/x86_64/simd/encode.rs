//! The three encodings, each as the GNU assembler chooses it.

use super::super::encode::address;
use super::{EVEX_W, Form, Length, Part, Simd, SimdOp, W};
use crate::{Base, Code, Place, Reg};

/// What the prefixes have to say.
struct Prefix {
    /// The mandatory prefix, the map and the opcode.
    opcode: [u8; 3],
    is_wide: bool,
    /// The bits R, X and B: which registers are among the upper eight.
    upper: u8,
    /// The number of the further register, or zero.
    extra: u8,
    /// Whether the register of the instruction's own field is one of those that AVX-512 has added.
    is_added: bool,
}

fn is_upper(reg: Reg) -> u8 {
    reg.0 >> 3 & 1
}

fn is_added(reg: Reg) -> bool {
    reg.0 & 16 != 0
}

impl Simd {
    pub(in super::super) fn encode(mut self, code: &mut Code) {
        let row = self.op.row();
        let is_evex = self.is_evex();
        let [mut last, mut map, mandatory, _] = row.opcode.to_le_bytes();
        // The store form of a move has room for an upper source in the shorter prefix.
        if let (
            SimdOp::Movaps | SimdOp::Movups | SimdOp::Movq | SimdOp::Movss | SimdOp::Movsd,
            Place::Reg(source),
        ) = (self.op, self.place)
            && !(self.is_legacy || is_evex)
            && is_upper(source) > is_upper(self.reg)
        {
            (self.reg, self.place) = (source, self.reg.into());
            if self.op == SimdOp::Movq {
                return Simd { op: SimdOp::MovqStore, ..self }.encode(code);
            }
            last += 1;
        }
        let mut immediate = row.shape.has_immediate.then_some(self.immediate);
        let (mut field, mut extra) = (self.reg.0, self.extra.map_or(0, |extra| extra.0));
        match (row.shape.form, self.mask) {
            (Form::Shift(digit), _) => (field, extra) = (digit, self.reg.0),
            (Form::Blend(vex_opcode), Some(mask)) => {
                map = 0x3a;
                last = vex_opcode;
                immediate = Some(mask.0 << 4);
            }
            _ => {}
        }
        let upper = match self.place {
            Place::Reg(reg) => u8::from(is_added(reg)) << 1 | is_upper(reg),
            Place::Memory(memory) => {
                let base = if let Base::Reg(base) = memory.base { is_upper(base) } else { 0 };
                memory.index.map_or(0, |(index, _)| is_upper(index)) << 1 | base
            }
        };
        let prefix = Prefix {
            opcode: [mandatory, map, last],
            is_wide: row.opcode & (if is_evex { W | EVEX_W } else { W }) != 0,
            upper: is_upper(Reg(field)) << 2 | upper,
            extra: extra & 31,
            is_added: is_added(Reg(field)),
        };
        if self.is_legacy {
            let names_low_byte =
                row.shape.place == Part::Byte && matches!(self.place, Place::Reg(Reg(4..)));
            prefix.legacy(names_low_byte, code);
        } else {
            prefix.vex(self.length, is_evex, code);
        }
        code.bytes.push(last);
        match self.place {
            Place::Reg(reg) => code.bytes.push(0xc0 | (field & 7) << 3 | reg.0 & 7),
            Place::Memory(memory) => {
                // Under EVEX, an offset of one byte counts in operands.
                let unit = if is_evex { row.shape.place.bytes(self.length) } else { 1 };
                address((field & 7) << 3, memory, immediate.map_or(0, |_| 1), unit as i32, code);
            }
        }
        code.bytes.extend(immediate);
    }
}

impl Prefix {
    fn legacy(&self, needs_rex: bool, code: &mut Code) {
        let [mandatory, map, _] = self.opcode;
        let rex = if self.is_wide { 8 | self.upper } else { self.upper };
        if mandatory != 0 {
            code.bytes.push(mandatory);
        }
        if rex != 0 || needs_rex {
            code.bytes.push(0x40 | rex);
        }
        code.bytes.push(0x0f);
        if map != 0x0f {
            code.bytes.push(map);
        }
    }

    /// The numbers of registers are stored inverted.
    fn vex(&self, length: Length, is_evex: bool, code: &mut Code) {
        let [mandatory, map, _] = self.opcode;
        let number_in =
            |list: &[u8], byte: u8| list.iter().position(|&it| it == byte).unwrap_or(0) as u8;
        let map = number_in(&[0, 0x0f, 0x38, 0x3a], map);
        let first = !self.upper << 5 | map;
        let wide = if self.is_wide { 0x80 } else { 0 };
        let second = wide | (!self.extra & 15) << 3 | number_in(&[0, 0x66, 0xf3, 0xf2], mandatory);
        let length = length as u8;
        if is_evex {
            let (own, extra) = (u8::from(!self.is_added) << 4, !self.extra >> 1 & 8);
            code.bytes.extend([0x62, first | own, second | 4, length << 5 | extra]);
        } else if map == 1 && self.upper & 3 == 0 && wide == 0 {
            code.bytes.extend([0xc5, first & 0x80 | second | length << 2]);
        } else {
            code.bytes.extend([0xc4, first, second | length << 2]);
        }
    }
}
