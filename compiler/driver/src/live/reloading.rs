//! Compiles each version of a plug-in as a further module of one instance. A variable that an
//! earlier version has defined stays where it is, and a pointer to a function leads to its newest
//! code.

use std::collections::HashMap;

use svc_bytecode::{Export, ExportKind};
use svc_check::Interface;
use svc_front::Diagnostic;
use svc_ir::{Body, Call, EXPORT_PREFIX, Linkage, Module, Op, Operand, Sym, Symbol, Table};

use super::{Allocator, Extension, LiveLinker};
use crate::vm::encode;
use crate::{Build, Error, Input, Result, Settings, interface, on_compiler_threads};

pub struct Reloader {
    linker: LiveLinker,
    /// The type of each variable and function that outlives its version, by its lasting name.
    types: HashMap<String, Interface>,
    has_version: bool,
}

/// A version that is ready to be added to the instance.
pub struct Version {
    pub extension: Extension,
    types: HashMap<String, Interface>,
}

impl Reloader {
    /// The level and the checks of these settings hold for every version.
    pub fn new(settings: Settings) -> Reloader {
        Reloader { linker: LiveLinker::new(settings), types: HashMap::new(), has_version: false }
    }

    pub fn first_module(&self) -> Result<Vec<u8>> {
        self.linker.first_module()
    }

    pub fn compile(
        &mut self,
        settings: Settings,
        inputs: &[Input],
        allocate: Allocator,
    ) -> (Result<Version>, Vec<Diagnostic>) {
        let mut build = Build::new(settings);
        build.settings.front.code.describes_variables = true;
        let linked = on_compiler_threads(|| build.link(inputs, &build.settings.exports));
        let version =
            linked.and_then(|linked| self.place_version(&build, linked.linker.finish(), allocate));
        (version, build.take_diagnostics())
    }

    pub fn commit(&mut self, version: Version) {
        self.linker.commit(version.extension);
        self.types.extend(version.types);
        self.has_version = true;
    }

    fn place_version(
        &mut self,
        build: &Build,
        mut module: Module,
        allocate: Allocator,
    ) -> Result<Version> {
        if build.settings.checking.is_on() != self.linker.instrumenter.is_some() {
            return Err(refusal(
                "--check",
                "must be given to every version of a plug-in, or to none",
            ));
        }
        let mut names = build.settings.exports.clone();
        names.extend(interface::named_with(&module, EXPORT_PREFIX));
        let interface =
            interface::describe(&module, &[&names[..], &build.imports(&module)].concat());
        let mut exports = Vec::new();
        for name in names {
            let sym = module.find(&name).filter(|&sym| module.symbols[sym].is_defined());
            let sym = module
                .resolve_alias(sym.ok_or_else(|| svc_stack::Error::NoSuchExport(name.clone()))?);
            exports.push((name, sym, module.symbols[sym].as_data().map(|data| data.size as u32)));
        }
        let types = self.keep_what_lasts(&mut module, exports.iter().map(|&(_, sym, _)| sym))?;
        let exports: Vec<_> = exports
            .into_iter()
            .map(|(name, sym, size)| (name, module.symbols[sym].name.clone(), size))
            .collect();

        // With every symbol as a step, what is missing is an error now, and no trap later.
        let steps: Vec<String> =
            module.symbols.values().map(|symbol| symbol.name.clone()).collect();
        self.linker.build.settings.imports.clone_from(&build.settings.imports);
        *crate::lock(&self.linker.build.texts) = std::mem::take(&mut crate::lock(&build.texts));
        let mut extension = self.linker.extend(module, &steps, allocate)?;
        extension.bytecode = self.with_exports(&extension, exports, interface.encode())?;
        Ok(Version { extension, types })
    }

