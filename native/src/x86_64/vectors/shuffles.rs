//! Shuffles that change a vector's size, or that move lanes from one 16-byte block to another.

use svc_ir::vector::{ANY, Lane, Lanes, Vector, gather, is_run, rescaled};
use svc_ir::{Operand, Ty};
use svc_isa::x86_64::simd::SimdOp::*;

use super::{Lowerer, half_of, immediate};

pub(super) const BLOCK: u8 = 16;

/// A shuffle whose indices count bytes.
#[derive(Clone)]
pub(super) struct Shuffle {
    pub lanes: Lanes,
    /// With one source, it is there twice.
    pub sources: [Operand; 2],
    /// The bytes of one source.
    pub size: u8,
    pub bytes: Vec<u8>,
}

impl Shuffle {
    pub fn is_single(&self) -> bool {
        self.sources[0] == self.sources[1]
    }

    pub fn swapped(&self) -> Shuffle {
        let moved =
            |&index: &u8| if index == ANY || self.is_single() { index } else { index ^ self.size };
        let bytes = self.bytes.iter().map(moved).collect();
        Shuffle { sources: [self.sources[1], self.sources[0]], bytes, ..*self }
    }

    /// The indices for lanes of so many bytes, if those move as wholes.
    pub fn in_units(&self, unit: u32) -> Option<Vec<u8>> {
        rescaled(&self.bytes, 1, unit)
    }

    /// The bytes that come from one source, counted within it.
    pub fn share_of(&self, source: u8) -> Vec<u8> {
        let own = |&index: &u8| {
            if index != ANY && index / self.size == source { index % self.size } else { ANY }
        };
        self.bytes.iter().map(own).collect()
    }
}

/// Packs indices into an immediate, the first lowest.
pub(super) fn selector(indices: &[u8], bits: u8) -> Operand {
    let mut packed = 0;
    for &index in indices.iter().rev() {
        packed = packed << bits | if index == ANY { 0 } else { index % (1 << bits) };
    }
    immediate(packed)
}

