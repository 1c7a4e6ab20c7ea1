//! Tells which category a type is in (C17 6.2.5), and takes a derived type apart.

use std::rc::Rc;

use svc_ir::LongDouble;
use svc_ir::vector::{Lane, Lanes};

use super::{Integer, Kind, Length, Prototype, RecordBody, Tag, Type, Types};
use crate::real::Format;

impl Types {
    /// An enum's integer type; any other type as it is.
    pub fn underlying(&self, ty: Type) -> Type {
        match self.kind(ty) {
            Kind::Enum(tag) => self.tags[tag].underlying.unwrap_or(Type::UINT),
            _ => ty.unqualified(),
        }
    }

    #[inline]
    pub fn integer(&self, ty: Type) -> Option<Integer> {
        match self.kind(ty) {
            Kind::Int(integer) => Some(integer),
            Kind::Enum(_) => self.integer(self.underlying(ty)),
            _ => None,
        }
    }

    /// How an integer or a pointer is computed with.
    #[inline]
    pub fn integer_or_address(&self, ty: Type) -> Option<Integer> {
        match self.kind(ty) {
            Kind::Pointer(_) | Kind::NullPointer => Some(Integer::ADDRESS),
            _ => self.integer(ty),
        }
    }

    pub fn float(&self, ty: Type) -> Option<Format> {
        if let Kind::Float(format) = self.kind(ty) { Some(format) } else { None }
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let Kind::Pointer(pointee) = self.kind(ty) { Some(pointee) } else { None }
    }

    pub fn array(&self, ty: Type) -> Option<(Type, Length)> {
        if let Kind::Array(element, length) = self.kind(ty) {
            Some((element.with(ty.qualifiers), length))
        } else {
            None
        }
    }

    pub fn complex_part(&self, ty: Type) -> Option<Type> {
        if let Kind::Complex(part) = self.kind(ty) { Some(part) } else { None }
    }

    /// How a temporary holds a vector. One of any other size or lane stays in memory.
    pub fn lanes(&self, ty: Type) -> Option<Lanes> {
        let (lane, count) = self.vector(ty)?;
        let lane = match (self.kind(lane), self.size(lane)?) {
            (Kind::Float(Format::Single), _) => Lane::F32,
            (Kind::Float(Format::Double), _) => Lane::F64,
            (_, size @ ..=8) if u64::from(self.integer(lane)?.bits) == 8 * size => {
                Lane::int(size as u32)
            }
            _ => return None,
        };
        Some(Lanes::new(lane, svc_ir::Ty::vector(count * lane.bytes())?))
    }

    pub fn vector(&self, ty: Type) -> Option<(Type, u32)> {
        if let Kind::Vector(lane, count) = self.kind(ty) { Some((lane, count)) } else { None }
    }

    pub fn prototype(&self, ty: Type) -> Option<&Rc<Prototype>> {
        if let Kind::Function(id) = self.kind(ty) { Some(&self.prototypes[id]) } else { None }
    }

    /// The members of a complete struct or union.
    pub fn record(&self, ty: Type) -> Option<&Rc<RecordBody>> {
        if let Kind::Record(tag) = self.kind(ty) { self.tags[tag].record.as_ref() } else { None }
    }

    pub fn tag(&self, ty: Type) -> Option<Tag> {
        if let Kind::Record(tag) | Kind::Enum(tag) = self.kind(ty) { Some(tag) } else { None }
    }

    pub fn is_integer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Int(_) | Kind::Enum(_))
    }

    pub fn is_real(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Int(_) | Kind::Enum(_) | Kind::Float(_))
    }

    pub fn is_arithmetic(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Int(_) | Kind::Enum(_) | Kind::Float(_) | Kind::Complex(_))
    }

    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Pointer(_))
    }

    pub fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || matches!(self.kind(ty), Kind::Pointer(_) | Kind::NullPointer)
    }

    pub fn is_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Array(..))
    }

    pub fn is_function(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Function(_))
    }

    pub fn is_record(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Record(_))
    }

    /// The type of an array's innermost elements; any other type as it is.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some((element, _)) = self.array(ty) {
            ty = element;
        }
        ty
    }

    /// The VM has no floating type that is wider than `double`.
    pub fn is_available(&self, ty: Type) -> bool {
        self.arch.is_native() || !(ty.is(Type::FLOAT64X) || ty.is(Type::FLOAT128))
    }

    /// Whether it is binary128 where `long double` is not, so that libgcc computes with it.
    pub fn is_soft_quad(&self, ty: Type) -> bool {
        ty.is(Type::FLOAT128) && self.arch.description().long_double != LongDouble::Binary128
    }
}
