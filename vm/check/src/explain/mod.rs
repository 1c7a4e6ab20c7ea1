//! Turns a fault into a report, from what the guest's memory holds at that moment.

mod leak;
mod memory;
mod operations;
mod quotation;
mod unset;

use crate::description::{Function, Line};
use crate::protocol::{Check, FUNCTION_PREFIX};
use crate::{Activation, Description, Fault, Frame, Kind, Note, Printer, Report, Variable, View};
use alloc::{format, string::String, vec::Vec};

const MOST_FRAMES: usize = 12;
const MOST_VARIABLES: usize = 32;
/// How many scalars of each variable a backtrace shows.
const PARTS_SHOWN: usize = 12;

struct Explainer<'a> {
    guest: View<'a>,
    description: &'a Description,
    /// The program's own calls, innermost first.
    calls: Vec<Activation<'a>>,
    /// The function of the C library that the innermost of them has called, if the fault is in one.
    callee: Option<&'a str>,
    notes: Vec<Note>,
}

/// Explains a fault, unless its kind is not checked. `host_function` is the one that found it.
pub fn explain(guest: View<'_>, fault: Fault, host_function: Option<&str>) -> Option<Report> {
    let description = Description::of(guest);
    let is_inline =
        matches!(fault, Fault::Access { .. } | Fault::Check { .. } | Fault::Race { .. });
    let mut callee = host_function.map(|name| name.strip_prefix(FUNCTION_PREFIX).unwrap_or(name));
    if is_inline && matches!(callee, Some("fault" | "access" | "race")) {
        // The compiler placed this call, so the fault is the caller's own.
        callee = None;
    }
    let mut calls = Vec::new();
    for call in description.activations(guest) {
        if !call.function.is_library {
            calls.push(call);
        } else if calls.is_empty() {
            callee = Some(&call.function.name);
        }
    }
    let mut explainer =
        Explainer { guest, description: &description, calls, callee, notes: Vec::new() };
    if fault == Fault::Leak {
        return explainer.leak();
    }
    let (kind, message) = explainer.diagnose(fault)?;
    if !guest.kinds().has(kind) {
        return None;
    }
    let Explainer { calls, notes, .. } = &explainer;
    Some(Report {
        kind,
        message,
        location: calls.first().map(|call| description.locate(call.site.line, call.site.column)),
        notes: notes.clone(),
        backtrace: calls.iter().take(MOST_FRAMES).map(|&call| explainer.frame(call)).collect(),
        omitted: calls.len().saturating_sub(MOST_FRAMES),
    })
}

