//! Writes an allocated function as assembly text, with its unwind information and line table.

mod frame;
mod shrink_wrap;
mod writer;

use svc_codegen::{Code, Inst, Label, Location, Move, Reg, Step};
use svc_ir::{Func, Index, Loc, Sym, Table};

pub(crate) use self::frame::Frame;
use self::shrink_wrap::Wrapping;
pub(crate) use self::writer::{Memory, Origin, Placed, Spot, Writer};
use crate::Error;
use crate::instruction::{Kind, Wide};
use crate::isa::Isa;
use crate::select::FrameNeeds;
use crate::unit::{Unit, add_line, spelled};

/// A block that is jumped back to is aligned if it runs this often in one call.
const ALIGNED_FREQUENCY: f32 = 3.0;

pub(crate) fn write_function<I: Isa>(
    unit: &Unit,
    sym: Sym,
    func: &Func,
    mut code: Code<I>,
    needs: &FrameNeeds,
) -> Result<String, Error> {
    let Some(frame) = Frame::new(&code, needs) else {
        let place = format!("in function '{}'", unit.module.symbols[sym].name);
        return Err(Error::Unsupported {
            place,
            problem: "its stack frame is past the limit of 2 GiB".to_owned(),
        });
    };
    let wrapping = shrink_wrap::plan(&mut code, &frame);
    let step_count = code.blocks.values().map(|block| block.steps.len()).sum();
    let writer = Writer::new(unit, sym, &frame, &wrapping, step_count);
    let mut function = FunctionWriter {
        writer,
        func,
        code: &code,
        wrapping: &wrapping,
        has_frame: false,
        has_epilogue: false,
        loc: Loc::default(),
    };
    function.write_header(sym);
    for (label, block) in code.blocks.iter() {
        block
            .successors
            .iter()
            .filter(|&&next| next <= label)
            .for_each(|&next| function.writer.is_named[next].set(true));
    }
    let loop_tops = loop_tops(&code);
    for label in code.blocks.indices() {
        function.write_block(label, loop_tops[label])?;
    }
    let name = &unit.names[sym];
    add_line!(function.writer.out, "\t.cfi_endproc\n\t.size {name},.-{name}");
    Ok(function.writer.finish())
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
fn exchanged(steps: &[Step]) -> Option<(Reg, Reg)> {
    use Location::{Reg, Scratch};
    match *steps {
        [
            Step::Move(Move { from: Reg(one), to: Scratch(_), .. }),
            _,
            Step::Move(Move { from: Scratch(_), to: Reg(other), .. }),
            ..,
        ] => Some((one, other)),
        _ => None,
    }
}

struct FunctionWriter<'a, I: Isa> {
    writer: Writer<'a, I>,
    func: &'a Func,
    code: &'a Code<I>,
    wrapping: &'a Wrapping,
    /// What the unwind information says at this point of the text.
    has_frame: bool,
    has_epilogue: bool,
    loc: Loc,
}

