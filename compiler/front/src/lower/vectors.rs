//! Operations on whole vectors, and how those cross calls.

use svc_ir::vector::{ANY, Lanes, Machine, Vector, VectorOp};
use svc_ir::{Access, Op, Operand, Passed};

use super::Lowerer;
use crate::hir::Expr;
use crate::names::Symbol;
use crate::types::Type;

impl<'a> Lowerer<'a, '_> {
    fn lanes_of(&self, expr: &Expr<'a>) -> Lanes {
        self.types.lanes(expr.ty).expect("the checker has found that a temporary holds it")
    }

    pub(super) fn vector(&mut self, vector: Vector) -> Operand {
        self.emit(vector.result(), vector.into())
    }

    pub(super) fn on_vectors(
        &mut self,
        op: VectorOp,
        operands: &[Expr<'a>],
        values: &[Operand],
        whole: &Expr<'a>,
    ) -> Operand {
        let lanes = self.lanes_of(if op.is_lanewise() { &operands[0] } else { whole });
        let from = if op.is_conversion() { self.lanes_of(&operands[0]).lane } else { lanes.lane };
        self.vector(Vector { from, ..Vector::new(op, lanes, values) })
    }

    pub(super) fn shuffle(&mut self, values: &[Operand], whole: &Expr<'a>) -> Operand {
        let (sources, indices) = values.split_at(2);
        let index = |index: &Operand| {
            index.as_int().and_then(|index| u8::try_from(index).ok()).unwrap_or(ANY)
        };
        self.vector(Vector::shuffle(
            self.lanes_of(whole),
            sources,
            indices.iter().map(index).collect(),
        ))
    }

    pub(super) fn machine(&mut self, name: Symbol, args: Vec<Operand>, ty: Type) -> Operand {
        let result =
            self.class(ty).scalar().expect("the checker has found that a temporary holds it");
        let mnemonic = self.cx.names.text(name).to_string().into();
        self.emit(result, Op::Machine(Box::new(Machine { mnemonic, args, result })))
    }

    /// What stands for a value at a call. A vector may go by its address, and a struct around one in a
    /// temporary.
    pub(super) fn as_passed(&mut self, value: Operand, ty: Type, passed: &Passed) -> Operand {
        match (self.class(ty).scalar(), passed) {
            (Some(_), Passed::Aggregate(_)) => self.snapshot(value, ty),
            (None, &Passed::Scalar(holder)) => {
                self.emit(holder, Op::Load(Access::plain(value, 0, holder.width())))
            }
            _ => value,
        }
    }

    /// The reverse. `into` is where a struct should go.
    pub(super) fn as_value(
        &mut self,
        given: Operand,
        ty: Type,
        passed: &Passed,
        into: Option<Operand>,
    ) -> Operand {
        match (self.class(ty).scalar(), passed) {
            (Some(holder), Passed::Aggregate(_)) => {
                self.emit(holder, Op::Load(Access::plain(given, 0, holder.width())))
            }
            (None, &Passed::Scalar(holder)) => {
                let into = into.unwrap_or_else(|| self.scratch(ty));
                self.push(None, Op::Store(Access::plain(into, 0, holder.width()), given));
                into
            }
            _ => given,
        }
    }
}
