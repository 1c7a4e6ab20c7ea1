//! The pass over a function, and its entry.

use super::access::Scratch;
use super::bounds::{Bound, Bounds};
use super::control::{Table, Target};
use super::detours::Detour;
use super::host::stubs::open_call;
use super::host::{Assembler, Cond, FIRST, FRAME, FRAMES_END, FUEL, Patch, Pending};
use super::locals::Value;
use super::pages::{Pages, page_size};
use super::pinned::{Pinned, RegSet};
use super::{Jit, field};
use crate::Error;
use crate::engine::fast::code::{Code, Procedure, Reference, Site};
use crate::engine::fast::context::Stop;
use crate::engine::lower::{Kind, Op, Operand};
use alloc::{boxed::Box, collections::BTreeMap, vec, vec::Vec};
use svc_bytecode::BinaryOp;
use svc_isa::Place;

const CACHE_LINE: usize = 64;

pub struct Compiler<'a> {
    pub procedure: &'a Procedure<'a>,
    pub uses_guards: bool,
    pub is_metered: bool,
    pub asm: Assembler,
    /// The index of the current operation.
    pub index: usize,
    /// Whether control can fall into it.
    pub reachable: bool,

    pub pinned: Pinned,
    /// The pinned locals whose register is current, and those whose slot is.
    pub in_register: RegSet,
    pub in_frame: RegSet,
    pub temps: Vec<Place>,
    pub free_registers: RegSet,
    /// The registers of locals that temporaries are in.
    pub borrowed: RegSet,
    pub free_slots: Vec<Place>,
    pub frame_words: u32,
    /// The indices of the operations that may call Rust, and so clobber temporaries.
    pub bulk_ops: Vec<usize>,
    pub bounds: Bounds,
    pub temp_bounds: Vec<Bound>,
    pub scratch: Scratch,
    pub pending: Pending,

    /// How much less the stack code's balance is than the fuel register. Most jumps only change
    /// this.
    pub unpaid: i32,
    pub entry: usize,
    pub targets: Vec<Target>,
    /// By the instruction of their `xjp`.
    pub tables: BTreeMap<u32, Table>,
    pub calls: Vec<Site>,
    pub faults: Vec<Site>,
    pub references: Vec<Reference>,
    pub trusting_labels: Vec<u32>,
    pub detours: Vec<(Patch, Detour)>,
}

/// Code that is yet to be given its place. Each address in it is an offset.
pub struct Generated {
    pub asm: Assembler,
    pub code: Code,
    /// The offset and the length of each jump table.
    pub tables: Vec<(usize, usize)>,
    /// The place of each address in the tables, and the offset that it is to be of.
    pub addresses: Vec<(usize, usize)>,
}

pub fn compile(procedure: &Procedure<'_>, kind: Jit) -> Result<Code, Error> {
    let Generated { asm, code, addresses, .. } = generate(procedure, kind);
    let bytes = asm.bytes();
    if !asm.reaches() {
        return Err(Error::Unsupported("a function is too large to translate"));
    }

    // Were every function to start its page, they would all compete for the same lines of the
    // caches. The factor is a prime that sets neighbours far apart.
    let spare_lines = (bytes.len().next_multiple_of(page_size()) - bytes.len()) / CACHE_LINE;
    let skipped = CACHE_LINE * (37 * procedure.number as usize % (spare_lines + 1));
    let pages = Pages::executable(skipped + bytes.len(), |pages| {
        let code = &mut pages[skipped..];
        code.copy_from_slice(bytes);
        for (place, target) in addresses {
            let address = code.as_ptr() as usize + target;
            code[place..place + 8].copy_from_slice(&address.to_le_bytes());
        }
    })?;
    let base = pages.as_ptr() as usize + skipped;
    Ok(Code {
        _storage: Box::new(pages),
        base,
        entry: base + code.entry,
        start: base + code.start,
        reload: code.reload.map(|reload| base + reload),
        ..code
    })
}

