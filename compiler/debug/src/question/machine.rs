//! Runs the quadruples of a question. It reads the guest's memory, and writes only its own. A function
//! of the program is called in a copy of the guest, which is then thrown away.

use svc_check::layout::{header, state};
use svc_check::{Kind, Place, View, tag_of};
use svc_ir::{
    Access, Body, Call, Content, Exit, Func, Op, Operand, Passed, Slot, Sym, Table, Temp, Ty,
    Width, eval,
};
use svm::{FunctionPointer, Instance, Value};

use super::Question;
use super::declarations::Binding;
use crate::world::World;
use crate::{Debugger, Error};

/// The addresses of the machine's own memory begin here, where no guest's tag reaches.
const OWN_MEMORY: u64 = 0xffff_ffff << 32;
const MOST_OWN_BYTES: u64 = 1 << 24;
const MOST_BLOCKS: usize = 1 << 20;

pub enum Failure {
    /// The result depends on a value that was never set.
    Unset,
    Refused(String),
}

impl Failure {
    pub fn into_error(self) -> Error {
        match self {
            Failure::Unset => Error::Refused("it depends on a value that was never set".into()),
            Failure::Refused(reason) => Error::Refused(reason),
        }
    }
}

impl From<String> for Failure {
    fn from(reason: String) -> Failure {
        Failure::Refused(reason)
    }
}

impl From<&str> for Failure {
    fn from(reason: &str) -> Failure {
        Failure::Refused(reason.to_owned())
    }
}

type Outcome<T> = Result<T, Failure>;

pub struct Machine<'a> {
    debugger: &'a Debugger,
    question: &'a Question,
    func: &'a Func,
    copy: Option<Instance<World>>,
    /// The slots and literals.
    memory: Vec<u8>,
    slots: Table<Slot, u64>,
    symbols: Table<Sym, u64>,
    temps: Table<Temp, Operand>,
    /// The variables of the frame, which have plain addresses, with their sizes.
    variables: Vec<(Place, u64)>,
    /// What an unset bit reads as, in each position of a byte, and whether any has been read.
    filler: u8,
    has_read_unset: bool,
    is_too_large: bool,
}

