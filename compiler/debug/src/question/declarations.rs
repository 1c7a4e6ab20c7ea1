//! Writes C that declares the names of a question, and the types that they lead to.
//!
//! Each type of the description becomes a typedef with its number. A struct is packed and has its
//! padding spelled out, so that its layout is the program's whatever attributes led to that.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;

use svc_check::description::{Length, Member, Type, TypeId, Variable};
use svc_check::{Activation, Description};
use svc_ir::Module;
use svc_ir::debug::{SourceType, TypeData};

const TYPE_PREFIX: &str = "__type_";

/// What is known without the program's help. The machine carries out these two functions itself.
const STANDARD_NAMES: [(&str, &str); 5] = [
    ("NULL", "#define NULL ((void *)0)"),
    ("true", "#define true 1"),
    ("false", "#define false 0"),
    ("strlen", "unsigned long strlen(const char *);"),
    ("strcmp", "int strcmp(const char *, const char *);"),
];

/// What a name stands for.
pub enum Binding {
    Variable(Variable),
    /// With its tag.
    Static(u32),
    /// With its number in the description.
    Function(u32),
}

pub struct Declarations<'a> {
    description: &'a mut Description,
    text: String,
    bindings: HashMap<String, Binding>,
    named: HashSet<TypeId>,
    completed: HashSet<TypeId>,
    /// The structs that have a name but no members yet.
    pending: Vec<TypeId>,
    tags: HashMap<String, TypeId>,
}

/// The variables that are in scope at a site.
pub fn variables_at(description: &Description, site: Option<u32>) -> Vec<Variable> {
    let Some(site) = site.and_then(|site| description.site(site)) else { return Vec::new() };
    let call =
        Activation { address: 0, site, function: &description.functions[site.function as usize] };
    description.variables_of(call).into_iter().cloned().collect()
}

impl<'a> Declarations<'a> {
    pub fn new(description: &'a mut Description) -> Self {
        let (text, bindings, named, completed, pending, tags) = Default::default();
        Declarations { description, text, bindings, named, completed, pending, tags }
    }

    pub fn into_bindings(self) -> HashMap<String, Binding> {
        self.bindings
    }

    pub fn text(&mut self) -> &str {
        while let Some(ty) = self.pending.pop() {
            self.complete(ty);
        }
        &self.text
    }

    /// `lengths` has those of each variable's arrays.
    pub fn declare_names(
        &mut self,
        expression: &str,
        site: Option<u32>,
        variables: &[Variable],
        lengths: &[Vec<u64>],
    ) {
        let is_name_part =
            |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
        let words: BTreeSet<&str> =
            expression.split(|it| !is_name_part(it)).filter(|word| !word.is_empty()).collect();
        for &word in &words {
            let variable =
                variables.iter().zip(lengths).rfind(|(variable, _)| variable.name == word);
            let meaning = match variable {
                Some((variable, lengths)) => Some((
                    self.with_lengths(variable.ty, lengths),
                    Binding::Variable(variable.clone()),
                )),
                None => self.static_named(word, site).or_else(|| self.function_named(word)),
            };
            if let Some((ty, binding)) = meaning {
                let ty = self.name(ty);
                _ = writeln!(self.text, "extern {ty} {word};");
                self.bindings.insert(word.to_owned(), binding);
            } else {
                self.declare_other(word);
            }
        }
        // The tags that the variables have not claimed go to whichever type has them.
        for word in words {
            let has_tag = |ty: &Type| matches!(ty, Type::Record { name, .. } | Type::Enum { name, .. } if name == word);
            if let Some(ty) = self
                .description
                .types
                .iter()
                .position(has_tag)
                .filter(|_| !self.tags.contains_key(word))
            {
                self.name(ty as TypeId);
            }
        }
    }

