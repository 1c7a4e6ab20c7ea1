//! `asm` statements: finds a place for each operand that its constraint allows.
//!
//! Registers are picked here and are fixed for the allocator, so that an impossible statement gets
//! a message.

use svc_codegen::{Class, RegSet};
use svc_ir::{Asm, AsmOperand, Intrinsic, Op, Operand, Ty, Width, matched_output};
use svc_isa::{Memory, Operands, Reg};

use super::asm_wide::WideOperands;
use super::calls::carried_as;
use super::{Constraints, Selector};
use crate::instruction::{self, AsmArg, AsmForm, Kind, Listed, Virtual};
use crate::target::Isa;
use crate::unit::global;

/// What one letter of a constraint allows.
#[derive(Clone, Copy)]
pub(crate) enum AsmLetter {
    Class(Class),
    /// One of these, best first. An operand of 16 bytes takes both of two, the low half first.
    Among(&'static [Reg]),
    /// A place on a stack of registers: the one at this depth below `top`, or else any.
    Stack {
        top: Reg,
        depth: Option<u8>,
    },
    Memory,
    /// A constant within these bounds. A symbol counts as the largest number.
    Immediate(i64, i64),
    /// A constant that passes a test.
    ImmediateIf(fn(i64) -> bool),
    Anything,
}

/// The registers that hold an operand. An input that matches an output has the same.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Reg(Reg),
    /// All 16 bytes of a vector register.
    Vector(Reg),
    Pair(Reg, Reg),
    Stack {
        top: Reg,
        depth: u8,
    },
}

/// What has been decided for a statement so far.
pub(super) struct Statement<I> {
    pub constraints: Constraints<I>,
    pub wide: WideOperands,
    /// The address, width and value of each output that has to be stored afterwards.
    pub results: Vec<(Operand, Width, Operand)>,
    /// The template's operands.
    args: Vec<AsmArg<Listed>>,
    homes: Vec<Option<Home>>,
    taken: RegSet,
    /// Instructions to add to the template.
    epilogue: String,
}

impl<I: Isa> Statement<I> {
    /// Takes the first of these registers that is free.
    fn take(&mut self, candidates: impl IntoIterator<Item = Reg>) -> Option<Reg> {
        let is_free = |&reg: &Reg| !self.taken.contains(I::NUMBERING.allocated(reg));
        let reg = candidates.into_iter().find(is_free)?;
        self.taken |= I::NUMBERING.allocated(reg);
        Some(reg)
    }

    /// Takes as many of these registers as an operand needs.
    fn take_home(&mut self, operand: &AsmOperand, candidates: &[Reg]) -> Option<Home> {
        let first = self.take(candidates.iter().copied())?;
        if operand.is_wide && !first.is_float() {
            return Some(Home::Pair(first, self.take(candidates.iter().copied())?));
        }
        Some(home_in(operand, first))
    }
}

const FLAG_OUTPUT: &str = "=@cc";

/// Whether a statement has a condition as an output. Text is added to its template to read that.
pub(crate) fn has_flag_output(asm: &Asm) -> bool {
    asm.operands.iter().any(|operand| operand.constraint.starts_with(FLAG_OUTPUT))
}

