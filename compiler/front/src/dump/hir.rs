//! The typed tree as text. Each expression's type follows a colon.

use svc_ir::Sym;

use super::{Outline, Printer, TreeNode};
use crate::check::Unit;
use crate::context::Context;
use crate::globals::Linkage;
use crate::hir::{Expr, ExprKind, Frame, Function, Label, Local, Primitive, Stmt, StmtKind};
use crate::literal;
use crate::real::Real;
use crate::types::{Field, Type};

pub fn function(function: &Function, unit: &Unit, cx: &Context, nodes: &mut Vec<TreeNode>) {
    let mut tree = Tree { outline: Outline { cx, nodes, depth: 0 }, unit, frame: &function.frame };
    let label = format!(
        "function {}: {}",
        tree.global(function.sym),
        tree.ty(unit.globals[function.sym].ty)
    );
    tree.node_at(label, function.pos, |tree| {
        for &local in &function.parameters {
            tree.leaf(format!(
                "parameter {}: {}",
                tree.local(local),
                tree.ty(function.frame.locals[local].ty)
            ));
        }
        tree.statements(function.body);
    });
}

/// Appends the static objects that the unit defines. Their contents are in the quadruples.
pub fn objects(unit: &Unit, cx: &Context, nodes: &mut Vec<TreeNode>) {
    let mut tree =
        Tree { outline: Outline { cx, nodes, depth: 0 }, unit, frame: &Frame::default() };
    for (sym, global) in unit.globals.syms().map(|sym| (sym, &unit.globals[sym])) {
        if global.is_defined() && global.string().is_none() && !unit.types.is_function(global.ty) {
            tree.node_at(
                format!("object {}: {}", tree.global(sym), tree.ty(global.ty)),
                global.pos,
                |_| {},
            );
        }
    }
}

struct Tree<'a, 't> {
    outline: Outline<'a>,
    unit: &'a Unit,
    frame: &'a Frame<'t>,
}

impl<'a> Printer<'a> for Tree<'a, '_> {
    fn outline(&mut self) -> &mut Outline<'a> {
        &mut self.outline
    }
}

impl Tree<'_, '_> {
    fn ty(&self, ty: Type) -> String {
        self.unit.types.display(ty, &self.outline.cx.names)
    }

    fn global(&self, sym: Sym) -> String {
        let global = &self.unit.globals[sym];
        match (global.string(), global.linkage) {
            (Some([bytes @ .., _terminator]), _) => {
                String::from_utf8_lossy(&literal::quote(bytes)).into_owned()
            }
            (_, Linkage::None) => global.numbered_name(sym, &self.outline.cx.names),
            _ => self.outline.cx.text(global.name),
        }
    }

    fn local(&self, local: Local) -> String {
        self.frame.locals[local]
            .name
            .map_or(format!("${}", local.0), |name| self.outline.cx.text(name))
    }

    fn label(&self, label: Label) -> String {
        self.frame.labels[label]
            .name
            .map_or(format!("${}", label.0), |name| self.outline.cx.text(name))
    }

    fn field(&self, field: &Field) -> String {
        let name =
            field.name.map_or(String::new(), |name| format!(".{} ", self.outline.cx.text(name)));
        let bits = field.bits.map_or(String::new(), |bits| format!(" bit {}", bits.shift));
        format!("{name}at {}{bits}", field.offset)
    }

    fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, &Stmt { pos, kind }: &Stmt) {
        let (label, operand) = match kind {
            StmtKind::Enter(_) => return,
            StmtKind::If(arms, otherwise) => {
                for (index, (test, body)) in arms.iter().enumerate() {
                    self.node_at(if index == 0 { "if" } else { "else if" }, test.pos, |this| {
                        this.expr(test);
                        this.node("then", |this| this.statements(body));
                    });
                }
                if !otherwise.is_empty() {
                    self.node("else", |this| this.statements(otherwise));
                }
                return;
            }
            StmtKind::Loop(iteration) => {
                return self.node_at("loop", pos, |this| {
                    let test = |this: &mut Self| {
                        if let Some(test) = &iteration.condition {
                            this.over("while", [test]);
                        }
                    };
                    if iteration.tests_first {
                        test(this);
                        this.statements(iteration.body);
                    } else {
                        this.statements(iteration.body);
                        test(this);
                    }
                });
            }
            StmtKind::Switch(switch) => {
                return self.node_at("switch", pos, |this| {
                    this.expr(&switch.value);
                    for case in switch.cases {
                        let last = if case.high == case.low {
                            String::new()
                        } else {
                            format!(" ... {}", case.high)
                        };
                        this.leaf(format!(
                            "case {}{last} goto {}",
                            case.low,
                            this.label(case.label)
                        ));
                    }
                    this.leaf(format!("default goto {}", this.label(switch.default)));
                });
            }
            StmtKind::Asm(asm) => {
                let operands = |this: &mut Self| {
                    for it in asm.operands {
                        this.over(format!("{:?}", it.constraint), [&it.value]);
                    }
                };
                return self.node_at(format!("asm {:?}", asm.template), pos, operands);
            }
            StmtKind::Expr(expr) => ("evaluate".to_owned(), Some(expr)),
            StmtKind::Allocate(local, size) => {
                (format!("allocate {}", self.local(local)), Some(size))
            }
            StmtKind::Label(label) => (format!("label {}", self.label(label)), None),
            StmtKind::Goto(label, _) => (format!("goto {}", self.label(label)), None),
            StmtKind::ComputedGoto(target) => ("goto *".to_owned(), Some(target)),
            StmtKind::Return(value, _) => ("return".to_owned(), value),
        };
        self.node_at(label, pos, |this| {
            if let Some(operand) = &operand {
                this.expr(operand);
            }
        });
    }

    fn over<'e, 'x: 'e>(
        &mut self,
        label: impl std::fmt::Display,
        operands: impl IntoIterator<Item = &'e Expr<'x>>,
    ) {
        self.node(label, |this| {
            for operand in operands {
                this.expr(operand);
            }
        });
    }

    fn expr(&mut self, expr: &Expr) {
        let ty = self.ty(expr.ty);
        let (label, operands): (String, Vec<&Expr>) = match expr.kind {
            ExprKind::Int(value) if expr.ty.is(Type::UINT128) => {
                ((value as u128).to_string(), vec![])
            }
            ExprKind::Int(value) => (value.to_string(), vec![]),
            ExprKind::Float(bits) => (
                self.unit
                    .types
                    .float(expr.ty)
                    .map(|format| Real { format, bits }.to_string())
                    .unwrap_or_default(),
                vec![],
            ),
            ExprKind::Local(local) => (self.local(local), vec![]),
            ExprKind::Global(sym) => (self.global(sym), vec![]),
            ExprKind::Deref(pointer) => ("object at".into(), vec![pointer]),
            ExprKind::Member(base, field) => (format!("member {}", self.field(field)), vec![base]),
            ExprKind::Initialize(local, initializer) => {
                return self.node(format!("initialize {}: {ty}", self.local(local)), |this| {
                    for effect in initializer.prelude {
                        this.expr(effect);
                    }
                    if let Some((sym, _)) = initializer.template {
                        this.leaf(format!("copy {}", this.global(sym)));
                    }
                    for (field, value) in initializer.stores {
                        this.over(this.field(field), [value]);
                    }
                });
            }
            ExprKind::Load(object) => ("load".into(), vec![object]),
            ExprKind::AddressOf(object) => ("address of".into(), vec![object]),
            ExprKind::Convert(operand) => ("convert".into(), vec![operand]),
            ExprKind::Reinterpret(operand) => ("reinterpret".into(), vec![operand]),
            ExprKind::Negate(operand) => ("-".into(), vec![operand]),
            ExprKind::Complement(operand) => ("~".into(), vec![operand]),
            ExprKind::Not(operand) => ("!".into(), vec![operand]),
            ExprKind::Binary(op, left, right)
            | ExprKind::Compare(op, left, right)
            | ExprKind::Logical(op, left, right) => (op.spelling().into(), vec![left, right]),
            ExprKind::Offset(pointer, bytes) => ("add bytes".into(), vec![pointer, bytes]),
            ExprKind::Conditional(operands) => ("choose".into(), operands.iter().collect()),
            ExprKind::Expect(operand, is_likely) => {
                (if is_likely { "likely" } else { "unlikely" }.into(), vec![operand])
            }
            ExprKind::Sequence(effects, last) => {
                ("sequence".into(), effects.iter().chain([last]).collect())
            }
            ExprKind::Assign(target, value) => ("assign".into(), vec![target, value]),
            ExprKind::Update(update) => {
                let operand = Some(&update.operand).filter(|operand| !operand.is_constant());
                let label =
                    if update.gives_old { "update, giving the old value" } else { "update" };
                (
                    label.into(),
                    [&update.target].into_iter().chain(operand).chain([&update.result]).collect(),
                )
            }
            ExprKind::Old => ("the old value".into(), vec![]),
            ExprKind::Operand => ("the operand".into(), vec![]),
            ExprKind::Call(callee, arguments) => {
                ("call".into(), [callee].into_iter().chain(arguments).collect())
            }
            ExprKind::Compose(parts) => ("compose".into(), parts.iter().collect()),
            ExprKind::Statements(statements) => {
                return self.node("statements", |this| this.statements(statements));
            }
            ExprKind::Primitive(primitive, operands) => {
                (describe(primitive), operands.iter().collect())
            }
        };
        self.over(format!("{label}: {ty}"), operands);
    }
}

fn describe(primitive: Primitive) -> String {
    match primitive {
        Primitive::Unary(op) => op.to_string(),
        Primitive::Intrinsic(intrinsic) => intrinsic.to_string(),
        Primitive::Vector(op) => format!("vector.{op}"),
        Primitive::Shuffle => "shuffle".to_owned(),
        Primitive::Machine(_) => "machine instruction".to_owned(),
        Primitive::Unreachable => "unreachable".to_owned(),
        Primitive::Prefill(byte) => format!("prefill with {byte}"),
        Primitive::Arm(number) => format!("on unwinding, as cleanup {number}"),
        Primitive::Disarm(number) => format!("forget cleanup {number}"),
        Primitive::Declare(_) => "declare".to_owned(),
        Primitive::End => "end the scope of".to_owned(),
        Primitive::VaArg => "va_arg".to_owned(),
        Primitive::CompareExchange => "compare and exchange".to_owned(),
        Primitive::CopyMemory(size) => format!("copy {size} bytes"),
        Primitive::FillMemory(byte, size) => format!("fill {size} bytes with {byte}"),
    }
}