    /// The function's own comes first, and then one of the same file.
    fn static_named(&self, name: &str, site: Option<u32>) -> Option<(TypeId, Binding)> {
        let site = site.and_then(|site| self.description.site(site));
        let function = site.map(|site| &self.description.functions[site.function as usize].name);
        let named = self
            .description
            .statics
            .iter()
            .filter_map(|object| Some((object.tag, object.declaration.as_ref()?)));
        let visible = named.filter(|(_, it)| {
            it.name == name && (it.function.is_none() || it.function.as_ref() == function)
        });
        let (tag, nearest) = visible.max_by_key(|(_, it)| {
            (it.function.is_some(), Some(it.line.file) == site.map(|site| site.line.file))
        })?;
        Some((nearest.ty, Binding::Static(tag)))
    }

    fn function_named(&self, name: &str) -> Option<(TypeId, Binding)> {
        let mut functions = self.description.functions.iter().zip(0..);
        functions.find_map(|(function, number)| {
            Some((function.ty.filter(|_| function.name == name)?, Binding::Function(number)))
        })
    }

    /// Declares a word that is a typedef, an enumerator or a standard name.
    fn declare_other(&mut self, word: &str) {
        for ty in 0..self.description.types.len() as TypeId {
            match &self.description.types[ty as usize] {
                Type::Typedef(name, _) if name == word => {
                    let meaning = self.name(ty);
                    _ = writeln!(self.text, "typedef {meaning} {word};");
                    return;
                }
                Type::Enum { enumerators, .. }
                    if let Some((_, value)) = enumerators.iter().find(|(name, _)| name == word) =>
                {
                    _ = writeln!(self.text, "enum {{ {word} = {value} }};");
                    return;
                }
                _ => {}
            }
        }
        if let Some((_, declaration)) = STANDARD_NAMES.iter().find(|(name, _)| *name == word) {
            _ = writeln!(self.text, "{declaration}");
        }
    }

    fn add_type(&mut self, ty: Type) -> TypeId {
        self.description.types.push(ty);
        self.description.types.len() as TypeId - 1
    }

    /// The type with its variable-length arrays fixed.
    fn with_lengths(&mut self, ty: TypeId, lengths: &[u64]) -> TypeId {
        let fixed = match *self.description.plain(ty) {
            _ if lengths.is_empty() => return ty,
            Type::Pointer(pointee) => Type::Pointer(self.with_lengths(pointee, lengths)),
            Type::Array { element, length } => {
                let (count, rest) = self.description.count(length, lengths);
                Type::Array {
                    element: self.with_lengths(element, rest),
                    length: count.map_or(Length::Unknown, Length::Fixed),
                }
            }
            _ => return ty,
        };
        self.add_type(fixed)
    }

    /// A struct that one file leaves incomplete may be defined in another.
    fn definition_of(&self, ty: TypeId) -> TypeId {
        let Type::Record { name: wanted, size: None, .. } = &self.description.types[ty as usize]
        else {
            return ty;
        };
        let defines = |other: &Type| matches!(other, Type::Record { name, size: Some(_), .. } if name == wanted);
        self.description.types.iter().position(defines).map_or(ty, |position| position as TypeId)
    }

    fn tag_for(&mut self, name: &str, ty: TypeId) -> String {
        let tag = if name.is_empty() || self.tags.contains_key(name) {
            format!("{name}__{ty}")
        } else {
            name.to_owned()
        };
        self.tags.insert(tag.clone(), ty);
        tag
    }

    /// The typedef for a type, which is declared if it is new.
    fn name(&mut self, ty: TypeId) -> String {
        let ty = self.definition_of(ty);
        let own = format!("{TYPE_PREFIX}{ty}");
        if !self.named.insert(ty) {
            return own;
        }
        let declaration = match self.description.types[ty as usize].clone() {
            Type::Void => format!("void {own}"),
            Type::Basic { name, .. } => format!("{name} {own}"),
            Type::Pointer(pointee) => format!("{} *{own}", self.name(pointee)),
            Type::Qualified(_, inner) | Type::Typedef(_, inner) => {
                format!("{} {own}", self.name(inner))
            }
            Type::Array { element, length } => {
                let count = if let Length::Fixed(count) = length { count } else { 0 };
                format!("{} {own}[{count}]", self.complete(element))
            }
            Type::Function { result, parameters, is_variadic } => {
                let mut list: Vec<String> =
                    parameters.iter().flatten().map(|&ty| self.name(ty)).collect();
                if is_variadic {
                    list.push("...".to_owned());
                }
                format!("{} {own}({})", self.name(result), list.join(", "))
            }
            Type::Record { name, is_union, .. } => {
                self.pending.push(ty);
                format!(
                    "{} {} {own}",
                    if is_union { "union" } else { "struct" },
                    self.tag_for(&name, ty)
                )
            }
            Type::Enum { name, underlying, .. } => {
                format!(
                    "enum {} : {} {{ {own}_value }} {own}",
                    self.tag_for(&name, ty),
                    self.name(underlying)
                )
            }
        };
        _ = writeln!(self.text, "typedef {declaration};");
        own
    }

