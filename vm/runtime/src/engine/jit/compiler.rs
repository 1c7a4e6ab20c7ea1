//! The pass over a function, and the code around its body: the entry, and the ways out that are
//! rarely taken.

use super::access::Checked;
use super::assembler::{Assembler, PLACEHOLDER, Patch, at};
use super::control::{Table, Target};
use super::locals::{Pinned, RegSet, Value, members};
use super::pages::{PAGE, Pages};
use super::stubs::{Shared, open_call};
use super::{FRAME, FUEL, Jit, XMM0, field};
use crate::Error;
use crate::engine::fast::Backend;
use crate::engine::fast::code::{Code, Procedure, Site};
use crate::engine::fast::context::Stop;
use crate::engine::lower::{Kind, Op};
use alloc::{boxed::Box, collections::BTreeMap, vec, vec::Vec};
use svc_isa::Place;
use svc_isa::x86_64::{Alu, Cond, Inst, RAX, RCX, RDX, RSI, Size, Transfer};

const CACHE_LINE: usize = 64;

pub struct Compiler<'a> {
    pub procedure: &'a Procedure<'a>,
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
    pub free_slots: Vec<Place>,
    pub frame_words: u32,
    /// The indices of the operations that may call Rust, and so clobber temporaries.
    pub bulk_ops: Vec<usize>,
    pub checked: Checked,
    /// The condition that the flags hold for the `sel` that comes next.
    pub flags: Option<Cond>,

    /// How much less the stack code's balance is than the fuel register. Most jumps only change
    /// this.
    pub unpaid: i32,
    pub entry: usize,
    pub targets: Vec<Target>,
    /// By the instruction of their `xjp`.
    pub tables: BTreeMap<u32, Table>,
    pub calls: Vec<Site>,
    pub detours: Vec<(Patch, Detour)>,
}

/// Code that is rarely run, and so is put after the body.
pub enum Detour {
    /// For this reason, or else for the one in EAX, whose detail is in the context.
    Fault(Option<Stop>, Site),
    /// Pauses at the label with this offset, or else at the address in RCX.
    Pause(Option<usize>),
    /// Leaves an indirect call with this signature and return address to the engine.
    IndirectCall(u32, usize),
    /// Has a function turn the bits of a value into RAX, and goes back to an offset.
    Compute(extern "sysv64" fn(u64) -> u64, Place, usize),
}

pub fn compile(procedure: &Procedure<'_>) -> Result<Code, Error> {
    let mut compiler = Compiler::new(procedure);
    compiler.asm.far(Transfer::Jump, RSI, Shared::get().stop);
    let frame_size = compiler.prologue();
    let start = compiler.asm.here();
    for (index, op) in procedure.lowered.ops.iter().enumerate() {
        compiler.index = index;
        compiler.operation(op);
    }
    compiler.asm.set_word(frame_size, 8 * compiler.frame_words as i32);
    let reload = compiler.asm.here();
    compiler.in_register = 0;
    compiler.restore(if compiler.targets.is_empty() { 0 } else { compiler.pinned.all });
    compiler.asm.indirect(Transfer::Jump, RAX);
    let faults = compiler.place_detours();
    let addresses = compiler.place_tables();

    let Compiler { asm, entry, frame_words, targets, calls, .. } = compiler;
    let bytes = asm.bytes();
    i32::try_from(bytes.len())
        .map_err(|_| Error::Unsupported("a function is too large to translate"))?;
    // Were every function to start its page, they would all compete for the same lines of the
    // caches. The factor is a prime that sets neighbours far apart.
    let spare_lines = (bytes.len().next_multiple_of(PAGE) - bytes.len()) / CACHE_LINE;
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
        entry: base + entry,
        start: base + start,
        reload: Some(base + reload),
        entry_cost: procedure.body.entry_cost(),
        shape: procedure.layout.shape,
        argument_slots: procedure.argument_slots(Jit::PINS),
        frame_words,
        labels: targets.iter().map(|target| target.site.expect("rule V6: it was placed")).collect(),
        calls: calls.into(),
        faults: faults.into(),
        setjmps: procedure.setjmps(),
    })
}

/// The offset of a function's own jump to [`Shared::stop`], which comes first.
const STOP: usize = 0;

impl<'a> Compiler<'a> {
    fn new(procedure: &'a Procedure<'a>) -> Self {
        let (pinned, lowered) = (Pinned::of(procedure), &procedure.lowered);
        let is_bulk = |&index: &usize| matches!(lowered.ops[index].kind, Kind::Mov | Kind::Fill);
        Compiler {
            procedure,
            asm: Assembler::with_capacity(256 + 24 * lowered.ops.len()),
            index: 0,
            reachable: true,
            in_register: 0,
            in_frame: pinned.all,
            temps: vec![RAX.into(); lowered.temps.len()],
            free_registers: pinned.free_for_temps(),
            free_slots: Vec::new(),
            frame_words: procedure.layout.shape.stride
                + Jit::PINS.first_argument()
                + lowered.max_arguments,
            bulk_ops: (0..lowered.ops.len()).filter(is_bulk).collect(),
            checked: Checked::default(),
            flags: None,
            unpaid: 0,
            entry: 0,
            targets: Target::all(procedure),
            tables: BTreeMap::new(),
            calls: Vec::new(),
            detours: Vec::new(),
            pinned,
        }
    }

