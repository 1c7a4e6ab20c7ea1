//! The System V calling convention (psABI 3.2.3) and its variable argument lists (3.5.7).

use svc_ir::{
    Access, BinOp, Cond, LeafKind, Op, Operand, Passed, Shape, Signature, Temp, Test, Ty,
};
use svc_ir::{Eightbyte as Class, VaArg, Width, eightbytes};
use svc_isa::Reg;
use svc_isa::x86_64::{R8, R9, R11, RAX, RCX, RDI, RDX, RSI, xmm};

use super::registers::{FLOATS, X87};
use super::{Selector, X86_64};
use crate::convention::{Carrier, Convention, Part, Passing};
use crate::select::Transfers;
use crate::target::Abi;

const INT_ARGUMENTS: [Reg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
const INT_RESULTS: [Reg; 2] = [RAX, RDX];
const FLOAT_ARGUMENTS: usize = 8;

/// The bytes of an argument that share a register.
#[derive(Clone, Copy)]
struct Piece {
    class: Class,
    offset: u32,
    size: u32,
}

/// `None` for what goes in memory.
fn classify(passed: &Passed) -> Option<Vec<Piece>> {
    let Some(layout) = passed.layout() else {
        let class = if passed.ty().is_int() { Class::Integer } else { Class::Sse };
        return Some(vec![Piece { class, offset: 0, size: passed.ty().bytes() }]);
    };
    if layout.shape == Shape::Complex
        && layout.leaves.iter().all(|leaf| leaf.kind == LeafKind::LongDouble)
    {
        return Some([0, 16].map(|offset| Piece { class: Class::X87, offset, size: 16 }).to_vec());
    }
    let classes = match eightbytes(&layout.leaves).filter(|_| layout.size <= 16)? {
        [class @ Class::X87, Class::X87Up] | [class @ Class::Sse, Class::SseUp] => {
            return Some(vec![Piece { class, offset: 0, size: 16 }]);
        }
        [Class::X87, _] => return None,
        classes => classes,
    };
    let filled = classes.into_iter().zip([0, 8]).filter(|&(class, _)| class != Class::Padding);
    Some(
        filled
            .map(|(class, offset)| Piece {
                class,
                offset,
                size: (layout.size as u32 - offset).min(8),
            })
            .collect(),
    )
}

/// The same for an argument, which never travels on the x87 stack.
fn classify_argument(passed: &Passed) -> Option<Vec<Piece>> {
    classify(passed).filter(|pieces| count(pieces, Class::X87) == 0)
}

fn is_empty(passed: &Passed) -> bool {
    passed.layout().is_some_and(|layout| layout.shape == Shape::Empty)
}

fn count(pieces: &[Piece], class: Class) -> usize {
    pieces.iter().filter(|piece| piece.class == class).count()
}

/// Gives each piece the next register of its class.
fn in_registers(pieces: &[Piece], integers: &[Reg], taken: &mut Convention) -> Passing {
    let mut parts = Vec::with_capacity(pieces.len());
    for &Piece { class, offset, size } in pieces {
        let reg = match class {
            Class::Integer => {
                taken.ints += 1;
                integers[taken.ints - 1]
            }
            Class::X87 => X87,
            _ => {
                taken.floats += 1;
                FLOATS[taken.floats - 1]
            }
        };
        parts.push(Part { offset, size, carrier: Carrier::Reg(reg) });
    }
    Passing::Parts(parts)
}

/// The share of one class of registers in a `va_list` and its save area.
#[derive(Clone, Copy)]
struct Bank {
    class: Class,
    /// The field of the `va_list` that holds the offset of the next register.
    cursor: i32,
    stride: i32,
    end: i32,
}

const INT_BANK: Bank = Bank { class: Class::Integer, cursor: 0, stride: 8, end: 48 };
const FLOAT_BANK: Bank = Bank { class: Class::Sse, cursor: 4, stride: 16, end: 176 };
const OVERFLOW_AREA: i32 = 8;
const SAVE_AREA: i32 = 16;

impl Abi for X86_64 {
    const TAIL_CALLEE: Reg = R11;
    const RESULT_ADDRESS: Option<Reg> = Some(RAX);
    const FLOAT_COUNT: Option<Reg> = Some(RAX);

    fn convention(signature: &Signature) -> Convention {
        let mut convention = Convention::default();
        if let Some(result) = &signature.result {
            convention.result = Some(match classify(result) {
                Some(pieces) => in_registers(&pieces, &INT_RESULTS, &mut Convention::default()),
                None if is_empty(result) => Passing::Parts(Vec::new()),
                None => {
                    convention.ints = 1;
                    Passing::Address(Carrier::Reg(RDI))
                }
            });
        }
        for param in &signature.params {
            let fits = |pieces: &Vec<Piece>| {
                convention.ints + count(pieces, Class::Integer) <= INT_ARGUMENTS.len()
                    && convention.floats + count(pieces, Class::Sse) <= FLOAT_ARGUMENTS
            };
            let passing = match (classify_argument(param).filter(fits), param.layout()) {
                (Some(pieces), _) => in_registers(&pieces, &INT_ARGUMENTS, &mut convention),
                (None, _) if is_empty(param) => Passing::Parts(Vec::new()),
                (None, Some(layout)) => Passing::Stack(convention.push(layout.size, layout.align)),
                (None, None) => {
                    let size = param.ty().bytes().max(8);
                    let carrier = Carrier::Stack(convention.push(size.into(), size));
                    Passing::Parts(vec![Part { offset: 0, size: param.ty().bytes(), carrier }])
                }
            };
            convention.params.push(passing);
        }
        convention
    }

    fn receive_variadic(selector: &mut Selector, entry: &mut Transfers) {
        let area =
            *selector.variadic_area.insert(selector.frame.new_slot(FLOAT_BANK.end as u64, 16));
        let part = |reg, offset, size| Part { offset, size, carrier: Carrier::Reg(reg) };
        let ints = INT_ARGUMENTS.into_iter().zip(0..).map(|(reg, at)| part(reg, 8 * at, 8));
        let floats = (0..FLOAT_ARGUMENTS as u8)
            .map(|at| part(xmm(at), INT_BANK.end as u32 + 16 * u32::from(at), 16));
        let parts: Vec<Part> = ints
            .skip(selector.convention.ints)
            .chain(floats.skip(selector.convention.floats))
            .collect();
        selector.receive_parts(area.into(), &parts, entry);
    }

    fn va_start(selector: &mut Selector, list: Operand) {
        let area = selector.variadic_area.map_or(Operand::I64(0), Operand::from);
        let Convention { ints, floats, stack_bytes, .. } = selector.convention;
        selector.store(
            list,
            INT_BANK.cursor,
            Width::I32,
            Operand::I32(INT_BANK.stride * ints as i32),
        );
        selector.store(
            list,
            FLOAT_BANK.cursor,
            Width::I32,
            Operand::I32(INT_BANK.end + FLOAT_BANK.stride * floats as i32),
        );
        selector.store(
            list,
            OVERFLOW_AREA,
            Width::I64,
            Operand::Slot(selector.frame.incoming, stack_bytes as i32),
        );
        selector.store(list, SAVE_AREA, Width::I64, area);
    }

    fn va_arg(selector: &mut Selector, dest: Option<Temp>, VaArg { list, ty, into }: &VaArg) {
        let (size, align) = ty.layout().map_or((8, 8), |layout| (layout.size, layout.align));
        let (size, align) = if is_empty(ty) { (0, 8) } else { (size, align) };
        let overflow = selector.load(Ty::I64, *list, OVERFLOW_AREA, Width::I64);
        let on_stack = if align > 8 { selector.aligned(overflow, align) } else { overflow };
        let mut after =
            selector.binary_constant(on_stack, BinOp::Add, size.next_multiple_of(8) as i64);
        let mut sources = vec![(0, size, on_stack)];
        if let Some(pieces) = classify_argument(ty) {
            let fits;
            (fits, sources) = selector.take_saved_registers(*list, &pieces, on_stack);
            after = selector.choose(fits, overflow, after);
        }
        selector.store(*list, OVERFLOW_AREA, Width::I64, after);
        for (offset, size, from) in sources {
            match (*into, dest) {
                (Some(into), _) => {
                    let to = selector.displaced(into, offset);
                    selector.copy_memory(to, from, size);
                }
                (None, Some(dest)) => {
                    selector.assign(dest, Op::Load(Access::plain(from, 0, ty.ty().width())));
                }
                (None, None) => {}
            }
        }
    }
}

impl Selector<'_> {
    /// Gives the test for whether the pieces came in registers, and each piece's offset, size and
    /// address.
    fn take_saved_registers(
        &mut self,
        list: Operand,
        pieces: &[Piece],
        on_stack: Operand,
    ) -> (Test, Vec<(u32, u64, Operand)>) {
        let mut fits = None;
        let mut cursors = Vec::new();
        for bank in [INT_BANK, FLOAT_BANK].into_iter().filter(|bank| count(pieces, bank.class) > 0)
        {
            let cursor = self.load(Ty::I32, list, bank.cursor, Width::U32);
            let needed = bank.stride * count(pieces, bank.class) as i32;
            // If the first bank has run out, this one is made to seem so too.
            let position = match fits {
                Some(first_fits) => self.choose(first_fits, cursor, Operand::I32(bank.end)),
                None => cursor,
            };
            fits = Some(Test::new(position, Cond::ULe, Operand::I32(bank.end - needed)));
            cursors.push((bank, cursor));
        }
        let fits = fits.unwrap_or(Test::new(on_stack, Cond::Eq, on_stack));
        let area = self.load(Ty::I64, list, SAVE_AREA, Width::I64);
        let mut sources = Vec::new();
        for (bank, first) in cursors {
            let mut cursor = first;
            for piece in pieces.iter().filter(|piece| piece.class == bank.class) {
                let offset = self.widened(cursor);
                let saved = self.binary(area, BinOp::Add, offset);
                let pushed = self.displaced(on_stack, piece.offset);
                sources.push((piece.offset, piece.size.into(), self.choose(fits, saved, pushed)));
                cursor = self.binary_constant(cursor, BinOp::Add, bank.stride.into());
            }
            let next = self.choose(fits, cursor, first);
            self.store(list, bank.cursor, Width::I32, next);
        }
        (fits, sources)
    }
}
