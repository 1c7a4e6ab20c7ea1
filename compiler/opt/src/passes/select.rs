//! If-conversion: a branch round a little arithmetic becomes selects, and two tests that bound one
//! value become one unsigned comparison.
//!
//! Costs O(quads).

use svc_ir::flow::Cfg;
use svc_ir::{Arch, BinOp, Block, Builder, Cond, Edge, Exit, Func, Op, Operand, Test, UnOp};

use crate::analysis::implication::range_where;
use crate::context::Context;
use crate::edit::{can_speculate, speculate};

pub fn run(func: &mut Func, context: &Context) {
    let cfg = Cfg::new(func);
    for &block in cfg.order().iter().rev() {
        join_range_tests(func, &cfg, block);
        convert(func, &cfg, block, context.arch);
    }
    func.remove_unreachable_blocks();
}

/// Two tests in a row that lead `inside` if a value is in a range, and otherwise `outside`.
struct RangeTest {
    value: Operand,
    low: i64,
    high: i64,
    inside: Edge,
    outside: Edge,
}

/// The integer test that leads along one side of a block's branch, that edge, and the other.
fn oriented(func: &Func, block: Block, side: usize) -> Option<(Test, &Edge, &Edge)> {
    let Exit::Branch { test, edges, expected: None } = &func.blocks[block].exit else {
        return None;
    };
    if !func.ty(test.left).is_int() {
        return None;
    }
    let test = if side == 0 { *test } else { test.negated() };
    Some((test, &edges[side], &edges[1 - side]))
}

/// The range test that takes these sides of the branch of `block` and of the one after it.
fn range_test(func: &Func, cfg: &Cfg, block: Block, sides: [usize; 2]) -> Option<RangeTest> {
    let (outer, onward, outside) = oriented(func, block, sides[0])?;
    let middle = &func.blocks[onward.to];
    if !middle.quads.is_empty()
        || !middle.params.is_empty()
        || cfg.predecessors(onward.to) != [block]
    {
        return None;
    }
    let (inner, inside, also_outside) = oriented(func, onward.to, sides[1])?;
    let (first, second) = (range_where(outer)?, range_where(inner)?);
    let (low, high) = (first.0.max(second.0), first.1.min(second.1));
    if outer.left != inner.left || outside != also_outside || low > high {
        return None;
    }
    Some(RangeTest {
        value: outer.left,
        low,
        high,
        inside: inside.clone(),
        outside: outside.clone(),
    })
}

fn join_range_tests(func: &mut Func, cfg: &Cfg, block: Block) -> Option<()> {
    let mut all_sides = [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter();
    let RangeTest { value, low, high, inside, outside } =
        all_sides.find_map(|sides| range_test(func, cfg, block, sides))?;
    let mut builder = Builder::at_end(func, block);
    let offset =
        if low == 0 { value } else { builder.with_constant(value, BinOp::Add, low.wrapping_neg()) };
    let test =
        Test::new(offset, Cond::ULe, Operand::from_bits(builder.ty(value), high.wrapping_sub(low)));
    func.blocks[block].exit = Exit::Branch { test, edges: [inside, outside], expected: None };
    Some(())
}

/// One side of a branch: the block that only it runs, if there is one, and where it goes then.
fn side(func: &Func, cfg: &Cfg, from: Block, edge: &Edge) -> (Option<Block>, Edge) {
    let data = &func.blocks[edge.to];
    match &data.exit {
        Exit::Jump(onward) if cfg.predecessors(edge.to) == [from] && data.params.is_empty() => {
            (Some(edge.to), onward.clone())
        }
        _ => (None, edge.clone()),
    }
}

/// Whether an operator gives an integer, given one.
fn stays_integer(op: UnOp) -> bool {
    !matches!(op, UnOp::IntToFloat | UnOp::UintToFloat | UnOp::Bitcast)
}

fn convert(func: &mut Func, cfg: &Cfg, block: Block, arch: Arch) -> Option<()> {
    let Exit::Branch { test, ref edges, expected: None } = func.blocks[block].exit else {
        return None;
    };
    let [(then_block, then), (else_block, otherwise)] =
        edges.each_ref().map(|edge| side(func, cfg, block, edge));
    if then.to != otherwise.to || edges[0].to == edges[1].to {
        return None;
    }
    let quads =
        || [then_block, else_block].into_iter().flatten().flat_map(|side| &func.blocks[side].quads);
    let is_cheap = |op: &Op| match op {
        Op::Binary { op, left, .. } => func.ty(*left).is_int() && !op.is_division(),
        Op::Unary(op, value) => func.ty(*value).is_int() && stays_integer(*op),
        op => matches!(op, Op::Copy(_) | Op::Compare(_) | Op::Select(_)),
    };
    let choices: Vec<(Operand, Operand)> =
        then.args.iter().copied().zip(otherwise.args.iter().copied()).collect();
    let differing = || choices.iter().filter(|(a, b)| a != b);
    let is_flag = |&(a, b): &(Operand, Operand)| {
        a.as_int().zip(b.as_int()).is_some_and(|pair| pair == (1, 0) || pair == (0, 1))
    };
    let speculated = quads().take(8).count();
    let pays = if arch.description().has_conditional_move {
        speculated + 2 * differing().count() <= 6
    } else {
        // Even without a conditional move, a comparison is a value.
        speculated == 0 && differing().count() == 1 && differing().all(is_flag)
    };
    // Native code selects a float by a branch, unless it is a minimum or a maximum.
    let is_extremum = |&(a, b): &(Operand, Operand)| {
        matches!(test.cond, Cond::Lt | Cond::Gt)
            && [(a, b), (b, a)].contains(&(test.left, test.right))
    };
    let needs_branch = arch.is_native()
        && (differing().any(|choice| !func.ty(choice.0).is_int() && !is_extremum(choice))
            || func.ty(test.left).is_float()
                && test.cond.is_equality()
                && !differing().all(is_flag));
    let has_vectors = differing().any(|choice| func.ty(choice.0).is_vector());
    if !pays
        || needs_branch
        || has_vectors
        || !quads().all(|quad| is_cheap(&quad.op) && can_speculate(func, quad))
    {
        return None;
    }
    for side in [then_block, else_block].into_iter().flatten() {
        let mut quads = std::mem::take(&mut func.blocks[side].quads);
        for quad in &mut quads {
            speculate(quad);
        }
        func.blocks[block].quads.append(&mut quads);
    }
    let mut builder = Builder::at_end(func, block);
    let args = choices
        .into_iter()
        .map(|(a, b)| if a == b { a } else { builder.value(builder.ty(a), Op::select(test, a, b)) })
        .collect();
    func.blocks[block].exit = Exit::Jump(Edge { to: then.to, args });
    Some(())
}
