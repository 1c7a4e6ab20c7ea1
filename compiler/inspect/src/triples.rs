//! Triples: an operator and at most two arguments, with no field for the result. A later triple
//! names a value by the position of the one that computed it.
//!
//! A variable still needs a name, and gets its value from an `=` triple. An operation with more
//! than two operands lists them in `param` triples first.

use std::fmt::{self, Display, Write};

use svc_ir::text::FuncText;
use svc_ir::{Access, Block, Exit, Func, Mode, Module, Op, Operand, Table, Temp, Test};

use crate::{Error, has_name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Triple {
    pub operator: String,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// The value of the triple at this position or, in a jump, the triple to go on with.
    Position(usize),
    /// A variable or a constant.
    Name(String),
}

impl Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Argument::Position(position) => f.pad(&format!("({position})")),
            Argument::Name(name) => f.pad(name),
        }
    }
}

/// The triples of each function, or of the one with this name.
pub fn print(module: &Module, only: Option<&str>) -> Result<String, Error> {
    let mut out = String::new();
    for (sym, func) in crate::functions(module, only)? {
        _ = writeln!(out, "func @{}", module.symbols[sym].name);
        for (position, Triple { operator, arguments }) in of(module, func).iter().enumerate() {
            let arguments: String = arguments.iter().map(|it| format!(" {it:<9}")).collect();
            let line = format!("{:>8} {operator:<10}{arguments}", Argument::Position(position));
            _ = writeln!(out, "{}", line.trim_end());
        }
    }
    Ok(out)
}

pub fn of(module: &Module, func: &Func) -> Vec<Triple> {
    let mut writer = Writer {
        func,
        text: FuncText::new(module, func),
        triples: Vec::new(),
        needs_name: named_temps(func),
        positions: func.temps.table(None),
        jumps: Vec::new(),
    };
    let mut starts = func.blocks.table(0);
    for (block, data) in func.blocks.iter() {
        starts[block] = writer.triples.len();
        for quad in &data.quads {
            let value = writer.operation(&quad.op);
            if let Some(dest) = quad.dest {
                writer.assign(dest, value);
            }
        }
        writer.exit(block);
    }
    for (position, to) in writer.jumps {
        writer.triples[position].arguments.push(Argument::Position(starts[to]));
    }
    writer.triples
}

/// The temporaries that a position cannot stand for: the program's variables, those with several
/// assignments, and those that the text uses before it assigns them.
fn named_temps(func: &Func) -> Table<Temp, bool> {
    let mut needs_name: Table<Temp, bool> =
        func.temps.indices().map(|temp| has_name(func, temp)).collect();
    let mut is_assigned = func.temps.table(false);
    for data in func.blocks.values() {
        for &param in &data.params {
            needs_name[param] = true;
        }
        let note_use = |operand: Operand,
                        needs_name: &mut Table<Temp, bool>,
                        is_assigned: &Table<Temp, bool>| {
            if let Some(temp) = operand.as_temp().filter(|&temp| !is_assigned[temp]) {
                needs_name[temp] = true;
            }
        };
        for quad in &data.quads {
            quad.op.for_each_operand(|operand| note_use(operand, &mut needs_name, &is_assigned));
            if let Some(dest) = quad.dest {
                needs_name[dest] |= is_assigned[dest] || matches!(quad.op, Op::Copy(_));
                is_assigned[dest] = true;
            }
        }
        data.exit.for_each_operand(|operand| note_use(operand, &mut needs_name, &is_assigned));
    }
    needs_name
}

struct Writer<'a> {
    func: &'a Func,
    text: FuncText<'a>,
    triples: Vec<Triple>,
    needs_name: Table<Temp, bool>,
    positions: Table<Temp, Option<Argument>>,
    /// The jumps whose last argument waits for the position of a block.
    jumps: Vec<(usize, Block)>,
}

