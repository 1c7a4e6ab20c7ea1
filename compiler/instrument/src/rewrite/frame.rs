//! A call's frame, and the lives of the objects in it.
//!
//! An object of the frame gets an entry in the table only when a pointer to it is first needed.
//! Most are only ever accessed by name, and never get one.

use svc_check::description::Variable;
use svc_check::layout::{entry, frame, state};
use svc_check::protocol::Check;
use svc_ir::debug::Home;
use svc_ir::{
    AccessKind, BinOp, Block, Cond, Edge, Exit, Func, Intrinsic, Loc, Op, Operand, Slot, SlotData,
    Table, Temp, Test, Ty, Width,
};

use super::Rewriter;
use super::calls::is_plain_mathematics;
use super::emit::{Address, int, long};
use crate::describe::Describer;
use crate::program::Program;

/// Where one of the original slots has gone. Its shadow follows it.
#[derive(Clone, Copy)]
pub struct Object {
    pub address: Address,
    pub size: u64,
    /// Its number in the description.
    variable: Option<u32>,
    /// How many variables the function has declared once it has declared this one.
    rank: u32,
    handle: Option<Address>,
}

pub struct Frame {
    /// Until the frame is finished, offsets in it count from its header.
    pub slot: Slot,
    pub objects: Table<Slot, Object>,
    /// How many variables the source has declared by here, and by the start of each block.
    pub declared: u32,
    declared_before: Table<Block, u32>,
    /// Whether it calls anything, and so must join the chain of frames.
    is_linked: bool,
    pub calls_setjmp: bool,
    handle_count: u32,
    /// The handles of all that it allocates on the stack, and of the arguments of its variadic calls.
    allocations: Option<Address>,
    pub arguments: Option<Address>,
    /// The gaps for what must wait until the handles are known: clearing them, and ending scopes.
    prologue: (Block, Block),
    scope_ends: Vec<(Slot, Loc, (Block, Block))>,
    /// The block that all returns go to.
    epilogue: Block,
    /// What the caller has passed beside the parameters.
    pub cells: Option<Temp>,
    pub result_place: Option<Operand>,
}

impl Frame {
    pub fn new(
        func: &mut Func,
        number: u32,
        shared_slots: &Table<Slot, bool>,
        program: &Program,
        describer: &mut Describer,
    ) -> Frame {
        let mut objects: Table<Slot, Object> =
            func.slots.iter().map(|(slot, data)| Object::apart(slot, data.size)).collect();
        for (object, &is_shared) in objects.values_mut().zip(shared_slots.values()) {
            // No pointer of the program can lead to it.
            if !is_shared {
                object.address.kind = Some(AccessKind::Record);
            }
        }
        for data in func.slots.values_mut() {
            data.size *= 2;
        }
        let slot = func.slots.push(SlotData { size: frame::SIZE.into(), align: 8, name: None });
        objects.push(Object::apart(slot, 0));
        let parameters = describe_variables(func, number, slot, &mut objects, describer);
        let calls = |op: &Op| match op {
            Op::Call(call) => !is_plain_mathematics(call, program),
            _ => matches!(op, Op::VaArg(_) | Op::Intrinsic(Intrinsic::Alloca, ..)),
        };
        Frame {
            slot,
            declared: parameters,
            declared_before: declared_before(func, &objects, parameters),
            objects,
            is_linked: program.options.is_for_debugger || func.quads().any(|quad| calls(&quad.op)),
            calls_setjmp: func.calls_setjmp(),
            handle_count: 0,
            allocations: None,
            arguments: None,
            prologue: (Func::ENTRY, Func::ENTRY),
            scope_ends: Vec::new(),
            epilogue: func.new_block(),
            cells: None,
            result_place: None,
        }
    }

    pub fn enter(&mut self, block: Block) {
        self.declared = self.declared_before[block];
    }

    pub fn field(&self, offset: u32) -> Address {
        Address::new(self.slot, offset).holding(AccessKind::Record)
    }

    pub fn new_handle(&mut self) -> Address {
        self.handle_count += 1;
        self.handle(self.handle_count)
    }

    /// They are numbered from 1.
    fn handle(&self, number: u32) -> Address {
        self.field(0).plus(-8 * i64::from(number))
    }
}

impl Object {
    /// An object with a slot of its own, which the optimizer may still take apart.
    fn apart(slot: Slot, size: u64) -> Object {
        let address = Address::new(slot, 0).holding(AccessKind::Object);
        Object { address, size, variable: None, rank: 0, handle: None }
    }

    pub fn shadow(&self) -> Address {
        let shadow = self.address.plus(self.size as i64);
        if shadow.kind == Some(AccessKind::Record) {
            shadow
        } else {
            shadow.holding(AccessKind::Shadow)
        }
    }
}

