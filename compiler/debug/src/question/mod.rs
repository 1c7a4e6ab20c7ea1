//! Evaluates a C expression in a frame.
//!
//! `declarations` writes C for the names that the expression uses, the front end compiles the two
//! together, and `machine` runs the quadruples against the guest's memory. So a question means just
//! what it would mean in the program. It cannot change the program.

mod declarations;
mod machine;

use std::collections::HashMap;
use std::sync::Arc;

use svc_check::description::{Type, TypeId};
use svc_check::layout::frame;
use svc_check::{Place, Printer, Value, tag_of};
use svc_front::{Input, Options, Output, Stage};
use svc_ir::debug::Home;
use svc_ir::{Arch, Func, Module, Slot};

use self::declarations::{Binding, Declarations};
use self::machine::{Failure, Machine};
use crate::inspect::PARTS;
use crate::watch::Spot;
use crate::{Debugger, Error, Result, Shown, refuse};

const FUNCTION: &str = "__question";
const RESULT: &str = "__result";

/// The expression, the site that it is asked at, and the lengths of the variable arrays there.
pub type Key = (String, Option<u32>, Vec<Vec<u64>>);

pub struct Question {
    module: Module,
    bindings: HashMap<String, Binding>,
    result: Slot,
    ty: TypeId,
}

impl Question {
    fn func(&self) -> &Func {
        self.module
            .find(FUNCTION)
            .and_then(|sym| self.module.symbols[sym].as_func())
            .expect("it was compiled")
    }
}

/// Where a question is asked: at a site and, unless it is only compiled, in a frame.
#[derive(Clone, Copy)]
struct Context {
    site: Option<u32>,
    frame: Option<u64>,
}

impl Debugger {
    fn context(&self, frame: usize) -> Context {
        let address = self.activation(frame).ok().map(|call| call.address);
        let site = address.map(|address| {
            svc_check::protocol::SiteWord(self.timeline.guest().field(address, frame::SITE) as u32)
                .site()
        });
        Context { site, frame: address }
    }

    /// The value of an expression in the call with the number `frame`.
    pub fn evaluate(&mut self, expression: &str, frame: usize) -> Result<Shown> {
        let context = self.context(frame);
        let address = self
            .compile(&format!("&({expression})"), context)
            .ok()
            .filter(|question| self.object_type(question).is_some());
        let question = address.clone().map_or_else(|| self.compile(expression, context), Ok)?;
        let ty =
            address.as_ref().and_then(|question| self.object_type(question)).unwrap_or(question.ty);
        let (name, type_name) = (expression.to_owned(), self.description.declaration(ty, "", &[]));
        let mut machine = Machine::new(self, &question, context.frame);
        let text = match machine.run() {
            Ok(bytes) if address.is_none() => {
                Printer::new(&self.description, machine.guest(), PARTS).show_bytes(ty, &bytes)
            }
            Ok(bytes) => return self.show_object(&machine, name, ty, machine::word(&bytes)),
            Err(Failure::Unset) => "<unset>".to_owned(),
            Err(Failure::Refused(reason)) => return refuse(reason),
        };
        Ok(Shown { name, ty: type_name, text, whole: None })
    }

    /// The type of an expression, which is not evaluated.
    pub fn type_of(&mut self, expression: &str, frame: usize) -> Result<String> {
        let context = self.context(frame);
        let pointer = self.compile(&format!("(__typeof__({expression}) *)0"), context);
        let ty = match pointer.map(|question| self.description.plain(question.ty)) {
            Ok(&Type::Pointer(ty)) => ty,
            _ => self.compile(expression, context)?.ty,
        };
        Ok(self.description.declaration(ty, "", &[]))
    }

    /// The names of the members of what an expression is, or points to.
    pub fn members(&mut self, expression: &str, frame: usize) -> Vec<String> {
        let Ok(question) = self.compile(expression, self.context(frame)) else { return Vec::new() };
        let ty = self.object_type(&question).unwrap_or(question.ty);
        let Type::Record { members, .. } = self.description.plain(ty) else { return Vec::new() };
        members.iter().map(|member| member.name.clone()).collect()
    }

    /// The type of the object that the result points to.
    fn object_type(&self, question: &Question) -> Option<TypeId> {
        let &Type::Pointer(ty) = self.description.plain(question.ty) else { return None };
        self.description.size(ty, &[]).map(|_| ty)
    }

