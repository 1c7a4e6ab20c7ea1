//! The expressions of `#if` and `#elif`, which are computed in 64 bits (C17 6.10.1).

use super::Preprocessor;
use crate::ast::BinaryOp;
use crate::diagnostics::Warning;
use crate::limits;
use crate::literal::{self, Encoding, Number};
use crate::names::Symbol;
use crate::options::Standard;
use crate::token::{Kind, Token};

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    is_unsigned: bool,
}

impl Value {
    fn signed(bits: impl Into<i64>) -> Self {
        Self { bits: bits.into(), is_unsigned: false }
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }
}

struct Evaluator<'p, 'a> {
    pp: &'p mut Preprocessor<'a>,
    next: Token,
    depth: u32,
    /// Cleared in an operand that is not evaluated, where dividing by zero is no error.
    is_live: bool,
}

impl Preprocessor<'_> {
    /// Evaluates the rest of the line. An expression with an error is false.
    pub(super) fn condition(&mut self) -> bool {
        self.constant_until(Kind::End, "an operator").is_some_and(|value| value != 0)
    }

    /// Evaluates an expression, and reads the token that must end it.
    pub(super) fn constant_until(&mut self, end: Kind, wanted: &str) -> Option<i64> {
        let next = self.next_expanded();
        let mut evaluator = Evaluator { pp: self, next, depth: 0, is_live: true };
        let value = evaluator.comma()?;
        let last = evaluator.next;
        self.require(last, end, wanted).map(|_| value.bits)
    }
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        let next = self.pp.next_expanded();
        std::mem::replace(&mut self.next, next)
    }

    fn expect(&mut self, kind: Kind, wanted: &str) -> Option<()> {
        self.pp.require(self.next, kind, wanted)?;
        self.advance();
        Some(())
    }

    /// Reads an operand one level deeper, which is evaluated only if `is_live`.
    fn nested(
        &mut self,
        is_live: bool,
        read: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        if self.depth == limits::NESTING {
            self.pp.stop(
                self.next.pos,
                format!("this expression is nested more than {} deep", limits::NESTING),
            );
            return None;
        }
        let was_live = self.is_live;
        self.is_live &= is_live;
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        self.is_live = was_live;
        value
    }

    fn comma(&mut self) -> Option<Value> {
        let mut value = self.conditional()?;
        while self.next.kind == Kind::Comma {
            self.advance();
            value = self.conditional()?;
        }
        Some(value)
    }

    fn conditional(&mut self) -> Option<Value> {
        let condition = self.binary(BinaryOp::LogicalOr.precedence())?;
        if self.next.kind != Kind::Question {
            return Some(condition);
        }
        self.advance();
        let yes = self.nested(condition.is_true(), Self::comma)?;
        self.expect(Kind::Colon, "':'")?;
        let no = self.nested(!condition.is_true(), Self::conditional)?;
        let bits = if condition.is_true() { yes.bits } else { no.bits };
        Some(Value { bits, is_unsigned: yes.is_unsigned || no.is_unsigned })
    }

    fn binary(&mut self, lowest: u8) -> Option<Value> {
        let mut left = self.unary()?;
        while let Some(op) = BinaryOp::of(self.next.kind).filter(|op| op.precedence() >= lowest) {
            let operator = self.advance();
            let was_live = self.is_live;
            self.is_live &= !matches!(
                (op, left.is_true()),
                (BinaryOp::LogicalAnd, false) | (BinaryOp::LogicalOr, true)
            );
            let right = self.binary(op.precedence() + 1)?;
            self.is_live = was_live;
            if matches!(op, BinaryOp::Div | BinaryOp::Rem) && self.is_live {
                self.check_division(left, right, operator)?;
            }
            left = apply(op, left, right);
        }
        Some(left)
    }

    fn check_division(&mut self, left: Value, right: Value, operator: Token) -> Option<()> {
        if right.bits == 0 {
            self.pp.cx.error(operator.pos, "division by zero in #if");
            return None;
        }
        if left.bits.checked_div(right.bits).is_none() && !left.is_unsigned && !right.is_unsigned {
            self.pp.cx.error(operator.pos, "integer overflow in #if");
            return None;
        }
        Some(())
    }

    fn unary(&mut self) -> Option<Value> {
        let token = self.next;
        let value = match token.kind {
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Bang => {
                self.advance();
                let operand = self.nested(true, Self::unary)?;
                return Some(match token.kind {
                    Kind::Minus => Value { bits: operand.bits.wrapping_neg(), ..operand },
                    Kind::Tilde => Value { bits: !operand.bits, ..operand },
                    Kind::Bang => Value::signed(!operand.is_true()),
                    _ => operand,
                });
            }
            Kind::OpenParen => {
                self.advance();
                let value = self.nested(true, Self::comma)?;
                return self.expect(Kind::CloseParen, "')'").map(|()| value);
            }
            Kind::Number => self.number(token)?,
            Kind::Character => {
                let (encoding, bits) = literal::character(token, self.pp.cx);
                let wchar_is_signed = self.pp.cx.options.arch.description().wchar_is_signed;
                let is_signed =
                    encoding == Encoding::Plain || (encoding == Encoding::Wide && wchar_is_signed);
                Value { bits, is_unsigned: !is_signed }
            }
            Kind::Identifier if token.text == Symbol::DEFINED => self.defined()?,
            Kind::Identifier => self.leftover_name(token),
            _ => {
                self.pp.unexpected(token, "a value");
                return None;
            }
        };
        self.advance();
        Some(value)
    }

    fn number(&mut self, token: Token) -> Option<Value> {
        match literal::number(token, self.pp.cx)? {
            Number::Integer(integer) if !integer.is_imaginary => {
                let bits = integer.value as i64;
                Some(Value { bits, is_unsigned: integer.is_unsigned || bits < 0 })
            }
            _ => {
                self.pp.cx.error(token.pos, "only integer constants are allowed in #if");
                None
            }
        }
    }

    fn defined(&mut self) -> Option<Value> {
        let first = self.pp.next_raw();
        let is_parenthesized = first.kind == Kind::OpenParen;
        let name = if is_parenthesized { self.pp.next_raw() } else { first };
        self.pp.require(name, Kind::Identifier, "a macro name")?;
        self.pp.refuse_if_poisoned(name);
        if is_parenthesized {
            self.pp.expect_raw(Kind::CloseParen, "')'")?;
        }
        Some(Value::signed(self.pp.env.macros.get(name.text).is_some()))
    }

    fn leftover_name(&mut self, name: Token) -> Value {
        let cx = &mut *self.pp.cx;
        if name.text == Symbol::TRUE && (!cx.options.strict || cx.options.standard >= Standard::C23)
        {
            return Value::signed(1);
        }
        if self.is_live && cx.warns(Warning::Undef, name.pos) {
            cx.warn(
                Warning::Undef,
                name.pos,
                format!("'{}' is not defined, and counts as 0", cx.text(name.text)),
            );
        }
        Value::signed(0)
    }
}

