//! Turns verified stack code into three-address operations, in one pass.
//!
//! `lod`, `ldc` and `str` vanish into operands, a comparison joins its jump, and an address joins
//! its access. Only what cannot trap is ever put off, so traps come in the order of the stack code.

mod address;
mod op;

pub use op::{Access, Callee, Edge, Kind, Op, Operand, Relation, Test};

use super::body::Body;
use super::liveness::Liveness;
use crate::Module;
use address::{Address, address_makers};
use alloc::vec::Vec;
use svc_bytecode::{
    BinaryOp, Condition, Conversion, FUNCTION_POINTER_BASE, Index, Instr, Label, Signature, Type,
};

pub struct Lowered {
    pub ops: Vec<Op>,
    pub temps: Vec<Temp>,
    /// The most arguments of any call.
    pub max_arguments: u32,
}

#[derive(Clone, Copy)]
pub struct Temp {
    #[cfg_attr(not(jit), expect(dead_code, reason = "only the JIT needs it"))]
    pub ty: Type,
    /// The indices of the operation that writes it, and of the last one that reads or writes it.
    pub definition: u32,
    pub last_use: u32,
    /// Whether a `dup` made it stand in two places.
    shared: bool,
}

pub fn lower(module: &Module, body: &Body, liveness: &Liveness<'_>) -> Lowered {
    let out = Lowered {
        ops: Vec::with_capacity(body.code.len() / 2),
        temps: Vec::with_capacity(body.code.len() / 4),
        max_arguments: 0,
    };
    let makes_address = address_makers(&body.code);
    let mut lowering =
        Lowering { module, body, makes_address, out, stack: Vec::new(), at: 0, unpaid: 0 };
    lowering.prologue(liveness);
    while lowering.at < body.code.len() {
        lowering.instruction();
    }
    lowering.out
}

/// An entry of the operand stack, as far as it has been worked out.
#[derive(Clone, Copy)]
enum Entry {
    Value(Operand, Type),
    Address(Address),
}

struct Lowering<'a> {
    module: &'a Module,
    body: &'a Body,
    /// Whether each instruction's result goes into the address of an access.
    makes_address: Vec<bool>,
    out: Lowered,
    stack: Vec<Entry>,
    at: usize,
    unpaid: i32,
}

const NONE: Operand = Operand::None;

impl<'a> Lowering<'a> {
    fn prologue(&mut self, liveness: &Liveness<'_>) {
        let body = self.body;
        if body.uses_guest_stack {
            self.emit(Kind::OpenFrame, NONE, [NONE; 3]);
        }
        if body.calls_setjmp {
            self.emit(Kind::Copy(Type::I64), Operand::Serial, [Operand::Const(0), NONE, NONE]);
        }
        let mut unset = liveness.before(0);
        for (_, local) in body.parameter_locals() {
            unset.remove(local);
        }
        for local in (0..body.local_count() as u32).filter(|&local| unset.contains(local as usize))
        {
            let ty = if local < body.proc.int_locals { Type::I64 } else { Type::F64 };
            self.emit(Kind::Copy(ty), Operand::Local(local), [Operand::Const(0), NONE, NONE]);
        }
    }

