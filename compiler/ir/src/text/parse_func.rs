//! Parses a function: its header, declarations, labels, phis and exits.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Parsed};
use super::parse::{BodyLines, Symbols};
use super::settle::settle_types;
use super::{ParseError, natural_type};
use crate::debug::{Home, SourceType, Variable};
use crate::{
    Block, Case, Cond, Exit, Feature, Func, Inlining, Loc, Operand, Protector, Quad, Scope,
    ScopeData, Signature, Slot, SlotData, Switch, Table, Temp, Test, Ty,
};

pub(super) struct FuncParser<'a, 'p> {
    pub cursor: &'p mut Cursor<'a>,
    symbols: &'p mut Symbols<'a>,
    func: Func,
    temps: FxHashMap<Cow<'a, str>, Temp>,
    slots: FxHashMap<Cow<'a, str>, Slot>,
    labels: FxHashMap<Cow<'a, str>, Block>,
    /// The line of each temporary's first mention, until it is assigned.
    untyped: Table<Temp, Option<usize>>,
    /// The same for each label, until it is placed.
    unplaced: Table<Block, Option<usize>>,
    /// The blocks in the order of the text, with their lines.
    placed: Vec<(Block, Vec<usize>)>,
    /// The block that has no exit yet.
    open: Option<Block>,
    phis: FxHashMap<Block, Vec<Phi>>,
    loc: Loc,
}

struct Phi {
    line: usize,
    /// What it takes from each block.
    values: FxHashMap<Block, Operand>,
}

impl<'a, 'p> FuncParser<'a, 'p> {
    /// Parses what follows the function's name.
    pub fn parse(
        cursor: &'p mut Cursor<'a>,
        symbols: &'p mut Symbols<'a>,
        lines: &mut BodyLines,
    ) -> Parsed<Func> {
        let mut parser = FuncParser {
            cursor,
            symbols,
            func: Func::new(Signature::default()),
            temps: FxHashMap::default(),
            slots: FxHashMap::default(),
            labels: FxHashMap::default(),
            untyped: Table::new(),
            unplaced: vec![None].into(),
            placed: vec![(Func::ENTRY, Vec::new())],
            open: Some(Func::ENTRY),
            phis: FxHashMap::default(),
            loc: Loc::default(),
        };
        parser.header()?;
        while parser.cursor.next_line_of_body()? {
            parser.line()?;
        }
        parser.finish(lines)
    }

    fn header(&mut self) -> Parsed<()> {
        self.cursor.expect("(")?;
        while self.cursor.list_continues(self.func.params().is_empty(), ")")? {
            if self.cursor.eat("...") {
                self.func.signature.named = Some(self.func.params().len() as u32);
                self.cursor.expect(")")?;
                break;
            }
            let temp = self.temp()?;
            self.cursor.expect(":")?;
            let passed = self.cursor.passed()?;
            self.assign(temp, Some(passed.ty()), None)?;
            self.func.signature.params.push(passed);
            self.func.blocks[Func::ENTRY].params.push(temp);
        }
        self.func.signature.result = self.cursor.after("->", Cursor::passed)?;
        self.attributes()
    }

    /// Parses the attributes, and the brace after them.
    fn attributes(&mut self) -> Parsed<()> {
        let (cursor, attributes) = (&mut *self.cursor, &mut self.func.attributes);
        loop {
            if let Some(inlining) = cursor.keyword(Inlining::from_name) {
                attributes.inlining = inlining;
            } else if cursor.eat("optnone") {
                attributes.optnone = true;
            } else if cursor.eat("naked") {
                (attributes.naked, attributes.optnone) = (true, true);
            } else if cursor.eat("cold") {
                attributes.cold = true;
            } else if cursor.eat("small") {
                attributes.small = true;
            } else if let Some(protector) = cursor.keyword(Protector::from_name) {
                attributes.protector = protector;
            } else if cursor.eat("profiled") {
                attributes.profiled = true;
            } else if cursor.eat("realigns") {
                attributes.realigns = true;
            } else if cursor.eat("fast_math") {
                attributes.fast_math = true;
            } else if cursor.eat("no_vectorize") {
                attributes.no_vectorize = true;
            } else if cursor.eat("uses") {
                let feature =
                    cursor.expect_keyword("a feature, such as avx2", Feature::from_name)?;
                attributes.features = attributes.features.with(feature);
            } else if cursor.eat("constructor") {
                attributes.constructor = Some(cursor.integer()?);
            } else if cursor.eat("destructor") {
                attributes.destructor = Some(cursor.integer()?);
            } else if cursor.eat("align") {
                attributes.align = Some(cursor.integer()?);
            } else {
                return cursor.expect("{");
            }
        }
    }

