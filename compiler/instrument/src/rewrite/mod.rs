//! Adds the checks to one function.
//!
//! It goes through the blocks in reverse postorder. Each keeps its number, and continues in new
//! blocks after each check. Costs O(quads), apart from finding dominators and loops.
//!
//! - `emit` writes quads, and the rare paths on which a check fails.
//! - `frame` lays out the variables, and begins and ends the call and its objects.
//! - `pointers` finds the memory that an access reaches, with `lookups` in the table of objects, and
//!   `memory` carries the access out.
//! - `unset` follows the shadows of values, and `arithmetic` tests their operations.
//! - `calls`, `arguments` and `variadic` pass all that to other functions, and `steps` serves the debugger.
//! - `races` shows the checker what threads share.

mod arguments;
mod arithmetic;
mod calls;
mod emit;
mod frame;
mod lookups;
mod memory;
mod pointers;
mod races;
mod steps;
mod unset;
mod variadic;

use rustc_hash::FxHashMap;
use svc_check::protocol::Check;
use svc_ir::flow::{Cfg, Dominators};
use svc_ir::{
    Block, Exit, Func, Inlining, Intrinsic, Loc, Op, Operand, Quad, Slot, Sym, Table, Temp, Ty,
};

use self::frame::Frame;
use self::lookups::Lookups;
use self::pointers::Bounds;
use crate::describe::Describer;
use crate::program::Program;

/// What is known of a temporary of the original function.
#[derive(Clone, Copy, Default)]
struct Facts {
    /// What stands for it, if it is only a copy.
    alias: Option<Operand>,
    /// Absent if it is certainly set.
    shadow: Option<Operand>,
    /// The pointer and the offset that it is the sum of.
    sum: Option<(Operand, Operand)>,
    bounds: Option<Bounds>,
    /// How many bits it needs as a signed number, if that is fewer than its type has.
    bits: Option<u32>,
}

struct Rewriter<'a> {
    program: &'a mut Program,
    describer: &'a mut Describer,
    func: &'a mut Func,
    this: Sym,
    /// Its number in the description.
    number: u32,
    is_library: bool,
    /// Whether the front end made it for checking. Only then does a sum have its pointer on the left.
    is_marked: bool,
    dominators: Dominators,
    /// The original block that is being rewritten, and the one that new quads go to.
    origin: Block,
    block: Block,
    loc: Loc,
    column: u32,
    facts: Table<Temp, Facts>,
    /// The shadows that a check has found to be zero, each with the block of that check.
    cleared: FxHashMap<Temp, Block>,
    /// The shadows that are zero only if these are.
    sources: FxHashMap<Temp, [Operand; 2]>,
    /// A value that is less than another can grow by 1, and that one can shrink by 1. Each such value and
    /// step has the block from which on that is known.
    free_steps: FxHashMap<(Operand, i64), Block>,
    frame: Frame,
    lookups: Lookups,
    shared_slots: Table<Slot, bool>,
    /// The classes of the next call's variadic arguments.
    classes: Vec<u8>,
}

pub fn run(func: &mut Func, this: Sym, program: &mut Program, describer: &mut Describer) {
    keep_inlinable(func);
    let (cfg, number) = (Cfg::new(func), describer.number_of(this));
    let dominators = Dominators::new(&cfg);
    let shared_slots = races::shared_slots(func);
    let mut rewriter = Rewriter {
        is_library: describer.function(number).is_library,
        is_marked: crate::is_marked(func),
        lookups: Lookups::new(func, &cfg, &dominators, program),
        frame: Frame::new(func, number, &shared_slots, program, describer),
        shared_slots,
        facts: func.temps.table(Facts::default()),
        program,
        describer,
        func,
        this,
        number,
        dominators,
        origin: Func::ENTRY,
        block: Func::ENTRY,
        loc: Loc::default(),
        column: 0,
        cleared: FxHashMap::default(),
        sources: FxHashMap::default(),
        free_steps: FxHashMap::default(),
        classes: Vec::new(),
    };
    let phis: Table<Block, Vec<Temp>> =
        rewriter.func.blocks.values().map(|block| block.params.clone()).collect();
    for &block in &cfg.order()[1..] {
        rewriter.add_phis(block, &phis[block]);
    }
    for &block in cfg.order() {
        rewriter.rewrite_block(block, &cfg, &phis);
    }
    rewriter.finish_frame();
    func.is_ssa = false;
    func.variables = Vec::new();
}

