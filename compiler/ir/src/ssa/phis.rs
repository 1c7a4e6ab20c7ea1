//! Decides where phis go: at the joins where a variable is live and its assignments meet.
//!
//! N variables that meet at a join with N ways in would need N² arguments, as in the loop of an
//! option parser, and finding where they are live takes as many steps. So the work has a budget in
//! proportion to the function, on which the most used variables have the first claim.

use std::cmp::Reverse;

use crate::flow::{Cfg, Dominators, Mentions, mentions};
use crate::{Block, Func, Lists, Operand, Table, Temp};

/// The budget is counted in edges that are followed to find where a variable is live. Ordinary
/// functions use a small part of it.
const BUDGET_PER_EDGE: usize = 128;
const LEAST_BUDGET: usize = 1 << 15;
/// An argument costs more than a step, because every later pass handles it again.
const ARGUMENT_COST: usize = 8;
/// A variable may spend this for each block that mentions it, even when the budget is used up, so
/// that a huge function's short-lived variables still get phis.
const ALLOWANCE_PER_MENTION: usize = 32;

pub(super) struct Plan {
    /// Each join with a variable that needs a phi there, in ascending order.
    phis: Vec<(Block, Temp)>,
    /// The variables that get no phis.
    pub too_costly: Vec<Temp>,
}

pub(super) fn plan(
    func: &Func,
    cfg: &Cfg,
    dominators: &Dominators,
    is_variable: &Table<Temp, bool>,
) -> Plan {
    let mentions = mentions(func, |temp| is_variable[temp]);
    let mut variables: Vec<Temp> =
        mentions.indices().filter(|&temp| !mentions[temp].read_first.is_empty()).collect();
    variables.sort_by_key(|&variable| Reverse(mentions[variable].count()));

    let mut search = Search::new(func, cfg, dominators);
    let mut budget = budget(func);
    let mut plan = Plan { phis: Vec::new(), too_costly: Vec::new() };
    for variable in variables {
        let mentions = &mentions[variable];
        let limit = budget + ALLOWANCE_PER_MENTION * mentions.count();
        let cost = search.find_joins(variable, mentions, limit);
        if cost <= limit {
            plan.phis.extend(search.joins.iter().map(|&join| (join, variable)));
        } else {
            plan.too_costly.push(variable);
        }
        budget = budget.saturating_sub(cost);
    }
    plan.phis.sort_unstable();
    plan
}

/// The arguments that are there already count too, or else each repair could add as many again.
fn budget(func: &Func) -> usize {
    let (mut edges, mut arguments) = (0, 0);
    for edge in func.blocks.values().flat_map(|block| block.exit.edges()) {
        edges += 1;
        arguments += edge.args.len();
    }
    (LEAST_BUDGET + BUDGET_PER_EDGE * edges).saturating_sub(ARGUMENT_COST * arguments)
}

impl Plan {
    /// Makes each variable a parameter of its joins, and an argument of the edges to them.
    pub fn add_phis(&self, func: &mut Func) {
        let phis = Lists::grouped(func.blocks.len(), &self.phis);
        for (block, data) in func.blocks.iter_mut() {
            data.params.extend(phis.of(block));
            for edge in data.exit.edges_mut() {
                edge.args.extend(phis.of(edge.to).iter().map(|&variable| Operand::Temp(variable)));
            }
        }
    }
}

/// The last variable that a block was found to assign, to have live on entry, and to need a phi of.
#[derive(Clone, Copy, Default)]
struct Marks {
    assigns: Option<Temp>,
    live_in: Option<Temp>,
    joins: Option<Temp>,
}

/// Looks at one variable after another.
struct Search<'a> {
    cfg: &'a Cfg,
    frontiers: Lists<Block, Block>,
    marks: Table<Block, Marks>,
    pending: Vec<Block>,
    /// The blocks where the last variable needs a phi.
    joins: Vec<Block>,
}

impl<'a> Search<'a> {
    fn new(func: &Func, cfg: &'a Cfg, dominators: &Dominators) -> Self {
        Search {
            cfg,
            frontiers: dominators.frontiers(cfg),
            marks: func.blocks.table(Marks::default()),
            pending: Vec::new(),
            joins: Vec::new(),
        }
    }

    /// Fills in `joins` and gives the cost. It gives up as soon as that would pass `limit`.
    fn find_joins(&mut self, variable: Temp, mentions: &Mentions, limit: usize) -> usize {
        let mut cost = self.mark_live_blocks(variable, mentions, limit);
        self.joins.clear();
        self.pending.clear();
        self.pending.extend(&mentions.assigned);
        while cost <= limit
            && let Some(block) = self.pending.pop()
        {
            for &join in self.frontiers.of(block) {
                let marks = &mut self.marks[join];
                if marks.live_in == Some(variable) && marks.joins != Some(variable) {
                    marks.joins = Some(variable);
                    self.joins.push(join);
                    self.pending.push(join);
                    cost += ARGUMENT_COST * self.cfg.predecessors(join).len();
                }
            }
        }
        cost
    }

    /// Walks back from the reads of a variable to its assignments, and gives the cost.
    fn mark_live_blocks(&mut self, variable: Temp, mentions: &Mentions, limit: usize) -> usize {
        let mark = Some(variable);
        for &block in &mentions.assigned {
            self.marks[block].assigns = mark;
        }
        self.pending.clear();
        self.pending.extend(&mentions.read_first);
        let mut cost = 0;
        while let Some(block) = self.pending.pop() {
            if self.marks[block].live_in == mark {
                continue;
            }
            self.marks[block].live_in = mark;
            let predecessors = self.cfg.predecessors(block);
            cost += predecessors.len();
            if cost > limit {
                break;
            }
            for &from in predecessors {
                if self.marks[from].assigns != mark {
                    self.pending.push(from);
                }
            }
        }
        cost
    }
}
