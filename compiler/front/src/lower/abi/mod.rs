//! C types as calling conventions see them. Each convention has its own idea of which members
//! count, and where gcc departs from a psABI in a corner, svc follows gcc so that the two can call
//! each other.

mod aapcs;
mod riscv;
mod system_v;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use svc_ir::{Arch, Features, Layout, Leaf, LeafKind, Passed, Shape, Ty};

use super::Class;
use crate::types::{Kind, Length, Type, Types};

#[derive(Default)]
pub struct Layouts {
    known: FxHashMap<Type, Arc<Layout>>,
    system_v: system_v::Flattener,
    riscv: riscv::Flattener,
    aapcs: aapcs::Flattener,
}

impl Layouts {
    /// A result or a named parameter, which may be in a vector register if the function has such.
    pub fn named(&mut self, ty: Type, types: &Types, features: Features) -> Option<Passed> {
        let passed = self.passed(ty, types)?;
        let holder = passed.layout().and_then(|layout| match layout.leaves[..] {
            [Leaf { kind: LeafKind::Vector, offset: 0, size }] if layout.size == size.into() => {
                Ty::vector(size)
            }
            _ => None,
        });
        // A struct around 16 bytes gets its register as an aggregate.
        let is_direct = |&holder: &Ty| types.lanes(ty).is_some() || holder != Ty::V128;
        let holder = holder.or(types.lanes(ty).map(|lanes| lanes.ty)).filter(is_direct);
        Some(
            holder
                .filter(|_| holder <= types.arch.widest_vector(features))
                .map_or(passed, Passed::Scalar),
        )
    }

    /// Absent for `void`.
    pub fn passed(&mut self, ty: Type, types: &Types) -> Option<Passed> {
        match Class::of(ty, types) {
            Class::Void => None,
            Class::Vector(_) => Some(Passed::Aggregate(self.layout(ty, types))),
            class => Some(match class.scalar() {
                Some(scalar) => Passed::Scalar(scalar),
                None => Passed::Aggregate(self.layout(ty, types)),
            }),
        }
    }

    fn layout(&mut self, ty: Type, types: &Types) -> Arc<Layout> {
        if let Some(layout) = self.known.get(&ty) {
            return layout.clone();
        }
        let plain = ty.unqualified();
        let size = types.size(plain).unwrap_or(0);
        let (align, leaves) = match types.arch {
            // Only RISC-V heeds the alignment that a typedef gives to a struct.
            Arch::Riscv64 if types.record(ty).is_some() => {
                (types.align(ty), self.riscv.leaves(plain, types))
            }
            Arch::Riscv64 => (types.align(plain), self.riscv.leaves(plain, types)),
            Arch::Aarch64 => self.aapcs.describe(plain, types),
            Arch::X86_64 | Arch::Vm => (types.align(plain), self.system_v.leaves(plain, types)),
        };
        let may_overlap =
            leaves.windows(2).any(|pair| pair[0].offset + pair[0].size > pair[1].offset);
        let shape = match (types.kind(plain), types.record(plain)) {
            _ if types.arch == Arch::X86_64 && self.system_v.is_empty(plain, types) => Shape::Empty,
            (_, Some(body)) if body.is_union || may_overlap => Shape::Union,
            (Kind::Record(_) | Kind::Array(..), _) => Shape::Struct,
            (Kind::Complex(_), _) => Shape::Complex,
            _ => Shape::Scalar,
        };
        let layout = Arc::new(Layout { shape, size, align, leaves });
        self.known.insert(ty, layout.clone());
        layout
    }
}

/// The kind of leaf that a type without members is.
fn scalar_kind(ty: Type, types: &Types) -> LeafKind {
    match types.kind(ty) {
        Kind::Vector(..) => LeafKind::Vector,
        Kind::Float(_) if types.is_soft_quad(ty) => LeafKind::Vector,
        Kind::Float(_) if types.size(ty) == Some(16) => LeafKind::LongDouble,
        Kind::Float(_) => LeafKind::Float,
        Kind::Pointer(_) | Kind::NullPointer => LeafKind::Pointer,
        _ => LeafKind::Int,
    }
}

/// The number or vector that fills a struct. gcc passes such a struct as that member, even where an
/// empty array or union beside it keeps it from being flattened.
fn sole_member(ty: Type, types: &Types, must_be_aligned: bool) -> Option<Type> {
    let member = match (types.kind(ty), types.record(ty)) {
        (Kind::Float(_) | Kind::Complex(_) | Kind::Vector(..), _) => return Some(ty),
        (Kind::Array(element, Length::Fixed(1)), _) => {
            sole_member(element, types, must_be_aligned)?
        }
        (_, Some(body)) if !body.is_union => {
            let mut sizes = body.fields.iter().map(|field| types.size(field.ty));
            if sizes.any(|size| size.is_none()) {
                return None;
            }
            let mut members = body.fields.iter().filter(|field| field.bits.is_none());
            let filling = members.find(|field| types.size(field.ty) == Some(body.size))?;
            sole_member(filling.ty, types, must_be_aligned)?
        }
        _ => return None,
    };
    (!must_be_aligned || types.align(ty) >= types.align(member.unqualified())).then_some(member)
}
