//! Operations on vectors.
//!
//! A vector's type is only its size, and each operation says how it cuts that into lanes. So a cast
//! between vectors is no quad at all.
//!
//! `lanes` and `parts` each carry out one operation by smaller ones, and `split` uses them to rid a
//! function of the vectors that its target cannot hold.

mod lanes;
mod parts;
mod split;

use std::fmt;

use self::lanes::by_lanes;
pub use self::lanes::{fold, lane_by_lane};
pub use self::parts::{by_parts, gather};
pub use self::split::split;
use crate::named::named_enum;
use crate::{Builder, Op, Operand, Ty, Width};

named_enum! {
    Lane {
        I8 = "i8",
        I16 = "i16",
        I32 = "i32",
        I64 = "i64",
        F32 = "f32",
        F64 = "f64",
    }
}

impl Lane {
    /// The integer of 1, 2, 4 or 8 bytes.
    pub fn int(bytes: u32) -> Lane {
        Lane::of(Width::int(bytes, false))
    }

    /// The lane that a scalar access moves.
    pub fn of(width: Width) -> Lane {
        match width {
            Width::I8 | Width::U8 => Lane::I8,
            Width::I16 | Width::U16 => Lane::I16,
            Width::I32 | Width::U32 => Lane::I32,
            Width::F32 => Lane::F32,
            Width::F64 => Lane::F64,
            _ => Lane::I64,
        }
    }

    /// The access that moves one, and extends a narrow one by zeros.
    pub fn width(self) -> Width {
        match self {
            Lane::I8 => Width::U8,
            Lane::I16 => Width::U16,
            Lane::I32 => Width::I32,
            Lane::I64 => Width::I64,
            Lane::F32 => Width::F32,
            Lane::F64 => Width::F64,
        }
    }

    /// The type of the scalar that holds one.
    pub fn ty(self) -> Ty {
        self.width().ty()
    }

    pub fn bytes(self) -> u32 {
        self.width().bytes()
    }

    pub fn bits(self) -> u32 {
        8 * self.bytes()
    }

    pub fn is_float(self) -> bool {
        self.width().is_float()
    }

    pub fn as_int(self) -> Lane {
        Lane::int(self.bytes())
    }
}

/// A vector's type, cut into lanes. It is written like `i32x4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lanes {
    pub lane: Lane,
    pub ty: Ty,
}

impl Lanes {
    pub fn new(lane: Lane, ty: Ty) -> Lanes {
        Lanes { lane, ty }
    }

    pub fn count(self) -> usize {
        (self.ty.bytes() / self.lane.bytes()) as usize
    }

    /// The same vector, cut in another way.
    pub fn cut(self, lane: Lane) -> Lanes {
        Lanes { lane, ..self }
    }

    pub fn from_name(name: &str) -> Option<Lanes> {
        let (lane, count) = name.split_once('x')?;
        let lane = Lane::from_name(lane)?;
        Some(Lanes::new(lane, Ty::vector(u32::from(count.parse::<u8>().ok()?) * lane.bytes())?))
    }
}

impl fmt::Display for Lanes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.lane, self.count())
    }
}

named_enum! {
    /// Up to `Select` they work on each lane alone, and take vectors of the result's type.
    VectorOp {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        Div = "div",
        /// `a < b ? a : b`, for floats too.
        Min = "min",
        /// `a > b ? a : b`
        Max = "max",
        /// A comparison gives a *mask*: each lane is all ones where it holds, and otherwise zero.
        Eq = "eq",
        Ne = "ne",
        Lt = "lt",
        Le = "le",
        Abs = "abs",
        /// It is the only one that takes no integers. Those from the next to `Rotl` take no floats.
        Sqrt = "sqrt",
        ULt = "ult",
        ULe = "ule",
        UMin = "umin",
        UMax = "umax",
        Rem = "rem",
        UDiv = "udiv",
        URem = "urem",
        /// The high half of the double-width product.
        MulHigh = "mulh",
        UMulHigh = "mulhu",
        And = "and",
        Or = "or",
        Xor = "xor",
        /// `~a & b`
        AndNot = "andnot",
        /// The count is a vector, or one `i32`. Unless it is below the lane's width, the result is
        /// unspecified.
        Shl = "shl",
        Shr = "shr",
        UShr = "ushr",
        Rotl = "rotl",
        /// `(mask, a, b)`
        Select = "select",

        /// A conversion takes the low lanes of a vector of any size, as many as both have. Further
        /// lanes of its result are unspecified.
        Sext = "sext",
        Zext = "zext",
        IntToFloat = "itof",
        UintToFloat = "utof",
        FloatToInt = "ftoi",
        FloatToUint = "ftou",
        FloatToFloat = "ftof",

        /// `(scalar)`, in every lane.
        Splat = "splat",
        /// `(scalar, …)`, in the first lanes. The others are zero.
        Build = "build",
        /// `(vector)[index]`. It gives a scalar, and extends a narrow one by zeros.
        Extract = "extract",
        /// `(vector, scalar)[index]`
        Insert = "insert",
        /// `(a)[index, …]` or `(a, b)[index, …]`, with an index for each lane of the result. The
        /// lanes of `b` are numbered after those of `a`, and both may differ in size from the result.
        Shuffle = "shuffle",
    }
}

