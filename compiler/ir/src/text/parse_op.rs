//! Parses the operation of one quad.

use super::cursor::{Cursor, Parsed};
use super::parse_func::FuncParser;
use crate::vector::{ANY, Lane, Lanes, Machine, Vector, VectorOp};
use crate::{
    Access, AccessKind, Asm, AsmOperand, BinOp, Call, Cond, Intrinsic, Mode, Op, Operand, Passed,
    Signature, Test, Ty, UnOp, VaArg, Width,
};

impl FuncParser<'_, '_> {
    /// If the quad assigns a temporary, `assumed` is the result of a call that does not give its
    /// own.
    pub(super) fn op(&mut self, assumed: Option<Ty>) -> Parsed<Op> {
        if let Some(op) = self.cursor.keyword(UnOp::from_name) {
            Ok(Op::Unary(op, self.operand()?))
        } else if let Some(intrinsic) = self.cursor.keyword(Intrinsic::from_name) {
            let width = if intrinsic.is_atomic() { self.width()? } else { Width::I64 };
            Ok(Op::Intrinsic(intrinsic, width, self.list(Self::operand)?))
        } else if let Some(op) =
            self.cursor.keyword(|word| VectorOp::from_name(word.strip_prefix("vector.")?))
        {
            self.vector(op)
        } else if self.cursor.eat("machine") {
            let (mnemonic, args) = (self.cursor.string()?.into(), self.list(Self::operand)?);
            self.cursor.expect("->")?;
            Ok(Op::Machine(Box::new(Machine { mnemonic, args, result: self.cursor.ty()? })))
        } else if self.cursor.eat("call") {
            self.call(assumed)
        } else if self.cursor.eat("copy") {
            let (to, from) = (self.before_comma(Self::operand)?, self.before_comma(Self::operand)?);
            Ok(Op::CopyMemory { to, from, size: self.cursor.integer()? })
        } else if self.cursor.eat("fill") {
            let (to, byte) = (
                self.before_comma(Self::operand)?,
                self.before_comma(|this| this.cursor.integer())?,
            );
            Ok(Op::FillMemory { to, byte, size: self.cursor.integer()? })
        } else if self.cursor.eat("va.arg") {
            let list = self.operand()?;
            self.cursor.expect("->")?;
            Ok(Op::VaArg(Box::new(VaArg {
                list,
                ty: self.cursor.passed()?,
                into: self.result_address()?,
            })))
        } else if self.cursor.eat("asm") {
            self.asm()
        } else if let Some(access) = self.access()? {
            Ok(if self.cursor.eat("=") {
                Op::Store(access, self.operand()?)
            } else {
                Op::Load(access)
            })
        } else if assumed.is_some() {
            self.expression()
        } else {
            self.cursor.expected("a quad")
        }
    }

    fn expression(&mut self) -> Parsed<Op> {
        let left = self.operand()?;
        if let Some(op) = self.cursor.operator(BinOp::from_name) {
            return Ok(Op::Binary {
                op,
                left,
                right: self.operand()?,
                no_wrap: self.cursor.eat("nowrap"),
            });
        }
        let Some(test) = self.rest_of_test(left)? else { return Ok(Op::Copy(left)) };
        if !self.cursor.eat("?") {
            return Ok(Op::Compare(test));
        }
        let then = self.operand()?;
        self.cursor.expect(":")?;
        Ok(Op::select(test, then, self.operand()?))
    }

    pub(super) fn rest_of_test(&mut self, left: Operand) -> Parsed<Option<Test>> {
        let Some(cond) = self.cursor.operator(Cond::from_name) else { return Ok(None) };
        Ok(Some(Test::new(left, cond, self.operand()?)))
    }

