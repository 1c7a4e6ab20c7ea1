//! Loop-invariant code motion: hoists what each trip would compute again, and keeps in a temporary
//! the memory that a loop reads and writes only at one fixed address.
//!
//! What runs on few trips, such as one arm of an interpreter's switch, stays: it would only hold a
//! register.
//! Costs O(quads × nesting).

use svc_ir::flow::{Cfg, Loop, LoopData};
use svc_ir::{Access, Block, Builder, Func, Mode, Op, Operand, Quad, Table, Temp, Ty, ssa};

use crate::analysis::alias::{Aliases, Reach, Region};
use crate::analysis::library::Library;
use crate::analysis::nest::Nest;
use crate::context::Context;
use crate::edit::{can_speculate, speculate};

/// The least share of a loop's trips on which a block must run for its quads to be hoisted.
const WORTHWHILE: f32 = 0.3;
/// How many places in memory one loop keeps in temporaries.
const MOST_CARRIED: usize = 4;
/// How many blocks before a loop, and quads for each block, are searched for an access that shows a
/// place to exist.
const BLOCKS_SEARCHED: usize = 3;
const QUADS_SEARCHED: usize = 32;

struct Motion<'a> {
    context: &'a Context<'a>,
    nest: &'a Nest,
    aliases: Aliases<'a>,
    frequencies: Table<Block, f32>,
    /// The block that assigns each temporary.
    homes: Table<Temp, Block>,
}

/// One loop, and what it does.
struct Body {
    this: Loop,
    preheader: Block,
    /// `None` if there are too many to list.
    writes: Option<Vec<Reach>>,
    /// The blocks that run often enough.
    blocks: Vec<Block>,
    /// The blocks that run to their end once the loop is entered.
    certain: Vec<Block>,
}

pub fn run(func: &mut Func, context: &Context) {
    let Some(nest) = Nest::with_preheaders(func) else { return };
    let aliases = Aliases::new(func, &nest.cfg, context);
    let mut motion = Motion {
        context,
        nest: &nest,
        aliases,
        frequencies: nest.frequencies(func),
        homes: func.homes(),
    };
    let bodies: Vec<Body> =
        nest.loops.all.indices().map(|this| motion.survey(func, this)).collect();
    for body in &bodies {
        motion.hoist(func, body);
    }
    for body in bodies.iter().filter(|body| nest.loops.all[body.this].children.is_empty()) {
        motion.carry_memory(func, body);
    }
    ssa::construct(func);
}

