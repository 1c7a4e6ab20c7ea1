//! The head of each operation's form: its name, type and variant.

use super::form::{Form, Symbol, Symbol::*};
use crate::engine::lower::{Access, Callee, Kind, Relation, Test};
use svc_bytecode::{BinaryOp, Condition, Conversion, Type, UnaryOp, Width};

fn number(ty: Type, signed: bool) -> Symbol {
    match (ty, signed) {
        (Type::I32, true) => I32,
        (Type::I32, false) => U32,
        (Type::I64, true) => I64,
        (Type::I64, false) => U64,
        (Type::F32, _) => F32,
        (Type::F64, _) => F64,
    }
}

/// The type for an operation that need not know the width of an integer.
fn word(ty: Type) -> Symbol {
    if ty.is_float() { number(ty, false) } else { U64 }
}

pub fn head_of(kind: Kind) -> Form {
    match kind {
        Kind::Label(_) => Form::EMPTY,
        Kind::Copy(ty) => Form::of(&[Move, word(ty)]),
        Kind::Binary(op, ty) => Form::of(&binary(op, ty)),
        Kind::Unary(UnaryOp::Ext8, _) => Form::of(&[Convert, I8, I64]),
        Kind::Unary(UnaryOp::Ext16, _) => Form::of(&[Convert, I16, I64]),
        Kind::Unary(op, ty) => Form::of(&unary(op, ty)),
        Kind::Convert(Conversion::Bits, from, to) => {
            Form::of(&[Reinterpret, number(from, false), number(to, false)])
        }
        Kind::Convert(conversion, from, to) => {
            let signed = conversion == Conversion::Signed;
            Form::of(&[Convert, number(from, signed), number(to, signed)])
        }
        Kind::Compare(test) => Form::of(&tested(Compare, test)),
        Kind::Branch(test, _) => Form::of(&tested(Branch, test)),
        Kind::Select(ty) => Form::of(&[Select, word(ty)]),
        Kind::Index(index, _) => Form::of(&[Index, [I32, U32, U64][index as usize]]),
        Kind::Load(access) => accessing([Load, LoadIndexed], access),
        Kind::Store(access) => accessing([Store, StoreIndexed], access),
        Kind::Return(Some(ty)) => Form::of(&[Return, word(ty)]),
        Kind::Return(None) => Form::of(&[ReturnNothing]),
        Kind::Jump(_) => Form::of(&[Jump]),
        Kind::Switch(_) => Form::of(&[Switch]),
        Kind::Call(Callee::Direct(_)) => Form::of(&[Call]),
        Kind::Call(Callee::Indirect(_)) => Form::of(&[CallIndirect]),
        Kind::Call(Callee::Setjmp) => Form::of(&[Setjmp]),
        Kind::Call(Callee::Longjmp) => Form::of(&[Longjmp]),
        Kind::OpenFrame => Form::of(&[OpenFrame]),
        Kind::CloseFrame => Form::of(&[CloseFrame]),
        Kind::Mov => Form::of(&[Mov]),
        Kind::Fill => Form::of(&[Fill]),
        Kind::Alloca => Form::of(&[Alloca]),
        Kind::Getsp => Form::of(&[Getsp]),
        Kind::Setsp => Form::of(&[Setsp]),
        Kind::Trap => Form::of(&[Trap]),
        Kind::Unreachable => Form::of(&[Unreachable]),
    }
}

fn binary(op: BinaryOp, ty: Type) -> [Symbol; 2] {
    let (signed, unsigned) = (number(ty, true), number(ty, false));
    match op {
        BinaryOp::Add => [Add, word(ty)],
        BinaryOp::Sub => [Sub, word(ty)],
        BinaryOp::Mult => [Mul, word(ty)],
        BinaryOp::Div => [Div, signed],
        BinaryOp::DivU => [Div, unsigned],
        BinaryOp::Mod => [Rem, signed],
        BinaryOp::ModU => [Rem, unsigned],
        BinaryOp::And => [And, U64],
        BinaryOp::Or => [Or, U64],
        BinaryOp::Xor => [Xor, U64],
        BinaryOp::Shl => [Shl, unsigned],
        BinaryOp::Shr => [Shr, signed],
        BinaryOp::ShrU => [Shr, unsigned],
        BinaryOp::Rotl => [Rotl, unsigned],
        BinaryOp::MulH => [MulHigh, signed],
        BinaryOp::MulHU => [MulHigh, unsigned],
    }
}

fn unary(op: UnaryOp, ty: Type) -> [Symbol; 2] {
    match op {
        UnaryOp::Neg => [Neg, word(ty)],
        UnaryOp::Not => [Not, U64],
        UnaryOp::Clz => [Clz, number(ty, false)],
        UnaryOp::Ctz => [Ctz, number(ty, false)],
        UnaryOp::Popcnt => [Popcnt, number(ty, false)],
        UnaryOp::Bswap => [Bswap, number(ty, false)],
        UnaryOp::Abs => [Abs, word(ty)],
        UnaryOp::Sqrt => [Sqrt, word(ty)],
        UnaryOp::Ext8 | UnaryOp::Ext16 => unreachable!("these are conversions"),
    }
}

fn tested(name: Symbol, Test { relation, ty }: Test) -> [Symbol; 3] {
    let (symbol, signed) = match relation {
        Relation::AnyCommonBit => (AnyBit, false),
        Relation::NoCommonBit => (NoBit, false),
        Relation::Fails(order) => {
            ([NotLt, NotLe, NotGt, NotGe][order as usize - Condition::Lt as usize], true)
        }
        Relation::Holds(condition) => {
            let signed =
                matches!(condition, Condition::Lt | Condition::Le | Condition::Gt | Condition::Ge);
            ([Eq, Ne, Lt, Le, Gt, Ge, Lt, Le, Gt, Ge][condition as usize], signed)
        }
    };
    [name, number(ty, signed), symbol]
}

fn accessing([plain, indexed]: [Symbol; 2], access: Access) -> Form {
    let number = match access.width {
        Width::S8 => I8,
        Width::U8 => U8,
        Width::S16 => I16,
        Width::U16 => U16,
        Width::S32 => I32,
        Width::U32 => U32,
        Width::Full => number(access.ty, false),
    };
    match access.index {
        None => Form::EMPTY.with(plain).with(number),
        Some((index, scale)) => {
            let by = if scale as usize == access.size() {
                [ByI32, ByU32, ByU64][index as usize]
            } else {
                ByBytes
            };
            Form::EMPTY.with(indexed).with(number).with(by)
        }
    }
}
