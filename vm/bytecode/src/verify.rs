//! The verifier: the rules that let an engine run code without checking types, locals or jumps.
//!
//! The operand stack is empty at every label, so one pass in order of appearance checks a
//! procedure.

use crate::{ExportKind, Instr, Label, LineEntry, Module, Opcode, Position, Proc, Signature, Type};
use crate::{MAX_LOCALS, MAX_OPERANDS, MAX_STATIC_END, NULL_PAGE_SIZE, STACK_ALIGNMENT};
use alloc::{collections::BTreeSet, format, string::String, vec::Vec};

/// The rules, with the numbers that `spec/bytecode.md` gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// Static data lies in order between the null page and the limit.
    Layout = 1,
    /// Exports have distinct names and denote something.
    Exports = 2,
    /// A procedure's locals, parameters and frame are within the limits.
    Header = 3,
    /// Every local that is named exists.
    Locals = 4,
    /// Every instruction exists, and so does each function, signature and frame offset it names.
    Operands = 5,
    /// Each label is placed once, and every jump goes to one.
    Labels = 6,
    /// Each instruction finds operands of its types.
    Types = 7,
    /// The operand stack is empty at labels and jumps, and holds only a call's own operands at a
    /// call.
    EmptyStack = 8,
    /// The operand stack stays within its limit.
    StackDepth = 9,
    /// A return matches the procedure's result, and control never runs off the end.
    Exits = 10,
    /// Line entries are in order and name files and inlined calls that exist.
    Lines = 11,
}

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rule V{} is broken {place}: {problem}", *.rule as u8)]
#[non_exhaustive]
pub struct VerifyError {
    /// Which rule.
    pub rule: Rule,
    /// Where, as in "in proc `main` at instruction 3 (add.i32)".
    pub place: String,
    /// What is wrong there.
    pub problem: String,
}

/// A broken rule whose place is yet to be added.
struct Broken(Rule, String);

impl Broken {
    #[cold]
    fn new(rule: Rule, problem: core::fmt::Arguments<'_>) -> Broken {
        Broken(rule, alloc::fmt::format(problem))
    }

    fn at(self, place: String) -> VerifyError {
        VerifyError { rule: self.0, place, problem: self.1 }
    }
}

macro_rules! require {
    ($condition:expr, $rule:ident, $($problem:tt)+) => {
        if !$condition {
            return Err(Broken::new(Rule::$rule, format_args!($($problem)+)));
        }
    };
}

/// Checks a module against every rule.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let signatures = module.function_signatures();
    let mut verifier = Verifier::new(module, &signatures)?;
    for (index, proc) in module.procs.iter().enumerate() {
        verifier.begin_proc(index)?;
        for instr in &proc.body.code {
            verifier.check_next(proc, instr.opcode(), instr)?;
        }
        verifier.end_proc(&proc.body.lines)?;
    }
    Ok(())
}

pub(crate) struct Verifier<'a, B> {
    module: &'a Module<B>,
    function_signatures: &'a [Signature],
    /// The current procedure, how many of its instructions have passed, and whether control can
    /// leave the last.
    proc: usize,
    at: usize,
    falls_through: bool,
    stack: Vec<Type>,
    /// The labels that it places, and those that it jumps to, each with the instruction's index.
    placed: Vec<(Label, usize)>,
    jumps: Vec<(Label, usize)>,
}

impl<'a, B> Verifier<'a, B> {
    /// Checks everything outside the procedures.
    pub fn new(
        module: &'a Module<B>,
        function_signatures: &'a [Signature],
    ) -> Result<Self, VerifyError> {
        let verifier = Self {
            module,
            function_signatures,
            proc: 0,
            at: 0,
            falls_through: true,
            stack: Vec::new(),
            placed: Vec::new(),
            jumps: Vec::new(),
        };
        verifier.check_layout().map_err(|broken| broken.at("in the data".into()))?;
        verifier.check_exports().map_err(|broken| broken.at("in the exports".into()))?;
        verifier.check_signatures().map_err(|broken| broken.at("in the signatures".into()))?;
        verifier.check_inlined_calls().map_err(|broken| broken.at("in the line table".into()))?;
        Ok(verifier)
    }

    pub fn begin_proc(&mut self, index: usize) -> Result<(), VerifyError> {
        self.proc = index;
        self.at = 0;
        self.falls_through = true;
        self.placed.clear();
        self.jumps.clear();
        check_header(&self.module.procs[index]).map_err(|broken| broken.at(self.in_proc()))
    }

