//! Bounds liveness: where very many values live through very many blocks, the least used wait in
//! stack slots instead.
//!
//! No machine has registers for them, and their live sets would grow with the square of the
//! function. It works on quadruples in SSA form and keeps that form. Costs O(quads).

use svc_ir::flow::Cfg;
use svc_ir::{Access, Block, Func, Lists, Loc, Op, Operand, Quad, Slot, SlotData, Table, Temp, Ty};

/// How many values may be live into a block, on average. Real functions stay far below.
const LIVE_PER_BLOCK: usize = 64;
/// A value that lives through no more blocks than this is never demoted.
const SHORT_LIFE: usize = 32;
/// In a function with fewer blocks, even the square is small.
const FEWEST_BLOCKS: usize = 256;

pub fn demote(func: &mut Func) {
    let demoted =
        if func.blocks.len() >= FEWEST_BLOCKS { too_long_lived(func) } else { Vec::new() };
    if demoted.is_empty() {
        return;
    }
    let mut slots = func.temps.table(None);
    for temp in demoted {
        slots[temp] = Some(func.slots.push(SlotData { size: 8, align: 8, name: None }));
    }
    let mut traffic = Traffic {
        copies: func.temps.table(None),
        slots,
        temps: &mut func.temps,
        quads: Vec::new(),
    };
    for (block, data) in func.blocks.iter_mut() {
        for &param in &data.params {
            traffic.store(block, param);
        }
        for mut quad in std::mem::take(&mut data.quads) {
            quad.op.for_each_operand_mut(|operand| traffic.load(block, operand));
            let dest = quad.dest;
            traffic.quads.push(quad);
            if let Some(dest) = dest {
                traffic.store(block, dest);
            }
        }
        data.exit.for_each_operand_mut(|operand| traffic.load(block, operand));
        data.quads = std::mem::take(&mut traffic.quads);
    }
}

/// Walks back from each value's uses to its definition, the most used first, for as long as the
/// budget lasts.
fn too_long_lived(func: &Func) -> Vec<Temp> {
    let homes = func.homes();
    let mut uses = Vec::new();
    for (block, data) in func.blocks.iter() {
        data.for_each_operand(|operand| {
            uses.extend(
                operand.as_temp().filter(|&temp| homes[temp] != block).map(|temp| (temp, block)),
            )
        });
    }
    let (uses, cfg) = (Lists::grouped(func.temps.len(), &uses), Cfg::new(func));
    let mut candidates: Vec<Temp> =
        func.temps.indices().filter(|&temp| !uses.of(temp).is_empty()).collect();
    candidates.sort_by_key(|&temp| std::cmp::Reverse(uses.of(temp).len()));

    let (mut budget, mut reached_by) =
        (LIVE_PER_BLOCK * func.blocks.len(), func.blocks.table(None));
    candidates.retain(|&temp| {
        reached_by[homes[temp]] = Some(temp);
        let (mut pending, mut life) = (uses.of(temp).to_vec(), 0);
        while let Some(block) = pending.pop().filter(|_| life <= budget + SHORT_LIFE) {
            if reached_by[block].replace(temp) != Some(temp) {
                life += 1;
                pending.extend(cfg.predecessors(block));
            }
        }
        let is_too_long = life > budget + SHORT_LIFE;
        budget = budget.saturating_sub(life);
        is_too_long
    });
    candidates
}

/// Adds the stores and loads.
struct Traffic<'a> {
    slots: Table<Temp, Option<Slot>>,
    /// The temporary that holds each demoted value, and the block in which it does.
    copies: Table<Temp, Option<(Block, Temp)>>,
    temps: &'a mut Table<Temp, Ty>,
    quads: Vec<Quad>,
}

impl Traffic<'_> {
    fn access(&self, temp: Temp) -> Option<Access> {
        Some(Access::plain(self.slots[temp]?.into(), 0, self.temps[temp].width()))
    }

    fn store(&mut self, block: Block, temp: Temp) {
        if let Some(access) = self.access(temp) {
            self.quads.push(Quad {
                dest: None,
                op: Op::Store(access, temp.into()),
                loc: Loc::default(),
            });
            self.copies[temp] = Some((block, temp));
        }
    }

    fn load(&mut self, block: Block, operand: &mut Operand) {
        let Some((temp, access)) =
            operand.as_temp().and_then(|temp| Some((temp, self.access(temp)?)))
        else {
            return;
        };
        if self.copies[temp].is_none_or(|(holder, _)| holder != block) {
            let copy = self.temps.push(self.temps[temp]);
            self.quads.push(Quad { dest: Some(copy), op: Op::Load(access), loc: Loc::default() });
            self.copies[temp] = Some((block, copy));
        }
        if let Some((_, copy)) = self.copies[temp] {
            *operand = copy.into();
        }
    }
}
