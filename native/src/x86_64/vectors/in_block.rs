//! Shuffles that keep each byte within its 16-byte block.

use svc_ir::vector::{ANY, Lane, VectorOp, rescaled};
use svc_ir::{Operand, Ty};
use svc_isa::x86_64::simd::SimdOp::{self, *};

use super::shuffles::{BLOCK, Shuffle, selector};
use super::{Lowerer, immediate};

/// For lanes of each size, the instructions that interleave their low and their high halves.
const INTERLEAVES: [(u32, [SimdOp; 2]); 4] = [
    (8, [Punpcklqdq, Punpckhqdq]),
    (4, [Punpckldq, Punpckhdq]),
    (2, [Punpcklwd, Punpckhwd]),
    (1, [Punpcklbw, Punpckhbw]),
];

/// What every block does. The bytes of the second source's block are numbered from 16.
struct Pattern {
    lane: Lane,
    ty: Ty,
    sources: [Operand; 2],
    bytes: [u8; BLOCK as usize],
}

impl Pattern {
    fn of(shuffle: &Shuffle) -> Option<Pattern> {
        let mut bytes = [ANY; BLOCK as usize];
        for (at, &index) in shuffle.bytes.iter().enumerate().filter(|(_, index)| **index != ANY) {
            let own = index / shuffle.size * BLOCK + index % BLOCK;
            let shared = &mut bytes[at % usize::from(BLOCK)];
            if *shared != ANY && *shared != own {
                return None;
            }
            *shared = own;
        }
        Some(Pattern {
            lane: shuffle.lanes.lane,
            ty: shuffle.lanes.ty,
            sources: shuffle.sources,
            bytes,
        })
    }

    /// Whether each byte is the one that `expected` gives. Any byte of a zero source does for another.
    fn is(&self, expected: impl Fn(u8) -> u8) -> bool {
        self.bytes.iter().zip(0..).all(|(&index, at)| {
            let [given, wanted] =
                [index, expected(at)].map(|it| self.sources.get(usize::from(it / BLOCK)));
            let is_zero = matches!(given, Some(Operand::Zeros(_)));
            index == ANY || (given == wanted && (is_zero || index % BLOCK == expected(at) % BLOCK))
        })
    }

    /// The indices for lanes of so many bytes, if each comes from the source that `source_of` gives.
    fn lanes_from(&self, unit: u32, source_of: impl Fn(usize) -> usize) -> Option<Vec<u8>> {
        let indices = rescaled(&self.bytes, 1, unit)?;
        let suits = |(at, &index): (usize, &u8)| {
            index == ANY
                || self.sources[index as usize * unit as usize / 16] == self.sources[source_of(at)]
        };
        indices.iter().enumerate().all(suits).then_some(indices)
    }
}

