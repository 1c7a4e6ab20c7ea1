//! The builtins that only the native targets have.

use svc_ir::Intrinsic;

use super::Use;
use crate::ast::BinaryOp;
use crate::builtins::machine::{feature_number, model_number, targets_of};
use crate::check::{Checked, Checker};
use crate::globals::SUPPORT_PREFIX;
use crate::hir::{Expr, ExprKind, Primitive};
use crate::source::Pos;
use crate::types::{Field, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn machine_builtin(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let (arch, pos) = (self.cx.options.arch, call.pos);
        if targets_of(call.name).is_none_or(|targets| !targets.contains(&arch)) {
            return self.fail(
                pos,
                format!("the builtin '__builtin_{}' is not supported for {arch}", call.name),
            );
        }
        let clobbers = [arch.description().assembly.kept_registers, &["memory"]].concat();
        let forget_registers = self.plain_asm("", self.slice(&clobbers), pos);
        Ok(match call.name {
            // The buffer has no room for most registers, so the function that returns twice
            // saves them as any function does.
            "setjmp" => {
                let buffer = self.typed(call, [Type::VOID_POINTER])?;
                let save = self.routine_call(
                    &format!("{SUPPORT_PREFIX}jump_save"),
                    Type::INT,
                    &buffer,
                    pos,
                );
                if let ExprKind::Call(callee, _) = save.kind
                    && let Some(sym) = callee.as_callee()
                {
                    self.globals.edit(sym).attributes.returns_twice = true;
                }
                self.frame.calls_setjmp = true;
                self.with_shared([save], |this, [result]| this.after(&[forget_registers], result))
            }
            "longjmp" => {
                let [buffer, value] = self.typed(call, [Type::VOID_POINTER, Type::INT])?;
                if value.as_int() != Some(1) {
                    return self
                        .fail(value.pos, "the second argument of '__builtin_longjmp' must be 1");
                }
                let jump = self.routine_call(
                    &format!("{SUPPORT_PREFIX}jump_back"),
                    Type::VOID,
                    &[buffer],
                    pos,
                );
                self.after(&[jump], self.primitive(Primitive::Unreachable, &[], Type::VOID, pos))
            }
            "unwind_init" => {
                let [] = self.exactly(call)?;
                forget_registers
            }
            "thread_pointer" => {
                let [] = self.exactly(call)?;
                self.intrinsic(Intrinsic::ThreadPointer, &[], Type::VOID_POINTER, pos)
            }
            "svc_machine" => self.machine_instruction(call)?,
            "ia32_pause" => {
                let [] = self.exactly(call)?;
                self.plain_asm("pause", &["memory"], pos)
            }
            "cpu_init" => {
                let [] = self.exactly(call)?;
                self.routine_call("__cpu_indicator_init", Type::INT, &[], pos)
            }
            _ => self.processor_question(call)?,
        })
    }

    /// `__builtin_cpu_supports` and `__builtin_cpu_is` read what libgcc has found out.
    fn processor_question(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let [argument] = self.exactly(call)?;
        let pos = call.pos;
        let name =
            String::from_utf8_lossy(self.literal_bytes(&argument).unwrap_or_default()).into_owned();
        let number = |value: usize| Expr::int(value as i128, Type::UINT, pos);
        match (call.name, feature_number(&name), model_number(&name)) {
            ("cpu_supports", Some(feature), _) => {
                let word = match feature / 32 {
                    0 => self.libgcc_word("__cpu_model", 3, pos),
                    later => self.libgcc_word("__cpu_features2", later - 1, pos),
                };
                let bit = self.arithmetic(BinaryOp::And, word, number(1 << (feature % 32)));
                Ok(self.truth(bit))
            }
            ("cpu_is", _, Some((index, value))) => {
                let word = self.libgcc_word("__cpu_model", index, pos);
                Ok(self.compare(BinaryOp::Eq, word, number(value)))
            }
            _ => self
                .fail(argument.pos, "this must be a string literal with a name that gcc 12 knows"),
        }
    }

    fn libgcc_word(&mut self, name: &str, index: usize, pos: Pos) -> Expr<'a> {
        let sym = self.globals.routine(name, Type::UINT, &mut self.cx.names);
        let words = Expr::new(ExprKind::Global(sym), Type::UINT, pos);
        self.load(self.part(words, Field::at(4 * index as u64, Type::UINT)))
    }
}
