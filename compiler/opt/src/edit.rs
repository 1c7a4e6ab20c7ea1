//! The edits that many passes make.

use rustc_hash::FxHashMap;
use svc_ir::{Block, BlockData, Builder, Edge, Exit, Func, Op, Operand, Quad, Table, Temp, UnOp};

/// Temporaries that are to be replaced by other operands.
pub struct Substitution {
    replacements: Table<Temp, Option<Operand>>,
    replaced: Vec<Temp>,
}

impl Substitution {
    pub fn new(func: &Func) -> Substitution {
        Substitution { replacements: func.temps.table(None), replaced: Vec::new() }
    }

    pub fn insert(&mut self, temp: Temp, value: Operand) {
        self.replacements[temp] = Some(self.resolve(value));
        self.replaced.push(temp);
    }

    #[inline]
    pub fn resolve(&self, mut operand: Operand) -> Operand {
        while let Some(&Some(next)) = operand.as_temp().and_then(|temp| self.replacements.get(temp))
        {
            operand = next;
        }
        operand
    }

    pub fn contains(&self, temp: Temp) -> bool {
        matches!(self.replacements.get(temp), Some(Some(_)))
    }

    pub fn is_empty(&self) -> bool {
        self.replaced.is_empty()
    }

    /// Rewrites every use. The replaced temporaries' assignments stay.
    pub fn apply(&mut self, func: &mut Func) {
        if !self.is_empty() {
            self.lend_names(func);
            func.for_each_operand_mut(|operand| *operand = self.resolve(*operand));
        }
    }

    /// Passes each replaced temporary's name and variable on to what replaces it.
    pub fn lend_names(&mut self, func: &mut Func) {
        // A replacement can only have been replaced later, so going backwards shortens every chain.
        for &temp in self.replaced.iter().rev() {
            let value = self.resolve(temp.into());
            self.replacements[temp] = Some(value);
            func.lend_name(temp, value);
        }
        func.relocate_variables(|place| Some(self.resolve(place)));
    }
}

/// Passes each quad to `rewrite`, which gives it, or whatever replaces it, to the builder.
pub fn rewrite_quads(func: &mut Func, mut rewrite: impl FnMut(&mut Builder, Quad)) {
    let mut quads = Vec::new();
    for block in func.blocks.values_mut() {
        quads.append(&mut block.quads);
        for quad in quads.drain(..) {
            rewrite(
                &mut Builder { temps: &mut func.temps, quads: &mut block.quads, loc: quad.loc },
                quad,
            );
        }
    }
}

/// Drops the phis that are not wanted, and their arguments.
pub fn retain_phis(func: &mut Func, wanted: impl Fn(Temp) -> bool) {
    let mut masks: Table<Block, Option<Vec<bool>>> = func.blocks.table(None);
    for (block, data) in func.blocks.iter_mut() {
        if block != Func::ENTRY && !data.params.iter().all(|&param| wanted(param)) {
            let mask: Vec<bool> = data.params.iter().map(|&param| wanted(param)).collect();
            retain_by_mask(&mut data.params, &mask);
            masks[block] = Some(mask);
        }
    }
    for edge in func.blocks.values_mut().flat_map(|block| block.exit.edges_mut()) {
        if let Some(mask) = &masks[edge.to] {
            retain_by_mask(&mut edge.args, mask);
        }
    }
}

pub fn retain_by_mask<T>(items: &mut Vec<T>, mask: &[bool]) {
    let mut mask = mask.iter();
    items.retain(|_| mask.next() == Some(&true));
}

/// Makes every edge from `from` to `old` lead to `new`.
pub fn redirect(func: &mut Func, from: Block, old: Block, new: Block) {
    for edge in edges_to(func, from, old) {
        edge.to = new;
    }
}

pub fn edges_to(func: &mut Func, from: Block, to: Block) -> impl Iterator<Item = &mut Edge> {
    func.blocks[from].exit.edges_mut().iter_mut().filter(move |edge| edge.to == to)
}

