//! The VM's calling convention, which `spec/bytecode.md` defines.
//!
//! A direct call follows its callee's definition, not its own prototype, so that old C keeps
//! working.

use svc_bytecode::{self as bytecode, Type};
use svc_ir::{
    Access, BinOp, Call, Func, Layout, Op, Operand, Passed, Signature, SlotData, Temp, Ty, VaArg,
    Width,
};

use super::Legalizer;
use crate::HostFunction;
use crate::builtin::Builtin;

/// The bytes that each variadic argument takes.
const CELL: i32 = 8;

/// What a call has to know about where it goes.
#[derive(Clone, Debug)]
pub(crate) struct Callee {
    /// With the hidden parameters.
    pub signature: bytecode::Signature,
    pub kind: CalleeKind,
}

#[derive(Clone, Debug)]
pub(crate) enum CalleeKind {
    /// A C function, with the size and alignment of its aggregate result, and the parameters before
    /// its `...`.
    Defined {
        result: Option<(u64, u32)>,
        named: Option<u32>,
    },
    Builtin(Builtin),
}

impl Callee {
    pub fn defined(signature: &Signature) -> Callee {
        let aggregate = signature.result.as_ref().and_then(Passed::layout);
        let named = &signature.params
            [..signature.named.map_or(signature.params.len(), |named| named as usize)];
        let mut params = Vec::with_capacity(named.len() + 2);
        if aggregate.is_some() {
            params.push(Type::I64);
        }
        params.extend(named.iter().map(|param| vm_type(param.ty())));
        if signature.named.is_some() {
            params.push(Type::I64);
        }
        let result = match signature.result {
            Some(Passed::Scalar(ty)) => Some(vm_type(ty)),
            _ => None,
        };
        let kind = CalleeKind::Defined { result: aggregate.map(extent), named: signature.named };
        Callee { signature: bytecode::Signature { params, result }, kind }
    }

    pub fn host(HostFunction { signature, is_variadic }: HostFunction) -> Callee {
        let named = is_variadic.then(|| signature.params.len() as u32 - 1);
        Callee { signature: signature.clone(), kind: CalleeKind::Defined { result: None, named } }
    }

    pub fn builtin(builtin: Builtin) -> Callee {
        Callee { signature: builtin.signature(), kind: CalleeKind::Builtin(builtin) }
    }

    pub fn as_builtin(&self) -> Option<Builtin> {
        if let CalleeKind::Builtin(builtin) = self.kind { Some(builtin) } else { None }
    }
}

fn extent(layout: &Layout) -> (u64, u32) {
    (layout.size, layout.align)
}

pub(crate) fn vm_type(ty: Ty) -> Type {
    match ty {
        Ty::I32 => Type::I32,
        Ty::I64 => Type::I64,
        Ty::F32 => Type::F32,
        Ty::F64 => Type::F64,
        Ty::V128 | Ty::V256 | Ty::V512 => unreachable!("vectors have been split"),
    }
}

fn ir_type(ty: Type) -> Ty {
    match ty {
        Type::I32 => Ty::I32,
        Type::I64 => Ty::I64,
        Type::F32 => Ty::F32,
        Type::F64 => Ty::F64,
    }
}

/// The signature that a function or call has on the VM.
pub(crate) fn scalar_signature(signature: &Signature) -> bytecode::Signature {
    Callee::defined(signature).signature
}

fn ir_signature(signature: &bytecode::Signature) -> Signature {
    let scalar = |&ty: &Type| Passed::Scalar(ir_type(ty));
    Signature {
        params: signature.params.iter().map(scalar).collect(),
        result: signature.result.as_ref().map(scalar),
        named: None,
    }
}

