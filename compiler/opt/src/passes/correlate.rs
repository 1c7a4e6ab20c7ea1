//! Decides each test that follows from a branch which dominates it.
//!
//! Costs O(quads): a test is compared with only the latest few facts about its operand.

use svc_ir::flow::{Cfg, Dominators, Visit};
use svc_ir::{Block, Cond, Exit, Func, Op, Operand, Table, Temp, Test};

use crate::analysis::implication::implies;
use crate::context::Context;

const FACTS_TRIED: usize = 6;

pub fn run(func: &mut Func, _: &Context) {
    let cfg = Cfg::new(func);
    let facts_on_entry = facts_on_entry(func, &cfg);
    let mut known: Table<Temp, Vec<Test>> = func.temps.table(Vec::new());
    let subjects = |block: Block| {
        facts_on_entry[block]
            .into_iter()
            .flat_map(|fact| [fact.left, fact.right].map(|side| Some((side.as_temp()?, fact))))
            .flatten()
    };
    for visit in Dominators::new(&cfg).walk() {
        match visit {
            Visit::Leave(block) => {
                for (temp, _) in subjects(block) {
                    known[temp].pop();
                }
            }
            Visit::Enter(block) => {
                for (temp, fact) in subjects(block) {
                    known[temp].push(fact);
                }
                decide_tests(func, block, &known);
            }
        }
    }
    func.remove_unreachable_blocks();
}

/// For each block that has one way in, the integer test that holds on that way.
fn facts_on_entry(func: &Func, cfg: &Cfg) -> Table<Block, Option<Test>> {
    let mut facts = func.blocks.table(None);
    for data in func.blocks.values() {
        match &data.exit {
            Exit::Branch { test, edges: [then, otherwise], .. }
                if then.to != otherwise.to && func.ty(test.left).is_int() =>
            {
                facts[then.to] = Some(*test);
                facts[otherwise.to] = Some(test.negated());
            }
            Exit::Switch(switch) => {
                let mut ways = rustc_hash::FxHashMap::from_iter([(switch.edges[0].to, 1)]);
                let target = |case: &svc_ir::Case| switch.edges[case.edge as usize].to;
                for case in &switch.cases {
                    *ways.entry(target(case)).or_default() += 1;
                }
                for case in switch
                    .cases
                    .iter()
                    .filter(|case| case.low == case.high && ways[&target(case)] == 1)
                {
                    facts[target(case)] = Some(Test::new(
                        switch.value,
                        Cond::Eq,
                        Operand::from_bits(func.ty(switch.value), case.low),
                    ));
                }
            }
            _ => {}
        }
    }
    for (block, fact) in facts.iter_mut() {
        if cfg.predecessors(block).len() != 1 {
            *fact = None;
        }
    }
    facts
}

fn decide_tests(func: &mut Func, block: Block, known: &Table<Temp, Vec<Test>>) {
    let latest = |operand: Operand| {
        operand.as_temp().into_iter().flat_map(|temp| known[temp].iter().rev().take(FACTS_TRIED))
    };
    let outcome = |test: Test| latest(test.left).find_map(|&fact| implies(fact, test));
    let constant = |value: Operand| {
        latest(value)
            .find(|fact| fact.cond == Cond::Eq && fact.right.as_int().is_some())
            .map(|fact| fact.right)
    };

    let data = &mut func.blocks[block];
    for quad in &mut data.quads {
        let value = match &mut quad.op {
            Op::Compare(test) => outcome(*test).map(|holds| Operand::I32(holds.into())),
            Op::Select(select) => {
                outcome(select.test).map(|holds| if holds { select.then } else { select.otherwise })
            }
            // Elsewhere a constant is no better than a temporary that is already at hand.
            Op::Unary(..) | Op::Binary { .. } => {
                quad.op.for_each_operand_mut(|operand| {
                    *operand = constant(*operand).unwrap_or(*operand);
                });
                None
            }
            _ => None,
        };
        if let Some(value) = value {
            quad.op = Op::Copy(value);
        }
    }
    let edge = match &data.exit {
        Exit::Branch { test, .. } => outcome(*test).map(|holds| usize::from(!holds)),
        Exit::Switch(switch) => {
            constant(switch.value).and_then(Operand::as_int).map(|value| switch.edge_for(value))
        }
        _ => None,
    };
    if let Some(edge) = edge {
        data.exit = Exit::Jump(data.exit.edges()[edge].clone());
    }
}
