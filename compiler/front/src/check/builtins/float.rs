//! The builtins that make, classify and compare floating numbers.

use svc_ir::UnOp;

use super::Use;
use crate::ast::BinaryOp::{
    self, Eq, Greater, GreaterEq, Less, LessEq, LogicalAnd, LogicalOr, NotEq,
};
use crate::builtins::float::look_up;
use crate::check::convert::Purpose;
use crate::check::{Checked, Checker};
use crate::hir::{Expr, ExprKind, Primitive};
use crate::real::{Format, Real};
use crate::types::{Field, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn float_builtin(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let (name, ty) = look_up(call.name).expect("the name is of this family");
        let pos = call.pos;
        self.available(ty, pos)?;
        match name {
            "huge_val" | "inf" => {
                let [] = self.exactly(call)?;
                Ok(Expr::real(Real::infinity(self.format_of(ty)), ty, pos))
            }
            "nan" | "nans" => {
                let [text] = self.exactly(call)?;
                let Some(digits) = self.literal_bytes(&text).map(String::from_utf8_lossy) else {
                    return Ok(self.routine_call(
                        &call.name.replace("nans", "nan"),
                        ty,
                        &[text],
                        pos,
                    ));
                };
                let nan = Real::nan(self.format_of(ty), nan_payload(&digits), name == "nans");
                Ok(Expr::real(nan, ty, pos))
            }
            "powi" => {
                let [base, exponent] = self.typed(call, [ty, Type::INT])?;
                let operands = [base, self.convert(exponent, ty)];
                Ok(self.routine_call(&call.name.replace("powi", "pow"), ty, &operands, pos))
            }
            "fpclassify" => {
                let [nan, infinite, normal, subnormal, zero, value] = self.exactly(call)?;
                let mut results = [nan, infinite, normal, subnormal, zero];
                for (index, result) in results.iter_mut().enumerate() {
                    *result = self.convert_for(Purpose::Argument(index), *result, Type::INT)?;
                }
                self.floating(value).map(|value| self.classify(value, results))
            }
            "isgreater" | "isgreaterequal" | "isless" | "islessequal" | "islessgreater"
            | "isunordered" => self.quiet_comparison(call),
            _ => {
                let [value] = self.exactly(call)?;
                let value = if name == call.name {
                    self.floating(value)?
                } else {
                    self.typed(call, [ty])?[0]
                };
                Ok(self.with_shared([value], |this, [value]| this.float_test(name, value)))
            }
        }
    }

    fn format_of(&self, ty: Type) -> Format {
        self.types.float(ty).expect("the type is floating")
    }

    fn floating(&mut self, value: Expr<'a>) -> Checked<Expr<'a>> {
        if self.types.float(value.ty).is_none() {
            return self.fail(
                value.pos,
                format!("this must be a floating number, not {}", self.show(value.ty)),
            );
        }
        Ok(value)
    }

    /// Compares the magnitude of `value` with a constant of its format.
    fn compare_magnitude(
        &mut self,
        op: BinaryOp,
        value: Expr<'a>,
        bound: fn(Format) -> Real,
    ) -> Expr<'a> {
        let magnitude = self.magnitude(value);
        self.compare(
            op,
            magnitude,
            Expr::real(bound(self.format_of(value.ty)), value.ty, value.pos),
        )
    }

    fn float_test(&mut self, name: &str, value: Expr<'a>) -> Expr<'a> {
        let int = |number| Expr::int(number, Type::INT, value.pos);
        match name {
            "isnan" => self.compare(NotEq, value, value),
            "signbit" => self.has_sign(value),
            "isinf" | "isinf_sign" => {
                let is_infinite = self.compare_magnitude(Eq, value, Real::infinity);
                let has_sign = self.has_sign(value);
                self.select(is_infinite, self.select(has_sign, int(-1), int(1)), int(0))
            }
            "isnormal" => self.classify(value, [0, 0, 1, 0, 0].map(int)),
            _ => self.compare_magnitude(Less, value, Real::infinity),
        }
    }

    fn classify(
        &mut self,
        value: Expr<'a>,
        [nan, infinite, normal, subnormal, zero]: [Expr<'a>; 5],
    ) -> Expr<'a> {
        self.with_shared([value], |this, [value]| {
            let tests = [
                (this.compare(NotEq, value, value), nan),
                (this.compare_magnitude(Eq, value, Real::infinity), infinite),
                (this.compare_magnitude(GreaterEq, value, Real::smallest_normal), normal),
                (this.compare(Eq, value, this.zero(value.ty, value.pos)), zero),
            ];
            let mut chosen = subnormal;
            for (test, result) in tests.into_iter().rev() {
                chosen = this.select(test, result, chosen);
            }
            chosen
        })
    }

    fn quiet_comparison(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let [left, right] = self.exactly(call)?;
        let are_real = self.types.is_real(left.ty) && self.types.is_real(right.ty);
        if !are_real || (self.types.is_integer(left.ty) && self.types.is_integer(right.ty)) {
            return self.fail(call.pos, "this builtin compares floating numbers");
        }
        let ty = self.types.common_real(left.ty, right.ty);
        let operands = [self.convert(left, ty), self.convert(right, ty)];
        Ok(self.with_shared(operands, |this, [left, right]| {
            let is_ordered = this.are_ordered(left, right);
            let test = match call.name {
                "isgreater" => this.compare(Greater, left, right),
                "isgreaterequal" => this.compare(GreaterEq, left, right),
                "isless" => this.compare(Less, left, right),
                "islessequal" => this.compare(LessEq, left, right),
                "islessgreater" => this.logical(
                    LogicalOr,
                    this.compare(Less, left, right),
                    this.compare(Greater, left, right),
                ),
                _ => return this.not(is_ordered),
            };
            // Some machines raise an exception when they order a NaN.
            if this.uses_fenv() { this.logical(LogicalAnd, is_ordered, test) } else { test }
        }))
    }

    fn are_ordered(&self, left: Expr<'a>, right: Expr<'a>) -> Expr<'a> {
        self.logical(LogicalAnd, self.compare(Eq, left, left), self.compare(Eq, right, right))
    }

    fn has_sign(&mut self, value: Expr<'a>) -> Expr<'a> {
        let (format, pos) = (self.format_of(value.ty), value.pos);
        let top = match (value.kind, format) {
            (ExprKind::Float(bits), _) => {
                return Expr::int(Real { format, bits }.is_negative().into(), Type::INT, pos);
            }
            (_, Format::Single) => self.reinterpret(value, Type::INT),
            (_, Format::Double) => self.reinterpret(value, Type::LONG),
            _ => {
                self.load(self.part(value, Field::at((format.sign_bit() / 8).into(), Type::SCHAR)))
            }
        };
        self.compare(Less, top, self.zero(top.ty, pos))
    }

    pub(super) fn magnitude(&mut self, value: Expr<'a>) -> Expr<'a> {
        if !value.is_constant()
            && matches!(self.format_of(value.ty), Format::Single | Format::Double)
        {
            return Expr {
                kind: ExprKind::Primitive(Primitive::Unary(UnOp::Abs), self.slice(&[value])),
                ..value
            };
        }
        self.with_shared([value], |this, [value]| {
            let has_sign = this.has_sign(value);
            this.select(has_sign, this.negate(value), value)
        })
    }

    pub(super) fn copy_sign(&mut self, value: Expr<'a>, sign: Expr<'a>) -> Expr<'a> {
        let operands = [self.magnitude(value), self.has_sign(sign)];
        self.with_shared(operands, |this, [magnitude, has_sign]| {
            let has_sign = this.truth(has_sign);
            this.select(has_sign, this.negate(magnitude), magnitude)
        })
    }
}

/// As in gcc, the text is read like an integer constant, and any other text gives no payload.
fn nan_payload(text: &str) -> u128 {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u128::from_str_radix(digits, radix).unwrap_or(0)
}