impl Explainer<'_> {
    fn diagnose(&mut self, fault: Fault) -> Option<(Kind, String)> {
        Some(match fault {
            Fault::Access { base, pointer, size, is_write } => {
                self.access(base, pointer, size, is_write)?
            }
            Fault::HostAccess { pointer, is_write }
                if self.guest.place(pointer, 1, is_write).is_some() =>
            {
                (Kind::Uninitialized, self.unset_byte(pointer)?)
            }
            Fault::HostAccess { pointer, is_write } => {
                self.access(pointer, pointer, 1, is_write)?
            }
            Fault::Check { check, detail, values } => self.check(check, detail, values),
            Fault::Argument { position, given, wanted } => {
                let (wanted, given, number) = (wanted.in_words(), given.in_words(), position + 1);
                (
                    Kind::BadCall,
                    format!(
                        "{} takes variadic argument {number} as {wanted}, but it is {given}",
                        self.actor()
                    ),
                )
            }
            Fault::Race { pointer, is_write, earlier } => {
                (Kind::Race, self.race(pointer, is_write, earlier))
            }
            Fault::Free(pointer) => (Kind::BadFree, self.bad_free(pointer)),
            Fault::Stream(0) => (Kind::Null, format!("{} is given a null `FILE *`", self.actor())),
            Fault::Stream(_) => (
                Kind::UseAfterFree,
                format!("{} is given a `FILE *` that is not open", self.actor()),
            ),
            Fault::NoFunction(0) => {
                (Kind::Null, format!("{} calls a null function pointer", self.actor()))
            }
            Fault::NoFunction(_) => (
                Kind::BadCall,
                format!("{} calls a pointer to something that is no function", self.actor()),
            ),
            Fault::Signature => (
                Kind::BadCall,
                format!("{} calls a function through a pointer of another type", self.actor()),
            ),
            Fault::StackOverflow => (Kind::Recursion, self.recursion()),
            Fault::Leak => return None,
        })
    }

    /// The subject of a message.
    fn actor(&self) -> String {
        match self.callee {
            Some("argument") => "`va_arg`".into(),
            Some(name) => format!("`{name}`"),
            None => "this".into(),
        }
    }

    /// The subject of a message about an access, as the source spells it if that can be told.
    fn accessor(&self) -> String {
        let site = self.calls.first().filter(|_| self.callee.is_none()).map(|call| call.site);
        let quoted = site.and_then(|site| {
            quotation::accessed_object(self.description.text(site.line), site.column)
        });
        quoted.map_or_else(|| self.actor(), |text| format!("`{text}`"))
    }

    fn note_line(&mut self, message: impl Into<String>, line: Line) {
        self.notes.push(Note {
            message: message.into(),
            location: Some(self.description.locate(line, 0)),
        });
    }

    fn note_site(&mut self, message: impl Into<String>, site: u32) {
        self.notes
            .push(Note { message: message.into(), location: self.description.locate_site(site) });
    }

    fn note_definition(&mut self, function: &Function) {
        let declaration = match function.ty {
            Some(ty) => self.description.declaration(ty, &function.name, &[]),
            None => function.name.clone(),
        };
        self.note_line(format!("the function is `{declaration}`"), function.line);
    }

    fn frame(&self, call: Activation<'_>) -> Frame {
        let (mut arguments, mut locals) = (Vec::new(), Vec::new());
        for variable in self.description.variables_of(call).into_iter().take(MOST_VARIABLES) {
            let printer = Printer::new(self.description, self.guest, PARTS_SHOWN);
            let value = printer.show(&variable.value(self.guest, call.address));
            let list = if variable.is_parameter { &mut arguments } else { &mut locals };
            list.push(Variable { name: variable.name.clone(), value });
        }
        let location = self.description.locate(call.site.line, call.site.column);
        Frame { function: call.function.name.clone(), location, arguments, locals }
    }

    /// The fault is at the call that repeats, although the last straw may have been a helper's.
    fn recursion(&mut self) -> String {
        const SEARCHED: usize = 256;
        let recent = &self.calls[..self.calls.len().min(SEARCHED)];
        let repeats =
            |call: &Activation<'_>| recent.iter().filter(|other| other.site == call.site).count();
        let Some(first) = recent.iter().position(|call| repeats(call) > 1) else {
            return "the stack has no room for these variables".into();
        };
        self.calls.drain(..first);
        format!(
            "the stack ran out in `{}`, {} calls deep",
            self.calls[0].function.name,
            self.calls.len()
        )
    }

    fn check(&mut self, check: Check, detail: u32, values: [u64; 2]) -> (Kind, String) {
        let actor = self.actor();
        let function = self.calls.first().map(|call| call.function);
        let name = function.map_or("", |function| &function.name);
        match check {
            Check::UnsetBranch if self.callee.is_none() => self.unset("a branch depends on"),
            Check::UnsetAddress if self.callee.is_none() => self.unset("an address depends on"),
            Check::UnsetBranch | Check::UnsetAddress => self.unset(&format!("{actor} depends on")),
            Check::UnsetArgument => self.unset("the library is given"),
            Check::UnsetDivisor => self.unset("a divisor depends on"),
            Check::ReadOutsideArray | Check::WriteOutsideArray => {
                let [pointer, offset] = values;
                (
                    Kind::OutOfBounds,
                    self.outside_array(
                        pointer,
                        offset as i64,
                        detail.into(),
                        check == Check::WriteOutsideArray,
                    ),
                )
            }
            Check::Overlap => {
                let size = bytes(detail.into());
                let message = match values[0].abs_diff(values[1]) {
                    0 => format!("{actor} reads {size} from the place that it writes to"),
                    distance => format!(
                        "{actor} copies {size} to a place that is only {} away",
                        bytes(distance)
                    ),
                };
                (Kind::Overlap, message)
            }
            Check::CalledAsOtherType => {
                if let (Some(function), None) = (function, self.callee) {
                    self.note_definition(function);
                    self.calls.remove(0);
                }
                (
                    Kind::BadCall,
                    format!(
                        "`{}` is called through a pointer of another type",
                        self.callee.unwrap_or(name)
                    ),
                )
            }
            Check::CallDisagrees => {
                if let Some(callee) = self.description.functions.get(detail as usize) {
                    self.note_definition(callee);
                }
                (
                    Kind::BadCall,
                    "this call does not agree with the definition of its function".into(),
                )
            }
            Check::MissingReturn => (
                Kind::MissingReturn,
                format!("`{name}` ends without returning a value, which its caller uses"),
            ),
            _ => operations::explain(check, detail, values),
        }
    }
}

fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
