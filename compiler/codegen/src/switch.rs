//! Switch lowering: groups the cases into jump tables, bit tests and single ranges, under a
//! balanced search tree.
//!
//! It works on quadruples in SSA form and keeps that form. Costs O(cases), plus the tables' sizes.

use svc_ir::{
    BinOp, Block, Case, Cond, Edge, Exit, Func, Loc, Op, Operand, Switch, Test, Ty, UnOp,
};

/// How a target likes its switches.
#[derive(Clone, Copy, Debug)]
pub struct SwitchStyle {
    /// The fewest cases that are worth a table; at least 2.
    pub table_cases: usize,
    /// Whether shifting a mask beats a table when the cases are close and lead to few places.
    pub bit_tests: bool,
}

/// A table has at most this many entries for each case.
const SPARSENESS: i128 = 12;
/// Up to this many clusters are tried one after another.
const LINEAR_SEARCH: usize = 3;
const BIT_TEST_CASES: usize = 3;
const BIT_TEST_TARGETS: usize = 2;
const MOST_COPIED_ARGUMENTS: usize = 64;

/// Rewrites every switch, so that each that remains has a variable value, at least two edges and a
/// small [`table`].
pub fn lower(func: &mut Func, style: SwitchStyle) {
    let mut changed = false;
    for block in func.blocks.indices() {
        let Exit::Switch(switch) = &func.blocks[block].exit else { continue };
        // Asked while the exit is in place, since the default may be this very block.
        let is_exhaustive = func.is_exhaustive(switch);
        let loc = func.blocks[block].exit_loc;
        if let Exit::Switch(switch) = std::mem::take(&mut func.blocks[block].exit) {
            let mut switch = switch.tidied();
            shorten_edges(func, &mut switch, loc);
            Lowering { func, switch: &switch, is_exhaustive, style, loc }.lower(block);
            changed = true;
        }
    }
    if changed {
        func.remove_unreachable_blocks();
    }
}

/// Moves each long list of arguments to a block of its own, since lowering may copy an edge for
/// every case.
fn shorten_edges(func: &mut Func, switch: &mut Switch, loc: Loc) {
    for edge in &mut switch.edges {
        if edge.args.len() > MOST_COPIED_ARGUMENTS {
            let between = func.new_block();
            func.blocks[between].exit = Exit::Jump(std::mem::replace(edge, between.into()));
            func.blocks[between].exit_loc = loc;
        }
    }
}

/// Whether [`lower`] has anything to do.
pub fn has_switch(func: &Func) -> bool {
    func.blocks.values().any(|block| matches!(block.exit, Exit::Switch(_)))
}

/// The lowest case of a lowered switch, and the position of the edge for each value from there on.
pub fn table(switch: &Switch) -> (i64, Vec<u32>) {
    let lowest = switch.cases[0].low;
    let mut entries = Vec::new();
    for case in &switch.cases {
        entries.resize((case.low - lowest) as usize, 0);
        entries.resize((case.high - lowest) as usize + 1, case.edge);
    }
    (lowest, entries)
}

/// Cases that one test handles.
#[derive(Clone, Copy)]
enum Cluster<'a> {
    Range(&'a Case),
    Bits(&'a [Case]),
    Table(&'a [Case]),
}

impl Cluster<'_> {
    fn lowest(self) -> i64 {
        match self {
            Cluster::Range(case) => case.low,
            Cluster::Bits(cases) | Cluster::Table(cases) => cases[0].low,
        }
    }
}

/// How many values lie between the first case and the last.
fn span(cases: &[Case]) -> i128 {
    i128::from(cases[cases.len() - 1].high) - i128::from(cases[0].low) + 1
}

/// The positions of the edges that the cases take, each once.
fn targets(cases: &[Case]) -> Vec<u32> {
    let mut edges: Vec<u32> = cases.iter().map(|case| case.edge).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

fn clusters(cases: &[Case], style: SwitchStyle) -> Vec<Cluster<'_>> {
    // Each run starts where the one before ends. A new case joins as many runs as stay dense with
    // it.
    let mut starts: Vec<usize> = Vec::new();
    for end in 1..=cases.len() {
        let mut start = end - 1;
        let is_dense =
            |start: &mut usize| span(&cases[*start..end]) <= SPARSENESS * (end - *start) as i128;
        while let Some(earlier) = starts.pop_if(is_dense) {
            start = earlier;
        }
        starts.push(start);
    }
    starts.push(cases.len());
    let mut clusters = Vec::new();
    for run in starts.windows(2).map(|pair| &cases[pair[0]..pair[1]]) {
        let fits_masks = run.len() >= BIT_TEST_CASES
            && span(run) <= 64
            && targets(run).len() <= BIT_TEST_TARGETS;
        if style.bit_tests && fits_masks {
            clusters.push(Cluster::Bits(run));
        } else if run.len() >= style.table_cases {
            clusters.push(Cluster::Table(run));
        } else {
            clusters.extend(run.iter().map(Cluster::Range));
        }
    }
    clusters
}

struct Lowering<'a> {
    func: &'a mut Func,
    switch: &'a Switch,
    /// Whether the default is impossible.
    is_exhaustive: bool,
    style: SwitchStyle,
    loc: Loc,
}