    fn access(&mut self) -> Parsed<Option<Access>> {
        let mode = self.cursor.keyword(|word| match word {
            "volatile" => Some(Mode::Volatile),
            "atomic" => Some(Mode::Atomic),
            _ => None,
        });
        if mode.is_none() && !self.cursor.at("[") {
            return Ok(None);
        }
        self.cursor.expect("[")?;
        let base = self.operand()?;
        let mut offset = 0;
        if self.cursor.eat("+") {
            offset += i64::from(self.cursor.integer::<u32>()?);
        } else if self.cursor.eat("-") {
            offset -= i64::from(self.cursor.integer::<u32>()?);
        }
        let offset = i32::try_from(offset)
            .or_else(|_| self.cursor.error("an offset must fit in 32 bits"))?;
        self.cursor.expect("]")?;
        let width = self.width()?;
        let kind = self.cursor.after("as", |cursor| {
            cursor.expect_keyword("a kind, such as int", AccessKind::from_name)
        })?;
        Ok(Some(Access { base, offset, width, mode: mode.unwrap_or(Mode::Plain), kind }))
    }

    fn vector(&mut self, op: VectorOp) -> Parsed<Op> {
        self.cursor.expect(":")?;
        let lanes = self.cursor.expect_keyword("lanes, such as i32x4", Lanes::from_name)?;
        let mut vector = Vector::new(op, lanes, &self.list(Self::operand)?);
        if self.cursor.eat("[") {
            while self.cursor.list_continues(vector.indices.is_empty(), "]")? {
                vector.indices.push(if self.cursor.eat("_") {
                    ANY
                } else {
                    self.cursor.integer()?
                });
            }
        }
        if self.cursor.eat("from") {
            vector.from = self.cursor.expect_keyword("a lane, such as i8", Lane::from_name)?;
        }
        Ok(vector.into())
    }

    fn width(&mut self) -> Parsed<Width> {
        self.cursor.expect(":")?;
        self.cursor.expect_keyword("a width, such as u8 or i32", Width::from_name)
    }

    fn call(&mut self, assumed: Option<Ty>) -> Parsed<Op> {
        let mut call = Call::new(self.operand()?, Signature::default(), Vec::new());
        self.list(|this| {
            if this.cursor.eat("...") {
                call.signature.named = Some(call.args.len() as u32);
                return Ok(());
            }
            call.args.push(this.operand()?);
            // A scalar gets its real type when the whole function has been read.
            call.signature.params.push(if this.cursor.eat(":") {
                this.cursor.passed()?
            } else {
                Passed::Scalar(Ty::I32)
            });
            Ok(())
        })?;
        let written = self.cursor.after("->", Cursor::passed)?;
        call.signature.result = written.or(assumed.map(Passed::Scalar));
        call.into = self.result_address()?;
        call.returns_twice = self.cursor.eat("returns_twice");
        call.no_builtin = self.cursor.eat("no_builtin");
        call.tail = self.cursor.eat("tail");
        Ok(Op::Call(Box::new(call)))
    }

    fn result_address(&mut self) -> Parsed<Option<Operand>> {
        if self.cursor.eat("into") { self.operand().map(Some) } else { Ok(None) }
    }

    fn asm(&mut self) -> Parsed<Op> {
        let template = self.cursor.string()?;
        let operands = self.list(|this| {
            let constraint = this.cursor.string()?;
            let indirect = this.cursor.eat("[");
            let value = this.operand()?;
            if indirect {
                this.cursor.expect("]")?;
            }
            let width = this.width()?;
            let is_wide = indirect && this.cursor.eat("wide");
            Ok(AsmOperand { constraint, value, indirect, width, is_wide })
        })?;
        self.cursor.expect("clobbers")?;
        Ok(Op::Asm(Box::new(Asm {
            template,
            operands,
            clobbers: self.list(|this| this.cursor.string())?,
        })))
    }

    fn before_comma<T>(&mut self, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let item = item(self)?;
        self.cursor.expect(",").map(|()| item)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.cursor.expect("(")?;
        while self.cursor.list_continues(items.is_empty(), ")")? {
            items.push(item(self)?);
        }
        Ok(items)
    }
}
