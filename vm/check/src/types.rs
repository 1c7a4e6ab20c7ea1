//! Questions about the types of a description. A forged one may have cycles, so each has a bound.

use crate::Description;
use crate::description::{Length, Type, TypeId};
use alloc::{format, string::String, vec::Vec};

const DEEPEST_TYPE: usize = 64;
/// A function type among the parameters of this many others is left out.
const DEEPEST_PARAMETERS: u32 = 2;

impl Description {
    /// A type without its typedefs and qualifiers.
    pub fn plain(&self, mut ty: TypeId) -> &Type {
        for _ in 0..DEEPEST_TYPE {
            match self.types.get(ty as usize) {
                Some(&(Type::Qualified(_, inner) | Type::Typedef(_, inner))) => ty = inner,
                Some(plain) => return plain,
                None => break,
            }
        }
        &Type::Void
    }

    /// The length of an array, and the `lengths` that are left for its element.
    pub fn count<'a>(&self, length: Length, lengths: &'a [u64]) -> (Option<u64>, &'a [u64]) {
        match (length, lengths) {
            (Length::Fixed(count), _) => (Some(count), lengths),
            (Length::Variable, [count, rest @ ..]) => (Some(*count), rest),
            _ => (None, lengths),
        }
    }

    pub fn size(&self, mut ty: TypeId, mut lengths: &[u64]) -> Option<u64> {
        let mut elements = 1u64;
        for _ in 0..DEEPEST_TYPE {
            match *self.plain(ty) {
                Type::Basic { size, .. } | Type::Record { size: Some(size), .. } => {
                    return elements.checked_mul(size);
                }
                Type::Pointer(_) => return elements.checked_mul(8),
                Type::Enum { underlying, .. } => ty = underlying,
                Type::Array { element, length } => {
                    let (count, rest) = self.count(length, lengths);
                    elements = elements.checked_mul(count?)?;
                    ty = element;
                    lengths = rest;
                }
                _ => break,
            }
        }
        None
    }

    /// The declaration of `name` with this type. Without a name, it is the type's own spelling.
    pub fn declaration(&self, ty: TypeId, name: &str, lengths: &[u64]) -> String {
        self.declaration_within(ty, name, lengths, 0)
    }

    fn declaration_within(
        &self,
        mut ty: TypeId,
        name: &str,
        mut lengths: &[u64],
        depth: u32,
    ) -> String {
        let (mut declarator, mut qualifiers) = (String::from(name), String::new());
        let mut base = String::from("void");
        let bound = |declarator: String| {
            if declarator.starts_with('*') { format!("({declarator})") } else { declarator }
        };
        for _ in 0..DEEPEST_TYPE {
            match self.types.get(ty as usize).unwrap_or(&Type::Void) {
                Type::Qualified(keyword, inner) => {
                    qualifiers = format!("{qualifiers}{keyword} ");
                    ty = *inner;
                }
                Type::Pointer(inner) => {
                    declarator = format!("*{}{declarator}", core::mem::take(&mut qualifiers));
                    ty = *inner;
                }
                Type::Array { element, length } => {
                    let (count, rest) = self.count(*length, lengths);
                    let count = count.map_or(String::new(), |count| format!("{count}"));
                    declarator = format!("{}[{count}]", bound(declarator));
                    ty = *element;
                    lengths = rest;
                }
                Type::Function { result, parameters, is_variadic } => {
                    let list = self.parameter_list(parameters.as_deref(), *is_variadic, depth);
                    declarator = format!("{}({list})", bound(declarator));
                    ty = *result;
                }
                named => {
                    base = name_of(named);
                    break;
                }
            }
        }
        format!("{qualifiers}{base} {declarator}").trim_end().into()
    }

    fn parameter_list(
        &self,
        parameters: Option<&[TypeId]>,
        is_variadic: bool,
        depth: u32,
    ) -> String {
        const MOST_SHOWN: usize = 16;
        let Some(parameters) = parameters.filter(|_| depth < DEEPEST_PARAMETERS) else {
            return String::new();
        };
        let spell = |&ty: &TypeId| self.declaration_within(ty, "", &[], depth + 1);
        let mut list: Vec<String> = parameters.iter().take(MOST_SHOWN).map(spell).collect();
        if is_variadic || parameters.len() > MOST_SHOWN {
            list.push("...".into());
        }
        if list.is_empty() { "void".into() } else { list.join(", ") }
    }

    /// How C names the part of an object that is `offset` bytes into it, such as `[2].name`, and that
    /// part's type. With `array_size` the part is an array of that size, and otherwise a scalar.
    pub(crate) fn part(
        &self,
        mut ty: TypeId,
        mut offset: u64,
        array_size: Option<u64>,
    ) -> Option<(String, TypeId)> {
        let mut path = String::new();
        for _ in 0..DEEPEST_TYPE {
            match self.plain(ty) {
                Type::Array { .. }
                    if offset == 0 && array_size.is_some() && self.size(ty, &[]) == array_size =>
                {
                    return Some((path, ty));
                }
                &Type::Array { element, .. } => {
                    let size = self.size(element, &[]).filter(|&size| size > 0)?;
                    path += &format!("[{}]", offset / size);
                    ty = element;
                    offset %= size;
                }
                Type::Record { members, .. } => {
                    let holds_it = |member: &&crate::description::Member| {
                        let inside = offset.checked_sub(member.first_bit / 8);
                        inside.is_some_and(|inside| Some(inside) < self.size(member.ty, &[]))
                    };
                    let member = members.iter().find(holds_it)?;
                    if !member.name.is_empty() {
                        path += &format!(".{}", member.name);
                    }
                    ty = member.ty;
                    offset -= member.first_bit / 8;
                }
                _ => return array_size.is_none().then_some((path, ty)),
            }
        }
        None
    }
}

fn name_of(ty: &Type) -> String {
    let tagged = |keyword: &str, name: &str| {
        format!("{keyword} {}", if name.is_empty() { "{...}" } else { name })
    };
    match ty {
        Type::Basic { name, .. } | Type::Typedef(name, _) => name.clone(),
        Type::Record { name, is_union: true, .. } => tagged("union", name),
        Type::Record { name, .. } => tagged("struct", name),
        Type::Enum { name, .. } => tagged("enum", name),
        _ => "void".into(),
    }
}
