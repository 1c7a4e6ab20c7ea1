//! The instructions whose text depends on where their operands ended up, or on which block comes
//! next.

use svc_codegen::Label;
use svc_ir::{BinOp, Cond, Width};

use super::Writer;
use super::arithmetic::update_template;
use super::conditions::{COMPARE, Comparison};
use crate::emit::{Memory, Origin, Placed, Spot};

pub(crate) enum Special {
    /// Destination, left, right.
    Binary(BinOp),
    /// Destination, its initial value, and perhaps the `%1` of a template that changes `%0`.
    Update(&'static str),
    Branch(Comparison),
    /// Destination, and what is compared.
    Set(Comparison),
    /// Destination, its value if the test fails, its value if it holds, and what is compared.
    Select(Comparison),
    /// A scratch register and the index.
    Table {
        last: Option<u32>,
        entries: Vec<u32>,
    },
}

/// A jump, a `set` and a conditional move.
fn conditional(cond: Cond) -> [&'static str; 3] {
    macro_rules! on {
        ($code:literal) => {
            [
                concat!("j", $code, " %c0"),
                concat!("set", $code, " %b0"),
                concat!("cmov", $code, " %1,%0"),
            ]
        };
    }
    match cond {
        Cond::Eq => on!("e"),
        Cond::Ne => on!("ne"),
        Cond::Lt => on!("l"),
        Cond::Le => on!("le"),
        Cond::Gt => on!("g"),
        Cond::Ge => on!("ge"),
        Cond::ULt => on!("b"),
        Cond::ULe => on!("be"),
        Cond::UGt => on!("a"),
        Cond::UGe => on!("ae"),
    }
}

impl Writer<'_> {
    pub(super) fn special(&mut self, special: &Special, args: &[Placed], successors: &[Label]) {
        match *special {
            Special::Binary(op) => self.binary(op, args[0], args[1], args[2]),
            Special::Update(template) => {
                self.start_from(args[0], args[1]);
                self.put(template, &[args[0], args[args.len() - 1]]);
            }
            Special::Branch(comparison) => {
                self.branch(comparison, args, successors[0], successors[1])
            }
            Special::Set(comparison) => self.set(comparison, args[0], &args[1..]),
            Special::Select(comparison) => {
                self.select(comparison, args[0], [args[1], args[2]], &args[3..])
            }
            Special::Table { last, ref entries } => {
                if let Some(last) = last {
                    let limit = Spot::Immediate(last.into()).word();
                    self.put(
                        "cmpq %1,%0; ja %c2",
                        &[args[1], limit, self.target(successors[0]).word()],
                    );
                }
                let table = self.jump_table(entries, successors).word();
                self.put("leaq %c2(%%rip),%0; jmp *(%0,%1,8)", &[args[0], args[1], table]);
            }
        }
    }

    /// Copies `initial` to `dest` if it is not there yet. Leaves the flags alone.
    fn start_from(&mut self, dest: Placed, initial: Placed) {
        match initial.spot {
            spot if spot == dest.spot => {}
            Spot::Reg(_) if dest.width.is_float() => self.put("movaps %1,%0", &[dest, initial]),
            _ => self.put("mov%z0 %1,%0", &[dest, initial]),
        }
    }

    fn binary(&mut self, op: BinOp, dest: Placed, mut left: Placed, mut right: Placed) {
        if op.is_commutative() && left.spot != dest.spot && right.spot.depends_on(dest.spot) {
            (left, right) = (right, left);
        }
        if let Some(address) = as_address(op, left.spot, right.spot)
            .filter(|_| left.spot != dest.spot && !dest.width.is_float())
        {
            return self.put("lea%z0 %1,%0", &[dest, Spot::Memory(address).word()]);
        }
        self.start_from(dest, left);
        self.put(update_template(op, dest.width.ty()), &[dest, right]);
        if matches!(op, BinOp::Add | BinOp::Sub | BinOp::And | BinOp::Or | BinOp::Xor)
            && !dest.width.is_float()
        {
            self.note_result(dest);
        }
    }

    fn compare(&mut self, comparison: Comparison, args: &[Placed]) {
        match (args[0].spot, args[1].spot) {
            (Spot::Reg(_), Spot::Immediate(0)) if comparison.template == COMPARE => {
                if !(comparison.cond.is_equality() && self.is_last_result(args[0])) {
                    self.put("test%z0 %0,%0", args);
                }
            }
            _ => self.put(comparison.template, args),
        }
    }

    fn branch(
        &mut self,
        mut comparison: Comparison,
        args: &[Placed],
        mut taken: Label,
        mut other: Label,
    ) {
        self.compare(comparison, args);
        if comparison.is_float && comparison.cond.is_equality() {
            let unequal = if comparison.cond == Cond::Ne { taken } else { other };
            self.put("jp %c0", &[self.target(unequal).word()]);
        }
        if self.falls_to(taken) || (!self.falls_to(other) && other < taken) {
            (comparison.cond, taken, other) = (comparison.cond.negated(), other, taken);
        }
        self.put(conditional(comparison.cond)[0], &[self.target(taken).word()]);
        self.go_to(other);
    }

    fn set(&mut self, comparison: Comparison, dest: Placed, compared: &[Placed]) {
        let is_free = !compared.iter().any(|operand| operand.spot.depends_on(dest.spot));
        if is_free {
            self.put("xorl %0,%0", &[dest]);
        }
        self.compare(comparison, compared);
        self.put(conditional(comparison.cond)[1], &[dest]);
        if !is_free {
            self.put("movzbl %b0,%0", &[dest]);
        }
    }

    fn select(
        &mut self,
        mut comparison: Comparison,
        dest: Placed,
        [mut otherwise, mut then]: [Placed; 2],
        compared: &[Placed],
    ) {
        self.compare(comparison, compared);
        if then.spot == dest.spot {
            (comparison.cond, then, otherwise) = (comparison.cond.negated(), otherwise, then);
        }
        self.start_from(dest, otherwise);
        if dest.width.is_float() {
            self.put(
                conditional(comparison.cond.negated())[0],
                &[Spot::Runtime("91f").sized(Width::I64)],
            );
            self.start_from(dest, then);
            self.put("91:", &[]);
        } else {
            self.put(conditional(comparison.cond)[2], &[dest, then]);
        }
    }
}

/// The address that equals `left op right`, if there is one.
fn as_address(op: BinOp, left: Spot, right: Spot) -> Option<Memory> {
    let Spot::Reg(base) = left else { return None };
    let sum = |index, offset| Some(Memory { origin: Origin::Reg(base), index, offset });
    match (op, right) {
        (BinOp::Add, Spot::Immediate(offset)) => sum(None, offset),
        (BinOp::Add, Spot::Reg(index)) => sum(Some((index, 1)), 0),
        (BinOp::Shl, Spot::Immediate(1)) => sum(Some((base, 1)), 0),
        (BinOp::Shl, Spot::Immediate(count @ (2 | 3))) => {
            Some(Memory { origin: Origin::None, index: Some((base, 1 << count)), offset: 0 })
        }
        _ => None,
    }
}