impl<I: Isa> FunctionWriter<'_, I> {
    fn write_header(&mut self, sym: Sym) {
        let (unit, out) = (self.writer.unit, &mut self.writer.out);
        let symbol = &unit.module.symbols[sym];
        match &symbol.section {
            section if symbol.retained => {
                let name = spelled(section.as_deref().unwrap_or(".text.retained"));
                add_line!(out, "\t.section {name},\"axR\",@progbits")
            }
            Some(section) => add_line!(out, "\t.section {},\"ax\",@progbits", spelled(section)),
            None => add_line!(out, "\t.text"),
        }
        unit.write_binding(sym, out);
        let align = self.func.attributes.align.unwrap_or(1).max(I::FUNCTION_ALIGNMENT);
        add_line!(
            out,
            "\t.balign {align}\n\t.type {0},@function\n{0}:\n\t.cfi_startproc",
            unit.names[sym]
        );
        if let Some(&Step::Inst(entry)) = self.code.blocks[Label(0)].steps.first() {
            // A debugger takes the second entry for a function as the end of its prologue.
            self.write_position(self.code.loc(entry));
            self.loc = Loc::default();
        }
    }

    fn write_position(&mut self, loc: Loc) {
        if self.writer.unit.options.debug_lines && loc.line != 0 && loc != self.loc {
            let number =
                self.writer.unit.file_number(&self.func.scopes[loc.scope].file).unwrap_or_default();
            add_line!(self.writer.out, "\t.loc {number} {}", loc.line);
            self.loc = loc;
        }
    }

    fn write_block(&mut self, label: Label, is_loop_top: bool) -> Result<(), Error> {
        let (block, is_framed) = (&self.code.blocks[label], self.wrapping.is_framed[label]);
        if self.wrapping.has_prologue[label] {
            self.describe_frame(false);
            if label.index() > 0 {
                self.writer.define(Spot::Prologue(label));
            }
            I::write_prologue(&mut self.writer);
            self.writer.describe_saved_registers();
            self.has_frame = true;
        }
        self.describe_frame(is_framed);
        if let Some(directive) = I::LOOP_ALIGNMENT.filter(|_| is_loop_top) {
            self.writer.put(directive, &[]);
        }
        if self.writer.is_named[label].get() {
            self.writer.define(Spot::Label(label));
        }
        self.writer.block = label;
        let mut steps = block.steps.as_slice();
        while let Some(&step) = steps.first() {
            let length = exchanged(steps)
                .filter(|&(one, other)| I::write_exchange(&mut self.writer, one, other))
                .map_or(1, |_| 3);
            steps = &steps[length..];
            match step {
                _ if length > 1 => {}
                Step::Inst(inst) => self.write_inst(inst, label)?,
                Step::Move(Move { from: Location::Constant(constant), to, .. }) => {
                    let to = self.writer.locate(to);
                    I::write_constant(&mut self.writer, constant, to);
                }
                Step::Move(Move { from, to, .. }) => {
                    let (from, to) = (self.writer.locate(from), self.writer.locate(to));
                    I::write_copy(&mut self.writer, from, to);
                }
            }
        }
        if let [next] = block.successors[..] {
            self.writer.go_to(next);
        }
        Ok(())
    }

    /// Brings the unwind information, which follows the order of the text, in line with the block
    /// to come.
    fn describe_frame(&mut self, has_frame: bool) {
        if std::mem::replace(&mut self.has_frame, has_frame) != has_frame {
            self.writer.describe_frame(has_frame);
        }
    }

    fn write_inst(&mut self, inst: Inst, label: Label) -> Result<(), Error> {
        let (instruction, block) = (self.code.op(inst), &self.code.blocks[label]);
        if !matches!(instruction.kind, Kind::Entry(_)) {
            self.write_position(self.code.loc(inst));
        }
        let args = self.writer.place_all(&instruction.args, self.code.locations(inst));
        match &instruction.kind {
            Kind::Text(template) => self.writer.put(template, &args),
            Kind::Asm(template) => {
                let failure = |problem| Error::unsupported(self.func, self.code.loc(inst), problem);
                self.writer.put_asm(template, &args).map_err(failure)?;
            }
            Kind::Entry(wide) => self.write_wide(wide, false),
            Kind::Call { wide_args, wide_results } => {
                self.write_wide(wide_args, true);
                I::write_call(&mut self.writer, args[0].spot, false);
                self.write_wide(wide_results, false);
            }
            Kind::TailCall => self.leave(|writer| I::write_call(writer, args[0].spot, true)),
            Kind::Return(wide) => {
                self.write_wide(wide, true);
                self.write_return(block.frequency);
            }
            Kind::Special(special) => {
                I::write_special(&mut self.writer, special, &args, &block.successors)
            }
        }
        Ok(())
    }

    fn write_wide(&mut self, transfers: &[Wide], is_load: bool) {
        for wide in transfers {
            let memory = Spot::Memory(self.writer.frame.slot(wide.slot, wide.offset));
            I::write_wide(&mut self.writer, wide.reg, memory, is_load);
        }
    }

    fn write_return(&mut self, frequency: f32) {
        let is_long = self.has_frame && self.writer.frame.saved.len() > 1;
        if is_long && self.has_epilogue && frequency < I::SHARED_EPILOGUE_BELOW {
            return I::write_jump(&mut self.writer, Spot::Epilogue);
        }
        if is_long && !std::mem::replace(&mut self.has_epilogue, true) {
            self.writer.define(Spot::Epilogue);
        }
        self.leave(|writer| writer.put("ret", &[]));
    }

    /// Undoes the frame, if there is one, and then writes the last instruction.
    fn leave(&mut self, last: impl FnOnce(&mut Writer<I>)) {
        if !self.has_frame {
            return last(&mut self.writer);
        }
        self.writer.put(".cfi_remember_state", &[]);
        I::write_epilogue(&mut self.writer);
        last(&mut self.writer);
        self.writer.put(".cfi_restore_state", &[]);
    }
}
