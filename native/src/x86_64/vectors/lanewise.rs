//! The operations on each lane alone.

use svc_ir::vector::{Lane, Lanes, Vector, VectorOp};
use svc_ir::{BinOp, Feature, Operand, Ty};
use svc_isa::x86_64::simd::SimdOp::{self, *};

use super::{Lowerer, immediate};

const NO: Option<SimdOp> = None;

/// The instruction for `i8`, `i16`, `i32`, `i64`, `f32` and `f64`.
fn instructions_for(op: VectorOp) -> [Option<SimdOp>; 6] {
    match op {
        VectorOp::Add => [Paddb, Paddw, Paddd, Paddq, Addps, Addpd].map(Some),
        VectorOp::Sub => [Psubb, Psubw, Psubd, Psubq, Subps, Subpd].map(Some),
        VectorOp::Mul => [NO, Some(Pmullw), Some(Pmulld), NO, Some(Mulps), Some(Mulpd)],
        VectorOp::Div => [NO, NO, NO, NO, Some(Divps), Some(Divpd)],
        VectorOp::Sqrt => [NO, NO, NO, NO, Some(Sqrtps), Some(Sqrtpd)],
        VectorOp::Min => [Some(Pminsb), Some(Pminsw), Some(Pminsd), NO, Some(Minps), Some(Minpd)],
        VectorOp::Max => [Some(Pmaxsb), Some(Pmaxsw), Some(Pmaxsd), NO, Some(Maxps), Some(Maxpd)],
        VectorOp::UMin => [Some(Pminub), Some(Pminuw), Some(Pminud), NO, NO, NO],
        VectorOp::UMax => [Some(Pmaxub), Some(Pmaxuw), Some(Pmaxud), NO, NO, NO],
        VectorOp::Abs => [Some(Pabsb), Some(Pabsw), Some(Pabsd), NO, NO, NO],
        VectorOp::Eq => [Some(Pcmpeqb), Some(Pcmpeqw), Some(Pcmpeqd), Some(Pcmpeqq), NO, NO],
        VectorOp::MulHigh => [NO, Some(Pmulhw), NO, NO, NO, NO],
        VectorOp::UMulHigh => [NO, Some(Pmulhuw), NO, NO, NO, NO],
        _ => [NO; 6],
    }
}

/// The shifts of such lanes by a constant, by one count, and by a count for each.
fn shifts_for(op: VectorOp, lane: Lane) -> [Option<SimdOp>; 3] {
    match (op, lane) {
        (VectorOp::Shl, Lane::I16) => [Some(PsllwBy), Some(Psllw), NO],
        (VectorOp::Shl, Lane::I32) => [PslldBy, Pslld, Vpsllvd].map(Some),
        (VectorOp::Shl, Lane::I64) => [PsllqBy, Psllq, Vpsllvq].map(Some),
        (VectorOp::UShr, Lane::I16) => [Some(PsrlwBy), Some(Psrlw), NO],
        (VectorOp::UShr, Lane::I32) => [PsrldBy, Psrld, Vpsrlvd].map(Some),
        (VectorOp::UShr, Lane::I64) => [PsrlqBy, Psrlq, Vpsrlvq].map(Some),
        (VectorOp::Shr, Lane::I16) => [Some(PsrawBy), Some(Psraw), NO],
        (VectorOp::Shr, Lane::I32) => [PsradBy, Psrad, Vpsravd].map(Some),
        (VectorOp::Shr, Lane::I64) => [Some(VpsraqBy), NO, NO],
        (VectorOp::Rotl, Lane::I32) => [Some(Vprold), NO, NO],
        (VectorOp::Rotl, Lane::I64) => [Some(Vprolq), NO, NO],
        _ => [NO; 3],
    }
}

