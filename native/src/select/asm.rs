//! `asm` statements: finds a place for each operand that its constraint allows.
//!
//! Registers are picked here and are fixed for the allocator, so that an impossible statement gets
//! a message.

use svc_codegen::{Class, Constraint, Effects, Reg, RegSet};
use svc_ir::{Asm, AsmOperand, Operand, Width, matched_output};

use super::Selector;
use super::calls::carried_as;
use crate::instruction::{Arg, Base, Form, Kind};
use crate::isa::Isa;

/// What one letter of a constraint allows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AsmLetter {
    Class(Class),
    /// One of these, best first.
    Among(&'static [Reg]),
    Memory,
    /// A constant within these bounds. A symbol counts as the largest number.
    Immediate(i64, i64),
    Anything,
}

/// What has been decided for a statement so far.
struct Statement {
    /// The template's operands.
    args: Vec<Arg>,
    /// The initial values of operands that are read and written.
    hidden: Vec<Arg>,
    /// The register of each operand that has one.
    registers: Vec<Option<Reg>>,
    taken: RegSet,
    /// Address, width and value of each output that has to be stored afterwards.
    results: Vec<(Operand, Width, Operand)>,
    /// Instructions to add to the template.
    epilogue: String,
}

impl<I: Isa> Selector<'_, I> {
    pub(super) fn select_asm(&mut self, asm: &Asm) {
        if let Err(problem) = self.try_asm(asm) {
            self.fail(problem);
        }
    }

    fn try_asm(&mut self, asm: &Asm) -> Result<(), String> {
        let mut clobbers = RegSet::EMPTY;
        for name in asm.clobbers.iter().map(|name| name.trim_start_matches('%')) {
            match I::register_named(name) {
                Some(reg) => clobbers |= reg,
                None if is_untracked(name) => {}
                None => return Err(format!("unknown register name '{name}' in asm")),
            }
        }
        let demanded =
            asm.operands.iter().filter_map(|operand| demanded_register::<I>(&operand.constraint));
        let mut taken = clobbers | demanded.collect::<RegSet>();
        if self.frame.has_frame_pointer {
            if taken.contains(I::FRAME_POINTER) {
                let name = I::register_name(I::FRAME_POINTER);
                return Err(format!(
                    "asm cannot use '{name}', which is this function's frame pointer"
                ));
            }
            taken |= I::FRAME_POINTER;
        }
        let (args, hidden, registers, results, epilogue) = Default::default();
        let mut statement = Statement { args, hidden, registers, taken, results, epilogue };
        for operand in &asm.operands {
            let (arg, register) =
                self.place_operand(operand, asm.template.trim().is_empty(), &mut statement)?;
            statement.args.push(arg);
            statement.registers.push(register);
        }
        statement.args.append(&mut statement.hidden);
        let template = asm.template.clone() + &statement.epilogue;
        self.emit(Kind::Asm(template), statement.args, Effects::clobbering(clobbers));
        statement
            .results
            .into_iter()
            .for_each(|(address, width, value)| self.store(address, 0, width, value));
        Ok(())
    }

    fn place_operand(
        &mut self,
        operand: &AsmOperand,
        is_empty: bool,
        statement: &mut Statement,
    ) -> Result<(Arg, Option<Reg>), String> {
        let AsmOperand { ref constraint, value, indirect, width } = *operand;
        let impossible = || format!("impossible or unsupported constraint \"{constraint}\" in asm");
        let letters: Vec<AsmLetter> = constraint.chars().filter_map(I::asm_letter).collect();
        let allows = |letter| letters.contains(&letter) || letters.contains(&AsmLetter::Anything);

        let mut candidates = match (demanded_register::<I>(constraint), matched_output(constraint))
        {
            (Some(reg), _) => return Ok(self.register_operand(operand, reg, statement)),
            (None, Some(output)) => {
                let reg =
                    statement.registers.get(output).copied().flatten().ok_or_else(impossible)?;
                return Ok(self.register_operand(operand, reg, statement));
            }
            _ if constraint.contains('{') => return Err(impossible()),
            _ => letters
                .iter()
                .flat_map(|&letter| registers_for::<I>(letter, width, is_empty))
                .copied(),
        };
        if let Some(condition) = constraint.strip_prefix("=@cc") {
            let reg =
                take(I::ASM_REGISTERS[0].iter().copied(), statement).ok_or_else(impossible)?;
            let number = statement.args.len();
            statement.epilogue +=
                &format!("\n\tset{condition} %b{number}\n\tmovzbl %b{number},%k{number}");
            return Ok(self.register_operand(operand, reg, statement));
        }
        let form = match (value, value.as_int()) {
            (_, Some(number)) => Some(Form::Immediate(number)),
            (Operand::Sym(sym, offset), _) => Some(Form::Symbol(sym, offset)),
            _ => None,
        };
        let number = value.as_int().unwrap_or(i64::MAX);
        let takes_it = |letter: &AsmLetter| match *letter {
            AsmLetter::Immediate(low, high) => (low..=high).contains(&number),
            letter => letter == AsmLetter::Anything && i32::try_from(number).is_ok(),
        };
        if let Some(form) = form.filter(|_| !indirect && letters.iter().any(takes_it)) {
            return Ok((Arg::new(form, width), None));
        }
        let is_in_memory_only = indirect && !is_output(constraint);
        if let Some(reg) = (!is_in_memory_only || !allows(AsmLetter::Memory))
            .then(|| take(&mut candidates, statement))
            .flatten()
        {
            return Ok(self.register_operand(operand, reg, statement));
        }
        let memory =
            allows(AsmLetter::Memory).then(|| self.memory_operand(operand, statement)).flatten();
        Ok((memory.ok_or_else(impossible)?.sized(width), None))
    }

    fn register_operand(
        &mut self,
        operand: &AsmOperand,
        reg: Reg,
        statement: &mut Statement,
    ) -> (Arg, Option<Reg>) {
        let AsmOperand { ref constraint, value, indirect, width } = *operand;
        let ty = carried_as(reg, width.bytes());
        let access = if ty.is_float() == width.is_float() { width } else { ty.width() };
        let initial = (!constraint.starts_with('=')).then(|| {
            // A variable that names the stack pointer has that register's value, and none of its
            // own.
            if reg == I::STACK_POINTER {
                return Arg::new(Form::Reg(reg), access);
            }
            let value = if indirect {
                self.load(ty, value, 0, access)
            } else {
                self.in_class_of(reg, value)
            };
            self.fixed(value, reg)
        });
        let arg = match initial {
            Some(input) if !is_output(constraint) => input,
            _ => {
                let result = self.new_temp(ty);
                statement.hidden.extend(initial);
                statement.results.push((value, access, result.into()));
                self.fixed_def(result, reg)
            }
        };
        (arg.sized(access), Some(reg))
    }

    fn memory_operand(&mut self, operand: &AsmOperand, statement: &mut Statement) -> Option<Arg> {
        let mut address = operand.value;
        if !operand.indirect {
            address = self.frame.new_slot(8, 8).into();
            self.store(address, 0, operand.width, operand.value);
        }
        I::asm_memory(self, address).or_else(|| {
            let reg = take(I::ASM_REGISTERS[0].iter().copied(), statement)?;
            Some(Arg::memory(
                Base::Value(self.read(address, Constraint::Fixed(reg))),
                0,
                operand.width,
            ))
        })
    }
}

