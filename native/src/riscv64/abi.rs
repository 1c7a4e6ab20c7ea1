//! The LP64D calling convention (psABI 2.1 and 2.2), and variable argument lists.

use svc_ir::{
    Access, Layout, Leaf, LeafKind, Op, Operand, Passed, Shape, Signature, Temp, Ty, VaArg, Width,
};
use svc_isa::Reg;
use svc_isa::riscv64::T1;

use super::registers::{FLOAT_ARGUMENTS, INT_ARGUMENTS};
use super::{Riscv64, Selector};
use crate::convention::{Carrier, Convention, Part, Passing};
use crate::select::Transfers;
use crate::target::Abi;

/// A larger aggregate is passed by reference.
const TWO_WORDS: u64 = 16;

/// The fields of what the floating-point convention applies to: a float, with at most one float or
/// integer more.
fn flattened(passed: &Passed) -> Option<Vec<Leaf>> {
    let leaves = match passed {
        Passed::Scalar(ty) if ty.is_float() => {
            vec![Leaf { kind: LeafKind::Float, offset: 0, size: ty.bytes() }]
        }
        Passed::Aggregate(layout) if layout.shape != Shape::Union && layout.leaves.len() <= 2 => {
            layout.leaves.clone()
        }
        _ => return None,
    };
    let fits_register = |leaf: &Leaf| {
        matches!(leaf.kind, LeafKind::Float | LeafKind::Int | LeafKind::Bits) && leaf.size <= 8
    };
    (leaves.iter().all(fits_register) && leaves.iter().any(|leaf| leaf.kind == LeafKind::Float))
        .then_some(leaves)
}

impl Convention {
    fn pass(&mut self, passed: &Passed, is_named: bool) -> Passing {
        if is_named
            && let Some(leaves) = flattened(passed)
            && let Some(parts) = self.pass_fields(&leaves)
        {
            return Passing::Parts(parts);
        }
        let (size, align) = passed
            .layout()
            .map_or((passed.ty().bytes().into(), 8), |layout| (layout.size, layout.align));
        if size > TWO_WORDS {
            return Passing::Address(self.next_word(8));
        }
        if !is_named && align >= 16 && size > 0 {
            self.ints = self.ints.next_multiple_of(2);
        }
        if size == 0 {
            // It takes no room, but what follows it on the stack is aligned for it.
            self.push(0, align.min(16));
        }
        let mut parts = Vec::new();
        for offset in (0..size as u32).step_by(8) {
            let carrier = self.next_word(if offset == 0 { align.min(16) } else { 8 });
            parts.push(Part { offset, size: (size as u32 - offset).min(8), carrier });
        }
        Passing::Parts(parts)
    }

    /// Takes a register for each field, or none at all if the registers do not suffice.
    fn pass_fields(&mut self, leaves: &[Leaf]) -> Option<Vec<Part>> {
        let mut ints = INT_ARGUMENTS[self.ints..].iter();
        let mut floats = FLOAT_ARGUMENTS[self.floats..].iter();
        let mut parts = Vec::new();
        for &Leaf { kind, offset, size } in leaves {
            let &reg = if kind == LeafKind::Float { floats.next()? } else { ints.next()? };
            parts.push(Part { offset, size, carrier: Carrier::Reg(reg) });
        }
        self.ints = INT_ARGUMENTS.len() - ints.len();
        self.floats = FLOAT_ARGUMENTS.len() - floats.len();
        Some(parts)
    }

    fn next_word(&mut self, align: u32) -> Carrier {
        let Some(&reg) = INT_ARGUMENTS.get(self.ints) else {
            return Carrier::Stack(self.push(8, align));
        };
        self.ints += 1;
        Carrier::Reg(reg)
    }
}

impl Abi for Riscv64 {
    const TAIL_CALLEE: Reg = T1;
    const RESULT_ADDRESS: Option<Reg> = None;
    const FLOAT_COUNT: Option<Reg> = None;

    fn convention(signature: &Signature) -> Convention {
        let result =
            signature.result.as_ref().map(|result| Convention::default().pass(result, true));
        let ints = usize::from(matches!(result, Some(Passing::Address(_))));
        let mut convention = Convention { result, ints, ..Convention::default() };
        for (param, position) in signature.params.iter().zip(0..) {
            let passing =
                convention.pass(param, signature.named.is_none_or(|named| position < named));
            convention.params.push(passing);
        }
        convention
    }

    /// Saves the registers right below the arguments on the stack, so that a `va_list` is a plain
    /// pointer.
    fn receive_variadic(selector: &mut Selector, entry: &mut Transfers) {
        selector.frame.variadic_bytes = selector.unnamed_bytes().next_multiple_of(16);
        let unnamed = INT_ARGUMENTS[selector.convention.ints..].iter().zip((0..).step_by(8));
        let parts: Vec<Part> = unnamed
            .map(|(&reg, offset)| Part { offset, size: 8, carrier: Carrier::Reg(reg) })
            .collect();
        selector.receive_parts(
            Operand::Slot(selector.frame.incoming, -(selector.unnamed_bytes() as i32)),
            &parts,
            entry,
        );
    }

    fn va_start(selector: &mut Selector, list: Operand) {
        let first = selector.convention.stack_bytes as i32 - selector.unnamed_bytes() as i32;
        selector.store(list, 0, Width::I64, Operand::Slot(selector.frame.incoming, first));
    }

    fn va_arg(selector: &mut Selector, dest: Option<Temp>, VaArg { list, ty, into }: &VaArg) {
        let (size, align) = ty.layout().map_or((8, 8), |&Layout { size, align, .. }| (size, align));
        let mut argument = selector.load(Ty::I64, *list, 0, Width::I64);
        if align >= 16 && (1..=TWO_WORDS).contains(&size) {
            argument = selector.aligned(argument, 16);
        }
        let next = selector.displaced(
            argument,
            if size > TWO_WORDS { 8 } else { size.next_multiple_of(8) as u32 },
        );
        selector.store(*list, 0, Width::I64, next);
        if size > TWO_WORDS {
            argument = selector.load(Ty::I64, argument, 0, Width::I64);
        }
        match (*into, dest) {
            (Some(into), _) => selector.copy_memory(into, argument, size),
            (None, Some(dest)) => {
                selector.assign(dest, Op::Load(Access::plain(argument, 0, ty.ty().width())));
            }
            (None, None) => {}
        }
    }
}

impl Selector<'_> {
    /// The bytes of the argument registers that the named parameters leave.
    fn unnamed_bytes(&self) -> u32 {
        8 * (INT_ARGUMENTS.len() - self.convention.ints) as u32
    }
}
