//! What a target's patterns are written with: looking at nearby quads, making instructions,
//! expanding a quad.

use std::borrow::Cow;

use svc_codegen::{Class, Constraint, Effects, MachineOperand, Reg};
use svc_ir::{Access, BinOp, Block, Index, Mode, Op, Operand, Temp, Test, Ty, UnOp, Width};

use super::{Selected, Selector, Usage, is_shortly_before, unchanged_source};
use crate::instruction::{Arg, Form, Instruction, Kind};
use crate::isa::Isa;

/// Looking at the quads that an instruction might absorb.
impl<'a, I: Isa> Selector<'a, I> {
    pub fn ty(&self, operand: impl Into<Operand>) -> Ty {
        operand.into().ty(&self.types)
    }

    /// How an operand is used, and the block, position and operation of its quad.
    fn site(&self, operand: Operand) -> Option<(Usage, (Block, usize), &'a Op)> {
        let usage = *self.usage.get(operand.as_temp()?)?;
        let (block, position) =
            usage.site.filter(|site| is_shortly_before(self.machine.cfg(), site.0, self.block))?;
        Some((usage, (block, position), &self.func.blocks[block].quads[position].op))
    }

    /// The operation nearby that gives an operand.
    pub fn definition(&self, operand: Operand) -> Option<&'a Op> {
        self.site(operand).map(|site| site.2)
    }

    /// The same, if this is its only use.
    pub fn sole_definition(&self, operand: Operand) -> Option<&'a Op> {
        self.site(operand).filter(|site| site.0.uses == 1).map(|site| site.2)
    }

    /// The same, if this is its only use or all its uses are addresses.
    pub fn address_definition(&self, operand: Operand) -> Option<&'a Op> {
        self.site(operand)
            .filter(|(usage, ..)| usage.uses == usage.address_uses.max(1))
            .map(|site| site.2)
    }

    /// The load that gives an operand, if the current instruction can do it instead.
    pub fn absorbable_load(&self, operand: Operand) -> Option<Access> {
        match self.site(operand)? {
            (Usage { uses: 1, .. }, (block, position), &Op::Load(access))
                if block == self.block
                    && position >= self.barrier
                    && access.mode == Mode::Plain =>
            {
                Some(access)
            }
            _ => None,
        }
    }

    /// An operand with the same low `bytes`, found by looking through masks, extensions and
    /// truncations.
    pub fn low_bytes(&self, mut operand: Operand, bytes: u32) -> Operand {
        let keeps_them =
            |mask: Operand| mask.as_int().is_some_and(|mask| mask.trailing_ones() >= 8 * bytes);
        loop {
            operand = match self.sole_definition(operand) {
                Some(&Op::Unary(UnOp::Trunc | UnOp::Sext | UnOp::Zext, source)) if bytes <= 4 => {
                    source
                }
                Some(&Op::Unary(UnOp::Sext16, source)) if bytes <= 2 => source,
                Some(&Op::Unary(UnOp::Sext8, source)) if bytes == 1 => source,
                Some(&Op::Binary { op: BinOp::And, left, right, .. }) if keeps_them(right) => left,
                _ => return operand,
            }
        }
    }
}

/// Making instructions.
impl<I: Isa> Selector<'_, I> {
    pub fn new_temp(&mut self, ty: Ty) -> Temp {
        let temp = self.machine.new_value(Class::of(ty));
        self.types.resize(temp.index() + 1, ty);
        temp
    }

    pub fn read(&mut self, operand: Operand, constraint: Constraint) -> MachineOperand {
        let value = self.machine.value(operand);
        if value.index() < self.usage.len() {
            self.usage[value].is_read = true;
        }
        MachineOperand::read(value, constraint)
    }

    pub fn input(&mut self, operand: Operand, constraint: Constraint) -> Arg {
        Arg::new(Form::Value(self.read(operand, constraint)), self.ty(operand).width())
    }

    /// An operand in any register.
    pub fn reg(&mut self, operand: Operand) -> Arg {
        self.input(operand, Constraint::Reg)
    }

    pub fn fixed(&mut self, operand: Operand, reg: Reg) -> Arg {
        self.input(operand, Constraint::Fixed(reg))
    }

    /// A result in any register.
    pub fn def(&self, dest: Temp) -> Arg {
        Arg::new(Form::Value(MachineOperand::write(dest, Constraint::Reg)), self.ty(dest).width())
    }

    pub fn fixed_def(&self, dest: Temp, reg: Reg) -> Arg {
        Arg::new(
            Form::Value(MachineOperand::write(dest, Constraint::Fixed(reg))),
            self.ty(dest).width(),
        )
    }

    /// A register for the instruction's own use.
    pub fn scratch(&mut self, ty: Ty) -> Arg {
        let temp = self.new_temp(ty);
        self.def(temp).lasting()
    }

    pub fn emit(&mut self, kind: Kind<I::Special>, args: impl Into<Vec<Arg>>, effects: Effects) {
        self.current.push(Selected {
            instruction: Instruction { kind, args: args.into() },
            effects,
            loc: self.loc,
        });
    }

    pub fn text(&mut self, template: impl Into<Cow<'static, str>>, args: impl Into<Vec<Arg>>) {
        self.emit(Kind::Text(template.into()), args, Effects::NONE);
    }

    pub fn special(&mut self, special: I::Special, args: impl Into<Vec<Arg>>) {
        self.emit(Kind::Special(special), args, Effects::NONE);
    }
}

/// Expanding a quad into simpler ones, which are selected on the spot.
impl<I: Isa> Selector<'_, I> {
    /// Gives `dest` the result of `op`.
    pub fn assign(&mut self, dest: Temp, op: Op) {
        self.expand(Some(dest), &op);
    }

    /// An expansion absorbs no load: it may use an operand twice, or after a store of its own.
    fn expand(&mut self, dest: Option<Temp>, op: &Op) {
        let barrier = std::mem::replace(&mut self.barrier, usize::MAX);
        self.select_op(dest, op);
        self.barrier = barrier;
    }

    pub fn compute(&mut self, ty: Ty, op: Op) -> Operand {
        let dest = self.new_temp(ty);
        self.facts.learn(dest, ty, &op);
        match unchanged_source::<I>(&op, &self.facts) {
            Some(source) => self.machine.alias(dest, source),
            None => self.assign(dest, op),
        }
        dest.into()
    }

    pub fn binary(&mut self, left: Operand, op: BinOp, right: Operand) -> Operand {
        self.compute(self.ty(left), Op::binary(left, op, right))
    }

    /// With a constant of the left operand's type, or a shift count.
    pub fn binary_constant(&mut self, left: Operand, op: BinOp, right: i64) -> Operand {
        let ty = if op.is_shift() { Ty::I32 } else { self.ty(left) };
        self.binary(left, op, Operand::from_bits(ty, right))
    }

    pub fn choose(&mut self, test: Test, then: Operand, otherwise: Operand) -> Operand {
        self.compute(self.ty(then), Op::select(test, then, otherwise))
    }

    /// An integer as an `i64`, extended by zeros.
    pub fn widened(&mut self, value: Operand) -> Operand {
        if self.ty(value) == Ty::I64 {
            value
        } else {
            self.compute(Ty::I64, Op::Unary(UnOp::Zext, value))
        }
    }

    pub fn load(&mut self, ty: Ty, base: Operand, offset: i32, width: Width) -> Operand {
        self.compute(ty, Op::Load(Access::plain(base, offset, width)))
    }

    pub fn store(&mut self, base: Operand, offset: i32, width: Width, value: Operand) {
        self.expand(None, &Op::Store(Access::plain(base, offset, width), value));
    }
}
