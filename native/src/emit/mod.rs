//! Turns an allocated function into a stream of items, with its unwind rules and its lines.

mod cross_jump;
mod describe;
mod frame;
mod placement;
mod shrink_wrap;
mod template;
mod tracking;
mod writer;

use svc_codegen::{Class, Code, Inst, Label, Location, Move, Step};
use svc_ir::{Effort, Func, Index, Loc, Sym, Table};
use svc_isa::{Base, Memory, Names, Operands, Reg, Symbol, append};

use self::describe::Describer;
pub(crate) use self::frame::Frame;
pub(crate) use self::placement::Placement;
use self::shrink_wrap::Wrapping;
pub(crate) use self::writer::{Callee, Writer};
use crate::Error;
use crate::instruction::{Asm, Kind, Listed, Wide};
use crate::output::{Definition, Item, Part, Section, Unwind};
use crate::select::FrameNeeds;
use crate::target::Isa;
use crate::unit::{Unit, global};

/// A block that is jumped back to is aligned if it runs this often in one call.
const ALIGNED_FREQUENCY: f32 = 3.0;

pub(crate) fn write_function<'a, I: Isa>(
    unit: &Unit,
    sym: Sym,
    section: Section<'a>,
    mut code: Code<I>,
    needs: &FrameNeeds,
) -> Result<Definition<'a, I::Real>, Error> {
    let func = unit.module.symbols[sym].as_func().expect("only a function has code");
    let frame = Frame::new(&code, needs, unit.options.choices)
        .map_err(|problem| Error::of_symbol(unit, sym, problem))?;
    if func.effort == Effort::Full {
        cross_jump::share_endings(&mut code, func.attributes.small);
    }
    let wrapping = shrink_wrap::plan(&mut code, &frame, func.attributes.small);

    let mut function = FunctionWriter {
        writer: Writer::new(unit, sym, &frame, needs, &wrapping, &code.blocks),
        sym,
        func,
        code: &code,
        wrapping: &wrapping,
        has_frame: false,
        epilogue: None,
        asm_count: 0,
        loc: Loc::default(),
        describer: unit.options.debug_lines.then(|| Describer::new(&code, &needs.variables)),
    };
    function.name_personality(needs);
    function.write_body()?;
    I::revise(&mut function.writer);

    let mut writer = function.writer;
    let description = function
        .describer
        .map(|describer| Box::new(describer.finish(&mut writer, sym, &needs.variables)));
    let mut parts = writer.data_parts();
    let usual = if func.attributes.small { I::LEAST_ALIGNMENT } else { I::FUNCTION_ALIGNMENT };
    let align = func.attributes.align.unwrap_or(1).max(usual);
    parts.insert(0, Part { section, align, symbol: Some(sym), items: writer.items });
    Ok(Definition { sym, parts, label_count: writer.label_count, description })
}

fn loop_tops<I: Isa>(code: &Code<I>) -> Table<Label, bool> {
    let mut is_top = code.blocks.table(false);
    for (label, block) in code.blocks.iter().filter(|(_, block)| block.successors.len() <= 2) {
        for &target in block.successors.iter().filter(|&&target| target <= label) {
            let frequency = code.blocks[target].frequency;
            is_top[target] |= frequency >= ALIGNED_FREQUENCY && 2.0 * block.frequency >= frequency;
        }
    }
    is_top
}

/// The two registers that the first three steps exchange, if that is what they do.
fn exchanged<I: Isa>(steps: &[Step]) -> Option<(Reg, Reg)> {
    match *steps {
        [
            Step::Move(Move { from: Location::Reg(one), to: Location::Scratch(_), .. }),
            _,
            Step::Move(Move { from: Location::Scratch(_), to: Location::Reg(other), .. }),
            ..,
        ] => Some((I::NUMBERING.real(one), I::NUMBERING.real(other))),
        _ => None,
    }
}

struct FunctionWriter<'a, I: Isa> {
    writer: Writer<'a, I>,
    sym: Sym,
    func: &'a Func,
    code: &'a Code<I>,
    wrapping: &'a Wrapping,
    /// What the unwind rules say at this point of the code.
    has_frame: bool,
    /// The label of the epilogue that rare returns share, once there is one.
    epilogue: Option<u32>,
    asm_count: u32,
    loc: Loc,
    /// Present under `-g`.
    describer: Option<Describer>,
}

