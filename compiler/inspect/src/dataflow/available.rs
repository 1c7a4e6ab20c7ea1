//! Available expressions: those that every path has computed since their operands last changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use svc_ir::flow::Cfg;
use svc_ir::text::FuncText;
use svc_ir::{Block, Func, Mode, Module, Op, Quad, Ty};

use super::variables::{PrivateSlots, Variable};
use super::{Fact, Meet, Solution, Transfer, check_size, listed_blocks};
use crate::Error;

/// What an expression reads: a variable or, as `None`, any memory that a pointer may reach.
type Input = Option<Variable>;

struct Expressions<'a> {
    func: &'a Func,
    slots: PrivateSlots,
    numbers: HashMap<(Op, Ty), usize>,
    readers: BTreeMap<Input, Vec<usize>>,
}

impl Solution {
    pub fn available_expressions(module: &Module, func: &Func) -> Result<Solution, Error> {
        let (cfg, text) = (Cfg::new(func), FuncText::new(module, func));
        let mut expressions = Expressions {
            func,
            slots: PrivateSlots::new(func),
            numbers: HashMap::new(),
            readers: BTreeMap::new(),
        };
        let mut facts = Vec::new();
        for block in listed_blocks(func, &cfg) {
            for key in func.blocks[block].quads.iter().filter_map(|quad| expression_of(func, quad))
            {
                if !expressions.numbers.contains_key(&key) {
                    let name = format!("e{}", facts.len() + 1);
                    facts.push(Fact { name, text: text.op(&key.0), label: None });
                    expressions.add(key);
                }
            }
        }
        check_size(cfg.order().len(), facts.len())?;
        let transfer =
            |&block: &Block| expressions.transfer(block, text.names.labels[block].clone());
        let blocks = cfg.order().iter().map(transfer).collect();
        Solution::solve(&cfg, facts, blocks, Meet::Intersection)
    }
}

/// What a quad computes, in a form that is equal for two quads that compute the same.
fn expression_of(func: &Func, quad: &Quad) -> Option<(Op, Ty)> {
    let op = match quad.op {
        Op::Copy(_) => return None,
        Op::Binary { op, left, right, .. } => Op::binary(left, op, right),
        Op::Load(access) if access.mode == Mode::Plain => Op::Load(access),
        ref op if op.is_pure() => op.clone(),
        _ => return None,
    };
    Some((op, func.temps[quad.dest?]))
}

impl Expressions<'_> {
    fn add(&mut self, key: (Op, Ty)) {
        let number = self.numbers.len();
        let mut inputs: Vec<Input> = Vec::new();
        key.0.for_each_operand(|operand| {
            inputs.extend(operand.as_temp().map(|temp| Some(Variable::Temp(temp))));
        });
        if let Op::Load(access) = &key.0 {
            inputs.push(self.slots.accessed_by(access).map(Variable::Slot));
        }
        for input in inputs {
            self.readers.entry(input).or_default().push(number);
        }
        self.numbers.insert(key, number);
    }

    fn changed_by(&self, quad: &Quad) -> impl Iterator<Item = Input> {
        let memory = match &quad.op {
            Op::Store(access, _) => Some(self.slots.accessed_by(access).map(Variable::Slot)),
            op if op.has_effect() => Some(None),
            _ => None,
        };
        quad.dest.map(|dest| Some(Variable::Temp(dest))).into_iter().chain(memory)
    }

    fn transfer(&self, block: Block, label: String) -> Transfer {
        let data = &self.func.blocks[block];
        let (mut generated, mut killed) = (BTreeSet::new(), BTreeSet::new());
        let mut changed: BTreeSet<Input> = BTreeSet::new();
        let mut change = |input: Input, killed: &mut BTreeSet<usize>| {
            if changed.insert(input) {
                killed.extend(self.readers.get(&input).into_iter().flatten());
            }
        };
        // Going backwards, an expression survives unless an input of it has been changed.
        for quad in data.quads.iter().rev() {
            for input in self.changed_by(quad) {
                change(input, &mut killed);
            }
            let computed = expression_of(self.func, quad).map(|key| self.numbers[&key]);
            generated.extend(computed.filter(|number| !killed.contains(number)));
        }
        for &param in &data.params {
            change(Some(Variable::Temp(param)), &mut killed);
        }
        Transfer {
            block,
            label,
            killed: killed.difference(&generated).copied().collect(),
            generated: generated.into_iter().collect(),
        }
    }
}
