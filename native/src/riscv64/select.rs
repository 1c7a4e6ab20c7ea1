//! Instruction selection: which pattern takes each quad, and those for loads and stores.

use svc_ir::{Access, BinOp, Mode, Op, Operand, Sym, Temp, Test, TlsModel, Ty, UnOp, Width};
use svc_isa::riscv64::{Binary, Inst, Load, Locate, Plain, SP, Store, TP, ZERO, fits};
use svc_isa::{Memory, Operands};

use super::{Constraints, Riscv64, Selector, Special};
use crate::instruction::Virtual;
use crate::select::Facts;
use crate::target::Select;
use crate::unit::{OFFSET_LIMIT, global, is_modest};

impl Select for Riscv64 {
    const INLINE_COPY: u64 = 64;
    const TRAP: Inst<Virtual> = Inst::Plain(Plain::Break);
    const FENCE: Inst<Virtual> = Inst::Plain(Plain::Fence);

    fn copy_pointer(dest: Virtual, source: Virtual) -> Inst<Virtual> {
        Inst::copy(dest, source)
    }

    fn is_free(op: UnOp, source: Temp, facts: &Facts) -> bool {
        op == UnOp::Sext
            || (matches!(op, UnOp::Zext | UnOp::Trunc) && facts.bits(source.into()) < 32)
    }

    fn select(selector: &mut Selector, dest: Option<Temp>, op: &Op) {
        match (op, dest) {
            (&Op::Load(access), _) => {
                selector.fence_if_atomic(access, Plain::Fence);
                selector.select_load(dest, access);
                selector.fence_if_atomic(access, Plain::FenceAcquire);
            }
            (&Op::Store(access, value), _) => {
                selector.fence_if_atomic(access, Plain::FenceRelease);
                selector.select_store(access, value);
                selector.fence_if_atomic(access, Plain::Fence);
            }
            (&Op::Intrinsic(intrinsic, width, ref args), _) => {
                selector.intrinsic(dest, intrinsic, width, args);
            }
            (&Op::Unary(op, value), Some(dest)) => selector.unary(dest, op, value),
            (&Op::Binary { op, left, right, .. }, Some(dest)) => {
                selector.arithmetic(dest, op, left, right);
            }
            (&Op::Compare(test), Some(dest)) => selector.set(dest, test),
            (Op::Select(select), Some(dest)) => selector.conditional_move(dest, **select),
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
        let locate = |op, dest: Temp| Inst::Locate { op, dest: dest.into(), symbol, offset: 0 };
        let model = selector.unit.tls_model(variable);
        if model == TlsModel::Dynamic {
            let entry = selector.new_temp(Ty::I64);
            selector.put(locate(Locate::ThreadEntry, entry));
            let args = [selector.scalar(entry.into())];
            selector.call_runtime(Some(dest), "__tls_get_addr", &args, None);
        } else if model == TlsModel::LocalExec {
            selector.put(Inst::LocateOwnThreadLocal { dest: dest.into(), symbol });
        } else {
            let (left, right) = (dest.into(), Virtual::Real(TP));
            let add = Inst::Binary { op: Binary::Add, dest: left, left, right };
            selector.put_all(&[locate(Locate::ThreadOffset, dest), add]);
        }
    }

    fn select_alloca(selector: &mut Selector, dest: Temp, bytes: Operand, memory: Memory<Virtual>) {
        let (sp, right) = (Virtual::Real(SP), selector.reg(bytes));
        selector.put(Inst::Binary { op: Binary::Sub, dest: sp, left: sp, right });
        let mut constraints = Constraints::new();
        constraints.result(dest);
        let memory = constraints.memory(memory);
        selector.special(Special::FrameAddress(memory), constraints);
    }
}

impl Selector<'_> {
    /// An operand in a register, which for the integer zero is always the same.
    pub(super) fn source(&mut self, operand: Operand) -> Virtual {
        match operand.as_int() {
            Some(0) => Virtual::Real(ZERO),
            _ => self.reg(operand),
        }
    }

    fn fence_if_atomic(&mut self, access: Access, fence: Plain) {
        if access.mode == Mode::Atomic {
            self.put(Inst::Plain(fence));
        }
    }

    fn select_load(&mut self, dest: Option<Temp>, access: Access) {
        let dest = dest.unwrap_or_else(|| self.new_temp(access.width.ty()));
        let op = match access.width {
            Width::I8 => Load::I8,
            Width::U8 => Load::U8,
            Width::I16 => Load::I16,
            Width::U16 => Load::U16,
            Width::U32 if self.ty(dest) == Ty::I64 => Load::U32,
            Width::I32 | Width::U32 => Load::I32,
            Width::I64 => Load::I64,
            Width::F32 => Load::Single,
            Width::F64 => Load::Double,
            Width::V128 | Width::V256 | Width::V512 => unreachable!("vectors have been split"),
        };
        let memory = self.accessed(access);
        self.put(Inst::Load { op, dest: dest.into(), memory });
    }

    fn select_store(&mut self, access: Access, value: Operand) {
        let value = self.bits_to_store(value, access.width.bytes());
        let op = match (self.ty(value), access.width.bytes()) {
            (Ty::F32, _) => Store::Single,
            (Ty::F64, _) => Store::Double,
            (_, 1) => Store::I8,
            (_, 2) => Store::I16,
            (_, 4) => Store::I32,
            _ => Store::I64,
        };
        let (source, memory) = (self.source(value), self.accessed(access));
        self.put(Inst::Store { op, source, memory });
    }

    /// An offset that does not fit the instruction is mended after allocation.
    fn accessed(&mut self, Access { mut base, mut offset, .. }: Access) -> Memory<Virtual> {
        if let Some(&Op::Binary { op: BinOp::Add, left, right, .. }) = self.address_definition(base)
            && let Operand::I64(term) = right
            && let Some(sum) = term.checked_add(offset.into()).filter(|&sum| fits(sum))
        {
            (base, offset) = (left, sum as i32);
        }
        match base.displaced(offset.into()) {
            Some(Operand::Slot(slot, offset)) if is_modest(offset) => {
                Memory::at(Virtual::Slot(slot), offset)
            }
            Some(Operand::Sym(sym, offset @ 0..OFFSET_LIMIT)) if self.unit.is_near(sym) => {
                Memory::of(global(sym), offset)
            }
            Some(Operand::Sym(sym, offset)) => Memory::at(self.reg(sym.into()), offset),
            _ => Memory::at(self.reg(base), offset),
        }
    }
}
