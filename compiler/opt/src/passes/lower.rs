//! The last rewrites, which make quads cheaper but harder to reason about: multiplications by
//! powers of two become shifts, divisions by constants multiplications, an extension joins the load
//! that feeds it, and a loop tests its counter's next value, so that the old one need not be kept.
//!
//! The VM keeps its divisions, since there each quad costs about the same. Costs O(quads).

use rustc_hash::FxHashSet;
use svc_ir::{
    BinOp, BlockData, Builder, Exit, Func, Mode, Op, Operand, Temp, Test, Ty, UnOp, Width, eval,
};

use crate::analysis::definitions::Definitions;
use crate::context::Context;
use crate::edit::rewrite_quads;

pub fn run(func: &mut Func, context: &Context) {
    extend_loads(func);
    if !context.arch.is_native() {
        share_divisions(func);
    }
    for block in func.blocks.values_mut() {
        test_next_value(block);
    }
    let is_small = func.attributes.small;
    let scales_indices =
        context.arch.is_native() && context.arch.description().has_scaled_index && !is_small;
    rewrite_quads(func, |builder, mut quad| {
        if let Op::Binary { op, left, right, .. } = quad.op
            && let (Some(constant), Some(unsigned)) = (right.as_int(), right.as_uint())
        {
            if op == BinOp::Mul && unsigned.is_power_of_two() {
                quad.op = Op::binary(left, BinOp::Shl, Operand::I32(unsigned.ilog2() as i32));
            } else if op == BinOp::Mul && scales_indices && is_record_size(right) {
                let shift = unsigned.trailing_zeros();
                let odd = builder.with_constant(left, BinOp::Mul, constant >> shift);
                quad.op = Op::binary(odd, BinOp::Shl, Operand::I32(shift as i32));
            } else if op.is_division()
                && context.arch.is_native()
                && !(-1..=1).contains(&constant)
                && (unsigned.is_power_of_two() || !is_small)
            {
                quad.op = divide(builder, op, left, right).unwrap_or(quad.op);
            }
        }
        builder.quads.push(quad);
    });
}

/// Whether a factor is 3, 5 or 9, which takes one addition, times a scale that an address can apply.
fn is_record_size(factor: Operand) -> bool {
    let Operand::I64(factor @ 1..) = factor else { return false };
    let shift = factor.trailing_zeros();
    matches!((factor >> shift, shift), (3 | 5 | 9, 1..=3))
}

/// Where a function wants both the quotient and the remainder by a constant, the remainder is what
/// the quotient leaves. The quotient is computed for the first of the two, and `cse` then drops the
/// repeat.
fn share_divisions(func: &mut Func) {
    let mut quotients = FxHashSet::default();
    for quad in func.quads() {
        if let Op::Binary { op: op @ (BinOp::Div | BinOp::UDiv), left, right, .. } = quad.op
            && func.ty(left).is_int()
            && right.as_int().is_some_and(|divisor| divisor > 1)
        {
            quotients.insert((left, op, right));
        }
    }
    if quotients.is_empty() {
        return;
    }
    rewrite_quads(func, |builder, mut quad| {
        if let Op::Binary { op: op @ (BinOp::Rem | BinOp::URem), left, right, .. } = quad.op
            && let division = if op == BinOp::Rem { BinOp::Div } else { BinOp::UDiv }
            && quotients.contains(&(left, division, right))
        {
            let quotient = builder.binary(left, division, right);
            quad.op = Op::binary(left, BinOp::Sub, builder.binary(quotient, BinOp::Mul, right));
        }
        builder.quads.push(quad);
    });
}

