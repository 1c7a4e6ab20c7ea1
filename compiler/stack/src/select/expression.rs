//! The stack code of one expression tree.

use svc_bytecode::{
    self as bytecode, BinaryOp, Condition, Conversion, Index, Instr, Type, UnaryOp,
};
use svc_ir::{Access, BinOp, Call, Cond, Intrinsic, Loc, Op, Operand, Quad, Test, Ty, UnOp, Width};

use super::trees::scaling;
use super::{Piece, Selector};
use crate::builtin::Builtin;
use crate::legalize::{scalar_signature, vm_type};
use crate::symbols::Place;

impl<'a> Selector<'a> {
    pub(super) fn push(&mut self, operand: Operand) {
        if let Some(quad) = self.trees.folded(operand) {
            self.compute(quad);
        } else if let Operand::Temp(temp) = operand {
            self.reads.push(temp);
            self.out.pieces.push(Piece::Read(self.type_of(operand)));
        } else {
            self.frame.push_constant(operand, self.symbols, |instr| {
                self.out.pieces.push(Piece::Instr(instr));
            });
        }
    }

    /// Carries out a legal quad, and says whether that leaves a value on the stack.
    pub(super) fn compute(&mut self, quad: &'a Quad) -> bool {
        let result = quad.dest.map(|dest| self.func.temps[dest]);
        match quad.op {
            Op::Copy(value) => self.push(value),
            Op::Unary(op, value) => self.unary(op, value, vm_type(result.unwrap_or(Ty::I64))),
            Op::Binary { op, left, right, .. } => self.binary(left, op, right, quad.loc),
            Op::Compare(test) => self.compare(test),
            Op::Select(ref select) => {
                let (then, otherwise) = (select.then, select.otherwise);
                let arms = if zero_test(select.test) == Some(false) {
                    [otherwise, then]
                } else {
                    [then, otherwise]
                };
                for arm in arms {
                    self.push(arm);
                }
                self.condition(select.test);
                self.instr(Instr::Sel(self.type_of(then)));
            }
            Op::Load(access) => {
                let (offset, ty) = (self.address(access), result.unwrap_or(access.width.ty()));
                self.at(
                    quad.loc,
                    Instr::Ldi(vm_type(ty), access_width(access.width, ty, true), offset),
                );
            }
            Op::Store(access, value) => {
                let (offset, ty) = (self.address(access), self.func.ty(value));
                self.push(value);
                self.at(
                    quad.loc,
                    Instr::Sti(vm_type(ty), access_width(access.width, ty, false), offset),
                );
                return false;
            }
            Op::CopyMemory { to, from, size } => {
                return self.apply(&[to, from, Operand::I64(size as i64)], Instr::Mov, quad.loc);
            }
            Op::FillMemory { to, byte, size } => {
                return self.apply(
                    &[to, Operand::I32(byte.into()), Operand::I64(size as i64)],
                    Instr::Fill,
                    quad.loc,
                );
            }
            Op::Call(ref call) => return self.call(call, quad.loc),
            Op::Intrinsic(intrinsic, _, ref args) => {
                let (args, instr) = match intrinsic {
                    Intrinsic::Alloca => (&args[..1], Instr::Alloca),
                    Intrinsic::StackSave => (&args[..], Instr::Getsp),
                    Intrinsic::StackRestore => (&args[..], Instr::Setsp),
                    _ => (&args[..], Instr::Trap),
                };
                return self.apply(args, instr, quad.loc);
            }
            Op::VaArg(_) | Op::Asm(_) | Op::Vector(_) | Op::Machine(_) => {
                unreachable!("legalization expands these")
            }
        }
        true
    }

    fn type_of(&self, operand: Operand) -> Type {
        vm_type(self.func.ty(operand))
    }

    /// Adds an instruction that may trap, and so needs its own line in a backtrace.
    fn at(&mut self, loc: Loc, instr: Instr) {
        self.out.pieces.extend([Piece::Line(loc), Piece::Instr(instr)]);
    }

    fn apply(&mut self, operands: &[Operand], instr: Instr, loc: Loc) -> bool {
        for &operand in operands {
            self.push(operand);
        }
        let leaves_value = instr.opcode().is_some_and(|opcode| opcode.pushes.is_some());
        self.at(loc, instr);
        leaves_value
    }

