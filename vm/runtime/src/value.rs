//! The values that pass between Rust and a guest.

use crate::functions::Functions;
use crate::{Error, Type};
use core::fmt;

/// A value whose type is known only at run time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// C's `int` and narrower types.
    I32(i32),
    /// C's `long`, and pointers.
    I64(i64),
    /// C's `float`.
    F32(f32),
    /// C's `double` and `long double`.
    F64(f64),
}

impl Value {
    /// The value of a type whose bits are the low ones of `bits`.
    pub fn from_bits(ty: Type, bits: u64) -> Value {
        match ty {
            Type::I32 => Value::I32(bits as i32),
            Type::I64 => Value::I64(bits as i64),
            Type::F32 => Value::F32(f32::from_bits(bits as u32)),
            Type::F64 => Value::F64(f64::from_bits(bits)),
        }
    }

    /// The value's bits, with zeros above them.
    pub fn to_bits(self) -> u64 {
        match self {
            Value::I32(value) => u64::from(value as u32),
            Value::I64(value) => value as u64,
            Value::F32(value) => value.to_bits().into(),
            Value::F64(value) => value.to_bits(),
        }
    }

    /// The value's type.
    pub fn ty(self) -> Type {
        match self {
            Value::I32(_) => Type::I32,
            Value::I64(_) => Type::I64,
            Value::F32(_) => Type::F32,
            Value::F64(_) => Type::F64,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::I32(value) => write!(f, "{value}"),
            Value::I64(value) => write!(f, "{value}L"),
            Value::F32(value) => write!(f, "{value:?}f"),
            Value::F64(value) => write!(f, "{value:?}"),
        }
    }
}

/// A C function pointer. It means something only to the instance that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionPointer(pub u64);

/// A Rust type that stands for a C scalar. Pointers and `size_t` are `u64`.
pub trait GuestValue: Copy + 'static {
    /// How the value is passed.
    const TYPE: Type;
    /// The bytes that it takes in memory, which are eight at most.
    const SIZE: usize = size_of::<Self>();
    /// The value held in the low bits of a word.
    fn from_word(word: u64) -> Self;
    /// A word that holds the value in its low bits.
    fn to_word(self) -> u64;
    /// What a [`Pointer`](crate::Pointer) points to.
    #[doc(hidden)]
    const TARGET: Option<fn() -> crate::Shape> = None;
}

macro_rules! guest_values {
    ($($rust:ty: $ty:ident, $from:expr, $to:expr;)*) => {$(
        impl GuestValue for $rust {
            const TYPE: Type = Type::$ty;
            #[inline]
            fn from_word(word: u64) -> Self {
                ($from)(word)
            }
            #[inline]
            fn to_word(self) -> u64 {
                ($to)(self)
            }
        }
    )*};
}

guest_values! {
    bool: I32, |word| word as u8 != 0, u64::from;
    i8: I32, |word| word as i8, |value| value as u64;
    u8: I32, |word| word as u8, u64::from;
    i16: I32, |word| word as i16, |value| value as u64;
    u16: I32, |word| word as u16, u64::from;
    i32: I32, |word| word as i32, |value| value as u64;
    u32: I32, |word| word as u32, u64::from;
    i64: I64, |word| word as i64, |value| value as u64;
    u64: I64, |word| word, |value| value;
    f32: F32, |word| f32::from_bits(word as u32), |value: f32| value.to_bits().into();
    f64: F64, f64::from_bits, f64::to_bits;
    FunctionPointer: I64, FunctionPointer, |pointer: FunctionPointer| pointer.0;
}

/// What a function returns: a [`GuestValue`], or `()` for `void`. Only this crate implements it.
pub trait GuestResult: 'static {
    /// How the result is passed, if there is one.
    #[doc(hidden)]
    const RESULT: Option<Type>;
    /// The result held in a word.
    #[doc(hidden)]
    fn from_result(word: u64) -> Self;
    /// A word that holds the result.
    #[doc(hidden)]
    fn into_result(self) -> u64;
}

impl GuestResult for () {
    const RESULT: Option<Type> = None;
    fn from_result(_: u64) {}
    #[inline]
    fn into_result(self) -> u64 {
        0
    }
}

impl<V: GuestValue> GuestResult for V {
    const RESULT: Option<Type> = Some(V::TYPE);
    fn from_result(word: u64) -> V {
        V::from_word(word)
    }
    fn into_result(self) -> u64 {
        self.to_word()
    }
}

/// The arguments of a call: a tuple of up to ten [`GuestValue`]s. Only this crate implements it.
pub trait Arguments {
    /// How each is passed.
    #[doc(hidden)]
    const TYPES: &'static [Type];
    /// A word for each.
    #[doc(hidden)]
    fn into_words(self) -> impl AsRef<[u64]>;
}

/// Applies a macro to each supported list of parameters, given as type names and positions.
macro_rules! for_each_arity {
    ($implement:ident) => {
        $implement!();
        $implement!(A 0);
        $implement!(A 0, B 1);
        $implement!(A 0, B 1, C 2);
        $implement!(A 0, B 1, C 2, D 3);
        $implement!(A 0, B 1, C 2, D 3, E 4);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9);
    };
}
pub(crate) use for_each_arity;

macro_rules! arguments {
    ($($param:ident $position:tt),*) => {
        impl<$($param: GuestValue),*> Arguments for ($($param,)*) {
            const TYPES: &'static [Type] = &[$($param::TYPE),*];
            #[inline]
            fn into_words(self) -> impl AsRef<[u64]> {
                [$(self.$position.to_word()),*]
            }
        }
    };
}
for_each_arity!(arguments);

/// A function to call: an export's name, or a [`FunctionPointer`], which saves looking the name up.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Callee<'a> {
    /// An export.
    Name(&'a str),
    /// Any function of the instance.
    Pointer(FunctionPointer),
}

impl Callee<'_> {
    #[inline(always)]
    pub(crate) fn number(self, functions: &Functions) -> Result<u32, Error> {
        let pointer = match self {
            Callee::Name(name) => functions.exported(name)?,
            Callee::Pointer(pointer) => pointer,
        };
        Ok(functions.target(pointer.0)?)
    }
}

impl<'a> From<&'a str> for Callee<'a> {
    #[inline]
    fn from(name: &'a str) -> Self {
        Callee::Name(name)
    }
}

impl From<FunctionPointer> for Callee<'_> {
    #[inline]
    fn from(pointer: FunctionPointer) -> Self {
        Callee::Pointer(pointer)
    }
}
