//! The names of the builtins that count and swap bits, and of those that detect overflow.

use crate::ast::BinaryOp::{self, Add, Mul, Sub};
use crate::types::Type;

#[derive(Clone, Copy)]
pub enum Builtin<'n> {
    Count(&'n str, Type),
    ByteSwap(Type),
    /// With the type that all its operands have, if the name says.
    Overflow(BinaryOp, Option<Type>),
    OverflowPredicate(BinaryOp),
}

pub fn look_up(name: &str) -> Option<Builtin<'_>> {
    if let Some(stem) = name.strip_suffix("_overflow") {
        return operator(stem)
            .map(|op| Builtin::Overflow(op, None))
            .or_else(|| typed_overflow(stem));
    }
    match name {
        "bswap16" => Some(Builtin::ByteSwap(Type::USHORT)),
        "bswap32" => Some(Builtin::ByteSwap(Type::UINT)),
        "bswap64" => Some(Builtin::ByteSwap(Type::ULONG)),
        "bswap128" => Some(Builtin::ByteSwap(Type::UINT128)),
        _ if let Some(stem) = name.strip_suffix("_overflow_p") => {
            operator(stem).map(Builtin::OverflowPredicate)
        }
        _ => {
            let (stem, _, unsigned) = without_size(name);
            ["clz", "ctz", "popcount", "parity", "ffs", "clrsb"]
                .contains(&stem)
                .then_some(Builtin::Count(stem, unsigned))
        }
    }
}

fn operator(name: &str) -> Option<BinaryOp> {
    match name {
        "add" => Some(Add),
        "sub" => Some(Sub),
        "mul" => Some(Mul),
        _ => None,
    }
}

/// `sadd` to `umulll`: a sign, three letters of an operator, and a size.
fn typed_overflow(name: &str) -> Option<Builtin<'static>> {
    let op = operator(name.get(1..4)?)?;
    match (&name[..1], without_size(&name[4..])) {
        ("s", ("", ty, _)) | ("u", ("", _, ty)) => Some(Builtin::Overflow(op, Some(ty))),
        _ => None,
    }
}

/// The name without a final `l` or `ll`, and the signed and the unsigned type of that size.
fn without_size(name: &str) -> (&str, Type, Type) {
    match (name.strip_suffix("ll"), name.strip_suffix('l')) {
        (Some(stem), _) => (stem, Type::LLONG, Type::ULLONG),
        (_, Some(stem)) => (stem, Type::LONG, Type::ULONG),
        _ => (name, Type::INT, Type::UINT),
    }
}