impl<I: Isa> Selector<'_, I> {
    pub(super) fn select_asm(&mut self, asm: &Asm) {
        if let Err(problem) = self.try_asm(asm) {
            self.fail(problem);
        }
    }

    fn try_asm(&mut self, asm: &Asm) -> Result<(), String> {
        let mut statement = self.begin_statement(asm)?;
        for operand in &asm.operands {
            let home = self.choose_home(operand, &mut statement)?;
            let form = match home {
                Some(Home::Reg(_)) if operand.is_wide => {
                    return Err("an asm operand of 16 bytes does not fit one register".to_owned());
                }
                Some(home) => Some(self.at_home(operand, home, &mut statement)),
                None => self.outside_registers(operand, &mut statement),
            };
            let form = form.ok_or_else(|| impossible(operand))?;
            let width = match home {
                Some(Home::Reg(reg)) => access_width(operand, reg),
                _ => operand.width,
            };
            statement.args.push(AsmArg { form, width });
            statement.homes.push(home);
        }
        let Statement { mut constraints, wide, results, args, epilogue, .. } = statement;
        let (transfers, wide_results) =
            self.wide_transfers(wide, &asm.clobbers, &mut constraints)?;
        let template = asm.template.clone() + &epilogue;
        let asm = instruction::Asm { template, args, wide: transfers };
        self.emit(Kind::Asm(Box::new(asm)), constraints);
        for (address, width, value) in results {
            self.store(address, 0, width, value);
        }
        self.store_wide_results(wide_results);
        Ok(())
    }

    /// Sets aside the registers that are clobbered, or that some operand insists on.
    fn begin_statement(&self, asm: &Asm) -> Result<Statement<I>, String> {
        let mut constraints = Constraints::new();
        for name in asm.clobbers.iter().map(|name| name.trim_start_matches('%')) {
            match I::register_named(name) {
                Some(reg) => constraints.effects.clobbers |= I::NUMBERING.allocated(reg),
                None if is_untracked(name) => {}
                None => return Err(format!("unknown register name '{name}' in asm")),
            }
        }
        let mut taken = constraints.effects.clobbers;
        for operand in &asm.operands {
            match demanded_home::<I>(operand) {
                Some(Home::Reg(reg) | Home::Vector(reg)) => taken |= I::NUMBERING.allocated(reg),
                Some(Home::Pair(low, high)) => taken |= I::NUMBERING.set([low, high]),
                Some(Home::Stack { .. }) | None => {}
            }
        }
        if self.frame.has_frame_pointer {
            let pointer = I::NUMBERING.allocated(I::FRAME_POINTER);
            // An empty statement with outputs alone only reads what the registers hold.
            let only_reads = asm.template.trim().is_empty()
                && asm.operands.iter().all(|operand| operand.constraint.starts_with('='));
            if taken.contains(pointer) && !only_reads {
                let name = I::register_name(pointer);
                return Err(format!(
                    "asm cannot use '{name}', which is this function's frame pointer"
                ));
            }
            taken |= pointer;
        }
        Ok(Statement {
            constraints,
            wide: WideOperands::new::<I>(asm),
            results: Vec::new(),
            args: Vec::new(),
            homes: Vec::new(),
            taken,
            epilogue: String::new(),
        })
    }

    /// Picks an operand's registers, unless it is to be a constant or in memory.
    fn choose_home(
        &self,
        operand: &AsmOperand,
        statement: &mut Statement<I>,
    ) -> Result<Option<Home>, String> {
        let constraint = &operand.constraint;
        if let Some(home) = demanded_home::<I>(operand) {
            return Ok(Some(home));
        }
        if let Some(output) = matched_output(constraint) {
            let home = statement.homes.get(output).copied().flatten();
            return home.map(Some).ok_or_else(|| impossible(operand));
        }
        if constraint.contains('{') {
            return Err(impossible(operand));
        }
        if let Some(condition) = constraint.strip_prefix(FLAG_OUTPUT) {
            let reg = statement.take(registers_of::<I>(Class::Int));
            let text =
                I::read_flag(condition, statement.args.len()).ok_or_else(|| impossible(operand))?;
            statement.epilogue += &format!("\n\t{text}");
            return reg.map(|reg| Some(Home::Reg(reg))).ok_or_else(|| impossible(operand));
        }
        let is_in_memory = operand.indirect && !is_output(operand);
        if constant_form::<I>(operand).is_some() || (is_in_memory && allows_memory::<I>(operand)) {
            return Ok(None);
        }
        for letter in letters::<I>(operand) {
            let candidates = match letter {
                AsmLetter::Among(registers) => registers.to_vec(),
                AsmLetter::Class(class) => registers_of::<I>(class),
                AsmLetter::Anything => registers_of::<I>(Class::Int),
                AsmLetter::Stack { top, .. } if !is_output(operand) => {
                    return Ok(Some(Home::Stack { top, depth: statement.wide.next_depth() }));
                }
                _ => continue,
            };
            if let Some(home) = statement.take_home(operand, &candidates) {
                return Ok(Some(home));
            }
        }
        Ok(None)
    }

    fn at_home(
        &mut self,
        operand: &AsmOperand,
        home: Home,
        statement: &mut Statement<I>,
    ) -> AsmForm<Listed> {
        let reg = match home {
            Home::Pair(low, high) if operand.is_wide => {
                let high_half =
                    AsmOperand { value: self.displaced(operand.value, 8), ..operand.clone() };
                self.in_register(operand, low, statement);
                self.in_register(&high_half, high, statement);
                low
            }
            Home::Reg(reg) | Home::Pair(reg, _) => {
                self.in_register(operand, reg, statement);
                reg
            }
            Home::Vector(reg) => {
                self.in_vector_register(operand, reg, statement);
                reg
            }
            Home::Stack { top, depth } => {
                self.on_register_stack(operand, top, depth, statement);
                Reg(top.0 + depth)
            }
        };
        AsmForm::Reg(Listed::Real(reg))
    }

    fn in_register(&mut self, operand: &AsmOperand, reg: Reg, statement: &mut Statement<I>) {
        let ty = carried_as(reg, operand.width.bytes());
        let width = access_width(operand, reg);
        // A variable that names the stack pointer has that register's value, and none of its own.
        if is_read(operand) && reg != I::STACK_POINTER {
            let value = if operand.indirect {
                self.load(ty, operand.value, 0, width)
            } else {
                self.in_class_of(reg, operand.value)
            };
            statement.constraints.fixed_input(self.reg(value), reg);
        }
        if is_output(operand) && reg == I::STACK_POINTER {
            let pointer = self.compute(Ty::I64, Op::intrinsic(Intrinsic::StackSave, Vec::new()));
            statement.results.push((operand.value, width, pointer));
        } else if is_output(operand) {
            let result = self.new_temp(ty);
            statement.constraints.fixed_output(result, reg);
            statement.results.push((operand.value, width, result.into()));
        }
    }

    fn outside_registers(
        &mut self,
        operand: &AsmOperand,
        statement: &mut Statement<I>,
    ) -> Option<AsmForm<Listed>> {
        if let Some(constant) = constant_form::<I>(operand) {
            return Some(constant);
        }
        if !allows_memory::<I>(operand) {
            return None;
        }
        let mut address = operand.value;
        if !operand.indirect {
            address = self.frame.new_slot(8, 8).into();
            self.store(address, 0, operand.width, operand.value);
        }
        if let Some(memory) = I::asm_memory(self, address) {
            return Some(AsmForm::Memory(statement.constraints.memory(memory)));
        }
        let reg = statement.take(registers_of::<I>(Class::Int))?;
        let address: Virtual = self.reg(address);
        Some(AsmForm::Memory(Memory::at(statement.constraints.fixed_input(address, reg), 0)))
    }
}

