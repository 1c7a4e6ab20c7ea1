//! C's types (C17 6.2.5), interned so that a [`Type`] is a small value that is cheap to compare.

mod compatible;
mod display;
mod record;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use svc_ir::vector::{Lane, Lanes};
use svc_ir::{Arena, LongDouble, index};

pub use crate::ast::Qualifiers;
use crate::hir::Local;
use crate::names::Symbol;
use crate::options::Options;
use crate::real::Format;
use crate::source::Pos;
pub use record::{Bits, Field, Member, Record, RecordBody, VariableLayout};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    Bool,
    /// `_BitInt`, which is never promoted. Where widths differ, they decide and not the ranks.
    BitPrecise,
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
}

/// As in gcc, a bit-field has a type of its own, with fewer `bits` than its rank holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    pub rank: Rank,
    pub bits: u8,
    pub is_signed: bool,
}

impl Integer {
    /// How a pointer is computed with.
    pub const ADDRESS: Integer = Integer { rank: Rank::Long, bits: 64, is_signed: false };

    pub fn of_width(bits: u8, is_signed: bool) -> Integer {
        let rank = match bits {
            ..=8 => Rank::Char,
            9..=16 => Rank::Short,
            17..=32 => Rank::Int,
            33..=64 => Rank::Long,
            _ => Rank::Int128,
        };
        Integer { rank, bits, is_signed }
    }

    pub fn bytes(self) -> u32 {
        u32::from(self.bits).div_ceil(8).next_power_of_two()
    }