impl Lowerer<'_> {
    pub(super) fn lanewise(&mut self, vector: &Vector) -> Option<Operand> {
        let Vector { op, lanes, ref args, .. } = *vector;
        if let Some(result) = self.in_one_instruction(op, lanes, args) {
            return Some(result);
        }
        let has_the_rest = match lanes.ty {
            Ty::V128 => true,
            Ty::V256 => lanes.lane.is_float() || self.features.has(Feature::Avx2),
            _ => false,
        };
        match args[..] {
            _ if !has_the_rest => None,
            [value] => Some(self.magnitude(lanes, value)),
            [value, count] if op.is_shift() => self.shift(op, lanes, value, count),
            [left, right] => self.binary(op, lanes, left, right),
            _ => {
                let bits = lanes.cut(Lane::I64);
                let then = self.apply(VectorOp::And, bits, &args[..2]);
                let otherwise = self.apply(VectorOp::AndNot, bits, &[args[0], args[2]]);
                Some(self.apply(VectorOp::Or, bits, &[then, otherwise]))
            }
        }
    }

    fn in_one_instruction(
        &mut self,
        op: VectorOp,
        lanes: Lanes,
        args: &[Operand],
    ) -> Option<Operand> {
        let (lane, ty) = (lanes.lane, lanes.ty);
        let for_floats = |single, double| if lane == Lane::F32 { single } else { double };
        let bitwise = match op {
            VectorOp::And => [Pand, Andps, Vpandd],
            VectorOp::Or => [Por, Orps, Vpord],
            VectorOp::Xor => [Pxor, Xorps, Vpxord],
            VectorOp::AndNot => [Pandn, Andnps, Vpandnd],
            VectorOp::Select => {
                let blend = if lane.is_float() { for_floats(Blendvps, Blendvpd) } else { Pblendvb };
                return self.attempt(blend, &[args[2], args[1], args[0]], ty);
            }
            VectorOp::Eq | VectorOp::Ne | VectorOp::Lt | VectorOp::Le if lane.is_float() => {
                let predicate =
                    [(VectorOp::Eq, 0), (VectorOp::Lt, 1), (VectorOp::Le, 2), (VectorOp::Ne, 4)];
                let (_, predicate) = predicate.into_iter().find(|row| row.0 == op)?;
                return self.attempt(
                    for_floats(Cmpps, Cmppd),
                    &[args[0], args[1], immediate(predicate)],
                    ty,
                );
            }
            VectorOp::Lt => {
                let greater = [Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtq][lane as usize];
                return self.attempt(greater, &[args[1], args[0]], ty);
            }
            _ if op.is_shift() => {
                return self.shift_in_one_instruction(op, lanes, args[0], args[1]);
            }
            _ => return self.attempt(instructions_for(op)[lane as usize]?, args, ty),
        };
        bitwise.into_iter().find_map(|op| self.attempt(op, args, ty))
    }

    fn shift_in_one_instruction(
        &mut self,
        op: VectorOp,
        lanes: Lanes,
        value: Operand,
        count: Operand,
    ) -> Option<Operand> {
        let [by_constant, by_one, by_each] = shifts_for(op, lanes.lane);
        match count.as_int() {
            Some(count) => self.attempt(by_constant?, &[value, immediate(count & 0xff)], lanes.ty),
            None if self.ty(count).is_vector() => self.attempt(by_each?, &[value, count], lanes.ty),
            None => {
                let count = self.emit(MovdIn, &[count], Ty::V128);
                self.attempt(by_one?, &[value, count], lanes.ty)
            }
        }
    }

    fn sign_bits(&mut self, lanes: Lanes) -> Operand {
        self.repeating(lanes, 1 << (lanes.lane.bits() - 1))
    }

    fn inverted(&mut self, lanes: Lanes, mask: Operand) -> Operand {
        let ones = self.repeating(lanes, -1);
        self.apply(VectorOp::Xor, lanes, &[mask, ones])
    }

    /// All ones in each lane that is negative.
    pub(super) fn signs(&mut self, lanes: Lanes, value: Operand) -> Operand {
        if lanes.lane != Lane::I64 {
            return self.apply(VectorOp::Lt, lanes, &[value, Operand::zero(lanes.ty)]);
        }
        let words = lanes.cut(Lane::I32);
        let signs = self.signs(words, value);
        let upper: Vec<u8> = (0..words.count() as u8).map(|at| at | 1).collect();
        self.shuffled(words, &[signs], &upper)
    }

    /// `(value ^ flipped) - flipped`
    fn flip_and_subtract(&mut self, lanes: Lanes, value: Operand, flipped: Operand) -> Operand {
        let changed = self.apply(VectorOp::Xor, lanes, &[value, flipped]);
        self.apply(VectorOp::Sub, lanes, &[changed, flipped])
    }

    fn magnitude(&mut self, lanes: Lanes, value: Operand) -> Operand {
        if lanes.lane.is_float() {
            let bits = lanes.cut(lanes.lane.as_int());
            let rest = self.repeating(bits, i64::MAX >> (64 - bits.lane.bits()));
            return self.apply(VectorOp::And, bits, &[value, rest]);
        }
        let signs = self.signs(lanes, value);
        self.flip_and_subtract(lanes, value, signs)
    }

    fn shift(
        &mut self,
        op: VectorOp,
        lanes: Lanes,
        value: Operand,
        count: Operand,
    ) -> Option<Operand> {
        let is_uniform = !self.ty(count).is_vector();
        match (op, lanes.lane) {
            (VectorOp::Rotl, _) => Some(self.rotate(lanes, value, count)),
            (VectorOp::Shr, Lane::I8 | Lane::I64) if is_uniform || self.has(Vpsrlvq, lanes.ty) => {
                let sign = match count.as_int() {
                    Some(count) => {
                        self.repeating(lanes, 1 << (!count & i64::from(lanes.lane.bits() - 1)))
                    }
                    None => {
                        let sign = self.sign_bits(lanes);
                        self.apply(VectorOp::UShr, lanes, &[sign, count])
                    }
                };
                let moved = self.apply(VectorOp::UShr, lanes, &[value, count]);
                Some(self.flip_and_subtract(lanes, moved, sign))
            }
            // Whole words are shifted, and then the bits that came from a neighbour are cleared.
            (_, Lane::I8) if is_uniform => {
                let scalar = if op == VectorOp::Shl { BinOp::Shl } else { BinOp::UShr };
                let kept = svc_ir::eval::binary(immediate(0xff), scalar, count)
                    .unwrap_or_else(|| self.builder.binary(immediate(0xff), scalar, count));
                let moved = self.apply(op, lanes.cut(Lane::I16), &[value, count]);
                let kept = self.apply(VectorOp::Splat, lanes, &[kept]);
                Some(self.apply(VectorOp::And, lanes, &[moved, kept]))
            }
            _ => None,
        }
    }

    fn rotate(&mut self, lanes: Lanes, value: Operand, count: Operand) -> Operand {
        let (bits, size) = (i64::from(lanes.lane.bits()), lanes.lane.bytes() as u8);
        let unit = if self.has(Pshufb, lanes.ty) { 8 } else { 16 };
        let rest = match count.as_int() {
            Some(count) if count % unit == 0 => {
                let moved = (count.rem_euclid(bits) / 8) as u8;
                let source_of = |at: u8| at / size * size + (at + size - moved) % size;
                let indices: Vec<u8> = (0..lanes.ty.bytes() as u8).map(source_of).collect();
                return self.shuffled(lanes.cut(Lane::I8), &[value], &indices);
            }
            Some(count) => immediate(-count & (bits - 1)),
            None if self.ty(count).is_vector() => {
                let negated = self.apply(VectorOp::Sub, lanes, &[Operand::zero(lanes.ty), count]);
                let mask = self.repeating(lanes, bits - 1);
                self.apply(VectorOp::And, lanes, &[negated, mask])
            }
            None => {
                let negated = self.builder.binary(immediate(0), BinOp::Sub, count);
                self.builder.with_constant(negated, BinOp::And, bits - 1)
            }
        };
        let low = self.apply(VectorOp::UShr, lanes, &[value, rest]);
        let high = self.apply(VectorOp::Shl, lanes, &[value, count]);
        self.apply(VectorOp::Or, lanes, &[high, low])
    }

    fn binary(
        &mut self,
        op: VectorOp,
        lanes: Lanes,
        left: Operand,
        right: Operand,
    ) -> Option<Operand> {
        use VectorOp::*;
        let has_least =
            instructions_for(UMin)[lanes.lane as usize].is_some_and(|op| self.has(op, lanes.ty));
        Some(match op {
            Min | Max | UMin | UMax => {
                let less = if matches!(op, Min | Max) { Lt } else { ULt };
                let compared = if matches!(op, Min | UMin) { [left, right] } else { [right, left] };
                let mask = self.apply(less, lanes, &compared);
                self.apply(Select, lanes, &[mask, left, right])
            }
            ULe if has_least => {
                let least = self.apply(UMin, lanes, &[left, right]);
                self.apply(Eq, lanes, &[least, left])
            }
            Ne | Le | ULe => {
                let opposite = match op {
                    Ne => Eq,
                    Le => Lt,
                    _ => ULt,
                };
                let mask = self.apply(opposite, lanes, &[right, left]);
                self.inverted(lanes, mask)
            }
            ULt => {
                let flipped = [left, right].map(|value| {
                    let sign = self.sign_bits(lanes);
                    self.apply(Xor, lanes, &[value, sign])
                });
                self.apply(Lt, lanes, &flipped)
            }
            Eq => {
                let words = lanes.cut(Lane::I32);
                let halves = self.apply(Eq, words, &[left, right]);
                let others = self.shuffled(words, &[halves], &[1, 0, 3, 2]);
                self.apply(And, lanes, &[halves, others])
            }
            Mul => self.multiply(lanes, left, right),
            MulHigh | UMulHigh if lanes.lane == Lane::I32 => {
                self.multiply_high(op, lanes, left, right)
            }
            _ => return None,
        })
    }

    /// The upper half of each of these lanes, in the place of the lower.
    fn upper_halves(&mut self, lanes: Lanes, value: Operand) -> Operand {
        self.apply(VectorOp::UShr, lanes, &[value, immediate(lanes.lane.bits() / 2)])
    }

    /// The 64-bit products of the even 32-bit lanes, and those of the odd ones.
    fn wide_products(
        &mut self,
        op: SimdOp,
        lanes: Lanes,
        left: Operand,
        right: Operand,
    ) -> [Operand; 2] {
        let odd = [left, right].map(|value| self.upper_halves(lanes.cut(Lane::I64), value));
        [[left, right], odd].map(|factors| self.emit(op, &factors, lanes.ty))
    }

    /// Takes the lower or the upper half of each of those products.
    fn halves_of_products(&mut self, lanes: Lanes, products: [Operand; 2], half: u8) -> Operand {
        let count = lanes.count() as u8;
        let picks: Vec<u8> =
            (0..count).map(|at| at / 4 * 4 + at % 2 * 2 + half + at % 4 / 2 * count).collect();
        let grouped = self.shuffled(lanes, &products, &picks);
        let order: Vec<u8> =
            (0..count).map(|at| at / 4 * 4 + [0, 2, 1, 3][usize::from(at % 4)]).collect();
        self.shuffled(lanes, &[grouped], &order)
    }

    fn multiply(&mut self, lanes: Lanes, left: Operand, right: Operand) -> Operand {
        use VectorOp::{Add, And, Mul, Or, Shl};
        if lanes.lane == Lane::I32 {
            let products = self.wide_products(Pmuludq, lanes, left, right);
            return self.halves_of_products(lanes, products, 0);
        }
        let whole = lanes.cut(lanes.lane.max(Lane::I16));
        let [left_upper, right_upper] = [left, right].map(|value| self.upper_halves(whole, value));
        let half = immediate(whole.lane.bits() / 2);
        if lanes.lane == Lane::I8 {
            let even = self.apply(Mul, whole, &[left, right]);
            let odd = self.apply(Mul, whole, &[left_upper, right_upper]);
            let low_bytes = self.repeating(whole, 0xff);
            let even = self.apply(And, whole, &[even, low_bytes]);
            let odd = self.apply(Shl, whole, &[odd, half]);
            return self.apply(Or, whole, &[even, odd]);
        }
        let [low, one, other] = [[left, right], [left_upper, right], [left, right_upper]]
            .map(|it| self.emit(Pmuludq, &it, lanes.ty));
        let crossed = self.apply(Add, lanes, &[one, other]);
        let high = self.apply(Shl, lanes, &[crossed, half]);
        self.apply(Add, lanes, &[low, high])
    }

    fn multiply_high(
        &mut self,
        op: VectorOp,
        lanes: Lanes,
        left: Operand,
        right: Operand,
    ) -> Operand {
        let is_direct = op == VectorOp::MulHigh && self.has(Pmuldq, lanes.ty);
        let products =
            self.wide_products(if is_direct { Pmuldq } else { Pmuludq }, lanes, left, right);
        let mut high = self.halves_of_products(lanes, products, 1);
        if op == VectorOp::MulHigh && !is_direct {
            // Read as unsigned, a negative factor was too large by 2³².
            for (factor, other) in [(left, right), (right, left)] {
                let signs = self.signs(lanes, factor);
                let excess = self.apply(VectorOp::And, lanes, &[signs, other]);
                high = self.apply(VectorOp::Sub, lanes, &[high, excess]);
            }
        }
        high
    }
}