fn impossible(operand: &AsmOperand) -> String {
    format!("impossible or unsupported constraint \"{}\" in asm", operand.constraint)
}

pub(super) fn is_output(operand: &AsmOperand) -> bool {
    operand.constraint.starts_with(['=', '+'])
}

pub(super) fn is_read(operand: &AsmOperand) -> bool {
    !operand.constraint.starts_with('=')
}

fn letters<I: Isa>(operand: &AsmOperand) -> impl Iterator<Item = AsmLetter> {
    operand.constraint.chars().filter_map(I::asm_letter)
}

/// The registers that an operand of a class may get, least useful to other code first.
fn registers_of<I: Isa>(class: Class) -> Vec<Reg> {
    let tiers = I::REGISTERS.tiers(class);
    tiers.iter().flat_map(|tier| tier.registers).map(|&reg| I::NUMBERING.real(reg)).collect()
}

fn allows_memory<I: Isa>(operand: &AsmOperand) -> bool {
    letters::<I>(operand).any(|letter| matches!(letter, AsmLetter::Memory | AsmLetter::Anything))
}

/// How an operand moves between its variable and a register, which may be of the other class.
fn access_width(operand: &AsmOperand, reg: Reg) -> Width {
    let ty = carried_as(reg, operand.width.bytes());
    if ty.is_float() == operand.width.is_float() { operand.width } else { ty.width() }
}

/// An operand as a constant, if it is one that its constraint takes.
fn constant_form<I: Isa>(operand: &AsmOperand) -> Option<AsmForm<Listed>> {
    let (form, number) = match (operand.value, operand.value.as_int()) {
        _ if operand.indirect => return None,
        (_, Some(number)) => (AsmForm::Immediate(number), number),
        (Operand::Sym(sym, offset), _) => (AsmForm::Symbol(global(sym), offset), i64::MAX),
        _ => return None,
    };
    let is_taken = letters::<I>(operand).any(|letter| match letter {
        AsmLetter::Immediate(low, high) => (low..=high).contains(&number),
        AsmLetter::ImmediateIf(fits) => operand.value.as_int().is_some_and(fits),
        AsmLetter::Anything => i32::try_from(number).is_ok(),
        _ => false,
    });
    is_taken.then_some(form)
}

/// Whether a clobber names something that never holds a value between instructions anyway.
fn is_untracked(name: &str) -> bool {
    let family = name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '(' | ')'));
    ["memory", "cc", "flags", "fpsr", "fpcr", "dirflag", "st", "mm", "redzone"].contains(&family)
}

fn home_in(operand: &AsmOperand, reg: Reg) -> Home {
    if operand.is_wide && reg.is_float() { Home::Vector(reg) } else { Home::Reg(reg) }
}

/// The one home that a constraint allows, if there is only one.
pub(super) fn demanded_home<I: Isa>(operand: &AsmOperand) -> Option<Home> {
    if let Some((_, rest)) = operand.constraint.split_once('{') {
        let reg = I::register_named(rest.trim_end_matches('}').trim_start_matches('%'))?;
        return Some(home_in(operand, reg));
    }
    let has_choice = letters::<I>(operand).any(|letter| matches!(letter, AsmLetter::Class(_)));
    if has_choice || operand.constraint.contains('@') {
        return None;
    }
    match letters::<I>(operand).next()? {
        AsmLetter::Among(&[reg]) => Some(home_in(operand, reg)),
        AsmLetter::Among(&[low, high]) if operand.is_wide => Some(Home::Pair(low, high)),
        AsmLetter::Stack { top, depth: Some(depth) } => Some(Home::Stack { top, depth }),
        _ => None,
    }
}