impl VectorOp {
    pub fn is_lanewise(self) -> bool {
        self <= VectorOp::Select
    }

    pub fn is_conversion(self) -> bool {
        (VectorOp::Sext..=VectorOp::FloatToFloat).contains(&self)
    }

    pub fn is_shift(self) -> bool {
        (VectorOp::Shl..=VectorOp::Rotl).contains(&self)
    }

    fn is_bitwise(self) -> bool {
        (VectorOp::And..=VectorOp::AndNot).contains(&self)
    }

    pub fn is_division(self) -> bool {
        matches!(self, VectorOp::Div | VectorOp::Rem | VectorOp::UDiv | VectorOp::URem)
    }

    /// How many operands a lane-wise one takes, if it applies to such lanes.
    pub fn arity(self, lane: Lane) -> Option<usize> {
        match self {
            VectorOp::Sqrt => lane.is_float().then_some(1),
            VectorOp::Abs => Some(1),
            VectorOp::Select => Some(3),
            _ if self < VectorOp::Abs || (self.is_lanewise() && !lane.is_float()) => Some(2),
            _ => None,
        }
    }

    /// Whether it is a conversion between such lanes.
    pub fn converts(self, from: Lane, to: Lane) -> bool {
        let are_words = from.bytes().min(to.bytes()) >= 4;
        match (self, from.is_float(), to.is_float()) {
            (VectorOp::Sext | VectorOp::Zext, false, false) => from < to,
            (VectorOp::IntToFloat | VectorOp::UintToFloat, false, true)
            | (VectorOp::FloatToInt | VectorOp::FloatToUint, true, false) => are_words,
            (VectorOp::FloatToFloat, true, true) => from != to,
            _ => false,
        }
    }
}

/// The index of a lane that a shuffle leaves unspecified.
pub const ANY: u8 = u8::MAX;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Vector {
    pub op: VectorOp,
    /// Those of the result, or for `Extract` those of the operand.
    pub lanes: Lanes,
    /// The lane that a conversion starts from. Otherwise it is that of `lanes`.
    pub from: Lane,
    pub args: Vec<Operand>,
    pub indices: Vec<u8>,
}

impl Vector {
    pub fn new(op: VectorOp, lanes: Lanes, args: &[Operand]) -> Vector {
        Vector { op, lanes, from: lanes.lane, args: args.to_vec(), indices: Vec::new() }
    }

    pub fn shuffle(lanes: Lanes, args: &[Operand], indices: Vec<u8>) -> Vector {
        Vector { indices, ..Vector::new(VectorOp::Shuffle, lanes, args) }
    }

    pub fn extract(lanes: Lanes, vector: Operand, index: usize) -> Vector {
        Vector { indices: vec![index as u8], ..Vector::new(VectorOp::Extract, lanes, &[vector]) }
    }

    pub fn insert(lanes: Lanes, vector: Operand, scalar: Operand, index: usize) -> Vector {
        let args = [vector, scalar];
        Vector { indices: vec![index as u8], ..Vector::new(VectorOp::Insert, lanes, &args) }
    }

    pub fn conversion(op: VectorOp, lanes: Lanes, vector: Operand, from: Lane) -> Vector {
        Vector { from, ..Vector::new(op, lanes, &[vector]) }
    }

    /// The constant that has these bits in every lane.
    pub fn repeating(lanes: Lanes, bits: i64) -> Vector {
        Vector::new(VectorOp::Splat, lanes, &[Operand::from_bits(lanes.lane.ty(), bits)])
    }

    /// The constant that has these bytes.
    pub fn constant(lanes: Lanes, bytes: &[u8]) -> Vector {
        let scalars = scalars_of(bytes, lanes.lane);
        if scalars.iter().all(|&scalar| scalar == scalars[0]) {
            Vector::new(VectorOp::Splat, lanes, &scalars[..1])
        } else {
            Vector::new(VectorOp::Build, lanes, &scalars)
        }
    }

    pub fn result(&self) -> Ty {
        if self.op == VectorOp::Extract { self.lanes.lane.ty() } else { self.lanes.ty }
    }

    /// Its bytes, if it is made of numbers alone.
    pub fn as_constant(&self) -> Option<Vec<u8>> {
        let copies = match self.op {
            VectorOp::Splat => self.lanes.count(),
            VectorOp::Build => 1,
            _ => return None,
        };
        let mut bytes = Vec::new();
        for arg in &self.args {
            bytes.extend(&arg.as_bits()?.to_le_bytes()[..self.lanes.lane.bytes() as usize]);
        }
        bytes = bytes.repeat(copies);
        bytes.resize(self.lanes.ty.bytes() as usize, 0);
        Some(bytes)
    }

