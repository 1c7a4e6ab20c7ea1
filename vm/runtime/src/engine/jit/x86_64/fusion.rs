//! A load whose value only goes into the next operation, which can then read memory itself.

use super::assembler::{precision_of, size_of_type};
use super::{XMM0, XMM1};
use crate::engine::jit::access::Target;
use crate::engine::jit::compiler::Compiler;
use crate::engine::lower::{Access, Kind, Op, Operand};
use svc_bytecode::{BinaryOp, Type, Width};
use svc_isa::x86_64::{Alu, Inst, RAX, RCX, Scalar};
use svc_isa::{Place, Reg};

/// A load whose address is ready, and checked if need be.
pub struct DeferredLoad {
    pub op: Op,
    pub target: Target,
}

/// The instruction that combines `dest` with `source`, if one does.
fn combining(kind: Kind, dest: Reg, source: Place) -> Option<Inst> {
    let Kind::Binary(operator, ty) = kind else { return None };
    let size = size_of_type(ty);
    let alu = |op| Inst::Alu { op, size, dest, source };
    let scalar = |op| Inst::Scalar { op, precision: precision_of(ty), dest, source };
    Some(match (operator, ty.is_float()) {
        (BinaryOp::Add, false) => alu(Alu::Add),
        (BinaryOp::Sub, false) => alu(Alu::Sub),
        (BinaryOp::And, false) => alu(Alu::And),
        (BinaryOp::Or, false) => alu(Alu::Or),
        (BinaryOp::Xor, false) => alu(Alu::Xor),
        (BinaryOp::Mult, false) => Inst::Multiply { size, dest, source },
        (BinaryOp::Add, true) => scalar(Scalar::Add),
        (BinaryOp::Sub, true) => scalar(Scalar::Sub),
        (BinaryOp::Mult, true) => scalar(Scalar::Mul),
        _ => return None,
    })
}

/// The operand of `op` that is combined with `loaded`, if that can come second.
fn partner_of(loaded: Operand, op: &Op) -> Option<Operand> {
    let [first, second, _] = op.sources;
    if second == loaded && first != loaded {
        return Some(first);
    }
    let commutes = !matches!(op.kind, Kind::Binary(BinaryOp::Sub, _));
    (first == loaded && second != loaded && commutes).then_some(second)
}

impl Compiler<'_> {
    /// Whether the next operation is the only user of this load, and has its other operand in a
    /// register.
    pub fn can_defer(&self, load: &Op, access: Access) -> bool {
        let lowered = &self.procedure.lowered;
        let Some(next) = self.sole_user(load).filter(|_| access.width == Width::Full) else {
            return false;
        };
        let has_same_type = matches!(next.kind, Kind::Binary(_, ty) if ty == access.ty);
        if !has_same_type || combining(next.kind, RAX, RAX.into()).is_none() {
            return false;
        }
        match partner_of(load.dest, next) {
            // A copy of the register would cost what was saved.
            Some(Operand::Temp(other)) => {
                matches!(self.temps[other as usize], Place::Reg(_))
                    && lowered.temps[other as usize].last_use as usize == self.index + 1
            }
            Some(local) if local == next.dest => {
                self.register_of(local).is_some_and(|reg| self.in_register & reg.bit() != 0)
            }
            _ => false,
        }
    }

    /// Translates an operation that the one before has left work for, and says whether this is one.
    pub fn finish_pending(&mut self, op: &Op) -> bool {
        let Some(load) = self.pending.load.take() else { return false };
        self.combine_with_load(op, &load);
        true
    }

    fn combine_with_load(&mut self, op: &Op, load: &DeferredLoad) {
        let Kind::Binary(_, ty) = op.kind else { unreachable!("`can_defer` saw it") };
        let partner = partner_of(load.op.dest, op).expect("`can_defer` found it");
        let [value, ..] =
            self.sources(&Op { sources: [partner, Operand::None, Operand::None], ..*op });
        let inst = |dest, source| combining(op.kind, dest, source).expect("`can_defer` tried it");
        let (place, source) = (self.destination(op.dest, value), Place::from(load.target.memory));
        if let Place::Reg(dest) = place
            && !source.depends_on(dest)
        {
            self.load(dest, value);
            return self.access(&load.op, load.target, inst(dest, source));
        }
        let [result, loaded] = if ty.is_float() { [XMM0, XMM1] } else { [RAX, RCX] };
        self.scratch.overwrite(loaded);
        self.access(&load.op, load.target, plain_load(ty, loaded, source));
        self.load(result, value);
        self.asm.put(inst(result, loaded.into()));
        self.asm.store(place, result);
    }
}

fn plain_load(ty: Type, dest: Reg, source: Place) -> Inst {
    let size = size_of_type(ty);
    if ty.is_float() {
        Inst::ToVector { size, dest, source }
    } else {
        Inst::Load { size, dest, source }
    }
}
