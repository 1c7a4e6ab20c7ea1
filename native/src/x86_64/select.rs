//! Instruction selection: which pattern takes each quad, and those for loads and stores.

use svc_codegen::{Effects, MachineFunction, MachineOperand};
use svc_ir::{Access, BinOp, Func, Mode, Op, Operand, Sym, Temp, Test, TlsModel, Ty, UnOp, Width};
use svc_isa::x86_64::{Alu, Atomic, Inst, Locate, Packed, Plain, RAX, RSP, Size};
use svc_isa::{Memory, Operands, Place};

use super::address::immediate;
use super::forms::{alu, alu_op, extending_load, mov, precision, shift_op, size};
use super::registers::CALLER_SAVED;
use super::{Constraints, Selector, Special, X86_64, upper_registers, vectors};
use crate::instruction::Virtual;
use crate::select::{Facts, FrameNeeds, Selected};
use crate::target::Select;
use crate::unit::global;

impl Select for X86_64 {
    const INLINE_COPY: u64 = 192;
    const TRAP: Inst<Virtual> = Inst::Plain(Plain::Undefined);
    const FENCE: Inst<Virtual> = Inst::Plain(Plain::Fence);

    fn copy_pointer(dest: Virtual, source: Virtual) -> Inst<Virtual> {
        Inst::Load { size: Size::Quad, dest, source: source.into() }
    }

    fn is_free(op: UnOp, source: Temp, facts: &Facts) -> bool {
        facts.leaves_cleared_register(op, source)
    }

    fn lower_vectors(func: &mut Func) {
        vectors::lower(func);
    }

    /// With vectors of this size, every move between registers is one of AVX-512 too.
    fn choose_registers(
        frame: &FrameNeeds,
        machine: &mut MachineFunction<X86_64>,
        selected: &mut [Selected<X86_64>],
        operands: &mut [MachineOperand],
    ) {
        if frame.float_bytes == Ty::V512.bytes() {
            upper_registers::offer(machine, selected, operands);
        }
    }

    fn select(selector: &mut Selector, dest: Option<Temp>, op: &Op) {
        match (op, dest) {
            (&Op::Load(access), _) => selector.select_load(dest, access),
            (&Op::Store(access, value), _) => selector.select_store(access, value),
            (&Op::Intrinsic(intrinsic, width, ref args), _) => {
                selector.intrinsic(dest, intrinsic, width, args);
            }
            (&Op::Unary(op, value), Some(dest)) => selector.unary(dest, op, value),
            (&Op::Binary { op, left, right, .. }, Some(dest)) => {
                selector.arithmetic(dest, op, left, right);
            }
            (&Op::Compare(test), Some(dest)) => selector.set(dest, test),
            (Op::Select(select), Some(dest)) => selector.conditional_move(dest, **select),
            (Op::Vector(vector), Some(dest)) => selector.select_constant(dest, vector),
            (Op::Machine(machine), Some(dest)) => selector.select_machine(dest, machine),
            _ => unreachable!("the walk leaves no other quad to the target"),
        }
    }

    fn select_branch(selector: &mut Selector, test: Test) {
        let mut constraints = Constraints::new();
        let comparison = selector.compare(test).map(&mut constraints);
        selector.special(Special::Branch(comparison), constraints);
    }

    fn select_table(selector: &mut Selector, index: Operand, last: Option<u32>, entries: Vec<u32>) {
        let mut constraints = Constraints::new();
        constraints.early_result(selector.new_temp(Ty::I64));
        let index = constraints.read(selector.reg(index));
        selector.special(Special::Table { index, last, entries }, constraints);
    }

    fn select_thread_address(selector: &mut Selector, dest: Temp, variable: Sym) {
        let symbol = global(variable);
        let model = selector.unit.tls_model(variable);
        if model == TlsModel::Dynamic {
            let resolver = selector.unit.runtime("__tls_get_addr");
            let mut constraints = Constraints::new();
            constraints.effects = Effects::call(CALLER_SAVED);
            constraints.fixed_output(dest, RAX);
            return selector.put_with(constraints, &[Inst::LocateDynamically { symbol, resolver }]);
        }
        let is_own = model == TlsModel::LocalExec;
        let op = if is_own { Locate::OwnThreadLocal } else { Locate::ThreadLocal };
        selector.put(Inst::Locate { op, dest: dest.into(), symbol });
    }

