//! Carries out a calling convention: calls, a function's entry and its returns.

use smallvec::SmallVec;
use svc_codegen::Effects;
use svc_ir::{
    Access, BinOp, Call, Func, Layout, Op, Operand, Passed, Signature, Slot, Temp, Ty, UnOp, Width,
};
use svc_isa::{Operands, Reg, Symbol};

use super::prepare::STACK_ALIGNMENT;
use super::{Constraints, Selector};
use crate::convention::{Carrier, Part, Passing};
use crate::instruction::{Kind, Virtual, Wide, WideTransfers};
use crate::target::Isa;
use crate::unit::global;

/// The registers that one instruction hands over or receives.
#[derive(Default)]
pub(crate) struct Transfers {
    inputs: SmallVec<[(Virtual, Reg); 8]>,
    outputs: SmallVec<[(Temp, Reg); 2]>,
    wide: Vec<Wide>,
    /// What is left to do with received registers, once the instruction is made.
    chores: Vec<Chore>,
}

impl Transfers {
    fn constrain<I: Isa>(&self, constraints: &mut Constraints<I>) {
        for &(value, reg) in &self.inputs {
            constraints.fixed_input(value, reg);
        }
        for &(dest, reg) in &self.outputs {
            constraints.fixed_output(dest, reg);
        }
        constraints.slots.extend(self.wide.iter().map(|wide| wide.slot));
    }

    fn constraints<I: Isa>(&self) -> Constraints<I> {
        let mut constraints = Constraints::new();
        self.constrain(&mut constraints);
        constraints
    }
}

enum Chore {
    Assign(Temp, Op),
    Store { base: Operand, offset: u32, size: u32, value: Operand },
    Copy { to: Operand, from: Operand, size: u64 },
}

