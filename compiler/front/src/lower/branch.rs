//! Conditions: as jumps where they steer, and as values where they do not.

use svc_ir::{Block, Cond, Exit, Intrinsic, Op, Operand, Test, Ty};

use super::place::Place;
use super::{Class, Lowerer, NOTHING};
use crate::ast::BinaryOp;
use crate::hir::{Expr, ExprKind};

pub fn condition(op: BinaryOp, is_signed: bool) -> Cond {
    let (signed, unsigned) = match op {
        BinaryOp::Eq => (Cond::Eq, Cond::Eq),
        BinaryOp::Less => (Cond::Lt, Cond::ULt),
        BinaryOp::LessEq => (Cond::Le, Cond::ULe),
        BinaryOp::Greater => (Cond::Gt, Cond::UGt),
        BinaryOp::GreaterEq => (Cond::Ge, Cond::UGe),
        _ => (Cond::Ne, Cond::Ne),
    };
    if is_signed { signed } else { unsigned }
}

fn is_set(value: Operand) -> Test {
    Test::new(value, Cond::Ne, Operand::I32(0))
}

/// Where a condition leads.
#[derive(Clone, Copy)]
struct Targets {
    yes: Block,
    no: Block,
    expected: Option<bool>,
}

impl<'a> Lowerer<'a, '_> {
    /// Jumps to `yes` or `no`, and goes on in `next`.
    pub(super) fn branch(&mut self, test: &Expr<'a>, yes: Block, no: Block, next: Block) {
        self.branch_to(test, Targets { yes, no, expected: None }, next);
    }

    fn branch_to(&mut self, test: &Expr<'a>, targets: Targets, next: Block) {
        let Targets { yes, no, expected } = targets;
        match test.kind {
            ExprKind::Int(value) => {
                self.end_before(Exit::jump(if value != 0 { yes } else { no }), next);
            }
            ExprKind::Not(inner) => self.branch_to(
                inner,
                Targets { yes: no, no: yes, expected: expected.map(|it| !it) },
                next,
            ),
            ExprKind::Expect(inner, is_likely) => {
                self.branch_to(inner, Targets { expected: Some(is_likely), ..targets }, next);
            }
            ExprKind::Logical(op, left, right) => {
                let (middle, is_and) = (self.func.new_block(), op == BinaryOp::LogicalAnd);
                let first = if is_and {
                    Targets { yes: middle, ..targets }
                } else {
                    Targets { no: middle, ..targets }
                };
                // That `a && b` is unlikely says nothing of `a`.
                self.branch_to(
                    left,
                    Targets { expected: expected.filter(|&it| it == is_and), ..first },
                    middle,
                );
                self.branch_to(right, targets, next);
            }
            _ => {
                let (pos, test) = (test.pos, self.test(test));
                self.point_at(pos);
                let exit =
                    match svc_ir::eval::test(test).filter(|_| !self.cx.options.code.is_literal) {
                        Some(holds) => Exit::jump(if holds { yes } else { no }),
                        None => Exit::Branch { test, edges: [yes.into(), no.into()], expected },
                    };
                self.end_before(exit, next);
            }
        }
    }

    fn test(&mut self, test: &Expr<'a>) -> Test {
        let ExprKind::Compare(op, left, right) = test.kind else { return is_set(self.value(test)) };
        let class = self.class(left.ty);
        if let Class::Wide(integer) = class {
            return self.wide_test(op, left, right, integer.is_signed);
        }
        let (left, right) = (self.value(left), self.value(right));
        match (class, op) {
            (Class::Int(integer), _) => Test::new(left, condition(op, integer.is_signed), right),
            (Class::Quad, _) => self.quad_test(op, left, right),
            (Class::LongDouble, BinaryOp::Eq) => {
                is_set(self.intrinsic(Intrinsic::LdEq, &[left, right]))
            }
            (Class::LongDouble, BinaryOp::NotEq) => {
                is_set(self.intrinsic(Intrinsic::LdEq, &[left, right])).negated()
            }
            (Class::LongDouble, BinaryOp::Less) => {
                is_set(self.intrinsic(Intrinsic::LdLt, &[left, right]))
            }
            (Class::LongDouble, BinaryOp::LessEq) => {
                is_set(self.intrinsic(Intrinsic::LdLe, &[left, right]))
            }
            (Class::LongDouble, BinaryOp::Greater) => {
                is_set(self.intrinsic(Intrinsic::LdLt, &[right, left]))
            }
            (Class::LongDouble, _) => is_set(self.intrinsic(Intrinsic::LdLe, &[right, left])),
            _ if self.uses_fenv() => {
                let test = Test::new(left, condition(op, true), right);
                is_set(self.emit_in_place(Ty::I32, Op::Compare(test)))
            }
            _ => Test::new(left, condition(op, true), right),
        }
    }

    /// A comparison or a logical operator as the `int` 0 or 1.
    pub(super) fn truth_value(&mut self, expr: &Expr<'a>) -> Operand {
        let test = match expr.kind {
            ExprKind::Logical(op, left, right) => {
                let decided = Expr::int((op == BinaryOp::LogicalOr).into(), expr.ty, expr.pos);
                let (yes, no) =
                    if op == BinaryOp::LogicalOr { (&decided, right) } else { (right, &decided) };
                return self.conditional(left, yes, no);
            }
            ExprKind::Not(inner) => match self.test(inner) {
                test if test.cond.is_equality() || self.func.ty(test.left).is_int() => {
                    test.negated()
                }
                test => is_set(self.emit(Ty::I32, Op::Compare(test))).negated(),
            },
            _ => self.test(expr),
        };
        self.emit(Ty::I32, Op::Compare(test))
    }

    pub(super) fn choice(
        &mut self,
        test: &Expr<'a>,
        on_yes: impl FnOnce(&mut Self),
        on_no: impl FnOnce(&mut Self),
    ) {
        let [yes, no, end] = [(); 3].map(|()| self.func.new_block());
        self.branch(test, yes, no, yes);
        on_yes(self);
        self.end_before(Exit::jump(end), no);
        on_no(self);
        self.fall_into(end);
    }

    pub(super) fn conditional(
        &mut self,
        test: &Expr<'a>,
        yes: &Expr<'a>,
        no: &Expr<'a>,
    ) -> Operand {
        let (ty, class) = (yes.ty.unqualified(), self.class(yes.ty));
        let result = match (class, class.scalar()) {
            (Class::Void, _) => {
                self.choice(test, |this| this.effect(yes), |this| this.effect(no));
                return NOTHING;
            }
            (_, Some(holder)) => Place::Temp(self.func.temps.push(holder)),
            (_, None) => Place::Memory(self.scratch(ty).into()),
        };
        let produce = |this: &mut Self, arm| {
            let value = this.value(arm);
            this.store(result, ty, value);
        };
        self.choice(test, |this| produce(this, yes), |this| produce(this, no));
        self.load(result, ty)
    }
}
