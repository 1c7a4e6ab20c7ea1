//! Compatible and composite types (C17 6.2.7).

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Field, Kind, Length, Prototype, Qualifiers, RecordBody, Tag, Type, Types};

/// Typedefs let a function type mention another many times over, so each pair of those is worked
/// out once.
type Pair = (Type, Type);

impl Types {
    pub fn are_compatible(&self, left: Type, right: Type) -> bool {
        left == right || self.compatible(left, right, &mut FxHashSet::default())
    }

    /// Whether the two are compatible but for their own qualifiers.
    pub fn are_alike(&self, left: Type, right: Type) -> bool {
        self.are_compatible(left.unqualified(), right.unqualified())
    }

    fn compatible(&self, left: Type, right: Type, seen: &mut FxHashSet<Pair>) -> bool {
        if left.qualifiers != right.qualifiers {
            return false;
        }
        match (self.kind(left), self.kind(right)) {
            _ if left.is(right) => true,
            (Kind::Enum(tag), Kind::Int(_)) => {
                self.tags[tag].underlying.is_some_and(|it| it.is(right))
            }
            (Kind::Int(_), Kind::Enum(_)) => self.compatible(right, left, seen),
            (Kind::Pointer(left), Kind::Pointer(right)) => self.compatible(left, right, seen),
            (Kind::Array(_, Length::Fixed(a)), Kind::Array(_, Length::Fixed(b))) if a != b => false,
            (Kind::Array(left, _), Kind::Array(right, _)) => self.compatible(left, right, seen),
            (Kind::Function(a), Kind::Function(b)) => {
                !seen.insert((left, right))
                    || self.prototypes_agree(&self.prototypes[a], &self.prototypes[b], seen)
            }
            _ => false,
        }
    }

    fn prototypes_agree(
        &self,
        left: &Prototype,
        right: &Prototype,
        seen: &mut FxHashSet<Pair>,
    ) -> bool {
        let parameters_agree = match (&left.parameters, &right.parameters) {
            (Some(a), Some(b)) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(&a, &b)| {
                        self.compatible(a, b, seen)
                            || self.stands_for(a, b)
                            || self.stands_for(b, a)
                    })
            }
            (Some(known), None) | (None, Some(known)) => {
                known.iter().all(|&ty| self.promoted_argument(ty) == self.underlying(ty))
            }
            (None, None) => true,
        };
        parameters_agree
            && left.is_variadic == right.is_variadic
            && self.compatible(left.result, right.result, seen)
    }

    /// Whether a parameter is a transparent union with a `member`. The VM passes the two
    /// differently.
    fn stands_for(&self, union: Type, member: Type) -> bool {
        let is_transparent = self.arch.is_native()
            && self.tag(union).is_some_and(|tag| self.tags[tag].is_transparent);
        let is_pointer_like = |field: &Field| self.is_pointer(field.ty) && field.ty.is(member);
        is_transparent
            && self
                .record(union)
                .is_some_and(|body| body.size == 8 && body.fields.iter().any(is_pointer_like))
    }

    /// Whether two complete structs or unions have the same members (C23 6.2.7).
    pub fn have_same_members(&self, old: Tag, new: Tag) -> bool {
        self.members_agree(old, new, &mut FxHashSet::from_iter([(old, new)]))
    }

    fn members_agree(&self, old: Tag, new: Tag, same: &mut FxHashSet<(Tag, Tag)>) -> bool {
        let (Some(old), Some(new)) = (&self.tags[old].record, &self.tags[new].record) else {
            return false;
        };
        let shape = |body: &RecordBody| (body.is_union, body.size, body.align, body.fields.len());
        let mut pairs = old.fields.iter().zip(&new.fields);
        shape(old) == shape(new)
            && old.variable.is_none()
            && pairs.all(|(a, b)| Field { ty: b.ty, ..*a } == *b && self.mirrors(a.ty, b.ty, same))
    }

    /// Whether two types are one, if each pair of tags in `same` is.
    fn mirrors(&self, old: Type, new: Type, same: &mut FxHashSet<(Tag, Tag)>) -> bool {
        match (self.kind(old), self.kind(new)) {
            _ if old.qualifiers != new.qualifiers => false,
            _ if old.is(new) => true,
            (Kind::Pointer(old), Kind::Pointer(new)) => self.mirrors(old, new, same),
            (Kind::Array(old, a), Kind::Array(new, b)) => a == b && self.mirrors(old, new, same),
            (Kind::Record(old), Kind::Record(new))
                if self.tags[old].name.or(self.tags[new].name).is_none() =>
            {
                !same.insert((old, new)) || self.members_agree(old, new, same)
            }
            (Kind::Record(old), Kind::Record(new)) => same.contains(&(old, new)),
            (Kind::Function(old), Kind::Function(new)) => {
                let (old, new) = (&self.prototypes[old], &self.prototypes[new]);
                let shape = |it: &Prototype| (it.is_variadic, it.parameters.as_ref().map(Vec::len));
                let mut pairs =
                    old.parameters.iter().flatten().zip(new.parameters.iter().flatten());
                shape(old) == shape(new)
                    && self.mirrors(old.result, new.result, same)
                    && pairs.all(|(&old, &new)| self.mirrors(old, new, same))
            }
            _ => false,
        }
    }

    /// All that two compatible types say together.
    pub fn composite(&mut self, left: Type, right: Type) -> Type {
        self.merge(left, right, &mut FxHashMap::default())
    }

    fn merge(&mut self, left: Type, right: Type, merged: &mut FxHashMap<Pair, Type>) -> Type {
        let result = match (self.kind(left), self.kind(right)) {
            _ if left.is(right) => return left,
            (Kind::Pointer(left), Kind::Pointer(right)) => {
                let pointee = self.merge(left, right, merged);
                self.pointer_to(pointee)
            }
            (Kind::Array(left, a), Kind::Array(right, b)) => {
                let element = self.merge(left, right, merged);
                self.array_of(
                    element,
                    if matches!(b, Length::Fixed(_)) || a == Length::Unknown { b } else { a },
                )
            }
            (Kind::Function(_), Kind::Function(_)) if merged.contains_key(&(left, right)) => {
                merged[&(left, right)]
            }
            (Kind::Function(a), Kind::Function(b)) => {
                let (a, b) = (self.prototypes[a].clone(), self.prototypes[b].clone());
                let parameters = match (&a.parameters, &b.parameters) {
                    (Some(a), Some(b)) => {
                        Some(a.iter().zip(b).map(|(&a, &b)| self.merge(a, b, merged)).collect())
                    }
                    (a, b) => a.as_ref().or(b.as_ref()).cloned(),
                };
                let result = self.merge(a.result, b.result, merged);
                let function =
                    self.function(Prototype { result, parameters, is_variadic: a.is_variadic });
                merged.insert((left, right), function);
                function
            }
            _ => return left,
        };
        result.with(left.qualifiers)
    }

    /// The type that a parameter declared as `ty` has in its function's type.
    pub fn without_access_qualifiers(ty: Type) -> Type {
        if ty.has(Qualifiers::ATOMIC) {
            ty.unqualified().with(Qualifiers::ATOMIC)
        } else {
            ty.unqualified()
        }
    }
}