impl<I: Isa> Selector<'_, I> {
    /// Selects the instructions that the function starts with.
    pub(super) fn receive_parameters(&mut self, homes: &[Option<Slot>]) {
        let (func, convention) = (self.func, self.convention.clone());
        let entry = &func.blocks[Func::ENTRY];
        self.loc = entry
            .quads
            .iter()
            .map(|quad| quad.loc)
            .find(|loc| loc.line != 0)
            .unwrap_or(entry.exit_loc);
        let mut transfers = Transfers::default();
        if let Some(Passing::Address(carrier)) = convention.result {
            let address = self.new_temp(Ty::I64);
            self.receive_scalar(address, carrier, &mut transfers);
            self.result_address = Some(address.into());
        }
        for ((&param, passing), &home) in func.params().iter().zip(&convention.params).zip(homes) {
            match (passing, home) {
                (Passing::Parts(parts), Some(home)) => {
                    self.receive_parts(home.into(), parts, &mut transfers);
                }
                _ if self.usage[param].uses == 0 => {}
                (Passing::Parts(parts), None) => {
                    self.receive_scalar(param, parts[0].carrier, &mut transfers);
                }
                (&Passing::Address(carrier), _) => {
                    self.receive_scalar(param, carrier, &mut transfers);
                }
                (Passing::Stack(_), _) => {}
            }
        }
        if func.signature.named.is_some() {
            I::receive_variadic(self, &mut transfers);
        }
        let constraints = transfers.constraints();
        self.emit(Kind::Entry(transfers.wide), constraints);
        // Without a line of their own, these count as part of the prologue.
        self.loc = Default::default();
        self.do_chores(transfers.chores);
    }

    pub(super) fn select_return(&mut self, value: Option<Operand>) {
        let mut transfers = Transfers::default();
        if let (Some(value), Some(passed), Some(passing)) =
            (value, &self.func.signature.result, self.convention.result.clone())
        {
            match (self.result_address, passed.layout()) {
                (Some(address), Some(layout)) => {
                    self.copy_memory(address, value, layout.size);
                    if let Some(reg) = I::RESULT_ADDRESS {
                        transfers.inputs.push((self.reg(address), reg));
                    }
                }
                _ => self.send(value, passed, &passing, &mut transfers),
            }
        }
        // The x87 unit is a stack: its first result is loaded last.
        transfers.wide.reverse();
        let constraints = transfers.constraints();
        self.emit(Kind::Return(transfers.wide), constraints);
    }

    /// Whether a call can be a jump, which it can if it needs nothing of this frame.
    pub(super) fn may_jump_to(&self, call: &Call) -> bool {
        call.tail
            && !call.returns_twice
            && !call.signature.has_aggregate()
            && self.func.signature.result.as_ref().is_none_or(|result| result.layout().is_none())
            && I::convention(&call.signature).stack_bytes == 0
    }

    pub(super) fn select_call(&mut self, dest: Option<Temp>, call: &Call) {
        let symbol = match call.callee {
            Operand::Sym(sym, 0) => Some(global(sym)),
            _ => None,
        };
        self.call(dest, symbol, call, self.may_jump_to(call));
    }

    /// Calls a function of the C library or of libgcc. An aggregate result goes to `into`.
    pub fn call_runtime(
        &mut self,
        dest: Option<Temp>,
        name: &str,
        args: &[(Operand, Passed)],
        into: Option<(Operand, Passed)>,
    ) {
        let (into, aggregate) = into.unzip();
        let result = aggregate.or(dest.map(|dest| Passed::Scalar(self.ty(dest))));
        let (args, params) = args.iter().cloned().unzip();
        let call = Call {
            into,
            ..Call::new(Operand::I64(0), Signature { params, result, named: None }, args)
        };
        self.call(dest, Some(self.unit.runtime(name)), &call, false);
    }

    /// An argument for [`Selector::call_runtime`].
    pub fn scalar(&self, value: Operand) -> (Operand, Passed) {
        (value, Passed::Scalar(self.ty(value)))
    }

    /// Without a symbol, it calls the address that `call` has.
    fn call(&mut self, dest: Option<Temp>, symbol: Option<Symbol>, call: &Call, is_jump: bool) {
        let convention = I::convention(&call.signature);
        self.frame.outgoing_bytes = self.frame.outgoing_bytes.max(convention.stack_bytes);
        let mut constraints = Constraints::new();
        if symbol.is_none() {
            let address = self.reg(call.callee);
            if is_jump {
                constraints.fixed_input(address, I::TAIL_CALLEE);
            } else {
                constraints.read(address);
            }
        }
        let mut sent = Transfers::default();
        for ((&arg, passed), passing) in
            call.args.iter().zip(&call.signature.params).zip(&convention.params)
        {
            self.send(arg, passed, passing, &mut sent);
        }
        if let Some(reg) = I::FLOAT_COUNT.filter(|_| call.signature.named.is_some()) {
            sent.inputs.push((self.reg(Operand::I32(convention.floats as i32)), reg));
        }
        if is_jump {
            sent.constrain(&mut constraints);
            return self.emit(Kind::TailCall(symbol), constraints);
        }

        let mut received = Transfers::default();
        match (&convention.result, call.signature.result.as_ref().and_then(Passed::layout), dest) {
            (Some(passing), Some(layout), _) => {
                let into = call.into.unwrap_or_else(|| self.slot_for(layout).into());
                match passing {
                    Passing::Parts(parts) => self.receive_parts(into, parts, &mut received),
                    &Passing::Address(carrier) => self.send_scalar(into, carrier, &mut sent),
                    Passing::Stack(_) => {}
                }
            }
            (Some(Passing::Parts(parts)), None, Some(dest)) => {
                self.receive_scalar(dest, parts[0].carrier, &mut received);
            }
            _ => {}
        }
        sent.constrain(&mut constraints);
        received.constrain(&mut constraints);
        let has_vectors = self.frame.float_bytes > 8;
        let clobbers =
            if has_vectors { I::CALLER_SAVED | I::KEPT_IN_PART } else { I::CALLER_SAVED };
        constraints.effects =
            Effects { returns_twice: call.returns_twice, ..Effects::call(clobbers) };
        let has_wide = !sent.wide.is_empty() || !received.wide.is_empty();
        let wide = WideTransfers { loaded_before: sent.wide, stored_after: received.wide };
        self.emit(Kind::Call { symbol, wide: has_wide.then(|| Box::new(wide)) }, constraints);
        self.do_chores(received.chores);
    }

    fn slot_for(&mut self, layout: &Layout) -> Slot {
        self.frame.new_slot(layout.size, layout.align.min(STACK_ALIGNMENT))
    }

    fn send(
        &mut self,
        value: Operand,
        passed: &Passed,
        passing: &Passing,
        transfers: &mut Transfers,
    ) {
        match (passing, passed.layout()) {
            (Passing::Parts(parts), None) => self.send_scalar(value, parts[0].carrier, transfers),
            (Passing::Parts(parts), Some(_)) => {
                for &part in parts {
                    self.send_part(value, part, transfers);
                }
            }
            (&Passing::Stack(offset), Some(layout)) => {
                self.copy_memory(Operand::Slot(self.frame.outgoing, offset), value, layout.size);
            }
            (&Passing::Address(carrier), Some(layout)) => {
                let copy = self.aligned_memory(layout);
                self.copy_memory(copy, value, layout.size);
                self.send_scalar(copy, carrier, transfers);
            }
            (_, None) => unreachable!("a scalar is one part"),
        }
    }

    /// New memory in the frame, even if it has to be aligned beyond the stack.
    fn aligned_memory(&mut self, layout: &Layout) -> Operand {
        if layout.align <= STACK_ALIGNMENT {
            return self.slot_for(layout).into();
        }
        let slot = self.frame.new_slot(layout.size + u64::from(layout.align), STACK_ALIGNMENT);
        self.binary_constant(
            Operand::Slot(slot, layout.align as i32 - 1),
            BinOp::And,
            -i64::from(layout.align),
        )
    }

    fn send_scalar(&mut self, value: Operand, carrier: Carrier, transfers: &mut Transfers) {
        let ty = self.ty(value);
        match carrier {
            Carrier::Reg(reg) => {
                let value = self.in_class_of(reg, value);
                transfers.inputs.push((self.reg(value), reg));
            }
            Carrier::Stack(offset) => {
                let width = if ty.is_int() { Width::I64 } else { ty.width() };
                self.store(self.frame.outgoing.into(), offset, width, value);
            }
        }
    }

    /// A value's bits, in the class of `reg`.
    pub(super) fn in_class_of(&mut self, reg: Reg, value: Operand) -> Operand {
        let ty = self.ty(value);
        if ty.is_int() != reg.is_float() {
            value
        } else {
            self.compute(carried_as(reg, ty.bytes()), Op::Unary(UnOp::Bitcast, value))
        }
    }

    fn send_part(
        &mut self,
        base: Operand,
        Part { offset, size, carrier }: Part,
        transfers: &mut Transfers,
    ) {
        let value = match carrier {
            _ if let Some(word) = self.direct_word(base, offset) => word,
            Carrier::Reg(reg) if size > 8 => {
                let slot = self.frame.new_slot(size.into(), STACK_ALIGNMENT);
                let from = self.displaced(base, offset);
                self.copy_memory(slot.into(), from, size.into());
                return transfers.wide.push(Wide { reg, slot, offset: 0 });
            }
            Carrier::Reg(reg) if reg.is_float() => {
                let ty = carried_as(reg, size);
                self.load(ty, base, offset as i32, ty.width())
            }
            _ => self.load_bytes(base, offset, size),
        };
        self.send_scalar(value, carrier, transfers);
    }

    fn receive_scalar(&mut self, dest: Temp, carrier: Carrier, transfers: &mut Transfers) {
        let ty = self.ty(dest);
        let op = match carrier {
            Carrier::Reg(reg) if reg.is_float() != ty.is_int() => {
                return transfers.outputs.push((dest, reg));
            }
            Carrier::Reg(reg) => {
                Op::Unary(UnOp::Bitcast, self.receive_register(reg, ty.bytes(), transfers))
            }
            Carrier::Stack(offset) => {
                Op::Load(Access::plain(self.frame.incoming.into(), offset, ty.width()))
            }
        };
        transfers.chores.push(Chore::Assign(dest, op));
    }

    fn receive_register(&mut self, reg: Reg, size: u32, transfers: &mut Transfers) -> Operand {
        let value = self.new_temp(carried_as(reg, size));
        transfers.outputs.push((value, reg));
        value.into()
    }

    /// Puts the parts of an aggregate together at `base`.
    pub fn receive_parts(&mut self, base: Operand, parts: &[Part], transfers: &mut Transfers) {
        for &Part { offset, size, carrier } in parts {
            let from = match (carrier, base.displaced(offset.into())) {
                (Carrier::Reg(reg), _)
                    if let Some(Operand::Temp(word)) = self.direct_word(base, offset) =>
                {
                    transfers.outputs.push((word, reg));
                    continue;
                }
                (Carrier::Reg(reg), _) if size <= 8 => {
                    let value = self.receive_register(
                        reg,
                        if reg.is_float() { size } else { 8 },
                        transfers,
                    );
                    transfers.chores.push(Chore::Store { base, offset, size, value });
                    continue;
                }
                (Carrier::Reg(reg), Some(Operand::Slot(slot, offset))) => {
                    transfers.wide.push(Wide { reg, slot, offset });
                    continue;
                }
                (Carrier::Reg(reg), _) => {
                    let slot = self.frame.new_slot(size.into(), STACK_ALIGNMENT);
                    transfers.wide.push(Wide { reg, slot, offset: 0 });
                    slot.into()
                }
                (Carrier::Stack(at), _) => Operand::Slot(self.frame.incoming, at),
            };
            transfers.chores.push(Chore::Copy {
                to: self.displaced(base, offset),
                from,
                size: size.into(),
            });
        }
    }

    fn direct_word(&self, base: Operand, offset: u32) -> Option<Operand> {
        let Operand::Slot(slot, _) = base else { return None };
        self.direct_words.get(&(slot, offset)).copied()
    }

    fn do_chores(&mut self, chores: Vec<Chore>) {
        for chore in chores {
            match chore {
                Chore::Assign(dest, op) => self.assign(dest, op),
                Chore::Store { base, offset, size, value } => {
                    self.store_bytes(base, offset, size, value);
                }
                Chore::Copy { to, from, size } => self.copy_memory(to, from, size),
            }
        }
    }
}

/// The type of a value of `size` bytes in `reg`.
pub(super) fn carried_as(reg: Reg, size: u32) -> Ty {
    match (reg.is_float(), size <= 4) {
        (true, true) => Ty::F32,
        (true, false) => Ty::F64,
        (false, true) => Ty::I32,
        (false, false) => Ty::I64,
    }
}
