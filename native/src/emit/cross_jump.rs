//! Blocks that end with the same steps, and go on to the same places, share one copy of those steps.
//! Except at `-Os`, a block only does so if that costs it no jump, or if it seldom runs.
//!
//! Costs O(steps) for each of a few rounds.

use rustc_hash::FxHashMap;
use svc_codegen::{Code, CodeBlock, Label, Step};
use svc_ir::{Arena, Index, Table};

use crate::instruction::Kind;
use crate::target::Isa;

/// Each round can find the endings of the blocks before those that the last one shared.
const ROUNDS: usize = 4;
/// A block is compared with no more than this many others.
const MOST_COMPARED: usize = 64;
/// Sharing fewer steps would not pay for a new jump.
const WORTH_A_JUMP: usize = 2;

pub(super) fn share_endings<I: Isa>(code: &mut Code<I>, is_small: bool) {
    for _ in 0..if is_small { ROUNDS } else { 1 } {
        if !share_once(code, is_small) {
            break;
        }
    }
}

fn share_once<I: Isa>(code: &mut Code<I>, is_small: bool) -> bool {
    let mut groups: FxHashMap<&[Label], Vec<Label>> = FxHashMap::default();
    for (label, block) in code.blocks.iter().filter(|(_, block)| !block.steps.is_empty()) {
        if is_small || block.successors.len() <= 1 {
            groups.entry(&block.successors).or_default().push(label);
        }
    }
    // For each block that gives up its ending: the block that keeps it, and its length.
    let mut shares: Table<Label, Option<(Label, usize)>> = code.blocks.table(None);
    for mut group in groups.into_values() {
        let falls =
            |label: Label| code.blocks[label].successors.contains(&Label::new(label.index() + 1));
        group.sort_by_key(|&label| !falls(label));
        let mut keepers: Vec<Label> = Vec::new();
        for label in group {
            let candidates = keepers.iter().take(1).chain(keepers.iter().rev().take(MOST_COMPARED));
            let best = candidates
                .map(|&keeper| (keeper, common_ending(code, keeper, label)))
                .max_by_key(|&(_, length)| length);
            let has_jump = code.blocks[label].successors.len() == 1 && !falls(label);
            let least = if has_jump { 1 } else { WORTH_A_JUMP };
            let is_affordable = has_jump || is_small || code.blocks[label].is_cold();
            match best.filter(|&(_, length)| length >= least && is_affordable) {
                Some(share) => shares[label] = Some(share),
                None => keepers.push(label),
            }
        }
    }
    let has_any = shares.values().any(Option::is_some);
    if has_any {
        rebuild(code, &shares);
    }
    has_any
}

fn common_ending<I: Isa>(code: &Code<I>, one: Label, other: Label) -> usize {
    let backwards = |label: Label| code.blocks[label].steps.iter().rev();
    backwards(one).zip(backwards(other)).take_while(|&(&a, &b)| are_same(code, a, b)).count()
}

fn are_same<I: Isa>(code: &Code<I>, one: Step, other: Step) -> bool {
    let (Step::Inst(one), Step::Inst(other)) = (one, other) else {
        // The three moves that exchange two registers must stay together.
        let mut is_exchange = false;
        code.for_each_location(&one, |place| {
            is_exchange |= matches!(place, svc_codegen::Location::Scratch(_));
        });
        return one == other && !is_exchange;
    };
    let is_same_kind = match (&code.op(one).kind, &code.op(other).kind) {
        (Kind::One(a), Kind::One(b)) => a == b,
        (Kind::Several(a), Kind::Several(b)) => a == b,
        (Kind::Special(a), Kind::Special(b)) => a == b,
        (Kind::Call { symbol: a, wide: None }, Kind::Call { symbol: b, wide: None })
        | (Kind::TailCall(a), Kind::TailCall(b)) => a == b,
        (Kind::Return(a), Kind::Return(b)) => a.is_empty() && b.is_empty(),
        _ => false,
    };
    is_same_kind && code.locations(one) == code.locations(other) && !code.effects(one).returns_twice
}

/// Cuts each block that keeps an ending where the others join it, and shortens those others.
fn rebuild<I: Isa>(code: &mut Code<I>, shares: &Table<Label, Option<(Label, usize)>>) {
    let mut cuts: Table<Label, Vec<usize>> = code.blocks.values().map(|_| vec![0]).collect();
    for &(keeper, length) in shares.values().flatten() {
        cuts[keeper].push(code.blocks[keeper].steps.len() - length);
    }
    let is_gone = |label: Label| {
        shares[label].is_some_and(|(_, length)| length == code.blocks[label].steps.len())
    };
    let (mut firsts, mut count) = (code.blocks.table(0), 0);
    for (label, cuts) in cuts.iter_mut() {
        cuts.sort_unstable();
        cuts.dedup();
        firsts[label] = count;
        count += if is_gone(label) { 0 } else { cuts.len() };
    }
    let joint = |(keeper, length): (Label, usize)| {
        let cut = code.blocks[keeper].steps.len() - length;
        Label::new(firsts[keeper] + cuts[keeper].partition_point(|&earlier| earlier < cut))
    };
    let renamed = |label: Label| {
        shares[label].filter(|_| is_gone(label)).map_or(Label::new(firsts[label]), joint)
    };
    let mut blocks: Arena<Label, CodeBlock> = Arena::new();
    for (label, block) in code.blocks.iter().filter(|&(label, _)| !is_gone(label)) {
        let end = block.steps.len() - shares[label].map_or(0, |(_, length)| length);
        for (index, &start) in cuts[label].iter().enumerate() {
            let next = cuts[label].get(index + 1);
            let successors = match (next, shares[label]) {
                (Some(_), _) => [Label::new(blocks.len() + 1)].into_iter().collect(),
                (None, Some(share)) => [joint(share)].into_iter().collect(),
                (None, None) => block.successors.iter().map(|&next| renamed(next)).collect(),
            };
            blocks.push(CodeBlock {
                steps: block.steps[start..*next.unwrap_or(&end)].to_vec(),
                successors,
                frequency: block.frequency,
            });
        }
    }
    code.blocks = blocks;
}
