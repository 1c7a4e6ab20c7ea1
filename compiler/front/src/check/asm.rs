//! GNU C's `asm` statements: operands are typed and numbered here, and the target reads the
//! constraints.

use svc_ir::Sym;

use super::asm_template::Numbering;
use super::{Checked, Checker};
use crate::ast::{self, BinaryOp};
use crate::globals::{Global, Linkage};
use crate::hir::{Asm, AsmOperand, Expr, ExprKind, Local, Stmt, StmtKind};
use crate::source::Pos;
use crate::types::Type;

/// The constraint letters that allow only memory, and the marks that allow nothing by themselves.
const MEMORY_LETTERS: &str = "moV=+&%,";
/// The letters for memory and for constants, and the marks.
const NO_REGISTER: &str = "moVinsEFIJKLMN=+&%,";

impl<'a> Checker<'a, '_> {
    pub(super) fn asm_statement(&mut self, asm: &ast::Asm<'a>) -> Checked<StmtKind<'a>> {
        let mut template = self.narrow_string(asm.template)?;
        let pos = asm.template[0].pos;
        if !asm.is_extended {
            for special in ["%", "{", "|", "}"] {
                template = template.replace(special, &format!("%{special}"));
            }
        }
        let mut names = Vec::new();
        for operand in asm.outputs.iter().chain(asm.inputs) {
            names.push(operand.name.map(|name| self.cx.text(name.symbol)));
        }
        let is_updated = |output: &&ast::AsmOperand| {
            output.constraint.iter().any(|part| part.spelling(&self.cx.names).contains(&b'+'))
        };
        let numbering = Numbering {
            operands: &names,
            outputs: asm.outputs.len(),
            labels: asm.labels.iter().map(|label| self.cx.text(label.symbol)).collect(),
            updated: asm.outputs.iter().filter(is_updated).count(),
        };
        let template = match numbering.rewrite(&template, self.cx.options.arch) {
            Ok(numbered) => self.arena.alloc_str(&numbered),
            Err(name) => {
                return self.fail(pos, format!("this 'asm' has no operand named '{name}'"));
            }
        };
        let mut operands = Vec::new();
        for (index, operand) in asm.outputs.iter().chain(asm.inputs).enumerate() {
            let checked = self.asm_operand(operand, index < asm.outputs.len(), &names)?;
            operands.push(self.fit_to_size(checked, template)?);
        }
        let mut clobbers = Vec::new();
        for clobber in asm.clobbers {
            clobbers.push(&*self.arena.alloc_str(&self.narrow_string(clobber)?));
        }
        let checked =
            Asm { template, operands: self.slice(&operands), clobbers: self.slice(&clobbers) };
        if asm.labels.is_empty() {
            return Ok(StmtKind::Asm(self.alloc(checked)));
        }
        Ok(self.asm_goto(asm, checked, pos))
    }

    /// Gives `checked` a last output, which says which label the text jumped to, counted from 1.
    /// Ordinary jumps then follow the statement.
    fn asm_goto(&mut self, asm: &ast::Asm<'a>, checked: Asm<'a>, pos: Pos) -> StmtKind<'a> {
        let chosen = self.new_local(None, Type::INT, pos);
        let chosen = self.local(chosen, pos);
        let mut operands = checked.operands.to_vec();
        operands.insert(
            asm.outputs.len(),
            AsmOperand { constraint: "=r", value: chosen, is_indirect: true },
        );
        let mut jumps = Vec::new();
        for (&label, number) in asm.labels.iter().zip(1..) {
            let test =
                self.compare(BinaryOp::Eq, self.load(chosen), Expr::int(number, Type::INT, pos));
            let kind = self.goto(label);
            jumps.push((test, self.slice(&[Stmt { pos, kind }])));
        }
        let text = StmtKind::Asm(self.alloc(Asm { operands: self.slice(&operands), ..checked }));
        let statements =
            [text, StmtKind::If(self.slice(&jumps), &[])].map(|kind| Stmt { pos, kind });
        let whole = Expr::new(ExprKind::Statements(self.slice(&statements)), Type::VOID, pos);
        StmtKind::Expr(self.alloc(whole))
    }

    /// A register variable without an initializer starts with what its register holds. An empty
    /// statement with the variable as its output says so.
    pub(super) fn read_own_register(&mut self, local: Local, pos: Pos) -> Option<Stmt<'a>> {
        let data = &self.frame.locals[local];
        let register = self.cx.text(data.machine_register?);
        if self.cx.options.arch == svc_ir::Arch::Vm || self.types.size(data.ty)? > 8 {
            return None;
        }
        let constraint =
            self.arena.alloc_str(&format!("={{{}}}", register.trim_start_matches('%')));
        let output = AsmOperand { constraint, value: self.local(local, pos), is_indirect: true };
        let asm = Asm { template: "", operands: self.slice(&[output]), clobbers: &[] };
        Some(Stmt { pos, kind: StmtKind::Asm(self.alloc(asm)) })
    }

    /// Only the assembler can give a symbol a resolver or a version.
    pub(super) fn write_symbol_directives(&mut self, sym: Sym) -> Checked<()> {
        let Global { name, link_name, pos, linkage, attributes, .. } = self.globals[sym];
        if attributes.resolver.or(attributes.versions).is_none() {
            return Ok(());
        }
        let name = self.plain_name(&self.cx.text(link_name.unwrap_or(name)), pos)?;
        let mut text = String::new();
        if let Some(resolver) = attributes.resolver {
            let Some(defined) = self.globals.defined_as(resolver) else {
                return self.fail(
                    pos,
                    format!("this file does not define the resolver {}", self.quote(resolver)),
                );
            };
            self.globals.edit(defined).attributes.is_used = true;
            if linkage == Linkage::External {
                text +=
                    &format!("{} {name}\n", if attributes.is_weak { ".weak" } else { ".globl" });
            }
            let resolver = self.plain_name(&self.cx.text(resolver), pos)?;
            text += &format!(".type {name}, %gnu_indirect_function\n.set {name}, {resolver}\n");
            self.globals.edit(sym).linkage = Linkage::External;
        }
        let versions = attributes.versions.map(|list| self.cx.text(list)).unwrap_or_default();
        for version in versions.split_whitespace() {
            text += &format!(".symver {name}, {}\n", self.plain_name(version, pos)?);
        }
        self.globals.assembly.push(text);
        Ok(())
    }

    fn plain_name(&mut self, name: &str, pos: Pos) -> Checked<String> {
        if !name.chars().all(|it| it.is_ascii_alphanumeric() || "_.@".contains(it)) {
            return self.fail(
                pos,
                format!("'{name}' can have only letters, digits, '_', '.' and '@' here"),
            );
        }
        Ok(name.to_owned())
    }

    /// A statement without operands, as a `void` expression.
    pub(super) fn plain_asm(
        &self,
        template: &'static str,
        clobbers: &'a [&'a str],
        pos: Pos,
    ) -> Expr<'a> {
        let kind = StmtKind::Asm(self.alloc(Asm { template, operands: &[], clobbers }));
        Expr::new(ExprKind::Statements(self.slice(&[Stmt { pos, kind }])), Type::VOID, pos)
    }

    /// A naked function has no frame, which any other statement might need.
    pub(super) fn require_only_asm(&mut self, body: &[Stmt<'a>]) -> Checked<()> {
        match body
            .iter()
            .find(|statement| !matches!(statement.kind, StmtKind::Asm(_) | StmtKind::Enter(_)))
        {
            Some(other) => self.fail(other.pos, "a naked function can hold only 'asm' statements"),
            None => Ok(()),
        }
    }

    fn asm_operand(
        &mut self,
        operand: &ast::AsmOperand<'a>,
        is_output: bool,
        names: &[Option<String>],
    ) -> Checked<AsmOperand<'a>> {
        let mut constraint = self.narrow_string(operand.constraint)?;
        let pos = operand.constraint[0].pos;
        if constraint.contains(['=', '+']) != is_output {
            return self.fail(pos, "the constraint of an output, and of no input, has '=' or '+'");
        }
        if let Some(index) = names
            .iter()
            .position(|name| name.as_ref().is_some_and(|name| constraint == format!("[{name}]")))
        {
            constraint = index.to_string();
        }
        let mut value = self.with_folding(|this| this.expr(&operand.value))?;
        if let ExprKind::Local(local) = value.kind
            && let Some(register) = self.frame.locals[local].machine_register
            && !constraint
                .chars()
                .all(|letter| letter.is_ascii_digit() || NO_REGISTER.contains(letter))
        {
            constraint.retain(|mark| "=+&".contains(mark));
            constraint += &format!("{{{}}}", self.cx.text(register).trim_start_matches('%'));
        }
        let needs_memory = self.allows_only_memory(&constraint);
        if is_output && !self.types.is_array(value.ty) {
            self.require_modifiable(&value, "used as an output of 'asm'")?;
        }
        if value.is_bit_field() && (is_output || needs_memory) {
            return self.fail(
                value.pos,
                "a bit-field as an output or a memory operand of 'asm' is not supported",
            );
        }
        let is_indirect = is_output || needs_memory;
        if !is_indirect || !value.is_lvalue() {
            value = self.value_of(value)?;
            if value.ty.is_void() {
                return self.fail(value.pos, "an operand of 'asm' cannot be 'void'");
            }
        } else if needs_memory && let ExprKind::Local(local) = value.root().kind {
            self.frame.locals[local].is_address_taken = true;
        }
        Ok(AsmOperand {
            constraint: self.arena.alloc_str(&constraint),
            value: Expr { pos, ..value },
            is_indirect,
        })
    }

    /// An operand that is too large for a register goes in memory, if its constraint allows that or the
    /// statement has no text that could tell.
    fn fit_to_size(&mut self, operand: AsmOperand<'a>, template: &str) -> Checked<AsmOperand<'a>> {
        let (constraint, pos) = (operand.constraint, operand.value.pos);
        let size = self.types.size(operand.value.ty).unwrap_or(0);
        let fits_register = size == 0 || (size.is_power_of_two() && size <= 16);
        if fits_register || self.allows_only_memory(constraint) {
            return Ok(operand);
        }
        let allows_memory = !constraint.contains('{') && constraint.contains(['m', 'o', 'g', 'X']);
        let is_matching = svc_ir::matched_output(constraint).is_some();
        if size < 8 || is_matching || !(allows_memory || template.trim().is_empty()) {
            return self.fail(
                pos,
                format!("an 'asm' operand of {size} bytes in a register is not supported"),
            );
        }
        let marks = constraint.chars().filter(|mark| "=+".contains(*mark));
        let constraint: String = marks.chain(['m']).collect();
        Ok(AsmOperand { constraint: self.arena.alloc_str(&constraint), ..operand })
    }

    fn allows_only_memory(&self, constraint: &str) -> bool {
        let own_letters = self.cx.options.arch.description().assembly.memory_letters;
        let is_memory = |letter| MEMORY_LETTERS.contains(letter) || own_letters.contains(letter);
        !constraint.is_empty() && constraint.chars().all(is_memory)
    }
}