    /// `value` reduced to this type. An `unsigned __int128` keeps its bits, and so may look
    /// negative.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - self.bits;
        if self.is_signed {
            value << unused >> unused
        } else {
            ((value as u128) << unused >> unused) as i128
        }
    }

    pub fn holds(self, value: i128) -> bool {
        self.wrap(value) == value
    }

    /// Whether each value of `other` is one of this type.
    pub fn includes(self, other: Integer) -> bool {
        if self.is_signed == other.is_signed {
            self.bits >= other.bits
        } else {
            self.is_signed && self.bits > other.bits
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prototype {
    pub result: Type,
    /// Absent for an old-style declaration, which says nothing of them.
    pub parameters: Option<Vec<Type>>,
    pub is_variadic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

#[derive(Clone)]
pub struct TagData {
    pub kind: TagKind,
    pub name: Option<Symbol>,
    /// The first typedef for a tag without a name, by which messages call it.
    pub typedef_name: Option<Symbol>,
    pub pos: Pos,
    pub record: Option<Rc<RecordBody>>,
    /// An enum's integer type, once it is known.
    pub underlying: Option<Type>,
    pub enumerators: Option<Rc<[(Symbol, i128)]>>,
    pub is_transparent: bool,
    /// Whether an entry of the REPL has given its name to another type.
    pub is_superseded: bool,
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
        let (data, prototypes, tags) = (Arena::new(), Arena::new(), Arena::new());
        let mut types = Types {
            data,
            interned: FxHashMap::default(),
            prototypes,
            prototype_ids: FxHashMap::default(),
            arch: options.arch,
            tags,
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
        let kinds = [Kind::Void, int(Rank::Bool, 1, false)]
            .into_iter()
            .chain(
                ranks
                    .into_iter()
                    .flat_map(|(rank, bits)| [int(rank, bits, true), int(rank, bits, false)]),
            )
            .chain([int(Rank::Char, 8, options.char_is_signed())])
            .chain([Format::Single; 2].map(Kind::Float))
            .chain([Format::Double; 3].map(Kind::Float))
            .chain([long_double, long_double, Format::Quad].map(Kind::Float))
            .chain([Kind::NullPointer, Kind::Pointer(Type::VOID)]);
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
            let parameters = self.prototypes[id].parameters.iter().flatten();
            depth =
                parameters.fold(depth, |depth, &parameter| depth.max(self.depth(parameter) + 1));
        }
        self.data.push(TypeData { kind, size, align, is_variably_modified, depth, pointer: None })
    }

    pub fn intern(&mut self, kind: Kind) -> Type {
        Type::plain(self.interned.get(&kind).copied().unwrap_or_else(|| {
            let id = self.add(kind);
            self.interned.insert(kind, id);
            id
        }))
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

    pub fn new_tag(&mut self, kind: TagKind, name: Option<Symbol>, pos: Pos) -> Tag {
        let (record, underlying, enumerators) = (None, None, None);
        let data = TagData {
            kind,
            name,
            typedef_name: None,
            pos,
            record,
            underlying,
            enumerators,
            is_transparent: false,
            is_superseded: false,
        };
        self.tags.push(data)
    }

    pub fn is_settled(&self, tag: Tag) -> bool {
        (tag.0 as usize) < self.settled_tags
    }

    /// Notes that the definition of `tag` begins at `pos`.
    pub fn begin_definition(&mut self, tag: Tag, pos: Pos) {
        self.edit_tag(tag).pos = pos;
    }

    /// Gives a tag for a change that [`Self::roll_back`] can undo.
    pub fn edit_tag(&mut self, tag: Tag) -> &mut TagData {
        if self.is_settled(tag) {
            self.journal.push((tag, self.tags[tag].clone()));
        }
        &mut self.tags[tag]
    }

    pub fn settle(&mut self) {
        self.settled_tags = self.tags.len();
        self.journal.clear();
    }

    /// Undoes the definitions of the tags that were declared before [`Self::settle`].
    pub fn roll_back(&mut self) {
        if !self.journal.is_empty() {
            // An array remembers its size, which its element is about to lose.
            let is_undone = |ty| {
                let tag = self.tag(self.innermost(ty));
                let was_incomplete =
                    |old: &TagData| old.record.is_none() && old.underlying.is_none();
                self.journal
                    .iter()
                    .any(|(changed, old)| tag == Some(*changed) && was_incomplete(old))
            };
            let stale: Vec<Kind> = self
                .interned
                .keys()
                .copied()
                .filter(|&kind| matches!(kind, Kind::Array(element, _) if is_undone(element)))
                .collect();
            for kind in &stale {
                _ = self.interned.remove(kind);
            }
        }
        for (tag, data) in self.journal.drain(..).rev() {
            self.tags[tag] = data;
        }
        // The new tags stay, but are no longer anywhere in the source.
        for data in &mut self.tags.as_mut_slice()[self.settled_tags..] {
            data.pos = Pos::NONE;
        }
    }

    pub fn tagged(&mut self, tag: Tag) -> Type {
        self.intern(if self.tags[tag].kind == TagKind::Enum {
            Kind::Enum(tag)
        } else {
            Kind::Record(tag)
        })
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

    /// The integer type of `bits` bits.
    pub fn integer_of_width(&mut self, bits: u8, is_signed: bool) -> Type {
        self.intern(Kind::Int(Integer::of_width(bits, is_signed)))
    }

    pub fn bit_precise(&mut self, bits: u8, is_signed: bool) -> Type {
        self.intern(Kind::Int(Integer { rank: Rank::BitPrecise, bits, is_signed }))
    }

    /// The VM has no floating type that is wider than `double`.
    pub fn is_available(&self, ty: Type) -> bool {
        self.arch.is_native() || !(ty.is(Type::FLOAT64X) || ty.is(Type::FLOAT128))
    }

    /// Whether it is binary128 where `long double` is not, so that libgcc computes with it.
    pub fn is_soft_quad(&self, ty: Type) -> bool {
        ty.is(Type::FLOAT128) && self.arch.description().long_double != LongDouble::Binary128
    }

    /// The integer promotions (C17 6.3.1.1p2).
    pub fn promoted(&self, ty: Type) -> Type {
        match self.integer(ty) {
            Some(integer) if integer.bits < 32 && integer.rank != Rank::BitPrecise => Type::INT,
            _ => self.underlying(ty),
        }
    }

    /// The default argument promotions (C17 6.5.2.2p6).
    pub fn promoted_argument(&self, ty: Type) -> Type {
        if ty.is(Type::FLOAT) { Type::DOUBLE } else { self.promoted(ty) }
    }

    /// The usual arithmetic conversions of two real types (C17 6.3.1.8).
    pub fn common_real(&mut self, left: Type, right: Type) -> Type {
        let (left, right) = (self.promoted(left), self.promoted(right));
        match (self.integer(left), self.integer(right)) {
            _ if left == right => left,
            (Some(a), Some(b)) if a.bits == b.bits => self.intern(Kind::Int(Integer {
                rank: a.rank.max(b.rank),
                is_signed: a.is_signed && b.is_signed,
                ..a
            })),
            (Some(a), Some(b)) if a.bits > b.bits => left,
            (Some(_), _) => right,
            (None, Some(_)) => left,
            (None, None) => Type::plain(left.id.max(right.id)),
        }
    }
}
