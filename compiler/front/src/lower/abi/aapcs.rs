//! What AArch64's calling convention asks of an aggregate: whether it is homogeneous (AAPCS64 5.9.5),
//! and its natural alignment.

use rustc_hash::FxHashMap;
use svc_ir::{Leaf, LeafKind};

use super::{scalar_kind, sole_member};
use crate::types::{Field, Kind, Length, RecordBody, Type, Types};

const MOST_MEMBERS: u64 = 4;

/// The floats or short vectors that fill a type, which are all alike.
#[derive(Clone, Copy, Default)]
struct Members {
    first: Option<Leaf>,
    count: u64,
}

#[derive(Default)]
pub struct Flattener {
    known: FxHashMap<Type, Option<Members>>,
}

impl Flattener {
    /// The alignment and the leaves for a layout.
    pub fn describe(&mut self, ty: Type, types: &Types) -> (u32, Vec<Leaf>) {
        if let Kind::Vector(lane, 1) = types.kind(ty)
            && lane.is(Type::FLOAT)
        {
            // The target has a rule for a vector of floats that is too short for a register.
            return (4, vec![Leaf { kind: LeafKind::Vector, offset: 0, size: 4 }]);
        }
        let sole =
            sole_member(ty, types, false).filter(|&it| !matches!(types.kind(it), Kind::Float(_)));
        let Members { first, count } =
            self.members(ty, types).or_else(|| self.members(sole?, types)).unwrap_or_default();
        let nth = |number: u32| first.map(|leaf| Leaf { offset: number * leaf.size, ..leaf });
        let leaves: Vec<Leaf> = (0..count as u32).filter_map(nth).collect();
        let is_by_reference = leaves.is_empty() && types.size(ty).is_some_and(|size| size > 16);
        let align = match types.record(ty) {
            Some(body) if !is_by_reference => natural_alignment(body, types),
            _ => types.align(ty),
        };
        (align, leaves)
    }

    /// `None` if the type has anything else, or too many.
    fn members(&mut self, ty: Type, types: &Types) -> Option<Members> {
        let ty = ty.unqualified();
        if let Some(&members) = self.known.get(&ty) {
            return members;
        }
        let size = types.size(ty)?;
        let repeated = |members: Members, times: u64| Members {
            count: members.count.saturating_mul(times),
            ..members
        };
        let members = match (types.kind(ty), types.record(ty)) {
            (_, Some(body)) => self.of_record(body, types),
            (Kind::Array(element, Length::Fixed(count @ 1..)), _) => {
                self.members(element, types).map(|it| repeated(it, count))
            }
            (Kind::Complex(part), _) => self.members(part, types).map(|it| repeated(it, 2)),
            _ => match (scalar_kind(ty, types), size) {
                (kind @ (LeafKind::Float | LeafKind::LongDouble), _)
                | (kind @ LeafKind::Vector, 8 | 16) => Some(Members {
                    first: Some(Leaf { kind, offset: 0, size: size as u32 }),
                    count: 1,
                }),
                _ => None,
            },
        };
        let has_no_padding =
            |it: &Members| it.count * it.first.map_or(0, |leaf| u64::from(leaf.size)) == size;
        let members = members.filter(|it| it.count <= MOST_MEMBERS && has_no_padding(it));
        self.known.insert(ty, members);
        members
    }

    fn of_record(&mut self, body: &RecordBody, types: &Types) -> Option<Members> {
        let mut all = Members::default();
        // In a union, even a bit-field of no width counts as an integer.
        let counts = |field: &&Field| body.is_union || field.bits.is_none_or(|bits| bits.width > 0);
        for field in body.fields.iter().filter(counts) {
            let own = self.members(field.ty, types)?;
            if all.first.zip(own.first).is_some_and(|(one, other)| one != other) {
                return None;
            }
            let count =
                if body.is_union { all.count.max(own.count) } else { all.count + own.count };
            all = Members { first: all.first.or(own.first), count };
        }
        Some(all)
    }
}

/// That of the members, without what an attribute adds to the whole.
fn natural_alignment(body: &RecordBody, types: &Types) -> u32 {
    let mut align = 1;
    for field in &body.fields {
        align = align.max(field.align).max(field.bits.map_or(1, |bits| types.align(bits.declared)));
    }
    align
}
