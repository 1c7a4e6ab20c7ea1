//! The meaning of each instruction.

use super::{Reference, State, arithmetic};
use crate::engine::{Exit, body::Body, fuel::BYTES_PER_UNIT};
use crate::jump_buffer::JumpPoint;
use crate::machine::Machine;
use crate::{Memory, TrapKind, Type, Value};
use svc_bytecode::{FUNCTION_POINTER_BASE, Index, Instr, Label, Width};

impl Reference {
    /// Runs the instruction with index `at` in the innermost call.
    pub(super) fn step(
        &mut self,
        machine: &mut Machine,
        body: &Body,
        at: usize,
    ) -> Result<(), Exit> {
        match body.code[at] {
            Instr::Lab(_) => {}
            Instr::Ujp(label) => return self.take_jump(machine, body, at, label),
            ref instr @ (Instr::Tjp(label) | Instr::Fjp(label)) => {
                if (self.pop_bits() != 0) == matches!(instr, Instr::Tjp(_)) {
                    return self.take_jump(machine, body, at, label);
                }
            }
            Instr::Xjp(ref table) => {
                let label = *table.targets.get(self.pop_bits() as usize).unwrap_or(&table.default);
                return self.take_jump(machine, body, at, label);
            }
            Instr::Call(function) => {
                let first = machine.functions().get(self.top().function).module.first_function();
                return self.call(machine, first + function);
            }
            Instr::Calli(signature) => {
                let callee = machine.functions().target(self.pop_bits())?;
                let module = machine.functions().get(self.top().function).module.image().module();
                let signature = &module.signatures[signature as usize];
                if !machine.functions().get(callee).tolerates(signature) {
                    return Err(TrapKind::WrongSignature.into());
                }
                return self.call(machine, callee);
            }
            Instr::Ret | Instr::Retv => {
                if body.uses_guest_stack {
                    let frame_end = self.top().frame_address + u64::from(body.proc.frame_size);
                    machine.set_stack_pointer(frame_end)?;
                }
                let result = self.operands.pop().map_or(0, Value::to_bits);
                return self.finish(machine, result);
            }
            Instr::Trap => return Err(TrapKind::Explicit.into()),
            Instr::Unreachable => return Err(TrapKind::Unreachable.into()),
            Instr::Setjmp => return Err(self.setjmp(machine, at)),
            Instr::Longjmp => {
                let value = self.pop_bits() as u32;
                let buffer = self.pop_bits();
                return Err(Exit::Longjmp { value, buffer });
            }
            ref instr => self.compute(machine, body, instr)?,
        }
        self.top().instr += 1;
        Ok(())
    }

