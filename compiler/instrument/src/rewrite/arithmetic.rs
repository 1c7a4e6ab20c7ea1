//! Tests the operations whose result C leaves undefined. The library's own are trusted.

use svc_check::Kind;
use svc_check::protocol::Check;
use svc_ir::flow::Cfg;
use svc_ir::{BinOp, Cond, Exit, Op, Operand, Temp, Test, Ty, UnOp};

use super::Rewriter;
use super::emit::{int, long};

impl Rewriter<'_> {
    /// An operation without effects.
    pub(super) fn rewrite_operation(&mut self, dest: Temp, op: Op) {
        let ty = self.func.temps[dest];
        if let Op::Binary { op: BinOp::Add, left, right, no_wrap: false } = op
            && ty == Ty::I64
        {
            let offset = self.value(right);
            if self.note_sum(dest, left, offset) {
                self.facts[dest].shadow = Some(self.shadow_of(&op, [left, offset], ty));
                return;
            }
        }
        let (mut rewritten, mut values) = (op.clone(), Vec::new());
        rewritten.for_each_operand_mut(|operand| {
            *operand = self.value(*operand);
            values.push(*operand);
        });
        if let Op::Binary { op, left, right, no_wrap } = &mut rewritten {
            if op.is_division() && ty.is_int() {
                self.check_division(*op, *left, *right);
            }
            // Without its promise, no pass can exploit an overflow that is not checked for.
            if *no_wrap && !self.cannot_overflow(*op, *left, *right) {
                *no_wrap = false;
                self.check_overflow(*op, *left, *right);
            }
        }
        self.facts[dest].bits = self.bits_of(&rewritten);
        self.facts[dest].shadow =
            Some(self.shadow_of(&op, [values[0], values[values.len() - 1]], ty));
        self.push(Some(dest), rewritten);
    }

    /// How many bits a value needs as a signed number.
    fn bits(&self, value: Operand) -> u32 {
        let own = self.func.ty(value).bits();
        match value.as_int() {
            Some(number) => 65 - (number ^ (number >> 63)).leading_zeros(),
            None => self.facts(value).bits.map_or(own, |bits| bits.min(own)),
        }
    }

    fn bits_of(&self, op: &Op) -> Option<u32> {
        Some(match *op {
            Op::Compare(_) => 2,
            Op::Unary(UnOp::Sext8, _) => 8,
            Op::Unary(UnOp::Sext16, _) => 16,
            Op::Unary(UnOp::Sext | UnOp::Trunc, value) => self.bits(value),
            Op::Unary(UnOp::Zext, _) => 33,
            Op::Binary { op, left, right, .. } => match (op, right.as_int()) {
                (BinOp::Add | BinOp::Sub, _) => self.bits(left).max(self.bits(right)) + 1,
                (BinOp::Mul, _) => self.bits(left) + self.bits(right),
                (BinOp::And, Some(0..)) | (BinOp::Rem, _) => self.bits(right),
                (BinOp::And | BinOp::Or | BinOp::Xor, _) => self.bits(left).max(self.bits(right)),
                (BinOp::Shr, Some(count @ 0..32)) => {
                    self.bits(left).saturating_sub(count as u32).max(1)
                }
                (BinOp::UShr, Some(count @ 1..32)) => self.func.ty(left).bits() + 1 - count as u32,
                (BinOp::Shl, Some(count @ 0..32)) => self.bits(left) + count as u32,
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Fails if one of the tests holds. An unset operand is whatever happened to be in memory, so then
    /// the program goes on until that decides something.
    fn forbid(&mut self, tests: &[Test], operands: &[Operand], fail: impl FnOnce(&mut Self)) {
        self.rarely(tests, |this| {
            let joint = this.joint_shadow(operands);
            if joint.as_int() == Some(0) {
                return fail(this);
            }
            this.when(&[this.is_not_zero(joint).negated()], None, fail);
        });
    }

    /// Notes what a branch shows of its operands, in each block that has no other way in.
    pub(super) fn note_order(&mut self, exit: &Exit, cfg: &Cfg) {
        let Exit::Branch { test, edges, .. } = exit else { return };
        for (test, edge) in [*test, test.negated()].into_iter().zip(edges) {
            let Test { left, cond, right } =
                if test.cond == Cond::Gt { test.swapped() } else { test };
            if cond == Cond::Lt
                && edges[0].to != edges[1].to
                && cfg.predecessors(edge.to).len() == 1
            {
                self.free_steps.entry((left, 1)).or_insert(edge.to);
                self.free_steps.entry((right, -1)).or_insert(edge.to);
            }
        }
    }

    fn cannot_overflow(&self, op: BinOp, left: Operand, right: Operand) -> bool {
        let step = match op {
            BinOp::Add => right.as_int(),
            BinOp::Sub => right.as_int().map(i64::wrapping_neg),
            _ => None,
        };
        let free_in = step.and_then(|step| self.free_steps.get(&(left, step)));
        let bits = self.bits_of(&Op::binary(left, op, right));
        free_in.is_some_and(|&block| self.dominators.dominates(block, self.origin))
            || bits.is_some_and(|bits| bits <= self.func.ty(left).bits())
    }

    fn check_overflow(&mut self, op: BinOp, left: Operand, right: Operand) {
        let ty = self.func.ty(left);
        if self.is_library || !self.checks(Kind::Overflow) {
            return;
        }
        let check = match op {
            BinOp::Add => Check::Add,
            BinOp::Sub => Check::Subtract,
            _ => Check::Multiply,
        };
        let test = self.overflows(op, left, right);
        self.forbid(&[test], &[left, right], |this| {
            this.fail(check, long(ty.bits().into()), [left, right]);
        });
    }

    fn overflows(&mut self, op: BinOp, left: Operand, right: Operand) -> Test {
        let ty = self.func.ty(left);
        let most = i64::MAX >> (64 - ty.bits());
        let limit = |bound: i64| Operand::from_bits(ty, bound);
        match (op, right.as_int()) {
            (BinOp::Add, Some(step @ 0..)) => return Test::new(left, Cond::Gt, limit(most - step)),
            (BinOp::Add, Some(step)) => return Test::new(left, Cond::Lt, limit(!most - step)),
            (BinOp::Sub, Some(step @ 0..)) => {
                return Test::new(left, Cond::Lt, limit(!most + step));
            }
            (BinOp::Sub, Some(step)) => return Test::new(left, Cond::Gt, limit(most + step)),
            _ => {}
        }
        let result = self.binary(left, op, right);
        if ty == Ty::I32 {
            let [left, right, result] =
                [left, right, result].map(|value| self.widened(value, UnOp::Sext));
            return Test::new(self.binary(left, op, right), Cond::Ne, result);
        }
        if op == BinOp::Mul {
            return Test::new(
                self.binary(left, BinOp::MulHigh, right),
                Cond::Ne,
                self.binary(result, BinOp::Shr, int(63)),
            );
        }
        // The result's sign differs from that of the left operand, although the right one pulled the
        // same way.
        let changed = self.binary(left, BinOp::Xor, result);
        let pulled = self.binary(right, BinOp::Xor, if op == BinOp::Add { result } else { left });
        Test::new(self.binary(changed, BinOp::And, pulled), Cond::Lt, long(0))
    }

    fn check_division(&mut self, op: BinOp, left: Operand, right: Operand) {
        self.require_set(&[right], Check::UnsetDivisor);
        if !self.checks(Kind::Division) {
            return;
        }
        let ty = self.func.ty(left);
        self.rarely(&[self.is_not_zero(right).negated()], |this| {
            this.fail_plainly(Check::ZeroDivisor);
        });
        if matches!(op, BinOp::Div | BinOp::Rem) {
            let is_least =
                Test::new(left, Cond::Eq, Operand::from_bits(ty, i64::MIN >> (64 - ty.bits())));
            self.rarely(&[Test::new(right, Cond::Eq, Operand::from_bits(ty, -1))], |this| {
                this.rarely(&[is_least], |this| {
                    this.fail(Check::Quotient, long(ty.bits().into()), [left, right]);
                });
            });
        }
    }

    /// The value and the count are `i64`, whatever the `width`.
    pub(super) fn check_shift(
        &mut self,
        value: Operand,
        count: Operand,
        width: i64,
        must_fit: bool,
    ) {
        if !self.checks(Kind::Shift) {
            return;
        }
        let (value, width) = (self.value(value), width.clamp(1, 64) as u64);
        let mut tests = vec![Test::new(count, Cond::UGe, long(width))];
        if must_fit {
            let narrow_count = self.unary(UnOp::Trunc, count, Ty::I32);
            let most = self.binary(long((1 << (width - 1)) - 1), BinOp::UShr, narrow_count);
            tests.push(Test::new(value, Cond::UGt, most));
        }
        self.forbid(&tests, &[value, count], |this| {
            this.fail(Check::Shift, long(width), [value, count]);
        });
    }

    pub(super) fn check_conversion(&mut self, value: Operand, width: i64, is_signed: bool) {
        if !self.checks(Kind::Conversion) {
            return;
        }
        let width = width.clamp(1, 64) as u32;
        let above = (1u128 << (width - u32::from(is_signed))) as f64;
        let least = if is_signed { -above } else { 0.0 };
        // The fraction is dropped, so all up to the next integer below fits too.
        let below = (least - 1.0).min(least.next_down());
        let tests = [
            Test::new(value, Cond::Le, Operand::f64(below)),
            Test::new(value, Cond::Ge, Operand::f64(above)),
            Test::new(value, Cond::Ne, value),
        ];
        self.forbid(&tests, &[value], |this| {
            let bits = this.unary(UnOp::Bitcast, value, Ty::I64);
            this.fail(Check::Conversion, long(width.into()), [bits, long(is_signed.into())]);
        });
    }
}