    pub(super) fn builtin(&self, call: &Call) -> Option<Builtin> {
        self.symbols.callee(call.callee)?.1.as_builtin()
    }

    fn call(&mut self, call: &Call, loc: Loc) -> bool {
        for &arg in &call.args {
            self.push(arg);
        }
        let instr = match self.symbols.callee(call.callee) {
            Some((number, callee)) => {
                callee.as_builtin().map_or(Instr::Call(number), Builtin::instr)
            }
            None => {
                self.push(call.callee);
                self.out.signatures.push(scalar_signature(&call.signature));
                Instr::Calli(self.out.signatures.len() as u32 - 1)
            }
        };
        self.at(loc, instr);
        call.signature.result.is_some()
    }

    fn unary(&mut self, op: UnOp, value: Operand, to: Type) {
        let from = self.type_of(value);
        self.push(value);
        let unary = |op| Instr::Unary(op, from);
        let convert = |conversion| Instr::Convert(conversion, from, to);
        let instr = match op {
            UnOp::Trunc if let Some(Piece::Read(ty)) = self.out.pieces.last_mut() => {
                // A local that holds an `i64` can be read as an `i32`.
                *ty = Type::I32;
                return;
            }
            UnOp::Neg => unary(UnaryOp::Neg),
            UnOp::Not => unary(UnaryOp::Not),
            UnOp::Abs => unary(UnaryOp::Abs),
            UnOp::Sqrt => unary(UnaryOp::Sqrt),
            UnOp::Clz => unary(UnaryOp::Clz),
            UnOp::Ctz => unary(UnaryOp::Ctz),
            UnOp::Popcount => unary(UnaryOp::Popcnt),
            UnOp::ByteSwap => unary(UnaryOp::Bswap),
            UnOp::Sext8 => unary(UnaryOp::Ext8),
            UnOp::Sext16 => unary(UnaryOp::Ext16),
            UnOp::Sext | UnOp::Trunc | UnOp::IntToFloat | UnOp::FloatToInt | UnOp::FloatToFloat => {
                convert(Conversion::Signed)
            }
            UnOp::Zext | UnOp::UintToFloat | UnOp::FloatToUint => convert(Conversion::Unsigned),
            UnOp::Bitcast => convert(Conversion::Bits),
            UnOp::Expose | UnOp::Restrict => unreachable!("the legalizer makes it a copy"),
        };
        self.instr(instr);
    }

    fn binary(&mut self, left: Operand, op: BinOp, right: Operand, loc: Loc) {
        let ty = self.type_of(left);
        if op == BinOp::Add
            && ty == Type::I64
            && [left, right].iter().any(|&operand| self.is_index(operand))
        {
            return self.indexed(left, right);
        }
        let is_swapped = op.is_commutative() && self.is_last_result(right);
        let (first, second) = if is_swapped { (right, left) } else { (left, right) };
        self.push(first);
        self.push(second);
        let instr = Instr::Binary(binary_op(op), ty);
        if op.is_division() { self.at(loc, instr) } else { self.instr(instr) }
    }

    /// Whether an operand could stay on the stack from the call before, if it were pushed first.
    fn is_last_result(&self, operand: Operand) -> bool {
        self.last_call.as_ref().is_some_and(|&(_, result)| operand == result.into())
    }

    /// What an addend is as the index of an `ixa`.
    fn as_index(&self, addend: Operand) -> (Operand, Index, u32) {
        let (index, scale) =
            self.trees.folded(addend).and_then(|quad| scaling(&quad.op)).unwrap_or((addend, 1));
        match self.trees.folded(index).map(|quad| &quad.op) {
            Some(&Op::Unary(UnOp::Sext, narrow)) => (narrow, Index::S32, scale),
            Some(&Op::Unary(UnOp::Zext, narrow)) => (narrow, Index::U32, scale),
            _ => (index, Index::I64, scale),
        }
    }

    fn is_index(&self, addend: Operand) -> bool {
        self.as_index(addend).0 != addend
    }

