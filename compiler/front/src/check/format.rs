//! `-Wformat`: compares the arguments of a `printf` or `scanf` with its format.

use svc_ir::Sym;

use super::Checker;
use crate::attributes::FormatAttribute;
use crate::diagnostics::Warning;
use crate::hir::{Expr, ExprKind};
use crate::source::Pos;
use crate::types::{Qualifiers, Type};

/// What one conversion takes.
#[derive(Clone, Copy)]
enum Wanted {
    Value(Type),
    PointerTo(Type),
    AnyPointer,
}

fn library_format(name: &[u8]) -> Option<FormatAttribute> {
    let format = match name {
        b"printf" | b"scanf" => 1,
        b"fprintf" | b"sprintf" | b"dprintf" | b"asprintf" | b"syslog" | b"fscanf" | b"sscanf" => 2,
        b"snprintf" => 3,
        _ => return None,
    };
    Some(FormatAttribute { is_scanf: name.ends_with(b"scanf"), format, first_argument: format + 1 })
}

/// The arguments from a position on, which counts from 1.
fn from_position<T>(arguments: &[T], position: u16) -> Option<&[T]> {
    arguments.get(usize::from(position).checked_sub(1)?..)
}

impl<'a> Checker<'a, '_> {
    /// What an attribute or the C library says of the format that `callee` takes.
    fn format_taken_by(&self, callee: Sym) -> Option<FormatAttribute> {
        let global = &self.globals[callee];
        if global.attributes.format.is_some() || (global.is_defined() && !global.is_inline_only()) {
            return global.attributes.format;
        }
        library_format(self.cx.names.bytes(global.name))
    }

    pub(super) fn check_format(&mut self, callee: Sym, arguments: &[Expr<'a>], pos: Pos) {
        let Some(attribute) = self.format_taken_by(callee) else { return };
        let Some([format, ..]) = from_position(arguments, attribute.format) else { return };
        if usize::from(attribute.first_argument) == arguments.len() + 1 && self.is_computed(format)
        {
            let help = "print it with \"%s\", in case it holds a '%'".to_owned();
            self.cx
                .warn(
                    Warning::FormatSecurity,
                    format.pos,
                    "this format is not a literal, and has no arguments",
                )
                .help(help);
        }
        let Some(bytes) = self.literal_bytes(format) else { return };
        let text = String::from_utf8_lossy(bytes).into_owned();
        let conversions = match conversions(&text, attribute.is_scanf) {
            None => return,
            Some(Ok(conversions)) => conversions,
            Some(Err(spelling)) => {
                let message = format!("'{spelling}' is not a valid conversion");
                self.cx.warn(Warning::Format, format.pos, message);
                return;
            }
        };
        let is_forwarded = arguments.last().is_some_and(|last| self.is_argument_pack(last));
        if !is_forwarded && let Some(converted) = from_position(arguments, attribute.first_argument)
        {
            self.check_conversions(conversions, converted, pos);
        }
    }

    fn check_conversions(
        &mut self,
        conversions: Vec<(&str, Wanted)>,
        arguments: &[Expr<'a>],
        pos: Pos,
    ) {
        let mut arguments = arguments.iter();
        for (spelling, wanted) in conversions {
            let Some(argument) = arguments.next() else {
                self.cx.warn(
                    Warning::Format,
                    pos,
                    format!("there is no argument for '{spelling}'"),
                );
                return;
            };
            if let Some(expected) = self.mismatch(wanted, argument.ty) {
                let message = format!(
                    "'{spelling}' takes {}, but this is {}",
                    self.show(expected),
                    self.show(argument.ty)
                );
                self.cx.warn(Warning::Format, argument.pos, message);
            }
        }
        if let Some(extra) = arguments.next() {
            self.cx.warn(
                Warning::Format,
                extra.pos,
                "the format has no conversion for this argument",
            );
        }
    }

    /// Whether a format is certainly not text that the program's author wrote.
    fn is_computed(&self, format: &Expr<'a>) -> bool {
        match format.kind {
            ExprKind::Convert(inner) => self.is_computed(inner),
            ExprKind::Load(object) => !object.ty.has(Qualifiers::CONST),
            ExprKind::AddressOf(array) => {
                !array.ty.has(Qualifiers::CONST) && self.literal_bytes(format).is_none()
            }
            ExprKind::Call(callee, _) => callee.as_callee().is_none_or(|sym| {
                !self.globals[sym].attributes.translates_format
                    && !self.cx.names.bytes(self.globals[sym].name).ends_with(b"gettext")
            }),
            _ => false,
        }
    }

    /// The type that is wanted, unless `given` differs from it at most in sign.
    fn mismatch(&mut self, wanted: Wanted, given: Type) -> Option<Type> {
        let agree = |a: Type, b: Type| match (self.types.integer(a), self.types.integer(b)) {
            (Some(a), Some(b)) => a.rank == b.rank,
            _ => a.is(b),
        };
        match (wanted, self.types.pointee(given)) {
            (Wanted::Value(ty), _) => (!agree(ty, given)).then_some(ty),
            (Wanted::PointerTo(ty), Some(pointee)) if agree(ty, pointee) => None,
            (Wanted::PointerTo(ty), _) => Some(self.types.pointer_to(ty)),
            (Wanted::AnyPointer, pointee) => {
                (pointee.is_none() && !given.is(Type::NULLPTR)).then_some(Type::VOID_POINTER)
            }
        }
    }
}

/// What each argument should be, or a conversion that is not valid. Numbered arguments are not
/// checked.
fn conversions(mut format: &str, is_scanf: bool) -> Option<Result<Vec<(&str, Wanted)>, &str>> {
    let mut wanted = Vec::new();
    while let Some(start) = format.find('%') {
        let after_flags = format[start + 1..]
            .trim_start_matches(|it: char| it.is_ascii_digit() || "-+ #'I.*".contains(it));
        let after_length =
            after_flags.trim_start_matches(|it| "hljztLq".contains(it) || (is_scanf && it == 'm'));
        let length = &after_flags[..after_flags.len() - after_length.len()];
        let mut rest = after_length.chars();
        let letter = rest.next();
        let spelling = &format[start..format.len() - rest.as_str().len()];
        format = rest.as_str();
        let stars = spelling.matches('*').count();
        if letter == Some('[') {
            let members = format.strip_prefix('^').unwrap_or(format);
            format = members
                .strip_prefix(']')
                .unwrap_or(members)
                .split_once(']')
                .map_or("", |(_, rest)| rest);
        }
        match letter {
            Some('$') => return None,
            Some('%' | 'm') => {}
            _ if is_scanf && stars > 0 => {}
            _ => {
                let Some(argument) =
                    letter.and_then(|letter| argument_for(letter, length, is_scanf))
                else {
                    return Some(Err(spelling));
                };
                wanted.extend(
                    std::iter::repeat_n((spelling, Wanted::Value(Type::INT)), stars)
                        .chain([(spelling, argument)]),
                );
            }
        }
    }
    Some(Ok(wanted))
}

fn argument_for(letter: char, length: &str, is_scanf: bool) -> Option<Wanted> {
    let is_stored = is_scanf || letter == 'n';
    let ty = match (letter, length) {
        ('s' | 'c' | '[', "m" | "ml") => return Some(Wanted::AnyPointer),
        ('d' | 'i' | 'o' | 'u' | 'x' | 'X' | 'b' | 'B' | 'n', _) => {
            let (signed, unsigned) = match length {
                "hh" if is_stored => (Type::SCHAR, Type::UCHAR),
                "h" if is_stored => (Type::SHORT, Type::USHORT),
                "" | "h" | "hh" => (Type::INT, Type::UINT),
                "l" | "j" | "z" | "t" => (Type::LONG, Type::ULONG),
                "ll" | "q" | "L" => (Type::LLONG, Type::ULLONG),
                _ => return None,
            };
            if matches!(letter, 'd' | 'i' | 'n') { signed } else { unsigned }
        }
        ('a' | 'A' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G', "" | "l" | "L") => match length {
            "L" => Type::LONG_DOUBLE,
            "" if is_scanf => Type::FLOAT,
            _ => Type::DOUBLE,
        },
        ('c', "" | "l") | ('C', "") if !is_scanf => Type::INT,
        ('s' | 'c', "") => return Some(Wanted::PointerTo(Type::CHAR)),
        ('[', "") if is_scanf => Type::CHAR,
        ('s' | 'c' | '[', "l") | ('S' | 'C', "") => return Some(Wanted::PointerTo(Type::INT)),
        ('p', "") => return Some(Wanted::AnyPointer),
        _ => return None,
    };
    Some(if is_stored { Wanted::PointerTo(ty) } else { Wanted::Value(ty) })
}
