//! Calls of the C library that count as constants where a constant is needed, as they do in gcc.

use svc_ir::Content;

use crate::check::Checker;
use crate::check::constant::Constant;
use crate::hir::{Expr, ExprKind};
use crate::real::{Format, Real, functions};
use crate::types::Type;

impl<'a> Checker<'a, '_> {
    /// The value of a call of `name` from `<math.h>` or `<complex.h>`.
    pub(super) fn folded_mathematics(
        &self,
        name: &str,
        call: Expr<'a>,
        arguments: &[Expr<'a>],
    ) -> Option<Expr<'a>> {
        let mut numbers = Vec::new();
        for argument in arguments {
            let parts = match argument.kind {
                ExprKind::Compose(parts) => parts,
                _ => std::slice::from_ref(argument),
            };
            for part in parts {
                numbers.push(match self.evaluate(part, true)? {
                    Constant::Real(number) => number,
                    Constant::Int(number) => Real::from_integer(Format::Quad, number, true),
                    Constant::Address(..) => return None,
                });
            }
        }
        if let Some(integer) = self.types.integer(call.ty) {
            let whole = functions::evaluate(name, &numbers, Format::Quad)?.to_integer(128, true);
            return integer.holds(whole).then(|| Expr::int(whole, call.ty, call.pos));
        }
        let result = functions::evaluate(name, &numbers, self.types.float(call.ty)?)?;
        Some(Expr::real(result, call.ty, call.pos))
    }

    /// The value of a call of `name` from `<string.h>`.
    pub(super) fn folded_string_call(
        &self,
        name: &str,
        call: Expr<'a>,
        arguments: &[Expr<'a>],
    ) -> Option<Expr<'a>> {
        let number = |index: usize| self.evaluate_integer(arguments.get(index)?, true);
        let string = |index: usize| self.constant_bytes(arguments.get(index)?, u64::MAX, true);
        let prefix = |index: usize, is_string: bool| {
            self.constant_bytes(arguments.get(index)?, number(2)? as u64, is_string)
        };
        let constant = |value: i128| Some(Expr::int(value, call.ty, call.pos));
        let terminated = |index: usize| Some([string(index)?, vec![0]].concat());
        let position = match name {
            "strlen" => return constant(string(0)?.len() as i128),
            "strcmp" => return constant(string(0)?.cmp(&string(1)?) as i128),
            "strncmp" => return constant(prefix(0, true)?.cmp(&prefix(1, true)?) as i128),
            "memcmp" => return constant(prefix(0, false)?.cmp(&prefix(1, false)?) as i128),
            "strspn" | "strcspn" => {
                let (text, set) = (string(0)?, string(1)?);
                let span = text.iter().take_while(|byte| set.contains(byte) == (name == "strspn"));
                return constant(span.count() as i128);
            }
            "memchr" => memchr::memchr(number(1)? as u8, &prefix(0, false)?),
            "strchr" => memchr::memchr(number(1)? as u8, &terminated(0)?),
            "strrchr" => memchr::memrchr(number(1)? as u8, &terminated(0)?),
            "strstr" => memchr::memmem::find(&string(0)?, &string(1)?),
            "strpbrk" => {
                let (text, set) = (string(0)?, string(1)?);
                text.iter().position(|byte| set.contains(byte))
            }
            _ => return None,
        };
        let Some(position) = position else { return constant(0) };
        let bytes = Expr::int(position as i128, Type::LONG, call.pos);
        Some(self.offset(Expr { ty: call.ty, ..arguments[0] }, bytes))
    }

    /// The first `count` bytes that `pointer` leads to, or those of a string that ends sooner.
    pub(super) fn constant_bytes(
        &self,
        pointer: &Expr<'a>,
        count: u64,
        is_string: bool,
    ) -> Option<Vec<u8>> {
        let first = Expr::new(ExprKind::Deref(self.alloc(*pointer)), Type::UCHAR, pointer.pos);
        let (data, start) = self.known_contents(&first)?;
        let mut bytes = Vec::new();
        for offset in start..start.saturating_add(count) {
            let next = data.pieces.partition_point(|piece| piece.end() <= offset);
            let byte = match data.pieces.get(next).filter(|piece| piece.offset <= offset) {
                _ if offset >= data.size => return None,
                None => 0,
                Some(piece) => match &piece.content {
                    Content::Bytes(bytes) => bytes[(offset - piece.offset) as usize],
                    Content::Address(..) => return None,
                },
            };
            if is_string && byte == 0 {
                break;
            }
            bytes.push(byte);
        }
        Some(bytes)
    }
}
