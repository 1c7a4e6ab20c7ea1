//! Describes C's types for a debugger.
//!
//! That waits until the module is put together. By then each struct is as complete as it will be,
//! and the functions that nothing uses are gone, with the types that only they mention.

use rustc_hash::FxHashMap;
use svc_ir::debug::{self, Derivation, Encoding, SourceType, TypeData};
use svc_ir::{Arena, Module};

use crate::check::{Alias, Unit};
use crate::context::Context;
use crate::source::Pos;
use crate::types::{Kind, Length, Qualifiers, RecordBody, Tag, TagKind, Type};

/// Stands for [`Module::types`] meanwhile: each type with the position of its declarator.
#[derive(Default)]
pub struct Mentions(Arena<SourceType, (Type, Pos)>);

impl Mentions {
    pub fn add(&mut self, ty: Type, declarator: Pos) -> SourceType {
        self.0.push((ty, declarator))
    }

    /// Gives `module` the types that it mentions.
    pub fn resolve(&self, module: &mut Module, cx: &Context, unit: &Unit) {
        let mut table = Table {
            cx,
            unit,
            described: Arena::new(),
            known: FxHashMap::default(),
            unfilled: Vec::new(),
            depth: 0,
        };
        module.for_each_type_mut(|mention| {
            *mention = table.declared(self.0[*mention].0, self.0[*mention].1);
        });
        while let Some((record, body)) = table.unfilled.pop() {
            table.fill(record, body);
        }
        module.types = table.described;
    }
}

/// A longer chain of typedefs is cut short.
const MOST_TYPEDEFS: u32 = 64;

struct Table<'u> {
    cx: &'u Context,
    unit: &'u Unit,
    described: Arena<SourceType, TypeData>,
    /// By type, and by the position of the typedef that its spelling has.
    known: FxHashMap<(Type, Option<Pos>), SourceType>,
    /// The records whose members are still to come, since they may lead back to them.
    unfilled: Vec<(SourceType, &'u RecordBody)>,
    depth: u32,
}

impl<'u> Table<'u> {
    fn declared(&mut self, ty: Type, declarator: Pos) -> SourceType {
        let alias = self.unit.scope.aliases.get(&declarator).copied();
        self.describe(ty, alias.filter(|_| self.depth < MOST_TYPEDEFS))
    }

    /// `alias` names `ty` or a type that it derives from.
    fn describe(&mut self, ty: Type, alias: Option<Alias>) -> SourceType {
        let key = (ty, alias.map(|alias| alias.pos));
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let own_alias = alias.filter(|alias| alias.ty.is(ty) && ty.has(alias.ty.qualifiers));
        let qualifiers =
            ty.qualifiers.without(own_alias.map_or(Qualifiers::NONE, |alias| alias.ty.qualifiers));
        let outermost = [
            (Qualifiers::CONST, Derivation::Const),
            (Qualifiers::VOLATILE, Derivation::Volatile),
            (Qualifiers::RESTRICT, Derivation::Restrict),
            (Qualifiers::ATOMIC, Derivation::Atomic),
        ]
        .into_iter()
        .find(|&(qualifier, _)| qualifiers.contains(qualifier));
        let data = match (outermost, own_alias) {
            (Some((qualifier, derivation)), _)
                if own_alias.is_some() || !self.unit.types.is_array(ty) =>
            {
                TypeData::Derived(
                    derivation,
                    self.describe(ty.unqualified().with(ty.qualifiers.without(qualifier)), alias),
                )
            }
            (_, Some(alias)) => {
                self.depth += 1;
                let meaning = self.declared(alias.ty, alias.pos);
                self.depth -= 1;
                TypeData::Typedef(self.cx.text(alias.name), meaning)
            }
            // A struct or an enum is described once, however it was aligned or reached.
            _ if self.unit.types.tag(ty).is_some() && key != (ty.unqualified(), None) => {
                return self.describe(ty.unqualified(), None);
            }
            _ => self.structure(ty, alias),
        };
        let described = self.described.push(data);
        if let (TypeData::Record { size: Some(_), .. }, Some(body)) =
            (&self.described[described], self.unit.types.record(ty))
        {
            self.unfilled.push((described, body));
        }
        self.known.insert(key, described);
        described
    }

