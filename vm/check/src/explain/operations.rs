//! Explains the faults of arithmetic.

use crate::Kind;
use crate::protocol::Check;
use crate::values::real;
use alloc::{format, string::String};

fn type_name(bits: u32, is_signed: bool) -> String {
    let sign = if is_signed { "" } else { "unsigned " };
    match bits {
        8 if is_signed => "signed char".into(),
        8 => "unsigned char".into(),
        16 => format!("{sign}short"),
        32 => format!("{sign}int"),
        64 => format!("{sign}long"),
        _ => format!("{sign}_BitInt({bits})"),
    }
}

pub fn explain(check: Check, bits: u32, values: [u64; 2]) -> (Kind, String) {
    let [left, right] = values.map(|value| i128::from(value as i64));
    let ty = type_name(bits, true);
    let overflow = |operator: char, exact: i128| {
        (
            Kind::Overflow,
            format!("{left} {operator} {right} is {exact}, which does not fit in `{ty}`"),
        )
    };
    match check {
        Check::Add => overflow('+', left + right),
        Check::Subtract => overflow('-', left - right),
        Check::Multiply => overflow('*', left * right),
        Check::ZeroDivisor => (Kind::Division, "an integer is divided by zero".into()),
        Check::Quotient => (Kind::Division, format!("{left} divided by -1 overflows `{ty}`")),
        Check::Shift if !(0..bits.into()).contains(&right) => {
            (Kind::Shift, format!("a value of {bits} bits cannot be shifted by {right}"))
        }
        Check::Shift if left < 0 => {
            (Kind::Shift, format!("{left} << {right} shifts a negative number to the left"))
        }
        Check::Shift => (Kind::Shift, format!("{left} << {right} does not fit in `{ty}`")),
        _ => {
            let (number, ty) = (real(values[0].into(), 8), type_name(bits, values[1] != 0));
            (Kind::Conversion, format!("{number} does not fit in `{ty}`"))
        }
    }
}
