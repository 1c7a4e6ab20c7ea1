//! What quads compute with: temporaries, constants and addresses.

use crate::{Arena, Ty, index};

index! {
    /// A temporary of one function.
    Temp,
    /// A piece of one function's stack frame.
    Slot,
    /// A function or data object of one module.
    Sym,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operand {
    Temp(Temp),
    I32(i32),
    I64(i64),
    /// The bits, so that operands can be compared and hashed.
    F32(u32),
    F64(u64),
    /// A vector of this type. Other constant vectors are made by quads.
    Zeros(Ty),
    /// A symbol's address plus an offset. For a thread-local, see
    /// [`Intrinsic::ThreadAddress`](crate::Intrinsic).
    Sym(Sym, i32),
    /// A slot's address plus an offset.
    Slot(Slot, i32),
}

impl Operand {
    /// The constant of type `ty` that has these low bits, which for a vector must be zero.
    pub fn from_bits(ty: Ty, bits: i64) -> Operand {
        match ty {
            Ty::I32 => Operand::I32(bits as i32),
            Ty::I64 => Operand::I64(bits),
            Ty::F32 => Operand::F32(bits as u32),
            Ty::F64 => Operand::F64(bits as u64),
            Ty::V128 | Ty::V256 | Ty::V512 => {
                assert_eq!(bits, 0, "no operand is such a vector");
                Operand::Zeros(ty)
            }
        }
    }

    pub fn zero(ty: Ty) -> Operand {
        Operand::from_bits(ty, 0)
    }

    pub fn f32(value: f32) -> Operand {
        Operand::F32(value.to_bits())
    }

    pub fn f64(value: f64) -> Operand {
        Operand::F64(value.to_bits())
    }

    #[inline]
    pub fn ty(self, temps: &Arena<Temp, Ty>) -> Ty {
        match self {
            Operand::Temp(temp) => temps[temp],
            Operand::I32(_) => Ty::I32,
            Operand::I64(_) | Operand::Sym(..) | Operand::Slot(..) => Ty::I64,
            Operand::F32(_) => Ty::F32,
            Operand::F64(_) => Ty::F64,
            Operand::Zeros(ty) => ty,
        }
    }

    #[inline]
    pub fn as_temp(self) -> Option<Temp> {
        match self {
            Operand::Temp(temp) => Some(temp),
            _ => None,
        }
    }

    /// An integer constant, extended by its sign.
    #[inline]
    pub fn as_int(self) -> Option<i64> {
        match self {
            Operand::I32(value) => Some(value.into()),
            Operand::I64(value) => Some(value),
            _ => None,
        }
    }

    /// An integer constant, extended by zeros.
    pub fn as_uint(self) -> Option<u64> {
        match self {
            Operand::I32(value) => Some((value as u32).into()),
            Operand::I64(value) => Some(value as u64),
            _ => None,
        }
    }

    /// A floating constant. Widening an `f32` is exact.
    pub fn as_float(self) -> Option<f64> {
        match self {
            Operand::F32(bits) => Some(f32::from_bits(bits).into()),
            Operand::F64(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// The bits of a number, extended by zeros.
    pub fn as_bits(self) -> Option<u64> {
        match self {
            Operand::F32(bits) => Some(bits.into()),
            Operand::F64(bits) => Some(bits),
            _ => self.as_uint(),
        }
    }

    /// A symbol's or slot's address moved by `bytes`, if the offset stays in range.
    pub fn displaced(self, bytes: i64) -> Option<Operand> {
        let moved = |offset: i32| i32::try_from(bytes.checked_add(offset.into())?).ok();
        match self {
            Operand::Sym(sym, offset) => Some(Operand::Sym(sym, moved(offset)?)),
            Operand::Slot(slot, offset) => Some(Operand::Slot(slot, moved(offset)?)),
            _ => None,
        }
    }
}

impl From<Temp> for Operand {
    fn from(temp: Temp) -> Operand {
        Operand::Temp(temp)
    }
}

impl From<Sym> for Operand {
    fn from(sym: Sym) -> Operand {
        Operand::Sym(sym, 0)
    }
}

impl From<Slot> for Operand {
    fn from(slot: Slot) -> Operand {
        Operand::Slot(slot, 0)
    }
}
