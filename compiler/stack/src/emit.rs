//! Writes a procedure from allocated code.

use svc_bytecode::{Body, Instr, JumpTable, MAX_LOCALS, Param, Proc, Signature, Type};
use svc_codegen::{Class, Code, CodeBlock, Inst, Label, Location, Move, Step};
use svc_ir::{Func, Index, Loc};

use crate::Problem;
use crate::frame::Frame;
use crate::legalize::{scalar_signature, vm_type};
use crate::select::{End, Piece, Statements};
use crate::symbols::Symbols;
use crate::target::{self, Vm};

/// A block that returns, and has at most this many pieces, is written again in place of a jump to
/// it.
const COPIED_RETURN_PIECES: usize = 5;

/// A procedure that still lacks what it shares with others.
pub(crate) struct Emitted {
    pub proc: Proc,
    /// What its `calli` instructions index.
    pub signatures: Vec<Signature>,
    /// The instruction at which each source position begins.
    pub locs: Vec<(u32, Loc)>,
}

pub(crate) fn run(
    func: &Func,
    code: &Code<Vm>,
    statements: Statements,
    symbols: &Symbols,
    frame: &Frame,
) -> Result<Emitted, Problem> {
    let Signature { params, result } = scalar_signature(&func.signature);
    let params = params.into_iter().map(|ty| Param { ty, local: None }).collect();
    let proc = Proc { params, result, frame_size: frame.size, ..Proc::default() };
    let mut writer = Writer {
        code,
        pieces: &statements.pieces,
        symbols,
        frame,
        proc,
        locs: Vec::new(),
        loc: Loc::default(),
    };
    for (label, block) in code.blocks.iter() {
        writer.proc.body.code.push(Instr::Lab(vm_label(label)));
        writer.block(block, Label::new(label.index() + 1));
    }
    let Writer { mut proc, locs, .. } = writer;
    if proc.int_locals + proc.float_locals > MAX_LOCALS {
        return Err(Problem::TooManyLocals);
    }
    let locs = tidy(&mut proc.body, code.blocks.len(), &locs);
    Ok(Emitted { proc, signatures: statements.signatures, locs })
}

struct Writer<'a> {
    code: &'a Code<Vm>,
    pieces: &'a [Piece],
    symbols: &'a Symbols,
    frame: &'a Frame,
    proc: Proc,
    /// The position of each instruction.
    locs: Vec<Loc>,
    loc: Loc,
}

fn vm_label(label: Label) -> svc_bytecode::Label {
    svc_bytecode::Label(label.0)
}

