//! Makes new quads, for a pass or a target that rewrites some.

use crate::{BinOp, Block, Func, Loc, Op, Operand, Quad, Table, Temp, Ty, UnOp, Width};

/// Collects new quads, which all get one source position.
pub struct Builder<'a> {
    pub temps: &'a mut Table<Temp, Ty>,
    pub quads: &'a mut Vec<Quad>,
    pub loc: Loc,
}

impl<'a> Builder<'a> {
    /// Adds quads just before a block's exit.
    pub fn at_end(func: &'a mut Func, block: Block) -> Builder<'a> {
        let data = &mut func.blocks[block];
        Builder { temps: &mut func.temps, quads: &mut data.quads, loc: data.exit_loc }
    }

    pub fn ty(&self, operand: Operand) -> Ty {
        operand.ty(self.temps)
    }

    pub fn push(&mut self, dest: Option<Temp>, op: Op) {
        self.quads.push(Quad { dest, op, loc: self.loc });
    }

    pub fn value(&mut self, ty: Ty, op: Op) -> Operand {
        let dest = self.temps.push(ty);
        self.push(Some(dest), op);
        dest.into()
    }

    pub fn unary(&mut self, op: UnOp, value: Operand, ty: Ty) -> Operand {
        self.value(ty, Op::Unary(op, value))
    }

    pub fn binary(&mut self, left: Operand, op: BinOp, right: Operand) -> Operand {
        self.value(self.ty(left), Op::binary(left, op, right))
    }

    /// `left op constant`, with the constant in the type that `op` wants.
    pub fn with_constant(&mut self, left: Operand, op: BinOp, constant: i64) -> Operand {
        let ty = if op.is_shift() { Ty::I32 } else { self.ty(left) };
        self.binary(left, op, Operand::from_bits(ty, constant))
    }

    /// Gives `value` the type `ty`, keeping its low bits and filling with zeros.
    pub fn reinterpret(&mut self, value: Operand, ty: Ty) -> Operand {
        let integer_like = |ty: Ty| if ty.bytes() == 4 { Ty::I32 } else { Ty::I64 };
        match (self.ty(value), ty) {
            (from, to) if from == to => value,
            (from, to) if from.bytes() == to.bytes() => self.unary(UnOp::Bitcast, value, to),
            (Ty::I64, Ty::I32) => self.unary(UnOp::Trunc, value, ty),
            (Ty::I32, Ty::I64) => self.unary(UnOp::Zext, value, ty),
            (from, to) => {
                let halfway =
                    self.reinterpret(value, integer_like(if from.is_float() { from } else { to }));
                self.reinterpret(halfway, to)
            }
        }
    }

    /// What a load of `width` into a `ty` gives, if the low bytes of `value` are in memory.
    pub fn as_loaded(&mut self, value: Operand, width: Width, ty: Ty) -> Operand {
        let narrow = self.reinterpret(value, width.ty());
        let extended = match width {
            Width::I8 => self.unary(UnOp::Sext8, narrow, Ty::I32),
            Width::I16 => self.unary(UnOp::Sext16, narrow, Ty::I32),
            Width::U8 => self.with_constant(narrow, BinOp::And, 0xff),
            Width::U16 => self.with_constant(narrow, BinOp::And, 0xffff),
            _ => narrow,
        };
        let extension = if width.is_signed() { UnOp::Sext } else { UnOp::Zext };
        if ty == width.ty() { extended } else { self.unary(extension, extended, ty) }
    }
}