    fn show_object(
        &self,
        machine: &Machine,
        name: String,
        ty: TypeId,
        pointer: u64,
    ) -> Result<Shown> {
        let size = self.description.size(ty, &[]).unwrap_or(0);
        if let Some(bytes) = machine.own_bytes(pointer, size) {
            let text =
                Printer::new(&self.description, machine.guest(), PARTS).show_bytes(ty, bytes);
            return Ok(Shown {
                name,
                ty: self.description.declaration(ty, "", &[]),
                text,
                whole: None,
            });
        }
        let place = machine.place(pointer, size).map_err(Error::Refused)?;
        let shown =
            self.show(machine.guest(), name, Value { ty, place, lengths: Vec::new() }, PARTS);
        // What a call has made is gone with the copy of the guest that it ran in.
        Ok(if machine.has_called() { Shown { whole: None, ..shown } } else { shown })
    }

    /// The object that an expression designates, and how to find it again.
    pub(crate) fn designated(&mut self, expression: &str, frame: usize) -> Result<(Value, Spot)> {
        let context = self.context(frame);
        self.compile(expression, context)?;
        let question = self.compile(&format!("&({expression})"), context).ok();
        let Some((ty, question)) =
            question.and_then(|question| Some((self.object_type(&question)?, question)))
        else {
            return refuse("only an object that has an address can be watched");
        };
        let mut machine = Machine::new(self, &question, context.frame);
        let pointer = machine::word(&machine.run().map_err(Failure::into_error)?);
        let size = self.description.size(ty, &[]).unwrap_or(0);
        let (place, spot) = match (tag_of(pointer), context.frame) {
            (0, Some(frame)) => {
                let place = machine.place(pointer, size).map_err(Error::Refused)?;
                let depth = machine.guest().field(frame, frame::DEPTH) as u32;
                (place, Spot::InFrame { place, depth, thread: machine.guest().thread() })
            }
            // An object that has ended can be watched too, to go back to where it did.
            _ => (
                Place { address: svc_check::address_of(pointer), shadow: None },
                Spot::Pointer(pointer),
            ),
        };
        Ok((Value { ty, place, lengths: Vec::new() }, spot))
    }

    pub(crate) fn check_condition(&mut self, condition: &str, site: u32) -> Result<()> {
        self.compile(&format!("!!({condition})"), Context { site: Some(site), frame: None })
            .map(drop)
    }

    /// Whether a condition holds in the innermost call.
    pub(crate) fn holds(&mut self, condition: &str) -> Result<bool> {
        let context = self.context(0);
        let question = self.compile(&format!("!!({condition})"), context)?;
        Ok(Machine::new(self, &question, context.frame).run().map_err(Failure::into_error)?[0] != 0)
    }

    fn compile(&mut self, expression: &str, context: Context) -> Result<Arc<Question>> {
        let variables = declarations::variables_at(&self.description, context.site);
        let guest = self.timeline.guest();
        let lengths_of = |variable: &svc_check::description::Variable| match context.frame {
            Some(frame) => variable.value(guest, frame).lengths,
            None => vec![1; variable.lengths.len()],
        };
        let key = (expression.to_owned(), context.site, variables.iter().map(lengths_of).collect());
        if let Some(question) = self.questions.get(&key) {
            return Ok(question.clone());
        }
        let mut declarations = Declarations::new(&mut self.description);
        declarations.declare_names(expression, context.site, &variables, &key.2);
        let expression = expression.replace(['\n', '\r'], " ");
        let text = format!(
            "{}void {FUNCTION}(void) {{ __auto_type {RESULT} = ({expression}\n); }}\n",
            declarations.text()
        );
        let mut module = translate(&text)?;
        for func in module.symbols.values_mut().filter_map(|symbol| symbol.as_func_mut()) {
            svc_ir::vector::split(func, None);
        }
        let func = module.find(FUNCTION).and_then(|sym| module.symbols[sym].as_func());
        let result =
            func.and_then(|func| func.variables.iter().find(|variable| &*variable.name == RESULT));
        let Some((Home::In(result), ty)) = result.map(|variable| (variable.home, variable.ty))
        else {
            return refuse("that is not one expression");
        };
        let ty = declarations.adopt(&module, ty);
        let question =
            Arc::new(Question { bindings: declarations.into_bindings(), module, result, ty });
        self.questions.insert(key, question.clone());
        Ok(question)
    }
}

fn translate(text: &str) -> Result<Module> {
    let mut options = Options::new(Arch::Vm);
    (options.file_access, options.code.describes_variables) = (false, true);
    // A member without a name is declared by its typedef alone.
    options.apply_flag("-fms-extensions");
    options.apply_flag("-Werror=implicit-function-declaration");
    let compilation = svc_front::compile(
        Input::Memory { name: "<question>", text: text.as_bytes() },
        Stage::Ir,
        &options,
    );
    if let Some(Output::Module(module)) = compilation.output {
        return Ok(module);
    }
    let error = compilation.diagnostics.into_iter().find(|diagnostic| diagnostic.is_error());
    match error.map(|error| error.message).unwrap_or_default() {
        message if message.contains(RESULT) => refuse("the expression has no value"),
        message => refuse(message),
    }
}
