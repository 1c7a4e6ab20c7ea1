//! Joins modules into one, by the rules of an ELF linker.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Body, Builder, Call, Exit, Func, Linkage, Module, Op, Operand, Signature, Sym, Symbol, Table,
    Visibility,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` is defined in both {first} and {second}")]
pub struct DuplicateSymbol {
    pub name: String,
    pub first: String,
    pub second: String,
}

#[derive(Default)]
pub struct Linker {
    module: Module,
    globals: FxHashMap<String, Sym>,
    inputs: Vec<String>,
    /// Which input each symbol came from, and its number there.
    origins: Table<Sym, (usize, Sym)>,
}

/// Of two symbols with one name, the stronger is kept.
#[derive(PartialEq, PartialOrd)]
enum Strength {
    WeakReference,
    /// It serves its own module alone, so it yields to a module that only declares the name.
    InlineOnly,
    Reference,
    Weak,
    Common {
        size: u64,
    },
    Definite,
}

fn strength(symbol: &Symbol) -> Strength {
    match (&symbol.body, symbol.linkage) {
        (Body::ExternFunc | Body::ExternData, Linkage::Weak) => Strength::WeakReference,
        (Body::ExternFunc | Body::ExternData, _) => Strength::Reference,
        (_, Linkage::InlineOnly) => Strength::InlineOnly,
        (_, Linkage::Weak) => Strength::Weak,
        (Body::Data(data), Linkage::Common) => Strength::Common { size: data.size },
        _ => Strength::Definite,
    }
}

/// Their variables are left out, since each module numbers its types in its own way.
fn have_same_code(one: &Symbol, other: &Symbol) -> bool {
    let code = |symbol: &Symbol| {
        symbol.as_func().map(|func| Func { variables: Vec::new(), ..func.clone() })
    };
    code(one) == code(other)
}

/// An alias names the body that its own module has, even if another module replaces the name that
/// it was given by. So a weak definition with an alias moves to an internal symbol, of which the
/// weak name is one more alias.
fn pin_aliases(module: &mut Module) {
    let aliases = module.symbols.iter().filter(|(_, symbol)| matches!(symbol.body, Body::Alias(_)));
    let aliases: Vec<Sym> = aliases.map(|(sym, _)| sym).collect();
    for alias in aliases {
        let (mut target, fresh) = (module.resolve_alias(alias), Sym(module.symbols.len() as u32));
        let named = &mut module.symbols[target];
        if named.is_object() && named.linkage == Linkage::Weak {
            let body = std::mem::replace(&mut named.body, Body::Alias(fresh));
            let pinned = Symbol::new(named.name.clone(), Linkage::Internal, body);
            let pinned = Symbol {
                thread_local: named.thread_local,
                section: named.section.take(),
                declaration: named.declaration.take(),
                ..pinned
            };
            target = module.symbols.push(pinned);
        }
        module.symbols[alias].body = Body::Alias(target);
    }
}

/// A module's list of constructors holds names, and stays even if another module replaces their
/// definitions. So a weak constructor or destructor hands its duty to an internal function that
/// calls it.
fn pin_startup(module: &mut Module) {
    let mut ranks: Table<Sym, Sym> = module.symbols.indices().collect();
    for sym in module.symbols.indices() {
        let symbol = &mut module.symbols[sym];
        if symbol.linkage == Linkage::Weak
            && symbol.is_constructor_or_destructor()
            && let Body::Func(weak) = &mut symbol.body
        {
            let mut caller = Func::new(Signature { result: None, ..weak.signature.clone() });
            caller.attributes.constructor = weak.attributes.constructor.take();
            caller.attributes.destructor = weak.attributes.destructor.take();
            let args = caller.params().iter().map(|&param| Operand::Temp(param)).collect();
            let call = Call::new(sym.into(), caller.signature.clone(), args);
            Builder::at_end(&mut caller, Func::ENTRY).push(None, Op::Call(Box::new(call)));
            caller.blocks[Func::ENTRY].exit = Exit::Return(None);
            let name = format!("{}.startup", symbol.name);
            module.symbols.push(Symbol::new(name, Linkage::Internal, Body::Func(Box::new(caller))));
            ranks.push(sym);
        }
    }
    module.order_startup(|sym, _| ranks[sym]);
}

impl Linker {
    /// Adds a module. `input` names it in errors.
    pub fn add(&mut self, input: &str, mut module: Module) -> Result<(), DuplicateSymbol> {
        pin_startup(&mut module);
        pin_aliases(&mut module);
        self.inputs.push(input.to_owned());
        let earlier_types = self.module.types.len() as u32;
        module.for_each_type_mut(|ty| ty.0 += earlier_types);
        for data in module.types.into_values() {
            self.module.types.push(data);
        }
        self.module.reserved_registers.extend(module.reserved_registers);
        self.module.target = self.module.target.or(module.target);
        self.module.assembly.extend(module.assembly);
        self.module.build_folder = self.module.build_folder.take().or(module.build_folder);
        let places: Table<Sym, Sym> =
            module.symbols.values().map(|symbol| self.place_for(symbol)).collect();
        let is_renumbered = places.iter().any(|(number, &place)| number != place);
        for (mut symbol, (number, &place)) in module.symbols.into_values().zip(places.iter()) {
            if is_renumbered {
                symbol.map_references(|sym| places[sym]);
            }
            self.merge(place, number, symbol)?;
        }
        Ok(())
    }

    fn place_for(&mut self, symbol: &Symbol) -> Sym {
        let is_global = symbol.linkage != Linkage::Internal;
        if is_global && let Some(&place) = self.globals.get(&symbol.name) {
            return place;
        }
        self.origins.push((usize::MAX, Sym(0)));
        let place = self.module.symbols.push(Symbol::new("", Linkage::Weak, Body::ExternFunc));
        if is_global {
            self.globals.insert(symbol.name.clone(), place);
        }
        place
    }

    fn merge(
        &mut self,
        place: Sym,
        number: Sym,
        mut symbol: Symbol,
    ) -> Result<(), DuplicateSymbol> {
        let (kept, input) = (&mut self.module.symbols[place], self.inputs.len() - 1);
        if strength(kept) == Strength::Definite && strength(&symbol) == Strength::Definite {
            let [first, second] =
                [self.origins[place].0, input].map(|input| self.inputs[input].clone());
            return Err(DuplicateSymbol { name: symbol.name, first, second });
        }
        // Where two inline definitions differ, only the external one may serve both modules.
        if kept.linkage == Linkage::InlineOnly
            && symbol.linkage == Linkage::InlineOnly
            && !have_same_code(kept, &symbol)
        {
            (symbol.linkage, symbol.body) = (Linkage::External, Body::ExternFunc);
        }
        if strength(&symbol) > strength(kept) || kept.name.is_empty() {
            std::mem::swap(kept, &mut symbol);
            self.origins[place] = (input, number);
        }
        kept.used |= symbol.used;
        kept.retained |= symbol.retained;
        if kept.visibility == Visibility::Default {
            kept.visibility = symbol.visibility;
        }
        if let (Linkage::Common, Body::Data(kept), Body::Data(other)) =
            (symbol.linkage, &mut kept.body, symbol.body)
        {
            kept.align = kept.align.max(other.align);
        }
        Ok(())
    }

    /// The symbols so far. Internal ones may share a name until [`Linker::finish`].
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The symbol with this name that is not internal.
    pub fn global(&self, name: &str) -> Option<Sym> {
        self.globals.get(name).copied()
    }

    pub fn defines(&self, name: &str) -> bool {
        self.global(name).is_some_and(|sym| self.module.symbols[sym].is_defined())
    }

    /// Whether something asks for `name`, and not weakly, but nothing defines it.
    pub fn lacks(&self, name: &str) -> bool {
        let symbol = self.global(name).map(|sym| &self.module.symbols[sym]);
        symbol.is_some_and(|symbol| !symbol.is_defined() && symbol.linkage != Linkage::Weak)
    }

    /// Puts constructors in the order of their inputs, and renames the internal symbols whose names
    /// are taken.
    pub fn finish(mut self) -> Module {
        self.module.order_startup(|sym, _| self.origins[sym]);
        let mut taken: FxHashSet<String> = self.globals.into_keys().collect();
        for (sym, symbol) in
            self.module.symbols.iter_mut().filter(|(_, symbol)| symbol.linkage == Linkage::Internal)
        {
            while !taken.insert(symbol.name.clone()) {
                symbol.name = format!("{}.{}", symbol.name, sym.0);
            }
        }
        self.module
    }
}
