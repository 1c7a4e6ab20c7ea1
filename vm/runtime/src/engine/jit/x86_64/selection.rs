//! Comparisons whose result is a value, and the selections that they often decide.

use crate::engine::jit::compiler::Compiler;
use crate::engine::jit::locals::Value;
use crate::engine::lower::{Kind, Op, Relation, Test};
use svc_bytecode::{Condition, Type};
use svc_isa::x86_64::{Cond, RAX, RCX, Scalar};

/// What a comparison leaves for the `sel` that comes next, in place of a value.
#[derive(Clone, Copy)]
pub enum Choice {
    /// The flags say it.
    Flags(Cond),
    /// It is between the two floats that were compared, which one instruction does.
    Extreme(Scalar),
}

impl Compiler<'_> {
    pub fn compare(&mut self, op: &Op, test: Test, a: Value, b: Value) {
        if let Some(next) = self.selection_by(op) {
            self.pending.choice = Some(match extreme(test, op, next) {
                Some(scalar) => Choice::Extreme(scalar),
                None => Choice::Flags(self.test(test, a, b)),
            });
            self.destination(op.dest, a);
        } else {
            let cc = self.test(test, a, b);
            self.produce(op, Type::I32, a, &[], |this, dest| this.asm.set_if(cc, dest));
        }
    }

    pub fn select(&mut self, op: &Op, ty: Type, [condition, if_true, if_false]: [Value; 3]) {
        let is_true = Test { relation: Relation::Holds(Condition::Ne), ty: Type::I32 };
        let cc = match self.pending.choice.take() {
            Some(Choice::Extreme(scalar)) => {
                return self.scalar(op, scalar, ty, [if_true, if_false], false);
            }
            Some(Choice::Flags(cc)) => cc,
            None => self.test(is_true, condition, Value::Const(0)),
        };
        if ty.is_float() {
            // Only the integer registers have a conditional move, but a branch is often
            // mispredicted.
            self.load(RAX, if_false);
            self.load(RCX, if_true);
            self.asm.move_if(cc, RAX, RCX);
            return self.copy(op, Value::At(RAX.into()));
        }
        self.produce(op, ty, if_false, &[], |this, dest| {
            // A constant is loaded first, since a conditional move cannot take one.
            let starts_with_true = if_true == Value::At(dest.into())
                || matches!(if_true, Value::Const(_)) && if_false != Value::At(dest.into());
            let (cc, first, other) =
                if starts_with_true { (!cc, if_true, if_false) } else { (cc, if_false, if_true) };
            this.load(dest, first);
            let other = this.in_a_place(other, RCX);
            this.asm.move_if(cc, dest, other);
        });
    }
}

/// The instruction that gives what `select` does, given its two choices in order. Like the
/// comparison, it takes the second if either is a NaN.
fn extreme(test: Test, compare: &Op, select: &Op) -> Option<Scalar> {
    let ([a, b, _], [_, if_true, if_false]) = (compare.sources, select.sources);
    if !test.ty.is_float() || !matches!(select.kind, Kind::Select(ty) if ty == test.ty) {
        return None;
    }
    let (in_order, reversed) = ((a, b) == (if_true, if_false), (b, a) == (if_true, if_false));
    match test.relation {
        Relation::Holds(Condition::Lt) if in_order => Some(Scalar::Min),
        Relation::Holds(Condition::Gt) if reversed => Some(Scalar::Min),
        Relation::Holds(Condition::Gt) if in_order => Some(Scalar::Max),
        Relation::Holds(Condition::Lt) if reversed => Some(Scalar::Max),
        _ => None,
    }
}
