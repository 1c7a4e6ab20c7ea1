//! The meaning of each operator. Integers are widened to 128 bits, where nothing overflows, and the
//! result is cut back to its type.

use crate::{TrapKind, Type, Value};
use core::cmp::Ordering;
use svc_bytecode::{BinaryOp, Condition, Conversion, UnaryOp};

fn width(value: Value) -> u32 {
    if matches!(value, Value::I32(_) | Value::F32(_)) { 32 } else { 64 }
}

fn signed(value: Value) -> i128 {
    if let Value::I32(value) = value { value.into() } else { (value.to_bits() as i64).into() }
}

fn unsigned(value: Value) -> i128 {
    value.to_bits().into()
}

/// Widening a float is exact, and rounding twice changes no sum, product, quotient or root of two
/// `f32`s.
fn real(value: Value) -> Option<f64> {
    match value {
        Value::F32(value) => Some(value.into()),
        Value::F64(value) => Some(value),
        Value::I32(_) | Value::I64(_) => None,
    }
}

fn rounded(ty: Type, value: f64) -> Value {
    if ty == Type::F32 { Value::F32(value as f32) } else { Value::F64(value) }
}

pub fn binary(op: BinaryOp, left: Value, right: Value) -> Result<Value, TrapKind> {
    use BinaryOp::*;
    if let Some((a, b)) = real(left).zip(real(right)) {
        let result = match op {
            Add => a + b,
            Sub => a - b,
            Mult => a * b,
            _ => a / b,
        };
        return Ok(rounded(left.ty(), result));
    }
    let (a, b, bits) = (signed(left), signed(right), width(left));
    let (unsigned_a, unsigned_b) = (unsigned(left), unsigned(right));
    let count = b as u32 % bits;
    let result = match op {
        Div | DivU | Mod | ModU if b == 0 => return Err(TrapKind::DivisionByZero),
        Div if a / b == 1 << (bits - 1) => return Err(TrapKind::DivisionOverflow),
        Add => a + b,
        Sub => a - b,
        Mult => a * b,
        Div => a / b,
        DivU => unsigned_a / unsigned_b,
        Mod => a % b,
        ModU => unsigned_a % unsigned_b,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << count,
        Shr => a >> count,
        ShrU => unsigned_a >> count,
        Rotl => unsigned_a << count | unsigned_a >> (bits - count),
        MulH => (a * b) >> bits,
        MulHU => ((unsigned_a as u128 * unsigned_b as u128) >> bits) as i128,
    };
    Ok(Value::from_bits(left.ty(), result as u64))
}

pub fn unary(op: UnaryOp, value: Value) -> Value {
    let (word, bits) = (value.to_bits(), width(value));
    let sign = 1 << (bits - 1);
    let result = match op {
        UnaryOp::Neg if value.ty().is_float() => word ^ sign,
        UnaryOp::Neg => word.wrapping_neg(),
        UnaryOp::Not => !word,
        UnaryOp::Clz => (word.leading_zeros() - (64 - bits)).into(),
        UnaryOp::Ctz => word.trailing_zeros().min(bits).into(),
        UnaryOp::Popcnt => word.count_ones().into(),
        UnaryOp::Bswap => word.swap_bytes() >> (64 - bits),
        UnaryOp::Ext8 => word as i8 as u64,
        UnaryOp::Ext16 => word as i16 as u64,
        UnaryOp::Abs => word & !sign,
        UnaryOp::Sqrt => return rounded(value.ty(), libm::sqrt(real(value).unwrap_or_default())),
    };
    Value::from_bits(value.ty(), result)
}

pub fn compare(condition: Condition, left: Value, right: Value) -> bool {
    use Condition::*;
    let order = match (real(left).zip(real(right)), condition) {
        (Some((a, b)), _) => a.partial_cmp(&b),
        (None, LtU | LeU | GtU | GeU) => Some(unsigned(left).cmp(&unsigned(right))),
        (None, _) => Some(signed(left).cmp(&signed(right))),
    };
    match condition {
        Eq => order == Some(Ordering::Equal),
        Ne => order != Some(Ordering::Equal),
        Lt | LtU => order.is_some_and(Ordering::is_lt),
        Le | LeU => order.is_some_and(Ordering::is_le),
        Gt | GtU => order.is_some_and(Ordering::is_gt),
        Ge | GeU => order.is_some_and(Ordering::is_ge),
    }
}

pub fn convert(conversion: Conversion, value: Value, to: Type) -> Value {
    let integer = if conversion == Conversion::Unsigned { unsigned(value) } else { signed(value) };
    match (conversion, real(value), to) {
        (Conversion::Bits, ..) => Value::from_bits(to, value.to_bits()),
        (_, None, Type::I32 | Type::I64) => Value::from_bits(to, integer as u64),
        (_, None, Type::F32) => Value::F32(integer as f32),
        (_, None, Type::F64) => Value::F64(integer as f64),
        (_, Some(real), Type::F32 | Type::F64) => rounded(to, real),
        (Conversion::Signed, Some(real), Type::I32) => Value::I32(real as i32),
        (Conversion::Signed, Some(real), Type::I64) => Value::I64(real as i64),
        (Conversion::Unsigned, Some(real), Type::I32) => Value::I32(real as u32 as i32),
        (Conversion::Unsigned, Some(real), Type::I64) => Value::I64(real as u64 as i64),
    }
}