    /// Like [`Self::name`], and a struct gets its members.
    fn complete(&mut self, ty: TypeId) -> String {
        let (own, ty) = (self.name(ty), self.definition_of(ty));
        match self.description.types[ty as usize].clone() {
            Type::Qualified(_, inner) | Type::Typedef(_, inner) => _ = self.complete(inner),
            Type::Record { is_union, size: Some(size), members, .. }
                if self.completed.insert(ty) =>
            {
                let body = self.body(&members, size, is_union);
                let (tag, _) =
                    self.tags.iter().find(|&(_, &tagged)| tagged == ty).expect("it has been named");
                _ = writeln!(
                    self.text,
                    "{} __attribute__((packed)) {tag} {{ {body} }};",
                    if is_union { "union" } else { "struct" }
                );
            }
            _ => {}
        }
        own
    }

    fn body(&mut self, members: &[Member], size: u64, is_union: bool) -> String {
        let (mut body, mut end) = (String::new(), 0);
        for member in members {
            body += &self.padding(end, member.first_bit);
            let width = member.width.map_or(String::new(), |width| format!(" : {width}"));
            _ = write!(body, "{} {}{width}; ", self.complete(member.ty), member.name);
            let bits = member
                .width
                .map_or(8 * self.description.size(member.ty, &[]).unwrap_or(0), u64::from);
            end = if is_union { 0 } else { member.first_bit + bits };
        }
        body + &self.padding(end, 8 * size)
    }

    /// Members that fill the bits from `start` up to `end`.
    fn padding(&mut self, start: u64, end: u64) -> String {
        let bits = |count: u64| {
            if count == 0 { String::new() } else { format!("unsigned char : {count}; ") }
        };
        let (first_byte, last_byte) = (start.div_ceil(8), end / 8);
        if last_byte <= first_byte {
            let edge = (8 * first_byte).clamp(start, end.max(start));
            return bits(edge - start) + &bits(end.saturating_sub(edge));
        }
        // Its name must differ from those in the members that have none, whose text comes earlier.
        let filler =
            format!("char __padding_{}_{start}[{}]; ", self.text.len(), last_byte - first_byte);
        bits(8 * first_byte - start) + &filler + &bits(end - 8 * last_byte)
    }

    /// The description's type for one of the compiled question's.
    pub fn adopt(&mut self, module: &Module, ty: SourceType) -> TypeId {
        let first = self.description.types.len() as TypeId;
        let number = |ty: SourceType| {
            let original = match &module.types[ty] {
                TypeData::Typedef(name, _) => {
                    name.strip_prefix(TYPE_PREFIX).and_then(|number| number.parse().ok())
                }
                TypeData::Record { name, .. } | TypeData::Enum { name, .. } => {
                    self.tags.get(name).copied()
                }
                _ => None,
            };
            original.unwrap_or(first + ty.0)
        };
        // A copy of one of the program's own types must not be found by its name later.
        let describe = |(ty, data): (SourceType, &TypeData)| {
            if number(ty) < first {
                Type::Void
            } else {
                svc_instrument::describe_type(data, &number)
            }
        };
        let adopted = number(ty);
        self.description.types.extend(module.types.iter().map(describe));
        adopted
    }
}
