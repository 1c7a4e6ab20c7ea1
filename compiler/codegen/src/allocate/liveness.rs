//! Liveness of machine values: the sets at block boundaries, and ranges over a numbering of the
//! instructions.
//!
//! Each value walks back from its uses to its definition, so the cost is the size of the result. A
//! constant is live only in the loops that use it often, and there throughout.

use rustc_hash::FxHashMap;
use svc_ir::flow::Loop;
use svc_ir::{Block, Lists, Table, Temp};

use crate::machine::Body;
use crate::{Constraint, Inst, Role};

/// A place in the code, with the blocks in reverse postorder. An instruction reads at an even point
/// and writes at the next. A block starts with two points of its own, for its parameters.
pub(crate) type Point = u32;

/// The points `start..end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub start: Point,
    pub end: Point,
}

/// A constant has to be used on this share of a loop's trips to compete for a register there.
const CONSTANT_SHARE: f32 = 0.2;
/// No more constants than this compete in one loop.
const CONSTANTS_PER_LOOP: usize = 24;

pub(crate) struct Liveness {
    /// Ascending, and without the block's parameters.
    pub live_in: Lists<Block, Temp>,
    /// With the edges' arguments.
    pub live_out: Lists<Block, Temp>,
    /// Ascending, and disjoint.
    pub ranges: Lists<Temp, Span>,
    pub block_spans: Table<Block, Span>,
}

impl Liveness {
    pub fn new(body: &Body) -> Liveness {
        let mut block_spans = body.blocks.table(Span { start: 0, end: 0 });
        let mut start = 0;
        for (block, data) in body.ordered_blocks() {
            let end = start + 2 + 2 * data.insts.len() as Point;
            block_spans[block] = Span { start, end };
            start = end;
        }
        let mentions = Mentions::new(body, &block_spans);
        let hoisted = Lists::grouped(body.values.len(), &hoisted_constants(body));
        let mut walk = Walk::new(body, &block_spans);
        let mut ranges = Lists::with_capacity(body.values.len(), body.values.len());
        for value in body.values.indices() {
            match mentions.definitions[value] {
                Some(definition) => walk.trace(value, definition, mentions.uses.of(value)),
                None => {
                    for &around in hoisted.of(value) {
                        walk.cover(value, around);
                    }
                }
            }
            ranges.push(walk.finish_ranges());
        }
        let live_in = Lists::grouped(body.blocks.len(), &walk.live_in);
        let live_out = Lists::grouped(body.blocks.len(), &walk.live_out);
        Liveness { live_in, live_out, ranges, block_spans }
    }

    pub fn is_live_in(&self, block: Block, value: Temp) -> bool {
        self.live_in.of(block).binary_search(&value).is_ok()
    }

    /// Whether anything uses a parameter of the block.
    pub fn is_used(&self, block: Block, param: Temp) -> bool {
        let birth =
            Span { start: self.block_spans[block].start, end: self.block_spans[block].start + 1 };
        self.ranges.of(param) != [birth]
    }

    /// A block's instructions, each with the point at which it reads.
    pub fn points<'a>(
        &self,
        body: &'a Body,
        block: Block,
    ) -> impl Iterator<Item = (Point, Inst)> + use<'a> {
        read_points(body, block, self.block_spans[block])
    }
}

fn read_points(body: &Body, block: Block, span: Span) -> impl Iterator<Item = (Point, Inst)> {
    (span.start + 2..).step_by(2).zip(body.blocks[block].insts.iter().copied())
}

/// The constants that each loop uses most.
fn hoisted_constants(body: &Body) -> Vec<(Temp, Loop)> {
    let mut hoisted = Vec::new();
    let mut weights: FxHashMap<Temp, f32> = FxHashMap::default();
    for (around, data) in body.loops.all.iter() {
        for block in data.own_blocks.iter().map(|&block| &body.blocks[block]) {
            let operands = block.insts.iter().flat_map(|&inst| body.operands(inst));
            for operand in
                operands.filter(|operand| !matches!(operand.constraint, Constraint::Fixed(_)))
            {
                if body.is_constant(operand.value) {
                    *weights.entry(operand.value).or_default() += block.frequency;
                }
            }
        }
        let enough = CONSTANT_SHARE * body.blocks[data.header].frequency;
        let mut often: Vec<_> =
            std::mem::take(&mut weights).into_iter().filter(|entry| entry.1 >= enough).collect();
        often.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        hoisted
            .extend(often.iter().take(CONSTANTS_PER_LOOP).map(|&(constant, _)| (constant, around)));
    }
    hoisted
}