    fn line(&mut self) -> Parsed<()> {
        if self.cursor.eat("label") {
            self.place_label()
        } else if self.cursor.eat("slot") {
            self.declare_slot()
        } else if self.cursor.eat("scope") {
            self.declare_scope()
        } else if self.cursor.eat("parameter") {
            self.describe_variable(true)
        } else if self.cursor.eat("variable") {
            self.describe_variable(false)
        } else if self.cursor.eat("temp") {
            let (temp, ty) = self.destination()?;
            self.assign(temp, ty, None)
        } else if let Some(block) = self.open {
            self.statement(block)
        } else {
            self.cursor.expected("a label, since the block has ended")
        }
    }

    fn declare_slot(&mut self) -> Parsed<()> {
        let name = self.cursor.name("$")?;
        let (size, align) = (self.cursor.labelled("size")?, self.cursor.labelled("align")?);
        let slot = self.func.slots.push(SlotData { size, align, name: Some(name.as_ref().into()) });
        if self.slots.insert(name, slot).is_some() {
            return self.cursor.error("this slot is declared twice");
        }
        Ok(())
    }

    fn declare_scope(&mut self) -> Parsed<()> {
        if self.cursor.integer::<usize>()? != self.func.scopes.len() {
            return self.cursor.error("scopes are numbered in order, from 0");
        }
        let (file, function) = (self.cursor.string()?.into(), self.cursor.string()?.into());
        let called_from = if self.cursor.eat("from") { Some(self.position()?) } else { None };
        let within = self.cursor.after("within", Cursor::integer)?.map(Scope);
        self.func.scopes.push(ScopeData { file, function, called_from, within });
        Ok(())
    }

    fn describe_variable(&mut self, is_parameter: bool) -> Parsed<()> {
        let (name, ty) = (self.cursor.string()?.into(), SourceType(self.cursor.labelled("type")?));
        let Loc { scope, line } = self.position()?;
        let home = if self.cursor.eat("=") {
            match self.operand()? {
                Operand::Sym(..) | Operand::Slot(..) => {
                    return self.cursor.error("a variable equals a number or a temporary");
                }
                value => Home::Value(value),
            }
        } else if self.cursor.eat("in") {
            Home::In(self.whole_slot()?)
        } else if self.cursor.eat("behind") {
            Home::Behind(self.whole_slot()?)
        } else {
            Home::Unknown
        };
        let mut lengths = Vec::new();
        while self.cursor.eat("length") {
            lengths.push(self.whole_slot()?);
        }
        self.func.variables.push(Variable { name, ty, scope, line, is_parameter, home, lengths });
        Ok(())
    }

    fn whole_slot(&mut self) -> Parsed<Slot> {
        match self.operand()? {
            Operand::Slot(slot, 0) => Ok(slot),
            _ => self.cursor.error("a variable's place is a whole slot"),
        }
    }

    fn position(&mut self) -> Parsed<Loc> {
        self.cursor.expect("!")?;
        let first = self.cursor.integer()?;
        let (scope, line) =
            if self.cursor.eat(":") { (first, self.cursor.integer()?) } else { (0, first) };
        Ok(Loc { scope: Scope(scope), line })
    }

    /// Starts a block. One that is still open falls into it.
    fn place_label(&mut self) -> Parsed<()> {
        let entry = &self.func.blocks[Func::ENTRY];
        if self.open == Some(Func::ENTRY) && entry.quads.is_empty() && entry.name.is_none() {
            let name = self.cursor.name("")?;
            self.func.blocks[Func::ENTRY].name = Some(name.as_ref().into());
            self.labels.insert(name, Func::ENTRY);
            return Ok(());
        }
        let block = self.label()?;
        if self.unplaced[block].take().is_none() {
            return self.cursor.error("this label is placed twice");
        }
        self.close(Exit::jump(block));
        self.placed.push((block, Vec::new()));
        self.open = Some(block);
        Ok(())
    }