fn apply(op: BinaryOp, left: Value, right: Value) -> Value {
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let widen = |value: Value, as_unsigned| {
        if as_unsigned { i128::from(value.bits as u64) } else { i128::from(value.bits) }
    };
    let (a, b) = (widen(left, is_unsigned), widen(right, is_unsigned));
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b).unwrap_or(0),
        BinaryOp::Rem => a.checked_rem(b).unwrap_or(0),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl | BinaryOp::Shr => {
            // As in gcc, a negative count shifts the other way.
            let (value, count) =
                (widen(left, left.is_unsigned), widen(right, right.is_unsigned).clamp(-64, 64));
            let shifted = if (op == BinaryOp::Shl) == (count >= 0) {
                value << count.abs()
            } else {
                value >> count.abs()
            };
            return Value { bits: shifted as i64, ..left };
        }
        BinaryOp::Less => return Value::signed(a < b),
        BinaryOp::Greater => return Value::signed(a > b),
        BinaryOp::LessEq => return Value::signed(a <= b),
        BinaryOp::GreaterEq => return Value::signed(a >= b),
        BinaryOp::Eq => return Value::signed(a == b),
        BinaryOp::NotEq => return Value::signed(a != b),
        BinaryOp::LogicalAnd => return Value::signed(a != 0 && b != 0),
        BinaryOp::LogicalOr => return Value::signed(a != 0 || b != 0),
        BinaryOp::Comma => return right,
    };
    Value { bits: result as i64, is_unsigned }
}
