//! The syntax tree as text.

use super::{Outline, Printer, TreeNode};
use crate::ast::*;
use crate::context::Context;
use crate::names::Symbol;
use crate::token::{Token, spell};

/// Appends a file-scope item.
pub fn item(item: &Item, cx: &Context, nodes: &mut Vec<TreeNode>) {
    Syntax(Outline { cx, nodes, depth: 0 }).item(item);
}

struct Syntax<'a>(Outline<'a>);

impl<'a> Printer<'a> for Syntax<'a> {
    fn outline(&mut self) -> &mut Outline<'a> {
        &mut self.0
    }
}

impl Syntax<'_> {
    fn text(&self, symbol: Symbol) -> String {
        self.0.cx.text(symbol)
    }

    /// `word`, and the name if there is one.
    fn named(&self, word: &str, name: Option<Symbol>) -> String {
        name.map_or(word.to_owned(), |name| format!("{word} {}", self.text(name)))
    }

    fn spelled(&self, tokens: &[Token]) -> String {
        String::from_utf8_lossy(&spell(tokens, &self.0.cx.names)).into_owned()
    }

    fn item(&mut self, item: &Item) {
        match *item {
            Item::Declaration(declaration) => self.declaration(declaration),
            Item::Function(function) => self.node_at(
                self.named("function", function.declarator.name),
                function.declarator.pos,
                |this| {
                    this.specifiers(&function.specifiers);
                    this.derivations(&function.declarator);
                    for declaration in function.old_parameters {
                        this.declaration(declaration);
                    }
                    this.block(&function.body);
                },
            ),
            Item::StaticAssert(assertion) => self.assertion(assertion),
            Item::Statement(statement) => self.statement(statement),
            Item::LocalLabels(names) => {
                for name in names {
                    self.leaf(self.named("local label", Some(name.symbol)));
                }
            }
            Item::Asm(text) => self.leaf(format!("asm {}", self.spelled(text))),
            Item::Question(expr) => self.expr(expr),
            Item::Pragma(_) => self.leaf("pragma"),
        }
    }

    fn assertion(&mut self, assertion: &StaticAssert) {
        self.over(
            format!("static_assert {}", self.spelled(assertion.message)).trim_end(),
            [&assertion.condition],
        );
    }

    fn declaration(&mut self, declaration: &Declaration) {
        self.node_at("declaration", declaration.specifiers.pos, |this| {
            this.specifiers(&declaration.specifiers);
            for init in declaration.declarators {
                this.node(this.named("declarator", init.declarator.name), |this| {
                    this.derivations(&init.declarator);
                    if !init.asm_label.is_empty() {
                        this.leaf(format!("asm {}", this.spelled(init.asm_label)));
                    }
                    if let Some(initializer) = &init.initializer {
                        this.node("=", |this| this.initializer(initializer));
                    }
                });
            }
        });
    }

    fn specifiers(&mut self, specifiers: &Specifiers) {
        let flags = [
            (specifiers.is_thread_local, "_Thread_local"),
            (specifiers.is_constexpr, "constexpr"),
            (specifiers.is_inline, "inline"),
            (specifiers.is_noreturn, "_Noreturn"),
        ];
        let mut words = vec!["specifiers".to_owned()];
        words.extend(specifiers.storage.map(|storage| format!("{storage:?}").to_lowercase()));
        words.extend(
            flags
                .iter()
                .filter(|flag| flag.0)
                .map(|flag| flag.1)
                .chain(specifiers.qualifiers.words())
                .map(str::to_owned),
        );
        words.extend(specifiers.types.iter().filter_map(|specifier| match specifier {
            TypeSpecifier::Keyword(_, name) | TypeSpecifier::Typedef(name) => {
                Some(self.text(name.symbol))
            }
            _ => None,
        }));
        self.node(words.join(" "), |this| {
            for specifier in specifiers.types {
                this.type_specifier(specifier);
            }
            for operand in specifiers.alignments {
                this.operand("_Alignas", operand);
            }
            this.attributes(specifiers.attributes);
        });
    }

    fn type_specifier(&mut self, specifier: &TypeSpecifier) {
        match *specifier {
            TypeSpecifier::Keyword(..) | TypeSpecifier::Typedef(_) => {}
            TypeSpecifier::Typeof { operand, is_unqualified } => {
                self.operand(if is_unqualified { "typeof_unqual" } else { "typeof" }, &operand);
            }
            TypeSpecifier::BitInt(width) => self.over("_BitInt", [width]),
            TypeSpecifier::Atomic(name) => self.type_name("_Atomic", name),
            TypeSpecifier::Record(record) => {
                self.node(
                    self.named(
                        if record.is_union { "union" } else { "struct" },
                        record.tag.map(|tag| tag.symbol),
                    ),
                    |this| {
                        for member in record.members.into_iter().flatten() {
                            this.member(member);
                        }
                        this.attributes(record.attributes);
                    },
                );
            }
            TypeSpecifier::Enum(enumeration) => {
                self.node(self.named("enum", enumeration.tag.map(|tag| tag.symbol)), |this| {
                    if let Some(specifiers) = &enumeration.fixed_type {
                        this.specifiers(specifiers);
                    }
                    for enumerator in enumeration.enumerators.into_iter().flatten() {
                        this.over(
                            this.named("enumerator", Some(enumerator.name.symbol)),
                            enumerator.value,
                        );
                    }
                    this.attributes(enumeration.attributes);
                });
            }
        }
    }

    fn member(&mut self, member: &MemberItem) {
        match member {
            MemberItem::StaticAssert(assertion) => self.assertion(assertion),
            MemberItem::Members(specifiers, declarators) => self.node("members", |this| {
                this.specifiers(specifiers);
                for member in *declarators {
                    this.node(this.named("declarator", member.declarator.name), |this| {
                        this.derivations(&member.declarator);
                        if let Some(width) = member.width {
                            this.over("width", [width]);
                        }
                    });
                }
            }),
        }
    }

    fn attributes(&mut self, attributes: &[Attribute]) {
        for attribute in attributes {
            self.over(self.named("attribute", Some(attribute.name.symbol)), attribute.arguments);
        }
    }

    fn derivations(&mut self, declarator: &Declarator) {
        let qualified = |qualifiers: Qualifiers, words| {
            qualifiers.words().chain([words]).collect::<Vec<_>>().join(" ")
        };
        for derivation in declarator.derivations {
            match *derivation {
                Derivation::Pointer(qualifiers) => self.leaf(qualified(qualifiers, "pointer to")),
                Derivation::Array { length, qualifiers, .. } => {
                    self.over(
                        qualified(qualifiers, "array of"),
                        if let ArrayLength::Given(length) = length { Some(length) } else { None },
                    );
                }
                Derivation::Function(parameters) => {
                    self.node("function taking", |this| match parameters {
                        Parameters::Names(names) => {
                            for name in names {
                                this.leaf(this.named("parameter", Some(name.symbol)));
                            }
                        }
                        Parameters::Prototype { forward, parameters, is_variadic } => {
                            for parameter in forward {
                                this.type_name("forward parameter", parameter);
                            }
                            for parameter in parameters {
                                this.type_name("parameter", parameter);
                            }
                            if is_variadic {
                                this.leaf("...");
                            }
                        }
                    });
                }
            }
        }
        self.attributes(declarator.attributes);
    }

    fn type_name(&mut self, role: &str, name: &TypeName) {
        self.node(self.named(role, name.declarator.name), |this| {
            this.specifiers(&name.specifiers);
            this.derivations(&name.declarator);
        });
    }

    fn operand(&mut self, operator: &str, operand: &Operand) {
        match *operand {
            Operand::Type(name) => self.type_name(operator, name),
            Operand::Expr(expr) => self.over(operator, [expr]),
        }
    }

    fn initializer(&mut self, initializer: &Initializer) {
        match initializer {
            Initializer::Expr(expr) => self.expr(expr),
            Initializer::List(list) => self.node("list", |this| {
                for item in list.items {
                    this.designators(item.designators);
                    this.initializer(&item.value);
                }
            }),
        }
    }

    fn designators(&mut self, designators: &[Designator]) {
        for designator in designators {
            match *designator {
                Designator::Member(name) => self.leaf(format!("at .{}", self.text(name.symbol))),
                Designator::Index(first, last) => {
                    self.over("at []", [first].into_iter().chain(last));
                }
            }
        }
    }

    fn block(&mut self, block: &Block) {
        self.node("block", |this| {
            for item in block.items {
                this.item(item);
            }
        });
    }

    fn statement(&mut self, statement: &Stmt) {
        let (label, head, body) = match statement.kind {
            StmtKind::Block(ref block) => return self.block(block),
            StmtKind::Labeled(labels, inner) => {
                for label in labels {
                    self.label(label);
                }
                return self.statement(inner);
            }
            StmtKind::If { arms, otherwise } => {
                for (index, (condition, body)) in arms.iter().enumerate() {
                    self.headed(
                        if index == 0 { "if" } else { "else if" },
                        condition.pos,
                        Some(condition),
                        Some(body),
                    );
                }
                if let Some(body) = otherwise {
                    self.headed("else", body.pos, None, Some(body));
                }
                return;
            }
            StmtKind::For(header) => {
                return self.node_at("for", statement.pos, |this| {
                    this.item(&header.start);
                    this.over("while", &header.condition);
                    this.over("step", &header.step);
                    this.statement(&header.body);
                });
            }
            StmtKind::Asm(asm) => {
                return self.node_at(
                    format!("asm {}", self.spelled(asm.template)),
                    statement.pos,
                    |this| {
                        for operand in asm.outputs.iter().chain(asm.inputs) {
                            this.over(this.spelled(operand.constraint), [&operand.value]);
                        }
                        for label in asm.labels {
                            this.leaf(this.named("goto", Some(label.symbol)));
                        }
                        for clobber in asm.clobbers {
                            this.leaf(format!("clobber {}", this.spelled(clobber)));
                        }
                    },
                );
            }
            StmtKind::Goto(name) => {
                return self.headed(
                    &self.named("goto", Some(name.symbol)),
                    statement.pos,
                    None,
                    None,
                );
            }
            StmtKind::Empty => ("empty", None, None),
            StmtKind::Expr(ref expr) => ("expression", Some(expr), None),
            StmtKind::Switch(value, body) => ("switch", Some(value), Some(body)),
            StmtKind::While(condition, body) => ("while", Some(condition), Some(body)),
            StmtKind::DoWhile(body, condition) => ("do while", Some(condition), Some(body)),
            StmtKind::ComputedGoto(target) => ("goto *", Some(target), None),
            StmtKind::Break => ("break", None, None),
            StmtKind::Continue => ("continue", None, None),
            StmtKind::Return(value) => ("return", value, None),
        };
        self.headed(label, statement.pos, head, body);
    }

    fn headed(
        &mut self,
        label: &str,
        pos: crate::source::Pos,
        head: Option<&Expr>,
        body: Option<&Stmt>,
    ) {
        self.node_at(label, pos, |this| {
            if let Some(expr) = head {
                this.expr(expr);
            }
            if let Some(body) = body {
                this.statement(body);
            }
        });
    }

    fn label(&mut self, label: &Label) {
        match *label {
            Label::Named { name, .. } => self.leaf(self.named("label", Some(name.symbol))),
            Label::Case(first, last) => self.over("case", [first].into_iter().chain(last)),
            Label::Default(_) => self.leaf("default"),
        }
    }

    /// A node whose children are expressions.
    fn over<'e, 't: 'e>(
        &mut self,
        label: impl std::fmt::Display,
        operands: impl IntoIterator<Item = &'e Expr<'t>>,
    ) {
        self.node(label, |this| {
            for operand in operands {
                this.expr(operand);
            }
        });
    }

    fn typed(&mut self, label: &str, names: &[&TypeName], rest: impl FnOnce(&mut Self)) {
        self.node(label, |this| {
            for name in names {
                this.type_name("type", name);
            }
            rest(this);
        });
    }

    fn expr(&mut self, expr: &Expr) {
        match expr.kind {
            ExprKind::Embedded(_) => self.leaf("embedded bytes"),
            ExprKind::Name(text) | ExprKind::Number(text) | ExprKind::Character(text) => {
                self.leaf(self.text(text));
            }
            ExprKind::String(tokens) => self.leaf(self.spelled(tokens)),
            ExprKind::Parenthesized(inner) => self.expr(inner),
            ExprKind::Unary(op @ (UnaryOp::PostIncrement | UnaryOp::PostDecrement), operand) => {
                self.over(format!("postfix {}", op.spelling()), [operand]);
            }
            ExprKind::Unary(op, operand) => self.over(op.spelling(), [operand]),
            ExprKind::Binary(..) => self.chain(expr),
            ExprKind::Assign(op, target, value) => {
                self.over(format!("{}=", op.map_or("", BinaryOp::spelling)), [target, value]);
            }
            ExprKind::Conditional(it) => {
                self.over("?:", [&it.condition].into_iter().chain(&it.yes).chain([&it.no]));
            }
            ExprKind::Cast(name, operand) => self.typed("cast", &[name], |this| this.expr(operand)),
            ExprKind::Call(call) => {
                self.over("call", [&call.callee].into_iter().chain(call.arguments));
            }
            ExprKind::Index(base, index) => self.over("[]", [base, index]),
            ExprKind::Member { base, name, is_arrow } => {
                self.over(
                    format!("{}{}", if is_arrow { "->" } else { "." }, self.text(name.symbol)),
                    [base],
                );
            }
            ExprKind::Sizeof(operand) => self.operand("sizeof", &operand),
            ExprKind::Alignof(operand, _) => self.operand("_Alignof", &operand),
            ExprKind::CompoundLiteral(name, list) => {
                self.typed("literal", &[name], |this| this.initializer(&Initializer::List(list)));
            }
            ExprKind::Generic(generic) => self.node("_Generic", |this| {
                this.operand("selector", &generic.selector);
                for (name, value) in generic.associations {
                    this.typed(
                        if name.is_some() { "case" } else { "default" },
                        name.as_slice(),
                        |this| this.expr(value),
                    );
                }
            }),
            ExprKind::Statements(block) => self.block(block),
            ExprKind::LabelAddress(name) => self.leaf(format!("&&{}", self.text(name.symbol))),
            ExprKind::VaArg(list, name) => self.typed("va_arg", &[name], |this| this.expr(list)),
            ExprKind::ConvertVector(value, name) => {
                self.typed("convertvector", &[name], |this| this.expr(value));
            }
            ExprKind::Offsetof(offsetof) => {
                self.typed("offsetof", &[offsetof.record], |this| this.designators(offsetof.path));
            }
            ExprKind::TypesCompatible(left, right) => {
                self.typed("types_compatible_p", &[left, right], |_| {});
            }
            ExprKind::Choose(operands) => self.over("choose_expr", operands),
        }
    }

    /// A chain can be far longer than the stack is deep.
    fn chain(&mut self, mut expr: &Expr) {
        let mut right_operands = Vec::new();
        while let ExprKind::Binary(op, left, right) = expr.kind {
            self.leaf(op.spelling());
            self.0.depth += 1;
            right_operands.push(right);
            expr = left;
        }
        self.expr(expr);
        for operand in right_operands.into_iter().rev() {
            self.expr(operand);
            self.0.depth -= 1;
        }
    }
}
