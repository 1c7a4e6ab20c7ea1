//! The instructions that have a VEX or EVEX form. One value describes any of them, in any of its
//! encodings, so a new one is a row of `rows.rs`.
//!
//! Only EVEX can name the vector registers from 16 on. No mask register is used.

mod encode;
mod from_sse;
mod rows;

use alloc::string::String;

pub use self::rows::SimdOp;
use super::{Size, print_memory, register_name, xmm};
use crate::Access::{Read, Update, Write};
use crate::{Names, Operands, Place, Reg, append};

/// This bit of an opcode is the prefix's W.
const W: u32 = 1 << 24;
/// The same, where only EVEX heeds it.
const EVEX_W: u32 = 1 << 25;

/// The extensions, in an order that groups them by their encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extension {
    Sse2,
    Sse3,
    Ssse3,
    Sse41,
    Sse42,
    Aes,
    Pclmul,
    Avx,
    Avx2,
    Fma,
    Bmi,
    Bmi2,
    Vpclmulqdq,
    AvxVnni,
    Avx512f,
    Avx512bw,
    Avx512vl,
    Avx512vnni,
}

/// The size of an instruction's widest vector, named after its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Length {
    X,
    Y,
    Z,
}

impl Length {
    pub const ALL: [Length; 3] = [Length::X, Length::Y, Length::Z];

    pub fn holding(bytes: u32) -> Length {
        Length::ALL.into_iter().find(|length| length.bytes() >= bytes).unwrap_or(Length::Z)
    }

    pub fn bytes(self) -> u32 {
        16 << self as u32
    }
}

/// What each length needs, if the instruction has it.
pub type Lengths = [Option<Extension>; 3];

pub struct Row {
    /// That of its [`SimdOp`]. Several rows may have one mnemonic.
    pub name: &'static str,
    /// Without the `v` of its VEX form, if it has an older one.
    pub mnemonic: &'static str,
    opcode: u32,
    pub shape: Shape,
    pub lengths: Lengths,
    pub extension: Extension,
}

/// What an instruction does with the fields of [`Simd`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `reg = op(place)`
    Unary,
    /// `reg = op(extra, place)`. The old encoding has no `extra`, and reads `reg` instead.
    Binary,
    Commuting,
    /// `reg = op(place, extra)`
    Reversed,
    /// `reg = op(reg, extra, place)`
    Accumulate,
    /// `reg = op(place)`, with this digit in the opcode. The old encoding reads `reg` instead.
    Shift(u8),
    /// Like `Binary`, with a `mask`, which the old encoding has in `xmm0`. VEX has this opcode.
    Blend(u8),
    /// `place = op(reg)`
    Out,
    /// Sets the flags by `reg` and `place`.
    Test,
}

/// What an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// The same, but never memory.
    Register,
    Half,
    Quarter,
    Eighth,
    /// So many bytes of an `xmm` register or of memory.
    Low(u8),
    Memory(u8),
    /// So many bytes of a general register or of memory. A register is named as one of at least four.
    General(u8),
    GeneralRegister(u8),
    Byte,
}

impl Part {
    pub fn bytes(self, length: Length) -> u32 {
        match self {
            Part::Whole | Part::Register => length.bytes(),
            Part::Half => length.bytes() / 2,
            Part::Quarter => length.bytes() / 4,
            Part::Eighth => length.bytes() / 8,
            Part::Low(bytes)
            | Part::Memory(bytes)
            | Part::General(bytes)
            | Part::GeneralRegister(bytes) => bytes.into(),
            Part::Byte => 1,
        }
    }

    pub fn is_general(self) -> bool {
        matches!(self, Part::General(_) | Part::GeneralRegister(_) | Part::Byte)
    }

