//! Gives each scalar variable whose address is never taken a temporary, and builds SSA form.
//!
//! The variable is read from its temporary, but every store to its slot stays. So a report or a
//! debugger finds each value in the frame, whatever the optimizer and the engine do.

use svc_ir::{
    Access, Builder, Func, Intrinsic, Mode, Module, Op, Operand, Quad, Slot, Table, Temp, Width,
    ssa,
};

pub fn run(module: &mut Module) {
    for func in module.symbols.values_mut().filter_map(|symbol| symbol.as_func_mut()) {
        svc_ir::vector::split(func, None);
        // After a `longjmp`, only memory has the latest values.
        if !func.calls_setjmp() {
            promote(func);
        }
        ssa::construct(func);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Unused,
    /// It is only loaded and stored, as a whole.
    Scalar(Width),
    Other,
}

fn usages(func: &Func) -> Table<Slot, Usage> {
    let mut usages = func.slots.table(Usage::Unused);
    let escape = |usages: &mut Table<Slot, Usage>, operand: Operand| {
        if let Operand::Slot(slot, _) = operand {
            usages[slot] = Usage::Other;
        }
    };
    for block in func.blocks.values() {
        for quad in &block.quads {
            match quad.op {
                Op::Intrinsic(Intrinsic::CheckDeclare | Intrinsic::CheckEnd, ..) => {}
                Op::Load(access) | Op::Store(access, _)
                    if let Some(slot) = whole_slot(func, access) =>
                {
                    usages[slot] = match usages[slot] {
                        Usage::Unused => Usage::Scalar(access.width),
                        Usage::Scalar(width) if width.ty() == access.width.ty() => {
                            Usage::Scalar(width)
                        }
                        _ => Usage::Other,
                    };
                    if let Op::Store(_, value) = quad.op {
                        escape(&mut usages, value);
                    }
                }
                ref op => op.for_each_operand(|operand| escape(&mut usages, operand)),
            }
        }
        block.exit.for_each_operand(|operand| escape(&mut usages, operand));
    }
    usages
}

fn whole_slot(func: &Func, access: Access) -> Option<Slot> {
    let Access { base: Operand::Slot(slot, 0), offset: 0, width, mode: Mode::Plain, .. } = access
    else {
        return None;
    };
    (func.slots[slot].size == width.bytes().into()).then_some(slot)
}

fn promote(func: &mut Func) {
    let usages = usages(func);
    let mut variables = usages.table(None);
    for (slot, &usage) in usages.iter() {
        if let Usage::Scalar(width) = usage {
            variables[slot] = Some((func.temps.push(width.ty()), width));
        }
    }
    for block in func.blocks.indices() {
        for quad in std::mem::take(&mut func.blocks[block].quads) {
            promote_quad(
                &mut Builder { loc: quad.loc, ..Builder::at_end(func, block) },
                quad,
                &variables,
            );
        }
    }
    func.is_ssa = false;
}

fn promote_quad(builder: &mut Builder, quad: Quad, variables: &Table<Slot, Option<(Temp, Width)>>) {
    let variable_at = |address: Operand| {
        if let Operand::Slot(slot, _) = address { variables[slot] } else { None }
    };
    match quad.op {
        Op::Load(access)
            if let (Some((variable, _)), Some(dest)) = (variable_at(access.base), quad.dest) =>
        {
            let value = builder.as_loaded(variable.into(), access.width, builder.temps[dest]);
            builder.push(Some(dest), Op::Copy(value));
        }
        Op::Store(access, value) if let Some((variable, width)) = variable_at(access.base) => {
            // This copy outlasts SSA form. It is where an address becomes a pointer with a tag,
            // which can outlive its object.
            let value = builder.reinterpret(value, width.ty());
            let kept = builder.value(width.ty(), Op::Copy(value));
            builder.push(Some(variable), Op::Copy(kept));
            builder.push(None, Op::Store(access, kept));
        }
        Op::Intrinsic(Intrinsic::CheckDeclare, _, ref args)
            if let (Some((variable, width)), Some(0)) =
                (variable_at(args[0]), args[1].as_int()) =>
        {
            let unset = Op::Load(Access::plain(args[0], 0, width));
            builder.quads.push(quad);
            builder.push(Some(variable), unset);
        }
        _ => builder.quads.push(quad),
    }
}
