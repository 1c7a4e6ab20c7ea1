//! The layout of structs and unions, which is the psABI's and gcc's on every target.

use rustc_hash::FxHashMap;

use super::{Qualifiers, Rank, Type, Types};
use crate::hir::Local;
use crate::names::Symbol;
use crate::source::Pos;

/// A part of an object: a member, an element, a lane of a vector or half of a complex number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub name: Option<Symbol>,
    pub ty: Type,
    pub offset: u64,
    pub align: u32,
    pub bits: Option<Bits>,
}

/// A bit-field is `width` bits, `shift` bits into the `bytes` bytes that may be accessed to reach
/// it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bits {
    pub shift: u32,
    pub width: u32,
    pub bytes: u32,
    pub is_packed: bool,
    /// The type as the source has it.
    pub declared: Type,
}

impl Field {
    pub fn at(offset: u64, ty: Type) -> Field {
        Field { name: None, ty, offset, align: 1, bits: None }
    }

    /// An unnamed bit-field, which initializers skip.
    pub fn is_padding(&self) -> bool {
        self.name.is_none() && self.bits.is_some()
    }

    pub fn first_bit(&self) -> u64 {
        self.offset * 8 + self.bits.map_or(0, |bits| bits.shift.into())
    }
}

/// A member as it is declared.
pub struct Member {
    pub name: Option<Symbol>,
    pub pos: Pos,
    pub ty: Type,
    pub width: Option<u32>,
    /// From `_Alignas` or an attribute.
    pub align: Option<u32>,
    pub is_packed: bool,
}

/// A struct or union as it is declared.
pub struct Record {
    pub members: Vec<Member>,
    pub is_union: bool,
    pub align: Option<u32>,
    /// The `#pragma pack` in force.
    pub pack: Option<u32>,
}

pub struct RecordBody {
    pub fields: Vec<Field>,
    /// For each name, the field that is it or, being anonymous, holds it.
    pub by_name: FxHashMap<Symbol, (u32, Pos)>,
    pub size: u64,
    pub align: u32,
    pub is_union: bool,
    pub has_const_member: bool,
    /// Whether an attribute or `_Alignas` had a say in its alignment.
    pub has_requested_align: bool,
    /// Present if a member has a variable size. Then `size` means nothing.
    pub variable: Option<VariableLayout>,
    /// How many records deep its members nest.
    pub depth: u32,
}

/// The hidden variables that hold the part of a layout which is known only at run time.
pub struct VariableLayout {
    pub size: Local,
    /// For each field, the offset from which its own `offset` counts, unless that is zero.
    pub starts: Vec<Option<Local>>,
}

impl Types {
    pub fn lay_out(
        &mut self,
        record: &Record,
        by_name: FxHashMap<Symbol, (u32, Pos)>,
    ) -> RecordBody {
        let (mut end, mut align) = (0u64, record.align.unwrap_or(1));
        let (mut has_const_member, mut depth) = (false, 0);
        let mut has_requested_align = record.align.is_some();
        let mut fields = Vec::with_capacity(record.members.len());
        for member in &record.members {
            let start = if record.is_union { 0 } else { end };
            let field = self.place(member, start, record.pack);
            let bits = member.width.map_or(self.size(member.ty).unwrap_or(0) * 8, u64::from);
            end = end.max(field.first_bit() + bits);
            if !field.is_padding() || self.arch.description().aligns_to_padding {
                align = align.max(field.align);
            }
            let inner = self.record(self.innermost(member.ty));
            has_const_member |=
                member.ty.has(Qualifiers::CONST) || inner.is_some_and(|it| it.has_const_member);
            has_requested_align |= member.align.is_some() || self.has_requested_align(member.ty);
            depth = depth.max(inner.map_or(0, |it| it.depth + 1));
            fields.push(field);
        }
        let size = end.div_ceil(8).next_multiple_of(align.into());
        if !record.is_union {
            self.widen_bit_fields(&mut fields, size);
        }
        RecordBody {
            fields,
            by_name,
            size,
            align,
            is_union: record.is_union,
            has_const_member,
            has_requested_align,
            variable: None,
            depth,
        }
    }

