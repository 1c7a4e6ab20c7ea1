//! Rewrites a function into the quadruples that the VM has instructions for.
//!
//! Afterwards it is in SSA form, passes only scalars, has only `i32` switches that deserve a table,
//! and has no slot that is aligned more strictly than the stack.

mod calls;
mod intrinsics;

use svc_bytecode::STACK_ALIGNMENT;
use svc_codegen::{Target, switch};
use svc_ir::{
    BinOp, Block, Cond, Exit, Func, Loc, Op, Operand, Quad, Slot, Temp, Test, Ty, UnOp, ssa,
};

pub(crate) use self::calls::{Callee, scalar_signature, vm_type};
use crate::Problem;
use crate::symbols::Symbols;
use crate::target::Vm;

pub(crate) fn run(func: &mut Func, symbols: &Symbols) -> Result<(), Problem> {
    ssa::construct(func);
    svc_ir::vector::split(func, None);
    svc_codegen::demote(func);
    switch::lower(func, Vm::SWITCHES);
    let mut legalizer = Legalizer {
        func,
        symbols,
        quads: Vec::new(),
        waiting: Vec::new(),
        loc: Loc::default(),
        outgoing: None,
        result: None,
        varargs: None,
    };
    legalizer.add_hidden_params();
    for block in legalizer.func.blocks.indices() {
        legalizer.block(block)?;
    }
    svc_codegen::align_slots(func, STACK_ALIGNMENT);
    Ok(())
}

struct Legalizer<'a> {
    func: &'a mut Func,
    symbols: &'a Symbols,
    /// The new quads of the present block.
    quads: Vec<Quad>,
    /// Room for its old ones.
    waiting: Vec<Quad>,
    loc: Loc,
    /// The slot that all calls share for what they pass in memory.
    outgoing: Option<Slot>,
    /// The hidden parameter that says where an aggregate result goes, and its size.
    result: Option<(Temp, u64)>,
    /// The hidden parameter that points to the variadic arguments.
    varargs: Option<Temp>,
}

impl Legalizer<'_> {
    fn block(&mut self, block: Block) -> Result<(), Problem> {
        // This is asked while the block is whole, since a switch's default may be this very block.
        let is_exhaustive = match &self.func.blocks[block].exit {
            Exit::Switch(switch) => self.func.is_exhaustive(switch),
            _ => false,
        };
        // The new quads go into the block's own vector, which mostly has room for them.
        self.quads = std::mem::take(&mut self.func.blocks[block].quads);
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.append(&mut self.quads);
        for Quad { dest, op, loc } in waiting.drain(..) {
            self.loc = loc;
            match op {
                Op::Call(call) => self.call(dest, *call),
                Op::VaArg(va_arg) => self.va_arg(dest, *va_arg),
                Op::Intrinsic(intrinsic, width, args) => {
                    self.intrinsic(dest, intrinsic, width, args)?;
                }
                Op::Asm(asm) => self.asm(&asm)?,
                Op::Unary(UnOp::Expose | UnOp::Restrict, address) => {
                    self.emit(dest, Op::Copy(address));
                }
                op => self.emit(dest, op),
            }
        }
        self.waiting = waiting;
        self.loc = self.func.blocks[block].exit_loc;
        let mut exit = std::mem::take(&mut self.func.blocks[block].exit);
        match &mut exit {
            Exit::Return(value) => self.prepare_return(value),
            Exit::Switch(switch) if self.func.ty(switch.value) == Ty::I64 => {
                self.narrow_switch(switch, is_exhaustive);
            }
            _ => {}
        }
        let data = &mut self.func.blocks[block];
        data.quads = std::mem::take(&mut self.quads);
        data.exit = exit;
        Ok(())
    }

    fn emit(&mut self, dest: Option<Temp>, op: Op) {
        self.quads.push(Quad { dest, op, loc: self.loc });
    }

    fn compute(&mut self, ty: Ty, op: Op) -> Operand {
        let dest = self.func.temps.push(ty);
        self.emit(Some(dest), op);
        dest.into()
    }

    fn binary(&mut self, left: Operand, op: BinOp, right: Operand) -> Operand {
        self.compute(self.func.ty(left), Op::binary(left, op, right))
    }

    /// Assigns the result of a quad, if anything wants it.
    fn give(&mut self, dest: Option<Temp>, value: Operand) {
        if let Some(dest) = dest {
            let value = self.coerce(value, self.func.temps[dest]);
            self.emit(Some(dest), Op::Copy(value));
        }
    }

    /// Converts within a class. A register of the other class would have held nothing useful, so
    /// that gives zero.
    fn coerce(&mut self, value: Operand, to: Ty) -> Operand {
        let op = match (self.func.ty(value), to) {
            (from, to) if from == to => return value,
            (Ty::I32, Ty::I64) => UnOp::Sext,
            (Ty::I64, Ty::I32) => UnOp::Trunc,
            (Ty::F32, Ty::F64) | (Ty::F64, Ty::F32) => UnOp::FloatToFloat,
            _ => return Operand::zero(to),
        };
        svc_ir::eval::unary(op, value, to).unwrap_or_else(|| self.compute(to, Op::Unary(op, value)))
    }

    fn align_up(&mut self, address: Operand, align: i64) -> Operand {
        let beyond = self.binary(address, BinOp::Add, Operand::I64(align - 1));
        self.binary(beyond, BinOp::And, Operand::I64(-align))
    }

    /// Makes a switch on an `i64` one on an `i32` that counts from the lowest case.
    fn narrow_switch(&mut self, switch: &mut svc_ir::Switch, is_exhaustive: bool) {
        let lowest = switch.cases[0].low;
        for case in &mut switch.cases {
            (case.low, case.high) = (case.low - lowest, case.high - lowest);
        }
        let index = if lowest == 0 {
            switch.value
        } else {
            self.binary(switch.value, BinOp::Sub, Operand::I64(lowest))
        };
        let narrow = self.compute(Ty::I32, Op::Unary(UnOp::Trunc, index));
        // No value misses the cases of a computed `goto`.
        if is_exhaustive {
            switch.value = narrow;
            return;
        }
        let fits = Test::new(index, Cond::ULe, Operand::I64(i32::MAX.into()));
        switch.value = self.compute(Ty::I32, Op::select(fits, narrow, Operand::I32(-1)));
    }
}