/// Moves the source's variables into the frame and describes them. Gives how many of them have been
/// declared once the parameters have.
fn describe_variables(
    func: &mut Func,
    number: u32,
    frame: Slot,
    objects: &mut Table<Slot, Object>,
    describer: &mut Describer,
) -> u32 {
    let first = describer.next_variable();
    let mut parameters = 0;
    for variable in std::mem::take(&mut func.variables) {
        let (Home::In(home) | Home::Behind(home)) = variable.home else { continue };
        let mut place = |part| move_into(func, frame, part, &mut objects[part]);
        let offset = place(home);
        let lengths = variable.lengths.iter().map(|&length| place(length)).collect();
        let described = Variable {
            name: variable.name.to_string(),
            ty: describer.ty(variable.ty),
            line: describer.line(&func.scopes[variable.scope].file, variable.line),
            scope: variable.scope.0,
            is_parameter: variable.is_parameter,
            offset,
            size: objects[home].size as u32,
            is_indirect: variable.home != Home::In(home),
            lengths,
        };
        objects[home].variable = Some(describer.add_variable(described));
        objects[home].rank = describer.next_variable() - first;
        if variable.is_parameter {
            parameters = objects[home].rank;
        }
    }
    let variables = first..describer.next_variable();
    let function = describer.function(number);
    function.variables = variables;
    function.frame_size = func.slots[frame].size as u32;
    parameters
}

/// Moves an object into the frame, unless it is there, and gives its offset.
fn move_into(func: &mut Func, frame: Slot, slot: Slot, object: &mut Object) -> u32 {
    if object.address.base != frame.into() {
        let align = func.slots[slot].align.max(1);
        let frame_data = &mut func.slots[frame];
        let offset = frame_data.size.next_multiple_of(align.into());
        frame_data.size = offset + 2 * object.size;
        frame_data.align = frame_data.align.max(align);
        object.address.base = frame.into();
        object.address.offset = offset as i64;
    }
    object.address.offset as u32
}

/// The blocks are in the order of the source.
fn declared_before(
    func: &Func,
    objects: &Table<Slot, Object>,
    mut declared: u32,
) -> Table<Block, u32> {
    let mut before = func.blocks.table(0);
    for (block, data) in func.blocks.iter() {
        before[block] = declared;
        for quad in &data.quads {
            if let Op::Intrinsic(Intrinsic::CheckDeclare, _, args) = &quad.op
                && let Operand::Slot(slot, _) = args[0]
            {
                declared = declared.max(objects[slot].rank);
            }
        }
    }
    before
}