impl Lowerer<'_> {
    pub(super) fn shuffle(&mut self, vector: &Vector) -> Option<Operand> {
        let (lanes, args) = (vector.lanes, &vector.args);
        let source_type = self.ty(args[0]);
        let mut shuffle = Shuffle {
            lanes,
            sources: [args[0], args[args.len() - 1]],
            size: source_type.bytes() as u8,
            bytes: rescaled(&vector.indices, lanes.lane.bytes(), 1)?,
        };
        let [is_first_unused, is_second_unused] =
            [0, 1].map(|source| shuffle.share_of(source).iter().all(|&index| index == ANY));
        if is_first_unused || is_second_unused || shuffle.is_single() {
            shuffle.sources = [shuffle.sources[usize::from(is_first_unused)]; 2];
            for index in shuffle.bytes.iter_mut().filter(|index| **index != ANY) {
                *index %= shuffle.size;
            }
        }
        if let Operand::Zeros(_) = shuffle.sources[0] {
            if shuffle.is_single() {
                return Some(Operand::zero(lanes.ty));
            }
            shuffle = shuffle.swapped();
        }
        if shuffle.is_single() && is_run(&shuffle.bytes, 0) {
            return Some(self.resized(shuffle.sources[0], lanes.ty));
        }
        if let Some(result) = self.broadcast(&shuffle) {
            return Some(result);
        }
        match lanes.ty.cmp(&source_type) {
            std::cmp::Ordering::Less => Some(self.narrower(&shuffle)),
            std::cmp::Ordering::Greater => Some(self.wider(&shuffle)),
            _ => self.within_blocks(&shuffle).or_else(|| self.across_blocks(&shuffle)),
        }
    }

    /// A shuffle by bytes, which keeps the lanes of the original where it can.
    pub(super) fn reshuffled(
        &mut self,
        lanes: Lanes,
        sources: &[Operand],
        bytes: &[u8],
    ) -> Operand {
        match rescaled(bytes, 1, lanes.lane.bytes()) {
            Some(indices) => gather(&mut self.builder, lanes, sources, &indices),
            None => gather(&mut self.builder, lanes.cut(Lane::I8), sources, bytes),
        }
    }

    fn broadcast(&mut self, shuffle: &Shuffle) -> Option<Operand> {
        let Lanes { lane, ty } = shuffle.lanes;
        let unit = lane.bytes();
        if shuffle.in_units(unit)?.iter().any(|&index| index != 0) {
            return None;
        }
        let mut low = self.resized(shuffle.sources[0], Ty::V128);
        let for_doubles = if ty == Ty::V128 { Vpbroadcastq } else { Vbroadcastsd };
        let op =
            [Vpbroadcastb, Vpbroadcastw, Vpbroadcastd, Vpbroadcastq, Vbroadcastss, for_doubles]
                [lane as usize];
        if let Some(result) = self.attempt(op, &[low], ty) {
            return Some(result);
        }
        if ty != Ty::V128 {
            let lanes = Lanes::new(lane, half_of(ty));
            let half = self.shuffled(lanes, &[low], &vec![0; lanes.count()]);
            return Some(self.joined(half, half));
        }
        if unit >= 4 || self.has(Pshufb, ty) {
            return None;
        }
        if unit == 1 {
            low = self.emit(Punpcklbw, &[low, low], ty);
        }
        let words = self.emit(Pshuflw, &[low, immediate(0)], ty);
        Some(self.emit(Pshufd, &[words, immediate(0)], ty))
    }

    fn narrower(&mut self, shuffle: &Shuffle) -> Operand {
        let pieces = shuffle.sources.map(|source| self.pieces(source, shuffle.lanes.ty)).concat();
        self.reshuffled(shuffle.lanes, &pieces, &shuffle.bytes)
    }

    fn wider(&mut self, shuffle: &Shuffle) -> Operand {
        let lanes = Lanes::new(shuffle.lanes.lane, half_of(shuffle.lanes.ty));
        let (low, high) = shuffle.bytes.split_at(lanes.ty.bytes() as usize);
        let first = self.reshuffled(lanes, &shuffle.sources, low);
        if high.iter().all(|&index| index == ANY) {
            return self.resized(first, shuffle.lanes.ty);
        }
        let second = self.reshuffled(lanes, &shuffle.sources, high);
        self.joined(first, second)
    }

    fn across_blocks(&mut self, shuffle: &Shuffle) -> Option<Operand> {
        let ([a, b], ty) = (shuffle.sources, shuffle.lanes.ty);
        if ty == Ty::V128 {
            return None;
        }
        if let Some(blocks) = shuffle.in_units(BLOCK.into()) {
            if ty == Ty::V256 {
                return self.attempt(Vperm2f128, &[a, b, selector(&blocks, 4)], ty);
            }
            let is_in_order = blocks
                .iter()
                .zip([0, 0, 1, 1])
                .all(|(&block, source)| block == ANY || block / 4 == source);
            if shuffle.is_single() || is_in_order {
                return self.attempt(Vshufi32x4, &[a, b, selector(&blocks, 2)], ty);
            }
        }
        if shuffle.is_single()
            && ty == Ty::V256
            && let Some(quads) = shuffle.in_units(8)
        {
            return self.attempt(Vpermq, &[a, selector(&quads, 2)], ty);
        }
        let words = shuffle.in_units(4).filter(|_| self.has(Vpermd, ty))?;
        let bytes: Vec<u8> = words.iter().flat_map(|&index| [index, 0, 0, 0]).collect();
        let indices = self.constant(&bytes);
        if shuffle.is_single() {
            return self.attempt(Vpermd, &[indices, a], ty);
        }
        self.attempt(Vpermt2d, &[a, indices, b], ty)
            .or_else(|| Some(self.one_source_at_a_time(shuffle)))
    }
}
