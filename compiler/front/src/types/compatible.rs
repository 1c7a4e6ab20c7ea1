//! Compatible and composite types (C17 6.2.7).

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Length, Prototype, Qualifiers, Type, Types};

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
                a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| self.compatible(a, b, seen))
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