    /// Runs an instruction that always passes control to the next.
    fn compute(
        &mut self,
        machine: &mut Machine,
        body: &Body,
        instr: &Instr,
    ) -> Result<(), TrapKind> {
        let address = |bits: u64| Some(Value::I64(bits as i64));
        let result = match *instr {
            Instr::Dup => self.operands.last().copied(),
            Instr::Pop => {
                self.pop();
                None
            }
            Instr::LdcI32(value) => Some(Value::I32(value)),
            Instr::LdcI64(value) => Some(Value::I64(value)),
            Instr::LdcF32(bits) => Some(Value::from_bits(Type::F32, bits.into())),
            Instr::LdcF64(bits) => Some(Value::from_bits(Type::F64, bits)),
            Instr::Ldf(function) => {
                let first = machine.functions().get(self.top().function).module.first_function();
                address(FUNCTION_POINTER_BASE + u64::from(first + function))
            }
            Instr::Lda(offset) => address(self.top().frame_address.wrapping_add(offset.into())),
            Instr::Lod(ty, index) => {
                Some(Value::from_bits(ty, self.top().locals[body.local(ty, index)]))
            }
            Instr::Str(ty, index) => {
                self.top().locals[body.local(ty, index)] = self.pop_bits();
                None
            }
            Instr::Ldi(ty, width, offset) => Some(load(
                &machine.memory,
                self.pop_bits().wrapping_add_signed(offset.into()),
                ty,
                width,
            )?),
            Instr::Sti(ty, width, offset) => {
                let (value, base) = (self.pop_bits(), self.pop_bits());
                let bytes = &value.to_le_bytes()[..width.bytes(ty)];
                machine.memory.write_bytes(base.wrapping_add_signed(offset.into()), bytes)?;
                None
            }
            Instr::Ixa(kind, scale) => {
                let (index, base) = (self.pop_bits(), self.pop_bits());
                let index = if kind == Index::S32 { index as i32 as u64 } else { index };
                address(base.wrapping_add(index.wrapping_mul(scale.into())))
            }
            Instr::Mov | Instr::Fill => {
                let (size, source, to) = (self.pop_bits(), self.pop_bits(), self.pop_bits());
                match instr {
                    Instr::Mov => machine.memory.copy(to, source, size)?,
                    _ => machine.memory.bytes_mut(to, size)?.fill(source as u8),
                }
                machine.charge(size / BYTES_PER_UNIT);
                None
            }
            Instr::Alloca => address(machine.allocate(self.pop_bits())?),
            Instr::Getsp => address(machine.stack().pointer),
            Instr::Setsp => {
                machine.set_stack_pointer(self.pop_bits())?;
                None
            }
            Instr::Binary(op, _) => {
                let (right, left) = (self.pop(), self.pop());
                Some(arithmetic::binary(op, left, right)?)
            }
            Instr::Unary(op, _) => Some(arithmetic::unary(op, self.pop())),
            Instr::Compare(condition, _) => {
                let (right, left) = (self.pop(), self.pop());
                Some(Value::I32(arithmetic::compare(condition, left, right).into()))
            }
            Instr::Convert(conversion, _, to) => {
                Some(arithmetic::convert(conversion, self.pop(), to))
            }
            Instr::Sel(_) => {
                let (condition, if_false, if_true) = (self.pop_bits(), self.pop(), self.pop());
                Some(if condition != 0 { if_true } else { if_false })
            }
            _ => unreachable!("`step` handles control"),
        };
        self.operands.extend(result);
        Ok(())
    }

    fn pop(&mut self) -> Value {
        self.operands.pop().expect("rule V7: operands are there")
    }

    fn pop_bits(&mut self) -> u64 {
        self.pop().to_bits()
    }

    fn take_jump(
        &mut self,
        machine: &mut Machine,
        body: &Body,
        from: usize,
        label: Label,
    ) -> Result<(), Exit> {
        let to = body.position_of(label);
        self.top().instr = to;
        charge(machine, body.costs.of_jump(from, to), body.is_checkpoint(from, to))
    }

    fn call(&mut self, machine: &mut Machine, function: u32) -> Result<(), Exit> {
        let count = machine.functions().get(function).signature().params.len();
        let arguments = self.operands.drain(..).take(count).map(Value::to_bits).collect();
        self.top().state = State::Waiting;
        let cost = self.push_call(machine, function, arguments)?;
        charge(machine, cost, true)
    }

    fn setjmp(&mut self, machine: &mut Machine, at: usize) -> Exit {
        let (buffer, depth) = (self.pop_bits(), self.calls.len() as u32);
        let call = self.top();
        call.state = State::Waiting;
        let serial = machine.serial_for(&mut call.serial);
        Exit::Setjmp {
            buffer,
            point: JumpPoint { depth, serial, function: call.function, instr: at as u32 },
        }
    }
}

/// Pays for the run that is about to start, and at a checkpoint stops before it if that leaves a
/// debt.
fn charge(machine: &mut Machine, cost: i32, is_checkpoint: bool) -> Result<(), Exit> {
    machine.fuel -= i64::from(cost);
    if is_checkpoint && machine.fuel < 0 { Err(Exit::Checkpoint(0)) } else { Ok(()) }
}

fn load(memory: &Memory, address: u64, ty: Type, width: Width) -> Result<Value, TrapKind> {
    let bits = match (width, width.bytes(ty)) {
        (Width::S8, _) => memory.read::<i8>(address)? as u64,
        (Width::S16, _) => memory.read::<i16>(address)? as u64,
        (Width::S32, _) => memory.read::<i32>(address)? as u64,
        (_, 1) => memory.read::<u8>(address)?.into(),
        (_, 2) => memory.read::<u16>(address)?.into(),
        (_, 4) => memory.read::<u32>(address)?.into(),
        _ => memory.read::<u64>(address)?,
    };
    Ok(Value::from_bits(ty, bits))
}
