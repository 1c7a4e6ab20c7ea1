//! Encodes the stream of items, and gives each jump the shortest form that reaches its label.
//!
//! All but the jumps and the padding are encoded once. Those two kinds of *gap* then start small
//! and grow until none has to. Each round costs O(gaps), and few rounds are needed.

use svc_ir::Sym;
use svc_isa::{Code, Fixup, Instruction};

use super::{Contents, Definition, Format, Item, Part, Section, Unwind};
use crate::debug::Description;

/// A chain of jumps could need a round for each. After this many, all take their longest form.
const MOST_ROUNDS: usize = 32;

pub(crate) struct Assembled<'a> {
    pub parts: Vec<AssembledPart<'a>>,
    /// For each local label, the position of its part and its offset there.
    pub labels: Vec<(usize, usize)>,
    pub description: Option<Box<Description>>,
}

pub(crate) struct AssembledPart<'a> {
    pub section: Section<'a>,
    pub align: u32,
    pub symbol: Option<Sym>,
    pub code: Code,
    /// The zeros that follow the code's bytes. All of a section without contents is counted here.
    pub zeros: u64,
    /// Each with its offset.
    pub unwind: Vec<(usize, Unwind)>,
    pub lines: Vec<LineRow>,
}

pub(crate) struct LineRow {
    pub offset: usize,
    pub file: u32,
    pub line: u32,
}

pub(crate) fn assemble<'a, T: Instruction>(
    format: &Format,
    definition: Definition<'a, T>,
) -> Assembled<'a> {
    let mut labels = vec![(0, 0); definition.label_count as usize];
    let mut parts = Vec::with_capacity(definition.parts.len());
    for (number, part) in definition.parts.into_iter().enumerate() {
        let mut draft = Draft::new(format, &part, labels.len());
        draft.size_gaps();
        for &label in &draft.defined_labels {
            labels[label as usize] = (number, draft.offset(draft.labels[label as usize]));
        }
        parts.push(draft.finish(part));
    }
    Assembled { parts, labels, description: definition.description }
}

/// A place in a draft: so many fixed bytes and so many gaps come before it.
#[derive(Clone, Copy, Default)]
struct Mark {
    bytes: usize,
    gaps: usize,
}

struct Gap<T> {
    /// So many fixed bytes come before it.
    bytes: usize,
    filling: Filling<T>,
    size: usize,
}

enum Filling<T> {
    Jump(T, u32),
    Padding { multiple: usize, most: usize },
}

struct Draft<T> {
    fixed: Code,
    zeros: u64,
    gaps: Vec<Gap<T>>,
    /// For each number of gaps, the size of that many together.
    growth: Vec<usize>,
    labels: Vec<Mark>,
    defined_labels: Vec<u32>,
    unwind: Vec<(Mark, Unwind)>,
    lines: Vec<(Mark, u32, u32)>,
}

impl<T: Instruction> Draft<T> {
    fn new(format: &Format, part: &Part<T>, label_count: usize) -> Self {
        let mut draft = Draft {
            fixed: Code::default(),
            zeros: 0,
            gaps: Vec::new(),
            growth: Vec::new(),
            labels: vec![Mark::default(); label_count],
            defined_labels: Vec::new(),
            unwind: Vec::new(),
            lines: Vec::new(),
        };
        if part.section.is_code {
            draft.fixed.bytes.reserve(4 * part.items.len());
        }
        for item in &part.items {
            draft.add(format, item);
        }
        debug_assert!(part.section.contents != Contents::Zeros || draft.fixed.bytes.is_empty());
        draft
    }

