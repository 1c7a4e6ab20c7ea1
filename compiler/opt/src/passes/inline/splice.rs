//! Copies a callee's body into its caller.

use svc_ir::{
    Block, BlockData, Call, Edge, Exit, Func, Index, Intrinsic, Loc, Op, Operand, Quad, Scope,
    ScopeData, Slot, SlotData, Sym, Table, Temp, UnOp,
};

use super::cost::Site;

/// Inlines the calls at `sites`, which are in order.
pub fn inline_calls<'a>(func: &mut Func, sites: &[Site], body_of: impl Fn(Sym) -> &'a Func) {
    let mut shared = Vec::new();
    // From the end, so that the earlier positions stay right.
    for site in sites.iter().rev() {
        let data = &mut func.blocks[site.block];
        let after = data.quads.split_off(site.at + 1);
        let Some(Quad { dest, op: Op::Call(call), loc }) = data.quads.pop() else {
            unreachable!("a site is a call")
        };
        let (exit, exit_loc) =
            (std::mem::take(&mut data.exit), std::mem::replace(&mut data.exit_loc, loc));
        let rest = func.blocks.push(BlockData {
            params: Vec::from_iter(dest),
            quads: after,
            exit,
            exit_loc,
            name: None,
        });

        let args = copy_aggregates(func, site.block, &call, loc);
        let slots = add_slots(func, body_of(site.callee), &mut shared);
        let entry = copy_body(func, body_of(site.callee), &slots, &call, loc, rest);
        func.blocks[site.block].exit = Exit::Jump(Edge { to: entry, args });
        if !func.is_ssa {
            replace_phis(func, entry, [site.block]);
            replace_phis(func, rest, func.blocks.indices().skip(entry.index()));
        }
    }
    // A callee that never returns leaves what followed the call unreachable.
    func.remove_unreachable_blocks();
}

/// Has the jumps from `sources` to `join` assign its parameters by plain copies. No argument may be
/// one of those parameters.
fn replace_phis(func: &mut Func, join: Block, sources: impl IntoIterator<Item = Block>) {
    let params = std::mem::take(&mut func.blocks[join].params);
    for source in sources {
        let data = &mut func.blocks[source];
        if let Exit::Jump(edge) = &mut data.exit
            && edge.to == join
        {
            for (&param, arg) in params.iter().zip(edge.args.drain(..)) {
                data.quads.push(Quad { dest: Some(param), op: Op::Copy(arg), loc: data.exit_loc });
            }
        }
    }
}

/// The callee's arguments, with each aggregate in a slot of its own.
fn copy_aggregates(func: &mut Func, block: Block, call: &Call, loc: Loc) -> Vec<Operand> {
    let args = call.args.iter().zip(&call.signature.params).map(|(&from, passed)| {
        let Some(layout) = passed.layout() else { return from };
        let to =
            func.slots.push(SlotData { size: layout.size, align: layout.align, name: None }).into();
        func.blocks[block].quads.push(Quad {
            dest: None,
            op: Op::CopyMemory { to, from, size: layout.size },
            loc,
        });
        to
    });
    args.collect()
}

/// The caller's slot for each of the callee's. No two of the calls run at once, so their large objects
/// take turns in the `shared` slots.
fn add_slots(func: &mut Func, callee: &Func, shared: &mut Vec<Slot>) -> Table<Slot, Slot> {
    let asks_for_sizes =
        || callee.quads().any(|quad| matches!(quad.op, Op::Intrinsic(Intrinsic::ObjectSize, ..)));
    let shares = callee.slots.values().any(SlotData::is_worth_sharing) && !asks_for_sizes();
    let (mut slots, mut taken) = (Table::new(), 0);
    for data in callee.slots.values() {
        if shares && data.is_worth_sharing() {
            if taken == shared.len() {
                shared.push(func.slots.push(data.clone()));
            }
            func.slots[shared[taken]].make_room_for(data);
            slots.push(shared[taken]);
            taken += 1;
        } else {
            slots.push(func.slots.push(data.clone()));
        }
    }
    slots
}

/// Appends the callee's blocks, with its returns going to `rest`, and gives the first.
fn copy_body(
    func: &mut Func,
    callee: &Func,
    slots: &Table<Slot, Slot>,
    call: &Call,
    call_loc: Loc,
    rest: Block,
) -> Block {
    let [temps, blocks, scopes] =
        [func.temps.len(), func.blocks.len(), func.scopes.len()].map(|len| len as u32);
    let moved = |loc: Loc| {
        if loc.line == 0 { call_loc } else { Loc { scope: Scope(loc.scope.0 + scopes), ..loc } }
    };
    for &ty in callee.temps.values() {
        func.temps.push(ty);
    }

    func.names.extend(callee.names.iter().map(|(temp, name)| (Temp(temp.0 + temps), name.clone())));
    for scope in callee.scopes.values() {
        let called_from =
            Some(scope.called_from.map_or(call_loc, moved)).filter(|loc| loc.line != 0);
        let within = scope.within.map(|outer| Scope(outer.0 + scopes));
        func.scopes.push(ScopeData { called_from, within, ..scope.clone() });
    }
    let shift = |operand: &mut Operand| match operand {
        Operand::Temp(temp) => temp.0 += temps,
        Operand::Slot(slot, _) => *slot = slots[*slot],
        _ => {}
    };
    // A call without a position gives the callee's variables no scope of their own to be in.
    for mut variable in callee.variables.iter().filter(|_| call_loc.line != 0).cloned() {
        variable.scope.0 += scopes;
        variable.relocate(|mut place| {
            shift(&mut place);
            Some(place)
        });
        func.variables.push(variable);
    }

    let wants_result = !func.blocks[rest].params.is_empty();
    for original in callee.blocks.values() {
        let mut block =
            BlockData { name: None, exit_loc: moved(original.exit_loc), ..original.clone() };
        for param in &mut block.params {
            param.0 += temps;
        }
        for quad in &mut block.quads {
            (quad.dest, quad.loc) = (quad.dest.map(|dest| Temp(dest.0 + temps)), moved(quad.loc));
            // The promise would end in the middle of the caller.
            if let Op::Unary(UnOp::Restrict, address) = quad.op {
                quad.op = Op::Copy(address);
            }
        }
        block.for_each_operand_mut(shift);
        for edge in block.exit.edges_mut() {
            edge.to.0 += blocks;
        }
        if let Exit::Return(value) = block.exit {
            if let (Some(to), Some(from), Some(layout)) = (
                call.into,
                value,
                call.signature.result.as_ref().and_then(|result| result.layout()),
            ) {
                block.quads.push(Quad {
                    dest: None,
                    op: Op::CopyMemory { to, from, size: layout.size },
                    loc: block.exit_loc,
                });
            }
            block.exit =
                Exit::Jump(Edge { to: rest, args: Vec::from_iter(value.filter(|_| wants_result)) });
        }
        func.blocks.push(block);
    }
    Block(blocks)
}