impl Writer<'_> {
    fn block(&mut self, block: &CodeBlock, next: Label) {
        for step in &block.steps {
            match *step {
                Step::Move(copy) => self.copy(copy),
                Step::Inst(inst) => self.statement(inst, &block.successors, next),
            }
        }
        if let [only] = block.successors[..] {
            self.jump(only, next);
        }
    }

    fn write(&mut self, instr: Instr) {
        let code = &mut self.proc.body.code;
        // What is copied only to be returned can stay on the stack. Each class numbers its own
        // locals.
        match (&instr, &mut code[..]) {
            (
                Instr::Retv,
                [.., Instr::Lod(pushed, _), Instr::Str(stored, to), Instr::Lod(ty, from)],
            ) if (stored.is_float(), *to) == (ty.is_float(), *from) => {
                *pushed = *ty;
                code.truncate(code.len() - 2);
            }
            (Instr::Retv, [.., Instr::Str(stored, to), Instr::Lod(ty, from)])
                if (*stored, *to) == (*ty, *from) =>
            {
                code.truncate(code.len() - 2);
            }
            _ => {}
        }
        self.locs.truncate(code.len());
        code.push(instr);
        self.locs.resize(self.proc.body.code.len(), self.loc);
    }

    fn locate(&mut self, loc: Loc) {
        if loc.line != 0 {
            self.loc = loc;
        }
    }

    fn local(&mut self, location: Location) -> Option<u32> {
        let (class, number) = target::local(location)?;
        let count = if class == Class::Int {
            &mut self.proc.int_locals
        } else {
            &mut self.proc.float_locals
        };
        *count = (*count).max(number + 1);
        Some(number)
    }

    /// The scratch location is the operand stack, so it needs no instruction here or in
    /// [`Writer::pop`].
    fn push(&mut self, ty: Type, from: Location) {
        if let Location::Constant(constant) = from {
            self.frame.push_constant(constant, self.symbols, |instr| self.write(instr));
        } else if let Some(local) = self.local(from) {
            self.write(Instr::Lod(ty, local));
        }
    }

    fn pop(&mut self, ty: Type, to: Location) {
        if let Some(local) = self.local(to) {
            self.write(Instr::Str(ty, local));
        }
    }

    fn copy(&mut self, Move { class, from, to }: Move) {
        let ty = match (from, class) {
            (Location::Constant(constant), _) => vm_type(constant.ty(&Default::default())),
            (_, Class::Int) => Type::I64,
            (_, Class::Float) => Type::F64,
        };
        self.push(ty, from);
        self.pop(ty, to);
    }

    fn statement(&mut self, inst: Inst, successors: &[Label], next: Label) {
        let statement = self.code.op(inst);
        let mut locations = self.code.locations(inst).iter().copied();
        self.locate(self.code.loc(inst));
        for piece in &self.pieces[statement.pieces.clone()] {
            match *piece {
                Piece::Instr(ref instr) => self.write(instr.clone()),
                Piece::Read(ty) => {
                    if let Some(from) = locations.next() {
                        self.push(ty, from);
                    }
                }
                Piece::Line(loc) => self.locate(loc),
            }
        }
        self.locate(self.code.loc(inst));
        match statement.end {
            End::Nothing => {}
            End::Write(ty) => {
                for to in locations {
                    self.pop(ty, to);
                }
            }
            End::Enter(ref params) => {
                for (&at, location) in params.iter().zip(locations) {
                    self.proc.params[at].local = self.local(location);
                }
            }
            End::Branch(sense) => {
                let (mut taken, mut other, mut sense) = (successors[0], successors[1], sense);
                let frequency = |label: Label| self.code.blocks[label].frequency;
                if taken == next || (other != next && frequency(other) > frequency(taken)) {
                    std::mem::swap(&mut taken, &mut other);
                    sense = !sense;
                }
                let target = vm_label(taken);
                self.write(if sense { Instr::Tjp(target) } else { Instr::Fjp(target) });
                self.jump(other, next);
            }
            End::Table(ref edges) => {
                let targets =
                    edges.iter().map(|&edge| vm_label(successors[edge as usize])).collect();
                self.write(Instr::Xjp(Box::new(JumpTable {
                    targets,
                    default: vm_label(successors[0]),
                })));
            }
        }
    }

    fn jump(&mut self, to: Label, next: Label) {
        if to == next {
            return;
        }
        let block = &self.code.blocks[to];
        let pieces = |step: &Step| {
            if let Step::Inst(inst) = *step { self.code.op(inst).pieces.len() } else { 2 }
        };
        if block.successors.is_empty()
            && block.steps.iter().map(pieces).sum::<usize>() <= COPIED_RETURN_PIECES
        {
            self.block(block, next);
        } else {
            self.write(Instr::Ujp(vm_label(to)));
        }
    }
}

/// Drops the labels that nothing jumps to and the code that nothing reaches, such as what follows a
/// `longjmp`. Gives the instruction at which each position begins.
fn tidy(body: &mut Body, labels: usize, locs: &[Loc]) -> Vec<(u32, Loc)> {
    let mut is_target = vec![false; labels];
    for label in body.code.iter().flat_map(Instr::targets) {
        is_target[label.0 as usize] = true;
    }
    let mut starts: Vec<(u32, Loc)> = Vec::new();
    let mut is_reached = true;
    for (instr, &loc) in std::mem::take(&mut body.code).into_iter().zip(locs) {
        match instr {
            Instr::Lab(label) if is_target[label.0 as usize] => is_reached = true,
            Instr::Lab(_) => continue,
            _ if !is_reached => continue,
            _ => is_reached = !instr.is_terminator(),
        }
        if loc.line != 0 && starts.last().is_none_or(|&(_, last)| last != loc) {
            starts.push((body.code.len() as u32, loc));
        }
        body.code.push(instr);
    }
    starts
}
