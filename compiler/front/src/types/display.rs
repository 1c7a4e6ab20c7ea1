//! Types as C spells them.

use svc_ir::Index;

use super::{BASIC_NAMES, Integer, Kind, Length, Prototype, Rank, Tag, Type, Types};
use crate::names::Names;

/// Typedefs can describe a type whose full spelling is exponentially long, so it is cut after this
/// many parts.
const MOST_PARTS: u32 = 200;

impl Types {
    pub fn display(&self, ty: Type, names: &Names) -> String {
        self.declaration(ty, "", names)
    }

    /// How `name` would be declared to have the type.
    pub fn declaration(&self, ty: Type, name: &str, names: &Names) -> String {
        Speller { types: self, names, parts_left: MOST_PARTS }.spell(ty, name.to_owned())
    }
}

struct Speller<'a> {
    types: &'a Types,
    names: &'a Names,
    parts_left: u32,
}

impl Speller<'_> {
    fn spell(&mut self, ty: Type, declarator: String) -> String {
        let Some(parts_left) = self.parts_left.checked_sub(1) else {
            return format!("...{declarator}");
        };
        self.parts_left = parts_left;
        let qualifiers = ty.qualifiers.words().map(str::to_owned);
        let base = match self.types.kind(ty) {
            Kind::Pointer(pointee) => {
                let words: Vec<String> =
                    qualifiers.chain((!declarator.is_empty()).then_some(declarator)).collect();
                let pointer = format!("*{}", words.join(" "));
                let binds_tighter = self.types.is_array(pointee) || self.types.is_function(pointee);
                return self
                    .spell(pointee, if binds_tighter { format!("({pointer})") } else { pointer });
            }
            Kind::Array(element, length) => {
                let length = match length {
                    Length::Unknown => String::new(),
                    Length::Fixed(count) => count.to_string(),
                    Length::Variable(_) => "*".to_owned(),
                };
                return self.spell(element.with(ty.qualifiers), format!("{declarator}[{length}]"));
            }
            Kind::Function(id) => {
                let prototype = &self.types.prototypes[id];
                let parameters = self.parameters(prototype);
                return self.spell(prototype.result, format!("{declarator}({parameters})"));
            }
            Kind::Record(tag) | Kind::Enum(tag) => self.tag(tag),
            Kind::Complex(part) => self.spell(part, "_Complex".to_owned()),
            Kind::Vector(lane, count) => {
                format!("__vector({count}) {}", self.spell(lane, String::new()))
            }
            Kind::Int(Integer { rank: Rank::BitPrecise, bits, is_signed }) => {
                format!("{}_BitInt({bits})", if is_signed { "" } else { "unsigned " })
            }
            Kind::Int(integer) if ty.id.index() >= BASIC_NAMES.len() => {
                let holder = match integer.bits {
                    ..=32 => [Type::UINT, Type::INT],
                    33..=64 => [Type::ULONG, Type::LONG],
                    _ => [Type::UINT128, Type::INT128],
                };
                return format!(
                    "{} : {}",
                    self.spell(
                        holder[usize::from(integer.is_signed)].with(ty.qualifiers),
                        declarator
                    ),
                    integer.bits
                );
            }
            _ => BASIC_NAMES[ty.id.index()].to_owned(),
        };
        let space = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
        format!("{}{space}{declarator}", qualifiers.chain([base]).collect::<Vec<_>>().join(" "))
    }

    fn parameters(&mut self, prototype: &Prototype) -> String {
        let Some(parameters) = &prototype.parameters else { return String::new() };
        let mut spelled: Vec<String> =
            parameters.iter().map(|&ty| self.spell(ty, String::new())).collect();
        spelled.extend(prototype.is_variadic.then(|| "...".to_owned()));
        if spelled.is_empty() { "void".to_owned() } else { spelled.join(", ") }
    }

    fn tag(&self, tag: Tag) -> String {
        let data = &self.types.tags[tag];
        let age = if data.is_superseded { "old " } else { "" };
        // A library's opaque type, such as `FILE`, is known by its typedef.
        let is_opaque = |name| data.record.is_none() && self.names.bytes(name).starts_with(b"__");
        match (data.name, data.typedef_name) {
            (Some(name), Some(alias)) if is_opaque(name) => self.names.text(alias).into_owned(),
            (Some(name), _) => format!("{age}{} {}", data.kind.keyword(), self.names.text(name)),
            (None, Some(name)) => format!("{age}{}", self.names.text(name)),
            (None, None) => format!("{} <anonymous>", data.kind.keyword()),
        }
    }
}