impl<I: Isa> FunctionWriter<'_, I> {
    /// Has the unwinder call the function's personality routine, if it has one.
    fn name_personality(&mut self, needs: &FrameNeeds) {
        const DISTANCE_OF_4_BYTES: u8 = 0x1b;
        let Some((routine, slot)) = needs.on_unwind else { return };
        let (_, offset) = self.writer.frame.slot(slot, 0);
        let names = self.writer.spelling();
        let mut text = format!(".cfi_personality {DISTANCE_OF_4_BYTES},");
        names.write(global(routine), &mut text);
        append!(text, "\n\t.cfi_lsda {DISTANCE_OF_4_BYTES},");
        let Base::Symbol(data) = self.writer.pooled(offset as u64).base else {
            unreachable!("it is in the pool")
        };
        names.write(data, &mut text);
        self.writer.items.push(Item::Asm(text));
    }

    fn mark_branch_target(&mut self) {
        if self.writer.unit.options.choices.marks_branch_targets
            && let Some(mark) = I::BRANCH_TARGET
        {
            self.writer.put(mark);
        }
    }

    fn write_body(&mut self) -> Result<(), Error> {
        let code = self.code;
        if let Some(describer) = &mut self.describer {
            describer.begin(&mut self.writer);
        }
        if let Some(&Step::Inst(entry)) = code.blocks[Label(0)].steps.first() {
            // A debugger takes a function's second row for the end of its prologue.
            self.write_position(code.loc(entry));
            self.loc = Loc::default();
        }
        self.mark_branch_target();
        // A jump back comes too late to ask for its label.
        for (label, block) in code.blocks.iter() {
            for &next in block.successors.iter().filter(|&&next| next <= label) {
                self.writer.is_named[next] = true;
            }
        }
        let loop_tops = loop_tops(code);
        for label in code.blocks.indices() {
            if let Some(describer) = &mut self.describer {
                describer.begin_block(&mut self.writer, label);
            }
            self.begin_block(label, loop_tops[label] && !self.func.attributes.small);
            self.write_steps(label)?;
        }
        Ok(())
    }

    fn write_position(&mut self, loc: Loc) {
        if self.writer.unit.options.debug_lines && loc.line != 0 && loc != self.loc {
            let file = self.writer.unit.file_number(&self.func.scopes[loc.scope].file);
            self.writer.items.push(Item::Line { file, line: loc.line });
            self.loc = loc;
            if let Some(describer) = &mut self.describer {
                describer.enter_scope(&mut self.writer, loc.scope);
            }
        }
    }

    fn begin_block(&mut self, label: Label, is_loop_top: bool) {
        if self.wrapping.has_prologue[label] {
            self.describe_frame(false);
            if label.index() > 0 {
                let entrance = self.writer.prologue_label(label);
                self.writer.define(entrance);
            }
            I::write_prologue(&mut self.writer);
            self.writer.describe_saved_registers();
            self.has_frame = true;
        }
        self.describe_frame(self.wrapping.is_framed[label]);
        if is_loop_top && let Some((bytes, most_padding)) = I::LOOP_ALIGNMENT {
            self.writer.items.push(Item::Align { bytes, most_padding });
        }
        if self.writer.is_named[label] {
            self.writer.define(label.0);
        }
        self.writer.block = label;
    }

    fn write_steps(&mut self, label: Label) -> Result<(), Error> {
        let block = &self.code.blocks[label];
        let mut steps = block.steps.as_slice();
        while let Some(&step) = steps.first() {
            if let Some((one, other)) = exchanged::<I>(steps)
                && I::write_exchange(&mut self.writer, one, other)
            {
                for &step in &steps[..3] {
                    self.follow(step, Describer::after);
                }
                steps = &steps[3..];
                continue;
            }
            self.follow(step, Describer::before);
            match step {
                Step::Inst(inst) => self.write_inst(inst, label)?,
                Step::Move(Move { from: Location::Constant(constant), to, .. }) => {
                    let to = self.writer.locate(to);
                    I::write_constant(&mut self.writer, constant, to);
                }
                Step::Move(Move { class, from, to }) => {
                    let (from, to) = (self.writer.locate(from), self.writer.locate(to));
                    if class == Class::Float && self.writer.frame.float_bytes > 8 {
                        I::write_vector_copy(&mut self.writer, from, to);
                    } else {
                        I::write_copy(&mut self.writer, from, to);
                    }
                }
            }
            self.follow(step, Describer::after);
            steps = &steps[1..];
        }
        if let [next] = block.successors[..] {
            self.writer.go_to(next);
        }
        Ok(())
    }

    fn follow(&mut self, step: Step, note: fn(&mut Describer, &mut Writer<I>, &Code<I>, Step)) {
        if let Some(describer) = &mut self.describer {
            note(describer, &mut self.writer, self.code, step);
        }
    }

    /// Brings the unwind rules, which follow the order of the code, in line with the block to come.
    fn describe_frame(&mut self, has_frame: bool) {
        if self.has_frame != has_frame {
            self.has_frame = has_frame;
            self.writer.describe_frame(has_frame);
        }
    }

    fn write_inst(&mut self, inst: Inst, label: Label) -> Result<(), Error> {
        let (kind, block) = (&self.code.op(inst).kind, &self.code.blocks[label]);
        if !matches!(kind, Kind::Entry(_)) {
            self.write_position(self.code.loc(inst));
        }
        let placement = &mut Placement::new(&mut self.writer, self.code.locations(inst));
        let mut callee = |symbol: Option<Symbol>| match symbol {
            Some(symbol) => Callee::Symbol(symbol),
            None => Callee::Reg(placement.read(Listed::Operand(0))),
        };
        if let Kind::Call { .. } | Kind::TailCall(_) | Kind::Return(_) = kind {
            self.writer.clear_upper_parts(!matches!(kind, Kind::Return(_)));
        }
        match kind {
            &Kind::One(one) => I::write(&mut self.writer, placement.inst(one)),
            Kind::Several(several) => {
                for &one in several {
                    I::write(&mut self.writer, placement.inst(one));
                }
            }
            Kind::Special(special) => {
                I::write_special(&mut self.writer, special, placement, &block.successors);
            }
            Kind::Asm(asm) => {
                let failure = |problem| Error::unsupported(self.func, self.code.loc(inst), problem);
                self.write_asm(asm, placement).map_err(failure)?;
            }
            Kind::Entry(wide) => self.write_wide(wide, false),
            Kind::Call { symbol, wide: None } => {
                I::write_call(&mut self.writer, callee(*symbol), false);
            }
            Kind::Call { symbol, wide: Some(wide) } => {
                self.write_wide(&wide.loaded_before, true);
                I::write_call(&mut self.writer, callee(*symbol), false);
                self.write_wide(&wide.stored_after, false);
            }
            &Kind::TailCall(symbol) => {
                self.leave(|writer| I::write_call(writer, callee(symbol), true));
            }
            Kind::Return(wide) => {
                self.write_wide(wide, true);
                self.write_return(if self.func.attributes.small { 0.0 } else { block.frequency });
            }
        }
        // A `longjmp` comes back by an indirect jump.
        if self.code.effects(inst).returns_twice {
            self.mark_branch_target();
        }
        Ok(())
    }

    fn write_asm(&mut self, asm: &Asm, placement: &mut Placement<I>) -> Result<(), String> {
        self.asm_count += 1;
        self.write_wide(&asm.wide.loaded_before, true);
        if !asm.template.trim().is_empty() {
            let args: Vec<_> = asm.args.iter().map(|arg| arg.map(placement)).collect();
            let unique = (self.sym.0 + 1, self.asm_count);
            let text = template::expand(&self.writer, &asm.template, &args, unique)?;
            self.writer.items.push(Item::Asm(text));
        }
        self.write_wide(&asm.wide.stored_after, false);
        Ok(())
    }

    fn write_wide(&mut self, transfers: &[Wide], is_load: bool) {
        for wide in transfers {
            let (base, offset) = self.writer.frame.slot(wide.slot, wide.offset);
            I::write_wide(&mut self.writer, wide.reg, Memory::at(base, offset), is_load);
        }
    }

    fn write_return(&mut self, frequency: f32) {
        let is_long = self.has_frame && self.writer.frame.saved.len() > 1;
        match self.epilogue {
            Some(shared) if is_long && frequency < I::SHARED_EPILOGUE_BELOW => {
                return I::write_jump(&mut self.writer, shared);
            }
            None if is_long => {
                let label = self.writer.new_label();
                self.writer.define(label);
                self.epilogue = Some(label);
            }
            _ => {}
        }
        self.leave(|writer| writer.put(I::RETURN));
    }

    /// Undoes the frame, if there is one, and then writes the last instruction.
    fn leave(&mut self, last: impl FnOnce(&mut Writer<I>)) {
        if !self.has_frame {
            return last(&mut self.writer);
        }
        self.writer.describe(Unwind::Remember);
        I::write_epilogue(&mut self.writer);
        last(&mut self.writer);
        self.writer.describe(Unwind::Recall);
    }
}