impl Rewriter<'_> {
    /// A new slot with a shadow.
    pub(super) fn new_object(&mut self, size: u64, align: u32) -> Slot {
        let slot = self.func.slots.push(SlotData { size: 2 * size, align, name: None });
        self.frame.objects.push(Object::apart(slot, size))
    }

    pub(super) fn begin_frame(&mut self) {
        // One store also says that there are no handles. The prologue corrects that if need be.
        let parent = self.load_field(self.state(state::FRAME));
        self.store(self.frame.field(frame::PARENT), Width::I64, parent);
        if self.frame.is_linked {
            self.store(self.state(state::FRAME), Width::U32, self.frame.slot.into());
        }
        self.frame.prologue = self.leave_gap();
        self.begin_steps(parent);
        self.check_called_type();
        self.receive_arguments();
    }

    /// The pointer to a slot's object, which gets its entry now unless it has one.
    pub(super) fn pointer_to(&mut self, slot: Slot) -> Operand {
        let handle = self.frame.objects[slot].handle.unwrap_or_else(|| self.frame.new_handle());
        self.frame.objects[slot].handle = Some(handle);
        let known = self.load(handle, Width::I64, Ty::I64);
        let pointer = self.variable(known);
        self.when(&[Test::new(known, Cond::Eq, long(0))], None, |this| {
            let new = this.register(slot);
            this.store(handle, Width::I64, new);
            this.push(Some(pointer), Op::Copy(new));
        });
        pointer.into()
    }

    /// Gives a slot's object an entry that nothing will end, which is enough for a report.
    pub(super) fn register(&mut self, slot: Slot) -> Operand {
        let Object { address, size, variable, .. } = self.frame.objects[slot];
        let variable = variable.unwrap_or_else(|| self.describer.add_variable(Variable::default()));
        self.frame.objects[slot].variable = Some(variable);
        let address = self.operand(address);
        self.ask_checker("variable", &[address, int(size as u32), int(variable)])
    }

    pub(super) fn declare(&mut self, address: Operand, is_set: bool) {
        let Operand::Slot(slot, _) = address else { return };
        let object = self.frame.objects[slot];
        self.frame.declared = self.frame.declared.max(object.rank);
        if !is_set {
            self.fill_shadow(object.shadow(), 0xff, object.size);
        }
    }

    pub(super) fn end_scope(&mut self, address: Operand) {
        if let Operand::Slot(slot, _) = address {
            let gap = self.leave_gap();
            self.frame.scope_ends.push((slot, self.loc, gap));
        }
    }

    /// Ends the one object of a handle, if it has any.
    pub(super) fn release(&mut self, handle: Address) {
        let pointer = self.load(handle, Width::I64, Ty::I64);
        self.when(&[self.is_not_zero(pointer)], None, |this| {
            let entry = this.entry_of(pointer);
            // This clears what may be written too.
            this.store(entry.plus(entry::READABLE), Width::I64, long(0));
            this.store(entry.plus(entry::SHADOW), Width::U32, int(0));
            this.store(handle, Width::I64, long(0));
        });
    }

    pub(super) fn allocate(&mut self, dest: Temp, size: Operand, align: Operand) {
        self.require_set(&[size], Check::UnsetAddress);
        let handle = self.frame.allocations.unwrap_or_else(|| self.frame.new_handle());
        self.frame.allocations = Some(handle);
        let site = self.stand_here(false);
        // A size that wraps when it is doubled must still overflow the stack.
        let doubled = self.binary(size, BinOp::Add, size);
        let doubled = self.select(Test::new(doubled, Cond::ULt, size), size, doubled);
        let address = self.compute(Ty::I64, Op::intrinsic(Intrinsic::Alloca, vec![doubled, align]));
        let handle = self.operand(handle);
        let pointer = self.ask_checker("alloca", &[handle, address, size, int(site.site())]);
        self.push(Some(dest), Op::Copy(pointer));
    }

    pub(super) fn restore_stack(&mut self, mark: Operand) {
        if let Some(handle) = self.frame.allocations {
            let handle = self.operand(handle);
            self.tell_checker("release", &[handle, mark]);
        }
        self.push(None, Op::intrinsic(Intrinsic::StackRestore, vec![mark]));
    }

    pub(super) fn leave_frame(&mut self, result: Option<Operand>) {
        self.end_block(Exit::Jump(Edge {
            to: self.frame.epilogue,
            args: result.into_iter().collect(),
        }));
        self.func.blocks[self.frame.epilogue].exit_loc = self.loc;
    }

    pub(super) fn finish_frame(&mut self) {
        for (slot, loc, (gap, next)) in std::mem::take(&mut self.frame.scope_ends) {
            (self.block, self.loc) = (gap, loc);
            if let Some(handle) = self.frame.objects[slot].handle {
                self.release(handle);
            }
            self.end_block(Exit::jump(next));
        }
        self.write_prologue();
        self.write_epilogue();
        // The handles come before the header.
        let (frame, data) = (self.frame.slot, &mut self.func.slots[self.frame.slot]);
        let before = (8 * self.frame.handle_count).next_multiple_of(data.align);
        data.size += u64::from(before);
        self.func.for_each_operand_mut(|operand| {
            if let Operand::Slot(slot, offset) = operand
                && *slot == frame
            {
                *offset = offset.wrapping_add(before as i32);
            }
        });
    }

    fn write_prologue(&mut self) {
        let ((gap, next), count) = (self.frame.prologue, self.frame.handle_count);
        (self.block, self.loc) = (gap, Loc::default());
        if count > 0 {
            self.store(self.frame.field(frame::HANDLE_COUNT), Width::U32, int(count));
            self.fill(self.frame.handle(count), 0, 8 * u64::from(count));
        }
        self.end_block(Exit::jump(next));
    }

    fn write_epilogue(&mut self) {
        let epilogue = self.frame.epilogue;
        (self.block, self.loc) = (epilogue, self.func.blocks[epilogue].exit_loc);
        let result =
            self.func.signature.result.as_ref().map(|result| self.func.temps.push(result.ty()));
        self.func.blocks[epilogue].params.extend(result);
        let handles: Vec<Address> =
            self.frame.objects.values().filter_map(|object| object.handle).collect();
        for handle in handles {
            self.release(handle);
        }
        if let Some(handle) = self.frame.allocations {
            let handle = self.operand(handle);
            self.tell_checker("release", &[handle, long(u64::MAX)]);
        }
        if self.frame.is_linked {
            let parent = self.load_field(self.frame.field(frame::PARENT));
            self.store(self.state(state::FRAME), Width::U32, parent);
        }
        self.end_block(Exit::Return(result.map(Operand::from)));
    }
}