    /// Gives lasting names to the variables, and to the functions that something may point to. It
    /// leaves out the variables that the instance has, and gives the types of all of them.
    fn keep_what_lasts(
        &self,
        module: &mut Module,
        exported: impl Iterator<Item = Sym>,
    ) -> Result<HashMap<String, Interface>> {
        let mut is_pointed_to = pointed_to(module);
        for sym in exported {
            is_pointed_to[sym] = true;
        }
        let mut types = HashMap::new();
        for sym in module.symbols.indices() {
            let symbol = &module.symbols[sym];
            if !symbol.is_defined() {
                if self.types.contains_key(&symbol.name) {
                    return Err(refusal(
                        &symbol.name,
                        "is used, but this version does not define it",
                    ));
                }
                continue;
            }
            let is_variable = symbol.as_data().is_some_and(|data| !data.read_only);
            let lasts = is_variable || is_pointed_to[sym];
            let Some(declaration) = symbol.declaration.as_deref().filter(|_| lasts) else {
                if is_variable && symbol.linkage != Linkage::Internal {
                    return Err(refusal(
                        &symbol.name,
                        "has no known type: a plug-in must be compiled from its source",
                    ));
                }
                module.symbols[sym].linkage = Linkage::Internal;
                continue;
            };
            let mut name = lasting_name(symbol);
            // Two blocks of one function may each have a `static` of one name.
            while types.contains_key(&name) {
                name.push('\'');
            }
            let ty =
                interface::describe_types(module, vec![(declaration.name.clone(), declaration.ty)]);
            let earlier = self.types.get(&name);
            if let Some(change) = earlier.and_then(|earlier| change_between(earlier, &ty)) {
                return Err(refusal(
                    &declaration.name,
                    &format!("cannot be reloaded, since its type has changed: {change}"),
                ));
            }
            types.insert(name.clone(), ty);
            let symbol = &mut module.symbols[sym];
            (symbol.name, symbol.linkage) = (name, Linkage::External);
            if is_variable && earlier.is_some() {
                symbol.body = Body::ExternData;
            }
        }
        for func in module.symbols.values_mut().filter_map(Symbol::as_func_mut) {
            if self.has_version {
                func.attributes.constructor = None;
            }
            if self.linker.instrumenter.is_none() {
                func.variables.clear();
            }
        }
        Ok(types)
    }

    /// Each export has its name, its symbol's name, and its size if it is data.
    fn with_exports(
        &self,
        extension: &Extension,
        exports: Vec<(String, String, Option<u32>)>,
        interface: Vec<u8>,
    ) -> Result<Vec<u8>> {
        let mut module = svc_bytecode::decode(&extension.bytecode).expect("it was just encoded");
        let first_pointer =
            svc_bytecode::FUNCTION_POINTER_BASE + u64::from(module.layout.first_function);
        for (name, symbol, size) in exports {
            let placed = extension
                .known
                .iter()
                .find(|(known, _)| *known == symbol)
                .map(|(_, known)| known.address);
            let address = placed.or(self.linker.address_of(&symbol));
            let address = address.ok_or_else(|| svc_stack::Error::NoSuchExport(name.clone()))?;
            let kind = if let Some(size) = size {
                module.layout.static_end = module.layout.static_end.max(address as u32 + size);
                ExportKind::Data { address: address as u32, size }
            } else {
                let newest = extension.redefinitions.iter().find(|&&(old, _)| old == address);
                ExportKind::Function(
                    (newest.map_or(address, |&(_, new)| new) - first_pointer) as u32,
                )
            };
            module.exports.push(Export { name, kind });
        }
        interface::use_host_names(&mut module);
        module.debug.interface = interface;
        encode(&module)
    }
}

fn refusal(name: &str, problem: &str) -> Error {
    Error::BadInput { name: name.into(), problem: problem.into() }
}

/// A name that a `static` keeps when other parts of its file change.
fn lasting_name(symbol: &Symbol) -> String {
    match &symbol.declaration {
        Some(it) if symbol.linkage == Linkage::Internal => {
            format!("{}.{}.{}", it.name, it.function.as_deref().unwrap_or_default(), it.file)
        }
        _ => symbol.name.clone(),
    }
}

/// Whether each function is used other than by calling it.
fn pointed_to(module: &Module) -> Table<Sym, bool> {
    let mut mentions = module.symbols.table(0i64);
    for symbol in module.symbols.values() {
        symbol.for_each_reference(|sym| mentions[sym] += 1);
        for quad in symbol.as_func().into_iter().flat_map(|func| func.quads()) {
            if let Op::Call(call) = &quad.op
                && let Call { callee: Operand::Sym(sym, 0), .. } = **call
            {
                mentions[sym] -= 1;
            }
        }
    }
    module
        .symbols
        .iter()
        .map(|(sym, symbol)| symbol.as_func().is_some() && mentions[sym] > 0)
        .collect()
}

/// The first difference between two types, or between those that they lead to, in words.
fn change_between(old: &Interface, new: &Interface) -> Option<String> {
    let (old, new) = (&old.description, &new.description);
    let (before, after) = (old.declaration(0, "", &[]), new.declaration(0, "", &[]));
    if before != after {
        return Some(format!("it was `{before}`, and is `{after}`"));
    }
    let position = old.types.iter().zip(&new.types).position(|(one, other)| one != other)?;
    let (before, after) =
        (old.declaration(position as u32, "", &[]), new.declaration(position as u32, "", &[]));
    Some(if before == after {
        format!("`{before}` is not as it was")
    } else {
        format!("`{before}` within it is now `{after}`")
    })
}
