//! Adds quads to optimized functions: the check of the stack's guard, the probes before an
//! `alloca`, and the call that `gprof` counts. They come last, so that no pass takes them for
//! useless.

use svc_ir::{
    Access, BinOp, Block, BlockData, Body, Builder, Call, Cond, Exit, Func, Intrinsic, Mode,
    Module, Op, Operand, Passed, Protector, Quad, Signature, SlotData, Sym, Test, Ty, Width,
};

use crate::Options;

/// The name of the slot that the frame puts above all others. No C variable can have it.
pub(crate) const GUARD_SLOT: &str = "stack.guard";
/// The least that the gap below a stack can be.
pub(crate) const PAGE: u32 = 4096;

pub fn instrument(module: &mut Module, options: &Options) {
    let target = options.arch.description();
    let (mut failure, mut guard) = (None, None);
    if module.funcs().any(|(_, func)| needs_guard(func)) {
        failure = Some(module.routine("__stack_chk_fail"));
        if let Some(name) = target.guard_variable {
            guard = Some(guard_variable(module, name));
        }
    }
    let mut counter = None;
    if module.funcs().any(|(_, func)| func.attributes.profiled) {
        counter = Some(module.routine(target.call_counter));
    }
    for func in module.symbols.values_mut().filter_map(|symbol| symbol.as_func_mut()) {
        if func.attributes.naked {
            continue;
        }
        if let Some(failure) = failure
            && needs_guard(func)
        {
            protect(func, guard, failure);
        }
        if options.choices.probes_stack {
            probe_allocations(func);
        }
        if let Some(counter) = counter
            && func.attributes.profiled
        {
            count_calls(func, counter);
        }
        func.attributes.protector = Protector::Never;
        func.attributes.profiled = false;
    }
}

fn guard_variable(module: &mut Module, name: &str) -> Sym {
    let sym = module.routine(name);
    if module.symbols[sym].body == Body::ExternFunc {
        module.symbols[sym].body = Body::ExternData;
    }
    sym
}

fn is_alloca(quad: &Quad) -> bool {
    matches!(quad.op, Op::Intrinsic(Intrinsic::Alloca, ..))
}

fn needs_guard(func: &Func) -> bool {
    let least_size = match func.attributes.protector {
        Protector::Never => return false,
        Protector::Buffers => 8,
        Protector::Slots => 0,
        Protector::Always => return true,
    };
    func.slots.values().any(|slot| slot.size >= least_size) || func.quads().any(is_alloca)
}

fn volatile(base: Operand, width: Width) -> Access {
    Access { base, offset: 0, width, mode: Mode::Volatile, kind: None }
}

/// Puts before all of a function's quads those that `build` makes.
fn prepend(func: &mut Func, build: impl FnOnce(&mut Builder)) {
    let mut quads = Vec::new();
    build(&mut Builder { temps: &mut func.temps, quads: &mut quads, loc: Default::default() });
    func.blocks[Func::ENTRY].quads.splice(..0, quads);
}

/// `variable` holds the guard on a target that does not keep it with the thread's own data.
fn protect(func: &mut Func, variable: Option<Sym>, failure: Sym) {
    let slot = func.slots.push(SlotData { size: 8, align: 8, name: Some(GUARD_SLOT.into()) });
    let copy = volatile(slot.into(), Width::I64);
    let original = match variable {
        Some(variable) => Op::Load(volatile(variable.into(), Width::I64)),
        None => Op::intrinsic(Intrinsic::StackGuard, Vec::new()),
    };
    prepend(func, |builder| {
        let guard = builder.value(Ty::I64, original.clone());
        builder.push(None, Op::Store(copy, guard));
    });
    let blocks = func.blocks.indices();
    let smashed = func.new_block();
    let call = Call::new(failure.into(), Signature::default(), Vec::new());
    Builder::at_end(func, smashed).push(None, Op::Call(Box::new(call)));
    for block in blocks {
        if !matches!(func.blocks[block].exit, Exit::Return(_)) {
            continue;
        }
        if let Some(Quad { op: Op::Call(call), .. }) = func.blocks[block].quads.last_mut() {
            call.tail = false;
        }
        let intact = split(func, block, func.blocks[block].quads.len());
        let mut builder = Builder::at_end(func, block);
        let test = Test::new(
            builder.value(Ty::I64, Op::Load(copy)),
            Cond::Eq,
            builder.value(Ty::I64, original.clone()),
        );
        func.blocks[block].exit =
            Exit::Branch { test, edges: [intact.into(), smashed.into()], expected: Some(true) };
    }
    func.remove_unreachable_blocks();
}

/// Moves a block's quads from `at` on, and its exit, to a new block.
fn split(func: &mut Func, block: Block, at: usize) -> Block {
    let data = &mut func.blocks[block];
    let quads = data.quads.split_off(at);
    let exit = std::mem::take(&mut data.exit);
    let exit_loc = data.exit_loc;
    func.blocks.push(BlockData { quads, exit, exit_loc, ..BlockData::default() })
}

/// Before each `alloca`, a loop takes and touches the same memory a page at a time, and gives it
/// back.
fn probe_allocations(func: &mut Func) {
    for block in func.blocks.indices() {
        while let Some(at) = func.blocks[block].quads.iter().rposition(is_alloca) {
            let rest = split(func, block, at);
            let Quad { dest, op: Op::Intrinsic(_, _, args), loc } =
                func.blocks[rest].quads[0].clone()
            else {
                unreachable!("it is an alloca")
            };
            let test = func.new_block();
            let touch = func.new_block();
            let left = func.temps.push(Ty::I64);
            func.is_ssa = false;
            func.blocks[block].exit_loc = loc;
            let mut builder = Builder::at_end(func, block);
            let mark = builder.value(Ty::I64, Op::intrinsic(Intrinsic::StackSave, Vec::new()));
            builder.push(Some(left), Op::binary(args[0], BinOp::Add, args[1]));
            func.blocks[block].exit = Exit::jump(test);

            let page = Operand::I64(PAGE.into());
            func.blocks[test].exit =
                Exit::branch(Test::new(left.into(), Cond::UGe, page), touch, rest);
            let mut builder = Builder::at_end(func, touch);
            let start = builder
                .value(Ty::I64, Op::intrinsic(Intrinsic::Alloca, vec![page, Operand::I64(1)]));
            builder.value(Ty::I32, Op::Load(volatile(start, Width::U8)));
            builder.push(Some(left), Op::binary(left.into(), BinOp::Sub, page));
            func.blocks[touch].exit = Exit::jump(test);

            // Small allocations add up, so each one's own start is touched too.
            let touched = Some(func.temps.push(Ty::I32));
            let probe = dest.map(|start| Quad {
                dest: touched,
                op: Op::Load(volatile(start.into(), Width::U8)),
                loc,
            });
            let quads = &mut func.blocks[rest].quads;
            quads.splice(1..1, probe);
            quads.insert(
                0,
                Quad { dest: None, op: Op::intrinsic(Intrinsic::StackRestore, vec![mark]), loc },
            );
        }
    }
}

/// On x86-64 the counter finds the caller through the frame pointer, which asking for the return
/// address sets up.
fn count_calls(func: &mut Func, counter: Sym) {
    prepend(func, |builder| {
        let caller = builder.value(Ty::I64, Op::intrinsic(Intrinsic::ReturnAddress, Vec::new()));
        let signature = Signature { params: vec![Passed::Scalar(Ty::I64)], ..Signature::default() };
        builder.push(None, Op::Call(Box::new(Call::new(counter.into(), signature, vec![caller]))));
    });
}