/// Turns the test of `while (n--)` into one of `n - 1` against -1.
fn test_next_value(block: &mut BlockData) -> Option<()> {
    let Exit::Branch { test, edges, .. } = &mut block.exit else { return None };
    let is_passed_on = |next: Temp| edges.iter().any(|edge| edge.args.contains(&next.into()));
    *test = block.quads.iter().rev().find_map(|quad| {
        let Op::Binary { op: BinOp::Add, left, right: step, no_wrap } = quad.op else {
            return None;
        };
        let next = quad.dest.filter(|&next| left == test.left && is_passed_on(next))?;
        let exact = test.right.as_int()?.checked_add(step.as_int()?);
        let bound = eval::binary(test.right, BinOp::Add, step)?;
        let keeps_order = no_wrap && !test.cond.is_unsigned() && bound.as_int() == exact;
        (test.cond.is_equality() || keeps_order).then_some(Test::new(next.into(), test.cond, bound))
    })?;
    Some(())
}

fn extend_loads(func: &mut Func) {
    let (definitions, uses) = (Definitions::new(func), func.use_counts());
    // Where the load is of each result that has taken one over.
    let mut moved = func.temps.table(None);
    for block in func.blocks.indices() {
        for at in 0..func.blocks[block].quads.len() {
            let quad = &func.blocks[block].quads[at];
            let (
                Op::Unary(_, Operand::Temp(loaded))
                | Op::Binary { left: Operand::Temp(loaded), .. },
                Some(dest),
            ) = (&quad.op, quad.dest)
            else {
                continue;
            };
            let loaded = *loaded;
            let Some((home, position)) =
                moved[loaded].or(definitions.site(loaded.into())).filter(|_| uses[loaded] == 1)
            else {
                continue;
            };
            let Op::Load(mut access) = func.blocks[home].quads[position].op else { continue };
            let Some(width) =
                extended_width(access.width, &quad.op).filter(|_| access.mode == Mode::Plain)
            else {
                continue;
            };
            access.width = width;
            let load = &mut func.blocks[home].quads[position];
            (load.dest, load.op) = (Some(dest), Op::Load(access));
            moved[dest] = Some((home, position));
            // Positions must stay as they are, so the extension becomes a copy that nothing uses.
            let extension = &mut func.blocks[block].quads[at];
            (extension.dest, extension.op) =
                (Some(loaded), Op::Copy(Operand::zero(func.temps[loaded])));
        }
    }
}

/// The load that gives what `op` makes of a load of `width`.
fn extended_width(width: Width, op: &Op) -> Option<Width> {
    let bytes = match *op {
        _ if width.is_float() => return None,
        Op::Unary(UnOp::Sext, _) => {
            return Some(if width == Width::U32 { Width::I32 } else { width });
        }
        Op::Unary(UnOp::Zext, _) => {
            return (width.bytes() == 4 || !width.is_signed())
                .then(|| Width::int(width.bytes(), false));
        }
        Op::Unary(UnOp::Sext8, _) => 1,
        Op::Unary(UnOp::Sext16, _) => 2,
        Op::Binary { op: BinOp::And, right, .. } => match right.as_uint()? {
            0xff => 1,
            0xffff => 2,
            _ => return None,
        },
        _ => return None,
    };
    (bytes == width.bytes()).then(|| Width::int(bytes, matches!(op, Op::Unary(..))))
}

/// Division by multiplication, after Granlund and Montgomery. The divisor is not -1, 0 or 1.
fn divide(builder: &mut Builder, op: BinOp, value: Operand, divisor: Operand) -> Option<Op> {
    let quotient = match op {
        BinOp::UDiv | BinOp::URem => unsigned_quotient(builder, value, divisor.as_uint()?)?,
        _ => {
            let divisor = divisor.as_int()?;
            let quotient = signed_quotient(builder, value, divisor.unsigned_abs());
            if divisor < 0 {
                builder.unary(UnOp::Neg, quotient, builder.ty(value))
            } else {
                quotient
            }
        }
    };
    if matches!(op, BinOp::Div | BinOp::UDiv) {
        return Some(Op::Copy(quotient));
    }
    let multiple = match divisor.as_uint().filter(|divisor| divisor.is_power_of_two()) {
        Some(power) => builder.with_constant(quotient, BinOp::Shl, power.ilog2().into()),
        None => builder.binary(quotient, BinOp::Mul, divisor),
    };
    Some(Op::binary(value, BinOp::Sub, multiple))
}