/// The arguments of the edges from `from` to `to`, of which there must be one.
pub fn arguments(func: &Func, from: Block, to: Block) -> &[Operand] {
    &func.blocks[from]
        .exit
        .edges()
        .iter()
        .find(|edge| edge.to == to)
        .expect("the blocks are adjacent")
        .args
}

/// What an operand in the block that `edge` leads to is, if control came that way.
pub fn seen_through(func: &Func, edge: &Edge, operand: Operand) -> Operand {
    let phi = func.blocks[edge.to].params.iter().position(|&phi| operand == phi.into());
    phi.map_or(operand, |at| edge.args[at])
}

/// A new block that takes the same parameters as `to` and passes them on to it.
pub fn new_block_before(func: &mut Func, to: Block) -> Block {
    let params: Vec<Temp> =
        func.blocks[to].params.clone().into_iter().map(|param| func.new_version(param)).collect();
    let exit = Exit::Jump(Edge { to, args: params.iter().map(|&param| param.into()).collect() });
    func.blocks.push(BlockData {
        params,
        exit,
        exit_loc: func.blocks[to].exit_loc,
        ..BlockData::default()
    })
}

/// Copies a block, temporaries and all. That breaks SSA form until [`svc_ir::ssa::construct`]
/// repairs it.
pub fn duplicate_block(func: &mut Func, block: Block) -> Block {
    func.is_ssa = false;
    func.blocks.push(func.blocks[block].clone())
}

/// Copies some blocks in the same way, and gives the copy of each. The edges among them join the copies.
pub fn duplicate_blocks(func: &mut Func, blocks: &[Block]) -> FxHashMap<Block, Block> {
    let copies: FxHashMap<Block, Block> =
        blocks.iter().map(|&block| (block, duplicate_block(func, block))).collect();
    for block in blocks {
        for edge in func.blocks[copies[block]].exit.edges_mut() {
            edge.to = *copies.get(&edge.to).unwrap_or(&edge.to);
        }
    }
    copies
}

/// Roughly how many instructions a block becomes.
pub fn size_of(block: &BlockData) -> usize {
    let quads = block.quads.iter().map(|quad| match &quad.op {
        Op::Copy(_) | Op::Unary(UnOp::Trunc | UnOp::Zext | UnOp::Sext, _) => 0,
        Op::Call(call) => 2 + call.args.len(),
        Op::CopyMemory { .. } | Op::FillMemory { .. } | Op::Select(_) => 3,
        Op::VaArg(_) | Op::Asm(_) => 8,
        _ => 1,
    });
    quads.sum::<usize>() + block.exit.edges().len().saturating_sub(1)
}

/// A second `setjmp`, or a second copy of an `asm` with a label in it, would change the program.
pub fn can_duplicate(block: &BlockData) -> bool {
    !block.quads.iter().any(|quad| {
        matches!(quad.op, Op::Asm(_)) || quad.op.as_call().is_some_and(|call| call.returns_twice)
    })
}

/// Readies a quad to run where the program would not have run it, and so has promised nothing about
/// it.
pub fn speculate(quad: &mut Quad) {
    if let Op::Binary { no_wrap, .. } = &mut quad.op {
        *no_wrap = false;
    }
}

/// Whether a quad may run where the program would not have run it.
pub fn can_speculate(func: &Func, quad: &Quad) -> bool {
    match quad.op {
        Op::Binary { op, right, .. } if op.is_division() && func.ty(right).is_int() => {
            right.as_int().is_some_and(|divisor| divisor != 0 && divisor != -1)
        }
        // These can raise a floating-point exception, which a program may test for or trap.
        Op::Binary { left, .. } if !func.ty(left).is_int() => false,
        Op::Compare(test) => func.ty(test.left).is_int(),
        Op::Select(ref select) => func.ty(select.test.left).is_int(),
        Op::Unary(op, value) if !func.ty(value).is_int() => {
            matches!(op, UnOp::Neg | UnOp::Abs | UnOp::Bitcast)
        }
        Op::Vector(ref vector) => !vector.may_raise(),
        Op::Machine(_) => false,
        _ => quad.op.is_pure(),
    }
}
