//! Writes threaded code: each handler's address, and then for each of its steps the sources, the
//! step's own operands and the destination, which is the order in which they are read.

use super::control::JUMP_SIZE;
use super::form::Symbol;
use super::fuse::{Choice, Cover};
use super::handlers;
use super::registers::EntryHeader;
use super::select::{Place, Selection, Step};
use crate::Error;
use crate::engine::fast::code::{Code, Procedure, Site};
use crate::engine::fast::context::NULL_PAGE;
use crate::engine::fast::layout::link;
use crate::engine::lower::{Callee, Edge, Kind, Op};
use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use svc_bytecode::{BinaryOp, Instr, Label};

pub fn emit(
    procedure: &Procedure<'_>,
    selection: &Selection,
    covers: &[Cover],
) -> Result<Code, Error> {
    let mut emitter = Emitter {
        procedure,
        bytes: Vec::new(),
        labels: Vec::new(),
        calls: Vec::new(),
        faults: Vec::new(),
        jumps: Vec::new(),
        tables: BTreeMap::new(),
    };
    let entry_cost = procedure.body.entry_cost();
    emitter.words([8 * selection.frame_words, entry_cost as u32]);
    let mut at = 0;
    while let Some(cover) = covers.get(at) {
        if cover.length > 0 {
            emitter.bytes.extend(handlers::address(cover.handler).to_ne_bytes());
        }
        for (step, choice) in
            selection.steps[at..].iter().zip(cover.choices).take(cover.length.max(1))
        {
            emitter.step(step, choice);
            at += 1;
        }
    }
    emitter.finish()?;
    let Emitter { bytes, labels, calls, faults, .. } = emitter;
    let bytes = bytes.into_boxed_slice();
    let base = bytes.as_ptr() as usize;
    let entry = base + size_of::<EntryHeader>();
    Ok(Code {
        _storage: Box::new(bytes),
        base,
        entry,
        start: entry,
        reload: None,
        entry_cost,
        shape: procedure.layout.shape,
        frame_words: selection.frame_words,
        labels: labels.into(),
        calls: calls.into(),
        faults: faults.into(),
        references: Box::default(),
        trusting_labels: Box::default(),
        setjmps: procedure.setjmps(),
    })
}

struct Emitter<'a> {
    procedure: &'a Procedure<'a>,
    bytes: Vec<u8>,
    /// Indexed by label.
    labels: Vec<Site>,
    calls: Vec<Site>,
    faults: Vec<Site>,
    /// The end of each distance that is yet to be filled in, and where it leads.
    jumps: Vec<(usize, Label)>,
    /// The same for the distances to the table of each `xjp`, which copies of it share.
    tables: BTreeMap<u32, Vec<usize>>,
}

impl Emitter<'_> {
    fn words<const N: usize>(&mut self, words: [u32; N]) {
        self.bytes.extend(words.map(u32::to_ne_bytes).as_flattened());
    }

    fn place(&mut self, place: &Place, choice: Option<Symbol>) {
        match choice {
            Some(Symbol::Slot) => self.words([place.word as u32]),
            Some(Symbol::Imm) => self.bytes.extend(place.word.to_ne_bytes()),
            _ => {}
        }
    }

    fn step(&mut self, step: &Step, choice: Choice) {
        for (source, &symbol) in step.operands.iter().zip(&choice).skip(1) {
            self.place(source, symbol);
        }
        if let Some(index) = step.op {
            self.own_operands(
                &self.procedure.lowered.ops[index as usize],
                step.operands[0].word as u32,
            );
        }
        self.place(&step.operands[0], choice[0]);
    }

    fn site(&self, op: &Op) -> Site {
        Site { offset: self.bytes.len() as u32, instr: op.instr, unpaid: op.unpaid }
    }

    fn own_operands(&mut self, op: &Op, result_slot: u32) {
        let procedure = self.procedure;
        match op.kind {
            Kind::Label(_) => self.labels.push(self.site(op)),
            Kind::Index(_, scale) => self.words([scale]),
            Kind::Load(access) => self.words([(access.offset - NULL_PAGE as i32) as u32]),
            Kind::Store(access) => {
                self.words([(access.offset - procedure.writable_start() as i32) as u32]);
            }
            Kind::Jump(edge) | Kind::Branch(_, edge) => self.jump(edge),
            Kind::Switch(addend) => {
                self.words([
                    addend as u32,
                    self.targets(op.instr).count() as u32 - 1,
                    op.unpaid as u32,
                    0,
                ]);
                self.tables.entry(op.instr).or_default().push(self.bytes.len());
            }
            Kind::Call(callee) => {
                self.call(callee);
                self.words([result_slot]);
                self.calls.push(self.site(op));
            }
            Kind::OpenFrame | Kind::CloseFrame => {
                self.words([
                    procedure.body.proc.frame_size,
                    procedure.layout.shape.frame_address.expect("it has a frame"),
                ]);
            }
            _ => {}
        }
        if may_trap(op.kind) {
            self.faults.push(self.site(op));
        }
    }

    fn call(&mut self, callee: Callee) {
        let stride = self.procedure.layout.shape.stride;
        match callee {
            Callee::Direct(function) => {
                let routine = &self.procedure.routines[function as usize];
                self.bytes.extend((&raw const *routine as usize).to_ne_bytes());
                self.bytes.extend(link(routine.function, stride).to_ne_bytes());
            }
            Callee::Indirect(signature) => {
                self.bytes.extend(self.procedure.call_key(signature).to_ne_bytes());
                self.words([signature, 8 * stride]);
            }
            Callee::Setjmp | Callee::Longjmp => {}
        }
    }

    fn targets(&self, xjp: u32) -> impl Iterator<Item = Label> + use<'_> {
        Instr::targets(&self.procedure.body.code[xjp as usize])
    }

    fn jump(&mut self, edge: Edge) {
        self.words([edge.cost as u32, 0]);
        self.jumps.push((self.bytes.len(), edge.to));
    }

    fn set_distance(&mut self, end: usize, target: usize) {
        self.bytes[end - 4..end].copy_from_slice(&(target.wrapping_sub(end) as i32).to_ne_bytes());
    }

    /// Appends the tables, and fills in every distance.
    fn finish(&mut self) -> Result<(), Error> {
        let body = self.procedure.body;
        for (xjp, users) in core::mem::take(&mut self.tables) {
            self.bytes.resize(self.bytes.len().next_multiple_of(JUMP_SIZE as usize), 0);
            for end in users {
                self.set_distance(end, self.bytes.len());
            }
            for to in body.code[xjp as usize].targets() {
                self.jump(Edge {
                    to,
                    cost: body.costs.of_jump(xjp as usize, body.position_of(to)),
                });
            }
        }
        for (end, label) in core::mem::take(&mut self.jumps) {
            self.set_distance(end, self.labels[label.0 as usize].offset as usize);
        }
        if i32::try_from(self.bytes.len()).is_err() {
            return Err(Error::Unsupported("a function is too large to translate"));
        }
        Ok(())
    }
}

fn may_trap(kind: Kind) -> bool {
    use BinaryOp::{Div, DivU, Mod, ModU};
    use Kind::*;
    matches!(
        kind,
        Load(_)
            | Store(_)
            | Binary(Div | DivU | Mod | ModU, _)
            | OpenFrame
            | Mov
            | Fill
            | Alloca
            | Setsp
            | Trap
            | Unreachable
    )
}