    /// Takes one instruction at a time, so that a loader need not keep them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn check_next(
        &mut self,
        proc: &Proc<B>,
        opcode: Option<&Opcode>,
        instr: &Instr,
    ) -> Result<(), VerifyError> {
        self.check_instr(proc, opcode, instr)
            .map_err(|broken| self.at_instr(broken, self.at, opcode))?;
        self.at += 1;
        self.falls_through = !instr.is_terminator();
        Ok(())
    }

    pub fn end_proc(&mut self, lines: &[LineEntry]) -> Result<(), VerifyError> {
        if self.falls_through {
            return Err(self.at_instr(
                Broken(Rule::Exits, "control runs off the end".into()),
                self.at,
                None,
            ));
        }
        self.check_labels()
            .map_err(|(at, problem)| self.at_instr(Broken(Rule::Labels, problem), at, None))?;
        self.check_lines(lines, self.at).map_err(|broken| broken.at(self.in_proc()))
    }

    fn in_proc(&self) -> String {
        match self.module.procs[self.proc].name.as_str() {
            "" => format!("in proc #{}", self.module.imports.len() + self.proc),
            name => format!("in proc `{name}`"),
        }
    }

    #[cold]
    fn at_instr(&self, broken: Broken, at: usize, opcode: Option<&Opcode>) -> VerifyError {
        let mnemonic = opcode.map(|opcode| format!(" ({})", opcode.mnemonic));
        broken.at(format!("{} at instruction {at}{}", self.in_proc(), mnemonic.unwrap_or_default()))
    }

    fn check_layout(&self) -> Result<(), Broken> {
        let layout = self.module.layout;
        let bounds = [NULL_PAGE_SIZE, layout.writable_start, layout.static_end, MAX_STATIC_END];
        require!(
            bounds.is_sorted(),
            Layout,
            "static data must lie between {NULL_PAGE_SIZE} and {MAX_STATIC_END}"
        );
        let functions = u64::from(layout.first_function) + self.module.function_count() as u64;
        require!(functions <= i32::MAX as u64, Layout, "function numbers are too large");
        let mut free = u64::from(NULL_PAGE_SIZE);
        for segment in &self.module.segments {
            let address = u64::from(segment.address);
            require!(address >= free, Layout, "the data at {address} overlaps what precedes it");
            free = address + segment.bytes.len() as u64;
            require!(
                free <= layout.static_end.into(),
                Layout,
                "the data at {address} passes the end of static data"
            );
        }
        Ok(())
    }

    fn check_exports(&self) -> Result<(), Broken> {
        let mut names = BTreeSet::new();
        for export in &self.module.exports {
            let name = &export.name;
            require!(names.insert(name), Exports, "`{name}` is exported twice");
            let exists = match export.kind {
                ExportKind::Function(function) => {
                    (function as usize) < self.module.function_count()
                }
                ExportKind::Data { address, size } => {
                    address >= NULL_PAGE_SIZE
                        && address.saturating_add(size) <= self.module.layout.static_end
                }
            };
            require!(exists, Exports, "`{name}` is not part of the module");
        }
        Ok(())
    }

    fn check_signatures(&self) -> Result<(), Broken> {
        let mut signatures = self.function_signatures.iter().chain(&self.module.signatures);
        let fit = signatures.all(|signature| signature.params.len() < MAX_OPERANDS);
        require!(fit, Header, "a function takes {MAX_OPERANDS} parameters or more");
        Ok(())
    }

    fn check_inlined_calls(&self) -> Result<(), Broken> {
        for (index, inlined) in self.module.debug.inlined_calls.iter().enumerate() {
            self.check_position(inlined.call, index)?;
        }
        Ok(())
    }

    fn check_position(&self, position: Position, inlined_calls: usize) -> Result<(), Broken> {
        let Position { file, inlined, .. } = position;
        require!((file as usize) < self.module.debug.files.len(), Lines, "there is no file {file}");
        require!(
            inlined.is_none_or(|call| (call as usize) < inlined_calls),
            Lines,
            "no such inlined call precedes"
        );
        Ok(())
    }

    fn check_lines(&self, lines: &[LineEntry], code_length: usize) -> Result<(), Broken> {
        require!(
            lines.is_sorted_by_key(|entry| entry.instr),
            Lines,
            "line entries are out of order"
        );
        let inside = lines.last().is_none_or(|entry| entry.instr as usize <= code_length);
        require!(inside, Lines, "a line entry lies past the end of the code");
        for entry in lines {
            self.check_position(entry.position, self.module.debug.inlined_calls.len())?;
        }
        Ok(())
    }

    fn check_labels(&mut self) -> Result<(), (usize, String)> {
        self.placed.sort_unstable();
        if let Some(&[_, (label, at)]) = self.placed.windows(2).find(|pair| pair[0].0 == pair[1].0)
        {
            return Err((at, format!("label {} is placed twice", label.0)));
        }
        let is_placed = |label: Label| {
            self.placed.get(label.0 as usize).is_some_and(|&(placed, _)| placed == label)
                || self.placed.binary_search_by_key(&label, |&(placed, _)| placed).is_ok()
        };
        for &(label, at) in &self.jumps {
            if !is_placed(label) {
                return Err((at, format!("there is no label {}", label.0)));
            }
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn check_instr(
        &mut self,
        proc: &Proc<B>,
        opcode: Option<&Opcode>,
        instr: &Instr,
    ) -> Result<(), Broken> {
        let Some(opcode) = opcode else {
            return Err(Broken::new(
                Rule::Operands,
                format_args!("there is no instruction {instr:?}"),
            ));
        };
        self.pop(opcode.pops)?;
        match *instr {
            Instr::Lod(ty, local) | Instr::Str(ty, local) => check_local(proc, ty, local)?,
            Instr::Lda(_)
            | Instr::Ldf(_)
            | Instr::Lab(_)
            | Instr::Ujp(_)
            | Instr::Tjp(_)
            | Instr::Fjp(_)
            | Instr::Xjp(_)
            | Instr::Call(_)
            | Instr::Calli(_)
            | Instr::Ret
            | Instr::Retv
            | Instr::Trap
            | Instr::Unreachable
            | Instr::Setjmp
            | Instr::Longjmp
            | Instr::Dup
            | Instr::Pop => self.check_special(proc, instr)?,
            _ => {}
        }
        if let Some(ty) = opcode.pushes {
            self.stack.push(ty);
        }
        require!(
            self.stack.len() <= MAX_OPERANDS,
            StackDepth,
            "more than {MAX_OPERANDS} operands are on the stack"
        );
        Ok(())
    }

    /// The rules that an instruction's row of the table does not state. They stay out of line,
    /// because a loader has a copy of `check_instr` for each opcode.
    #[inline(never)]
    fn check_special(&mut self, proc: &Proc<B>, instr: &Instr) -> Result<(), Broken> {
        match *instr {
            Instr::Lda(offset) => require!(
                offset <= proc.frame_size,
                Operands,
                "offset {offset} is outside the frame"
            ),
            Instr::Ldf(function) => drop(self.function(function)?),
            Instr::Lab(label) => {
                self.placed.push((label, self.at));
                self.require_empty_stack()?;
            }
            Instr::Ujp(_) | Instr::Tjp(_) | Instr::Fjp(_) | Instr::Xjp(_) => {
                self.jumps.extend(instr.targets().map(|label| (label, self.at)));
                self.require_empty_stack()?;
            }
            Instr::Call(function) => self.call(self.function(function)?)?,
            Instr::Calli(index) => match self.module.signatures.get(index as usize) {
                Some(signature) => self.call(signature)?,
                None => {
                    return Err(Broken(Rule::Operands, format!("there is no signature {index}")));
                }
            },
            Instr::Ret | Instr::Retv => {
                let matches = proc.result.is_some() == (*instr == Instr::Retv);
                require!(matches, Exits, "the procedure's signature is {}", proc.signature());
                self.pop(proc.result.as_slice())?;
                self.require_empty_stack()?;
            }
            Instr::Trap | Instr::Unreachable | Instr::Setjmp | Instr::Longjmp => {
                self.require_empty_stack()?;
            }
            Instr::Dup | Instr::Pop => {
                let top = self.stack.pop();
                require!(top.is_some(), Types, "the operand stack is empty");
                if let (Instr::Dup, Some(top)) = (instr, top) {
                    self.stack.extend([top, top]);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn function(&self, function: u32) -> Result<&'a Signature, Broken> {
        let signature = self.function_signatures.get(function as usize);
        signature.ok_or_else(|| Broken(Rule::Operands, format!("there is no function {function}")))
    }

    fn call(&mut self, signature: &Signature) -> Result<(), Broken> {
        self.pop(&signature.params)?;
        self.require_empty_stack()?;
        self.stack.extend(signature.result);
        Ok(())
    }

    #[inline(always)]
    fn pop(&mut self, types: &[Type]) -> Result<(), Broken> {
        for &expected in types.iter().rev() {
            let found = self.stack.pop();
            if found != Some(expected) {
                return Err(wrong_operand(expected, found));
            }
        }
        Ok(())
    }

    fn require_empty_stack(&self) -> Result<(), Broken> {
        require!(
            self.stack.is_empty(),
            EmptyStack,
            "{} operand(s) are left on the stack",
            self.stack.len()
        );
        Ok(())
    }
}

#[cold]
fn wrong_operand(expected: Type, found: Option<Type>) -> Broken {
    Broken(
        Rule::Types,
        format!("expected {expected}, found {}", found.map_or("nothing", Type::name)),
    )
}

fn check_header<B>(proc: &Proc<B>) -> Result<(), Broken> {
    let locals = u64::from(proc.int_locals) + u64::from(proc.float_locals);
    require!(
        locals <= MAX_LOCALS.into(),
        Header,
        "it has {locals} locals, and the limit is {MAX_LOCALS}"
    );
    let frame = proc.frame_size;
    require!(
        frame.is_multiple_of(STACK_ALIGNMENT),
        Header,
        "the frame size is not a multiple of {STACK_ALIGNMENT}"
    );
    require!(frame <= MAX_STATIC_END, Header, "a frame of {frame} bytes is too large");
    let mut taken = BTreeSet::new();
    for (ty, local) in proc.params.iter().filter_map(|param| Some((param.ty, param.local?))) {
        check_local(proc, ty, local)?;
        require!(
            taken.insert((ty.is_float(), local)),
            Header,
            "two parameters share {ty} local {local}"
        );
    }
    Ok(())
}

#[inline]
fn check_local<B>(proc: &Proc<B>, ty: Type, local: u32) -> Result<(), Broken> {
    require!(local < proc.locals_of(ty), Locals, "there is no {ty} local {local}");
    Ok(())
}
