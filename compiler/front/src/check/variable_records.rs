//! GNU C's structs and unions with members of variable size.
//!
//! Their offsets and size are computed into hidden variables where the type is declared, as the
//! length of a variable array is. Each use is spelled out with pointers, so lowering sees no such
//! value.

use super::{Checked, Checker};
use crate::ast::BinaryOp::{Add, And, Greater};
use crate::hir::{Expr, ExprKind, Local};
use crate::names::Symbol;
use crate::source::Pos;
use crate::types::{Bits, RecordBody, Type, VariableLayout};

impl<'a> Checker<'a, '_> {
    /// Places again the fields of `body` that follow one of variable size.
    pub(super) fn lay_out_at_run_time(
        &mut self,
        body: &mut RecordBody,
        pos: Pos,
    ) -> Checked<VariableLayout> {
        let constant = |value: u64| Expr::int(value.into(), Type::ULONG, pos);
        let mut starts = vec![None; body.fields.len()];
        // The fields so far end at `end`, and then take `bits` more for bit-fields.
        let (mut end, mut bits) = (constant(0), 0u32);
        let mut is_placed = true;
        for (field, start) in body.fields.iter_mut().zip(&mut starts) {
            let width = field.bits.map(|bits| bits.width);
            if !is_placed {
                if width.is_none_or(|width| width == 0) {
                    let align =
                        if width.is_some() { self.types.align(field.ty) } else { field.align };
                    let after_bits = self.arithmetic(Add, end, constant(bits.div_ceil(8).into()));
                    (end, bits) = (self.rounded_up(after_bits, align), 0);
                }
                let local = self.remember(end);
                (*start, end) = (Some(local), self.load(self.local(local, pos)));
                field.offset = (bits / 8).into();
                if let Some(width) = width {
                    let shift = bits % 8;
                    let bytes = (shift + width).div_ceil(8);
                    field.bits =
                        field.bits.map(|old| Bits { shift, bytes, is_packed: false, ..old });
                    bits += width;
                    continue;
                }
            }
            let size = match field.bits {
                Some(bits) => constant((bits.shift + bits.width).div_ceil(8).into()),
                None if self.types.is_complete(field.ty) => self.size_in_bytes(field.ty, pos)?,
                None => constant(0),
            };
            if body.is_union {
                let larger = self.select(self.compare(Greater, size, end), size, end);
                let local = self.remember(larger);
                end = self.load(self.local(local, pos));
            } else {
                let start = if is_placed { constant(field.offset) } else { end };
                end = self.arithmetic(Add, start, size);
                is_placed &= size.is_constant();
            }
        }
        let end = self.arithmetic(Add, end, constant(bits.div_ceil(8).into()));
        let size = self.remember(self.rounded_up(end, body.align));
        Ok(VariableLayout { size, starts })
    }

    fn rounded_up(&self, bytes: Expr<'a>, align: u32) -> Expr<'a> {
        let spare = u64::from(align) - 1;
        let raised = self.arithmetic(Add, bytes, Expr::int(spare.into(), Type::ULONG, bytes.pos));
        self.arithmetic(And, raised, Expr::int((!spare).into(), Type::ULONG, bytes.pos))
    }

    /// A hidden variable that gets `value` when the type is declared.
    fn remember(&mut self, value: Expr<'a>) -> Local {
        let local = self.new_local(None, Type::ULONG, value.pos);
        self.pending_lengths.push(self.store(self.local(local, value.pos), value));
        local
    }

    /// What must be added to the `offset` of the member `name`, which `record` has.
    pub(super) fn variable_offset(&self, mut record: Type, name: Symbol, pos: Pos) -> Expr<'a> {
        let mut offset = Expr::int(0, Type::ULONG, pos);
        while let Some(body) = self.types.record(record)
            && let Some(layout) = &body.variable
        {
            let index = body.by_name[&name].0 as usize;
            if let Some(start) = layout.starts[index] {
                offset = self.arithmetic(Add, offset, self.load(self.local(start, pos)));
            }
            if body.fields[index].name.is_some() {
                break;
            }
            record = body.fields[index].ty;
        }
        offset
    }

    /// `whole`, moved so far that the `offset` of its member `name` is right.
    pub(super) fn moved_for_member(&mut self, whole: Expr<'a>, name: Symbol) -> Expr<'a> {
        let bytes = self.variable_offset(whole.ty, name, whole.pos);
        let bytes = self.convert(bytes, Type::LONG);
        let start = self.address_as(whole, whole.ty);
        Expr { kind: ExprKind::Deref(self.alloc(self.offset(start, bytes))), ..whole }
    }

    pub(super) fn assign_variable_record(
        &mut self,
        target: Expr<'a>,
        value: Expr<'a>,
    ) -> Checked<Expr<'a>> {
        let (ty, pos) = (target.ty.unqualified(), target.pos);
        let arguments =
            [self.address_as(target, ty), self.address_as(value, ty), self.size_in_bytes(ty, pos)?];
        let copy = self.routine_call("memmove", arguments[0].ty, &arguments, pos);
        Ok(self.load(Expr::new(ExprKind::Deref(self.alloc(copy)), ty, pos)))
    }

    /// Refuses a value that would need a hidden copy of variable size. `place` names its use.
    pub(super) fn forbid_variable_record(&mut self, value: &Expr<'a>, place: &str) -> Checked<()> {
        if !self.types.is_variable_record(value.ty) {
            return Ok(());
        }
        let ty = self.show(value.ty);
        self.fail(value.pos, format!("{ty} has a variable size, which is not supported {place}"))
    }
}
