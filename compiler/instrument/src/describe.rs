//! Collects the description of a module's source.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use svc_check::Description;
use svc_check::description::{
    Declaration, Encoding, File, Function, Length, Line, Member, Site, Static, Type, TypeId,
    Variable,
};
use svc_ir::debug::{self, Derivation, SourceType, TypeData};
use svc_ir::{Func, Module, Sym, Symbol};

/// Reports quote no more of a line than this many bytes.
const LONGEST_LINE: usize = 240;
/// The names of the files that svc itself supplies begin with these.
const LIBRARY_FOLDERS: [&str; 2] = ["<libc>", "<support>"];

/// The length of each list of a description.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    types: u32,
    files: u32,
    functions: u32,
    variables: u32,
    statics: u32,
    sites: u32,
}

impl Counts {
    pub fn after(self, part: &Description) -> Counts {
        Counts {
            types: self.types + part.types.len() as u32,
            files: self.files + part.files.len() as u32,
            functions: self.functions + part.functions.len() as u32,
            variables: self.variables + part.variables.len() as u32,
            statics: self.statics + part.statics.len() as u32,
            sites: self.sites + part.sites.len() as u32,
        }
    }
}

pub struct Describer {
    /// What earlier modules have described, which this part's numbers follow.
    earlier: Counts,
    part: Description,
    files: FxHashMap<Arc<str>, u32>,
    /// For each file, the lines that are mentioned.
    lines: Vec<BTreeSet<u32>>,
    functions: FxHashMap<Sym, u32>,
    sites: FxHashMap<Site, u32>,
}

impl Describer {
    pub fn new(module: &Module, earlier: Counts) -> Describer {
        let types = module
            .types
            .values()
            .map(|data| describe_type(data, &|ty| earlier.types + ty.0))
            .collect();
        Describer {
            earlier,
            part: Description { types, ..Description::default() },
            files: FxHashMap::default(),
            lines: Vec::new(),
            functions: FxHashMap::default(),
            sites: FxHashMap::default(),
        }
    }

    pub fn ty(&self, ty: SourceType) -> TypeId {
        self.earlier.types + ty.0
    }

    pub fn line(&mut self, file: &Arc<str>, number: u32) -> Line {
        let position = *self.files.entry(file.clone()).or_insert_with(|| {
            self.part.files.push(File { name: file.to_string(), lines: Vec::new() });
            self.lines.push(BTreeSet::new());
            self.lines.len() as u32 - 1
        });
        self.lines[position as usize].insert(number);
        Line { file: self.earlier.files + position, number }
    }

    pub fn add_static(&mut self, symbol: &Symbol, tag: u32) -> u32 {
        let declaration = symbol.declaration.as_ref().map(|it| Declaration {
            name: it.name.clone(),
            ty: self.ty(it.ty),
            line: self.line(&it.file, it.line),
            function: it.function.clone(),
        });
        self.part.statics.push(Static { tag, declaration });
        self.earlier.statics + self.part.statics.len() as u32 - 1
    }

    /// Its variables and the size of its frame are filled in later.
    pub fn add_function(&mut self, sym: Sym, symbol: &Symbol, func: &Func) -> u32 {
        let scope = func.scopes.values().next();
        let line = match (&symbol.declaration, scope) {
            (Some(declaration), _) => self.line(&declaration.file, declaration.line),
            (None, Some(scope)) => {
                self.line(&scope.file, func.quads().next().map_or(0, |quad| quad.loc.line))
            }
            (None, None) => Line::default(),
        };
        self.part.functions.push(Function {
            name: scope.map_or(symbol.name.clone(), |scope| scope.function.to_string()),
            line,
            ty: symbol.declaration.as_ref().map(|declaration| self.ty(declaration.ty)),
            is_library: scope.is_none_or(|scope| {
                LIBRARY_FOLDERS.iter().any(|folder| scope.file.starts_with(folder))
            }),
            frame_size: 0,
            scopes: func.scopes.values().map(|scope| scope.within.map(|outer| outer.0)).collect(),
            variables: 0..0,
        });
        let number = self.earlier.functions + self.part.functions.len() as u32 - 1;
        self.functions.insert(sym, number);
        number
    }

