//! The procedure call standard (AAPCS64 6.8 and 6.9), and its variable argument lists (10.1.5).

use svc_ir::{
    Access, BinOp, Cond, Leaf, LeafKind, Op, Operand, Passed, Signature, Temp, Test, Ty, UnOp,
    VaArg, Width,
};
use svc_isa::Reg;
use svc_isa::aarch64::IP1;

use super::registers::{FLOAT_ARGUMENTS, INT_ARGUMENTS, RESULT_ADDRESS};
use super::{Aarch64, Selector};
use crate::convention::{Carrier, Convention, Part, Passing};
use crate::select::Transfers;
use crate::target::Abi;

/// The argument registers of one class, and their share of a `va_list` and its save area.
#[derive(Clone, Copy, PartialEq)]
struct Bank {
    registers: [Reg; 8],
    /// The bytes that each register takes in the save area, and where the last one ends.
    stride: u32,
    end: u32,
    /// The fields of the `va_list` that hold that end's address, and the negative distance from
    /// there to the next argument.
    top: i32,
    cursor: i32,
}

const INT_BANK: Bank = Bank { registers: INT_ARGUMENTS, stride: 8, end: 64, top: 8, cursor: 24 };
const FLOAT_BANK: Bank =
    Bank { registers: FLOAT_ARGUMENTS, stride: 16, end: 192, top: 16, cursor: 28 };
/// The field of a `va_list` that points to the next argument on the stack.
const STACK: i32 = 0;

/// How a type travels. What goes by reference is described as its address.
#[derive(Clone, Copy)]
struct Travel {
    bank: Bank,
    size: u32,
    align: u32,
    /// The bytes that each register carries.
    piece: u32,
    is_by_reference: bool,
}

impl Travel {
    fn of(passed: &Passed) -> Travel {
        let scalar = |bank, size: u32| Travel {
            bank,
            size,
            align: size,
            piece: size,
            is_by_reference: false,
        };
        let Some(layout) = passed.layout() else {
            return scalar(
                if passed.ty().is_int() { INT_BANK } else { FLOAT_BANK },
                passed.ty().bytes(),
            );
        };
        let (size, align) = (layout.size as u32, layout.align.min(16));
        match layout.homogeneous_member() {
            Some(member) => Travel { size, align, ..scalar(FLOAT_BANK, member) },
            None if layout.size > 16 => Travel { is_by_reference: true, ..scalar(INT_BANK, 8) },
            None => {
                Travel { size, align: if size == 0 { 8 } else { align }, ..scalar(INT_BANK, 8) }
            }
        }
    }

    fn register_count(self) -> u32 {
        self.size.div_ceil(self.piece)
    }

    fn starts_at_even_register(self) -> bool {
        self.bank == INT_BANK && self.align == 16 && self.register_count() == 2
    }

    /// The offset and the size of what each register carries.
    fn pieces(self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.size)
            .step_by(self.piece as usize)
            .map(move |offset| (offset, self.piece.min(self.size - offset)))
    }
}

impl Convention {
    fn taken_from(&mut self, is_int: bool) -> &mut usize {
        if is_int { &mut self.ints } else { &mut self.floats }
    }

    fn pass_by_aapcs(&mut self, passed: &Passed) -> Passing {
        let travel = Travel::of(passed);
        let taken = self.taken_from(travel.bank == INT_BANK);
        let first = taken.next_multiple_of(if travel.starts_at_even_register() { 2 } else { 1 });
        let end = first + travel.register_count() as usize;
        // Once an argument has gone to the stack, no later one of its class takes a register.
        *taken = end.min(travel.bank.registers.len());

        let parts: Vec<Part> = if let Some(registers) = travel.bank.registers.get(first..end) {
            let part = |((offset, size), &reg)| Part { offset, size, carrier: Carrier::Reg(reg) };
            travel.pieces().zip(registers).map(part).collect()
        } else {
            let offset = self.push(travel.size.into(), travel.align);
            if passed.layout().is_some() && !travel.is_by_reference {
                return Passing::Stack(offset);
            }
            vec![Part { offset: 0, size: travel.size, carrier: Carrier::Stack(offset) }]
        };
        if travel.is_by_reference {
            Passing::Address(parts[0].carrier)
        } else {
            Passing::Parts(parts)
        }
    }
}

impl Abi for Aarch64 {
    /// Under branch protection, a function's start accepts a jump only through this register or IP0.
    const TAIL_CALLEE: Reg = IP1;
    const RESULT_ADDRESS: Option<Reg> = None;
    const FLOAT_COUNT: Option<Reg> = None;

