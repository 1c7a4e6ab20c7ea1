//! The functions of `<math.h>`, applied to constants. As in gcc, a result is correctly rounded, and
//! there is none where the call would report an error.

use astro_float_num::{BigFloat, Consts};
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round};

use super::precise::{PRECISION, UNROUNDED};
use super::{Format, Real};

/// The value of the function `name`, without its suffix. An integer argument or result is passed as
/// a floating number.
pub fn evaluate(name: &str, arguments: &[Real], format: Format) -> Option<Real> {
    let quads: Vec<Quad> = arguments.iter().map(|argument| argument.exact()).collect();
    if let Some(result) = selecting(name, &quads) {
        return Some(Real::from_quad(format, result));
    }
    if !quads.iter().all(|argument| argument.is_finite()) {
        return None;
    }
    let result = match (name, arguments) {
        ("nextafter", [from, to]) if from.exact() == to.exact() => *to,
        ("nextafter", [from, to]) => from.step_toward(*to),
        ("erf" | "erfc" | "tgamma", [x]) => approximated(name, *x)?,
        _ if let Some(result) = exact(name, &quads) => Real::from_quad(format, result),
        _ => {
            let precise: Vec<BigFloat> = arguments.iter().map(|x| x.to_precise()).collect();
            let result = Real::from_precise(format, &rounded(name, &precise)?)?;
            // Each function that takes zero to zero keeps its sign.
            match quads[..] {
                [x] if x.is_zero() && result.exact().is_zero() => Real::from_quad(format, x),
                _ => result,
            }
        }
    };
    result.is_finite().then_some(result)
}

/// The functions that round to a whole number or pick an argument, which may be infinite.
fn selecting(name: &str, arguments: &[Quad]) -> Option<Quad> {
    let round = match (name, arguments) {
        ("fmin", &[x, y]) => return Some(x.min(y)),
        ("fmax", &[x, y]) => return Some(x.max(y)),
        ("floor", _) => Round::TowardNegative,
        ("ceil", _) => Round::TowardPositive,
        ("trunc", _) => Round::TowardZero,
        ("round" | "lround" | "llround", _) => Round::NearestTiesToAway,
        ("rint" | "nearbyint" | "lrint" | "llrint", _) => Round::NearestTiesToEven,
        _ => return None,
    };
    Some(arguments.first()?.round_to_integral(round).value)
}

/// The functions whose result binary128 holds exactly.
fn exact(name: &str, arguments: &[Quad]) -> Option<Quad> {
    Some(match (name, arguments) {
        ("fmod", &[x, y]) => x.c_fmod(y).value,
        ("remainder", &[x, y]) => x.ieee_rem(y).value,
        ("ldexp" | "scalbn" | "scalbln", &[x, power]) => x.scalbn(power.to_i128(24).value as i32),
        ("logb" | "ilogb", &[x]) if !x.is_zero() => Quad::from_i128(x.ilogb().into()).value,
        _ => return None,
    })
}

fn rounded(name: &str, arguments: &[BigFloat]) -> Option<BigFloat> {
    let bits = PRECISION;
    let mode = UNROUNDED;
    let cache = &mut Consts::new().ok()?;
    let whole = |value| BigFloat::from_u8(value, bits);
    let is_tiny = |x: &BigFloat| x.exponent().is_some_and(|exponent| exponent < -128);
    Some(match (name, arguments) {
        ("sqrt", [x]) => x.sqrt(bits, mode),
        ("cbrt", [x]) => x.cbrt(bits, mode),
        ("exp", [x]) => x.exp(bits, mode, cache),
        ("exp2", [x]) => whole(2).pow(x, bits, mode, cache),
        ("log", [x]) => x.ln(bits, mode, cache),
        ("log2", [x]) => x.log2(bits, mode, cache),
        ("log10", [x]) => x.log10(bits, mode, cache),
        ("expm1" | "log1p", [x]) if is_tiny(x) => x.clone(),
        ("expm1", [x]) => x.exp(bits, mode, cache).sub(&whole(1), bits, mode),
        ("log1p", [x]) => x.add(&whole(1), bits, mode).ln(bits, mode, cache),
        ("sin", [x]) => x.sin(bits, mode, cache),
        ("cos", [x]) => x.cos(bits, mode, cache),
        ("tan", [x]) => x.tan(bits, mode, cache),
        ("asin", [x]) => x.asin(bits, mode, cache),
        ("acos", [x]) => x.acos(bits, mode, cache),
        ("atan", [x]) => x.atan(bits, mode, cache),
        ("sinh", [x]) => x.sinh(bits, mode, cache),
        ("cosh", [x]) => x.cosh(bits, mode, cache),
        ("tanh", [x]) => x.tanh(bits, mode, cache),
        ("asinh", [x]) => x.asinh(bits, mode, cache),
        ("acosh", [x]) => x.acosh(bits, mode, cache),
        ("atanh", [x]) => x.atanh(bits, mode, cache),
        ("atan2", [y, x]) | ("carg", [x, y]) => angle(y, x, cache),
        ("pow", [x, y]) => power(x, y, cache)?,
        ("hypot" | "cabs", [x, y]) => {
            x.mul(x, bits, mode).add(&y.mul(y, bits, mode), bits, mode).sqrt(bits, mode)
        }
        ("fdim", [x, y]) if x > y => x.sub(y, bits, mode),
        ("fdim", _) => whole(0),
        ("fma", [x, y, z]) => x.mul_full_prec(y).add_full_prec(z),
        _ => return None,
    })
}

/// The angle of the point (x, y), between -π and π.
fn angle(y: &BigFloat, x: &BigFloat, cache: &mut Consts) -> BigFloat {
    let (bits, mode) = (PRECISION, UNROUNDED);
    let pi = cache.pi(bits, mode);
    let acute = if y.is_zero() {
        y.abs()
    } else if x.is_zero() {
        pi.div(&BigFloat::from_u8(2, bits), bits, mode)
    } else {
        y.div(x, bits, mode).abs().atan(bits, mode, cache)
    };
    let size = if x.is_negative() { pi.sub(&acute, bits, mode) } else { acute };
    if y.is_negative() { size.neg() } else { size }
}

/// A negative base needs a whole exponent, which decides the sign.
fn power(base: &BigFloat, exponent: &BigFloat, cache: &mut Consts) -> Option<BigFloat> {
    let (bits, mode) = (PRECISION, UNROUNDED);
    if base.is_negative() && !base.is_zero() && !exponent.is_int() {
        return None;
    }
    let size = base.abs().pow(exponent, bits, mode, cache);
    let is_odd = exponent.is_int() && !exponent.rem(&BigFloat::from_u8(2, bits)).is_zero();
    Some(if base.is_negative() && is_odd { size.neg() } else { size })
}

/// The functions that the precise numbers lack. Their last digit may differ from gcc's.
fn approximated(name: &str, x: Real) -> Option<Real> {
    if !matches!(x.format, Format::Single | Format::Double) {
        return None;
    }
    let value = f64::from_bits(x.convert(Format::Double).bits as u64);
    let result = match name {
        "erf" => libm::erf(value),
        "erfc" => libm::erfc(value),
        _ => libm::tgamma(value),
    };
    Some(Real { format: Format::Double, bits: result.to_bits().into() }.convert(x.format))
}