    fn close(&mut self, exit: Exit) {
        if let Some(block) = self.open.take() {
            (self.func.blocks[block].exit, self.func.blocks[block].exit_loc) = (exit, self.loc);
            self.record_line();
        }
    }

    fn record_line(&mut self) {
        if let Some((_, lines)) = self.placed.last_mut() {
            lines.push(self.cursor.line);
        }
    }

    fn statement(&mut self, block: Block) -> Parsed<()> {
        if let Some(exit) = self.exit()? {
            self.update_position()?;
            self.close(exit);
            return Ok(());
        }
        let (dest, op) = if self.cursor.at("%") {
            let (dest, ty) = self.destination()?;
            self.cursor.expect("=")?;
            if self.cursor.eat("phi") {
                return self.phi(block, dest, ty);
            }
            let op = self.op(Some(ty.or(self.known_type(dest.into())).unwrap_or(Ty::I32)))?;
            self.assign(dest, ty, natural_type(&op, |operand| self.known_type(operand)))?;
            (Some(dest), op)
        } else {
            (None, self.op(None)?)
        };
        self.update_position()?;
        self.func.blocks[block].quads.push(Quad { dest, op, loc: self.loc });
        self.record_line();
        Ok(())
    }

    fn update_position(&mut self) -> Parsed<()> {
        if self.cursor.at("!") {
            self.loc = self.position()?;
        }
        Ok(())
    }

    fn phi(&mut self, block: Block, dest: Temp, ty: Option<Ty>) -> Parsed<()> {
        if block == Func::ENTRY || !self.func.blocks[block].quads.is_empty() {
            return self.cursor.error("a phi stands at the start of a block other than the first");
        }
        let (mut values, mut natural) = (FxHashMap::default(), None);
        self.cursor.expect("(")?;
        while self.cursor.list_continues(values.is_empty(), ")")? {
            let from = self.label()?;
            self.cursor.expect(":")?;
            let value = self.operand()?;
            natural = natural.or(self.known_type(value));
            values.insert(from, value);
        }
        self.func.blocks[block].params.push(dest);
        self.phis.entry(block).or_default().push(Phi { line: self.cursor.line, values });
        self.assign(dest, ty, natural)
    }

    fn exit(&mut self) -> Parsed<Option<Exit>> {
        Ok(Some(if self.cursor.eat("jump") {
            Exit::jump(self.label()?)
        } else if self.cursor.eat("cjump") {
            let left = self.operand()?;
            let test =
                self.rest_of_test(left)?.unwrap_or(Test::new(left, Cond::Ne, Operand::I32(0)));
            let then = self.label()?;
            self.cursor.expect(",")?;
            let edges = [then.into(), self.label()?.into()];
            let expected = self.cursor.keyword(|word| match word {
                "likely" => Some(true),
                "unlikely" => Some(false),
                _ => None,
            });
            Exit::Branch { test, edges, expected }
        } else if self.cursor.eat("switch") {
            Exit::Switch(self.switch()?)
        } else if self.cursor.eat("return") {
            let has_value = !self.cursor.at_line_end() && !self.cursor.at("!");
            Exit::Return(if has_value { Some(self.operand()?) } else { None })
        } else if self.cursor.eat("unreachable") {
            Exit::Unreachable
        } else {
            return Ok(None);
        }))
    }

    fn switch(&mut self) -> Parsed<Switch> {
        let mut switch =
            Switch { value: self.operand()?, cases: Vec::new(), edges: vec![Func::ENTRY.into()] };
        let mut positions = FxHashMap::default();
        self.cursor.expect("(")?;
        while self.cursor.list_continues(switch.cases.is_empty(), ")")? {
            let low = self.cursor.integer()?;
            let high = if self.cursor.eat("to") { self.cursor.integer()? } else { low };
            self.cursor.expect(":")?;
            let to = self.label()?;
            let edge = *positions.entry(to).or_insert_with(|| {
                switch.edges.push(to.into());
                switch.edges.len() as u32 - 1
            });
            switch.cases.push(Case { low, high, edge });
        }
        self.cursor.expect("else")?;
        switch.edges[0] = self.label()?.into();
        switch.cases.sort_by_key(|case| case.low);
        Ok(switch)
    }

