//! What a target's patterns are written with: looking at nearby quads, making instructions,
//! expanding a quad.

use svc_codegen::Class;
use svc_ir::{Access, BinOp, Block, Index, Mode, Op, Operand, Quad, Temp, Test, Ty, UnOp, Width};

use super::{Constraints, Selected, Selector, Usage, is_shortly_before, unchanged_source};
use crate::instruction::{Instruction, Kind, Virtual};
use crate::target::Isa;

/// Looking at the quads that an instruction might absorb.
impl<'a, I: Isa> Selector<'a, I> {
    pub fn ty(&self, operand: impl Into<Operand>) -> Ty {
        operand.into().ty(&self.types)
    }

    /// Whether the current block is expected to run more than once in a call.
    pub fn is_repeated(&self) -> bool {
        !self.is_small() && self.machine.frequency(self.block) > 1.5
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

    /// Looks just before the quad `dest = op(operands)` for one that applies `other` to the same
    /// operands. If there is one, it has to compute both; see [`Self::take_companion`].
    pub fn leave_to_earlier(
        &mut self,
        dest: Temp,
        op: BinOp,
        other: BinOp,
        operands: [Operand; 2],
    ) -> bool {
        const QUADS_SEARCHED: usize = 16;
        let applies = |quad: &Quad, wanted: BinOp| match quad.op {
            Op::Binary { op, left, right, .. } if op == wanted => {
                [left, right] == operands || (op.is_commutative() && [right, left] == operands)
            }
            _ => false,
        };
        // An expansion may give a quad's result by another operation.
        let quads = &self.func.blocks[self.block].quads;
        let position = match self.site(dest.into()) {
            Some((_, (block, at), _)) if block == self.block && applies(&quads[at], op) => at,
            _ => return false,
        };
        for quad in quads[..position].iter().rev().take(QUADS_SEARCHED) {
            if let Some(earlier) = quad.dest
                && applies(quad, other)
                && !self.companions.contains_key(&earlier)
            {
                self.companions.insert(earlier, (dest, op));
                self.usage[earlier].is_read = true;
                return true;
            }
        }
        false
    }

    /// The result and operator of the later quad that was left to this one.
    pub fn take_companion(&mut self, dest: Temp) -> Option<(Temp, BinOp)> {
        self.companions.remove(&dest)
    }

    /// What a store of `bytes` can take in place of `value`. A floating-point constant becomes an
    /// integer where that is cheaper to make.
    pub fn bits_to_store(&self, value: Operand, bytes: u32) -> Operand {
        match value {
            Operand::F32(bits) => Operand::I32(bits as i32),
            Operand::F64(0) => Operand::I64(0),
            _ => self.low_bytes(value, bytes),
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

    /// A register that holds an operand. An instruction that can read memory in its place may get a
    /// spill slot instead, or for a floating-point constant some read-only memory.
    pub fn reg(&mut self, operand: Operand) -> Virtual {
        let value = self.machine.value(operand);
        if value.index() < self.usage.len() {
            self.usage[value].is_read = true;
        }
        match operand {
            Operand::Temp(_) | Operand::F32(_) | Operand::F64(_) => Virtual::Value(value),
            _ => Virtual::Constant(value),
        }
    }

    /// The base of the address of a constant vector.
    pub fn pooled_vector(&mut self, bytes: Vec<u8>) -> Virtual {
        let next = self.frame.constants.len() as u32;
        Virtual::Pooled(*self.frame.constants.entry(bytes).or_insert(next))
    }

    /// A register for an instruction's own use.
    pub fn scratch(&mut self, ty: Ty) -> Virtual {
        self.new_temp(ty).into()
    }

    pub fn put(&mut self, inst: I::Inst<Virtual>) {
        let mut constraints = Constraints::new();
        let inst = constraints.inst(inst);
        self.emit(Kind::One(inst), constraints);
    }

    /// Adds instructions that stay together, so that they can share flags and scratch registers.
    pub fn put_all(&mut self, insts: &[I::Inst<Virtual>]) {
        self.put_with(Constraints::new(), insts);
    }

    /// The same, when `constraints` has already fixed some values to registers.
    pub fn put_with(&mut self, mut constraints: Constraints<I>, insts: &[I::Inst<Virtual>]) {
        let insts = constraints.all(insts);
        self.emit(Kind::Several(insts), constraints);
    }

    pub fn special(&mut self, special: I::Special, constraints: Constraints<I>) {
        self.emit(Kind::Special(special), constraints);
    }

    pub(super) fn emit(&mut self, kind: Kind<I>, constraints: Constraints<I>) {
        let start = self.operands.len();
        self.operands.extend_from_slice(&constraints.operands);
        self.selected.push(Selected {
            instruction: Instruction { kind, slots: constraints.slots },
            operands: start..self.operands.len(),
            effects: constraints.effects,
            loc: self.loc,
        });
    }
}

/// Expanding a quad into simpler ones, which are selected on the spot.
impl<I: Isa> Selector<'_, I> {
    /// Gives `dest` the result of `op`.
    pub fn assign(&mut self, dest: Temp, op: Op) {
        self.expand(Some(dest), &op);
    }

    /// Selects an operation that has no result.
    pub fn perform(&mut self, op: &Op) {
        self.expand(None, op);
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
        self.perform(&Op::Store(Access::plain(base, offset, width), value));
    }
}
