//! Floating constants, computed exactly in the target's formats.

pub mod complex;
pub mod functions;
mod precise;

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::ast::BinaryOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Single,
    Double,
    X87,
    Quad,
}

/// Evaluates `$body` with `$float` as the type that computes in `$format`.
macro_rules! in_format {
    ($format:expr, $float:ident => $body:expr) => {
        in_format!($format, $float, $body, Single Single, Double Double, X87 X87DoubleExtended, Quad Quad)
    };
    ($format:expr, $float:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $format {
            $(Format::$variant => {
                type $float = $type;
                $body
            })*
        }
    };
}

impl Format {
    pub fn bytes(self) -> u32 {
        match self {
            Format::Single => 4,
            Format::Double => 8,
            Format::X87 | Format::Quad => 16,
        }
    }

    pub fn sign_bit(self) -> u32 {
        in_format!(self, F => F::BITS as u32 - 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Real {
    pub format: Format,
    pub bits: u128,
}

impl Real {
    /// Reads decimal or hexadecimal digits.
    pub fn parse(format: Format, digits: &str) -> Option<Real> {
        let bits = match format {
            Format::Single if let Ok(value) = digits.parse::<f32>() => value.to_bits().into(),
            Format::Double if let Ok(value) = digits.parse::<f64>() => value.to_bits().into(),
            _ => in_format!(format, F => digits.parse::<F>().ok()?.to_bits()),
        };
        Some(Real { format, bits })
    }

    pub fn from_integer(format: Format, value: i128, is_signed: bool) -> Real {
        let bits = in_format!(format, F => {
            if is_signed { F::from_i128(value) } else { F::from_u128(value as u128) }.value.to_bits()
        });
        Real { format, bits }
    }

    pub fn infinity(format: Format) -> Real {
        Real { format, bits: in_format!(format, F => F::INFINITY.to_bits()) }
    }

    pub fn smallest_normal(format: Format) -> Real {
        Real { format, bits: in_format!(format, F => F::smallest_normalized().to_bits()) }
    }

    pub fn nan(format: Format, payload: u128, is_signaling: bool) -> Real {
        let payload = (payload != 0).then_some(payload);
        let bits = in_format!(format, F => if is_signaling { F::snan(payload) } else { F::qnan(payload) }.to_bits());
        Real { format, bits }
    }

    /// Rounds toward zero, and saturates.
    pub fn to_integer(self, bits: u8, is_signed: bool) -> i128 {
        let value = self.exact();
        if !is_signed {
            return value.to_u128(bits.into()).value as i128;
        }
        // The library cannot convert to a signed integer of one bit, which a bit-field may be.
        let greatest = i128::MAX >> (128 - bits);
        value.to_i128(128).value.clamp(-greatest - 1, greatest)
    }

    /// Binary128 holds each value of the other formats.
    fn exact(self) -> Quad {
        in_format!(self.format, F => F::from_bits(self.bits).convert(&mut false).value)
    }

    pub fn convert(self, format: Format) -> Real {
        if format == self.format {
            return self;
        }
        let bits = in_format!(format, F => FloatConvert::<F>::convert(self.exact(), &mut false).value.to_bits());
        Real { format, bits }
    }

    /// Applies `+`, `-`, `*` or `/`.
    pub fn apply(self, op: BinaryOp, other: Real) -> Real {
        let bits = in_format!(self.format, F => {
            let (left, right) = (F::from_bits(self.bits), F::from_bits(other.bits));
            let result = match op {
                BinaryOp::Add => left + right,
                BinaryOp::Sub => left - right,
                BinaryOp::Mul => left * right,
                _ => left / right,
            };
            result.value.to_bits()
        });
        Real { bits, ..self }
    }

    /// Whether [`Self::apply`] gives the same in every rounding mode, and raises no exception.
    pub fn is_exact(self, op: BinaryOp, other: Real) -> bool {
        in_format!(self.format, F => {
            let (left, right) = (F::from_bits(self.bits), F::from_bits(other.bits));
            let [up, down] = [Round::TowardPositive, Round::TowardNegative].map(|round| match op {
                BinaryOp::Add => left.add_r(right, round),
                BinaryOp::Sub => left.sub_r(right, round),
                BinaryOp::Mul => left.mul_r(right, round),
                _ => left.div_r(right, round),
            });
            up.status == Status::OK && up.value.to_bits() == down.value.to_bits()
        })
    }

    /// The next value of its format in the direction of `goal`, which differs from it.
    fn step_toward(self, goal: Real) -> Real {
        let goes_up = self.compare(goal) == Some(Ordering::Less);
        let bits = in_format!(self.format, F => {
            let value = F::from_bits(self.bits);
            if goes_up { value.next_up() } else { value.next_down() }.value.to_bits()
        });
        Real { bits, ..self }
    }

    fn from_quad(format: Format, value: Quad) -> Real {
        Real { format: Format::Quad, bits: value.to_bits() }.convert(format)
    }

    pub fn is_finite(self) -> bool {
        self.exact().is_finite()
    }

    pub fn negated(self) -> Real {
        Real { bits: self.bits ^ 1 << self.format.sign_bit(), ..self }
    }

    pub fn is_negative(self) -> bool {
        self.bits >> self.format.sign_bit() & 1 == 1
    }

    pub fn compare(self, other: Real) -> Option<Ordering> {
        self.exact().partial_cmp(&other.exact())
    }

    pub fn is_nan(self) -> bool {
        self.exact().is_nan()
    }

    pub fn is_infinite(self) -> bool {
        self.exact().is_infinite()
    }
}

impl std::fmt::Display for Real {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.format {
            Format::Single => write!(out, "{:?}", f32::from_bits(self.bits as u32)),
            Format::Double => write!(out, "{:?}", f64::from_bits(self.bits as u64)),
            format => in_format!(format, F => write!(out, "{}", F::from_bits(self.bits))),
        }
    }
}