    /// Lowers the instruction at `self.at`, with any after it that join it.
    fn instruction(&mut self) {
        let body = self.body;
        match body.code[self.at] {
            // Fuel is owed only inside a copy, whose labels belong to the original.
            Instr::Lab(_) if self.unpaid != 0 => {}
            Instr::Lab(label) => self.effect::<0>(Kind::Label(label)),
            Instr::Ujp(label) if body.leads_to_table(body.position_of(label)) => {
                self.copy_dispatch(label);
            }
            Instr::Ujp(label) => self.effect::<0>(Kind::Jump(self.edge(label))),
            Instr::Tjp(_) | Instr::Fjp(_) => {
                let [value] = self.pop();
                self.branch(
                    Test { relation: Relation::Holds(Condition::Ne), ty: Type::I32 },
                    [value, Operand::Const(0)],
                );
            }
            Instr::Xjp(_) => self.effect::<1>(Kind::Switch(0)),
            Instr::Call(function) => {
                self.call(
                    Callee::Direct(function),
                    NONE,
                    self.module.image().signature_of(function as usize).result,
                );
            }
            Instr::Calli(index) => {
                let [pointer] = self.pop();
                let Signature { result, .. } =
                    self.module.image().module().signatures[index as usize];
                self.call(Callee::Indirect(index), pointer, result);
            }
            Instr::Setjmp => self.call(Callee::Setjmp, NONE, Some(Type::I32)),
            Instr::Longjmp => self.call(Callee::Longjmp, NONE, None),
            Instr::Ret | Instr::Retv => {
                if body.uses_guest_stack {
                    self.effect::<0>(Kind::CloseFrame);
                }
                let kind = Kind::Return(body.proc.result);
                if body.proc.result.is_some() {
                    self.effect::<1>(kind);
                } else {
                    self.effect::<0>(kind);
                }
            }
            Instr::Trap => self.effect::<0>(Kind::Trap),
            Instr::Unreachable => self.effect::<0>(Kind::Unreachable),
            Instr::Dup => {
                let (value, ty) = self.pop_typed();
                if let Operand::Temp(temp) = value {
                    self.out.temps[temp as usize].shared = true;
                }
                self.stack.extend([Entry::Value(value, ty); 2]);
            }
            Instr::Pop => drop(self.stack.pop()),
            Instr::LdcI32(value) => self.push(Operand::Const(value as u64), Type::I32),
            Instr::LdcI64(value) => self.push(Operand::Const(value as u64), Type::I64),
            Instr::LdcF32(bits) => self.push(Operand::Const(bits.into()), Type::F32),
            Instr::LdcF64(bits) => self.push(Operand::Const(bits), Type::F64),
            Instr::Ldf(function) => {
                let pointer =
                    FUNCTION_POINTER_BASE + u64::from(self.module.first_function() + function);
                self.push(Operand::Const(pointer), Type::I64);
            }
            Instr::Lda(offset) => {
                self.push_address(Address::of(Operand::FrameAddress).plus(offset.into()));
            }
            Instr::Lod(ty, index) => self.push(self.local(ty, index), ty),
            Instr::Str(ty, index) => {
                let [value] = self.pop();
                let local = self.local(ty, index);
                self.preserve(local);
                self.emit(Kind::Copy(ty), local, [value, NONE, NONE]);
            }
            Instr::Ldi(ty, width, offset) => {
                let (access, [base, index]) = self.pop_access(ty, width, offset);
                self.produce(Kind::Load(access), ty, [base, index]);
            }
            Instr::Sti(ty, width, offset) => {
                let [value] = self.pop();
                let (access, [base, index]) = self.pop_access(ty, width, offset);
                self.emit(Kind::Store(access), NONE, [base, index, value]);
            }
            Instr::Ixa(kind, scale) => self.index(kind, scale),
            Instr::Binary(BinaryOp::Add, Type::I64) if self.makes_address[self.at] => {
                self.index(Index::I64, 1);
            }
            Instr::Mov => self.effect::<3>(Kind::Mov),
            Instr::Fill => self.effect::<3>(Kind::Fill),
            Instr::Alloca => self.compute::<1>(Kind::Alloca, Type::I64),
            Instr::Getsp => self.compute::<0>(Kind::Getsp, Type::I64),
            Instr::Setsp => self.effect::<1>(Kind::Setsp),
            Instr::Binary(op, ty) => self.binary(op, ty),
            Instr::Unary(op, ty) => self.compute::<1>(Kind::Unary(op, ty), ty),
            Instr::Compare(condition, ty) => {
                let test = Test { relation: Relation::Holds(condition), ty };
                let sources = self.pop();
                if self.take_jump(0) {
                    self.branch(test, sources);
                } else {
                    self.produce(Kind::Compare(test), Type::I32, sources);
                }
            }
            Instr::Convert(_, Type::I64, Type::I32) => {
                let [value] = self.pop();
                self.push(value, Type::I32);
            }
            Instr::Convert(conversion, from, to) => self.convert(conversion, from, to),
            Instr::Sel(ty) => {
                let [if_true, if_false, condition] = self.pop();
                self.produce(Kind::Select(ty), ty, [condition, if_true, if_false]);
            }
        }
        self.at += 1;
    }