impl Legalizer<'_> {
    pub(super) fn add_hidden_params(&mut self) {
        let signature = std::mem::take(&mut self.func.signature);
        if let Some(layout) = signature.result.as_ref().and_then(Passed::layout) {
            let address = self.func.temps.push(Ty::I64);
            self.func.blocks[Func::ENTRY].params.insert(0, address);
            self.result = Some((address, layout.size));
        }
        if signature.named.is_some() {
            let cells = self.func.temps.push(Ty::I64);
            self.func.blocks[Func::ENTRY].params.push(cells);
            self.varargs = Some(cells);
        }
        self.func.signature = ir_signature(&scalar_signature(&signature));
    }

    pub(super) fn prepare_return(&mut self, value: &mut Option<Operand>) {
        if let Some((address, size)) = self.result {
            if let Some(from) = value.take() {
                self.emit(None, Op::CopyMemory { to: address.into(), from, size });
            }
        } else if let Some(result) = &self.func.signature.result {
            value.get_or_insert(Operand::zero(result.ty()));
        }
    }

    pub(super) fn call(&mut self, dest: Option<Temp>, call: Call) {
        let indirect;
        let callee = match self.symbols.callee(call.callee) {
            Some((_, callee)) => callee,
            None => {
                indirect = Callee::defined(&call.signature);
                &indirect
            }
        };
        let args = self.arguments(&call, callee);
        let args = self.adapt(args, &callee.signature.params);
        let destination =
            callee.as_builtin().filter(|builtin| builtin.returns_destination()).map(|_| args[0]);

        let returns_twice = call.returns_twice || callee.as_builtin() == Some(Builtin::Setjmp);
        let lowered =
            Call { returns_twice, ..Call::new(call.callee, ir_signature(&callee.signature), args) };
        let op = Op::Call(Box::new(lowered));
        match (dest, callee.signature.result.map(ir_type)) {
            (Some(dest), Some(ty)) if ty != self.func.temps[dest] => {
                let result = self.compute(ty, op);
                self.give(Some(dest), result);
            }
            (Some(_), None) => {
                self.emit(None, op);
                self.give(dest, destination.unwrap_or(Operand::I32(0)));
            }
            _ => self.emit(dest, op),
        }
    }

    /// The call's scalar arguments, hidden ones included, after filling the memory that they point
    /// to.
    fn arguments(&mut self, call: &Call, callee: &Callee) -> Arguments {
        let own_result = call.signature.result.as_ref().and_then(Passed::layout).map(extent);
        let (result, named) = match callee.kind {
            CalleeKind::Defined { result, named } => (result, named),
            CalleeKind::Builtin(_) => (None, None),
        };
        let mut used = 0;
        let result = match (result, call.into, own_result) {
            (None, ..) => None,
            (Some((needed, _)), Some(into), Some((size, _))) if size >= needed => Some(into),
            (Some(extent), ..) => Some(self.outgoing(&mut used, extent)),
        };
        let mut written = Vec::with_capacity(call.args.len());
        for (&arg, passed) in call.args.iter().zip(&call.signature.params) {
            let Some(layout) = passed.layout() else {
                written.push(arg);
                continue;
            };
            let copy = self.outgoing(&mut used, extent(layout));
            self.emit(None, Op::CopyMemory { to: copy, from: arg, size: layout.size });
            written.push(copy);
        }
        let mut cells = None;
        if let Some(named) = named {
            let variadic = written.split_off(written.len().min(named as usize));
            cells = Some(self.fill_cells(&mut used, &variadic));
        }
        Arguments { result, written, cells }
    }

    /// Stores the variadic arguments of a call, and gives their address.
    fn fill_cells(&mut self, used: &mut u64, variadic: &[Operand]) -> Operand {
        let cells = self.outgoing(used, (variadic.len() as u64 * CELL as u64, CELL as u32));
        for (&arg, offset) in variadic.iter().zip((0..).step_by(CELL as usize)) {
            // A plain 0 often stands for a null pointer, and widening a constant is free.
            let arg = arg.as_int().map_or(arg, Operand::I64);
            let cell = Access::plain(cells, offset, self.func.ty(arg).width());
            self.emit(None, Op::Store(cell, arg));
        }
        cells
    }

    /// Matches arguments to parameters in order within each class, as registers would.
    fn adapt(
        &mut self,
        Arguments { result, written, cells }: Arguments,
        params: &[Type],
    ) -> Vec<Operand> {
        let (floats, ints): (Vec<_>, Vec<_>) =
            written.into_iter().partition(|&arg| self.func.ty(arg).is_float());
        let (mut floats, mut ints) = (floats.into_iter(), result.into_iter().chain(ints));
        let mut args = Vec::with_capacity(params.len());
        for (at, &ty) in params.iter().enumerate() {
            let mut next = if ty.is_float() { floats.next() } else { ints.next() };
            if cells.is_some() && at + 1 == params.len() {
                next = cells;
            }
            args.push(self.coerce(next.unwrap_or(Operand::I32(0)), ir_type(ty)));
        }
        args
    }

    /// Takes memory for the duration of one call, of which `used` bytes are taken already.
    fn outgoing(&mut self, used: &mut u64, (size, align): (u64, u32)) -> Operand {
        let slots = &mut self.func.slots;
        let slot = *self
            .outgoing
            .get_or_insert_with(|| slots.push(SlotData { size: 0, align: 1, name: None }));
        let offset = used.next_multiple_of(align.max(1).into());
        *used = offset + size;
        slots[slot].make_room_for(&SlotData { size: *used, align, name: None });
        // An offset that does not fit makes the frame too large as well.
        Operand::Slot(slot, offset as i32)
    }

    pub(super) fn va_start(&mut self, list: Operand) {
        let cells = self.varargs.map_or(Operand::I64(0), Operand::from);
        self.emit(None, Op::Store(Access::plain(list, 0, Width::I64), cells));
    }

    pub(super) fn va_arg(&mut self, dest: Option<Temp>, VaArg { list, ty, into }: VaArg) {
        let list = Access::plain(list, 0, Width::I64);
        let cell = self.compute(Ty::I64, Op::Load(list));
        let value = self.compute(ty.ty(), Op::Load(Access::plain(cell, 0, ty.ty().width())));
        let next = self.binary(cell, BinOp::Add, Operand::I64(CELL.into()));
        self.emit(None, Op::Store(list, next));
        match ty.layout().zip(into) {
            Some((layout, to)) => {
                self.emit(None, Op::CopyMemory { to, from: value, size: layout.size });
            }
            None => self.give(dest, value),
        }
    }
}

struct Arguments {
    /// Where an aggregate result goes.
    result: Option<Operand>,
    /// Those that the program wrote, but for the variadic ones.
    written: Vec<Operand>,
    /// Where the variadic ones are.
    cells: Option<Operand>,
}
