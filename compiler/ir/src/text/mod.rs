//! The text form of quadruples, which `spec/quadruples.md` defines. Printing what was parsed gives
//! the same text.

mod cursor;
mod debug;
mod names;
mod parse;
mod parse_func;
mod parse_op;
mod print;
mod print_func;
mod settle;

pub use names::Names;
pub use parse::{ParseError, parse};
pub use print::{print, print_symbol, print_with_source};
pub use print_func::{FuncText, Line};

use crate::{
    Attributes, Features, Func, Intrinsic, Module, Op, Operand, Protector, TlsModel, Ty, UnOp,
};

/// The latest version of the text form.
const VERSION: u32 = 2;

/// The earliest version that can express a module, which is the one that it is printed in.
fn version_for(module: &Module) -> u32 {
    let is_new_op = |op: &Op| match op {
        Op::Intrinsic(it, ..) => (Intrinsic::ThreadPointer..=Intrinsic::Complain).contains(it),
        Op::Load(access) | Op::Store(access, _) => access.kind.is_some(),
        _ => matches!(op, Op::Machine(_) | Op::Unary(UnOp::Restrict, _)),
    };
    let is_new_func = |func: &Func| {
        let Attributes { small, protector, profiled, realigns, fast_math, features, .. } =
            func.attributes;
        small
            || profiled
            || realigns
            || fast_math
            || features != Features::NONE
            || protector != Protector::Never
            || func.quads().any(|quad| {
                is_new_op(&quad.op) || quad.dest.is_some_and(|dest| func.temps[dest].is_vector())
            })
    };
    let is_new = !module.types.is_empty()
        || !module.reserved_registers.is_empty()
        || module.symbols.values().any(|symbol| symbol.tls_model != TlsModel::Dynamic)
        || module.funcs().any(|(_, func)| is_new_func(func));
    if is_new { 2 } else { 1 }
}

/// The type that a quad's temporary gets if the text does not give one. `known` gives the types of
/// the operands that have been assigned earlier in the text.
fn natural_type(op: &Op, known: impl Fn(Operand) -> Option<Ty>) -> Option<Ty> {
    let either = |a: Operand, b: Operand| if a.as_temp().is_none() { known(b) } else { known(a) };
    match op {
        Op::Unary(UnOp::Sext | UnOp::Zext, _) => Some(Ty::I64),
        Op::Unary(UnOp::Trunc, _) | Op::Compare(_) => Some(Ty::I32),
        Op::Unary(
            UnOp::IntToFloat
            | UnOp::UintToFloat
            | UnOp::FloatToInt
            | UnOp::FloatToUint
            | UnOp::FloatToFloat
            | UnOp::Bitcast,
            _,
        ) => None,
        Op::Copy(value) | Op::Unary(_, value) => known(*value),
        Op::Binary { op, left, .. } if op.is_shift() => known(*left),
        Op::Binary { left, right, .. } => either(*left, *right),
        Op::Select(select) => either(select.then, select.otherwise),
        Op::Vector(vector) => Some(vector.result()),
        Op::Machine(machine) => Some(machine.result),
        Op::Load(access) => Some(access.width.ty()),
        Op::Call(call) => Some(call.signature.result.as_ref()?.ty()),
        Op::VaArg(va_arg) => Some(va_arg.ty.ty()),
        Op::Intrinsic(intrinsic, width, _) => intrinsic.result(*width),
        Op::Store(..) | Op::CopyMemory { .. } | Op::FillMemory { .. } | Op::Asm(_) => None,
    }
}