    /// Lowers the code from a label to its `xjp` in place of a jump there, so that the processor
    /// predicts each such jump through the table on its own.
    fn copy_dispatch(&mut self, label: Label) {
        let jump = self.at;
        self.unpaid = self.edge(label).cost;
        self.at = self.body.position_of(label);
        self.instruction();
        while !matches!(self.body.code[self.at - 1], Instr::Xjp(_)) {
            self.instruction();
        }
        self.unpaid = 0;
        self.at = jump;
    }

    fn binary(&mut self, op: BinaryOp, ty: Type) {
        let sources = self.pop();
        let addend = match (op, sources[1]) {
            _ if ty.is_float() => None,
            (BinaryOp::Add, Operand::Const(bits)) => Some(bits),
            (BinaryOp::Sub, Operand::Const(bits)) => Some(bits.wrapping_neg()),
            _ => None,
        };
        match (op, addend, self.ahead()) {
            (_, Some(addend), [Instr::Xjp(_), ..]) => {
                self.at += 1;
                self.emit(Kind::Switch(addend as i32), NONE, [sources[0], NONE, NONE]);
            }
            (_, Some(addend), _) => self.produce(
                Kind::Binary(BinaryOp::Add, ty),
                ty,
                [sources[0], Operand::Const(addend)],
            ),
            (
                BinaryOp::And,
                _,
                &[
                    Instr::LdcI32(0) | Instr::LdcI64(0),
                    Instr::Compare(condition @ (Condition::Eq | Condition::Ne), _),
                    ..,
                ],
            ) if self.take_jump(2) => {
                let relation = if condition == Condition::Ne {
                    Relation::AnyCommonBit
                } else {
                    Relation::NoCommonBit
                };
                self.branch(Test { relation, ty }, sources);
            }
            (BinaryOp::And, ..) if self.take_jump(0) => {
                self.branch(Test { relation: Relation::AnyCommonBit, ty }, sources);
            }
            _ => self.produce(Kind::Binary(op, ty), ty, sources),
        }
    }

    fn convert(&mut self, conversion: Conversion, from: Type, to: Type) {
        match (from, to, self.ahead()) {
            (Type::I32, Type::I64, &[Instr::Ixa(Index::I64, scale), ..]) => {
                self.at += 1;
                self.index(
                    if conversion == Conversion::Signed { Index::S32 } else { Index::U32 },
                    scale,
                );
            }
            _ => self.compute::<1>(Kind::Convert(conversion, from, to), to),
        }
    }