/// The least `shift`, and the multiplier with it, for which `n * multiplier >> (width + shift)` is
/// `n / divisor` whenever `n < 2^precision`. The multiplier may need one bit more than `precision`.
fn reciprocal(divisor: u64, width: u32, precision: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let mut candidates =
        (0..width).map(|shift| ((1u128 << (width + shift)).div_ceil(divisor), shift));
    let is_exact = |&(multiplier, shift): &(u128, u32)| {
        multiplier * divisor - (1 << (width + shift)) <= 1 << (width + shift - precision)
    };
    candidates.find(is_exact).expect("a shift of the divisor's length is always exact")
}

fn unsigned_quotient(builder: &mut Builder, value: Operand, divisor: u64) -> Option<Operand> {
    let width = builder.ty(value).bits();
    if divisor >> (width - 1) != 0 {
        return None;
    }
    let (multiplier, shift) = reciprocal(divisor, width, width);
    let fits = multiplier >> width == 0;
    if width == 32 {
        let wide = builder.unary(UnOp::Zext, value, Ty::I64);
        let quotient = if fits {
            let product = builder.with_constant(wide, BinOp::Mul, multiplier as i64);
            builder.with_constant(product, BinOp::UShr, (32 + shift).into())
        } else {
            builder.with_constant(wide, BinOp::UMulHigh, (multiplier << (32 - shift)) as i64)
        };
        return Some(builder.unary(UnOp::Trunc, quotient, Ty::I32));
    }
    if !fits && divisor.is_multiple_of(2) {
        // With fewer bits in the dividend, the multiplier fits.
        let zeros = divisor.trailing_zeros();
        let (multiplier, shift) = reciprocal(divisor >> zeros, width, width - zeros);
        let shifted = builder.with_constant(value, BinOp::UShr, zeros.into());
        let high = builder.with_constant(shifted, BinOp::UMulHigh, multiplier as i64);
        return Some(builder.with_constant(high, BinOp::UShr, shift.into()));
    }
    let high = builder.with_constant(value, BinOp::UMulHigh, multiplier as i64);
    if fits {
        return Some(builder.with_constant(high, BinOp::UShr, shift.into()));
    }
    // The multiplier's 65th bit adds `value` to the high half, which is halved first so that the
    // sum fits.
    let difference = builder.binary(value, BinOp::Sub, high);
    let half = builder.with_constant(difference, BinOp::UShr, 1);
    let sum = builder.binary(half, BinOp::Add, high);
    Some(builder.with_constant(sum, BinOp::UShr, (shift - 1).into()))
}

fn signed_quotient(builder: &mut Builder, value: Operand, divisor: u64) -> Operand {
    let width = builder.ty(value).bits();
    let sign = builder.with_constant(value, BinOp::Shr, (width - 1).into());
    if divisor.is_power_of_two() {
        // A bias of one bit is the value's own top bit.
        let source = if divisor == 2 { value } else { sign };
        let bias = builder.with_constant(source, BinOp::UShr, (width - divisor.ilog2()).into());
        let biased = builder.binary(value, BinOp::Add, bias);
        return builder.with_constant(biased, BinOp::Shr, divisor.ilog2().into());
    }
    let (multiplier, shift) = reciprocal(divisor, width, width - 1);
    let floor = if width == 32 {
        let wide = builder.unary(UnOp::Sext, value, Ty::I64);
        let product = builder.with_constant(wide, BinOp::Mul, multiplier as i64);
        let shifted = builder.with_constant(product, BinOp::Shr, (32 + shift).into());
        builder.unary(UnOp::Trunc, shifted, Ty::I32)
    } else {
        let mut high = builder.with_constant(value, BinOp::MulHigh, multiplier as i64);
        if (multiplier as i64) < 0 {
            high = builder.binary(high, BinOp::Add, value);
        }
        builder.with_constant(high, BinOp::Shr, shift.into())
    };
    builder.binary(floor, BinOp::Sub, sign)
}
