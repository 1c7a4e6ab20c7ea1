//! After allocation: gives the edges' moves a block, drops empty blocks, copies small exits and
//! orders the rest.
//!
//! Blocks are chained along the most frequent edges, so that those fall through. Costs O(edges ·
//! log edges). A function that is compiled quickly keeps the order of its source.

use smallvec::smallvec;
use svc_ir::{Arena, Block, Effort, Index, Table};

use crate::machine::{Body, PerEdge};
use crate::rewrite::AllocatedBlock;
use crate::{CodeBlock, Label, Step};

/// Falling through saves a whole instruction on an unconditional edge, and only a taken branch on
/// another.
const JUMP_WEIGHT: f32 = 1.6;

/// A block before it has its place.
#[derive(Clone, Default)]
struct Piece {
    code: CodeBlock,
    /// The frequency of each edge.
    flows: PerEdge<f32>,
    /// Where the block, or the source of the edge that it came from, is in reverse postorder.
    rank: u32,
}

type Pieces = Arena<Label, Piece>;

const ENTRY: Label = Label(0);

pub(crate) fn arrange(
    body: &Body,
    blocks: Table<Block, AllocatedBlock>,
    duplicated_steps: usize,
) -> Arena<Label, CodeBlock> {
    let mut pieces = split_edges(body, blocks);
    bypass_empty_blocks(&mut pieces);
    let order = match body.effort {
        Effort::Full => {
            duplicate_exits(&mut pieces, if body.is_small { 0 } else { duplicated_steps });
            order(&pieces)
        }
        Effort::Quick => reachable(&pieces),
    };
    let mut labels = pieces.table(ENTRY);
    for (position, &piece) in order.iter().enumerate() {
        labels[piece] = Label::new(position);
    }
    let mut arranged = Vec::with_capacity(order.len());
    for piece in order {
        let mut code = std::mem::take(&mut pieces[piece].code);
        for successor in &mut code.successors {
            *successor = labels[*successor];
        }
        arranged.push(code);
    }
    arranged.into()
}

/// Puts each edge's moves at the end of its source, at the start of its destination or in a new
/// block.
fn split_edges(body: &Body, mut blocks: Table<Block, AllocatedBlock>) -> Pieces {
    let mut arrivals = body.blocks.table(0);
    for edge in body.ordered_blocks().flat_map(|(_, data)| &data.edges) {
        arrivals[edge.to] += 1;
    }
    let mut pieces = Pieces::filled(blocks.len(), Piece::default());
    for (block, data) in body.ordered_blocks() {
        let AllocatedBlock { mut steps, edges } = std::mem::take(&mut blocks[block]);
        let rank = body.cfg.position(block);
        let mut successors = PerEdge::with_capacity(edges.len());
        for (edge, moves) in data.edges.iter().zip(edges) {
            let mut to = Label(edge.to.0);
            if data.edges.len() == 1 {
                steps.extend(moves);
            } else if arrivals[edge.to] == 1 {
                blocks[edge.to].steps.splice(0..0, moves);
            } else if !moves.is_empty() {
                let code = CodeBlock {
                    steps: moves,
                    successors: smallvec![to],
                    frequency: edge.frequency,
                };
                to = pieces.push(Piece { code, flows: smallvec![edge.frequency], rank });
            }
            successors.push(to);
        }
        let flows = data.edges.iter().map(|edge| edge.frequency).collect();
        pieces[Label(block.0)] =
            Piece { code: CodeBlock { steps, successors, frequency: data.frequency }, flows, rank };
    }
    pieces
}

