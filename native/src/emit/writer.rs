//! The items of one function: instructions, labels, unwind rules, and the data that the code needs.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use svc_codegen::{CodeBlock, Label, Location};
use svc_ir::{Arena, Func, Index, Sym, Table};
use svc_isa::{Memory, Place, Reg, Symbol};

use super::Frame;
use super::shrink_wrap::Wrapping;
use crate::output::{Item, Part, Section, Spelling, Unwind};
use crate::select::{FrameNeeds, WideVectors};
use crate::target::{Emit, Machine, return_address_bytes};
use crate::unit::{Unit, global};

/// What a call or a sibling call goes to.
#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Symbol(Symbol),
    Reg(Reg),
}

/// Local labels are numbered thus: one for each block, then the others as they are asked for.
pub(crate) struct Writer<'a, I: Machine> {
    pub unit: &'a Unit<'a>,
    pub frame: &'a Frame,
    /// Roughly how many instructions the function has.
    pub step_count: usize,
    pub(super) block: Label,
    frequencies: Table<Label, f32>,
    pub items: Vec<Item<'static, I::Real>>,
    pub label_count: u32,
    /// Whether some jump names each block's label.
    pub(super) is_named: Table<Label, bool>,
    function: Sym,
    is_small: bool,
    needs: &'a FrameNeeds,
    /// The labels of the constant vectors follow from this one.
    pub(super) first_vector_label: u32,
    wrapping: &'a Wrapping,
    /// The label before each prologue that is not at the function's start.
    prologues: FxHashMap<Label, u32>,
    /// The label of each eight bytes of read-only data.
    constants: FxHashMap<u64, u32>,
    /// The label of each eight bytes that hold a symbol's address.
    addresses: FxHashMap<Sym, u32>,
    /// The label of each jump table, by the labels that it holds.
    tables: FxHashMap<Vec<u32>, u32>,
}

impl<'a, I: Emit> Writer<'a, I> {
    pub(super) fn new(
        unit: &'a Unit<'a>,
        function: Sym,
        frame: &'a Frame,
        needs: &'a FrameNeeds,
        wrapping: &'a Wrapping,
        blocks: &Arena<Label, CodeBlock>,
    ) -> Self {
        let step_count = blocks.values().map(|block| block.steps.len()).sum();
        Writer {
            unit,
            frame,
            step_count,
            block: Label(0),
            frequencies: blocks.values().map(|block| block.frequency).collect(),
            is_small: unit.module.symbols[function]
                .as_func()
                .is_some_and(|func| func.attributes.small),
            items: Vec::with_capacity(16 + step_count + step_count / 2),
            needs,
            first_vector_label: wrapping.is_framed.len() as u32,
            label_count: (wrapping.is_framed.len() + needs.constants.len()) as u32,
            is_named: wrapping.is_framed.table(false),
            function,
            wrapping,
            prologues: FxHashMap::default(),
            constants: FxHashMap::default(),
            addresses: FxHashMap::default(),
            tables: FxHashMap::default(),
        }
    }

    /// The parts that hold the function's constants and jump tables.
    pub(super) fn data_parts<'p>(&self) -> Vec<Part<'p, I::Real>> {
        let (align, words) = self.constant_items();
        let addresses = self.address_items();
        // In a shared section, a jump table would keep its function from being dropped.
        let suffix = match self.unit.options.choices.function_sections {
            true => format!(".{}", self.unit.name(self.function.0)),
            false => String::new(),
        };
        let mut parts = Vec::new();
        for (section, align, items) in
            [(".rodata", align, words), (".data.rel.ro.local", 8, addresses)]
        {
            if !items.is_empty() {
                parts.push(Part {
                    section: Section::named(format!("{section}{suffix}")),
                    align,
                    symbol: None,
                    items,
                });
            }
        }
        parts
    }

