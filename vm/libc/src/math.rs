//! `<math.h>`, by the `libm` crate, so that every host gives the same bits.
//!
//! `long double` is `double` here. A `float` function works in `double` and rounds, wherever that
//! gives the right answer or a closer one.

use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use crate::numbers::{Float, parse_float};
use crate::table::{Table, list};
use alloc::format;

/// Beside the cost of the call.
const FUEL_PER_FUNCTION: u64 = 8;
/// An angle beyond this is reduced with long arithmetic, which costs more.
const LARGE_ANGLE: f64 = 1e6;
const FUEL_PER_LARGE_ANGLE: u64 = 128;

type Unary = (&'static str, fn(f64) -> f64);
type Binary = (&'static str, fn(f64, f64) -> f64);

macro_rules! from_libm {
    ($($name:ident)*) => { &[$((stringify!($name), libm::$name)),*] };
}

/// Those whose result is never zero unless it has underflowed.
const POSITIVE: &[Unary] = from_libm!(exp exp2 erfc tgamma);
const UNARY: &[Unary] = from_libm!(
    acos asin atan acosh asinh atanh cosh sinh tanh expm1 log log10 log1p log2 cbrt fabs sqrt erf lgamma
    ceil floor rint round trunc
);
const PERIODIC: &[Unary] = from_libm!(cos sin tan);
const BINARY: &[Binary] = from_libm!(atan2 hypot copysign fdim fmax fmin);

trait Real: Float {
    fn rounded(value: f64) -> Self;
}

impl Real for f32 {
    fn rounded(value: f64) -> f32 {
        value as f32
    }
}

impl Real for f64 {
    fn rounded(value: f64) -> f64 {
        value
    }
}

pub fn list(table: &mut Table) {
    list_width::<f64>(table, "");
    list_width::<f64>(table, "l");
    list_width::<f32>(table, "f");
    list!(table.add: fma | fmal, fmaf, nextafter | nextafterl | nexttoward | nexttowardl, nextafterf, nexttowardf);
}

fn list_width<R: Real>(table: &mut Table, suffix: &str) {
    let named = |name: &str| format!("{name}{suffix}");
    let others: [Unary; 2] = [("nearbyint", libm::rint), ("logb", logb)];
    for (functions, is_positive) in [(UNARY, false), (&others, false), (POSITIVE, true)] {
        for &(name, function) in functions {
            table.add(named(name), move |guest: &mut Guest<'_>, x: R| {
                checked::<R>(guest, [x.into()], function(x.into()), is_positive)
            });
        }
    }
    for &(name, function) in PERIODIC {
        table.add(named(name), move |guest: &mut Guest<'_>, angle: R| {
            let angle = angle.into();
            if angle.abs() > LARGE_ANGLE {
                guest.fuel += FUEL_PER_LARGE_ANGLE;
            }
            checked::<R>(guest, [angle], function(angle), false)
        });
    }
    for &(name, function) in BINARY {
        table.add(named(name), move |guest: &mut Guest<'_>, x: R, y: R| {
            checked::<R>(guest, [x.into(), y.into()], function(x.into(), y.into()), false)
        });
    }
    let to_integer: [Unary; 4] = [
        ("lrint", libm::rint),
        ("llrint", libm::rint),
        ("lround", libm::round),
        ("llround", libm::round),
    ];
    for (name, round) in to_integer {
        table.add(named(name), move |_: &mut Guest<'_>, x: R| {
            let whole = round(x.into());
            Ok(if whole < -(i64::MIN as f64) { whole as i64 } else { i64::MIN })
        });
    }
    table.add(named("pow"), pow::<R>);
    table.add(named("ldexp"), ldexp::<R>);
    table.add(named("scalbn"), ldexp::<R>);
    table.add(named("scalbln"), |guest: &mut Guest<'_>, x: R, power: i64| {
        ldexp(guest, x, power.clamp(-9999, 9999) as i32)
    });
    table.add(named("frexp"), frexp::<R>);
    table.add(named("modf"), modf::<R>);
    table.add(named("fmod"), fmod::<R>);
    table.add(named("remainder"), remainder::<R>);
    table.add(named("remquo"), remquo::<R>);
    table.add(named("ilogb"), |_: &mut Guest<'_>, x: R| Ok(libm::ilogb(x.into())));
    table.add(named("nan"), nan::<R>);
}

/// Rounds a result, and sets `errno` if it shows a domain or range error.
#[inline]
fn checked<R: Real>(
    guest: &mut Guest<'_>,
    arguments: impl AsRef<[f64]>,
    result: f64,
    nonzero: bool,
) -> Outcome<R> {
    guest.fuel += FUEL_PER_FUNCTION;
    let (arguments, result) = (arguments.as_ref(), R::rounded(result));
    let value: f64 = result.into();
    if value.is_nan() && !arguments.iter().any(|x| x.is_nan()) {
        guest.set_errno(Errno::EDOM)?;
    } else if (value.is_infinite() || nonzero && value == 0.0)
        && arguments.iter().all(|x| x.is_finite())
    {
        guest.set_errno(Errno::ERANGE)?;
    }
    Ok(result)
}

