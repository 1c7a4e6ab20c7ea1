//! Where each byte of an integer comes from, through the shifts, masks and ors that take values
//! apart and join them.

use rustc_hash::FxHashMap;
use svc_ir::{Access, BinOp, Mode, Op, Operand, Temp, Ty, UnOp};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Byte {
    Constant(u8),
    /// One of a value's bytes, counted from the lowest.
    Of(Temp, u8),
    /// What is at a base plus an offset, in one epoch of memory.
    Loaded {
        base: Operand,
        offset: i32,
        epoch: u32,
    },
}

const ZERO: Byte = Byte::Constant(0);

/// Lowest first. Those past the type's width are zero.
pub type Bytes = [Byte; 8];

#[derive(Default)]
pub struct Origins {
    known: FxHashMap<Temp, Bytes>,
    /// It advances whenever memory may change.
    pub epoch: u32,
}

impl Origins {
    pub fn of(&self, value: Operand, ty: Ty) -> Option<Bytes> {
        match value {
            Operand::Temp(temp) if ty.is_int() => {
                let own = || {
                    std::array::from_fn(|at| {
                        if at < ty.bytes() as usize { Byte::Of(temp, at as u8) } else { ZERO }
                    })
                };
                Some(self.known.get(&temp).copied().unwrap_or_else(own))
            }
            _ => Some(value.as_uint()?.to_le_bytes().map(Byte::Constant)),
        }
    }

    /// Takes in `dest = op`, and gives its bytes if they come from elsewhere.
    pub fn learn(&mut self, dest: Temp, op: &Op, type_of: impl Fn(Operand) -> Ty) -> Option<Bytes> {
        let of = |value: Operand| self.of(value, type_of(value));
        let width = type_of(dest.into()).bytes() as usize;
        let mut bytes: Bytes = match *op {
            Op::Load(Access { base, offset, width: loaded, mode: Mode::Plain, .. })
                if loaded.bytes() < 4 && !loaded.is_signed() =>
            {
                let (base, start) = split(base, offset)?;
                let byte =
                    |at: usize| Byte::Loaded { base, offset: start + at as i32, epoch: self.epoch };
                std::array::from_fn(|at| if at < loaded.bytes() as usize { byte(at) } else { ZERO })
            }
            Op::Unary(UnOp::Zext | UnOp::Trunc, value) => of(value)?,
            Op::Unary(UnOp::Sext, value) => of(value).filter(|bytes| bytes[3] == ZERO)?,
            Op::Binary {
                op: op @ (BinOp::Shl | BinOp::UShr | BinOp::Shr), left, right, ..
            } => {
                let count = right
                    .as_int()
                    .filter(|count| count % 8 == 0 && (0..8 * width as i64).contains(count))?
                    as usize
                    / 8;
                let source = of(left)?;
                std::array::from_fn(|at| match op {
                    BinOp::Shl => at.checked_sub(count).map_or(ZERO, |from| source[from]),
                    BinOp::Shr if at + count >= width && source[width - 1] != ZERO => {
                        Byte::Of(dest, at as u8)
                    }
                    _ => source.get(at + count).copied().unwrap_or(ZERO),
                })
            }
            Op::Binary { op: op @ (BinOp::And | BinOp::Or | BinOp::Add), left, right, .. } => {
                let (mut bytes, others) = (of(left)?, of(right)?);
                for (byte, other) in bytes.iter_mut().zip(others) {
                    *byte = match (op, *byte, other) {
                        (BinOp::And, kept, Byte::Constant(0xff)) => kept,
                        (BinOp::And, _, ZERO) | (BinOp::And, ZERO, _) => ZERO,
                        (BinOp::Or | BinOp::Add, kept, ZERO)
                        | (BinOp::Or | BinOp::Add, ZERO, kept) => kept,
                        _ => return None,
                    };
                }
                bytes
            }
            _ => return None,
        };
        bytes[width..].fill(ZERO);
        self.known.insert(dest, bytes);
        Some(bytes)
    }
}

/// An address as a base without an offset of its own, and an offset that is far from overflow.
pub fn split(base: Operand, offset: i32) -> Option<(Operand, i32)> {
    let (base, own) = match base {
        Operand::Sym(sym, own) => (sym.into(), own),
        Operand::Slot(slot, own) => (slot.into(), own),
        _ => (base, 0),
    };
    Some((base, own.checked_add(offset).filter(|sum| sum.unsigned_abs() < 1 << 30)?))
}

/// The first of some bytes that lie side by side where they come from, and whether they are in
/// reverse order.
pub fn as_run(bytes: &[Byte]) -> Option<(Byte, bool)> {
    let after = |byte: Byte| match byte {
        Byte::Constant(_) => None,
        Byte::Of(temp, at) => Some(Byte::Of(temp, at + 1)),
        Byte::Loaded { base, offset, epoch } => {
            Some(Byte::Loaded { base, offset: offset + 1, epoch })
        }
    };
    if bytes.windows(2).all(|pair| after(pair[0]) == Some(pair[1])) {
        return Some((bytes[0], false));
    }
    bytes
        .windows(2)
        .all(|pair| after(pair[1]) == Some(pair[0]))
        .then(|| (bytes[bytes.len() - 1], true))
}