    /// Whether it may trap, or raise a floating-point exception.
    pub fn may_raise(&self) -> bool {
        let has_floats = self.lanes.lane.is_float() || self.from.is_float();
        let only_moves_bits =
            self.op >= VectorOp::Splat || matches!(self.op, VectorOp::Select | VectorOp::Abs);
        self.op.is_division() || (has_floats && !only_moves_bits)
    }
}

/// The numbers in the lanes of a constant. A narrow one is extended by zeros.
pub fn scalars_of(bytes: &[u8], lane: Lane) -> Vec<Operand> {
    let mut scalars = Vec::new();
    for chunk in bytes.chunks(lane.bytes() as usize) {
        let mut word = [0; 8];
        word[..chunk.len()].copy_from_slice(chunk);
        scalars.push(Operand::from_bits(lane.ty(), i64::from_le_bytes(word)));
    }
    scalars
}

/// A shuffle's indices for lanes of `to` bytes instead of `from`, if those move as wholes.
pub fn rescaled(indices: &[u8], from: u32, to: u32) -> Option<Vec<u8>> {
    let mut rescaled = Vec::new();
    if to <= from {
        let factor = (from / to) as u8;
        for &index in indices {
            rescaled
                .extend((0..factor).map(|at| if index == ANY { ANY } else { index * factor + at }));
        }
        return Some(rescaled);
    }
    let factor = (to / from) as u8;
    for group in indices.chunks(factor.into()) {
        let mut whole = ANY;
        for (&index, at) in group.iter().zip(0..).filter(|(index, _)| **index != ANY) {
            if index % factor != at || (whole != ANY && whole != index / factor) {
                return None;
            }
            whole = index / factor;
        }
        rescaled.push(whole);
    }
    Some(rescaled)
}

/// Whether a shuffle takes the lanes from `first` on, in their order.
pub fn is_run(indices: &[u8], first: usize) -> bool {
    indices.iter().zip(first..).all(|(&index, at)| index == ANY || usize::from(index) == at)
}

impl From<Vector> for Op {
    fn from(vector: Vector) -> Op {
        Op::Vector(Box::new(vector))
    }
}

/// An instruction of the target that no other quad has the meaning of. It has no effects.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Machine {
    pub mnemonic: std::borrow::Cow<'static, str>,
    /// In the order of the processor's manual, with a constant for an immediate.
    pub args: Vec<Operand>,
    pub result: Ty,
}

impl Builder<'_> {
    pub fn vector(&mut self, vector: Vector) -> Operand {
        self.value(vector.result(), vector.into())
    }

    pub fn lanewise(&mut self, op: VectorOp, lanes: Lanes, args: &[Operand]) -> Operand {
        self.vector(Vector::new(op, lanes, args))
    }

    /// The value of any type that has this byte throughout.
    pub fn filled(&mut self, ty: Ty, byte: u8) -> Operand {
        if ty.is_vector() && byte != 0 {
            return self.vector(Vector::repeating(Lanes::new(Lane::I8, ty), byte.into()));
        }
        Operand::from_bits(ty, i64::from_le_bytes([byte; 8]))
    }

    /// What a load of `width` into a `ty` gives, at an `offset` into the vector that it divides.
    pub fn part_of(&mut self, vector: Operand, offset: u32, width: Width, ty: Ty) -> Operand {
        let whole = self.ty(vector);
        if ty == whole {
            return vector;
        }
        if ty.is_vector() {
            let indices = (offset / 8..(offset + ty.bytes()) / 8).map(|at| at as u8).collect();
            return self.vector(Vector::shuffle(Lanes::new(Lane::I64, ty), &[vector], indices));
        }
        let (lanes, index) = (Lanes::new(Lane::of(width), whole), offset / width.bytes());
        let scalar = self.vector(Vector::extract(lanes, vector, index as usize));
        self.as_loaded(scalar, width, ty)
    }

    /// A vector after a store of `width` at an `offset` into it, which that divides.
    pub fn with_part(
        &mut self,
        vector: Operand,
        offset: u32,
        width: Width,
        part: Operand,
    ) -> Operand {
        let whole = self.ty(vector);
        if width.ty() == whole {
            return part;
        }
        if !width.ty().is_vector() {
            let (lanes, index) = (Lanes::new(Lane::of(width), whole), offset / width.bytes());
            let scalar = self.reinterpret(part, width.ty());
            return self.vector(Vector::insert(lanes, vector, scalar, index as usize));
        }
        let lanes = Lanes::new(Lane::I64, whole);
        let (count, first, size) = (lanes.count() as u8, offset as u8 / 8, width.bytes() as u8 / 8);
        let low = (0..count).map(|at| if at < size { at } else { ANY }).collect();
        let widened = self.vector(Vector::shuffle(lanes, &[part], low));
        let place = first..first + size;
        let indices =
            (0..count).map(|at| if place.contains(&at) { count + at - first } else { at });
        self.vector(Vector::shuffle(lanes, &[vector, widened], indices.collect()))
    }
}