    /// The constant vectors and numbers, and the alignment that they need.
    fn constant_items<'p>(&self) -> (u32, Vec<Item<'p, I::Real>>) {
        let mut constants: Vec<_> = self.constants.iter().collect();
        constants.sort_unstable_by_key(|&(_, label)| label);
        // With the widest first, each vector is aligned to its size.
        let mut vectors: Vec<_> = self.needs.constants.iter().collect();
        vectors.sort_unstable_by_key(|&(bytes, number)| (Reverse(bytes.len()), number));
        let align = vectors.first().map_or(8, |(bytes, _)| bytes.len() as u32);
        let mut words = Vec::new();
        for (bytes, number) in vectors {
            words.push(Item::Label(self.first_vector_label + number));
            words.extend(
                bytes.as_chunks().0.iter().map(|&word| Item::Word(u64::from_le_bytes(word))),
            );
        }
        for (&bits, &label) in constants {
            words.extend([Item::Label(label), Item::Word(bits)]);
        }
        (align, words)
    }

    /// The jump tables and the addresses of symbols, which the loader has to write.
    fn address_items<'p>(&self) -> Vec<Item<'p, I::Real>> {
        let mut tables: Vec<_> = self.tables.iter().collect();
        tables.sort_unstable_by_key(|&(_, label)| label);
        let mut addresses = Vec::new();
        for (entries, &label) in tables {
            addresses.push(Item::Label(label));
            addresses.extend(entries.iter().map(|&entry| Item::Address(Symbol::Local(entry), 0)));
        }
        let mut symbols: Vec<_> = self.addresses.iter().collect();
        symbols.sort_unstable_by_key(|&(_, label)| label);
        for (&sym, &label) in symbols {
            addresses.extend([Item::Label(label), Item::Address(global(sym), 0)]);
        }
        addresses
    }

    pub fn put(&mut self, inst: I::Inst<Reg>) {
        let inst = if self.is_small { I::shortened(inst) } else { inst };
        self.items.push(Item::Inst(I::adapted(inst, self.needs.features).into()));
    }

    /// Comes before a call or a return, unless that may hand a wide vector over.
    pub(super) fn clear_upper_parts(&mut self, is_call: bool) {
        let WideVectors { in_calls, in_result } = self.needs.hands_over;
        let are_needed = if is_call { in_calls } else { in_result };
        if let Some(clear) = I::CLEAR_UPPER.filter(|_| self.frame.float_bytes > 16 && !are_needed) {
            self.put(clear);
        }
    }

    /// The instruction that has just been written, unless a jump may lead past it.
    pub fn last_inst(&self) -> Option<&I::Real> {
        match self.items.iter().rfind(|item| !matches!(item, Item::Line { .. } | Item::Point(_)))? {
            Item::Inst(inst) => Some(inst),
            _ => None,
        }
    }

    pub fn func(&self) -> &'a Func {
        self.unit.module.symbols[self.function].as_func().expect("only a function has code")
    }

    /// The labels that some jump table leads to.
    pub fn table_targets(&self) -> FxHashSet<u32> {
        self.tables.keys().flatten().copied().collect()
    }

    pub fn spelling(&self) -> Spelling<'a> {
        Spelling { unit: self.unit, owner: self.function }
    }

    pub fn new_label(&mut self) -> u32 {
        self.label_count += 1;
        self.label_count - 1
    }

    pub fn define(&mut self, label: u32) {
        self.items.push(Item::Label(label));
    }

    /// Eight bytes of read-only memory with these bits.
    pub fn pooled(&mut self, bits: u64) -> Memory {
        let label = numbered(&mut self.constants, bits, &mut self.label_count);
        Memory::of(Symbol::Local(label), 0)
    }

    /// Eight bytes that hold the address of a symbol.
    pub fn pooled_address(&mut self, sym: Sym) -> Memory {
        Memory::of(Symbol::Local(numbered(&mut self.addresses, sym, &mut self.label_count)), 0)
    }

    /// A label for the place that has been reached, which only debug information names.
    pub(super) fn point(&mut self) -> u32 {
        if let Some(&Item::Point(label)) = self.items.last() {
            return label;
        }
        let label = self.new_label();
        self.items.push(Item::Point(label));
        label
    }

    /// A table of the addresses of the successors at these positions.
    pub fn jump_table(&mut self, entries: &[u32], successors: &[Label]) -> Symbol {
        let entries = entries.iter().map(|&edge| self.target(successors[edge as usize])).collect();
        Symbol::Local(numbered(&mut self.tables, entries, &mut self.label_count))
    }

    pub(super) fn locate(&mut self, location: Location) -> Place {
        match location {
            Location::Reg(reg) => Place::Reg(I::NUMBERING.real(reg)),
            Location::Slot(class, number) => self.frame.spill_slot(class, number).into(),
            Location::Scratch(class) => Place::Reg(I::scratch(class)),
            Location::Constant(constant) => {
                self.pooled(constant.as_bits().expect("only numbers are left in memory")).into()
            }
        }
    }

    /// Whether the current block has to enter a successor through that one's prologue.
    fn needs_prologue(&self, label: Label) -> bool {
        self.wrapping.has_prologue[label] && !self.wrapping.is_framed[self.block]
    }

    pub(super) fn prologue_label(&mut self, label: Label) -> u32 {
        numbered(&mut self.prologues, label, &mut self.label_count)
    }

    /// The label that the current block has to jump to, to get to a successor.
    pub fn target(&mut self, label: Label) -> u32 {
        if self.needs_prologue(label) {
            return self.prologue_label(label);
        }
        self.is_named[label] = true;
        label.0
    }

    /// Whether the current block gets to a successor by running off its end.
    pub fn falls_to(&self, label: Label) -> bool {
        label.index() == self.block.index() + 1
            && self.needs_prologue(label) == self.wrapping.has_prologue[label]
    }

    pub fn go_to(&mut self, label: Label) {
        if !self.falls_to(label) {
            let target = self.target(label);
            I::write_jump(self, target);
        }
    }

    /// Whether a branch had better test for its second successor. It jumps to the one that it tests
    /// for, so that should not be the next block; and of two jumps, the likelier comes first.
    pub fn prefers_reversed(&self, taken: Label, other: Label) -> bool {
        self.falls_to(taken)
            || (!self.falls_to(other) && self.frequencies[other] > self.frequencies[taken])
    }

    pub fn describe(&mut self, unwind: Unwind) {
        self.items.push(Item::Unwind(unwind));
    }

    /// Tells the unwinder that the caller's stack pointer is `depth` above `reg`.
    pub fn describe_top(&mut self, reg: Reg, depth: u32) {
        self.describe(Unwind::Top { reg, depth });
    }

    pub fn describe_saved_registers(&mut self) {
        for &(reg, depth) in &self.frame.saved {
            self.describe(Unwind::Saved { reg, depth });
        }
    }

    pub fn describe_restored_registers(&mut self) {
        for &(reg, _) in &self.frame.saved {
            self.describe(Unwind::Restored(reg));
        }
    }

    pub(super) fn describe_frame(&mut self, has_frame: bool) {
        if self.frame.signs_return {
            self.describe(Unwind::ToggleSigning);
        }
        if has_frame {
            self.describe_top(I::STACK_POINTER, self.frame.size);
            self.describe_saved_registers();
        } else {
            self.describe_top(I::STACK_POINTER, return_address_bytes::<I>());
            self.describe_restored_registers();
        }
    }
}

/// The label of `key`, which takes the next number if it has none yet.
fn numbered<K: std::hash::Hash + Eq>(
    labels: &mut FxHashMap<K, u32>,
    key: K,
    count: &mut u32,
) -> u32 {
    *labels.entry(key).or_insert_with(|| {
        *count += 1;
        *count - 1
    })
}
