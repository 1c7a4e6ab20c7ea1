//! Variadic calls. The cells of the further arguments are an object like any other, which also knows
//! the class of each. So to take too many, an unset one or one of another type is a fault.

use svc_check::Kind;
use svc_check::protocol::Class;
use svc_ir::{Access, BinOp, Call, Operand, Passed, Temp, Ty, UnOp, VaArg, Width};

use super::calls::Views;
use super::emit::{Address, int, long};
use super::pointers::Request;
use super::{Facts, Rewriter};

const CELL: u64 = 8;

/// All that quadruples say of a class. A pointer passes for a `long`.
fn class_of(passed: &Passed) -> Class {
    match passed {
        Passed::Scalar(Ty::I32) => Class::Int,
        Passed::Scalar(Ty::I64) => Class::Long,
        Passed::Scalar(_) => Class::Double,
        Passed::Aggregate(_) => Class::Struct,
    }
}

impl Rewriter<'_> {
    /// Replaces the arguments after the `named` ones by a pointer to their cells.
    pub(super) fn gather_arguments(&mut self, call: &mut Call, named: u32, views: &mut Views) {
        let named = call.args.len().min(named as usize);
        let (args, params) = (call.args.split_off(named), call.signature.params.split_off(named));
        if self.classes.len() != args.len() {
            self.classes = params.iter().map(|passed| class_of(passed) as u8).collect();
        }
        let classes = Operand::Sym(self.program.classes, self.program.class_bytes.len() as i32);
        self.program.class_bytes.append(&mut self.classes);
        let slot = self.new_object(CELL * args.len() as u64, CELL as u32);
        let cells = self.frame.objects[slot];
        for ((&arg, passed), offset) in
            args.iter().zip(&params).zip((0i64..).step_by(CELL as usize))
        {
            let (value, shadow) = match passed.layout() {
                Some(layout) => (self.copy_for_cell(arg, layout.size, layout.align), long(0)),
                None => (self.argument(arg, views), self.shadow(arg)),
            };
            let [value, shadow] = [value, shadow].map(|it| self.widened(it, UnOp::Sext));
            self.store(cells.address.plus(offset), self.func.ty(value).width(), value);
            self.store(cells.shadow().plus(offset), Width::I64, shadow);
        }
        let handle = self.frame.arguments.unwrap_or_else(|| self.frame.new_handle());
        self.frame.arguments = Some(handle);
        // A `longjmp` back to this frame may have left the previous call's behind.
        if self.frame.calls_setjmp {
            self.release(handle);
        }
        let pointer =
            self.ask_checker("arguments", &[cells.address.base, int(cells.size as u32), classes]);
        self.store(handle, Width::I64, pointer);
        call.args.push(pointer);
        call.signature.params.push(Passed::Scalar(Ty::I64));
        call.signature.named = None;
    }

    /// The plain address of a copy of a struct, which has its shadow behind it.
    fn copy_for_cell(&mut self, address: Operand, size: u64, align: u32) -> Operand {
        let copy = self.new_object(size, align).into();
        self.rewrite_copy(copy, address, size);
        copy
    }

    /// Makes the pointer to the cells a plain parameter.
    pub(super) fn receive_cells(&mut self) {
        if self.func.signature.named.take().is_some() {
            let cells = self.add_parameter(Ty::I64);
            self.frame.cells = Some(cells);
        }
    }

    pub(super) fn start_arguments(&mut self, list: Operand) {
        self.rewrite_store(
            Access::plain(list, 0, Width::I64),
            self.frame.cells.map_or(long(0), Operand::from),
        );
    }

    /// Loads into a new temporary, as the program itself would.
    fn checked_load(&mut self, access: Access) -> Operand {
        let temp = self.func.temps.push(access.width.ty());
        self.facts.resize(self.func.temps.len(), Facts::default());
        self.rewrite_load(Some(temp), access);
        temp.into()
    }

    pub(super) fn rewrite_va_arg(&mut self, dest: Option<Temp>, VaArg { list, ty, into }: VaArg) {
        let list = Access::plain(list, 0, Width::I64);
        let cell = self.checked_load(list);
        let value = self.checked_load(Access::plain(cell, 0, ty.ty().width()));
        if self.checks(Kind::BadCall) {
            self.stand_here(false);
            self.tell_checker("argument", &[cell, int(class_of(&ty) as u32)]);
        }
        let next = self.binary(cell, BinOp::Add, long(CELL));
        self.rewrite_store(list, next);
        if let (Some(layout), Some(into)) = (ty.layout(), into) {
            let to = self.reach(Request::write(into, layout.size));
            let from = Address::new(value, 0);
            self.copy(to.data, from, layout.size);
            self.copy_shadow(to.shadow, from.plus(layout.size as i64), layout.size);
        } else if let Some(dest) = dest {
            self.facts[dest].alias = Some(value);
        }
    }
}