fn logb(x: f64) -> f64 {
    match x {
        0.0 => f64::NEG_INFINITY,
        _ if x.is_finite() => libm::ilogb(x).into(),
        _ => x * x,
    }
}

fn pow<R: Real>(guest: &mut Guest<'_>, base: R, power: R) -> Outcome<R> {
    let (base, power) = (base.into(), power.into());
    checked(guest, [base, power], libm::pow(base, power), base != 0.0)
}

fn ldexp<R: Real>(guest: &mut Guest<'_>, x: R, power: i32) -> Outcome<R> {
    checked(guest, [x.into()], libm::scalbn(x.into(), power), x.into() != 0.0)
}

fn frexp<R: Real>(guest: &mut Guest<'_>, x: R, power_at: u64) -> Outcome<R> {
    let (fraction, power) = libm::frexp(x.into());
    guest.memory.write(power_at, power)?;
    Ok(R::rounded(fraction))
}

fn modf<R: Real>(guest: &mut Guest<'_>, x: R, whole_at: u64) -> Outcome<R> {
    let (fraction, whole) = libm::modf(x.into());
    guest.memory.write(whole_at, R::rounded(whole))?;
    Ok(R::rounded(fraction))
}

/// `fmod`, whose long division takes a step for every few bits of the quotient.
fn modulo(guest: &mut Guest<'_>, x: f64, y: f64) -> f64 {
    let exponent = |value: f64| value.abs().to_bits() >> 52;
    guest.fuel += exponent(x).saturating_sub(exponent(y)) / 32;
    libm::fmod(x, y)
}

fn fmod<R: Real>(guest: &mut Guest<'_>, x: R, y: R) -> Outcome<R> {
    let (x, y) = (x.into(), y.into());
    let result = modulo(guest, x, y);
    checked(guest, [x, y], result, false)
}

/// The remainder to the nearest multiple and, as in glibc, three bits of the quotient.
fn divide_to_nearest(guest: &mut Guest<'_>, x: f64, y: f64) -> (f64, i32) {
    // `libm::remquo` takes a step for every bit of the quotient. Taking away a multiple of 8y first
    // is exact, changes neither result, and leaves only three bits.
    let reduced = modulo(guest, x, 8.0 * y);
    let (remainder, quotient) = libm::remquo(reduced, y);
    (remainder, quotient % 8)
}

fn remainder<R: Real>(guest: &mut Guest<'_>, x: R, y: R) -> Outcome<R> {
    let (x, y) = (x.into(), y.into());
    let (result, _) = divide_to_nearest(guest, x, y);
    checked(guest, [x, y], result, false)
}

fn remquo<R: Real>(guest: &mut Guest<'_>, x: R, y: R, quotient_at: u64) -> Outcome<R> {
    guest.fuel += FUEL_PER_FUNCTION;
    let (remainder, quotient) = divide_to_nearest(guest, x.into(), y.into());
    guest.memory.write(quotient_at, quotient)?;
    Ok(R::rounded(remainder))
}

/// C defines this by what `strtod` makes of the tag.
fn nan<R: Real>(guest: &mut Guest<'_>, tag: u64) -> Outcome<R> {
    /// A longer tag is no number that a payload has room for.
    const LONGEST_TAG: u64 = 64;
    let length = guest.length(tag, LONGEST_TAG)?;
    guest.fuel += length;
    Ok(parse_float(&[b"nan(", guest.memory.bytes(tag, length)?, b")"].concat()).value)
}

fn fma(_: &mut Guest<'_>, x: f64, y: f64, z: f64) -> Outcome<f64> {
    Ok(libm::fma(x, y, z))
}

fn fmaf(_: &mut Guest<'_>, x: f32, y: f32, z: f32) -> Outcome<f32> {
    Ok(libm::fmaf(x, y, z))
}

/// A step towards infinity can overflow, and one towards NaN is no domain error.
fn neighbour<R: Real>(guest: &mut Guest<'_>, from: f64, next: f64) -> Outcome<R> {
    checked(guest, [if next.is_nan() { next } else { from }], next, false)
}

fn nextafter(guest: &mut Guest<'_>, from: f64, to: f64) -> Outcome<f64> {
    neighbour(guest, from, libm::nextafter(from, to))
}

fn nextafterf(guest: &mut Guest<'_>, from: f32, to: f32) -> Outcome<f32> {
    neighbour(guest, from.into(), libm::nextafterf(from, to).into())
}

fn nexttowardf(guest: &mut Guest<'_>, from: f32, to: f64) -> Outcome<f32> {
    let direction = (to - f64::from(from)) * f64::INFINITY;
    if f64::from(from) == to { Ok(to as f32) } else { nextafterf(guest, from, direction as f32) }
}
