//! Instruction selection for atomic updates. Those of a byte or a half act on the word around it.

use svc_ir::{BinOp, Cond, Intrinsic, Op, Operand, Temp, Ty, UnOp, Width};
use svc_isa::riscv64::{Atomic, Binary, Immediate, Inst, ZERO};

use super::registers::REACH;
use super::special::{Comparison, Retry};
use super::{Constraints, Selector, Special};
use crate::instruction::Virtual;

/// The value to be stored is made here, and then the store's outcome replaces it.
const NEW: Virtual = Virtual::Real(REACH);
const INVERT: Inst<Virtual> =
    Inst::Immediate { op: Immediate::Xor, dest: NEW, source: NEW, value: -1 };

fn compute(op: Binary, left: Virtual, right: Virtual) -> Inst<Virtual> {
    Inst::Binary { op, dest: NEW, left, right }
}

fn store(is_double: bool, address: Virtual, source: Virtual) -> Inst<Virtual> {
    Inst::Atomic { op: Atomic::StoreConditional, is_double, dest: NEW, address, source }
}

impl Selector<'_> {
    pub(super) fn atomic(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        width: Width,
        args: &[Operand],
    ) {
        if width.bytes() < 4 {
            return self.narrow_atomic(dest, intrinsic, width, args);
        }
        let old = Virtual::from(dest.unwrap_or_else(|| self.new_temp(width.ty())));
        let (is_double, address, value) =
            (width.bytes() == 8, self.source(args[0]), self.source(args[1]));
        let update = |op, source| Inst::Atomic { op, is_double, dest: old, address, source };
        let load = Inst::LoadReserved { is_double, dest: old, address };
        match intrinsic {
            Intrinsic::AtomicSwap => self.put(update(Atomic::Swap, value)),
            Intrinsic::AtomicAdd => self.put(update(Atomic::Add, value)),
            Intrinsic::AtomicAnd => self.put(update(Atomic::And, value)),
            Intrinsic::AtomicOr => self.put(update(Atomic::Or, value)),
            Intrinsic::AtomicXor => self.put(update(Atomic::Xor, value)),
            Intrinsic::AtomicSub => {
                let negate = compute(Binary::Sub, Virtual::Real(ZERO), value);
                self.put_all(&[negate, update(Atomic::Add, NEW)]);
            }
            Intrinsic::AtomicNand => {
                let change =
                    [compute(Binary::And, old, value), INVERT, store(is_double, address, NEW)];
                self.retry(&[load], None, &change);
            }
            _ => {
                let differs = Comparison { cond: Cond::Ne, left: old, right: value };
                let desired = self.source(args[2]);
                self.retry(&[load], Some(differs), &[store(is_double, address, desired)]);
            }
        }
    }

    fn retry(
        &mut self,
        load: &[Inst<Virtual>],
        give_up: Option<Comparison<Virtual>>,
        store: &[Inst<Virtual>],
    ) {
        let mut constraints = Constraints::new();
        let load = constraints.all(load);
        let give_up = give_up.map(|comparison| comparison.map(&mut constraints));
        let store = constraints.all(store);
        self.special(Special::Retry(Box::new(Retry { load, give_up, store })), constraints);
    }

    fn narrow_atomic(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        width: Width,
        args: &[Operand],
    ) {
        let word = self.binary_constant(args[0], BinOp::And, -4);
        let low = self.compute(Ty::I32, Op::Unary(UnOp::Trunc, args[0]));
        let position = self.binary_constant(low, BinOp::Shl, 3);
        let mask = self.binary(Operand::I32((1 << (8 * width.bytes())) - 1), BinOp::Shl, position);
        let mut values = Vec::new();
        for &value in &args[1..] {
            let shifted = self.binary(value, BinOp::Shl, position);
            let masked = self.binary(shifted, BinOp::And, mask);
            values.push(self.source(masked));
        }
        let whole = self.new_temp(Ty::I32);
        let (old, address, mask) = (Virtual::from(whole), self.source(word), self.source(mask));

        let mut load = vec![Inst::LoadReserved { is_double: false, dest: old, address }];
        let mut give_up = None;
        let mut change = match intrinsic {
            Intrinsic::AtomicSwap => vec![Inst::copy(NEW, values[0])],
            Intrinsic::AtomicAdd => vec![compute(Binary::Add, old, values[0])],
            Intrinsic::AtomicSub => vec![compute(Binary::Sub, old, values[0])],
            Intrinsic::AtomicAnd => vec![compute(Binary::And, old, values[0])],
            Intrinsic::AtomicOr => vec![compute(Binary::Or, old, values[0])],
            Intrinsic::AtomicXor => vec![compute(Binary::Xor, old, values[0])],
            Intrinsic::AtomicNand => vec![compute(Binary::And, old, values[0]), INVERT],
            _ => {
                load.push(compute(Binary::And, old, mask));
                give_up = Some(Comparison { cond: Cond::Ne, left: NEW, right: values[0] });
                vec![Inst::copy(NEW, values[1])]
            }
        };
        // The bits outside the mask are taken from the old word.
        change.extend([
            compute(Binary::Xor, NEW, old),
            compute(Binary::And, NEW, mask),
            compute(Binary::Xor, NEW, old),
            store(false, address, NEW),
        ]);
        self.retry(&load, give_up, &change);
        if let Some(dest) = dest {
            let lowered = self.binary(whole.into(), BinOp::UShr, position);
            self.assign_extended(dest, lowered, width);
        }
    }
}