    fn convention(signature: &Signature) -> Convention {
        let result = signature.result.as_ref().map(|result| {
            match Convention::default().pass_by_aapcs(result) {
                Passing::Address(_) => Passing::Address(Carrier::Reg(RESULT_ADDRESS)),
                passing => passing,
            }
        });
        let mut convention = Convention { result, ..Convention::default() };
        for param in &signature.params {
            // gcc finds no register for a vector of one float.
            if let Some([Leaf { kind: LeafKind::Vector, size: 4, .. }]) =
                param.layout().map(|layout| &layout.leaves[..])
            {
                convention.ints = INT_ARGUMENTS.len();
            }
            let passing = convention.pass_by_aapcs(param);
            convention.params.push(passing);
        }
        convention
    }

    fn receive_variadic(selector: &mut Selector, entry: &mut Transfers) {
        let area =
            *selector.variadic_area.insert(selector.frame.new_slot(FLOAT_BANK.end.into(), 16));
        let mut parts = Vec::new();
        for bank in [INT_BANK, FLOAT_BANK] {
            let unnamed = &bank.registers[*selector.convention.taken_from(bank == INT_BANK)..];
            for (&reg, from_end) in unnamed.iter().zip((1..=unnamed.len() as u32).rev()) {
                let offset = bank.end - bank.stride * from_end;
                parts.push(Part { offset, size: bank.stride, carrier: Carrier::Reg(reg) });
            }
        }
        selector.receive_parts(area.into(), &parts, entry);
    }

    fn va_start(selector: &mut Selector, list: Operand) {
        let on_stack =
            Operand::Slot(selector.frame.incoming, selector.convention.stack_bytes as i32);
        selector.store(list, STACK, Width::I64, on_stack);
        for bank in [INT_BANK, FLOAT_BANK] {
            let top = selector
                .variadic_area
                .map_or(Operand::I64(0), |area| Operand::Slot(area, bank.end as i32));
            let left = bank.registers.len() - *selector.convention.taken_from(bank == INT_BANK);
            selector.store(list, bank.top, Width::I64, top);
            selector.store(
                list,
                bank.cursor,
                Width::I32,
                Operand::I32(-(left as i32) * bank.stride as i32),
            );
        }
    }

    fn va_arg(selector: &mut Selector, dest: Option<Temp>, VaArg { list, ty, into }: &VaArg) {
        let travel = Travel::of(ty);
        let (is_saved, saved) = selector.take_saved_registers(*list, travel);

        let next = selector.load(Ty::I64, *list, STACK, Width::I64);
        let on_stack = if travel.align == 16 { selector.aligned(next, 16) } else { next };
        let after = selector.displaced(on_stack, travel.size.next_multiple_of(8));
        let after = selector.choose(is_saved, next, after);
        selector.store(*list, STACK, Width::I64, after);

        for ((offset, size), number) in travel.pieces().zip(0..) {
            let in_area = selector.displaced(saved, number * travel.bank.stride);
            let pushed = selector.displaced(on_stack, offset);
            let from = selector.choose(is_saved, in_area, pushed);
            match (*into, dest, ty.layout()) {
                (Some(into), _, Some(layout)) if travel.is_by_reference => {
                    let original = selector.load(Ty::I64, from, 0, Width::I64);
                    selector.copy_memory(into, original, layout.size);
                }
                (Some(into), ..) => {
                    let to = selector.displaced(into, offset);
                    selector.copy_memory(to, from, size.into());
                }
                (None, Some(dest), _) => {
                    selector.assign(dest, Op::Load(Access::plain(from, 0, ty.ty().width())));
                }
                (None, None, _) => {}
            }
        }
    }
}

impl Selector<'_> {
    /// Gives the test for whether the next argument came in registers, and where the first is if so.
    fn take_saved_registers(&mut self, list: Operand, travel: Travel) -> (Test, Operand) {
        let mut cursor = self.load(Ty::I32, list, travel.bank.cursor, Width::I32);
        if travel.starts_at_even_register() {
            cursor = self.aligned(cursor, 16);
        }
        let needed = travel.register_count() * travel.bank.stride;
        let end = self.binary_constant(cursor, BinOp::Add, needed.into());
        let is_saved = Test::new(end, Cond::Le, Operand::I32(0));
        let next = self.choose(is_saved, end, Operand::I32(0));
        self.store(list, travel.bank.cursor, Width::I32, next);

        let top = self.load(Ty::I64, list, travel.bank.top, Width::I64);
        let distance = self.compute(Ty::I64, Op::Unary(UnOp::Sext, cursor));
        (is_saved, self.binary(top, BinOp::Add, distance))
    }
}
