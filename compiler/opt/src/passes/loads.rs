//! Redundant load elimination: a load takes the value that every path to it last loaded from or
//! stored to its place. Where the paths' values differ, a phi joins them.
//!
//! One walk in reverse postorder carries a bounded list of what memory holds, so it costs O(quads).

use svc_ir::flow::{Cfg, Dominators, Loops};
use svc_ir::{Access, Block, Builder, Func, Mode, Op, Operand, Quad, Table, Temp, Ty, Width};

use crate::analysis::alias::{Aliases, Reach, Region};
use crate::analysis::nest::heads_cycle;
use crate::context::Context;
use crate::edit::{Substitution, edges_to};

/// How many places are remembered; the oldest is forgotten first.
const MOST_KNOWN: usize = 40;
/// The most predecessors that a new phi may have.
const MOST_JOINED: usize = 4;

#[derive(Clone, Copy)]
struct Known {
    region: Region,
    content: Content,
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    /// The low bytes of a value, which is already extended as a load of the width, if given, would
    /// extend it.
    Value(Operand, Option<Width>),
    /// An entry of [`Forwarder::joins`].
    Join(usize),
    Filled(u8),
}

/// A phi that is made only if a load wants it.
struct Join {
    block: Block,
    ty: Ty,
    extension: Option<Width>,
    /// One for each predecessor.
    inputs: Vec<Content>,
    phi: Option<Temp>,
}

struct Forwarder<'a> {
    cfg: &'a Cfg,
    aliases: Aliases<'a>,
    at_exit: Table<Block, Vec<Known>>,
    joins: Vec<Join>,
    /// The joins that have a phi, in the order that they got it.
    wanted: Vec<usize>,
    replaced: Substitution,
}

pub fn run(func: &mut Func, context: &Context) {
    if !func.quads().any(|quad| matches!(quad.op, Op::Load(_))) {
        return;
    }
    let cfg = Cfg::new(func);
    let loops = cfg
        .order()
        .iter()
        .any(|&block| heads_cycle(&cfg, block))
        .then(|| Loops::new(&cfg, &Dominators::new(&cfg)));
    let (aliases, at_exit) = (Aliases::new(func, &cfg, context), func.blocks.table(Vec::new()));
    let mut forwarder = Forwarder {
        cfg: &cfg,
        aliases,
        at_exit,
        joins: Vec::new(),
        wanted: Vec::new(),
        replaced: Substitution::new(func),
    };
    let mut quads = Vec::new();
    for &block in cfg.order() {
        let mut known = match &loops {
            Some(loops) if heads_cycle(&cfg, block) => forwarder.at_loop_entry(func, loops, block),
            _ => forwarder.at_join(func, block, cfg.predecessors(block)),
        };
        quads.append(&mut func.blocks[block].quads);
        for quad in quads.drain(..) {
            forwarder.visit(
                &mut Builder { loc: quad.loc, ..Builder::at_end(func, block) },
                &mut known,
                quad,
            );
        }
        forwarder.at_exit[block] = known;
    }
    forwarder.place_phis(func);
    forwarder.replaced.apply(func);
}

