//! Orders moves that are meant to happen at once, so that none overwrites what another has yet to
//! read.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Location, Move, Step};

/// Appends the moves, which all have different destinations, to `steps`. Costs O(moves).
#[inline]
pub(super) fn sequence(moves: &[Move], steps: &mut Vec<Step>) {
    if moves.is_empty() {
        return;
    }
    if !is_in_order(moves) {
        return reorder(moves, steps);
    }
    for &copy in moves {
        if copy.from != copy.to {
            steps.push(Step::Move(copy));
        }
    }
}

/// Whether there are only a few moves, and none reads what an earlier one has changed.
fn is_in_order(moves: &[Move]) -> bool {
    const FEW: usize = 8;
    let mut written = SmallVec::<[Location; FEW]>::new();
    for copy in moves.iter().filter(|copy| copy.from != copy.to) {
        if written.len() == FEW || written.contains(&copy.from) {
            return false;
        }
        written.push(copy.to);
    }
    true
}

fn reorder(moves: &[Move], steps: &mut Vec<Step>) {
    let moves = moves.iter().copied().filter(|copy| copy.from != copy.to);
    let mut pending: FxHashMap<Location, Move> =
        moves.clone().map(|copy| (copy.to, copy)).collect();
    let mut readers: FxHashMap<Location, u32> = FxHashMap::default();
    for copy in moves.clone() {
        *readers.entry(copy.from).or_default() += 1;
    }
    // A move whose destination nobody reads is safe, and may free the move into its source.
    for mut destination in moves.clone().map(|copy| copy.to) {
        while readers.get(&destination).is_none_or(|&count| count == 0)
            && let Some(copy) = pending.remove(&destination)
        {
            steps.push(Step::Move(copy));
            readers.entry(copy.from).and_modify(|count| *count -= 1);
            destination = copy.from;
        }
    }
    // What remains are cycles.
    for start in moves {
        let Some(first) = pending.remove(&start.to) else { continue };
        let scratch = Location::Scratch(first.class);
        steps.push(Step::Move(Move { to: scratch, ..first }));
        let mut freed = first.from;
        while let Some(copy) = pending.remove(&freed) {
            steps.push(Step::Move(copy));
            freed = copy.from;
        }
        steps.push(Step::Move(Move { from: scratch, ..first }));
    }
}
