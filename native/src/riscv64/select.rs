//! Instruction selection: which pattern takes each quad, and those for loads and stores.

use svc_codegen::Constraint;
use svc_ir::{Access, BinOp, Mode, Op, Operand, Temp, Ty, Width};

use super::registers::ZERO;
use super::{Selector, fits};
use crate::instruction::{Arg, Base, Form};

/// A larger offset from a symbol might leave the reach of `auipc`.
pub(super) const OFFSET_LIMIT: i32 = 1 << 24;

impl Selector<'_> {
    pub(super) fn select(&mut self, dest: Option<Temp>, op: &Op) {
        match (op, dest) {
            (&Op::Load(access), _) => {
                let dest = dest.unwrap_or_else(|| self.new_temp(access.width.ty()));
                self.fenced(access, ["fence rw,rw", "fence r,rw"], |selector| {
                    selector.select_load(dest, access)
                });
            }
            (&Op::Store(access, value), _) => {
                self.fenced(access, ["fence rw,w", "fence rw,rw"], |selector| {
                    selector.select_store(access, value)
                });
            }
            (&Op::Intrinsic(intrinsic, width, ref args), _) => {
                self.intrinsic(dest, intrinsic, width, args)
            }
            (&Op::Unary(op, value), Some(dest)) => self.unary(dest, op, value),
            (&Op::Binary { op, left, right, .. }, Some(dest)) => {
                self.arithmetic(dest, op, left, right)
            }
            (&Op::Compare(test), Some(dest)) => self.set(dest, test),
            (Op::Select(select), Some(dest)) => self.conditional_move(dest, **select),
            _ => unreachable!("the walk leaves no other quad to the target"),
        }
    }

    /// An operand in a register, which for the integer zero is always the same.
    pub(super) fn source(&mut self, operand: Operand) -> Arg {
        match operand.as_int() {
            Some(0) => Arg::new(Form::Reg(ZERO), self.ty(operand).width()),
            _ => self.reg(operand),
        }
    }

    fn fenced(
        &mut self,
        access: Access,
        [before, after]: [&'static str; 2],
        select: impl FnOnce(&mut Self),
    ) {
        if access.mode != Mode::Atomic {
            return select(self);
        }
        self.text(before, []);
        select(self);
        self.text(after, []);
    }

    fn select_load(&mut self, dest: Temp, access: Access) {
        let memory = self.accessed(access);
        let template = match (access.width, memory.form) {
            (Width::F32 | Width::F64, Form::Symbol(..)) => "fl%s1 %0,%1,t6",
            (Width::F32 | Width::F64, _) => "fl%s1 %0,%1",
            (Width::U32, _) if self.ty(dest) == Ty::I32 => "lw %0,%1",
            (Width::U8 | Width::U16 | Width::U32, _) => "l%s1u %0,%1",
            _ => "l%s1 %0,%1",
        };
        self.text(template, [self.def(dest), memory]);
    }

    fn select_store(&mut self, access: Access, value: Operand) {
        let value = match value {
            Operand::F32(bits) => Operand::I32(bits as i32),
            Operand::F64(0) => Operand::I64(0),
            _ => self.low_bytes(value, access.width.bytes()),
        };
        let args = [self.source(value), self.accessed(access)];
        let template = match (self.ty(value).is_float(), args[1].form) {
            (true, Form::Symbol(..)) => "fs%s1 %0,%1,t6",
            (true, _) => "fs%s1 %0,%1",
            (false, Form::Symbol(..)) => "s%s1 %0,%1,t6",
            (false, _) => "s%s1 %0,%1",
        };
        self.text(template, args);
    }

    fn accessed(&mut self, Access { mut base, mut offset, width, .. }: Access) -> Arg {
        if let Some(&Op::Binary { op: BinOp::Add, left, right: Operand::I64(term), .. }) =
            self.address_definition(base)
            && let Some(sum) = term.checked_add(offset.into()).filter(|&sum| fits(sum))
        {
            (base, offset) = (left, sum as i32);
        }
        match base.displaced(offset.into()) {
            Some(Operand::Slot(slot, offset)) => {
                return Arg::memory(Base::Slot(slot), offset, width);
            }
            Some(Operand::Sym(sym, offset))
                if self.unit.is_near(sym) && (0..OFFSET_LIMIT).contains(&offset) =>
            {
                return Arg::new(Form::Symbol(sym, offset), width);
            }
            Some(Operand::Sym(sym, whole)) => (base, offset) = (sym.into(), whole),
            _ => {}
        }
        Arg::memory(Base::Value(self.read(base, Constraint::Reg)), offset, width)
    }
}