/// The number in up to eight bytes.
pub fn word(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

impl<'a> Machine<'a> {
    pub fn new(debugger: &'a Debugger, question: &'a Question, frame: Option<u64>) -> Machine<'a> {
        let func = question.func();
        let mut machine = Machine {
            debugger,
            question,
            func,
            copy: None,
            memory: Vec::new(),
            slots: Table::new(),
            symbols: Table::new(),
            temps: func.temps.values().map(|&ty| Operand::zero(ty)).collect(),
            variables: Vec::new(),
            filler: 0,
            has_read_unset: false,
            is_too_large: false,
        };
        machine.slots = func.slots.values().map(|slot| machine.allocate(slot.size)).collect();
        machine.symbols =
            question.module.symbols.indices().map(|sym| machine.bind(sym, frame)).collect();
        machine
    }

    fn allocate(&mut self, size: u64) -> u64 {
        let start = self.memory.len() as u64;
        self.is_too_large |= start + size > MOST_OWN_BYTES;
        if !self.is_too_large {
            self.memory.resize((start + size).next_multiple_of(16) as usize, 0);
        }
        OWN_MEMORY + start
    }

    /// The address of a symbol, or 0 for a function that the machine carries out itself.
    fn bind(&mut self, sym: Sym, frame: Option<u64>) -> u64 {
        let (symbol, guest) = (&self.question.module.symbols[sym], self.debugger.timeline.guest());
        match (&symbol.body, self.question.bindings.get(&symbol.name)) {
            (Body::Data(data), _) => self.allocate(data.size),
            (_, Some(Binding::Variable(variable))) => {
                let value = variable.value(guest, frame.unwrap_or(0));
                self.variables.push((
                    value.place,
                    self.debugger.description.size(value.ty, &value.lengths).unwrap_or(0),
                ));
                value.place.address
            }
            (_, Some(&Binding::Static(tag))) => {
                guest.entry(tag.into()).map_or(0, |entry| entry.start)
            }
            (_, Some(&Binding::Function(number))) => guest.word(
                guest.field(guest.state(state::HEADER), header::FUNCTIONS) + 8 * u64::from(number),
            ),
            (_, None) => 0,
        }
    }

    pub fn guest(&self) -> View<'_> {
        self.copy
            .as_ref()
            .and_then(|copy| copy.memory().checker())
            .unwrap_or(self.debugger.timeline.guest())
    }

    pub fn has_called(&self) -> bool {
        self.copy.is_some()
    }

    /// Gives the bytes of the result. If only some bits of a value are unset, as with bit-fields,
    /// it runs again with those the other way, to see whether they matter.
    pub fn run(&mut self) -> Outcome<Vec<u8>> {
        let result = self.run_once();
        if self.has_read_unset {
            (self.filler, self.copy) = (0xff, None);
            if self.run_once().ok().as_ref() != result.as_ref().ok() {
                return Err(Failure::Unset);
            }
        }
        result
    }

    fn run_once(&mut self) -> Outcome<Vec<u8>> {
        if self.is_too_large {
            return Err("its value is too large".into());
        }
        self.write_literals()?;
        let mut block = Func::ENTRY;
        for _ in 0..MOST_BLOCKS {
            let data = &self.func.blocks[block];
            for quad in &data.quads {
                let mut op = quad.op.clone();
                op.for_each_operand_mut(|operand| *operand = self.constant(*operand));
                let value = self.execute(
                    &quad.op,
                    op,
                    quad.dest.map_or(Ty::I64, |dest| self.func.temps[dest]),
                )?;
                if let Some(dest) = quad.dest {
                    self.temps[dest] = value;
                }
            }
            let mut exit = data.exit.clone();
            exit.for_each_operand_mut(|operand| *operand = self.constant(*operand));
            let edge = match &exit {
                Exit::Jump(edge) => edge,
                Exit::Branch { test, edges, .. } => {
                    if eval::test(*test) == Some(true) {
                        &edges[0]
                    } else {
                        &edges[1]
                    }
                }
                Exit::Switch(switch) => {
                    &switch.edges[switch.edge_for(switch.value.as_int().unwrap_or(0))]
                }
                Exit::Return(_) => {
                    return self.read(
                        self.slots[self.question.result],
                        self.func.slots[self.question.result].size,
                    );
                }
                Exit::Unreachable => break,
            };
            block = edge.to;
            for (&phi, &value) in self.func.blocks[block].params.iter().zip(&edge.args) {
                self.temps[phi] = value;
            }
        }
        Err("it does not come to an end".into())
    }

    fn write_literals(&mut self) -> Outcome<()> {
        for (sym, symbol) in self.question.module.symbols.iter() {
            for piece in symbol.as_data().into_iter().flat_map(|data| &data.pieces) {
                let bytes = match piece.content {
                    Content::Bytes(ref bytes) => bytes.clone(),
                    Content::Address(target, addend) => {
                        self.symbols[target].wrapping_add_signed(addend).to_le_bytes().into()
                    }
                };
                self.write(self.symbols[sym] + piece.offset, &bytes)?;
            }
        }
        Ok(())
    }

    fn constant(&self, operand: Operand) -> Operand {
        let address =
            |start: u64, offset: i32| Operand::I64(start.wrapping_add_signed(offset.into()) as i64);
        match operand {
            Operand::Temp(temp) => self.temps[temp],
            Operand::Slot(slot, offset) => address(self.slots[slot], offset),
            Operand::Sym(sym, offset) => address(self.symbols[sym], offset),
            constant => constant,
        }
    }

    /// `op` is the `original` with constants for its operands.
    fn execute(&mut self, original: &Op, op: Op, ty: Ty) -> Outcome<Operand> {
        let number = |operand: Operand| operand.as_bits().unwrap_or(0);
        let address =
            |access: Access| number(access.base).wrapping_add_signed(access.offset.into());
        let nothing = |()| Some(Operand::I32(0));
        let result = match op {
            Op::Copy(value) | Op::Unary(svc_ir::UnOp::Expose, value) => Some(value),
            Op::Unary(op, value) => eval::unary(op, value, ty),
            Op::Binary { op, left, right, .. } => eval::binary(left, op, right),
            Op::Compare(test) => eval::test(test).map(|holds| Operand::I32(holds.into())),
            Op::Select(select) => eval::test(select.test)
                .map(|holds| if holds { select.then } else { select.otherwise }),
            Op::Load(access) => Some(self.load(address(access), access.width, ty)?),
            Op::Store(access, value) => nothing(self.write(
                address(access),
                &number(value).to_le_bytes()[..access.width.bytes() as usize],
            )?),
            Op::CopyMemory { to, from, size } => {
                let bytes = self.read(number(from), size)?;
                nothing(self.write(number(to), &bytes)?)
            }
            Op::FillMemory { to, byte, size } => {
                nothing(self.write(number(to), &vec![byte; size.min(MOST_OWN_BYTES) as usize])?)
            }
            Op::Call(call) => Some(Operand::from_bits(
                ty,
                self.call(original.as_call().map(|call| call.callee), &call)? as i64,
            )),
            Op::VaArg(_) | Op::Intrinsic(..) | Op::Asm(_) | Op::Vector(_) | Op::Machine(_) => {
                return Err("the debugger cannot evaluate that".into());
            }
        };
        result.ok_or_else(|| "its result is undefined".into())
    }

    pub fn own_bytes(&self, address: u64, size: u64) -> Option<&[u8]> {
        self.memory
            .get(usize::try_from(address.checked_sub(OWN_MEMORY)?).ok()?..)?
            .get(..usize::try_from(size).ok()?)
    }

    /// Where some bytes of the guest are, or why they cannot be read.
    pub fn place(&self, pointer: u64, size: u64) -> Result<Place, String> {
        let guest = self.guest();
        let inside = |&(place, room): &(Place, u64)| {
            let offset = pointer.checked_sub(place.address)?;
            (offset.checked_add(size)? <= room).then(|| place.moved(offset))
        };
        if let Some(place) =
            guest.place(pointer, size, false).or_else(|| self.variables.iter().find_map(inside))
        {
            return Ok(place);
        }
        Err(match guest.verdict(pointer, pointer, size, false) {
            None => return Ok(Place { address: pointer, shadow: None }),
            Some(Kind::Null) => "it reads through a null pointer",
            Some(Kind::UseAfterFree) => {
                "it reads through a dangling pointer, whose block was freed"
            }
            Some(Kind::UseAfterScope) => {
                "it reads through a dangling pointer, whose variable is out of scope"
            }
            Some(_) => "it reads out of bounds",
        }
        .to_owned())
    }

    fn read(&mut self, address: u64, size: u64) -> Outcome<Vec<u8>> {
        if let Some(bytes) = self.own_bytes(address, size) {
            return Ok(bytes.to_vec());
        }
        let (place, guest) = (self.place(address, size)?, self.guest());
        let mut bytes = guest.bytes(place.address, size).ok_or("it reads out of bounds")?.to_vec();
        if guest.first_unset(place, size).is_some()
            && let Some(shadow) = place.shadow.and_then(|shadow| guest.bytes(shadow, size))
        {
            if shadow.iter().all(|&byte| byte == 0xff) {
                return Err(Failure::Unset);
            }
            for (byte, unset) in bytes.iter_mut().zip(shadow) {
                *byte = *byte & !unset | self.filler & unset;
            }
            // A struct may be copied whole although it has padding.
            self.has_read_unset |= size <= 8;
        }
        Ok(bytes)
    }

    fn load(&mut self, address: u64, width: Width, ty: Ty) -> Outcome<Operand> {
        let (bits, unused) =
            (word(&self.read(address, width.bytes().into())?) as i64, 64 - 8 * width.bytes());
        Ok(Operand::from_bits(ty, if width.is_signed() { bits << unused >> unused } else { bits }))
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Outcome<()> {
        if self.own_bytes(address, bytes.len() as u64).is_none() {
            return Err("it would change the program, whose past could then not be replayed".into());
        }
        self.memory[(address - OWN_MEMORY) as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn string(&mut self, address: u64) -> Outcome<Vec<u8>> {
        let mut text = Vec::new();
        loop {
            match self.read(address.wrapping_add(text.len() as u64), 1)?[0] {
                0 => return Ok(text),
                byte => text.push(byte),
            }
        }
    }

    fn call(&mut self, callee: Option<Operand>, call: &Call) -> Outcome<u64> {
        let (pointer, args) = (
            call.callee.as_bits().unwrap_or(0),
            call.args.iter().map(|arg| arg.as_bits().unwrap_or(0)),
        );
        let name = if let Some(Operand::Sym(sym, _)) = callee {
            &self.question.module.symbols[sym].name
        } else {
            ""
        };
        match (pointer, name, &args.collect::<Vec<u64>>()[..]) {
            (0, "strlen", &[text]) => Ok(self.string(text)?.len() as u64),
            (0, "strcmp", &[one, other]) => {
                Ok(self.string(one)?.cmp(&self.string(other)?) as i64 as u64)
            }
            _ if call.signature.has_aggregate()
                || call.signature.named.is_some_and(|named| named as usize != call.args.len()) =>
            {
                Err("the debugger can only call a function whose parameters and result are scalars"
                    .into())
            }
            (_, _, args) => self
                .call_in_copy(pointer, args, &call.signature.params)
                .map_err(|error| format!("the call failed: {error}").into()),
        }
    }

    fn call_in_copy(
        &mut self,
        pointer: u64,
        args: &[u64],
        params: &[Passed],
    ) -> crate::Result<u64> {
        let copy = match &mut self.copy {
            Some(copy) => copy,
            none => none.insert(self.debugger.timeline.scratch_copy()?),
        };
        // The callee may be given the address of a literal, so it gets all of the machine's memory.
        let (memory, world) = copy.memory_and_state();
        let lent = world
            .libc
            .allocate(memory, self.memory.len() as u64 + 1)
            .ok_or(svm::Error::Unsupported("the guest's memory is full"))?;
        memory.write_bytes(lent, &self.memory).map_err(svm::Error::from)?;
        let is_own = |bits: u64| {
            tag_of(bits) == tag_of(OWN_MEMORY) && bits - OWN_MEMORY < self.memory.len() as u64
        };
        let argument = |(&bits, passed): (&u64, &Passed)| match passed.ty() {
            Ty::I32 => Value::I32(bits as i32),
            Ty::I64 if is_own(bits) => Value::I64((bits - OWN_MEMORY + lent) as i64),
            Ty::F32 => Value::F32(f32::from_bits(bits as u32)),
            Ty::F64 => Value::F64(f64::from_bits(bits)),
            _ => Value::I64(bits as i64),
        };
        let arguments: Vec<Value> = args.iter().zip(params).map(argument).collect();
        Ok(copy.call_dynamic(FunctionPointer(pointer), &arguments)?.map_or(0, Value::to_bits))
    }
}
