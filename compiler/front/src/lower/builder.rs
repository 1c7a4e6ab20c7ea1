//! Appends quads and blocks to the function, and tidies its control flow at the end.

use svc_ir::{
    BinOp, Block, Exit, Func, Intrinsic, Op, Operand, Quad, SlotData, Table, Temp, Ty, UnOp,
};

use super::Lowerer;
use crate::source::Pos;
use crate::types::Type;

impl Lowerer<'_, '_> {
    /// Gives the quads from here on the line of `pos`.
    pub(super) fn move_to(&mut self, pos: Pos) {
        if std::mem::replace(&mut self.pos, pos) == pos {
            return;
        }
        if let Some(loc) = self.loc_in(self.describer.region, pos) {
            self.loc = loc;
        }
    }

    pub(super) fn push(&mut self, dest: Option<Temp>, op: Op) {
        self.fresh = None;
        self.func.blocks[self.block].quads.push(Quad { dest, op, loc: self.loc });
    }

    pub(super) fn emit(&mut self, ty: Ty, op: Op) -> Operand {
        let dest = self.func.temps.push(ty);
        self.push(Some(dest), op);
        self.fresh = Some(dest);
        dest.into()
    }

    /// `dest = value`. If `value` was just computed it is computed into `dest` instead, and must
    /// not be used again.
    pub(super) fn assign(&mut self, dest: Temp, value: Operand) {
        match (self.fresh.take(), self.func.blocks[self.block].quads.last_mut()) {
            (Some(fresh), Some(last)) if value == fresh.into() => last.dest = Some(dest),
            _ => self.push(Some(dest), Op::Copy(value)),
        }
    }

    pub(super) fn unary(&mut self, op: UnOp, value: Operand, ty: Ty) -> Operand {
        let only_moves_bits = matches!(op, UnOp::Neg | UnOp::Abs | UnOp::Bitcast);
        if self.uses_fenv() && !only_moves_bits && (ty.is_float() || self.func.ty(value).is_float())
        {
            return self.emit_in_place(ty, Op::Unary(op, value));
        }
        svc_ir::eval::unary(op, value, ty).unwrap_or_else(|| self.emit(ty, Op::Unary(op, value)))
    }

    /// An operation that may wrap.
    pub(super) fn binary(&mut self, left: Operand, op: BinOp, right: Operand) -> Operand {
        if self.uses_fenv() && self.func.ty(left).is_float() {
            return self.emit_in_place(self.func.ty(left), Op::binary(left, op, right));
        }
        svc_ir::eval::binary(left, op, right)
            .unwrap_or_else(|| self.emit(self.func.ty(left), Op::binary(left, op, right)))
    }

    pub(super) fn shift(&mut self, value: Operand, op: BinOp, count: u32) -> Operand {
        if count == 0 { value } else { self.binary(value, op, Operand::I32(count as i32)) }
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Operand]) -> Operand {
        let op = Op::intrinsic(intrinsic, operands.to_vec());
        match intrinsic.result(svc_ir::Width::I64) {
            Some(ty) => self.emit(ty, op),
            None => {
                self.push(None, op);
                super::NOTHING
            }
        }
    }

    /// The address of new memory for a value of type `ty`.
    pub(super) fn scratch(&mut self, ty: Type) -> Operand {
        self.func
            .slots
            .push(SlotData { size: self.size(ty), align: self.types.align(ty), name: None })
            .into()
    }

    /// Ends the block. Quads that follow go to one that nothing leads to.
    pub(super) fn end(&mut self, exit: Exit) {
        let next = self.func.new_block();
        self.end_before(exit, next);
    }

    /// Ends the block, and goes on in `next`.
    pub(super) fn end_before(&mut self, exit: Exit, next: Block) {
        let block = &mut self.func.blocks[self.block];
        block.exit = exit;
        block.exit_loc = self.loc;
        self.block = next;
        self.fresh = None;
        self.order.push(next);
    }

    pub(super) fn fall_into(&mut self, next: Block) {
        self.end_before(Exit::jump(next), next);
    }

    /// The entry, and each block that holds something of the source, whether or not it can run.
    /// The exit of `last` is only the return that ends every function.
    pub(super) fn blocks_with_code(&self, last: Block) -> Vec<Block> {
        let has_code = |&block: &Block| {
            let data = &self.func.blocks[block];
            let has_own_exit =
                block != last && !matches!(data.exit, Exit::Jump(_) | Exit::Unreachable);
            block == Func::ENTRY || !data.quads.is_empty() || has_own_exit
        };
        self.order.iter().copied().filter(has_code).collect()
    }

    pub(super) fn reached_blocks(&self, roots: &[Block]) -> Table<Block, bool> {
        let mut reached = self.func.blocks.table(false);
        let mut pending = roots.to_vec();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block], true) {
                pending.extend(self.func.blocks[block].exit.successors());
            }
        }
        reached
    }

    /// Skips blocks that only jump, joins a block to its only predecessor, and drops the blocks
    /// that are left over. `reached` are those that the `roots` lead to.
    pub(super) fn tidy(&mut self, reached: &Table<Block, bool>, roots: &[Block]) {
        self.order.retain(|&block| reached[block]);
        self.skip_empty_blocks();
        let reached = self.reached_blocks(roots);
        let mut entries = self.func.blocks.table(0u32);
        for &block in self.order.iter().filter(|&&block| reached[block]) {
            for next in self.func.blocks[block].exit.successors() {
                entries[next] += 1;
            }
        }
        let mut is_gone = reached.table(false);
        let blocks = &mut self.func.blocks;
        for &block in self.order.iter().filter(|&&block| reached[block]) {
            while let Exit::Jump(svc_ir::Edge { to: next, .. }) = blocks[block].exit
                && entries[next] == 1
                && next != block
            {
                let mut joined = std::mem::take(&mut blocks[next]);
                let block = &mut blocks[block];
                block.quads.append(&mut joined.quads);
                block.exit = joined.exit;
                block.exit_loc = joined.exit_loc;
                is_gone[next] = true;
            }
        }
        // A label in an expression that was folded away is never begun, but a computed `goto` may
        // lead to it.
        let mut order = Vec::new();
        for block in self.order.iter().copied().chain(reached.indices()) {
            if reached[block] && !is_gone[block] {
                is_gone[block] = true;
                order.push(block);
            }
        }
        self.func.reorder_blocks(&order);
    }

    fn skip_empty_blocks(&mut self) {
        let blocks = &mut self.func.blocks;
        let mut destinations: Table<Block, Block> = blocks.indices().collect();
        // Most jumps go forward, so going backward finds the end of each run of them.
        for &block in self.order.iter().rev() {
            if let (Exit::Jump(edge), []) = (&blocks[block].exit, &blocks[block].quads[..]) {
                destinations[block] = destinations[edge.to];
            }
        }
        for &block in &self.order {
            for edge in blocks[block].exit.edges_mut().iter_mut() {
                edge.to = destinations[edge.to];
            }
        }
    }
}