fn is_output(constraint: &str) -> bool {
    constraint.starts_with(['=', '+'])
}

/// Whether a clobber names something that never holds a value between instructions anyway.
fn is_untracked(name: &str) -> bool {
    let family = name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '(' | ')'));
    matches!(
        family,
        "memory" | "cc" | "flags" | "fpsr" | "fpcr" | "dirflag" | "st" | "mm" | "redzone"
    )
}

/// The one register that a constraint allows, if there is only one.
fn demanded_register<I: Isa>(constraint: &str) -> Option<Reg> {
    if let Some((_, rest)) = constraint.split_once('{') {
        return I::register_named(rest.trim_end_matches('}').trim_start_matches('%'));
    }
    let mut letters =
        constraint.chars().filter(|_| !constraint.contains('@')).filter_map(I::asm_letter);
    match (letters.next()?, letters.find(|letter| matches!(letter, AsmLetter::Class(_)))) {
        (AsmLetter::Among(&[reg]), None) => Some(reg),
        _ => None,
    }
}

fn registers_for<I: Isa>(letter: AsmLetter, width: Width, is_empty: bool) -> &'static [Reg] {
    match letter {
        AsmLetter::Among(registers) => registers,
        // A vector would lose its upper half, which only an empty template can bear.
        AsmLetter::Class(Class::Float) if width == Width::I64 && !is_empty => &[],
        AsmLetter::Class(class) => I::ASM_REGISTERS[class as usize],
        AsmLetter::Anything => I::ASM_REGISTERS[Class::Int as usize],
        AsmLetter::Memory | AsmLetter::Immediate(..) => &[],
    }
}

fn take(mut candidates: impl Iterator<Item = Reg>, statement: &mut Statement) -> Option<Reg> {
    candidates.find(|&reg| !statement.taken.contains(reg)).inspect(|&reg| statement.taken |= reg)
}
