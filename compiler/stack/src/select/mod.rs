//! Instruction selection. Each expression tree becomes one statement, which the allocator sees as
//! one instruction whose operands are the tree's leaves.

mod expression;
mod trees;

use std::ops::Range;

use smallvec::SmallVec;
use svc_bytecode::{Instr, MAX_OPERANDS, Signature, Type};
use svc_codegen::{Constraint, Effects, MachineFunction, MachineOperand, RegSet, switch};
use svc_ir::{Block, Exit, Func, Loc, Op, Operand, Quad, Temp, UnOp};

use self::trees::Trees;
use crate::Problem;
use crate::frame::Frame;
use crate::legalize::vm_type;
use crate::symbols::Symbols;
use crate::target::Vm;

/// The most operands that one tree has on the stack: a select keeps three while it computes its
/// fourth.
pub(crate) const MAX_TREE_OPERANDS: usize = 4 * (trees::MAX_DEPTH as usize + 2);

/// A part of a statement.
pub(crate) enum Piece {
    Instr(Instr),
    /// `lod` of the statement's next operand.
    Read(Type),
    /// What follows came from here.
    Line(Loc),
}

/// Code that leaves at most one value on the stack, and what then becomes of that.
pub(crate) struct Statement {
    /// Positions in [`Statements::pieces`].
    pub pieces: Range<usize>,
    pub end: End,
}

pub(crate) enum End {
    /// Nothing is left, or the next statement begins with it.
    Nothing,
    /// It goes to the last operand.
    Write(Type),
    /// The operands receive these parameters.
    Enter(Vec<usize>),
    /// The first edge is taken if its being non-zero equals this.
    Branch(bool),
    /// It indexes this table of edges.
    Table(Vec<u32>),
}

/// What the statements of one function refer to.
#[derive(Default)]
pub(crate) struct Statements {
    pub pieces: Vec<Piece>,
    /// Those of its `calli` instructions.
    pub signatures: Vec<Signature>,
}

type Reads = SmallVec<[Temp; 8]>;

/// A statement that the allocator has not been told of yet.
struct Draft {
    pieces: Range<usize>,
    reads: Reads,
    effects: Effects,
    loc: Loc,
}

pub(crate) fn run(
    func: &Func,
    symbols: &Symbols,
    frame: &Frame,
) -> Result<(MachineFunction<Vm>, Statements), Problem> {
    let calls = func.quads().filter_map(|quad| quad.op.as_call());
    if calls
        .map(|call| call.args.len())
        .chain([func.params().len()])
        .any(|args| args + MAX_TREE_OPERANDS > MAX_OPERANDS)
    {
        return Err(Problem::TooManyArguments);
    }
    let mut selector = Selector {
        func,
        symbols,
        frame,
        trees: Trees::new(func),
        machine: MachineFunction::new(func),
        out: Statements::default(),
        block: Func::ENTRY,
        reads: Reads::new(),
        last_call: None,
    };
    selector.enter();
    for block in selector.machine.cfg().order().to_vec() {
        selector.block(block);
    }
    Ok((selector.machine, selector.out))
}

struct Selector<'a> {
    func: &'a Func,
    symbols: &'a Symbols,
    frame: &'a Frame,
    trees: Trees<'a>,
    machine: MachineFunction<Vm>,
    out: Statements,
    block: Block,
    /// The leaves of the present statement.
    reads: Reads,
    /// A call whose result may yet stay on the stack, if the next statement begins with it.
    last_call: Option<(Draft, Temp)>,
}

impl<'a> Selector<'a> {
    fn enter(&mut self) {
        let used = self
            .func
            .params()
            .iter()
            .enumerate()
            .filter(|&(_, &param)| self.trees.use_counts[param] > 0);
        let (positions, operands): (Vec<_>, Vec<_>) =
            used.map(|(at, &param)| (at, MachineOperand::write(param, Constraint::Any))).unzip();
        let statement = Statement { pieces: 0..0, end: End::Enter(positions) };
        self.machine.push(Func::ENTRY, statement, &operands, Effects::NONE, Loc::default());
    }

    fn block(&mut self, block: Block) {
        self.block = block;
        let data = &self.func.blocks[block];
        for quad in self.trees.plan(data) {
            self.statement(quad);
        }
        self.exit(&data.exit, data.exit_loc);
        self.machine.pass_arguments(block, &data.exit);
    }

