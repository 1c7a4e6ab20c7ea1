//! Prints the blocks of a function, line by line.

use super::names::{Name, Quoted};
use super::print::{Offset, PassedText};
use super::{Names, natural_type};
use crate::vector::{ANY, Vector};
use crate::{
    Access, Asm, Block, Call, Exit, Func, Loc, Mode, Module, Op, Operand, Passed, Switch, Table,
    Temp, Test, Ty,
};

pub struct FuncText<'a> {
    module: &'a Module,
    func: &'a Func,
    pub names: Names,
}

/// One phi, quad or exit. A phi has no position.
pub struct Line {
    pub text: String,
    pub loc: Option<Loc>,
}

impl<'a> FuncText<'a> {
    pub fn new(module: &'a Module, func: &'a Func) -> FuncText<'a> {
        FuncText { module, func, names: Names::new(func) }
    }

    /// The temporaries that are read but never assigned, and so need a declaration.
    pub(super) fn unassigned(&self) -> Vec<Temp> {
        let mut uses = self.func.use_counts();
        for temp in self.func.blocks.values().flat_map(|block| block.definitions()) {
            uses[temp] = 0;
        }
        let mut temps: Vec<Temp> = uses.indices().filter(|&temp| uses[temp] > 0).collect();
        temps.sort_by_key(|&temp| &self.names.temps[temp]);
        temps
    }

    pub fn blocks(&self) -> impl Iterator<Item = (Block, Vec<Line>)> {
        let func = self.func;
        let mut incoming: Table<Block, Vec<(Block, &[Operand])>> = func.blocks.table(Vec::new());
        for (from, data) in func.blocks.iter() {
            for edge in data.exit.edges() {
                if incoming[edge.to].last().is_none_or(|last| last.0 != from) {
                    incoming[edge.to].push((from, &edge.args));
                }
            }
        }
        let mut typed = func.temps.table(false);
        for temp in func.params().iter().copied().chain(self.unassigned()) {
            typed[temp] = true;
        }

        func.blocks.iter().map(move |(block, data)| {
            let mut lines = Vec::new();
            for (at, &param) in data.params.iter().enumerate().filter(|_| block != Func::ENTRY) {
                let args =
                    incoming[block].iter().filter_map(|&(from, args)| Some((from, *args.get(at)?)));
                let natural = args.clone().find_map(|(_, arg)| self.known_type(&typed, arg));
                let args = args.map(|(from, arg)| {
                    format!("{}: {}", self.names.labels[from], self.operand(arg))
                });
                let dest = self.assignment(&mut typed, param, natural);
                lines.push(Line { text: format!("{dest}phi({})", join(args)), loc: None });
            }
            for quad in &data.quads {
                let natural = natural_type(&quad.op, |operand| self.known_type(&typed, operand));
                let dest = quad
                    .dest
                    .map(|dest| self.assignment(&mut typed, dest, natural))
                    .unwrap_or_default();
                lines.push(Line { text: dest + &self.op(&quad.op), loc: Some(quad.loc) });
            }
            lines.push(Line { text: self.exit(&data.exit), loc: Some(data.exit_loc) });
            (block, lines)
        })
    }

    fn known_type(&self, typed: &Table<Temp, bool>, operand: Operand) -> Option<Ty> {
        operand.as_temp().is_none_or(|temp| typed[temp]).then(|| self.func.ty(operand))
    }

    /// `%x = `, with a type only where a reader could not tell it.
    fn assignment(&self, typed: &mut Table<Temp, bool>, dest: Temp, natural: Option<Ty>) -> String {
        let (name, ty) = (&self.names.temps[dest], self.func.temps[dest]);
        let is_evident = std::mem::replace(&mut typed[dest], true) || natural == Some(ty);
        if is_evident { format!("{name} = ") } else { format!("{name}: {ty} = ") }
    }

    pub fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Temp(temp) => self.names.temps[temp].clone(),
            Operand::I32(value) => value.to_string(),
            Operand::I64(value) => format!("{value}L"),
            Operand::F32(bits) if f32::from_bits(bits).is_finite() => {
                format!("{:?}f", f32::from_bits(bits))
            }
            Operand::F64(bits) if f64::from_bits(bits).is_finite() => {
                format!("{:?}", f64::from_bits(bits))
            }
            Operand::F32(bits) => format!("f32({bits:#x})"),
            Operand::F64(bits) => format!("f64({bits:#x})"),
            Operand::Zeros(ty) => format!("{ty}(0)"),
            Operand::Sym(sym, offset) => {
                format!("@{}{}", Name(&self.module.symbols[sym].name), Offset(offset.into()))
            }
            Operand::Slot(slot, offset) => {
                format!("{}{}", self.names.slots[slot], Offset(offset.into()))
            }
        }
    }

    fn test(&self, test: &Test) -> String {
        format!("{} {} {}", self.operand(test.left), test.cond, self.operand(test.right))
    }

    fn access(&self, access: &Access) -> String {
        let mode = match access.mode {
            Mode::Plain => "",
            Mode::Volatile => "volatile ",
            Mode::Atomic => "atomic ",
        };
        let offset = match access.offset {
            0 => String::new(),
            offset => format!(" {} {}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs()),
        };
        let kind = access.kind.map(|kind| format!(" as {kind}")).unwrap_or_default();
        format!("{mode}[{}{offset}]:{}{kind}", self.operand(access.base), access.width)
    }

    fn vector(&self, vector: &Vector) -> String {
        let args = join(vector.args.iter().map(|&arg| self.operand(arg)));
        let mut text = format!("vector.{}:{}({args})", vector.op, vector.lanes);
        if !vector.indices.is_empty() {
            let show = |&index: &u8| if index == ANY { "_".to_owned() } else { index.to_string() };
            text += &format!("[{}]", join(vector.indices.iter().map(show)));
        }
        if vector.op.is_conversion() {
            text += &format!(" from {}", vector.from);
        }
        text
    }

    pub fn op(&self, op: &Op) -> String {
        let show = |operand: &Operand| self.operand(*operand);
        match op {
            Op::Copy(value) => show(value),
            Op::Unary(op, value) => format!("{op} {}", show(value)),
            Op::Binary { op, left, right, no_wrap } => {
                format!(
                    "{} {op} {}{}",
                    show(left),
                    show(right),
                    if *no_wrap { " nowrap" } else { "" }
                )
            }
            Op::Compare(test) => self.test(test),
            Op::Select(select) => {
                format!(
                    "{} ? {} : {}",
                    self.test(&select.test),
                    show(&select.then),
                    show(&select.otherwise)
                )
            }
            Op::Vector(vector) => self.vector(vector),
            Op::Machine(machine) => {
                let args = join(machine.args.iter().map(show));
                format!("machine {}({args}) -> {}", Quoted(&*machine.mnemonic), machine.result)
            }
            Op::Load(access) => self.access(access),
            Op::Store(access, value) => format!("{} = {}", self.access(access), show(value)),
            Op::CopyMemory { to, from, size } => {
                format!("copy {}, {}, {size}", show(to), show(from))
            }
            Op::FillMemory { to, byte, size } => format!("fill {}, {byte}, {size}", show(to)),
            Op::Call(call) => self.call(call),
            Op::VaArg(va_arg) => format!(
                "va.arg {}{}",
                show(&va_arg.list),
                self.result(Some(&va_arg.ty), va_arg.into)
            ),
            Op::Intrinsic(intrinsic, width, args) if intrinsic.is_atomic() => {
                format!("{intrinsic}:{width}({})", join(args.iter().map(show)))
            }
            Op::Intrinsic(intrinsic, _, args) => {
                format!("{intrinsic}({})", join(args.iter().map(show)))
            }
            Op::Asm(asm) => self.asm(asm),
        }
    }

    fn call(&self, call: &Call) -> String {
        let args = call.args.iter().zip(&call.signature.params).map(|(&arg, ty)| match ty {
            Passed::Scalar(_) => self.operand(arg),
            Passed::Aggregate(_) => format!("{}: {}", self.operand(arg), PassedText(ty)),
        });
        let mut args: Vec<String> = args.collect();
        if let Some(named) = call.signature.named {
            args.insert(args.len().min(named as usize), "...".into());
        }
        let result = self.result(call.signature.result.as_ref(), call.into);
        let twice = if call.returns_twice { " returns_twice" } else { "" };
        let plain = if call.no_builtin { " no_builtin" } else { "" };
        let tail = if call.tail { " tail" } else { "" };
        format!(
            "call {}({}){result}{twice}{plain}{tail}",
            self.operand(call.callee),
            args.join(", ")
        )
    }

    fn result(&self, ty: Option<&Passed>, into: Option<Operand>) -> String {
        let ty = ty.map(|ty| format!(" -> {}", PassedText(ty)));
        ty.into_iter().chain(into.map(|into| format!(" into {}", self.operand(into)))).collect()
    }

    fn asm(&self, asm: &Asm) -> String {
        let operands = asm.operands.iter().map(|operand| {
            let value = self.operand(operand.value);
            let value = if operand.indirect { format!("[{value}]") } else { value };
            let wide = if operand.is_wide { " wide" } else { "" };
            format!("{} {value}:{}{wide}", Quoted(&operand.constraint), operand.width)
        });
        let clobbers = asm.clobbers.iter().map(|clobber| Quoted(clobber).to_string());
        format!("asm {} ({}) clobbers({})", Quoted(&asm.template), join(operands), join(clobbers))
    }

    fn exit(&self, exit: &Exit) -> String {
        let labels = &self.names.labels;
        match exit {
            Exit::Jump(edge) => format!("jump {}", labels[edge.to]),
            Exit::Branch { test, edges, expected } => {
                let hint =
                    expected.map_or("", |outcome| if outcome { " likely" } else { " unlikely" });
                format!(
                    "cjump {} {}, {}{hint}",
                    self.test(test),
                    labels[edges[0].to],
                    labels[edges[1].to]
                )
            }
            Exit::Switch(switch) => self.switch(switch),
            Exit::Return(Some(value)) => format!("return {}", self.operand(*value)),
            Exit::Return(None) => "return".into(),
            Exit::Unreachable => "unreachable".into(),
        }
    }

    fn switch(&self, switch: &Switch) -> String {
        let label = |edge: u32| &self.names.labels[switch.edges[edge as usize].to];
        let cases = switch.cases.iter().map(|case| {
            let high =
                if case.low == case.high { String::new() } else { format!(" to {}", case.high) };
            format!("{}{high}: {}", case.low, label(case.edge))
        });
        format!("switch {} ({}) else {}", self.operand(switch.value), join(cases), label(0))
    }
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