impl Writer<'_> {
    fn push<const N: usize>(
        &mut self,
        operator: impl Display,
        arguments: [Argument; N],
    ) -> Argument {
        self.triples.push(Triple { operator: operator.to_string(), arguments: arguments.into() });
        Argument::Position(self.triples.len() - 1)
    }

    fn argument(&self, operand: Operand) -> Argument {
        let position = operand.as_temp().and_then(|temp| self.positions[temp].clone());
        position.unwrap_or_else(|| Argument::Name(self.text.operand(operand)))
    }

    fn assign(&mut self, dest: Temp, value: Argument) {
        if self.needs_name[dest] {
            self.push("=", [self.argument(dest.into()), value]);
        } else {
            self.positions[dest] = Some(value);
        }
    }

    fn test(&mut self, test: Test) -> Argument {
        self.push(test.cond, [self.argument(test.left), self.argument(test.right)])
    }

    /// The operator for an access, and its address.
    fn access(&mut self, verb: &str, access: &Access) -> (String, Argument) {
        let mut address = self.argument(access.base);
        if access.offset != 0 {
            address = self.push("+", [address, self.argument(Operand::I64(access.offset.into()))]);
        }
        let mode = match access.mode {
            Mode::Plain => "",
            Mode::Volatile => ".volatile",
            Mode::Atomic => ".atomic",
        };
        (format!("{verb}.{}{mode}", access.width), address)
    }

    fn parameters(&mut self, operands: &[Operand]) -> Argument {
        for &operand in operands {
            self.push("param", [self.argument(operand)]);
        }
        Argument::Name(operands.len().to_string())
    }

    fn operation(&mut self, op: &Op) -> Argument {
        match op {
            Op::Copy(value) => self.argument(*value),
            Op::Unary(op, value) => self.push(op, [self.argument(*value)]),
            Op::Binary { op, left, right, .. } => {
                self.push(op, [self.argument(*left), self.argument(*right)])
            }
            Op::Compare(test) => self.test(*test),
            Op::Select(select) => {
                let test = self.test(select.test);
                let arms = [self.argument(select.then), self.argument(select.otherwise)];
                let arms = self.push(":", arms);
                self.push("?", [test, arms])
            }
            Op::Load(access) => {
                let (operator, address) = self.access("load", access);
                self.push(operator, [address])
            }
            Op::Store(access, value) => {
                let (operator, address) = self.access("store", access);
                self.push(operator, [address, self.argument(*value)])
            }
            Op::Call(call) => {
                let operands: Vec<Operand> =
                    call.into.into_iter().chain(call.args.clone()).collect();
                let count = self.parameters(&operands);
                self.push("call", [self.argument(call.callee), count])
            }
            _ => self.rare_operation(op),
        }
    }

    /// Such an operation goes by the word that begins its quad.
    fn rare_operation(&mut self, op: &Op) -> Argument {
        let mut operands = Vec::new();
        op.for_each_operand(|operand| operands.push(operand));
        match *op {
            Op::CopyMemory { size, .. } => operands.push(Operand::I64(size as i64)),
            Op::FillMemory { byte, size, .. } => {
                operands.extend([Operand::I32(byte.into()), Operand::I64(size as i64)]);
            }
            _ => {}
        }
        let (count, quad) = (self.parameters(&operands), self.text.op(op));
        self.push(quad.split([' ', '(']).next().unwrap_or_default(), [count])
    }

    fn jump<const N: usize>(&mut self, operator: &str, arguments: [Argument; N], to: Block) {
        self.jumps.push((self.triples.len(), to));
        self.push(operator, arguments);
    }

    fn exit(&mut self, block: Block) {
        let exit = &self.func.blocks[block].exit;
        // The edges to take if a test holds, and then the one that is left.
        let mut tests = Vec::new();
        let otherwise = match exit {
            Exit::Return(Some(value)) => return drop(self.push("return", [self.argument(*value)])),
            Exit::Return(None) => return drop(self.push("return", [])),
            Exit::Unreachable => return drop(self.push("unreachable", [])),
            Exit::Jump(edge) => edge,
            Exit::Branch { test, edges: [yes, no], .. } => {
                tests.push((Condition::Test(*test), yes));
                no
            }
            Exit::Switch(switch) => {
                for case in &switch.cases {
                    let edge = &switch.edges[case.edge as usize];
                    tests.push((Condition::Within(switch.value, case.low, case.high), edge));
                }
                &switch.edges[0]
            }
        };
        for (condition, edge) in tests {
            let holds = self.condition(condition);
            if edge.args.is_empty() {
                self.jump("jumpif", [holds], edge.to);
                continue;
            }
            let skip = self.triples.len();
            self.push("jumpifnot", [holds]);
            self.assign_phis(edge.to, &edge.args);
            self.jump("jump", [], edge.to);
            let after = Argument::Position(self.triples.len());
            self.triples[skip].arguments.push(after);
        }
        self.assign_phis(otherwise.to, &otherwise.args);
        if otherwise.to != Block(block.0 + 1) {
            self.jump("jump", [], otherwise.to);
        }
    }

    fn condition(&mut self, condition: Condition) -> Argument {
        let number = |value: i64| Argument::Name(value.to_string());
        match condition {
            Condition::Test(test) => self.test(test),
            Condition::Within(value, low, high) if low == high => {
                self.push("==", [self.argument(value), number(low)])
            }
            Condition::Within(value, low, high) => {
                let above = self.push(">=", [self.argument(value), number(low)]);
                let below = self.push("<=", [self.argument(value), number(high)]);
                self.push("&", [above, below])
            }
        }
    }

    /// Phis are assigned all at once, so one that another reads is saved first.
    fn assign_phis(&mut self, to: Block, args: &[Operand]) {
        let params = &self.func.blocks[to].params;
        let mut values = Vec::new();
        for (&param, &arg) in params.iter().zip(args).filter(|&(&param, &arg)| arg != param.into())
        {
            let is_overwritten = arg.as_temp().is_some_and(|temp| params.contains(&temp));
            let value = self.argument(arg);
            values.push((param, if is_overwritten { self.push("save", [value]) } else { value }));
        }
        for (param, value) in values {
            self.assign(param, value);
        }
    }
}

#[derive(Clone, Copy)]
enum Condition {
    Test(Test),
    /// The value lies between two numbers, or is one of them.
    Within(Operand, i64, i64),
}