    pub fn may_be_memory(self) -> bool {
        !matches!(self, Part::Register | Part::GeneralRegister(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub form: Form,
    /// `extra` and `mask` are like `reg`.
    pub reg: Part,
    pub place: Part,
    pub has_immediate: bool,
}

impl Shape {
    const fn new(form: Form) -> Shape {
        Shape { form, reg: Part::Whole, place: Part::Whole, has_immediate: false }
    }

    const fn from(self, place: Part) -> Shape {
        Shape { place, ..self }
    }

    const fn to(self, reg: Part) -> Shape {
        Shape { reg, ..self }
    }

    const fn general(self, bytes: u8) -> Shape {
        self.from(Part::General(bytes)).to(Part::General(bytes))
    }

    const fn immediate(self) -> Shape {
        Shape { has_immediate: true, ..self }
    }
}

impl SimdOp {
    /// Whether it has the encoding from before AVX.
    pub fn has_legacy_form(self) -> bool {
        self.row().extension < Extension::Avx
    }

    pub fn has_vex_form(self) -> bool {
        !matches!(self, SimdOp::Crc32b | SimdOp::Crc32l | SimdOp::Crc32q)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd<R = Reg> {
    pub op: SimdOp,
    pub length: Length,
    /// Whether it has the encoding from before AVX, in which 16 bytes of memory must be aligned.
    pub is_legacy: bool,
    pub reg: R,
    pub extra: Option<R>,
    pub place: Place<R>,
    pub mask: Option<R>,
    pub immediate: u8,
}

impl<R> Simd<R> {
    /// In the VEX encoding, or in EVEX if it needs that.
    pub fn new(op: SimdOp, length: Length, reg: R, place: Place<R>) -> Simd<R> {
        Simd { op, length, is_legacy: false, reg, extra: None, place, mask: None, immediate: 0 }
    }

    pub fn is_evex(&self) -> bool {
        self.length == Length::Z || self.op.row().extension >= Extension::Avx512f
    }

    /// Whether `reg` is read before it is written.
    pub fn updates(&self) -> bool {
        match self.op.row().shape.form {
            Form::Unary | Form::Out | Form::Test => false,
            form => self.is_legacy || form == Form::Accumulate,
        }
    }

    pub(super) fn map<O: Operands<R>>(self, to: &mut O) -> Simd<O::Reg> {
        let (shape, updates) = (self.op.row().shape, self.updates());
        let Simd { op, length, is_legacy, reg, extra, place, mask, immediate } = self;
        let (extra, mask) = (extra.map(|extra| to.read(extra)), mask.map(|mask| to.read(mask)));
        if is_legacy && matches!(shape.form, Form::Blend(_)) {
            to.implicit(xmm(0), Read);
        }
        let (reg, place) = match (shape.form, place) {
            (Form::Out, place) => (to.read(reg), to.place(place, Write)),
            (Form::Test, place) => (to.read(reg), to.place(place, Read)),
            (form, place) => {
                let place = match place {
                    Place::Reg(same) if is_legacy && matches!(form, Form::Shift(_)) => {
                        Place::Reg(to.register(same, Update))
                    }
                    Place::Reg(source) if !shape.place.may_be_memory() => {
                        Place::Reg(to.read(source))
                    }
                    place => to.place(place, Read),
                };
                (to.register(reg, if updates { Update } else { Write }), place)
            }
        };
        Simd { op, length, is_legacy, reg, extra, place, mask, immediate }
    }
}

impl Simd {
    pub(super) fn print(&self, out: &mut String, names: &dyn Names) {
        let Row { mnemonic, shape, .. } = *self.op.row();
        if !self.is_legacy && self.op.has_legacy_form() {
            out.push('v');
        }
        out.extend([mnemonic, " "]);
        if shape.has_immediate {
            append!(out, "${},", self.immediate);
        }
        let [reg, extra, mask] =
            [Some(self.reg), self.extra, self.mask].map(|it| Some((Place::Reg(it?), shape.reg)));
        let place = Some((self.place, shape.place));
        let operands = match shape.form {
            Form::Out => [reg, place, None, None],
            Form::Reversed => [extra, place, reg, None],
            Form::Shift(_) if self.is_legacy => [reg, None, None, None],
            _ => [mask, place, extra, reg],
        };
        for (position, (place, part)) in operands.into_iter().flatten().enumerate() {
            out.push_str(if position == 0 { "" } else { "," });
            self.print_operand(place, part, out, names);
        }
    }

    fn print_operand(&self, place: Place, part: Part, out: &mut String, names: &dyn Names) {
        let bytes = part.bytes(self.length);
        match place {
            Place::Memory(memory) => print_memory(out, memory, names),
            Place::Reg(reg) if part == Part::Byte => {
                append!(out, "%{}", register_name(reg, Size::Byte));
            }
            Place::Reg(reg) if part.is_general() => {
                append!(out, "%{}", register_name(reg, Size::of_bytes(bytes.max(4))));
            }
            Place::Reg(reg) => append!(
                out,
                "%{}mm{}",
                ["x", "y", "z"][Length::holding(bytes) as usize],
                reg.0 % 32
            ),
        }
    }
}