    fn select_alloca(selector: &mut Selector, dest: Temp, bytes: Operand, memory: Memory<Virtual>) {
        let (size, source) = (Size::Quad, selector.reg(bytes).into());
        selector.put(Inst::Alu { op: Alu::Sub, size, dest: Virtual::Real(RSP), source });
        selector.put(Inst::LoadAddress { size, dest: dest.into(), address: memory });
    }

    fn copy_wide(
        selector: &mut Selector,
        to: (Operand, i32),
        from: Option<(Operand, i32)>,
    ) -> bool {
        let (carrier, dest) = (selector.scratch(Ty::F64), selector.memory(to.0, to.1));
        let fill = match from {
            Some((base, offset)) => {
                Inst::VectorLoad { dest: carrier, source: selector.memory(base, offset) }
            }
            None => Inst::Packed { op: Packed::Xor, dest: carrier, source: carrier },
        };
        selector.put_all(&[fill, Inst::VectorStore { dest, source: carrier }]);
        true
    }
}

impl Selector<'_> {
    fn select_load(&mut self, dest: Option<Temp>, access: Access) {
        let dest = dest.unwrap_or_else(|| self.new_temp(access.width.ty()));
        let source = self.accessed(access).into();
        self.put(extending_load(access.width, self.ty(dest), dest.into(), source));
    }

    fn select_store(&mut self, access: Access, value: Operand) {
        let size = size(access.width);
        if access.mode == Mode::Atomic {
            let (reg, source) = (self.scratch(Ty::I64), self.stored(value, access.width));
            let exchange =
                Inst::Atomic { op: Atomic::Exchange, size, memory: self.accessed(access), reg };
            return self.put_all(&[mov(size, Place::Reg(reg), source), exchange]);
        }
        if self.store_from_vector(access, value) {
            return;
        }
        if let Some(update) = self.update_in_place(access, value) {
            return self.put(update);
        }
        let dest = self.accessed(access);
        let source = match value.as_bits() {
            // A number whose bits fit an immediate needs no register, even if it is a float.
            Some(bits) if access.width == Width::F32 || bits == 0 => {
                self.stored(Operand::I32(bits as i32), Width::I32)
            }
            _ if access.width.is_float() => {
                let (precision, source) = (precision(access.width), self.reg(value));
                return self.put(Inst::FloatStore { precision, dest, source });
            }
            _ => self.stored(value, access.width),
        };
        self.put(mov(size, dest.into(), source));
    }

    /// One instruction for a store of `old op amount`, where `old` is what the memory holds.
    fn update_in_place(&mut self, store: Access, value: Operand) -> Option<Inst<Virtual>> {
        let (bytes, size) = (store.width.bytes(), size(store.width));
        if store.width.is_float() || store.mode != Mode::Plain {
            return None;
        }
        let whole = self.low_bytes(value, bytes);
        let &Op::Binary { op, left, right, .. } = self.sole_definition(whole)? else { return None };
        let is_old = |operand| {
            self.absorbable_load(self.low_bytes(operand, bytes)).is_some_and(|load| {
                (load.base, load.offset, load.width.bytes()) == (store.base, store.offset, bytes)
            })
        };
        if let Some(alu_op) = alu_op(op) {
            let amount = match op {
                _ if is_old(left) => right,
                BinOp::Add | BinOp::And | BinOp::Or | BinOp::Xor if is_old(right) => left,
                _ => return None,
            };
            return Some(alu(
                alu_op,
                size,
                self.accessed(store).into(),
                self.stored(amount, store.width),
            ));
        }
        if op == BinOp::Rotl || self.ty(left).bytes() != bytes || !is_old(left) {
            return None;
        }
        let (op, count) = (shift_op(op)?, immediate(right)? as u32 % (8 * bytes));
        Some(Inst::Shift { op, size, dest: self.accessed(store).into(), count: Some(count as u8) })
    }
}
