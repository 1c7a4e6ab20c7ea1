//! Places a program's symbols: data gets addresses, and functions get numbers.

use rustc_hash::{FxHashMap, FxHashSet};
use svc_bytecode::{
    self as bytecode, Export, ExportKind, FUNCTION_POINTER_BASE, Import, Layout, MAX_STATIC_END,
    NULL_PAGE_SIZE,
};
use svc_ir::{Body, Content, Data, Linkage, Module, Operand, Sym, Symbol, Table};

use crate::builtin::Builtin;
use crate::legalize::Callee;
use crate::sections::{Bound, bound_named_by};
use crate::{Error, HostFunction, Options, UndefinedSymbol};

/// Larger objects go last, so that the many small ones get short addresses.
const SMALL_OBJECT: u64 = 1024;
const MOST_UNDEFINED_REPORTED: usize = 20;

#[derive(Clone, Debug)]
pub(crate) enum Place {
    /// Nothing defines it, so its address is null.
    Nowhere,
    Data(u32),
    Function {
        number: u32,
        callee: Callee,
    },
}

pub(crate) struct Symbols {
    places: Table<Sym, Place>,
    imports: Vec<Import>,
    /// Their wrappers are numbered after the program's own functions.
    pub builtins: Vec<Builtin>,
    /// In ascending order of address.
    objects: Vec<Sym>,
    layout: Layout,
}

impl Symbols {
    pub fn new(module: &Module, options: &Options) -> Result<Symbols, Error> {
        let mut symbols = Symbols {
            places: module.symbols.table(Place::Nowhere),
            imports: Vec::new(),
            builtins: Vec::new(),
            objects: Vec::new(),
            layout: Layout { first_function: options.first_function, ..Layout::default() },
        };
        symbols.place_data(module)?;
        symbols.number_functions(module, options)?;
        for (sym, _) in
            module.symbols.iter().filter(|(_, symbol)| matches!(symbol.body, Body::Alias(_)))
        {
            symbols.places[sym] = symbols.places[module.resolve_alias(sym)].clone();
        }
        Ok(symbols)
    }

    pub fn place(&self, sym: Sym) -> &Place {
        &self.places[sym]
    }

    pub fn address(&self, sym: Sym) -> i64 {
        match self.places[sym] {
            Place::Nowhere => 0,
            Place::Data(address) => address.into(),
            Place::Function { number, .. } => {
                FUNCTION_POINTER_BASE as i64 + i64::from(self.layout.first_function + number)
            }
        }
    }

    /// The function that a call with this operand goes to, if it is direct.
    pub fn callee(&self, operand: Operand) -> Option<(u32, &Callee)> {
        let Operand::Sym(sym, 0) = operand else { return None };
        let Place::Function { number, callee } = &self.places[sym] else { return None };
        Some((*number, callee))
    }

    fn place_data(&mut self, module: &Module) -> Result<(), Error> {
        let defined = module.symbols.iter().filter(|(_, symbol)| symbol.is_defined());
        let mut objects: Vec<(Sym, &Data)> =
            defined.filter_map(|(sym, symbol)| Some((sym, symbol.as_data()?))).collect();
        // A named section stays in one piece, in the order of its objects, so all of it is writable
        // if any of it is.
        let section_of = |sym: Sym| module.symbols[sym].section.as_deref();
        let writable = objects.iter().filter(|(_, data)| !data.read_only);
        let writable_sections: FxHashSet<&str> =
            writable.filter_map(|&(sym, _)| section_of(sym)).collect();
        let is_writable = |sym: Sym, data: &Data| match section_of(sym) {
            Some(section) => writable_sections.contains(section),
            None => !data.read_only,
        };
        objects.sort_by_key(|&(sym, data)| match section_of(sym) {
            None => {
                (is_writable(sym, data), data.size > SMALL_OBJECT, data.pieces.is_empty(), None)
            }
            section => (is_writable(sym, data), true, false, section),
        });
        let mut sections: FxHashMap<&str, (u32, u32)> = FxHashMap::default();
        let mut end = u64::from(NULL_PAGE_SIZE);
        for (sym, data) in objects {
            if is_writable(sym, data) {
                end = end.max(self.layout.writable_start.into());
            }
            let address = end.next_multiple_of(data.align.max(1).into());
            end = address.saturating_add(data.size);
            if end > MAX_STATIC_END.into() {
                return Err(Error::TooMuchData);
            }
            if let Some(section) = section_of(sym) {
                sections.entry(section).or_insert((address as u32, 0)).1 = end as u32;
            }
            if !is_writable(sym, data) {
                // Guard pages can refuse the JIT's stores only if no page is partly read-only.
                self.layout.writable_start = (end as u32).next_multiple_of(NULL_PAGE_SIZE);
            }
            self.places[sym] = Place::Data(address as u32);
            self.objects.push(sym);
        }
        self.layout.static_end = self.layout.writable_start.max(end as u32);
        for (sym, symbol) in module.symbols.iter() {
            if let Some((section, bound)) = bound_named_by(symbol)
                && let Some(&(start, stop)) = sections.get(section)
            {
                self.places[sym] = Place::Data(match bound {
                    Bound::Start => start,
                    Bound::Stop => stop,
                });
            }
        }
        Ok(())
    }

