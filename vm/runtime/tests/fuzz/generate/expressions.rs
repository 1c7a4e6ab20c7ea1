//! Makes the code that pushes a value or an address.

use super::{Generator, MEMORY_END, READ_ONLY, WRITABLE, number};
use svc_bytecode::Type::{F32, F64, I32, I64};
use svc_bytecode::{BinaryOp, Condition, Conversion, Index, Instr, Type, Width};

/// Every instruction that only computes.
fn arithmetic() -> &'static [Instr] {
    static ALL: std::sync::OnceLock<Vec<Instr>> = std::sync::OnceLock::new();
    ALL.get_or_init(|| {
        let first =
            svc_bytecode::OPCODES.iter().position(|opcode| opcode.mnemonic == "add.i32").unwrap();
        let mnemonics: Vec<_> =
            svc_bytecode::OPCODES[first..].iter().map(|opcode| opcode.mnemonic).collect();
        svc_bytecode::assemble(&format!("proc all()\n{}\nend", mnemonics.join("\n")))
            .unwrap()
            .procs
            .remove(0)
            .body
            .code
    })
}

impl Generator<'_> {
    /// A value from 0 to 7.
    pub(super) fn small(&mut self, ty: Type) {
        match self.indices.iter().find(|&&(of, _)| of == ty).filter(|_| self.rng.bool()) {
            Some(&(_, local)) => self.emit([Instr::Lod(ty, local)]),
            None => {
                self.expression(ty, 1);
                self.emit([number(ty, 7), Instr::Binary(BinaryOp::And, ty)]);
            }
        }
    }

    pub(super) fn width(&mut self, ty: Type, is_load: bool) -> Width {
        use Width::*;
        let widths = [Full, Full, Full, U8, U16, U32, S8, S16, S32];
        let exists = |&width: &Width| {
            if is_load { Instr::Ldi(ty, width, 0) } else { Instr::Sti(ty, width, 0) }
                .opcode()
                .is_some()
        };
        self.pick(&widths.into_iter().filter(exists).collect::<Vec<_>>())
    }

    /// Pushes an address, and gives the offset to go with it.
    pub(super) fn address(&mut self, size: usize, writes: bool) -> i32 {
        if self.dares() {
            let edge = self.pick(&[
                0,
                READ_ONLY,
                WRITABLE,
                MEMORY_END,
                1 << 32,
                i64::MIN,
                i32::MAX.into(),
            ]);
            let near = self.rng.i64(-9..9);
            let offset = self.pick(&[0, 1, -1, -70_000, i32::MIN, i32::MAX]);
            self.emit([Instr::LdcI64(edge.wrapping_add(near).wrapping_sub(offset.into()))]);
            if self.rng.bool() {
                self.emit([Instr::Dup]);
                self.assign(I64);
                self.emit([Instr::Pop, Instr::Lod(I64, self.latest.unwrap().1)]);
            }
            return offset;
        }
        let base = match self.rng.u8(..6) {
            0 if self.frame_size > 0 => Instr::Lda(self.rng.u32(..self.frame_size)),
            1 => Instr::LdcI64(
                self.rng.i64(if writes { WRITABLE + 16 } else { WRITABLE - 240 }..WRITABLE + 512),
            ),
            _ => Instr::Lod(I64, self.pick(&self.pointers.clone())),
        };
        self.emit([base]);
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 2]) {
            let index = self.pick(&[Index::S32, Index::U32, Index::I64]);
            let scale = self.pick(&[size as u32, size as u32, 1, 8, 12]);
            let ty = if index == Index::I64 { I64 } else { I32 };
            if self.dares() {
                self.expression(ty, 0);
            } else {
                self.small(ty);
            }
            match self.rng.u8(..6) {
                0 if ty == I64 => self.emit([Instr::Binary(BinaryOp::Add, I64)]),
                0 => self.emit([
                    Instr::Convert(Conversion::Signed, I32, I64),
                    Instr::Ixa(Index::I64, scale),
                ]),
                _ => self.emit([Instr::Ixa(index, scale)]),
            }
        }
        self.rng.i32(-8..24)
    }

    pub(super) fn address_alone(&mut self, writes: bool) {
        let offset = self.address(1, writes);
        self.emit([Instr::LdcI64(offset.into()), Instr::Binary(BinaryOp::Add, I64)]);
    }

    pub(super) fn constant(&mut self, ty: Type) {
        let edges = [
            0,
            1,
            -1,
            2,
            31,
            32,
            63,
            64,
            255,
            i32::MIN.into(),
            i32::MAX.into(),
            u32::MAX.into(),
            i64::MIN,
            i64::MAX,
        ];
        let value =
            [self.pick(&edges), self.rng.i64(-20..20), self.rng.i64(..) >> self.rng.u8(..64)]
                [self.rng.usize(..3)];
        let special = self.pick(&[f64::NAN, f64::INFINITY, -0.0, 0.5, -0.9, 1e30, 1.8e19, 1e-310]);
        let constant = match ty {
            F32 if self.rng.u8(..4) == 0 => Instr::LdcF32((special as f32).to_bits()),
            F64 if self.rng.u8(..4) == 0 => Instr::LdcF64(special.to_bits()),
            _ => number(ty, value),
        };
        self.emit([constant]);
    }

    pub(super) fn operator(&mut self, wanted: impl Fn(&Instr) -> bool) -> Instr {
        self.pick(&arithmetic().iter().filter(|instr| wanted(instr)).collect::<Vec<_>>()).clone()
    }

    /// An expression whose bits may be looked at.
    pub(super) fn observable(&mut self, ty: Type, depth: u32) {
        self.expression(ty, depth);
        if ty.is_float()
            && !matches!(
                self.code.last(),
                Some(Instr::Ldi(..) | Instr::LdcF32(_) | Instr::LdcF64(_))
            )
        {
            self.emit([Instr::Dup]);
            self.assign(ty);
            let again = Instr::Lod(ty, self.latest.unwrap().1);
            self.emit([
                number(ty, 3),
                again,
                Instr::Dup,
                Instr::Compare(Condition::Eq, ty),
                Instr::Sel(ty),
            ]);
        }
    }

    pub(super) fn expression(&mut self, ty: Type, depth: u32) {
        use BinaryOp::*;
        match self.rng.u8(..if depth == 0 { 4 } else { 16 }) {
            0 => self.constant(ty),
            1..4 => {
                let read_as = if ty == I32 && self.rng.u8(..8) == 0 { I64 } else { ty };
                let latest = self.latest.filter(|&(of, _)| of == read_as && self.rng.bool());
                let (_, local) = latest.unwrap_or_else(|| self.local(read_as));
                self.emit([Instr::Lod(ty, local)]);
            }
            4..7 => {
                let width = self.width(ty, true);
                let offset = self.address(width.bytes(ty), false);
                self.emit([Instr::Ldi(ty, width, offset)]);
            }
            7 => {
                self.expression(ty, depth - 1);
                if self.rng.bool() {
                    self.emit([Instr::Dup]);
                } else {
                    self.expression(ty, 0);
                }
                if self.rng.u8(..4) == 0 {
                    self.emit([Instr::Binary(Mult, ty)]);
                } else {
                    self.assign(ty);
                }
            }
            choice => {
                let is_common = |instr: &Instr| {
                    matches!(
                        instr,
                        Instr::Binary(Add | Sub | Mult | And | Or | Xor | Shl | ShrU, _)
                    )
                };
                let operator = self.operator(|instr| {
                    instr.opcode().unwrap().pushes == Some(ty) && (choice > 10 || is_common(instr))
                });
                for &operand in operator.opcode().unwrap().pops {
                    let depth = self.rng.u32(..depth);
                    match operator {
                        Instr::Convert(Conversion::Bits, ..) => self.observable(operand, depth),
                        _ => self.expression(operand, depth),
                    }
                }
                if matches!(operator, Instr::Binary(Div | DivU | Mod | ModU, I32 | I64))
                    && !self.dares()
                {
                    self.emit([number(ty, 2), Instr::Binary(Or, ty)]);
                }
                self.emit([operator]);
            }
        }
    }
}
