//! C's types (C17 6.2.5), interned so that a [`Type`] is a small value that is cheap to compare.
//!
//! This file makes types and knows their sizes. `categories` tells them apart, `arithmetic` has the
//! integer types and the conversions, `tags` and `record` have structs, unions and enums,
//! `compatible` compares types and `display` spells them.

mod arithmetic;
mod categories;
mod compatible;
mod display;
mod record;
mod tags;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use svc_ir::{Arena, LongDouble, index};

pub use crate::ast::Qualifiers;
use crate::hir::Local;
use crate::options::Options;
use crate::real::Format;
pub use arithmetic::{Integer, Rank};
pub use record::{Bits, Field, Member, Record, RecordBody, VariableLayout};
use tags::TagData;
pub use tags::TagKind;

/// The greatest alignment that a scalar needs.
pub const BIGGEST_ALIGNMENT: u32 = 16;

index! {
    TypeId,
    /// A struct, union or enum declaration.
    Tag,
    PrototypeId,
}

/// The qualifiers of an array's elements are kept on the array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    id: TypeId,
    pub qualifiers: Qualifiers,
    /// The logarithm of the alignment that an attribute gave to a typedef.
    alignment: Option<u8>,
}

macro_rules! basic_types {
    ($($name:ident $spelling:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "named like the constants")]
        enum Basic { $($name,)* }
        const BASIC_NAMES: &[&str] = &[$($spelling,)*];
        impl Type { $(pub const $name: Type = Type::plain(TypeId(Basic::$name as u32));)* }
    };
}

basic_types! {
    VOID "void" BOOL "_Bool" SCHAR "signed char" UCHAR "unsigned char" SHORT "short" USHORT "unsigned short"
    INT "int" UINT "unsigned int" LONG "long" ULONG "unsigned long" LLONG "long long" ULLONG "unsigned long long"
    INT128 "__int128" UINT128 "unsigned __int128" CHAR "char"

    // Of two floating types, the later is the common one (C23 H.4.3).
    FLOAT "float" FLOAT32 "_Float32" FLOAT32X "_Float32x" DOUBLE "double" FLOAT64 "_Float64"
    FLOAT64X "_Float64x" LONG_DOUBLE "long double" FLOAT128 "_Float128" NULLPTR "nullptr_t"
}

impl Default for Type {
    fn default() -> Type {
        Type::VOID
    }
}

impl Type {
    pub const VOID_POINTER: Type = Type::plain(TypeId(BASIC_NAMES.len() as u32));

    const fn plain(id: TypeId) -> Type {
        Type { id, qualifiers: Qualifiers::NONE, alignment: None }
    }

    pub fn unqualified(self) -> Type {
        Type::plain(self.id)
    }

    pub fn with(self, qualifiers: Qualifiers) -> Type {
        Type { qualifiers: self.qualifiers.with(qualifiers), ..self }
    }

    pub fn has(self, qualifiers: Qualifiers) -> bool {
        self.qualifiers.contains(qualifiers)
    }

    /// Whether an access to such an object is neither volatile nor atomic, and so has no effect.
    pub fn is_plainly_accessed(self) -> bool {
        !self.has(Qualifiers::VOLATILE) && !self.has(Qualifiers::ATOMIC)
    }

    /// Whether nothing changes such an object, so that it may lie in read-only memory.
    pub fn is_read_only(self) -> bool {
        self.has(Qualifiers::CONST) && !self.has(Qualifiers::VOLATILE)
    }

    pub fn aligned_to(self, bytes: u32) -> Type {
        Type { alignment: Some(bytes.ilog2() as u8), ..self }
    }

    /// Whether the two are the same but for qualifiers.
    pub fn is(self, other: Type) -> bool {
        self.id == other.id
    }

    pub fn is_void(self) -> bool {
        self.is(Type::VOID)
    }