    /// Puts `member` at bit `start` or after it.
    fn place(&mut self, member: &Member, start: u64, pack: Option<u32>) -> Field {
        let natural = self.align(member.ty);
        let capped = |align: u32| align.min(pack.unwrap_or(u32::MAX));
        let align =
            capped(if member.is_packed { 1 } else { natural }.max(member.align.unwrap_or(1)));
        let round_up = |bit: u64, bytes: u32| bit.next_multiple_of(8 * u64::from(bytes));
        let (Some(width), Some(integer)) = (member.width, self.integer(member.ty)) else {
            return Field {
                name: member.name,
                ty: member.ty,
                offset: round_up(start, align) / 8,
                align,
                bits: None,
            };
        };
        let mut first = member.align.map_or(start, |align| round_up(start, capped(align)));
        let unit = 8 * u64::from(natural);
        let straddles =
            (first % unit + u64::from(width)).div_ceil(unit) > u64::from(integer.bytes() / natural);
        if width == 0 || (straddles && !member.is_packed && pack.is_none()) {
            first = round_up(first, natural);
        }
        let ty = match width {
            _ if width == 0 || width == integer.bits.into() => member.ty,
            _ if integer.rank == Rank::BitPrecise => {
                self.bit_precise(width as u8, integer.is_signed).with(member.ty.qualifiers)
            }
            _ => self.integer_of_width(width as u8, integer.is_signed).with(member.ty.qualifiers),
        };
        let shift = (first % 8) as u32;
        let bits = Bits {
            shift,
            width,
            bytes: (shift + width).div_ceil(8),
            is_packed: member.is_packed,
            declared: member.ty,
        };
        // Packing has no effect on a bit-field of no width.
        let align = if width == 0 { align.max(natural) } else { align };
        Field { name: member.name, ty, offset: first / 8, align, bits: Some(bits) }
    }

    /// Lets each bit-field be reached by one aligned access, where that touches no other memory
    /// location (C17 3.14): the bytes stay within its run of bit-fields and the padding around
    /// that.
    fn widen_bit_fields(&self, fields: &mut [Field], size: u64) {
        let is_in_run = |field: &Field| field.bits.is_some_and(|bits| bits.width > 0);
        let mut runs = fields.chunk_by_mut(|a, b| is_in_run(a) && is_in_run(b)).peekable();
        let mut start = 0;
        while let Some(run) = runs.next() {
            let end = runs.peek().map_or(size, |next| next[0].offset);
            for field in run {
                let Some(bits) = field.bits.filter(|bits| bits.width > 0) else {
                    start = field.offset
                        + if field.bits.is_some() { 0 } else { self.size(field.ty).unwrap_or(0) };
                    continue;
                };
                let needed_end = field.offset + u64::from(bits.bytes);
                let mut windows =
                    [1, 2, 4, 8].into_iter().map(|bytes| (field.offset / bytes * bytes, bytes));
                if let Some((offset, bytes)) = windows.find(|&(offset, bytes)| {
                    offset >= start && (needed_end..=end).contains(&(offset + bytes))
                }) {
                    let shift = bits.shift + 8 * (field.offset - offset) as u32;
                    field.offset = offset;
                    field.bits = Some(Bits { shift, bytes: bytes as u32, ..bits });
                }
            }
        }
    }

    /// The member `name`, looking into anonymous members, with its offset from the start of
    /// `record`.
    pub fn member(&self, record: Type, name: Symbol) -> Option<Field> {
        let body = self.record(record)?;
        let outer = body.fields[body.by_name.get(&name)?.0 as usize];
        let field = match outer.name {
            Some(_) => outer,
            None => self
                .member(outer.ty, name)
                .map(|inner| Field { offset: outer.offset + inner.offset, ..inner })?,
        };
        Some(Field { ty: field.ty.with(record.qualifiers.without(Qualifiers::ATOMIC)), ..field })
    }
}
