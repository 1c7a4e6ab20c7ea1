//! Prints and parses the descriptions of types, declarations and variables.

use std::fmt::{self, Write};

use super::cursor::{Cursor, Parsed};
use super::names::Quoted;
use crate::debug::{
    Declaration, Derivation, Encoding, Length, Member, SourceType, TypeData, Variable,
};

fn joined<T>(items: &[T], text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(", ")
}

pub(super) fn write_type(out: &mut String, ty: SourceType, data: &TypeData) -> fmt::Result {
    write!(out, "type {} ", ty.0)?;
    match data {
        TypeData::Void => write!(out, "void"),
        TypeData::Basic { name, encoding, size } => {
            write!(out, "{encoding} {} size {size}", Quoted(name))
        }
        TypeData::Derived(derivation, inner) => write!(out, "{derivation} {}", inner.0),
        TypeData::Typedef(name, inner) => write!(out, "typedef {} {}", Quoted(name), inner.0),
        TypeData::Array { element, length } => match length {
            Length::Unknown => write!(out, "array {}", element.0),
            Length::Fixed(count) => write!(out, "array {} length {count}", element.0),
            Length::Variable => write!(out, "array {} varying", element.0),
        },
        TypeData::Vector { lane, count } => write!(out, "vector {} length {count}", lane.0),
        TypeData::Function { result, parameters, is_variadic } => {
            write!(out, "function {}", result.0)?;
            if let Some(parameters) = parameters {
                write!(out, " ({})", joined(parameters, |ty| ty.0.to_string()))?;
            }
            out.write_str(if *is_variadic { " ..." } else { "" })
        }
        TypeData::Record { name, is_union, size, members } => {
            write!(out, "{} {}", if *is_union { "union" } else { "struct" }, Quoted(name))?;
            match size {
                Some(size) => write!(out, " size {size} {{{}}}", joined(members, member_text)),
                None => Ok(()),
            }
        }
        TypeData::Enum { name, underlying, enumerators } => {
            let list = joined(enumerators, |(name, value)| format!("{} {value}", Quoted(name)));
            write!(out, "enum {} {} {{{list}}}", Quoted(name), underlying.0)
        }
    }?;
    writeln!(out)
}

fn member_text(member: &Member) -> String {
    let width = member.width.map(|width| format!(" width {width}")).unwrap_or_default();
    format!("{} {} bit {}{width}", Quoted(&member.name), member.ty.0, member.first_bit)
}

pub(super) fn write_declaration(out: &mut String, declaration: &Declaration) -> fmt::Result {
    let Declaration { name, ty, file, line, function } = declaration;
    write!(out, " declared {} type {} {} {line}", Quoted(name), ty.0, Quoted(&**file))?;
    match function {
        Some(function) => write!(out, " in {}", Quoted(function)),
        None => Ok(()),
    }
}

/// Writes all of a variable's line but where it is.
pub(super) fn write_variable(out: &mut String, variable: &Variable) -> fmt::Result {
    let Variable { name, ty, scope, line, .. } = variable;
    let kind = if variable.is_parameter { "parameter" } else { "variable" };
    write!(out, "    {kind} {} type {} !{}:{line}", Quoted(&**name), ty.0, scope.0)
}

impl Cursor<'_> {
    fn source_type(&mut self) -> Parsed<SourceType> {
        self.integer().map(SourceType)
    }

    /// The items up to `close`.
    fn items<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.list_continues(items.is_empty(), close)? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn type_data(&mut self) -> Parsed<TypeData> {
        if let Some(encoding) = self.keyword(Encoding::from_name) {
            return Ok(TypeData::Basic {
                name: self.string()?,
                encoding,
                size: self.labelled("size")?,
            });
        }
        if let Some(derivation) = self.keyword(Derivation::from_name) {
            return Ok(TypeData::Derived(derivation, self.source_type()?));
        }
        let kinds = ["void", "typedef", "array", "vector", "function", "struct", "union", "enum"];
        let kind =
            self.expect_keyword("a kind of type", |word| kinds.into_iter().find(|&it| it == word))?;
        Ok(match kind {
            "void" => TypeData::Void,
            "typedef" => TypeData::Typedef(self.string()?, self.source_type()?),
            "array" => TypeData::Array { element: self.source_type()?, length: self.length()? },
            "vector" => {
                TypeData::Vector { lane: self.source_type()?, count: self.labelled("length")? }
            }
            "function" => TypeData::Function {
                result: self.source_type()?,
                parameters: self.after("(", |this| this.items(")", Self::source_type))?,
                is_variadic: self.eat("..."),
            },
            "enum" => {
                let (name, underlying) = (self.string()?, self.source_type()?);
                self.expect("{")?;
                let enumerators = self.items("}", |this| Ok((this.string()?, this.integer()?)))?;
                TypeData::Enum { name, underlying, enumerators }
            }
            _ => {
                let (name, mut size, mut members) = (self.string()?, None, Vec::new());
                if self.eat("size") {
                    size = Some(self.integer()?);
                    self.expect("{")?;
                    members = self.items("}", Self::member)?;
                }
                TypeData::Record { name, is_union: kind == "union", size, members }
            }
        })
    }

    fn length(&mut self) -> Parsed<Length> {
        if self.eat("length") {
            return self.integer().map(Length::Fixed);
        }
        Ok(if self.eat("varying") { Length::Variable } else { Length::Unknown })
    }

    fn member(&mut self) -> Parsed<Member> {
        Ok(Member {
            name: self.string()?,
            ty: self.source_type()?,
            first_bit: self.labelled("bit")?,
            width: self.after("width", Self::integer)?,
        })
    }

    pub(super) fn declaration(&mut self) -> Parsed<Declaration> {
        Ok(Declaration {
            name: self.string()?,
            ty: SourceType(self.labelled("type")?),
            file: self.string()?.into(),
            line: self.integer()?,
            function: self.after("in", Self::string)?,
        })
    }
}