    fn number_functions(&mut self, module: &Module, options: &Options) -> Result<(), Error> {
        let mut functions = Vec::new();
        let mut builtins = Vec::new();
        let first_calls =
            if options.imports.is_empty() { FxHashMap::default() } else { first_calls(module) };
        for (sym, symbol) in module.symbols.iter().filter(|(_, symbol)| !symbol.is_defined()) {
            let name = &symbol.name;
            let imported = if matches!(symbol.body, Body::ExternData) {
                None
            } else if options.imports.contains(name) {
                let called_as =
                    first_calls.get(&sym).ok_or_else(|| Error::UncalledImport(name.clone()))?;
                Some(Callee::defined(called_as))
            } else if let Some(builtin) = Builtin::named(name) {
                self.builtins.push(builtin);
                builtins.push((sym, Callee::builtin(builtin)));
                None
            } else {
                (options.host_function)(name).map(Callee::host)
            };
            if let Some(callee) = imported {
                self.imports
                    .push(Import { name: name.clone(), signature: callee.signature.clone() });
                functions.push((sym, callee));
            }
        }
        let defined = module.funcs().filter(|&(sym, _)| module.symbols[sym].is_defined());
        functions.extend(defined.map(|(sym, func)| (sym, Callee::defined(&func.signature))));
        for ((sym, callee), number) in functions.into_iter().chain(builtins).zip(0..) {
            self.places[sym] = Place::Function { number, callee };
        }
        Ok(())
    }

    /// Fails if something refers to a symbol that has no place and is not weak.
    pub fn check_defined(&self, module: &Module) -> Result<(), Error> {
        let is_missing = |sym| {
            matches!(self.places[sym], Place::Nowhere)
                && module.symbols[sym].linkage != Linkage::Weak
        };
        let mut unreported: Table<Sym, bool> = module.symbols.indices().map(is_missing).collect();
        let mut undefined = Vec::new();
        for user in module.symbols.values().filter(|symbol| symbol.is_defined()) {
            user.for_each_reference(|sym| {
                if std::mem::take(&mut unreported[sym]) && undefined.len() < MOST_UNDEFINED_REPORTED
                {
                    undefined.push(UndefinedSymbol {
                        name: module.symbols[sym].name.clone(),
                        user: describe_use(user, sym),
                    });
                }
            });
        }
        if undefined.is_empty() { Ok(()) } else { Err(Error::Undefined(undefined)) }
    }

    /// The bytecode module, but for its code.
    pub fn outline(&self, module: &Module, options: &Options) -> Result<bytecode::Module, Error> {
        let mut output = bytecode::Module {
            layout: self.layout,
            imports: self.imports.clone(),
            ..Default::default()
        };
        for &sym in &self.objects {
            for piece in module.symbols[sym].as_data().into_iter().flat_map(|data| &data.pieces) {
                let at = (self.address(sym) + piece.offset as i64) as u32;
                match &piece.content {
                    Content::Bytes(bytes) => output.add_data(at, bytes),
                    Content::Address(target, offset) => output
                        .add_data(at, &self.address(*target).wrapping_add(*offset).to_le_bytes()),
                }
            }
        }
        for name in options.exports {
            let kind = module.find(name).and_then(|sym| self.export(module, sym));
            output.exports.push(Export {
                name: name.clone(),
                kind: kind.ok_or_else(|| Error::NoSuchExport(name.clone()))?,
            });
        }
        Ok(output)
    }

    fn export(&self, module: &Module, sym: Sym) -> Option<ExportKind> {
        match self.places[sym] {
            _ if module.symbols[sym].linkage == Linkage::Internal => None,
            Place::Nowhere => None,
            Place::Function { number, .. } => Some(ExportKind::Function(number)),
            Place::Data(address) => Some(ExportKind::Data {
                address,
                size: module.symbols[module.resolve_alias(sym)].as_data()?.size as u32,
            }),
        }
    }
}

/// The names of the functions that a module calls, and that neither it, the target nor the C
/// library's host supplies.
pub fn unknown_callees(
    module: &Module,
    host_function: fn(&str) -> Option<HostFunction>,
) -> Vec<String> {
    let called = first_calls(module);
    let undefined = module
        .symbols
        .iter()
        .filter(|(sym, symbol)| called.contains_key(sym) && !symbol.is_defined());
    let names = undefined.map(|(_, symbol)| symbol.name.clone());
    names.filter(|name| Builtin::named(name).is_none() && host_function(name).is_none()).collect()
}

/// The signature of the first direct call of each function.
fn first_calls(module: &Module) -> FxHashMap<Sym, &svc_ir::Signature> {
    let mut found = FxHashMap::default();
    for call in
        module.funcs().flat_map(|(_, func)| func.quads()).filter_map(|quad| quad.op.as_call())
    {
        if let Operand::Sym(sym, 0) = call.callee {
            found.entry(sym).or_insert(&call.signature);
        }
    }
    found
}

/// Names the function in whose source `sym` appears, which may since have been inlined into `user`.
fn describe_use(user: &Symbol, sym: Sym) -> String {
    if let Some(func) = user.as_func() {
        for quad in func.quads().filter(|quad| quad.loc.line != 0) {
            let mut is_named = false;
            quad.op.for_each_operand(|operand| {
                is_named |= matches!(operand, Operand::Sym(named, _) if named == sym);
            });
            if is_named {
                let scope = &func.scopes[quad.loc.scope];
                return format!("`{}` at {}:{}", scope.function, scope.file, quad.loc.line);
            }
        }
    }
    format!("`{}`", user.name)
}