    fn label(&mut self) -> Parsed<Block> {
        let name = self.cursor.name("")?;
        if let Some(&block) = self.labels.get(&name) {
            return Ok(block);
        }
        let block = self.func.new_block();
        self.func.blocks[block].name = Some(name.as_ref().into());
        self.unplaced.push(Some(self.cursor.line));
        self.labels.insert(name, block);
        Ok(block)
    }

    fn temp(&mut self) -> Parsed<Temp> {
        let name = self.cursor.name("%")?;
        if let Some(&temp) = self.temps.get(&name) {
            return Ok(temp);
        }
        let temp = self.func.temps.push(Ty::I32);
        self.func.names.insert(temp, name.as_ref().into());
        self.untyped.push(Some(self.cursor.line));
        self.temps.insert(name, temp);
        Ok(temp)
    }

    fn destination(&mut self) -> Parsed<(Temp, Option<Ty>)> {
        Ok((self.temp()?, self.cursor.after(":", Cursor::ty)?))
    }

    fn known_type(&self, operand: Operand) -> Option<Ty> {
        operand
            .as_temp()
            .is_none_or(|temp| self.untyped[temp].is_none())
            .then(|| self.func.ty(operand))
    }

    /// The first assignment gives a temporary its type.
    fn assign(&mut self, temp: Temp, written: Option<Ty>, natural: Option<Ty>) -> Parsed<()> {
        let (name, earlier) = (&self.func.names[&temp], self.known_type(temp.into()));
        match (earlier, written.or(earlier).or(natural)) {
            (_, None) => {
                self.cursor.error(format!("give the type of %{name}, as in `%{name}: i32 = …`"))
            }
            (Some(earlier), Some(ty)) if earlier != ty => {
                self.cursor.error(format!("%{name} is already an {earlier}"))
            }
            (_, Some(ty)) => {
                self.func.temps[temp] = ty;
                self.untyped[temp] = None;
                Ok(())
            }
        }
    }

    pub fn operand(&mut self) -> Parsed<Operand> {
        if self.cursor.at("%") {
            return self.temp().map(Operand::Temp);
        }
        let Some(sigil) = ["@", "$"].into_iter().find(|sigil| self.cursor.at(sigil)) else {
            return self.cursor.constant();
        };
        let (name, offset) = self.cursor.name_and_offset(sigil)?;
        let base = match self.slots.get(&name) {
            _ if sigil == "@" => Operand::from(self.symbols.mention(name)),
            Some(&slot) => slot.into(),
            None => return self.cursor.error(format!("the slot ${name} is not declared")),
        };
        base.displaced(offset)
            .map_or_else(|| self.cursor.error("an address's offset must fit in 32 bits"), Ok)
    }

    fn finish(mut self, lines: &mut BodyLines) -> Parsed<Func> {
        if self.open.is_some() {
            return self.cursor.error("the last block needs a `return` or a jump");
        }
        if let Some((temp, line)) =
            self.untyped.iter().find_map(|(temp, line)| Some((temp, (*line)?)))
        {
            return Err(ParseError {
                line,
                message: format!("%{} is never assigned", self.func.names[&temp]),
            });
        }
        if let Some((block, line)) =
            self.unplaced.iter().find_map(|(block, line)| Some((block, (*line)?)))
        {
            let name = self.func.blocks[block].name.clone().unwrap_or_default();
            return Err(ParseError { line, message: format!("there is no label {name}") });
        }
        for (from, data) in self.func.blocks.iter_mut() {
            for edge in data.exit.edges_mut() {
                for Phi { line, values } in self.phis.get(&edge.to).into_iter().flatten() {
                    let name = data.name.as_deref().unwrap_or("the first block");
                    let missing = || ParseError {
                        line: *line,
                        message: format!("this phi has no value for {name}"),
                    };
                    edge.args.push(*values.get(&from).ok_or_else(missing)?);
                }
            }
        }
        settle_types(&mut self.func);
        let order: Vec<Block> = self.placed.iter().map(|placed| placed.0).collect();
        self.func.reorder_blocks(&order);
        *lines = self.placed.into_iter().map(|placed| placed.1).collect();
        Ok(self.func)
    }
}
