//! The calls under way, and the values of their variables.

use svc_check::description::Type;
use svc_check::{Activation, Printer, Value, View};

use crate::{Debugger, Result, refuse};

/// How many scalars of a value are shown.
pub const PARTS: usize = 200;
const PARTS_OF_ARGUMENT: usize = 8;
const MOST_ELEMENTS: u64 = 1000;

/// One of the program's own calls.
#[derive(Clone, Debug)]
pub struct Call {
    pub function: String,
    pub file: String,
    pub line: u32,
    /// The text of that line.
    pub source: String,
    pub arguments: Vec<Shown>,
    /// No two calls under way have the same.
    pub address: u64,
}

/// A value as C would write it.
#[derive(Clone, Debug)]
pub struct Shown {
    pub name: String,
    pub ty: String,
    pub text: String,
    /// Present if it has parts, which [`Debugger::parts`] gives while the program stands still.
    pub whole: Option<Value>,
}

impl Debugger {
    pub(crate) fn activations(&self) -> impl Iterator<Item = Activation<'_>> {
        self.description.activations(self.timeline.guest()).filter(|call| !call.function.is_library)
    }

    pub(crate) fn activation(&self, number: usize) -> Result<Activation<'_>> {
        match self.activations().nth(number) {
            Some(call) => Ok(call),
            None if number == 0 => refuse("the program has no call under way"),
            None => refuse(format!("there is no frame {number}")),
        }
    }

    /// The calls under way, innermost first, from the one with the number `first`.
    pub fn backtrace(&self, first: usize) -> impl Iterator<Item = Call> {
        self.activations().skip(first).map(|call| Call {
            function: call.function.name.clone(),
            file: self.description.file_name(call.site.line).to_owned(),
            line: call.site.line.number,
            source: self.description.text(call.site.line).to_owned(),
            arguments: self.variables_in(call, true, PARTS_OF_ARGUMENT),
            address: call.address,
        })
    }

    pub fn depth(&self) -> usize {
        self.activations().count()
    }

    pub fn arguments(&self, frame: usize) -> Result<Vec<Shown>> {
        Ok(self.variables_in(self.activation(frame)?, true, PARTS))
    }

    /// Those that are in scope, with the function's `static` ones.
    pub fn locals(&self, frame: usize) -> Result<Vec<Shown>> {
        let call = self.activation(frame)?;
        Ok([self.variables_in(call, false, PARTS), self.statics(Some(&call.function.name))]
            .concat())
    }

    pub fn globals(&self) -> Vec<Shown> {
        self.statics(None)
    }

    fn statics(&self, function: Option<&str>) -> Vec<Shown> {
        let guest = self.timeline.guest();
        let shown = self.description.statics.iter().filter_map(|object| {
            let declaration =
                object.declaration.as_ref().filter(|it| it.function.as_deref() == function)?;
            Some(self.show(guest, declaration.name.clone(), object.value(guest)?, PARTS))
        });
        shown.collect()
    }

    fn variables_in(
        &self,
        call: Activation<'_>,
        wants_parameters: bool,
        parts: usize,
    ) -> Vec<Shown> {
        let (guest, variables) = (self.timeline.guest(), self.description.variables_of(call));
        let wanted =
            variables.into_iter().filter(|variable| variable.is_parameter == wants_parameters);
        wanted
            .map(|variable| {
                self.show(guest, variable.name.clone(), variable.value(guest, call.address), parts)
            })
            .collect()
    }

    /// The names that an expression can use in a frame.
    pub fn names(&self, frame: usize) -> Vec<String> {
        let description = &self.description;
        let variables =
            self.activation(frame).map(|call| description.variables_of(call)).unwrap_or_default();
        let statics = description
            .statics
            .iter()
            .filter_map(|object| Some(&object.declaration.as_ref()?.name));
        let functions = description
            .functions
            .iter()
            .filter(|function| !function.is_library)
            .map(|function| &function.name);
        variables
            .into_iter()
            .map(|variable| &variable.name)
            .chain(statics)
            .chain(functions)
            .cloned()
            .collect()
    }

    pub(crate) fn show(&self, guest: View<'_>, name: String, value: Value, parts: usize) -> Shown {
        let text = Printer::new(&self.description, guest, parts).show(&value);
        let ty = self.description.declaration(value.ty, "", &value.lengths);
        let has_parts =
            matches!(self.description.plain(value.ty), Type::Record { .. } | Type::Array { .. });
        Shown {
            name,
            ty,
            text,
            whole: (has_parts || self.pointee(guest, &value).is_some()).then_some(value),
        }
    }

    /// What a pointer leads to, if that can be read.
    fn pointee(&self, guest: View<'_>, value: &Value) -> Option<Value> {
        let &Type::Pointer(ty) = self.description.plain(value.ty) else { return None };
        let place = guest.place(
            guest.word(value.place.address),
            self.description.size(ty, &value.lengths)?,
            false,
        )?;
        guest.first_unset(value.place, 8).is_none().then(|| Value {
            ty,
            place,
            lengths: value.lengths.clone(),
        })
    }

    /// The members of a struct, the elements of an array, or what a pointer leads to.
    pub fn parts(&self, whole: &Value) -> Vec<Shown> {
        let (description, guest) = (&self.description, self.timeline.guest());
        let mut parts = Vec::new();
        match description.plain(whole.ty) {
            Type::Record { members, .. } => {
                for member in members {
                    let value = Value {
                        ty: member.ty,
                        place: whole.place.moved(member.first_bit / 8),
                        lengths: Vec::new(),
                    };
                    let text = Printer::new(description, guest, PARTS).member(member, whole.place);
                    parts.push(Shown { text, ..self.show(guest, member.name.clone(), value, 1) });
                }
            }
            &Type::Array { element, length } => {
                let (count, lengths) = description.count(length, &whole.lengths);
                let size = description.size(element, lengths).unwrap_or(0);
                for index in 0..count.unwrap_or(0).min(MOST_ELEMENTS) {
                    let value = Value {
                        ty: element,
                        place: whole.place.moved(index * size),
                        lengths: lengths.to_vec(),
                    };
                    parts.push(self.show(guest, format!("[{index}]"), value, PARTS));
                }
            }
            _ => parts.extend(
                self.pointee(guest, whole)
                    .map(|value| self.show(guest, "*".to_owned(), value, PARTS)),
            ),
        }
        parts
    }
}