impl Lowerer<'_> {
    pub(super) fn within_blocks(&mut self, shuffle: &Shuffle) -> Option<Operand> {
        let stays =
            |(&index, at): (&u8, u8)| index == ANY || index % shuffle.size / BLOCK == at / BLOCK;
        if !shuffle.bytes.iter().zip(0..).all(stays) {
            return None;
        }
        if let Some(result) = self.blend(shuffle) {
            return Some(result);
        }
        let patterns = [Pattern::of(shuffle), Pattern::of(&shuffle.swapped())];
        for rule in [Self::permute, Self::interleave, Self::slide, Self::pick_from_each] {
            if let Some(result) = patterns.iter().flatten().find_map(|pattern| rule(self, pattern))
            {
                return Some(result);
            }
        }
        let ty = shuffle.lanes.ty;
        let has_zeros = matches!(shuffle.sources[1], Operand::Zeros(_));
        if self.has(Pshufb, ty) && (shuffle.is_single() || has_zeros) {
            // An index with its top bit set, as `ANY` has, gives zero.
            let indices = self.constant(&shuffle.share_of(0));
            return self.attempt(Pshufb, &[shuffle.sources[0], indices], ty);
        }
        if let Some(result) = patterns.iter().flatten().find_map(|pattern| self.pack(pattern)) {
            return Some(result);
        }
        let can_blend = ty == Ty::V128 || self.has(Pblendvb, ty);
        (can_blend && !shuffle.is_single()).then(|| self.one_source_at_a_time(shuffle))
    }

    /// Brings the bytes of each source to their places, and then blends the two.
    pub(super) fn one_source_at_a_time(&mut self, shuffle: &Shuffle) -> Operand {
        let sources = [0, 1].map(|at| {
            self.reshuffled(shuffle.lanes, &[shuffle.sources[at]], &shuffle.share_of(at as u8))
        });
        let place_of = |(&index, at): (&u8, u8)| {
            if index == ANY { ANY } else { index / shuffle.size * shuffle.size + at }
        };
        let bytes: Vec<u8> = shuffle.bytes.iter().zip(0..).map(place_of).collect();
        let in_place = Shuffle { sources, bytes, ..*shuffle };
        self.blend(&in_place).unwrap_or_else(|| {
            let mask: Vec<u8> = in_place
                .share_of(1)
                .iter()
                .map(|&index| if index == ANY { 0 } else { 0xff })
                .collect();
            let (mask, lanes) = (self.constant(&mask), shuffle.lanes.cut(Lane::I8));
            match shuffle.sources[1] {
                Operand::Zeros(_) => self.apply(VectorOp::AndNot, lanes, &[mask, sources[0]]),
                _ => self.apply(VectorOp::Select, lanes, &[mask, sources[1], sources[0]]),
            }
        })
    }

    /// Each lane stays where it is.
    fn blend(&mut self, shuffle: &Shuffle) -> Option<Operand> {
        let ([a, b], ty) = (shuffle.sources, shuffle.lanes.ty);
        if !shuffle
            .bytes
            .iter()
            .zip(0..)
            .all(|(&index, at)| index == ANY || index % shuffle.size == at)
        {
            return None;
        }
        let choices = |unit: u32| -> Option<Vec<u8>> {
            let count = shuffle.size / unit as u8;
            Some(
                shuffle
                    .in_units(unit)?
                    .iter()
                    .map(|&index| if index == ANY { 0 } else { index / count })
                    .collect(),
            )
        };
        match (choices(4).as_deref(), choices(2)) {
            (Some(choices), _) if self.has(Blendps, ty) => {
                self.attempt(Blendps, &[a, b, selector(choices, 1)], ty)
            }
            (Some([1, 0, 0, 0]), _) => self.attempt(Movss, &[a, b], ty),
            (Some([0, 1, 1, 1]), _) => self.attempt(Movss, &[b, a], ty),
            (_, Some(choices)) if ty == Ty::V128 => {
                self.attempt(Pblendw, &[a, b, selector(&choices, 1)], ty)
            }
            _ => None,
        }
    }

    /// One source, by lanes of at least two bytes.
    fn permute(&mut self, pattern: &Pattern) -> Option<Operand> {
        let (mut value, ty) = (pattern.sources[0], pattern.ty);
        if let Some(indices) = pattern.lanes_from(4, |_| 0) {
            let order = selector(&indices, 2);
            if pattern.lane.is_float() || !self.has(Pshufd, ty) {
                return self.attempt(Shufps, &[value, value, order], ty);
            }
            return self.attempt(Pshufd, &[value, order], ty);
        }
        let words = pattern.lanes_from(2, |_| 0).filter(|_| self.has(Pshuflw, ty))?;
        if !words.iter().zip(0..).all(|(&index, at)| index == ANY || index % 8 / 4 == at / 4) {
            return None;
        }
        let mut steps = vec![(Pshuflw, &words[..4]), (Pshufhw, &words[4..])];
        steps.retain(|(_, half)| {
            half.iter().zip(0..).any(|(&index, at)| index != ANY && index % 4 != at)
        });
        if steps.len() > 1 && self.has(Pshufb, ty) {
            return None;
        }
        for (op, half) in steps {
            value = self.emit(op, &[value, selector(half, 2)], ty);
        }
        Some(value)
    }

    fn interleave(&mut self, pattern: &Pattern) -> Option<Operand> {
        for (unit, for_integers) in INTERLEAVES {
            let ops = match unit {
                _ if !pattern.lane.is_float() && self.has(for_integers[0], pattern.ty) => {
                    for_integers
                }
                8 => [Unpcklpd, Unpckhpd],
                4 => [Unpcklps, Unpckhps],
                _ => continue,
            };
            let unit = unit as u8;
            for (op, start) in ops.into_iter().zip([0, BLOCK / 2]) {
                if pattern.is(|at| at / unit % 2 * BLOCK + start + at / unit / 2 * unit + at % unit)
                {
                    return self.attempt(op, &pattern.sources, pattern.ty);
                }
            }
        }
        None
    }

    /// Sixteen bytes in a row, from the two sources one after the other.
    fn slide(&mut self, pattern: &Pattern) -> Option<Operand> {
        let distance = (1..BLOCK).find(|distance| pattern.is(|at| at + distance))?;
        match pattern.sources {
            [Operand::Zeros(_), high] => {
                self.attempt(Pslldq, &[high, immediate(BLOCK - distance)], pattern.ty)
            }
            [low, high] => {
                let rest = &pattern.bytes[usize::from(BLOCK - distance)..];
                if matches!(high, Operand::Zeros(_)) || rest.iter().all(|&index| index == ANY) {
                    return self.attempt(Psrldq, &[low, immediate(distance)], pattern.ty);
                }
                self.attempt(Palignr, &[high, low, immediate(distance)], pattern.ty)
            }
        }
    }

    /// Two lanes of four bytes from the first source, and then two from the second.
    fn pick_from_each(&mut self, pattern: &Pattern) -> Option<Operand> {
        let (indices, [a, b]) = (pattern.lanes_from(4, |at| at / 2)?, pattern.sources);
        self.attempt(Shufps, &[a, b, selector(&indices, 2)], pattern.ty)
    }

    /// Every other byte or word of both sources. The packing saturates, so each is first made to fit.
    fn pack(&mut self, pattern: &Pattern) -> Option<Operand> {
        for (unit, op, extension) in [(1, Packuswb, VectorOp::UShr), (2, Packssdw, VectorOp::Shr)] {
            let takes = |half: &u8| pattern.is(|at| (at / unit * 2 + half) * unit + at % unit);
            let Some(half) = (0..2).find(takes).filter(|_| self.has(op, pattern.ty)) else {
                continue;
            };
            let pairs = svc_ir::vector::Lanes::new(Lane::int(2 * u32::from(unit)), pattern.ty);
            let mut fitted = |mut source: Operand| {
                if (unit, half) == (1, 0) {
                    let low_bytes = self.repeating(pairs, 0xff);
                    return self.apply(VectorOp::And, pairs, &[source, low_bytes]);
                }
                if half == 0 {
                    source = self.apply(VectorOp::Shl, pairs, &[source, immediate(8 * unit)]);
                }
                self.apply(extension, pairs, &[source, immediate(8 * unit)])
            };
            let [a, b] = pattern.sources;
            let first = fitted(a);
            let second = if a == b { first } else { fitted(b) };
            return self.attempt(op, &[first, second], pattern.ty);
        }
        None
    }
}
