//! `asm` statements, and the global register variables that they serve to reach.

use svc_ir::{Op, Operand, Width};

use super::place::Place;
use super::{Class, Lowerer};
use crate::hir::{Asm, ExprKind};
use crate::names::Symbol;
use crate::types::{Integer, Type};

impl<'a> Lowerer<'a, '_> {
    pub(super) fn read_register(&mut self, name: Symbol, ty: Type) -> Operand {
        let (name, copy) = (self.cx.text(name), self.scratch(Type::LONG));
        let template = self.types.arch.description().assembly.read_register.replace('?', &name);
        self.move_by_asm(template, "=r", copy);
        self.load(Place::Memory(copy.into()), ty.unqualified())
    }

    pub(super) fn write_register(&mut self, name: Symbol, ty: Type, mut value: Operand) {
        if let Class::Int(from) = self.class(ty) {
            value = self.convert_integer(value, from, Integer::of_width(64, from.is_signed));
        }
        let name = self.cx.text(name);
        let template = self.types.arch.description().assembly.write_register.replace('?', &name);
        self.move_by_asm(template, "r", value);
    }

    fn move_by_asm(&mut self, template: String, constraint: &str, value: Operand) {
        let (indirect, constraint) = (constraint.starts_with('='), constraint.to_owned());
        let operands = vec![svc_ir::AsmOperand {
            constraint,
            value,
            indirect,
            width: Width::I64,
            is_wide: false,
        }];
        self.push(
            None,
            Op::Asm(Box::new(svc_ir::Asm { template, operands, clobbers: Vec::new() })),
        );
    }

    /// An output that lives in a temporary goes through a slot.
    pub(super) fn asm(&mut self, asm: &Asm<'a>) {
        let (mut operands, mut outputs) = (Vec::new(), Vec::new());
        for operand in asm.operands {
            let (expr, ty) = (&operand.value, operand.value.ty.unqualified());
            let place = if operand.is_indirect { Some(self.place(expr)) } else { None };
            let value = match place {
                None => self.value(expr),
                Some(Place::Memory(address) | Place::BitField(address, _)) => {
                    self.operand_of(address)
                }
                Some(place @ (Place::Temp(_) | Place::Register(_))) => {
                    let old = self.load(place, ty);
                    let slot = self.snapshot(old, ty);
                    outputs.push((place, slot, ty));
                    slot
                }
            };
            if operand.is_indirect
                && let ExprKind::Local(local) = expr.kind
            {
                self.note_write(local);
            }
            // An aggregate travels in a register as the integer of its size.
            let size = self.types.size(ty).filter(|size| matches!(size, 1 | 2 | 4)).unwrap_or(8);
            let width = self.width_of(ty).filter(|width| !width.ty().is_vector());
            let indirect = operand.is_indirect || width.is_none();
            let value =
                if indirect && !operand.is_indirect { self.in_memory(value, ty) } else { value };
            let width = width.unwrap_or(Width::int(size as u32, false));
            let constraint = operand.constraint.to_owned();
            let is_wide = self.types.size(ty) == Some(16);
            operands.push(svc_ir::AsmOperand { constraint, value, indirect, width, is_wide });
        }
        let clobbers = asm.clobbers.iter().map(|&clobber| clobber.to_owned()).collect();
        self.push(
            None,
            Op::Asm(Box::new(svc_ir::Asm {
                template: asm.template.to_owned(),
                operands,
                clobbers,
            })),
        );
        for (place, slot, ty) in outputs {
            let value = self.load(Place::Memory(slot.into()), ty);
            self.store(place, ty, value);
        }
    }
}
