//! The types that steps compute in, and the places where their operands live.

use super::registers::Registers;

pub type I8 = i8;
pub type U8 = u8;
pub type I16 = i16;
pub type U16 = u16;
pub type I32 = i32;
pub type U32 = u32;
pub type I64 = i64;
pub type U64 = u64;
pub type F32 = f32;
pub type F64 = f64;

/// An integer extends to a word as its signedness says, so loads and conversions need no more than
/// that.
pub trait Number: Copy + PartialOrd {
    const SIZE_CLASS: usize = size_of::<Self>().ilog2() as usize;
    fn from_word(word: u64) -> Self;
    fn to_word(self) -> u64;
    fn little_endian(self) -> Self;
    fn accumulator(r: &Registers) -> Self;
    fn set_accumulator(self, r: &mut Registers);
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Number for $ty {
            inline! {
                fn from_word(word: u64) -> Self { word as $ty }
                fn to_word(self) -> u64 { self as u64 }
                fn little_endian(self) -> Self { self.to_le() }
                fn accumulator(r: &Registers) -> Self { r.acc as $ty }
                fn set_accumulator(self, r: &mut Registers) { r.acc = self as u64 }
            }
        }
    )*};
}
integers!(i8 u8 i16 u16 i32 u32 i64 u64);

macro_rules! floats {
    ($($ty:ident $accumulator:ident),*) => {$(
        impl Number for $ty {
            inline! {
                fn from_word(word: u64) -> Self { $ty::from_bits(word as _) }
                fn to_word(self) -> u64 { self.to_bits().into() }
                fn little_endian(self) -> Self { $ty::from_bits(self.to_bits().to_le()) }
                fn accumulator(r: &Registers) -> Self { r.$accumulator }
                fn set_accumulator(self, r: &mut Registers) { r.$accumulator = self }
            }
        }
    )*};
}
floats!(f32 single, f64 double);

pub trait Source {
    /// # Safety
    /// A step that is in its place calls this once, when this source's operand is the next.
    unsafe fn get<N: Number>(r: &mut Registers) -> N;
}

pub trait Dest {
    /// # Safety
    /// A step that is in its place calls this once, after reading all its other operands.
    unsafe fn put<N: Number>(r: &mut Registers, value: N);

    /// A result also stays in its accumulator, from which the next step can take it.
    ///
    /// # Safety
    /// As for [`put`](Self::put).
    #[inline(always)]
    unsafe fn produce<N: Number>(r: &mut Registers, value: N) {
        value.set_accumulator(r);
        // SAFETY: the caller's promise.
        unsafe { Self::put(r, value) }
    }
}

/// The accumulator of the value's type: one for integers, and one for each width of float.
pub struct Acc;
/// A word of the frame, which an operand names.
pub struct Slot;
/// A word in the code.
pub struct Imm;

impl Source for Acc {
    inline! { unsafe fn get<N: Number>(r: &mut Registers) -> N { N::accumulator(r) } }
}

impl Source for Slot {
    #[inline(always)]
    unsafe fn get<N: Number>(r: &mut Registers) -> N {
        // SAFETY: the code invariant: the operand of a `Slot` is its number.
        N::from_word(unsafe { *r.named_slot() })
    }
}

impl Source for Imm {
    #[inline(always)]
    unsafe fn get<N: Number>(r: &mut Registers) -> N {
        // SAFETY: the code invariant: the operand of an `Imm` is a word.
        N::from_word(unsafe { r.operand() })
    }
}

impl Dest for Acc {
    inline! { unsafe fn put<N: Number>(r: &mut Registers, value: N) { value.set_accumulator(r) } }
}

impl Dest for Slot {
    #[inline(always)]
    unsafe fn put<N: Number>(r: &mut Registers, value: N) {
        // SAFETY: the code invariant: the operand of a `Slot` is its number.
        unsafe { *r.named_slot() = value.to_word() };
    }
}