    fn add(&mut self, format: &Format, item: &Item<T>) {
        if let Item::Zeros(count) = *item {
            self.zeros += count;
            return;
        }
        if self.zeros > 0 {
            let end = self.fixed.bytes.len() + std::mem::take(&mut self.zeros) as usize;
            self.fixed.bytes.resize(end, 0);
        }
        let here = Mark { bytes: self.fixed.bytes.len(), gaps: self.gaps.len() };
        let gap = |filling, size| Gap { bytes: here.bytes, filling, size };
        match *item {
            Item::Inst(inst) => match inst.jump_label() {
                Some(label) => self.gaps.push(gap(Filling::Jump(inst, label), inst.jump_size(0))),
                None => inst.encode(&mut self.fixed),
            },
            Item::Label(label) | Item::Point(label) => {
                self.labels[label as usize] = here;
                self.defined_labels.push(label);
            }
            Item::Align { bytes, most_padding } => {
                let filling =
                    Filling::Padding { multiple: bytes.into(), most: most_padding.into() };
                self.gaps.push(gap(filling, 0));
            }
            Item::Unwind(unwind) => self.unwind.push((here, unwind)),
            Item::Line { file, line } => self.lines.push((here, file, line)),
            Item::Bytes(bytes) => self.fixed.bytes.extend_from_slice(bytes),
            Item::Word(bits) => self.fixed.put(bits, 8),
            Item::Address(symbol, offset) => {
                self.fixed.refer(format.address, symbol, offset);
                self.fixed.put(0, 8);
            }
            Item::Zeros(_) => {}
            Item::Asm(_) => unreachable!("a module with `asm` text goes to the assembler"),
        }
    }

    fn offset(&self, mark: Mark) -> usize {
        mark.bytes + self.growth[mark.gaps]
    }

    /// The distance from the start of a gap to a label.
    fn distance(&self, gap: usize, label: u32) -> i64 {
        let start = self.gaps[gap].bytes + self.growth[gap];
        self.offset(self.labels[label as usize]) as i64 - start as i64
    }

    fn size_gaps(&mut self) {
        for round in 0.. {
            self.lay_out();
            let mut has_grown = false;
            for position in 0..self.gaps.len() {
                let Filling::Jump(inst, label) = self.gaps[position].filling else { continue };
                let distance =
                    if round < MOST_ROUNDS { self.distance(position, label) } else { i64::MAX };
                let needed = inst.jump_size(distance);
                if needed > self.gaps[position].size {
                    self.gaps[position].size = needed;
                    has_grown = true;
                }
            }
            if !has_grown {
                return;
            }
        }
    }

    /// Works out the padding and the growth from the present sizes of the jumps.
    fn lay_out(&mut self) {
        let mut total = 0;
        self.growth.clear();
        for gap in &mut self.gaps {
            self.growth.push(total);
            if let Filling::Padding { multiple, most } = gap.filling {
                let start = gap.bytes + total;
                let padding = start.next_multiple_of(multiple) - start;
                gap.size = if padding <= most { padding } else { 0 };
            }
            total += gap.size;
        }
        self.growth.push(total);
    }

    fn finish<'a>(mut self, part: Part<'a, T>) -> AssembledPart<'a> {
        let unwind = self.unwind.iter().map(|&(mark, rule)| (self.offset(mark), rule)).collect();
        let row = |&(mark, file, line)| LineRow { offset: self.offset(mark), file, line };
        let lines = self.lines.iter().map(row).collect();
        let code = if self.gaps.is_empty() { std::mem::take(&mut self.fixed) } else { self.fill() };
        let Part { section, align, symbol, .. } = part;
        AssembledPart { section, align, symbol, code, zeros: self.zeros, unwind, lines }
    }

    /// Copies the fixed bytes with the gaps filled in between them.
    fn fill(&self) -> Code {
        let mut code = Code::default();
        code.bytes.reserve(self.fixed.bytes.len() + self.growth[self.gaps.len()] + 8);
        let mut fixups = self.fixed.fixups.iter().peekable();
        let mut copied = 0;
        for position in 0..=self.gaps.len() {
            let gap = self.gaps.get(position);
            let end = gap.map_or(self.fixed.bytes.len(), |gap| gap.bytes);
            while let Some(&fixup) = fixups.next_if(|fixup| fixup.offset < end) {
                code.fixups.push(Fixup { offset: fixup.offset + self.growth[position], ..fixup });
            }
            code.bytes.extend_from_slice(&self.fixed.bytes[copied..end]);
            copied = end;
            match gap {
                Some(&Gap { filling: Filling::Jump(inst, label), size, .. }) => {
                    inst.encode_jump(self.distance(position, label), size, &mut code);
                }
                Some(padding) => T::pad(padding.size, &mut code),
                None => {}
            }
        }
        code
    }
}
