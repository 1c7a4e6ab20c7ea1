//! Instruction selection for shuffles: one instruction for the common orders, and a table of
//! bytes for any other.

use svc_ir::vector::{ANY, Vector, rescaled};
use svc_ir::{Operand, Temp, Ty};
use svc_isa::Reg;
use svc_isa::aarch64::{Inst, Simd, TABLE};

use super::Selector;
use crate::instruction::Virtual;

/// An instruction that moves lanes of some size.
#[derive(Clone, Copy)]
struct Order {
    op: Simd,
    lane: u8,
    number: u8,
}

impl Order {
    fn all() -> impl Iterator<Item = Order> {
        use Simd::*;
        let joins = (0..16).map(|number| Order { op: Join, lane: 1, number });
        let by_lane = [8, 4, 2, 1].into_iter().flat_map(|lane| {
            let fixed =
                [InterleaveLow, InterleaveHigh, Evens, Odds, InterleaveEvens, InterleaveOdds];
            let splats = (0..16 / lane).map(move |number| Order { op: SplatLane, lane, number });
            fixed.map(|op| Order { op, lane, number: 0 }).into_iter().chain(splats)
        });
        joins.chain(by_lane)
    }

    /// The byte that goes to a position. Those of the second operand are numbered from 16.
    fn source_of(self, position: u8) -> u8 {
        let (count, at) = (16 / self.lane, position / self.lane);
        let other = at % 2 * count;
        let from = match self.op {
            Simd::Join => at + self.number,
            Simd::InterleaveLow => other + at / 2,
            Simd::InterleaveHigh => other + (count + at) / 2,
            Simd::Evens => 2 * at,
            Simd::Odds => 2 * at + 1,
            Simd::InterleaveEvens => other + at / 2 * 2,
            Simd::InterleaveOdds => other + at / 2 * 2 + 1,
            _ => self.number,
        };
        from * self.lane + position % self.lane
    }
}

impl Selector<'_> {
    pub(super) fn shuffle(&mut self, dest: Temp, vector: &Vector) {
        let mut indices =
            rescaled(&vector.indices, vector.from.bytes(), 1).expect("any lane is whole bytes");
        let (first, last) = (vector.args[0], vector.args[vector.args.len() - 1]);
        let byte_of = |args: [Operand; 2], index: u8| (args[usize::from(index / 16)], index % 16);

        for order in Order::all() {
            for args in [[first, last], [last, first], [first, first], [last, last]] {
                let is_right = |(&wanted, position): (&u8, u8)| {
                    wanted == ANY
                        || byte_of([first, last], wanted)
                            == byte_of(args, order.source_of(position))
                };
                if indices.iter().zip(0..).all(is_right) {
                    return self.simd_into(dest, order.op, order.lane, args, order.number);
                }
            }
        }

        // An index beyond the table gives zero.
        let needs_pair = first != last && last.as_temp().is_some();
        for index in indices.iter_mut().filter(|index| first == last && **index != ANY) {
            *index %= 16;
        }
        let table = self.new_temp(Ty::V128);
        self.constant_vector(table, indices);
        if !needs_pair {
            return self.simd_into(dest, Simd::LookUp, 1, [first, table.into()], 0);
        }
        let [low, high] = [TABLE, Reg(TABLE.0 + 1)].map(Virtual::Real);
        let (first, last) = (self.reg(first), self.reg(last));
        self.put_all(&[
            Inst::simd_unary(Simd::Or, 1, low, first, 0),
            Inst::simd_unary(Simd::Or, 1, high, last, 0),
            Inst::Simd {
                op: Simd::LookUpPair,
                lane: 1,
                dest: dest.into(),
                left: low,
                right: table.into(),
                number: 0,
            },
        ]);
    }
}