fn bypass_empty_blocks(pieces: &mut Pieces) {
    // A union-find forest, from each empty block to where it leads. One block of an empty cycle
    // remains a root.
    let mut forward: Table<Label, Label> = pieces.indices().collect();
    let destination = |forward: &mut Table<Label, Label>, mut label: Label| {
        while forward[label] != label {
            forward[label] = forward[forward[label]];
            label = forward[label];
        }
        label
    };
    for (label, piece) in pieces.iter().skip(1) {
        if let ([], &[next]) = (piece.code.steps.as_slice(), piece.code.successors.as_slice()) {
            forward[label] = destination(&mut forward, next);
        }
    }
    for successor in pieces.values_mut().flat_map(|piece| &mut piece.code.successors) {
        *successor = destination(&mut forward, *successor);
    }
}

/// Replaces a jump to a short return or indirect jump by a copy. Each copy of an interpreter's
/// dispatch then has its own history in the branch predictor.
fn duplicate_exits(pieces: &mut Pieces, duplicated_steps: usize) {
    // Copies of a table's edges would otherwise grow with the square of its size.
    let mut budget: usize = 1 << 18;
    for label in pieces.indices() {
        let &[next] = pieces[label].code.successors.as_slice() else { continue };
        let CodeBlock { steps, successors, .. } = &pieces[next].code;
        let is_exit = !matches!(successors.len(), 1 | 2) && successors.len() < budget;
        if is_exit
            && !steps.is_empty()
            && steps.len() <= duplicated_steps
            && !pieces[label].code.is_cold()
        {
            budget -= successors.len();
            let (steps, successors): (Vec<Step>, _) = (steps.clone(), successors.clone());
            let code = &mut pieces[label].code;
            code.steps.extend(steps);
            code.successors = successors;
        }
    }
}

fn reachable(pieces: &Pieces) -> Vec<Label> {
    let mut reached = pieces.table(false);
    reached[ENTRY] = true;
    let mut pending = vec![ENTRY];
    while let Some(label) = pending.pop() {
        for &next in &pieces[label].code.successors {
            if !reached[next] {
                reached[next] = true;
                pending.push(next);
            }
        }
    }
    pieces.indices().filter(|&label| reached[label]).collect()
}

/// The edges that could fall through, best first.
fn candidates(pieces: &Pieces, labels: &[Label]) -> Vec<(Label, Label)> {
    let mut edges = Vec::with_capacity(2 * labels.len());
    for &from in labels {
        let Piece { code, flows, rank } = &pieces[from];
        match *code.successors.as_slice() {
            [to] => edges.push((JUMP_WEIGHT * flows[0], from, to)),
            // A conditional back edge stays a branch, so that the loop falls out at its bottom.
            [first, second] => {
                let forward = [(flows[0], from, first), (flows[1], from, second)];
                edges.extend(
                    forward.into_iter().filter(|&(_, _, to)| (pieces[to].rank, to) > (*rank, from)),
                );
            }
            _ => {}
        }
    }
    edges.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| pieces[a.2].rank.cmp(&pieces[b.2].rank)));
    edges.into_iter().map(|(_, from, to)| (from, to)).collect()
}

fn order(pieces: &Pieces) -> Vec<Label> {
    let labels = reachable(pieces);
    let mut next: Table<Label, Option<Label>> = pieces.table(None);
    let mut is_head = pieces.table(true);
    // For the first and the last block of each chain, the other one.
    let mut other_end: Table<Label, Label> = pieces.indices().collect();
    for (from, to) in candidates(pieces, &labels) {
        if next[from].is_none() && is_head[to] && other_end[from] != to {
            next[from] = Some(to);
            is_head[to] = false;
            let (head, tail) = (other_end[from], other_end[to]);
            (other_end[head], other_end[tail]) = (tail, head);
        }
    }
    let chain = |head: Label| std::iter::successors(Some(head), |&label| next[label]);
    let mut heads: Vec<Label> = labels.into_iter().filter(|&label| is_head[label]).collect();
    heads.sort_by_cached_key(|&head| {
        let is_cold = chain(head).all(|label| pieces[label].code.is_cold());
        (is_cold, chain(head).map(|label| pieces[label].rank).min(), head)
    });
    heads.into_iter().flat_map(chain).collect()
}
