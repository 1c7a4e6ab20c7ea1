//! Compares Rust types with the C types that a module says its exports and imports have. A module
//! that lies about them only confuses its own data.

use crate::{Error, GuestType, Module};
use alloc::{format, string::String, vec::Vec};
use svc_check::description::{Encoding, Length, Member, Type, TypeId};
use svc_check::{Description, Interface};

/// How a Rust type lies in memory. Functions stand for the inner types, which may be recursive.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Shape {
    Void,
    Integer(u64),
    Float(u64),
    Pointer(fn() -> Shape),
    Array(fn() -> Shape, u64),
    Struct { name: &'static str, size: u64, fields: &'static [Field] },
}

#[derive(Debug)]
#[doc(hidden)]
pub struct Field {
    pub name: &'static str,
    pub offset: u64,
    pub shape: fn() -> Shape,
}

impl Shape {
    fn in_words(&self) -> String {
        match self {
            Shape::Void => "nothing".into(),
            Shape::Integer(size) => format!("an integer of {} bits", 8 * size),
            Shape::Float(size) => format!("a floating number of {} bits", 8 * size),
            Shape::Pointer(_) => "a pointer".into(),
            Shape::Array(_, length) => format!("an array of {length}"),
            Shape::Struct { name, .. } => format!("`{}`", name.rsplit("::").next().unwrap_or(name)),
        }
    }
}

struct Comparison<'a> {
    types: &'a Description,
    /// The structs that have been compared, or are being compared.
    seen: Vec<(&'static str, TypeId)>,
}

/// Rust and C spell names differently.
fn plain_name(name: &str) -> String {
    name.trim_start_matches("r#").replace('_', "").to_lowercase()
}

impl Comparison<'_> {
    /// `place` says where the two types were met. The error is a whole message.
    fn compare(&mut self, shape: &Shape, ty: TypeId, place: &str) -> Result<(), String> {
        const MOST_STRUCTS: usize = 256;
        let size = self.types.size(ty, &[]);
        match (shape, self.types.plain(ty)) {
            (Shape::Void, Type::Void) => Ok(()),
            (&Shape::Float(own), Type::Basic { encoding: Encoding::Float, .. })
                if size == Some(own) =>
            {
                Ok(())
            }
            (
                &Shape::Integer(own),
                Type::Basic {
                    encoding: Encoding::Bool | Encoding::Signed | Encoding::Unsigned,
                    ..
                }
                | Type::Enum { .. }
                | Type::Pointer(_),
            ) if size == Some(own) => Ok(()),
            (Shape::Pointer(target), &Type::Pointer(pointee)) => match self.types.plain(pointee) {
                Type::Void | Type::Record { size: None, .. } => Ok(()),
                _ => self.compare(&target(), pointee, &format!("the target of {place}")),
            },
            (&Shape::Array(own, count), &Type::Array { element, length })
                if length == Length::Fixed(count) =>
            {
                self.compare(&own(), element, &format!("an element of {place}"))
            }
            (
                &Shape::Struct { name, size: own, fields },
                Type::Record { is_union: false, size: Some(size), members, .. },
            ) => {
                if self.seen.contains(&(name, ty)) {
                    return Ok(());
                }
                if self.seen.len() == MOST_STRUCTS {
                    return Err(format!("{place} leads to more than {MOST_STRUCTS} structs"));
                }
                self.seen.push((name, ty));
                let record = self.types.declaration(ty, "", &[]);
                self.compare_members(fields, members, &record)?;
                if own == *size {
                    Ok(())
                } else {
                    Err(format!("`{record}` has {size} bytes in C, and {own} in Rust"))
                }
            }
            _ => Err(format!(
                "{place} is `{}` in C, and {} in Rust",
                self.types.declaration(ty, "", &[]),
                shape.in_words()
            )),
        }
    }

    fn compare_members(
        &mut self,
        fields: &[Field],
        members: &[Member],
        record: &str,
    ) -> Result<(), String> {
        for (field, member) in fields.iter().zip(members) {
            let place = format!("the member `{}` of `{record}`", member.name);
            if plain_name(field.name) != plain_name(&member.name) {
                return Err(format!("{place} is called `{}` in Rust", field.name));
            }
            if member.width.is_some() {
                return Err(format!("{place} is a bit-field, which Rust has no type for"));
            }
            self.compare(&(field.shape)(), member.ty, &place)?;
            if member.first_bit / 8 != field.offset {
                return Err(format!(
                    "{place} is at offset {} in C, and {} in Rust",
                    member.first_bit / 8,
                    field.offset
                ));
            }
        }
        if fields.len() != members.len() {
            return Err(format!(
                "`{record}` has {} members in C, and {} in Rust",
                members.len(),
                fields.len()
            ));
        }
        Ok(())
    }
}

fn mismatch(message: String) -> Error {
    Error::Layout(message.into())
}

impl Module {
    fn interface(&self) -> Interface {
        Interface::decode(&self.image().module().debug.interface).unwrap_or_default()
    }

    /// The C declaration of each export and import that the module describes, with its name. One
    /// that was stripped or assembled describes none, and none describes the C library's functions.
    pub fn declarations(&self) -> Vec<(String, String)> {
        let Interface { description, symbols } = self.interface();
        let declare = |(name, ty): (String, TypeId)| {
            let declaration = description.declaration(ty, &name, &[]);
            (name, declaration)
        };
        symbols.into_iter().map(declare).collect()
    }

    /// Fails unless the exported variable has the layout of `V`.
    pub(crate) fn check_variable<V: GuestType>(&self, name: &str) -> Result<(), Error> {
        let interface = self.interface();
        let ty = interface.type_of(name).ok_or_else(|| undescribed(name))?;
        let mut comparison = Comparison { types: &interface.description, seen: Vec::new() };
        comparison.compare(&V::shape(), ty, &format!("`{name}`")).map_err(mismatch)
    }

    /// Fails unless the export or import with this name is a C function that takes `P`, a tuple, and
    /// returns `R`. That covers the structs that they hold or point to.
    pub fn check_function<P: crate::Parameters, R: crate::Returned>(
        &self,
        name: &str,
    ) -> Result<(), Error> {
        let interface = self.interface();
        let ty = interface.type_of(name).ok_or_else(|| undescribed(name))?;
        let (types, shapes) = (&interface.description, P::shapes());
        let Type::Function { result, parameters, is_variadic: false } = types.plain(ty) else {
            return Err(mismatch(format!(
                "`{name}` is no function with a fixed list of parameters"
            )));
        };
        let parameters = parameters.as_deref().unwrap_or_default();
        if parameters.len() != shapes.len() {
            return Err(mismatch(format!(
                "`{name}` has {} parameters in C, and {} in Rust",
                parameters.len(),
                shapes.len()
            )));
        }
        let mut comparison = Comparison { types, seen: Vec::new() };
        for ((shape, &ty), number) in shapes.iter().zip(parameters).zip(1..) {
            comparison
                .compare(shape, ty, &format!("parameter {number} of `{name}`"))
                .map_err(mismatch)?;
        }
        comparison
            .compare(&R::result_shape(), *result, &format!("the result of `{name}`"))
            .map_err(mismatch)
    }
}

fn undescribed(name: &str) -> Error {
    mismatch(format!(
        "the module does not describe `{name}`: it must come from C source, without `--strip`"
    ))
}
