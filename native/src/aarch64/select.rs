//! Instruction selection: which pattern takes each quad, and those for loads and stores.

use svc_codegen::Effects;
use svc_ir::{Access, Func, Mode, Op, Operand, Sym, Temp, Test, TlsModel, Ty, UnOp, Width};
use svc_isa::aarch64::{self as isa, Alu, Extend, Inst, Locate, Ordered, Plain, SP, Size, ZERO};
use svc_isa::{Memory, Operands, Reg};

use super::{Aarch64, Constraints, Selector, Special, vectors};
use crate::instruction::Virtual;
use crate::select::Facts;
use crate::target::Select;
use crate::unit::global;

pub(super) const NOTHING: Virtual = Virtual::Real(ZERO);

pub(super) fn size_of(ty: Ty) -> Size {
    Size::of_bytes(ty.bytes())
}

impl Select for Aarch64 {
    const INLINE_COPY: u64 = 128;
    const TRAP: Inst<Virtual> = Inst::Plain(Plain::Break);
    const FENCE: Inst<Virtual> = Inst::Plain(Plain::Fence);

    /// In an addition, unlike a `mov`, register 31 is the stack pointer.
    fn copy_pointer(dest: Virtual, source: Virtual) -> Inst<Virtual> {
        Inst::Immediate { op: Alu::Add, size: Size::Double, dest, source, value: 0 }
    }

    fn is_free(op: UnOp, source: Temp, facts: &Facts) -> bool {
        facts.leaves_cleared_register(op, source)
    }

    fn lower_vectors(func: &mut Func) {
        vectors::lower(func);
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
            (Op::Vector(vector), Some(dest)) => selector.vector(dest, vector),
            _ => unreachable!("the walk leaves no other quad to the target"),
        }
    }

    fn select_branch(selector: &mut Selector, test: Test) {
        let (comparison, when) = selector.jump_condition(test);
        let mut constraints = Constraints::new();
        let comparison = comparison.map(|inst| constraints.inst(inst));
        let when = when.map(&mut constraints);
        selector.special(Special::Branch { comparison, when }, constraints);
    }

    fn select_table(selector: &mut Selector, index: Operand, last: Option<u32>, entries: Vec<u32>) {
        let mut constraints = Constraints::new();
        let index = constraints.read(selector.reg(index));
        selector.special(Special::Table { index, last, entries }, constraints);
    }

    fn select_thread_address(selector: &mut Selector, dest: Temp, variable: Sym) {
        let symbol = global(variable);
        let locate = |op, dest: Temp| Inst::Locate { op, dest: dest.into(), symbol, offset: 0 };
        let model = selector.unit.tls_model(variable);
        if model == TlsModel::LocalExec {
            let pointer = Inst::ThreadPointer { dest: dest.into() };
            return selector.put_all(&[pointer, locate(Locate::OwnThreadLocal, dest)]);
        }
        let distance = selector.new_temp(Ty::I64);
        if model == TlsModel::Dynamic {
            let mut constraints = Constraints::new();
            constraints.effects = Effects::call(Default::default());
            constraints.fixed_output(distance, Reg(0));
            selector.put_with(constraints, &[Inst::LocateDynamically { symbol }]);
        } else {
            selector.put(locate(Locate::ThreadOffset, distance));
        }
        let pointer = selector.scratch(Ty::I64);
        selector.put(Inst::ThreadPointer { dest: pointer });
        selector.put(Inst::alu(Alu::Add, Size::Double, dest.into(), pointer, distance.into()));
    }

    fn select_alloca(selector: &mut Selector, dest: Temp, bytes: Operand, memory: Memory<Virtual>) {
        let (size, sp, right) = (Size::Double, Virtual::Real(SP), selector.reg(bytes));
        selector.put(Inst::Extended {
            op: Alu::Sub,
            size,
            dest: sp,
            left: sp,
            right,
            extend: Extend::None,
            count: 0,
        });
        let mut constraints = Constraints::new();
        constraints.result(dest);
        let memory = constraints.memory(memory);
        selector.special(Special::FrameAddress(memory), constraints);
    }

    fn copy_wide(
        selector: &mut Selector,
        to: (Operand, i32),
        from: Option<(Operand, i32)>,
    ) -> bool {
        // Zeros are stored a word at a time, and those stores are paired later.
        let Some((base, offset)) = from else { return false };
        let (reg, source) = (selector.scratch(Ty::F64), selector.address(base, offset, 16));
        let dest = selector.address(to.0, to.1, 16);
        selector.put_all(&[
            Inst::Access { op: isa::Access::LoadVector, reg, address: source },
            Inst::Access { op: isa::Access::StoreVector, reg, address: dest },
        ]);
        true
    }
}

impl Selector<'_> {
    /// An operand in a register, for a place where register 31 is zero.
    pub(super) fn source(&mut self, operand: Operand) -> Virtual {
        if operand.as_int() == Some(0) { NOTHING } else { self.reg(operand) }
    }

    fn select_load(&mut self, dest: Option<Temp>, access: Access) {
        let dest = dest.unwrap_or_else(|| self.new_temp(access.width.ty()));
        let (ty, bytes) = (self.ty(dest), access.width.bytes());
        if access.mode == Mode::Atomic {
            let (reg, address) = (dest.into(), self.whole_address(access));
            let load = Inst::Ordered { op: Ordered::Load, bytes: bytes as u8, reg, address };
            if access.width.is_signed() && bytes < ty.bytes() {
                let extension = Inst::extend_sign(size_of(ty), reg, reg, 8 * bytes as u8);
                return self.put_all(&[load, extension]);
            }
            return self.put(load);
        }
        let op = match (access.width, ty) {
            (Width::I8, Ty::I32) => isa::Access::LoadI8ToWord,
            (Width::I16, Ty::I32) => isa::Access::LoadI16ToWord,
            (Width::I8, _) => isa::Access::LoadI8,
            (Width::I16, _) => isa::Access::LoadI16,
            (Width::I32, Ty::I64) => isa::Access::LoadI32,
            _ => isa::Access::plain(true, !ty.is_int(), bytes),
        };
        let address = self.address(access.base, access.offset, bytes);
        self.put(Inst::Access { op, reg: dest.into(), address });
    }

    fn select_store(&mut self, access: Access, value: Operand) {
        let bytes = access.width.bytes();
        let value = self.bits_to_store(value, bytes);
        let reg = self.source(value);
        if access.mode == Mode::Atomic {
            let address = self.whole_address(access);
            return self.put(Inst::Ordered {
                op: Ordered::Store,
                bytes: bytes as u8,
                reg,
                address,
            });
        }
        let op = isa::Access::plain(false, !self.ty(value).is_int(), bytes);
        let address = self.address(access.base, access.offset, bytes);
        self.put(Inst::Access { op, reg, address });
    }
}
