//! The definitions of variables, by where they live.

use svc_ir::{Intrinsic, Sym};

use super::declaration::Declared;
use super::{Checked, Checker, Meaning};
use crate::ast::{self, Initializer, Name, Storage};
use crate::globals::{Definition, Global, Linkage};
use crate::hir::{Expr, ExprKind, Local, Primitive, Stmt, StmtKind};
use crate::limits;
use crate::parse::Failed;
use crate::source::Pos;
use crate::types::{Length, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn linked_variable(&mut self, declared: &Declared<'a, '_>) -> Checked<()> {
        let sym = self.declare_linked(declared, declared.initializer.is_some())?;
        if declared.initializer.is_some() {
            return self.define_static(sym, declared);
        }
        if declared.specifiers.storage == Some(Storage::Extern) {
            return Ok(());
        }
        if self.globals[sym].is_defined() {
            self.clear_if_reloaded(sym, declared.name.pos);
        } else {
            self.globals.edit(sym).definition = Definition::Tentative;
        }
        Ok(())
    }

    pub(super) fn global_register_variable(&mut self, declared: &Declared<'a, '_>) -> Checked<()> {
        let Declared { name, ty, asm_label, initializer, .. } = *declared;
        let register = self.cx.text(asm_label.ok_or(Failed)?).trim_start_matches('%').to_owned();
        let fits = self.types.integer_or_address(ty).is_some_and(|integer| integer.bits <= 64);
        if !fits || initializer.is_some() || !register.chars().all(|it| it.is_ascii_alphanumeric())
        {
            let message = "a global register variable is an integer or a pointer, in a register \
                           that has a name, without an initializer";
            return self.fail(name.pos, message);
        }
        let machine_register = Some(self.cx.names.intern(register.as_bytes()));
        let global = Global::new(name.symbol, name.pos, ty, Linkage::External);
        let sym = self.globals.add(Global { machine_register, ..global });
        self.globals.reserved_registers.push(register);
        self.bind(name, Meaning::Global(sym));
        Ok(())
    }

    pub(super) fn static_variable(&mut self, declared: &Declared<'a, '_>) -> Checked<()> {
        let Declared { name, ty, attributes, specifiers, asm_label, .. } = *declared;
        self.forbid_redeclaration(name)?;
        self.warn_of_shadowing(name);
        let is_thread_local = specifiers.is_thread_local;
        let global = Global::new(name.symbol, name.pos, ty, Linkage::None);
        let sym = self.globals.add(Global {
            attributes,
            is_thread_local,
            link_name: asm_label,
            function: self.function.map(|function| self.globals[function.sym].name),
            ..global
        });
        self.bind(name, Meaning::Global(sym));
        if declared.initializer.is_some() {
            return self.define_static(sym, declared);
        }
        self.object_size(name, ty)?;
        self.globals.edit(sym).definition = Definition::Tentative;
        Ok(())
    }

    fn define_static(&mut self, sym: Sym, declared: &Declared<'a, '_>) -> Checked<()> {
        let ty = self.globals[sym].ty;
        let initializer = declared.initializer.ok_or(Failed)?;
        self.require_initializable(declared.name, ty)?;
        let was_in_constexpr =
            std::mem::replace(&mut self.is_in_constexpr, declared.specifiers.is_constexpr);
        let outcome = if self.globals.was_defined(sym) {
            self.initialize_again(sym, initializer)
        } else {
            self.define_data(sym, initializer)
        };
        self.is_in_constexpr = was_in_constexpr;
        outcome?;
        self.object_size(declared.name, self.globals[sym].ty)?;
        let global = self.globals.edit(sym);
        global.pos = declared.name.pos;
        global.is_constexpr = declared.specifiers.is_constexpr;
        Ok(())
    }

    /// C17 6.7.9p3.
    fn require_initializable(&mut self, name: Name, ty: Type) -> Checked<()> {
        match self.types.array(ty) {
            Some((_, Length::Unknown)) => Ok(()),
            _ => self.object_size(name, ty).map(drop),
        }
    }

    /// The size of the variable `name`, which must be known and within the limit.
    pub(super) fn object_size(&mut self, name: Name, ty: Type) -> Checked<u64> {
        match self.types.size(ty) {
            Some(size) if size < limits::OBJECT_BYTES => Ok(size),
            Some(size) => self.fail(
                name.pos,
                format!(
                    "{} is too large: {size} bytes is past the limit of 2 GiB",
                    self.quote(name.symbol)
                ),
            ),
            None => self.fail(
                name.pos,
                format!("{} has incomplete type {}", self.quote(name.symbol), self.show(ty)),
            ),
        }
    }

    pub(super) fn automatic_variable(
        &mut self,
        declared: &Declared<'a, '_>,
        out: &mut Vec<Stmt<'a>>,
    ) -> Checked<()> {
        let Declared { name, ty, attributes, .. } = *declared;
        self.forbid_redeclaration(name)?;
        self.warn_of_shadowing(name);
        if attributes.section.is_some() || attributes.is_weak {
            return self.fail(name.pos, "an automatic variable cannot be weak or have a section");
        }
        let has_variable_size = self.types.has_variable_size(ty);
        match declared.initializer {
            _ if has_variable_size => {}
            Some(_) => self.require_initializable(name, ty)?,
            None => _ = self.object_size(name, ty)?,
        }
        let local = self.new_local(Some(name.symbol), ty, name.pos);
        let data = &mut self.frame.locals[local];
        data.align = attributes.align;
        data.is_register = declared.specifiers.storage == Some(Storage::Register);
        data.machine_register = declared.asm_label.filter(|_| data.is_register);
        // `int x = x;` is how programs say that they know of the missing value.
        let names_itself = match declared.initializer {
            Some(Initializer::Expr(ast::Expr { kind: ast::ExprKind::Name(symbol), .. })) => {
                *symbol == name.symbol
            }
            _ => false,
        };
        data.may_be_unused =
            attributes.may_be_unused || attributes.cleanup.is_some() || names_itself;
        data.has_initializer = declared.initializer.is_some() && !names_itself;
        let fill = self.cx.options.code.fill.filter(|_| !attributes.is_uninitialized);
        self.bind(name, Meaning::Local(local));
        if has_variable_size {
            self.variable_array(local, declared.initializer, fill, out)?;
        } else if let Some(initializer) = declared.initializer {
            let initialization = self.initialize_local(local, initializer)?;
            self.object_size(name, self.frame.locals[local].ty)?;
            self.evaluate_all(&[Expr { pos: name.pos, ..initialization }], out);
        } else if let Some(read) = self.read_own_register(local, name.pos) {
            out.push(read);
        } else if let Some(byte) = fill {
            self.evaluate_all(
                &[self.effect(Primitive::Prefill(byte), &[self.local(local, name.pos)], name.pos)],
                out,
            );
        }
        if self.cx.options.code.marks_checks {
            let is_set =
                has_variable_size || fill.is_some() || self.frame.locals[local].has_initializer;
            self.mark_lifetime(local, is_set, out);
        }
        if let Some(function) = attributes.cleanup {
            self.cleanup(local, function, out)?;
        }
        Ok(())
    }

    fn mark_lifetime(&mut self, local: Local, is_set: bool, out: &mut Vec<Stmt<'a>>) {
        let pos = self.frame.locals[local].pos;
        let variable = [self.local(local, pos)];
        self.evaluate_all(&[self.effect(Primitive::Declare(is_set), &variable, pos)], out);
        self.mark_end_of_life(local);
    }

    /// What is in the function's own block ends with the call, and needs no mark.
    pub(super) fn mark_end_of_life(&mut self, local: Local) {
        if self.cx.options.code.marks_checks && self.region.is_some() {
            let pos = self.frame.locals[local].pos;
            let end = self.effect(Primitive::End, &[self.local(local, pos)], pos);
            self.open_guard(pos, None, Some(end));
        }
    }

    fn effect(&self, primitive: Primitive, operands: &[Expr<'a>], pos: Pos) -> Expr<'a> {
        self.primitive(primitive, operands, Type::VOID, pos)
    }

    fn cleanup(&mut self, local: Local, function: Name, out: &mut Vec<Stmt<'a>>) -> Checked<()> {
        let callee = self.name(function)?;
        let variable = self.local(local, function.pos);
        if !self.types.is_function(callee.ty) {
            return self.fail(function.pos, "the attribute 'cleanup' takes the name of a function");
        }
        let callee = self.value_of(callee)?;
        let argument = self.address_of(variable)?;
        let mut call = self.checked_call(callee, vec![argument], function.pos)?;
        let pos = self.frame.locals[local].pos;
        if self.cx.options.code.exceptions {
            if !call.ty.is_void() && self.types.integer_or_address(call.ty).is_none() {
                let message = "under -fexceptions, a 'cleanup' function returns 'void', an integer \
                               or a pointer";
                return self.fail(function.pos, message);
            }
            let number = self.frame.unwound_variables;
            self.frame.unwound_variables += 1;
            self.evaluate_all(
                &[self.effect(Primitive::Arm(number), &[callee, argument], pos)],
                out,
            );
            call = self.after(&[self.effect(Primitive::Disarm(number), &[], pos)], call);
        }
        self.open_guard(pos, None, Some(call));
        Ok(())
    }

    fn variable_array(
        &mut self,
        local: Local,
        initializer: Option<&Initializer<'a>>,
        fill: Option<u8>,
        out: &mut Vec<Stmt<'a>>,
    ) -> Checked<()> {
        let (ty, pos) = (self.frame.locals[local].ty, self.frame.locals[local].pos);
        let mut effects = Vec::new();
        let mark = self.intrinsic(Intrinsic::StackSave, &[], Type::VOID_POINTER, pos);
        let mark = self.shared(mark, &mut effects);
        self.evaluate_all(&effects, out);
        let size = self.size_in_bytes(ty, pos)?;
        out.push(Stmt { pos, kind: StmtKind::Allocate(local, self.alloc(size)) });
        let release = self.intrinsic(Intrinsic::StackRestore, &[mark], Type::VOID, pos);
        self.open_guard(pos, Some("the scope of a variable-length array"), Some(release));
        let fill = match initializer {
            None => fill,
            Some(Initializer::List(ast::InitializerList { items: [], .. })) => Some(0),
            Some(other) => {
                return self.fail(
                    other.pos(),
                    "an object of variable size can be initialized only with '{}'",
                );
            }
        };
        if let Some(byte) = fill {
            let array = self.address_as(self.local(local, pos), Type::VOID);
            let arguments = [array, Expr::int(byte.into(), Type::INT, pos), size];
            let filling = self.routine_call("memset", Type::VOID_POINTER, &arguments, pos);
            self.evaluate_all(&[filling], out);
        }
        Ok(())
    }

    /// As in gcc, the variable-length arrays in scope then last until the return: freeing one would
    /// free this too.
    pub(super) fn alloca(&mut self, size: Expr<'a>, ty: Type, pos: Pos) -> Expr<'a> {
        let mut open = self.guard;
        while let Some(guard) = open {
            let guard = &mut self.frame.guards[guard];
            if let Some(ExprKind::Primitive(Primitive::Intrinsic(Intrinsic::StackRestore), _)) =
                guard.on_exit.map(|exit| exit.kind)
            {
                guard.on_exit = None;
            }
            open = guard.outer;
        }
        self.intrinsic(Intrinsic::Alloca, &[size, Expr::int(16, Type::LONG, pos)], ty, pos)
    }
}