/// A function that is too long for the usual instructions is made again, of ones that reach further.
pub fn generate(procedure: &Procedure<'_>, kind: Jit) -> Generated {
    let usual = generate_with(Compiler::new(procedure, kind, false));
    if usual.asm.reaches() { usual } else { generate_with(Compiler::new(procedure, kind, true)) }
}

fn generate_with(mut compiler: Compiler<'_>) -> Generated {
    let procedure = compiler.procedure;
    compiler.plan_checkpoints();
    compiler.place_trampolines();
    let frame_size = compiler.prologue();
    let start = compiler.asm.here();
    for (index, op) in procedure.lowered.ops.iter().enumerate() {
        compiler.index = index;
        compiler.operation(op);
    }
    compiler.asm.set_term(frame_size, 8 * compiler.frame_words as i32);
    let reload = compiler.asm.here();
    compiler.in_register = 0;
    compiler.restore(if compiler.targets.is_empty() { 0 } else { compiler.pinned.all });
    compiler.asm.jump_through(FIRST);
    compiler.place_detours();
    compiler.asm.place_literals();
    let (tables, addresses) = compiler.place_tables();

    let Compiler {
        asm,
        entry,
        frame_words,
        targets,
        calls,
        faults,
        references,
        trusting_labels,
        ..
    } = compiler;
    let code = Code {
        _storage: Box::new(()),
        base: 0,
        entry,
        start,
        reload: Some(reload),
        entry_cost: procedure.body.entry_cost(),
        shape: procedure.layout.shape,
        frame_words,
        labels: targets.iter().map(|target| target.site.expect("rule V6: it was placed")).collect(),
        calls: calls.into(),
        faults: faults.into(),
        references: references.into(),
        trusting_labels: trusting_labels.into(),
        setjmps: procedure.setjmps(),
    };
    Generated { asm, code, tables, addresses }
}

impl<'a> Compiler<'a> {
    fn new(procedure: &'a Procedure<'a>, kind: Jit, is_far: bool) -> Self {
        let (pinned, lowered) = (Pinned::of(procedure), &procedure.lowered);
        let is_bulk = |&index: &usize| matches!(lowered.ops[index].kind, Kind::Mov | Kind::Fill);
        Compiler {
            procedure,
            uses_guards: kind != Jit::Checking,
            is_metered: kind != Jit::Unmetered,
            asm: Assembler::new(256 + 24 * lowered.ops.len(), is_far),
            index: 0,
            reachable: true,
            in_register: 0,
            in_frame: pinned.all,
            temps: vec![FIRST.into(); lowered.temps.len()],
            free_registers: pinned.free_for_temps(),
            free_slots: Vec::new(),
            frame_words: procedure.layout.outgoing(lowered.max_arguments),
            bulk_ops: (0..lowered.ops.len()).filter(is_bulk).collect(),
            bounds: Bounds::UNKNOWN,
            temp_bounds: vec![Bound::UNKNOWN; lowered.temps.len()],
            scratch: Scratch::default(),
            pending: Pending::default(),
            borrowed: 0,

            unpaid: 0,
            entry: 0,
            targets: Target::all(procedure),
            tables: BTreeMap::new(),
            calls: Vec::new(),
            faults: Vec::new(),
            references: Vec::new(),
            trusting_labels: Vec::new(),
            detours: Vec::new(),
            pinned,
        }
    }

    /// Checks the depth, the room for the frame, whose size is yet to be given, and the fuel.
    fn prologue(&mut self) -> Patch {
        let entering = self.asm.here();
        self.stop(Stop::Entering);
        let entered = self.asm.here();
        self.stop(Stop::Entered);
        let asm = &mut self.asm;
        asm.align(16);
        self.entry = asm.here();
        open_call(asm);
        asm.jump_to(Some(Cond::Less), entering);
        let frame_size = asm.add_later(FIRST, FRAME);
        asm.compare(FIRST, FRAMES_END);
        asm.jump_to(Some(Cond::Above), entering);
        if self.is_metered {
            asm.subtract_constant(FUEL, self.procedure.body.entry_cost());
            asm.jump_to(Some(Cond::Less), entered);
        }
        frame_size
    }

