//! C types as calling conventions see them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use svc_ir::{Layout, Leaf, LeafKind, Passed, Shape};

use super::Class;
use crate::types::{Kind, Length, Type, Types};

#[derive(Default)]
pub struct Layouts {
    known: FxHashMap<Type, Arc<Layout>>,
}

impl Layouts {
    /// Absent for `void`.
    pub fn passed(&mut self, ty: Type, types: &Types) -> Option<Passed> {
        let ty = ty.unqualified();
        match Class::of(ty, types) {
            Class::Void => None,
            class => Some(
                class
                    .scalar()
                    .map_or_else(|| Passed::Aggregate(self.layout(ty, types)), Passed::Scalar),
            ),
        }
    }

    fn layout(&mut self, ty: Type, types: &Types) -> Arc<Layout> {
        if let Some(layout) = self.known.get(&ty) {
            return layout.clone();
        }
        let shape = match types.kind(ty) {
            Kind::Record(_) if types.record(ty).is_some_and(|body| body.is_union) => Shape::Union,
            Kind::Record(_) | Kind::Array(..) => Shape::Struct,
            Kind::Complex(_) => Shape::Complex,
            _ => Shape::Scalar,
        };
        let mut layout = Layout {
            shape,
            size: types.size(ty).unwrap_or(0),
            align: types.align(ty),
            leaves: Vec::new(),
        };
        if (1..=Layout::MAX_FLATTENED).contains(&layout.size) {
            self.flatten(ty, types, &mut layout);
        }
        self.known.entry(ty).or_insert(Arc::new(layout)).clone()
    }

    fn flatten(&mut self, ty: Type, types: &Types, layout: &mut Layout) {
        let kind = match (types.kind(ty), types.record(ty)) {
            (Kind::Array(element, Length::Fixed(count)), _) => {
                return (0..count).for_each(|index| {
                    self.include(element, index * layout.size / count, types, layout)
                });
            }
            (Kind::Complex(part), _) => {
                return [0, layout.size / 2]
                    .into_iter()
                    .for_each(|at| self.include(part, at, types, layout));
            }
            (_, Some(body)) => {
                for field in &body.fields {
                    match field.bits {
                        None => self.include(field.ty, field.offset, types, layout),
                        Some(bits) if bits.width == 0 => {}
                        Some(bits) => {
                            let (offset, size) = (
                                (field.first_bit() / 8) as u32,
                                (bits.shift % 8 + bits.width).div_ceil(8),
                            );
                            layout.leaves.push(Leaf { kind: LeafKind::Bits, offset, size });
                        }
                    }
                }
                return;
            }
            (Kind::Vector(..), _) => LeafKind::Vector,
            (Kind::Float(_), _) if layout.size == 16 => LeafKind::LongDouble,
            (Kind::Float(_), _) => LeafKind::Float,
            (Kind::Pointer(_) | Kind::NullPointer, _) => LeafKind::Pointer,
            _ => LeafKind::Int,
        };
        layout.leaves.push(Leaf { kind, offset: 0, size: layout.size as u32 });
    }

    /// Adds the leaves of a part. Those that the members of a union have in common count once.
    fn include(&mut self, part: Type, offset: u64, types: &Types, layout: &mut Layout) {
        let inner = self.layout(part.unqualified(), types);
        if inner.shape == Shape::Union {
            layout.shape = Shape::Union;
        }
        for leaf in
            inner.leaves.iter().map(|leaf| Leaf { offset: leaf.offset + offset as u32, ..*leaf })
        {
            if layout.shape != Shape::Union || !layout.leaves.contains(&leaf) {
                layout.leaves.push(leaf);
            }
        }
    }
}