    fn statement(&mut self, quad: &'a Quad) {
        // A local that holds an `i64` can be read as an `i32`.
        if let (Some(dest), Op::Copy(value) | Op::Unary(UnOp::Trunc, value)) = (quad.dest, &quad.op)
            && value.as_temp().is_some()
            && self.trees.folded(*value).is_none()
        {
            self.settle_last_call();
            return self.machine.alias(dest, *value);
        }
        let start = self.out.pieces.len();
        let leaves_value = self.compute(quad);
        let dest = quad.dest.filter(|&dest| self.trees.use_counts[dest] > 0);
        if leaves_value && dest.is_none() {
            self.instr(Instr::Pop);
        }
        let effects = match quad.op.as_call() {
            Some(call) if call.returns_twice => {
                Effects { returns_twice: true, ..Effects::call(RegSet::EMPTY) }
            }
            Some(call) if self.builtin(call).is_none() => Effects::call(RegSet::EMPTY),
            _ => Effects::NONE,
        };
        let draft = self.draft(start, effects, quad.loc);
        match dest {
            // No local but a slot survives it, so its result is assigned by a statement of its own.
            Some(dest) if effects.returns_twice => {
                self.finish(draft, End::Nothing, None);
                let nothing = self.draft(self.out.pieces.len(), Effects::NONE, quad.loc);
                self.assign(nothing, dest);
            }
            Some(dest) if effects.is_call && self.trees.is_pushed_once(dest) => {
                self.last_call = Some((draft, dest));
            }
            Some(dest) => self.assign(draft, dest),
            None => self.finish(draft, End::Nothing, None),
        }
    }

    fn exit(&mut self, exit: &Exit, loc: Loc) {
        let start = self.out.pieces.len();
        let mut end = End::Nothing;
        match exit {
            Exit::Jump(_) => return self.settle_last_call(),
            Exit::Branch { test, .. } => end = End::Branch(self.condition(*test)),
            Exit::Switch(table) => {
                let (lowest, edges) = switch::table(table);
                self.push(table.value);
                if lowest != 0 {
                    self.instr(Instr::LdcI32((lowest as i32).wrapping_neg()));
                    self.instr(Instr::Binary(svc_bytecode::BinaryOp::Add, Type::I32));
                }
                end = End::Table(edges);
            }
            Exit::Return(Some(value)) => {
                self.push(*value);
                self.instr(Instr::Retv);
            }
            Exit::Return(None) => self.instr(Instr::Ret),
            Exit::Unreachable => self.instr(Instr::Unreachable),
        }
        let draft = self.draft(start, Effects::NONE, loc);
        self.finish(draft, end, None);
    }

    /// Closes the statement whose pieces begin at `start`.
    fn draft(&mut self, start: usize, effects: Effects, loc: Loc) -> Draft {
        let mut draft = Draft {
            pieces: start..self.out.pieces.len(),
            reads: std::mem::take(&mut self.reads),
            effects,
            loc,
        };
        if let Some((call, result)) = self.last_call.take() {
            let first = self.out.pieces.get(start);
            let is_result = |ty| draft.reads[0] == result && ty == vm_type(self.func.temps[result]);
            if matches!(first, Some(&Piece::Read(ty)) if is_result(ty)) {
                draft.pieces.start += 1;
                draft.reads.remove(0);
                self.finish(call, End::Nothing, None);
            } else {
                self.assign(call, result);
            }
        }
        draft
    }

    fn settle_last_call(&mut self) {
        if let Some((call, result)) = self.last_call.take() {
            self.assign(call, result);
        }
    }

    fn assign(&mut self, draft: Draft, dest: Temp) {
        self.finish(draft, End::Write(vm_type(self.func.temps[dest])), Some(dest));
    }

    fn finish(
        &mut self,
        Draft { pieces, reads, effects, loc }: Draft,
        end: End,
        dest: Option<Temp>,
    ) {
        let read = |temp: Temp| {
            MachineOperand::read(self.machine.value(Operand::Temp(temp)), Constraint::Any)
        };
        let mut operands: SmallVec<[MachineOperand; 8]> = reads.into_iter().map(read).collect();
        operands.extend(dest.map(|dest| MachineOperand::write(dest, Constraint::Any)));
        self.machine.push(self.block, Statement { pieces, end }, &operands, effects, loc);
    }

    fn instr(&mut self, instr: Instr) {
        self.out.pieces.push(Piece::Instr(instr));
    }
}
