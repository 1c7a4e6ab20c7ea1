//! The least and greatest that an integer of a loop can be, read as signed.

use rustc_hash::FxHashMap;
use svc_ir::vector::Lane;
use svc_ir::{BinOp, Cond, Func, Op, Operand, Test, UnOp, Width};

use super::shape::Shape;

/// Definitions are followed this far back, outside the loop too.
const DEEPEST: u32 = 48;

#[derive(Clone, Copy)]
pub struct Range {
    pub least: i128,
    pub most: i128,
}

impl Range {
    fn of_bits(bits: u32, is_signed: bool) -> Range {
        let least = if is_signed { -(1 << (bits - 1)) } else { 0 };
        Range { least, most: least + (1 << bits) - 1 }
    }

    fn around(values: &[i128]) -> Range {
        let (least, most) = (values.iter().min(), values.iter().max());
        Range { least: *least.unwrap_or(&0), most: *most.unwrap_or(&0) }
    }

    pub fn join(self, other: Range) -> Range {
        Range::around(&[self.least, self.most, other.least, other.most])
    }

    fn is_within(self, outer: Range) -> bool {
        outer.least <= self.least && self.most <= outer.most
    }

    pub fn fits(self, lane: Lane, is_signed: bool) -> bool {
        self.is_within(Range::of_bits(lane.bits(), is_signed))
    }

    /// The narrowest lane that holds it, with or without a sign.
    pub fn lane(self) -> Lane {
        let holds = |&lane: &Lane| self.fits(lane, true) || self.fits(lane, false);
        [Lane::I8, Lane::I16, Lane::I32].into_iter().find(holds).unwrap_or(Lane::I64)
    }

    /// What is left of it where `value cond bound` holds.
    fn given(self, cond: Cond, bound: Range) -> Range {
        match cond {
            Cond::Lt | Cond::Le => {
                Range { most: self.most.min(bound.most).max(self.least), ..self }
            }
            Cond::Gt | Cond::Ge => {
                Range { least: self.least.max(bound.least).min(self.most), ..self }
            }
            Cond::ULt | Cond::ULe if bound.least >= 0 => Range { least: 0, ..bound },
            _ => self,
        }
    }
}

pub struct Ranges<'a> {
    func: &'a Func,
    shape: &'a Shape<'a>,
    known: FxHashMap<Operand, Range>,
    depth: u32,
}

impl<'a> Ranges<'a> {
    pub fn new(func: &'a Func, shape: &'a Shape<'a>) -> Self {
        Ranges { func, shape, known: FxHashMap::default(), depth: 0 }
    }

    pub fn of(&mut self, value: Operand) -> Range {
        if let Some(number) = value.as_int() {
            return Range::around(&[number.into()]);
        }
        if let Some(&range) = self.known.get(&value) {
            return range;
        }
        let whole = Range::of_bits(self.func.ty(value).bits(), true);
        self.depth += 1;
        let range = if self.depth < DEEPEST { self.compute(value) } else { None };
        self.depth -= 1;
        *self
            .known
            .entry(value)
            .or_insert(range.filter(|range| range.is_within(whole)).unwrap_or(whole))
    }

    fn on_side(&mut self, value: Operand, test: Test) -> Range {
        let range = self.of(value);
        match [test, test.swapped()].into_iter().find(|test| test.left == value) {
            Some(test) => range.given(test.cond, self.of(test.right)),
            None => range,
        }
    }

    fn compute(&mut self, value: Operand) -> Option<Range> {
        if let Some(choice) = self.shape.choice(self.func, value) {
            return Some(
                self.on_side(choice.then, choice.test)
                    .join(self.on_side(choice.otherwise, choice.test.negated())),
            );
        }
        if let Some(arrivals) = self.shape.arrivals(self.func, value) {
            return arrivals.into_iter().map(|(_, input)| self.of(input)).reduce(Range::join);
        }
        match *self.shape.definitions.op(self.func, value)? {
            Op::Load(access) => {
                Some(Range::of_bits(8 * access.width.bytes(), access.width.is_signed()))
            }
            Op::Compare(_) => Some(Range::around(&[0, 1])),
            Op::Unary(UnOp::Sext | UnOp::Trunc, operand) => Some(self.of(operand)),
            Op::Unary(UnOp::Zext, operand) => Some(self.narrowed(operand, Width::U32)),
            Op::Unary(UnOp::Sext8, operand) => Some(self.narrowed(operand, Width::I8)),
            Op::Unary(UnOp::Sext16, operand) => Some(self.narrowed(operand, Width::I16)),
            Op::Unary(UnOp::Neg, operand) => {
                Some(self.of(operand)).map(|range| Range::around(&[-range.least, -range.most]))
            }
            Op::Binary { op, left, right, .. } => {
                let bits = self.func.ty(value).bits();
                binary(self.of(left), op, self.of(right), bits)
            }
            _ => None,
        }
    }

    fn narrowed(&mut self, value: Operand, width: Width) -> Range {
        let (range, limits) =
            (self.of(value), Range::of_bits(8 * width.bytes(), width.is_signed()));
        if range.is_within(limits) { range } else { limits }
    }
}

fn binary(left: Range, op: BinOp, right: Range, bits: u32) -> Option<Range> {
    let at_corners = |apply: &dyn Fn(i128, i128) -> i128| {
        let corners = [left.least, left.most]
            .map(|one| [right.least, right.most].map(|other| apply(one, other)));
        Some(Range::around(corners.as_flattened()))
    };
    let is_count = right.least >= 0 && right.most < bits.into();
    let natural =
        [left, right].into_iter().filter(|range| range.least >= 0).map(|range| range.most);
    match op {
        BinOp::Add => at_corners(&|one, other| one + other),
        BinOp::Sub => at_corners(&|one, other| one - other),
        BinOp::Mul => at_corners(&|one, other| one * other),
        BinOp::Shl if is_count => at_corners(&|one, other| one << other),
        BinOp::Shr if is_count => at_corners(&|one, other| one >> other),
        BinOp::UShr if is_count && left.least >= 0 => at_corners(&|one, other| one >> other),
        BinOp::UShr if is_count => Some(Range::of_bits(bits - right.least as u32, false)),
        BinOp::Div if right.least > 0 => at_corners(&|one, other| one / other),
        BinOp::UDiv if right.least > 0 && left.least >= 0 => at_corners(&|one, other| one / other),
        BinOp::Rem if right.least > 0 => {
            Some(Range::around(&[if left.least < 0 { -right.most } else { 0 }, right.most]))
        }
        BinOp::URem if right.least > 0 => Some(Range::around(&[0, right.most])),
        BinOp::And => Some(Range::around(&[0, natural.min()?])),
        BinOp::Or | BinOp::Xor if left.least >= 0 && right.least >= 0 => {
            Some(Range::of_bits(128 - natural.max()?.leading_zeros(), false))
        }
        _ => None,
    }
}
