//! Evaluates operators on constants, exactly as every target does.
//!
//! Each function gives `None` if an operand is not a number, or if the result would trap or differ
//! between targets.

use crate::{BinOp, Cond, Operand, Test, Ty, UnOp};

/// Applies `op` to `value`, for a result of type `ty`.
pub fn unary(op: UnOp, value: Operand, ty: Ty) -> Option<Operand> {
    let bits = value.as_bits()?;
    let sign = 1 << (ty.bits() - 1);
    let result = match op {
        UnOp::Neg if ty.is_float() => bits ^ sign,
        UnOp::Neg => bits.wrapping_neg(),
        UnOp::Not => !bits,
        UnOp::Abs => bits & !sign,
        // The root of an `f32`, taken in `f64` and rounded again, is still correctly rounded.
        UnOp::Sqrt => return float(ty, value.as_float()?.sqrt()),
        UnOp::Clz => (ty.bits() - 1 - bits.checked_ilog2()?).into(),
        UnOp::Ctz => std::num::NonZero::new(bits)?.trailing_zeros().into(),
        UnOp::Popcount => bits.count_ones().into(),
        UnOp::ByteSwap => bits.swap_bytes() >> (64 - ty.bits()),
        UnOp::Sext8 => bits as i8 as u64,
        UnOp::Sext16 => bits as i16 as u64,
        UnOp::Sext => bits as i32 as u64,
        UnOp::Zext | UnOp::Trunc | UnOp::Bitcast | UnOp::Expose | UnOp::Restrict => bits,
        UnOp::IntToFloat if ty == Ty::F32 => (value.as_int()? as f32).to_bits().into(),
        UnOp::IntToFloat => (value.as_int()? as f64).to_bits(),
        UnOp::UintToFloat if ty == Ty::F32 => (bits as f32).to_bits().into(),
        UnOp::UintToFloat => (bits as f64).to_bits(),
        UnOp::FloatToInt | UnOp::FloatToUint => {
            let (whole, half) = (value.as_float()?.trunc(), sign as f64);
            let range = if op == UnOp::FloatToInt { -half..half } else { 0.0..2.0 * half };
            if !range.contains(&whole) {
                return None;
            }
            whole as i128 as u64
        }
        UnOp::FloatToFloat => return float(ty, value.as_float()?),
    };
    Some(Operand::from_bits(ty, result as i64))
}

pub fn binary(left: Operand, op: BinOp, right: Operand) -> Option<Operand> {
    match left {
        Operand::I32(_) => integer(Ty::I32, left, op, right),
        Operand::I64(_) => integer(Ty::I64, left, op, right),
        // An `f64` has over twice the digits of an `f32`, so rounding twice does no harm here.
        Operand::F32(_) => floating(Ty::F32, left.as_float()?, op, right.as_float()?),
        Operand::F64(_) => floating(Ty::F64, left.as_float()?, op, right.as_float()?),
        _ => None,
    }
}

pub fn test(test: Test) -> Option<bool> {
    let Test { cond, left, right } = test;
    let ordering = if let Some(left) = left.as_float() {
        left.partial_cmp(&right.as_float()?)
    } else if cond.is_unsigned() {
        Some(left.as_uint()?.cmp(&right.as_uint()?))
    } else {
        Some(left.as_int()?.cmp(&right.as_int()?))
    };
    Some(ordering.map_or(cond == Cond::Ne, |ordering| match cond {
        Cond::Eq => ordering.is_eq(),
        Cond::Ne => ordering.is_ne(),
        Cond::Lt | Cond::ULt => ordering.is_lt(),
        Cond::Le | Cond::ULe => ordering.is_le(),
        Cond::Gt | Cond::UGt => ordering.is_gt(),
        Cond::Ge | Cond::UGe => ordering.is_ge(),
    }))
}

fn integer(ty: Ty, left: Operand, op: BinOp, right: Operand) -> Option<Operand> {
    let (a, b) = (left.as_int()?, right.as_int()?);
    let (ua, ub) = (left.as_uint()?, right.as_uint()?);
    let count = b as u32 % ty.bits();
    let result = match op {
        BinOp::Div | BinOp::Rem if b == -1 && a == i64::MIN >> (64 - ty.bits()) => return None,
        BinOp::Add => a.wrapping_add(b),
        BinOp::Sub => a.wrapping_sub(b),
        BinOp::Mul => a.wrapping_mul(b),
        BinOp::Div => a.checked_div(b)?,
        BinOp::Rem => a.checked_rem(b)?,
        BinOp::UDiv => ua.checked_div(ub)? as i64,
        BinOp::URem => ua.checked_rem(ub)? as i64,
        BinOp::And => a & b,
        BinOp::Or => a | b,
        BinOp::Xor => a ^ b,
        BinOp::Shl => a << count,
        BinOp::Shr => a >> count,
        BinOp::UShr => (ua >> count) as i64,
        BinOp::Rotl if ty == Ty::I32 => (ua as u32).rotate_left(count).into(),
        BinOp::Rotl => a.rotate_left(count),
        BinOp::MulHigh => ((i128::from(a) * i128::from(b)) >> 64) as i64,
        BinOp::UMulHigh => ((u128::from(ua) * u128::from(ub)) >> 64) as i64,
    };
    Some(Operand::from_bits(ty, result))
}

fn floating(ty: Ty, a: f64, op: BinOp, b: f64) -> Option<Operand> {
    let result = match op {
        BinOp::Add => a + b,
        BinOp::Sub => a - b,
        BinOp::Mul => a * b,
        BinOp::Div => a / b,
        _ => return None,
    };
    float(ty, result)
}

/// The bits of a computed NaN depend on the machine, so the target is left to compute it.
fn float(ty: Ty, value: f64) -> Option<Operand> {
    if value.is_nan() {
        return None;
    }
    Some(if ty == Ty::F32 { Operand::f32(value as f32) } else { Operand::f64(value) })
}