    /// The instructions after the current one.
    fn ahead(&self) -> &'a [Instr] {
        &self.body.code[self.at + 1..]
    }

    /// Moves on to the instruction after the next `skipped`, if it is a conditional jump.
    fn take_jump(&mut self, skipped: usize) -> bool {
        let is_jump = matches!(self.ahead().get(skipped), Some(Instr::Tjp(_) | Instr::Fjp(_)));
        self.at += if is_jump { skipped + 1 } else { 0 };
        is_jump
    }

    /// Lowers the current `tjp` or `fjp`, whose operand is the outcome of `test`.
    fn branch(&mut self, test: Test, [left, right]: [Operand; 2]) {
        let (test, label) = match self.body.code[self.at] {
            Instr::Tjp(label) => (test, label),
            Instr::Fjp(label) => (test.negated(), label),
            _ => unreachable!("the caller saw a conditional jump"),
        };
        self.emit(Kind::Branch(test, self.edge(label)), NONE, [left, right, NONE]);
    }

    fn edge(&self, to: Label) -> Edge {
        Edge { to, cost: self.body.costs.of_jump(self.at, self.body.position_of(to)) }
    }

    /// By rule V8 the whole stack is the arguments, so each can be computed straight into its
    /// place.
    fn call(&mut self, callee: Callee, pointer: Operand, result: Option<Type>) {
        self.out.max_arguments = self.out.max_arguments.max(self.stack.len() as u32);
        for position in 0..self.stack.len() {
            let (value, ty) = self.settle(self.stack[position]);
            let argument = Operand::Argument(position as u32);
            match self.redirectable_definition(value) {
                Some(definition) => self.out.ops[definition].dest = argument,
                None => self.emit(Kind::Copy(ty), argument, [value, NONE, NONE]),
            }
        }
        self.stack.clear();
        match result {
            Some(ty) => self.produce(Kind::Call(callee), ty, [pointer]),
            None => self.emit(Kind::Call(callee), NONE, [pointer, NONE, NONE]),
        }
    }

    /// The index of the operation that computes `value`, if its result could go elsewhere instead.
    fn redirectable_definition(&self, value: Operand) -> Option<usize> {
        let Operand::Temp(temp) = value else { return None };
        let Temp { shared, definition, .. } = self.out.temps[temp as usize];
        let is_call = matches!(self.out.ops[definition as usize].kind, Kind::Call(_));
        if shared || is_call { None } else { Some(definition as usize) }
    }

    fn local(&self, ty: Type, index: u32) -> Operand {
        Operand::Local(self.body.local(ty, index) as u32)
    }

    fn push(&mut self, value: Operand, ty: Type) {
        self.stack.push(Entry::Value(value, ty));
    }

    fn pop_entry(&mut self) -> Entry {
        self.stack.pop().expect("rule V7: operands are there")
    }

    fn pop_typed(&mut self) -> (Operand, Type) {
        let entry = self.pop_entry();
        self.settle(entry)
    }

    fn pop<const N: usize>(&mut self) -> [Operand; N] {
        let mut operands = [NONE; N];
        for operand in operands.iter_mut().rev() {
            *operand = self.pop_typed().0;
        }
        operands
    }

    fn settle(&mut self, entry: Entry) -> (Operand, Type) {
        match entry {
            Entry::Value(value, ty) => (value, ty),
            Entry::Address(address) => (self.address_value(address), Type::I64),
        }
    }

    /// Gives the entries that still stand for `local` a copy of it, before it is written.
    fn preserve(&mut self, local: Operand) {
        for depth in 0..self.stack.len() {
            let (value, ty) = match self.stack[depth] {
                Entry::Address(address) if !address.reads(local) => continue,
                entry => self.settle(entry),
            };
            let value = if value == local { self.temp(Kind::Copy(ty), ty, [value]) } else { value };
            self.stack[depth] = Entry::Value(value, ty);
        }
    }

    fn effect<const N: usize>(&mut self, kind: Kind) {
        let sources = self.pop::<N>();
        self.emit(kind, NONE, padded(sources));
    }

    fn compute<const N: usize>(&mut self, kind: Kind, ty: Type) {
        let sources = self.pop::<N>();
        self.produce(kind, ty, sources);
    }

    /// Emits an operation whose result is the current instruction's: straight into a local, if a
    /// `str` follows.
    fn produce<const N: usize>(&mut self, kind: Kind, ty: Type, sources: [Operand; N]) {
        let (index, joined) = match *self.ahead() {
            [Instr::Str(_, index), ..] => (index, 1),
            [Instr::Dup | Instr::Convert(_, Type::I64, Type::I32), Instr::Str(_, index), ..] => {
                (index, 2)
            }
            _ => {
                let temp = self.temp(kind, ty, sources);
                return self.push(temp, ty);
            }
        };
        let local = self.local(ty, index);
        self.preserve(local);
        self.emit(kind, local, padded(sources));
        if self.ahead()[0] == Instr::Dup {
            self.push(local, ty);
        }
        self.at += joined;
    }

    fn temp<const N: usize>(&mut self, kind: Kind, ty: Type, sources: [Operand; N]) -> Operand {
        let (temp, definition) =
            (Operand::Temp(self.out.temps.len() as u32), self.out.ops.len() as u32);
        self.out.temps.push(Temp { ty, definition, last_use: definition, shared: false });
        self.emit(kind, temp, padded(sources));
        temp
    }

    #[inline]
    fn emit(&mut self, kind: Kind, dest: Operand, sources: [Operand; 3]) {
        let mut op = Op { kind, dest, sources, instr: self.at as u32, unpaid: self.unpaid };
        if matches!(sources[0], Operand::Const(_)) {
            op.commute();
        }
        for source in sources {
            if let Operand::Temp(temp) = source {
                self.out.temps[temp as usize].last_use = self.out.ops.len() as u32;
            }
        }
        self.out.ops.push(op);
    }
}

fn padded<const N: usize>(sources: [Operand; N]) -> [Operand; 3] {
    core::array::from_fn(|position| sources.get(position).copied().unwrap_or(NONE))
}