    fn indexed(&mut self, left: Operand, right: Operand) {
        let is_swapped =
            !self.is_index(right) && (self.is_index(left) || right.as_temp().is_none());
        let (base, addend) = if is_swapped { (right, left) } else { (left, right) };
        let (index, kind, scale) = self.as_index(addend);
        self.push(base);
        self.push(index);
        self.instr(Instr::Ixa(kind, scale));
    }

    /// Pushes the address of an access, but for the offset that it gives.
    fn address(&mut self, Access { base, offset, .. }: Access) -> i32 {
        if let Some(whole) = base.displaced(offset.into()) {
            self.push(whole);
            return 0;
        }
        let Some(&Op::Binary { op: BinOp::Add, left, right, .. }) =
            self.trees.folded(base).map(|quad| &quad.op)
        else {
            self.push(base);
            return offset;
        };
        for (variable, constant) in [(left, right), (right, left)] {
            let sum = self
                .static_value(constant)
                .and_then(|value| i32::try_from(value.checked_add(offset.into())?).ok());
            if let Some(sum) = sum.filter(|_| !self.is_index(variable)) {
                self.push(variable);
                return sum;
            }
        }
        self.indexed(left, right);
        offset
    }

    fn static_value(&self, operand: Operand) -> Option<i64> {
        match operand {
            Operand::Sym(sym, offset) if let Place::Data(address) = *self.symbols.place(sym) => {
                Some(i64::from(address) + i64::from(offset))
            }
            _ => operand.as_int(),
        }
    }

    fn compare(&mut self, test: Test) {
        let test = if self.is_last_result(test.right) { test.swapped() } else { test };
        self.push(test.left);
        self.push(test.right);
        self.instr(Instr::Compare(condition(test.cond), self.type_of(test.left)));
    }

    /// Pushes an `i32`, and says whether the test holds when that is not zero.
    pub(super) fn condition(&mut self, test: Test) -> bool {
        let sense = zero_test(test);
        if sense.is_some() {
            self.push(test.left);
        } else {
            self.compare(test);
        }
        sense.unwrap_or(true)
    }
}

/// For a comparison of an `i32` with zero, which needs no instruction, whether it holds when that
/// is not zero.
fn zero_test(test: Test) -> Option<bool> {
    (test.cond.is_equality() && test.right == Operand::I32(0)).then_some(test.cond == Cond::Ne)
}

fn access_width(width: Width, ty: Ty, is_load: bool) -> bytecode::Width {
    match (width.bytes(), is_load && width.is_signed()) {
        (bytes, _) if bytes == ty.bytes() => bytecode::Width::Full,
        (1, true) => bytecode::Width::S8,
        (1, false) => bytecode::Width::U8,
        (2, true) => bytecode::Width::S16,
        (2, false) => bytecode::Width::U16,
        (_, true) => bytecode::Width::S32,
        (_, false) => bytecode::Width::U32,
    }
}

fn binary_op(op: BinOp) -> BinaryOp {
    match op {
        BinOp::Add => BinaryOp::Add,
        BinOp::Sub => BinaryOp::Sub,
        BinOp::Mul => BinaryOp::Mult,
        BinOp::Div => BinaryOp::Div,
        BinOp::Rem => BinaryOp::Mod,
        BinOp::UDiv => BinaryOp::DivU,
        BinOp::URem => BinaryOp::ModU,
        BinOp::And => BinaryOp::And,
        BinOp::Or => BinaryOp::Or,
        BinOp::Xor => BinaryOp::Xor,
        BinOp::Shl => BinaryOp::Shl,
        BinOp::Shr => BinaryOp::Shr,
        BinOp::UShr => BinaryOp::ShrU,
        BinOp::Rotl => BinaryOp::Rotl,
        BinOp::MulHigh => BinaryOp::MulH,
        BinOp::UMulHigh => BinaryOp::MulHU,
    }
}

fn condition(cond: Cond) -> Condition {
    match cond {
        Cond::Eq => Condition::Eq,
        Cond::Ne => Condition::Ne,
        Cond::Lt => Condition::Lt,
        Cond::Le => Condition::Le,
        Cond::Gt => Condition::Gt,
        Cond::Ge => Condition::Ge,
        Cond::ULt => Condition::LtU,
        Cond::ULe => Condition::LeU,
        Cond::UGt => Condition::GtU,
        Cond::UGe => Condition::GeU,
    }
}