    /// Checks the depth, the room for the frame, whose size is yet to be given, and the fuel.
    fn prologue(&mut self) -> Patch {
        let [entering, entered] = [Stop::Entering, Stop::Entered].map(|reason| {
            let start = self.asm.here();
            self.stop(reason);
            start
        });
        let asm = &mut self.asm;
        asm.align(16);
        self.entry = asm.here();
        open_call(asm);
        asm.jump_to(Some(Cond::Sign), entering);
        let address = at(FRAME, PLACEHOLDER);
        let frame_size = asm.patchable(Inst::LoadAddress { size: Size::Quad, dest: RAX, address });
        asm.alu(Alu::Cmp, Size::Quad, RAX, field!(frames_end));
        asm.jump_to(Some(Cond::Above), entering);
        asm.alu_immediate(Alu::Sub, Size::Quad, FUEL, self.procedure.body.entry_cost());
        asm.jump_to(Some(Cond::Sign), entered);
        frame_size
    }

    fn operation(&mut self, op: &Op) {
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

    pub fn site(&self, op: &Op) -> Site {
        Site { offset: self.asm.here() as u32, instr: op.instr, unpaid: self.unpaid + op.unpaid }
    }

    /// Stops, with the address in RCX and the detail in RAX.
    pub fn stop(&mut self, reason: Stop) {
        self.asm.load_constant(RDX, reason as u64);
        self.asm.jump_to(None, STOP);
    }

    pub fn detour_if(&mut self, condition: impl Into<Option<Cond>>, detour: Detour) {
        let patch = self.asm.jump(condition);
        self.detours.push((patch, detour));
    }

    pub fn fault_if(&mut self, condition: impl Into<Option<Cond>>, op: &Op, reason: Stop) {
        self.detour_if(condition, Detour::Fault(Some(reason), self.site(op)));
    }

    /// Gives the sites of the faults. Each is a `call`, whose return address tells it from the
    /// others.
    fn place_detours(&mut self) -> Vec<Site> {
        let (mut faults, mut fault_exits, mut pause) = (Vec::new(), Vec::new(), None);
        for (patch, detour) in core::mem::take(&mut self.detours) {
            match detour {
                Detour::Fault(reason, site) => {
                    let exit = match fault_exits.iter().find(|&&(other, _)| other == reason) {
                        Some(&(_, exit)) => exit,
                        None => {
                            let exit = self.fault_exit(reason);
                            fault_exits.push((reason, exit));
                            exit
                        }
                    };
                    self.asm.aim_here(patch);
                    self.asm.call_to(exit);
                    faults.push(Site { offset: self.asm.here() as u32, ..site });
                }
                Detour::Pause(label) => {
                    let exit = *pause.get_or_insert_with(|| self.pause_exit());
                    self.asm.aim_here(patch);
                    if let Some(label) = label {
                        self.load_offset(label);
                    }
                    self.asm.jump_to(None, exit);
                }
                Detour::IndirectCall(signature, return_address) => {
                    self.asm.aim_here(patch);
                    self.leave_indirect_call(signature);
                    self.load_offset(return_address);
                    self.stop(Stop::IndirectCall);
                }
                Detour::Compute(function, value, back) => {
                    self.asm.aim_here(patch);
                    self.asm.load(RAX, value);
                    self.asm.load_constant(RCX, function as usize as u64);
                    self.asm.load(XMM0, RCX);
                    self.asm.far(Transfer::Call, RCX, Shared::get().call_preserving);
                    self.asm.jump_to(None, back);
                }
            }
        }
        faults
    }

    fn load_offset(&mut self, offset: usize) {
        let patch = self.asm.load_code_address(RCX);
        self.asm.aim(patch, offset);
    }

    fn fault_exit(&mut self, reason: Option<Stop>) -> usize {
        let start = self.asm.here();
        self.asm.put(Inst::Pop(RCX.into()));
        match reason {
            Some(reason) => self.asm.load_constant(RDX, reason as u64),
            None => {
                self.asm.load(RDX, RAX);
                self.asm.load(RAX, field!(details));
            }
        }
        self.asm.jump_to(None, STOP);
        start
    }

    /// Dead locals are saved too, which does no harm, since nothing reads their slots.
    fn pause_exit(&mut self) -> usize {
        let start = self.asm.here();
        for reg in members(self.pinned.all) {
            self.asm.store(self.pinned.home(reg), reg);
        }
        self.stop(Stop::Checkpoint);
        start
    }
}