impl Forwarder<'_> {
    /// What holds on entering a loop holds on every trip, unless the loop may write there.
    fn at_loop_entry(&mut self, func: &Func, loops: &Loops, header: Block) -> Vec<Known> {
        let Some(this) = loops.innermost(header).filter(|_| loops.is_header(header)) else {
            return Vec::new();
        };
        let mut entries =
            self.cfg.predecessors(header).iter().filter(|&&from| !loops.contains(this, from));
        let (Some(&entry), None) = (entries.next(), entries.next()) else { return Vec::new() };
        let mut known = self.at_exit[entry].clone();
        if !known.is_empty() {
            let Some(writes) = self.aliases.writes_in(func, loops.blocks(this)) else {
                return Vec::new();
            };
            known.retain(|known| {
                !writes.iter().any(|&write| self.aliases.changes(write, known.region))
            });
        }
        known
    }

    fn at_join(&mut self, func: &Func, block: Block, predecessors: &[Block]) -> Vec<Known> {
        let Some((&first, others)) = predecessors.split_first() else { return Vec::new() };
        let mut known = self.at_exit[first].clone();
        known.retain_mut(|known| {
            let content_in = |&from: &Block| {
                self.at_exit[from]
                    .iter()
                    .find(|other| other.region == known.region)
                    .map(|other| other.content)
            };
            if others.iter().all(|from| content_in(from) == Some(known.content)) {
                return true;
            }
            if predecessors.len() > MOST_JOINED {
                return false;
            }
            let Some(inputs) = predecessors.iter().map(content_in).collect() else { return false };
            let Some(join) = self.join(func, block, inputs) else { return false };
            known.content = Content::Join(self.joins.len());
            self.joins.push(join);
            true
        });
        known
    }

    fn join(&self, func: &Func, block: Block, inputs: Vec<Content>) -> Option<Join> {
        let shape = |content: &Content| match *content {
            Content::Value(value, extension) => Some((func.ty(value), extension)),
            Content::Join(join) => Some((self.joins[join].ty, self.joins[join].extension)),
            Content::Filled(_) => None,
        };
        let (ty, mut extension) = shape(&inputs[0])?;
        for input in &inputs {
            let (_, other) = shape(input).filter(|other| other.0 == ty)?;
            extension = extension.filter(|_| extension == other);
        }
        Some(Join { block, ty, extension, inputs, phi: None })
    }

    fn visit(&mut self, builder: &mut Builder, known: &mut Vec<Known>, mut quad: Quad) {
        quad.op.for_each_operand_mut(|operand| *operand = self.replaced.resolve(*operand));
        let learned = match (&quad.op, quad.dest) {
            (Op::Load(access @ Access { mode: Mode::Plain, .. }), Some(dest)) => {
                if let Some(value) = self.recall(builder, known, access, builder.temps[dest]) {
                    return self.replaced.insert(dest, value);
                }
                Some((Region::of(access), Content::Value(dest.into(), Some(access.width))))
            }
            (Op::Store(access @ Access { mode: Mode::Plain, .. }, value), _) => {
                Some((Region::of(access), Content::Value(*value, None)))
            }
            (Op::FillMemory { to, byte, size }, _) => {
                Some((Region::new(*to, *size), Content::Filled(*byte)))
            }
            _ => None,
        };
        let written = self.aliases.writes(&quad.op);
        if written != Reach::Nothing {
            known.retain(|known| !self.aliases.touches(written, known.region));
        }
        if let Some((region, content)) = learned {
            if known.len() == MOST_KNOWN {
                known.remove(0);
            }
            known.push(Known { region, content });
        }
        builder.quads.push(quad);
    }

    fn recall(
        &mut self,
        builder: &mut Builder,
        known: &[Known],
        access: &Access,
        ty: Ty,
    ) -> Option<Operand> {
        let region = Region::of(access);
        let holds_it = |known: &&Known| {
            let distance = region.offset - known.region.offset;
            let is_lane = known.region.size > 8 && distance % region.size == 0;
            // A store of another kind was not taken to change it, but may change what this load sees.
            known.region.covers(region)
                && known.region.kind.is_none_or(|kind| Some(kind) == region.kind)
                && (distance == 0 || is_lane || matches!(known.content, Content::Filled(_)))
        };
        let known = *known.iter().rfind(holds_it)?;
        if ty.is_vector()
            && let Content::Filled(byte) = known.content
        {
            return Some(builder.filled(ty, byte));
        }
        let (value, extension) = self.materialize(builder.temps, known.content);
        if builder.ty(value).is_vector() {
            return Some(builder.part_of(
                value,
                (region.offset - known.region.offset) as u32,
                access.width,
                ty,
            ));
        }
        let is_ready = extension == Some(access.width) && builder.ty(value) == ty;
        Some(if is_ready { value } else { builder.as_loaded(value, access.width, ty) })
    }

    fn materialize(
        &mut self,
        temps: &mut Table<Temp, Ty>,
        content: Content,
    ) -> (Operand, Option<Width>) {
        match content {
            Content::Value(value, extension) => (value, extension),
            Content::Filled(byte) => (Operand::I64(i64::from_le_bytes([byte; 8])), None),
            Content::Join(index) => {
                let join = &mut self.joins[index];
                let phi = join.phi.get_or_insert_with(|| {
                    self.wanted.push(index);
                    temps.push(join.ty)
                });
                ((*phi).into(), join.extension)
            }
        }
    }

    fn place_phis(&mut self, func: &mut Func) {
        while let Some(index) = self.wanted.pop() {
            let (block, inputs) =
                (self.joins[index].block, std::mem::take(&mut self.joins[index].inputs));
            func.blocks[block].params.extend(self.joins[index].phi);
            for (&from, input) in self.cfg.predecessors(block).iter().zip(inputs) {
                let (value, _) = self.materialize(&mut func.temps, input);
                for edge in edges_to(func, from, block) {
                    edge.args.push(value);
                }
            }
        }
    }
}
