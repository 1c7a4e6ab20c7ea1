//! Notes, as a function is written, which scope each stretch of it is in and where its variables
//! are.

use rustc_hash::{FxHashMap, FxHashSet};
use svc_codegen::{Code, Label, Location, Step};
use svc_ir::debug::{Home, Variable};
use svc_ir::{Operand, Scope, Sym, Table, Temp};

use super::Writer;
use super::tracking::{self, Holdings};
use crate::debug::{Description, Held, Span, Whereabouts};
use crate::target::Isa;

pub(super) struct Describer {
    start: u32,
    /// Where each stretch of one scope begins.
    scopes: Vec<(u32, Scope)>,
    /// The temporaries that variables equal.
    wanted: FxHashSet<Temp>,
    at_blocks: Table<Label, Option<Holdings>>,
    held: Holdings,
    /// The place that a debugger is now told of for each value, and the label since which.
    open: Vec<(Temp, Location, u32)>,
    closed: FxHashMap<Temp, Vec<(Span, Held)>>,
}

impl Describer {
    pub fn new<I: Isa>(code: &Code<I>, variables: &[Variable]) -> Describer {
        let temp_of = |variable: &Variable| match variable.home {
            Home::Value(value) => value.as_temp(),
            _ => None,
        };
        let wanted = variables.iter().filter_map(temp_of).collect();
        let at_blocks = tracking::at_blocks(code, &wanted);
        Describer {
            start: 0,
            scopes: Vec::new(),
            wanted,
            at_blocks,
            held: Holdings::default(),
            open: Vec::new(),
            closed: FxHashMap::default(),
        }
    }

    pub fn begin<I: Isa>(&mut self, writer: &mut Writer<I>) {
        self.start = writer.point();
    }

    pub fn enter_scope<I: Isa>(&mut self, writer: &mut Writer<I>, scope: Scope) {
        if self.scopes.last().is_none_or(|&(_, last)| last != scope) {
            self.scopes.push((writer.point(), scope));
        }
    }

    pub fn begin_block<I: Isa>(&mut self, writer: &mut Writer<I>, label: Label) {
        self.held = self.at_blocks[label].take().unwrap_or_default();
        self.catch_up(writer);
    }

    pub fn before<I: Isa>(&mut self, writer: &mut Writer<I>, code: &Code<I>, step: Step) {
        self.held.begin(code, step);
        self.catch_up(writer);
    }

    pub fn after<I: Isa>(&mut self, writer: &mut Writer<I>, code: &Code<I>, step: Step) {
        if !self.wanted.is_empty() {
            self.held.end(code, step, &self.wanted);
            self.catch_up(writer);
        }
    }

    /// Ends the spans whose places no longer hold their values, and begins one for each value that
    /// is held and has none.
    fn catch_up<I: Isa>(&mut self, writer: &mut Writer<I>) {
        let is_over = |&mut (value, place, _): &mut _| !self.held.0.contains(&(place, value));
        for (value, place, start) in self.open.extract_if(.., is_over) {
            let held = match place {
                Location::Reg(reg) => {
                    Held::Register((I::FORMAT.dwarf_number)(I::NUMBERING.real(reg)))
                }
                Location::Slot(class, number) => {
                    let Some(height) = writer.frame.height_of_spill(class, number) else {
                        continue;
                    };
                    Held::Frame(height)
                }
                Location::Constant(_) | Location::Scratch(_) => continue,
            };
            self.closed.entry(value).or_default().push((Span { start, end: writer.point() }, held));
        }
        for &(place, value) in &self.held.0 {
            if self.open.iter().all(|&(other, ..)| other != value) {
                self.open.push((value, place, writer.point()));
            }
        }
    }

    pub fn finish<I: Isa>(
        mut self,
        writer: &mut Writer<I>,
        sym: Sym,
        variables: &[Variable],
    ) -> Description {
        self.held = Holdings::default();
        self.catch_up(writer);
        let whole = Span { start: self.start, end: writer.point() };
        let ends = self.scopes.iter().skip(1).map(|&(start, _)| start).chain([whole.end]);
        let scopes =
            self.scopes.iter().zip(ends).map(|(&(start, scope), end)| (Span { start, end }, scope));
        let height_of = |slot| writer.frame.height_of(slot);
        let whereabouts = |variable: &Variable| match variable.home {
            Home::Unknown => None,
            Home::Value(Operand::Temp(temp)) => {
                self.closed.get(&temp).cloned().map(Whereabouts::Moving)
            }
            Home::Value(value) => value.as_bits().map(Whereabouts::Constant),
            Home::In(slot) => height_of(slot).map(Whereabouts::InFrame),
            Home::Behind(slot) => height_of(slot).map(Whereabouts::BehindFrame),
        };
        let lengths = |variable: &Variable| {
            variable.lengths.iter().map_while(|&slot| height_of(slot)).collect()
        };
        Description {
            sym,
            whole,
            scopes: scopes.collect(),
            variables: variables.iter().map(|it| (whereabouts(it), lengths(it))).collect(),
        }
    }
}