    fn structure(&mut self, ty: Type, alias: Option<Alias>) -> TypeData {
        let types = &self.unit.types;
        let basic = |encoding| TypeData::Basic {
            name: self.basic_name(ty),
            encoding,
            size: types.size(ty).unwrap_or(0),
        };
        match types.kind(ty) {
            Kind::Void => TypeData::Void,
            Kind::Int(_) if ty.is(Type::BOOL) => basic(Encoding::Bool),
            Kind::Int(integer) => {
                basic(if integer.is_signed { Encoding::Signed } else { Encoding::Unsigned })
            }
            Kind::Float(_) => basic(Encoding::Float),
            Kind::Complex(_) => basic(Encoding::Complex),
            Kind::NullPointer => {
                TypeData::Derived(Derivation::Pointer, self.describe(Type::VOID, None))
            }
            Kind::Pointer(pointee) => {
                TypeData::Derived(Derivation::Pointer, self.describe(pointee, alias))
            }
            Kind::Vector(lane, count) => {
                TypeData::Vector { lane: self.describe(lane, alias), count: count.into() }
            }
            Kind::Array(element, length) => {
                let length = match length {
                    Length::Unknown => debug::Length::Unknown,
                    Length::Fixed(count) => debug::Length::Fixed(count),
                    Length::Variable(_) => debug::Length::Variable,
                };
                TypeData::Array {
                    element: self.describe(element.with(ty.qualifiers), alias),
                    length,
                }
            }
            Kind::Function(_) => {
                let prototype = types.prototype(ty).expect("it is a function");
                let result = self.describe(prototype.result, alias);
                let parameters = prototype
                    .parameters
                    .as_ref()
                    .map(|list| list.iter().map(|&ty| self.describe(ty, None)).collect());
                TypeData::Function { result, parameters, is_variadic: prototype.is_variadic }
            }
            Kind::Record(tag) => TypeData::Record {
                name: self.tag_name(tag),
                is_union: types.tags[tag].kind == TagKind::Union,
                size: types.size(ty),
                members: Vec::new(),
            },
            Kind::Enum(tag) => {
                let enumerators = types.tags[tag].enumerators.iter().flat_map(|list| list.iter());
                let enumerators =
                    enumerators.map(|&(name, value)| (self.cx.text(name), value)).collect();
                TypeData::Enum {
                    name: self.tag_name(tag),
                    underlying: self.describe(types.underlying(ty), None),
                    enumerators,
                }
            }
        }
    }

    /// Debuggers know the complex types by gcc's names for them.
    fn basic_name(&self, ty: Type) -> String {
        match self.unit.types.complex_part(ty) {
            Some(part) => format!("complex {}", self.basic_name(part)),
            None => self.unit.types.display(ty.unqualified(), &self.cx.names),
        }
    }

    fn tag_name(&self, tag: Tag) -> String {
        self.unit.types.tags[tag].name.map_or(String::new(), |name| self.cx.text(name))
    }

    fn fill(&mut self, record: SourceType, body: &'u RecordBody) {
        let mut described = Vec::new();
        for field in body.fields.iter().filter(|field| !field.is_padding()) {
            let declarator = field
                .name
                .and_then(|name| body.by_name.get(&name))
                .map_or(Pos::NONE, |&(_, pos)| pos);
            described.push(debug::Member {
                name: field.name.map_or(String::new(), |name| self.cx.text(name)),
                ty: self.declared(field.bits.map_or(field.ty, |bits| bits.declared), declarator),
                first_bit: field.first_bit(),
                width: field.bits.map(|bits| bits.width),
            });
        }
        if let TypeData::Record { members, .. } = &mut self.described[record] {
            *members = described;
        }
    }
}
