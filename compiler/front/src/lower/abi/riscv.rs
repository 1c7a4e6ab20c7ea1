//! The leaves of an aggregate, for RISC-V's floating-point calling convention (psABI 2.2). That
//! applies only to one or two fields, so any other aggregate has no leaves.

use rustc_hash::FxHashMap;
use svc_ir::{Leaf, LeafKind};

use super::{scalar_kind, sole_member};
use crate::types::{Kind, Length, RecordBody, Type, Types};

const MOST_FIELDS: usize = 2;

#[derive(Default)]
pub struct Flattener {
    known: FxHashMap<Type, Option<Vec<Leaf>>>,
}

impl Flattener {
    pub fn leaves(&mut self, ty: Type, types: &Types) -> Vec<Leaf> {
        let fields = self.fields(ty, types);
        let is_number = |&it: &Type| matches!(types.kind(it), Kind::Float(_) | Kind::Complex(_));
        let number = sole_member(ty, types, true).filter(is_number);
        fields.or_else(|| self.fields(number?, types)).unwrap_or_default()
    }

    /// `None` if there are too many, or if something cannot be flattened.
    fn fields(&mut self, ty: Type, types: &Types) -> Option<Vec<Leaf>> {
        let ty = ty.unqualified();
        if let Some(fields) = self.known.get(&ty) {
            return fields.clone();
        }
        let fields = match (types.kind(ty), types.record(ty)) {
            (_, Some(body)) => self.members(body, types),
            (Kind::Array(element, Length::Fixed(count @ 1..)), _) => {
                self.repeated(element, count, types)
            }
            (Kind::Array(..), _) => None,
            (Kind::Complex(part), _) => self.repeated(part, 2, types),
            _ => {
                let size = types.size(ty).unwrap_or(0) as u32;
                Some(vec![Leaf { kind: scalar_kind(ty, types), offset: 0, size }])
            }
        };
        self.known.insert(ty, fields.clone());
        fields
    }

    fn members(&mut self, body: &RecordBody, types: &Types) -> Option<Vec<Leaf>> {
        if body.is_union {
            return None;
        }
        let mut leaves = Vec::new();
        for field in &body.fields {
            let offset = (field.first_bit() / 8) as u32;
            match field.bits {
                Some(bits) if bits.width == 0 => {}
                Some(bits) => {
                    let size = (bits.shift % 8 + bits.width).div_ceil(8);
                    leaves.push(Leaf { kind: LeafKind::Bits, offset, size });
                }
                None => {
                    let own = self.fields(field.ty, types)?;
                    leaves.extend(
                        own.iter().map(|&leaf| Leaf { offset: leaf.offset + offset, ..leaf }),
                    );
                }
            }
            if leaves.len() > MOST_FIELDS {
                return None;
            }
        }
        Some(leaves)
    }

    fn repeated(&mut self, element: Type, count: u64, types: &Types) -> Option<Vec<Leaf>> {
        let first = self.fields(element, types)?;
        let stride = types.size(element)? as u32;
        if first.is_empty() || count > (MOST_FIELDS / first.len()) as u64 {
            return None;
        }
        let mut leaves = Vec::new();
        for shift in (0..count as u32).map(|index| index * stride) {
            leaves.extend(first.iter().map(|&leaf| Leaf { offset: leaf.offset + shift, ..leaf }));
        }
        Some(leaves)
    }
}
