//! Gives the scalar instructions of SSE their VEX form. Some processors stall when the two encodings
//! take turns.

use super::super::{FloatCompare, Inst, Packed, Precision, Scalar, Size};
use super::SimdOp::*;
use super::{Length, Simd, SimdOp};
use crate::{Place, Reg};

impl Precision {
    fn pick<T>(self, single: T, double: T) -> T {
        if self == Precision::Single { single } else { double }
    }
}

impl Scalar {
    pub fn as_simd(self, precision: Precision) -> SimdOp {
        match self {
            Scalar::Sqrt => precision.pick(Sqrtss, Sqrtsd),
            Scalar::Add => precision.pick(Addss, Addsd),
            Scalar::Mul => precision.pick(Mulss, Mulsd),
            Scalar::Convert => precision.pick(Cvtss2sd, Cvtsd2ss),
            Scalar::Sub => precision.pick(Subss, Subsd),
            Scalar::Min => precision.pick(Minss, Minsd),
            Scalar::Div => precision.pick(Divss, Divsd),
            Scalar::Max => precision.pick(Maxss, Maxsd),
        }
    }
}

impl Inst {
    /// Any other instruction stays as it is.
    pub fn with_vex(self) -> Inst {
        let plain = |op, reg: Reg, place: Place| Simd::new(op, Length::X, reg, place);
        let in_place = |op, reg, place| Simd { extra: Some(reg), ..plain(op, reg, place) };
        let by_size = |size, long, quad| if size == Size::Quad { quad } else { long };
        Inst::Simd(match self {
            Inst::FloatLoad { dest, source: source @ Place::Reg(_), .. } => {
                plain(Movaps, dest, source)
            }
            Inst::FloatLoad { precision, dest, source } => {
                plain(precision.pick(MovssLoad, MovsdLoad), dest, source)
            }
            Inst::FloatStore { precision, dest, source } => {
                plain(precision.pick(MovssStore, MovsdStore), source, dest.into())
            }
            Inst::Scalar { op, precision, dest, source } => {
                in_place(op.as_simd(precision), dest, source)
            }
            Inst::FloatCompare { op: FloatCompare::Quiet, precision, left, right } => {
                plain(precision.pick(Ucomiss, Ucomisd), left, right)
            }
            Inst::FloatCompare { precision, left, right, .. } => {
                plain(precision.pick(Comiss, Comisd), left, right)
            }
            Inst::MaskIfEqual { precision, dest, source } => {
                in_place(precision.pick(Cmpss, Cmpsd), dest, source)
            }
            Inst::Packed { op: Packed::Move, dest, source } => plain(Movaps, dest, source.into()),
            Inst::Packed { op: Packed::And, dest, source } => in_place(Andps, dest, source.into()),
            Inst::Packed { op: Packed::Xor, dest, source } => in_place(Xorps, dest, source.into()),
            Inst::VectorLoad { dest, source } => plain(Movups, dest, source.into()),
            Inst::VectorStore { dest, source } => plain(MovupsStore, source, dest.into()),
            Inst::IntegerToFloat { precision, size, dest, source } => {
                let op = precision
                    .pick(by_size(size, Cvtsi2ssl, Cvtsi2ssq), by_size(size, Cvtsi2sdl, Cvtsi2sdq));
                in_place(op, dest, source)
            }
            Inst::FloatToInteger { precision, size, dest, source } => {
                let op = precision.pick(
                    by_size(size, Cvttss2sil, Cvttss2siq),
                    by_size(size, Cvttsd2sil, Cvttsd2siq),
                );
                plain(op, dest, source)
            }
            Inst::ToVector { size: Size::Quad, dest, source: source @ Place::Memory(_) } => {
                plain(Movq, dest, source)
            }
            Inst::ToVector { size, dest, source } => {
                plain(by_size(size, MovdIn, MovqIn), dest, source)
            }
            Inst::FromVector { size: Size::Quad, dest: dest @ Place::Memory(_), source } => {
                plain(MovqStore, source, dest)
            }
            Inst::FromVector { size, dest, source } => {
                plain(by_size(size, MovdOut, MovqOut), source, dest)
            }
            Inst::Simd(simd) if simd.is_legacy && !simd.updates() => {
                Simd { is_legacy: false, ..simd }
            }
            other => return other,
        })
    }
}
