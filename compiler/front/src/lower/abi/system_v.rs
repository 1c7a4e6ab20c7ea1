//! The leaves of an aggregate, for the classification of the System V psABI (3.2.3).

use rustc_hash::FxHashMap;
use svc_ir::{Layout, Leaf, LeafKind, eightbytes};

use super::scalar_kind;
use crate::types::{Bits, Field, Kind, Length, RecordBody, Type, Types};

#[derive(Default)]
pub struct Flattener {
    /// The leaves of each type at each offset. Without this, nested unions take exponential time.
    known: FxHashMap<(Type, u32), Vec<Leaf>>,
    known_empty: FxHashMap<Type, bool>,
}

impl Flattener {
    pub fn leaves(&mut self, ty: Type, types: &Types) -> Vec<Leaf> {
        match types.size(ty) {
            Some(1..=Layout::MAX_FLATTENED) => self.flatten(ty, 0, types),
            _ => Vec::new(),
        }
    }

    /// Whether a type is all padding, whatever its size.
    pub fn is_empty(&mut self, ty: Type, types: &Types) -> bool {
        if let Some(&is_empty) = self.known_empty.get(&ty) {
            return is_empty;
        }
        let is_empty = match (types.kind(ty), types.record(ty)) {
            (_, Some(body)) => body.fields.iter().all(|field| {
                (field.bits.is_some() && field.name.is_none()) || self.is_empty(field.ty, types)
            }),
            (Kind::Array(_, Length::Fixed(0)), _) => true,
            (Kind::Array(element, _), _) => self.is_empty(element, types),
            _ => false,
        };
        self.known_empty.insert(ty, is_empty);
        is_empty
    }

    fn flatten(&mut self, ty: Type, offset: u32, types: &Types) -> Vec<Leaf> {
        let ty = ty.unqualified();
        if let Some(leaves) = self.known.get(&(ty, offset)) {
            return leaves.clone();
        }
        let size = types.size(ty).unwrap_or(0) as u32;
        let leaves = match (types.kind(ty), types.record(ty)) {
            (_, Some(body)) => self.members(body, offset, types),
            (Kind::Array(element, Length::Fixed(_)), _) if size == 0 => {
                self.empty_array(element, offset, types)
            }
            (Kind::Array(element, Length::Fixed(count)), _) => {
                repeated(&self.flatten(element, offset, types), count as u32, size / count as u32)
            }
            // A flexible array member is no part of the value.
            (Kind::Array(..), _) => Vec::new(),
            (Kind::Complex(part), _) => repeated(&self.flatten(part, offset, types), 2, size / 2),
            // No register holds a vector of one floating-point number.
            (Kind::Vector(lane, 1), _) if matches!(types.kind(lane), Kind::Float(_)) => {
                vec![in_memory()]
            }
            _ => vec![Leaf { kind: scalar_kind(ty, types), offset, size }],
        };
        self.known.insert((ty, offset), leaves.clone());
        leaves
    }

    fn members(&mut self, body: &RecordBody, start: u32, types: &Types) -> Vec<Leaf> {
        let &RecordBody { ref fields, is_union, size, .. } = body;
        let mut leaves = Vec::new();
        for field in fields {
            let mut own = match field.bits {
                // In a union, even a bit-field of no width counts as an integer.
                Some(bits)
                    if bits.width == 0 && is_union && (size > 0 || !start.is_multiple_of(8)) =>
                {
                    vec![Leaf {
                        kind: LeafKind::Bits,
                        offset: start - u32::from(size == 0),
                        size: 1,
                    }]
                }
                Some(bits) => Vec::from_iter(bit_field(field, bits, is_union, start)),
                None => self.flatten(field.ty, start + field.offset as u32, types),
            };
            if is_union && types.record(types.innermost(field.ty)).is_some() {
                classify_alone(&mut own);
            }
            for leaf in own {
                if !leaves.contains(&leaf) {
                    leaves.push(leaf);
                }
            }
        }
        leaves
    }

    /// gcc classifies the element of an empty array too, unless it would begin a new eightbyte.
    fn empty_array(&mut self, element: Type, offset: u32, types: &Types) -> Vec<Leaf> {
        let skew = offset % 8;
        if skew == 0 {
            return Vec::new();
        }
        let fits = types.size(element).is_some_and(|size| u64::from(skew) + size <= 16);
        let classes = if fits { eightbytes(&self.flatten(element, skew, types)) } else { None };
        match classes {
            None => vec![in_memory()],
            // The byte before the array stands for their common eightbyte.
            Some([svc_ir::Eightbyte::Integer, _]) => {
                vec![Leaf { kind: LeafKind::Bits, offset: offset - 1, size: 1 }]
            }
            Some(_) => Vec::new(),
        }
    }
}

fn in_memory() -> Leaf {
    Leaf { kind: LeafKind::Memory, offset: 0, size: 0 }
}

/// A member of a union is classified by itself before it is merged with the others, which matters
/// beside a `long double`.
fn classify_alone(leaves: &mut Vec<Leaf>) {
    let has_long_double = leaves.iter().any(|leaf| leaf.kind == LeafKind::LongDouble);
    if has_long_double && eightbytes(leaves).is_none() {
        *leaves = vec![in_memory()];
    }
    // An integer decides its eightbyte, so with those first the order no longer matters.
    leaves.sort_by_key(|leaf| {
        !matches!(leaf.kind, LeafKind::Int | LeafKind::Pointer | LeafKind::Bits)
    });
}

/// Only an array's first element has to be aligned.
fn repeated(first: &[Leaf], count: u32, stride: u32) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    for shift in (0..count).map(|index| index * stride) {
        for &leaf in first {
            let stays_aligned = leaf.size == 0 || shift % leaf.size == 0;
            let kind = if stays_aligned { leaf.kind } else { LeafKind::Bits };
            leaves.push(Leaf { kind, offset: leaf.offset + shift, ..leaf });
        }
    }
    leaves
}

/// A bit-field has to be aligned only where gcc takes it for an ordinary integer.
fn bit_field(field: &Field, bits: Bits, is_in_union: bool, start: u32) -> Option<Leaf> {
    let offset = start + (field.first_bit() / 8) as u32;
    let size = (bits.shift % 8 + bits.width).div_ceil(8);
    let is_whole = bits.width == 8 * size.next_power_of_two()
        && field.first_bit().is_multiple_of(bits.width.into())
        && !bits.is_packed;
    if is_in_union && !offset.is_multiple_of(size.next_power_of_two()) {
        return Some(in_memory());
    }
    let kind = if is_whole { LeafKind::Int } else { LeafKind::Bits };
    (size > 0).then_some(Leaf { kind, offset, size })
}
