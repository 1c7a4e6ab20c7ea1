//! Machine functions: a target's instructions over values in SSA form, before allocation.
//!
//! A machine function has the blocks of the [`Func`] that it is made from, and its values are that
//! function's temporaries, plus new ones and constants. A block with one edge has no instruction
//! for the jump. In any other block the last instruction picks the edge, or ends the function; it
//! defines nothing that is used later. The entry block has no parameters: an ordinary instruction
//! defines the function's arguments.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use svc_ir::flow::{self, Cfg, Dominators, Loops};
use svc_ir::{Arena, Block, BlockData, Effort, Exit, Func, Loc, Operand, Table, Temp, Ty, index};

use crate::rewrite::Allocation;
use crate::{AllocationError, Class, Code, InterferenceGraph, Reg, RegSet, RegisterFile, Target};
use crate::{allocate, check, interference, layout, rewrite};

index! {
    /// An instruction of one machine function.
    Inst,
}

/// When an instruction touches an operand. It reads its uses, then clobbers registers and writes
/// its definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Use,
    /// Still read after writing has begun: it shares no register with a definition or a clobber.
    LateUse,
    Def,
    /// Written while reading goes on: it shares no register with a use. If nothing uses it, it is a
    /// scratch register.
    EarlyDef,
}

impl Role {
    pub fn is_def(self) -> bool {
        matches!(self, Role::Def | Role::EarlyDef)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    Reg,
    /// A register or a spill slot. A constant may also stay a
    /// [`Location::Constant`](crate::Location).
    Any,
    Fixed(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MachineOperand {
    pub value: Temp,
    pub role: Role,
    pub constraint: Constraint,
    /// A use that had best be where the instruction's first operand, a definition, is: otherwise
    /// the target has to copy it there.
    pub tied: bool,
}

impl MachineOperand {
    pub fn read(value: Temp, constraint: Constraint) -> Self {
        Self { value, role: Role::Use, constraint, tied: false }
    }

    pub fn write(value: Temp, constraint: Constraint) -> Self {
        Self { value, role: Role::Def, constraint, tied: false }
    }

    /// Makes a use late, or a definition early.
    pub fn lasting(self) -> Self {
        Self { role: if self.role.is_def() { Role::EarlyDef } else { Role::LateUse }, ..self }
    }

    pub fn tie(self) -> Self {
        Self { tied: true, ..self }
    }
}

/// What an instruction does to registers that are not its operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub clobbers: RegSet,
    pub is_call: bool,
    /// Values that live across it wait in spill slots that nothing else uses.
    pub returns_twice: bool,
}

impl Effects {
    pub const NONE: Effects = Effects::clobbering(RegSet::EMPTY);

    pub const fn clobbering(clobbers: RegSet) -> Effects {
        Effects { clobbers, is_call: false, returns_twice: false }
    }

    pub const fn call(clobbers: RegSet) -> Effects {
        Effects { clobbers, is_call: true, returns_twice: false }
    }
}

pub(crate) struct ValueData {
    pub class: Class,
    /// A constant has no definition: it is made again wherever that is cheaper than keeping it.
    pub constant: Option<Operand>,
}

pub(crate) struct InstData {
    /// Positions in [`Body::operands`].
    pub operands: Range<u32>,
    pub effects: Effects,
}

/// Something for each of a block's edges, of which there are seldom more than two.
pub type PerEdge<T> = SmallVec<[T; 2]>;

pub(crate) struct MachineEdge {
    pub to: Block,
    pub args: Vec<Temp>,
    pub frequency: f32,
}

pub(crate) struct MachineBlock {
    pub params: Vec<Temp>,
    pub insts: Vec<Inst>,
    pub edges: PerEdge<MachineEdge>,
    pub frequency: f32,
}

impl MachineBlock {
    /// A block with no instructions yet, which is taken to run once.
    fn new((block, data): (Block, &BlockData)) -> MachineBlock {
        let edge = |to| MachineEdge { to, args: Vec::new(), frequency: 1.0 };
        MachineBlock {
            params: if block == Func::ENTRY { Vec::new() } else { data.params.clone() },
            insts: Vec::with_capacity(data.quads.len() + 1),
            edges: data.exit.successors().map(edge).collect(),
            frequency: 1.0,
        }
    }
}

/// Against the entry's 1, since a move to the stack is longer than saving a register is.
const SMALL_FREQUENCY: f32 = 2.0;

fn estimate_frequencies(
    func: &Func,
    cfg: &Cfg,
    loops: &Loops,
    blocks: &mut Arena<Block, MachineBlock>,
) {
    let probabilities = flow::edge_probabilities(func, cfg, loops);
    let frequencies = flow::frequencies(func, cfg, loops, &probabilities);
    for (block, data) in blocks.iter_mut() {
        // Code takes as many bytes wherever it is.
        data.frequency = if func.attributes.small { SMALL_FREQUENCY } else { frequencies[block] };
        for (edge, probability) in data.edges.iter_mut().zip(&probabilities[block]) {
            edge.frequency = data.frequency * probability;
        }
    }
}

/// All that the allocator sees of a machine function.
pub(crate) struct Body {
    pub values: Arena<Temp, ValueData>,
    pub blocks: Arena<Block, MachineBlock>,
    pub insts: Arena<Inst, InstData>,
    pub operands: Vec<MachineOperand>,
    pub cfg: Cfg,
    pub loops: Loops,
    /// Registers that this function keeps from the allocator.
    pub reserved: RegSet,
    pub effort: Effort,
    /// Whether size matters more than speed.
    pub is_small: bool,
}

impl Body {
    pub fn operand_positions(&self, inst: Inst) -> Range<usize> {
        let Range { start, end } = self.insts[inst].operands;
        start as usize..end as usize
    }

    pub fn operands(&self, inst: Inst) -> &[MachineOperand] {
        &self.operands[self.operand_positions(inst)]
    }

    pub fn is_constant(&self, value: Temp) -> bool {
        self.values[value].constant.is_some()
    }

    /// The registers that an instruction destroys.
    pub fn clobbers(&self, inst: Inst) -> RegSet {
        let effects = self.insts[inst].effects;
        if effects.returns_twice { RegSet::ALL } else { effects.clobbers }
    }

    pub fn allocate(&self, registers: &RegisterFile) -> Allocation {
        match self.effort {
            Effort::Full => rewrite::follow(self, registers, &allocate::plan(self, registers)),
            Effort::Quick => rewrite::without_plan(self, registers),
        }
    }

    /// The reachable blocks, in reverse postorder.
    pub fn ordered_blocks(&self) -> impl Iterator<Item = (Block, &MachineBlock)> {
        self.cfg.order().iter().map(|&block| (block, &self.blocks[block]))
    }
}

pub struct MachineFunction<T: Target> {
    pub(crate) body: Body,
    /// The target's, unless this function may use more.
    pub registers: RegisterFile,
    ops: Table<Inst, (T::Op, Loc)>,
    /// The value that stands for each temporary: itself, unless [`MachineFunction::alias`] said
    /// otherwise.
    aliases: Table<Temp, Temp>,
    constants: FxHashMap<Operand, Temp>,
}

impl<T: Target> MachineFunction<T> {
    /// Takes the blocks, block parameters and temporaries of `func`, which is in SSA form. It
    /// estimates frequencies, unless the function is to be compiled quickly.
    pub fn new(func: &Func) -> Self {
        let cfg = Cfg::new(func);
        let mut blocks: Arena<Block, MachineBlock> =
            func.blocks.iter().map(MachineBlock::new).collect();
        let mut loops = Loops::default();
        if func.effort == Effort::Full {
            loops = Loops::new(&cfg, &Dominators::new(&cfg));
            estimate_frequencies(func, &cfg, &loops, &mut blocks);
        }
        let values = func
            .temps
            .values()
            .map(|&ty| ValueData { class: Class::of(ty), constant: None })
            .collect();
        // Each quad becomes about one instruction, of two or three operands.
        let expected_insts = func.blocks.values().map(|block| block.quads.len() + 1).sum();
        let body = Body {
            values,
            blocks,
            insts: Vec::with_capacity(expected_insts).into(),
            operands: Vec::with_capacity(2 * expected_insts),
            cfg,
            loops,
            reserved: RegSet::EMPTY,
            effort: func.effort,
            is_small: func.attributes.small,
        };
        Self {
            body,
            registers: T::REGISTERS,
            ops: Vec::with_capacity(expected_insts).into(),
            aliases: func.temps.indices().collect(),
            constants: FxHashMap::default(),
        }
    }

    /// The graph of the blocks. Selecting them in its order meets each definition before its uses.
    pub fn cfg(&self) -> &Cfg {
        &self.body.cfg
    }

    /// How often a block is expected to run in one call of the function.
    pub fn frequency(&self, block: Block) -> f32 {
        self.body.blocks[block].frequency
    }

    /// Keeps a register, such as the frame pointer, from being allocated.
    pub fn reserve(&mut self, reg: Reg) {
        self.body.reserved |= reg;
    }

    pub fn class(&self, value: Temp) -> Class {
        self.body.values[value].class
    }

    pub fn new_value(&mut self, class: Class) -> Temp {
        self.add_value(ValueData { class, constant: None })
    }

    fn add_value(&mut self, data: ValueData) -> Temp {
        let value = self.body.values.push(data);
        self.aliases.push(value)
    }

    /// The value for an operand of a quad. Each constant and address gets one value for the whole
    /// function.
    pub fn value(&mut self, operand: Operand) -> Temp {
        let ty = match operand {
            Operand::Temp(temp) => return self.aliases[temp],
            Operand::F32(_) | Operand::F64(_) | Operand::Zeros(_) => Ty::F64,
            _ => Ty::I64,
        };
        if let Some(&value) = self.constants.get(&operand) {
            return value;
        }
        let value = self.add_value(ValueData { class: Class::of(ty), constant: Some(operand) });
        self.constants.insert(operand, value);
        value
    }

    /// Says that `temp` needs no instruction, because it has the same bits as `original`.
    pub fn alias(&mut self, temp: Temp, original: Operand) {
        self.aliases[temp] = self.value(original);
    }

    /// Appends an instruction to a block. Its operands' locations will come back in the same order.
    pub fn push(
        &mut self,
        block: Block,
        op: T::Op,
        operands: &[MachineOperand],
        effects: Effects,
        loc: Loc,
    ) {
        let start = self.body.operands.len() as u32;
        self.body.operands.extend_from_slice(operands);
        let inst = self
            .body
            .insts
            .push(InstData { operands: start..self.body.operands.len() as u32, effects });
        self.ops.push((op, loc));
        self.body.blocks[block].insts.push(inst);
    }

    /// Gives a block's edges the arguments that they have in `exit`, the block's own. Every block
    /// needs this once.
    pub fn pass_arguments(&mut self, block: Block, exit: &Exit) {
        for (position, edge) in exit.edges().iter().enumerate() {
            self.body.blocks[block].edges[position].args =
                edge.args.iter().map(|&arg| self.value(arg)).collect();
        }
    }

    /// Allocates registers and orders the blocks. It can fail only if `check` asks for the
    /// independent checker.
    pub fn allocate(self, check: bool) -> Result<Code<T>, AllocationError> {
        let allocation = self.body.allocate(&self.registers);
        if check {
            check::check(&self.body, &allocation)?;
        }
        let blocks = layout::arrange(&self.body, allocation.blocks, T::DUPLICATED_STEPS);
        Ok(Code::new(
            blocks,
            self.body.insts,
            self.ops,
            self.body.operands,
            allocation.locations,
            allocation.slot_counts,
        ))
    }

    /// The coloured graph that [`MachineFunction::allocate`] would follow. `names` are the
    /// function's own.
    pub fn interference_graph(&self, names: &FxHashMap<Temp, Arc<str>>) -> InterferenceGraph {
        interference::describe(
            &self.body,
            &allocate::plan(&self.body, &self.registers),
            names,
            T::register_name,
        )
    }
}