impl Lowering<'_> {
    fn lower(&mut self, block: Block) {
        let cases = &self.switch.cases;
        match self.switch.value.as_int() {
            Some(value) => {
                self.end(block, Exit::Jump(self.switch.edges[self.switch.edge_for(value)].clone()));
            }
            None if cases.is_empty() => self.end(block, Exit::Jump(self.edge(0))),
            None => self.search(block, &clusters(cases, self.style)),
        }
    }

    fn search(&mut self, mut block: Block, clusters: &[Cluster]) {
        if clusters.len() > LINEAR_SEARCH {
            let (low, high) = clusters.split_at(clusters.len() / 2);
            let (low_block, high_block) = (self.func.new_block(), self.func.new_block());
            let test = Test::new(self.switch.value, Cond::Lt, self.constant(high[0].lowest()));
            self.end(block, Exit::branch(test, low_block, high_block));
            self.search(low_block, low);
            return self.search(high_block, high);
        }
        for (position, &cluster) in clusters.iter().enumerate() {
            let otherwise = if position + 1 == clusters.len() {
                self.edge(0)
            } else {
                self.func.new_block().into()
            };
            let next = otherwise.to;
            match cluster {
                Cluster::Range(case) => self.test_range(block, case, otherwise),
                Cluster::Bits(cases) => self.test_bits(block, cases, otherwise),
                Cluster::Table(cases) => self.keep_table(block, cases, otherwise),
            }
            block = next;
        }
    }

    fn test_range(&mut self, block: Block, case: &Case, otherwise: Edge) {
        let test = if case.low == case.high {
            Test::new(self.switch.value, Cond::Eq, self.constant(case.low))
        } else {
            Test::new(
                self.offset(block, case.low),
                Cond::ULe,
                self.constant(case.high.wrapping_sub(case.low)),
            )
        };
        self.branch(block, test, self.edge(case.edge), otherwise);
    }

    fn test_bits(&mut self, block: Block, cases: &[Case], otherwise: Edge) {
        let highest = cases[cases.len() - 1].high;
        let lowest = if cases[0].low >= 0 && highest < 64 { 0 } else { cases[0].low };
        let mut position = self.offset(block, lowest);
        let mut inside = self.func.new_block();
        self.branch(
            block,
            Test::new(position, Cond::ULe, self.constant(highest - lowest)),
            inside.into(),
            otherwise,
        );
        if self.func.ty(position) == Ty::I64 {
            position =
                self.func.append(inside, Ty::I32, Op::Unary(UnOp::Trunc, position), self.loc);
        }
        let targets = targets(cases);
        for &target in &targets {
            let values = cases
                .iter()
                .filter(|case| case.edge == target)
                .flat_map(|case| case.low..=case.high);
            let mask = Operand::I64(values.fold(0, |mask, value| mask | 1 << (value - lowest)));
            let shifted = self.func.append(
                inside,
                Ty::I64,
                Op::binary(mask, BinOp::UShr, position),
                self.loc,
            );
            let bit = self.func.append(
                inside,
                Ty::I64,
                Op::binary(shifted, BinOp::And, Operand::I64(1)),
                self.loc,
            );
            let miss = if targets.last() == Some(&target) {
                self.edge(0)
            } else {
                self.func.new_block().into()
            };
            let next = miss.to;
            self.branch(inside, Test::new(bit, Cond::Ne, Operand::I64(0)), self.edge(target), miss);
            inside = next;
        }
    }

    fn keep_table(&mut self, block: Block, cases: &[Case], otherwise: Edge) {
        let targets = targets(cases);
        let renumbered = |case: &Case| Case {
            edge: targets.partition_point(|&to| to <= case.edge) as u32,
            ..*case
        };
        let cases = cases.iter().map(renumbered).collect();
        let edges = std::iter::once(otherwise)
            .chain(targets.iter().map(|&target| self.edge(target)))
            .collect();
        self.end(block, Exit::Switch(Switch { value: self.switch.value, cases, edges }));
    }

    /// The switch's value, less `lowest`.
    fn offset(&mut self, block: Block, lowest: i64) -> Operand {
        let value = self.switch.value;
        if lowest == 0 {
            return value;
        }
        let difference = Op::binary(value, BinOp::Add, self.constant(lowest.wrapping_neg()));
        self.func.append(block, self.func.ty(value), difference, self.loc)
    }

    fn branch(&mut self, block: Block, test: Test, then: Edge, otherwise: Edge) {
        let must_hold = self.is_exhaustive && otherwise.to == self.switch.edges[0].to;
        let exit = if must_hold {
            Exit::Jump(then)
        } else {
            Exit::Branch { test, edges: [then, otherwise], expected: None }
        };
        self.end(block, exit);
    }

    fn end(&mut self, block: Block, exit: Exit) {
        let data = &mut self.func.blocks[block];
        data.exit = exit;
        data.exit_loc = self.loc;
    }

    fn edge(&self, position: u32) -> Edge {
        self.switch.edges[position as usize].clone()
    }

    fn constant(&self, value: i64) -> Operand {
        Operand::from_bits(self.func.ty(self.switch.value), value)
    }
}