#[derive(Clone, Copy)]
enum Use {
    /// An operand, which has to live until just before this point.
    Until(Block, Point),
    /// An argument of one of the block's edges.
    Argument(Block),
}

struct Mentions {
    /// With the range that the value has even if nothing uses it.
    definitions: Table<Temp, Option<(Block, Span)>>,
    uses: Lists<Temp, Use>,
}

impl Mentions {
    fn new(body: &Body, block_spans: &Table<Block, Span>) -> Mentions {
        let mut definitions = body.values.table(None);
        let mut uses = Vec::with_capacity(body.operands.len());
        for (block, data) in body.ordered_blocks() {
            let start = block_spans[block].start;
            for &param in &data.params {
                definitions[param] = Some((block, Span { start, end: start + 1 }));
            }
            for (point, inst) in read_points(body, block, block_spans[block]) {
                for operand in body.operands(inst) {
                    let (value, end) = (operand.value, point + 2);
                    match operand.role {
                        Role::Use => uses.push((value, Use::Until(block, point + 1))),
                        Role::LateUse => uses.push((value, Use::Until(block, end))),
                        Role::Def => {
                            definitions[value] = Some((block, Span { start: point + 1, end }));
                        }
                        Role::EarlyDef => {
                            definitions[value] = Some((block, Span { start: point, end }));
                        }
                    }
                }
            }
            uses.extend(
                data.edges
                    .iter()
                    .flat_map(|edge| &edge.args)
                    .map(|&arg| (arg, Use::Argument(block))),
            );
        }
        Mentions { definitions, uses: Lists::grouped(body.values.len(), &uses) }
    }
}

/// Traces one value after another.
struct Walk<'a> {
    body: &'a Body,
    block_spans: &'a Table<Block, Span>,
    live_in: Vec<(Block, Temp)>,
    live_out: Vec<(Block, Temp)>,
    /// The last value that reached each block, with the position in `ranges` of its range there.
    reached: Table<Block, Option<(Temp, usize)>>,
    last_live_out: Table<Block, Option<Temp>>,
    ranges: Vec<Span>,
    pending: Vec<Use>,
}

impl<'a> Walk<'a> {
    fn new(body: &'a Body, block_spans: &'a Table<Block, Span>) -> Self {
        Walk {
            body,
            block_spans,
            live_in: Vec::new(),
            live_out: Vec::new(),
            reached: body.blocks.table(None),
            last_live_out: body.blocks.table(None),
            ranges: Vec::new(),
            pending: Vec::new(),
        }
    }

    fn trace(&mut self, value: Temp, (home, birth): (Block, Span), uses: &[Use]) {
        self.reached[home] = Some((value, 0));
        self.ranges.push(birth);
        self.pending.extend(uses);
        while let Some(needed) = self.pending.pop() {
            let (block, end) = match needed {
                Use::Until(block, end) => (block, end),
                Use::Argument(block) if self.last_live_out[block].replace(value) == Some(value) => {
                    continue;
                }
                Use::Argument(block) => {
                    self.live_out.push((block, value));
                    (block, self.block_spans[block].end)
                }
            };
            match self.reached[block] {
                Some((last, position)) if last == value => {
                    self.ranges[position].end = end.max(self.ranges[position].end);
                }
                _ => {
                    self.reached[block] = Some((value, self.ranges.len()));
                    self.ranges.push(Span { start: self.block_spans[block].start, end });
                    self.live_in.push((block, value));
                    self.pending.extend(
                        self.body.cfg.predecessors(block).iter().map(|&from| Use::Argument(from)),
                    );
                }
            }
        }
    }

    fn cover(&mut self, constant: Temp, around: Loop) {
        for &block in &self.body.loops.all[around].own_blocks {
            self.live_in.push((block, constant));
            self.live_out.push((block, constant));
            self.ranges.push(self.block_spans[block]);
        }
    }

    /// The ranges of the value just traced, sorted and joined.
    fn finish_ranges(&mut self) -> impl Iterator<Item = Span> {
        self.ranges.sort_unstable();
        self.ranges.dedup_by(|next, kept| {
            let touches = kept.end == next.start;
            if touches {
                kept.end = next.end;
            }
            touches
        });
        self.ranges.drain(..)
    }
}
