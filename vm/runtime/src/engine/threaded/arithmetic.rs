//! The steps that compute. Integer operations whose low bits do not depend on the high ones exist
//! only for `U64`, and serve both widths.

use super::dispatch::Step;
use super::numbers::{Dest, Number, Source};
use super::registers::{Flow, Registers};
use crate::engine::fast::context::Stop;
use core::hint::select_unpredictable;
use core::marker::PhantomData;

/// Defines a step that computes a value from its sources, for each type listed with its formula.
macro_rules! computations {
    ($($name:ident $parameters:tt |$r:ident| { $($($ty:ident)+ => $formula:expr;)+ })*) => {$(
        computations!(@declare $name $parameters);
        $($(computations!(@implement $name $ty $parameters $r $formula);)+)+
    )*};
    (@declare $name:ident ($($value:ident: $source:ident $(as $as:ty)?),*)) => {
        pub struct $name<N, D, $($source),*>(PhantomData<(N, D, $($source),*)>);
    };
    (@implement $name:ident $ty:ident ($($value:ident: $source:ident $(as $as:ty)?),*) $r:ident $formula:expr) => {
        impl<D: Dest, $($source: Source),*> Step for $name<$ty, D, $($source),*> {
            #[inline(always)]
            unsafe fn run($r: &mut Registers) -> Flow {
                $(
                    // SAFETY: the step is in its place, and its sources come first, in order.
                    let $value = unsafe { $source::get::<computations!(@type $($as,)? $ty)>($r) };
                )*
                let result: $ty = $formula;
                // SAFETY: its destination comes last.
                unsafe { D::produce($r, result) };
                Ok(())
            }
        }
    };
    (@type $first:ty $(, $rest:ty)?) => { $first };
}

computations! {
    Add(a: A, b: B) |r| { u64 => a.wrapping_add(b); f32 f64 => a + b; }
    Sub(a: A, b: B) |r| { u64 => a.wrapping_sub(b); f32 f64 => a - b; }
    Mul(a: A, b: B) |r| { u64 => a.wrapping_mul(b); f32 f64 => a * b; }
    Div(a: A, b: B) |r| {
        i32 u32 i64 u64 => match a.checked_div(b) {
            Some(quotient) => quotient,
            None if b == 0 => return r.stop(Stop::DivisionByZero, 0),
            None => return r.stop(Stop::DivisionOverflow, 0),
        };
        f32 f64 => a / b;
    }
    Rem(a: A, b: B) |r| {
        i32 u32 i64 u64 => match b {
            0 => return r.stop(Stop::DivisionByZero, 0),
            _ => a.wrapping_rem(b),
        };
    }
    And(a: A, b: B) |r| { u64 => a & b; }
    Or(a: A, b: B) |r| { u64 => a | b; }
    Xor(a: A, b: B) |r| { u64 => a ^ b; }
    Shl(a: A, count: B as u32) |r| { u32 u64 => a.wrapping_shl(count); }
    Shr(a: A, count: B as u32) |r| { i32 u32 i64 u64 => a.wrapping_shr(count); }
    Rotl(a: A, count: B as u32) |r| { u32 u64 => a.rotate_left(count); }
    MulHigh(a: A, b: B) |r| {
        i32 => ((i64::from(a) * i64::from(b)) >> 32) as i32;
        u32 => ((u64::from(a) * u64::from(b)) >> 32) as u32;
        i64 => ((i128::from(a) * i128::from(b)) >> 64) as i64;
        u64 => ((u128::from(a) * u128::from(b)) >> 64) as u64;
    }
    Neg(a: A) |r| { u64 => a.wrapping_neg(); f32 f64 => -a; }
    Not(a: A) |r| { u64 => !a; }
    Clz(a: A) |r| { u32 u64 => a.leading_zeros() as _; }
    Ctz(a: A) |r| { u32 u64 => a.trailing_zeros() as _; }
    Popcnt(a: A) |r| { u32 u64 => a.count_ones() as _; }
    Bswap(a: A) |r| { u32 u64 => a.swap_bytes(); }
    Abs(a: A) |r| { f32 f64 => a.abs(); }
    Sqrt(a: A) |r| { f32 => roots::single(a); f64 => roots::double(a); }
    Select(condition: C as u32, if_true: A, if_false: B) |r| {
        u64 f32 f64 => select_unpredictable(condition != 0, if_true, if_false);
    }
}

/// `core` has no square root, and only that of `std` is inlined.
mod roots {
    #[cfg(not(feature = "std"))]
    pub use libm::{sqrt as double, sqrtf as single};
    #[cfg(feature = "std")]
    inline! {
        pub fn single(value: f32) -> f32 { value.sqrt() }
        pub fn double(value: f64) -> f64 { value.sqrt() }
    }
}

/// Rust's `as` is the bytecode's conversion: it rounds to nearest, saturates, and makes zero of
/// NaN.
pub trait ConvertTo<To> {
    fn convert(self) -> To;
}

macro_rules! conversions {
    ($($($from:ty),+ => $to:ty;)*) => {$($(
        impl ConvertTo<$to> for $from {
            inline! { fn convert(self) -> $to { self as $to } }
        }
    )+)*};
}

conversions! {
    i8, i16, i32, f32, f64 => i64;
    u32, f32, f64 => u64;
    f32, f64 => i32;
    f32, f64 => u32;
    i32, u32, i64, u64, f64 => f32;
    i32, u32, i64, u64, f32 => f64;
}

pub trait Relation {
    fn holds<N: Number>(a: N, b: N) -> bool;
}

macro_rules! relations {
    ($($name:ident |$a:ident, $b:ident| $formula:expr;)*) => {$(
        pub struct $name;

        impl Relation for $name {
            inline! { fn holds<N: Number>($a: N, $b: N) -> bool { $formula } }
        }
    )*};
}

relations! {
    Eq |a, b| a == b;
    Ne |a, b| a != b;
    Lt |a, b| a < b;
    Le |a, b| a <= b;
    Gt |a, b| a > b;
    Ge |a, b| a >= b;
    NotLt |a, b| !Lt::holds(a, b);
    NotLe |a, b| !Le::holds(a, b);
    NotGt |a, b| !Gt::holds(a, b);
    NotGe |a, b| !Ge::holds(a, b);
    AnyBit |a, b| a.to_word() & b.to_word() != 0;
    NoBit |a, b| a.to_word() & b.to_word() == 0;
}

steps! { |r|
    /// Leaves the accumulator alone, unless that is its destination.
    Move<N: Number, D: Dest, A: Source> {
        let value = A::get::<N>(r);
        D::put(r, value);
    }

    Convert<N: Number + ConvertTo<To>, To: Number, D: Dest, A: Source> {
        let value = A::get::<N>(r);
        D::produce(r, value.convert());
    }

    Reinterpret<N: Number, To: Number, D: Dest, A: Source> {
        let value = A::get::<N>(r);
        D::produce(r, To::from_word(value.to_word()));
    }

    Compare<N: Number, R: Relation, D: Dest, A: Source, B: Source> {
        let holds = R::holds(A::get::<N>(r), B::get::<N>(r));
        D::produce(r, u64::from(holds));
    }

    /// Takes its scale as an operand.
    Index<N: Number, D: Dest, A: Source, B: Source> {
        let (base, index, scale) = (A::get::<u64>(r), B::get::<N>(r).to_word(), r.operand::<u32>());
        D::produce(r, base.wrapping_add(index.wrapping_mul(scale.into())));
    }
}
