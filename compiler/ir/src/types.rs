//! The types of temporaries, of memory accesses and of what crosses a call.

use std::sync::Arc;

use crate::named::named_enum;

named_enum! {
    /// The type of a temporary. Addresses are `I64`.
    Ty {
        I32 = "i32",
        I64 = "i64",
        F32 = "f32",
        F64 = "f64",
        /// A vector of so many bits.
        V128 = "v128",
        V256 = "v256",
        V512 = "v512",
    }
}

impl Ty {
    /// The vector of exactly so many bytes.
    pub fn vector(bytes: u32) -> Option<Ty> {
        Some(Ty::holding(bytes)).filter(|ty| ty.bytes() == bytes)
    }

    /// The narrowest vector with room for up to 64 bytes.
    pub fn holding(bytes: u32) -> Ty {
        match bytes {
            ..=16 => Ty::V128,
            17..=32 => Ty::V256,
            _ => Ty::V512,
        }
    }

    pub fn is_vector(self) -> bool {
        self >= Ty::V128
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::F32 | Ty::F64)
    }

    pub fn is_int(self) -> bool {
        matches!(self, Ty::I32 | Ty::I64)
    }

    pub fn bytes(self) -> u32 {
        self.width().bytes()
    }

    pub fn bits(self) -> u32 {
        self.bytes() * 8
    }

    /// The access that moves a whole value of this type.
    pub fn width(self) -> Width {
        match self {
            Ty::I32 => Width::I32,
            Ty::I64 => Width::I64,
            Ty::F32 => Width::F32,
            Ty::F64 => Width::F64,
            Ty::V128 => Width::V128,
            Ty::V256 => Width::V256,
            Ty::V512 => Width::V512,
        }
    }
}

named_enum! {
    /// What a memory access moves. A load extends an integer to its result's type, `i32` or `i64`,
    /// by sign (`I…`) or by zeros (`U…`). A store keeps the low bytes of either type, and the sign
    /// means nothing.
    Width {
        I8 = "i8",
        U8 = "u8",
        I16 = "i16",
        U16 = "u16",
        I32 = "i32",
        U32 = "u32",
        I64 = "i64",
        F32 = "f32",
        F64 = "f64",
        V128 = "v128",
        V256 = "v256",
        V512 = "v512",
    }
}

impl Width {
    pub fn bytes(self) -> u32 {
        match self {
            Width::I8 | Width::U8 => 1,
            Width::I16 | Width::U16 => 2,
            Width::I32 | Width::U32 | Width::F32 => 4,
            Width::I64 | Width::F64 => 8,
            Width::V128 => 16,
            Width::V256 => 32,
            Width::V512 => 64,
        }
    }

    /// The integer access of 1, 2, 4 or 8 bytes.
    pub fn int(bytes: u32, signed: bool) -> Width {
        match (bytes, signed) {
            (1, true) => Width::I8,
            (1, false) => Width::U8,
            (2, true) => Width::I16,
            (2, false) => Width::U16,
            (4, true) => Width::I32,
            (4, false) => Width::U32,
            _ => Width::I64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Width::F32 | Width::F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Width::I8 | Width::I16 | Width::I32 | Width::I64)
    }

    /// The narrowest type that holds it.
    pub fn ty(self) -> Ty {
        match self {
            Width::I64 => Ty::I64,
            Width::F32 => Ty::F32,
            Width::F64 => Ty::F64,
            Width::V128 => Ty::V128,
            Width::V256 => Ty::V256,
            Width::V512 => Ty::V512,
            _ => Ty::I32,
        }
    }
}

named_enum! {
    /// What a calling convention needs to know about one scalar inside an aggregate.
    LeafKind {
        /// An integer, `__int128` included.
        Int = "int",
        /// RISC-V passes a float and an integer in two kinds of register, but not a float and a
        /// pointer.
        Pointer = "pointer",
        /// A bit-field, named or not. The leaf covers the bytes that hold its bits, and may be
        /// unaligned.
        Bits = "bits",
        /// `float` or `double`, by size.
        Float = "float",
        /// A native target's 16-byte `long double`.
        LongDouble = "ldouble",
        /// A whole `vector_size` value.
        Vector = "vector",
        /// Something that keeps the whole aggregate out of registers. It has no size.
        Memory = "memory",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Leaf {
    pub kind: LeafKind,
    pub offset: u32,
    pub size: u32,
}

named_enum! {
    /// The kind of C type that a [`Layout`] describes.
    Shape {
        /// A struct whose leaves do not overlap.
        Struct = "struct",
        /// A union, or a struct that holds one: leaves may overlap.
        Union = "union",
        /// A `_Complex` on its own: two leaves.
        Complex = "complex",
        /// A `long double`, `__int128` or vector on its own: one leaf.
        Scalar = "scalar",
        /// Nothing but padding. On x86-64 it takes registers as its leaves say, but never memory.
        Empty = "empty",
    }
}

/// An aggregate as a calling convention sees it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub shape: Shape,
    pub size: u64,
    pub align: u32,
    /// The members and elements that the target's convention looks at, flattened. Above
    /// [`Layout::MAX_FLATTENED`] bytes there are at most four.
    pub leaves: Vec<Leaf>,
}

impl Layout {
    /// A larger aggregate goes in registers only if it is nearly all padding.
    pub const MAX_FLATTENED: u64 = 32;

    /// The size of each leaf, if up to four equal floats or short vectors fill the aggregate.
    pub fn homogeneous_member(&self) -> Option<u32> {
        let &Leaf { kind, size, .. } = self.leaves.first()?;
        let is_suitable = matches!(
            (kind, size),
            (LeafKind::Float | LeafKind::LongDouble, _) | (LeafKind::Vector, 8 | 16)
        );
        let count = self.leaves.len() as u64;
        let are_equal = self.leaves.iter().all(|leaf| (leaf.kind, leaf.size) == (kind, size));
        (is_suitable && are_equal && count <= 4 && self.size == count * u64::from(size))
            .then_some(size)
    }
}

/// The type of an argument or result.
///
/// Integers narrower than `int` travel as `i32`: the sender extends them, and the receiver does not
/// rely on it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Passed {
    Scalar(Ty),
    /// Passed by value, but named by address. The target makes the copy: an argument's operand is
    /// only read, and a parameter's temporary points to memory that the callee may change.
    Aggregate(Arc<Layout>),
}

impl Passed {
    /// The type of the operand or temporary that stands for it.
    pub fn ty(&self) -> Ty {
        match self {
            Passed::Scalar(ty) => *ty,
            Passed::Aggregate(_) => Ty::I64,
        }
    }

    pub fn layout(&self) -> Option<&Layout> {
        match self {
            Passed::Scalar(_) => None,
            Passed::Aggregate(layout) => Some(layout),
        }
    }
}

/// The type of a function, or of one call, which need not agree with its callee.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// For a call, every argument, the variadic ones included.
    pub params: Vec<Passed>,
    pub result: Option<Passed>,
    /// If variadic, how many of `params` come before the `...`. A call without a prototype names
    /// them all.
    pub named: Option<u32>,
}

impl Signature {
    pub fn has_aggregate(&self) -> bool {
        self.params.iter().chain(&self.result).any(|passed| passed.layout().is_some())
    }
}