    pub fn number_of(&self, function: Sym) -> u32 {
        self.functions[&function]
    }

    pub fn function(&mut self, number: u32) -> &mut Function {
        &mut self.part.functions[(number - self.earlier.functions) as usize]
    }

    pub fn next_variable(&self) -> u32 {
        self.earlier.variables + self.part.variables.len() as u32
    }

    pub fn add_variable(&mut self, variable: Variable) -> u32 {
        self.part.variables.push(variable);
        self.next_variable() - 1
    }

    pub fn site(&mut self, site: Site) -> u32 {
        *self.sites.entry(site).or_insert_with(|| {
            self.part.sites.push(site);
            self.earlier.sites + self.part.sites.len() as u32 - 1
        })
    }

    pub fn finish(mut self, source: &dyn Fn(&str) -> Option<Vec<u8>>) -> Description {
        for (file, mentioned) in self.part.files.iter_mut().zip(&self.lines) {
            let Some(bytes) = source(&file.name) else { continue };
            let text = String::from_utf8_lossy(&bytes);
            for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
                if mentioned.contains(&number) {
                    file.lines
                        .push((number, line[..line.floor_char_boundary(LONGEST_LINE)].to_owned()));
                }
            }
        }
        self.part
    }
}

/// The form that a description has for a type. `number` gives that of each type that it names.
pub fn describe_type(data: &TypeData, number: &dyn Fn(SourceType) -> TypeId) -> Type {
    match data {
        TypeData::Void => Type::Void,
        TypeData::Basic { name, encoding, size } => {
            let encoding = match encoding {
                debug::Encoding::Bool => Encoding::Bool,
                debug::Encoding::Signed => Encoding::Signed,
                debug::Encoding::Unsigned => Encoding::Unsigned,
                debug::Encoding::Float => Encoding::Float,
                debug::Encoding::Complex => Encoding::Complex,
            };
            Type::Basic { name: name.replace("complex", "_Complex"), encoding, size: *size }
        }
        TypeData::Derived(Derivation::Pointer, pointee) => Type::Pointer(number(*pointee)),
        TypeData::Derived(Derivation::Atomic, inner) => {
            Type::Qualified("_Atomic".into(), number(*inner))
        }
        TypeData::Derived(qualifier, inner) => {
            Type::Qualified(qualifier.name().into(), number(*inner))
        }
        TypeData::Typedef(name, meaning) => Type::Typedef(name.clone(), number(*meaning)),
        TypeData::Array { element, length } => {
            let length = match length {
                debug::Length::Unknown => Length::Unknown,
                debug::Length::Fixed(count) => Length::Fixed(*count),
                debug::Length::Variable => Length::Variable,
            };
            Type::Array { element: number(*element), length }
        }
        TypeData::Vector { lane, count } => {
            Type::Array { element: number(*lane), length: Length::Fixed(*count) }
        }
        TypeData::Function { result, parameters, is_variadic } => Type::Function {
            result: number(*result),
            parameters: parameters.as_ref().map(|list| list.iter().map(|&ty| number(ty)).collect()),
            is_variadic: *is_variadic,
        },
        TypeData::Record { name, is_union, size, members } => {
            let member = |it: &debug::Member| Member {
                name: it.name.clone(),
                ty: number(it.ty),
                first_bit: it.first_bit,
                width: it.width,
            };
            Type::Record {
                name: name.clone(),
                is_union: *is_union,
                size: *size,
                members: members.iter().map(member).collect(),
            }
        }
        TypeData::Enum { name, underlying, enumerators } => Type::Enum {
            name: name.clone(),
            underlying: number(*underlying),
            enumerators: enumerators.clone(),
        },
    }
}