impl Motion<'_> {
    fn survey(&self, func: &Func, this: Loop) -> Body {
        let Nest { loops, cfg, .. } = self.nest;
        let data = &loops.all[this];
        let least = self.frequencies[data.header] * WORTHWHILE;
        let blocks = data
            .own_blocks
            .iter()
            .copied()
            .filter(|&block| self.frequencies[block] >= least)
            .collect();
        let certain = blocks_that_always_run(func, cfg, data);
        let writes = self.aliases.writes_in(func, loops.blocks(this));
        Body { this, preheader: self.nest.preheader(this), writes, blocks, certain }
    }

    fn is_invariant(&self, body: &Body, operand: Operand) -> bool {
        operand.as_temp().is_none_or(|temp| {
            self.homes.get(temp).is_some_and(|&home| !self.nest.loops.contains(body.this, home))
        })
    }

    /// Whether an access in `block` can be made in the preheader without a new fault.
    fn can_load_early(&self, func: &Func, body: &Body, block: Block, region: Region) -> bool {
        if body.certain.contains(&block) || self.aliases.is_allocated(func, region) {
            return true;
        }
        // A load may also move if its place is always accessed next to the loop, with no call
        // between that could free it. The search backwards ends at a join, since another path to
        // that may hold such a call.
        let backwards = |block: Block| func.blocks[block].quads.iter().rev();
        let after = body.certain.iter().flat_map(|&block| backwards(block).take(QUADS_SEARCHED));
        let earlier = |&block: &Block| {
            if let [only] = *self.nest.cfg.predecessors(block) { Some(only) } else { None }
        };
        let way_in = std::iter::successors(Some(body.preheader), earlier)
            .take(BLOCKS_SEARCHED)
            .flat_map(backwards);
        let before = way_in
            .take(BLOCKS_SEARCHED * QUADS_SEARCHED)
            .take_while(|quad| !matches!(quad.op, Op::Call(_) | Op::Asm(_)));
        after.chain(before).any(|quad| match &quad.op {
            Op::Load(access) | Op::Store(access, _) => Region::of(access).covers(region),
            _ => false,
        })
    }

    fn can_hoist(&self, func: &Func, body: &Body, block: Block, quad: &Quad) -> bool {
        let is_fixed_call = quad.op.as_call().is_some_and(|call| {
            self.context.library(call).is_some_and(Library::always_gives_the_same)
        });
        let mut is_invariant = is_fixed_call || !quad.op.has_effect();
        quad.op.for_each_operand(|operand| {
            is_invariant = is_invariant && self.is_invariant(body, operand);
        });
        match &quad.op {
            _ if !is_invariant => false,
            Op::Load(access) => {
                let region = Region::of(access);
                let is_unchanged = |writes: &Vec<Reach>| {
                    !writes.iter().any(|&write| self.aliases.changes(write, region))
                };
                body.writes.as_ref().is_some_and(is_unchanged)
                    && self.can_load_early(func, body, block, region)
            }
            _ => is_fixed_call || body.certain.contains(&block) || can_speculate(func, quad),
        }
    }

    fn hoist(&mut self, func: &mut Func, body: &Body) {
        for &block in &body.blocks {
            for quad in &func.blocks[block].quads {
                if let Some(dest) = quad.dest.filter(|_| self.can_hoist(func, body, block, quad)) {
                    self.homes[dest] = body.preheader;
                }
            }
            let is_hoisted =
                |quad: &mut Quad| quad.dest.is_some_and(|dest| self.homes[dest] == body.preheader);
            let mut hoisted: Vec<Quad> =
                func.blocks[block].quads.extract_if(.., is_hoisted).collect();
            if !body.certain.contains(&block) {
                for quad in &mut hoisted {
                    speculate(quad);
                }
            }
            func.blocks[body.preheader].quads.extend(hoisted);
        }
    }

    /// Replaces the loads of a place that only the loop's own stores to it change. The stores stay.
    fn carry_memory(&self, func: &mut Func, body: &Body) {
        let Some(writes) = &body.writes else { return };
        let mut carried: Vec<(Region, Access)> = Vec::new();
        for &block in &body.blocks {
            for quad in &func.blocks[block].quads {
                let Op::Load(access @ Access { mode: Mode::Plain, .. }) = quad.op else { continue };
                let region = Region::of(&access);
                let is_own_store = |write: &Reach| *write == Reach::Region(region);
                if carried.len() < MOST_CARRIED
                    && writes.iter().any(is_own_store)
                    && self.is_invariant(body, access.base)
                    && !carried.iter().any(|other| other.0 == region)
                    && writes
                        .iter()
                        .all(|write| is_own_store(write) || !self.aliases.changes(*write, region))
                    && self.can_load_early(func, body, block, region)
                {
                    carried.push((region, access));
                }
            }
        }
        let blocks = &self.nest.loops.all[body.this].own_blocks;
        for (region, access) in carried {
            let is_plain_store =
                |op: &Op| matches!(op, Op::Store(Access { mode: Mode::Plain, .. }, _));
            let quads = || blocks.iter().flat_map(|&block| &func.blocks[block].quads);
            if quads().all(|quad| {
                self.aliases.writes(&quad.op) != Reach::Region(region) || is_plain_store(&quad.op)
            }) {
                carry(func, blocks, body.preheader, access);
            }
        }
    }
}

/// The blocks that run to their end once a loop is entered. A call may never return, and an exit or
/// an inner loop may skip the rest.
fn blocks_that_always_run(func: &Func, cfg: &Cfg, data: &LoopData) -> Vec<Block> {
    let may_not_end = |quad: &Quad| matches!(quad.op, Op::Call(_) | Op::Intrinsic(..) | Op::Asm(_));
    let mut certain = Vec::new();
    let mut block = data.header;
    while certain.len() < data.own_blocks.len() && !func.blocks[block].quads.iter().any(may_not_end)
    {
        certain.push(block);
        let &[next] = cfg.successors(block) else { break };
        block = next;
    }
    certain
}

fn carry(func: &mut Func, blocks: &[Block], preheader: Block, access: Access) {
    let (region, ty): (Region, Ty) = (Region::of(&access), access.width.ty());
    let variable = func.temps.push(ty);
    func.is_ssa = false;
    Builder::at_end(func, preheader).push(Some(variable), Op::Load(access));
    for &block in blocks {
        for quad in std::mem::take(&mut func.blocks[block].quads) {
            let mut builder = Builder { loc: quad.loc, ..Builder::at_end(func, block) };
            match (&quad.op, quad.dest) {
                (Op::Load(load @ Access { mode: Mode::Plain, .. }), Some(dest))
                    if Region::of(load) == region =>
                {
                    let value = builder.as_loaded(variable.into(), load.width, builder.temps[dest]);
                    builder.push(Some(dest), Op::Copy(value));
                    continue;
                }
                (Op::Store(store, value), _) if Region::of(store) == region => {
                    let value = builder.reinterpret(*value, ty);
                    builder.push(Some(variable), Op::Copy(value));
                }
                _ => {}
            }
            builder.quads.push(quad);
        }
    }
}