    fn operation(&mut self, op: &Op) {
        let result = if op.dest == Operand::None { Bound::UNKNOWN } else { self.result_bound(op) };
        self.translate(op);
        self.set_bound(op.dest, result);
        if !accounts_for_scratch(op.kind) {
            self.scratch = Scratch::default();
            self.asm.forget();
        }
    }

    fn translate(&mut self, op: &Op) {
        if self.finish_pending(op) {
            return;
        }
        let [a, b, c] = self.sources(op);
        match op.kind {
            Kind::Label(label) => self.label(op, label),
            Kind::Copy(_) => self.copy(op, a),
            Kind::Binary(operator, ty) if ty.is_float() => {
                self.float_binary(op, operator, ty, a, b);
            }
            Kind::Binary(operator, ty) => self.binary(op, operator, ty, a, b),
            Kind::Unary(operator, ty) if ty.is_float() => self.float_unary(op, operator, ty, a),
            Kind::Unary(operator, ty) => self.unary(op, operator, ty, a),
            Kind::Convert(conversion, from, to) => self.convert(op, conversion, from, to, a),
            Kind::Compare(test) => self.compare(op, test, a, b),
            Kind::Select(ty) => self.select(op, ty, [a, b, c]),
            Kind::Index(kind, scale) => self.index_address(op, kind, scale, a, b),
            Kind::Load(access) => self.load_from_memory(op, access, a, b),
            Kind::Store(access) => self.store_to_memory(op, access, [a, b, c]),
            Kind::Jump(edge) => self.jump(edge, None),
            Kind::Branch(test, edge) => self.jump(edge, Some((test, a, b))),
            Kind::Switch(addend) => self.switch(op, addend, a),
            Kind::Call(callee) => self.call(op, callee, a),
            Kind::Return(ty) => self.return_value(ty.map(|_| a)),
            Kind::OpenFrame => self.open_frame(op),
            Kind::CloseFrame => self.close_frame(),
            Kind::Mov | Kind::Fill => self.bulk(op, [a, b, c]),
            Kind::Alloca => self.alloca(op, a),
            Kind::Getsp => self.copy(op, Value::At(field!(stack.pointer).into())),
            Kind::Setsp => self.set_stack_pointer(op, a),
            Kind::Trap | Kind::Unreachable => {
                self.fault_if(
                    None,
                    op,
                    if matches!(op.kind, Kind::Trap) { Stop::Trap } else { Stop::Unreachable },
                );
                self.reachable = false;
            }
        }
    }

    /// The next operation, if that is a selection and the only user of this comparison.
    pub fn selection_by(&self, comparison: &Op) -> Option<&'a Op> {
        let next = self.sole_user(comparison)?;
        let position = next.sources.iter().rposition(|&source| source == comparison.dest);
        (matches!(next.kind, Kind::Select(_)) && position == Some(0)).then_some(next)
    }

    /// The next operation, if no other uses the result of this one.
    pub fn sole_user(&self, op: &Op) -> Option<&'a Op> {
        let (lowered, Operand::Temp(temp)) = (&self.procedure.lowered, op.dest) else {
            return None;
        };
        let next = self.index + 1;
        (lowered.temps[temp as usize].last_use as usize == next).then(|| &lowered.ops[next])
    }

    pub fn site(&self, op: &Op) -> Site {
        Site { offset: self.asm.here() as u32, instr: op.instr, unpaid: self.unpaid + op.unpaid }
    }
}

/// Whether an operation tells [`Scratch`] of each scratch register that it changes.
fn accounts_for_scratch(kind: Kind) -> bool {
    use BinaryOp::*;
    match kind {
        Kind::Load(_) | Kind::Store(_) | Kind::Copy(_) => true,
        Kind::Binary(Add | Sub | Mult | And | Or | Xor | Shl | Shr | ShrU | Rotl, _) => true,
        Kind::Binary(_, ty) => ty.is_float(),
        _ => false,
    }
}
