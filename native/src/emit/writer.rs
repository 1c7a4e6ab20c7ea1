//! The text of one function: operands in their final places, templates, labels, and the data that
//! the code needs.

use std::cell::Cell;
use std::fmt::Write;
use std::marker::PhantomData;

use rustc_hash::FxHashMap;
use svc_codegen::{Label, Location, Reg};
use svc_ir::{Sym, Table, Width};

use super::Frame;
use super::shrink_wrap::Wrapping;
use crate::instruction::{Arg, Base, Form};
use crate::isa::Isa;
use crate::unit::{Unit, add_line};

/// An operand, after allocation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placed {
    pub spot: Spot,
    pub width: Width,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Spot {
    Reg(Reg),
    Immediate(i64),
    Memory(Memory),
    Symbol(Sym, i64),
    /// A runtime function, or a local label of the assembler.
    Runtime(&'static str),
    Label(Label),
    /// The entrance to a block that sets up the frame first.
    Prologue(Label),
    /// The epilogue that rare returns share.
    Epilogue,
    /// One of the function's constants or jump tables.
    Data(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Memory {
    pub origin: Origin,
    pub index: Option<(Reg, u8)>,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    None,
    Reg(Reg),
    Symbol(Sym),
    Data(u32),
}

impl Memory {
    pub fn at(origin: Origin, offset: i64) -> Memory {
        Memory { origin, index: None, offset }
    }
}

impl Spot {
    pub fn sized(self, width: Width) -> Placed {
        Placed { spot: self, width }
    }

    /// As a whole register or word.
    pub fn word(self) -> Placed {
        self.sized(Width::I64)
    }

    /// Whether writing to `other` would change what this means.
    pub fn depends_on(self, other: Spot) -> bool {
        match (self, other) {
            (Spot::Memory(memory), Spot::Reg(reg)) => {
                memory.origin == Origin::Reg(reg)
                    || memory.index.is_some_and(|index| index.0 == reg)
            }
            _ => self == other,
        }
    }
}

/// Read-only data of one function.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Datum {
    Word(u64),
    /// Each entry with whether it goes through the block's prologue.
    Table(Vec<(Label, bool)>),
}

pub(crate) struct Writer<'a, I> {
    pub out: String,
    pub unit: &'a Unit<'a>,
    pub frame: &'a Frame,
    /// Roughly how many instructions the function has.
    pub step_count: usize,
    pub(super) block: Label,
    function: Sym,
    wrapping: &'a Wrapping,
    /// The blocks that the text so far jumps to.
    pub(super) is_named: Table<Label, Cell<bool>>,
    data: FxHashMap<Datum, u32>,
    asm_count: u32,
    /// What the instruction just written computed, if the target noted it.
    last_result: Option<Placed>,
    isa: PhantomData<I>,
}

impl<'a, I: Isa> Writer<'a, I> {
    pub(super) fn new(
        unit: &'a Unit<'a>,
        function: Sym,
        frame: &'a Frame,
        wrapping: &'a Wrapping,
        step_count: usize,
    ) -> Self {
        let (out, data) = (String::with_capacity(256 + 24 * step_count), FxHashMap::default());
        Writer {
            out,
            unit,
            frame,
            step_count,
            block: Label(0),
            function,
            wrapping,
            is_named: wrapping.is_framed.table(Cell::new(false)),
            data,
            asm_count: 0,
            last_result: None,
            isa: PhantomData,
        }
    }

    /// Adds the function's data, and gives all the text.
    pub(super) fn finish(mut self) -> String {
        let mut data: Vec<_> = std::mem::take(&mut self.data).into_iter().collect();
        data.sort_unstable_by_key(|entry| entry.1);
        for (datum, number) in data {
            let section = match datum {
                Datum::Word(_) => ".rodata.cst8,\"aM\",@progbits,8",
                Datum::Table(_) => ".data.rel.ro.local,\"aw\"",
            };
            add_line!(self.out, "\t.section {section}\n\t.balign 8");
            self.define(Spot::Data(number));
            match datum {
                Datum::Word(bits) => add_line!(self.out, "\t.quad {bits:#x}"),
                Datum::Table(entries) => entries
                    .into_iter()
                    .for_each(|entry| self.put(".quad %c0", &[entrance(entry).word()])),
            }
        }
        self.out
    }

    fn datum(&mut self, datum: Datum) -> u32 {
        let next = self.data.len() as u32;
        *self.data.entry(datum).or_insert(next)
    }

    /// Eight bytes of read-only memory with these bits.
    pub fn pooled(&mut self, bits: u64) -> Spot {
        Spot::Memory(Memory::at(Origin::Data(self.datum(Datum::Word(bits))), 0))
    }

    /// A table of the addresses of the successors at these positions.
    pub fn jump_table(&mut self, entries: &[u32], successors: &[Label]) -> Spot {
        let entries =
            entries.iter().map(|&edge| self.named_way_to(successors[edge as usize])).collect();
        Spot::Data(self.datum(Datum::Table(entries)))
    }

    pub(super) fn locate(&mut self, location: Location) -> Spot {
        match location {
            Location::Reg(reg) => Spot::Reg(reg),
            Location::Slot(class, number) => Spot::Memory(self.frame.spill_slot(class, number)),
            Location::Scratch(class) => Spot::Reg(I::scratch(class)),
            Location::Constant(constant) => {
                self.pooled(constant.as_bits().expect("only numbers are left in memory"))
            }
        }
    }

    /// Pairs an instruction's arguments with the locations of its operands.
    pub(super) fn place_all(&mut self, args: &[Arg], locations: &[Location]) -> Vec<Placed> {
        let mut locations = locations.iter().copied();
        let mut next = |writer: &mut Self| {
            writer.locate(locations.next().expect("each operand has a location"))
        };
        let register = |spot| {
            if let Spot::Reg(reg) = spot {
                reg
            } else {
                unreachable!("addresses are made of registers")
            }
        };
        let mut place = |arg: &Arg| match arg.form {
            Form::Value(_) => next(self),
            Form::Reg(reg) => Spot::Reg(reg),
            Form::Immediate(value) => Spot::Immediate(value),
            Form::Symbol(sym, offset) => Spot::Symbol(sym, offset.into()),
            Form::Runtime(name) => Spot::Runtime(name),
            Form::Memory(address) => {
                let memory = match address.base {
                    Base::None => Memory::at(Origin::None, address.offset.into()),
                    Base::Value(_) => {
                        Memory::at(Origin::Reg(register(next(self))), address.offset.into())
                    }
                    Base::Slot(slot) => self.frame.slot(slot, address.offset),
                    Base::Symbol(sym) => Memory::at(Origin::Symbol(sym), address.offset.into()),
                };
                Spot::Memory(Memory {
                    index: address.index.map(|(_, scale)| (register(next(self)), scale)),
                    ..memory
                })
            }
        };
        args.iter().map(|arg| place(arg).sized(arg.width)).collect()
    }

    /// Writes one of the target's own templates.
    pub fn put(&mut self, template: &str, args: &[Placed]) {
        let reached: Vec<Placed>;
        let args = if args.iter().any(|&arg| I::is_out_of_reach(arg)) {
            reached = args.iter().map(|&arg| I::reach(self, arg)).collect();
            &reached
        } else {
            args
        };
        self.last_result = None;
        for line in template.split(';') {
            self.out.push('\t');
            self.expand(line.trim_ascii_start(), args)
                .expect("the target's templates are well formed");
            self.out.push('\n');
        }
    }

    /// Writes the template of an `asm` statement.
    pub(super) fn put_asm(&mut self, template: &str, args: &[Placed]) -> Result<(), String> {
        (self.asm_count, self.last_result) = (self.asm_count + 1, None);
        self.out.push('\t');
        self.expand(&I::asm_dialect(template), args)?;
        self.out.push('\n');
        Ok(())
    }

    fn expand(&mut self, mut template: &str, args: &[Placed]) -> Result<(), String> {
        while let Some(at) = template.bytes().position(|byte| byte == b'%') {
            self.out.push_str(&template[..at]);
            let mut rest = template[at + 1..].chars();
            let modifier = match rest.clone().next() {
                Some('0'..='9') => None,
                _ => rest.next(),
            };
            template = rest.as_str();
            match modifier {
                Some(literal @ ('%' | '{' | '|' | '}')) => self.out.push(literal),
                Some('=') => self.out += &format!("{}{:06}", self.function.0 + 1, self.asm_count),
                _ => {
                    let (digits, rest) =
                        template.split_at(template.bytes().take_while(u8::is_ascii_digit).count());
                    let arg = digits.parse().ok().and_then(|number: usize| args.get(number));
                    if !arg.is_some_and(|&arg| I::write_operand(self, arg, modifier)) {
                        return Err(format!(
                            "invalid operand '%{}{digits}' in asm",
                            String::from_iter(modifier)
                        ));
                    }
                    template = rest;
                }
            }
        }
        self.out.push_str(template);
        Ok(())
    }

    pub fn write(&mut self, text: std::fmt::Arguments) {
        self.out.write_fmt(text).expect("a string takes any text");
    }

    /// Writes a number, or the name of a symbol or label, and tells whether `spot` is such a thing.
    pub fn write_expression(&mut self, spot: Spot) -> bool {
        let (function, names) = (self.function.0, &self.unit.names);
        match spot {
            Spot::Immediate(value) => self.write(format_args!("{value}")),
            Spot::Symbol(sym, 0) => self.out.push_str(&names[sym]),
            Spot::Symbol(sym, offset) => self.write(format_args!("{}{offset:+}", names[sym])),
            Spot::Runtime(name) => self.out.push_str(name),
            Spot::Label(label) => self.write(format_args!(".L{function}_{}", label.0)),
            Spot::Prologue(label) => self.write(format_args!(".LP{function}_{}", label.0)),
            Spot::Epilogue => self.write(format_args!(".LE{function}")),
            Spot::Data(number) => self.write(format_args!(".LD{function}_{number}")),
            Spot::Reg(_) | Spot::Memory(_) => return false,
        }
        true
    }

    /// Notes that the instruction just written computed `result`, and set the flags by it.
    pub fn note_result(&mut self, result: Placed) {
        self.last_result = Some(result);
    }

    pub fn is_last_result(&self, operand: Placed) -> bool {
        self.last_result == Some(operand)
    }

    pub(super) fn define(&mut self, label: Spot) {
        self.last_result = None;
        self.write_expression(label);
        self.out.push_str(":\n");
    }

    fn way_to(&self, label: Label) -> (Label, bool) {
        (label, self.wrapping.has_prologue[label] && !self.wrapping.is_framed[self.block])
    }

    fn named_way_to(&self, label: Label) -> (Label, bool) {
        self.is_named[label].set(true);
        self.way_to(label)
    }

    /// Where the current block has to jump to get to a successor.
    pub fn target(&self, label: Label) -> Spot {
        entrance(self.named_way_to(label))
    }

    /// Whether the current block gets to a successor by running off its end.
    pub fn falls_to(&self, label: Label) -> bool {
        label.0 == self.block.0 + 1 && self.way_to(label).1 == self.wrapping.has_prologue[label]
    }

    pub fn go_to(&mut self, label: Label) {
        if !self.falls_to(label) {
            I::write_jump(self, self.target(label));
        }
    }

    /// Tells the unwinder that the caller's stack pointer is `depth` above `reg`.
    pub fn describe_top(&mut self, reg: Reg, depth: u32) {
        add_line!(self.out, "\t.cfi_def_cfa {},{depth}", I::dwarf_number(reg));
    }

    pub fn describe_saved_registers(&mut self) {
        for &(reg, depth) in &self.frame.saved {
            add_line!(self.out, "\t.cfi_offset {},-{depth}", I::dwarf_number(reg));
        }
    }

    pub fn describe_restored_registers(&mut self) {
        for &(reg, _) in &self.frame.saved {
            add_line!(self.out, "\t.cfi_restore {}", I::dwarf_number(reg));
        }
    }

    pub(super) fn describe_frame(&mut self, has_frame: bool) {
        if has_frame {
            self.describe_top(I::STACK_POINTER, self.frame.size);
            self.describe_saved_registers();
        } else {
            self.describe_top(I::STACK_POINTER, I::RETURN_ADDRESS_BYTES);
            self.describe_restored_registers();
        }
    }
}

fn entrance((label, through_prologue): (Label, bool)) -> Spot {
    if through_prologue { Spot::Prologue(label) } else { Spot::Label(label) }
}