/// The checks make a function several times as large, but many of them fold away once it is inlined.
fn keep_inlinable(func: &mut Func) {
    const SMALL: usize = 24;
    let is_work = |quad: &&Quad| !matches!(quad.op, Op::Copy(_) | Op::Intrinsic(..));
    if func.attributes.inlining == Inlining::default()
        && func.quads().filter(is_work).count() <= SMALL
    {
        func.attributes.inlining = Inlining::Hinted;
    }
}

impl Rewriter<'_> {
    fn facts(&self, operand: Operand) -> Facts {
        operand.as_temp().and_then(|temp| self.facts.get(temp).copied()).unwrap_or_default()
    }

    fn resolve(&self, operand: Operand) -> Operand {
        self.facts(operand).alias.unwrap_or(operand)
    }

    fn is_bounded(&self, temp: Temp) -> bool {
        self.program.bounded.contains(&(self.this, temp))
    }

    /// Gives each phi others for its shadow and its bounds.
    fn add_phis(&mut self, block: Block, phis: &[Temp]) {
        for &phi in phis {
            let is_bounded = self.is_bounded(phi);
            let shadow_type = unset::shadow_type(self.func.temps[phi]);
            let mut new_phi = |ty| {
                let param = self.func.temps.push(ty);
                self.func.blocks[block].params.push(param);
                Operand::from(param)
            };
            let shadow = new_phi(shadow_type);
            let mut bounds = None;
            if is_bounded {
                bounds = Some(Bounds { offset: new_phi(Ty::I64), size: new_phi(Ty::I64) });
            }
            self.facts[phi] = Facts { shadow: Some(shadow), bounds, ..Facts::default() };
        }
    }

    fn rewrite_block(&mut self, block: Block, cfg: &Cfg, phis: &Table<Block, Vec<Temp>>) {
        let data = &mut self.func.blocks[block];
        let quads = std::mem::take(&mut data.quads);
        let exit = std::mem::take(&mut data.exit);
        let exit_loc = data.exit_loc;
        self.origin = block;
        self.block = block;
        self.column = 0;
        self.frame.enter(block);
        self.lookups.enter(block, cfg);
        if block == Func::ENTRY {
            self.begin_frame();
        }
        for Quad { dest, mut op, loc } in quads {
            self.move_to(loc);
            op.for_each_operand_mut(|operand| *operand = self.resolve(*operand));
            let may_free = lookups::may_free(&op, self.program);
            self.rewrite_among_threads(op, |this, op| this.rewrite_quad(dest, op));
            if may_free {
                self.lookups.forget();
            }
        }
        self.move_to(exit_loc);
        self.rewrite_exit(exit, cfg, phis);
        self.lookups.leave(block, self.block);
    }

    fn move_to(&mut self, loc: Loc) {
        if loc.line != self.loc.line {
            self.column = 0;
        }
        self.loc = loc;
    }

    fn rewrite_quad(&mut self, dest: Option<Temp>, op: Op) {
        match (op, dest) {
            (Op::Load(access), _) => self.rewrite_load(dest, access),
            (Op::Store(access, value), _) => self.rewrite_store(access, value),
            (Op::CopyMemory { to, from, size }, _) => self.rewrite_copy(to, from, size),
            (Op::FillMemory { to, byte, size }, _) => self.rewrite_fill(to, byte, size),
            (Op::Call(call), _) => self.rewrite_call(dest, *call),
            (Op::VaArg(va_arg), _) => self.rewrite_va_arg(dest, *va_arg),
            (Op::Intrinsic(intrinsic, width, args), _) if intrinsic.is_atomic() => {
                self.rewrite_atomic(dest, intrinsic, width, args);
            }
            (Op::Intrinsic(intrinsic, _, args), _) => self.rewrite_intrinsic(dest, intrinsic, args),
            (Op::Asm(asm), _) => self.rewrite_asm(*asm),
            (Op::Copy(value), Some(dest)) => self.rewrite_assignment(dest, value),
            (op, Some(dest)) => self.rewrite_operation(dest, op),
            (_, None) => {}
        }
    }

    /// `dest = value`. The copy of an address is a pointer in its own right, and no sum.
    fn rewrite_assignment(&mut self, dest: Temp, value: Operand) {
        let facts = self.facts(value);
        if matches!(value, Operand::Slot(..) | Operand::Sym(..)) || facts.sum.is_some() {
            let pointer = self.value(value);
            self.push(Some(dest), Op::Copy(pointer));
            self.facts[dest] = Facts { sum: None, ..facts };
        } else {
            self.facts[dest].alias = Some(value);
        }
    }

    fn rewrite_intrinsic(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        mut args: Vec<Operand>,
    ) {
        use Intrinsic::*;
        let number = |position: usize| args[position].as_int().unwrap_or(0);
        match (intrinsic, dest) {
            (CheckAt, _) => self.column = number(0) as u32,
            (CheckStatement, _) => self.step(true),
            (CheckDeclare, _) => self.declare(args[0], number(1) != 0),
            (CheckEnd, _) => self.end_scope(args[0]),
            (CheckArray, Some(dest)) => self.narrow(dest, args[0], args[1]),
            (CheckWhole, Some(dest)) => {
                let pointer = self.value(args[0]);
                self.push(Some(dest), Op::Copy(pointer));
                self.facts[dest].shadow = self.facts(args[0]).shadow;
            }
            (CheckShift, _) => self.check_shift(args[0], args[1], number(2), number(3) != 0),
            (CheckConvert, _) => self.check_conversion(args[0], number(1), number(2) != 0),
            (CheckArgument, _) => self.classes.push(number(0) as u8),
            (CheckNoResult, _) => self.check_result_is_unused(),
            (Alloca, Some(dest)) => self.allocate(dest, args[0], args[1]),
            (StackRestore, _) => self.restore_stack(args[0]),
            (VaStart, _) => self.start_arguments(args[0]),
            (ThreadAddress, Some(dest)) => self.rewrite_assignment(dest, args[0]),
            (_, Some(dest)) if let Some(answer) = intrinsic.cautious_answer(&args) => {
                self.rewrite_assignment(dest, answer);
            }
            (CheckArray | CheckWhole | Prefetch, _) => {}
            // Its message is read by the compiler, which knows nothing of tags.
            (Complain, _) => self.push(None, Op::intrinsic(intrinsic, args)),
            _ => {
                for arg in &mut args {
                    *arg = self.value(*arg);
                }
                self.push(dest, Op::intrinsic(intrinsic, args));
            }
        }
    }

    fn rewrite_exit(&mut self, mut exit: Exit, cfg: &Cfg, phis: &Table<Block, Vec<Temp>>) {
        exit.for_each_operand_mut(|operand| *operand = self.resolve(*operand));
        if let Exit::Return(value) = exit {
            return self.rewrite_return(value);
        }
        self.note_order(&exit, cfg);
        let mut tested = Vec::new();
        exit.for_each_own_operand(|operand| tested.push(operand));
        self.require_set(&tested, Check::UnsetBranch);
        for edge in exit.edges_mut() {
            let mut extra = Vec::new();
            for (&arg, &phi) in edge.args.iter().zip(&phis[edge.to]) {
                extra.push(self.shadow(arg));
                if self.is_bounded(phi) {
                    let Bounds { offset, size } = self.facts(arg).bounds.unwrap_or(Bounds::NONE);
                    extra.extend([offset, size]);
                }
            }
            edge.args.extend(extra);
        }
        // Edges that lead to one block must have the same arguments.
        let mut values = FxHashMap::default();
        exit.for_each_operand_mut(|operand| {
            *operand = *values.entry(*operand).or_insert_with(|| self.value(*operand));
        });
        self.end_block(exit);
    }
}