    pub fn is_character(self) -> bool {
        [Type::CHAR, Type::SCHAR, Type::UCHAR].contains(&self.unqualified())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Int(Integer),
    Float(Format),
    NullPointer,
    Pointer(Type),
    Complex(Type),
    Vector(Type, u32),
    Array(Type, Length),
    Function(PrototypeId),
    Record(Tag),
    Enum(Tag),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Unknown,
    Fixed(u64),
    /// The hidden variable that holds it.
    Variable(Local),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prototype {
    pub result: Type,
    /// Absent for an old-style declaration, which says nothing of them.
    pub parameters: Option<Vec<Type>>,
    pub is_variadic: bool,
}

#[derive(Clone)]
struct TypeData {
    kind: Kind,
    /// Of an array, so that asking never walks its dimensions.
    size: Option<u64>,
    align: u32,
    is_variably_modified: bool,
    depth: u32,
    pointer: Option<TypeId>,
}

#[derive(Clone)]
pub struct Types {
    data: Arena<TypeId, TypeData>,
    interned: FxHashMap<Kind, TypeId>,
    prototypes: Arena<PrototypeId, Rc<Prototype>>,
    prototype_ids: FxHashMap<Rc<Prototype>, PrototypeId>,
    pub arch: svc_ir::Arch,
    pub tags: Arena<Tag, TagData>,
    largest_vector_alignment: u32,
    /// How many tags the REPL's earlier entries declared, and those of them that this one defines,
    /// as they were.
    settled_tags: usize,
    journal: Vec<(Tag, TagData)>,
}

impl Types {
    pub fn new(options: &Options) -> Self {
        let mut types = Types {
            data: Arena::new(),
            interned: FxHashMap::default(),
            prototypes: Arena::new(),
            prototype_ids: FxHashMap::default(),
            arch: options.arch,
            tags: Arena::new(),
            largest_vector_alignment: options.arch.description().largest_vector_alignment,
            settled_tags: 0,
            journal: Vec::new(),
        };
        let int = |rank, bits, is_signed| Kind::Int(Integer { rank, bits, is_signed });
        let ranks = [
            (Rank::Char, 8),
            (Rank::Short, 16),
            (Rank::Int, 32),
            (Rank::Long, 64),
            (Rank::LongLong, 64),
            (Rank::Int128, 128),
        ];
        let long_double = match options.arch.description().long_double {
            LongDouble::Binary64 => Format::Double,
            LongDouble::X87 => Format::X87,
            LongDouble::Binary128 => Format::Quad,
        };
        // The order is that of `basic_types!`, after which comes `Type::VOID_POINTER`.
        let mut kinds = vec![Kind::Void, int(Rank::Bool, 1, false)];
        for (rank, bits) in ranks {
            kinds.extend([int(rank, bits, true), int(rank, bits, false)]);
        }
        kinds.push(int(Rank::Char, 8, options.char_is_signed()));
        kinds.extend([Kind::Float(Format::Single); 2]);
        kinds.extend([Kind::Float(Format::Double); 3]);
        kinds.extend([long_double, long_double, Format::Quad].map(Kind::Float));
        kinds.extend([Kind::NullPointer, Kind::Pointer(Type::VOID)]);
        for kind in kinds {
            let id = types.add(kind);
            types.interned.entry(kind).or_insert(id);
        }
        types
    }

    fn add(&mut self, kind: Kind) -> TypeId {
        let (size, align) = match kind {
            Kind::Void | Kind::Function(_) | Kind::Record(_) | Kind::Enum(_) => (None, 1),
            Kind::Int(Integer { rank: Rank::BitPrecise, bits: 65.., .. }) => {
                (Some(16), self.arch.description().wide_bit_int_alignment)
            }
            Kind::Int(integer) => (Some(integer.bytes().into()), integer.bytes()),
            Kind::Float(format) => (Some(format.bytes().into()), format.bytes()),
            Kind::NullPointer | Kind::Pointer(_) => (Some(8), 8),
            Kind::Complex(part) => (self.size(part).map(|size| 2 * size), self.align(part)),
            Kind::Vector(lane, count) => {
                let size = self.align(lane) * count;
                (Some(size.into()), size.min(self.largest_vector_alignment))
            }
            Kind::Array(element, Length::Fixed(count)) => {
                (self.size(element).map(|size| size.saturating_mul(count)), self.align(element))
            }
            Kind::Array(element, _) => (None, self.align(element)),
        };
        let inner = match kind {
            Kind::Pointer(inner) | Kind::Array(inner, _) => Some(inner),
            Kind::Function(id) => Some(self.prototypes[id].result),
            _ => None,
        };
        let is_variably_modified = matches!(kind, Kind::Array(_, Length::Variable(_)))
            || inner.is_some_and(|inner| self.is_variably_modified(inner));
        let mut depth = inner.map_or(0, |inner| self.depth(inner) + 1);
        if let Kind::Function(id) = kind {
            for &parameter in self.prototypes[id].parameters.iter().flatten() {
                depth = depth.max(self.depth(parameter) + 1);
            }
        }
        self.data.push(TypeData { kind, size, align, is_variably_modified, depth, pointer: None })
    }

    pub fn intern(&mut self, kind: Kind) -> Type {
        if let Some(&id) = self.interned.get(&kind) {
            return Type::plain(id);
        }
        let id = self.add(kind);
        self.interned.insert(kind, id);
        Type::plain(id)
    }

    pub fn pointer_to(&mut self, pointee: Type) -> Type {
        if pointee != pointee.unqualified() {
            return self.intern(Kind::Pointer(pointee));
        }
        let id =
            self.data[pointee.id].pointer.unwrap_or_else(|| self.intern(Kind::Pointer(pointee)).id);
        self.data[pointee.id].pointer = Some(id);
        Type::plain(id)
    }

    /// `const volatile void *`, to which any pointer converts without a warning.
    pub fn any_pointer(&mut self) -> Type {
        self.pointer_to(Type::VOID.with(Qualifiers::CONST).with(Qualifiers::VOLATILE))
    }

    pub fn array_of(&mut self, element: Type, length: Length) -> Type {
        self.intern(Kind::Array(Type { qualifiers: Qualifiers::NONE, ..element }, length))
            .with(element.qualifiers)
    }

    pub fn function(&mut self, prototype: Prototype) -> Type {
        let id = self.prototype_ids.get(&prototype).copied().unwrap_or_else(|| {
            let prototype = Rc::new(prototype);
            let id = self.prototypes.push(prototype.clone());
            self.prototype_ids.insert(prototype, id);
            id
        });
        self.intern(Kind::Function(id))
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> Kind {
        self.data[ty.id].kind
    }

    /// How many derivations deep the type is.
    pub fn depth(&self, ty: Type) -> u32 {
        self.data[ty.id].depth
    }

    /// Absent for an incomplete type, a function and a variable-length array.
    #[inline]
    pub fn size(&self, ty: Type) -> Option<u64> {
        match self.kind(ty) {
            Kind::Record(tag) => {
                let body = self.tags[tag].record.as_ref()?;
                body.variable.is_none().then_some(body.size)
            }
            Kind::Enum(tag) => self.data[self.tags[tag].underlying?.id].size,
            _ => self.data[ty.id].size,
        }
    }

    pub fn align(&self, ty: Type) -> u32 {
        let natural = match (ty.alignment, self.kind(ty)) {
            (Some(logarithm), _) => 1 << logarithm,
            (_, Kind::Record(tag)) => self.tags[tag].record.as_ref().map_or(1, |body| body.align),
            (_, Kind::Enum(tag)) => {
                self.tags[tag].underlying.map_or(4, |underlying| self.align(underlying))
            }
            _ => self.data[ty.id].align,
        };
        match self.size(ty) {
            Some(size @ (2 | 4 | 8 | 16)) if ty.has(Qualifiers::ATOMIC) && !self.is_array(ty) => {
                natural.max(size as u32)
            }
            _ => natural,
        }
    }

    /// What `_Alignof` says of a type. As in gcc, that is more than [`BIGGEST_ALIGNMENT`] only if
    /// the program asked for it, although a wide vector is placed at a multiple of its size.
    pub fn required_align(&self, ty: Type) -> u32 {
        if self.has_requested_align(ty) {
            self.align(ty)
        } else {
            self.align(ty).min(BIGGEST_ALIGNMENT)
        }
    }

    fn has_requested_align(&self, ty: Type) -> bool {
        ty.alignment.is_some()
            || self.array(ty).is_some_and(|(element, _)| self.has_requested_align(element))
            || self.record(ty).is_some_and(|body| body.has_requested_align)
    }

    pub fn is_complete(&self, ty: Type) -> bool {
        self.size(ty).is_some()
            || self.is_variable_record(ty)
            || matches!(self.kind(ty), Kind::Array(_, Length::Fixed(_) | Length::Variable(_)))
    }

    pub fn is_variably_modified(&self, ty: Type) -> bool {
        self.data[ty.id].is_variably_modified || self.is_variable_record(ty)
    }

    /// Whether it is a struct or union with a member of variable size.
    pub fn is_variable_record(&self, ty: Type) -> bool {
        self.record(ty).is_some_and(|body| body.variable.is_some())
    }

    /// Whether its size is known only at run time.
    pub fn has_variable_size(&self, ty: Type) -> bool {
        self.size(ty).is_none() && self.is_complete(ty)
    }
}
